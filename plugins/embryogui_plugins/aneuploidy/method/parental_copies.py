"""Adding what genotypes show to what depth shows: sets of chromosomes, disomy, and parent of origin."""

from __future__ import annotations

from typing import Any

import numpy as np

from embryogui.case import CHROMOSOMES, Build, Message
from embryogui.genome import CHROMOSOME_NUMBERS, LENGTHS, PSEUDOAUTOSOMAL, X
from embryogui_plugins.aneuploidy import messages, parameters
from embryogui_plugins.aneuploidy.method.alleles import Share, Trio
from embryogui_plugins.aneuploidy.method.origin import with_origin_of_gains
from embryogui_plugins.aneuploidy.results import Event, Karyotype, Measurement


def whole_event(chrom: int, copies: float, build: Build) -> Event:
    name = CHROMOSOMES[chrom - 1]
    return Event(chrom=name, start=1, end=LENGTHS[build][name], copy_number=copies, whole_chromosome=True)


def with_genotypes(depth: Measurement | None, trio: Trio, build: Build) -> Measurement:
    """``trio`` must cover the genome, and not have failed."""
    base = depth or Measurement.refused(messages.GENOTYPES_ALONE())
    overall, shares = trio.overall(), trio.autosomes()
    quality = base.quality.replace(informative_sites=trio.autosomal_sites)
    used = base.replace(quality=quality, triploidy_assessed=trio.graded)
    if trio.one_set:
        haploid = Karyotype(status="aneuploid", sets=1, sets_origin=overall.larger)
        return used.replace(karyotype=haploid, assessed=True, messages=(messages.ONE_SET(),))
    if not trio.fits_parents:
        return _withheld(base, messages.GENOTYPES_FAILED()).with_messages(
            messages.FOREIGN_ALLELES(share=trio.foreign)
        )
    if trio.graded and overall.beyond(*parameters.UNEVEN_GENOME):
        return _uneven_genome(used, trio, overall)

    events = [_with_origin(event, trio, build) for event in base.karyotype.events]
    uneven = []
    for chrom, share in shares.items():
        own = [event for event in events if event.chrom == CHROMOSOMES[chrom - 1]]
        if depth and not depth.called:
            # DNA that gave no depth is too poor for a call, but what its alleles show must not be lost.
            if share.one_parent or (share.uneven and trio.graded):
                uneven.append(chrom)
        elif share.one_parent and not any(not event.gain and event.mosaic_level is None for event in own):
            # With no depth, one copy and two from one parent look alike.
            if depth:
                events.append(whole_event(chrom, 2, build).replace(uniparental=True, origin=share.larger))
            else:
                events.append(whole_event(chrom, 1, build).replace(origin=share.smaller))
        elif share.uneven and trio.graded and not own:
            uneven.append(chrom)
    events += _x_disomy(base, trio, build)
    found = Karyotype.of(events, base.karyotype.sex)
    if uneven and found.status != "aneuploid":
        return used.stopped(messages.UNEQUAL_SHARES(chromosomes=messages.chromosomes(uneven)))
    if depth:
        return with_origin_of_gains(used.replace(karyotype=found), trio, build) if depth.called else used
    if events:
        return used.replace(karyotype=found, assessed=True, messages=(messages.LOSS_OR_DISOMY(),))
    return used


def contradicted(depth: Karyotype, trio: Trio, build: Build) -> list[int]:
    """The chromosomes on which genotypes from another file cannot be those of the DNA that gave this depth."""
    if not trio.fits_parents or trio.overall().beyond(*parameters.UNEVEN_GENOME):
        return []
    found = []
    for event in depth.events:
        whole_copy = event.whole_chromosome and event.mosaic_level is None and event.copy_number in (1, 3)
        if whole_copy and not event.on_sex_chromosome and (trio.graded or not event.gain):
            share = trio.share(CHROMOSOME_NUMBERS[event.chrom])
            if share and share.even:
                found.append(CHROMOSOME_NUMBERS[event.chrom])
    x = _outside_par(trio, build)
    if x is None or depth.sex_chromosomes_abnormal:
        return found
    if depth.sex == "male" and x.mean > max(parameters.FATHERS_X_IN_A_MALE, parameters.Z_DISAGREE * x.error):
        found.append(X)
    # A male's genotypes beside a female's depth are far commoner than two X from the mother.
    if depth.sex == "female" and x.one_parent and x.larger == "mother":
        found.append(X)
    return found


def _withheld(measured: Measurement, stop: Message) -> Measurement:
    return measured if measured.karyotype.status == "aneuploid" else measured.stopped(stop)


def _uneven_genome(measured: Measurement, trio: Trio, overall: Share) -> Measurement:
    third = abs(abs(overall.mean - 0.5) - 1 / 6) < parameters.THIRDS_TOLERANCE
    if third and (overall.larger == "father" or trio.recombined):
        # Depth was scaled to two sets. The sex chromosomes' ratios mean nothing on that scale.
        events = []
        for event in measured.karyotype.events:
            copies = round(3 / 2 * (event.measured or event.copy_number))
            if not event.on_sex_chromosome and copies != 3:
                events.append(event.replace(copy_number=copies, normal=3, mosaic_level=None))
        triploid = Karyotype(status="aneuploid", sets=3, sets_origin=overall.larger, events=tuple(events))
        return measured.replace(karyotype=triploid, assessed=True, messages=())
    kind = messages.TRIPLOID_OR_CONTAMINATED if third else messages.CONTAMINATED
    stop = kind(share=max(overall.mean, 1 - overall.mean), parent=overall.larger)
    return measured.replace(messages=()).stopped(stop)


def _outside_par(trio: Trio, build: Build, start: int = 0, end: int = 2**29) -> Share | None:
    (_, low), (high, _) = PSEUDOAUTOSOMAL[build]["X"]
    return trio.share(X, max(start, low), min(end, high))


def _with_origin(event: Event, trio: Trio, build: Build) -> Event:
    if event.chrom == "Y":
        return event.replace(origin="father")
    if event.chrom == "X":
        share = _outside_par(trio, build, event.start, event.end)
    else:
        share = trio.share(CHROMOSOME_NUMBERS[event.chrom], event.start, event.end)
    if share is None or (event.gain and event.normal == 2 and not trio.graded):
        return event
    if event.normal == 1:
        # A male's one X is his mother's, so any of the father's is the extra one.
        paternal = event.gain and share.mean > max(
            parameters.PATERNAL_X, parameters.Z_PATERNAL_X * share.error
        )
        return event.replace(
            origin="father" if paternal else "mother" if share.mean < parameters.MATERNAL_X else None
        )
    if not share.beyond(*parameters.ORIGIN):
        return event
    return event.replace(origin=share.larger if event.gain else share.smaller)


def _x_disomy(measured: Measurement, trio: Trio, build: Build) -> list[Event]:
    """Two X chromosomes from one parent. It needs depth to show that there are two."""
    karyotype, share = measured.karyotype, _outside_par(trio, build)
    if karyotype.sex != "female" or karyotype.sex_chromosomes_abnormal or not (share and share.one_parent):
        return []
    return [whole_event(X, 2, build).replace(uniparental=True, origin=share.larger)]


def at_sites(locus: Any, own: Any, values: Any) -> Any:
    """An array's values at the family's sites; NaN where it has no probe."""
    found = np.full(len(locus), np.nan)
    _, theirs, mine = np.intersect1d(locus, own, return_indices=True)
    found[theirs] = values[mine]
    return found
