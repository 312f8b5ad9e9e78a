"""What could settle an embryo's unresolved call."""

from __future__ import annotations

from collections.abc import Mapping

from embryogui.case import SURELY_AFFECTED, Condition, Parent
from embryogui.haplotyping.parameters import CLEARED, FLANK_MARKERS
from embryogui.haplotyping.region import FittedRegion
from embryogui_plugins.linkage.method.variant_sites import SolvedSite
from embryogui_plugins.linkage.results import EmbryoCall

_BIOPSY = "a new biopsy"
_RELATIVE = "another relative who has the variant"
_WINDOW = "markers over a wider window"
_DIRECT_TEST = "a direct test"
_OTHER_PARENT = "a test of the other parent"
_DEEPER = "a deeply read sample of the parents"
_IN_ORDER = (_DEEPER, _RELATIVE, _OTHER_PARENT, _WINDOW, _DIRECT_TEST, _BIOPSY)


def would_help(
    call: EmbryoCall, condition: Condition, sites: Mapping[Parent, SolvedSite], region: FittedRegion
) -> str:
    """In words that name no parent, as that could tell which variant the embryo has."""
    unsure = call.status == "affected" and (call.risk or 0) < SURELY_AFFECTED
    if call.status != "inconclusive" and not unsure:
        return ""
    remedies = set()
    for parent, own in call.calls.items():
        if own.error is None:
            remedies.add(_BIOPSY)
        elif own.error >= CLEARED:
            remedies |= _remedies(sites[parent], region, own.markers, own.error)
    if region.model.x_chromosome and call.sex == "unknown":
        remedies.add(_BIOPSY)
    if condition.inheritance == "AR" and len(sites) == 1 and not region.model.x_chromosome:
        remedies.add(_OTHER_PARENT)
    listed = [each for each in _IN_ORDER if each in remedies]
    return f"Would help: {', or '.join(listed)}" if listed else ""


def _remedies(site: SolvedSite, region: FittedRegion, markers: tuple[int, int], error: float) -> set[str]:
    """``markers`` are those at which the embryo has data."""
    parent = site.variant.parent
    remedies = {_DIRECT_TEST}
    if site.best.phase(parent)[1] > error / 3:
        remedies.add(_RELATIVE)
    if region.parents_too_thin:
        remedies.add(_DEEPER)
    if not all(region.has_flanks(parent)):
        remedies.add(_WINDOW)
    # Another biopsy only helps where this one missed markers that the family has.
    missed = zip(markers, region.markers(parent), strict=True)
    if any(own < min(family / 2, FLANK_MARKERS) for own, family in missed):
        remedies.add(_BIOPSY)
    return remedies
