"""Validation and calibration with 500 resamples, beside R's rms where ``Rscript`` has it (Debian: r-cran-rms)."""

import runpy
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from embryogui.progress import Progress
from embryogui.tables import read_table
from embryogui_plugins.euploidy.method.cohort import from_table
from embryogui_plugins.euploidy.method.model import Term
from embryogui_plugins.euploidy.method.procedure import Procedure
from embryogui_plugins.euploidy.method.validation import bootstrap

RMS = """suppressMessages(library(rms)); d <- read.csv("{}"); d$patient <- NULL
f <- lrm(y ~ ., d, x=TRUE, y=TRUE); spent <- system.time({{v <- validate(f, B=500); calibrate(f, B=500)}})
cat(sprintf("rms: %.2f s; corrected AUC %.3f, slope %.2f\\n", spent[[3]], v["Dxy", 5] / 2 + 0.5, v["Slope", 5]))"""


def resampling(folder, embryos):
    random, names = np.random.default_rng(1), [f"x{n}" for n in range(28)]
    frame = pd.DataFrame(random.normal(size=(embryos, 28)).round(4), columns=names)
    frame["y"] = 1 * (random.logistic(size=embryos) < frame.to_numpy() @ np.linspace(-0.3, 0.3, 28) - 0.4)
    frame.assign(patient=np.arange(embryos) // 4).to_csv(path := folder / "terms.csv", index=False)
    cohort = from_table(read_table(path), {"outcome": "y", "patient": "patient"}, exactly=names)
    for select in (False, True):
        begun = time.perf_counter()
        procedure = Procedure(cohort, [Term(name=name, variable=name) for name in names], select)
        found = bootstrap(procedure, procedure.on_everyone(), 1, Progress())
        spent = time.perf_counter() - begun
        print(
            f"{embryos} embryos, selection {select}: {spent:.2f} s; AUC {found.auc:.3f}, slope {found.slope:.2f}"
        )
    return path


def commands(folder):
    simulate = runpy.run_path(str(Path(__file__).parents[1] / "tests/plugins/euploidy/cohorts.py"))[
        "like_the_paper"
    ]
    for patients in (409, 4090):
        (frame := simulate(patients, 1)).to_csv(path := folder / "cohort.csv", index=False)
        fit = ["fit", path, "--outcome", "Result", "--patient", "Patient"]
        for title, words in {
            "predict": ["predict", path],
            "fit": fit,
            "fit --out": [*fit, "--out", folder / "m.json"],
        }.items():
            begun = time.perf_counter()
            subprocess.run(
                [sys.executable, "-m", "embryogui", "euploidy", *words, "--json"],
                check=True,
                capture_output=True,
            )
            print(f"{title}, {len(frame)} embryos: {time.perf_counter() - begun:.2f} s")


def form(folder):
    from embryogui.analysis.registry import Registry
    from embryogui.case.case import Case
    from embryogui.case.embryos import Embryo
    from embryogui.laboratory.workspace import Workspace
    from embryogui.project.store import Project
    from embryogui.window.start import Window, make_application

    application, window, case = make_application(), Window(), Case.for_couple("B")
    for number in range(12):
        case = case.with_embryo(Embryo(name=f"E{number}", grade="4" + "ABC"[number % 3] + "B"))
    window.show()
    page = window.show_project(Workspace(Project.create(folder / "b.embryo", None), Registry()))
    page.state.add_case(case)
    page.tabs.show_tab("Untested embryos")
    while page.tabs.panel is None:
        application.processEvents()
    line, times = page.tabs.panel.form.fields.lines["female_age"], []
    for age in [*range(31, 45)] * 5:
        begun = time.perf_counter()
        line.selectAll()
        line.insert(str(age))
        application.processEvents()
        times.append(time.perf_counter() - begun)
    print(f"A keystroke, 12 embryos, repainting included: {1000 * np.median(times):.1f} ms")
    window.close()


with tempfile.TemporaryDirectory() as scratch:
    table = resampling(Path(scratch), 1545)
    if shutil.which("Rscript"):
        subprocess.run(["Rscript", "-e", RMS.format(table.as_posix())], check=True)
    resampling(Path(scratch), 15450)
    commands(Path(scratch))
    form(Path(scratch))
