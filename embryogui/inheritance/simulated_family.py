"""What the simulator is asked for, and the family that it gives."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from isal import igzip
from numpy.typing import NDArray

from embryogui.case.conditions import CHROMOSOMES, PARENTS, Inheritance, Origin, Parent, Variant
from embryogui.case.samples import Build, Role
from embryogui.formats.genotypes import NO_CALL, Genotypes
from embryogui.genome.builds import LENGTHS, Region
from embryogui.inheritance.simulated_long_reads import LongReads


@dataclass(frozen=True)
class Design:
    """The variants lie in the middle of the first region. ``troubles`` maps an embryo's number (from 1) to
    swap, trisomy, trisomy_same, monosomy, uniparental, contamination, sperm (the father's DNA), crossover or failed,
    which befall the first carrier's chromosome. ``stretch`` bounds the length in bp of a stretch of like amplification.

    ``origin`` is the stated one. A ``mosaic`` share of the first carrier's cells has the variant, and with ``de_novo``
    their sampled parent lacks it, whichever haplotype they gave. A ``deletion`` of so many bp is stated as a bare
    position, or ``with_extent``. ``same_variant`` gives both carriers one. ``bad_blocks`` are stretches of 50 to
    300 kb with a paralogue's reads. Crossovers follow HapMap, or ``sex_maps``, with or without ``interference``.
    The ``grandparent`` is the first carrier's father, who gave the variant; their ``grandmother`` gave the other copy.
    ``fathers_dna`` bounds its share under that trouble. ``library_spread`` is the SD of an amplified tube's log depth.
    A ``relative`` has that role, such as an aunt's or a cousin's. They have the variant or not as ``relative_carries``
    says, and have so many of that parent's haplotypes there as ``relative_shares`` says; None leaves it to chance.
    With ``long_reads``, parents' heterozygous sites are phased in blocks.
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
    grandmother: bool = False
    sperm: int = 0
    polar_bodies: bool = False
    related: bool = False
    amplified_adults: bool = False
    direct_reads: bool = True
    stretch: tuple[int, int] = (5_000, 40_000)
    dropout: float = 0.1
    troubles: Mapping[int, str] = field(default_factory=dict)
    origin: Origin = "inherited"
    mosaic: float = 1.0
    de_novo: bool = False
    deletion: int = 0
    with_extent: bool = False
    same_variant: bool = False
    bad_blocks: int = 0
    sex_maps: bool = False
    interference: bool = False
    fathers_dna: tuple[float, float] = (0.1, 0.5)
    library_spread: float = 0.0
    relative: Role | None = None
    relative_carries: bool | None = True
    relative_shares: int | None = 1
    long_reads: LongReads | None = None


@dataclass(frozen=True)
class SimulatedSample:
    """``carries`` is the truth for each carrier's variant, and ``stated`` what the sample sheet says.

    ``switches`` are the loci from which a child's or an embryo's copy is the parent's other haplotype.
    """

    name: str
    role: Role
    amplified: bool
    sex: str = ""
    of_embryo: str = ""
    carries: Mapping[Parent, bool] = field(default_factory=dict)
    stated: Mapping[Parent, bool] = field(default_factory=dict)
    trouble: str = ""
    switches: Mapping[Parent, tuple[int, ...]] = field(default_factory=dict)

    def haplotype_at(self, parent: Parent, locus: int) -> int:
        return sum(switch <= locus for switch in self.switches[parent]) % 2


@dataclass(frozen=True)
class SimulatedFamily:
    """``dosage`` [tube, site] is each tube's true copies of ALT."""

    design: Design
    variants: tuple[Variant, ...]
    tubes: tuple[SimulatedSample, ...]
    genotypes: Genotypes
    dosage: NDArray[np.int8]

    def at_sites(self, which: NDArray[np.bool_]) -> SimulatedFamily:
        return replace(self, genotypes=self.genotypes.sites(which), dosage=self.dosage[:, which])

    def on_arrays(self, seed: int, errors: Mapping[str, float]) -> SimulatedFamily:
        """With calls in place of reads. ``errors`` is the share of a role's calls that are wrong."""
        rng, sites = np.random.default_rng(seed), self.genotypes
        arrays = Genotypes.empty(len(self.tubes), sites.locus, sites.ref, sites.alt)
        for row, (tube, calls) in enumerate(zip(self.tubes, sites.sure_calls(4), strict=True)):
            wrong = rng.random(len(calls)) < errors.get(tube.role, 0.01 if tube.amplified else 0.001)
            calls[wrong] = (calls[wrong] + rng.integers(1, 3, wrong.sum())) % 3
            calls[rng.random(len(calls)) < (0.1 if tube.amplified else 0.01)] = NO_CALL
            arrays.call[row] = calls
        return replace(self, genotypes=arrays)

    def write_vcf(self, path: Path, names: Sequence[str] | None = None) -> None:
        """With GT, AD and DP, and PS if anything is phased; gzipped if the name ends in .gz."""
        sites, lengths = self.genotypes, LENGTHS[self.design.build]
        lines = ["##fileformat=VCFv4.2", "##source=EmbryoGUI: simulated data"]
        lines += [f"##contig=<ID={name},length={length}>" for name, length in lengths.items()]
        keys = {"GT": (1, "String"), "AD": ("R", "Integer"), "DP": (1, "Integer")}
        if sites.phase.any():
            keys["PS"] = 1, "Integer"
        for key, (number, kind) in keys.items():
            lines.append(f'##FORMAT=<ID={key},Number={number},Type={kind},Description="{key}">')
        columns = ["#CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO", "FORMAT"]
        lines.append("\t".join([*columns, *(names or [tube.name for tube in self.tubes])]))
        words = np.array(["0/0", "0/1", "1/1", "1|0", "0|1", "./."])
        calls = words[np.where(sites.phase > 0, 2 + sites.phase, sites.simple_calls())]
        values = calls, sites.ref_reads, sites.alt_reads, sites.phase_set
        reads, layout = zip(*(each.T.tolist() for each in values), strict=True), ":".join(keys)
        for chrom, position, ref, alt, row in zip(
            sites.chrom, sites.position, sites.ref, sites.alt, reads, strict=True
        ):
            cells = "\t".join(
                f"{call}:{r},{a}:{r + a}" + (f":{block}" if block else "")
                for call, r, a, block in zip(*row, strict=True)
            )
            lines.append(
                f"{CHROMOSOMES[chrom - 1]}\t{position}\t.\t{chr(ref)}\t{chr(alt)}\t.\tPASS\t.\t{layout}\t{cells}"
            )
        text = ("\n".join(lines) + "\n").encode()
        path.write_bytes(igzip.compress(text, mtime=0) if path.suffix == ".gz" else text)

    def write_sheet(self, path: Path) -> None:
        words = {True: "yes", False: "no", None: ""}
        rows = ["sample,role,sex,paternal_variant,maternal_variant,of_embryo,amplified"]
        for tube in self.tubes:
            sex = "" if tube.role == "embryo" else tube.sex
            stated = (words[tube.stated.get(parent)] for parent in PARENTS)
            rows.append(",".join([tube.name, tube.role, sex, *stated, tube.of_embryo, words[tube.amplified]]))
        path.write_text("\n".join(rows) + "\n", encoding="utf-8")


def _cell(call: str, ref: int, alt: int, block: int) -> str:
    cell = f"{call}:{ref},{alt}:{ref + alt}"
    return f"{cell}:{block}" if block else cell
