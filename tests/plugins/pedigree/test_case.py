import datetime

import numpy as np
import pytest

from embryogui.analysis.contract import CaseView, MemoryLibrary
from embryogui.analysis.results import fingerprint
from embryogui.case.assigning import Assignment, assign
from embryogui.case.case import Case
from embryogui.case.couple import with_couple
from embryogui.case.disclosure import Disclosure
from embryogui.case.findings import CarrierFinding
from embryogui.case.people import Family, Person
from embryogui.case.roles import role_of
from embryogui.case.samples import DataFile
from embryogui.errors import InputError, NotReady
from embryogui.progress import Progress
from embryogui.report.text import as_text
from embryogui_plugins.pedigree import edits
from embryogui_plugins.pedigree.analysis import Pedigree
from embryogui_plugins.pedigree.chart import NAME, Settings
from embryogui_plugins.pedigree.library import cohort_of_cases, save_model
from embryogui_plugins.pedigree.merging import merged
from embryogui_plugins.pedigree.method.simulation import demo_case, paper_model
from embryogui_plugins.pedigree.model import Assumptions, Covariate

MODEL = paper_model(-0.6, Assumptions(allele_frequency=1e-4))
LABORATORY = Disclosure()


def report(case, disclosure=LABORATORY, model=MODEL, statuses=("affected", "unaffected")):
    library, condition = MemoryLibrary(), case.conditions[0]
    if model:
        case = case.with_settings(NAME, Settings(models={condition.id: save_model(library, model)}))
    findings = [
        CarrierFinding(
            subject=e.id, condition=condition.id, status=status, paternal=float(status != "unaffected")
        )
        for e, status in zip(case.embryos, statuses, strict=False)
    ]
    inputs = Pedigree().gather(CaseView(case, findings, library))
    result = Pedigree().run(inputs, Progress())
    return result, Pedigree().report(inputs, result, disclosure)


@pytest.fixture
def family_case(case):
    case = edits.add_sibling(case, case.father, "female")
    grandmother = case.family.person(case.father).mother
    case = edits.changed(case, grandmother, name="Granny", onset_age=52)
    return edits.with_result(case, case.conditions[0], "father", grandmother, True)


def test_a_carrier_embryo_takes_the_curve_of_the_transmitting_parent(family_case):
    result, blocks = report(family_case)
    (row,) = next(block for block in blocks if block.kind == "table").rows
    assert row[:2] == ["E1", "Father"]
    assert row[6].text == f"{1 - np.exp(-2.4 * np.exp(-0.6)):.0%}"
    assert result.posteriors[family_case.father][2] > 0.99
    assert result.posteriors[family_case.family.people[-1].id][2] == pytest.approx(0.5, abs=1e-3)


def test_the_drawing_is_reported_without_a_model(family_case, case):
    (figure,) = report(family_case, model=None)[1]
    assert {"Granny", "E1", "Affected", "Unaffected", "Not tested"} <= {
        t.text for t in figure.data["drawing"]["texts"]
    }
    with pytest.raises(NotReady):
        Pedigree().gather(CaseView(case))


def test_the_model_is_not_applied_where_it_does_not_hold(family_case):
    (condition,) = family_case.conditions
    result, blocks = report(family_case.with_condition(condition.replace(inheritance="AR")))
    assert result.model is None and "only for autosomal dominant" in as_text(blocks)
    new = condition.replace(variants=[condition.variants[0].replace(origin="de_novo")])
    result, blocks = report(family_case.with_condition(new))
    assert result.model and not result.posteriors


def test_what_consent_withholds_leaves_no_trace(family_case):
    """The report is the same whatever the withheld facts are."""
    grandmother, (condition,) = family_case.family.person(family_case.father).mother, family_case.conditions
    other = edits.changed(
        edits.with_result(family_case, condition, "father", grandmother, False), grandmother, affected=False
    )
    assert (
        report(other, Disclosure(relatives=False))[1] == report(family_case, Disclosure(relatives=False))[1]
    )
    assert report(other)[1] != report(family_case)[1]

    model = MODEL.replace(covariates=[Covariate(name="sex", effect=0.5)])
    other = family_case.with_embryo(family_case.embryos[0].replace(sex="female"))
    assert report(other, model=model)[1] == report(family_case, model=model)[1]
    assert (
        report(other, Disclosure(sex=True), model)[1] != report(family_case, Disclosure(sex=True), model)[1]
    )

    recessive, hidden = (
        family_case.with_condition(condition.replace(inheritance="AR")),
        Disclosure(carrier_status=False),
    )
    assert (
        report(recessive, hidden, None, ["carrier"])[1] == report(recessive, hidden, None, ["unaffected"])[1]
    )
    assert "an open symbol may be a carrier" in report(recessive, hidden, None, ["carrier"])[1][0].caption
    assert (
        report(recessive, model=None, statuses=["carrier"])[1]
        != report(recessive, model=None, statuses=["unaffected"])[1]
    )


