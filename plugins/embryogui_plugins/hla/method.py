"""Comparing each embryo's two haplotypes with the recipient's, gene by gene."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from embryogui.case import PARENTS, Message, Parent
from embryogui.haplotyping.flags import flag_of, parents_flags, traces_in
from embryogui.haplotyping.groups import Group, embryos_group, form_groups, weigh_chromosomes
from embryogui.haplotyping.key_snps import KeySnps
from embryogui.haplotyping.loading import Loaded, Request
from embryogui.haplotyping.parameters import TWO_X_RATIO, TWO_X_SHARE
from embryogui.haplotyping.str_haplotypes import str_haplotypes
from embryogui.haplotyping.str_table import StrHaplotypes
from embryogui.haplotyping.survey import heterozygous_on_x, survey
from embryogui.progress import Progress
from embryogui_plugins.hla import messages
from embryogui_plugins.hla.crossovers import attributed
from embryogui_plugins.hla.genes import positions
from embryogui_plugins.hla.inputs import Inputs
from embryogui_plugins.hla.readings import MEIOSES, Readings, whole_region
from embryogui_plugins.hla.results import Comparison, Copy, Result


def request_of(inputs: Inputs) -> Request:
    build = inputs.files_build
    return Request(build, [whole_region(build)], inputs.files, inputs.tubes, inputs.reference)


def analyse(inputs: Inputs, loaded: Loaded, progress: Progress) -> Result:
    return _Matching(inputs, loaded, progress).result()


class _Matching:
    def __init__(self, inputs: Inputs, loaded: Loaded, progress: Progress) -> None:
        self._inputs, self._loaded = inputs, loaded
        progress.step(0, "Checking the samples")
        self._survey = survey(loaded, progress.part(0, 0.3))
        progress.step(0.3, "Finding the haplotypes")
        self._readings = Readings(loaded, self._survey, progress.part(0.3, 0.9))
        self._region = self._readings.flanks
        self._groups = form_groups(self._region, self._survey, progress)

    def result(self) -> Result:
        inputs, readings = self._inputs, self._readings
        markers = {parent: readings.markers(parent) for parent in PARENTS}
        if stops := tuple(self._stops()):
            # Against a wrong parent or recipient, any account of an embryo's tube is void.
            withheld = tuple(Comparison(subject=embryo) for embryo in inputs.embryos)
            return Result(build=self._loaded.build, markers=markers, embryos=withheld, notes=stops)
        embryos = [self._checked(embryo) for embryo in inputs.embryos]
        others = [
            tube.id for tube in self._region.tubes if tube.role == "child" and tube.id != inputs.recipient
        ]
        siblings = [self._groups[tube] for tube in others if self._groups[tube].members]
        compared, crossovers = attributed(list(self._compare([*embryos, *siblings])))
        adults = [tube.id for tube in inputs.tubes if tube.role in PARENTS]
        return Result(
            build=self._loaded.build,
            markers=markers,
            embryos=compared[: len(embryos)],
            siblings=compared[len(embryos) :],
            notes=(*crossovers, *self._notes(), *self._loaded.strs.notes, *self._region.notes),
            strs=self._strs(),
            used=(*adults, inputs.recipient, *(tube for each in compared for tube in each.tubes)),
        )

    def _strs(self) -> StrHaplotypes:
        """With the recipient's haplotype among the genes first."""
        region = self._region
        (recipient,) = self._groups[self._inputs.recipient].members
        middle = np.searchsorted(region.positions, np.median(positions(self._loaded.build)))
        first = {parent: round(region.model.path(recipient, MEIOSES[parent])[middle]) for parent in PARENTS}
        return str_haplotypes(region, first)

    def _stops(self) -> Iterator[Message]:
        inputs, region = self._inputs, self._region
        if inputs.taken == "after":
            yield messages.AFTER_TRANSPLANT()
        yield from self._loaded.family.warnings.get(None, [])
        yield from parents_flags(region, self._survey)
        recipient = self._groups.get(inputs.recipient)
        if recipient is None or not recipient.members:
            yield messages.RECIPIENT_UNUSABLE()
            yield from recipient.flags if recipient else ()
            for tube, assessment in zip(region.tubes, region.assessments, strict=True):
                if tube.id == inputs.recipient and (flag := flag_of(assessment, tube)):
                    yield flag
        elif self._of_the_other_sex():
            yield messages.RECIPIENTS_SEX()

    def _of_the_other_sex(self) -> bool:
        """A son's X is as seldom heterozygous as his father's, and a daughter's far more often."""
        shares = heterozygous_on_x(self._loaded)
        recipient = self._inputs.tube(self._inputs.recipient)
        couple = {tube.role: share for tube, share in shares.items() if tube.role in PARENTS}
        if recipient not in shares or len(couple) < len(PARENTS):
            return False
        own = shares[recipient]
        if recipient.sex == "male":
            return own > max(TWO_X_SHARE, TWO_X_RATIO * couple["father"])
        return (
            recipient.sex == "female" and own < couple["father"] + (couple["mother"] - couple["father"]) / 10
        )

    def _checked(self, embryo: str) -> Group:
        group = embryos_group(embryo, self._groups, self._loaded.family)
        weigh_chromosomes(self._inputs.embryos[embryo], whole_region(self._loaded.build), group)
        trusted = [n for n in group.members if self._region.tubes[n].id not in self._inputs.distrusted]
        if not group.withheld and not any(self._region.tubes[n].role == "embryo" for n in trusted):
            group.withhold(messages.DISTRUSTED())
        group.members = trusted
        return group

    def _compare(self, groups: Sequence[Group]) -> Iterator[Comparison]:
        readings, inner = self._readings, self._readings.inner
        (recipient,) = self._groups[self._inputs.recipient].members
        keys = {p: KeySnps(inner, p, inner.model.path(recipient, MEIOSES[p])) for p in PARENTS}
        alike = {parent: readings.looks_homozygous(parent) for parent in PARENTS}
        for group in groups:
            said = [*group.flags, *group.notes]
            # One parent's side alone is no match, so a contaminated tube or polar bodies give nothing.
            if group.withheld or not group.members:
                yield Comparison(subject=group.name, messages=tuple(said))
                continue
            stranger = self._region.chance_of_stranger(group.name)
            copies: dict[Parent, Copy] = {}
            for parent, differs in readings.differs(recipient, group.members).items():
                copies[parent] = Copy(
                    differs=((1 - stranger) * differs + stranger / 2).tolist(),
                    key_snps=keys[parent].tallies(group.members[0], positions(self._loaded.build)),
                    alike=alike[parent],
                )
                if readings.misleads(parent, recipient, group.members[0]):
                    said.append(messages.FLANKS_ALONE(parent=parent))
            tubes = tuple(self._region.tubes[number].id for number in group.members)
            yield Comparison(subject=group.name, copies=copies, tubes=tubes, messages=tuple(said))

    def _notes(self) -> Iterator[Message]:
        inputs, readings = self._inputs, self._readings
        if inputs.taken is None:
            yield messages.TRANSPLANT_NOT_STATED()
        for tube, assessment in zip(self._region.tubes, self._region.assessments, strict=True):
            if tube.id == inputs.recipient and not tube.amplified and traces_in(assessment, tube):
                yield messages.RECIPIENT_MIXED()
        for parent in PARENTS:
            before, _, after = readings.markers(parent)
            if readings.looks_homozygous(parent):
                yield messages.ALIKE(parent=parent)
            for side, count in (("before", before), ("after", after)):
                if not count:
                    yield messages.NO_FLANK(parent=parent, side=side)
        if readings.parents_share_one:
            yield messages.SHARED()
        for condition in inputs.linked:
            yield messages.LINKED_CONDITION(condition=condition)
        yield messages.WHO_IS_THE_RECIPIENT(tube=inputs.tube(inputs.recipient).named)
