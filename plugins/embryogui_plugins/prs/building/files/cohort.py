"""A cohort's genotypes, left on disk and read a few SNPs at a time."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from isal import isal_zlib
from numpy.typing import NDArray

from embryogui.case import Build
from embryogui.errors import InputError
from embryogui.formats import loci
from embryogui.genome import chromosome_number
from embryogui.progress import Progress
from embryogui_plugins.prs.scores.score import Codes, word_codes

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
        known = (effect != ord("0")) & (other != ord("0"))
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


def _variants(locus: Any, names: Sequence[str], effect: Sequence[str], other: Sequence[str]) -> Variants:
    words: dict[int, str] = {}
    codes = word_codes(names, words)
    # Codes forget letter case, and other programs match IDs exactly.
    words |= {
        code: name for code, name in zip(codes.tolist(), names, strict=True) if code and name[:2] != "rs"
    }
    return Variants(locus, codes, word_codes(effect, words), word_codes(other, words), words)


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
    from embryogui.formats import inspect

    summary = inspect(path)
    if not summary or summary.kind not in ("vcf", "bcf"):
        raise InputError(f"{path.name} is neither a PLINK .bed nor a VCF.")
    return Roster(
        path, summary.kind, np.array(summary.samples), np.array(summary.samples), None, summary.build
    )


def _plink(path: Path) -> Cohort:
    from bed_reader import open_bed

    for each in (path, path.with_suffix(".bim"), path.with_suffix(".fam")):
        if not each.is_file():
            raise InputError(f"{each} does not exist. A PLINK set needs its .bed, .bim and .fam together.")
    try:
        bed = open_bed(path, num_threads=1)
        people, snps = len(bed.iid), len(bed.sid)
    except (ValueError, IndexError, OSError) as error:
        raise InputError(f"{path.name} with its .bim and .fam is not a PLINK set: {error}") from None
    if not people or not snps or path.stat().st_size != 3 + snps * -(-people // 4):
        raise InputError(
            f"{path.name} does not hold the {people:,} people of its .fam and the {snps:,} SNPs of its .bim. "
            "One of the three is cut short, or from another set."
        )

    def fetch(rows: Index, columns: Index) -> Bytes:
        copies = bed.read(np.s_[columns, rows], dtype="int8", order="F").T
        # Missing is -127, whose sign bit spreads to make 255.
        return np.asarray((copies * np.int8(UNIT) | copies >> 7).view(np.uint8))

    names, which = np.unique(bed.chromosome, return_inverse=True)
    chrom = np.array([chromosome_number(name) for name in names])[which]
    locus = np.where((chrom > 0) & (bed.bp_position > 0), loci(chrom, bed.bp_position), 0)
    variants = _variants(locus, bed.sid.tolist(), bed.allele_1.tolist(), bed.allele_2.tolist())
    cm = bed.cm_position if bed.cm_position.any() else None
    return Cohort(path, "plink", bed.iid, bed.fid, bed.pheno, None, variants, cm, fetch, np.arange(people))


def _vcf(roster: Roster, progress: Progress) -> Cohort:
    """Each ALT is a variant. The dosages (DS, or else GT) are kept compressed in memory, never on disk."""
    from embryogui.formats import bcf_blocks
    from embryogui.formats.vcf import scan as vcf_scan
    from embryogui.formats.vcf import text as vcf_text

    path, binary, people = roster.path, roster.kind == "bcf", np.arange(len(roster))
    places, texts = [], []
    packed: list[bytes] = []
    for block in bcf_blocks(path) if binary else vcf_text.blocks(path, None, progress):
        progress.check()
        records, rows, alleles = vcf_scan.scan(block, path.name), [], []
        for row in np.flatnonzero(records.chrom > 0).tolist():
            name, ref, alts, assessment = (
                records.field(row, each)
                for each in (vcf_scan.ID, vcf_scan.REF, vcf_scan.ALT, vcf_scan.FILTER)
            )
            for number, alt in enumerate(alts.split(","), 1):
                if alt.isalpha() and (
                    assessment == "." or assessment.startswith(("PASS", "GENOTYPED", "IMPUTED"))
                ):
                    rows.append(row)
                    alleles.append(number)
                    texts.append((name, alt, ref))
        calls = records.calls(np.array(rows, int), np.array(alleles, int), people, len(people))
        dosage = np.where(calls.ploidy > 0, calls.copies, np.float32(np.nan))
        dosage = np.where(np.isnan(calls.dosage), dosage, calls.dosage.clip(0, 2))
        codes = np.nan_to_num(np.rint(dosage * UNIT), nan=MISSING).astype(np.uint8)
        packed.append(isal_zlib.compress(codes.tobytes(), 1))
        places.append(loci(records.chrom[rows], records.position[rows]))
    firsts = np.cumsum([0, *map(len, places)])

    def fetch(rows: Index, columns: Index) -> Bytes:
        found, blocks = (
            np.empty((len(rows), len(columns)), np.uint8),
            np.searchsorted(firsts, rows, "right") - 1,
        )
        for block in np.unique(blocks).tolist():
            codes = np.frombuffer(isal_zlib.decompress(packed[block]), np.uint8).reshape(-1, len(people))
            found[blocks == block] = codes[rows[blocks == block] - firsts[block]].take(columns, 1)
        return found

    if not texts:
        raise InputError(f"{path.name} has no variants that passed its filters.")
    variants = _variants(np.concatenate(places), *zip(*texts, strict=True))
    return Cohort(**vars(roster), variants=variants, centimorgans=None, fetch=fetch, people=people)
