"""``embryogui pedigree draw``."""

from __future__ import annotations

import argparse
from pathlib import Path

from embryogui.analysis.contract import Output
from embryogui.errors import InputError
from embryogui.progress import Progress
from embryogui.report.blocks import Paragraph
from embryogui_plugins.pedigree.command import file_arguments, read
from embryogui_plugins.pedigree.files.exporting import KINDS, export_families
from embryogui_plugins.pedigree.report import family_blocks


def arguments(parser: argparse.ArgumentParser) -> None:
    file_arguments(parser)
    parser.add_argument(
        "--out",
        type=Path,
        required=True,
        metavar="FILE.pdf",
        help="a page for each family; or .svg, .ped, .csv, .xlsx",
    )


def run(options: argparse.Namespace, progress: Progress) -> Output:
    if f"*{options.out.suffix.lower()})" not in KINDS:
        raise InputError(f"{options.out.name} must end in .pdf, .svg, .ped, .csv or .xlsx.")
    cohort = read(options, progress)
    lost = export_families(options.out, cohort.families, progress)
    warnings = [*cohort.notes, *cohort.conflicts(), *filter(None, [lost])]
    count = f"{len(cohort.families):,} {'family' if len(cohort.families) == 1 else 'families'}"

    return Output(
        "Pedigree",
        {
            "out": str(options.out),
            "families": list(cohort.families),
            "people": cohort.size,
            "warnings": warnings,
        },
        [
            Paragraph(text=text)
            for text in (f"Wrote {count} of {cohort.size:,} people to {options.out}.", *warnings)
        ],
        lambda: family_blocks(cohort.families),
    )
