"""The scores in words, tables and figures: for the panel, the report and the terminal."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import Any

from embryogui.case import CHROMOSOMES, PARENTS, WITHHELD, Disclosure, disclosed
from embryogui.report.blocks import Block, Bullets, Facts, Figure, Heading, Paragraph, Table
from embryogui.risk import listed
from embryogui_plugins.prs import messages
from embryogui_plugins.prs.inputs import Inputs
from embryogui_plugins.prs.results import Matching, Result, Scored, ScoreResult, variants_read
from embryogui_plugins.prs.risk.model import percentile
from embryogui_plugins.prs.risk.percentiles import MIN_COVERED
from embryogui_plugins.prs.risk.report import absolute_risk, consent_for, curve_figures, risk_blocks
from embryogui_plugins.prs.scores.score import STATUS_WORDS, Score, ScoreInfo

RESEARCH = (
    "Polygenic scores are research. They are not validated for choosing embryos, and professional societies "
    "advise against that use. A low score never changes a PGT-M result."
)
QUESTION = (
    "A VCF lists variants only. Are the sites that it leaves out reference, because the whole genome was read, "
    "or unknown? Until that is answered they count as unknown."
)
APPROXIMATE_CAUTION = (
    "These percentiles and risks are approximate. The reference was worked out from allele frequencies, as if the "
    "variants were independent, and was not measured in people."
)
_FIGURES = "embryogui_plugins.prs.figures.scores"
_RECORDS_NAMED = 3
_MAX_DRAWN = 30


def shown(inputs: Inputs, score: ScoreResult, disclosure: Disclosure) -> list[tuple[str, Scored]]:
    """Those who may be shown, each by today's name, with only what may be said of them."""
    scored = {each.subject: _as_disclosed(each, score.info, inputs, disclosure) for each in score.people}
    embryos = [each for each in scored.values() if each.role == "embryo"]
    if embryos and all(each.reason == WITHHELD() for each in embryos):
        # A parent whose sample does not fit has no score, and would be known by that.
        scored = {who: Scored(subject=who, role=each.role, reason=WITHHELD()) for who, each in scored.items()}
    return [
        (each.name, scored[each.id])
        for each in inputs.in_order
        if disclosure.covers(each.id) and (disclosure.relatives or not each.relative)
    ]


def _as_disclosed(scored: Scored, info: ScoreInfo, inputs: Inputs, disclosure: Disclosure) -> Scored:
    if scored.reason:
        scored = scored.replace(reason=next(iter(disclosed([scored.reason], disclosure)), None))
    if scored.z is not None and not disclosure.allows(*consent_for(scored, info, inputs)):
        return scored.replace(curve=None, odds_ratio=None, in_carriers=False, reason=None)
    return scored


def _rank(z: float) -> str:
    return f"{min(max(percentile(z), 1), 99):.0f}"


def score_table(people: Sequence[tuple[str, Scored]]) -> Table:
    """Columns that nobody has a value in are left out."""
    columns: dict[str, list[str]] = {
        "Sample": [name for name, _ in people],
        "Percentile (95% range)": [_percentile(each) for _, each in people],
        "Odds ratio": [_ratio(each) if not each.in_carriers else "" for _, each in people],
        "Hazard ratio": [_ratio(each) if each.in_carriers else "" for _, each in people],
        "Sum": [_sum(each) for _, each in people],
        "Covered": [_covered(each) for _, each in people],
    }
    columns = {title: cells for title, cells in columns.items() if any(cells)}
    caption = "“Covered” is the share of the score's variance that the data settle; ± is one SD."
    if "Hazard ratio" in columns:
        caption = f"A hazard ratio is against the middle fifth of the variant's carriers. {caption}"
    if "Odds ratio" in columns:
        caption = f"An odds ratio is against the middle fifth of the population. {caption}"
    rows = [[cell or "–" for cell in row] for row in zip(*columns.values(), strict=True)]
    return Table(columns=list(columns), rows=rows, caption=caption)


def _percentile(scored: Scored) -> str:
    if scored.z is None:
        return ""
    low, high = (_rank(scored.z + side * 1.96 * scored.z_sd) for side in (-1, 1))
    return _rank(scored.z) if low == high else f"{_rank(scored.z)} ({low}–{high})"


def _ratio(scored: Scored) -> str:
    return f"{scored.odds_ratio:.2f}" if scored.odds_ratio else ""


def _sum(scored: Scored) -> str:
    if scored.sum is None:
        return "No score"
    return f"{scored.sum:.4g} ± {scored.sd:.2g}" if scored.sd else f"{scored.sum:.4g}"


def _covered(scored: Scored) -> str:
    return "" if scored.covered is None else f"{math.floor(100 * scored.covered + 1e-9)}%"


def exported_table(inputs: Inputs, score: ScoreResult, disclosure: Disclosure) -> Table:
    people = shown(inputs, score, disclosure)
    table = score_table(people)
    risks = [absolute_risk(each, score.info, inputs).disclosed(disclosure) for _, each in people]
    rows = [[*row, risk.reason or risk.words] for row, risk in zip(table.rows, risks, strict=True)]
    return table.replace(columns=[*table.columns, "Risk"], rows=rows)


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
        if each.reason and each.z is None:
            reasons.setdefault(each.reason.text(disclosure), []).append(name)
    aneuploid = {subject.id for subject in inputs.subjects if subject.aneuploid}
    for remark in disclosed([messages.ANEUPLOID()], disclosure):
        reasons[remark.text()] = [
            name for name, each in people if each.subject in aneuploid and each.sum is not None
        ]
    notes = [f"{listed(names)}: {reason}" for reason, names in reasons.items() if names]
    matched = variants_read([each for _, each in shown_matchings(inputs, score, disclosure)])
    text = f"{matched:,} of the score's {info.variants:,} variants were found."
    nearby = [record for _, each in shown_matchings(inputs, score, disclosure) for record in each.nearby]
    if nearby:
        notes.append(nearby_question(nearby))
    if named := list(dict.fromkeys(each.population for _, each in people if each.population)):
        text += f" Compared with: {'; '.join(named)}."
        if not inputs.settings.ancestry and not inputs.settings.components:
            text += " No ancestry is stated; percentiles are wrong for people of another."
    blocks: list[Block] = [Heading(text=info.label)]
    if score.question:
        blocks.append(Paragraph(text=QUESTION, tone="caution"))
    if any(each.approximate and each.population in name for each in info.references for name in named):
        blocks.append(Paragraph(text=APPROXIMATE_CAUTION, tone="caution"))
    blocks += [*risk_blocks(people, info, inputs, disclosure), Paragraph(text=text), score_table(people)]
    return [*blocks, Bullets(items=notes)] if notes else blocks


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
    yield from curve_figures(people)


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
        "A risk leaves out every other disease, variants that the case does not name, way of life and preventive "
        "surgery. A healthy carrier of a recessive condition is taken to have the population's risk, unless that "
        "gene is known to bear on the disease. No study of births has tested these risks.",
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
