"""From a condition and its fitted region to the solved site of each variant."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from embryogui.case import PARENTS, Condition, Parent, Tube, Variant
from embryogui.errors import InputError
from embryogui.formats import NO_CALL, UNLISTED, Genotypes
from embryogui.inheritance import (
    GRANDPARENTS,
    Chain,
    Direct,
    Floats,
    Locus,
    Site,
    Status,
    Unit,
    observation_codes,
)
from embryogui.progress import Progress
from embryogui_plugins.linkage import parameters
from embryogui_plugins.linkage.inputs import Inputs, stated_of
from embryogui_plugins.linkage.method.groups import Group, solve
from embryogui_plugins.linkage.method.loading import Loaded, target_of
from embryogui_plugins.linkage.method.merging import grandparents_group, showing_variant
from embryogui_plugins.linkage.method.region import FittedRegion


@dataclass(frozen=True)
class SolvedSite:
    """``locus`` has a unit for each group. ``exact`` has one for the whole family, if that is small."""

    variant: Variant
    reads: Genotypes
    locus: Locus
    exact: Locus | None

    def shows_variant(self, row: int) -> bool | None:
        """What a tube's own reads or call show, where they are clear."""
        return _shows_variant(self.reads, row)


def _shows_variant(reads: Genotypes, row: int) -> bool | None:
    alt, depth, call = int(reads.alt_reads[row, 0]), int(reads.depth[row, 0]), int(reads.call[row, 0])
    if depth == 0:
        return None if call < 0 else call > 0
    if showing_variant(reads)[row, 0]:
        return True
    if depth >= parameters.ABSENT_DEPTH and alt <= parameters.ABSENT_SHARE * depth:
        return False
    return None


def variant_reads(variant: Variant, loaded: Loaded) -> Genotypes:
    if not variant.ref:
        return Genotypes.empty(len(loaded.family.tubes), [0])
    reads = loaded.family.direct.sites([loaded.targets.index(target_of(variant))])
    reads.call[reads.call == UNLISTED] = NO_CALL
    return reads


def check_parents_reads(condition: Condition, loaded: Loaded) -> None:
    """Deep, unamplified reads can rule a stated variant out, or show it in the other parent too."""
    problems = []
    for variant in condition.variants:
        reads = variant_reads(variant, loaded)
        stated = [other.parent for other in condition.variants if target_of(other) == target_of(variant)]
        for tube, alt, depth in zip(
            loaded.family.tubes, reads.alt_reads[:, 0], reads.depth[:, 0], strict=True
        ):
            if tube.role not in PARENTS or tube.amplified or depth < parameters.DEEP:
                continue
            sample, count = (
                f"The {tube.role}'s sample “{tube.samples[0].name}”",
                f"{alt} of its {depth} reads there show it",
            )
            if (
                tube.role == variant.parent
                and variant.origin == "inherited"
                and alt < parameters.RULED_OUT_SHARE * depth
            ):
                raise InputError(
                    f"{sample} rules out the variant {variant.label}: {count}. Check the parent, the position "
                    "and the genome build, or mark the variant as mosaic or de novo."
                )
            if tube.role not in stated and alt >= parameters.HETEROZYGOUS_SHARE * depth:
                problems.append(
                    f"{sample} has the variant {variant.label} too: {count}. An embryo could inherit it from "
                    f"either parent, so add it as the {tube.role}'s as well."
                )
    if problems:
        raise InputError(problems[0])


def solve_sites(
    condition: Condition,
    inputs: Inputs,
    loaded: Loaded,
    region: FittedRegion,
    groups: Mapping[str, Group],
    progress: Progress,
) -> dict[Parent, SolvedSite]:
    used = [group for group in groups.values() if group.members]
    apart = [_at_variants(region, group.members, progress) for group in used]
    everyone = [number for group in used for number in group.members]
    inherited = all(variant.origin == "inherited" for variant in condition.variants)
    small = (
        len(used) > 1
        and inherited
        and len(everyone) <= parameters.EXACT_SAMPLES
        and region.states(everyone) <= parameters.EXACT_STATES
    )
    together = [_at_variants(region, everyone, progress)] if small else []
    solved: dict[Parent, SolvedSite] = {}
    for variant in condition.variants:
        if variant.parent in solved:
            continue
        same = [each for each in condition.variants if target_of(each) == target_of(variant)]
        same = same if variant.ref else [variant]
        reads = variant_reads(variant, loaded)
        site = _site(same, reads, loaded.family.tubes, region.model.x_chromosome)
        direct = {
            region.model.members[number].row: _direct(condition, site, reads, region, group, number)
            for group in used
            for number in group.members
            if not group.contaminated
        }
        statuses = _statuses(condition, inputs, site, region, used)
        units, whole = ([Unit(chain, at[variant.parent]) for chain, at in each] for each in (apart, together))
        locus, exact = (
            Locus(site, units, direct, statuses),
            Locus(site, whole, direct, statuses) if small else None,
        )
        solved |= {each.parent: SolvedSite(each, reads, locus, exact) for each in same}
    return solved


