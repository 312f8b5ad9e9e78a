"""A second look at a read by its bases alone, whatever gaps the aligner gave it.

Beside another change, or near a read's end, an aligner often writes a variant as something else. So the read is
aligned again, to the reference and to the reference with the variant.
"""

from __future__ import annotations

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from embryogui.compiled import compiled
from embryogui.genome.alleles import Change, Fetch, Shows

# A mismatch costs this, and a gap this and its length: the number of changes matters most.
_CHANGE = 30
_TWO_CHANGES = 2 * _CHANGE
_IMPOSSIBLE = 1 << 20
_UNKNOWN = ord("N")
# bp. Short reads do not span a longer allele.
_LONGEST_ALLELE = 100
# bp. An insertion this long is still recognised with one change inside it.
_TELLING_INSERTION = 5
# A repeat's other alleles are looked for up to this many units above the reference's and the variant's.
_MORE_UNITS = 10


class Realigner:
    """``variant`` is trimmed. Reads lie between the positions ``first`` and ``last``."""

    def __init__(self, variant: Change, fetch: Fetch, first: int, last: int) -> None:
        self._variant, self._fetch, self._first, self._last = variant, fetch, first, last
        before, after = fetch(first, variant.position - 1), fetch(variant.stop, last)
        self._without = _letters(before + variant.ref + after)
        self._with = _letters(before + variant.alt + after)
        # The new bases, and one on each side of them.
        self._core = len(before) - 1, len(before) + len(variant.alt) + 1
        # Where one repeat fills the whole stretch, nothing anchors a read in it but the aligner's wider view.
        known, shift = (before + variant.alt + after).strip("N"), abs(variant.growth)
        self._unanchored = shift > 0 and known[shift:] == known[:-shift]

    def reviewed(self, bases: str, as_aligned: Shows) -> Shows:
        """What a read shows, given what its alignment does. Poor bases are N."""
        variant = self._variant
        if as_aligned is Shows.VARIANT or not 0 < max(len(variant.ref), len(variant.alt)) <= _LONGEST_ALLELE:
            return as_aligned
        if self._unanchored or len(variant.ref) == len(variant.alt) == 1:
            return as_aligned
        read = _letters(bases)
        to_reference = _cost(read, self._without, 0, 0)
        if to_reference == 0:
            return as_aligned
        to_variant, with_whole_variant = _cost(read, self._with, 0, 0), _cost(read, self._with, *self._core)
        # Another length of a repeat is nearer to the variant too, but by no more than the variant's length.
        if to_variant == 0 or to_reference - to_variant > abs(variant.growth):
            return Shows.VARIANT if with_whole_variant == to_variant else Shows.CANNOT_TELL
        if as_aligned is not Shows.OTHER:
            return as_aligned
        # It may be a third allele, or the variant and one more change.
        if variant.ref and variant.alt:
            may_hold_it = with_whole_variant < _TWO_CHANGES or to_reference >= _TWO_CHANGES
        elif any(_cost(read, other, 0, 0) < to_variant for other in self._other_lengths):
            may_hold_it = False
        else:
            # One more gap, but not a mismatch: I507del is F508del and a SNV, and so it is with any shifted indel.
            beside_a_gap = _CHANGE < to_variant == with_whole_variant < _TWO_CHANGES
            nearly = len(variant.alt) >= _TELLING_INSERTION and to_variant < min(to_reference, _TWO_CHANGES)
            may_hold_it = beside_a_gap or nearly
        return Shows.CANNOT_TELL if may_hold_it else Shows.OTHER

    @cached_property
    def _other_lengths(self) -> list[NDArray[np.uint8]]:
        """The haplotypes with other numbers of a plain indel's repeated unit."""
        variant, fetch = self._variant, self._fetch
        bases = variant.ref or variant.alt
        unit = bases[: (bases + bases).index(bases, 1)]
        before, after = fetch(self._first, variant.position - 1), fetch(variant.position, self._last)
        copies = 0
        while before.endswith(unit):
            before, copies = before.removesuffix(unit), copies + 1
        while after.startswith(unit):
            after, copies = after.removeprefix(unit), copies + 1
        own = copies + variant.growth // len(unit)
        numbers = range(max(copies, own) + _MORE_UNITS + 1)
        return [_letters(before + unit * number + after) for number in numbers if number not in (copies, own)]


def _letters(bases: str) -> NDArray[np.uint8]:
    return np.frombuffer(bases.encode(), np.uint8)


@compiled()
def _cost(read: NDArray[np.uint8], haplotype: NDArray[np.uint8], first: int, after: int) -> int:
    """Of the best alignment of the whole read to any stretch of the haplotype, by Gotoh's method.

    The haplotype's bases from the offset ``first`` to before ``after`` must be in the read, unchanged.
    """
    size = len(haplotype)
    best, inserting = np.zeros(size + 1, np.int64), np.full(size + 1, _IMPOSSIBLE, np.int64)
    if first < after:
        best[first + 1 :] = _IMPOSSIBLE
    for base in read:
        diagonal, deleting = _IMPOSSIBLE, _IMPOSSIBLE
        for used in range(size + 1):
            if not first < used < after:
                inserting[used] = min(inserting[used], best[used] + _CHANGE) + 1
            cost = inserting[used]
            if used > 0:
                fixed = first < used <= after
                facing = haplotype[used - 1]
                if base == facing or _UNKNOWN in (int(base), int(facing)):
                    cost = min(cost, diagonal)
                elif not fixed:
                    cost = min(cost, diagonal + _CHANGE)
                deleting = _IMPOSSIBLE if fixed else min(deleting, best[used - 1] + _CHANGE) + 1
            diagonal, best[used] = best[used], min(cost, deleting)
    return int(best[after:].min())
