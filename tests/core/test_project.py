import hashlib
import hmac
import os
import subprocess
import sys
from pathlib import Path

import pytest

from embryogui.case.answers import Answer
from embryogui.case.conditions import DirectTest
from embryogui.errors import InputError
from embryogui.progress import Progress
from embryogui.project import backups, migrations
from embryogui.project.copying import copy_anonymously, copy_case
from embryogui.project.database import Damaged, WrongPassphrase
from embryogui.project.store import Project
from embryogui.project.upkeep import change_passphrase, erase_case
from support import dictate, make_case

SECRET = "correct horse"


@pytest.fixture
def path(tmp_path):
    with Project.create(tmp_path / "lab.embryo", SECRET) as project:
        project.save_case(make_case(patient="Zoë Findable"), "Created")
    return tmp_path / "lab.embryo"


def refused(path, passphrase, kind, message):
    before = path.read_bytes()
    with pytest.raises(kind, match=message):
        Project.open(path, passphrase)
    assert path.read_bytes() == before


def test_the_file_is_in_sqlcipher_4_format(path):
    """The first page's authentication code, computed from SQLCipher's published design."""
    content = path.read_bytes()
    salt = content[:16]
    key = hashlib.pbkdf2_hmac("sha512", SECRET.encode(), salt, 256_000, 32)
    mac_key = hashlib.pbkdf2_hmac("sha512", key, bytes(byte ^ 0x3A for byte in salt), 2, 32)
    assert hmac.digest(mac_key, content[16:4032] + (1).to_bytes(4, "little"), "sha512") == content[4032:4096]
    assert b"Findable" not in content


def test_a_wrong_passphrase_is_refused(path):
    refused(path, "wrong", WrongPassphrase, "does not open")
    refused(path, None, WrongPassphrase, "is encrypted")


def test_a_newer_format_is_refused(path):
    with Project.open(path, SECRET) as project:
        project.database.rows("PRAGMA user_version = 99")
    refused(path, SECRET, InputError, "newer EmbryoGUI")


@pytest.mark.parametrize(
    "spoil",
    [lambda b: b[:-100], lambda b: b[:-8192], lambda b: b[:20_000] + b"\1" * 50 + b[20_050:], lambda b: b""],
)
def test_a_damaged_file_is_refused(path, spoil):
    path.write_bytes(spoil(path.read_bytes()))
    refused(path, SECRET, Damaged, "is damaged")


def test_a_reader_follows_but_cannot_write(path):
    with Project.open(path, SECRET) as first, Project.open(path, SECRET, read_only=True) as second:
        first.save_case(make_case("B"), "Created")
        assert {case.code for case in second.cases()} == {"A-1", "B"}
        with pytest.raises(InputError, match="read-only"):
            second.save_case(make_case("C"), "Created")


def test_creating_never_replaces_a_file(path):
    before = path.read_bytes()
    with pytest.raises(InputError, match="already exists"):
        Project.create(path, None)
    assert path.read_bytes() == before


def test_a_migration_is_all_or_nothing_and_keeps_a_backup(path, monkeypatch):
    def halfway(database):
        database.rows("DELETE FROM cases")
        raise InputError("stopped")

    released = list(migrations.STEPS)
    monkeypatch.setattr(migrations, "STEPS", [*released, halfway])
    refused(path, SECRET, InputError, "stopped")
    monkeypatch.setattr(
        migrations, "STEPS", [*released, lambda database: database.rows("CREATE TABLE later (x)")]
    )
    with Project.open(path, SECRET) as project:
        assert project.database.value("PRAGMA user_version") == len(released) + 1
        assert len(project.cases()) == 1
    assert backups.existing(path)


def test_search_ignores_case_and_accents_and_is_never_sql(workspace):
    project = workspace.project
    project.save_case(make_case("A-1", patient="Zoë O'Neil"), "Created")
    project.save_case(make_case("'); DROP TABLE cases;--", patient="张伟"), "Created")
    assert [case.code for case in project.cases("zoe o'NEIL")] == ["A-1"]
    assert [case.code for case in project.cases("张")] == ["'); DROP TABLE cases;--"]
    with pytest.raises(InputError, match="already has a case"):
        project.save_case(make_case("a-1"), "Created")


def test_the_history_has_who_what_and_the_old_value(workspace):
    project, case = workspace.project, make_case()
    project.save_case(case, "Created")
    project.save_case(case.with_embryo(case.embryos[1].replace(storage="Tank 2")), "Edited", case)
    newest, oldest = project.history(case.id)
    assert (newest.who, newest.action, oldest.action) == (project.user, "Edited", "Created")
    assert newest.detail.endswith("E2 › storage: (empty) → Tank 2")


def test_backups_rotate_and_restore(tmp_path):
    with Project.create(path := tmp_path / "lab.embryo", None) as project:
        for number in range(backups.KEEP + 2):
            project.save_case(make_case(f"C{number}"), "Created")
            backups.make(project.database, None)
    assert len(backups.existing(path)) == backups.KEEP
    assert not backups.is_due(path)
    backups.restore(backups.existing(path)[0], tmp_path / "restored.embryo")
    with Project.open(tmp_path / "restored.embryo") as restored:
        assert len(restored.cases()) == 3
    with pytest.raises(InputError, match="already exists"):
        backups.restore(backups.existing(path)[0], path)


