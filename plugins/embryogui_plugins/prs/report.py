"""The scores in words, tables and figures: for the panel, the report and the terminal."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import Any

from embryogui.case import CHROMOSOMES, PARENTS, WITHHELD, Disclosure, disclosed
from embryogui.report.blocks import Block, Bullets, Cell, Facts, Figure, Heading, Paragraph, Table
from embryogui_plugins.prs import messages
from embryogui_plugins.prs.inputs import Inputs
from embryogui_plugins.prs.results import Curve, Matching, Result, Scored, ScoreResult, variants_read
from embryogui_plugins.prs.risk.model import percentile
from embryogui_plugins.prs.risk.percentiles import MIN_COVERED, curve_of
from embryogui_plugins.prs.risk.rates import LAST_AGE, rates_for
from embryogui_plugins.prs.scores.score import STATUS_WORDS, Score

RESEARCH = (
    "Polygenic scores are research. They are not validated for choosing embryos, and professional societies "
    "advise against that use. A low score never changes a PGT-M result."
)
QUESTION = (
    "A VCF lists variants only. Are the sites that it leaves out reference, because the whole genome was read, "
    "or unknown? Until that is answered they count as unknown."
)
_FIGURES = "embryogui_plugins.prs.figures.scores"
_RECORDS_NAMED = 3
_MAX_DRAWN = 30


def shown(inputs: Inputs, score: ScoreResult, disclosure: Disclosure) -> list[tuple[str, Scored]]:
    """Those who may be shown, each by today's name, with only what may be said of them."""
    scored = {each.subject: _as_disclosed(each, inputs, disclosure) for each in score.people}
    embryos = [each for each in scored.values() if each.role == "embryo"]
    if embryos and all(each.reason == WITHHELD() for each in embryos):
        # A parent whose sample does not fit has no score, and would be known by that.
        scored = {who: Scored(subject=who, role=each.role, reason=WITHHELD()) for who, each in scored.items()}
    return [
        (each.name, scored[each.id]) for each in inputs.in_order if disclosure.relatives or not each.relative
    ]


def _as_disclosed(scored: Scored, inputs: Inputs, disclosure: Disclosure) -> Scored:
    if scored.reason:
        scored = scored.replace(reason=next(iter(disclosed([scored.reason], disclosure)), None))
    if (
        scored.role == "embryo"
        and scored.z is not None
        and inputs.recessive
        and not disclosure.carrier_status
    ):
        return scored.replace(curve=None, odds_ratio=None, reason=None)
    return scored


def _rank(z: float) -> str:
    return f"{min(max(percentile(z), 1), 99):.0f}"


def percent(risk: float) -> str:
    return f"{100 * risk:.{0 if risk >= 0.1 else 1 if risk >= 0.001 else 2}f}%"


def score_table(people: Sequence[tuple[str, Scored]]) -> Table:
    ranked = any(each.z is not None for _, each in people)
    risks = any(each.curve for _, each in people)
    rows = []
    for name, each in people:
        sum_text = "No score" if each.sum is None else f"{each.sum:.4g}"
        row = {
            "Sample": Cell(text=name),
            "Percentile (95% range)": Cell(text="None", tone="muted"),
            "Odds ratio": Cell(text=f"{each.odds_ratio:.2f}" if each.odds_ratio else "–"),
            f"Risk by {LAST_AGE}": Cell(text="–"),
            "Sum": Cell(text=sum_text + (f" ± {each.sd:.2g}" if each.sd else "")),
            "Covered": Cell(
                text="–" if each.covered is None else f"{math.floor(100 * each.covered + 1e-9)}%"
            ),
        }
        if each.z is not None:
            low, high = (_rank(each.z + side * 1.96 * each.z_sd) for side in (-1, 1))
            row["Percentile (95% range)"] = Cell(
                text=_rank(each.z) + (f" ({low}–{high})" if low != high else "")
            )
        if curve := each.curve:
            terms = [f"if {curve.sex}"] * (curve.sex != "both" and each.role not in ("father", "mother"))
            terms += [f"with the {curve.gene} variant"] * bool(curve.gene)
            row[f"Risk by {LAST_AGE}"] = Cell(text=f"{percent(curve.risk[-1])} {', '.join(terms)}".strip())
        rows.append(
            [
                cell
                for cell, wanted in zip(row.values(), (1, ranked, ranked, risks, 1, 1), strict=True)
                if wanted
            ]
        )
    columns = ["Sample", *["Percentile (95% range)", "Odds ratio"] * ranked, *[f"Risk by {LAST_AGE}"] * risks]
    caption = "Odds ratios are against the middle fifth of the population. " * ranked
    caption += "“Covered” is the share of the score's variance that the data settle; ± is one SD."
    return Table(columns=[*columns, "Sum", "Covered"], rows=rows, caption=caption)


