"""The reports on building and on validating, for the window, the terminal and the PDF."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from embryogui.case import CHROMOSOMES
from embryogui.report.blocks import Block, Bullets, Facts, Figure, Heading, Paragraph, Table
from embryogui.tables import CellValue
from embryogui_plugins.prs.building.harmonising import FATES, Fate
from embryogui_plugins.prs.building.results import Built, Outcome
from embryogui_plugins.prs.building.settings import METHODS
from embryogui_plugins.prs.building.validating.measures import Estimate
from embryogui_plugins.prs.building.validating.validation import Group, Performance, Validation

LEFT_OUT_COLUMNS = ("File", "Row", "Chromosome", "Position", "Why it was left out")
_FIGURES = "embryogui_plugins.prs.figures.building"
_RESEARCH = Paragraph(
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
            Figure(draw=f"{_FIGURES}:tuning", data=data, height=220 * -(-len(data) // 2), caption=caption)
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
    return [*blocks, _RESEARCH]


def left_out_rows(outcome: Outcome) -> Iterator[Sequence[CellValue]]:
    for each in outcome.matching:
        rows = each.fates > Fate.FLIPPED
        for line, locus, fate in zip(*(column[rows].tolist() for column in each[1:]), strict=True):
            yield each.file, line, ("", *CHROMOSOMES)[locus >> 32], locus & 0xFFFFFFFF or None, FATES[fate]


def _shown(estimate: Estimate | None, digits: int = 2) -> str:
    if estimate is None:
        return "Not estimable"
    return f"{estimate.value:.{digits}f} ({estimate.low:.{digits}f}–{estimate.high:.{digits}f})"


def _p(p: float) -> str:
    return "< 0.0001" if p < 1e-4 else f"{p:.2g}"


def comparison(validation: Validation) -> Table:
    rows = [
        [
            each.name,
            f"{each.variants:,}" if each.variants else "–",
            _shown(each.overall.auc, 3),
            _shown(each.overall.odds_ratio),
            _shown(each.overall.percentiles[-1].odds_ratio),
            "–" if each.p_against_best is None else _p(each.p_against_best),
        ]
        for each in validation.scores
    ]
    columns = ["Score", "SNPs", "AUC", "Odds ratio per SD", "Top 5%", "p"]
    shown = slice(None if len(rows) > 1 else -1)
    return Table(
        columns=columns[shown],
        rows=[row[shown] for row in rows],
        caption="With 95% intervals. An AUC of 0.5 is chance. “Top 5%” is an odds ratio against the middle quintile."
        + " p tests the AUC against the highest." * (len(rows) > 1),
    )


def validation_blocks(validation: Validation) -> list[Block]:
    scores = validation.scores
    best = next(each for each in scores if each.p_against_best is None)
    overall = best.overall
    assessment = (
        f"{best.name} {'has the highest AUC,' if len(scores) > 1 else 'has an AUC of'} "
        f"{_shown(overall.auc, 3)} in {overall.cases:,} cases and {overall.controls:,} controls of {validation.source}."
    )
    if overall.auc.low <= 0.5:
        assessment += (
            " That is no better than chance." if overall.auc.high >= 0.5 else " Its cases score lower."
        )
    blocks: list[Block] = [
        Paragraph(text=assessment, tone="info" if overall.auc.low > 0.5 else "caution"),
        *(Paragraph(text=text, tone="caution") for text in validation.cautions),
        comparison(validation),
        Figure(draw=f"{_FIGURES}:discrimination", data=scores, height=280),
        Heading(text="Odds ratios by percentile"),
        Figure(
            draw=f"{_FIGURES}:percentiles",
            data=scores[:8],
            height=220 * -(-len(scores[:8]) // 2),
            caption="Against the middle quintile of the controls. The line is what the odds ratio per SD predicts.",
        ),
        *(_percentile_table(each) for each in scores),
    ]
    if best.ancestries:
        tests = [
            f"{each.name}: I² = {test.i2:.0%}, p {'=' * (test.p >= 1e-4)} {_p(test.p)}".replace("  ", " ")
            for each in scores
            if (test := each.heterogeneity)
        ]
        caption = f"Heterogeneity of the odds ratios. {'; '.join(tests)}." if tests else ""
        groups = [(each.name, group) for each in scores for group in each.ancestries]
        blocks += [Heading(text="By ancestry"), _group_table("Ancestry", groups, caption)]
    if best.carriers:
        groups = [(each.name, group) for each in scores for group in each.carriers]
        caption = "Cox regression on age, with a robust variance."
        blocks += [Heading(text="Among carriers"), _group_table("Gene", groups, caption)]
    return [*blocks, *([Bullets(items=validation.notes)] if validation.notes else []), _RESEARCH]


def _percentile_table(score: Performance) -> Table:
    return Table(
        columns=[f"Percentile of {score.name}", "Cases", "Controls", "Odds ratio", "Predicted"],
        rows=[
            [
                f"{band.start}–{band.end}",
                f"{band.cases:,}",
                f"{band.controls:,}",
                "1 (reference)" if band.start == 40 else _shown(band.odds_ratio),
                f"{band.expected:.2f}" if band.expected else "–",
            ]
            for band in score.overall.percentiles
        ],
        widths=(3, 1, 1, 2, 1),
    )


def _group_table(kind: str, groups: Sequence[tuple[str, Group]], caption: str) -> Table:
    cox = kind == "Gene"
    return Table(
        columns=["Score", kind, "Cases", "Controls", "AUC", f"{'Hazard' if cox else 'Odds'} ratio per SD"],
        rows=[
            [
                name,
                g.name,
                f"{g.cases:,}",
                f"{g.controls:,}",
                _shown(g.auc, 3),
                _shown(g.hazard_ratio if cox else g.odds_ratio),
            ]
            for name, g in groups
        ],
        caption=caption,
    )
