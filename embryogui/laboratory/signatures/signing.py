"""From draft to signed report: a reviewer, then an authoriser, and versions that never change."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from embryogui.case.disclosure import Disclosure
from embryogui.case.messages import disclosed
from embryogui.case.tubes import names_in
from embryogui.case.typed_words import TypedWords
from embryogui.errors import InputError
from embryogui.genome.naming import disagreement
from embryogui.laboratory.reports.case_report import CaseReport
from embryogui.laboratory.signatures.alerts import Issued
from embryogui.laboratory.signatures.issues import Issue, Review
from embryogui.laboratory.signatures.required import missing_records
from embryogui.laboratory.workspace import Workspace
from embryogui.progress import Progress
from embryogui.project import signed_reports
from embryogui.project.sharing.signers import Signature, signature
from embryogui.report.document import to_pdfs

_CHANGED = "The report of case {code} has changed since it was opened. Read it again before signing."


class Seen(NamedTuple):
    """One report as its signer read it: ``checksum`` is that of its content, and ``ticked`` has the ids of what they
    ticked. ``amendment`` is a reviewer's reason for one."""

    case_id: str
    cycle_id: str | None
    checksum: str
    ticked: Collection[str] = ()
    amendment: TypedWords = TypedWords()


def obstacle(report: CaseReport) -> str:
    """Why this report cannot be signed, if it cannot."""
    for condition in report.case.conditions:
        if problem := disagreement(condition, report.case.build):
            return problem
    if problem := _unfinished(report):
        return problem
    if not report.settings.name or report.settings.residual_risk is None:
        return "Give the laboratory's name and its residual risk under Laboratory settings before signing."
    if signed := report.issue:
        return f"Nothing has changed since version {signed.version} was signed."
    if missing := missing_records(report.case, report.cycle):
        return f"The report must record {'; '.join(missing)}."
    return ""


def _unfinished(report: CaseReport) -> str:
    verdicts = report.verdicts
    for standing in verdicts.standings.values():
        if standing.broken and standing.needed:
            return f"{standing.title} cannot run. {standing.obstacle}"
    if report.out_of_date:
        return f"Out of date: {', '.join(report.out_of_date)}. Run again before signing."
    if report.failed:
        return f"A section could not be made: {', '.join(report.failed)}."
    if any(standing.awaited and standing.needed for standing in verdicts.standings.values()):
        return "An analysis has not been run yet. Use Run all before signing."
    for embryo in report.overview.embryos:
        if (found := verdicts.of(embryo)).verdict == "pending":
            return f"{embryo.name} has no decision yet. {'. '.join(found.explained(Disclosure()))}."
        if any(ruling.lapsed for ruling in verdicts.rulings_on(embryo.id)):
            return f"{embryo.name} was overruled on earlier data. Decide again, in the Review tab."
    if count := len(report.overview.open_doubts):
        waiting = "A doubt awaits" if count == 1 else f"{count} doubts await"
        return f"{waiting} an answer, in the Overview tab."
    if not any(standing.record for standing in verdicts.standings.values()):
        return "The case has no results yet."
    return ""


def to_tick(report: CaseReport, authorising: bool) -> dict[str, str]:
    """What this signer must tick, in words, by id. Both agree to each improvement, so that two people always have."""
    names = names_in(report.case)
    ticks = (
        {}
        if authorising
        else {each.id: each.message.text(names=names) for each in report.overview.confirmations}
    )
    for improvement, embryos in report.overview.improvements.items():
        ticks[improvement.id] = f"{improvement.words} (for {', '.join(embryo.name for embryo in embryos)})"
    return ticks


def why_signed_singly(report: CaseReport) -> str:
    """Empty for a report that may be signed along with others."""
    if report.amends:
        return "It is an amendment."
    return "A person's decision makes a verdict better." if report.overview.improvements else ""


def review(workspace: Workspace, seen: Sequence[Seen], name: str, password: str, progress: Progress) -> None:
    """Sign as reviewer: all of these reports, or none."""
    project = workspace.project
    reviewer = signature(project, name, password, "reviewer")
    reports = _ready(workspace, seen, False, progress)
    reviews = [_review_of(report, each, reviewer) for report, each in zip(reports, seen, strict=True)]
    with project.attendance.acting_as(reviewer.name), project.together():
        for report, signed in zip(reports, reviews, strict=True):
            _check_unchanged(report)
            action = f"{reviewer.name} signed the report of {report.subject} as reviewer"
            detail = " ".join([signed.amendment, *_ticked_words(report, False)]).strip()
            signed_reports.save_review(
                project, report.case.id, report.cycle_id, signed.model_dump_json(), action, detail
            )


