"""Choosing, among millions of records, those that some score wants."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from embryogui.case.conditions import CHROMOSOMES
from embryogui.compiled import compiled
from embryogui.formats.letters import Bytes, code_of, helper
from embryogui.formats.vcf.scan import ALT, ID, QUAL, REF, Ints, Records, last_position
from embryogui.formats.words import Codes
from embryogui.genome.alleles import REPEAT_REACH
from embryogui.genome.builds import Region, X

_BITS = 1 << 28
_FEW_FOR_AN_INDEX = 1000
# A record that spans more bases than this is taken without looking at each.
_LONG = 64
# Stretches of 2⁷ bp stand for "near an indel", under keys that no locus has.
_STRETCH_BITS = 7
_STRETCH_MARK = 1 << 40


class Wanted:
    """A filter on loci and IDs. It lets a few others through, and never stops a wanted one.

    Around the loci ``longer``, of alleles that are not one base, it passes every such allele: one may be the same.
    """

    def __init__(
        self,
        loci: Sequence[NDArray[np.int64]],
        names: Sequence[Codes],
        longer: Sequence[NDArray[np.int64]] = (),
    ) -> None:
        self._bits = np.zeros(_BITS // 8, np.uint8)
        self._by_name = any(len(each) for each in names)
        reach = (REPEAT_REACH >> _STRETCH_BITS) + 1
        stretches = [
            (each >> _STRETCH_BITS) + step + _STRETCH_MARK
            for each in longer
            for step in range(-reach, reach + 1)
        ]
        for keys in (*loci, *names, *stretches):
            _mark(self._bits, keys.view(np.uint64))
        self.regions: list[Region] | None = None
        if not self._by_name and sum(map(len, loci)) <= _FEW_FOR_AN_INDEX:
            places = [divmod(each, 1 << 32) for each in np.unique(np.concatenate(loci)).tolist()]
            self.regions = [
                Region(CHROMOSOMES[chrom - 1], max(at - REPEAT_REACH, 1), at + REPEAT_REACH)
                for chrom, at in places
            ]

    def has(self, keys: NDArray[np.int64] | Codes) -> NDArray[np.bool_]:
        return _has_each(self._bits, keys.view(np.uint64))

    def is_near_longer(self, locus: NDArray[np.int64]) -> NDArray[np.bool_]:
        return self.has((locus >> _STRETCH_BITS) + _STRETCH_MARK)

    def rows(self, records: Records) -> NDArray[np.int64]:
        return _rows(records.text, records.chrom, records.position, records.starts, self._bits, self._by_name)


@helper
def _bit(key: np.uint64) -> np.uint64:
    """Neighbouring loci get neighbouring bits, so a sorted file walks through the filter in order."""
    return (key + (key >> np.uint64(28)) * np.uint64(1_000_003)) & np.uint64(_BITS - 1)


@helper
def _has(bits: Bytes, key: np.uint64) -> bool:
    return bool(bits[_bit(key) >> np.uint64(3)] >> (_bit(key) & np.uint64(7)) & np.uint64(1))


@compiled()
def _mark(bits: Bytes, keys: Codes) -> None:
    for key in keys:
        bits[_bit(key) >> np.uint64(3)] |= np.uint64(1) << (_bit(key) & np.uint64(7))


@compiled()
def _has_each(bits: Bytes, keys: Codes) -> NDArray[np.bool_]:
    return np.array([_has(bits, key) for key in keys])


@compiled()
def _rows(
    text: Bytes, chrom: NDArray[np.int8], position: Ints, starts: Ints, bits: Bytes, by_name: bool
) -> NDArray[np.int64]:
    rows, count = np.empty(len(chrom), np.int64), 0
    for row in range(len(chrom)):
        locus = (np.int64(chrom[row]) << 32) + position[row]
        wanted = _has(bits, np.uint64(locus))
        one_base_each = starts[row, QUAL] - starts[row, REF] == 4 and text[starts[row, ALT]] >= 65
        if not one_base_each:
            span = last_position(text, position, starts, row) - position[row]
            wanted |= span > _LONG or _has(bits, np.uint64((locus >> _STRETCH_BITS) + _STRETCH_MARK))
            for step in range(1, min(span, _LONG) + 1):
                wanted |= _has(bits, np.uint64(locus + step))
        if by_name:
            wanted |= _has(bits, code_of(text, starts[row, ID], starts[row, REF] - 1))
        # Some more of X, to tell who has only one.
        wanted |= chrom[row] == X and (row % 16 == 0 or row < 500)
        rows[count] = row
        count += wanted & (chrom[row] > 0)
    return rows[:count]
