"""Reading the biopsies' arrays and VCFs beside their parents'."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from embryogui.case import PARENTS, Build, Message, Named, Sample, Tube
from embryogui.formats import (
    UNLISTED,
    ArraySample,
    Genotypes,
    Source,
    merge_rows,
    read_array,
    read_genotypes,
)
from embryogui.genome import MB, X
from embryogui.progress import Progress
from embryogui_plugins.aneuploidy import messages
from embryogui_plugins.aneuploidy.inputs import VCF_KINDS, Inputs
from embryogui_plugins.aneuploidy.method.alleles import Trio, trio_of
from embryogui_plugins.aneuploidy.method.parental_copies import at_sites
from embryogui_plugins.aneuploidy.parameters import FEWEST_BLOCKS, FEWEST_CHROMOSOMES


@dataclass(frozen=True)
class Comparison:
    """A biopsy's genotypes beside its parents'. ``samples`` are one genome-wide file's, or those of several that
    cover the genome together."""

    samples: tuple[Sample, ...]
    trio: Trio


@dataclass
class Genotyping:
    """``comparisons`` and ``stops`` go by biopsy, ``arrays`` and ``unused`` by sample."""

    comparisons: dict[str, list[Comparison]] = field(default_factory=dict)
    stops: dict[str, list[Message]] = field(default_factory=dict)
    arrays: dict[str, ArraySample] = field(default_factory=dict)
    unused: dict[str, Message] = field(default_factory=dict)


def read_genotyping(inputs: Inputs, build: Build, progress: Progress) -> Genotyping:
    found = Genotyping()
    samples = [sample for tube in inputs.biopsies for sample in tube.samples]
    for file in inputs.files:
        if file.kind == "array" and (own := [sample for sample in samples if sample.file == file.id]):
            progress.step(0, f"Reading {file.name}")
            names = [sample.name for sample in own]
            read = read_array(Path(file.path), names, stated=dict(file.columns), progress=progress)
            unread = Source.of(file, names[0]).unread
            found.arrays |= {
                sample.id: array.outside(unread) for sample, array in zip(own, read, strict=True)
            }
    # An array's calls may be in A and B, which match only another array's.
    for kinds in (("array",), VCF_KINDS):
        files = {file.id for file in inputs.files if file.kind in kinds}
        parents, biopsies = _in_files(inputs.parents, files), _in_files(inputs.biopsies, files)
        if not biopsies:
            _leave(found, parents, messages.NO_BIOPSY_GENOTYPES())
        elif len(parents) < len(PARENTS):
            _leave(found, parents + biopsies, messages.NO_PARENTS())
        else:
            _Family(inputs, parents, biopsies, progress).compare(found, build, progress)
    return found


def _in_files(tubes: Sequence[Tube], files: set[str]) -> list[Tube]:
    kept = (tube.replace(samples=[each for each in tube.samples if each.file in files]) for tube in tubes)
    return [tube for tube in kept if tube.samples]


def _leave(found: Genotyping, tubes: Sequence[Tube], reason: Message) -> None:
    found.unused |= {sample.id: reason for tube in tubes for sample in tube.samples}


class _Family:
    """The father's, the mother's and the biopsies' genotypes from one kind of file, a row for each sample."""

    def __init__(self, inputs: Inputs, parents: list[Tube], biopsies: list[Tube], progress: Progress) -> None:
        self._parents, self._biopsies = parents, biopsies
        self._files = {file.id: file for file in inputs.files}
        samples = [sample for tube in parents + biopsies for sample in tube.samples]
        self._rows: Mapping[str, int] = {sample.id: row for row, sample in enumerate(samples)}
        sources = [Source.of(self._files[s.file], s.name) for s in samples]
        self._sites = read_genotypes(sources, progress=progress).sites

    def compare(self, found: Genotyping, build: Build, progress: Progress) -> None:
        couple = [[sample for each in self._genome_wide(tube) for sample in each] for tube in self._parents]
        _leave(found, self._parents + self._biopsies, messages.FEW_GENOTYPES())
        if not all(couple):
            return
        conflicts = self._conflicts(build, progress)
        of_parents = [stop for tube in self._parents for stop in conflicts[tube.id]]
        for tube in self._biopsies:
            progress.check()
            found.stops.setdefault(tube.id, []).extend(conflicts[tube.id] + of_parents)
            if not (genome_wide := self._genome_wide(tube)):
                _leave(found, [tube], messages.GENOTYPES_NOT_USED())
            for samples in genome_wide:
                trio = self._trio([*couple, samples], found.arrays.get(samples[0].id))
                if trio.genome_wide:
                    found.comparisons.setdefault(tube.id, []).append(Comparison(samples, trio))
                    for sample in (*couple[0], *couple[1], *samples):
                        found.unused.pop(sample.id, None)

    def _merged(self, groups: Sequence[Sequence[Sample]]) -> Genotypes:
        return merge_rows(self._sites, [[self._rows[sample.id] for sample in group] for group in groups])

    def _genome_wide(self, tube: Tube) -> list[tuple[Sample, ...]]:
        """Each of its files that covers the genome; or else all together, as when split by chromosome."""
        alone: list[tuple[Sample, ...]] = [(sample,) for sample in tube.samples if self._covers([sample])]
        if not alone and len(tube.samples) > 1 and self._covers(tube.samples):
            return [tube.samples]
        return alone

    def _covers(self, samples: Sequence[Sample]) -> bool:
        """A file of variants alone would otherwise seem to call every site of the others' files."""
        locus = self._sites.locus[self._merged([samples]).observed[0]]
        has_data = np.zeros((X + 2, 300), bool)
        has_data[locus >> 32, np.minimum((locus & 0xFFFFFFFF) // MB, 299)] = True
        return bool((has_data[:X].sum(axis=1) >= FEWEST_BLOCKS).sum() >= FEWEST_CHROMOSOMES)

    def _trio(self, groups: Sequence[Sequence[Sample]], array: ArraySample | None) -> Trio:
        sites = self._merged(groups)
        # Sites that only other files list say nothing of these three.
        sites = sites.sites((sites.call != UNLISTED).any(axis=0))
        baf = at_sites(sites.locus, array.locus, array.baf) if array else None
        return trio_of(sites, baf, array=array is not None)

    def _conflicts(self, build: Build, progress: Progress) -> dict[str, list[Message]]:
        """By tube, a stop for each two of its files that are not the same DNA."""
        from embryogui.inheritance import Member, compare_files

        tubes = self._parents + self._biopsies
        stops: dict[str, list[Message]] = {tube.id: [] for tube in tubes}
        members = [
            [Member(self._rows[sample.id], tube.role, sample.amplified, tube.id) for sample in tube.samples]
            for tube in tubes
        ]
        owners = [(tube, self._files[sample.file]) for tube in tubes for sample in tube.samples]
        for rows, agree in compare_files(self._sites, members, build, progress.part(1, 1)).items():
            if agree is False:
                tube = owners[rows[0]][0]
                first, second = (Named(id=owners[row][1].id, name=owners[row][1].name) for row in rows)
                stops[tube.id].append(messages.DIFFERENT_DNA(first=first, second=second, tube=tube.named))
        return stops
