"""``embryogui concordance``."""

from __future__ import annotations

import argparse
from pathlib import Path

from embryogui import __version__
from embryogui.analysis.contract import Output
from embryogui.analysis.registry import Registry
from embryogui.laboratory.commands import open_to_read
from embryogui.laboratory.concordance import TITLE, rerun_known
from embryogui.laboratory.workspace import Workspace
from embryogui.progress import Progress


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", type=Path, metavar="PROJECT")


def run(options: argparse.Namespace, progress: Progress) -> Output:
    with open_to_read(options.project) as project:
        found = rerun_known(Workspace(project, Registry()), progress)
    answer = {
        "passed": found.passed,
        "version": __version__,
        "settings_version": found.settings.version,
        "results": [each._asdict() for each in found.comparisons],
    }
    return Output(TITLE, answer, found.blocks())
