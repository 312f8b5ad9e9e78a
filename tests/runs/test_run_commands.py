import json

import pytest

from embryogui.laboratory.runs.example import write_example
from embryogui.project.database import is_encrypted
from embryogui.project.store import Project


def test_new_run_and_concordance(cli, tmp_path, monkeypatch, pdf_text):
    monkeypatch.setenv("EMBRYOGUI_PASSPHRASE", "a long passphrase")
    project = tmp_path / "lab.embryo"
    counts, sheet = write_example(tmp_path, 8, 2)
    assert cli("new", project).code == 0 and is_encrypted(project)
    assert cli("new", project).code == 2
    words = (
        "run",
        project,
        "--id",
        "R1",
        "--sheet",
        sheet,
        "--kit-lot",
        "L7",
        "--date",
        "2026-03-06",
        counts,
        "--json",
    )
    assert cli(*words).json == {"passed": True, "doubts": [], "cases": ["SIM-1", "SIM-2"], "notes": []}
    assert cli("concordance", project, "--json", "--report", tmp_path / "c.pdf").json["passed"]
    assert "Run R1, control POS Chromosomes Trisomy 21 Trisomy 21" in pdf_text(tmp_path / "c.pdf")

    sheet.write_text(sheet.read_text().replace("+21", "+18"))
    assert "already has a run" in cli(*words).err
    answer = cli(*words, "--replace").json
    assert (answer["passed"], answer["doubts"]) == (False, ["positive_control"])
    ran = cli("concordance", project, "--json")
    assert (ran.code, json.loads(ran.out)["results"][0]["outcome"]) == (1, "differs")


@pytest.mark.twin("test_a_simulated_run_gives_its_cases_the_calls_that_it_gives_alone")
def test_the_shared_run_gives_its_cases_the_calls_that_it_gives_alone(cli, shared, tmp_path):
    cases_get_the_calls_of_the_run_alone(cli, shared / "aneuploidy" / "simulated-run.tsv", tmp_path)


def test_a_simulated_run_gives_its_cases_the_calls_that_it_gives_alone(cli, tmp_path):
    cases_get_the_calls_of_the_run_alone(cli, write_example(tmp_path, 12, 2)[0], tmp_path)


def cases_get_the_calls_of_the_run_alone(cli, counts, tmp_path):
    project = tmp_path / "lab.embryo"
    alone = cli("aneuploidy", "--counts", counts, "--json").json["samples"]
    rows = [f"{name},K-{number % 5},Patient {number % 5},{name}" for number, name in enumerate(alone)]
    (tmp_path / "sheet.csv").write_text("\n".join(["sample,case,patient,embryo", *rows]))
    cli("new", project)
    answer = cli("run", project, "--id", "R", "--sheet", tmp_path / "sheet.csv", counts, "--json").json
    assert answer["passed"] and len(answer["cases"]) == 5
    with Project.open(project) as opened:
        cases = [opened.case(each.id) for each in opened.cases()]
        found = {
            case.name_of(finding.subject): (finding.status, [event.copy_number for event in finding.events])
            for case in cases
            for finding in opened.records(case.id)["aneuploidy"].findings
        }
    assert found == {
        name: (each["status"], [e["copy_number"] for e in each["events"]]) for name, each in alone.items()
    }
