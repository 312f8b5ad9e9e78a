"""Kill a process during passphrase changes, first encryptions and migrations, and check the project after each.

    python tests/core/upkeep_kills.py 200

Only a kill that lands inside its operation counts. Half of them fall anywhere in it. The rest are aimed at its
deciding stretch, which is too short to be hit by chance: from the replacement of the project's file to the end, or
the migration's transaction. The project is the simulated demo as format 1 saved it, with two backups.
"""

import os
import random
import shutil
import signal
import sys
import tempfile
import time
import traceback
from collections import Counter
from contextlib import closing
from itertools import cycle, islice, product
from pathlib import Path

import apsw

from embryogui.progress import Progress
from embryogui.project import backups, store
from embryogui.project.database import Database, WrongPassphrase, is_encrypted, journal_of
from embryogui.project.sharing.signers import verified
from embryogui.project.store import Project
from embryogui.project.upkeep import change_passphrase

FORMAT_1 = Path(__file__).with_name("format-1.embryo")
OLD, NEW = "format one", "a new passphrase"
OPERATIONS = ("passphrase change", "first encryption", "migration")
NAME = "lab.embryo"


def contents(database):
    """What must survive, in any format."""
    return [
        database.rows(query)
        for query in (
            "SELECT id, code FROM cases JOIN case_bodies ON case_id = id",
            "SELECT case_id, analysis FROM results ORDER BY 1, 2",
            "SELECT case_id, rowid, pdf FROM reports",
            "SELECT collection, key, content FROM documents ORDER BY 1, 2",
            "SELECT name, title, salt, hash FROM signers ORDER BY 1",
            "SELECT * FROM history WHERE action = 'Created the demo case' OR action LIKE 'Ran %' ORDER BY rowid",
        )
    ]


def prepare(folder, operation):
    """Returns the passphrase."""
    folder.mkdir()
    path, passphrase = folder / NAME, OLD
    if operation == "first encryption":
        with closing(Database(FORMAT_1, OLD)) as source, closing(apsw.Connection(":memory:")) as plain:
            plain.deserialize("main", source.connection.serialize("main"))
            plain.execute("VACUUM INTO ?", (str(path),))
        passphrase = None
    else:
        shutil.copy(FORMAT_1, path)
    if operation != "migration":
        with Project.open(path, passphrase) as project:
            backups.make(project.database, passphrase)
    return passphrase


def operate(path, operation, passphrase, aimed, tell):
    """In the child. It tells when the stretch starts, and when it has ended."""

    def telling(function, ends):
        def told(*arguments):
            tell()
            function(*arguments)
            if ends:
                tell()

        return told

    if operation == "migration":
        if aimed:
            store.migrate = telling(store.migrate, ends=True)
        else:
            store.Project._start_writing = telling(Project._start_writing, ends=True)
        Project.open(path, passphrase)
        return
    project = Project.open(path, passphrase)
    project.attendance.sign_in(verified(project, "Signer A", "password of Signer A"))
    if aimed:
        Database.replace_file = telling(Database.replace_file, ends=False)
    else:
        tell()
    change_passphrase(project, passphrase or "", NEW, Progress())
    tell()


def run(path, operation, passphrase, aimed, kill_after):
    """Returns how long the stretch ran, and whether it ended."""
    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            operate(path, operation, passphrase, aimed, lambda: os.write(writing, b"."))
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    os.close(writing)
    with os.fdopen(reading, "rb", buffering=0) as pipe:
        assert pipe.read(1)
        start = time.perf_counter()
        if kill_after is not None:
            time.sleep(kill_after)
            os.kill(child, signal.SIGKILL)
        ended = bool(pipe.read(1))
        seconds = time.perf_counter() - start
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) in (0, -signal.SIGKILL)
    return seconds, ended


def check(path, old, expected):
    """Returns the passphrase that opens the project and every backup, and the number of backups."""
    try:
        project = Project.open(path, NEW)
    except WrongPassphrase:
        project = Project.open(path, old)
    with project:
        assert contents(project.database) == expected
        case = project.case(project.id_of("DEMO-1"))
        assert (len(case.embryos), len(project.records(case.id))) == (8, 6)
        assert not any("could not" in notice for notice in project.notices)
    kept = backups.existing(path)
    for backup in kept:
        assert is_encrypted(backup) == is_encrypted(path)
        with backups.opened(backup, project.passphrase) as database:
            assert contents(database) == expected
    files = [
        file for file in path.parent.rglob("*") if file.is_file() and file.suffix not in (".lock", ".open")
    ]
    assert set(files) - {journal_of(path)} == {path, *kept}
    if project.passphrase:
        assert not any(b"Simulated mother" in file.read_bytes() for file in files)
    return project.passphrase, len(kept)


def main(folder, kills):
    chance, found, late = random.Random(1), Counter(), 0
    with closing(Database(Path(shutil.copy(FORMAT_1, folder)), OLD)) as original:
        expected = contents(original)
    passphrases = {operation: prepare(folder / operation, operation) for operation in OPERATIONS}
    path, seconds = folder / "trial" / NAME, {}

    def trial(operation, aimed, kill_after):
        shutil.rmtree(path.parent, ignore_errors=True)
        shutil.copytree(folder / operation, path.parent)
        return run(path, operation, passphrases[operation], aimed, kill_after)

    for aimed, operation in islice(cycle(product((False, True), OPERATIONS)), kills):
        if (operation, aimed) not in seconds:
            seconds[operation, aimed] = trial(operation, aimed, None)[0]
        # An aimed kill favours the first milliseconds, in which the files are renamed.
        while trial(operation, aimed, seconds[operation, aimed] * chance.random() ** (3 if aimed else 1))[1]:
            late += 1
        in_mid_write = journal_of(path).exists()
        passphrase, kept = check(path, passphrases[operation], expected)
        if operation == "migration":
            found[operation, "with its journal left" if in_mid_write else "outside its writing"] += 1
        else:
            assert kept == 2
            found[operation, "new passphrase" if passphrase == NEW else "as before"] += 1
    print(f"{found.total()} kills inside an operation; each project opened whole, with its backups")
    for (operation, outcome), count in sorted(found.items()):
        print(f"{count:5} {operation}, {outcome}")
    print(f"{late:5} more came too late, and were not counted")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch).resolve(), int(sys.argv[1]))
