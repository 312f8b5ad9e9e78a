"""Nothing may depend on whether the parent at risk has the variant."""

import re
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtWidgets import QTableView

from embryogui.analysis.contract import CaseView
from embryogui.analysis.input_files import identify, with_checksum
from embryogui.case import Case, Condition, Variant
from embryogui.formats import Source, read_genotypes
from embryogui.inheritance import simulate_family
from embryogui.progress import Progress
from embryogui.project.settings import LaboratorySettings
from embryogui_plugins.exclusion.examples import HUNTINGTON, design_for, with_family
from embryogui_plugins.prs.scoring.sites import Reader
from support import pdf_of, recorded

_, FIRST, LAST = HUNTINGTON.unread_on("GRCh38")
PLUGINS = ["exclusion", "linkage", "aneuploidy", "pedigree", "prs"]


@pytest.fixture(scope="module")
def family():
    return simulate_family(replace(design_for(HUNTINGTON), spacing=1200, embryos=4), 1)


def write(family, path, has_variant):
    """With it, he and each embryo with that haplotype show a repeat expansion, and a SNV that it hides."""
    family.write_vcf(path)
    lines = path.read_text().splitlines()
    if has_variant:
        has = [tube.role == "father" or tube.carries.get("father") for tube in family.tubes]
        cells = "\t".join("0/1:15,15:30" if each else "0/0:30,0:30" for each in has)
        at = next(n for n, line in enumerate(lines) if line[0] != "#" and int(line.split()[1]) > 3_074_900)
        lines[at:at] = [
            f"4\t{position}\t.\tC\t{alt}\t.\tPASS\t.\tGT:AD:DP\t{cells}"
            for position, alt in ((3_074_876, "C" + "CAG" * 24), (3_074_900, "T"))
        ]
    path.write_text("\n".join(lines) + "\n")
    return with_checksum(identify(path))


def on_screen(workstation):
    tabs, seen = workstation.window.page.tabs, []
    for title in tabs.titles:
        workstation.tab(title)
        seen += filter(None, workstation.texts().splitlines())
        for table in tabs.currentWidget().findChildren(QTableView):
            if model := table.model():
                cells = np.ndindex(model.rowCount(), model.columnCount())
                seen += [str(model.data(model.index(*cell))) for cell in cells]
    return "\n".join(seen)


def without_times(text):
    return re.sub(r"\d\d:\d\d(:\d\d)?", "", text)


@pytest.mark.parametrize("beside_a_condition", [False, True])
def test_two_families_that_differ_only_in_the_variant_look_the_same(
    workstation, family, tmp_path, pdf_text, beside_a_condition
):
    path = tmp_path / "family.vcf"
    first = write(family, path, has_variant=False)
    case = recorded(with_family(Case.for_couple("HD-1"), family, first, HUNTINGTON))
    if beside_a_condition:
        # Its markers, and so linkage's stored reads, reach across the gene.
        variant = Variant(parent="mother", chrom="4", position=LAST + 200_000)
        case = case.with_condition(Condition(name="Other", inheritance="AD", variants=[variant]))
    outputs = []
    for has_variant in (False, True):
        file = write(family, path, has_variant).replace(id=first.id)
        assert (file.sha256 != first.sha256) == has_variant
        workstation.folder = tmp_path / "project"
        workstation.folder.mkdir()
        workstation.start(plugins=PLUGINS)
        workspace, project = workstation.state.workspace, workstation.state.project
        project.save_settings(LaboratorySettings(name="Test laboratory", residual_risk=0.5))
        workstation.state.add_case(case.without_file(first.id).replace(samples=()))
        workstation.state.apply(
            "Added a file", lambda own, file=file: own.replace(files=[file], samples=case.samples)
        )
        workstation.click("Run all")
        records = project.records(case.id)
        assert {"exclusion", *(["linkage"] if beside_a_condition else [])} <= set(records)
        outputs.append(
            {
                "screen": without_times(on_screen(workstation)),
                "report": without_times(pdf_text(pdf_of(workspace, workstation.case))),
                "results": {name: project.result(case.id, name)[1] for name in records},
                "findings": {name: (each.findings, each.unused) for name, each in records.items()},
                "history": [(entry.action, entry.detail) for entry in project.history(case.id)],
            }
        )
        verdicts = [workspace.verdicts(workstation.case).of(embryo).verdict for embryo in case.embryos]
        workstation.window.close_project()
        workstation.folder.rename(tmp_path / str(has_variant))
    for kind, without in outputs[0].items():
        assert outputs[1][kind] == without, kind
    carrying = [tube.carries["father"] for tube in family.tubes if tube.role == "embryo"]
    assert [verdict == "not_suitable" for verdict in verdicts] == carrying
    report = " ".join(outputs[0]["report"].split())
    assert "Not excluded" in report
    assert "Any prenatal test must be by exclusion too" in report
    assert "whether there are any or not" in report
    if not beside_a_condition:
        assert verdicts.count("counselling") == carrying.count(False)
        assert re.search("Not suitable: [^.]*not excluded", report)
        assert "affected" not in report.lower()


def test_no_reader_gives_an_analysis_a_site_in_the_gene(family, tmp_path):
    file = write(family, tmp_path / "family.vcf", has_variant=True)
    case = with_family(Case.for_couple("HD-1"), family, file, HUNTINGTON)
    for given, expected in ((file, True), (CaseView(case).case.files[0], False)):
        source = Source.of(given, "father")
        scored = np.concatenate([each.locus for each in Reader(source, ["father"]).chunks(None, Progress())])
        for position in (read_genotypes([source]).sites.position, scored & 0xFFFFFFFF):
            assert ((position >= FIRST) & (position <= LAST)).any() == expected


def test_it_is_added_in_the_window_and_refuses_a_condition(workstation):
    workstation.start(Case.for_couple("HD-1"), ["exclusion"])
    workstation.tab("Family and samples")
    workstation.click("Add: Exclusion testing…")
    editors = workstation.dialog.form.editors
    workstation.type(editors["gene"], "htt")
    workstation.click("Save")
    assert "Say which" in workstation.texts(workstation.dialog)
    workstation.pick(editors["grandparent"], "The father's father")
    workstation.click("Save")
    assert workstation.case.indications[0].label == "HTT exclusion (the father's father)"
    workstation.click("Add a condition…")
    form = workstation.dialog.form
    workstation.pick(form.inheritance, "Autosomal dominant")
    workstation.pick(form.build, "GRCh38")
    workstation.type(form.names["father"], "HTT c.52CAG[42]")
    workstation.click("Save")
    assert "cannot be both" in workstation.dialog.problem.text()
