"""Any change to what was issued raises the alert, and nothing else does."""

import pytest

from embryogui.analysis.input_files import with_checksum
from embryogui.analysis.registry import Registry
from embryogui.case.assigning import Assignment, assign, reassign
from embryogui.case.conditions import DirectTest
from embryogui.case.disclosure import Consent
from embryogui.case.embryos import Cycle, Embryo
from embryogui.case.samples import DataFile
from embryogui.laboratory.signatures import issues
from embryogui.laboratory.workspace import Workspace
from embryogui.project.settings import LaboratorySettings
from embryogui.project.store import Project
from support import PLUGINS, add_signers, alerts, analysed, dictate, make_case, recorded, sign


@pytest.fixture(scope="module")
def signed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("alerts")
    with Project.create(folder / "lab.embryo", None) as project:
        project.save_settings(LaboratorySettings(name="Test laboratory", residual_risk=0.5))
        add_signers(project)
        workspace = Workspace(project, Registry(PLUGINS))
        (folder / "run.tsv").write_text("Simulated")
        file = with_checksum(DataFile(path=str(folder / "run.tsv"), kind="counts", samples=("E1", "E2")))
        case = assign(make_case(embryos=2), [Assignment(file, name, "embryo") for name in file.samples])
        case = dictate(dictate(case, "carriers", "unaffected", "affected"), "ploidy", "euploid", "euploid")
        sign(workspace, case := analysed(workspace, recorded(case)))
        yield workspace, case


def exchange_names(case):
    first, second = case.embryos
    return case.with_cycle(
        case.cycles[0].replace(embryos=(first.replace(name="E2"), second.replace(name="E1")))
    )


def exchange_samples(case):
    (file,) = case.files
    return reassign(
        case, [file], [Assignment(file, "E1", "embryo", of="E2"), Assignment(file, "E2", "embryo", of="E1")]
    )


def with_condition(case, **changes):
    return case.with_condition(case.conditions[0].replace(**changes))


def with_variant(case, **changes):
    return with_condition(case, variants=[case.conditions[0].variants[0].replace(**changes)])


CHANGES = {
    "issued as E1, now E2": exchange_names,
    "issued as E1's, embryo, now E2's, embryo": exchange_samples,
    "now c.80A>T": lambda case: with_variant(case, hgvs="c.80A>T"),
    "now 1:2,000": lambda case: with_variant(case, position=2000),
    "CFTR": lambda case: with_condition(case, gene="CFTR"),
    "now A-2": lambda case: case.replace(code="A-2"),
    "Another name": lambda case: case.with_person(case.couple[0].replace(name="Another name")),
    "affected: issued as not known, now yes": lambda case: case.with_person(
        case.couple[0].replace(affected=True)
    ),
    "diagnoses: issued as blank, now Gout at 40": lambda case: case.with_person(
        case.couple[0].replace(diagnoses=[{"disease": "Gout", "age": 40}])
    ),
    "notes: issued as blank": lambda case: case.with_person(case.couple[0].replace(notes="Adopted")),
    "The consent": lambda case: case.replace(consent=Consent(ploidy=False)),
    "issued as E2, now withdrawn": lambda case: case.without_embryo(case.embryos[1].id),
    "conditions and indications": lambda case: case.with_condition(case.conditions[0].replace(id="new")),
    "now T-9": lambda case: case.with_embryo(
        case.embryos[0].replace(biopsies=[case.embryos[0].biopsies[0].replace(tube="T-9")])
    ),
    "direct test of E1": lambda case: with_condition(
        case, direct_tests=[DirectTest(embryo=case.embryos[0].id, parent="mother", present=True)]
    ),
}


@pytest.mark.parametrize("words", CHANGES)
def test_a_change_to_what_was_issued_raises_the_alert_before_any_rerun(signed, words):
    workspace, case = signed
    assert words in " ".join(alerts(workspace, CHANGES[words](case)))


def test_what_happens_after_a_report_is_no_change_to_it(signed):
    workspace, case = signed
    case = case.with_embryo(case.embryos[0].replace(fate="transferred", storage="Tank 2", grade="4AA"))
    case = case.with_cycle(Cycle(name="Cycle 2")).with_embryo(Embryo(name="E3")).replace(notes="Phoned")
    assert alerts(workspace, case) == []
    assert issues.issues(workspace.project, case.id)[-1].issued.other_evidence(workspace.verdicts(case)) == ""


def test_a_result_that_goes_out_of_date_is_said_to_be_unconfirmed(signed):
    workspace, case = signed
    stale = dictate(case, "ploidy", "aneuploid", "euploid")
    issued = issues.issues(workspace.project, case.id)[-1].issued
    assert "Out of date since the report was signed: Ploidy" in issued.other_evidence(
        workspace.verdicts(stale)
    )


def test_a_removed_condition_is_not_buried_under_tests_that_were_never_done(signed):
    workspace, case = signed
    said = " ".join(alerts(workspace, case.replace(conditions=())))
    assert "now withdrawn" in said
    assert "issued as none" not in said
