"""What the parents' and their relatives' own reads say of a variant and its origin."""

from __future__ import annotations

from math import comb

from embryogui.case import PARENTS, Condition, Origin, Variant
from embryogui.errors import InputError
from embryogui.haplotyping.loading import Loaded, target_of, variant_reads
from embryogui.haplotyping.merging import showing_variant
from embryogui.haplotyping.parameters import DEEP, HETEROZYGOUS_SHARE, RULED_OUT_SHARE
from embryogui.haplotyping.region import FittedRegion
from embryogui.inheritance import GRANDPARENTS, KIN
from embryogui_plugins.linkage import parameters


def check_parents_reads(condition: Condition, loaded: Loaded) -> None:
    """Deep, unamplified reads can rule a stated variant out, or show it in the other parent too."""
    problems = []
    for variant in condition.variants:
        reads = variant_reads(variant, loaded)
        stated = [other.parent for other in condition.variants if target_of(other) == target_of(variant)]
        for tube, alt, depth in zip(
            loaded.family.tubes, reads.alt_reads[:, 0], reads.depth[:, 0], strict=True
        ):
            if tube.role not in PARENTS or tube.amplified or depth < DEEP:
                continue
            sample, count = (
                f"The {tube.role}'s sample “{tube.samples[0].name}”",
                f"{alt} of its {depth} reads there show it",
            )
            if tube.role == variant.parent and variant.in_every_cell and alt < RULED_OUT_SHARE * depth:
                raise InputError(
                    f"{sample} rules out the variant {variant.label}: {count}. Check the parent, the position "
                    "and the genome build, or mark the variant as mosaic or de novo."
                )
            if tube.role not in stated and alt >= HETEROZYGOUS_SHARE * depth:
                problems.append(
                    f"{sample} has the variant {variant.label} too: {count}. An embryo could inherit it from "
                    f"either parent, so add it as the {tube.role}'s as well."
                )
    if problems:
        raise InputError(problems[0])


def origin_of(variant: Variant, condition: Condition, loaded: Loaded, region: FittedRegion) -> Origin:
    """The origin by which the variant is followed. A parent's low share of reads overrules what was stated."""
    if not variant.in_every_cell:
        return variant.origin
    reads = variant_reads(variant, loaded)
    # Nearly every carrier of a recessive variant inherited it, and a pseudogene may dilute its reads.
    recessive = condition.inheritance == "AR" and not region.model.x_chromosome
    in_elder = False
    for member, assessment in zip(region.model.members, region.assessments, strict=True):
        if member.amplified or assessment.trouble:
            continue
        alt, depth = int(reads.alt_reads[member.row, 0]), int(reads.depth[member.row, 0])
        if member.role == variant.parent and _too_few(alt, depth, *parameters.MOSAIC_READS):
            return "unknown" if recessive else "mosaic"
        rather_few = _too_few(alt, depth, *parameters.PERHAPS_MOSAIC_READS)
        if member.role == variant.parent and rather_few and not recessive:
            return "unknown"
        grandparent = member.role in GRANDPARENTS and GRANDPARENTS[member.role].of == variant.parent
        if grandparent or KIN.get(member.role) == (variant.parent, "aunt_or_uncle"):
            in_elder |= bool(showing_variant(reads)[member.row, 0])
    return "inherited" if recessive or in_elder else variant.origin


def _too_few(alt: int, depth: int, share: float, chance: float) -> bool:
    """Whether the reads have under this share of the variant, and a heterozygote under this chance of so few."""
    return alt < share * depth and sum(comb(depth, count) for count in range(alt + 1)) / (1 << depth) < chance
