"""Scoring people from their own genotypes: many scores in one pass over each file."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from embryogui.case import Build
from embryogui.errors import InputError
from embryogui.formats import Wanted
from embryogui.progress import Progress
from embryogui_plugins.prs.inputs import Absent
from embryogui_plugins.prs.scores.score import Floats, Score, Status
from embryogui_plugins.prs.scoring import matching
from embryogui_plugins.prs.scoring.deletions import deletions_among
from embryogui_plugins.prs.scoring.matching import (
    EITHER,
)
from embryogui_plugins.prs.scoring.respelling import inner_loci
from embryogui_plugins.prs.scoring.sites import Reader
from embryogui_plugins.prs.scoring.spellings import shortened
from embryogui_plugins.prs.scoring.sums import Genome, Index, Sums, row_variances, single_x

# Among more people than this, nearly every common site has an ALT in someone.
_FAMILY_SIZE = 30


@dataclass(frozen=True)
class Options:
    """``build`` is the genotypes', where it is known. ``fasta`` tells the reference allele of unlisted sites."""

    build: Build | None = None
    absent: Absent = "ask"
    fasta: Path | None = None
    count_alleles: bool = False


@dataclass(frozen=True)
class Tally:
    """One person's score. ``totals`` is indexed by the constants of ``matching``; ``variance`` is the whole
    score's. ``unasked`` is the share of it at sites that a file of variants alone does not list.
    ``questions`` names the records that may be a row's indel, written elsewhere in its repeat."""

    totals: Floats
    variance: float
    status: NDArray[np.uint8]
    unasked: float = 0.0
    depth: float | None = None
    doses: NDArray[np.float32] | None = None
    locus: NDArray[np.int64] | None = None
    frequency: Floats | None = None
    questions: tuple[str, ...] = ()


class _Party:
    """People whose samples lie in the same files, and what those files show of them."""

    def __init__(self, genomes: Sequence[Genome], indexes: Sequence[Index], options: Options) -> None:
        self.genomes, self.sums = genomes, [Sums(index, genomes, options.count_alleles) for index in indexes]
        parts = np.concatenate([inner_loci(index.score, index.longer) for index in indexes])
        self.readers = [
            Reader(track, [genome.tracks[number].sample for genome in genomes], parts)
            for number, track in enumerate(genomes[0].tracks)
        ]
        self._x = np.zeros((4, len(genomes)))
        self._sites = self._reference_sites = 0

    def read(self, wanted: Wanted, options: Options, progress: Progress) -> None:
        for number, reader in enumerate(self.readers):
            part = progress.part(number / len(self.readers), (number + 1) / len(self.readers))
            part.step(0, f"Scoring {reader.path.name}")
            for sites in reader.chunks(wanted, part):
                if self._sites < 20_000:
                    self._sites += len(sites.locus)
                    self._reference_sites += int((sites.dose == 0).all(axis=1).sum())
                if (on_x := single_x(sites.locus, options.build)).any():
                    dose, ploidy = sites.dose[on_x], sites.ploidy[on_x]
                    self._x += np.sum([dose >= 0, ploidy == 1, dose > 0.5, np.abs(dose - 1) < 0.5], axis=1)
                deletions = deletions_among(sites)
                for sums in self.sums:
                    sums.take(sites, deletions, reader)
            for sums in self.sums:
                sums.take_other_spellings(reader, options.fasta)

    @property
    def males(self) -> NDArray[np.bool_]:
        """As stated; else by haploid calls on X, or by the want of heterozygous ones."""
        called, haploid, variant, heterozygous = self._x
        seem = (haploid > called / 2) | ((variant >= 20) & (heterozygous < 0.1 * variant))
        seem |= np.any([reader.males for reader in self.readers], axis=0)
        sexes = np.array([genome.sex for genome in self.genomes])
        return np.asarray(np.where(sexes == "unknown", seem, sexes == "male"))

    @property
    def variants_only(self) -> bool:
        """Whether the files seem to leave out the sites at which everyone is reference."""
        sequenced = any(reader.oriented and not reader.imputed for reader in self.readers)
        return sequenced and len(self.genomes) <= _FAMILY_SIZE and self._reference_sites <= 0.02 * self._sites

    def tallies(self, options: Options) -> list[list[Tally]]:
        """[score, person]."""
        as_reference = options.absent == "reference" and any(reader.oriented for reader in self.readers)
        reads, sites = sum(reader.depth * (not reader.imputed) for reader in self.readers)  # type: ignore[misc]
        found = []
        for sums in self.sums:
            sums.finish(self.males, as_reference, options.fasta)
            variances = [row_variances(sums.score, each) for each in sums.frequencies]
            whole, unasked = [float(each.sum()) for each in variances], 0.0
            if options.absent == "ask" and self.variants_only:
                unasked = variances[0][(sums.status == Status.ABSENT) & (sums.score.locus > 0)].sum()
            found.append(
                [
                    Tally(
                        sums.totals[:, number],
                        whole[population],
                        sums.status,
                        float(unasked / whole[0]) if whole[0] else 0.0,
                        float(reads[number] / sites[number]) if sites[number] >= 10 else None,
                        sums.doses[sums.kept.index(number)] if self.genomes[number].keep else None,
                        sums.locus,
                        sums.counted,
                        tuple(sums.leftovers.questions),
                    )
                    for number, population in enumerate(sums.population)
                ]
            )
        return found


