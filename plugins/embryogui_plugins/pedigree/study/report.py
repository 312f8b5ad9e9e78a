"""What a simulation study found, in words, tables and figures."""

from __future__ import annotations

import math
from collections.abc import Sequence

from embryogui.report.blocks import Block, Bullets, Cell, Figure, Heading, Paragraph, Table
from embryogui_plugins.pedigree.method.simulation import SCENARIOS, STUDY
from embryogui_plugins.pedigree.study.design import LEVEL, POWER, SCENARIO_NAMES, Outcome, Scenario

_FIGURES = "embryogui_plugins.pedigree.figures.study"
TITLE = "Simulation study of the parent-of-origin effect"
_NONE = "–"


def title_of(outcome: Outcome) -> str:
    return f"{outcome.design.families:,} families, beta {outcome.design.beta:g}"


def _answer(outcome: Outcome) -> Paragraph:
    design = outcome.design
    some, every = (outcome.summary(scenario).power for scenario in ("S1", "S2"))
    found = f"found a true hazard ratio of {math.exp(design.beta):.2g}"
    if design.beta == 0:
        found = "claimed an effect where there is none"
    return Paragraph(
        text=f"Simulated studies of {design.families:,} families, with about {outcome.onsets:,.0f} affected people, "
        f"{found} in {some:.0%} of runs with some people tested, and in {every:.0%} with all tested.",
        tone="info",
    )


def _row(outcome: Outcome, scenario: Scenario) -> list[str | Cell]:
    found, detectable = outcome.summary(scenario), outcome.detectable_beta(scenario)
    runs = outcome.design.replicates
    return [
        SCENARIO_NAMES[scenario],
        f"{found.power:.0%}",
        _NONE if detectable is None else f"about {math.exp(detectable):.2g}",
        _NONE if found.mean is None else f"{found.mean:.3f} ± {found.mean_error:.3f}",
        _NONE if found.sd is None else f"{found.sd:.3f}",
        f"{found.coverage:.1%}",
        f"{found.identified:,} of {runs:,}",
    ]


def _table(outcome: Outcome) -> Table:
    columns = [
        "Testing",
        "Power",
        "Detectable ratio",
        "Mean beta ± SE",
        "SD",
        "Interval covers",
        "Identified",
    ]
    return Table(columns=columns, rows=[_row(outcome, scenario) for scenario in SCENARIO_NAMES])


def _assumptions(outcome: Outcome) -> list[str]:
    design, (affected, others) = outcome.design, SCENARIOS["S1"]
    return [
        f"Power is the share of studies with p below {LEVEL}. From {design.replicates:,} studies it is uncertain by up "
        f"to {1 / math.sqrt(design.replicates):.0%} either way.",
        f"The detectable hazard ratio is the one that would be found with {POWER:.0%} power, if the estimate were "
        "normal with the SD shown. The SD changes with the effect, so this is only a guide: simulate that "
        "ratio to see.",
        f"Some tested: {affected:.0%} of the affected and {others:.0%} of the rest. Tests err in "
        f"{STUDY.missed_carrier_rate:.1%}. Parent known: a plain Cox fit that is told who has the variant and "
        "from whom, which no real study can better.",
        "Each family is a couple, their two children, those children's partners and four grandchildren. The allele "
        f"frequency is {design.allele_frequency:g}, and families are not chosen for having a patient: compare "
        "with your own study by its number of affected people.",
        "The yearly hazard with a maternal variant is 0 to age 20, then 0.02, 0.10 from 40 and 0.05 from 60. "
        "Non-carriers are never affected. Everyone is last seen at an age between 15 and 80, all equally likely.",
    ]


def study_blocks(outcomes: Sequence[Outcome]) -> list[Block]:
    blocks: list[Block] = []
    for outcome in outcomes:
        blocks += [Heading(text=title_of(outcome)), _answer(outcome), _table(outcome)]
    data = {"outcomes": outcomes}
    violins = "Each shape is wide where many studies lie; its dot and bar are the mean and one SD either way."
    return [
        *blocks,
        Figure(
            draw=f"{_FIGURES}:estimates",
            data=data,
            height=280,
            caption=f"The estimates of beta in the simulated studies. {violins} The dashed line is the truth.",
        ),
        Figure(
            draw=f"{_FIGURES}:steps",
            data=data,
            height=220,
            caption=f"The steps of the accelerated EM algorithm until it converged. {violins}",
        ),
        Heading(text="What was assumed"),
        Bullets(items=_assumptions(outcomes[0])),
    ]
