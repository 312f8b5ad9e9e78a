"""From each sample's score to its embryo's call: balanced, unbalanced or inconclusive."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from embryogui.case import Message, Tube
from embryogui.depth import CopyNumber, Unfit
from embryogui.genome import CHROMOSOME_NUMBERS, MB, Y
from embryogui.iscn import Rearrangement
from embryogui_plugins.rearrangement import messages, parameters
from embryogui_plugins.rearrangement.method.breakpoints import Place
from embryogui_plugins.rearrangement.method.planning import too_noisy
from embryogui_plugins.rearrangement.method.products import Product, joins_homologues, products_of
from embryogui_plugins.rearrangement.method.scoring import Score, score_samples
from embryogui_plugins.rearrangement.results import Call, Profile

# A biopsy, and one file's depth of it. One with genotypes alone has none.
Measured = tuple[Tube, CopyNumber | Unfit | None]
# Of an embryo's biopsies, the one that speaks most against it gives the call.
_UNBALANCED, _SUSPECT, _BALANCED, _UNCLEAR, _NO_DATA = range(5)


class DepthCall(NamedTuple):
    """With what the genotypes need of it: the ``product`` of an unbalanced embryo, if that is sure."""

    call: Call
    rank: int
    product: Product | None = None
    exclusion: float = 0.0


def call_by_depth(
    measured: Sequence[Measured], rearrangement: Rearrangement, places: Sequence[Place]
) -> tuple[list[DepthCall], list[Place]]:
    """One call for each embryo, and the breakpoints' places given all embryos."""
    calls, sound = [], []
    for tube, sample in measured:
        if (stop := _unusable(sample, rearrangement)) is not None:
            calls.append(DepthCall(Call(embryo=tube.subject, tube=tube.id, messages=(stop,)), _NO_DATA))
        elif isinstance(sample, CopyNumber):
            sound.append((tube, sample))
    scores, located = score_samples([sample for _, sample in sound], products_of(rearrangement), places)
    for (tube, sample), score in zip(sound, scores, strict=True):
        call = Call(embryo=tube.subject, tube=tube.id, profiles=_profiles(sample, rearrangement))
        calls.append(_judged(call, score, rearrangement))
    embryos = dict.fromkeys(tube.subject for tube, _ in measured)
    return [_of_embryo([each for each in calls if each.call.embryo == one]) for one in embryos], located


def _unusable(sample: CopyNumber | Unfit | None, rearrangement: Rearrangement) -> Message | None:
    if sample is None:
        return messages.NO_DEPTH()
    if isinstance(sample, Unfit):
        return messages.TOO_FEW_READS(reads=sample.reads)
    if too_noisy(sample):
        return messages.TOO_NOISY(noise=sample.fit.roughness(sample.bins))
    for point in rearrangement.breakpoints:
        if CHROMOSOME_NUMBERS[point.chrom] not in sample.bins.slices:
            return messages.NO_BINS(chromosome=point.chrom)
        # Without Y, a female who lacks the carrier's X looks like a balanced male.
        if point.chrom == "X" and Y not in sample.bins.slices:
            return messages.NO_BINS(chromosome="Y")
    return None


def _profiles(sample: CopyNumber, rearrangement: Rearrangement) -> list[Profile]:
    bins, profiles = sample.bins, []
    for chrom in dict.fromkeys(point.chrom for point in rearrangement.breakpoints):
        own = bins.slices[CHROMOSOME_NUMBERS[chrom]]
        middle = ((bins.start[own] + bins.end[own]) / 2 / MB).astype(np.float32)
        profiles.append(Profile(chrom=chrom, middle=middle, copies=sample.copies[own].astype(np.float32)))
    return profiles


def _judged(call: Call, score: Score, rearrangement: Rearrangement) -> DepthCall:
    changed = score.other + sum(score.products.values())
    if score.balanced < parameters.UNBALANCED_UNDER and changed > score.part:
        return _unbalanced(call, score)
    if score.part + score.other > parameters.MOST_DOUBT:
        return DepthCall(call.stopped(messages.IN_BETWEEN()), _SUSPECT)
    if score.exclusion < parameters.EXCLUDING_ODDS:
        rank = _SUSPECT if score.exclusion < 1 else _UNCLEAR
        return DepthCall(call.stopped(messages.NOT_EXCLUDED()), rank)
    if joins_homologues(rearrangement):
        return DepthCall(call.stopped(messages.NO_BALANCED_PRODUCT()), _SUSPECT)
    segregation = next(each.segregation for each in products_of(rearrangement) if each.balanced)
    return DepthCall(
        call.replace(status="balanced", segregation=segregation), _BALANCED, exclusion=score.exclusion
    )


def _unbalanced(call: Call, score: Score) -> DepthCall:
    call, product = call.replace(status="unbalanced"), score.product
    if product is None:
        segregation = "other" if score.other > sum(score.products.values()) else "unresolved"
        return DepthCall(call.replace(segregation=segregation), _UNBALANCED)
    notes = [messages.MAY_BE_ORDINARY()] if product.whole_chromosomes else []
    named = call.replace(segregation=product.segregation, product=product.chromosomes, messages=notes)
    return DepthCall(named, _UNBALANCED, product)


def _of_embryo(own: Sequence[DepthCall]) -> DepthCall:
    worst = min(own, key=lambda each: each.rank)
    if worst.rank < _BALANCED and any(each.rank == _BALANCED for each in own):
        return worst._replace(call=worst.call.noted(messages.BIOPSIES_DIFFER()), product=None)
    return worst
