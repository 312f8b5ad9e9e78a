"""Four processes edit and sign in one encrypted project, and are killed at random. Nothing saved may be lost.

    python benchmarks/core_workstations.py [SECONDS]

Each process writes to a log what the project has told it is saved. Afterwards the log is compared with the history,
the cases, the signed reports and the worklist. It needs ``fork``.
"""

import os
import random
import re
import signal
import sys
import tempfile
import time
import traceback
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from embryogui.analysis.registry import Registry
from embryogui.case.typed_words import TypedWords
from embryogui.errors import InputError
from embryogui.laboratory.reports.case_report import CaseReport
from embryogui.laboratory.signatures import signing
from embryogui.laboratory.signatures.issues import issues
from embryogui.laboratory.stages import stage_of
from embryogui.laboratory.worklist import Worklist
from embryogui.laboratory.workspace import Workspace
from embryogui.progress import Progress
from embryogui.project.database import Busy, journal_of
from embryogui.project.settings import LaboratorySettings
from embryogui.project.sharing.signers import add_signer, members
from embryogui.project.signed_reports import issued_pdf
from embryogui.project.store import Project, Stale
from embryogui.project.worklist import UNCHECKED
from embryogui.values import new_id
from support import PLUGINS, analysed, dictate, make_case

SECRET = "correct horse"
PEOPLE = [f"Person-{letter}" for letter in "ABCD"]
CASES = 5
MEAN_SECONDS_BETWEEN_KILLS = 2


def prepare(path):
    with Project.create(path, SECRET) as project:
        project.save_settings(LaboratorySettings(name="Simulated laboratory", residual_risk=1))
        for name in PEOPLE:
            add_signer(project, name, "", name)
        workspace = Workspace(project, Registry(PLUGINS))
        for number in range(CASES):
            case = make_case(f"K-{number}", embryos=1).replace(notes="start", requester="start")
            analysed(workspace, dictate(case, "carriers", "unaffected"))


def edit(workspace, case, chance):
    """Now and then it changes what the report prints."""
    project, token = workspace.project, new_id()
    after = case.replace(notes=token, requester=token if chance.random() < 0.01 else case.requester)
    time.sleep(chance.uniform(0, 0.05))
    with project.together():
        project.save_case(after, f"Edit by {project.user}", case)
        project.leases.take(case.id, project.user)
    return f"edit {case.id} {project.user} {token}"


def sign(workspace, case, chance):
    """With the password of anyone, who need not be the one signed in."""
    report, name = CaseReport(workspace, case, Progress()), chance.choice(PEOPLE)
    if report.issue:
        return "nothing to sign"
    seen = [
        signing.Seen(
            case.id, report.cycle_id, report.checksum, amendment=TypedWords(text="The requester changed")
        )
    ]
    (signing.authorise if report.review else signing.review)(workspace, seen, name, name, Progress())
    return f"{'authorised' if report.review else 'signed'} {case.id} {name}"


def work_for_ever(path, name, log):
    chance, project = random.Random(), Project.open(path, SECRET)
    project.attendance.sign_in(next(member for member in members(project) if member.name == name))
    workspace = Workspace(project, Registry(PLUGINS))
    worklist = Worklist(workspace)
    while True:
        case = project.case(chance.choice(project.cases()).id)
        try:
            line = (sign if chance.random() < 0.05 else edit)(workspace, case, chance)
        except Busy:
            raise
        except Stale:
            line = "stale"
        except InputError:
            line = "refused"
        os.write(log, f"{line}\n".encode())
        if chance.random() < 0.5:
            project.leases.give_up()
        if chance.random() < 0.1:
            worklist.check_some(Progress())


def start(path, name, log):
    if child := os.fork():
        return child
    try:
        os.setpgid(0, 0)
        work_for_ever(path, name, log)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(1)


def kill(child):
    """With the process that prints for it."""
    os.setpgid(child, child)
    os.killpg(child, signal.SIGKILL)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL, "it had failed by itself"


def run(path, log, seconds):
    """Half of the kills wait for someone to be in mid-write. Returns the kills, and those that left a journal."""
    chance, kills, journals = random.Random(1), 0, 0
    children = {name: start(path, name, log) for name in PEOPLE}
    end = time.monotonic() + seconds
    try:
        while time.monotonic() < end:
            time.sleep(chance.expovariate(1 / MEAN_SECONDS_BETWEEN_KILLS))
            name = chance.choice(PEOPLE)
            give_up = time.monotonic() + kills % 2
            while not journal_of(path).exists() and time.monotonic() < give_up:
                time.sleep(0.0002)
            kill(children.pop(name))
            kills += 1
            journals += journal_of(path).exists()
            children[name] = start(path, name, log)
    finally:
        for child in children.values():
            kill(child)
    return kills, journals


def check_case(workspace, case, logged):
    """Replays its history. Each edit must start from the one before, and each signature be on the case as it was."""
    project = workspace.project
    values, found, reports = (
        {"notes": "start", "requester": "start"},
        Counter(),
        iter(issues(project, case.id)),
    )
    for entry in reversed(project.history(case.id)):
        if entry.action.startswith("Edit by "):
            assert entry.action == f"Edit by {entry.who}", entry
            for field, old, new in re.findall(r"(\w+): (\w+) → (\w+)", entry.detail):
                assert values[field] == old, f"an edit was overwritten: {entry}"
                values[field] = new
            found["edit", case.id, entry.who, values["notes"]] += 1
        elif signature := re.match(r"(\S+) (signed|authorised) ", entry.action):
            assert signature[1] == entry.who, entry
            found[signature[2], case.id, entry.who] += 1
            if signature[2] == "authorised":
                issue = next(reports)
                assert issue.review.reviewer.name != issue.authoriser.name == entry.who
                assert issue.issued.case.requester == values["requester"]
                assert issued_pdf(project, case.id, issue.number).startswith(b"%PDF")
    assert next(reports, None) is None
    assert (case.notes, case.requester) == (values["notes"], values["requester"])
    lost = Counter(line for line in logged if line[1:2] == (case.id,)) - found
    assert not lost, lost


def check(path, logged):
    with Project.open(path, SECRET) as project:
        project.database.verify()
        assert not project.others_leases() and not project.other_computers()
        workspace = Workspace(project, Registry(PLUGINS))
        for listed in Worklist(workspace).stored.newest():
            case = project.case(listed.id)
            check_case(workspace, case, logged)
            assert listed.state in (UNCHECKED, stage_of(workspace, case).state)


def main(folder, seconds):
    path, log_path = folder / "lab.embryo", folder / "log"
    prepare(path)
    kills, journals = run(path, os.open(log_path, os.O_WRONLY | os.O_APPEND | os.O_CREAT), seconds)
    logged = [tuple(line.split()) for line in log_path.read_text().splitlines()]
    check(path, logged)
    done = Counter(line[0] for line in logged)
    print(
        f"Nothing lost or misattributed in {seconds} s: {kills} kills, {journals} while a write was under way"
    )
    print(f"{done['edit']} edits, {done['signed']} reviews and {done['authorised']} reports saved")
    print(
        f"{done['stale']} stale edits refused, and {done['refused']} refused for a lease or a rule of signing"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 600)
