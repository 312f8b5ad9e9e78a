"""What the commands that take one family's genotypes and sample sheet have in common."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from embryogui.analysis.input_files import identify, markers_option
from embryogui.analysis.sample_sheet import SHEET_COLUMNS
from embryogui.case import DataFile, Message, having
from embryogui.formats import ARRAY_ROLES, MARKER_COLUMNS
from embryogui.tables import column_option


def family_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    files: dict[str, Any] = {"type": Path, "nargs": "+", "action": "extend", "metavar": "FILE"}
    add(
        "--genotypes",
        **files,
        required=True,
        help="VCF, BCF, BAM, CRAM, array exports or tables of STR alleles",
    )
    add("--samples", type=Path, required=True, metavar="SHEET", help="the sample sheet")
    markers_option(parser)
    column_option(parser, ARRAY_ROLES | SHEET_COLUMNS | MARKER_COLUMNS)
    add("--reference", default="", metavar="FASTA", help="the genome, for CRAM files")


def genotype_files(options: argparse.Namespace) -> list[DataFile]:
    return [identify(path, stated=dict(options.column)) for path in dict.fromkeys(options.genotypes)]


def warnings_json(said: Sequence[Message]) -> dict[str, list[str]]:
    """The names of an embryo's stops and doubts."""
    return {
        "flags": list(dict.fromkeys(each.name for each in having("stop", said))),
        "doubts": list(dict.fromkeys(each.name for each in having("doubt", said))),
    }


def notes_json(notes: Sequence[Message]) -> list[dict[str, str]]:
    return [{"name": each.name, "text": each.text(), "consequence": each.consequence} for each in notes]
