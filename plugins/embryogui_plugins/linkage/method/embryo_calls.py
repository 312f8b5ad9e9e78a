"""One embryo's call, with every reason to withhold or to qualify it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from embryogui.case import PARENTS, Condition, Inheritance, Message, Named, Parent, Sex, having
from embryogui.case.findings import CarrierStatus
from embryogui.haplotyping.flags import traces_in
from embryogui.haplotyping.groups import Group, note_double_crossover, weigh_chromosomes
from embryogui.haplotyping.messages import FAILED_AMPLIFICATION, FILES_DISAGREE
from embryogui.haplotyping.parameters import CLEARED
from embryogui.haplotyping.region import FittedRegion
from embryogui.inheritance import EGG, SPERM, Floats
from embryogui_plugins.linkage import messages, parameters
from embryogui_plugins.linkage.inputs import Settings, TestedEmbryo
from embryogui_plugins.linkage.method.advice import would_help
from embryogui_plugins.linkage.method.status import risk, status, status_of_shared
from embryogui_plugins.linkage.method.variant_sites import SolvedSite, typed_tests
from embryogui_plugins.linkage.results import EmbryoCall, ParentCall

_CONTAMINATING: dict[str | None, Parent] = {
    "maternal_contamination": "mother",
    "paternal_contamination": "father",
}


def crossovers_near(region: FittedRegion, number: int, parent: Parent) -> Iterator[str]:
    """Where a member's copy from this parent crosses over near the variant, in words."""
    at = region.positions[region.sites[parent]]
    for crossover in region.model.crossovers(number, SPERM if parent == "father" else EGG):
        first, last = region.positions[list(crossover)]
        if first <= at <= last:
            yield f"between {first:,} and {last:,}, where the variant lies"
        elif (gap := max(first - at, at - last)) <= parameters.NEAR:
            yield f"at least {gap / 1000:.0f} kb {'after' if first > at else 'before'} the variant"


def each_once(said: Sequence[Message]) -> tuple[Message, ...]:
    return tuple(message for number, message in enumerate(said) if message not in said[:number])


