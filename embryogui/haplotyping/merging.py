"""From a row for each sample of each file to a row for each tube, with what comparing its files showed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from embryogui.case import PARENTS, Build, DataFile, Message, Named, Parent, Sample, Tube
from embryogui.formats import Genotypes, merge_rows
from embryogui.haplotyping import messages, parameters
from embryogui.inheritance import GRANDPARENTS, Member, compare_files
from embryogui.progress import Progress


class ParentsFile(NamedTuple):
    """One of a parent's files that has any phase, as one row. Phase holds only within a file."""

    parent: Parent
    amplified: bool
    sites: Genotypes
    direct: Genotypes


@dataclass(frozen=True)
class Merged:
    """``sites`` and ``direct`` have a row for each of the ``tubes``.

    ``warnings`` go by the embryo's id, or by None for the whole family. ``unused`` goes by the sample's id.
    ``uncompared`` are the tubes with files that do not overlap.
    """

    tubes: tuple[Tube, ...]
    sites: Genotypes
    direct: Genotypes
    warnings: dict[str | None, list[Message]] = field(default_factory=dict)
    unused: dict[str, Message] = field(default_factory=dict)
    uncompared: tuple[str, ...] = ()
    parents_files: tuple[ParentsFile, ...] = ()

    def with_tubes(self, tubes: Sequence[Tube]) -> Merged:
        """With a row for each of these, among which are its own. The new rows have no data."""
        ids = [tube.id for tube in tubes]
        rows = [ids.index(tube.id) for tube in self.tubes]
        sites, direct = (each.spread(rows, len(tubes)) for each in (self.sites, self.direct))
        return replace(self, tubes=tuple(tubes), sites=sites, direct=direct)


def grandparents_group(parent: Parent) -> str:
    return f"parents of the {parent}"


def member_of(tube: Tube, row: int) -> Member:
    group = tube.id
    if tube.of_embryo:
        group = tube.subject
    elif tube.role in GRANDPARENTS:
        group = grandparents_group(GRANDPARENTS[tube.role].of)
    return Member(row, tube.role, tube.amplified, group, tube.sex)


def members_of(tubes: Sequence[Tube]) -> list[Member]:
    return [member_of(tube, row) for row, tube in enumerate(tubes)]


def showing_variant(direct: Genotypes) -> NDArray[np.bool_]:
    """[row, variant]: where the reads, or else the call, clearly have it."""
    needed = np.maximum(parameters.SHOWING_READS, parameters.SHOWING_SHARE * direct.depth)
    return np.where(direct.depth > 0, direct.alt_reads >= needed, direct.observed & (direct.call > 0))


def shows_variant(reads: Genotypes, row: int) -> bool | None:
    """What a tube's own reads or call show of one variant, where they are clear."""
    alt, depth, call = int(reads.alt_reads[row, 0]), int(reads.depth[row, 0]), int(reads.call[row, 0])
    if depth == 0:
        return None if call < 0 else call > 0
    if showing_variant(reads)[row, 0]:
        return True
    if depth >= parameters.ABSENT_DEPTH and alt <= parameters.ABSENT_SHARE * depth:
        return False
    return None


def merge(
    files: Sequence[DataFile],
    tubes: Sequence[Tube],
    sites: Genotypes,
    direct: Genotypes,
    build: Build,
    progress: Progress,
) -> Merged:
    """``sites`` and ``direct`` have a row for each sample of each tube in turn."""
    samples = [sample for tube in tubes for sample in tube.samples]
    owners = [tube for tube in tubes for _ in tube.samples]
    phased = tuple(
        ParentsFile(parent, samples[row].amplified, sites.samples([row]), direct.samples([row]))
        for row, tube in enumerate(owners)
        for parent in PARENTS
        if tube.role == parent and sites.phase[row].any()
    )
    if len(samples) == len(tubes):
        return Merged(tuple(tubes), sites, direct, parents_files=phased)
    rows = {tube: [samples.index(sample) for sample in tube.samples] for tube in tubes}
    members = [[member_of(tube, row) for row in own] for tube, own in rows.items()]
    agree = compare_files(sites, members, build, progress)
    pairs = [(tube, pair) for tube, own in rows.items() for pair in combinations(own, 2)]
    for tube, pair in pairs:
        if not tube.amplified and _variant_differs(direct.samples(list(pair))):
            agree[pair] = False

    warnings: dict[str | None, list[Message]] = {}
    wrong = [(tube, pair) for tube, pair in pairs if agree[pair] is False]
    mixed_files = [{samples[row].file for row in pair} for tube, pair in wrong if tube.of_embryo]
    for tube, pair in pairs:
        first, second = (_file_of(samples[row], files) for row in pair)
        if agree[pair] is False:
            stop = messages.FILES_DISAGREE(tube=tube.named, first=first, second=second)
            whom = tube.subject if tube.of_embryo else None
            warnings.setdefault(whom, []).append(stop.replace(shared=not tube.of_embryo))
        elif tube.of_embryo and {first.id, second.id} in mixed_files:
            doubt = messages.FILES_SUSPECT(tube=tube.named, first=first, second=second)
            warnings.setdefault(tube.subject, []).append(doubt)

    has_data = sites.observed.sum(axis=1) + direct.observed.sum(axis=1) > 0
    unused = {
        samples[row].id: messages.UNUSED_EMPTY() for _, pair in pairs for row in pair if not has_data[row]
    }
    for tube in dict.fromkeys(tube for tube, _ in wrong):
        unused |= {sample.id: messages.UNUSED_WITHHELD() for sample in tube.samples}
        # A mix of two people would mislead the others' checks. The model cannot do without the parents.
        if tube.role in PARENTS:
            rows[tube] = rows[tube][:1]
        else:
            del rows[tube]
    kept = list(rows.values())
    return Merged(
        tuple(rows),
        merge_rows(sites, kept),
        # A test loses an allele far more often than it invents one, so a file that shows the variant goes first.
        merge_rows(direct, kept, preferred=showing_variant(direct)),
        warnings,
        unused,
        tuple(dict.fromkeys(tube.id for tube, pair in pairs if agree[pair] is None)),
        phased,
    )


def _file_of(sample: Sample, files: Sequence[DataFile]) -> Named:
    return next(Named(id=file.id, name=file.name) for file in files if file.id == sample.file)


def _variant_differs(both: Genotypes) -> bool:
    """Whether one file's deep reads have a variant that the other's rule out. In unamplified DNA none drops out."""
    deep = (both.depth >= parameters.DEEP).all(axis=0)
    present = (both.alt_reads >= parameters.HETEROZYGOUS_SHARE * both.depth).any(axis=0)
    absent = (both.alt_reads < parameters.RULED_OUT_SHARE * both.depth).any(axis=0)
    return bool((deep & present & absent).any())
