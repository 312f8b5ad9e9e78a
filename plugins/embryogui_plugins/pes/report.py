"""The result in words, for the panel and the report. Absolute risk always comes first."""

from __future__ import annotations

from collections.abc import Sequence

from embryogui.case import AbsoluteRisk, Disclosure
from embryogui.report.blocks import Block, Bullets, Facts, Figure, Heading, Paragraph, Table
from embryogui.risk import parse_history, risk_table
from embryogui_plugins.pes import messages
from embryogui_plugins.pes.inputs import CONSENT_CLASSES, Inputs
from embryogui_plugins.pes.method.scenario import STRATEGIES
from embryogui_plugins.pes.results import Gain, Result
from embryogui_plugins.pes.settings import ancestries

FIGURES = "embryogui_plugins.pes.figures"
SOCIETIES = (
    "This is research. ACMG, ESHG, ESHRE and ASRM advise against choosing embryos by polygenic scores, and the "
    "UK's regulator holds it unlawful."
)
_LIMITS = (
    "These are predictions of a model (Lencz et al. 2021, eLife 10:e64716), which no outcome in children has tested.",
    "They are a best case: scores are less accurate within families, in other ancestries and in later generations.",
    "The gain's model has many variants of small effect. It leaves out rare variants, shared environment and age at "
    "onset: a relative who is unaffected counts as unaffected for life.",
    "Choosing against one disease can raise the risk of another; setting embryos aside makes a birth less likely.",
)


def percent(value: float) -> str:
    """Three digits, and never a rounded 0%."""
    if value and abs(value) < 1e-6:
        return "below 0.0001%"
    return f"{100 * value:.{1 if abs(value) >= 0.1 or not value else 2 if abs(value) >= 0.001 else 4}f}%"


def points(gain: Gain) -> str:
    return percent(gain.absolute if abs(gain.relative) > 1e-6 else 0).replace("%", " points")


def couples(gain: Gain) -> str:
    return "No gain" if gain.couples is None else f"{gain.couples:,.0f}"


def child(inputs: Inputs) -> str:
    return {"any": "a child", "female": "a daughter", "male": "a son"}[inputs.settings.disease.sex]


def headline(inputs: Inputs, result: Result) -> str:
    scenario, gain = inputs.scenario, result.gain
    how = "the lowest score is chosen" if scenario.strategy == "lrp" else "high scores are set aside"
    name = inputs.settings.disease.name
    if inputs.genes:
        name += f" without the {' or '.join(inputs.genes)} variant"
    return (
        f"{name}: {child(inputs)}'s lifetime risk is {percent(gain.baseline)} with no "
        f"screening, and {percent(gain.risk)} if {how} among {scenario.embryos} embryo{'s' * (scenario.embryos != 1)}."
    )


def gains(result: Result) -> Table:
    def span(name: str, scale: str = "%") -> str:
        values = [max(0.0, round(getattr(gain, name), 10)) for gain in result.plausible]
        return f"{percent(min(values))} to {percent(max(values))}".replace("%", "", scale != "%").replace(
            "%", scale
        )

    gain = result.gain
    best, worst = (pick(result.plausible, key=lambda each: each.absolute) for pick in (max, min))
    rows = [
        ["Risk with no screening", percent(gain.baseline), span("baseline")],
        ["Risk with screening", percent(gain.risk), span("risk")],
        ["Absolute reduction", points(gain), span("absolute", " points")],
        ["Relative reduction", f"{max(gain.relative, 0):.1%}", span("relative")],
        ["Couples screened to avoid one case", couples(gain), f"{couples(best)} to {couples(worst)}"],
    ]
    return Table(columns=["Measure", "Estimate", "Over plausible inputs"], rows=rows, widths=[4, 2, 3])


def history_words(history: str) -> str:
    parts = []
    for relative, letters in parse_history(history).items():
        counts = [(letters.count(letter), word) for letter, word in (("A", "affected"), ("U", "unaffected"))]
        statuses = " and ".join(word if len(letters) == 1 else f"{n} {word}" for n, word in counts if n)
        parts.append(f"{relative.replace('_', ' ')}: {statuses}")
    return "; ".join(parts).capitalize() or "Not used"


def left_out(inputs: Inputs) -> list[str]:
    remarks = [messages.LEFT_OUT[name]() for name in inputs.left_out]
    if inputs.genes:
        remarks.append(messages.WITHOUT_VARIANT(genes=" or ".join(inputs.genes)))
    return [remark.text() for remark in remarks]


def _accuracy(inputs: Inputs) -> str:
    settings = inputs.settings
    if inputs.per_sd:
        origin = f"the odds ratio of {inputs.score}, {inputs.per_sd:.3g} per SD"
    else:
        origin = f"the disease's r² of {settings.disease.r2:g}"
    if inputs.score and not inputs.per_sd:
        origin += f" ({inputs.score} has no odds ratio of its own here)"
    ancestry = f"for ancestry like {settings.ancestry} ({ancestries()['source']})"
    if inputs.own_ancestry:
        ancestry = "in the parents' stated ancestry"
    return (
        f"r² {inputs.scenario.r2:.3g}, from {origin}, {ancestry}, with a within-family factor of "
        f"{settings.within_family:g}"
    )


