"""What leaves the laboratory, always under the couple's consent."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from embryogui.laboratory.signing import current_pdfs
from embryogui.laboratory.workspace import Workspace
from embryogui.progress import Progress
from embryogui.report.blocks import Table, as_cell
from embryogui.saving import save_bytes
from embryogui.tables import write_table


def file_name(text: str) -> str:
    """A case ID as a file's name, which cannot lead out of its folder."""
    return re.sub(r"[^\w\- ]", "_", text).strip()[:100] or "case"


def export_report(workspace: Workspace, case_id: str, path: Path, progress: Progress) -> Path:
    ((_, pdf),) = current_pdfs(workspace, [case_id], progress)
    save_bytes(path, pdf)
    return path


def export_reports(
    workspace: Workspace, case_ids: Sequence[str], folder: Path, progress: Progress
) -> list[Path]:
    """One PDF for each case. No file already there is replaced."""
    folder.mkdir(parents=True, exist_ok=True)
    written = []
    for case, pdf in current_pdfs(workspace, case_ids, progress):
        path, number = folder / f"{file_name(case.code)}.pdf", 1
        while path.exists():
            number += 1
            path = folder / f"{file_name(case.code)} ({number}).pdf"
        save_bytes(path, pdf)
        written.append(path)
    return written


def export_table(path: Path, table: Table) -> None:
    """A cell's second line follows its text in brackets."""
    cells = (map(as_cell, row) for row in table.rows)
    write_table(
        path, table.columns, ([c.text + f" ({c.detail})" * bool(c.detail) for c in row] for row in cells)
    )
