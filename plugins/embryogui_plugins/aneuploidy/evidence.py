"""The evidence behind each call, as figures and quality figures under one disclosure."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from embryogui.genome import X, Y
from embryogui.report.blocks import TONE_MARKS, Cell, Figure, Table
from embryogui_plugins.aneuploidy.inputs import Limits
from embryogui_plugins.aneuploidy.presenter import Pair, Presenter
from embryogui_plugins.aneuploidy.results import EmbryoResult, Measurement, Profile, Quality

PROFILE_KEY = (
    "Dots are bins, and bars are segments. Dotted lines: the mosaic limits. Dashed: the aneuploid limits. "
    "▼ marks a segment in doubt."
)
_FIGURES = "embryogui_plugins.aneuploidy.figures"
_HEAT_ROWS = 36
# Copies. A smaller shift would be too pale to see in the heat map.
_PALEST = 0.08
_REFERENCES = {
    "": "",
    "none": "none",
    "run": "the run",
    "panel": "the panel of normals",
    "array": "the array's own",
}


def reference_words(quality: Quality, *, counted: bool = True) -> str:
    source = _REFERENCES[quality.reference]
    return f"{source} ({quality.references})" if counted and quality.references else source


def _figure(value: float | None, form: str) -> str:
    return "–" if value is None else format(value, form)


def limit_words(limits: Limits) -> dict[str, str]:
    """By the name of each quality figure that has a limit."""
    return {
        "Usable reads": f"at least {limits.min_reads:,}",
        "Noise": f"at most {limits.max_noise:g}",
        "Waviness": f"at most {limits.max_waviness:.3f}",
    }


def limited_figures(shown: Presenter, quality: Quality) -> list[Cell]:
    """In the order of ``limit_words``, and marked where they miss their limit."""
    limits = shown.inputs.settings
    # The reads of X and Y follow the sex.
    reads = quality.reads if shown.disclosure.sex else quality.autosomal_reads or quality.reads
    figures = [
        (_figure(reads, ","), quality.reads is not None and quality.reads < limits.min_reads),
        (_figure(quality.noise, ".2f"), (quality.noise or 0) > limits.max_noise),
        (_figure(quality.waviness, ".3f"), (quality.waviness or 0) > limits.max_waviness),
    ]
    return [Cell(text=text, tone="caution" if missed else "plain") for text, missed in figures]


def quality_line(shown: Presenter, quality: Quality) -> str:
    figures = zip(limit_words(shown.inputs.settings).items(), limited_figures(shown, quality), strict=True)
    return "  ·  ".join(
        f"{TONE_MARKS[cell.tone]} {name} {cell.text} ({limit})".strip() for (name, limit), cell in figures
    )


def quality_table(shown: Presenter) -> Table:
    rows = []
    for embryo, measured in shown.measured:
        quality = measured.quality
        rows.append(
            [
                shown.name(embryo, measured),
                *limited_figures(shown, quality),
                _figure(quality.duplicates, ".0%"),
                # The number of references tells how the other samples failed.
                reference_words(quality, counted=shown.disclosure.parentage) or "–",
                quality.gc or "–",
                _figure(quality.informative_sites, ","),
            ]
        )
    caption = (
        "Noise is the SD of corrected depth in a 1 Mb bin, and waviness that in a 10 Mb stretch, as shares of the "
        "mean. Informative sites are those where the parents' genotypes were used."
    )
    if not shown.disclosure.sex and any(each.quality.autosomal_reads for _, each in shown.measured):
        caption += " The reads of X and Y are left out."
    if shown.disclosure.parentage:
        caption += " After the reference: the number of its samples."
    limited = [f"{name} ({limit})" for name, limit in limit_words(shown.inputs.settings).items()]
    columns = ["Embryo", *limited, "Duplicates", "Reference", "GC from", "Informative sites"]
    return Table(columns=columns, rows=rows, caption=caption)


def _pieces(chrom: Any, fitted: Any) -> list[tuple[int, int, float]]:
    """The first and last bin of each segment, and its copies."""
    opens = np.flatnonzero((np.diff(chrom, prepend=0) != 0) | (np.diff(fitted, prepend=-1) != 0)).tolist()
    return [(a, b - 1, float(fitted[a])) for a, b in zip(opens, [*opens[1:], len(chrom)], strict=False)]


def profile(
    shown: Presenter, embryo: EmbryoResult, measured: Measurement, chrom: int = 0, title: bool = True
) -> Figure:
    """X and Y are left out of the figure's data, not merely out of view, where sex may not be shown."""
    assert measured.profile
    bins, karyotype, limits = measured.profile, measured.karyotype, shown.inputs.settings
    last = Y if shown.shows_sex(karyotype) and bins.chrom.max() >= X else X - 1
    kept = (bins.chrom <= last) & ((bins.chrom == chrom) | (chrom == 0))
    data = {
        "title": f"{shown.name(embryo, measured)}: {shown.headline(measured)}" if title else "",
        "build": shown.result.build,
        "last": last,
        "zoom": chrom,
        "chrom": bins.chrom[kept].tolist(),
        "middle": bins.middle[kept].astype(float).round(1).tolist(),
        "copies": bins.copies[kept].astype(float).round(2).tolist(),
        "pieces": _pieces(bins.chrom[kept], bins.fitted[kept]),
        "male": last == Y and karyotype.sex == "male",
        "limits": [limits.mosaic_from / 100, limits.aneuploid_from / 100],
        "events": shown.visible(measured, karyotype.events),
        "uncalled": shown.visible(measured, measured.uncalled),
    }
    return Figure(draw=f"{_FIGURES}:genome", data=data, height=210)


