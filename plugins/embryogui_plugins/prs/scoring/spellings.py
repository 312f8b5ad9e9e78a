"""Matching rows of a score or a study to listed variants that spell the same allele another way."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from embryogui.case import CHROMOSOMES
from embryogui.formats import HASHED, Fasta, spelled, word_code
from embryogui.genome import REPEAT_REACH, Change, Context, same, shortest, simple_parts
from embryogui_plugins.prs.scores.score import Codes, Score

# The code of one base is below this.
ONE_BASE = 256
_POSITION = 0xFFFFFFFF


class Alleles(NamedTuple):
    """Variants by their two alleles, as word codes. ``other`` is taken as REF until something says otherwise."""

    locus: NDArray[np.int64]
    effect: Codes
    other: Codes
    words: Mapping[int, str]

    @property
    def longer(self) -> NDArray[np.bool_]:
        """Which have two alleles that are not both one base."""
        return np.asarray(((self.effect | self.other) >= ONE_BASE) & (self.effect > 0) & (self.other > 0))

    def change(self, row: int) -> Change | None:
        """None unless both alleles are bases."""
        ref, alt = (spelled(int(codes[row]), self.words).upper() for codes in (self.other, self.effect))
        if not ref or not alt or (ref + alt).strip("ACGT"):
            return None
        return Change(int(self.locus[row]) & _POSITION, ref, alt)


class Respelled(NamedTuple):
    """The row's allele is that of the listed ``entries`` together. ``swapped``: its effect allele is their REF.

    It is not ``sure`` where only a reference genome could tell.
    """

    row: int
    entries: tuple[int, ...]
    swapped: bool
    sure: bool


def in_shortest_spelling(given: Alleles) -> Alleles:
    padded = np.flatnonzero((given.effect >= ONE_BASE) & (given.other >= ONE_BASE))
    if not len(padded):
        return given
    words = dict(given.words)
    found = Alleles(given.locus.copy(), given.effect.copy(), given.other.copy(), words)
    for row in padded.tolist():
        if change := given.change(row):
            short = shortest(change)
            for codes, word in ((found.other, short.ref), (found.effect, short.alt)):
                codes[row] = code = word_code(word)
                if code >= HASHED:
                    words[code] = word
            if found.locus[row] > 0:
                found.locus[row] += short.position - change.position
    return found


def alleles_of(score: Score) -> Alleles:
    return Alleles(score.locus, score.effect, score.other, score.words)


def shortened(score: Score) -> Score:
    locus, effect, other, words = in_shortest_spelling(alleles_of(score))
    reference = score.reference
    if reference is not None:
        reference = np.select(
            [reference == score.effect, reference == score.other], [effect, other], reference
        )
    return replace(score, locus=locus, effect=effect, other=other, words=words, reference=reference)


def near(locus: NDArray[np.int64], places: NDArray[np.int64], before: int, after: int) -> NDArray[np.bool_]:
    """Which loci lie within so many bases before or after one of the sorted ``places``."""
    return np.asarray(places.searchsorted(locus - after) < places.searchsorted(locus + before, "right"))


def other_spellings(
    rows: Alleles, which: NDArray[Any], listed: Alleles, fasta: Fasta | None = None
) -> Iterator[Respelled]:
    """For the rows ``which``: an indel elsewhere in its repeat, or a longer allele in parts. ``listed`` is sorted."""
    which = which[near(rows.locus[which], listed.locus, REPEAT_REACH, REPEAT_REACH)]
    firsts = listed.locus.searchsorted(rows.locus[which] - REPEAT_REACH).tolist()
    lasts = listed.locus.searchsorted(rows.locus[which] + REPEAT_REACH, "right").tolist()
    for row, first, last in zip(which.tolist(), firsts, lasts, strict=True):
        change = rows.change(row)
        if change is None:
            continue
        around = {own: entry for entry in range(first, last) if (own := listed.change(entry))}
        fetch = partial(fasta.sequence, CHROMOSOMES[(rows.locus[row] >> 32) - 1]) if fasta else None
        for swapped, variant in ((False, change), (True, Change(change.position, change.alt, change.ref))):
            parts = [
                part._replace(position=part.position + variant.position)
                for part, _ in simple_parts(variant.ref, variant.alt)[1:]
            ]
            if parts and all(part in around for part in parts):
                yield Respelled(row, tuple(around[part] for part in parts), swapped, True)
            for own, entry in around.items():
                if own.growth != variant.growth or not own.growth:
                    continue
                context = Context([own], fetch)
                if context.contradicts(variant) is None:
                    context.learn(variant.position, variant.ref)
                    if (equal := same([own], [variant], context)) is not False:
                        yield Respelled(row, (entry,), swapped, bool(equal))
