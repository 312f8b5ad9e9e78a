"""``embryogui cases``."""

from __future__ import annotations

import argparse
from pathlib import Path

from embryogui.analysis.contract import Output
from embryogui.laboratory.commands import open_to_read
from embryogui.progress import Progress
from embryogui.report.blocks import Table


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", type=Path)
    parser.add_argument("--search", default="", help="words of an ID, a name, a condition or a tube ID")


def run(options: argparse.Namespace, progress: Progress) -> Output:
    with open_to_read(options.project) as project:
        cases = project.cases(options.search)
    return Output(
        "Cases",
        {
            "cases": [
                {"id": case.code, "couple": case.couple, "conditions": case.conditions} for case in cases
            ]
        },
        [Table(columns=["Case", "Couple", "Conditions"], rows=[case[1:] for case in cases])],
    )
