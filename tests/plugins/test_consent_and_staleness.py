"""The pedigree, the nomogram and the screening calculator, on results that a stand-in plugin dictates."""

import datetime
import importlib

import pytest

from embryogui.analysis.contract import CaseView
from embryogui.analysis.registry import Registry
from embryogui.case.conditions import Variant
from embryogui.case.couple import with_couple
from embryogui.case.disclosure import Consent, Disclosure
from embryogui.case.embryos import Embryo
from embryogui.case.findings import CarrierFinding, PloidyFinding
from embryogui.case.messages import WITHHELD
from embryogui.case.samples import DataFile, Sample
from embryogui.errors import InputError, NotReady
from embryogui.laboratory.workspace import Workspace
from embryogui.progress import Progress
from embryogui.project.store import Project
from embryogui.report.text import as_text
from embryogui.risk import Disease
from embryogui_plugins.euploidy.analysis import Euploidy
from embryogui_plugins.euploidy.entries import Typed
from embryogui_plugins.euploidy.method.cohort import from_cases
from embryogui_plugins.pedigree import chart, edits
from embryogui_plugins.pedigree.analysis import Pedigree
from embryogui_plugins.pedigree.library import save_model
from embryogui_plugins.pedigree.method.simulation import paper_model
from embryogui_plugins.pedigree.model import Assumptions, Covariate
from embryogui_plugins.pes.inputs import transferable
from embryogui_plugins.pes.settings import Settings
from support import PLUGINS, dictate, make_case, save

NAMES = ("pedigree", "euploidy", "pes")
LOADED = PLUGINS | {name: importlib.import_module(f"embryogui_plugins.{name}") for name in NAMES}
MODEL = paper_model(-0.6, Assumptions(allele_frequency=1e-4)).replace(
    name="Model", covariates=[Covariate(name="sex", effect=0.5)]
)
SCREENING = Settings(disease=Disease(name="Test condition", prevalence=0.1, h2=0.5, r2=0.1), score="S")


def family_case(inheritance="AD", chrom="1", donor=False):
    """Four embryos, of which the last has no chromosome result, and the mother's parents."""
    case = make_case(embryos=4, inheritance=inheritance)
    if donor:
        case = with_couple(case, *case.couple, "patient", "donor")
    condition = case.conditions[0].replace(variants=[Variant(parent="mother", chrom=chrom, position=1000)])
    case = edits.add_parents(case.with_condition(condition), case.mother)
    case = edits.changed(case, granny(case), name="Granny", age=70, affected=False)
    for embryo in case.embryos:
        case = case.with_embryo(embryo.replace(grade="4AB", sex="female"))
    case = dictate(case, "carriers", "affected", "unaffected", "unaffected", "unaffected")
    case = dictate(dictate(case, "ploidy", "euploid", "euploid", "euploid"), "scores", "90", "90")
    case = case.with_settings("pedigree", chart.Settings(models={condition.id: "Model"}))
    case = case.with_settings("euploidy", Typed(texts={case.cycles[0].id: {"female_age": "38"}}))
    return case.with_settings("pes", SCREENING).replace(research=("scores", "pes", "euploidy"))


def granny(case):
    return case.family.person(case.mother).mother


def first_embryo(case, **changes):
    return case.with_embryo(case.embryos[0].replace(**changes))


@pytest.fixture
def workspace(tmp_path):
    with Project.create(tmp_path / "lab.embryo", None) as project:
        save_model(project, MODEL)
        yield Workspace(project, Registry(LOADED))


def analyse(workspace, case):
    save(workspace.project, case)
    assert workspace.run_all(case.id, Progress()) == {}


def sections(workspace, case, disclosure):
    analyses = workspace.registry.analyses
    return {name: analyses[name].report(*workspace.load(case.id, name), disclosure) for name in NAMES}


def with_history(case, history):
    return case.with_settings("pes", SCREENING.replace(family_history=history))


