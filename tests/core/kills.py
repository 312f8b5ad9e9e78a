"""Kill a process while it writes, again and again, and check the project after each kill."""

import os
import random
import signal
import sys
import time
import traceback
from pathlib import Path

from embryogui.case.case import Case
from embryogui.project.store import Project

SECRET = "correct horse"


def checked(project, case_id, last):
    """``last`` is the last edit that the killed writer had saved."""
    saved = project.case(case_id)
    assert int(saved.requester) >= last
    assert saved.notes == f"{saved.requester} " * 8000
    assert len(project.history(case_id)) == int(saved.requester) + 1
    return saved


def write_for_ever(path, case_id, last, pipe):
    """Each writer checks what the one before it left, since deriving the key is most of the time."""
    project = Project.open(path, SECRET)
    case = checked(project, case_id, last)
    while True:
        number = int(case.requester) + 1
        before = case
        case = case.replace(requester=str(number), notes=f"{number} " * 8000)
        project.save_case(case, f"Edit {number}", before)
        os.write(pipe, number.to_bytes(4))


def main(path, kills):
    chance, case = random.Random(1), Case.for_couple("K").replace(requester="0", notes="0 " * 8000)
    with Project.create(path, SECRET) as project:
        project.save_case(case, "Created")
    in_mid_write = last = 0
    for _ in range(kills):
        reading, writing = os.pipe()
        if not (child := os.fork()):
            try:
                write_for_ever(path, case.id, last, writing)
            finally:
                traceback.print_exc()
                os._exit(1)
        os.close(writing)
        with os.fdopen(reading, "rb") as pipe:
            confirmed = pipe.read(4)
            assert confirmed, "The writer found the project damaged."
            journal = Path(f"{path}-journal")
            time.sleep(chance.uniform(0, 0.004))
            # Freeze the writer, and let it go on until it is caught inside a transaction.
            while True:
                os.kill(child, signal.SIGSTOP)
                assert os.WIFSTOPPED(os.waitpid(child, os.WUNTRACED)[1])
                if journal.exists():
                    break
                os.kill(child, signal.SIGCONT)
                time.sleep(chance.uniform(0, 0.001))
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
            last = int.from_bytes((confirmed + pipe.read())[-4:])
        in_mid_write += journal.exists()
    with Project.open(path, SECRET) as project:
        checked(project, case.id, last)
    print(f"{kills} kills, {in_mid_write} in mid-write, no saved edit lost")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
