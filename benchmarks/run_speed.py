"""From a run's counts to every couple's draft PDF, against calling the counts alone.

Usage: run_speed.py FOLDER [BIOPSIES ...]. There are 20 couples for every 96 biopsies.
"""

import os
import sys
from pathlib import Path

from side_by_side import compare

from embryogui.laboratory.runs.example import write_example

os.environ["EMBRYOGUI_PASSPHRASE"] = "a benchmark's passphrase"
ours = [sys.executable, "-m", "embryogui"]
for biopsies in map(int, sys.argv[2:] or ["96", "960"]):
    folder = Path(sys.argv[1], str(biopsies))
    folder.mkdir(parents=True, exist_ok=True)
    counts, sheet = write_example(folder, biopsies, biopsies * 20 // 96)
    work = folder / "work"
    project = work / "laboratory.embryo"
    emptied = [["rm", "-rf", work], ["mkdir", work]]
    imported = [
        *emptied,
        [*ours, "new", project],
        [*ours, "run", project, "--id", "R1", "--sheet", sheet, counts],
    ]
    jobs = {
        f"`aneuploidy --counts`, {biopsies} biopsies": [[*ours, "aneuploidy", "--counts", counts]],
        "`new` and `run`": imported,
        "`new`, `run` and `report --all`": [
            *imported,
            [*ours, "report", project, "--all", "--out", work / "reports"],
        ],
    }
    compare(jobs, rounds=3 if biopsies < 200 else 1)
