"""The pedigree commands, and the options with which both read their file."""

from __future__ import annotations

import argparse
from pathlib import Path

from embryogui.errors import InputError
from embryogui.progress import Progress
from embryogui.tables import column_option
from embryogui_plugins.pedigree.files.cohort import Cohort
from embryogui_plugins.pedigree.files.reading import read_pedigree
from embryogui_plugins.pedigree.files.sheets import ROLES


def file_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", type=Path, help="a table, or a PED, CanRisk, BOADICEA, GEDCOM or Phenopacket file"
    )
    parser.add_argument("--family", action="append", metavar="ID", help="only this family; may be repeated")
    column_option(parser, ROLES)
    parser.add_argument(
        "--gene", default="", help="whose test results to read from a CanRisk or BOADICEA file"
    )


def read(options: argparse.Namespace, progress: Progress) -> Cohort:
    if options.out and options.out.resolve() == options.file.resolve():
        raise InputError(f"{options.out.name} is the file being read. Choose another name for --out.")
    cohort = read_pedigree(options.file, dict(options.column), options.gene, progress)
    return cohort.chosen(options.family) if options.family else cohort
