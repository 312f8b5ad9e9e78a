"""The result as report blocks, which the panel shows too."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from embryogui.case import Disclosure
from embryogui.genome import X, Y
from embryogui.report.blocks import Block, Bullets, Cell, Figure, Heading, Paragraph, Table, Tone
from embryogui_plugins.aneuploidy.inputs import Inputs
from embryogui_plugins.aneuploidy.iscn import notation, words
from embryogui_plugins.aneuploidy.results import EmbryoResult, Karyotype, Reading, Result

_FIGURES = "embryogui_plugins.aneuploidy.figures"
_TONES: dict[str, Tone] = {"euploid": "good", "aneuploid": "bad"}
_HEAT_ROWS = 36
Pair = tuple[EmbryoResult, Reading]


class Presenter:
    """A result under one disclosure."""

    def __init__(self, inputs: Inputs, result: Result, disclosure: Disclosure) -> None:
        self.inputs, self.result, self.disclosure = inputs, result, disclosure
        self.pairs = [(embryo, reading) for embryo in result.embryos for reading in embryo.readings]
        self.measured = [pair for pair in self.pairs if pair[1].assessed and pair[1].method != "outside"]
        self.plotted = [
            pair for pair in self.measured if pair[1].profile and pair[1].karyotype.status != "no_result"
        ]

    def shows_sex(self, karyotype: Karyotype) -> bool:
        return self.disclosure.shows_sex(medical=self.inputs.x_linked or karyotype.sex_chromosomes_abnormal)

    def words(self, karyotype: Karyotype) -> str:
        return words(karyotype, self.result.build, sex=self.shows_sex(karyotype))

    def notation(self, embryo: EmbryoResult) -> str:
        method = next((r.method for r in embryo.readings if r.karyotype.status != "no_result"), "seq")
        return notation(
            embryo.karyotype, self.result.build, sex=self.shows_sex(embryo.karyotype), method=method
        )

    @staticmethod
    def name(embryo: EmbryoResult, reading: Reading) -> str:
        return embryo.name if len(embryo.readings) == 1 else f"{embryo.name} ({reading.label})"

    def status(self, embryo: EmbryoResult) -> Cell:
        if not embryo.assessed:
            return Cell(text="Not assessed", tone="muted")
        status = embryo.karyotype.status
        outside = any(reading.method == "outside" for reading in embryo.readings)
        return Cell(
            text=status.replace("_", " ").capitalize(),
            tone=_TONES.get(status, "caution"),
            detail="Outside result" * outside,
        )

    def results(self) -> Table:
        return Table(
            columns=["Embryo", "Result", "Finding", "ISCN-style"],
            rows=[
                [e.name, self.status(e), self.words(e.karyotype), self.notation(e)]
                for e in self.result.embryos
            ],
            widths=[2, 2.3, 5, 5],
        )

    def notes(self, embryo: EmbryoResult) -> list[str]:
        notes = [embryo.note]
        for reading in embryo.readings:
            if len(embryo.readings) > 1:
                status = reading.karyotype.status.replace("_", " ")
                notes.append(f"{reading.label}: {status}. {self.words(reading.karyotype)}.")
            elif reading.method == "outside":
                notes.append(f"Reported by {reading.label}; not checked here.")
            notes += [*reading.notes, reading.private * self.disclosure.parentage]
        return list(filter(None, dict.fromkeys(notes)))

    def quality(self) -> Table:
        def shown(value: float | None, form: str) -> str:
            return "–" if value is None else format(value, form)

        return Table(
            columns=[
                "Embryo",
                "Usable reads",
                "Duplicates",
                "Noise",
                "Waviness",
                "Reference",
                "GC from",
                "Genotypes",
            ],
            rows=[
                [
                    self.name(embryo, reading),
                    shown(reading.quality.reads, ","),
                    shown(reading.quality.duplicates, ".0%"),
                    shown(reading.quality.noise, ".2f"),
                    shown(reading.quality.waviness, ".3f"),
                    reading.quality.reference or "–",
                    reading.quality.gc or "–",
                    reading.genotypes.partition(":")[0].rstrip(".") or "–",
                ]
                for embryo, reading in self.measured
            ],
            caption="Noise is the SD of corrected depth in a 1 Mb bin, and waviness that in a 10 Mb stretch, as "
            "shares of the mean. In brackets: the number of reference samples.",
        )

    def genome(self, embryo: EmbryoResult, reading: Reading, chrom: int = 0, title: bool = True) -> Figure:
        """X and Y are left out of the figure's data, not merely out of view, where sex may not be shown."""
        assert reading.profile
        profile, karyotype, limits = reading.profile, reading.karyotype, self.inputs.settings
        last = Y if self.shows_sex(karyotype) and profile.chrom.max() >= X else X - 1
        kept = (profile.chrom <= last) & ((profile.chrom == chrom) | (chrom == 0))
        data: dict[str, Any] = {
            name: getattr(profile, name)[kept].astype(float).round(2).tolist()
            for name in ("chrom", "middle", "copies", "fitted")
        }
        heading = f"{self.name(embryo, reading)}: {self.words(karyotype)}"
        data |= {
            "title": heading[:100] * title,
            "build": self.result.build,
            "last": last,
            "zoom": chrom,
            "male": last == Y and karyotype.sex == "male",
            "limits": [limits.mosaic_from / 100, limits.aneuploid_from / 100],
            "events": [e for e in karyotype.events if last == Y or not e.on_sex_chromosome],
        }
        return Figure(draw=f"{_FIGURES}:genome", data=data, height=185)

    def heat_map(self, pairs: Sequence[Pair]) -> Figure:
        """It shows departures from normal, and Y only where abnormal, so it tells no one's sex."""
        rows = []
        for embryo, reading in pairs:
            assert reading.profile
            profile, karyotype = reading.profile, reading.karyotype
            opens = np.flatnonzero(
                (np.diff(profile.chrom, prepend=0) != 0) | (np.diff(profile.fitted, prepend=-1) != 0)
            )
            cells = [
                [
                    int(profile.chrom[first]),
                    float(profile.middle[first]),
                    float(profile.middle[stop - 1]),
                    float(profile.fitted[first]) - 2,
                ]
                for first, stop in zip(opens, [*opens[1:], len(profile.chrom)], strict=True)
                if profile.chrom[first] < X
            ]
            events = [e for e in karyotype.events if self.shows_sex(karyotype) or not e.on_sex_chromosome]
            rows.append(
                {"name": self.name(embryo, reading), "cells": cells, "events": events, "sets": karyotype.sets}
            )
        return Figure(
            draw=f"{_FIGURES}:heat_map",
            data={"build": self.result.build, "rows": rows},
            height=44 + 20 * len(rows),
            caption="Gains are orange (+), losses blue (−) and uniparental disomy is marked U; paler is a smaller "
            "shift. The sex chromosomes are coloured only where abnormal.",
        )

    def limits(self) -> str:
        limits = self.inputs.settings
        return (
            f"Decision limits: a shift of under {limits.mosaic_from:g}% of a copy, or one within the sample's noise, "
            f"is euploid; from there to {limits.aneuploid_from:g}% it is mosaic, and beyond that aneuploid. A segment "
            "whose level is within its error of a whole copy is aneuploid. Segments are called from "
            f"{limits.segment_mb:g} Mb. A sample needs {limits.min_reads:,} usable reads (mapping quality "
            f"{limits.mapping_quality} or more, no duplicates) and noise of at most {limits.max_noise:g}."
        )

    def not_assessed(self) -> Iterator[str]:
        yield "Balanced rearrangements, such as translocations and inversions."
        yield f"Segments under {self.inputs.settings.segment_mb:g} Mb, and changes in or beside heterochromatin."
        called = [e for e in self.result.embryos if e.karyotype.status != "no_result"]
        lacking = [e.name for e in called if not any(reading.triploidy_assessed for reading in e.readings)]
        if lacking:
            who = "" if len(lacking) == len(called) else f" in {', '.join(lacking)}"
            yield (
                f"Triploidy, haploidy and uniparental disomy{who}: these need genome-wide genotypes of both parents "
                "and the embryo, and triploidy needs their read counts or B-allele frequencies."
            )
        yield "Tetraploidy with equal parental sets, and uniparental disomy of part of a chromosome."
        yield "The rest of the embryo: a biopsy is a few cells, and a mosaic level is an estimate for those alone."
        if self.inputs.amplicons:
            yield "The bins at the family's variant, which are masked because its amplicon is enriched."


