"""Risks in words, tables and figures."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from statistics import NormalDist

from embryogui.case import AbsoluteRisk, Disclosure, disclosed, risk_percent
from embryogui.report.blocks import Block, Figure, Paragraph
from embryogui.risk import risk_table
from embryogui_plugins.prs.inputs import Inputs
from embryogui_plugins.prs.results import Curve, Scored
from embryogui_plugins.prs.risk.family import Family
from embryogui_plugins.prs.risk.groups import Groups
from embryogui_plugins.prs.risk.rates import LAST_AGE, Rates
from embryogui_plugins.prs.scores.score import ScoreInfo

_DRAW = "embryogui_plugins.prs.figures.scores:risks"
_PERCENTILES = (1, 5, 20, 50, 80, 95, 99)

People = Sequence[tuple[str, Scored]]


def consent_for(scored: Scored, info: ScoreInfo, inputs: Inputs) -> list[str]:
    """The consent classes that this risk, or the reason for none, would give away."""
    classes = []
    if scored.role == "embryo" and inputs.recessive:
        classes.append("carrier_status")
    if inputs.families.get(info.id, Family()).relatives:
        classes.append("relatives")
    return classes


def absolute_risk(scored: Scored, info: ScoreInfo, inputs: Inputs) -> AbsoluteRisk:
    """What every tab, section and export shows."""
    if scored.z is None:
        return AbsoluteRisk()
    consent = consent_for(scored, info, inputs)
    if (curve := scored.curve) is None:
        return AbsoluteRisk(reason=scored.reason.text() if scored.reason else "", consent=consent)
    supposed = curve.sex != "both" and scored.role not in ("father", "mother")
    return AbsoluteRisk(
        total=curve.risk[-1],
        age=curve.last_age,
        if_sex=curve.sex if supposed else "",
        gene=curve.gene,
        population=curve.population,
        with_variant=curve.average[-1] if curve.gene else None,
        with_score=curve.with_score,
        consent=consent,
    )


def risk_blocks(people: People, info: ScoreInfo, inputs: Inputs, disclosure: Disclosure) -> list[Block]:
    """The table of risks, and what they rest on."""
    risks = [(name, absolute_risk(each, info, inputs).disclosed(disclosure)) for name, each in people]
    blocks = risk_table([(name, risk) for name, risk in risks if risk.total is not None or risk.reason])
    if curves := {each.curve.group: each.curve for _, each in people if each.curve}:
        texts = [basis(curve, inputs.rates) for curve in curves.values()]
        family = inputs.families.get(info.id, Family())
        texts.append(_history(family))
        texts += [note.text() for note in disclosed(family.notes, disclosure)]
        if not family.genes and not any(subject.variants for subject in inputs.subjects):
            texts.append("No single-gene variant that bears on this disease is known here.")
        blocks.append(Paragraph(text=" ".join(texts), tone="muted"))
    return blocks


def _history(family: Family) -> str:
    statuses = [member.affected for member in family.members]
    if not statuses or family.heritability is None:
        return "No family history is counted."
    return (
        f"The history has {statuses.count(True)} affected and {statuses.count(False)} unaffected in the family, and is "
        f"weighed at a heritability of {family.heritability:.2g}."
    )


def basis(curve: Curve, tables: Sequence[Rates]) -> str:
    """A group's average risk and its source, and what else its variant brings."""
    span = f"by {curve.last_age}" if curve.last_age else "in life"
    ratio = "a hazard" if curve.gene else "an odds"
    text = (
        f"{curve.disease} in {curve.group}: {risk_percent(curve.average[-1])} {span} on average, with {ratio} ratio of "
        f"{curve.per_sd:.3g} per SD. Source: {curve.source.rstrip('.') or 'typed in'}."
    )
    if curve.last_age:
        text += f" Death from other causes is {'allowed for' if curve.mortality else 'left out'}."
    others = [table.disease for table in tables if curve.gene and table.gene == curve.gene]
    for disease in dict.fromkeys(others):
        if disease != curve.disease:
            groups = Groups(ScoreInfo(id=disease, trait=disease), tables, None, curve.mortality)
            risk = risk_percent(groups.average(curve.gene)[-1])
            text += f" Their risk of {disease.lower()}, {risk} by {LAST_AGE}, stands whatever this score."
    return text


def curve_figures(people: People) -> Iterator[Figure]:
    groups: dict[str, list[tuple[str, Curve]]] = {}
    for name, each in people:
        if each.curve and each.curve.last_age:
            groups.setdefault(each.curve.group, []).append((name, each.curve))
    for curves in groups.values():
        yield risk_figure(curves, "Each one's risk by age, from variant, score and family history together.")


def risk_figure(curves: Sequence[tuple[str, Curve]], caption: str) -> Figure:
    first = curves[0][1]
    data = {
        "title": f"{first.disease} in {first.group}",
        "average": first.average,
        "curves": [(name, curve.risk) for name, curve in curves],
    }
    return Figure(draw=_DRAW, data=data, height=max(250, 90 + 14 * len(curves)), caption=caption)


def percentile_figures(info: ScoreInfo, tables: Sequence[Rates]) -> list[Figure]:
    """Risk by age at percentiles of a score, in its first population and in each gene's carriers, where it has both a
    ratio and rates."""
    groups, figures = Groups(info, tables, None), []
    ratios = {"": info.references[0].odds_ratio if info.references else None, **info.hazard_ratios}
    for gene, ratio in ratios.items():
        if ratio and groups.has(gene):
            curves = [
                (f"Percentile {rank}", groups.curve(gene, ratio, NormalDist().inv_cdf(rank / 100)))
                for rank in _PERCENTILES
            ]
            ancestry = "" if gene else f" Ancestry: {info.references[0].population}."
            caption = f"{info.id}, with no family history.{ancestry} {basis(curves[0][1], tables)}"
            figures.append(risk_figure(curves, caption))
    return figures
