"""Copy number from a SNP array: log R ratio as depth, checked against B-allele frequency."""

from __future__ import annotations

from typing import Any

import numpy as np

from embryogui.case import CHROMOSOMES, Build, Message, Sex
from embryogui.depth import FEWEST_MB, Bins, GcSource, find_holes, fit_run, spread
from embryogui.formats import ArraySample, within
from embryogui.genome import MB, PSEUDOAUTOSOMAL, Region, X, Y, content_of
from embryogui_plugins.aneuploidy import messages, parameters
from embryogui_plugins.aneuploidy.inputs import Limits
from embryogui_plugins.aneuploidy.method.calls import judge
from embryogui_plugins.aneuploidy.method.parental_copies import whole_event
from embryogui_plugins.aneuploidy.results import Event, Karyotype, Measurement, Quality


def call_array(sample: ArraySample, build: Build, limits: Limits) -> Measurement | None:
    """None for an export with no log R ratio."""
    if np.isfinite(sample.log_r).mean() < parameters.MOST_SITES:
        return None
    chrom, called = sample.locus >> 32, sample.alleles[:, 0] > 0
    bins = _binned(sample, build)
    if bins is None:
        return Measurement.refused(messages.FEW_PROBES())
    if (failed := 1 - float(called[chrom < X].mean())) > parameters.MAX_NO_CALLS:
        return Measurement.refused(messages.PROBES_FAILED(share=failed))
    fit = fit_run(bins, np.ones(1, bool), limits.max_noise)[0]
    graded = bool(np.isfinite(sample.baf).mean() > parameters.MOST_SITES)
    measured = judge(fit, bins, limits, Quality(reference="array"), alleles_even=graded)
    if not measured.called:
        return measured
    copies = {number: 2 * float(fit.ratio[own].mean()) for number, own in bins.slices.items()}
    events, disputed, triploid = _checked(list(measured.karyotype.events), sample, copies, build, graded)
    sex, sex_events, said = _sex_chromosomes(sample, build)
    y_ratio = sample.log_r[(chrom == Y) & np.isfinite(sample.log_r)]
    if sex == "female" and sex_events and not (len(y_ratio) and np.median(y_ratio) < parameters.NO_Y_LOG_R):
        # An export may leave a male's Y uncalled, so only a lack of signal shows that there is none.
        sex_events = []
        disputed += [X, Y]
    measured = measured.replace(karyotype=Karyotype.of(events + sex_events, sex)).with_messages(said)
    if measured.karyotype.status == "aneuploid":
        return measured
    if triploid:
        return measured.stopped(messages.THIRDS_THROUGHOUT())
    if disputed:
        return measured.stopped(messages.ARRAY_DISAGREES(chromosomes=messages.chromosomes(disputed, X)))
    return measured


def _binned(sample: ArraySample, build: Build) -> Bins | None:
    """Autosomes alone: programs scale the sex chromosomes' ratio in different ways."""
    known = np.isfinite(sample.log_r) & (sample.locus >> 32 < X)
    locus, log_r = sample.locus[known], sample.log_r[known].astype(float)
    place, probe, sizes = np.unique(
        (locus >> 32) * 1000 + (locus & 0xFFFFFFFF) // MB, return_inverse=True, return_counts=True
    )
    full = sizes >= min(parameters.FEWEST_PROBES_IN_A_BIN, np.median(sizes) if len(sizes) else 0)
    if full.sum() < FEWEST_MB:
        return None
    means = np.bincount(probe, np.clip(log_r - np.median(log_r), *parameters.LOG_R_RANGE)) / sizes
    chrom, start = place[full] // 1000, place[full] % 1000 * MB
    depth = 2 ** (means[full] / parameters.LOG_R_COMPRESSION)
    gc = content_of(chrom, start, start + MB, build).gc
    gc[np.isnan(gc)] = np.nanmean(gc)
    holes = find_holes(chrom, start, start + MB, build)
    return Bins(
        build, chrom, start, start + MB, depth[None], gc, GcSource.SHIPPED, np.ones(len(gc)), holes=holes
    )