def section(inputs: Inputs, result: Result, disclosure: Disclosure) -> list[Block]:
    shown = Presenter(inputs, result, disclosure)
    blocks: list[Block] = [shown.results()]
    if not any(embryo.assessed for embryo in result.embryos):
        return blocks
    named: dict[str, list[str]] = {}
    for embryo in result.embryos:
        for note in shown.notes(embryo):
            named.setdefault(note, []).append(embryo.name)
    if named:
        blocks.append(Bullets(items=[f"{', '.join(names)}: {note}" for note, names in named.items()]))
    if len(shown.plotted) > 1:
        blocks.append(Heading(text="All embryos"))
        blocks += [
            shown.heat_map(shown.plotted[at : at + _HEAT_ROWS])
            for at in range(0, len(shown.plotted), _HEAT_ROWS)
        ]
    if shown.plotted:
        key = "Dots are bins, and bars are segments. The dotted lines are the mosaic limits; the dashed, the aneuploid."
        blocks += [Heading(text="Each embryo"), Paragraph(text=key, tone="muted")]
        blocks += [shown.genome(*pair) for pair in shown.plotted]
    if shown.measured:
        method = (
            "Depth in bins of about 1 Mb is corrected for GC content and for the bias that the reference samples "
            "share, then segmented. Each segment is tested against the sample's own noise. X and Y are called on "
            "their own, without their pseudoautosomal regions."
        )
        blocks += [Heading(text="Quality"), shown.quality(), Heading(text="Method and decision limits")]
        blocks += [Paragraph(text=method), Paragraph(text=shown.limits())]
    return [*blocks, Heading(text="Not assessed"), Bullets(items=list(shown.not_assessed()))]
