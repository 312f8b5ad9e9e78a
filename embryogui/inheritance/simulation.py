"""Simulated families with a known truth, for the demo, the tests and the benchmarks.

The noise is deliberately not the model's: each copy has its own log-normal gain in stretches of bounded
length, depth is gamma-Poisson, some sites mis-map in every sample, and amplification makes false alleles.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from isal import igzip
from numpy.typing import NDArray

from embryogui.case.conditions import CHROMOSOMES, Inheritance, Parent, Variant
from embryogui.case.samples import Build, Role
from embryogui.formats.genotypes import Genotypes, loci
from embryogui.genome.builds import CHROMOSOME_NUMBERS, LENGTHS, Region
from embryogui.genome.maps import centimorgans

Haplotype = NDArray[np.int8]
_FOUNDERS = 8
_FIRST: dict[Parent, int] = {"father": 0, "mother": 2}


@dataclass(frozen=True)
class Design:
    """The variants lie in the middle of the first region. ``troubles`` maps an embryo's number (from 1) to
    swap, trisomy, trisomy_same, monosomy, uniparental, contamination, crossover or failed, which befall
    the first carrier's chromosome. ``stretch`` bounds the length in bp of a stretch of like amplification.
    """

    inheritance: Inheritance = "AD"
    carriers: tuple[Parent, ...] = ("father",)
    regions: tuple[Region, ...] = (Region("20", 1_000_000, 4_000_000),)
    build: Build = "GRCh37"
    spacing: int = 450
    embryos: int = 6
    depth: float = 2.0
    child: bool | None = True
    wrong_status: bool = False
    wrong_mother: bool = False
    grandparent: bool = False
    sperm: int = 0
    polar_bodies: bool = False
    related: bool = False
    amplified_adults: bool = False
    direct_reads: bool = True
    stretch: tuple[int, int] = (5_000, 40_000)
    dropout: float = 0.1
    troubles: Mapping[int, str] = field(default_factory=dict)


@dataclass(frozen=True)
class SimulatedSample:
    """``carries`` is the truth for each carrier's variant, and ``stated`` what the sample sheet says."""

    name: str
    role: Role
    amplified: bool
    sex: str = ""
    of_embryo: str = ""
    carries: Mapping[Parent, bool] = field(default_factory=dict)
    stated: Mapping[Parent, bool] = field(default_factory=dict)
    trouble: str = ""


@dataclass(frozen=True)
class SimulatedFamily:
    """``dosage`` [tube, site] is each tube's true copies of ALT."""

    design: Design
    variants: tuple[Variant, ...]
    tubes: tuple[SimulatedSample, ...]
    genotypes: Genotypes
    dosage: NDArray[np.int8]

    def write_vcf(self, path: Path, names: Sequence[str] | None = None) -> None:
        """With GT, AD and DP; gzipped if the name ends in .gz."""
        sites, lengths = self.genotypes, LENGTHS[self.design.build]
        lines = ["##fileformat=VCFv4.2", "##source=EmbryoGUI: simulated data"]
        lines += [f"##contig=<ID={name},length={length}>" for name, length in lengths.items()]
        for key, number, kind in (("GT", 1, "String"), ("AD", "R", "Integer"), ("DP", 1, "Integer")):
            lines.append(f'##FORMAT=<ID={key},Number={number},Type={kind},Description="{key}">')
        columns = ["#CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO", "FORMAT"]
        lines.append("\t".join([*columns, *(names or [tube.name for tube in self.tubes])]))
        calls = np.array(["0/0", "0/1", "1/1", "./."])[sites.simple_calls().T].tolist()
        reads = zip(calls, sites.ref_reads.T.tolist(), sites.alt_reads.T.tolist(), strict=True)
        for chrom, position, ref, alt, row in zip(
            sites.chrom, sites.position, sites.ref, sites.alt, reads, strict=True
        ):
            cells = "\t".join(f"{call}:{r},{a}:{r + a}" for call, r, a in zip(*row, strict=True))
            lines.append(
                f"{CHROMOSOMES[chrom - 1]}\t{position}\t.\t{chr(ref)}\t{chr(alt)}\t.\tPASS\t.\tGT:AD:DP\t{cells}"
            )
        text = ("\n".join(lines) + "\n").encode()
        path.write_bytes(igzip.compress(text, mtime=0) if path.suffix == ".gz" else text)

    def write_sheet(self, path: Path) -> None:
        words = {True: "yes", False: "no", None: ""}
        rows = ["sample,role,sex,paternal_variant,maternal_variant,of_embryo,amplified"]
        for tube in self.tubes:
            sex = "" if tube.role == "embryo" else tube.sex
            stated = (words[tube.stated.get(parent)] for parent in _FIRST)
            rows.append(",".join([tube.name, tube.role, sex, *stated, tube.of_embryo, words[tube.amplified]]))
        path.write_text("\n".join(rows) + "\n", encoding="utf-8")


