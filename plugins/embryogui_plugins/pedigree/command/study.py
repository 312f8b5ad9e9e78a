"""``embryogui pedigree study``."""

from __future__ import annotations

import argparse
from typing import Any

from embryogui.analysis.contract import Output
from embryogui.progress import Progress
from embryogui.tables import parse_number
from embryogui_plugins.pedigree.study.design import Design, Outcome, published_designs
from embryogui_plugins.pedigree.study.report import TITLE, study_blocks
from embryogui_plugins.pedigree.study.running import run_study


def number(text: str) -> float:
    return parse_number(text)


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "With neither --families nor --beta, it repeats the three cases of the published study."
    for name, field in Design.model_fields.items():
        parser.add_argument(
            f"--{name.replace('_', '-')}",
            type=int if field.annotation is int else number,
            metavar="N" if field.annotation is int else "X",
            help=f"{field.description} Default: {field.default:g}.",
        )


def _json(outcome: Outcome) -> dict[str, Any]:
    scenarios = {
        scenario: {
            **outcome.summary(scenario).model_dump(),
            "detectable_beta": outcome.detectable_beta(scenario),
            "estimates": [each.beta for each in estimates],
        }
        for scenario, estimates in outcome.estimates.items()
    }
    return {**outcome.design.model_dump(), "onsets": outcome.onsets, "scenarios": scenarios}


def run(options: argparse.Namespace, progress: Progress) -> Output:
    given = {name: value for name in Design.model_fields if (value := getattr(options, name)) is not None}
    designs = [Design(**given)] if given.keys() & {"families", "beta"} else published_designs(**given)
    outcomes = run_study(designs, progress)
    blocks = study_blocks(outcomes)
    return Output(TITLE, {"studies": [_json(each) for each in outcomes]}, blocks, lambda: blocks)
