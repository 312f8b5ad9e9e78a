"""One embryo's call, with every reason to withhold or to qualify it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from embryogui.case import Condition, Parent, Sex
from embryogui.case.findings import PloidyFinding
from embryogui.inheritance import EGG, SPERM
from embryogui_plugins.linkage import parameters
from embryogui_plugins.linkage.inputs import Settings, TestedEmbryo
from embryogui_plugins.linkage.method.groups import Group
from embryogui_plugins.linkage.method.region import FittedRegion
from embryogui_plugins.linkage.method.status import status
from embryogui_plugins.linkage.method.variant_sites import SolvedSite, typed_tests
from embryogui_plugins.linkage.remarks import remark
from embryogui_plugins.linkage.results import EmbryoCall, ParentCall, Remark


def crossovers_near(region: FittedRegion, number: int, parent: Parent) -> Iterator[str]:
    """Where a member's copy from this parent crosses over near the variant, in words."""
    at = region.positions[region.sites[parent]]
    for crossover in region.model.crossovers(number, SPERM if parent == "father" else EGG):
        first, last = region.positions[list(crossover)]
        if first <= at <= last:
            yield f"between {first:,} and {last:,}, where the variant lies"
        elif (gap := max(first - at, at - last)) <= parameters.NEAR:
            yield f"at least {gap / 1000:.0f} kb {'after' if first > at else 'before'} the variant"


