"""One result for an embryo from all its readings. A disagreement is never won by the newer."""

from __future__ import annotations

from collections.abc import Sequence

from embryogui_plugins.aneuploidy.inputs import Subject
from embryogui_plugins.aneuploidy.parameters import SAME_CHANGE_BASES
from embryogui_plugins.aneuploidy.results import EmbryoResult, Karyotype, Reading

_SEVERITY = ("euploid", "mosaic", "aneuploid")


def embryo_result(embryo: Subject, readings: Sequence[Reading]) -> EmbryoResult:
    called = [reading for reading in readings if reading.karyotype.status != "no_result"]
    note = ""
    if len(called) > 1 and (accepted := [each for each in called if each.biopsy == embryo.accepted]):
        called, note = accepted, f"The laboratory accepted {accepted[0].label}: {embryo.resolution}"
    if not called:
        karyotype = max(readings, key=lambda reading: reading.assessed).karyotype
    elif len(called) == 1:
        karyotype = called[0].karyotype
    else:
        karyotype = _combined(called)
        note = note or _note(called, karyotype)
    return EmbryoResult(
        id=embryo.id, name=embryo.name, karyotype=karyotype, readings=tuple(readings), note=note
    )


def _combined(readings: Sequence[Reading]) -> Karyotype:
    """Every event is kept, even with no result: linkage must not call a locus that one reading doubts."""
    each = sorted((reading.karyotype for reading in readings), key=lambda k: _SEVERITY.index(k.status))
    events = {
        (e.chrom, e.gain, e.whole_chromosome, e.start // SAME_CHANGE_BASES): e for k in each for e in k.events
    }
    sexes = {karyotype.sex for karyotype in each} - {"unknown"}
    worst = max(each, key=lambda karyotype: karyotype.sets != 2)
    agreed = each[0].status == each[-1].status and (len(sexes) < 2 or each[0].status == "aneuploid")
    return worst.replace(
        status=each[0].status if agreed else "no_result",
        events=Karyotype.of(list(events.values())).events,
        sex=sexes.pop() if len(sexes) == 1 else "unknown",
        reason="" if agreed else "its results disagree",
    )


def _note(readings: Sequence[Reading], karyotype: Karyotype) -> str:
    if karyotype.status != "no_result":
        return f"Its {len(readings)} results are all {karyotype.status}; every change found in any is listed."
    if len({reading.biopsy for reading in readings}) == 1:
        return "The results of one biopsy disagree. Remove the one that is wrong."
    return "Its biopsies disagree. To accept one, edit the embryo and give the reason."
