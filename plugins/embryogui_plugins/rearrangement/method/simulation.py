"""Simulated families of a carrier, with a known truth, for the demo, the self-check, tests and benchmarks.

Depth and the parents' genotypes come from the core's simulators. Each of a gamete's copies has its own crossovers
and, in a biopsy, its own gain in stretches of 20 kb.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from embryogui.analysis.input_files import identify, with_checksum
from embryogui.case import PARENTS, Assignment, Build, Case, DataFile, Role, assign
from embryogui.depth import Biopsy, Change, simulate_run
from embryogui.formats import Genotypes, within
from embryogui.genome import Region, X, centimorgans
from embryogui.inheritance import Design, SimulatedFamily, simulate_family
from embryogui_plugins.rearrangement.inputs import NAME, Karyotype, Settings
from embryogui_plugins.rearrangement.method.breakpoints import places_of
from embryogui_plugins.rearrangement.method.products import Product

_STRETCH = 20_000
_DROPOUT = 0.1
_BIOPSY_DEPTH, _ADULT_DEPTH = 2.0, 30.0


@dataclass(frozen=True)
class Scenario:
    """``gametes`` has each embryo's product. ``relative`` is the role of a karyotyped carrier.

    ``troubles`` maps an embryo's number (from 0) to swap or contamination; or to trisomy or disomy of the second
    chromosome, which come from the other parent. SNPs lie ``spacing`` bases apart, within ``reach`` of the breakpoints.
    """

    karyotype: Karyotype
    breakpoints: Sequence[int]
    gametes: Sequence[Product]
    relative: Role | None = None
    troubles: Mapping[int, str] = field(default_factory=dict)
    build: Build = "GRCh37"
    reads: int = 1_000_000
    spacing: int = 600
    reach: int = 2_500_000


def simulate_case(scenario: Scenario, seed: int, folder: Path, case: Case | None = None) -> Case:
    """Writes the files, and adds them to the case. The embryos are E1, E2 and so on."""
    simulation = _Simulation(scenario, seed)
    case = (case or Case.for_couple("Simulated")).replace(build=scenario.build, simulated=True)
    names = [f"E{number + 1}" for number in range(len(scenario.gametes))]
    biopsies = [simulation.biopsy(number, name) for number, name in enumerate(names)]
    simulate_run(biopsies, seed, scenario.build).write(path := folder / "simulated-carrier-counts.tsv")
    counts = with_checksum(DataFile(path=str(path), kind="counts", samples=tuple(names)))

    roles: dict[str, Role] = {"father": "father", "mother": "mother"}
    roles.update(dict.fromkeys(names, "embryo"))
    reads = [simulation.embryo_reads(number, biopsy.male) for number, biopsy in enumerate(biopsies)]
    if scenario.relative:
        roles["relative"] = scenario.relative
        reads.append(simulation.relative_reads())
    simulation.write_vcf(path := folder / "simulated-carrier-family.vcf.gz", list(roles), reads)
    genotypes = with_checksum(identify(path))
    rows = [Assignment(genotypes, name, role) for name, role in roles.items()]
    case = assign(case, rows + [Assignment(counts, name, "embryo") for name in names])
    stated = {sample.subject: True for sample in case.samples if sample.name == "relative"}
    settings = Settings(relatives={scenario.karyotype.rearrangements[0].notation: stated})
    return case.with_indication(scenario.karyotype).with_settings(NAME, settings)


class _Simulation:
    def __init__(self, scenario: Scenario, seed: int) -> None:
        self.scenario, self.rng = scenario, np.random.default_rng([3, seed])
        self.regions = [
            each.region for each in places_of(scenario.karyotype.rearrangements[0], scenario.build)
        ]
        self.windows = [
            Region(chrom, max(start, at - scenario.reach), min(end, at + scenario.reach))
            for (chrom, start, end), at in zip(self.regions, scenario.breakpoints, strict=True)
        ]
        design = Design(
            regions=tuple(self.windows), build=scenario.build, spacing=scenario.spacing, embryos=0, child=None
        )
        self.couple = simulate_family(design, seed)
        self.sites = self.couple.genotypes
        own = PARENTS.index(scenario.karyotype.parent)
        dosage = self.couple.dosage.copy()
        # The father's one X stands for both of his haplotypes.
        dosage[0, self.sites.chrom == X] *= 2
        # The carrier's first haplotype is the normal one.
        self.carrier, self.other = (self._phased(dosage[row]) for row in (own, 1 - own))
        self.inside = [within(self.sites.locus, [window]) for window in self.windows]

    def _phased(self, dosage: Any) -> Any:
        first = np.where(dosage == 1, self.rng.integers(2, size=len(dosage)), dosage // 2)
        return np.array([first, dosage - first])

    def _stranger(self) -> Any:
        frequency = 0.1 + 0.8 * self.couple.dosage.mean(axis=0) / 2
        return self.rng.random(len(self.sites)) < frequency

    def _meiosis(self, haplotypes: Any, at_breakpoints: Sequence[int]) -> Any:
        """The alleles of a chromatid that has these haplotypes at the two breakpoints."""
        path = np.zeros(len(self.sites), int)
        for n, inside in enumerate(self.inside):
            positions = np.append(self.sites.position[inside], self.scenario.breakpoints[n])
            morgans = centimorgans(self.windows[n].chrom, positions, self.scenario.build) / 100
            crossovers = self.rng.uniform(morgans.min(), morgans.max(), self.rng.poisson(np.ptp(morgans)))
            passed = np.searchsorted(np.sort(crossovers), morgans)
            path[inside] = (passed[:-1] - passed[-1] + at_breakpoints[n]) % 2
        return haplotypes[path, np.arange(len(path))]

    def biopsy(self, number: int, name: str) -> Biopsy:
        scenario, male, changes = self.scenario, bool(self.rng.integers(2)), []
        trouble = scenario.troubles.get(number)
        for n, (chrom, start, end) in enumerate(self.regions):
            normal = 1 if chrom == "X" and male else 2
            spans = (start, scenario.breakpoints[n]), (scenario.breakpoints[n], end)
            for copies, span in zip(scenario.gametes[number].copies[n], spans, strict=True):
                change = copies - 1.0
                if trouble == "trisomy" and n == 1:
                    change += 1
                if trouble == "contamination":
                    change /= 2
                if change and trouble != "swap":
                    changes.append(Change(chrom, normal + change, *span))
        return Biopsy(name, male, changes, scenario.reads)

    def embryo_reads(self, number: int, male: bool) -> tuple[Any, Any]:
        """Each copy is its alleles and, at each site, whether it is there."""
        scenario, trouble = self.scenario, self.scenario.troubles.get(number)
        everywhere = np.ones(len(self.sites), bool)
        if trouble == "swap":
            return self._reads([(self._stranger(), everywhere), (self._stranger(), everywhere)], True)
        others = everywhere.copy()
        for inside, window in zip(self.inside, self.windows, strict=True):
            others[inside] = window.chrom != "X" or not male
        haplotypes = self.rng.integers(2, size=2)
        copies = [(self._meiosis(self.other, haplotypes.tolist()), others)]
        if trouble in ("trisomy", "disomy"):
            copies.append((self._meiosis(self.other, (1 - haplotypes).tolist()), self.inside[1]))
        if trouble == "contamination":
            mother = self.carrier if scenario.karyotype.parent == "mother" else self.other
            copies += [(haplotype, everywhere) for haplotype in mother]
        for n, sides in enumerate(scenario.gametes[number].sides[: 1 if trouble == "disomy" else 2]):
            after = self.sites.position > scenario.breakpoints[n]
            for letters, side in zip(sides, (~after, after), strict=True):
                for letter in letters:
                    copies.append((self._meiosis(self.carrier, [letter == "d"] * 2), self.inside[n] & side))
        return self._reads(copies, True)

    def relative_reads(self) -> tuple[Any, Any]:
        haplotypes = [self.carrier[1], self._stranger()]
        if self.scenario.relative == "child":
            haplotypes = [self._meiosis(self.carrier, [1, 1]), self._meiosis(self.other, [0, 0])]
        elif str(self.scenario.relative).endswith("half_sibling"):
            haplotypes = [self._meiosis(self.carrier, [1, 1]), self._stranger()]
        return self._reads([(each, np.ones(len(each), bool)) for each in haplotypes], False)

    def _reads(self, copies: Sequence[tuple[Any, Any]], amplified: bool) -> tuple[Any, Any]:
        rng, count = self.rng, len(self.sites)
        alleles, gains = (np.array(each, float) for each in zip(*copies, strict=True))
        depth = np.full(count, _ADULT_DEPTH)
        if amplified:
            stretch = np.unique(self.sites.locus // _STRETCH, return_inverse=True)[1]
            shape = len(gains), stretch.max() + 1
            gains *= (rng.lognormal(0, 0.6, shape) * (rng.random(shape) > _DROPOUT))[:, stretch]
            depth = _BIOPSY_DEPTH * rng.gamma(4, 1 / 4, count)
        share = (gains * alleles).sum(axis=0) / np.maximum(gains.sum(axis=0), 1e-9)
        reads = rng.poisson(depth * gains.sum(axis=0) / 2)
        alt = rng.binomial(reads, share * 0.988 + 0.006)
        return reads - alt, alt

    def write_vcf(self, path: Path, names: Sequence[str], reads: Sequence[tuple[Any, Any]]) -> None:
        """The parents come first."""
        sites = Genotypes.empty(len(names), self.sites.locus, self.sites.ref, self.sites.alt)
        sites.ref_reads[:] = [*self.sites.ref_reads, *(ref for ref, _ in reads)]
        sites.alt_reads[:] = [*self.sites.alt_reads, *(alt for _, alt in reads)]
        SimulatedFamily(self.couple.design, (), (), sites, self.couple.dosage).write_vcf(path, names)
