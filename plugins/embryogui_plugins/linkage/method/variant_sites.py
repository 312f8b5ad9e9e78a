"""From a condition and its fitted region to the solved site of each variant."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from embryogui.case import PARENTS, Condition, Origin, Parent, Tube, Variant
from embryogui.formats import Genotypes
from embryogui.haplotyping.groups import Group, units_at
from embryogui.haplotyping.loading import Loaded, variant_reads
from embryogui.haplotyping.merging import grandparents_group, shows_variant
from embryogui.haplotyping.region import FittedRegion
from embryogui.inheritance import (
    GRANDPARENTS,
    KIN,
    Direct,
    Locus,
    Site,
    Status,
    observation_codes,
)
from embryogui.progress import Progress
from embryogui_plugins.linkage import parameters
from embryogui_plugins.linkage.inputs import Inputs, stated_of
from embryogui_plugins.linkage.method.deletions import deletion_odds
from embryogui_plugins.linkage.method.long_reads import phased_status
from embryogui_plugins.linkage.method.origin import origin_of
from embryogui_plugins.linkage.method.relatives import kin_statuses


@dataclass(frozen=True)
class SolvedSite:
    """``locus`` has a unit for each group. ``exact`` has one for the whole family, if that is small.

    ``origin`` is the one by which the variant was followed. ``inside_unused`` says that the parent is heterozygous
    inside the stated extent of their deletion. ``opposed`` are the ids of those whose stated status is opposed.
    """

    variant: Variant
    origin: Origin
    inside_unused: bool
    reads: Genotypes
    locus: Locus
    exact: Locus | None
    opposed: Sequence[str]

    @property
    def best(self) -> Locus:
        return self.exact or self.locus

    def shows_variant(self, row: int) -> bool | None:
        return shows_variant(self.reads, row)

    def shows_faintly(self, row: int) -> bool:
        least = max(parameters.FAINT_READS, parameters.FAINT_SHARE * self.reads.depth[row, 0])
        return self.shows_variant(row) is None and bool(self.reads.alt_reads[row, 0] >= least)


def solve_sites(
    condition: Condition,
    inputs: Inputs,
    loaded: Loaded,
    region: FittedRegion,
    groups: Mapping[str, Group],
    progress: Progress,
) -> dict[Parent, SolvedSite]:
    used = [group for group in groups.values() if group.members]
    files = region.read_phases
    chains = [*(group.members for group in used), *([number] for number in files)]
    apart = [units_at(region, members, region.sites, progress) for members in chains]
    everyone = [number for members in chains for number in members]
    origins = {
        variant.parent: origin_of(variant, condition, loaded, region) for variant in condition.variants
    }
    small = (
        len(chains) > 1 and set(origins.values()) <= {"inherited", "unknown"} and region.is_small(everyone)
    )
    together = [units_at(region, everyone, region.sites, progress)] if small else []
    solved: dict[Parent, SolvedSite] = {}
    for same in condition.distinct_variants:
        variant = same[0]
        reads = variant_reads(variant, loaded)
        site = _site(same, origins, reads, loaded.family.tubes, region.model.x_chromosome)
        inside = {each.parent: deletion_odds(each, loaded, region) for each in same}
        direct = {
            region.model.members[number].row: _direct(
                condition,
                site,
                reads,
                region,
                group,
                number,
                {parent: odds[number] for parent, odds in inside.items() if odds and number in odds},
            )
            for group in used
            for number in group.members
            if not group.contaminated
        }
        of_kin, contradicted = kin_statuses(condition, site, reads, region, used)
        statuses = [*_statuses(condition, inputs, site, region, used), *of_kin]
        statuses += [
            phased_status(each, origins[each.parent], read)
            for each in same
            for read in files.values()
            if read.phasing.parent == each.parent and each.parent not in site.on_both
        ]
        units, whole = ([at[variant.parent] for at in each] for each in (apart, together))
        locus, exact = (
            Locus(site, units, direct, statuses),
            Locus(site, whole, direct, statuses) if small else None,
        )
        for each in same:
            unused = inside[each.parent] is None
            opposed = [*locus.opposed, *contradicted]
            solved[each.parent] = SolvedSite(each, origins[each.parent], unused, reads, locus, exact, opposed)
    return {variant.parent: solved[variant.parent] for variant in condition.variants}


def _site(
    variants: Sequence[Variant],
    origins: Mapping[Parent, Origin],
    reads: Genotypes,
    tubes: Sequence[Tube],
    on_x: bool,
) -> Site:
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
        mosaic=tuple(
            variant.parent for variant in variants if origins[variant.parent] in ("de_novo", "mosaic")
        ),
        unknown_origin=any(
            origins[each.parent] == "unknown" and each.parent not in on_both for each in variants
        ),
        seen=any(shows_variant(reads, row) for row, tube in enumerate(tubes) if not tube.amplified),
    )


def typed_tests(condition: Condition, embryo: str) -> dict[Parent, bool]:
    """Of several tests of one variant, any that saw it counts: a test drops out more often than it invents."""
    seen: dict[Parent, bool] = {}
    for test in condition.direct_tests:
        if test.embryo == embryo:
            seen[test.parent] = test.present or seen.get(test.parent, False)
    return seen


def _direct(
    condition: Condition,
    site: Site,
    reads: Genotypes,
    region: FittedRegion,
    group: Group,
    number: int,
    deleted: Mapping[Parent, float],
) -> Direct:
    row, tube = region.model.members[number].row, region.tubes[number]
    if tube.role in KIN or (tube.role in GRANDPARENTS and site.mosaic):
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
    if repeated or (len(site.parents) == 1 and shows_variant(reads, row) is any(typed.values())):
        typed = {}
    lacking = tube.of_relative and not (shows_variant(reads, row) or max(deleted.values(), default=0) > 1)
    return Direct(int(observation_codes(reads, row)[0]), typed, deleted, lacking)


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
        stated = stated_of(condition, person)
        if len(site.parents) == 2 and any(stated.values()):
            stated = {side: True}
        if side not in site.mosaic and side in stated:
            statuses.append(Status(person, grandparents_group(side), {side: stated[side]}, grandmother))
    return statuses
