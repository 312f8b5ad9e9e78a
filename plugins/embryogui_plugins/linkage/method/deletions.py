"""The SNPs inside a deletion: a direct test where its extent is known, and never markers."""

from __future__ import annotations

import numpy as np

from embryogui.case import PARENTS, Variant
from embryogui.formats import within
from embryogui.genome import Region
from embryogui.haplotyping.loading import Loaded
from embryogui.haplotyping.region import FittedRegion
from embryogui.inheritance import marker_sites, missing_copy_odds
from embryogui_plugins.linkage import parameters


def deletion_odds(variant: Variant, loaded: Loaded, region: FittedRegion) -> dict[int, float] | None:
    """See ``missing_copy_odds``. None where the parent is heterozygous inside, so that the extent cannot be right."""
    members = region.model.members
    rows = {member.role: member.row for member in members if member.role in PARENTS}
    if variant.end is None or len(rows) < 2:
        return {}
    sites = loaded.family.sites
    inside = sites.sites(within(sites.locus, [Region(variant.chrom, variant.position, variant.end)]))
    inside = inside.sites(marker_sites(inside, members) & ~np.isin(inside.locus, region.set_aside))
    calls = inside.sure_calls()[rows[variant.parent]]
    if (calls == 1).sum() > parameters.HETEROZYGOUS_IN_DELETION * (calls >= 0).sum():
        return None
    if not (calls >= 0).any():
        return {}
    return missing_copy_odds(region.model, inside, variant.parent, loaded.build)
