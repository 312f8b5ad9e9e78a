"""``embryogui run``."""

from __future__ import annotations

import argparse
import datetime
from pathlib import Path

from embryogui.analysis.contract import Output
from embryogui.analysis.input_files import record_files
from embryogui.analysis.registry import Registry
from embryogui.analysis.runs import RunDetails
from embryogui.case.samples import DataFile
from embryogui.depth import COUNT_ROLES
from embryogui.errors import InputError
from embryogui.laboratory.commands import add_user_option, open_to_write
from embryogui.laboratory.runs.checking import Request
from embryogui.laboratory.runs.importing import Plan
from embryogui.laboratory.runs.page import run_page
from embryogui.laboratory.runs.sheet import COLUMNS, Sheet
from embryogui.laboratory.runs.upkeep import analyse_run
from embryogui.laboratory.workspace import Workspace
from embryogui.progress import Progress
from embryogui.project import runs
from embryogui.report.blocks import Block, Bullets, Paragraph
from embryogui.tables import UnclearColumns, column_option, parse_date


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", type=Path, metavar="PROJECT")
    parser.add_argument(
        "files", type=Path, nargs="+", metavar="FILE", help="tables of counts, or BAM or CRAM files"
    )
    parser.add_argument("--id", required=True, metavar="RUN")
    parser.add_argument("--sheet", type=Path, required=True, help="says which sample is which case's embryo")
    parser.add_argument("--date", type=_date, default=datetime.date.today(), help="by default today")
    parser.add_argument("--kit-lot", default="", metavar="LOT")
    parser.add_argument("--replace", action="store_true", help="put right the run that has this ID")
    column_option(parser, COLUMNS | COUNT_ROLES)
    add_user_option(parser)


def _date(text: str) -> datetime.date:
    try:
        return parse_date(text)
    except ValueError as problem:
        raise argparse.ArgumentTypeError(f"“{text}” {problem}") from None


def run(options: argparse.Namespace, progress: Progress) -> Output:
    registry = Registry()
    sheet = Sheet.read(options.sheet, dict(options.column))
    files, unread = _read_files(options, registry, progress.part(0, 0.2))
    details = RunDetails(code=options.id, date=options.date, kit_lot=options.kit_lot, build=options.build)
    with open_to_write(options.project, options.user) as project:
        workspace = Workspace(project, registry)
        replacing = runs.id_of(project.database, options.id) if options.replace else None
        plan = Plan(workspace, Request(details, files, sheet, replacing))
        imported = plan.carry_out(progress.part(0.2, 0.2))
        try:
            failures = analyse_run(workspace, imported.id, progress.part(0.2, 1))
        except InputError as error:
            raise InputError(
                f"The run {imported.code} was imported, but could not be analysed. {error}",
                "Then import it again with --replace.",
            ) from None
        settings = project.settings
        page = run_page(workspace, imported.id, settings.on_screen.replace(sex=settings.shows_sex))
    doubts = [doubt.message for doubt in page.doubts]
    notes = [
        *plan.cautions,
        *failures,
        *(f"{path.name} is of no known kind, and was left out." for path in unread),
    ]
    summary: list[Block] = [Paragraph(text=plan.summary)]
    summary += [Paragraph(text=doubt.text(), tone="caution") for doubt in doubts]
    summary += [table for table in (page.controls, page.samples) if table.rows]
    if notes:
        summary.append(Bullets(items=notes))
    answer = {
        "passed": not doubts,
        "doubts": [doubt.name for doubt in doubts],
        "cases": [case.code for case in plan.cases],
        "notes": [*(doubt.text() for doubt in doubts), *notes],
    }
    return Output(
        f"Run {imported.code}", answer, summary, lambda: [*summary, *page.figures], did_its_work=True
    )


def _read_files(
    options: argparse.Namespace, registry: Registry, progress: Progress
) -> tuple[list[DataFile], list[Path]]:
    """With those of no known kind, but for the sheet, which may lie in the same folder."""
    stated = {role: heading for role, heading in options.column if role in COUNT_ROLES}
    try:
        files, others = record_files(options.files, registry, (), progress)
    except UnclearColumns as question:
        files, others = record_files(
            options.files, registry, (), progress, {tuple(question.table.columns): stated}
        )
    return files, [path for path in others if not path.samefile(options.sheet)]
