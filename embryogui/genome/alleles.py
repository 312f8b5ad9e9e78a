"""Whether two spellings are one allele: they are if they make the same sequence of the reference.

Bases come from a reference genome where there is one, and from the REF of every spelling at hand. A base
that nobody gives stays unknown, and an answer that hangs on it is "cannot tell".
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

# The reference's bases from one position to another of the same chromosome, 1-based and inclusive. N is unknown.
Fetch = Callable[[int, int], str]
# bp. How far apart two spellings of an indel are looked for: short reads call none in a longer repeat.
REPEAT_REACH = 150
# bp. A longer replacement is one event, and is not taken apart.
_LONGEST_COMPLEX = 100


class Change(NamedTuple):
    """``ref``, which starts at the 1-based ``position``, becomes ``alt``. Capitals; either may be empty."""

    position: int
    ref: str
    alt: str

    @property
    def stop(self) -> int:
        """The first position after ``ref``."""
        return self.position + len(self.ref)

    @property
    def growth(self) -> int:
        return len(self.alt) - len(self.ref)


class Shows(Enum):
    """What a haplotype has at a variant. A third allele, OTHER, is neither the reference nor the variant."""

    REFERENCE = "reference"
    VARIANT = "variant"
    OTHER = "other"
    CANNOT_TELL = "cannot tell"


class Context:
    """What is known of the reference around a variant."""

    def __init__(self, spellings: Iterable[Change] = (), fetch: Fetch | None = None) -> None:
        self._fetch = fetch
        self._bases: dict[int, str] = {}
        for spelling in spellings:
            self.learn(spelling.position, spelling.ref)

    def learn(self, position: int, bases: str) -> None:
        """What is known already stays."""
        for at, base in enumerate(bases, position):
            if base in "ACGT":
                self._bases.setdefault(at, base)

    def base(self, position: int) -> str | None:
        if position not in self._bases and self._fetch and position > 0:
            start = max(position - REPEAT_REACH, 1)
            self.learn(start, self._fetch(start, position + REPEAT_REACH).upper())
            self._bases.setdefault(position, "")
        return self._bases.get(position) or None

    def contradicts(self, change: Change) -> int | None:
        """The first position at which the change's REF is not the reference's base."""
        stated = enumerate(change.ref, change.position)
        return next((at for at, base in stated if base != "N" and self.base(at) not in (None, base)), None)


def trimmed(change: Change) -> Change:
    """Without the bases that both alleles end with, and then those that they start with."""
    position, ref, alt = change
    common = min(len(ref), len(alt))
    tail = next((n for n in range(common) if ref[-1 - n] != alt[-1 - n]), common)
    head = next((n for n in range(common - tail) if ref[n] != alt[n]), common - tail)
    return Change(position + head, ref[head : len(ref) - tail], alt[head : len(alt) - tail])


def shortest(change: Change) -> Change:
    """Trimmed as a VCF would have it: an indel keeps the base before it, or failing that the one after."""
    position, ref, alt = trimmed(change)
    if ref and alt:
        return Change(position, ref, alt)
    if position > change.position:
        before = change.ref[position - change.position - 1]
        return Change(position - 1, before + ref, before + alt)
    after = change.ref[len(ref) : len(ref) + 1]
    return Change(position, ref + after, alt + after)


def footprint(change: Change, context: Context) -> tuple[int, int]:
    """The first position that any spelling touches, and the first after them, as far as bases are known."""
    change = trimmed(change)
    start, stop = change.position, change.stop
    if bool(change.ref) == bool(change.alt):
        return start, stop
    unit = change.ref or change.alt
    while context.base(start - 1) == unit[(start - 1 - change.position) % len(unit)]:
        start -= 1
    while context.base(stop) == unit[(stop - change.stop) % len(unit)]:
        stop += 1
    return start, stop


def same(first: Sequence[Change], second: Sequence[Change], context: Context) -> bool | None:
    """Whether two haplotypes, each given by its changes, are one sequence. None if unknown bases decide.

    >>> shifted = [Change(10, "CA", "C")], [Change(11, "AA", "A")]
    >>> same(*shifted, Context([*shifted[0], *shifted[1]]))
    True
    """
    if sum(each.growth for each in first) != sum(each.growth for each in second):
        return False
    both = [*first, *second]
    start = min((each.position for each in both), default=0)
    stop = max((each.stop for each in both), default=0)
    one, other = _sequence(first, start, stop, context), _sequence(second, start, stop, context)
    if one is None or other is None:
        return False
    # An unknown base stands as its position. Suppose each equal to what it faces, and look for a clash.
    supposed: dict[str | int, str | int] = {}
    for mine, theirs in zip(one, other, strict=True):
        while mine in supposed:
            mine = supposed[mine]
        while theirs in supposed:
            theirs = supposed[theirs]
        if mine == theirs:
            continue
        if isinstance(mine, int):
            supposed[mine] = theirs
        elif isinstance(theirs, int):
            supposed[theirs] = mine
        else:
            return False
    return None if supposed else True


def _sequence(changes: Sequence[Change], start: int, stop: int, context: Context) -> list[str | int] | None:
    """None where the changes overlap, and so are not of one haplotype."""
    sequence: list[str | int] = []
    for change in sorted(map(trimmed, changes)):
        if change.position < start:
            return None
        sequence += [context.base(at) or at for at in range(start, change.position)]
        sequence += change.alt
        start = change.stop
    return sequence + [context.base(at) or at for at in range(start, stop)]


def pieces(change: Change) -> list[list[Change]]:
    """The change as SNVs and at most one indel, in each of the ways that need the fewest SNVs."""
    position, ref, alt = change = trimmed(change)
    if not ref and not alt:
        return [[]]
    common = min(len(ref), len(alt))
    if change.growth and not 0 < common <= _LONGEST_COMPLEX:
        return [[change]]
    lost, gained = len(ref) - common, len(alt) - common
    ways = []
    for gap in range(common + 1) if change.growth else [common]:
        facing = [(n, n) if n < gap else (n + lost, n + gained) for n in range(common)]
        way = [Change(position + r, ref[r], alt[a]) for r, a in facing if ref[r] != alt[a]]
        if change.growth:
            way.append(Change(position + gap, ref[gap : gap + lost], alt[gap : gap + gained]))
        ways.append(way)
    fewest = min(map(len, ways))
    return [way for way in ways if len(way) == fewest]


@lru_cache(maxsize=1 << 16)
def simple_parts(ref: str, alt: str) -> tuple[tuple[Change, bool], ...]:
    """An allele at position 0 in its shortest spelling, and then the SNVs and the indel that it is made of.

    Each comes with whether it is sure: one that only some ways of taking the allele apart have is not.
    """
    whole = Change(0, ref, alt)
    ways = [
        [shortest(Change(0, ref, ref[: piece.position] + piece.alt + ref[piece.stop :])) for piece in way]
        for way in pieces(whole)
    ]
    parts = {shortest(whole): True}
    for way in ways:
        parts |= {part: all(part in other for other in ways) for part in way}
    return tuple(parts.items())


def shows(haplotype: Sequence[Change], variant: Change, context: Context) -> Shows:
    """What a haplotype with these changes has at the variant. ``context`` must have learnt their REFs.

    Changes beside the variant do not matter, so a SNV is found inside a longer record, and a substitution
    in two records.
    """
    whole = same(haplotype, [variant], context)
    if whole:
        return Shows.VARIANT
    ways = [pieces(change) for change in haplotype]
    answers = {_shows([piece for each in ways for piece in each[end]], variant, context) for end in (0, -1)}
    if len(answers) == 1 and (whole is False or answers == {Shows.VARIANT}):
        return answers.pop()
    if whole is False and answers == {Shows.REFERENCE, Shows.OTHER}:
        return Shows.OTHER
    return Shows.CANNOT_TELL


def _shows(own: Sequence[Change], variant: Change, context: Context) -> Shows:
    unsure = False
    for way in pieces(variant):
        found = [{same([mine], [piece], context) for mine in own} for piece in way]
        if all(True in each for each in found):
            return Shows.VARIANT
        unsure |= all(True in each or None in each for each in found)
    if unsure:
        return Shows.CANNOT_TELL
    if any(touches(mine, variant, context) for mine in own):
        return Shows.OTHER
    return Shows.REFERENCE


def touches(change: Change, variant: Change, context: Context) -> bool:
    """Whether a haplotype with this change lacks the reference's allele at the variant."""
    change, variant = trimmed(change), trimmed(variant)
    if change.growth and variant.growth:
        # Two lengths of one repeat, or two indels that meet.
        (start, stop), (first, after) = footprint(change, context), footprint(variant, context)
        if start == stop or first == after:
            return start <= after and first <= stop
        return start < after and first < stop
    return change.position < variant.stop and variant.position < change.stop


