"""One score's rows, and their running sums for the people who share their files."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from embryogui.case import Build, Sex
from embryogui.errors import InputError
from embryogui.formats import Dosages, Source
from embryogui.genome import PSEUDOAUTOSOMAL
from embryogui_plugins.prs.scores.score import Floats, Score, Status
from embryogui_plugins.prs.scoring import matching
from embryogui_plugins.prs.scoring.deletions import Deletions
from embryogui_plugins.prs.scoring.matching import (
    EFFECT_IS_REFERENCE,
    FILLED,
    LOST,
    OTHER_IS_REFERENCE,
    SUM,
    Rows,
)
from embryogui_plugins.prs.scoring.respelling import Leftovers
from embryogui_plugins.prs.scoring.sites import Reader
from embryogui_plugins.prs.scoring.spellings import alleles_of

X, Y = 23, 24
_ADDITIVE = np.zeros((0, 3))
_STEP = 200_000


@dataclass(frozen=True)
class Genome:
    """A person's data. Of several files, the first that has a site speaks for it. ``keep`` asks for the
    dosage of each row."""

    tracks: tuple[Source, ...]
    sex: Sex = "unknown"
    population: str = ""
    keep: bool = False


def single_x(locus: NDArray[np.int64], build: Build | None) -> NDArray[np.bool_]:
    """Which loci a man has once."""
    (_, first), (second, _) = PSEUDOAUTOSOMAL[build or "GRCh38"]["X"]
    return np.asarray((locus > (X << 32) + first) & (locus < (X << 32) + second))


def frequencies_of(score: Score, population: str) -> Floats:
    own = score.frequencies.get(population)
    return score.frequency if own is None else np.where(np.isnan(own), score.frequency, own)


def row_variances(score: Score, frequency: Floats) -> Floats:
    return matching.variances(
        score.weight, _ADDITIVE if score.by_dosage is None else score.by_dosage, frequency
    )


class Index:
    """A score's rows by locus and by ID, and what any file has shown of their reference alleles."""

    def __init__(self, score: Score, build: Build | None) -> None:
        if score.info.build and build and score.info.build != build:
            raise InputError(
                f"The score {score.info.id} is on the genome build {score.info.build}, but the genotypes are on "
                f"{build}. Use its scoring file for {build}: the PGS Catalog has one for each build."
            )
        self.score, self.build, self.one_strand = score, build or score.info.build, True
        usable = (score.locus >= 0) & (score.locus < Y << 32)
        # IDs match the rows that have no position, and expose a build that nobody stated.
        named = usable & (score.name != 0) & ((score.locus == 0) | (not (build and score.info.build)))
        self.loci, self.by_locus = _sorted(score.locus, usable & (score.locus > 0))
        self.names, self.by_name = _sorted(score.name.view(np.int64), named)
        self.status = (~usable * np.uint8(Status.UNSUPPORTED)).astype(np.uint8)
        self.status[(score.locus == 0) & ~named] = Status.UNPLACED
        self.side = np.zeros(len(score), np.int8)
        longer = alleles_of(score).longer
        self.longer = self.by_locus[longer[self.by_locus]] if longer.any() else self.by_locus[:0]
        if score.reference is not None:
            self.side[score.reference == score.other] = OTHER_IS_REFERENCE
            self.side[score.reference == score.effect] = EFFECT_IS_REFERENCE
        self.stated = self.side.copy()

    def learn_sides(self, rows: NDArray[Any], side: NDArray[Any]) -> None:
        matching.learn_sides(rows, side, self.score.effect, self.score.other, self.side, self.stated)


def _sorted(keys: NDArray[np.int64], which: NDArray[np.bool_]) -> tuple[NDArray[np.int64], Rows]:
    """The chosen keys in order, and their rows."""
    if which.all():
        own, rows = keys, np.arange(len(keys), dtype=np.int32)
    else:
        own, rows = keys[which], np.flatnonzero(which).astype(np.int32)
    if (own[1:] < own[:-1]).any():
        order = np.argsort(own, kind="stable")
        own, rows = own[order], rows[order]
    return own, rows


