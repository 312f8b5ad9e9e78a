"""A run in words and tables, for its page and the command line."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from embryogui.analysis.runs import CONTROLS, Run, RunAnalysis
from embryogui.case.disclosure import Disclosure
from embryogui.case.roles import EMBRYO_ROLES
from embryogui.laboratory.runs.calling import RunCalls
from embryogui.laboratory.runs.controls import NEGATIVE_CONTROL_SHARE, result_words
from embryogui.laboratory.runs.doubts import doubts_of
from embryogui.laboratory.runs.sheet import ROLE_TITLES
from embryogui.laboratory.verdict.doubts import Question
from embryogui.laboratory.workspace import Workspace
from embryogui.project import runs
from embryogui.report.blocks import Cell, Figure, Table


def state_of(head: runs.RunHead) -> Cell:
    if head.review.analysed is None:
        return Cell(text="To analyse", tone="muted")
    answers = [doubt.answer for doubt in doubts_of(head)]
    if None in answers:
        return Cell(text="In doubt", tone="caution")
    if any(answer and answer.accepted for answer in answers):
        return Cell(text="Failed", tone="bad")
    return Cell(text="Doubt overruled", tone="info") if answers else Cell(text="Analysed")


@dataclass(frozen=True)
class RunPage:
    """``holders`` go with the rows of ``samples``. It is ``current`` while its analysis is up to date."""

    run: Run
    head: runs.RunHead
    current: bool
    missing_files: list[str]
    samples: Table
    holders: list[runs.Holder | None]
    controls: Table
    figures: Sequence[Figure]

    @property
    def doubts(self) -> list[Question]:
        return doubts_of(self.head) if self.head.review.analysed else []

    @property
    def notice(self) -> str:
        """What it needs, if anything."""
        needs = []
        if self.head.review.analysed is None:
            needs.append("It has not been analysed yet.")
        elif not self.current:
            needs.append("Its analysis is out of date: the method or the laboratory's limits have changed.")
        if self.missing_files:
            needs.append(
                f"Files that cannot be found: {len(self.missing_files)}, such as {self.missing_files[0]}."
            )
        return " ".join(needs)

    @property
    def facts(self) -> str:
        details, analysed = self.run.details, self.head.review.analysed
        facts = [str(details.date), f"Kit lot {details.kit_lot or 'not recorded'}", self.run.build]
        if analysed:
            facts.append(f"Analysed {analysed.made:%Y-%m-%d %H:%M} by {analysed.made_by}")
        return "  ·  ".join(facts)


def run_page(workspace: Workspace, run_id: str, disclosure: Disclosure) -> RunPage:
    """It shows calls only while they are up to date. Call it on a worker."""
    project, caller = workspace.project, RunCalls(workspace.project, workspace.registry)
    with project.database.snapshot():
        run, head = runs.load(project.database, run_id), runs.head(project.database, run_id)
        holders = runs.holders_by_sample(project.database, run)
        current = caller.is_current(run)
    numbers = [number for number, sample in enumerate(run.samples) if sample.name]
    cases = {case_id: project.case(case_id) for case_id in {own[0].case_id for own in holders if own}}
    rows: list[list[str | Cell]] = []
    for number in numbers:
        sample, own = run.samples[number], holders[number]
        whose = ROLE_TITLES[sample.role]
        if own and cases[own[0].case_id].is_embryo(own[0].subject):
            whose = cases[own[0].case_id].name_of(own[0].subject)
        elif not own and sample.role in EMBRYO_ROLES:
            whose = "No longer in a case"
        rows.append([sample.name, own[0].code if own else "", whose])
    columns, figures = ["Sample", "Case", "Whose"], list[Figure]()
    calls: Mapping[int, Any] = {}
    if current and (analysed := head.review.analysed):
        calls = caller.stored(run, analysed.fingerprint, numbers)
        called = {run.samples[number].name: calls[number] for number in numbers if number in calls}
        evidence = caller.analysis.evidence(called, caller.usual_settings(), run.build, disclosure)
        quality = dict(zip(called, evidence.quality.rows, strict=True))
        blank = [""] * len(evidence.quality.columns)
        rows = [[*row, *quality.get(str(row[0]), blank)] for row in rows]
        columns += evidence.quality.columns
        figures += evidence.figures
    return RunPage(
        run=run,
        head=head,
        current=current,
        missing_files=[file.name for file in run.files_at_hand if not Path(file.path).is_file()],
        samples=Table(columns=columns, rows=rows),
        holders=[next(iter(holders[number]), None) for number in numbers],
        controls=_controls(run, head.review.analysed, caller.analysis, calls),
        figures=figures,
    )


def _controls(
    run: Run, analysed: runs.Analysed | None, analysis: RunAnalysis[Any, Any], calls: Mapping[int, Any]
) -> Table:
    rows: list[list[str | Cell]] = []
    for number, sample in enumerate(run.samples):
        if analysed is None or number not in calls or sample.role not in CONTROLS:
            continue
        if sample.role == "negative_control":
            expected = f"At most {int(NEGATIVE_CONTROL_SHARE * analysed.median_reads):,} reads"
            found = f"{analysis.reads(calls[number]):,} reads"
        else:
            expected = sample.expected
            found = result_words(
                analysis.finding(calls[number], run.build), analysis.read_result(expected, run.build)
            )
        failed = any(doubt.arguments["control"] == sample.name for doubt in analysed.doubts)
        outcome = Cell(text="Failed", tone="bad") if failed else Cell(text="Passed", tone="good")
        rows.append([sample.name, ROLE_TITLES[sample.role], expected, found, outcome])
    return Table(columns=["Control", "Kind", "Expected", "Found", "Outcome"], rows=rows)
