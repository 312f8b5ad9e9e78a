"""The samples of chosen records, as arrays: in full for the family model, or as dosages for scores."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from embryogui.compiled import compiled
from embryogui.errors import InputError
from embryogui.formats.letters import TAB, Bytes, code_of, find, helper
from embryogui.formats.vcf import cells, fields
from embryogui.formats.vcf.entries import allele_count
from embryogui.formats.vcf.scan import END, FORMAT, SAMPLES, Ints, Records
from embryogui.formats.vcf.text import Header
from embryogui.formats.words import Codes

Small = NDArray[np.int8]
Singles = NDArray[np.float32]
Rows = NDArray[np.int64]
# Depth is measured at each block's first entries, and then at one in this many.
_DEPTH_STEP = 64


class Calls(NamedTuple):
    """Arrays of [row, sample] for one chosen allele of each row. NaN is "not given".

    Of GT's ``ploidy`` alleles, ``copies`` are that allele, ``others`` are neither it nor REF, and ``uncalled``
    are a dot. ``phase`` is 1 or 2 where a phased heterozygote has it first or second. ``unsupported`` is
    ``cells.unsupported``. ``likelihoods`` [copies, row, sample] are as PL.
    """

    copies: Small
    ploidy: Small
    others: Small
    uncalled: Small
    phase: Small
    unsupported: Small
    phase_set: Ints
    ref_reads: Singles
    alt_reads: Singles
    depth: Singles
    likelihoods: Singles


class SampleParser:
    """Reads the distinct ``samples`` of a file with this header."""

    def __init__(self, path: Path, header: Header, samples: Sequence[str]) -> None:
        columns = {name: number for number, name in enumerate(header.samples)}
        if missing := [name for name in samples if name not in columns]:
            raise InputError(f"The sample “{missing[0]}” is missing from {path.name}.")
        self.count = len(samples)
        self._keys = fields.keys_of(header)
        self._slots = np.full(len(columns), -1, np.int64)
        self._slots[[columns[name] for name in samples]] = np.arange(len(samples))

    def _run(self, kernel: Any, records: Records, rows: Any, alleles: Any, *arrays: Any) -> None:
        chosen = np.asarray(rows, np.int64), np.asarray(alleles, np.int64)
        layout = np.empty(fields.MEANINGS, np.int64)
        bad = kernel(records.text, records.starts, *chosen, self._slots, self._keys, layout, *arrays)
        if bad >= 0:
            raise records.damaged(bad, len(self._slots))

    def calls(self, records: Records, rows: Any, alleles: Any) -> Calls:
        """``alleles`` gives each row's allele of interest: 1 for the first ALT."""
        shape = len(rows), self.count
        small, sets = np.zeros((6, *shape), np.int8), np.zeros(shape, np.int32)
        numbers = np.empty((6, *shape), np.float32)
        self._run(_calls, records, rows, alleles, small, sets, numbers)
        copies, ploidy, others, uncalled, phase, unsupported = small
        ref, alt, depth = numbers[:3]
        return Calls(copies, ploidy, others, uncalled, phase, unsupported, sets, ref, alt, depth, numbers[3:])

    def dosages(self, records: Records, rows: Any, alleles: Any) -> tuple[Singles, Small, Small, Any]:
        """[row, sample]: known copies of the allele, the ploidy, and the alleles that are uncalled. Last, each
        sample's [reads, sites] at some of the rows."""
        shape = len(rows), self.count
        dose, small = np.empty(shape, np.float32), np.empty((2, *shape), np.int8)
        depth = np.zeros((2, self.count))
        self._run(_dosages, records, rows, alleles, dose, small, depth)
        return dose, small[0], small[1], depth


@helper
def _follow_format(text: Bytes, starts: Ints, row: int, keys: Codes, layout: Rows, known: Any) -> Any:
    """Most records have the FORMAT of the one before, whose code is ``known``."""
    start, stop = starts[row, FORMAT], starts[row, SAMPLES] - 1
    code = code_of(text, start, stop)
    if code != known:
        cells.read_layout(text, start, stop, keys, layout)
    return code


