"""What is known of the parents' haplotypes, what limits it, and which further sample would help."""

from __future__ import annotations

from collections.abc import Mapping

from embryogui.haplotyping.groups import Group
from embryogui.haplotyping.parameters import CLEARED
from embryogui.haplotyping.region import FittedRegion
from embryogui_plugins.linkage import parameters
from embryogui_plugins.linkage.method.variant_sites import SolvedSite
from embryogui_plugins.linkage.results import Phase


def phase_of(region: FittedRegion, site: SolvedSite, groups: Mapping[str, Group], min_markers: int) -> Phase:
    parent, locus = site.variant.parent, site.locus
    doubt, markers = locus.phase(parent)[1], region.markers(parent)
    if parent in locus.site.on_both:
        return Phase(parent=parent, doubt=0.0, settled=True, markers=markers, sources=())
    advice = []
    if doubt >= CLEARED:
        relatives = (
            "a further child who has the variant"
            if site.origin != "inherited"
            else f"a child, a parent or another blood relative of the {parent} whose status is known"
        )
        cells = "five or more single sperm" if parent == "father" else "both polar bodies of several eggs"
        advice.append(
            f"A sample of {relatives} would settle it. So would {cells}, or else four or more embryos, each with a "
            "direct test of the variant"
            + (": take sperm if few embryos are expected." if parent == "father" else ".")
        )
        if site.variant.ref and parent not in region.long_reads:
            advice.append(f"With no relative, long reads of the {parent} would, as a VCF phased in blocks.")
        if site.origin == "unknown" and doubt > parameters.RESTS_ON:
            advice.append(
                f"Relatives who lack the variant count only once it is known to be inherited: test the {parent}'s "
                "parents or siblings for it, or state its origin."
            )
    if region.parents_too_thin:
        advice.append("The parents are read too thinly for sure calls: read the sample of one more deeply.")
    if parent in locus.site.mosaic and locus.is_shown_by_file(parent):
        advice.append(
            "An embryo with the variant's haplotype needs a direct test, as it may come without the variant."
        )
    elif parent in locus.site.mosaic:
        advice.append("Every embryo needs a direct test, as the haplotype may come without the variant.")
    if not region.has_markers(min_markers, parent):
        advice.append("One flank has too few markers: genotype it further out, or more densely.")
    return Phase(
        parent=parent,
        doubt=doubt,
        settled=doubt < CLEARED,
        markers=markers,
        sources=tuple(region.tubes[groups[name].members[0]].id for name in locus.sources(parent)),
        advice=" ".join(advice),
        long_reads=locus.is_shown_by_file(parent),
    )
