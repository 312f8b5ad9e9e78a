"""Where reviews and signed reports are kept. ``laboratory.signatures`` says what they mean.

A review is a cycle's, or with no cycle the work-up's.
"""

from __future__ import annotations

from typing import Any

from embryogui.project.store import Project


def stored_issues(project: Project, case_id: str) -> list[str]:
    """The JSON of each signed report, oldest first."""
    rows = project.database.rows("SELECT issue FROM reports WHERE case_id = ? ORDER BY number", case_id)
    return [issue for (issue,) in rows]


def issued_pdf(project: Project, case_id: str, number: int) -> bytes:
    sql = "SELECT pdf FROM reports WHERE case_id = ? AND number = ?"
    pdf: bytes = project.database.value(sql, case_id, number)
    return pdf


def agreed_improvements(project: Project, case_id: str) -> set[str]:
    sql = "SELECT value FROM reports, json_each(issue, '$.agreed') WHERE case_id = ?"
    return {identity for (identity,) in project.database.rows(sql, case_id)}


def issued_verdicts(project: Project, case_id: str) -> dict[str, Any]:
    """Each embryo's latest, by its id."""
    sql = "SELECT key, value FROM reports, json_each(issue, '$.verdicts') WHERE case_id = ? ORDER BY number"
    return dict(project.database.rows(sql, case_id))


def stored_review(project: Project, case_id: str, cycle_id: str | None) -> str | None:
    sql = "SELECT review FROM reviews WHERE case_id = ? AND cycle = ?"
    review: str | None = project.database.value(sql, case_id, cycle_id or "")
    return review


def save_review(
    project: Project, case_id: str, cycle_id: str | None, review: str, action: str, detail: str
) -> None:
    with project.writing(action, case_id, detail) as database:
        database.rows("INSERT OR REPLACE INTO reviews VALUES (?,?,?)", case_id, cycle_id or "", review)


def save_issue(
    project: Project, case_id: str, cycle_id: str | None, issue: str, pdf: bytes, action: str, detail: str
) -> None:
    with project.writing(action, case_id, detail) as database:
        database.rows("INSERT INTO reports VALUES (?1, ?2 ->> 'number', ?2, ?3)", case_id, issue, pdf)
        database.rows("DELETE FROM reviews WHERE case_id = ? AND cycle = ?", case_id, cycle_id or "")
