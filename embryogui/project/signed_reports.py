"""Where reviews and signed reports are kept. ``laboratory.signing`` says what they mean."""

from __future__ import annotations

from embryogui.project.store import Project


def stored_issues(project: Project, case_id: str) -> list[str]:
    """The JSON of each signed version, oldest first."""
    rows = project.database.rows("SELECT issue FROM reports WHERE case_id = ? ORDER BY version", case_id)
    return [issue for (issue,) in rows]


def issued_pdf(project: Project, case_id: str, version: int) -> bytes:
    sql = "SELECT pdf FROM reports WHERE case_id = ? AND version = ?"
    pdf: bytes = project.database.value(sql, case_id, version)
    return pdf


def stored_review(project: Project, case_id: str) -> str | None:
    review: str | None = project.database.value("SELECT review FROM reviews WHERE case_id = ?", case_id)
    return review


def save_review(project: Project, case_id: str, review: str, action: str, detail: str) -> None:
    with project.writing(action, case_id, detail) as database:
        database.rows("INSERT OR REPLACE INTO reviews VALUES (?,?)", case_id, review)


def save_issue(project: Project, case_id: str, version: int, issue: str, pdf: bytes, action: str) -> None:
    with project.writing(action, case_id) as database:
        database.rows("INSERT INTO reports VALUES (?,?,?,?)", case_id, version, issue, pdf)
        database.rows("DELETE FROM reviews WHERE case_id = ?", case_id)