@dataclass(frozen=True)
class Caller:
    """``family_flags`` withhold every embryo's call."""

    condition: Condition
    settings: Settings
    region: FittedRegion
    sites: Mapping[Parent, SolvedSite]
    family_flags: Sequence[Remark]

    def call(self, embryo: TestedEmbryo, group: Group) -> EmbryoCall:
        for flag in self.family_flags:
            # Against a wrong parent, any account of an embryo's chromosomes is void.
            group.flags = [each for each in group.flags if each.name in ("failed_amplification", flag.name)]
            group.withhold(flag)
        if embryo.ploidy:
            self._weigh_ploidy(embryo.ploidy, group)
        if embryo.accepted_biopsy:
            group.notes.append(
                remark("resolution", f"Only the accepted biopsy was used: {embryo.resolution}")
            )
        calls = {parent: self._parent_call(group, parent) for parent in self.sites}
        sex = self._sex(embryo, group)
        abnormal = bool(embryo.ploidy and embryo.ploidy.sex_chromosomes_abnormal)
        inheritance = self.condition.inheritance
        if self.region.model.x_chromosome and inheritance == "AR":
            inheritance = "XLR"
        return EmbryoCall(
            embryo=embryo.id,
            name=embryo.name,
            status=status(
                inheritance, {parent: call.category for parent, call in calls.items()}, sex, abnormal
            ),
            calls=calls,
            sex=sex,
            flags=tuple(dict.fromkeys(group.flags)),
            notes=tuple(dict.fromkeys([*group.notes, *self._traces(group)])),
        )

    def _biopsies(self, group: Group) -> list[int]:
        return [number for number in group.members if self.region.tubes[number].role == "embryo"]

    def _sex(self, embryo: TestedEmbryo, group: Group) -> Sex:
        if not self.region.model.x_chromosome or not group.members:
            return "unknown"
        told = {self.region.assessments[number].sex for number in self._biopsies(group)}
        told |= {embryo.sex, embryo.ploidy.sex if embryo.ploidy else "unknown"}
        return told.pop() if len(told := told - {"unknown"}) == 1 else "unknown"

    def _traces(self, group: Group) -> Iterator[Remark]:
        for number in group.members:
            assessment = self.region.assessments[number]
            # Array calls cannot tell a trace from noise.
            if not assessment.trouble and assessment.best.detail and assessment.quality.depth:
                yield remark(
                    "traces",
                    f"In {self.region.tubes[number].label}, {assessment.best.detail}. The model allows for it.",
                )

    def _weigh_ploidy(self, ploidy: PloidyFinding, group: Group) -> None:
        chrom = self.condition.chrom
        if ploidy.sets != 2:
            group.withhold(
                remark("copy_number", f"Aneuploidy testing found {ploidy.sets} set(s) of chromosomes.")
            )
        for event in (event for event in ploidy.events if event.chrom == chrom):
            here = event.whole_chromosome or any(
                event.start <= v.position <= event.end for v in self.condition.variants
            )
            if here and (event.mosaic_level is None or event.mosaic_level >= parameters.LOW_MOSAIC):
                what = "uniparental disomy" if event.uniparental else "an abnormal copy number"
                group.withhold(remark("copy_number", f"Aneuploidy testing found {what} at this locus."))
            else:
                what = (
                    "a low mosaic change at this locus"
                    if here
                    else f"a change elsewhere on chromosome {chrom}"
                )
                group.flags.append(remark("copy_number_nearby", f"Aneuploidy testing found {what}."))

    def _parent_call(self, group: Group, parent: Parent) -> ParentCall:
        if parent in group.withheld or not group.members:
            return ParentCall(p=None)
        region, site = self.region, self.sites[parent]
        assessments = [region.assessments[number] for number in self._biopsies(group)]
        by_sex = region.model.x_chromosome and parent == "father"
        if by_sex:
            p = max(assessment.female for assessment in assessments)
        else:
            p = (site.exact or site.locus).carrier_chance(group.name, parent)
        # Were the tube a stranger's, nothing would be known of this embryo.
        doubt = min((assessment.chance_of("not_this_family") for assessment in assessments), default=0.0)
        p = (1 - doubt) * p + doubt / 2
        markers = region.markers(parent, group.members)
        if not by_sex and parent not in site.locus.site.on_both:
            self._note_limits(group, parent, markers)
        # A contaminated sample can show that the father's variant is there, but is never trusted to clear it.
        if (group.contaminated and p <= parameters.ESTABLISHED) or (
            not by_sex and self._double_crossover(group, parent)
        ):
            return ParentCall(p=None, markers=markers)
        return ParentCall(p=p if self._direct_test_allows(group, parent, p) else None, markers=markers)

    def _double_crossover(self, group: Group, parent: Parent) -> bool:
        """Two crossovers this close are far rarer than a stretch of bad data, which no call should rest on."""
        region = self.region
        at, meiosis = region.positions[region.sites[parent]], SPERM if parent == "father" else EGG
        spans = [region.positions[list(each)] for each in region.model.crossovers(group.members[0], meiosis)]
        # With thinly read parents, the stretch between the two may be the true haplotype, and the rest wrong.
        if not any(
            b[0] - a[1] < parameters.DOUBLE_CROSSOVER and (region.model.thin or a[0] <= at <= b[1])
            for a, b in pairwise(spans)
        ):
            return False
        text = f"The {parent}'s haplotypes seem to cross over twice within 2 Mb, which points to bad data."
        group.notes.append(remark("double_crossover", text))
        return True

    def _note_limits(self, group: Group, parent: Parent, markers: tuple[int, int]) -> None:
        for where in crossovers_near(self.region, group.members[0], parent):
            group.notes.append(remark("crossover", f"The {parent}'s haplotypes cross over {where}."))
        if min(markers) < self.settings.min_markers:
            text = (
                f"The {parent}'s informative SNPs within 1 Mb number {markers[0]} before the variant and "
                f"{markers[1]} after it; {self.settings.min_markers} are wanted on each side."
            )
            group.notes.append(remark("few_markers", text))
        if self.sites[parent].locus.phase(parent)[1] >= parameters.CLEARED:
            group.notes.append(
                remark(
                    "phase_unsettled", f"Which of the {parent}'s haplotypes has the variant is not settled."
                )
            )

    def _direct_test_allows(self, group: Group, parent: Parent, p: float) -> bool:
        region, site = self.region, self.sites[parent]
        shared = site.locus.site.parents
        shown: set[bool | None] = set()
        for number in self._biopsies(group):
            typed = [
                present
                for whose, present in typed_tests(self.condition, region.tubes[number]).items()
                if whose in shared
            ]
            shown |= {any(typed)} if typed else set()
            # The mother's own DNA shows her variant.
            if not (group.contaminated and "mother" in shared):
                shown.add(site.shows_variant(region.model.members[number].row))
        linked = max(site.locus.carrier_chance(group.name, whose, own_evidence=False) for whose in shared)
        if region.model.x_chromosome and "father" in shared:
            linked = p if len(shared) == 1 else linked
        if True in shown and linked < parameters.AGAINST_LINKAGE:
            text = f"The direct test shows the {parent}'s variant, but linkage gives the other haplotype."
            group.flags.append(remark("direct_test_disagrees", text))
            return False
        if parent in site.locus.site.mosaic:
            if (
                (p < parameters.CLEARED and False not in shown)
                or (p > parameters.ESTABLISHED and True not in shown)
                or not shown - {None}
            ):
                text = f"The {parent}'s variant is mosaic or de novo, so the haplotype alone cannot settle the status."
                group.notes.append(remark("needs_direct_test", text))
                return False
        elif False in shown and True not in shown and linked > 1 - parameters.AGAINST_LINKAGE:
            text = (
                "The direct test does not show the variant that linkage finds, which dropout would explain."
            )
            group.notes.append(remark("direct_test_dropout", text))
        return True
