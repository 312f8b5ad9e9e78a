"""``format-2.embryo`` is the simulated demo with its run and an STR case, as release 2.0.0 saved it, with
signatures, an overruling and an amendment. That release exported the two models beside it. Never write them again."""

import json
import math
import shutil
from pathlib import Path

import numpy as np
import pytest

from embryogui.analysis.registry import Registry
from embryogui.laboratory.known_samples import known_samples
from embryogui.laboratory.reports.case_report import CaseReport
from embryogui.laboratory.signatures.issues import alerts, issues
from embryogui.laboratory.workspace import Workspace
from embryogui.progress import Progress
from embryogui.project import runs
from embryogui.project.sharing.signers import members, verified
from embryogui.project.signed_reports import issued_pdf, stored_review
from embryogui.project.store import Project
from embryogui_plugins.euploidy import library as euploidy
from embryogui_plugins.pedigree.library import model_shelf, read_model

HERE = Path(__file__).parent
ANALYSES = {
    "DEMO-1": {"linkage", "aneuploidy", "pedigree", "euploidy", "prs", "pes"},
    "DEMO-EX": {"exclusion", "pedigree"},
    "DEMO-HLA": {"hla", "linkage", "pedigree"},
    "DEMO-SR": {"aneuploidy", "rearrangement"},
    "DEMO-STR": {"linkage", "pedigree"},
    **{f"SIM-{number}": {"aneuploidy"} for number in range(1, 6)},
}


@pytest.fixture
def saved(tmp_path):
    with Project.open(Path(shutil.copy(HERE / "format-2.embryo", tmp_path)), "format two") as project:
        yield Workspace(project, Registry())


def case_called(saved, code):
    return saved.project.case(saved.project.id_of(code))


def test_every_stored_result_can_be_read_and_reported(saved):
    assert {listed.code for listed in saved.project.cases()} == ANALYSES.keys()
    for code, analyses in ANALYSES.items():
        case = case_called(saved, code)
        assert saved.project.records(case.id).keys() == analyses
        for name in analyses:
            assert isinstance(saved.load(case.id, name)[1], saved.registry.analyses[name].result_type)
        assert not CaseReport(saved, case.replace(left_out=()), Progress()).failed
    case = case_called(saved, "DEMO-1")
    findings = saved.project.records(case.id)["linkage"].findings
    statuses = {
        case.name_of(finding.subject): finding.status for finding in findings if finding.kind == "carrier"
    }
    assert (statuses["E1"], statuses["E2"], statuses["E7"]) == ("affected", "carrier", "unaffected")


def test_what_people_decided_and_signed_is_there(saved, pdf_text):
    project, case = saved.project, case_called(saved, "SIM-1")
    first, second = signed = issues(project, case.id)
    assert "Signed, version 1" in pdf_text(issued_pdf(project, case.id, first.number))
    assert "Replaces version 1. A call was overruled" in pdf_text(issued_pdf(project, case.id, second.number))
    assert alerts(saved.verdicts(case), signed) == []
    assert (case.embryos[0].fate, case.overrulings[0].call) == ("transferred", "no_result")
    assert project.settings.wordings[case.language]["euploid"].words == "Unauffällig"
    assert [known.embryo for known in known_samples(project)] == [case.embryos[1].id]
    assert case_called(saved, "DEMO-1").answers[0].accepted
    reviewed = case_called(saved, "SIM-2")
    assert "Signer A" in stored_review(project, reviewed.id, reviewed.cycles[0].id)
    assert [member.role for member in members(project)] == ["director", "authoriser"]
    assert verified(project, "Signer B", "second password").role == "authoriser"


def test_the_run_and_the_library_are_there(saved):
    project = saved.project
    run = runs.load(project.database, runs.id_of(project.database, "SIM-RUN-1"))
    assert len(runs.case_ids(project.database, run)) == 5
    assert euploidy.with_study(project, "simulated, version 1").name == "simulated"
    assert "Simulated model" in model_shelf(project).documents()


def test_the_window_shows_every_tab_of_it(workstation, saved):
    page = workstation.window.show_project(saved)
    for code in (None, "DEMO-1", "DEMO-SR", "DEMO-STR", "SIM-1"):
        page.state.show_case(code and saved.project.id_of(code))
        for title in page.tabs.titles:
            workstation.tab(title)
    assert not workstation.notice


def test_an_exported_penetrance_model_gives_the_risks_that_it_holds():
    path = HERE / "format-2-penetrance-model.json"
    written = json.loads(path.read_bytes())
    hazard = written["hazards"][np.searchsorted(written["ages"], 60) - 1]
    expected = 1 - math.exp(-hazard * math.exp(written["beta"]))
    assert read_model(path).risk("paternal", [60])[0] == pytest.approx(expected)


def test_an_exported_euploidy_model_gives_the_same_chance(cli, tmp_path):
    (table := tmp_path / "embryos.csv").write_text("Female age,MII oocyte rate (%),ICM,TE\n38,80,A,B\n")
    found = cli("euploidy", "predict", table, "--model", HERE / "format-2-euploidy-model.json", "--json").json
    # By hand, from the file: 0.4127 - 38 × 0.05391 - 3 × 0.1896 + 80 × 0.01980 + 0.3555 = -0.265.
    assert found["rows"][0]["p"] == pytest.approx(1 / (1 + math.exp(0.265)), abs=1e-4)
