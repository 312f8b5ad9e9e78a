"""The report on building, for the window, the terminal and the PDF."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from embryogui.case import CHROMOSOMES
from embryogui.report.blocks import Block, Bullets, Facts, Figure, Heading, Paragraph, Table
from embryogui.tables import CellValue
from embryogui_plugins.prs.building.harmonising import FATES, Fate
from embryogui_plugins.prs.building.results import Built, Outcome
from embryogui_plugins.prs.building.settings import METHODS

LEFT_OUT_COLUMNS = ("File", "Row", "Chromosome", "Position", "Why it was left out")
FIGURES = "embryogui_plugins.prs.figures.building"
RESEARCH = Paragraph(
    text="Research use. A score's accuracy holds only for people like those in whom it was validated.",
    tone="muted",
)


def _merit(built: Built) -> str:
    if (merit := built.best.merit) is None:
        return "–"
    return f"z {merit:.1f}" if built.tuning == "split statistics" else f"AUC {merit:.3f}"


def building_blocks(outcome: Outcome) -> list[Block]:
    rows = []
    for built in outcome.built:
        values = ", ".join(f"{name} = {value:g}" for name, value in built.best.values.items())
        cells = [METHODS[built.method], "No SNP was selected", "0", values, "–", "–"]
        if score := built.score:
            spread = f"{score.info.references[0].mean:.3g} ({score.info.references[0].sd:.3g})"
            cells[1:] = score.info.id, f"{len(score):,}", values, _merit(built), spread
        rows.append(cells)
    tunings = ", ".join(dict.fromkeys(each.tuning for each in outcome.built)).replace("given", "the user")
    sources = dict.fromkeys(each.score.info.references[0].source for each in outcome.built if each.score)
    weak = ", ".join(METHODS[each.method] for each in outcome.built if each.like_chance)
    blocks: list[Block] = [
        *[Paragraph(text=f"{weak}: no better than chance in held-out data. Do not use it.", tone="caution")]
        * bool(weak),
        Table(
            columns=["Method", "Score", "SNPs", "Values", "Held out", "Mean (SD)"],
            rows=rows,
            caption="The held-out figure is the best of many trials, and so a little too good. Validate the score "
            "in other people before using it.",
        ),
        Facts(
            items=[*outcome.facts, ("Values chosen by", tunings), ("Mean and SD from", "; ".join(sources))]
        ),
    ]
    if notes := [
        *outcome.notes,
        *(f"{METHODS[b.method]}: {note}" for b in outcome.built for note in b.notes),
    ]:
        blocks.append(Bullets(items=notes))
    if tuned := [each for each in outcome.built if len(each.trials) > 1]:
        data = [
            {"title": METHODS[e.method], "tuning": e.tuning, "trials": e.trials, "best": e.best}
            for e in tuned
        ]
        caption = "Held-out accuracy of the values that were tried. The ring marks the choice."
        blocks.append(
            Figure(draw=f"{FIGURES}:tuning", data=data, height=220 * -(-len(data) // 2), caption=caption)
        )
    if outcome.matching:
        counts = np.array([np.bincount(each.fates, minlength=len(Fate)) for each in outcome.matching]).T
        blocks += [
            Heading(text="Matching with the LD panel"),
            Table(
                columns=["Rows", *(each.file for each in outcome.matching)],
                rows=[
                    [FATES[fate], *(f"{n:,}" for n in counts[fate])] for fate in Fate if counts[fate].any()
                ],
            ),
        ]
    return [*blocks, RESEARCH]


def left_out_rows(outcome: Outcome) -> Iterator[Sequence[CellValue]]:
    for each in outcome.matching:
        rows = each.fates > Fate.FLIPPED
        for line, locus, fate in zip(*(column[rows].tolist() for column in each[1:]), strict=True):
            yield each.file, line, ("", *CHROMOSOMES)[locus >> 32], locus & 0xFFFFFFFF or None, FATES[fate]
