"""``format-1.embryo`` is the simulated demo, analysed and signed, as format 1 saved it. Never write it again."""

import shutil
from contextlib import closing
from pathlib import Path

from embryogui.analysis.registry import Registry
from embryogui.laboratory.reports.case_report import CaseReport
from embryogui.laboratory.signatures.issues import alerts, issues
from embryogui.laboratory.workspace import Workspace
from embryogui.progress import Progress
from embryogui.project.database import Database
from embryogui.project.format_2.linkage import upgrade_conditions
from embryogui.project.history import add_entry
from embryogui.project.sharing.signers import verified
from embryogui.project.signed_reports import issued_pdf
from embryogui.project.store import Project

ANALYSES = {"linkage", "aneuploidy", "pedigree", "euploidy", "prs", "pes"}


def test_a_project_of_format_1_opens_whole(workstation, tmp_path, pdf_text):
    path = Path(shutil.copy(Path(__file__).with_name("format-1.embryo"), tmp_path))
    workspace = Workspace(project := Project.open(path, "format one"), Registry())
    page = workstation.window.show_project(workspace)
    case = project.case(project.id_of("DEMO-1"))
    assert (project.settings.name, len(case.embryos), len(case.files)) == ("Demonstration laboratory", 8, 3)
    assert {variant.origin for variant in case.conditions[0].variants} == {"unknown"}
    records = project.records(case.id)
    assert records.keys() == ANALYSES
    statuses = {case.name_of(finding.subject): finding.status for finding in records["linkage"].findings}
    assert (statuses["E1"], statuses["E2"], statuses["E7"]) == ("affected", "carrier", "unaffected")
    report = CaseReport(workspace, case.replace(left_out=()), Progress())
    assert not report.failed
    (issue,) = issues(project, case.id)
    assert "Signed, version 1" in pdf_text(issued_pdf(project, case.id, issue.number))
    assert alerts(workspace.verdicts(case), [issue]) == []
    assert verified(project, "Signer A", "password of Signer A")[::2] == (
        issue.review.reviewer.name,
        "director",
    )
    assert project.history(case.id)[-1].action == "Created the demo case"
    page.state.show_case(case.id)
    assert {"PGT-M", "PGT-A", "Pedigree", "Polygenic scores"} <= set(page.tabs.titles)
    for title in page.tabs.titles:
        workstation.tab(title)
    assert not workstation.notice


def test_names_that_were_exchanged_after_signing_raise_the_alert(tmp_path):
    path = Path(shutil.copy(Path(__file__).with_name("format-1.embryo"), tmp_path))
    database = Database(path, "format one")
    (case_id, body), *_ = database.rows("SELECT case_id, body FROM case_bodies")
    for old, new in [("E1", "X"), ("E7", "E1"), ("X", "E7")]:
        body = body.replace(f'"name":"{old}","sex"', f'"name":"{new}","sex"')
        add_entry(database, case_id, "user", f"Edited embryo {new}", f"embryos {new} › name: {old} → {new}")
    database.rows("UPDATE case_bodies SET body = ?", body)
    database.close()
    with closing(Project.open(path, "format one")) as project:
        (issue,) = issues(project, case_id)
        changes = alerts(Workspace(project, Registry()).verdicts(project.case(case_id)), [issue])
        assert [change.text for change in changes[:2]] == [
            "An embryo's name: issued as E1, now E7.",
            "An embryo's name: issued as E7, now E1.",
        ]


def test_old_defaults_and_ambiguous_answers_are_not_taken_for_statements():
    def upgraded(second_position):
        variants = [
            {"position": position, "ref": "", "alt": "", "origin": origin}
            for position, origin in ((10, "inherited"), (second_position, "mosaic"))
        ]
        condition = {"variants": variants, "statuses": [{"paternal": True, "maternal": True}]}
        upgrade_conditions({"conditions": [condition]})
        return [variant["origin"] for variant in variants], condition["statuses"][0]["maternal"]

    assert upgraded(10) == (["unknown", "mosaic"], None)
    assert upgraded(20) == (["unknown", "mosaic"], True)
