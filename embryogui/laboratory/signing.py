"""From draft to signed report: a reviewer, then an authoriser, and versions that never change."""

from __future__ import annotations

import datetime
from collections.abc import Iterator, Mapping, Sequence

from embryogui.analysis.results import ResultRecord
from embryogui.case.case import Case
from embryogui.case.findings import CarrierFinding, PloidyFinding
from embryogui.errors import InputError
from embryogui.laboratory.case_report import CaseReport, collected
from embryogui.laboratory.workspace import Workspace
from embryogui.progress import Progress
from embryogui.project.signers import Signature, signature
from embryogui.project.store import Project
from embryogui.report.blocks import Block, Facts
from embryogui.report.document import Report, to_pdf, to_pdfs
from embryogui.values import Value


class Review(Value):
    """A reviewer's signature holds for the content with this checksum alone."""

    content: str
    reviewer: Signature
    amendment: str = ""


class Issue(Value):
    """A signed version. ``calls`` are the statuses that it reported, by embryo and test."""

    version: int
    review: Review
    authoriser: Signature
    calls: dict[str, str]


def issues(project: Project, case_id: str) -> list[Issue]:
    rows = project.database.rows("SELECT issue FROM reports WHERE case_id = ? ORDER BY version", case_id)
    return [Issue.model_validate_json(issue) for (issue,) in rows]


def issued_pdf(project: Project, case_id: str, version: int) -> bytes:
    pdf: bytes = project.database.value(
        "SELECT pdf FROM reports WHERE case_id=? AND version=?", case_id, version
    )
    return pdf


def review_of(project: Project, report: CaseReport) -> Review | None:
    """The reviewer's signature, unless the content has changed since."""
    stored = project.database.value("SELECT review FROM reviews WHERE case_id = ?", report.case.id)
    review = Review.model_validate_json(stored) if stored else None
    return review if review and review.content == report.checksum else None


def issue_of(project: Project, report: CaseReport) -> Issue | None:
    """The latest signed version, if it still says what a new report would."""
    latest = issues(project, report.case.id)[-1:]
    return latest[0] if latest and latest[0].review.content == report.checksum else None


def obstacle(project: Project, report: CaseReport) -> str:
    """Why this report cannot be signed, if it cannot."""
    if report.out_of_date:
        return f"Out of date: {', '.join(report.out_of_date)}. Run again before signing."
    if report.failed:
        return f"A section could not be made: {', '.join(report.failed)}."
    if any(report.overview.suitability(embryo).verdict == "pending" for embryo in report.case.embryos):
        return "An analysis has not been run yet. Use Run all before signing."
    if not project.records(report.case.id):
        return "The case has no results yet."
    if not report.settings.name or report.settings.residual_risk is None:
        return "Give the laboratory's name and its residual risk under Laboratory settings before signing."
    if signed := issue_of(project, report):
        return f"Nothing has changed since version {signed.version} was signed."
    return ""


def _ready(workspace: Workspace, case_id: str, seen: str, progress: Progress) -> CaseReport:
    report = CaseReport(workspace, workspace.project.case(case_id), progress)
    if problem := obstacle(workspace.project, report):
        raise InputError(problem)
    if report.checksum != seen:
        raise InputError("The report has changed since this preview. Read it again before signing.")
    return report


def review(
    workspace: Workspace,
    case_id: str,
    seen: str,
    name: str,
    password: str,
    amendment: str,
    progress: Progress,
) -> None:
    """Sign as reviewer. ``seen`` is the checksum of the content that the signer was shown."""
    project = workspace.project
    reviewer = signature(project, name, password)
    if issues(project, case_id) and not amendment.strip():
        raise InputError("A report was already issued for this case. Give the reason for the amendment.")
    _ready(workspace, case_id, seen, progress)
    signed = Review(content=seen, reviewer=reviewer, amendment=amendment.strip())
    with project.writing(
        f"{reviewer.name} signed the report as reviewer", case_id, signed.amendment
    ) as database:
        database.rows("INSERT OR REPLACE INTO reviews VALUES (?,?)", case_id, signed.model_dump_json())


