"""What the parents' and their relatives' own reads show at the variants."""

from __future__ import annotations

from collections.abc import Iterator

from embryogui.case import Condition, Parent, having
from embryogui.case.findings import GenotypeFinding
from embryogui.haplotyping.messages import NO_CHILD_FITS
from embryogui.haplotyping.parameters import (
    DEEP,
    HETEROZYGOUS_SHARE,
    RULED_OUT_SHARE,
    SHOWING_READS,
    SHOWING_SHARE,
)
from embryogui_plugins.linkage import parameters
from embryogui_plugins.linkage.inputs import Inputs
from embryogui_plugins.linkage.results import ConditionResult


def _copies(ref: int, alt: int) -> int | None:
    """None where the reads are few, or lie between two genotypes."""
    if ref + alt < DEEP:
        return None
    share = alt / (ref + alt)
    if share < RULED_OUT_SHARE:
        return 0
    if share >= parameters.HOMOZYGOUS_SHARE:
        return 2
    return 1 if min(share, 1 - share) >= HETEROZYGOUS_SHARE else None


def own_genotypes(condition: Condition, found: ConditionResult, inputs: Inputs) -> Iterator[GenotypeFinding]:
    """Only from unamplified tubes that passed every check, in a family whose tubes are not in question."""
    if having("stop", found.notes) or any(note.name == NO_CHILD_FITS.name for note in found.notes):
        return
    tubes = {tube.id: tube for tube in inputs.tubes}
    failed = {*found.unused, *(check.tube for check in found.samples if check.flag)}
    # Where no tube has a variant, the file may be unable to show it.
    alts, depths = found.evidence.variant_reads[:, :, 1], found.evidence.variant_reads.sum(axis=2)
    seen = ((alts >= SHOWING_READS) & (alts >= SHOWING_SHARE * depths)).any(axis=0)
    mosaic = {variant.parent for variant in condition.variants if variant.origin == "mosaic"}
    for tube_id, reads in zip(found.evidence.tubes, found.evidence.variant_reads.tolist(), strict=True):
        tube = tubes[tube_id]
        if tube.amplified or tube.of_embryo or tube.role == "sperm" or tube.id in failed:
            continue
        copies: dict[Parent, int] = {}
        for phase, (ref, alt), visible in zip(found.phases, reads, seen, strict=True):
            in_other_cells = tube.role == phase.parent and phase.parent in mosaic
            if visible and not in_other_cells and (count := _copies(ref, alt)) is not None:
                copies[phase.parent] = count
        if copies:
            yield GenotypeFinding(subject=tube.subject, condition=condition.id, copies=copies)
