"""Reading a VCF, gVCF or BCF into genotypes: its SNVs as markers, and the reads of named variants."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from embryogui.errors import InputError
from embryogui.formats.fasta import open_fasta
from embryogui.formats.genotypes import NO_CALL, UNLISTED, Genotypes, Target, loci, within
from embryogui.formats.vcf.entries import entries_of
from embryogui.formats.vcf.evidence import evidence
from embryogui.formats.vcf.fields import is_phased_by_a_panel
from embryogui.formats.vcf.markers import candidates, one_for_each_locus
from embryogui.formats.vcf.samples import SampleParser
from embryogui.formats.vcf.scan import Records, header_of, scan, scan_file
from embryogui.formats.vcf.targets import read_target
from embryogui.genome.alleles import REPEAT_REACH
from embryogui.genome.builds import CHROMOSOME_NUMBERS, Region
from embryogui.progress import Progress

# Several for every base within reach of a variant.
MAX_NEAR_RECORDS = 2000
# A sample has been filled in with reference calls where this share of its other calls have reads.
_MOSTLY_READ = 0.9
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


class _Block(NamedTuple):
    """What is kept of a block of text. ``near`` has the lines around each target."""

    sites: Genotypes
    copies: NDArray[np.int8]
    reference: Genotypes
    ends: NDArray[np.int64]
    near: list[list[bytes]]


def read_vcf(
    path: Path,
    samples: Sequence[str],
    regions: Sequence[Region] | None = None,
    targets: Sequence[Target] = (),
    progress: Progress | None = None,
    fasta: Path | None = None,
) -> VcfContents:
    """Read distinct ``samples`` in the regions, or everywhere. A record that failed a FILTER is no marker."""
    header = header_of(path)
    parser = SampleParser(path, header, samples)
    work = partial(_read_block, parser=parser, regions=regions, targets=targets)
    found = [block for block in scan_file(path, regions, progress or Progress(), work) if block]
    nothing = _Block(
        Genotypes.empty(len(samples)),
        np.zeros((len(samples), 0), np.int8),
        Genotypes.empty(len(samples)),
        np.zeros(0, np.int64),
        [[] for _ in targets],
    )
    sites, copies, reference, ends, near = zip(nothing, *found, strict=True)
    listed = one_for_each_locus(Genotypes.in_turn(sites), np.concatenate(copies, axis=1))
    unsorted = Genotypes.in_turn(reference)
    order = np.unique(unsorted.locus, return_index=True)[1]

    direct = Genotypes.empty(len(samples), [loci(CHROMOSOME_NUMBERS[t.chrom], t.position) for t in targets])
    for number, target in enumerate(targets):
        lines = dict.fromkeys(line for each in near for line in each[number])
        if len(lines) > MAX_NEAR_RECORDS:
            raise _crowded(path.name, target)
        fetch = partial(open_fasta(fasta, header.build).sequence, target.chrom) if fasta else None
        own = read_target(scan(b"".join(lines), path.name), target, parser, fetch)
        direct.put(range(len(samples)), [number], own)
    _mark_filled_in(listed, direct)
    if is_phased_by_a_panel(header):
        listed.phase_set[:] = direct.phase_set[:] = 0

    called_reference = (listed.simple_calls() == 0).mean() > 0.02 if len(listed) else False
    only = (
        len(header.samples) == 1 and not (called_reference or len(order)) and len(listed) >= _ENOUGH_TO_TELL
    )
    return VcfContents(listed, unsorted.sites(order), np.concatenate(ends)[order], only, direct)


def _read_block(
    records: Records, parser: SampleParser, regions: Sequence[Region] | None, targets: Sequence[Target]
) -> _Block | None:
    locus, last = records.locus, records.last_locus
    wanted = records.chrom > 0 if regions is None else within(locus, regions, last)
    near = []
    for target in targets:
        at = loci(CHROMOSOME_NUMBERS[target.chrom], target.position)
        rows = np.flatnonzero((locus <= at + len(target.ref) + REPEAT_REACH) & (last >= at - REPEAT_REACH))
        if len(rows) > MAX_NEAR_RECORDS:
            raise _crowded(records.name, target)
        near.append([records.line(row) for row in rows.tolist()])
    if not wanted.any() and not any(near):
        return None
    entries = entries_of(records, np.flatnonzero(wanted), {})
    blocks = entries.part(entries.alt == 0)
    reference = evidence(parser.calls(records, blocks.row, blocks.allele), blocks.locus)
    return _Block(*candidates(records, entries, parser), reference, blocks.end, near)


def _crowded(name: str, target: Target) -> InputError:
    return InputError(
        f"{name} has over {MAX_NEAR_RECORDS:,} records within {REPEAT_REACH} bases of "
        f"{target.chrom}:{target.position:,}, which is the limit. It repeats itself: export it again."
    )


def _mark_filled_in(listed: Genotypes, direct: Genotypes) -> None:
    """Merging files of variants alone may write 0/0, with no reads, wherever a sample's file had no record."""
    with_reads = (listed.alt_reads > 0).sum(axis=1)
    filled = with_reads > _MOSTLY_READ * (with_reads + (listed.call > 0).sum(axis=1))
    for sites in (listed, direct):
        sites.call[filled[:, None] & (sites.call == 0)] = UNLISTED
