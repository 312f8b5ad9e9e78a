"""``embryogui selfcheck``."""

from __future__ import annotations

import argparse

from embryogui.analysis.contract import Output
from embryogui.analysis.registry import Registry
from embryogui.laboratory.selfcheck import selfcheck
from embryogui.progress import Progress


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Exits with 1 if a check fails."


def run(options: argparse.Namespace, progress: Progress) -> Output:
    return selfcheck(Registry(), progress)
