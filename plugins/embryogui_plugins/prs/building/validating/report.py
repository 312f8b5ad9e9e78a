"""The report on validating, for the window, the terminal and the PDF."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from embryogui.report.blocks import Block, Bullets, Cell, Figure, Heading, Paragraph, Table
from embryogui_plugins.prs.building.report import FIGURES, RESEARCH
from embryogui_plugins.prs.building.validating.adoption import Adoption
from embryogui_plugins.prs.building.validating.measures import MIDDLE, Band, Estimate
from embryogui_plugins.prs.building.validating.results import Group, Performance, Validation
from embryogui_plugins.prs.risk.rates import Rates
from embryogui_plugins.prs.risk.report import percentile_figures

# Plots in one figure, which must fit on a page.
_PLOTS = 6


def _shown(estimate: Estimate | None, digits: int = 2) -> str:
    if estimate is None:
        return "Not estimable"
    return f"{estimate.value:.{digits}f} ({estimate.low:.{digits}f}–{estimate.high:.{digits}f})"


def _p(p: float) -> str:
    return "< 0.0001" if p < 1e-4 else f"{p:.2g}"


def comparison(validation: Validation) -> Table:
    """A score whose odds ratio differs by ancestry has a row for each, and none for everyone."""
    rows = []
    for score in validation.scores:
        groups = {score.name: score.overall}
        if score.differs_by_ancestry:
            groups = {f"{score.name}, {each.name}": each for each in score.ancestries}
        variants = f"{score.variants:,}" if score.variants else "–"
        p = "–" if score.p_against_best is None else _p(score.p_against_best)
        for name, group in groups.items():
            top = group.percentiles[-1].odds_ratio
            rows.append([name, variants, _shown(group.auc, 3), _shown(group.odds_ratio), _shown(top), p])
            p = ""
    columns = ["Score", "SNPs", "AUC", "Odds ratio per SD", "Top 5%", "p"]
    caption = (
        "With 95% intervals. An AUC of 0.5 is chance. “Top 5%” is an odds ratio against the middle quintile."
    )
    if len(validation.scores) == 1:
        return Table(columns=columns[:-1], rows=[row[:-1] for row in rows], caption=caption)
    return Table(columns=columns, rows=rows, caption=f"{caption} p tests everyone's AUC against the highest.")


def _assessment(validation: Validation) -> Iterator[Paragraph]:
    best = next(each for each in validation.scores if each.p_against_best is None)
    overall = best.overall
    people = f"{overall.cases:,} cases and {overall.controls:,} controls of {validation.source}"
    verb = "has the highest AUC," if len(validation.scores) > 1 else "has an AUC of"
    text = f"{best.name} {verb} {_shown(overall.auc, 3)} in {people}."
    if overall.auc.low <= 0.5:
        text += " That is no better than chance." if overall.auc.high >= 0.5 else " Its cases score lower."
    yield Paragraph(text=text, tone="info" if overall.auc.low > 0.5 else "caution")
    if differing := [each.name for each in validation.scores if each.differs_by_ancestry]:
        text = f"The odds ratio of {', '.join(differing)} differs by ancestry, so none is given for everyone."
        yield Paragraph(text=text, tone="caution")
    yield from (Paragraph(text=text, tone="caution") for text in validation.cautions)


def validation_blocks(validation: Validation, curves: Sequence[Figure] = ()) -> list[Block]:
    """``curves`` are those of risk by percentile."""
    scores = validation.scores
    caption = (
        "For everyone together, standardised within each ancestry. The lines on the right name the curves."
    )
    blocks: list[Block] = [
        *_assessment(validation),
        comparison(validation),
        Figure(
            draw=f"{FIGURES}:discrimination",
            data=scores,
            height=min(max(280, 42 * len(scores)), 900),
            caption=caption,
        ),
        Heading(text="Odds ratios by percentile"),
        *_percentile_figures(scores),
        *map(_percentile_table, scores),
    ]
    if groups := [(each.name, group) for each in scores for group in each.ancestries]:
        blocks += [Heading(text="By ancestry"), _group_table("Ancestry", groups, _heterogeneity(scores))]
    if groups := [(each.name, group) for each in scores for group in each.histotypes]:
        caption = "Each histotype's cases against all the controls, with the ancestries together."
        blocks += [Heading(text="By histotype"), _group_table("Histotype", groups, caption)]
    if groups := [(each.name, group) for each in scores for group in each.carriers]:
        caption = "Cox regression on age, with a robust variance."
        blocks += [Heading(text="Among carriers"), _group_table("Gene", groups, caption)]
    if curves:
        blocks += [Heading(text="Risk by percentile"), *curves]
    if validation.notes:
        blocks.append(Bullets(items=validation.notes))
    return [*blocks, RESEARCH]


def adopted_curves(adoptions: Sequence[Adoption], tables: Sequence[Rates]) -> list[Figure]:
    """Risk by percentile, as it would be with the validation's figures."""
    return [figure for each in adoptions if each.gains for figure in percentile_figures(each.info, tables)]


def _heterogeneity(scores: Sequence[Performance]) -> str:
    tests = [
        f"{each.name}: I² {test.i2:.0%}, p {_p(test.p)}" for each in scores if (test := each.heterogeneity)
    ]
    return f"Heterogeneity of the odds ratios. {'; '.join(tests)}." if tests else ""


def _percentile_figures(scores: Sequence[Performance]) -> Iterator[Figure]:
    plots = [
        {
            "title": f"{score.name}, {group.name}" if score.ancestries else score.name,
            "bands": group.percentiles,
        }
        for score in scores
        for group in score.ancestries or [score.overall]
    ]
    caption = (
        "Against the middle quintile of the controls, with 95% intervals, on a logarithmic scale. The line is what the "
        "odds ratio per SD predicts."
    )
    for first in range(0, len(plots), _PLOTS):
        own = plots[first : first + _PLOTS]
        yield Figure(
            draw=f"{FIGURES}:percentiles", data=own, height=200 * ((len(own) + 1) // 2), caption=caption
        )


def _percentile_table(score: Performance) -> Table:
    """As in Dareng et al., each ancestry has its own column and its own percentiles."""
    groups = score.ancestries or [score.overall]
    bands = zip(*(group.percentiles for group in groups), strict=True)
    return Table(
        widths=[2, *(3 for _ in groups)],
        columns=[f"Percentile of {score.name}", *(f"Odds ratio: {group.name}" for group in groups)],
        rows=[
            [f"{row[0].start}–{row[0].end}", *(_band(each, place) for each in row)]
            for place, row in enumerate(bands)
        ],
    )


def _band(band: Band, place: int) -> Cell:
    detail = f"{band.cases:,} cases, {band.controls:,} controls"
    if place == MIDDLE:
        return Cell(text="1 (reference)", detail=detail)
    if band.expected:
        detail += f"; predicted {band.expected:.2f}"
    return Cell(text=_shown(band.odds_ratio), detail=detail)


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