# Each fact: the case, the consent that withholds it, and the edit that changes only that fact.
FACTS = {
    "sex": (family_case(), Consent(), lambda c: first_embryo(c, sex="male")),
    "sex, dominant on X": (family_case(chrom="X"), Consent(), lambda c: first_embryo(c, sex="male")),
    "carrier status": (
        family_case("AR"),
        Consent(carrier_status=False),
        lambda c: dictate(c, "carriers", "affected", "carrier", "not_affected", "unaffected"),
    ),
    "chromosomes": (
        family_case(),
        Consent(ploidy=False),
        lambda c: dictate(c, "ploidy", "mosaic", "aneuploid", "no_result"),
    ),
    "relative's name": (
        family_case(),
        Consent(relatives=False),
        lambda c: edits.changed(c, granny(c), name="Nan"),
    ),
    "relative's status": (
        family_case(),
        Consent(relatives=False),
        lambda c: edits.changed(c, granny(c), affected=True, onset_age=44, age=47, deceased=True),
    ),
    "relative's typed status": (
        with_history(family_case(), "mother=U;paternal_grandmother=U"),
        Consent(relatives=False),
        lambda c: with_history(c, "mother=U;paternal_grandmother=A"),
    ),
    "relative's result": (
        family_case(),
        Consent(relatives=False),
        lambda c: edits.with_result(c, c.conditions[0], "mother", granny(c), True),
    ),
    "donor's name": (
        family_case(donor=True),
        Consent(),
        lambda c: edits.changed(c, c.father, name="Known Person", identifier="D-17"),
    ),
}


@pytest.mark.parametrize("fact", FACTS)
def test_cases_that_differ_in_a_withheld_fact_give_the_same_sections(workspace, fact):
    case, consent, change = FACTS[fact]

    def both(consent, disclosure):
        for each in (case, change(case)):
            analyse(workspace, each.replace(consent=consent))
            yield sections(workspace, case, disclosure)

    one, other = both(consent, Disclosure.for_couple(consent, laboratory_shows_sex=False))
    assert one == other
    assert len(one["pes"]) > 5 and one["pedigree"]
    one, other = both(Consent(sex=True), Disclosure(sex=True))
    assert one != other


def test_a_calculation_from_before_consent_was_withdrawn_is_left_out(workspace):
    analyse(workspace, case := family_case())
    (only,) = sections(workspace, case, Disclosure(ploidy=False))["pes"]
    assert "withholds" in only.text


def test_cases_that_differ_in_withheld_facts_give_the_same_exports(workstation, tmp_path, pdf_text):
    case = family_case(donor=True).replace(consent=Consent(ploidy=False, relatives=False))
    other = case
    for fact in (
        "sex",
        "chromosomes",
        "relative's name",
        "relative's status",
        "relative's result",
        "donor's name",
    ):
        other = FACTS[fact][2](other)
    save_model(workstation.start(case, LOADED).state.project, MODEL)
    exported = []
    for each in (case, other):
        workstation.state.apply("Edited", lambda _, each=each: each)
        workstation.click("Run all")
        workstation.tab("Pedigree")
        for suffix in ("svg", "csv", "ped"):
            workstation.choose(path := tmp_path / f"pedigree.{suffix}")
            workstation.click("Export…")
            exported.append(path.read_bytes())
        workstation.tab("Polygenic screening")
        workstation.choose(tmp_path / "screening.pdf")
        workstation.click("Export this calculation…")
        exported.append(pdf_text(tmp_path / "screening.pdf"))
    assert exported[:4] == exported[4:]
    assert b"Affected" in exported[0] and "As the consent asks" in exported[3]


def reordered(case):
    case = case.with_cycle(case.cycles[0].replace(embryos=case.embryos[::-1]))
    return case.replace(family=case.family.replace(people=case.family.people[::-1]))


def test_edits_that_cannot_change_a_result_leave_it_current_and_show_at_once(workspace):
    analyse(workspace, case := family_case())
    condition = case.conditions[0]
    case = edits.changed(first_embryo(case, name="Renamed", storage="Tank 2"), granny(case), name="Nan")
    case = case.with_embryo(case.embryos[1].replace(grade="5AA"))
    case = case.with_embryo(case.embryos[3].replace(name="Untested", grade="4 ab"))
    case = case.with_condition(condition.replace(gene="TTR", name="Amyloidosis"))
    case = case.with_cycle(case.cycles[0].replace(name="Spring", retrieval_date=datetime.date(2026, 5, 4)))
    case = reordered(case.with_embryo(Embryo(name="Late", fate="discarded")))
    save(workspace.project, case)
    assert [workspace.standings(case)[name].state for name in NAMES] == ["current"] * 3
    shown = sections(workspace, case, Disclosure())
    assert all("Renamed" in as_text(blocks) for blocks in shown.values())
    assert "Nan" in as_text(shown["pedigree"])
    assert all(words in as_text(shown["euploidy"]) for words in ("Spring", "Late", "Untested"))


