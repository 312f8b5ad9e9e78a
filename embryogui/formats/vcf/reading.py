"""Reading a VCF, gVCF or BCF into genotypes: its SNVs as markers, and the reads of named variants."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from embryogui.errors import InputError
from embryogui.formats import htslib
from embryogui.formats.genotypes import MAX_READS, NO_CALL, UNLISTED, Genotypes, Target, loci, within
from embryogui.formats.vcf import text as vcf_text
from embryogui.formats.vcf.scan import ALT, FILTER, REF, Calls, Records, scan
from embryogui.genome.builds import CHROMOSOME_NUMBERS, Region
from embryogui.progress import Progress
from embryogui.streams import first_bytes

_IS_BASE = np.isin(np.arange(256), list(b"ACGT"))
# How far another spelling of an indel may lie from the stated one, in a repeat.
_INDEL_REACH = 50
# A file that lists this many sites and never calls its one sample reference lists variants only.
_ENOUGH_TO_TELL = 10


@dataclass(frozen=True)
class VcfContents:
    """``reference`` holds the records with no ALT, which reach to ``reference_ends``: a gVCF's blocks."""

    sites: Genotypes
    reference: Genotypes
    reference_ends: NDArray[np.int64]
    variants_only: bool
    targets: Genotypes

    def at(self, locus: NDArray[np.int64], alt: NDArray[np.uint8]) -> Genotypes:
        """The samples' data at the sites of a whole family, which other files may have contributed."""
        rows = range(len(self.sites.call))
        found = Genotypes.empty(len(rows), locus)
        if self.variants_only:
            found.call[:] = UNLISTED
        if len(self.reference):
            block = np.searchsorted(self.reference.locus, locus, "right") - 1
            covered = (block >= 0) & (self.reference_ends[block] >= locus)
            found.put(rows, covered, self.reference.sites(block[covered]))
        _, theirs, mine = np.intersect1d(locus, self.sites.locus, True, return_indices=True)
        same = alt[theirs] == self.sites.alt[mine]
        found.put(rows, theirs[same], self.sites.sites(mine[same]))
        found.call[:, theirs[~same]] = NO_CALL
        return found


def read_vcf(
    path: Path,
    samples: Sequence[str],
    regions: Sequence[Region] | None = None,
    targets: Sequence[Target] = (),
    progress: Progress | None = None,
) -> VcfContents:
    """Read distinct ``samples`` in the regions, or everywhere. A record that failed a FILTER is no marker."""
    progress = progress or Progress()
    binary = first_bytes(path).startswith(b"BCF")
    header = htslib.bcf_header(path) if binary else vcf_text.read_header(path)
    if missing := [name for name in samples if name not in header.samples]:
        raise InputError(f"The sample “{missing[0]}” is missing from {path.name}.")
    columns = np.array([header.samples.index(name) for name in samples])

    def parse(records: Records, rows: Any, allele: int = 1) -> Genotypes:
        calls = records.calls(rows, np.full(len(rows), allele), columns, len(header.samples))
        return _genotypes(records, rows, calls)

    sites, reference = [Genotypes.empty(len(samples))], [Genotypes.empty(len(samples))]
    ends: dict[int, int] = {}
    direct = Genotypes.empty(len(samples), [loci(CHROMOSOME_NUMBERS[t.chrom], t.position) for t in targets])
    best = [0] * len(targets)
    for block in htslib.bcf_blocks(path, regions) if binary else vcf_text.blocks(path, regions, progress):
        progress.check()
        records = scan(block, path.name)
        locus = loci(records.chrom, records.position)
        snv, no_alt = _kinds(records)
        last = locus.copy()
        last[no_alt] = loci(records.chrom[no_alt], records.ends(np.flatnonzero(no_alt)))
        wanted = records.chrom > 0 if regions is None else within(locus, regions, last)
        sites.append(parse(records, np.flatnonzero(wanted & snv)))
        reference.append(parse(records, rows := np.flatnonzero(wanted & no_alt), 1))
        ends.update(zip(locus[rows].tolist(), last[rows].tolist(), strict=True))
        for number, (target, at) in enumerate(zip(targets, direct.locus, strict=True)):
            for row in np.flatnonzero((locus <= at + _INDEL_REACH) & (last >= at - _INDEL_REACH)).tolist():
                rank, allele = _match(
                    records, row, target, bool(no_alt[row] and locus[row] <= at <= last[row])
                )
                if rank > best[number]:
                    best[number] = rank
                    found = parse(records, [row], allele) if allele else Genotypes.empty(len(samples), [at])
                    direct.put(range(len(samples)), [number], found)
    listed, blocks = Genotypes.joined(sites), Genotypes.joined(reference)
    listed = replace(listed, ref=listed.ref & np.uint8(0xDF), alt=listed.alt & np.uint8(0xDF))
    called_reference = (listed.simple_calls() == 0).mean() > 0.02 if len(listed) else False
    only = (
        len(header.samples) == 1 and not (called_reference or len(blocks)) and len(listed) >= _ENOUGH_TO_TELL
    )
    return VcfContents(
        listed, blocks, np.array([ends[at] for at in blocks.locus.tolist()], np.int64), only, direct
    )


