"""``embryogui cases``."""

from __future__ import annotations

import argparse
from pathlib import Path

from embryogui.analysis.contract import Output
from embryogui.analysis.registry import Registry
from embryogui.laboratory.commands import open_to_read
from embryogui.laboratory.worklist import NAMES, Worklist
from embryogui.laboratory.workspace import Workspace
from embryogui.progress import Progress
from embryogui.report.blocks import Table


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", type=Path)
    parser.add_argument("--search", default="", help="words of an ID, a name, a condition or a tube ID")


def run(options: argparse.Namespace, progress: Progress) -> Output:
    with open_to_read(options.project) as project:
        worklist = Worklist(Workspace(project, Registry()))
        cases = worklist.all_checked(options.search, progress)
    return Output(
        "Cases",
        {
            "cases": [
                {"id": case.code, "state": case.state, "couple": case.couple, "conditions": case.conditions}
                for case in cases
            ]
        },
        [
            Table(
                columns=["Case", "State", "Couple", "Conditions"],
                rows=[[case.code, NAMES[case.state], case.couple, case.conditions] for case in cases],
            )
        ],
    )
