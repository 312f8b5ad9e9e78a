"""Half-siblings, aunts, uncles, cousins and further relatives: their statuses, and whether each is informative."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from embryogui.case import Condition, Message, Parent, Tube
from embryogui.formats import Genotypes
from embryogui.haplotyping.groups import Group
from embryogui.haplotyping.merging import shows_variant
from embryogui.haplotyping.parameters import DEEP
from embryogui.haplotyping.region import FittedRegion
from embryogui.inheritance import KIN, Locus, Site, Status
from embryogui_plugins.linkage import messages, parameters
from embryogui_plugins.linkage.inputs import stated_of


class KinStatuses(NamedTuple):
    """``contradicted`` are the ids of those whose own reads go against what is stated. Neither then counts."""

    statuses: list[Status]
    contradicted: list[str]


def kin_statuses(
    condition: Condition, site: Site, reads: Genotypes, region: FittedRegion, groups: Sequence[Group]
) -> KinStatuses:
    """Reads and a statement tell of one fact, so they count as one: both are as true of a copy from outside."""
    found = KinStatuses([], [])
    elsewhere = site.elsewhere(condition.inheritance == "AR" and not region.model.x_chromosome)
    for group in groups:
        tube, row = region.tubes[group.members[0]], region.model.members[group.members[0]].row
        if tube.role not in KIN or not _counts(tube, site):
            continue
        parent = KIN[tube.role].of
        stated, shown = _stated(condition, tube, parent), shows_variant(reads, row)
        if shown is False and (tube.amplified or not site.seen):
            shown = None
        sure = shown is not None and not tube.amplified and reads.depth[row, 0] >= DEEP
        carries = shown if sure else stated
        if {stated, shown} == {True, False}:
            found.contradicted.append(tube.subject)
        elif carries is not None:
            status = Status(tube.subject, group.name, {parent: carries}, elsewhere=elsewhere, read=bool(sure))
            found.statuses.append(status)
    return found


def _counts(tube: Tube, site: Site) -> bool:
    """A variant that arose in the parent can only be in their own children."""
    parent, kind = KIN[tube.role]
    return parent in site.parents and (parent not in site.mosaic or kind == "half_sibling")


def _stated(condition: Condition, tube: Tube, parent: Parent) -> bool | None:
    stated = stated_of(condition, tube.subject)
    if not condition.shares_variant:
        return stated.get(parent)
    return True if any(stated.values()) else False if len(stated) == 2 else None


def uninformative(
    region: FittedRegion, loci: Mapping[Parent, Locus], groups: Mapping[str, Group]
) -> Iterator[Message]:
    """One for each sound sample of such a relative that does not show the phase, with the reason."""
    for tube in region.tubes:
        if tube.role in KIN and groups[tube.id].members:
            parent = KIN[tube.role].of
            if parent not in loci:
                yield messages.KIN_OF_THE_OTHER(who=tube.named, parent=parent)
            elif tube.id not in loci[parent].sources(parent):
                yield _why_not(tube, parent, loci[parent])


def _why_not(tube: Tube, parent: Parent, locus: Locus) -> Message:
    neither, _, both = locus.shared_haplotypes(tube.id)
    status = next((each for each in locus.statuses if each.who == tube.subject), None)
    kind = messages.KIN_UNCLEAR
    if neither > parameters.SURELY_SHARED:
        kind = messages.KIN_SHARES_NEITHER
    elif both > parameters.SURELY_SHARED or parent in locus.site.on_both:
        kind = messages.KIN_SHARES_BOTH
    elif not _counts(tube, locus.site):
        kind = messages.KIN_OF_A_NEW_VARIANT
    elif status is None:
        kind = messages.KIN_WITHOUT_STATUS
    elif not status.carries[parent] and (locus.site.unknown_origin or parent in locus.site.mosaic):
        kind = messages.KIN_LACKS_IT
    elif locus.sharing_misread(tube.id):
        kind = messages.KIN_AMPLIFIED
    return kind(who=tube.named, parent=parent)
