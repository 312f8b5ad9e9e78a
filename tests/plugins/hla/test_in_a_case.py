"""HLA matching orders embryos, and changes no verdict."""

from dataclasses import replace

import support
from embryogui.analysis.input_files import identify, with_checksum
from embryogui.case import PARENTS, Case, Condition, Disclosure
from embryogui.inheritance import simulate_family
from embryogui.laboratory.verdict.overview import Overview
from embryogui_plugins import hla
from embryogui_plugins.hla.examples import DESIGN, true_match, with_family
from support import pdf_of, recorded

SMALL = replace(DESIGN, spacing=2500)


def case_of(family, folder, *conditions):
    family.write_vcf(path := folder / "family.vcf")
    return recorded(
        with_family(
            Case.for_couple("H-1").replace(conditions=conditions), family, with_checksum(identify(path))
        )
    )


def overview(workstation):
    return Overview(workstation.state.workspace.verdicts(workstation.case), Disclosure())


def suitability(workstation):
    found = overview(workstation)
    return [found.verdicts.of(embryo) for embryo in found.embryos]


def test_it_is_added_in_the_window_beside_a_condition_among_the_hla_genes(workstation, tmp_path, pdf_text):
    design = replace(
        SMALL, inheritance="AR", carriers=PARENTS, child=False, direct_reads=True, troubles={8: "swap"}
    )
    family = simulate_family(design, 4)
    case = case_of(family, tmp_path, Condition(name="Near", inheritance="AR", variants=family.variants))
    workstation.start(case.replace(indications=()), ["linkage", "hla"])
    workstation.click("Run all")
    before, order = suitability(workstation), overview(workstation).order
    workstation.tab("Family and samples")
    workstation.click("Add: HLA matching…")
    editors = workstation.dialog.form.editors
    workstation.click("Save")
    assert "Choose the child" in workstation.texts(workstation.dialog)
    assert "before any transplant" in workstation.texts(workstation.dialog)
    workstation.pick(editors["recipient"], "child")
    workstation.pick(editors["taken"], "Before any transplant")
    workstation.click("Save")
    assert suitability(workstation) == before
    assert not overview(workstation).order
    workstation.tab("Overview")
    workstation.click("Run all")
    assert suitability(workstation) == before
    found = overview(workstation)
    matched = [true_match(family, embryo.name) == "matched" for embryo in found.order]
    assert matched == sorted(matched, reverse=True)
    assert found.order != order
    assert set(found.order) == set(order)
    workstation.tab("HLA")
    assert "Near lies near the HLA genes" in workstation.texts()
    report = " ".join(pdf_text(pdf_of(workstation.state.workspace, workstation.case)).split())
    assert "HLA-matched first" in report
    assert "unrelated" not in report

    (wanted,) = workstation.case.indications
    after = wanted.replace(details=wanted.details | {"taken": "after"})
    workstation.state.apply("Edited", lambda case: case.replace(indications=[after]))
    assert suitability(workstation) == before
    workstation.tab("Overview")
    workstation.click("Run all")
    assert suitability(workstation) == before
    assert overview(workstation).order == order
    (column,) = (each for each in overview(workstation).columns() if each.title == "HLA match")
    assert {cell.text for cell in column.cells} == {"No result"}


def test_alone_it_leaves_embryos_as_with_untested_chromosomes(workstation, tmp_path, pdf_text):
    family = simulate_family(replace(SMALL, embryos=4, troubles={4: "swap"}), 4)
    workstation.start(case_of(family, tmp_path), ["hla"])
    workstation.click("Run all")
    assert [each.verdict for each in suitability(workstation)] == ["counselling"] * 3 + ["retest"]
    assert "hla_sample_failed" in {each.message.name for each in overview(workstation).doubts}
    assert "tissue type" in pdf_text(pdf_of(workstation.state.workspace, workstation.case))


def test_another_couples_tube_is_not_suitable_for_being_euploid(workstation, tmp_path):
    family = simulate_family(replace(SMALL, embryos=4, troubles={4: "swap"}), 4)
    case = support.dictate(case_of(family, tmp_path), "ploidy", *["euploid"] * 4)
    workstation.start(case, {"support": support, "hla": hla})
    workstation.click("Run all")
    assert [each.verdict for each in suitability(workstation)] == ["suitable"] * 3 + ["review"]


def test_a_work_up_gives_the_couples_chance(workstation, tmp_path, pdf_text):
    workstation.start(case_of(simulate_family(replace(SMALL, embryos=0), 1), tmp_path), ["hla"])
    workstation.click("Run all")
    report = " ".join(pdf_text(pdf_of(workstation.state.workspace, workstation.case)).split())
    assert "HLA-matched 25%" in report
    assert "so embryos can be matched" in report
