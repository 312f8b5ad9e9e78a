"""Doubts, confirmations, a plugin's own verdict and the questions about tubes, through real clicks."""

import re
import sys
from pathlib import Path
from types import ModuleType

import pytest

from embryogui.analysis.registry import Registry
from embryogui.case.case import Case
from embryogui.case.embryos import Embryo
from embryogui.case.tubes import tubes_of
from embryogui.depth import Biopsy, simulate_run
from embryogui.laboratory.reports.case_report import CaseReport
from embryogui.laboratory.workspace import Workspace
from embryogui.progress import Progress
from embryogui.project.settings import LaboratorySettings
from embryogui.report.text import as_text
from support import PLUGINS, add_signers, dictate, make_case, tick_all, verdicts

GUIDE = (Path(__file__).parents[2] / "docs" / "plugins.md").read_text(encoding="utf-8")


@pytest.fixture
def late_biopsy(monkeypatch):
    """The guide's second plugin, as printed there."""
    module = ModuleType("late_biopsy")
    monkeypatch.setitem(sys.modules, "late_biopsy", module)
    exec(re.findall(r"```python\n(.*?)```", GUIDE, re.DOTALL)[1], vars(module))
    return module


def column(page, title):
    table = page.table.table
    return [row[table.columns.index(title)].text for row in table.rows]


def answer(workstation, choice, reason="The profile is flat"):
    dialog = workstation.dialog
    workstation.click(
        next(each.text() for each in (dialog.accepting, dialog.overruling) if choice in each.text())
    )
    if not dialog.why.name.text():
        workstation.type(dialog.why.name, "Signer A")
    workstation.type(dialog.why.reason, reason)
    workstation.click("Save the answer")


def test_a_doubt_is_answered_and_a_confirmation_ticked_on_the_way_to_a_signed_report(
    workstation, tmp_path, pdf_text
):
    case = dictate(make_case(embryos=2), "carriers", "unaffected+confirm", "unaffected+confirm")
    workstation.start(dictate(case, "ploidy", "euploid+doubt", "euploid"), PLUGINS)
    workstation.state.project.save_settings(LaboratorySettings(name="Test laboratory", residual_risk=1))
    add_signers(workstation.state.project)
    workstation.click("Run all")
    workstation.tab("Report")
    assert "A doubt awaits" in workstation.button("Sign as reviewer…").toolTip()
    page = workstation.tab("Overview")
    assert column(page, "Suitability") == ["To review", "Suitable"]
    workstation.click("Answer…")
    assert workstation.dialog.focusWidget() is workstation.dialog.why.reason
    workstation.click("Save the answer")
    assert "Choose whether" in workstation.dialog.problem.text()
    answer(workstation, "Accept")
    assert (column(page, "Suitability")[0], column(page, "Chromosomes")[0]) == ("To retest", "No result")
    workstation.menu("Undo")
    workstation.click_cell(page.table, 0, 1)
    answer(workstation, "Overrule")
    assert column(page, "Suitability") == ["To review", "Suitable"]
    assert "The child is affected" in page.confirmations.text()
    workstation.tab("Report")
    workstation.click("Sign as reviewer…")
    workstation.type(workstation.dialog.password, "first password")
    workstation.click("Sign")
    assert "tick it" in workstation.dialog.problem.text()
    tick_all(workstation)
    workstation.click("Sign")
    workstation.click("Sign as authoriser…")
    workstation.type(workstation.dialog.password, "second password")
    tick_all(workstation)
    workstation.click("Sign")
    assert column(workstation.tab("Overview"), "Suitability") == ["Suitable", "Suitable"]
    workstation.choose(tmp_path / "signed.pdf")
    workstation.click("Export PDF…")
    text = pdf_text(tmp_path / "signed.pdf").partition("Page 1 of")[0]
    assert all(
        words in text for words in ("overruled by Signer A", "The profile is flat", "The child is affected")
    )
    assert not workstation.window.page.alert.text()
    workstation.state.edit("Renamed", lambda case: case.with_embryo(case.embryos[0].replace(name="E9")))
    assert "issued as E1, now E9" in workstation.window.page.alert.text()


def test_the_guides_second_plugin_adds_an_indication_a_ground_a_policy_and_a_consent_class(
    workstation, late_biopsy
):
    case = make_case(embryos=0).replace(conditions=())
    case = case.with_cycle(case.cycles[0].replace(retrieval_date="2026-03-01"))
    for name, biopsy in {"E1": "2026-03-06", "E2": "2026-03-08", "E3": "2026-03-02", "E4": None}.items():
        case = case.with_embryo(Embryo(name=name, biopsies=[{"date": biopsy, "tube": name}]))
    workstation.start(dictate(case, "ploidy", *["euploid"] * 4), {**PLUGINS, "late_biopsy": late_biopsy})
    workstation.tab("Family and samples")
    workstation.click("Add: Biopsy in time…")
    workstation.click("Save")
    page = workstation.tab("Overview")
    assert set(column(page, "Suitability")) == {"No decision yet"}
    assert "biopsied late" not in page._policy.text()
    workstation.click("Run all")
    assert "biopsied late" in page._policy.text()
    assert column(page, "Suitability") == ["Suitable", "Suitable after counselling", "To review", "To retest"]
    assert column(page, "Biopsy in time") == ["Day 5", "Day 7", "Day 1, in doubt", "Not tested"]
    workstation.menu("Settings and policy")
    workstation.pick(workstation.dialog.policy["late_biopsy"], "Not suitable")
    workstation.click("Save")
    assert column(page, "Suitability")[1] == "Not suitable"
    workspace = workstation.state.workspace
    assert "day 7" not in as_text(CaseReport(workspace, workstation.case, Progress()).clinical).lower()
    family = workstation.tab("Family and samples")
    workstation.click("Edit…", family)
    workstation.click("Speed of development")
    workstation.click("Save")
    assert "Biopsied on day 7" in as_text(CaseReport(workspace, workstation.case, Progress()).clinical)
    assert set(verdicts(Workspace(workspace.project, Registry(PLUGINS)), workstation.case)) == {"pending"}


