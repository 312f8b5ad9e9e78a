"""``embryogui new``."""

from __future__ import annotations

import argparse
import getpass
import os
from pathlib import Path

from embryogui.analysis.contract import Output
from embryogui.laboratory.commands import PASSPHRASE_VARIABLE, can_ask
from embryogui.progress import Progress
from embryogui.project.store import Project
from embryogui.project.upkeep import check_passphrase
from embryogui.report.blocks import Paragraph


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", type=Path, metavar="PROJECT")


def run(options: argparse.Namespace, progress: Progress) -> Output:
    path, passphrase = options.project, os.environ.get(PASSPHRASE_VARIABLE)
    if not passphrase and can_ask() and not path.exists():
        passphrase = getpass.getpass(f"Passphrase for {path.name}: ")
        check_passphrase(passphrase, getpass.getpass("The same again: "))
    Project.create(path, passphrase).close()
    words = f"Made {path}."
    if not passphrase:
        words += f" It is not encrypted, as {PASSPHRASE_VARIABLE} is not set."
    return Output(
        "New project", {"project": str(path), "encrypted": bool(passphrase)}, [Paragraph(text=words)]
    )
