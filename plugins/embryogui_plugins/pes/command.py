"""``embryogui pes``."""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from embryogui.analysis.contract import Output
from embryogui.errors import InputError
from embryogui.progress import Progress
from embryogui.report.blocks import Paragraph, Table
from embryogui.tables import Limit, parse_number, read_table
from embryogui.tables import Table as Sheet
from embryogui_plugins.pes import report
from embryogui_plugins.pes.method.calculator import gain_of
from embryogui_plugins.pes.method.scenario import BIRTHS, STRATEGIES, Scenario

MAX_ROWS = 100_000
_WORDS: dict[str, dict[str, str]] = {
    "strategy": {
        **{short: short for short in STRATEGIES},
        **{name: short for short, name in STRATEGIES.items()},
        "Lowest-risk prioritization": "lrp",
    },
    "birth_model": {name: name for name in BIRTHS},
}
_HELP = {
    "strategy": "lrp (lowest-risk prioritisation, the default) or hre (high-risk exclusion)",
    "prevalence": "lifetime risk in the population, such as 0.05",
    "r2": "the share of liability that the score explains",
    "h2": "heritability of liability; needed with a family history",
    "embryos": "how many there are to choose from",
    "excluded_fraction": "for hre, the top share of the population's scores, such as 0.02",
    "birth_model": "fixed (the default), binomial or poisson",
    "live_birth_rate": "for binomial and poisson births",
    "mother_percentile": "of her score; 98 is a high risk",
    "father_percentile": "of his score",
    "family_history": "such as 'mother=A;father=U;sibling=AUU'",
}
_REQUIRED = ("prevalence", "r2", "embryos")
_ALIASES = {
    "prevalence": ("lifetime risk", "k"),
    "embryos": ("number of embryos", "n"),
    "h2": ("heritability",),
}


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--scenarios", type=Path, metavar="TABLE", help="one scenario a row, in columns named as below"
    )
    for name, text in _HELP.items():
        parser.add_argument(f"--{name.replace('_', '-')}", help=text)


def _number_style(name: str) -> dict[str, Any]:
    return {"whole": name == "embryos", "percent": name.endswith("percentile")}


def _problem(error: ValidationError) -> tuple[str, str]:
    first = error.errors()[0]
    words = "It is needed." if first["type"] == "missing" else first["msg"].removeprefix("Value error, ")
    return str(first["loc"][0]), words


def _from_table(table: Sheet) -> Iterator[Scenario]:
    if not 0 < len(table) <= MAX_ROWS:
        raise InputError(f"{table.name} must have from 1 to {MAX_ROWS:,} scenarios.")
    columns: dict[str, list[Any]] = {}
    for name in _HELP:
        column = (table.require if name in _REQUIRED else table.find)(name, *_ALIASES.get(name, ()))
        if name in _WORDS:
            columns[name] = table.choices(column, _WORDS[name])
        elif name == "family_history":
            columns[name] = table.parsed(column, str)
        else:
            columns[name] = [
                x if x == x else None for x in table.numbers(column, **_number_style(name)).tolist()
            ]
    for row, line in enumerate(table.lines):
        try:
            yield Scenario(
                **{name: values[row] for name, values in columns.items() if values[row] is not None}
            )
        except ValidationError as error:
            raise InputError(
                "{}, row {}, column “{}”: {}".format(table.name, line, *_problem(error))
            ) from None


def _from_options(given: dict[str, str]) -> Scenario:
    values: dict[str, Any] = {}
    for name, text in given.items():
        try:
            is_text = name in _WORDS or name == "family_history"
            values[name] = text.lower() if is_text else parse_number(text, **_number_style(name))
        except ValueError as error:
            raise InputError(f"--{name.replace('_', '-')}: “{text}” {error}.") from None
    try:
        return Scenario(**values)
    except ValidationError as error:
        name, words = _problem(error)
        raise InputError(f"--{name.replace('_', '-')}: {words}") from None


def _describe(scenario: Scenario) -> str:
    shown = {name: value for name, value in vars(scenario).items() if value not in (None, "", "fixed")}
    return ", ".join(f"{name.replace('_', ' ')} {value}" for name, value in shown.items()).removeprefix(
        "strategy "
    )


def run(options: argparse.Namespace, progress: Progress) -> Output:
    given = {name: text for name in _HELP if (text := getattr(options, name)) is not None}
    if options.scenarios and given:
        raise InputError("Give either --scenarios or one scenario's options, not both.")
    sheet = read_table(options.scenarios, _HELP, limit=Limit(20, MAX_ROWS)) if options.scenarios else None
    scenarios = list(_from_table(sheet)) if sheet is not None else [_from_options(given)]
    gains = []
    for index, scenario in enumerate(scenarios):
        progress.step(index / len(scenarios), "Calculating")
        gains.append(gain_of(scenario))
    table = Table(
        columns=[
            "No screening",
            "With screening",
            "Absolute reduction",
            "Relative",
            "Couples for one case",
            "Scenario",
        ],
        rows=[
            [
                *map(report.percent, (g.baseline, g.risk)),
                report.points(g),
                f"{max(g.relative, 0):.1%}",
                report.couples(g),
                _describe(s),
            ]
            for s, g in zip(scenarios, gains, strict=True)
        ],
    )
    rows = [
        {
            "baseline_risk": gain.baseline,
            "risk": gain.risk,
            "absolute_reduction": gain.absolute,
            "relative_reduction": gain.relative,
            "couples_needed": gain.couples,
        }
        for gain in gains
    ]
    return Output(
        "Polygenic embryo screening",
        {"rows": rows},
        [table, Paragraph(text=report.SOCIETIES, tone="caution")],
        not_used=None if sheet is None else lambda _: sheet.left_out,
    )
