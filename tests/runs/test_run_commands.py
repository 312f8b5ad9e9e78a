import json

from embryogui.laboratory.runs.example import write_example
from embryogui.project.database import is_encrypted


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
