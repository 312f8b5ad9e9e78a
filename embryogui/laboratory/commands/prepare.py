"""``embryogui prepare``, which the installer and start.py run."""

from __future__ import annotations

import argparse

from embryogui.analysis.contract import Output
from embryogui.kernels import compile_all
from embryogui.progress import Progress
from embryogui.report.blocks import Paragraph


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "It takes about a minute, once. Without it, each analysis compiles its part when it first runs."
    )


def run(options: argparse.Namespace, progress: Progress) -> Output:
    count = compile_all(progress)
    return Output("Preparation", {"compiled": count}, [Paragraph(text="The numerical code is compiled.")])