@pytest.mark.parametrize(
    ("edit", "outdated"),
    [
        (lambda c: edits.changed(c, granny(c), age=40), {"pedigree"}),
        (lambda c: edits.changed(c, granny(c), affected=True), {"pedigree"}),
        (lambda c: edits.changed(c, c.father, affected=True), {"pedigree", "pes"}),
        (lambda c: edits.with_result(c, c.conditions[0], "mother", granny(c), True), {"pedigree"}),
        (lambda c: c.with_embryo(c.embryos[3].replace(grade="3CC")), {"euploidy"}),
        (lambda c: c.with_embryo(Embryo(name="E5", grade="4AA")), {"euploidy", "pes"}),
    ],
)
def test_edits_that_can_change_a_result_put_it_out_of_date(workspace, edit, outdated):
    analyse(workspace, case := family_case())
    assert {
        name for name, each in workspace.standings(edit(case)).items() if each.state != "current"
    } == outdated


def test_with_no_model_new_relatives_leave_the_pedigree_current(workspace):
    analyse(workspace, case := family_case().with_settings("pedigree", chart.Settings()))
    assert workspace.standings(edits.add_parents(case, case.father))["pedigree"].state == "current"


def test_results_that_are_out_of_date_read_as_pending_in_every_tab(workstation, tmp_path):
    case = family_case()
    save_model(workstation.start(case, LOADED).state.project, MODEL)
    workstation.click("Run all")
    workstation.state.apply("Edited", lambda c: dictate(c, "ploidy", "aneuploid", "euploid", "euploid"))
    workstation.tab("Pedigree")
    workstation.choose(tmp_path / "pedigree.svg")
    workstation.click("Export…")
    drawing = (tmp_path / "pedigree.svg").read_text(encoding="utf-8")
    assert drawing.count("Result pending") == 4
    assert "Not tested" not in drawing and "Unaffected" not in drawing
    form = workstation.tab("Untested embryos").form
    assert [cells[2] for cells in form.grid.texts()[:4]] == ["Result pending"] * 4
    panel = workstation.tab("Polygenic screening")
    assert "out of date" in panel.problem.text()
    assert not workstation.button("Export this calculation…").isEnabled()


def test_while_results_are_awaited_only_unsampled_embryos_get_a_chance_and_none_is_trained_on():
    case, file = family_case(), DataFile(path="run.tsv", kind="counts")
    case = case.replace(files=[file], samples=[Sample(file=file.id, name="E1", subject=case.embryos[0].id)])
    view = CaseView(
        case, [PloidyFinding(subject=case.embryos[0].id, status="euploid")], awaited=frozenset({"ploidy"})
    )
    predictions = Euploidy().run(Euploidy().gather(view), Progress()).predictions
    assert [each.p is None for each in predictions.values()] == [True, False, False, False]
    with pytest.raises(InputError, match="out of date or not made yet were left out"):
        from_cases([view], "not-euploid")
    with pytest.raises(NotReady, match="out of date"):
        transferable(view)


@pytest.mark.parametrize("order", [1, -1])
def test_the_worst_finding_wins_and_a_stop_is_no_result(order):
    case = family_case()
    first, second = (embryo.id for embryo in case.embryos[:2])
    condition, stop = case.conditions[0].id, (WITHHELD(),)
    findings = [
        CarrierFinding(subject=first, condition=condition, status="affected"),
        CarrierFinding(subject=first, condition=condition, status="unaffected"),
        CarrierFinding(subject=second, condition=condition, status="unaffected", messages=stop),
        PloidyFinding(subject=first, status="aneuploid"),
        PloidyFinding(subject=first, status="euploid"),
        PloidyFinding(subject=second, status="euploid", messages=stop),
    ]
    view = CaseView(case, findings[::order])
    drawn = Pedigree().gather(view).chart
    assert [call.variant_lines(drawn.condition, Disclosure())[0] for call in drawn.embryos[:3]] == [
        "Affected",
        "No result",
        "Not tested",
    ]
    assert [(each.measured, each.failed) for each in Euploidy().gather(view).embryos[:2]] == [
        ("aneuploid", False),
        ("", True),
    ]
    assert transferable(view) == 2


def test_an_autosomal_model_is_not_applied_to_a_condition_on_x(workspace):
    analyse(workspace, case := family_case(chrom="X"))
    assert not workspace.load(case.id, "pedigree")[1].posteriors
    assert "only for autosomal dominant" in as_text(sections(workspace, case, Disclosure())["pedigree"])