def _review_of(report: CaseReport, seen: Seen, reviewer: Signature) -> Review:
    overview, amendment = report.overview, seen.amendment.text.strip()
    if report.amends and not amendment:
        raise InputError(
            f"A report was already issued for {report.subject}. Give the reason for the amendment."
        )
    asked = disclosed((each.message for each in overview.confirmations), overview.disclosure)
    return Review(
        content=seen.checksum,
        reviewer=reviewer,
        confirmed=tuple(message.text(overview.disclosure, names_in(report.case)) for message in asked),
        amendment=amendment if report.amends else "",
        amendment_withheld=not overview.may_print(seen.amendment),
        changes=tuple(report.changes),
    )


def authorise(
    workspace: Workspace, seen: Sequence[Seen], name: str, password: str, progress: Progress
) -> None:
    """Sign as authoriser, which issues, stores and locks these versions: all of them, or none."""
    project = workspace.project
    authoriser = signature(project, name, password, "authoriser")
    reports = _ready(workspace, seen, True, progress.part(0, 0.3))
    made = [_issue_of(report, authoriser) for report in reports]
    progress.step(0.4, "Printing")
    pdfs = to_pdfs([report.printed(issue) for report, issue in zip(reports, made, strict=True)], progress)
    with project.attendance.acting_as(authoriser.name), project.together():
        # A case may have been edited while the PDFs were being drawn.
        for report in reports:
            _check_unchanged(report)
        for report, issue, pdf in zip(reports, made, pdfs, strict=True):
            number = len(signed_reports.stored_issues(project, report.case.id)) + 1
            action = f"{authoriser.name} authorised version {issue.version} of the report of {report.subject}"
            signed_reports.save_issue(
                project,
                report.case.id,
                report.cycle_id,
                issue.replace(number=number).model_dump_json(),
                pdf,
                action,
                " ".join(_ticked_words(report, True)),
            )


def _issue_of(report: CaseReport, authoriser: Signature) -> Issue:
    """Its number is set as it is saved."""
    if (reviewed := report.review) is None:
        raise InputError(f"A reviewer must sign the report of case {report.case.code} first.")
    if reviewed.reviewer.name == authoriser.name:
        raise InputError(f"The authoriser must be a different person from the reviewer, {authoriser.name}.")
    return Issue(
        number=0,
        version=report.amends.version + 1 if report.amends else 1,
        cycles=(report.cycle.id,) if report.cycle else (),
        review=reviewed,
        authoriser=authoriser,
        issued=Issued.of(report.overview),
        agreed=tuple(improvement.id for improvement in report.overview.improvements),
        verdicts={embryo.id: report.verdicts.of(embryo).verdict for embryo in report.overview.embryos},
    )


def _ready(
    workspace: Workspace, seen: Sequence[Seen], authorising: bool, progress: Progress
) -> list[CaseReport]:
    reports = []
    for index, each in enumerate(seen):
        case = workspace.project.case(each.case_id)
        report = CaseReport(
            workspace, case, progress.part(index / len(seen), (index + 1) / len(seen)), each.cycle_id
        )
        if problem := obstacle(report):
            raise InputError(f"Case {case.code}: {problem}")
        if report.checksum != each.checksum:
            raise InputError(_CHANGED.format(code=case.code))
        if len(seen) > 1 and (why := why_signed_singly(report)):
            raise InputError(f"The report of case {case.code} must be signed by itself. {why}")
        for identity, words in to_tick(report, authorising).items():
            if identity not in each.ticked:
                raise InputError(f"Case {case.code}: check this and tick it, or do not sign. {words}")
        reports.append(report)
    return reports


def _check_unchanged(report: CaseReport) -> None:
    """Within the transaction that saves the signature."""
    if not report.is_current():
        raise InputError(_CHANGED.format(code=report.case.code))


def _ticked_words(report: CaseReport, authorising: bool) -> list[str]:
    return [f"Confirmed: {words}" for words in to_tick(report, authorising).values()]
