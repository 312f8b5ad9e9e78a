"""``embryogui report``."""

from __future__ import annotations

import argparse
from pathlib import Path

from embryogui.analysis.contract import Output
from embryogui.analysis.registry import Registry
from embryogui.errors import InputError
from embryogui.laboratory.commands import case_called, open_to_read
from embryogui.laboratory.reports.exports import export_report, export_reports
from embryogui.laboratory.signatures.issues import cycle_called
from embryogui.laboratory.workspace import Workspace
from embryogui.progress import Progress
from embryogui.report.blocks import Bullets


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", type=Path)
    which = parser.add_mutually_exclusive_group(required=True)
    which.add_argument("--case", metavar="ID")
    which.add_argument("--all", action="store_true", help="every case, into the folder given as --out")
    parser.add_argument("--cycle", metavar="NAME", help="of --case; by default its latest with embryos")
    parser.add_argument("--out", "--report", type=Path, required=True, metavar="FILE.pdf")


def run(options: argparse.Namespace, progress: Progress) -> Output:
    with open_to_read(options.project) as project:
        workspace = Workspace(project, Registry())
        if options.all and options.cycle:
            raise InputError("--cycle goes with --case. --all writes every cycle's report.")
        if options.all:
            written = export_reports(workspace, [case.id for case in project.cases()], options.out, progress)
        else:
            case = case_called(project, options.case)
            cycle_id = cycle_called(case, options.cycle).id if options.cycle else None
            written = [export_report(workspace, case.id, options.out, progress, cycle_id)]
    paths = list(map(str, written))
    return Output("Reports", {"reports": paths}, [Bullets(items=[f"Wrote {path}" for path in paths])])
