"""What the commands that take one family's genotypes and sample sheet have in common."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from embryogui.analysis.input_files import identify, markers_option
from embryogui.analysis.sample_sheet import SHEET_COLUMNS
from embryogui.case import Case, DataFile, Message, having
from embryogui.case.guessing import guess_role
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
    add("--reference", default="", metavar="FASTA", help="the genome, for CRAM files and for indels")


def genotype_files(options: argparse.Namespace) -> list[DataFile]:
    return [identify(path, stated=dict(options.column)) for path in dict.fromkeys(options.genotypes)]


def warnings_json(said: Sequence[Message]) -> dict[str, list[str]]:
    """The names of an embryo's stops and doubts."""
    return {
        "flags": list(dict.fromkeys(each.name for each in having("stop", said))),
        "doubts": list(dict.fromkeys(each.name for each in having("doubt", said))),
    }


def forgotten_embryos(files: Sequence[DataFile], case: Case, **no_result: Any) -> dict[str, Any]:
    """Where a sheet lists no embryo, the samples that are named like one, each with ``no_result`` and its reason.

    A script would otherwise get no embryos and no cause. Beside a sheet that lists some, the rest may be another
    couple's, and are only counted.
    """
    if case.embryos:
        return {}
    listed = {sample.name for sample in case.samples}
    names = [name for file in files for name in file.samples if name not in listed]
    entry = no_result | {"risk": None, "flags": ["not_in_sheet"], "doubts": []}
    return {name: entry for name in names if guess_role(name) == "embryo"}


def notes_json(notes: Sequence[Message]) -> list[dict[str, str]]:
    return [{"name": each.name, "text": each.text(), "consequence": each.consequence} for each in notes]
