"""The laboratory's day, through real clicks: a run to its signed reports, and review by keyboard."""

import csv

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from embryogui.depth import Biopsy, Change, simulate_run
from embryogui.genome import MB
from embryogui.laboratory.runs.example import write_example
from embryogui.project.settings import LaboratorySettings
from embryogui.report.blocks import Figure
from support import add_signers, tick_all

PASSWORDS = {"Signer A": "first password", "Signer B": "second password"}


class Counted:
    """A field takes one click to reach, a choice two, and the system's file dialog two."""

    def __init__(self, station, monkeypatch):
        self.station, self.clicks, self.passwords = station, 0, 0
        mouse_click = station.qtbot.mouseClick

        def counting(*arguments, **options):
            self.clicks += 1
            mouse_click(*arguments, **options)

        monkeypatch.setattr(station.qtbot, "mouseClick", counting)

    def type(self, line, text):
        self.clicks += 1
        self.station.type(line, text)

    def choose(self, path, button):
        self.clicks += 2
        self.station.choose(path)
        self.station.click(button)

    def sign_all(self, role, name):
        station = self.station
        station.click(f"Sign as {role}…")
        dialog = station.dialog
        if dialog.signer.value() != name:
            self.clicks += 2
            station.pick(dialog.signer, name)
        while station.button("Next report").isEnabled():
            station.click("Next report")
        self.passwords += 1
        self.type(dialog.password, PASSWORDS[name])
        station.click("Sign 5 reports")


def laboratory(workstation):
    workstation.start(plugins=["aneuploidy"])
    workstation.state.project.save_settings(LaboratorySettings(name="Test laboratory", residual_risk=1))
    add_signers(workstation.state.project)
    workstation.state.reload()
    return workstation


def sheet_for_the_shared_run(folder):
    with (path := folder / "sheet.csv").open("w", newline="") as file:
        sheet = csv.writer(file)
        sheet.writerow(["sample", "case", "patient", "embryo", "tube", "biopsy_date", "witness", "requester"])
        for number in range(24):
            couple = number // 5 + 1
            record = [f"T{number}", "2026-03-06", "Witness B", "Simulated clinic"]
            sheet.writerow(
                [f"E{number + 1}", f"SIM-{couple}", f"Simulated {couple}", f"E{number % 5 + 1}", *record]
            )
    return path


@pytest.mark.parametrize("source", ["shared", "own"])
def test_a_run_of_five_couples_to_signed_pdfs_in_40_clicks_and_two_passwords(
    workstation, request, source, monkeypatch, tmp_path, pdf_text, cli
):
    if source == "shared":
        counts = request.getfixturevalue("shared") / "aneuploidy" / "simulated-run.tsv"
        sheet = sheet_for_the_shared_run(tmp_path)
    else:
        counts, sheet = write_example(tmp_path)
    station, user = laboratory(workstation), Counted(workstation, monkeypatch)
    station.tab("Runs")
    station.click("Import a run…")
    user.choose(counts, "Add files…")
    user.choose(sheet, "Open a sheet…")
    user.type(station.dialog.form.editors["code"], "R1")
    station.click("Check")
    station.click("Import")
    station.tab("Worklist")
    user.sign_all("reviewer", "Signer A")
    user.sign_all("authoriser", "Signer B")
    user.choose(tmp_path / "reports", "Save PDFs…")
    assert (user.clicks <= 40, user.passwords) == (True, 2), user.clicks

    scripted = tmp_path / "scripted.embryo"
    assert cli("new", scripted).code == 0
    assert cli("run", scripted, "--id", "R1", "--sheet", sheet, counts, "--json").json["passed"]
    for couple in range(1, 6):
        text = pdf_text(tmp_path / "reports" / f"SIM-{couple} signed version 1.pdf")
        assert "Signed, version 1" in text
        assert [other for other in range(1, 6) if f"SIM-{other}" in text] == [couple]
        overviews = [
            cli("overview", path, "--case", f"SIM-{couple}", "--json").json["embryos"]
            for path in (scripted, station.state.project.path)
        ]
        assert overviews[0] == overviews[1]
        suitable = [
            each["rank"] for each in overviews[0].values() if each["verdict"] in ("suitable", "counselling")
        ]
        assert sorted(suitable) == list(range(1, len(suitable) + 1))
        assert f"{len(overviews[0])} embryos:" in text


def one_case(workstation, tmp_path):
    """E2 has a gain of 14 Mb. The sheet leaves signing much to ask."""
    station = laboratory(workstation)
    biopsies = [
        Biopsy(f"E{n}", changes=[Change("3", 3, 20 * MB, 34 * MB)] if n == 2 else []) for n in range(1, 7)
    ]
    simulate_run(biopsies, 5).write(counts := tmp_path / "run.tsv")
    rows = "".join(f"E{n},A-1,Simulated patient,E{n},T{n}\n" for n in range(1, 7))
    (sheet := tmp_path / "sheet.csv").write_text(f"sample,case,patient,embryo,tube\n{rows}")
    station.tab("Runs")
    station.window.page.take_files([counts, sheet])
    station.settle()
    station.type(station.dialog.form.editors["code"], "R1")
    station.click("Check")
    station.click("Import")
    station.state.show_case(station.state.project.id_of("A-1"))
    return station