def _names(names: Sequence[str]) -> str:
    return ", ".join(names[:12]) + (f" and {len(names) - 12:,} more" if len(names) > 12 else "")


def nearby_question(records: Sequence[str]) -> str:
    distinct = list(dict.fromkeys(records))
    named = "; ".join(distinct[:_RECORDS_NAMED])
    if len(distinct) > _RECORDS_NAMED:
        named += f" and {len(distinct) - _RECORDS_NAMED:,} more"
    return (
        f"Some of the score's indels may be written at another place in a repeat ({named}), and count as not "
        "read. Choose the laboratory's reference genome, which tells, and then run the analysis again."
    )


def answer(inputs: Inputs, score: ScoreResult, disclosure: Disclosure) -> list[Block]:
    people, info = shown(inputs, score, disclosure), score.info
    reasons: dict[str, list[str]] = {}
    for name, each in people:
        if each.reason:
            reasons.setdefault(each.reason.text(disclosure), []).append(name)
    aneuploid = {subject.id for subject in inputs.subjects if subject.aneuploid}
    for remark in disclosed([messages.ANEUPLOID()], disclosure):
        reasons[remark.text()] = [
            name for name, each in people if each.subject in aneuploid and each.sum is not None
        ]
    notes = [f"{_names(names)}: {reason}" for reason, names in reasons.items() if names]
    matched = variants_read([each for _, each in shown_matchings(inputs, score, disclosure)])
    text = f"{matched:,} of the score's {info.variants:,} variants were found."
    nearby = [record for _, each in shown_matchings(inputs, score, disclosure) for record in each.nearby]
    if nearby:
        notes.append(nearby_question(nearby))
    if named := list(dict.fromkeys(each.population for _, each in people if each.population)):
        text += f" Compared with: {'; '.join(named)}."
        if not inputs.settings.ancestry and not inputs.settings.components:
            text += " No ancestry is stated; percentiles are wrong for people of another."
    return [
        Heading(text=info.label),
        *[Paragraph(text=QUESTION, tone="caution")] * score.question,
        Paragraph(text=text),
        score_table(people),
        *([Bullets(items=notes)] if notes else []),
    ]


def leaves_out(curve: Curve, inputs: Inputs) -> str:
    text = (
        f"{curve.disease} in {curve.group}: {percent(curve.average[-1])} by {LAST_AGE} on average, with a ratio of "
        f"{curve.per_sd:g} per SD. Rates: {curve.source}. It leaves out every other cancer and disease, family "
        "history, other genes, way of life and preventive surgery"
    )
    text += (
        ". It allows for death from other causes." if curve.mortality else ", and death from other causes."
    )
    others = [
        r.disease for r in inputs.rates if curve.gene and r.gene == curve.gene and r.disease != curve.disease
    ]
    for disease in dict.fromkeys(others):
        if rates := rates_for(inputs.rates, disease, curve.gene):
            risk = curve_of(rates, 1, 0, 0, inputs.rates if curve.mortality else ()).average[-1]
            text += f" Their risk of {disease.lower()}, {percent(risk)} by {LAST_AGE}, stands whatever this score."
    return text


def figures(inputs: Inputs, score: ScoreResult, disclosure: Disclosure) -> Iterator[Block]:
    people = [(name, each) for name, each in shown(inputs, score, disclosure) if each.z is not None]
    del people[_MAX_DRAWN:]
    if people:
        points = [{"name": name, "z": p.z, "sd": p.z_sd, "embryo": p.role == "embryo"} for name, p in people]
        caption = (
            "Each score on the population's curve. Squares are people, circles embryos; bars are 95% ranges."
        )
        yield Figure(
            draw=f"{_FIGURES}:population", data=points, height=130 + 19 * len(people), caption=caption
        )
    groups: dict[str, list[tuple[str, Curve]]] = {}
    for name, each in people:
        if each.curve:
            groups.setdefault(each.curve.group, []).append((name, each.curve))
    for group, curves in groups.items():
        first = curves[0][1]
        yield risk_figure(f"{first.disease} in {group}", curves, leaves_out(first, inputs))