def assumptions(inputs: Inputs) -> Facts:
    settings, scenario, disease = inputs.settings, inputs.scenario, inputs.settings.disease

    def marked(text: str, *fields: str) -> str:
        return text + " (from the case)" * any(field in inputs.from_case for field in fields)

    births = "every embryo would be born"
    if scenario.birth_model != "fixed":
        births = f"each is born with chance {scenario.live_birth_rate:.0%} ({scenario.birth_model}), given one birth"
    known = (("mother", scenario.mother_percentile), ("father", scenario.father_percentile))
    percentiles = ", ".join(f"{parent} {value:.3g}" for parent, value in known if value is not None)
    history = history_words(scenario.family_history)
    cut_off = f", top {100 * (scenario.excluded_fraction or 0):g}% of the population" * (
        scenario.strategy == "hre"
    )
    heritability = f"h² {disease.h2 or 'not given'}"
    return Facts(
        items=[
            (
                "Disease",
                f"Lifetime risk {percent(disease.prevalence)}, {heritability}",
            ),
            ("Source", disease.source or "Typed in"),
            ("Accuracy used", _accuracy(inputs)),
            ("Strategy", STRATEGIES[scenario.strategy] + cut_off),
            ("Embryos", f"{marked(str(scenario.embryos), 'embryos')}; {births}"),
            (
                "Parents' percentiles",
                marked(percentiles.capitalize() or "Not known", "mother_percentile", "father_percentile"),
            ),
            ("Family history", marked(history, "family_history")),
            (
                "Plausible inputs",
                f"Lifetime risk, r² and live-birth rate, each {settings.spread:.0%} lower or higher",
            ),
        ]
    )


def embryo_risks(inputs: Inputs, disclosure: Disclosure) -> list[Block]:
    risks = []
    for embryo in sorted(inputs.embryos, key=lambda embryo: embryo.place):
        risk = embryo.risk.disclosed(disclosure)
        if embryo.z is None:
            risk = AbsoluteRisk(reason="It has no percentile. Polygenic scores says why.")
        elif risk.total is None and not risk.reason:
            risk = AbsoluteRisk(
                reason="No risk is given: it needs the score's odds ratio, which validation measures."
            )
        risks.append((embryo.name, risk))
    source = (
        f"These are the risks that Polygenic scores gives with {inputs.score}, from each embryo's variant, its score "
        "and the family's history. A low risk never softens a PGT-M result."
    )
    return [*risk_table(risks, "Embryo"), Paragraph(text=source, tone="muted")]


def others_table(inputs: Inputs, result: Result) -> Table:
    main = inputs.settings.disease.name
    rows = [
        [
            other.name,
            percent(other.own.baseline),
            percent(other.own.risk),
            f"{other.correlation:+.2f}",
            percent(other.side.risk) if other.side else "Needs both heritabilities",
        ]
        for other in result.others
    ]
    return Table(
        columns=["Disease", "No screening", "Screening for it alone", "Correlation", f"Screening for {main}"],
        rows=rows,
        caption="Lifetime risks for a couple from the population. The genetic correlations are the user's own.",
    )


def icons(result: Result) -> Figure:
    return Figure(draw=f"{FIGURES}:draw_icons", data=result.gain, height=150)


def curves(result: Result) -> Figure:
    simulated = " Dots are from 50,000 simulated families." * bool(result.curves["r2"].dots_x)
    caption = (
        f"Relative reduction against each input, the others held. The line marks this calculation.{simulated}"
    )
    return Figure(draw=f"{FIGURES}:draw_curves", data=result.curves, height=220, caption=caption)


def liability(inputs: Inputs) -> Figure:
    return Figure(
        draw=f"{FIGURES}:draw_liability",
        data={"prevalence": inputs.scenario.prevalence, "r2": inputs.scenario.r2},
        height=210,
        caption="Liability at three scores. Those whose liability passes the threshold are affected.",
    )


def section(inputs: Inputs, result: Result, disclosure: Disclosure) -> Sequence[Block]:
    if not disclosure.allows(*(name for name in CONSENT_CLASSES if name not in inputs.left_out)):
        return [Paragraph(text=messages.NOT_DISCLOSED().text(), tone="caution")]
    blocks: list[Block] = [
        Paragraph(text=SOCIETIES, tone="caution"),
        Paragraph(text=headline(inputs, result)),
        *(Paragraph(text=text, tone="caution") for text in left_out(inputs)),
        icons(result),
        gains(result),
        curves(result),
    ]
    inputs = inputs.replace(embryos=[each for each in inputs.embryos if disclosure.covers(each.id)])
    if inputs.embryos:
        blocks += [Heading(text="Each embryo"), *embryo_risks(inputs, disclosure)]
    if result.others:
        blocks += [Heading(text="Other diseases"), others_table(inputs, result)]
    return [
        *blocks,
        *(Heading(text="What was assumed"), assumptions(inputs), liability(inputs)),
        *(Heading(text="Limitations"), Bullets(items=_LIMITS)),
    ]
