"""Rerunning the known samples and the positive controls from their files. No stored result is read or changed."""

from __future__ import annotations

import datetime
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal, NamedTuple

from embryogui import __version__
from embryogui.analysis.results import ResultRecord, execute
from embryogui.analysis.runs import Run
from embryogui.analysis.standing import standings
from embryogui.case.case import Case
from embryogui.case.findings import CarrierFinding, Finding, PloidyFinding
from embryogui.errors import InputError
from embryogui.laboratory.known_samples import KnownSample, known_samples
from embryogui.laboratory.runs.calling import FreshCalls
from embryogui.laboratory.runs.controls import agrees, result_words
from embryogui.laboratory.workspace import Workspace
from embryogui.progress import Progress
from embryogui.project import runs
from embryogui.project.settings import LaboratorySettings
from embryogui.report.blocks import Block, Cell, Facts, Paragraph, Table

TITLE = "Concordance of known samples"
# Each takes a whole run's analysis, and a laboratory has hundreds of runs.
LATEST_RUNS = 20

Outcome = Literal["agrees", "differs", "not_rerun"]
_OUTCOMES: dict[Outcome, Cell] = {
    "agrees": Cell(text="Agrees", tone="good"),
    "differs": Cell(text="Differs", tone="bad"),
    "not_rerun": Cell(text="Not rerun", tone="caution"),
}
_CHROMOSOMES = "Chromosomes"


class Comparison(NamedTuple):
    """Where it was not rerun, ``found`` says why."""

    sample: str
    test: str
    expected: str
    found: str
    outcome: Outcome


@dataclass(frozen=True)
class Concordance:
    comparisons: Sequence[Comparison]
    settings: LaboratorySettings
    by: str

    @property
    def passed(self) -> bool:
        return all(each.outcome == "agrees" for each in self.comparisons)

    @property
    def answer(self) -> str:
        counts = Counter(each.outcome for each in self.comparisons)
        rerun = counts["agrees"] + counts["differs"]
        words = "Nothing could be rerun."
        if rerun:
            words = f"{counts['agrees']} of the {rerun} results that were rerun agree with what is known."
        return f"{words} Not rerun: {counts['not_rerun']}." if counts["not_rerun"] else words

    def blocks(self) -> list[Block]:
        facts = [
            ("Program", f"EmbryoGUI {__version__}"),
            ("Validated settings", self.settings.version_words.capitalize()),
            ("Rerun", f"{datetime.datetime.now():%Y-%m-%d %H:%M} by {self.by}"),
        ]
        table = Table(
            columns=["Sample", "Test", "Expected", "Found", "Outcome"],
            rows=[[*each[:4], _OUTCOMES[each.outcome]] for each in self.comparisons],
            widths=[3, 2.4, 4, 4, 2],
            caption="Each sample was analysed anew from its files, under the laboratory's limits, with no overruling. "
            "Chromosomes agree where the status, the sex and each change do. "
            f"The positive controls are those of the latest {LATEST_RUNS} runs that have one.",
        )
        return [
            Paragraph(text=self.answer, tone="good" if self.passed else "caution"),
            Facts(items=facts),
            table,
        ]


def rerun_known(workspace: Workspace, progress: Progress) -> Concordance:
    project = workspace.project
    by_case: dict[str, list[KnownSample]] = {}
    for known in known_samples(project):
        by_case.setdefault(known.case, []).append(known)
    every_run = (runs.load(project.database, head.id) for head in runs.listed(project.database))
    controlled = (run for run in every_run if any(each.role == "positive_control" for each in run.samples))
    latest = list(islice(controlled, LATEST_RUNS))
    if not by_case and not latest:
        raise InputError("No sample is marked as known, and no run has a positive control.")
    settings, calls = project.settings, FreshCalls(project, workspace.registry)
    total = len(by_case) + len(latest)
    parts = (progress.part(done / total, (done + 1) / total) for done in range(total))
    comparisons: list[Comparison] = []
    for case_id, marks in by_case.items():
        comparisons += _of_case(workspace, calls, project.case(case_id), marks, next(parts))
    comparisons.sort()
    for run in latest:
        comparisons += _of_controls(calls, run, next(parts))
    return Concordance(comparisons, settings, project.user)


