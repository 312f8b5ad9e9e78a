"""What leaves the laboratory, always under the couple's consent."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from embryogui.case.case import Case
from embryogui.case.embryos import Cycle
from embryogui.laboratory.reports.case_report import CaseReport
from embryogui.laboratory.signatures.issues import Issue, issues, reported_cycles
from embryogui.laboratory.workspace import Workspace
from embryogui.progress import Progress
from embryogui.project.signed_reports import issued_pdf
from embryogui.report.blocks import Table, as_cell
from embryogui.report.document import to_pdfs
from embryogui.saving import save_bytes
from embryogui.tables import write_table

# Reports that share one start of the printing process.
_PRINTED_TOGETHER = 20


def file_name(text: str) -> str:
    """A case ID as a file's name, which cannot lead out of its folder."""
    return re.sub(r"[^\w\- ]", "_", text).strip()[:100] or "case"


def current_pdfs(
    workspace: Workspace, wanted: Sequence[tuple[str, str | None]], progress: Progress
) -> Iterator[tuple[CaseReport, bytes]]:
    """For each case's and cycle's id, the signed report where that still holds, and otherwise a draft."""
    project = workspace.project
    for start in range(0, len(wanted), _PRINTED_TOGETHER):
        done = start / len(wanted)
        progress.step(done, "Printing")
        drafts = []
        for case_id, cycle_id in wanted[start : start + _PRINTED_TOGETHER]:
            report = CaseReport(workspace, project.case(case_id), progress.part(done, done), cycle_id)
            if signed := report.issue_in_force:
                yield report, issued_pdf(project, case_id, signed.number)
            else:
                drafts.append(report)
        if drafts:
            yield from zip(drafts, to_pdfs([draft.printed() for draft in drafts], progress), strict=True)


def export_report(
    workspace: Workspace, case_id: str, path: Path, progress: Progress, cycle_id: str | None = None
) -> Path:
    """By default, that of the latest cycle."""
    ((_, pdf),) = current_pdfs(workspace, [(case_id, cycle_id)], progress)
    save_bytes(path, pdf)
    return path


def export_reports(
    workspace: Workspace, case_ids: Sequence[str], folder: Path, progress: Progress
) -> list[Path]:
    """One PDF for each cycle of each case."""
    project = workspace.project
    wanted = [
        (case_id, cycle.id if cycle else None)
        for case_id in case_ids
        for cycle in reported_cycles(project.case(case_id), issues(project, case_id))
    ]
    return export_cycles(workspace, wanted, folder, progress)


def export_cycles(
    workspace: Workspace, wanted: Sequence[tuple[str, str | None]], folder: Path, progress: Progress
) -> list[Path]:
    """By case's and cycle's id. No file already there is replaced."""
    folder.mkdir(parents=True, exist_ok=True)
    written = []
    for report, pdf in current_pdfs(workspace, wanted, progress):
        name = file_name(report_name(report.case, report.cycle, report.issue_in_force))
        path, number = folder / f"{name}.pdf", 1
        while path.exists():
            number += 1
            path = folder / f"{name} ({number}).pdf"
        save_bytes(path, pdf)
        written.append(path)
    return written


def report_name(case: Case, cycle: Cycle | None, signed: Issue | None) -> str:
    """A draft's file is never named like a signed report's, even where a long name is cut."""
    name = f"{case.code} {cycle.name}" if cycle and len(case.cycles) > 1 else case.code
    return f"{name[:75]} signed version {signed.version}" if signed else f"{name[:75]} DRAFT"


def export_table(path: Path, table: Table) -> None:
    """A cell's second line follows its text in brackets."""
    cells = (map(as_cell, row) for row in table.rows)
    write_table(
        path, table.columns, ([c.text + f" ({c.detail})" * bool(c.detail) for c in row] for row in cells)
    )
