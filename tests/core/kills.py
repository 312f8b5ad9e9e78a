"""Kill a process while it writes, again and again, and check the project after each kill."""

import os
import random
import signal
import sys
import time
from pathlib import Path

from embryogui.case.case import Case
from embryogui.project.store import Project

SECRET = "correct horse"


def write_for_ever(path, case_id, pipe):
    project = Project.open(path, SECRET)
    case = project.case(case_id)
    while True:
        number = int(case.requester) + 1
        before = case
        case = case.replace(requester=str(number), notes=f"{number} " * 8000)
        project.save_case(case, f"Edit {number}", before)
        os.write(pipe, number.to_bytes(4))


def main(path, kills):
    chance, case = random.Random(1), Case.for_couple("K").replace(requester="0")
    with Project.create(path, SECRET) as project:
        project.save_case(case, "Created")
    in_mid_write = 0
    for _ in range(kills):
        reading, writing = os.pipe()
        if not (child := os.fork()):
            try:
                write_for_ever(path, case.id, writing)
            finally:
                os._exit(1)
        os.close(writing)
        with os.fdopen(reading, "rb") as pipe:
            confirmed = pipe.read(4)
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
            saved = project.case(case.id)
            assert int(saved.requester) >= last > 0
            assert saved.notes == f"{saved.requester} " * 8000
            assert len(project.history(case.id)) == int(saved.requester) + 1
    print(f"{kills} kills, {in_mid_write} in mid-write, no saved edit lost")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
