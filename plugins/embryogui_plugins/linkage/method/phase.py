"""What is known of the parents' haplotypes, what limits it, and which further sample would help."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from embryogui.case import Build, Condition, Parent
from embryogui.genome import find_gene
from embryogui.inheritance import shared_haplotype
from embryogui_plugins.linkage import parameters
from embryogui_plugins.linkage.inputs import Inputs
from embryogui_plugins.linkage.method.embryo_calls import crossovers_near
from embryogui_plugins.linkage.method.groups import Group
from embryogui_plugins.linkage.method.region import FittedRegion
from embryogui_plugins.linkage.method.variant_sites import SolvedSite
from embryogui_plugins.linkage.remarks import remark
from embryogui_plugins.linkage.results import Phase, Remark

# A promoter's variant may lie a little outside its gene.
_GENE_MARGIN = 5_000


def phase_of(region: FittedRegion, site: SolvedSite, groups: Mapping[str, Group], min_markers: int) -> Phase:
    parent, locus = site.variant.parent, site.locus
    doubt, markers = locus.phase(parent)[1], region.markers(parent)
    if parent in locus.site.on_both:
        return Phase(parent=parent, doubt=0.0, settled=True, markers=markers, sources=())
    advice = []
    if doubt >= parameters.CLEARED:
        relatives = (
            "an affected child"
            if parent in locus.site.mosaic
            else f"a child or a parent of the {parent} whose status is known"
        )
        cells = "five or more single sperm" if parent == "father" else "both polar bodies of several eggs"
        advice.append(
            f"A sample of {relatives} would settle it. So would {cells}, or else four or more embryos, each with a "
            "direct test of the variant"
            + (": take sperm if few embryos are expected." if parent == "father" else ".")
        )
    if parent in locus.site.mosaic:
        advice.append("Every embryo needs a direct test, as the haplotype may come without the variant.")
    if min(markers) < min_markers:
        advice.append("One flank has too few markers: widen the window, or genotype it more densely.")
    return Phase(
        parent=parent,
        doubt=doubt,
        settled=doubt < parameters.CLEARED,
        markers=markers,
        sources=tuple(region.tubes[groups[name].members[0]].id for name in locus.sources(parent)),
        advice=" ".join(advice),
    )


def family_notes(
    condition: Condition,
    inputs: Inputs,
    build: Build,
    region: FittedRegion,
    sites: Mapping[Parent, SolvedSite],
    groups: Mapping[str, Group],
) -> Iterator[Remark]:
    if condition.gene and (gene := find_gene(condition.gene, build)):
        for variant in condition.variants:
            if (
                variant.chrom != gene.chrom
                or not gene.start - _GENE_MARGIN <= variant.position <= gene.end + _GENE_MARGIN
            ):
                where = f"{gene.chrom}:{gene.start:,}–{gene.end:,} in {build}"
                yield remark(
                    "outside_gene",
                    f"{variant.label} lies outside {gene.name} ({where}). Check its position and build.",
                )
    for parent, site in sites.items():
        yield from _site_notes(region, site, groups)
        stated = [
            getattr(condition.status_of(person), role[:8])
            for person, role in inputs.grandparents.items()
            if role.startswith("paternal" if parent == "father" else "maternal")
        ]
        if ("paternal" if parent == "father" else "maternal") in site.locus.sources(
            parent
        ) and True not in stated:
            text = f"No parent of the {parent} is stated to carry the variant. If it is de novo, mark it so."
            yield remark("phase_by_exclusion", text)
    sampled = {
        tube.role
        for tube, assessment in zip(region.tubes, region.assessments, strict=True)
        if not assessment.trouble
    }
    if {"father", "mother"} <= sampled and (
        span := shared_haplotype(region.model, next(iter(region.sites.values())))
    ):
        first, last = region.positions[list(span)] / 1e6
        yield remark(
            "shared_haplotype",
            f"The parents share a haplotype from {first:.2f} to {last:.2f} Mb. There, "
            "uniparental disomy, monosomy or a parent's own DNA can look like a sound embryo.",
        )


def _site_notes(region: FittedRegion, site: SolvedSite, groups: Mapping[str, Group]) -> Iterator[Remark]:
    parent, locus = site.variant.parent, site.locus
    if parent in locus.site.on_both:
        who = "Every daughter" if region.model.x_chromosome and parent == "father" else "Every embryo"
        yield remark("every_copy", f"The {parent} has no copy without the variant. {who} inherits it.")
        return
    if site.variant.ref and not any(site.shows_variant(member.row) for member in region.model.members):
        yield remark(
            "variant_unseen", f"No sample clearly shows {site.variant.label}, so the files do not confirm it."
        )
    for who in locus.opposed:
        yield remark(
            "status_opposed",
            f"{who}'s stated status goes against the reads or the direct tests, so the calls do not rest on it. "
            "Check that status, and that the tube is theirs.",
        )
    if locus.phase(parent)[1] < parameters.CLEARED:
        for name in locus.sources(parent):
            if locus.phase(parent, without=name)[1] > parameters.RESTS_ON:
                label = region.tubes[groups[name].members[0]].label
                yield remark(
                    "phase_from_one",
                    f"The {parent}'s phase rests on one sample ({label}). Were its status or its label wrong, "
                    "every call would be reversed.",
                )
    for number, tube in enumerate(region.tubes):
        for where in (
            crossovers_near(region, number, parent)
            if tube.role == "child" and number not in region.model.silent
            else ()
        ):
            yield remark(
                "reference_crossover", f"In {tube.label}, the {parent}'s haplotypes cross over {where}."
            )