def test_a_date_of_birth_gives_the_age(family_case):
    born = family_case.opened - datetime.timedelta(days=13_000)
    (figure,) = report(edits.changed(family_case, family_case.mother, birth_date=born), model=None)[1]
    assert "35 y" in {text.text for text in figure.data["drawing"]["texts"]}


def test_donors_and_a_gestational_carrier_are_drawn(case):
    case = edits.with_people(
        with_couple(case, *case.couple, "donor", "partner"), [Person(id="g", sex="female")]
    )
    case = case.replace(family=case.family.replace(gestational_carrier="g"))
    assert all(
        words in report(case, model=None)[1][0].caption for words in ("gamete donor", "gestational carrier")
    )


def test_a_drag_changes_the_drawing_and_no_fingerprint(family_case):
    moved, analysis = edits.dragged(family_case, {family_case.father: 2}), Pedigree()
    assert moved != family_case and fingerprint(analysis, moved) == fingerprint(analysis, family_case)
    assert len({fingerprint(analysis, analysis.gather(CaseView(each))) for each in (moved, family_case)}) == 1
    assert report(moved)[1] != report(family_case)[1]


def test_impossible_edits_are_refused(family_case):
    case, father = family_case, family_case.family.person(family_case.father)
    for words, edit in {
        "own ancestor": lambda: edits.changed(case, father.father, father=father.id),
        "two genetic fathers": lambda: edits.add_parents(case, father.id),
        "cannot be the genetic mother": lambda: edits.changed(case, father.mother, sex="male"),
        "provides the eggs": lambda: edits.changed(case, case.mother, sex="male"),
        "stays in the family": lambda: edits.remove(case, case.mother),
        "differ in sex": lambda: edits.with_twin(case, father.id, case.family.people[-1].id, True),
        "fall ill at 52": lambda: edits.changed(case, father.mother, age=40),
        "cannot be negative": lambda: edits.with_result(case, case.conditions[0], "father", father.id, False),
    }.items():
        with pytest.raises(InputError, match=words):
            edit()
    assert not edits.remove(case, father.mother).conditions[0].statuses


def test_an_import_keeps_the_couple_samples_and_embryos_linked(case):
    file = DataFile(path="a.vcf", kind="vcf")
    roles = {"S1": "father", "S2": "paternal_grandmother", "Kid": "child", "E1": "embryo"}
    case = assign(case, [Assignment(file, name, role) for name, role in roles.items()])
    read = Family(
        people=(
            Person(id="1", sex="male"),
            Person(id="2", sex="female", affected=True, carrier=True),
            Person(id="3", sex="male", father="1", mother="2", age=40),
            Person(id="4", sex="female"),
            Person(id="5", name="kid", father="3", mother="4"),
            Person(id="6", father="1", mother="2", carrier=False),
        )
    )
    after, ids = merged(case, read, {"3": case.father, "4": case.mother})
    after = edits.tie_results(after, after.conditions[0], "father", ids)
    assert [role_of(after, sample) for sample in after.samples] == list(roles.values())
    assert len(after.family.people) == 6 and after.embryos == case.embryos
    father = after.family.person(case.father)
    assert (father.name, father.age, after.family.person(father.mother).affected) == ("Rui", 40, True)
    assert after.conditions[0].status_of(father.mother).paternal is True
    assert all(person.carrier is None for person in after.family.people)
    with pytest.raises(InputError, match="is male, so cannot be Ana"):
        merged(case, read, {"3": case.mother})


def test_cases_make_a_cohort_without_names(family_case):
    told = {"notes": "Granny's son", "diagnoses": [{"disease": "Gout, like Granny"}]}
    family_case = edits.changed(family_case, family_case.father, **told)
    (family,) = cohort_of_cases(
        [CaseView(family_case), CaseView(Case.for_couple("X"))], "ttr"
    ).families.values()
    assert sum(bool(p.carrier) for p in family.people) == 2 and "Granny" not in family.model_dump_json()


def test_the_demo_has_a_model_and_relatives(case):
    library = MemoryLibrary()
    result = Pedigree().run(Pedigree().gather(CaseView(demo_case(case, library), (), library)), Progress())
    assert result.model.name == "Simulated model" and len(result.posteriors) == 5