@compiled(_nrt=False)
def _calls(
    text: Bytes,
    starts: Ints,
    rows: Rows,
    chosen: Rows,
    slots: Rows,
    keys: Codes,
    layout: Rows,
    small: Small,
    sets: Ints,
    numbers: Singles,
) -> int:
    """Fill the arrays; the result is the first record with the wrong number of samples, or -1."""
    known = np.uint64(1)
    for entry in range(len(rows)):
        row, allele = rows[entry], chosen[entry]
        known = _follow_format(text, starts, row, keys, layout, known)
        alleles, following, stop = allele_count(text, starts, row), starts[row, SAMPLES], starts[row, END] - 1
        for slot in slots:
            cell = following
            if cell > stop:
                return int(row)
            following = find(text, TAB, cell, stop) + 1
            if slot < 0:
                continue
            if layout[fields.FT] >= 0 and cells.failed(text, cell, layout):
                small[1, entry, slot] = small[3, entry, slot] = 2
                for number in range(len(numbers)):
                    numbers[number, entry, slot] = np.nan
                continue
            first, second, ploidy, phased = cells.genotype(text, cell, layout)
            copies = int(first == allele) + int(second == allele)
            small[0, entry, slot] = copies
            small[1, entry, slot] = ploidy
            small[2, entry, slot] = int(first > 0) + int(second > 0) - copies
            small[3, entry, slot] = ploidy - int(first >= 0) - int(second >= 0)
            if copies == 1 and ploidy == 2:
                block, haplotype = cells.phase_set(text, cell, layout)
                if haplotype or phased:
                    small[4, entry, slot] = 1 if (first == allele) == (haplotype != 2) else 2
                    sets[entry, slot] = block
                elif block and alleles == 2 and layout[fields.PGT] >= 0:
                    small[4, entry, slot] = cells.physical_phase(text, cell, layout)
                    sets[entry, slot] = block if small[4, entry, slot] else 0
            small[5, entry, slot] = copies == 0 and cells.unsupported(text, cell, layout, allele, alleles)
            ref, alt = cells.reads(text, cell, layout, allele, alleles)
            stated = cells.stated_depth(text, cell, layout)
            numbers[0, entry, slot] = ref
            numbers[1, entry, slot] = alt
            numbers[2, entry, slot] = stated if stated >= 0 else np.nan
            none, one, two = np.nan, np.nan, np.nan
            if not ref + alt > 0:
                none, one, two = cells.likelihoods(text, cell, layout, allele, alleles)
            numbers[3, entry, slot] = none
            numbers[4, entry, slot] = one
            numbers[5, entry, slot] = two
        if following <= stop:
            return int(row)
    return -1


@compiled(_nrt=False)
def _dosages(
    text: Bytes,
    starts: Ints,
    rows: Rows,
    chosen: Rows,
    slots: Rows,
    keys: Codes,
    layout: Rows,
    dose: Singles,
    small: Small,
    depth: NDArray[np.float64],
) -> int:
    """As ``_calls``. A reference call with no reads, or of quality 0, is uncalled, as is a failed FT."""
    known = np.uint64(1)
    for entry in range(len(rows)):
        row, allele = rows[entry], chosen[entry]
        known = _follow_format(text, starts, row, keys, layout, known)
        alleles, following, stop = allele_count(text, starts, row), starts[row, SAMPLES], starts[row, END] - 1
        imputed = max(layout[fields.DS], layout[fields.HDS], layout[fields.GP]) >= 0
        sampled = entry < _DEPTH_STEP or entry % _DEPTH_STEP == 0
        zeros = cells.may_hold_zero(text, following, stop)
        for slot in slots:
            cell = following
            if cell > stop:
                return int(row)
            following = find(text, TAB, cell, stop) + 1
            if slot < 0:
                continue
            first, second, ploidy, _ = cells.genotype(text, cell, layout)
            copies = float(int(first == allele) + int(second == allele))
            uncalled = ploidy - int(first >= 0) - int(second >= 0)
            if zeros and max(first, second) == 0:
                unread = cells.depth(text, cell, layout) == 0
                if unread or cells.unsupported(text, cell, layout, allele, alleles):
                    uncalled = ploidy
            if imputed:
                given, sets = cells.dosage(text, cell, layout, allele, alleles)
                if given >= 0:
                    copies, ploidy, uncalled = given, sets or ploidy, 0
            if layout[fields.FT] >= 0 and cells.failed(text, cell, layout):
                copies, uncalled = 0.0, ploidy
            seen = cells.depth(text, cell, layout) if sampled else 0.0
            if seen > 0:
                depth[0, slot] += seen
                depth[1, slot] += 1
            dose[entry, slot] = copies
            small[0, entry, slot] = ploidy
            small[1, entry, slot] = uncalled
        if following <= stop:
            return int(row)
    return -1
