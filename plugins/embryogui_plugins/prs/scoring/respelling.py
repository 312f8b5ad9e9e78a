"""A score's longer alleles that no record spells as the score does, and the records that may be them."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from embryogui.case import CHROMOSOMES, Build
from embryogui.formats import Dosages, open_fasta
from embryogui.genome import REPEAT_REACH
from embryogui_plugins.prs.scores.score import Score, Status
from embryogui_plugins.prs.scoring import matching
from embryogui_plugins.prs.scoring.matching import (
    EFFECT_IS_REFERENCE,
    EITHER,
    OTHER_IS_REFERENCE,
    UNKNOWN,
    Rows,
)
from embryogui_plugins.prs.scoring.spellings import ONE_BASE, Alleles, alleles_of, near, other_spellings

# bp. The parts of a substitution are looked for this far from its start.
_LONGEST_SUBSTITUTION = 20
_OPEN = (Status.ABSENT, Status.MISMATCH, Status.HOMOZYGOUS)
# As ``VcfDosages.phases``.
Phases = dict[tuple[int, int, int], dict[int, tuple[int, int | str]]]


def inner_loci(score: Score, longer: Rows) -> NDArray[np.int64]:
    """Where SNVs may lie that are parts of these rows' substitutions."""
    rows = longer[np.minimum(score.effect[longer], score.other[longer]) >= ONE_BASE]
    return np.asarray(score.locus[rows, None] + np.arange(_LONGEST_SUBSTITUTION + 1)).ravel()


def _together(
    parts: Dosages, copies: NDArray[np.float32], sets: NDArray[np.int8], phases: Phases
) -> NDArray[np.float32]:
    """Each sample's copies of an allele, from those [part, sample] of its parts.

    It is there only as often as its rarest part. As in linkage, heterozygous parts are taken to lie on one
    haplotype unless the file puts them apart.
    """
    found: NDArray[np.float32] = copies.min(axis=0)
    single = (np.rint(copies) == 1) & (sets == 2)
    keys = zip(parts.locus.tolist(), parts.ref.tolist(), parts.alt.tolist(), strict=True)
    by_part = [phases.get(key, {}) for key in keys]
    for sample in np.flatnonzero((single.sum(axis=0) > 1) & (found > 0.5)).tolist():
        places = {by_part[part].get(sample) for part in np.flatnonzero(single[:, sample])}
        blocks = [place[0] for place in places if place]
        if len(set(blocks)) < len(blocks):
            found[sample] = 0
    return found


class Leftovers:
    """``longer`` are the score's rows that are no SNV, in the genome's order. Their ``status`` is kept up to date."""

    def __init__(self, score: Score, longer: Rows, status: NDArray[np.uint8]) -> None:
        self.questions: list[str] = []
        self._score, self._longer, self._status = score, longer, status
        self._loci = score.locus[longer]
        self._kept: list[Dosages] = []

    def _open(self, rows: Rows) -> Rows:
        return rows[np.isin(self._status[rows], _OPEN)]

    def keep(self, sites: Dosages) -> None:
        """Those of a chunk's entries that lie near a row that is still unmatched."""
        if not len(self._loci):
            return
        first, last = self._loci.searchsorted(
            [sites.locus[0] - REPEAT_REACH, sites.locus[-1] + REPEAT_REACH + 1]
        )
        if first == last:
            return
        places = self._score.locus[self._open(self._longer[first:last])]
        indels = ((sites.ref | sites.alt) >= ONE_BASE) & near(sites.locus, places, REPEAT_REACH, REPEAT_REACH)
        parts = near(sites.locus, places, 0, _LONGEST_SUBSTITUTION)
        if (kept := (indels | parts) & (sites.alt > 0)).any():
            self._kept.append(sites.part(kept))

    def settle(
        self,
        words: Mapping[int, str],
        phases: Phases,
        oriented: bool,
        known_sides: NDArray[np.int8],
        fasta: Path | None,
        build: Build | None,
    ) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any], NDArray[Any]] | None:
        """The rows found among the kept entries, their sides, and [row, sample] their copies and ploidies."""
        if not self._kept:
            return None
        sites = Dosages._make(map(np.concatenate, zip(*self._kept, strict=True)))
        sites = sites.part(np.argsort(sites.locus, kind="stable"))
        self._kept.clear()
        listed = Alleles(sites.locus, sites.alt, sites.ref, words)
        genome = open_fasta(fasta, build) if fasta else None
        found: dict[int, tuple[int, NDArray[Any], NDArray[Any]]] = {}
        doubted: dict[int, int] = {}
        either: set[int] = set()
        for row, entries, swapped, sure in other_spellings(
            alleles_of(self._score), self._open(self._longer), listed, genome
        ):
            side = EFFECT_IS_REFERENCE if swapped else OTHER_IS_REFERENCE
            if known_sides[row] not in (UNKNOWN, EITHER, side):
                continue
            if sure and (known_sides[row] == EITHER or (row in found and found[row][0] != side)):
                either.add(row)
            if row in found:
                continue
            if not sure:
                if (sites.dose[entries[0]] > 0).any():
                    doubted[row] = entries[0]
            elif sites.failed[list(entries)].any():
                self._status[row] = Status.FILTERED
            else:
                matches = np.array([(row, entry, side) for entry in entries])
                copies, sets = matching.effect_doses(tuple(sites), matches, oriented)
                found[row] = (
                    side,
                    _together(sites.part(list(entries)), copies, sets, phases),
                    sets.min(axis=0),
                )
        for row in sorted(doubted.keys() - found.keys()):
            self._status[row] = Status.AMBIGUOUS
            if change := listed.change(doubted[row]):
                chrom = CHROMOSOMES[(sites.locus[doubted[row]] >> 32) - 1]
                self.questions.append(f"{chrom}:{change.position:,} {change.ref}>{change.alt}")
        for row in either:
            self._status[row] = Status.AMBIGUOUS
            found.pop(row, None)
        if not found:
            return None
        rows = np.array(list(found))
        self._status[rows] = Status.MATCHED
        sides, copies, sets = (np.array(column) for column in zip(*found.values(), strict=True))
        return rows, sides, copies, sets
