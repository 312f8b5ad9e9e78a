"""Every command as a whole process, on simulated inputs of the usual size and of ten times that.

python benchmarks/commands.py
"""

import os
import runpy
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import rearrangement_speed
from bed_reader import to_bed
from indications_speed import COMMANDS
from side_by_side import measure

from embryogui.analysis.registry import Registry
from embryogui.inheritance import simulate_family
from embryogui.laboratory.known_samples import as_called, mark
from embryogui.laboratory.runs.example import write_example
from embryogui.laboratory.workspace import Workspace
from embryogui.project.store import Project
from embryogui_plugins.pedigree.files.writing import write_families
from embryogui_plugins.pedigree.method.simulation import simulate

EMBRYOGUI = Path(sys.executable).with_name("embryogui")
PASSPHRASE = os.environ["EMBRYOGUI_PASSPHRASE"] = "a benchmark's passphrase"
PDF = ["--report", "report.pdf"]


def families(times):
    embryos = 8 * times
    yield "linkage", "8 embryos", [*rearrangement_speed.linkage(Path(), embryos)[1:], *PDF]
    yield "rearrangement", "8 embryos", [*rearrangement_speed.rearrangement(Path("sr"), embryos)[1:], *PDF]
    for name, (design, own) in COMMANDS.items():
        family = simulate_family(replace(design, embryos=embryos), 1)
        family.write_vcf(Path("f.vcf.gz"))
        replace(family, tubes=tuple(replace(tube, stated={}) for tube in family.tubes)).write_sheet(
            Path("f.csv")
        )
        yield name, "8 embryos", [name, "--genotypes", "f.vcf.gz", "--samples", "f.csv", *own, *PDF]


def laboratory(times):
    counts, sheet = write_example(Path(), 48 * times, 10 * times)
    yield "aneuploidy", "48 biopsies", ["aneuploidy", "--counts", counts, *PDF]
    path = Path("laboratory.embryo")
    yield "new", "", ["new", path]
    yield "run", "48 biopsies, 10 couples", ["run", path, "--id", "R1", "--sheet", sheet, counts]
    yield "cases", "10 cases", ["cases", path]
    yield "overview", "1 of 10 cases", ["overview", path, "--case", "SIM-1"]
    yield "report --case", "1 of 10 cases", ["report", path, "--case", "SIM-1", "--out", "case.pdf"]
    yield "report --all", "10 cases", ["report", path, "--all", "--out", "reports"]
    with Project.open(path, PASSPHRASE) as project:
        workspace = Workspace(project, Registry())
        for case in (project.case(listed.id) for listed in project.cases()):
            mark(project, as_called(case, case.embryos[0].id, workspace.view(case).findings))
    yield "concordance", "10 known samples", ["concordance", path, *PDF]


def untested_embryos(times):
    cohorts = runpy.run_path(str(Path(__file__).parents[1] / "tests/plugins/euploidy/cohorts.py"))
    cohorts["like_the_paper"](400 * times, 1).to_csv("cohort.csv", index=False)
    fit = ["fit", "cohort.csv", "--outcome", "Result", "--patient", "Patient", "--out", "model.json"]
    yield "euploidy fit", "400 patients", ["euploidy", *fit, *PDF]
    cohorts["like_the_paper"](4 * times, 1).to_csv("embryos.csv", index=False)
    yield "euploidy predict", "4 patients", ["euploidy", "predict", "embryos.csv", *PDF]


def pedigrees(times):
    write_families(Path("families.csv"), simulate(400 * times, -0.6, 0).families("S1"))
    yield "pedigree fit", "400 families", ["pedigree", "fit", "families.csv", "--allele-frequency", 0.2, *PDF]
    write_families(Path("few.csv"), simulate(5 * times, -0.6, 0).families("S1"))
    yield "pedigree draw", "5 families", ["pedigree", "draw", "few.csv", "--out", "drawn.pdf"]
    study = ["--families", 100 * times, "--replicates", 50]
    yield "pedigree study", "100 families, 50 times", ["pedigree", "study", *study, *PDF]


def research(times):
    random, people, snps = np.random.default_rng(1), 2000 * times, 1000
    copies = random.binomial(2, 0.3, (people, snps)).astype(np.int8)
    liability = (copies[:, :30] - 0.6).sum(axis=1) / 6 + random.normal(size=people)
    columns = {
        "pheno": np.where(liability > 0.4, "2", "1"),
        "chromosome": ["1"] * snps,
        "bp_position": 1_000_000 + 1000 * np.arange(snps),
        "allele_1": ["A"] * snps,
        "allele_2": ["G"] * snps,
    }
    to_bed("study.bed", copies, columns)
    study = ["--genotypes", "study.bed", "--build", "GRCh38"]
    size = "2,000 people, 1,000 SNPs"
    yield "prs build", size, ["prs", "build", "--method", "lasso", *study, "--out", "score.txt", *PDF]
    yield "prs validate", size, ["prs", "validate", "--score", "score.txt", *study, *PDF]
    yield "prs score", size, ["prs", "score", "--score", "score.txt", *study, "--json"]
    percentiles = np.linspace(1, 99, 5 * times).round(1)
    yield "prs risk", "5 percentiles", ["prs", "risk", "--percentile", *percentiles, *PDF]
    scenarios = {"prevalence": random.uniform(0.01, 0.2, 100 * times), "r2": 0.1, "embryos": 5}
    pd.DataFrame(scenarios).to_csv("scenarios.csv", index=False)
    yield "pes", "100 scenarios", ["pes", "--scenarios", "scenarios.csv", *PDF]


def without_inputs(times):
    yield "demo", "", ["demo", *PDF]
    yield "selfcheck", "", ["selfcheck", *PDF]


def timed(group, times):
    """Seconds and peak MB, by command and usual size."""
    found = {}
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name, size, words in group(times):
            seconds, _, peak = measure([[EMBRYOGUI, *map(str, words)]])
            found[name, size] = f"{seconds:.1f} | {peak:.0f}"
        os.chdir(Path(folder).parent)
    return found


if __name__ == "__main__":
    print(
        "| Command | Usual size | Seconds | Peak MB | At ten times: seconds | Peak MB |\n" + "|---" * 6 + "|"
    )
    for group in (families, laboratory, untested_embryos, pedigrees, research, without_inputs):
        usual, large = (timed(group, times) for times in (1, 10))
        for (name, size), cells in usual.items():
            print(f"| `{name}` | {size} | {cells} | {large[name, size] if size else '|'} |", flush=True)
