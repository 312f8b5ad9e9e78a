"""``embryogui demo``, where it opens no window."""

from __future__ import annotations

import argparse
import os
import tempfile
from pathlib import Path

from embryogui.analysis.contract import Output
from embryogui.analysis.registry import Registry
from embryogui.laboratory.commands import PASSPHRASE_VARIABLE
from embryogui.laboratory.demo import CODE, add_demo_run, analyse_demo, make_demo
from embryogui.laboratory.reports.exports import export_report
from embryogui.laboratory.verdict.overview import as_table
from embryogui.progress import Progress
from embryogui.report.blocks import Block, Paragraph


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--project", type=Path, metavar="FILE", help="keep the demo in this new project file")
    parser.add_argument(
        "--report", dest="out", type=Path, metavar="FILE.pdf", help="print it and open no window"
    )


def run(options: argparse.Namespace, progress: Progress) -> Output:
    with tempfile.TemporaryDirectory() as folder:
        path = options.project or Path(folder, "demo.embryo")
        workspace = make_demo(path, os.environ.get(PASSPHRASE_VARIABLE), Registry(), progress.part(0, 0.2))
        with workspace.project as project:
            analyse_demo(workspace, progress.part(0.2, 0.8))
            if options.project:
                add_demo_run(workspace, progress.part(0.8, 0.9))
            case = project.case(str(project.id_of(CODE)))
            overview = workspace.outgoing_overview(case)
            summary: list[Block] = [Paragraph(text=f"Simulated case {CODE}. {overview.answer()}")]
            summary.append(as_table(overview.columns()[:2]))
            if options.out:
                export_report(workspace, case.id, options.out, progress.part(0.9, 1))
                summary.append(Paragraph(text=f"Wrote {options.out}"))
    return Output("Demo", {"case": CODE, "project": options.project, "report": options.out}, summary)
