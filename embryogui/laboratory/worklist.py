"""Every case's state, kept up to date a little at a time."""

from __future__ import annotations

import time
from collections.abc import Sequence
from typing import NamedTuple

from embryogui import __version__
from embryogui.analysis.registry import Registry
from embryogui.case.case import Case
from embryogui.errors import InputError
from embryogui.laboratory.indicators.tallies import CaseFigures, figures_of
from embryogui.laboratory.stages import STATE_NAMES, stage_of
from embryogui.laboratory.workspace import Workspace
from embryogui.logs import describe
from embryogui.progress import Progress
from embryogui.project.database import Busy
from embryogui.project.worklist import UNCHECKED, Checked, Listed, Mark, StoredStates
from embryogui.report.blocks import Cell, Tone

NAMES: dict[str, str] = {
    **{str(state): name for state, name in STATE_NAMES.items()},
    UNCHECKED: "Being checked",
}
UNFINISHED = tuple(state for state in NAMES if state != "issued")
_TONES: dict[str, Tone] = {
    "alert": "bad",
    "to_analyse": "info",
    "to_review": "caution",
    "to_authorise": "caution",
    "issued": "good",
}
# Each batch ends in one write, so that checking a whole project leaves the file to the others nearly all the time.
_BATCH_SECONDS = 2
_BATCH_CASES = 2000


class Page(NamedTuple):
    """``counts`` are by state, of all the cases that match the search."""

    counts: dict[str, int]
    cases: list[Listed]


def state_cell(state: str) -> Cell:
    return Cell(text=NAMES[state], tone=_TONES.get(state, "muted"))


def _program(registry: Registry) -> str:
    analyses = [
        (name, analysis.revision, registry.version(registry.plugin_of(name)))
        for name, analysis in registry.analyses.items()
    ]
    return repr([__version__, sorted(analyses), sorted(registry.unloaded)])


def _since(case: Case) -> str:
    """A case is as old as its latest biopsy, so that a couple who return are not shown as waiting for years."""
    days = (biopsy.received or biopsy.date for embryo in case.embryos for biopsy in embryo.biopsies)
    return max(filter(None, days), default=case.opened).isoformat()


class Worklist:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.stored = StoredStates(workspace.project, _program(workspace.registry))
        self._pruned_for: int | None = None

    def page(self, states: Sequence[str], search: str, limit: int) -> Page:
        """State by state, the oldest first; of issued cases the newest first."""
        counts = self.stored.counts(search)
        cases: list[Listed] = []
        for state in states:
            if room := min(limit - len(cases), counts.get(state, 0)):
                cases += self.stored.in_state(state, search, room, oldest_first=state != "issued")
        return Page(counts, cases)

    def check_some(self, progress: Progress, again: Sequence[str] = ()) -> bool:
        """One batch of the cases whose state is not known, after these. Returns whether there were any."""
        basis = self.stored.basis
        waiting = list(dict.fromkeys([*again, *self.stored.unchecked(_BATCH_CASES)]))
        if waiting:
            self._check(waiting, progress)
        elif basis != self._pruned_for:
            self.stored.prune()
            self._pruned_for = basis
        return bool(waiting)

    def _check(self, case_ids: Sequence[str], progress: Progress) -> None:
        basis, end = self.stored.basis, time.monotonic() + _BATCH_SECONDS
        found: list[tuple[Mark, Checked]] = []
        for case_id in case_ids:
            progress.check()
            mark = self.stored.mark(case_id)
            found.append((mark, self._checked(case_id)))
            if time.monotonic() > end:
                break
        self.stored.store(basis, found)

    def _checked(self, case_id: str) -> Checked:
        workspace = self._workspace
        try:
            case = workspace.project.case(case_id)
            stage = stage_of(workspace, case)
            figures = figures_of(workspace.project, case)
        except Busy:
            raise
        except Exception as error:
            # One case that cannot be read must neither stop the others nor look finished.
            detail = f"Its state could not be worked out. {describe(error)}"
            return Checked("alert", "", detail, CaseFigures(simulated=False).model_dump_json())
        return Checked(stage.state, _since(case), stage.detail, figures.model_dump_json())

    def all_checked(self, search: str, progress: Progress) -> list[Listed]:
        """Newest first. A state that is not known is worked out now, and not stored."""
        cases = self.stored.newest(search)
        for index, each in enumerate(cases):
            if each.state == UNCHECKED:
                progress.step(index / len(cases), "Checking the cases")
                checked = self._checked(each.id)
                cases[index] = each._replace(state=checked.state, since=checked.since, detail=checked.detail)
        return cases

    def analyse(self, case_ids: Sequence[str], progress: Progress) -> list[str]:
        """“Run all” in each. Returns the failures, in words."""
        workspace, failures = self._workspace, []
        for index, case_id in enumerate(case_ids):
            try:
                code = workspace.project.case(case_id).code
            except InputError:
                continue
            part = progress.part(index / len(case_ids), (index + 1) / len(case_ids))
            for name, why in workspace.run_all(case_id, part).items():
                failures.append(f"{workspace.registry.analyses[name].title}, case {code}: {why}")
        return failures
