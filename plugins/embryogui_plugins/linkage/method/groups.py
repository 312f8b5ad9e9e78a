"""Samples that share meioses: which of an embryo's can be used, and whether they agree."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from embryogui.case import PARENTS, Parent
from embryogui.inheritance import Chain, Solution
from embryogui.progress import Progress
from embryogui_plugins.linkage import parameters
from embryogui_plugins.linkage.method.region import FittedRegion
from embryogui_plugins.linkage.method.survey import Survey
from embryogui_plugins.linkage.remarks import flag_of, remark
from embryogui_plugins.linkage.results import Remark

_WEAK = ("failed_amplification", "maternal_contamination")


@dataclass
class Group:
    """``members`` are those whose data are used. ``withheld`` are the parents for whom no call may be made."""

    name: str
    members: list[int]
    contaminated: bool = False
    withheld: set[Parent] = field(default_factory=set)
    flags: list[Remark] = field(default_factory=list)
    notes: list[Remark] = field(default_factory=list)

    def withhold(self, flag: Remark, parents: Sequence[Parent] = PARENTS) -> None:
        self.flags.append(flag)
        self.withheld |= set(parents)
        if len(self.withheld) == len(PARENTS):
            self.members = []


def solve(region: FittedRegion, members: Sequence[int]) -> tuple[Chain, Solution]:
    chain, prior = region.model.chain(members)
    return chain, chain.solve(prior)


def form_groups(region: FittedRegion, survey: Survey, progress: Progress) -> dict[str, Group]:
    """Every group but the parents, by name."""
    groups: dict[str, Group] = {}
    for number, member in enumerate(region.model.members):
        if member.role not in PARENTS:
            groups.setdefault(member.group, Group(member.group, [])).members.append(number)
    for group in groups.values():
        progress.check()
        if region.tubes[group.members[0]].of_embryo:
            _sort_embryo(region, group, survey)
        else:
            group.members = [number for number in group.members if not region.assessments[number].trouble]
            if len(group.members) > 1 and _disagree(region, group.members[:1], group.members[1:]):
                text = f"Both {group.name} grandparents match the same haplotype, so neither was used."
                group.withhold(remark("not_this_family", text))
    _flag_duplicates(region, groups, survey)
    return groups


def _disagree(region: FittedRegion, first: Sequence[int], second: Sequence[int]) -> bool:
    model = region.model
    joint, prior = model.chain([*first, *second])
    apart = 0.0
    for members in (first, second):
        chain = Chain([model.parts[number] for number in members], model.positions)
        apart += chain.log_likelihood(prior[np.searchsorted(joint.sites, chain.sites)])
    return bool(joint.log_likelihood(prior) < apart - np.log(parameters.DISAGREEMENT_ODDS))


def _sort_embryo(region: FittedRegion, group: Group, survey: Survey) -> None:
    tubes, assessments, every = region.tubes, region.assessments, group.members
    flags = {number: flag for number in every if (flag := flag_of(assessments[number], tubes[number].label))}
    biopsies = [number for number in every if tubes[number].role == "embryo"]
    sound = sorted(
        (number for number in biopsies if number not in flags),
        key=lambda n: -assessments[n].quality.call_rate,
    )
    bodies = [number for number in every if number not in biopsies and number not in flags]
    wrong = [number for number in biopsies if number in flags and assessments[number].trouble not in _WEAK]
    dirty = [number for number in biopsies if assessments[number].trouble == "maternal_contamination"]
    if sound and (wrong or any(_differ(region, sound[0], other, survey) for other in sound[1:])):
        group.flags += [flags[number] for number in wrong]
        text = "Its biopsies do not agree. Record which one the laboratory accepts, and why."
        return group.withhold(remark("biopsies_disagree", text))
    if not sound:
        for number in wrong or dirty or biopsies:
            group.withhold(flags.pop(number), PARENTS if wrong else ("mother",) if dirty else ("father",))
        group.contaminated = bool(dirty)
        if wrong or dirty:
            group.members = [] if wrong else dirty[:1]
            return None
        # Only the polar bodies are left, and an abnormal one means an abnormal egg.
        for number in [
            number for number in flags if assessments[number].trouble != "failed_amplification" or not bodies
        ]:
            group.withhold(flags.pop(number))
        group.withheld |= {"father"} if bodies else set(PARENTS)
        if "mother" in group.withheld:
            group.members = []
            return None
        text = "The mother's haplotype is inferred from the polar bodies; the embryo itself was not read."
        group.notes.append(remark("polar_bodies_only", text))
    group.notes += [
        remark("sample_set_aside", f"{flag.text} It was not used.").replace(secret=flag.secret)
        for flag in flags.values()
    ]
    group.members = [*sound, *bodies]
    while (
        len(group.members) > 1 and region.states(group.members) * len(region.positions) > parameters.MAX_CELLS
    ):
        group.members.pop()
    bodies = [number for number in group.members if number in bodies]
    if sound and bodies and _disagree(region, sound[:1], bodies):
        group.members = [number for number in group.members if number in sound]
        text = (
            "The polar bodies and the biopsy cannot be of one egg. Check the tubes, or exclude the wrong one."
        )
        group.withhold(remark("polar_bodies_disagree", text), ("mother",))
    return None


def _differ(region: FittedRegion, first: int, second: int, survey: Survey) -> bool:
    rows = sorted(region.model.members[number].row for number in (first, second))
    sexes = {region.assessments[number].sex for number in (first, second)} - {"unknown"}
    return (
        len(sexes) > 1 or survey.same.get((rows[0], rows[1])) is False or _disagree(region, [first], [second])
    )


def _flag_duplicates(region: FittedRegion, groups: dict[str, Group], survey: Survey) -> None:
    members = {
        member.row: (member, tube) for member, tube in zip(region.model.members, region.tubes, strict=True)
    }
    for pair, same in survey.same.items():
        if not same or not set(pair) <= members.keys():
            continue
        for (member, own), (other, twin) in ([members[row] for row in order] for order in (pair, pair[::-1])):
            if member.group != other.group and member.group in groups:
                text = (
                    f"{own.label} and {twin.label} have the same DNA, so one of the two tubes is mislabelled."
                )
                groups[member.group].withhold(remark("duplicate", text))
