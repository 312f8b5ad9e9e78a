"""Copies of each allele in each sample, from a VCF or BCF, as a stream: what scores are made from."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from embryogui.compiled import compiled
from embryogui.formats.letters import TAB, Bytes, find
from embryogui.formats.vcf.entries import Entries, entries_of
from embryogui.formats.vcf.fields import is_imputed
from embryogui.formats.vcf.samples import SampleParser
from embryogui.formats.vcf.scan import ALT, END, ID, REF, SAMPLES, Ints, Records, header_of, scan_file
from embryogui.formats.vcf.wanted import Wanted
from embryogui.formats.words import Codes, is_rsid
from embryogui.genome.alleles import REPEAT_REACH
from embryogui.progress import Progress

# A smaller file is read through sooner than an index is followed.
_WORTH_AN_INDEX = 20_000_000
_ZERO, _PHASE_MARKS = ord("0"), (ord("/"), ord("|"))


class Dosages(NamedTuple):
    """One entry for each ALT, as in ``vcf.entries``. With no ALT (0) it is a reference call, up to ``end``.

    ``dose`` [entry, sample] is the copies of ALT, NaN where uncalled; ``ploidy`` is 1 or 2.
    """

    locus: NDArray[np.int64]
    end: NDArray[np.int64]
    name: Codes
    ref: Codes
    alt: Codes
    failed: NDArray[np.bool_]
    dose: NDArray[np.float32]
    ploidy: NDArray[np.int8]

    @classmethod
    def called(
        cls, locus: NDArray[np.int64], name: Codes, ref: Codes, alt: Codes, dose: NDArray[np.float32]
    ) -> Dosages:
        """Diploid calls that passed."""
        return cls(
            locus, locus, name, ref, alt, np.zeros(len(locus), bool), dose, np.full(dose.shape, 2, np.int8)
        )

    def part(self, which: Any) -> Dosages:
        return Dosages(*(array[which] for array in self))


# The arrays of Dosages, then the entries' ``whole``, each sample's uncalled alleles, and ``_leading``.
_Raw = list[NDArray[Any]]


class VcfDosages:
    """Streams one file. ``words`` gains the spellings of long alleles, and ``depth`` each sample's [reads, sites]
    over some of its calls. For the entries at the loci ``phased_at``, ``phases`` [locus, ref, alt][sample]
    gains the block and the haplotype of a single copy."""

    def __init__(
        self, path: Path, samples: Sequence[str], phased_at: NDArray[np.int64] | None = None
    ) -> None:
        header = header_of(path)
        self.path = path
        self.imputed = is_imputed(header)
        self.words: dict[int, str] = {}
        self.depth = np.zeros((2, len(samples)))
        self.phases: dict[tuple[int, int, int], dict[int, tuple[int, int | str]]] = {}
        self._phased_at = np.unique(phased_at) if phased_at is not None else np.zeros(0, np.int64)
        self._parser = SampleParser(path, header, samples)
        columns = {name: number for number, name in enumerate(header.samples)}
        self._columns = [columns[name] for name in samples]
        self._width = len(header.samples)

    def chunks(self, wanted: Wanted | None, progress: Progress) -> Iterator[Dosages]:
        """No locus is parted between two chunks. With no filter, ``words`` gains the spellings of IDs too."""
        regions = wanted.regions if wanted and self.path.stat().st_size > _WORTH_AN_INDEX else None
        held: _Raw = []
        for raw, depth in scan_file(
            self.path, regions, progress, lambda records: self._read(records, wanted)
        ):
            self.depth += depth
            if not len(raw[0]):
                continue
            if held:
                raw = [np.concatenate(pair) for pair in zip(held, raw, strict=True)]
            # The parts of a long allele may lie beyond the start of the next block's first records.
            last = raw[0][-1]
            if (np.diff(raw[0]) < 0).any():
                order = np.lexsort((raw[0], np.abs(raw[0] - last) <= REPEAT_REACH))
                raw = [array[order] for array in raw]
            edge = len(raw[0]) - np.count_nonzero(np.abs(raw[0] - last) <= REPEAT_REACH)
            held = [array[edge:] for array in raw]
            if edge:
                yield _settled([array[:edge] for array in raw])
        if held:
            yield _settled(held)

    def _read(self, records: Records, wanted: Wanted | None) -> tuple[_Raw, NDArray[np.float64]]:
        rows = wanted.rows(records) if wanted else np.flatnonzero(records.chrom > 0)
        entries = entries_of(records, rows, self.words)
        dose, ploidy, uncalled, depth = self._parser.dosages(records, entries.row, entries.allele)
        if not entries.sure.all():
            dose[~entries.sure[:, None] & (dose > 0)] = np.nan
        if wanted is None:
            # Codes forget letter case, and other programs match IDs exactly.
            for row, code in zip(entries.row.tolist(), entries.name.tolist(), strict=True):
                if code and not is_rsid(name := records.field(row, ID)):
                    self.words[code] = name
        if len(self._phased_at):
            nearest = self._phased_at.take(self._phased_at.searchsorted(entries.locus), mode="clip")
            self._note_phases(records, entries.part((nearest == entries.locus) & (entries.alt > 0)))
        fixed = entries.locus, entries.end, entries.name, entries.ref, entries.alt, entries.failed
        return [*fixed, dose, ploidy, entries.whole, uncalled, self._leading(records, entries)], depth

    def _note_phases(self, records: Records, entries: Entries) -> None:
        """An unphased call is a block of its own, in which each ALT is a haplotype."""
        calls = self._parser.calls(records, entries.row, entries.allele)
        for entry, row in enumerate(entries.row.tolist()):
            alt = records.field(row, ALT).split(",")[entries.allele[entry] - 1]
            unphased = -int(records.position[row]), f"{records.field(row, REF)}>{alt}"
            blocks, haplotypes = calls.phase_set[entry].tolist(), calls.phase[entry].tolist()
            key = int(entries.locus[entry]), int(entries.ref[entry]), int(entries.alt[entry])
            self.phases.setdefault(key, {}).update(
                {
                    sample: (blocks[sample], haplotypes[sample]) if haplotypes[sample] else unphased
                    for sample in np.flatnonzero(calls.copies[entry] == 1).tolist()
                }
            )

    def _leading(self, records: Records, entries: Entries) -> NDArray[np.uint8]:
        """For each entry, a bit a sample: whether GT starts with the allele, which tells 1/0 from 0/1. It is
        read only where another record may share the locus: here, or in the block before or after."""
        leading = np.zeros((len(entries.row), (len(self._columns) + 7) // 8), np.uint8)
        if len(leading):
            shared = np.diff(entries.locus, prepend=entries.locus[0], append=entries.locus[-1]) == 0
            which = np.flatnonzero(shared[1:] | shared[:-1])
            rows, alleles = entries.row[which], entries.allele[which]
            found = _starts_with(records.text, records.starts, rows, alleles, self._width)
            leading[which] = np.packbits(found[:, self._columns], axis=1)
        return leading


@compiled()
def _starts_with(
    text: Bytes, starts: Ints, rows: NDArray[np.int64], alleles: NDArray[np.int64], width: int
) -> NDArray[np.bool_]:
    found = np.zeros((len(rows), width), np.bool_)
    for number, row in enumerate(rows):
        cell, stop = starts[row, SAMPLES], starts[row, END] - 1
        for column in range(width):
            if cell < stop:
                first = cell + (text[cell] in _PHASE_MARKS)
                found[number, column] = text[first] == _ZERO + alleles[number]
                cell = find(text, TAB, cell, stop) + 1
    return found


def _repeats(
    rows: NDArray[np.intp],
    again: NDArray[np.bool_],
    dose: NDArray[np.float32],
    uncalled: NDArray[Any],
    leading: NDArray[np.uint8],
) -> NDArray[np.bool_]:
    """Which ``rows`` only repeat an earlier record. ``again`` marks those spelled as the one before.

    Records with other genotypes are parts of different alleles, and add up. But one copy in each is two only
    as 1/0 and 0/1: otherwise it may be one copy written twice, and its ``dose`` becomes NaN.
    """
    repeated = np.zeros(len(rows), bool)
    earlier: list[int] = []
    for place in np.flatnonzero(again).tolist():
        if not again[place - 1]:
            earlier = [rows[place - 1]]
        row = rows[place]
        repeated[place] = any(
            all(np.array_equal(each[row], each[other], equal_nan=True) for each in (dose, uncalled, leading))
            for other in earlier
        )
        if not repeated[place]:
            for other in earlier:
                both = (np.rint(dose[row]) == 1) & (np.rint(dose[other]) == 1)
                apart = np.unpackbits(leading[row] ^ leading[other], count=len(both))
                dose[row, both & (apart == 0)] = np.nan
            earlier.append(row)
    return repeated


def _settled(raw: _Raw) -> Dosages:
    """Each allele once, with the copies from all its spellings, and NaN where an uncalled allele may be one more."""
    sites, (whole, uncalled, leading) = Dosages(*raw[:-3]), raw[-3:]
    shared = np.diff(sites.locus) == 0
    if not shared.any():
        if uncalled.any():
            sites.dose[uncalled > 0] = np.nan
        return sites
    rows = np.flatnonzero(np.append(shared, False) | np.append(False, shared))
    keys = sites.failed, sites.alt, sites.ref, sites.locus
    rows = rows[np.lexsort((whole[rows], *(key[rows] for key in keys)))]
    new_allele = np.append(True, np.any([np.diff(key[rows]) != 0 for key in keys], axis=0))
    again = ~new_allele & np.append(False, np.diff(whole[rows]) == 0)
    repeated = _repeats(rows, again, sites.dose, uncalled, leading)
    keep = np.ones(len(whole), bool)
    keep[rows[~new_allele]] = False
    rows, new_allele = rows[~repeated], new_allele[~repeated]

    starts = np.flatnonzero(new_allele)
    first = rows[starts]
    sites.dose[first] = np.minimum(np.add.reduceat(sites.dose[rows], starts), sites.ploidy[first])
    uncalled[first] = np.minimum.reduceat(uncalled[rows], starts)
    # Splitting 1/2 may write 1/. and ./1. An allele that is called in another record is no longer in doubt.
    new_locus = np.append(True, np.diff(sites.locus[first]) != 0)
    called = np.add.reduceat(np.nan_to_num(sites.dose[first]), np.flatnonzero(new_locus))[
        new_locus.cumsum() - 1
    ]
    uncalled[first] *= called - sites.dose[first] != uncalled[first]
    sites.dose[uncalled > 0] = np.nan
    return sites if keep.all() else sites.part(keep)
