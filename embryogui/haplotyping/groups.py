"""Samples that share meioses: which of an embryo's can be used, and whether they agree."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np

from embryogui.case import PARENTS, Condition, Message, Parent, having
from embryogui.haplotyping import messages, parameters
from embryogui.haplotyping.chromosomes import Chromosomes
from embryogui.haplotyping.flags import flag_of
from embryogui.haplotyping.merging import Merged
from embryogui.haplotyping.region import FittedRegion
from embryogui.haplotyping.survey import Survey
from embryogui.inheritance import CONTAMINATIONS, GRANDPARENTS, Chain, Solution, Unit
from embryogui.progress import Progress

Key = TypeVar("Key")

_WEAK = ("failed_amplification", *CONTAMINATIONS)


@dataclass
class Group:
    """``members`` are those whose data are used. ``withheld`` are the parents for whom no call may be made.

    ``surplus`` are sound samples that the chain had no room for.
    """

    name: str
    members: list[int]
    contaminated: bool = False
    surplus: list[int] = field(default_factory=list)
    withheld: set[Parent] = field(default_factory=set)
    flags: list[Message] = field(default_factory=list)
    notes: list[Message] = field(default_factory=list)

    def withhold(self, flag: Message, parents: Sequence[Parent] = PARENTS) -> None:
        self.flags.append(flag)
        self.withheld |= set(parents)
        if len(self.withheld) == len(PARENTS):
            self.members = []


def solve(region: FittedRegion, members: Sequence[int]) -> tuple[Chain, Solution]:
    chain, prior = region.model.chain(members)
    return chain, chain.solve(prior)


def units_at(
    region: FittedRegion, members: Sequence[int], sites: Mapping[Key, int], progress: Progress
) -> dict[Key, Unit]:
    """What the markers say of these members' meioses at each of these blank sites of the model."""
    progress.check()
    chain, solution = solve(region, members)
    misread = max(1.0 if number in region.unlinked else region.misread[number] for number in members)
    unread = chain.stretch_weights / chain.stretch_weights.sum()
    units = {}
    for key, site in sites.items():
        posterior = solution.posterior[np.searchsorted(chain.sites, site)].astype(float)
        units[key] = Unit(chain, (1 - misread) * posterior + misread * unread)
    return units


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
                parent = GRANDPARENTS[region.tubes[group.members[0]].role].of
                group.withhold(messages.GRANDPARENTS_DISAGREE(parent=parent))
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
    flags = {number: flag for number in every if (flag := flag_of(assessments[number], tubes[number]))}
    biopsies = [number for number in every if tubes[number].role == "embryo"]
    sound = [number for number in biopsies if number not in flags]
    sound.sort(key=lambda number: -assessments[number].quality.call_rate)
    bodies = [number for number in every if number not in biopsies and number not in flags]
    wrong = [number for number in biopsies if number in flags and assessments[number].trouble not in _WEAK]
    dirty = [number for number in biopsies if assessments[number].trouble == "maternal_contamination"]
    if wrong or any(_differ(region, sound[0], other, survey) for other in sound[1:]):
        for number in wrong:
            group.withhold(flags[number])
        if sound:
            group.withhold(messages.BIOPSIES_DISAGREE())
    elif sound:
        _follow(region, group, sound, bodies, flags)
    elif dirty:
        for number in dirty:
            group.withhold(flags[number], ("mother",))
        group.contaminated = True
        group.members = dirty[:1]
    else:
        # Only the polar bodies are left, and an abnormal one means an abnormal egg.
        group.withheld.add("father")
        for number in list(flags):
            if assessments[number].trouble != "failed_amplification" or not bodies:
                group.withhold(flags.pop(number))
            elif number in biopsies:
                group.flags.append(flags.pop(number))
        if group.members:
            group.notes.append(messages.POLAR_BODIES_ONLY())
            _follow(region, group, [], bodies, flags)


def _follow(
    region: FittedRegion, group: Group, sound: list[int], bodies: list[int], flags: dict[int, Message]
) -> None:
    """Use the sound biopsies and polar bodies together, as far as they fit and agree."""
    group.notes += [messages.set_aside(flag, shared=False) for flag in flags.values()]
    group.members = [*sound, *bodies]
    most_states = parameters.MAX_CELLS / len(region.positions)
    while len(group.members) > 1 and region.states(group.members) > most_states:
        group.surplus.append(group.members.pop())
    bodies = [number for number in group.members if number in bodies]
    if sound and bodies and _disagree(region, sound[:1], bodies):
        # The biopsy may be the wrong tube, so the father's call is void too.
        group.withhold(messages.POLAR_BODIES_DISAGREE())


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
                groups[member.group].withhold(messages.DUPLICATE(tube=own.named, other=twin.named))


def weigh_chromosomes(found: Chromosomes, condition: Condition, group: Group) -> None:
    if found.sets != 2:
        group.withhold(messages.CHROMOSOME_SETS(sets=found.sets))
    for event in found.events:
        if event.chrom != condition.chrom:
            continue
        gap = min(max(event.start - v.last, v.position - event.end) for v in condition.variants)
        here = event.whole_chromosome or gap <= 0
        if here and (event.mosaic_level is None or event.mosaic_level >= parameters.LOW_MOSAIC):
            group.withhold(messages.COPY_NUMBER())
        elif here or gap <= parameters.FLANK:
            group.flags.append(messages.CHANGE_AT_LOCUS())
        else:
            group.flags.append(messages.CHANGE_ELSEWHERE(chrom=event.chrom))


def note_double_crossover(region: FittedRegion, group: Group, parent: Parent) -> bool:
    """Whether there is one, which withholds that parent's call."""
    # With thinly read parents, the stretch between the two may be the true haplotype, and the rest wrong.
    if not region.crosses_twice(group.members[0], parent, anywhere=region.model.thin):
        return False
    group.notes.append(messages.DOUBLE_CROSSOVER(parent=parent, mb=parameters.DOUBLE_CROSSOVER / 1e6))
    return True


def embryos_group(embryo: str, groups: dict[str, Group], family: Merged) -> Group:
    """With what comparing its files showed. One that has no usable sample gets a group too."""
    warnings = family.warnings.get(embryo, [])
    group = groups.setdefault(embryo, Group(embryo, []))
    group.notes += having("doubt", warnings)
    for stop in having("stop", warnings):
        group.withhold(stop)
    if not group.members and not group.flags:
        group.withhold(messages.EXCLUDED())
    return group