def read_shows(
    start: int, sequence: str, cigar: Sequence[tuple[int, int]], variant: Change, fetch: Fetch | None = None
) -> Shows:
    """What an aligned read has at the variant. ``start`` is 1-based; ``cigar`` has BAM's operation numbers.

    With no reference the read's own aligned bases stand in for it. A read that ends inside the variant's
    repeat cannot tell.
    """
    context = Context([variant], fetch)
    changes: list[Change] = []
    at, offset = start, 0
    for operation, length in cigar:
        bases = sequence[offset : offset + length]
        if operation in (0, 7, 8):  # M, = or X
            for position, base in enumerate(bases, at):
                known = context.base(position)
                if known is None:
                    context.learn(position, base)
                elif base != known:
                    changes.append(Change(position, known, base))
        elif operation == 1:  # I
            changes.append(Change(at, "", bases))
        elif operation in (2, 3):  # D or N
            changes.append(Change(at, "".join(context.base(at + n) or "N" for n in range(length)), ""))
        at += length if operation in (0, 2, 3, 7, 8) else 0
        offset += length if operation in (0, 1, 4, 7, 8) else 0
    first, after = footprint(variant, context)
    flank = 1 if variant.growth else 0
    if start > first - flank or at < after + flank:
        return Shows.CANNOT_TELL
    return shows(changes, variant, context)
