"""Reports as their signers see them. All of this runs on a worker."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from embryogui.laboratory.reports.case_report import CaseReport
from embryogui.laboratory.signatures import signing
from embryogui.laboratory.signatures.issues import Issue, Review, issues
from embryogui.laboratory.signatures.required import missing_records
from embryogui.laboratory.stages import cycle_stages
from embryogui.laboratory.workspace import Workspace
from embryogui.progress import Progress
from embryogui.report.document import Report, to_pictures


@dataclass(frozen=True)
class Preview:
    """``pages`` are PNGs, once it has been drawn. They stay bytes until the main thread shows them.

    ``issue`` is the signed version that says just this, and ``in_force`` the one that an export gives.
    """

    case_id: str
    cycle_id: str | None
    title: str
    checksum: str
    obstacle: str
    lacks_records: bool
    why_singly: str
    amends: bool
    review: Review | None
    issue: Issue | None
    in_force: Issue | None
    reviewers_ticks: dict[str, str]
    authorisers_ticks: dict[str, str]
    withheld: list[str]
    printed: Report
    pages: Sequence[bytes] = ()

    @classmethod
    def of(cls, report: CaseReport) -> Preview:
        return cls(
            case_id=report.case.id,
            cycle_id=report.cycle_id,
            title=f"{report.case.code}, {report.subject}",
            checksum=report.checksum,
            obstacle=signing.obstacle(report),
            lacks_records=bool(missing_records(report.case, report.cycle)) and not report.issue_in_force,
            why_singly=signing.why_signed_singly(report),
            amends=report.amends is not None,
            review=report.review,
            issue=report.issue,
            in_force=report.issue_in_force,
            reviewers_ticks=signing.to_tick(report, authorising=False),
            authorisers_ticks=signing.to_tick(report, authorising=True),
            withheld=report.overview.withheld,
            printed=report.printed(report.issue),
        )

    def drawn(self, progress: Progress) -> Preview:
        return replace(self, pages=to_pictures(self.printed, progress))

    def ticks(self, authorising: bool) -> dict[str, str]:
        return self.authorisers_ticks if authorising else self.reviewers_ticks


def preview(workspace: Workspace, case_id: str, cycle_id: str | None, progress: Progress) -> Preview:
    report = CaseReport(workspace, workspace.project.case(case_id), progress, cycle_id)
    return Preview.of(report).drawn(progress)


def awaiting_a_signature(
    workspace: Workspace, case_ids: Sequence[str], authorising: bool, progress: Progress
) -> list[Preview]:
    """The reports of these cases that this signer comes to next. None is drawn yet."""
    found, wanted = [], "to_authorise" if authorising else "to_review"
    for index, case_id in enumerate(case_ids):
        part = progress.part(index / len(case_ids), (index + 1) / len(case_ids))
        case = workspace.project.case(case_id)
        for cycle, stage in cycle_stages(
            workspace, workspace.verdicts(case), issues(workspace.project, case_id)
        ):
            if stage.state == wanted:
                found.append(Preview.of(CaseReport(workspace, case, part, cycle.id if cycle else None)))
    return found
