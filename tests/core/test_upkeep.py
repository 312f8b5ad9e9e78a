"""Passphrases, crashes, locks and older formats: whatever happens to the file, the project stays whole."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import count
from pathlib import Path

import pytest
from filelock import FileLock

from embryogui.errors import InputError
from embryogui.progress import Progress
from embryogui.project import backups, erasing, unfinished
from embryogui.project.database import Database, Superseded, WrongPassphrase, is_encrypted, journal_of
from embryogui.project.sharing.lock import NotWritable
from embryogui.project.store import Project
from embryogui.project.upkeep import back_up, change_passphrase, erase_case
from support import make_case

OLD, NEW = "correct horse", "né & 100% + “new”?"
FORMAT_1 = Path(__file__).with_name("format-1-cohorts.embryo")
posix = pytest.mark.skipif(os.name != "posix", reason="Windows neither replaces nor deletes an open file")


class Crash(BaseException):
    pass


def made(folder, passphrase, copies=1):
    folder.mkdir(exist_ok=True)
    project = Project.create(folder / "lab #1.embryo", passphrase)
    project.save_case(make_case("Findable-1", patient="Findable"), "Created")
    for _ in range(copies):
        backups.make(project.database, passphrase)
    return project


def in_the_clear(folder):
    return [file.name for file in folder.rglob("*") if file.is_file() and b"Findable" in file.read_bytes()]


def crashed_copy(project, target):
    """The files as a crash would leave them, with half of a transaction written."""
    project.database.rows("PRAGMA cache_size = 2")
    with pytest.raises(Crash), project.database.transaction():
        project.database.rows("UPDATE case_bodies SET body = hex(randomblob(200000))")
        shutil.copy(project.path, target)
        shutil.copy(journal_of(project.path), journal_of(target))
        raise Crash
    return target


@pytest.mark.skipif(not hasattr(os, "fork"), reason="Windows cannot fork the processes to kill")
def test_kills_during_passphrase_changes_encryptions_and_migrations_leave_the_project_whole():
    script = Path(__file__).with_name("upkeep_kills.py")
    ran = subprocess.run([sys.executable, script, "6"], capture_output=True, text=True)
    assert ran.stdout.startswith("6 kills inside an operation; each project opened whole"), ran.stderr


def test_an_encryption_that_stops_at_any_rename_is_undone_or_finished_on_opening(tmp_path, monkeypatch):
    rename, outcomes = Path.replace, []
    for stop_at in range(3):
        folder, calls = tmp_path / str(stop_at), count()

        def renaming(path, target, folder=folder, calls=calls, stop_at=stop_at):
            if next(calls) == stop_at:
                shutil.copytree(folder, tmp_path / "crashed")
            return rename(path, target)

        with made(folder, None, copies=2) as project, monkeypatch.context() as patch:
            patch.setattr(Path, "replace", renaming)
            change_passphrase(project, "", NEW, Progress())
        crashed = rename(tmp_path / "crashed", tmp_path / f"crashed {stop_at}")
        with Project.open(path := crashed / project.path.name, NEW) as project:
            assert project.id_of("Findable-1") and "interrupted" in project.notices[0]
        outcomes.append([is_encrypted(each) for each in (path, *backups.existing(path))])
        assert not list(crashed.rglob("*.new"))
        assert bool(in_the_clear(crashed)) == (stop_at == 0)
        with Project.open(path, NEW) as project:
            assert not project.notices
    assert outcomes == [[False] * 3, [True] * 3, [True] * 3]


def test_encrypting_leaves_no_plain_leftover(tmp_path):
    with made(tmp_path, None) as project:
        (backup,) = backups.existing(project.path)
        for leftover in (backup.with_name("unfinished"), journal_of(backup), journal_of(project.path)):
            leftover.write_bytes(bytes(512) + b"Findable")
        project.path.chmod(0o660)
        mode = project.path.stat().st_mode
        assert change_passphrase(project, "", NEW, Progress()) == []
        project.save_case(make_case("B"), "Created")
        assert project.history(None)[0].action == "Encrypted the project"
    assert not in_the_clear(tmp_path)
    assert project.path.stat().st_mode == mode


def test_a_project_that_cannot_be_replaced_keeps_its_passphrase_and_its_backups(tmp_path, monkeypatch):
    """As on Windows, while another workstation has it open."""

    def refuse(path, target):
        raise PermissionError(13, "Access is denied")

    with made(tmp_path, OLD) as project:
        monkeypatch.setattr(Path, "replace", refuse)
        with pytest.raises(InputError, match="Close it on every other workstation"):
            change_passphrase(project, OLD, NEW, Progress())
        project.save_case(make_case("B"), "Created")
    assert not list(tmp_path.rglob("*.new"))
    for path, cases in ((project.path, 2), (*backups.existing(project.path), 1)):
        with Project.open(path, OLD) as reopened:
            assert len(reopened.cases()) == cases


def test_a_backup_that_a_change_missed_is_named_until_it_is_deleted(tmp_path):
    with made(tmp_path, OLD) as project:
        (backup,) = backups.existing(project.path)
        backup.write_bytes(backup.read_bytes()[:-100])
        (problem,) = change_passphrase(project, OLD, NEW, Progress())
    with Project.open(project.path, NEW) as project:
        assert project.notices == [problem] and backup.name in problem
    backup.unlink()
    with Project.open(project.path, NEW) as project:
        assert not project.notices


def test_backups_that_format_1_left_plain_or_under_another_passphrase_are_noticed(tmp_path):
    path = tmp_path / "lab.embryo"
    backups.folder_of(path).mkdir()
    plain, other = (backups.folder_of(path) / f"2026-01-0{day} 10.embryo" for day in (1, 2))
    with closing(Database(Path(shutil.copy(FORMAT_1, plain)), None)) as database:
        database.write_encrypted(path, NEW)
        database.write_encrypted(other, OLD)
    with Project.open(path, NEW) as project:
        (notice,) = project.notices
    assert other.name in notice and plain.name not in notice
    assert not in_the_clear(tmp_path)


@posix
def test_a_reader_of_the_replaced_file_is_told_and_leaves_the_new_journal_alone(tmp_path):
    with made(tmp_path, None, copies=0) as writer, Project.open(writer.path, read_only=True) as reader:
        change_passphrase(writer, "", NEW, Progress())
        with writer.writing("Erased") as database:
            database.rows("PRAGMA cache_size = 2; UPDATE case_bodies SET body = hex(randomblob(200000))")
            for read in (reader.cases, lambda: reader.version_seen):
                with pytest.raises(Superseded, match="open it again"):
                    read()
            assert journal_of(writer.path).exists()


def test_a_mistyped_passphrase_after_a_crash_is_called_wrong_and_changes_nothing(tmp_path):
    with made(tmp_path, OLD, copies=0) as project:
        case = project.case(project.id_of("Findable-1"))
        path = crashed_copy(project, tmp_path / "crashed.embryo")
    # The crash came in the middle of a page.
    path.write_bytes(path.read_bytes() + bytes(100))
    before = path.read_bytes(), journal_of(path).read_bytes()
    with pytest.raises(WrongPassphrase, match="does not open"):
        Project.open(path, "corect horse")
    assert (path.read_bytes(), journal_of(path).read_bytes()) == before
    with Project.open(path, OLD) as project:
        assert project.case(case.id) == case


def test_a_restored_backup_gets_its_own_journal_and_no_other(tmp_path):
    with made(tmp_path, None) as project:
        project.save_case(make_case("Later"), "Created")
        crashed = crashed_copy(project, tmp_path / "crashed.embryo")
    backups.restore(crashed, tmp_path / "restored.embryo")
    crashed.unlink()
    backups.restore(*backups.existing(project.path), crashed)
    for path, cases in ((tmp_path / "restored.embryo", 2), (crashed, 1)):
        with Project.open(path) as restored:
            assert len([restored.case(listed.id) for listed in restored.cases()]) == cases


def test_the_passphrase_changes_only_while_no_other_workstation_may_write(tmp_path):
    with made(tmp_path, None) as first:
        with Project.open(first.path), pytest.raises(InputError, match="is also open on"):
            change_passphrase(first, "", NEW, Progress())
        assert not is_encrypted(first.path)
        assert change_passphrase(first, "", NEW, Progress()) == []


@pytest.mark.parametrize("stays", [True, False])
def test_an_edit_made_while_the_passphrase_is_being_changed_is_kept(tmp_path, monkeypatch, stays):
    write, guests = Database.write_encrypted, []

    def copy_and_be_overtaken(database, target, passphrase):
        guests.append(Project.open(database.path))
        write(database, target, passphrase)
        guests[0].save_case(make_case("Late"), "Created")
        if not stays:
            guests[0].close()
        with pytest.raises(NotWritable, match="is being changed"):
            Project.open(database.path)

    monkeypatch.setattr(Database, "write_encrypted", copy_and_be_overtaken)
    with made(tmp_path, None, copies=0) as first:
        with pytest.raises(InputError, match="passphrase is as it was"):
            change_passphrase(first, "", NEW, Progress())
        assert first.id_of("Late") and not is_encrypted(first.path)
    guests[0].close()


def test_a_backup_ends_though_another_workstation_keeps_saving(tmp_path):
    with made(tmp_path, None, copies=0) as first, Project.open(first.path) as second:
        first.put("large", "document", bytes(3_000_000))
        numbers = count()
        busy = Progress(lambda *_: second.save_case(make_case(f"C{next(numbers)}"), "Created"))
        with Project.open(back_up(first, busy)) as backup:
            assert 1 < len(backup.cases()) < 10


def test_an_interrupted_erasure_reaches_the_backups_at_the_next_opening(tmp_path, monkeypatch):
    with made(tmp_path, None, copies=2) as project, monkeypatch.context() as patch:

        def crash(*_):
            raise Crash

        patch.setattr(unfinished, "finish", crash)
        with pytest.raises(Crash):
            erase_case(project, project.id_of("Findable-1"), Progress())
    assert len(in_the_clear(tmp_path)) == 2
    with Project.open(project.path) as project:
        assert "erasure" in project.notices[0]
    assert not in_the_clear(tmp_path)


def test_reading_an_older_format_changes_nothing_and_follows_its_writer(tmp_path, cli):
    path = Path(shutil.copy(FORMAT_1, tmp_path))
    older_release = FileLock(f"{path}.lock")
    older_release.acquire()
    Path(f"{path}.holder").write_text("Someone on an older computer")
    with pytest.raises(NotWritable, match="used by Someone on an older computer"):
        Project.open(path)
    path.chmod(0o444)
    assert len(cli("cases", path, "--json").json["cases"]) == 2
    assert cli("report", path, "--case", "Stays-2", "--out", tmp_path / "case.pdf").code == 0
    assert path.read_bytes() == FORMAT_1.read_bytes() and not backups.existing(path)
    path.chmod(0o644)
    with Project.open(path, read_only=True) as reader, closing(Database(path, None)) as writer:
        seen = reader.version_seen
        with pytest.raises(InputError, match="read-only"):
            reader.save_case(make_case("B"), "Created")
        with writer.transaction():
            erasing.erase(writer, reader.id_of("Stays-2"))
        assert reader.version_seen != seen and len(reader.cases()) == 1
    older_release.release()


def test_a_backup_that_ends_does_not_disturb_the_windows_reading(tmp_path):
    with Project.create(tmp_path / "lab.embryo", None) as project, ThreadPoolExecutor(1) as worker:
        made = worker.submit(lambda: [backups.make(project.database, None) for _ in range(60)])
        while not made.done():
            assert project.database.value("SELECT 1") == 1
        assert len(made.result()) == 60
