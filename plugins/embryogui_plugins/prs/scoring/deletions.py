"""A score's rows that lie under a deletion, which many callers do not mark with ``*`` at the row's own site."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from embryogui.formats import Dosages, spelled, word_code
from embryogui_plugins.prs.scores.score import Score
from embryogui_plugins.prs.scoring.matching import EFFECT_IS_REFERENCE, UNKNOWN, Rows
from embryogui_plugins.prs.scoring.spellings import ONE_BASE

_STAR = word_code("*")


def deletions_among(sites: Dosages) -> Dosages:
    """Those that passed, and that someone has."""
    shorter = np.flatnonzero((sites.ref >= ONE_BASE) & (sites.alt < ONE_BASE) & ~sites.failed)
    return sites.part(shorter[(sites.dose[shorter] > 0).any(axis=1)])


class Deletions:
    """``loci`` are the sorted loci of the score's rows ``by_locus``."""

    def __init__(self, score: Score, loci: NDArray[np.int64], by_locus: Rows) -> None:
        self._score, self._loci, self._by_locus = score, loci, by_locus
        # For each row not yet counted, the deletions over it, each once however many files have it.
        self._over: dict[int, dict[tuple[int, str], Dosages]] = {}

    def note(self, sites: Dosages, words: Mapping[int, str]) -> None:
        """A chunk's deletions. They come before the sites that they cover."""
        if not len(sites.locus):
            return
        codes, which = np.unique(sites.ref, return_inverse=True)
        refs = [spelled(code, words).upper() for code in codes.tolist()]
        starts = sites.locus
        stops = starts + np.array([len(ref) for ref in refs], np.int64)[which]
        firsts, lasts = self._loci.searchsorted(starts), self._loci.searchsorted(stops)
        for entry in np.flatnonzero(firsts < lasts).tolist():
            start, ref = int(starts[entry]), refs[which[entry]]
            alt = chr(sites.alt[entry])
            if alt not in (ref[0], ref[-1]):
                continue
            kept_base = start if alt == ref[0] else start + len(ref) - 1
            for row in self._by_locus[firsts[entry] : lasts[entry]].tolist():
                locus = self._score.locus[row]
                # Longer alleles that start at one locus are weighed against each other already.
                if locus != kept_base and (locus > start or self._is_snv(row)):
                    self._over.setdefault(row, {})[start, ref] = sites.part([entry])

    def _is_snv(self, row: int) -> bool:
        return bool(max(self._score.effect[row], self._score.other[row]) < ONE_BASE)

    def _covered(self, rows: NDArray[Any]) -> list[int]:
        return np.flatnonzero(np.isin(rows, list(self._over))).tolist() if self._over else []

    def _left(self, row: int) -> NDArray[np.float32]:
        """How many of each sample's chromosomes still have the row's base. The row is then forgotten."""
        over = list(self._over.pop(row).values())
        deleted = np.nansum([each.dose[0] for each in over], axis=0)
        return np.asarray(np.maximum(over[0].ploidy[0] - deleted, 0), np.float32)

    def correct(
        self, sites: Dosages, found: NDArray[np.int64], copies: NDArray[np.float32], sets: NDArray[np.int8]
    ) -> None:
        """Take deleted bases out of the ``copies`` of the matches ``found``."""
        for number in self._covered(found[:, 0]):
            row, entry, side = found[number].tolist()
            if side == UNKNOWN:
                continue
            left = self._left(row)
            if side == EFFECT_IS_REFERENCE:
                stars = (sites.locus == sites.locus[entry]) & (sites.alt == _STAR) & self._is_snv(row)
                unmarked = np.maximum(sets[number] - left - np.nansum(sites.dose[stars], axis=0), 0)
                copies[number] = np.maximum(copies[number] - unmarked, 0)
            else:
                # Beside one deleted copy, callers write the other as 1/1.
                copies[number] = np.minimum(copies[number], left)
            # An ALT where both copies are deleted: one of the two calls is wrong.
            copies[number, (left < 0.5) & (sites.dose[entry] > 0.5)] = np.nan

    def remaining(self, rows: NDArray[Any], sets: NDArray[Any]) -> NDArray[Any]:
        """Of the chromosomes ``sets`` [row, sample] that are taken as reference, those that have the base."""
        sets = sets.copy()
        for number in self._covered(rows):
            sets[number] = np.minimum(sets[number], np.rint(self._left(int(rows[number]))))
        return sets
