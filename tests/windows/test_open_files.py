"""Windows neither replaces nor deletes a file that a program has open."""

import pytest

from embryogui import logs
from embryogui.errors import InputError
from embryogui.progress import Progress
from embryogui.project import backups
from embryogui.project.store import Project
from embryogui.project.upkeep import back_up
from embryogui.saving import save_bytes


def test_saving_over_a_pdf_in_a_viewer_says_so_and_works_once_it_is_closed(tmp_path):
    pdf = tmp_path / "report.pdf"
    pdf.write_bytes(b"old")
    with pdf.open("rb"), pytest.raises(InputError, match=r"report\.pdf is open in another program"):
        save_bytes(pdf, b"new")
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"report.pdf": b"old"}
    save_bytes(pdf, b"new")
    assert pdf.read_bytes() == b"new"


def test_a_backup_is_made_while_the_oldest_is_open_and_the_next_one_removes_that(tmp_path, monkeypatch):
    monkeypatch.setattr(backups, "KEEP", 2)
    with Project.create(tmp_path / "lab.embryo", None) as project:
        made = [back_up(project, Progress()) for _ in range(2)]
        with made[0].open("rb"):
            made += [back_up(project, Progress()) for _ in range(2)]
        assert backups.existing(project.path) == [made[0], *made[-2:]]
        made.append(back_up(project, Progress()))
        assert backups.existing(project.path) == made[-2:]


def test_a_fault_is_logged_while_the_full_log_is_open():
    logs.log_path().write_bytes(b"." * 2_000_000)
    with logs.log_path().open("rb"):
        logs.log_failure(KeyError())
    assert "KeyError" in logs.log_path().read_text(encoding="utf-8")
