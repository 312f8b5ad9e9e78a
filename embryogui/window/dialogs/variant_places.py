"""What the condition's form says at once of the gene and the variants that were typed."""

from __future__ import annotations

from collections.abc import Sequence

from embryogui.case.conditions import Variant
from embryogui.case.samples import Build
from embryogui.genome.genes import find_gene, placement
from embryogui.genome.hgvs import UnknownName, read_name
from embryogui.genome.naming import checked_place
from embryogui.report.blocks import Tone

Said = tuple[str, Tone]


def about_name(variant: Variant, build: Build, gene: str, transcript: str) -> Said:
    whose = f"{variant.parent.capitalize()}'s variant"
    try:
        placed = checked_place(variant, build, gene, transcript)
    except UnknownName as error:
        return f"{whose}: its name is not checked against its position. {error}", "caution"
    text = f"{whose} is {placed.edit.label} on {build}"
    if own := placed.transcript:
        text += f", by {own.refseq} ({own.gene}, {'forward' if own.direction > 0 else 'reverse'} strand)"
        if read_name(variant.hgvs).system == "exons":
            return (
                f"{text}. Its exons are counted 1 to {len(own.exons)}: check that the report's are too.",
                "caution",
            )
    return f"{text}.", "plain"


def about_gene(name: str, variants: Sequence[Variant], builds: Sequence[Build]) -> Said:
    genes = {build: gene for build in builds if (gene := find_gene(name, build))}
    if not genes:
        return f"“{name}” is not in the table of genes, so its position is not checked.", "plain"
    where = "; ".join(f"{g.name} is at {g.chrom}:{g.start:,}–{g.end:,} on {b}" for b, g in genes.items())
    # With no build chosen yet, a variant is judged on the one that suits it.
    places = [
        {placement(name, each.chrom, each.nearest_to(gene.start), build) for build, gene in genes.items()}
        for each in variants
    ]
    if {"far"} in places:
        advice = "Correct the position, the build or the gene, or no embryo will get a result."
        return f"A variant lies far outside its gene: {where}. {advice}", "bad"
    if any("inside" not in place for place in places):
        return f"A variant lies outside its gene: {where}. Check position and build.", "caution"
    return f"{where}.", "plain"
