import shutil
from pathlib import Path

import pytest
from filelock import FileLock
from PySide6.QtGui import QColor, QImage

from embryogui.project import backups
from embryogui.project.database import is_encrypted
from embryogui.project.store import Project
from support import PLUGINS, make_case

SECRET = "correct horse"


@pytest.fixture
def path(tmp_path):
    with Project.create(tmp_path / "lab.embryo", SECRET) as project:
        project.save_case(make_case(), "Created")
    return tmp_path / "lab.embryo"


def test_a_new_project_is_encrypted_unless_that_is_declined(workstation, tmp_path):
    workstation.choose(tmp_path / "first")
    workstation.click("New project…")
    assert "cannot be recovered" in workstation.texts(workstation.dialog)
    workstation.click("Create")
    assert "at least 8" in workstation.dialog.problem.text()
    workstation.fill(SECRET, SECRET)
    workstation.click("Create")
    assert is_encrypted(tmp_path / "first.embryo")
    workstation.choose(tmp_path / "second.embryo")
    workstation.menu("New project")
    workstation.click("Do not encrypt: anyone who gets this file can read every case")
    workstation.click("Create")
    assert not is_encrypted(workstation.state.project.path)
    workstation.menu("Close the project")
    assert workstation.button("first.embryo").isVisible()


def test_opening_asks_until_the_passphrase_is_right_and_then_backs_up(workstation, path):
    workstation.choose(path)
    workstation.click("Open a project…")
    workstation.fill("wrong")
    workstation.click("Open")
    assert "does not open" in workstation.dialog.problem.text()
    workstation.fill(SECRET)
    workstation.click("Open")
    assert [case.code for case in workstation.window.page.cases.listed] == ["A-1"]
    assert len(backups.existing(path)) == 1


def test_a_project_that_release_1_has_open_opens_read_only(workstation, tmp_path):
    path = shutil.copy(Path(__file__).parents[1] / "core" / "format-1-cohorts.embryo", tmp_path)
    Path(f"{path}.holder").write_text("Someone on an older computer")
    with FileLock(f"{path}.lock"):
        workstation.choose(path)
        workstation.click("Open a project…")
        assert "used by Someone on an older computer" in workstation.texts(workstation.dialog)
        workstation.click("Open read-only")
    assert "read-only" in workstation.button("New case…").toolTip()
    assert len(workstation.window.page.cases.listed) == 2


def test_a_damaged_project_is_named_and_a_backup_restores_it(workstation, path, tmp_path):
    with Project.open(path, SECRET) as project:
        backup = backups.make(project.database, SECRET)
    path.write_bytes(path.read_bytes()[:-1000])
    workstation.choose(path)
    workstation.click("Open a project…")
    assert "is damaged" in workstation.notice
    workstation.choose(backup, tmp_path / "restored.embryo")
    workstation.menu("Restore a backup")
    workstation.fill(SECRET)
    workstation.click("Open")
    assert len(workstation.state.project.cases()) == 1


def test_the_passphrase_and_the_laboratorys_details_change(workstation, tmp_path):
    workstation.start(make_case(), PLUGINS).menu("Change the passphrase")
    workstation.fill(SECRET, SECRET)
    workstation.click("Change")
    assert is_encrypted(workstation.state.project.path)
    logo = QImage(40, 20, QImage.Format.Format_RGB32)
    logo.fill(QColor("#ff00ff"))
    logo.save(str(tmp_path / "logo.png"))
    workstation.menu("Settings and policy")
    workstation.type(workstation.dialog.form.editors["residual_risk"], "0,4 %")
    workstation.choose(tmp_path / "logo.png")
    workstation.click("Choose a logo…")
    workstation.click("Save")
    assert workstation.state.settings.residual_risk == 0.4
    page = QImage.fromData(workstation.tab("Report").preview.pages[0])
    assert any(page.pixelColor(page.width() - 100, y).name() == "#ff00ff" for y in range(200))


def test_a_case_is_moved_to_another_project_or_erased(workstation, path):
    workstation.start(make_case("Moves"), PLUGINS).choose(path)
    workstation.menu("Copy or move")
    workstation.fill(SECRET, "", "")
    workstation.click("Then erase it from this project")
    workstation.click("Copy")
    with Project.open(path, SECRET) as target:
        assert target.id_of("Moves")
    workstation.state.add_case(make_case("Goes"))
    workstation.menu("Erase for good")
    workstation.click("Erase")
    assert len(workstation.state.project.cases()) == 1
    workstation.fill("Goes")
    workstation.click("Erase")
    assert workstation.window.page.cases.listed == []


def test_many_cases_are_exported_at_once(workstation, tmp_path):
    workstation.start(make_case("A"), PLUGINS).state.add_case(make_case("B"))
    workstation.menu("Export many")
    workstation.click("Select all")
    workstation.choose(tmp_path / "out")
    workstation.click("Export…")
    assert sorted(each.name for each in (tmp_path / "out").iterdir()) == ["A DRAFT.pdf", "B DRAFT.pdf"]


def test_help_opens_every_page_of_the_manual(workstation):
    workstation.menu("Manual")
    manual = workstation.dialog
    assert manual.contents.count() > 5
    for place in range(manual.contents.count()):
        manual.contents.setCurrentRow(place)
        assert len(manual.browser.toPlainText()) > 200


def test_a_long_edit_is_one_row_of_the_history_with_every_change_below_and_in_the_export(
    workstation, tmp_path
):
    workstation.start(make_case(embryos=300), PLUGINS)

    def grade(case):
        embryos = [embryo.replace(grade="4AB") for embryo in case.embryos]
        return case.with_cycle(case.cycles[0].replace(embryos=embryos)).replace(notes="q" * 40_000)

    workstation.state.apply("Graded", grade)
    view = workstation.tab("History").view
    workstation.click_cell(view.table, 0, 3)
    assert view.table.table.rows[0][3].startswith("301 changes: notes")
    assert view.detail.toPlainText().endswith("E300 › grade: (empty) → 4AB")
    workstation.choose(tmp_path / "history.csv")
    workstation.click("Export…")
    exported = (tmp_path / "history.csv").read_text(encoding="utf-8-sig")
    assert (exported.count("4AB"), exported.count("q")) == (300, 40_000)


def test_opening_tells_of_an_interrupted_change_of_passphrase(workstation, path):
    path.with_name(f"{path.name}.new").write_bytes(b"Half a copy")
    workstation.choose(path)
    workstation.click("Open a project…")
    workstation.fill(SECRET)
    workstation.click("Open")
    assert "the passphrase is as it was" in workstation.notice