def simulate_family(design: Design, seed: int, panel: tuple[Any, Any] | None = None) -> SimulatedFamily:
    """``panel`` is real haplotypes to draw from, for one region: offsets in bp, and [haplotype, site]."""
    return _Simulation(design, np.random.default_rng(seed), panel).family()


def _coalescent(rng: np.random.Generator, positions: NDArray[np.int64]) -> NDArray[np.int8]:
    """Founders' haplotypes: a fresh genealogy every 30 kb or so, with each site a mutation on a branch."""
    haplotypes = np.zeros((_FOUNDERS, len(positions)), np.int8)
    breaks = np.flatnonzero(rng.random(len(positions) - 1) < -np.expm1(-np.diff(positions) / 30_000)) + 1
    for block in np.split(np.arange(len(positions)), breaks):
        alive, branches, lengths = list(np.eye(_FOUNDERS, dtype=np.int8)), [], []
        while (count := len(alive)) > 1:
            branches += alive
            lengths += [rng.exponential(2 / (count * (count - 1)))] * count
            alive.append(alive.pop(rng.integers(count)) + alive.pop(rng.integers(count - 1)))
        chosen = np.array(branches)[rng.choice(len(branches), len(block), p=np.array(lengths) / sum(lengths))]
        # The reference genome is one more haplotype, which often has the newer allele.
        haplotypes[:, block] = chosen.T ^ (rng.random(len(block)) < chosen.mean(axis=1))
    return haplotypes