def test_a_new_passphrase_reaches_the_backups(path):
    with Project.open(path, SECRET) as project:
        backup = backups.make(project.database, SECRET)
        with pytest.raises(InputError, match="current passphrase is wrong"):
            change_passphrase(project, "guess", "a new one", Progress())
        assert change_passphrase(project, SECRET, "a new one", Progress()) == []
    for each in (path, backup):
        refused(each, SECRET, WrongPassphrase, "does not open")
        with Project.open(each, "a new one") as project:
            assert len(project.cases()) == 1


def test_a_plain_project_can_be_encrypted(workspace):
    workspace.project.save_case(make_case(patient="Findable"), "Created")
    change_passphrase(workspace.project, "", SECRET, Progress())
    assert b"Findable" not in workspace.project.path.read_bytes()


def test_an_erased_case_leaves_no_trace_in_the_file_or_its_backups(workspace):
    project, case = (
        workspace.project,
        dictate(make_case("Findable-1", patient="Findable"), "carriers", "affected"),
    )
    project.save_case(case, "Created")
    project.save_case(make_case("Stays"), "Created")
    workspace.run(case.id, "carriers", Progress())
    backup = backups.make(project.database, None)
    assert b"Findable" in backup.read_bytes()
    erase_case(project, case.id, Progress())
    for each in (project.path, backup):
        assert b"findable" not in each.read_bytes().lower()
        assert case.embryos[0].id.encode() not in each.read_bytes()
    assert [each.code for each in project.cases()] == ["Stays"]


def test_a_case_moves_whole_or_without_identifiers(workspace, tmp_path):
    source, case = workspace.project, make_case("Findable-1", patient="Findable")
    case = case.with_embryo(case.embryos[0].replace(name="Findable E", storage="Findable", grade="4AB"))
    case = dictate(case.replace(notes="Findable", requester="Findable"), "carriers", "affected")
    case = dictate(case, "scores", fault="Findable")
    case = case.with_cycle(case.cycles[0].replace(comment={"text": "Findable"}))
    medium = [{"tube": "Findable", "sample_type": "culture_medium"}]
    case = case.with_embryo(case.embryos[1].replace(pronuclei="3PN", day=6, biopsies=medium))
    case = case.with_person(case.couple[0].replace(notes="Findable", diagnoses=[{"disease": "Findable"}]))
    case = case.with_answer(Answer(id="1", name="doubt", accepted=True, by="Findable", reason="Findable"))
    why = {"id": "1", "kind": "hla", "label": "Findable", "consent": "", "required": True}
    case = case.replace(indications=[why | {"details": {"recipient": "Findable"}}])
    test = DirectTest(embryo=case.embryos[0].id, parent="mother", present=True, method="By Findable")
    plain = case.conditions[0].replace(direct_tests=[test.replace(method="Direct test")])
    case = case.with_condition(plain.replace(direct_tests=[test]))
    source.save_case(case, "Created Findable")
    workspace.run(case.id, "carriers", Progress())
    with Project.create(tmp_path / "whole.embryo", None) as target:
        copy_case(source, case.id, target)
        assert (target.case(case.id), target.records(case.id)) == (case, source.records(case.id))
        assert target.history(case.id)[:2] == source.history(case.id)
        assert [each.name for each in target.deciding_analyses()] == ["carriers"]
        with pytest.raises(InputError, match="already has this case"):
            copy_case(source, case.id, target)
    with Project.create(tmp_path / "anonymous.embryo", None) as target:
        copy = copy_anonymously(source, case.id, target)
    assert (copy.conditions, copy.embryos[0].grade) == ((plain,), "4AB")
    odd = copy.embryos[1]
    assert (odd.pronuclei, odd.day, odd.biopsies[0].sample_type) == ("3PN", 6, "culture_medium")
    assert "also tests for: hla" in copy.notes
    assert b"findable" not in (tmp_path / "anonymous.embryo").read_bytes().lower()


def test_a_full_disk_loses_nothing(workspace):
    project, case = workspace.project, make_case()
    project.save_case(case, "Created")
    project.database.rows(f"PRAGMA max_page_count = {project.database.value('PRAGMA page_count')}")
    with pytest.raises(InputError, match="is full"):
        project.save_case(case.replace(notes="x" * 100_000), "Edited", case)
    assert project.case(case.id) == case
    assert len(project.history(case.id)) == 1
    project.database.rows("PRAGMA max_page_count = 100000")
    project.save_case(case.replace(notes="There is room again"), "Edited", case)


_READ_ONLY = """
import os, sys
from pathlib import Path
from embryogui.project.sharing.lock import NotWritable
from embryogui.project.store import Project
Project.open(Path("lab.embryo"), sys.argv[1]).close()
for leftover in Path().glob("*.lock"):
    leftover.unlink()
os.chmod(".", 0o555)
if os.geteuid() == 0:
    os.seteuid(65534)
try:
    Project.open(Path("lab.embryo"), sys.argv[1])
except NotWritable:
    print(Project.open(Path("lab.embryo"), sys.argv[1], read_only=True).cases()[0].code)
"""


@pytest.mark.skipif(os.name != "posix", reason="Windows has no POSIX permissions")
def test_a_project_in_a_read_only_folder_opens_to_read(path):
    import shutil
    import tempfile

    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(path, folder)
        ran = subprocess.run(
            [sys.executable, "-c", _READ_ONLY, SECRET], cwd=folder, capture_output=True, text=True
        )
        Path(folder).chmod(0o700)
    assert ran.stdout.strip() == "A-1", ran.stderr