def run_table(path, *names):
    simulate_run([Biopsy(name) for name in names], seed=len(path.name), width=10_000_000).write(path)
    return path


def add_file(workstation, path):
    workstation.choose(path)
    workstation.menu("Add files")
    return workstation.dialog.roles


@pytest.mark.parametrize(
    ("choice", "tubes"),
    [
        ("Same tube as E1 in cycle1.tsv", {"E1": 2, "E2": 2}),
        ("A rebiopsy", {"E1, biopsy 1": 1, "E2, biopsy 1": 1, "E1, biopsy 2": 1, "E2, biopsy 2": 1}),
        ("Another embryo", {"E1": 1, "E2": 1, "E1 (Cycle 2)": 1, "E2 (Cycle 2)": 1}),
    ],
)
def test_a_second_file_with_the_same_names_is_asked_about_once(workstation, tmp_path, choice, tubes):
    workstation.start(Case.for_couple("A").replace(build="GRCh37"), ["aneuploidy"])
    add_file(workstation, run_table(tmp_path / "cycle1.tsv", "E1", "E2"))
    workstation.click("Confirm")
    roles = add_file(workstation, run_table(tmp_path / "second cycle.tsv", "E1", "E2"))
    workstation.click("Confirm")
    assert "which cycle" in workstation.dialog.problem.text()
    workstation.pick(roles.cycle, "Cycle 1")
    workstation.click("Confirm")
    assert "the same tube, a rebiopsy or another embryo" in workstation.dialog.problem.text()
    workstation.pick(roles.rows[0].tube, choice)
    workstation.click("Confirm")
    if choice == "Another embryo":
        assert "choose that cycle above the table" in workstation.dialog.problem.text()
        workstation.pick(roles.cycle, "A new cycle")
        workstation.click("Confirm")
    assert {tube.label: len(tube.samples) for tube in tubes_of(workstation.case)} == tubes


def test_a_new_couple_is_not_offered_another_couples_samples(workstation, tmp_path):
    run = run_table(tmp_path / "run.tsv", "E1", "E2", "E3", "Jones_E3", "T-41")
    workstation.start(make_case("A", embryos=2).replace(build="GRCh37"), ["aneuploidy"])
    roles = add_file(workstation, run)
    assert [row.basis.text() for row in roles.rows] == ["Guess: its name"] * 2 + [""] * 3
    workstation.click("Leave out the rest")
    workstation.click("Confirm")
    case = make_case("B").replace(build="GRCh37").with_embryo(Embryo(name="E4", biopsies=[{"tube": "T-41"}]))
    workstation.state.add_case(case)
    roles = add_file(workstation, run)
    assert [row.role.value() for row in roles.rows] == ["unused", "unused", None, None, "embryo"]
    assert [row.basis.text() for row in roles.rows] == ["It is in case A"] * 2 + [
        "",
        "",
        "Guess: its tube ID",
    ]
    assert not roles.rows[0].role.isEnabled()


def test_a_sheets_statuses_are_asked_about_where_there_are_two_conditions(workstation, tmp_path):
    case = make_case(embryos=0).replace(build="GRCh37")
    workstation.start(case.with_condition(case.conditions[0].replace(id="b", name="Second")), ["aneuploidy"])
    roles = add_file(workstation, run_table(tmp_path / "run.tsv", "kid", "E1"))
    (sheet := tmp_path / "sheet.csv").write_text(
        "sample,role,maternal_variant,status\nkid,child,yes,ill\nE1,embryo,,"
    )
    workstation.choose(sheet)
    workstation.click("Use a sample sheet…")
    assert "mean nothing here: status" in workstation.texts(roles)
    workstation.click("Confirm")
    assert "Choose the one that these statuses are for" in workstation.dialog.problem.text()
    workstation.pick(roles.condition, "Second")
    workstation.click("Confirm")
    assert [[status.maternal for status in each.statuses] for each in workstation.case.conditions] == [
        [],
        [True],
    ]


def test_a_variant_with_a_name_and_no_gene_is_refused(workstation):
    workstation.start(make_case(), PLUGINS)
    family = workstation.tab("Family and samples")
    workstation.click("Edit…", family.conditions.card)
    workstation.type(workstation.dialog.form.names["father"], "c.609G>A")
    workstation.click("Save")
    assert "“c.609G>A” does not say which gene" in workstation.dialog.problem.text()