def _checked(
    events: list[Event], sample: ArraySample, copies: dict[int, float], build: Build, graded: bool
) -> tuple[list[Event], list[int], bool]:
    """The events with those that only alleles show, the chromosomes in dispute, and whether all are in thirds."""
    chrom, called = sample.locus >> 32, sample.alleles[:, 0] > 0
    mixed = (
        np.abs(sample.baf - 0.5) < parameters.HETEROZYGOUS_BAF
        if graded
        else sample.alleles[:, 0] != sample.alleles[:, 1]
    )
    seen = np.isfinite(sample.baf) if graded else called
    rates = {
        n: float(mixed[own].mean())
        for n in copies
        if (own := (chrom == n) & seen).sum() >= parameters.FEWEST_PROBES
    }
    usual = float(np.median(list(rates.values()))) if rates else 0.0
    if usual < parameters.LOWEST_HETEROZYGOSITY:
        return events, list(range(1, X)), False
    # The share of heterozygous probes nearer to thirds than to a half.
    thirds = {
        n: float((np.abs(sample.baf[own] - 0.5) > 1 / 12).mean())
        for n in rates
        if graded and (own := (chrom == n) & mixed).sum() >= parameters.FEWEST_HETEROZYGOUS_PROBES
    }
    middle = float(np.median(list(thirds.values()))) if thirds else 0.0
    scatter = spread(np.array(list(thirds.values())) - middle) if thirds else 0.0
    disputed = []
    for number, rate in rates.items():
        name = CHROMOSOMES[number - 1]
        own = [event for event in events if event.chrom == name]
        whole = next((event for event in own if event.whole_chromosome), None)
        lost = rate < parameters.LOST_HETEROZYGOSITY * usual
        kept = rate > parameters.KEPT_HETEROZYGOSITY * usual
        split = thirds.get(number, 0) - middle > max(parameters.THIRDS_EXCESS, parameters.Z_THIRDS * scatter)
        if whole and whole.mosaic_level and not whole.gain and lost:
            events[events.index(whole)] = whole.replace(copy_number=1, mosaic_level=None)
        elif whole and not whole.gain and whole.mosaic_level is None and kept and not split:
            events.remove(whole)
            disputed.append(number)
        elif not own and lost:
            disomy = copies[number] > parameters.DISOMY_COPIES
            events.append(whole_event(number, 1 + disomy, build).replace(uniparental=disomy))
        elif not own and split and copies[number] > parameters.TRISOMY_COPIES:
            events.append(whole_event(number, 3, build))
        elif not own and split:
            disputed.append(number)
    return events, disputed, middle > parameters.THIRDS_THROUGHOUT


def _sex_chromosomes(sample: ArraySample, build: Build) -> tuple[Sex, list[Event], Message]:
    """By whether Y's probes give calls, and whether X has two alleles."""
    shared = [Region(name, *span) for name, spans in PSEUDOAUTOSOMAL[build].items() for span in spans]
    chrom: Any = np.where(within(sample.locus, shared), 0, sample.locus >> 32)
    called, mixed = sample.alleles[:, 0] > 0, sample.alleles[:, 0] != sample.alleles[:, 1]
    if (called & (chrom == X)).sum() < parameters.FEWEST_PROBES or (
        chrom == Y
    ).sum() < parameters.FEWEST_Y_PROBES:
        return "unknown", [], messages.NO_SEX_CHROMOSOMES()
    two = mixed[called & (chrom == X)].mean() / max(mixed[called & (chrom > 0) & (chrom < X)].mean(), 1e-9)
    y_calls = called[chrom == Y].mean()
    if (
        parameters.ONE_X_HETEROZYGOSITY < two < parameters.TWO_X_HETEROZYGOSITY
        or parameters.NO_Y_CALLS < y_calls < parameters.Y_CALLS
    ):
        return "unknown", [], messages.UNCLEAR_SEX_CHROMOSOMES()
    said = messages.ARRAY_SEX_CHROMOSOMES()
    if y_calls >= parameters.Y_CALLS:
        extra = two >= parameters.TWO_X_HETEROZYGOSITY
        return "male", [whole_event(X, 2, build).replace(normal=1)] if extra else [], said
    lost = two <= parameters.ONE_X_HETEROZYGOSITY
    return "female", [whole_event(X, 1, build)] if lost else [], said
