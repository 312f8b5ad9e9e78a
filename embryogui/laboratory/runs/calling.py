"""A run is analysed once, by itself. Its cases take their samples' calls from what is stored with it."""

from __future__ import annotations

import datetime
import hashlib
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from typing import Any

from embryogui.analysis.contract import Analysis
from embryogui.analysis.input_files import CHOOSE_AGAIN, with_checksum
from embryogui.analysis.registry import Registry
from embryogui.analysis.results import software_of
from embryogui.analysis.runs import CaseRun, Run, RunAnalysis
from embryogui.case.assigning import Place
from embryogui.case.case import Case
from embryogui.case.samples import DataFile
from embryogui.errors import InputError
from embryogui.laboratory.runs.controls import SAME_READS, control_doubts, median_reads
from embryogui.progress import Progress
from embryogui.project import runs
from embryogui.project.sample_owners import sample_key
from embryogui.project.store import Project
from embryogui.values import Value


def analysis_of_runs(registry: Registry) -> tuple[Analysis[Any, Any], RunAnalysis[Any, Any]]:
    for analysis in registry.analyses.values():
        if analysis.for_runs:
            return analysis, analysis.for_runs
    raise InputError("No plugin here analyses runs. Have the installation mended.")


class RunCalls:
    """Safe on a worker."""

    def __init__(self, project: Project, registry: Registry) -> None:
        self._project = project
        self._registry = registry

    @property
    def analysis(self) -> RunAnalysis[Any, Any]:
        return analysis_of_runs(self._registry)[1]

    def usual_settings(self) -> Value:
        analysis, of_runs = analysis_of_runs(self._registry)
        settings: Value = of_runs.settings(self._project.settings.limits.get(analysis.name, {}))
        return settings

    def for_case(self, case: Case) -> list[CaseRun]:
        found = []
        for head, files in runs.holding(self._project.database, case.files):
            ids = sorted(file.id for file in files)
            handle = CaseRun(id=head.id, code=head.code, basis=head.basis, files=ids)
            found.append(handle.fetching(partial(self._fetch, head.id, files)))
        return found

    def is_current(self, run: Run) -> bool:
        """Whether it has been analysed with today's method and limits."""
        analysed = runs.head(self._project.database, run.id).review.analysed
        return analysed is not None and analysed.fingerprint in self._marks(run, self.usual_settings())

    def analyse(self, run: Run, progress: Progress) -> None:
        """Under the laboratory's limits, unless that has been done. It judges the controls."""
        if self.is_current(run):
            return
        project, settings = self._project, self.usual_settings()
        calls = self._compute(run, settings, progress)
        analysis, of_runs = analysis_of_runs(self._registry)
        plugin = self._registry.plugin_of(analysis.name)
        median = median_reads(run, of_runs, calls)
        earlier = runs.head(project.database, run.id).review.analysed
        if earlier and len(calls) < len(run.samples):
            # Files have left with their cases, which must not clear a control.
            median = earlier.median_reads
        checksum = hashlib.sha256(repr(sorted(map(of_runs.reads, calls.values()))).encode()).hexdigest()
        copies = runs.with_the_same_reads(project.database, run.id, checksum)
        doubts = [
            *control_doubts(run, of_runs, calls, median),
            *(SAME_READS(run=each.code) for each in copies[:1]),
        ]
        analysed = runs.Analysed(
            analysis=analysis.name,
            fingerprint=self._marks(run, settings)[0],
            software=software_of(analysis, plugin, self._registry.version(plugin)),
            made=datetime.datetime.now().astimezone(),
            made_by=project.user,
            median_reads=median,
            reads_checksum=checksum,
            doubts=tuple(doubts),
        )
        with project.writing(f"Analysed the run {run.code}", None, analysed.software) as database:
            # Someone else may have been quicker, and their cases may have taken those calls.
            if self.is_current(run):
                return
            runs.forget_calls(database, run.id)
            self._store(run, analysed.fingerprint, calls)
            runs.save_review(database, run.id, runs.head(database, run.id).review.replace(analysed=analysed))

    def stored(self, run: Run, mark: str, numbers: Collection[int]) -> dict[int, Any]:
        texts = runs.calls(self._project.database, run.id, mark, numbers)
        call_type = self.analysis.call_type
        return {number: call_type.model_validate_json(text) for number, text in texts.items()}

    def calls(
        self, run: Run, settings: Value, numbers: Collection[int], private: bool, progress: Progress
    ) -> Mapping[int, Any]:
        """A case with settings of its own has the whole run called with them, as its reference."""
        self.analyse(run, progress)
        marks = self._marks(run, settings)
        for mark in marks:
            found = self.stored(run, mark, numbers)
            if len(found) == len(set(numbers)):
                return found
        calls = self._compute(run, settings, progress)
        with self._project.writing(f"Analysed the run {run.code} with a case's own settings"):
            self._store(run, marks[0], {number: calls[number] for number in numbers} if private else calls)
            return self.stored(run, marks[0], numbers)

    def _fetch(
        self,
        run_id: str,
        files: Sequence[DataFile],
        settings: Value,
        places: Sequence[Place],
        private: bool,
        progress: Progress,
    ) -> dict[Place, Any]:
        run = runs.load(self._project.database, run_id)
        of_run = {file.id: file for file in run.files}
        known = {sample_key(of_run[s.file], s.name): n for n, s in enumerate(run.samples) if s.name}
        of_case = {file.id: file for file in files}
        numbers = {}
        for file, name in places:
            key = sample_key(of_case[file], name)
            if key not in known:
                raise InputError(f"The run {run.code} no longer has the sample “{name}”. Remove it here.")
            numbers[file, name] = known[key]
        calls = self.calls(run, settings, list(numbers.values()), private, progress)
        return {place: calls[number] for place, number in numbers.items()}

    def _genome(self, run: Run) -> DataFile | None:
        references = self._project.settings.references
        return next((file for file in references if file.sha256 and file.build == run.build), None)

    def _marks(self, run: Run, settings: Value) -> list[str]:
        """The fingerprints of calls that hold today, the first for new ones. As with a case's result, calls that were
        made before the laboratory chose a reference genome still hold."""
        analysis, _ = analysis_of_runs(self._registry)
        content = f"{analysis.name} {analysis.revision} {run.basis} {settings.model_dump_json()}"
        genome = self._genome(run)
        contents = [f"{content} {genome.sha256}", content] if genome else [content]
        return [hashlib.sha256(each.encode()).hexdigest() for each in contents]

    def _compute(self, run: Run, settings: Value, progress: Progress) -> dict[int, Any]:
        for file in run.files_at_hand:
            check_unchanged(run, file, progress)
        genome = self._genome(run)
        if genome and with_checksum(genome, progress.part(0, 0)).sha256 != genome.sha256:
            raise InputError(f"{genome.name} has changed since it was added. {CHOOSE_AGAIN}")
        return self.analysis.call(run, settings, genome, progress)

    def _store(self, run: Run, mark: str, calls: Mapping[int, Any]) -> None:
        """The run may have been put right, or a case erased from it, while it was being called."""
        now = runs.load(self._project.database, run.id)
        if now.basis != run.basis:
            raise InputError(f"The run {run.code} was changed meanwhile. Analyse it again.")
        texts = {number: call.model_dump_json() for number, call in calls.items() if now.samples[number].name}
        runs.save_calls(self._project.database, run.id, mark, texts)


class FreshCalls(RunCalls):
    """Calls made anew from the files, once for each run. Nothing stored is read or changed."""

    def __init__(self, project: Project, registry: Registry) -> None:
        super().__init__(project, registry)
        self._made: dict[str, dict[int, Any]] = {}

    def calls(
        self, run: Run, settings: Value, numbers: Collection[int], private: bool, progress: Progress
    ) -> Mapping[int, Any]:
        mark = self._marks(run, settings)[0]
        if mark not in self._made:
            self._made[mark] = self._compute(run, settings, progress)
        return self._made[mark]


def check_unchanged(run: Run, file: DataFile, progress: Progress) -> None:
    """The message names no file, which may be another couple's: it is shown in a case."""
    try:
        same = with_checksum(file, progress.part(0, 0)).sha256 == file.sha256
    except InputError:
        same = False
    if not same:
        raise InputError(
            f"A file of the run {run.code} is missing, or has changed since it was imported. "
            "If it has moved, use Locate files in the Runs tab."
        )
