"""Following the affected grandparent's haplotype to each embryo, as linkage would a variant that nobody can read."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from statistics import fmean

import numpy as np

from embryogui.case import PARENTS, Build, Condition, Message, Variant
from embryogui.haplotyping.flags import flag_of, parents_flags
from embryogui.haplotyping.groups import (
    Group,
    embryos_group,
    form_groups,
    note_double_crossover,
    units_at,
    weigh_chromosomes,
)
from embryogui.haplotyping.key_snps import KeySnps
from embryogui.haplotyping.loading import Loaded, Request
from embryogui.haplotyping.merging import grandparents_group
from embryogui.haplotyping.messages import set_aside
from embryogui.haplotyping.region import LONG_READS, fit_region
from embryogui.haplotyping.str_haplotypes import str_haplotypes
from embryogui.haplotyping.str_table import StrHaplotypes
from embryogui.haplotyping.survey import Survey, survey
from embryogui.inheritance import EGG, GRANDPARENTS, SPERM, Locus, Site, Status
from embryogui.progress import Progress
from embryogui_plugins.exclusion import messages, parameters
from embryogui_plugins.exclusion.inputs import KINSHIPS, Exclusion, Inputs
from embryogui_plugins.exclusion.results import Call, Result, Study


def request_of(inputs: Inputs) -> Request:
    build = inputs.files_build
    places = [_as_condition(exclusion, build) for exclusion in inputs.exclusions]
    return Request(build, places, inputs.files, inputs.tubes, inputs.reference)


def _as_condition(exclusion: Exclusion, build: Build) -> Condition:
    """The whole gene, with no alleles: so no read is asked for, and no site inside it is a marker."""
    chrom, start, end = exclusion.gene_on(build)
    variant = Variant(parent=exclusion.parent, chrom=chrom, position=start, end=end)
    return Condition(gene=exclusion.gene, inheritance="AD", variants=(variant,))


def analyse(inputs: Inputs, loaded: Loaded, progress: Progress) -> Result:
    progress.step(0, "Checking the samples")
    surveyed, count = survey(loaded, progress.part(0, 0.3)), len(inputs.exclusions)
    studies = []
    for number, exclusion in enumerate(inputs.exclusions):
        part = progress.part(0.3 + 0.7 * number / count, 0.3 + 0.7 * (number + 1) / count)
        part.step(0, "Finding the haplotypes")
        studies.append(_Tracing(exclusion, loaded, surveyed, part).study(inputs))
    return Result(build=loaded.build, studies=tuple(studies))


class _Tracing:
    def __init__(self, exclusion: Exclusion, loaded: Loaded, surveyed: Survey, progress: Progress) -> None:
        self._exclusion, self._parent, self._progress = exclusion, exclusion.parent, progress
        self._family, self._strs = loaded.family, loaded.strs
        self._gene = exclusion.gene_on(loaded.build)
        self._condition = _as_condition(exclusion, loaded.build)
        other_side = [role for role in GRANDPARENTS if role not in exclusion.grandparents]
        self._region = fit_region(
            self._condition, loaded, surveyed, progress, [*other_side, LONG_READS], [self._gene.end]
        )
        self._groups = form_groups(self._region, surveyed, progress)
        elders = grandparents_group(self._parent)
        self._elders = self._groups.get(elders, Group(elders, []))
        self._stops = [*loaded.family.warnings.get(None, []), *parents_flags(self._region, surveyed)]
        if not self._stops and not self._elders.members:
            self._stops.append(messages.NO_GRANDPARENT(parent=self._parent))

    def study(self, inputs: Inputs) -> Study:
        region = self._region
        embryos = [embryos_group(embryo, self._groups, self._family) for embryo in inputs.embryos]
        for group in embryos:
            weigh_chromosomes(inputs.embryos[group.name], self._condition, group)
        ends = [] if self._stops else self._at_both_ends([group for group in embryos if group.members])
        keys = KeySnps(region, self._parent, ends[0].phase(self._parent)[0]) if ends else None
        calls = tuple(self._call(group, ends, keys) for group in embryos)
        adults = [tube.id for tube in region.tubes if tube.role in PARENTS]
        adults += [region.tubes[number].id for number in self._elders.members]
        return Study(
            indication=self._exclusion.id,
            doubt=max((locus.phase(self._parent)[1] for locus in ends), default=None),
            markers=region.markers(self._parent),
            calls=calls,
            notes=(*self._stops, *self._about_the_grandparents(), *self._strs.notes),
            strs=str_haplotypes(region, {self._parent: ends[0].phase(self._parent)[0]})
            if ends
            else StrHaplotypes(),
            used=(*adults, *(tube for call in calls for tube in call.tubes)) if ends else (),
        )

    def _at_both_ends(self, embryos: Sequence[Group]) -> list[Locus]:
        """The variant may lie anywhere in the gene, and so on either side of a crossover."""
        region = self._region
        sites = {end: int(np.searchsorted(region.positions, end)) for end in self._gene[1:]}
        chains = [self._elders.members, *(group.members for group in embryos)]
        everyone = [number for members in chains for number in members]
        if region.is_small(everyone):
            chains = [everyone]
        units = [units_at(region, members, sites, self._progress) for members in chains]
        grandmother = GRANDPARENTS[str(self._exclusion.grandparent)].grandmother
        has_it = Status("grandparent", self._elders.name, {self._parent: True}, grandmother)
        site = Site(parents=(self._parent,))
        return [Locus(site, [at[end] for at in units], {}, [has_it]) for end in sites]

    def _call(self, group: Group, ends: Sequence[Locus], keys: KeySnps | None) -> Call:
        region, parent = self._region, self._parent
        if keys is None:
            # Against a wrong parent, any account of an embryo's tube is void.
            return Call(embryo=group.name, risk=None)
        if parent in group.withheld or not group.members or note_double_crossover(region, group, parent):
            return Call(embryo=group.name, risk=None, messages=(*group.flags, *group.notes))
        stranger = region.chance_of_stranger(group.name, [parent])
        linked = fmean(locus.carrier_chance(group.name, parent) for locus in ends)
        risk = (1 - stranger) * linked + stranger / 2
        said = [*group.flags, *group.notes]
        if group.contaminated:
            # The mother's DNA cannot make the father's haplotype appear, but such a tube is never trusted to clear.
            if risk <= parameters.NOT_EXCLUDED:
                return Call(embryo=group.name, risk=None, messages=tuple(said))
            said = [each.replace(consequence="remark") for each in group.flags] + group.notes
        if self._crosses_over_at_the_gene(group.members[0]):
            said.append(messages.CROSSOVER(parent=parent))
        # A polar body has the copy that the embryo lacks.
        biopsied = region.tubes[group.members[0]].role == "embryo"
        _, start, end = self._gene
        edges = [start - parameters.NEAR, start, end + parameters.NEAR]
        return Call(
            embryo=group.name,
            risk=risk,
            markers=region.markers(parent, group.members),
            key_snps=keys.tallies(group.members[0], edges) if biopsied else (),
            tubes=tuple(region.tubes[number].id for number in group.members),
            messages=tuple(said),
        )

    def _crosses_over_at_the_gene(self, number: int) -> bool:
        crossovers = self._region.model.crossovers(number, SPERM if self._parent == "father" else EGG)
        spans = (self._region.positions[list(each)] for each in crossovers)
        return any(first <= self._gene.end and self._gene.start <= last for first, last in spans)

    def _about_the_grandparents(self) -> Iterator[Message]:
        region, parent = self._region, self._parent
        yield from (flag.replace(consequence="remark", shared=True) for flag in self._elders.flags)
        for tube, assessment in zip(region.tubes, region.assessments, strict=True):
            if tube.role in GRANDPARENTS and (flag := flag_of(assessment, tube)):
                yield set_aside(flag, shared=True)
        if self._stops:
            return
        yield from region.notes
        tubes = {number: region.tubes[number] for number in self._elders.members}
        yield messages.WHOSE_HAPLOTYPE(
            kinship=self._exclusion.kinship,
            gene=self._exclusion.gene,
            parent=parent,
            sampled=" and ".join(KINSHIPS[tube.role] for tube in tubes.values()),
        )
        for number, tube in tubes.items():
            if region.crosses_twice(number, parent):
                yield messages.GRANDPARENT_CROSSES_TWICE(tube=tube.named, parent=parent)