def risk_figure(title: str, curves: Sequence[tuple[str, Curve]], caption: str) -> Figure:
    data = {"title": title, "average": curves[0][1].average, "curves": [(n, c.risk) for n, c in curves]}
    return Figure(
        draw=f"{_FIGURES}:risks", data=data, height=max(250, 90 + 14 * len(curves)), caption=caption
    )


def shown_matchings(inputs: Inputs, score: ScoreResult, disclosure: Disclosure) -> list[tuple[str, Matching]]:
    """Each under the name of its first person who may be shown."""
    names = {
        each.id: each.name
        for each in inputs.subjects
        if disclosure.relatives or each.role in PARENTS or not each.relative
    }
    kept = [
        (next(names[who] for who in each.subjects if who in names), each)
        for each in score.matchings
        if not names.keys().isdisjoint(each.subjects)
    ]
    return [("Variants", kept[0][1])] if len(kept) == 1 else kept


def matching_table(inputs: Inputs, score: ScoreResult, disclosure: Disclosure) -> Table:
    matchings = shown_matchings(inputs, score, disclosure)
    rows = [
        [words, *(f"{each.counts[status]:,}" for _, each in matchings)]
        for status, words in STATUS_WORDS.items()
        if any(each.counts[status] for _, each in matchings)
    ]
    return Table(columns=["What became of the score's variants", *(name for name, _ in matchings)], rows=rows)


def variant_rows(
    score: Score, matchings: Sequence[tuple[str, Matching]], rows: Any = slice(None)
) -> tuple[list[str], Iterator[tuple[Any, ...]]]:
    """The columns and the rows of the table of every variant's status."""
    places = [divmod(max(each, 0), 1 << 32) for each in score.locus[rows].tolist()]
    cells = [
        score.spelled(score.name[rows]),
        [CHROMOSOMES[chrom - 1] if chrom else "" for chrom, _ in places],
        [position or None for _, position in places],
        score.spelled(score.effect[rows]),
        score.spelled(score.other[rows]),
        score.weight[rows].tolist(),
        *(list(map(STATUS_WORDS.__getitem__, each.status[rows].tolist())) for _, each in matchings),
    ]
    statuses = ["Status"] if len(matchings) == 1 else [f"Status in {name}" for name, _ in matchings]
    columns = ["ID", "Chromosome", "Position", "Effect allele", "Other allele", "Weight", *statuses]
    return columns, zip(*cells, strict=True)


def section(inputs: Inputs, score: ScoreResult, disclosure: Disclosure) -> list[Block]:
    info = score.info
    used = {each.population for _, each in shown(inputs, score, disclosure)}
    facts = [("Source", info.citation)] * bool(info.citation)
    facts += [
        (each.population, f"Mean {each.mean:.4g}, SD {each.sd:.4g} ({each.source})")
        for each in info.references
        if any(each.population in name for name in used)
    ]
    facts += [("Note", note) for note in info.notes]
    blocks = [*answer(inputs, score, disclosure), *figures(inputs, score, disclosure)]
    return [*blocks, matching_table(inputs, score, disclosure), *([Facts(items=facts)] if facts else [])]


def method(result: Result, disclosure: Disclosure) -> list[Block]:
    items = [
        "A score adds a weight for each copy of each effect allele. A site that was not read is filled from a "
        f"fixed frequency and widens the range. No percentile is given below {MIN_COVERED:.0%} covered.",
        "Ranges show doubt about the genotypes alone, not about the score's weights or its fit to this family. "
        "Scores predict less well outside the ancestry that they were built in.",
    ]
    if result.phase:
        # The sources leave out a relative whose sample does not fit.
        sources = result.phase if disclosure.parentage and disclosure.relatives else "the family's samples"
        items.append(
            f"Embryos are scored from the parental haplotypes that they have, with phase from {sources}. "
            "Indels and X are taken at their expectation given the parents. Every embryo's risk of a disease of "
            "one sex is given as if it had that sex, and so says nothing of its sex."
        )
    return [Heading(text="Method and limits"), Bullets(items=items)]


def report(inputs: Inputs, result: Result, disclosure: Disclosure) -> list[Block]:
    sections = [block for score in result.scores for block in section(inputs, score, disclosure)]
    return [Paragraph(text=RESEARCH, tone="caution"), *sections, *method(result, disclosure)]
