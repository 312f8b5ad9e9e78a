"""From draft to signed report: a reviewer, then an authoriser, and versions that never change."""

from __future__ import annotations

import datetime
from collections.abc import Collection, Iterator, Sequence

from embryogui.case.case import Case
from embryogui.case.disclosure import Disclosure
from embryogui.case.messages import disclosed
from embryogui.case.tubes import names_in
from embryogui.errors import InputError
from embryogui.laboratory.alerts import Issued
from embryogui.laboratory.case_report import CaseReport, collected
from embryogui.laboratory.workspace import Workspace
from embryogui.progress import Progress
from embryogui.project import signed_reports
from embryogui.project.signers import Signature, signature
from embryogui.project.store import Project
from embryogui.report.blocks import Block, Facts
from embryogui.report.document import Report, to_pdf, to_pdfs
from embryogui.values import Value


class Review(Value):
    """A reviewer's signature holds for the content with this checksum alone.

    ``confirmed`` is what the reviewer ticked, as far as the report may print it.
    """

    content: str
    reviewer: Signature
    confirmed: tuple[str, ...] = ()
    amendment: str = ""


class Issue(Value):
    """A signed version."""

    version: int
    review: Review
    authoriser: Signature
    issued: Issued


def issues(project: Project, case_id: str) -> list[Issue]:
    return list(map(Issue.model_validate_json, signed_reports.stored_issues(project, case_id)))


def review_of(project: Project, report: CaseReport) -> Review | None:
    """The reviewer's signature, unless the content has changed since."""
    stored = signed_reports.stored_review(project, report.case.id)
    review = Review.model_validate_json(stored) if stored else None
    return review if review and review.content == report.checksum else None


def issue_of(project: Project, report: CaseReport) -> Issue | None:
    """The latest signed version, if it still says what a new report would."""
    latest = latest_issue(project, report.case.id)
    return latest if latest and latest.review.content == report.checksum else None


def obstacle(project: Project, report: CaseReport) -> str:
    """Why this report cannot be signed, if it cannot."""
    verdicts = report.verdicts
    for standing in verdicts.standings.values():
        if standing.broken and standing.gives_grounds:
            return f"{standing.title} cannot run. {standing.obstacle}"
    if report.out_of_date:
        return f"Out of date: {', '.join(report.out_of_date)}. Run again before signing."
    if report.failed:
        return f"A section could not be made: {', '.join(report.failed)}."
    if any(standing.awaited and standing.gives_grounds for standing in verdicts.standings.values()):
        return "An analysis has not been run yet. Use Run all before signing."
    for embryo in report.case.embryos:
        if (found := verdicts.of(embryo)).verdict == "pending":
            return f"{embryo.name} has no decision yet. {'. '.join(found.explained(Disclosure()))}."
    if count := len(verdicts.open_doubts):
        waiting = "A doubt awaits" if count == 1 else f"{count} doubts await"
        return f"{waiting} an answer, in the Overview tab."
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
    ticked: Collection[str] = (),
) -> None:
    """Sign as reviewer. ``seen`` is the checksum of the content that the signer was shown, and ``ticked`` has the
    ids of the confirmations that they gave."""
    project = workspace.project
    reviewer = signature(project, name, password, "reviewer")
    if issues(project, case_id) and not amendment.strip():
        raise InputError("A report was already issued for this case. Give the reason for the amendment.")
    report = _ready(workspace, case_id, seen, progress)
    names, disclosure = names_in(report.case), report.overview.disclosure
    asked = [each.message for each in report.verdicts.confirmations]
    for each in report.verdicts.confirmations:
        if each.id not in ticked:
            raise InputError(f"Check this and tick it, or do not sign: {each.message.text(names=names)}")
    printed = tuple(message.text(disclosure, names) for message in disclosed(asked, disclosure))
    signed = Review(content=seen, reviewer=reviewer, confirmed=printed, amendment=amendment.strip())
    detail = " ".join([signed.amendment, *(f"Confirmed: {message.text(names=names)}" for message in asked)])
    action = f"{reviewer.name} signed the report as reviewer"
    signed_reports.save_review(project, case_id, signed.model_dump_json(), action, detail.strip())


def authorise(
    workspace: Workspace, case_id: str, seen: str, name: str, password: str, progress: Progress
) -> None:
    """Sign as authoriser, which issues, stores and locks this version."""
    project = workspace.project
    authoriser = signature(project, name, password, "authoriser")
    report = _ready(workspace, case_id, seen, progress.part(0, 0.3))
    if (reviewed := review_of(project, report)) is None:
        raise InputError("A reviewer must sign this report first.")
    if reviewed.reviewer.name == authoriser.name:
        raise InputError("The authoriser must be a different person from the reviewer.")
    version = len(issues(project, case_id)) + 1
    issue = Issue(version=version, review=reviewed, authoriser=authoriser, issued=Issued.of(report.verdicts))
    progress.step(0.4, "Printing")
    pdf = to_pdf(as_report(report, reviewed, issue), progress)
    # The case may have been edited while the PDF was being drawn.
    _ready(workspace, case_id, seen, progress.part(0.8, 1))
    action = f"{authoriser.name} authorised version {version} of the report"
    signed_reports.save_issue(project, case_id, version, issue.model_dump_json(), pdf, action)


def as_report(report: CaseReport, reviewed: Review | None, issue: Issue | None = None) -> Report:
    facts = [
        ("Reviewed by", reviewed.reviewer.label if reviewed else "Not signed"),
        ("Authorised by", issue.authoriser.label if issue else "Not signed"),
    ]
    if reviewed and reviewed.confirmed:
        facts.insert(1, ("The reviewer confirmed", "\n".join(reviewed.confirmed)))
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
                yield report.case, signed_reports.issued_pdf(project, case_id, signed.version)
            else:
                drafts.append((report.case, as_report(report, review_of(project, report))))
        if drafts:
            pdfs = to_pdfs([draft for _, draft in drafts], progress)
            yield from zip((case for case, _ in drafts), pdfs, strict=True)


def latest_issue(project: Project, case_id: str) -> Issue | None:
    stored = signed_reports.stored_issues(project, case_id)
    return Issue.model_validate_json(stored[-1]) if stored else None
