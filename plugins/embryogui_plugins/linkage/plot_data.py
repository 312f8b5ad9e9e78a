"""What linkage's figures draw, picked from a result."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from embryogui.arrays import Array
from embryogui.case import Condition, Parent, Tube
from embryogui.haplotyping.messages import CONTAMINATED
from embryogui.values import Value
from embryogui_plugins.linkage.results import ConditionResult, Track


class Lane(Value):
    """One track, in Mb. ``steps`` is [2, n]: where the chance of the variant's haplotype changes, and to
    what. ``points`` is [2, n]: each site and its support. Unless ``phased``, the haplotypes are
    just a first and a second.
    """

    label: str
    parent: Parent
    subject: str
    phased: bool
    steps: Array
    points: Array
    crossovers: tuple[tuple[float, float], ...] = ()


class Locus(Value):
    chrom: str
    span: tuple[float, float]
    variants: dict[Parent, float]
    gene: str
    genes: tuple[tuple[str, float, float], ...]
    lanes: tuple[Lane, ...]


def _lane(result: ConditionResult, tube: Tube, track: Track, most: int | None) -> Lane:
    mb, path = result.evidence.positions / 1e6, track.path.astype(float)
    changes = np.diff(np.round(path * 40)) != 0
    corners = np.r_[True, changes] | np.r_[changes, True]
    thin = slice(None, None, 1 + len(track.sites) // most if most else 1)
    return Lane(
        label=tube.label,
        parent=track.parent,
        subject=tube.subject,
        phased=result.is_phased(track.parent),
        steps=np.array([mb[corners], path[corners]]),
        points=np.array([mb[track.sites[thin]], track.support[thin]]),
        crossovers=tuple((first / 1e6, last / 1e6) for first, last in track.crossovers),
    )


def locus_plot(
    condition: Condition,
    result: ConditionResult,
    tubes: Sequence[Tube],
    parents: Sequence[Parent],
    most: int | None = None,
) -> Locus:
    """The tracks of these tubes' copies from these parents, each with at ``most`` so many points.

    A sample that failed its checks has no haplotypes to show, but for a contaminated one's paternal."""
    flags = {check.tube: check.flag.name for check in result.samples if check.flag}
    lanes = [
        _lane(result, tube, track, most)
        for tube in tubes
        for track in result.evidence.tracks
        if track.tube == tube.id and track.parent in parents
        if tube.id not in flags or (flags[tube.id], track.parent) == (CONTAMINATED.name, "father")
    ]
    return Locus(
        chrom=condition.chrom,
        span=(result.window[0] / 1e6, result.window[1] / 1e6),
        variants={variant.parent: variant.position / 1e6 for variant in condition.variants},
        gene=condition.gene.upper(),
        genes=tuple((name, start / 1e6, end / 1e6) for name, start, end in result.evidence.genes),
        lanes=tuple(lanes),
    )
