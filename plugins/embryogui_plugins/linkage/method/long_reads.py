"""A parent's long reads as a source of phase: how far they are trusted, and what is said of them."""

from __future__ import annotations

from collections.abc import Iterator
from math import comb

from embryogui.case import Message, Origin, Parent, Variant
from embryogui.haplotyping.long_reads import Obstacle, ReadPhase
from embryogui.haplotyping.region import FittedRegion
from embryogui.inheritance import Locus, Status
from embryogui_plugins.linkage import messages, parameters

_OBSTACLES: dict[Obstacle, str] = {
    "statistical": "it names no phase sets or was phased from a population's panel, which cannot place a rare variant.",
    "amplified": "its DNA was amplified, which can join the two haplotypes in one read.",
    "no_record": "the variant has no record there. Give its alleles as the file has them, if it lists it.",
    "unphased": "it does not have the variant as a phased heterozygous call.",
    "few_markers": "the variant's block holds too few usable SNPs.",
    "files_disagree": "two of their files put the variant on different haplotypes.",
}
_MOST_READS = 200


def phased_status(variant: Variant, origin: Origin, read: ReadPhase) -> Status:
    """That the file's first haplotype has the variant, or lacks it."""
    ref, alt = int(read.reads.ref_reads[0, 0]), int(read.reads.alt_reads[0, 0])
    if ref + alt == 0:
        error = parameters.FLIPPED_WITHOUT_READS if variant.in_every_cell else parameters.FLIPPED_IF_MOSAIC
    else:
        one_base = len(variant.ref) == len(variant.alt)
        error = parameters.FLIPPED_SNV if one_base else parameters.FLIPPED_INDEL
        error += _misplaced(ref, alt, in_every_cell=origin == "inherited")
    group = read.phasing.group
    return Status(group, group, {variant.parent: read.on_first}, flipped=min(error + read.error, 0.5))


def _misplaced(ref: int, alt: int, in_every_cell: bool) -> float:
    """The chance that reads this few put the variant on the wrong haplotype.

    A phaser takes the side that leaves the fewest reads in error. A mosaic parent's ``ref`` reads come from both
    haplotypes, and it errs where at most (ref - alt) / 2 of them happen to come from the healthy one.
    """
    if in_every_cell:
        return max(0.5 ** (ref + alt), parameters.LONG_READ_ERROR ** min(ref, alt) / 2)
    scale = min(1.0, _MOST_READS / (ref + alt))
    ref, alt = round(ref * scale), round(alt * scale)
    ways = [comb(ref + alt, healthy) for healthy in range(ref + 1)]
    return max(sum(ways[: max(ref - alt, 0) // 2 + 1]) / sum(ways), _misplaced(ref, alt, True))


def long_read_messages(region: FittedRegion, parent: Parent, locus: Locus) -> Iterator[Message]:
    read = region.long_reads.get(parent)
    if read is None or parent in locus.site.on_both:
        return
    if not isinstance(read, ReadPhase):
        yield messages.LONG_READS_UNUSED(parent=parent, why=_OBSTACLES[read])
        return
    group, (start, end) = read.phasing.group, read.span
    if parent in locus.opposed_files:
        yield messages.LONG_READS_OPPOSED(parent=parent)
    elif not locus.is_shown_by_file(parent):
        yield messages.LONG_READS_UNCLEAR(parent=parent)
    elif locus.phase(parent, without=group)[1] > parameters.RESTS_ON:
        kind = messages.UNBROKEN_BLOCK if read.unbroken else messages.PHASE_FROM_LONG_READS
        yield kind(parent=parent, start=start, end=end, before=read.markers[0], after=read.markers[1])