def authorise(
    workspace: Workspace, case_id: str, seen: str, name: str, password: str, progress: Progress
) -> None:
    """Sign as authoriser, which issues, stores and locks this version."""
    project = workspace.project
    authoriser = signature(project, name, password)
    report = _ready(workspace, case_id, seen, progress.part(0, 0.3))
    if (reviewed := review_of(project, report)) is None:
        raise InputError("A reviewer must sign this report first.")
    if reviewed.reviewer.name == authoriser.name:
        raise InputError("The authoriser must be a different person from the reviewer.")
    version = len(issues(project, case_id)) + 1
    issue = Issue(
        version=version, review=reviewed, authoriser=authoriser, calls=calls(project.records(case_id))
    )
    progress.step(0.4, "Printing")
    pdf = to_pdf(as_report(report, reviewed, issue), progress)
    # The case may have been edited while the PDF was being drawn.
    _ready(workspace, case_id, seen, progress.part(0.8, 1))
    with project.writing(
        f"{authoriser.name} authorised version {version} of the report", case_id
    ) as database:
        database.rows("INSERT INTO reports VALUES (?,?,?,?)", case_id, version, issue.model_dump_json(), pdf)
        database.rows("DELETE FROM reviews WHERE case_id = ?", case_id)


def as_report(report: CaseReport, reviewed: Review | None, issue: Issue | None = None) -> Report:
    facts = [
        ("Reviewed by", reviewed.reviewer.label if reviewed else "Not signed"),
        ("Authorised by", issue.authoriser.label if issue else "Not signed"),
    ]
    if reviewed and reviewed.amendment:
        replaces = f"Replaces version {issue.version - 1}. " if issue else ""
        facts.append(("Amendment", replaces + reviewed.amendment))
    signatures: list[Block] = [Facts(items=facts)]
    date = f"Issued {issue.authoriser.at:%Y-%m-%d}" if issue else f"Draft of {datetime.date.today()}"
    return report.report(
        signatures,
        draft=issue is None,
        status=f"Signed, version {issue.version}" if issue else "Draft: not signed, not for clinical use",
        dates=f"Collected: {collected(report.case)}  ·  {date}",
    )


def current_pdfs(
    workspace: Workspace, case_ids: Sequence[str], progress: Progress
) -> Iterator[tuple[Case, bytes]]:
    """Each case's signed report where that still holds, and otherwise a draft."""
    project, batch = workspace.project, 10
    for start in range(0, len(case_ids), batch):
        progress.step(start / len(case_ids), "Printing")
        drafts = []
        for case_id in case_ids[start : start + batch]:
            report = CaseReport(workspace, project.case(case_id), progress.part(*[start / len(case_ids)] * 2))
            if signed := issue_of(project, report):
                yield report.case, issued_pdf(project, case_id, signed.version)
            else:
                drafts.append((report.case, as_report(report, review_of(project, report))))
        if drafts:
            pdfs = to_pdfs([draft for _, draft in drafts], progress)
            yield from zip((case for case, _ in drafts), pdfs, strict=True)


def calls(records: Mapping[str, ResultRecord]) -> dict[str, str]:
    return {
        f"{finding.subject} {finding.condition if isinstance(finding, CarrierFinding) else ''}": finding.status
        for record in records.values()
        for finding in record.findings
        if isinstance(finding, CarrierFinding | PloidyFinding)
    }


def alerts(project: Project, case: Case) -> list[str]:
    """Each issued call that a later run has changed."""
    signed = issues(project, case.id)[-1:]
    if not signed:
        return []
    now, found = calls(project.records(case.id)), []
    embryos = {embryo.id: embryo.name for embryo in case.embryos}
    tests = {condition.id: condition.label for condition in case.conditions} | {"": "chromosomes"}
    for call, status in signed[0].calls.items():
        embryo, test = call.split(" ")
        if (latest := now.get(call, "no longer called")) != status:
            what = f"{embryos.get(embryo, 'A removed embryo')}, {tests.get(test, 'a removed condition')}"
            change = f"issued as {status}, now {latest}".replace("_", " ")
            found.append(f"{what}: {change}.")
    return found
