"""Adding what genotypes show to what depth shows: sets of chromosomes, disomy, and parent of origin."""

from __future__ import annotations

from typing import Any

import numpy as np

from embryogui.case import CHROMOSOMES, Build
from embryogui.genome import CHROMOSOME_NUMBERS, LENGTHS, PSEUDOAUTOSOMAL, X
from embryogui_plugins.aneuploidy import parameters
from embryogui_plugins.aneuploidy.method.alleles import Share, Trio
from embryogui_plugins.aneuploidy.results import Event, Karyotype, Reading

_NO_DEPTH = "genotypes alone cannot show a normal copy number. Add the biopsy's reads or bin counts"
_FEW = "the genotypes cover a few regions, not the genome"


def whole_event(chrom: int, copies: float, build: Build) -> Event:
    name = CHROMOSOMES[chrom - 1]
    return Event(chrom=name, start=1, end=LENGTHS[build][name], copy_number=copies, whole_chromosome=True)


def with_genotypes(reading: Reading | None, trio: Trio, build: Build) -> Reading:
    """``reading`` is from depth, where there is any."""
    has_depth = reading is not None and reading.assessed
    base = reading if reading and has_depth else Reading.refused(_NO_DEPTH, assessed=False)
    if not trio.genome_wide:
        return (reading or Reading.refused(_FEW, assessed=False)).replace(genotypes=f"Not used: {_FEW}.")
    if trio.failed:
        base = base if has_depth else Reading.refused(f"{trio.no_calls:.0%} of the array's probes failed")
        return base.replace(genotypes="Not used: too many probes failed.")
    overall, shares = trio.overall(), trio.autosomes()
    used = base.replace(genotypes=f"{len(trio.locus):,} informative sites.", triploidy_assessed=trio.graded)
    if overall.one_parent and all(share.larger == overall.larger for share in shares.values()):
        haploid = Karyotype(status="aneuploid", sets=1, sets_origin=overall.larger)
        note = "One parent gave every chromosome. One set cannot be told from two copies of it."
        return used.replace(karyotype=haploid, assessed=True, notes=(note,))
    if not trio.fits_parents:
        return _withheld(base, "its genotypes failed a quality check").replace(
            genotypes="Not used: they failed a quality check.",
            private=f"{trio.foreign:.0%} of its alleles are in neither parent. Check the samples' identity, "
            "and for foreign DNA.",
        )
    if trio.graded and overall.beyond(*parameters.UNEVEN_GENOME):
        return _uneven_genome(used, trio, overall)
    if has_depth and base.karyotype.status == "no_result":
        return used
    events = [_with_origin(event, trio, build) for event in base.karyotype.events]
    doubts = []
    for chrom, share in shares.items():
        own = [event for event in events if event.chrom == CHROMOSOMES[chrom - 1]]
        if share.one_parent and not any(not e.gain and e.mosaic_level is None for e in own):
            # With no depth, one copy and two from one parent look alike.
            copies = 2 if has_depth else 1
            origin = share.larger if has_depth else share.smaller
            events.append(whole_event(chrom, copies, build).replace(uniparental=has_depth, origin=origin))
        elif share.uneven and trio.graded and not own:
            doubts.append(CHROMOSOMES[chrom - 1])
    events += _x_disomy(base, trio, build)
    found = Karyotype.of(events, base.karyotype.sex)
    if doubts and found.status != "aneuploid":
        return _withheld(
            used, f"the parents' shares of chromosome {', '.join(doubts)} are unequal, as with a third copy"
        )
    if has_depth:
        return used.replace(karyotype=found)
    note = "From genotypes alone, a lost chromosome cannot be told from uniparental disomy."
    return used.replace(karyotype=found, assessed=True, notes=(note,)) if events else used


def _withheld(reading: Reading, reason: str) -> Reading:
    if reading.karyotype.status == "aneuploid":
        return reading
    return reading.replace(karyotype=Karyotype(status="no_result", reason=reason), assessed=True)


def _uneven_genome(reading: Reading, trio: Trio, overall: Share) -> Reading:
    third = abs(abs(overall.mean - 0.5) - 1 / 6) < parameters.THIRDS_TOLERANCE
    if third and (overall.larger == "father" or trio.recombined):
        # Depth was scaled to two sets. The sex chromosomes' ratios mean nothing on that scale.
        events = [
            e.replace(copy_number=round(1.5 * (e.measured or e.copy_number)), normal=3, mosaic_level=None)
            for e in reading.karyotype.events
            if not e.on_sex_chromosome and round(1.5 * (e.measured or e.copy_number)) != 3
        ]
        triploid = Karyotype(status="aneuploid", sets=3, sets_origin=overall.larger, events=tuple(events))
        return reading.replace(karyotype=triploid, assessed=True, notes=())
    cause = "triploidy or contamination" if third else "contamination"
    reason = f"{max(overall.mean, 1 - overall.mean):.0%} of the DNA is the {overall.larger}'s, as in {cause}"
    return reading.replace(karyotype=Karyotype(status="no_result", reason=reason), assessed=True, notes=())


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


def _x_disomy(reading: Reading, trio: Trio, build: Build) -> list[Event]:
    """Two X chromosomes from one parent. It needs depth to show that there are two."""
    karyotype, share = reading.karyotype, _outside_par(trio, build)
    if karyotype.sex != "female" or karyotype.sex_chromosomes_abnormal or not (share and share.one_parent):
        return []
    return [whole_event(X, 2, build).replace(uniparental=True, origin=share.larger)]


def at_sites(locus: Any, own: Any, values: Any) -> Any:
    """An array's values at the family's sites; NaN where it has no probe."""
    found = np.full(len(locus), np.nan)
    _, theirs, mine = np.intersect1d(locus, own, return_indices=True)
    found[theirs] = values[mine]
    return found