def haplotypes(shown: Presenter, embryo: EmbryoResult, measured: Measurement) -> list[Figure]:
    """One for each trisomy whose origin was told."""
    return [
        Figure(
            draw=f"{_FIGURES}:haplotypes",
            data={
                "title": f"{shown.name(embryo, measured)}: the {track.parent}'s copies of chromosome {track.chrom}",
                "build": shown.result.build,
                "chrom": track.chrom,
                "middle": track.middle.tolist(),
                "both": track.both.tolist(),
            },
            height=135,
            caption="The chance that both of that parent's haplotypes are there, which only an error of meiosis gives.",
        )
        for track in measured.haplotypes
    ]


def _shifts(bins: Profile) -> list[tuple[int, float, float, float]]:
    """Each autosomal segment's chromosome, first and last Mb, and departure from two copies."""
    return [
        (int(bins.chrom[first]), float(bins.middle[first]), float(bins.middle[last]), copies - 2)
        for first, last, copies in _pieces(bins.chrom, bins.fitted)
        if bins.chrom[first] < X and abs(copies - 2) >= _PALEST
    ]


def heat_maps(shown: Presenter, pairs: Sequence[Pair]) -> list[Figure]:
    """They show departures from normal, and X and Y only where abnormal, so they tell no one's sex."""
    return [_heat_map(shown, pairs[at : at + _HEAT_ROWS]) for at in range(0, len(pairs), _HEAT_ROWS)]


def _heat_map(shown: Presenter, pairs: Sequence[Pair]) -> Figure:
    rows = [
        {
            "name": shown.name(embryo, measured),
            "cells": _shifts(measured.profile),
            "events": shown.visible(measured, measured.karyotype.events),
            "uncalled": shown.visible(measured, measured.uncalled),
            "sets": measured.karyotype.sets,
        }
        for embryo, measured in pairs
        if measured.profile
    ]
    return Figure(
        draw=f"{_FIGURES}:heat_map",
        data={"build": shown.result.build, "rows": rows},
        height=48 + 20 * len(rows),
        caption="Gains are orange (+) and losses blue (−); U marks uniparental disomy, and ? a segment in doubt. "
        "Paler is a smaller shift. The sex chromosomes are coloured only where abnormal.",
    )
