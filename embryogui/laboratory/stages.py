"""How far the laboratory's work on a case has come, for the worklist."""

from __future__ import annotations

from typing import Literal, NamedTuple

from embryogui.case.case import Case
from embryogui.case.embryos import Cycle
from embryogui.errors import InputError
from embryogui.laboratory.reports.case_report import CaseReport
from embryogui.laboratory.signatures import issues
from embryogui.laboratory.verdict.verdicts import Verdicts
from embryogui.laboratory.workspace import Workspace
from embryogui.progress import Progress
from embryogui.project.signed_reports import stored_review

State = Literal["alert", "to_analyse", "to_review", "to_authorise", "waiting_for_data", "issued"]

# The most pressing first.
STATE_NAMES: dict[State, str] = {
    "alert": "Alert",
    "to_analyse": "To analyse",
    "to_review": "To review",
    "to_authorise": "To authorise",
    "waiting_for_data": "Waiting for data",
    "issued": "Issued",
}


class Stage(NamedTuple):
    """``detail`` is for the laboratory's own screen."""

    state: State
    detail: str = ""


def stage_of(workspace: Workspace, case: Case) -> Stage:
    """That of its most pressing cycle."""
    verdicts, signed = workspace.verdicts(case), issues.issues(workspace.project, case.id)
    if changes := issues.alerts(verdicts, signed):
        return Stage("alert", changes[0].text)
    stages = [stage for _, stage in cycle_stages(workspace, verdicts, signed)]
    if signed and not case.cycles[-1].embryos and len(case.cycles) > 1:
        stages.append(Stage("waiting_for_data", f"{case.cycles[-1].name} has no embryos yet."))
    return min(stages, key=lambda stage: list(STATE_NAMES).index(stage.state))


def cycle_stages(
    workspace: Workspace, verdicts: Verdicts, signed: list[issues.Issue]
) -> list[tuple[Cycle | None, Stage]]:
    """Alerts aside."""
    cycles = issues.reported_cycles(verdicts.case, signed)
    return [(cycle, _of_cycle(workspace, verdicts, cycle, signed)) for cycle in cycles]


def _of_cycle(
    workspace: Workspace, verdicts: Verdicts, cycle: Cycle | None, signed: list[issues.Issue]
) -> Stage:
    issue = issues.latest_of(cycle, signed)
    if reviewer := _reviewer(workspace, verdicts.case, cycle):
        return Stage("to_authorise", f"Reviewed by {reviewer}.")
    embryos = cycle.embryos if cycle else ()
    unsigned = any(map(verdicts.awaits_agreement, embryos))
    if issue and not unsigned and not issue.issued.lacks_data_of(verdicts.case, cycle):
        return Stage("issued", issues.other_evidence(verdicts, signed))
    standings = verdicts.standings.values()
    if awaited := [each.title for each in standings if each.awaited and each.needed]:
        return Stage("to_analyse", ", ".join(awaited))
    tested = any(verdicts.findings_of(embryo.id) for embryo in embryos)
    if not (tested if cycle else any(each.record and each.needed for each in standings)):
        return Stage("waiting_for_data")
    if undecided := [
        embryo.name for embryo in embryos if verdicts.once_signed().of(embryo).verdict == "review"
    ]:
        return Stage("to_review", f"Embryos to decide on: {', '.join(undecided)}.")
    return Stage("to_review")


def _reviewer(workspace: Workspace, case: Case, cycle: Cycle | None) -> str:
    """Who has reviewed the report as it now is. Only a case that has a review stored needs its report made."""
    cycle_id = cycle.id if cycle else None
    if not stored_review(workspace.project, case.id, cycle_id):
        return ""
    try:
        report = CaseReport(workspace, case, Progress(), cycle_id)
    except InputError:
        return ""
    return report.review.reviewer.name if report.review and not report.issue else ""