def _at_variants(
    region: FittedRegion, members: Sequence[int], progress: Progress
) -> tuple[Chain, dict[Parent, Floats]]:
    progress.check()
    chain, solution = solve(region, members)
    rows = {parent: np.searchsorted(chain.sites, site) for parent, site in region.sites.items()}
    return chain, {parent: solution.posterior[row].astype(float) for parent, row in rows.items()}


def _site(variants: Sequence[Variant], reads: Genotypes, tubes: Sequence[Tube], on_x: bool) -> Site:
    rows = {tube.role: row for row, tube in enumerate(tubes) if tube.role in PARENTS and not tube.amplified}
    on_both = []
    for variant in variants:
        row = rows.get(variant.parent)
        homozygous = row is not None and (
            reads.call[row, 0] == 2
            or reads.alt_reads[row, 0]
            >= max(parameters.HOMOZYGOUS_READS, parameters.HOMOZYGOUS_SHARE * reads.depth[row, 0])
        )
        if homozygous or (on_x and variant.parent == "father"):
            on_both.append(variant.parent)
    return Site(
        parents=tuple(variant.parent for variant in variants),
        on_both=tuple(on_both),
        mosaic=tuple(variant.parent for variant in variants if variant.origin != "inherited"),
        seen=any(_shows_variant(reads, row) for row, tube in enumerate(tubes) if not tube.amplified),
    )


def typed_tests(condition: Condition, embryo: str) -> dict[Parent, bool]:
    """Of several tests of one variant, any that saw it counts: a test drops out more often than it invents."""
    seen: dict[Parent, bool] = {}
    for test in condition.direct_tests:
        if test.embryo == embryo:
            seen[test.parent] = test.present or seen.get(test.parent, False)
    return seen


def _direct(
    condition: Condition, site: Site, reads: Genotypes, region: FittedRegion, group: Group, number: int
) -> Direct:
    row, tube = region.model.members[number].row, region.tubes[number]
    if tube.role in GRANDPARENTS and site.mosaic:
        return Direct()
    told: dict[Parent, bool] = {}
    if tube.role == "embryo":
        told = typed_tests(condition, tube.subject)
    elif not tube.of_relative:
        # What is stated of one sperm or polar body is a test's result. A person's status is weighed apart.
        told = stated_of(condition, tube.status_in(condition).subject)
    typed = {parent: present for parent, present in told.items() if parent in site.parents}
    # An embryo's typed test counts once, and not again beside reads of the same tube that agree with it.
    repeated = tube.role == "embryo" and number != group.members[0]
    if repeated or (len(site.parents) == 1 and _shows_variant(reads, row) is any(typed.values())):
        typed = {}
    return Direct(int(observation_codes(reads, row)[0]), typed)


def _statuses(
    condition: Condition, inputs: Inputs, site: Site, region: FittedRegion, groups: Sequence[Group]
) -> list[Status]:
    statuses = [
        Status(tube.subject, group.name, stated_of(condition, tube.subject))
        for group in groups
        if (tube := region.tubes[group.members[0]]).role == "child"
    ]
    for person, role in inputs.grandparents.items():
        side, grandmother = GRANDPARENTS[role]
        # A variant that arose in the parent is on a grandparent's haplotype, but not in the grandparent.
        if side not in site.mosaic and side in (stated := stated_of(condition, person)):
            statuses.append(Status(person, grandparents_group(side), {side: stated[side]}, grandmother))
    return statuses