class _Simulation:
    def __init__(self, design: Design, rng: np.random.Generator, panel: tuple[Any, Any] | None) -> None:
        self.design, self.rng = design, rng
        chrom, start, end = design.regions[0]
        self.x = chrom == "X"
        if panel:
            self.locus = loci(CHROMOSOME_NUMBERS[chrom], start + panel[0])
            self.founders = panel[1][rng.choice(len(panel[1]), _FOUNDERS, replace=False)].astype(np.int8)
        else:
            drawn = [
                loci(CHROMOSOME_NUMBERS[each], rng.integers(first, last, (last - first) // design.spacing))
                for each, first, last in design.regions
            ]
            self.locus = np.unique(np.concatenate(drawn))
            self.founders = _coalescent(rng, self.locus)
        self.position, number = self.locus & 0xFFFFFFFF, self.locus >> 32
        self.on_x = number == CHROMOSOME_NUMBERS["X"]
        self.morgans = 100.0 * number
        for each in np.unique(number):
            self.morgans[number == each] += (
                centimorgans(CHROMOSOMES[each - 1], self.position[number == each], design.build) / 100
            )
        middle = int(
            np.searchsorted(
                self.locus,
                loci(
                    CHROMOSOME_NUMBERS[chrom],
                    (start + end) // 2 + rng.integers(-(end - start) // 10, (end - start) // 10),
                ),
            )
        )
        self.site = {
            parent: middle + (0 if design.related else 2 * n) for n, parent in enumerate(design.carriers)
        }
        self.founders[:, list(self.site.values())] = 0
        for parent, site in self.site.items():
            self.founders[_FIRST[parent], site] = 1
        if design.related:
            self.founders[2, number == number[middle]] = self.founders[0, number == number[middle]]
        self.founders[1, self.on_x] = self.founders[0, self.on_x]
        polymorphic = self.founders.any(axis=0).mean()
        self.mismapped = np.where(
            rng.random(len(self.locus)) < 0.04 * polymorphic, rng.uniform(0.2, 0.6, len(self.locus)), np.nan
        )
        self.mismapped[list(self.site.values())] = np.nan
        self.tubes: list[tuple[SimulatedSample, NDArray[Any], NDArray[Any], NDArray[Any]]] = []

    def meiosis(
        self, parent: Parent, carries: bool | None = None, crossover: bool = False
    ) -> NDArray[np.intp]:
        """Which founder (0 to 3) a gamete has at each site."""
        rng, site = self.rng, self.site.get(parent, 0)
        switches = rng.random(len(self.locus)) < -np.expm1(-2 * np.diff(self.morgans, prepend=-99)) / 2
        if crossover:
            switches[
                np.searchsorted(
                    self.locus, self.locus[site] + rng.choice([-1, 1]) * rng.integers(2_000, 100_000)
                )
            ] ^= True
        path = switches.cumsum() % 2
        if carries is not None and (path[site] == 0) != carries:
            path = 1 - path
        return np.asarray(path + _FIRST[parent])

    def alleles(self, path: NDArray[np.intp]) -> Haplotype:
        return np.asarray(self.founders[path, np.arange(len(path))])

    def add(
        self,
        tube: SimulatedSample,
        copies: Sequence[Haplotype],
        contamination: float = 0.0,
        depth: float | None = None,
    ) -> None:
        """A male's first copy is absent on X."""
        rng, design, count = self.rng, self.design, len(self.locus)
        gains = np.ones((len(copies), count))
        if tube.amplified:
            # Gaps are capped so that a genome's empty parts need no stretches.
            along = np.minimum(np.diff(self.locus, prepend=self.locus[0]), design.stretch[1]).cumsum()
            for gain in gains:
                ends = rng.integers(*design.stretch, along[-1] // design.stretch[0] + 2).cumsum()
                kept = rng.lognormal(-0.18, 0.6, len(ends)) * (rng.random(len(ends)) > design.dropout)
                gain *= kept[np.searchsorted(ends, along)] / (1 - design.dropout)
        if tube.sex == "M" and len(copies) > 1:
            gains[0, self.on_x] = 0
        mothers = 2 * contamination / (1 - contamination)
        total = gains.sum(axis=0) + mothers
        share = ((gains * copies).sum(axis=0) + mothers * self.founders[2:4].mean(axis=0)) / np.maximum(
            total, 1e-9
        )
        share = np.where(np.isnan(self.mismapped), share, self.mismapped)
        mean = (design.depth if depth is None else depth) if tube.amplified else 30.0
        expected = mean * total / (min(len(copies), 2) + mothers)
        if tube.amplified:
            expected *= rng.gamma(4, 1 / 4, count)
            share = np.where(rng.random(count) < 0.003, rng.random(count), share)
            for site in self.site.values() if tube.role not in _FIRST and "grand" not in tube.role else ():
                # The amplicon is deep, may fail, and may lose an allele of its own accord.
                works = design.direct_reads and depth is None and rng.random() > 0.05
                expected[site] = rng.uniform(50, 400) * total[site] / 2 * works
                share[site] = rng.random() < share[site] if rng.random() < 0.05 else share[site]
        reads = rng.poisson(expected)
        alt = rng.binomial(reads, np.clip(share, 0, 1) * 0.988 + 0.006)
        dosage = np.sum(copies, axis=0) - (
            copies[0] * self.on_x if tube.sex == "M" and len(copies) > 1 else 0
        )
        self.tubes.append((tube, reads - alt, alt, dosage))

    def carries(self, paths: Mapping[Parent, NDArray[np.intp]], sex: str = "F") -> dict[Parent, bool]:
        found = {
            parent: bool(paths[parent][site] == _FIRST[parent])
            for parent, site in self.site.items()
            if parent in paths
        }
        return found | {"father": sex == "F"} if self.x and "father" in found else found

    def embryo(self, number: int) -> None:
        rng, design, name = self.rng, self.design, f"E{number}"
        trouble, first = design.troubles.get(number, ""), design.carriers[0]
        paths = {
            parent: self.meiosis(parent, crossover=trouble == "crossover" and parent == first)
            for parent in _FIRST
        }
        sex, copies = str(rng.choice(["M", "F"])), [self.alleles(path) for path in paths.values()]
        own, other = copies if first == "father" else copies[::-1]
        sister = self.alleles(paths[first] ^ 1)
        copies = {
            "swap": list(self.founders[rng.choice(range(5, _FOUNDERS), 2, replace=False)]),
            "trisomy": [*copies, sister],
            "trisomy_same": [*copies, own],
            "monosomy": [other, other][: 1 + self.x],
            "uniparental": [own, sister],
        }.get(trouble, copies)
        tube = SimulatedSample(name, "embryo", True, sex, carries=self.carries(paths, sex), trouble=trouble)
        self.add(
            tube,
            copies,
            rng.uniform(0.3, 0.6) * (trouble == "contamination"),
            0.002 if trouble == "failed" else None,
        )
        if design.polar_bodies:
            second = self.meiosis("mother")
            both = [self.alleles(paths["mother"] ^ 1), self.alleles(second ^ 1)]
            self.add(SimulatedSample(f"{name}_PB1", "polar_body_1", True, of_embryo=name), both)
            self.add(
                SimulatedSample(f"{name}_PB2", "polar_body_2", True, of_embryo=name), [self.alleles(second)]
            )

    def family(self) -> SimulatedFamily:
        design, founders, first = self.design, self.founders, self.design.carriers[0]
        self.add(SimulatedSample("father", "father", design.amplified_adults, "M"), list(founders[:2]))
        self.add(
            SimulatedSample("mother", "mother", design.amplified_adults, "F"),
            list(founders[6:8] if design.wrong_mother else founders[2:4]),
        )
        if design.child is not None:
            paths = {
                parent: self.meiosis(parent, design.child if parent in self.site else None)
                for parent in _FIRST
            }
            carries = self.carries(paths, "M")
            stated = {parent: has != design.wrong_status for parent, has in carries.items()}
            tube = SimulatedSample(
                "child", "child", design.amplified_adults, "M", carries=carries, stated=stated
            )
            self.add(tube, [self.alleles(path) for path in paths.values()])
        if design.grandparent:
            role: Role = "paternal_grandfather" if first == "father" else "maternal_grandfather"
            tube = SimulatedSample("grandfather", role, design.amplified_adults, "M", stated={first: True})
            self.add(tube, [founders[4], founders[_FIRST[first]]])
        for number in range(1, design.embryos + 1):
            self.embryo(number)
        for number in range(1, design.sperm + 1):
            path = self.meiosis("father")
            self.add(
                SimulatedSample(f"S{number}", "sperm", True, carries=self.carries({"father": path})),
                [self.alleles(path)],
            )
        tubes, ref_reads, alt_reads, dosage = zip(*self.tubes, strict=True)
        bases = np.frombuffer(b"ACGT", np.uint8)
        ref = self.rng.integers(4, size=len(self.locus))
        sites = Genotypes.empty(len(tubes), self.locus, bases[ref], bases[ref ^ 2])
        sites.ref_reads[:], sites.alt_reads[:] = ref_reads, alt_reads
        variants = tuple(
            Variant(
                parent=parent,
                chrom=design.regions[0].chrom,
                position=int(self.position[site]),
                ref=chr(sites.ref[site]),
                alt=chr(sites.alt[site]),
            )
            for parent, site in self.site.items()
        )
        # A caller lists the sites at which anyone has ALT.
        listed = np.any(dosage, axis=0) | ~np.isnan(self.mismapped)
        return SimulatedFamily(
            design, variants, tubes, sites.sites(listed), np.array(dosage, np.int8)[:, listed]
        )