class Sums:
    """One score of the people who share their files."""

    def __init__(self, index: Index, genomes: Sequence[Genome], count_alleles: bool) -> None:
        self.counted = np.full(len(index.score), np.nan) if count_alleles else None
        self.index, self.score, self.status = index, index.score, index.status.copy()
        names = list(dict.fromkeys(genome.population for genome in genomes))
        frequencies = [frequencies_of(self.score, name) for name in names]
        self.frequencies = np.array(frequencies) if len(names) > 1 else frequencies[0][None]
        self.population = np.array([names.index(genome.population) for genome in genomes])
        self.totals, self.moved = np.zeros((6, len(genomes))), 0
        # Where each row was found, which for one matched by its ID only the file tells.
        self.locus = self.score.locus.copy() if len(index.names) else self.score.locus
        self.kept = [number for number, genome in enumerate(genomes) if genome.keep]
        self.doses = np.full((len(self.kept), len(self.score)), np.nan, np.float32)
        self.leftovers = Leftovers(self.score, index.longer, self.status)
        self.deletions = Deletions(self.score, index.loci, index.by_locus)
        # These wait for the end of the files, which tell who is male and which allele is the reference.
        self._on_x: list[tuple[NDArray[Any], ...]] = []
        self._homozygous: list[tuple[NDArray[Any], ...]] = []

    def take(self, sites: Dosages, deletions: Dosages, reader: Reader) -> None:
        index, score, arrays, oriented = self.index, self.score, tuple(sites), reader.oriented
        if oriented:
            self.deletions.note(deletions, reader.words)
        for by_name, keys, order in ((False, index.loci, index.by_locus), (True, index.names, index.by_name)):
            if not len(keys):
                continue
            found = matching.match(
                arrays,
                keys,
                order,
                by_name,
                score.effect,
                score.other,
                index.stated,
                self.status,
                oriented,
                index.one_strand,
            )
            if not len(found):
                continue
            rows, entries, side = np.ascontiguousarray(found.T)
            copies, sets = matching.effect_doses(arrays, found, oriented)
            self.deletions.correct(sites, found, copies, sets)
            if by_name:
                self.moved += int(
                    ((score.locus[rows] > 0) & (score.locus[rows] != sites.locus[entries])).sum()
                )
                self.locus[rows] = sites.locus[entries]
            self._count(rows, side, copies, sets, oriented)
        self.leftovers.keep(sites)

    def take_other_spellings(self, reader: Reader, fasta: Path | None) -> None:
        """At the end of a file. A record of the indel goes before a reference call further along its repeat."""
        before = self.status.copy() if len(self.index.longer) else self.status
        if found := self.leftovers.settle(
            reader.words, reader.phases, reader.oriented, self.index.stated, fasta, self.index.build
        ):
            self._count(*found, reader.oriented)
        self._homozygous = [
            (rows[kept], sets[kept])
            for rows, sets in self._homozygous
            for kept in [self.status[rows] == before[rows]]
        ]

    def _count(
        self, rows: NDArray[Any], side: NDArray[Any], copies: NDArray[Any], sets: NDArray[Any], oriented: bool
    ) -> None:
        if oriented:
            self.index.learn_sides(rows, side)
        on_x = single_x(self.locus[rows], self.index.build) & (side > 0)
        if on_x.any() or not side.all():
            self._on_x.append((rows[on_x], copies[on_x], sets[on_x]))
            self._homozygous.append((rows[side == 0], (sets * (copies == 0))[side == 0]))
            now = ~on_x & (side > 0)
            rows, copies, sets = rows[now], copies[now], sets[now]
        self._add(rows, copies, sets)

    def _add(self, rows: NDArray[Any], copies: NDArray[Any], sets: NDArray[Any], listed: bool = True) -> None:
        score = self.score
        by_dosage = _ADDITIVE if score.by_dosage is None else score.by_dosage
        called = matching.add_up(
            self.totals,
            rows,
            copies,
            sets,
            score.weight,
            by_dosage,
            self.frequencies,
            self.population,
            listed,
        )
        if listed and not called.all():
            self.status[rows[~called]] = Status.UNCALLED
        if self.counted is not None:
            self.counted[rows[called]] = np.nansum(copies[called], 1) / (sets * (copies >= 0))[called].sum(1)
        for place, number in enumerate(self.kept):
            self.doses[place, rows] = copies[:, number]

    def _sets(self, rows: NDArray[Any], males: NDArray[np.bool_]) -> NDArray[np.int8]:
        return np.asarray(2 - (single_x(self.score.locus[rows], self.index.build)[:, None] & males), np.int8)

    def _in_steps(self, rows: NDArray[Any]) -> list[NDArray[Any]]:
        return np.array_split(rows, len(rows) * len(self.population) // _STEP + 1)

    def finish(self, males: NDArray[np.bool_], as_reference: bool, fasta: Path | None) -> None:
        for rows, copies, sets in self._on_x:
            halved = males & (sets == 2)
            copies = np.where(halved, np.where(copies == 1, np.nan, copies / 2), copies).astype(np.float32)
            self._add(rows, copies, (sets - halved).astype(np.int8))
        # A row with no position may be in the file under no ID.
        absent = np.flatnonzero((self.status == Status.ABSENT) & (self.score.locus > 0) & as_reference)
        if fasta:
            from embryogui_plugins.prs.scoring.fasta import reference_sides

            rows = np.concatenate([absent, *(rows for rows, _ in self._homozygous)])
            rows = rows[(self.index.side[rows] == 0) & (self.score.locus[rows] > 0)]
            self.index.side[rows] = reference_sides(fasta, self.score, rows, self.index.build)
        seen = (
            np.bincount(self.index.side, minlength=3)[1:] if len(absent) or self._homozygous else np.zeros(2)
        )
        for rows, sets in self._homozygous:
            self._add_reference(rows, np.minimum(sets, self._sets(rows, males)), seen, Status.BLOCK)
        for rows in self._in_steps(absent):
            self._add_reference(rows, self._sets(rows, males), seen, Status.REFERENCE)
        unread = (self.status == Status.ABSENT) | (self.status > Status.UNCALLED)
        for rows in self._in_steps(np.flatnonzero(unread)):
            nothing = np.full((len(rows), len(males)), np.nan, np.float32)
            self._add(rows, nothing, self._sets(rows, males), listed=False)

    def _add_reference(
        self, rows: NDArray[Any], sets: NDArray[Any], seen: NDArray[Any], status: Status
    ) -> None:
        """Rows at which those with ``sets`` above 0 have the genome's allele alone.

        Where nothing says which allele that is, the chance q that it is the effect allele comes from the
        score's other rows and from the frequency p: odds (π p²) : ((1 - π) (1 - p)²). The doubt is kept as
        variance. Only a score whose effect allele was never seen as the reference is taken to go on so.
        """
        sets = self.deletions.remaining(rows, sets)
        side, prior = self.index.side[rows], (seen[1] + 0.5) / (seen.sum() + 1)
        p = np.clip(np.nan_to_num(self.frequencies[0, rows], nan=0.5), 0.01, 0.99)
        chance = np.where(side > 0, side - 1, prior * p**2 / (prior * p**2 + (1 - prior) * (1 - p) ** 2))
        orderly = seen[1] == 0 and seen[0] > 0
        self.status[rows] = np.where((side > 0) | orderly, status, Status.HOMOZYGOUS)
        unfilled = (side == 0) & np.isnan(self.frequencies[0, rows]) & (not orderly)
        share = np.where((side == 0) & (orderly | unfilled), 0, chance)
        self._add(
            rows, np.where(sets > 0, 0, np.nan).astype(np.float32), np.where(sets, sets, 2).astype(np.int8)
        )
        values = self.score.values(rows)
        gaps = np.take_along_axis(values, sets.astype(np.intp), axis=1) - values[:, :1]
        self.totals[SUM] += share @ gaps
        self.totals[matching.UNFILLED] += (chance * unfilled) @ gaps
        self.totals[[FILLED, LOST]] += (chance * (1 - chance) + (chance - share) ** 2) @ gaps**2
        for place, number in enumerate(self.kept):
            self.doses[place, rows] += np.where((share % 1 == 0) & ~unfilled, share * sets[:, number], np.nan)
