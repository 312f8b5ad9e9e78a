"""A cohort's genotypes, left on disk and read a few SNPs at a time."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from isal import isal_zlib
from numpy.typing import NDArray

from embryogui.case import Build
from embryogui.errors import InputError
from embryogui.formats import Plink, inspect, is_plink, spelled
from embryogui.progress import Progress
from embryogui_plugins.prs.scores.score import Codes

Bytes = NDArray[np.uint8]
Singles = NDArray[np.float32]
Index = NDArray[np.intp]

# A dosage is held in one byte, in hundredths of an allele.
UNIT, MISSING = 100, 255
_CHUNK = 1 << 21


@dataclass(frozen=True)
class Variants:
    """``locus`` is 0 where there is no position. Names and alleles are word codes, spelled by ``words``."""

    locus: NDArray[np.int64]
    name: Codes
    effect: Codes
    other: Codes
    words: dict[int, str]

    def __len__(self) -> int:
        return len(self.locus)

    def at(self, rows: Any) -> Variants:
        return Variants(self.locus[rows], self.name[rows], self.effect[rows], self.other[rows], self.words)


@dataclass(frozen=True)
class Roster:
    """The people of a genotype file. ``status`` is the sixth column of a .fam."""

    path: Path
    kind: str
    samples: NDArray[np.str_]
    families: NDArray[np.str_]
    status: NDArray[np.str_] | None
    build: Build | None

    def __len__(self) -> int:
        return len(self.samples)


@dataclass(frozen=True)
class Cohort(Roster):
    """``fetch(snps, people)`` gives [SNP, person] dosages of the effect allele; ``people`` are its columns."""

    variants: Variants
    centimorgans: Singles | None
    fetch: Callable[[Index, Index], Bytes]
    people: Index

    def of_people(self, which: Any) -> Cohort:
        return replace(
            self,
            samples=self.samples[which],
            families=self.families[which],
            status=None if self.status is None else self.status[which],
            people=self.people[which],
        )

    def at_most(self, count: int) -> Cohort:
        """People spread evenly through the file."""
        return self.of_people(np.linspace(0, len(self) - 1, min(count, len(self))).round().astype(int))

    def autosomal(self) -> Index:
        """The SNPs that can be built on, in the genome's order."""
        order = np.argsort(self.variants.locus, kind="stable")
        chrom, effect, other = self.variants.locus >> 32, self.variants.effect, self.variants.other
        known = (effect != 0) & (other != 0)
        return np.asarray(order[((chrom >= 1) & (chrom <= 22) & known)[order]])

    def chunks(self, snps: Index) -> Iterator[tuple[slice, Bytes]]:
        """A few megabytes at a time, with each missing dosage set to its SNP's mean."""
        size = max(8, _CHUNK // len(self))
        for start in range(0, len(snps), size):
            codes = self.fetch(snps[start : start + size], self.people)
            for row in np.flatnonzero(codes.max(axis=1) == MISSING):
                lacking = codes[row] == MISSING
                codes[row, lacking] = 0 if lacking.all() else round(codes[row, ~lacking].mean())
            yield slice(start, start + len(codes)), codes

    def read(self, snps: Index, progress: Progress) -> Bytes:
        codes = np.empty((len(snps), len(self)), np.uint8)
        for rows, chunk in self.chunks(snps):
            progress.check()
            codes[rows] = chunk
        return codes

    def sums(self, snps: Index, weights: NDArray[Any], progress: Progress) -> NDArray[np.float64]:
        """[..., person]: the scores for weights [..., SNP]."""
        total = np.zeros((*weights.shape[:-1], len(self)))
        used = np.flatnonzero(weights.any(axis=tuple(range(weights.ndim - 1))))
        for rows, codes in self.chunks(snps[used]):
            progress.check()
            total += weights[..., used[rows]].astype(np.float32) @ codes.astype(np.float32)
        return total / UNIT


def _bed(path: Path) -> Path | None:
    """A PLINK set goes by any of its three files, or by its stem."""
    stem = path.with_suffix("") if path.suffix in (".bed", ".bim", ".fam") else path
    return (
        Path(f"{stem}.bed") if stem != path or (not path.exists() and Path(f"{stem}.bed").exists()) else None
    )


def open_cohort(path: Path, progress: Progress) -> Cohort:
    return _plink(bed) if (bed := _bed(path)) else _vcf(open_roster(path), progress)


def open_roster(path: Path) -> Roster:
    if bed := _bed(path):
        return _plink(bed)
    if is_plink(path):
        return _plink(path)
    summary = inspect(path)
    if not summary or summary.kind not in ("vcf", "bcf"):
        raise InputError(f"{path.name} is neither a PLINK .bed nor a VCF.")
    return Roster(
        path, summary.kind, np.array(summary.samples), np.array(summary.samples), None, summary.build
    )


def _plink(path: Path) -> Cohort:
    files = Plink(path)
    listed = files.variants

    def fetch(rows: Index, columns: Index) -> Bytes:
        copies = files.copies(rows, columns)
        # Missing is -127, whose sign bit spreads to make 255.
        return np.asarray((copies * np.int8(UNIT) | copies >> 7).view(np.uint8))

    variants = Variants(
        listed.locus, listed.name, listed.counted, listed.other, listed.words | files.spelled_names()
    )
    cm = listed.centimorgans if listed.centimorgans.any() else None
    ids, families, status = np.array(files.ids), np.array(files.families), np.array(files.status)
    return Cohort(path, "plink", ids, families, status, None, variants, cm, fetch, np.arange(len(ids)))


def _vcf(roster: Roster, progress: Progress) -> Cohort:
    """Each ALT is a variant. The dosages are kept compressed in memory, never on disk."""
    from embryogui.formats import VcfDosages

    path, people = roster.path, np.arange(len(roster))
    vcf = VcfDosages(path, roster.samples.tolist())
    listed, packed = [], []
    for chunk in vcf.chunks(None, progress):
        alts = [code for code in np.unique(chunk.alt).tolist() if spelled(code, vcf.words).isalpha()]
        sites = chunk.part(~chunk.failed & np.isin(chunk.alt, np.array(alts, np.uint64)))
        codes = np.nan_to_num(np.rint(sites.dose.clip(0, 2) * UNIT), nan=MISSING).astype(np.uint8)
        packed.append(isal_zlib.compress(codes.tobytes(), 1))
        listed.append((sites.locus, sites.name, sites.alt, sites.ref))
    firsts = np.cumsum([0, *(len(each[0]) for each in listed)])

    def fetch(rows: Index, columns: Index) -> Bytes:
        found, blocks = (
            np.empty((len(rows), len(columns)), np.uint8),
            np.searchsorted(firsts, rows, "right") - 1,
        )
        for block in np.unique(blocks).tolist():
            codes = np.frombuffer(isal_zlib.decompress(packed[block]), np.uint8).reshape(-1, len(people))
            found[blocks == block] = codes[rows[blocks == block] - firsts[block]].take(columns, 1)
        return found

    if not firsts[-1]:
        raise InputError(f"{path.name} has no variants that passed its filters.")
    locus, name, effect, other = map(np.concatenate, zip(*listed, strict=True))
    variants = Variants(locus, name, effect, other, vcf.words)
    return Cohort(**vars(roster), variants=variants, centimorgans=None, fetch=fetch, people=people)
