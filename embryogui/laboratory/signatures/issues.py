"""A case's signed reports. Each cycle has its own, and a case with no embryos has a work-up."""

from __future__ import annotations

from collections.abc import Sequence

from embryogui.case.case import Case
from embryogui.case.embryos import Cycle
from embryogui.case.grounds import Verdict
from embryogui.errors import InputError
from embryogui.laboratory.signatures.alerts import Change, Issued
from embryogui.laboratory.verdict.verdicts import Verdicts
from embryogui.project import signed_reports
from embryogui.project.sharing.signers import Signature
from embryogui.project.store import Project
from embryogui.tables.cells import key
from embryogui.values import Value


class Review(Value):
    """A reviewer's signature holds for the content with this checksum alone.

    ``confirmed`` is what the reviewer ticked, and ``changes`` what an amendment changes, as far as either may be
    printed. ``amendment`` is its reason, which consent may keep out of the report.
    """

    content: str
    reviewer: Signature
    confirmed: tuple[str, ...] = ()
    amendment: str = ""
    amendment_withheld: bool = False
    changes: tuple[str, ...] = ()


class Issue(Value):
    """A signed report: the case's ``number``-th, and this ``version`` of its cycle's.

    ``cycles`` has that cycle's id, or none for a work-up; a report of format 1 may be of several. ``agreed`` has the
    ids of the improvements that both signers agreed to, and ``verdicts`` are its embryos', where they were kept.
    """

    number: int
    version: int
    cycles: tuple[str, ...]
    review: Review
    authoriser: Signature
    issued: Issued
    agreed: tuple[str, ...]
    verdicts: dict[str, Verdict | None]

    def is_of(self, cycle: Cycle | None) -> bool:
        return cycle.id in self.cycles if cycle else not self.cycles


def issues(project: Project, case_id: str) -> list[Issue]:
    """Oldest first."""
    return list(map(Issue.model_validate_json, signed_reports.stored_issues(project, case_id)))


def latest_of(cycle: Cycle | None, signed: Sequence[Issue]) -> Issue | None:
    return next((issue for issue in reversed(signed) if issue.is_of(cycle)), None)


def reported_cycles(case: Case, signed: Sequence[Issue]) -> list[Cycle | None]:
    """Those that have a report, signed or not. None stands for the work-up."""
    cycles: list[Cycle | None] = [each for each in case.cycles if each.embryos or latest_of(each, signed)]
    return cycles or [None]


def cycle_called(case: Case, name: str) -> Cycle:
    """By its name, or by “2” for “Cycle 2”."""
    for cycle in case.cycles:
        if key(cycle.name) in (key(name), key(f"Cycle {name}")):
            return cycle
    raise InputError(
        f"Case {case.code} has no cycle “{name}”. It has: {', '.join(c.name for c in case.cycles)}."
    )


def in_force(case: Case, signed: Sequence[Issue]) -> list[Issued]:
    """What each cycle's latest report says of that cycle. A work-up is in force until any later report."""
    if signed and signed[-1].is_of(None):
        return [signed[-1].issued]
    latest = ((cycle, latest_of(cycle, signed)) for cycle in case.cycles)
    return [issue.issued.of_cycle(cycle.id) for cycle, issue in latest if issue]


def alerts(verdicts: Verdicts, signed: Sequence[Issue]) -> list[Change]:
    """Each issued statement that no longer holds."""
    changes = (change for issued in in_force(verdicts.case, signed) for change in issued.changes(verdicts))
    return list(dict.fromkeys(changes))


def other_evidence(verdicts: Verdicts, signed: Sequence[Issue]) -> str:
    """Of the latest report alone: a later cycle has run the analyses again for the earlier ones."""
    if not signed or len(reported_cycles(verdicts.case, signed)) > max(
        len(in_force(verdicts.case, signed)), 1
    ):
        return ""
    return signed[-1].issued.other_evidence(verdicts)
