"""The pedigree's section of a case's report, and the report of a fit."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from functools import partial

from embryogui.case import Case, Disclosure, Family, Person, disclosed
from embryogui.report.blocks import Block, Cell, Facts, Figure, Heading, Paragraph, Table
from embryogui_plugins.pedigree.chart import Chart, drawn_alone
from embryogui_plugins.pedigree.drawing.labels import percent
from embryogui_plugins.pedigree.drawing.pages import drawing_blocks
from embryogui_plugins.pedigree.method.rules import listed
from embryogui_plugins.pedigree.model import DECADES, MALE, SIDES, Fit, Interval, Model, Side
from embryogui_plugins.pedigree.results import Result

_FIGURES = "embryogui_plugins.pedigree.figures"
_PARENT = {"maternal": "mother", "paternal": "father"}


def _risks(model: Model, side: Side, ages: list[int], linear: float = 0) -> list[Cell]:
    return [
        Cell(
            text=percent(risk),
            detail="" if math.isnan(low) or not risk else f"{percent(low)} to {percent(high)}",
        )
        for risk, low, high in model.risk(side, ages, linear).T
    ]


def _ages(model: Model) -> list[int]:
    return [age for age in DECADES[:8] if model.ages[0] <= age <= round(model.oldest)] or [int(model.oldest)]


def _reference(model: Model) -> str:
    values = [f"{c.name} = {c.reference:.4g}" for c in model.covariates if c.name != MALE]
    return f" They are for {', '.join(values)}." if values else ""


def _women(model: Model) -> str:
    return " They are for women." if any(c.name == MALE for c in model.covariates) else ""


def _embryo_blocks(chart: Chart, model: Model, disclosure: Disclosure) -> Iterator[Block]:
    ages, rows = _ages(model), []
    male = next((c for c in model.covariates if c.name == MALE), None)
    sexes = (
        {"female": -male.effect * male.reference, "male": male.effect * (1 - male.reference)}
        if male
        else {"": 0}
    )
    carriers: list[tuple[str, list[Side], str]] = []
    for call in chart.embryos:
        if call.finding and call.finding.status == "affected":
            has = (side for side in SIDES if (getattr(call.finding, side) or 0) > 0.5)
            carriers.append((call.name, list(has), call.shown_sex(chart.condition, disclosure)))
    if not carriers:
        parents = [v.parent for v in chart.condition.variants] if chart.condition else list(_PARENT.values())
        carriers = [("Any with the variant", [side], "") for side in SIDES if _PARENT[side] in parents]
    for name, sides, sex in carriers:
        for each, linear in ({sex: sexes[sex]} if sex in sexes else sexes).items():
            title = f"{name}, if {each}" if each and each != sex else name
            if len(sides) == 1:
                rows.append([title, _PARENT[sides[0]].capitalize(), *_risks(model, sides[0], ages, linear)])
            else:
                rows.append([title, "Both parents", *["Not known"] * len(ages)])
    interval = ", with its 95% interval" if model.band else ""
    yield Heading(text="Risk by age for an embryo that has the variant")
    yield Table(
        columns=["Embryo", "Variant from", *(f"By {age}" for age in ages)],
        rows=rows,
        caption=f"The chance of onset by each age{interval}, if the person lives "
        f"that long. The figures are averages over the model's families.{_reference(model)}",
    )


def risk_blocks(chart: Chart, result: Result, disclosure: Disclosure) -> list[Block]:
    blocks: list[Block] = [
        Paragraph(text=message.text(disclosure), tone="caution")
        for message in disclosed(result.messages, disclosure)
    ]
    if (model := result.model) is None:
        return blocks
    blocks += [*_embryo_blocks(chart, model, disclosure), curves(model)]
    if result.posteriors and disclosure.relatives:
        blocks.append(Heading(text="Who carries the variant"))
        people = chart.shown_family(disclosure).people
        odd = [p.label for p in people if p.affected and p.carrier is False]
        if odd and not model.assumptions.phenocopy_rate:
            text = (
                f"Affected but tested negative: {listed(odd)}. This model has no phenocopies, so it counts them "
                "as missed carriers. Do not rely on the chances below; use a model with a phenocopy rate."
            )
            blocks.append(Paragraph(text=text, tone="caution"))
        rows = [
            [p.label, chart.results.get(p.id, "Not tested"), *map(percent, (1 - found[0], *found[1:]))]
            for p in people
            for found in [result.posteriors[p.id]]
        ]
        columns = ["Person", "Result", "Carries it", "From the father", "From the mother", "From both"]
        caption = "Given the whole family's ages, statuses and tests. A chance is no substitute for a test."
        blocks.append(Table(columns=columns, rows=rows, caption=caption))
    return [*blocks, Heading(text="The model"), _assumptions(model)]


def case_blocks(chart: Chart, result: Result, disclosure: Disclosure) -> list[Block]:
    chart = chart.replace(embryos=[call for call in chart.embryos if disclosure.covers(call.id)])
    return [
        *drawing_blocks(partial(chart.drawn, disclosure, result.posteriors)),
        *risk_blocks(chart, result, disclosure),
    ]


def family_blocks(families: Mapping[str, Family]) -> list[Block]:
    """Families that belong to no case."""
    blocks: list[Block] = []
    for name, family in families.items():
        blocks += [Heading(text=f"Family {name}"), *drawing_blocks(partial(drawn_alone, family))]
    return blocks


def _assumptions(model: Model) -> Facts:
    given = model.assumptions
    items = [
        ("Model", model.name),
        ("Source", model.source),
        ("Allele frequency", f"{given.allele_frequency:g}"),
        (
            "Test errors",
            f"{given.missed_carrier_rate:g} missed carriers, {given.false_carrier_rate:g} false carriers",
        ),
        ("Phenocopy rate", f"{given.phenocopy_rate:g}"),
    ]
    if model.stepped:
        items.append(("Probands' onset in the fit", "Kept" if given.keep_probands else "Left out"))
    return Facts(items=[item for item in items if item[1]])


def curves(model: Model, fit: Fit | None = None) -> Figure:
    pooled, plain = bool(fit and fit.unidentified), fit.plain if fit else ()
    whose = "for both parents together" if pooled else "by transmitting parent"
    about = f"Chances of onset {whose}, for someone who has the variant and lives that long."
    words = [about + _women(model) + _reference(model)]
    if model.band:
        words.append("Shaded: 95% bands.")
    if not model.stepped:
        words.append("Between the published ages, the hazard is taken as constant.")
    if plain:
        words.append(
            "Dotted: plain Kaplan-Meier curves of known carriers with a known carrier parent, which are biased "
            "where the affected are tested more often."
        )
    data = {"model": model, "plain": plain, "pooled": pooled}
    return Figure(draw=f"{_FIGURES}:penetrance", data=data, height=260, caption=" ".join(words))


def _between(interval: Interval, ratio: bool = False) -> str:
    ends = (
        "no limit" if end is None else f"{math.exp(min(end, 50)) if ratio else end:.3g}" for end in interval
    )
    return " to ".join(ends)


def _p(value: float) -> str:
    return f"{value:.2g}" if value > 1e-12 else "below 1e-12"


def model_blocks(model: Model, fit: Fit | None = None) -> list[Block]:
    ages, pooled = _ages(model), bool(fit and fit.unidentified)
    rows = {"Either parent": SIDES[0]} if pooled else {_PARENT[side].capitalize(): side for side in SIDES}
    blocks: list[Block] = [
        curves(model, fit),
        Table(
            columns=["Variant from", *(f"By {age}" for age in ages)],
            rows=[[name, *_risks(model, side, ages)] for name, side in rows.items()],
            caption=f"Chances of onset by each age.{_women(model)}{_reference(model)}",
        ),
    ]
    if model.covariates:
        effects = [
            [
                "Male sex" if c.name == MALE else c.name,
                f"{math.exp(min(c.effect, 50)):.3g}",
                _between(c.interval, ratio=True),
                "" if c.p_value is None else _p(c.p_value),
            ]
            for c in model.covariates
        ]
        blocks.append(
            Table(columns=["Covariate", "Hazard ratio per unit", "95% interval", "p"], rows=effects)
        )
    return [*blocks, _assumptions(model)]


def fit_blocks(fit: Fit) -> list[Block]:
    beta = fit.model.beta
    verdict = (
        f"Onset is {'later' if beta < 0 else 'earlier'} when the variant comes from the father."
        if fit.p_value < 0.05
        else "These families show no clear effect of the transmitting parent."
    )
    answer = (
        f"{verdict} The hazard with a paternal variant is {math.exp(beta):.3g} times that with a maternal one "
        f"(95% interval {_between(fit.interval, ratio=True)})."
    )
    facts = [
        ("Beta", "Not identified" if fit.unidentified else f"{beta:.4f}"),
        ("95% profile interval", _between(fit.interval)),
        ("p-value (likelihood ratio)", _p(fit.p_value)),
        ("Data", f"{fit.families:,} families, {fit.people:,} people, {fit.events:,} onsets"),
    ]
    return [
        Paragraph(text=fit.unidentified or answer, tone="caution" if fit.unidentified else "info"),
        *(Paragraph(text=warning, tone="caution") for warning in fit.warnings),
        Facts(items=facts),
        *model_blocks(fit.model, fit),
        Figure(
            draw=f"{_FIGURES}:convergence",
            data={"trace": fit.trace},
            height=150,
            caption=f"The fit {'converged' if fit.converged else 'had not converged'} "
            f"after {len(fit.trace) - 1} steps.",
        ),
    ]


def kinship_table(case: Case, person: str) -> Table:
    """Everyone's inbreeding and their kinship with one person. The last row is any of the embryos."""
    from embryogui_plugins.pedigree.method.graph import kinship

    family = case.family.with_person(Person(name="The embryos", father=case.father, mother=case.mother))
    matrix, row = kinship(family), [each.id for each in family.people].index(person)
    return Table(
        columns=["Person", f"Kinship with {family.people[row].label}", "Inbreeding"],
        rows=[
            [each.label, f"{matrix[row, other]:.4g}", f"{2 * matrix[other, other] - 1:.4g}"]
            for other, each in enumerate(family.people)
        ],
    )
