"""``embryogui overview``. Like every export, it follows the couple's consent."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import Any

from embryogui.analysis.contract import Output
from embryogui.analysis.registry import Registry
from embryogui.case.embryos import Embryo
from embryogui.laboratory.commands import case_called, open_to_read
from embryogui.laboratory.reports.decisions import decisions
from embryogui.laboratory.signatures.issues import cycle_called
from embryogui.laboratory.verdict.overview import Overview, as_table
from embryogui.laboratory.workspace import Workspace
from embryogui.progress import Progress
from embryogui.report.blocks import Block, Paragraph


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", type=Path)
    parser.add_argument("--case", metavar="ID", required=True)
    parser.add_argument("--cycle", metavar="NAME", help="only this cycle's embryos; by default all")


def run(options: argparse.Namespace, progress: Progress) -> Output:
    with open_to_read(options.project) as project:
        workspace, case = Workspace(project, Registry()), case_called(project, options.case)
        workspace.check_files(case, progress)
        verdicts = workspace.verdicts(case)
    disclosure = verdicts.settings.for_couple(case.consent)
    if options.cycle:
        own = cycle_called(case, options.cycle).embryos
        disclosure = disclosure.replace(other_embryos=[each.id for each in case.embryos if each not in own])
    overview = Overview(verdicts, disclosure)
    summary: list[Block] = [
        Paragraph(text=overview.answer()),
        as_table(overview.columns(), overview.rules(workspace.registry)),
        *decisions(overview, workspace.registry),
    ]
    embryos = {embryo.name: _as_json(overview, embryo) for embryo in overview.embryos}
    return Output(f"Case {case.code}", {"embryos": embryos}, summary)


def _as_json(overview: Overview, embryo: Embryo) -> dict[str, Any]:
    found = overview.verdicts.of(embryo)
    return {
        "verdict": found.verdict,
        "grounds": found.explained(overview.disclosure),
        "rank": overview.rank(embryo),
        "cycle": overview.case.cycle_of(embryo.id).name,
        "grade": embryo.grade,
        "day": embryo.day,
    }