def score_genomes(
    scores: Sequence[Score], genomes: Sequence[Genome], options: Options, progress: Progress
) -> list[list[Tally]]:
    """[score, person]. No score's result depends on the others, and no person's is filled from the others'."""
    indexes = [Index(shortened(score), options.build) for score in scores]
    members: dict[tuple[Path, ...], list[int]] = {}
    for number, genome in enumerate(genomes):
        members.setdefault(tuple(track.path for track in genome.tracks), []).append(number)

    def read() -> list[_Party]:
        wanted = Wanted(
            [loci for index in indexes for loci in (index.loci, inner_loci(index.score, index.longer))],
            [index.names.view(np.uint64) for index in indexes],
            [index.score.locus[index.longer] for index in indexes],
        )
        parties = [
            _Party([genomes[number] for number in numbers], indexes, options) for numbers in members.values()
        ]
        for number, party in enumerate(parties):
            party.read(wanted, options, progress.part(number / len(parties), (number + 1) / len(parties)))
        return parties

    parties = read()
    for sums in (sums for party in parties for sums in party.sums):
        counts = matching.count_statuses(sums.status)
        _check_build(sums, counts, options.build)
        if counts[Status.FLIPPED] >= max(3, 0.05 * counts[Status.MATCHED]):
            sums.index.one_strand = False
    if any(not index.one_strand or EITHER in index.stated for index in indexes):
        # Where other rows are on the opposite strand, an A/T or C/G row may be too, and nothing would show it.
        # And an indel that proved ambiguous in a later file has been counted in an earlier one.
        parties = read()
    tallies: list[dict[int, Tally]] = [{} for _ in scores]
    for party, numbers in zip(parties, members.values(), strict=True):
        for by_person, found in zip(tallies, party.tallies(options), strict=True):
            by_person.update(zip(numbers, found, strict=True))
    return [[by_person[number] for number in range(len(genomes))] for by_person in tallies]


def _check_build(sums: Sums, counts: NDArray[Any], build: Build | None) -> None:
    info, matched = sums.score.info, counts[Status.MATCHED : Status.REFERENCE].sum()
    if info.build and build:
        return
    if info.build and sums.moved > matched / 2:
        evidence = "their variants have the same IDs at other positions"
    elif counts[Status.MISMATCH] >= max(10, matched):
        evidence = "they have other alleles at most of the positions that they share"
    else:
        return
    raise InputError(
        f"The score {info.id} and the genotypes are on different genome builds: {evidence}. "
        "Use the scoring file for the genotypes' build."
    )
