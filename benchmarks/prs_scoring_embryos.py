"""Embryos' scores against the simulated truth, by depth and source of phase.

``python benchmarks/prs_scoring_embryos.py [SOURCE...]`` takes four chromosomes; with ``genome FOLDER`` it writes
a whole genome as files and times the command.
"""

import json
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from embryogui.case import PARENTS
from embryogui.genome.builds import LENGTHS, Region
from embryogui.inheritance import LongReads
from embryogui.inheritance.chains import Member
from embryogui.inheritance.simulation import Design, _Simulation, simulate_family
from embryogui.progress import Progress
from embryogui_plugins.prs.embryos.inherited import Family, check_samples, score_embryos
from embryogui_plugins.prs.scores.files import write_score
from embryogui_plugins.prs.scores.score import Score, ScoreInfo
from embryogui_plugins.prs.scoring.matching import FILLED, SUM
from embryogui_plugins.prs.scoring.people import Tally

# Of each kind. A mis-mapped site errs alike in all siblings, so it takes many scores to measure the coverage.
SCORES = 100
SOURCES = {
    "child": {},
    "child, 3 embryos": {"embryos": 3},
    "sibling embryos": {"child": None},
    "phased parents": {"child": None, "embryos": 3},
    "long reads, 100 kb": {"child": None, "embryos": 3, "long_reads": LongReads(PARENTS, 100_000)},
    "long reads, 1 embryo": {"child": None, "embryos": 1, "long_reads": LongReads(PARENTS)},
    "unphased, 3 embryos": {"child": None, "embryos": 3},
}


def design(chromosomes, spacing, **changes):
    regions = tuple(Region(str(c), 1_000_000, LENGTHS["GRCh37"][str(c)]) for c in chromosomes)
    return replace(Design(regions=regions, spacing=spacing, embryos=12, direct_reads=False), **changes)


def well_mapped(family, seed):
    """The simulator makes one site in twenty mis-map in everyone."""
    simulation = _Simulation(family.design, np.random.default_rng(seed), None)
    return np.isnan(simulation.mismapped[np.searchsorted(simulation.locus, family.genotypes.locus)])


def random_score(family, rng, share, usable):
    sites = family.genotypes
    rows = np.flatnonzero((rng.random(len(sites)) < share) & usable)
    score = Score.of(
        ScoreInfo(id="SIMULATED", build="GRCh37"),
        chrom=sites.chrom[rows],
        position=sites.position[rows],
        effect=map(chr, sites.alt[rows]),
        other=map(chr, sites.ref[rows]),
        weight=rng.normal(size=len(rows)),
    )
    return score, rows


def phase_parents(family, plan, seed):
    """The true haplotypes, with a switch error every 5 Mb or so."""
    simulation = _Simulation(plan, rng := np.random.default_rng(seed), None)
    sites = family.genotypes
    founders = simulation.founders[:, np.searchsorted(simulation.locus, sites.locus)]
    for row in (0, 1):
        switched = np.cumsum(rng.random(len(sites)) < np.diff(sites.locus, prepend=0) / 5e6) % 2
        sites.phase[row] = (sites.simple_calls()[row] == 1) * (1 + (founders[2 * row + 1] ^ switched))


def study(source, depth, seed, chromosomes=range(19, 23)):
    """[truth, estimate, SD; score, embryo], and how many sound embryos were withheld."""
    plan = design(chromosomes, 500, depth=depth, **SOURCES[source])
    simulated, rng = simulate_family(plan, seed), np.random.default_rng(seed)
    if source == "phased parents":
        phase_parents(simulated, plan, seed)
    sites = simulated.genotypes
    members = tuple(Member(row, t.role, t.amplified, t.name) for row, t in enumerate(simulated.tubes))
    family = Family(sites, members, tuple(m.row for m in members if m.role == "embryo"), "GRCh37")
    assessments = check_samples(family, Progress())
    sound = tuple(n for n in family.embryos if not assessments[n].trouble)
    usable = [well_mapped(simulated, seed)] * SCORES + [True] * SCORES
    scores, rows = zip(*(random_score(simulated, rng, 0.02, each) for each in usable), strict=True)
    calls = sites.simple_calls()[:2].astype(np.float32)
    parents = [
        tuple(Tally(np.zeros(6), 1, np.ones(len(own), np.uint8), doses=c[own], locus=s.locus) for c in calls)
        for s, own in zip(scores, rows, strict=True)
    ]
    tallies = score_embryos(
        replace(family, embryos=sound), assessments, scores, parents, ("", ""), Progress()
    )
    totals = np.array([[tally.totals for tally in each] for each in tallies])
    truth = [simulated.dosage[list(sound)][:, own] @ s.weight for s, own in zip(scores, rows, strict=True)]
    return np.array([truth, totals[..., SUM], np.sqrt(totals[..., FILLED])]), len(family.embryos) - len(sound)


def summary(studies):
    centred = np.hstack(
        [(each[:2] - each[:2].mean(axis=2, keepdims=True)).reshape(2, -1) for each in studies]
    )
    errors = np.concatenate([((each[1] - each[0]) / each[2]).ravel() for each in studies])
    within = f"{np.corrcoef(centred)[0, 1]:.3f}" if centred.any() else "–"
    return f"{within} | {np.sqrt(np.mean(errors**2)):.2f} | {np.mean(abs(errors) < 1.96):.1%}"


def genome(folder):
    family = simulate_family(design(range(1, 23), 450, depth=0.1), 1)
    score, rows = random_score(family, np.random.default_rng(1), 0.25, well_mapped(family, 1))
    family.write_vcf(folder / "family.vcf")
    family.write_sheet(folder / "samples.csv")
    write_score(folder / "family-score.txt", score)
    subprocess.run(["bgzip", "-f", "-l1", folder / "family.vcf"], check=True)
    command = [
        sys.executable,
        "-m",
        "embryogui",
        "prs",
        "score",
        "--json",
        "--samples",
        folder / "samples.csv",
    ]
    start = time.perf_counter()
    output = subprocess.check_output(
        [*command, "--genotypes", folder / "family.vcf.gz", "--score", folder / "family-score.txt"]
    )
    seconds, found = time.perf_counter() - start, json.loads(output)["scores"]["SIMULATED"]["samples"]
    estimates = [[found[tube.name][key] for tube in family.tubes[3:]] for key in ("sum", "sd")]
    truth = family.dosage[3:, rows] @ score.weight
    print(f"{len(family.genotypes):,} sites, {len(rows):,} rows: {seconds:.0f} s", flush=True)
    print(summary([np.array([truth, *estimates], float)[:, None]]))


if __name__ == "__main__":
    if sys.argv[1:2] == ["genome"]:
        genome(Path(sys.argv[2]))
        sys.exit()
    for source in sys.argv[1:] or SOURCES:
        for depth in (0.1, 0.5, 2):
            studies, withheld = zip(*(study(source, depth, seed) for seed in (11, 12, 13, 14)), strict=True)
            halves = " | ".join(
                summary([each[:, half] for each in studies]) for half in (slice(SCORES), slice(SCORES, None))
            )
            print(f"| {source} | {depth}x | {halves} | {sum(withheld)} |", flush=True)