def _kinds(records: Records) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Which records are SNVs that passed their filters, and which have no ALT (".", <NON_REF> or <*>)."""
    text, starts = records.text, records.starts
    ref, alt, verdict = starts[:, REF], starts[:, ALT], starts[:, FILTER]
    one_base = _IS_BASE[text[ref] & 0xDF] & (alt - ref == 2)
    first_alt = _IS_BASE[text[alt] & 0xDF] & ((text[alt + 1] == ord("\t")) | (text[alt + 1] == ord(",")))
    passed = (text[verdict] == ord(".")) | ((text[verdict] == ord("P")) & (text[verdict + 4] == ord("\t")))
    # DeepVariant marks confident reference calls RefCall.
    passed |= (text[verdict] == ord("R")) & (text[verdict + 3] == ord("C"))
    symbolic = (text[alt] == ord("<")) & ((text[alt + 1] == ord("N")) | (text[alt + 1] == ord("*")))
    return one_base & first_alt & passed, symbolic | (text[alt] == ord("."))


def _genotypes(records: Records, rows: Any, calls: Calls) -> Genotypes:
    """Reads where the file gives them, else the reads that its likelihoods amount to, else its calls."""
    ref, alt = calls.ref_reads.astype(float), calls.alt_reads.astype(float)
    call = np.where(
        (calls.ploidy > 0) & (calls.others == 0), 2 * calls.copies // np.maximum(calls.ploidy, 1), NO_CALL
    )
    # Some callers zero AD in a reference call and keep the depth in DP; a gVCF's blocks have only that.
    by_depth = (call == 0) & (calls.depth >= 0) & (ref + np.maximum(alt, 0) <= 0)
    by_depth &= (ref == 0) | ~(calls.likelihoods[..., 2] >= 0) | (calls.likelihoods[..., 0] == 0)
    ref, alt = np.where(by_depth, calls.depth, ref), np.where(by_depth, 0, alt)
    if (lacking := (ref < 0) & ~np.isnan(calls.likelihoods).any(axis=2)).any():
        ref[lacking], alt[lacking] = _reads_from_likelihoods(calls.likelihoods[lacking])
    call[(ref >= 0) | (calls.depth == 0)] = NO_CALL
    ref, alt = np.maximum(ref, 0), np.maximum(alt, 0)
    scale = MAX_READS / np.maximum(ref + alt, MAX_READS)
    starts = records.starts[rows]
    return Genotypes(
        loci(records.chrom[rows], records.position[rows]),
        records.text[starts[:, REF]],
        records.text[starts[:, ALT]],
        (ref * scale).T.astype(np.int16),
        (alt * scale).T.astype(np.int16),
        call.T.astype(np.int8),
        calls.phase.T,
    )


def _reads_from_likelihoods(pl: NDArray[np.float32]) -> tuple[NDArray[Any], NDArray[Any]]:
    """With r and a reads of quality 30, PL is (30a, 3(r + a), 30r) less its minimum: solve for r and a."""
    against_ref, against_alt = pl[:, 0] - pl[:, 1], pl[:, 2] - pl[:, 1]
    ref, alt = (27 * against_alt + 3 * against_ref) / 720, (27 * against_ref + 3 * against_alt) / 720
    # The best homozygote's margin over the heterozygote is 3 a read, whatever the reads' quality.
    clean_ref, clean_alt = (against_ref < 0) & (alt < 0.5), (against_alt < 0) & (ref < 0.5)
    ref = np.where(clean_ref, -against_ref / 3, np.where(clean_alt, 0, ref))
    alt = np.where(clean_alt, -against_alt / 3, np.where(clean_ref, 0, alt))
    heterozygous = (against_ref > 0) & (against_alt > 0)
    return np.maximum(ref.round(), heterozygous), np.maximum(alt.round(), heterozygous)


def _trimmed(position: int, ref: str, alt: str) -> tuple[int, str, str]:
    while ref and alt and ref[-1] == alt[-1]:
        ref, alt = ref[:-1], alt[:-1]
    while ref and alt and ref[0] == alt[0]:
        position, ref, alt = position + 1, ref[1:], alt[1:]
    return position, ref, alt


def _match(records: Records, row: int, target: Target, covers: bool) -> tuple[int, int]:
    """How well a record speaks for the target (0 is not at all), and by which allele (0 for no data)."""
    position, ref = int(records.position[row]), records.field(row, REF).upper()
    alts = records.field(row, ALT).upper().split(",")
    if position == target.position and ref[0] not in (target.ref[0], "N"):
        raise InputError(
            f"{records.name} has {ref[0]} as the reference base at {target.chrom}:{position:,}, but the "
            f"variant is given as {target.ref}>{target.alt}. Check its position, its genome build, and that "
            "the alleles are those of the genome's forward strand."
        )
    wanted = _trimmed(*target[1:])
    for allele, alt in enumerate(alts, 1):
        if _trimmed(position, ref, alt) == wanted:
            return 3, allele
    change = len(target.alt) - len(target.ref)
    if any(alt.isalpha() and (len(alt) != len(ref) if change else len(ref) > 1) for alt in alts):
        # This may be the same variant spelled another way, so nearby reference calls cannot speak against it.
        return (2 if change or position <= target.position < position + len(ref) else 0), 0
    return (1 if covers or (position == target.position and not change) else 0), len(alts) + 1