def press(station, key):
    station.qtbot.keyClick(QApplication.focusWidget(), key)
    station.settle()


def verdict(station, number):
    return station.state.verdicts.of(station.case.embryos[number]).verdict


def test_review_by_keyboard_then_the_record_and_single_signatures(workstation, tmp_path, pdf_text):
    station = one_case(workstation, tmp_path)
    station.window.activateWindow()
    page = station.tab("Review")
    press(station, Qt.Key.Key_Down)
    assert page.evidence.blocks[0].text.startswith("E2: ")
    assert isinstance(page.evidence.blocks[1], Figure)
    press(station, Qt.Key.Key_C)
    station.qtbot.keyClicks(station.dialog.text, "Rebiopsy was declined")
    station.click("Save")
    station.window.activateWindow()
    station.settle()
    press(station, Qt.Key.Key_O)
    station.pick(station.dialog.call, "Mosaic for segments only")
    station.click("Overrule")
    assert "Give the reason" in station.dialog.problem.text()
    station.type(station.dialog.why.reason, "The level is nearer 60%")
    station.click("Overrule")
    assert "once the authoriser agrees" in station.texts(page)

    station.tab("Report")
    assert "the requester; the biopsy date of every embryo" in station.button("Sign as reviewer…").toolTip()
    station.click("Complete the record…")
    station.type(station.dialog.requester, "Simulated clinic")
    for place, text in ((2, "6 March 2026"), (4, "Witness B")):
        station.click_cell(station.dialog.grid, 0, place)
        station.dialog.grid.paste(text)
        station.click("Copy this cell to the empty ones of its column")
    station.click("Save")
    for role, name in (("reviewer", "Signer A"), ("authoriser", "Signer B")):
        station.click(f"Sign as {role}…")
        station.type(station.dialog.password, PASSWORDS[name])
        station.click("Sign")
        assert "tick it" in station.dialog.problem.text()
        tick_all(station)
        station.click("Sign")
    assert verdict(station, 1) == "counselling"
    station.choose(tmp_path / "signed.pdf")
    station.click("Export PDF…")
    first = pdf_text(tmp_path / "signed.pdf").partition("Page 1 of")[0]
    assert all(
        words in first for words in ("The program's call: Aneuploid", "nearer 60%", "Rebiopsy was declined")
    )


def test_limits_are_the_laboratorys_and_a_departure_is_printed_on_page_1(workstation, tmp_path, pdf_text):
    station = one_case(workstation, tmp_path)
    version = station.state.settings.version
    station.menu("Settings and policy")
    station.click("Save")
    assert station.state.settings.version == version
    station.menu("Settings and policy")
    station.dialog.pages.setCurrentIndex(1)
    station.type(station.dialog.limits.forms["aneuploidy"].editors["segment_mb"], "12")
    station.click("Save")
    assert (station.state.settings.version, verdict(station, 1)) == (version + 1, "pending")

    station.menu("Decision limits for this case")
    station.type(station.dialog.limits.forms["aneuploidy"].editors["segment_mb"], "20")
    station.click("Save")
    assert "Give the reason" in station.dialog.problem.text()
    station.type(station.dialog.why.reason, "A trial of the kit")
    station.click("Save")
    station.click("Run all")
    assert [verdict(station, number) for number in range(3)] == ["review", "retest", "review"]
    station.choose(tmp_path / "draft.pdf")
    station.click("Export PDF…")
    first = pdf_text(tmp_path / "draft.pdf").partition("Page 1 of")[0]
    assert "Smallest segment (Mb): 20, where the laboratory's is 12" in first
    assert all(words in first for words in ("A trial of the kit", f"version {version + 1} of"))


def test_a_rebiopsy_that_disagrees_is_settled_from_review(workstation, tmp_path):
    station = workstation.start(plugins=["aneuploidy"])
    assert "No cases yet" in station.texts()
    biopsies = [Biopsy("S1", changes=[Change("3", 3, 0, 40 * MB)]), *(Biopsy(f"S{n}") for n in range(2, 7))]
    simulate_run(biopsies, 5).write(counts := tmp_path / "run.tsv")
    rows = [f"S{n},A-1,Simulated patient,E{max(n - 1, 1)},T{n},2026-03-0{1 + (n == 2)}" for n in range(1, 7)]
    (sheet := tmp_path / "sheet.csv").write_text(
        "\n".join(["sample,case,patient,embryo,tube,biopsy_date", *rows])
    )
    station.tab("Runs")
    station.window.page.take_files([counts, sheet])
    station.settle()
    station.type(station.dialog.form.editors["code"], "R1")
    station.click("Check")
    station.click("Import")
    (listed,) = station.state.project.cases()
    assert listed.couple == "Simulated patient"
    station.state.show_case(listed.id)
    review = station.tab("Review")
    assert review.table.table.rows[0][1].text == "To retest"
    station.click("Choose a biopsy…")
    station.pick(station.dialog.preferred, "Biopsy 2 T2")
    station.type(station.dialog.resolution, "The segment was not confirmed")
    station.click("Save")
    station.click("Run all")
    assert review.table.table.rows[0][1].text == "Suitable"