@dataclass(frozen=True)
class Caller:
    """``family_flags`` and ``family_stops`` withhold every embryo's call. Only the flags concern samples.

    ``with_y`` are the ids of the tubes in which amelogenin shows a Y.
    """

    condition: Condition
    settings: Settings
    region: FittedRegion
    sites: Mapping[Parent, SolvedSite]
    family_flags: Sequence[Message]
    family_stops: Sequence[Message]
    with_y: frozenset[str]

    def call(self, embryo: TestedEmbryo, group: Group) -> EmbryoCall:
        if self.family_flags:
            # Against a wrong parent, any account of an embryo's chromosomes is void.
            lasting = (FAILED_AMPLIFICATION.name, FILES_DISAGREE.name)
            group.flags = [flag for flag in group.flags if flag.name in lasting]
        for flag in self.family_flags:
            group.withhold(flag)
        if self.family_stops:
            group.notes += self.family_stops
            group.members = []
        weigh_chromosomes(embryo.chromosomes, self.condition, group)
        if embryo.accepted_biopsy:
            group.notes.append(messages.RESOLUTION())
        sex = self._sex(embryo, group)
        calls = {parent: self._parent_call(group, parent) for parent in self.sites}
        calls = self._against_direct_tests(embryo, group, calls, sex)
        self._account_for_typed_tests(embryo, group, calls)
        for number in group.members:
            if traces := traces_in(self.region.assessments[number], self.region.tubes[number]):
                group.notes.append(traces)
        found = EmbryoCall(
            embryo=embryo.id,
            status=self._status(embryo, calls, sex),
            calls=calls,
            sex=sex,
            flags=each_once(group.flags),
            notes=each_once(group.notes),
        )
        stopped = found.status == "inconclusive" and having("stop", found.messages)
        if stopped or all(call.p is None for call in calls.values()):
            return found
        found = found.replace(risk=self._risk(embryo, group, calls, sex))
        return found.replace(would_help=would_help(found, self.condition, self.sites, self.region))

    @property
    def _inheritance(self) -> Inheritance:
        recessive_on_x = self.region.model.x_chromosome and self.condition.inheritance == "AR"
        return "XLR" if recessive_on_x else self.condition.inheritance

    def _is_joint(self, calls: Mapping[Parent, ParentCall]) -> bool:
        """Whether one parent's call bears on the other's."""
        called = all(call.p is not None for call in calls.values())
        return called and self.condition.shares_variant and not self.region.model.x_chromosome

    def _joint(self, embryo: TestedEmbryo, calls: Mapping[Parent, ParentCall]) -> Floats:
        """[father's, mother's], with 1 for the variant."""
        if self._is_joint(calls):
            joint = self.sites["father"].best.joint_chances(embryo.id, PARENTS)
            doubt = self.region.chance_of_stranger(embryo.id)
            return (1 - doubt) * joint + doubt / 4
        sides = []
        for parent in PARENTS:
            # In an autosomal recessive condition, a parent with no stated variant may still have one.
            p = calls[parent].p if parent in calls else None if self._inheritance == "AR" else 0.0
            sides.append([0.5, 0.5] if p is None else [1 - p, p])
        return np.outer(sides[0], sides[1])

    def _risk(
        self, embryo: TestedEmbryo, group: Group, calls: Mapping[Parent, ParentCall], sex: Sex
    ) -> float:
        male = self._chance_of_male(embryo, group, sex)
        abnormal = embryo.chromosomes.sex_chromosomes_abnormal
        return risk(self._inheritance, self._joint(embryo, calls), male, abnormal)

    def _chance_of_male(self, embryo: TestedEmbryo, group: Group, sex: Sex) -> float | None:
        if sex != "female":
            return 1.0 if sex == "male" else None
        assessments = [self.region.assessments[number] for number in self._biopsies(group)]
        by_x = [assessment.male for assessment in assessments if assessment.sex == "female"]
        if not by_x:
            return parameters.OTHER_TESTS_SEX_ERROR
        # Aneuploidy testing counts X and Y, to which the father's DNA makes no difference in a male.
        return min(by_x) * (parameters.OTHER_TESTS_SEX_ERROR if embryo.chromosomes.sexes else 1)

    def _status(self, embryo: TestedEmbryo, calls: Mapping[Parent, ParentCall], sex: Sex) -> CarrierStatus:
        if all(call.p is None for call in calls.values()):
            return "inconclusive"
        categories = {parent: call.category for parent, call in calls.items()}
        found = status(self._inheritance, categories, sex, embryo.chromosomes.sex_chromosomes_abnormal)
        if found == "inconclusive" and self._is_joint(calls):
            return status_of_shared(self._inheritance, self._joint(embryo, calls)) or found
        return found

    def _biopsies(self, group: Group) -> list[int]:
        return [number for number in group.members if self.region.tubes[number].role == "embryo"]

    def _sex(self, embryo: TestedEmbryo, group: Group) -> Sex:
        if not self.region.model.x_chromosome or not group.members:
            return "unknown"
        told = {self.region.assessments[number].sex for number in self._biopsies(group)}
        told = (told | {embryo.sex, *embryo.chromosomes.sexes}) - {"unknown"}
        # A Y is seen where the father's DNA gives a male a second X. Its absence may be dropout, and says nothing.
        if any(self.region.tubes[number].id in self.with_y for number in self._biopsies(group)):
            told.add("male")
        if len(told) > 1 and not embryo.chromosomes.sex_chromosomes_abnormal:
            group.notes.append(messages.SEX_DISAGREES())
        return told.pop() if len(told) == 1 else "unknown"

    def _parent_call(self, group: Group, parent: Parent) -> ParentCall:
        if parent in group.withheld or not group.members:
            return ParentCall(p=None)
        region, site = self.region, self.sites[parent]
        assessments = [region.assessments[number] for number in self._biopsies(group)]
        by_sex = region.model.x_chromosome and parent == "father"
        if by_sex:
            p = max(assessment.female for assessment in assessments)
        else:
            p = site.best.carrier_chance(group.name, parent)
        doubt = self.region.chance_of_stranger(group.name, [parent])
        p = (1 - doubt) * p + doubt / 2
        markers = region.markers(parent, group.members)
        if not by_sex and parent not in site.locus.site.on_both:
            self._note_limits(group, parent, markers)
        # A contaminated sample can show that the father's variant is there, but is never trusted to clear it.
        if (group.contaminated and p <= parameters.ESTABLISHED) or (
            not by_sex and note_double_crossover(self.region, group, parent)
        ):
            return ParentCall(p=None, markers=markers)
        return ParentCall(p=p, markers=markers)

    def _note_limits(self, group: Group, parent: Parent, markers: tuple[int, int]) -> None:
        for where in crossovers_near(self.region, group.members[0], parent):
            group.notes.append(messages.CROSSOVER(parent=parent, where=where))
        wanted = self.settings.min_markers
        if not self.region.has_markers(wanted, parent, group.members):
            group.notes.append(
                messages.FEW_MARKERS(parent=parent, before=markers[0], after=markers[1], wanted=wanted)
            )
        if self.sites[parent].locus.phase(parent)[1] >= CLEARED:
            group.notes.append(messages.PHASE_UNSETTLED(parent=parent))

    def _direct_results(self, group: Group, parent: Parent) -> set[bool]:
        """Whether each direct test of the embryo shows this variant.

        A biopsy that is not used cannot vouch for the variant's absence, but what it does show counts.
        """
        region, site = self.region, self.sites[parent]
        shared = site.locus.site.parents
        typed = [seen for whose, seen in typed_tests(self.condition, group.name).items() if whose in shared]
        results = {any(typed)} if typed else set()
        for number, tube in enumerate(region.tubes):
            if tube.role != "embryo" or tube.subject != group.name:
                continue
            # A parent's own DNA shows their variant.
            if _CONTAMINATING.get(region.assessments[number].trouble) in shared:
                continue
            seen = site.shows_variant(region.model.members[number].row)
            if seen or (seen is not None and number in group.members):
                results.add(seen)
        return results

    def _chance_of_any_copy(self, group: Group, parent: Parent, p: float, own_evidence: bool) -> float:
        """A test cannot tell whose copy it sees, where the parents have the same variant."""
        locus = self.sites[parent].locus
        if self.region.model.x_chromosome and locus.site.parents == ("father",):
            return p
        return float(locus.joint_chances(group.name, locus.site.parents, own_evidence).ravel()[1:].sum())

    def _against_direct_tests(
        self, embryo: TestedEmbryo, group: Group, calls: dict[Parent, ParentCall], sex: Sex
    ) -> dict[Parent, ParentCall]:
        """The calls that the embryo's direct tests leave standing."""
        unaffected = self._status(embryo, calls, sex) == "unaffected"
        standing = dict(calls)
        opposed = False
        for parent, call in calls.items():
            results = self._direct_results(group, parent)
            if True in results and (unaffected or self._is_ruled_out(group, parent, call.p)):
                group.flags.append(messages.DIRECT_TEST_DISAGREES(parent=parent))
                standing[parent] = call.replace(p=None)
                opposed = True
            elif call.p is None:
                continue
            elif self._rests_on_direct_test(parent, call.p):
                if _needs_direct_test(call.p, results):
                    group.notes.append(messages.NEEDS_DIRECT_TEST(parent=parent))
                    standing[parent] = call.replace(p=None)
            elif self._is_faintly_opposed(group, parent, call.p):
                group.notes.append(messages.DIRECT_TEST_FAINT(parent=parent))
            elif results == {False}:
                linked = self._chance_of_any_copy(group, parent, call.p, own_evidence=False)
                if linked > 1 - parameters.AGAINST_LINKAGE:
                    group.notes.append(messages.DIRECT_TEST_DROPOUT())
        if opposed and self._status(embryo, standing, sex) != "affected":
            # The test and the markers may be of two embryos, so the other parent's call clears nothing.
            return {parent: call.replace(p=None) for parent, call in standing.items()}
        return standing

    def _rests_on_direct_test(self, parent: Parent, p: float) -> bool:
        """A mosaic or de novo variant's call does, unless the parent's own reads put it on the other haplotype."""
        locus = self.sites[parent].locus
        return parent in locus.site.mosaic and not (
            locus.is_shown_by_file(parent) and p < parameters.RESTS_ON
        )

    def _is_faintly_opposed(self, group: Group, parent: Parent, p: float) -> bool:
        rows = [self.region.model.members[number].row for number in self._biopsies(group)]
        return any(map(self.sites[parent].shows_faintly, rows)) and self._is_ruled_out(group, parent, p)

    def _is_ruled_out(self, group: Group, parent: Parent, p: float | None) -> bool:
        if p is None:
            return False
        linked = self._chance_of_any_copy(group, parent, p, own_evidence=False)
        whole = self._chance_of_any_copy(group, parent, p, own_evidence=True)
        return linked < parameters.AGAINST_LINKAGE or whole < CLEARED

    def _account_for_typed_tests(
        self, embryo: TestedEmbryo, group: Group, calls: Mapping[Parent, ParentCall]
    ) -> None:
        typed = typed_tests(self.condition, embryo.id)
        weighed = bool(self._biopsies(group)) and not group.contaminated
        for parent, present in typed.items():
            # With one variant in both parents, only a test that shows two copies says that this parent gave one.
            cleared = parent in calls and calls[parent].category == "normal"
            if present and (parent not in calls or (cleared and all(map(typed.get, PARENTS)))):
                group.notes.append(messages.DIRECT_TEST_UNEXPLAINED(parent=parent))
            elif parent not in calls or not weighed:
                named = Named(id=embryo.id, name=embryo.name)
                group.notes.append(messages.DIRECT_TEST_UNUSED(embryo=named, parent=parent))


def _needs_direct_test(p: float, results: set[bool]) -> bool:
    """A mosaic or de novo variant is settled only where a direct test agrees with the haplotype."""
    if p < CLEARED:
        return False not in results
    if p > parameters.ESTABLISHED:
        return True not in results
    return not results