def _fresh_findings(workspace: Workspace, calls: FreshCalls, case: Case, progress: Progress) -> list[Finding]:
    """Those of embryos whose own files were read: a typed result would agree with itself."""
    case, registry = case.replace(departures={}), workspace.registry
    view = replace(workspace.view(case), findings=(), awaited=frozenset(), runs=calls.for_case(case))
    records: dict[str, ResultRecord] = {}
    findings: list[Finding] = []
    for name, analysis in registry.analyses.items():
        if not analysis.gives_grounds:
            continue
        standing = standings(view, records, registry)[name]
        if standing.broken:
            raise InputError(str(standing.obstacle))
        if standing.inputs is not None:
            plugin = registry.plugin_of(name)
            records[name] = execute(analysis, standing.inputs, "", plugin, "", progress).record
            files = {file.id for file in records[name].files}
            read = {sample.subject for sample in case.samples if sample.file in files}
            findings += [finding for finding in records[name].findings if finding.subject in read]
    return findings


def _of_case(
    workspace: Workspace, calls: FreshCalls, case: Case, marks: Sequence[KnownSample], progress: Progress
) -> Iterator[Comparison]:
    try:
        findings, why_not = _fresh_findings(workspace, calls, case, progress), "It has no data for this test."
    except InputError as error:
        findings, why_not = [], str(error)
    conditions = {condition.id: condition.short_name for condition in case.conditions}
    for known in marks:
        sample = name_of(case, known)
        own = [finding for finding in findings if finding.subject == known.embryo]
        if expected := known.chromosomes:
            called = next((finding for finding in own if isinstance(finding, PloidyFinding)), None)
            yield _chromosomes(sample, expected, called, why_not)
        statuses = {each.condition: _status(each) for each in own if isinstance(each, CarrierFinding)}
        for condition, status in known.statuses.items():
            test, words = conditions.get(condition, "A removed condition"), status_words(status)
            if found := statuses.get(condition):
                yield Comparison(sample, test, words, status_words(found), _outcome(found == status))
            else:
                yield Comparison(sample, test, words, why_not, "not_rerun")


def _of_controls(calls: FreshCalls, run: Run, progress: Progress) -> Iterator[Comparison]:
    numbers = [number for number, sample in enumerate(run.samples) if sample.role == "positive_control"]
    try:
        made, why_not = calls.calls(run, calls.usual_settings(), numbers, False, progress), ""
    except InputError as error:
        made, why_not = {}, str(error)
    for number in numbers:
        control = run.samples[number]
        expected = calls.analysis.read_result(control.expected, run.build)
        found = calls.analysis.finding(made[number], run.build) if made else None
        yield _chromosomes(f"Run {run.code}, control {control.name}", expected, found, why_not)


def _chromosomes(
    sample: str, expected: PloidyFinding, found: PloidyFinding | None, why_not: str
) -> Comparison:
    if found is None:
        return Comparison(sample, _CHROMOSOMES, result_words(expected), why_not, "not_rerun")
    words = result_words(found, expected)
    return Comparison(sample, _CHROMOSOMES, result_words(expected), words, _outcome(agrees(expected, found)))


def _outcome(same: bool) -> Outcome:
    return "agrees" if same else "differs"


def _status(finding: CarrierFinding) -> str:
    return "inconclusive" if finding.unresolved or finding.stopped else finding.status


def status_words(status: str) -> str:
    return status.replace("_", " ").capitalize()


def name_of(case: Case, known: KnownSample) -> str:
    embryo = case.name_of(known.embryo) if case.is_embryo(known.embryo) else "a removed embryo"
    return f"Case {case.code}, {embryo}"
