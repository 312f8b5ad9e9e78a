"""A project together with the plugins. The window and the command line both work through it."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from embryogui.analysis.contract import CaseView
from embryogui.analysis.input_files import with_checksum
from embryogui.analysis.registry import Registry
from embryogui.analysis.results import execute
from embryogui.analysis.standing import Standing, awaited_kinds, standings
from embryogui.case.case import Case
from embryogui.errors import InputError
from embryogui.laboratory.runs.calling import RunCalls
from embryogui.laboratory.runs.doubts import run_questions
from embryogui.laboratory.verdict.doubts import sample_questions
from embryogui.laboratory.verdict.improvements import Agreed
from embryogui.laboratory.verdict.overview import Overview
from embryogui.laboratory.verdict.verdicts import Verdicts
from embryogui.logs import describe
from embryogui.progress import Cancelled, Progress
from embryogui.project.sample_owners import contested
from embryogui.project.signed_reports import agreed_improvements, issued_verdicts
from embryogui.project.store import Project


@dataclass
class Workspace:
    """``changed`` holds the recorded checksums of files whose content on disk is now different.

    ``opened`` has the checksums of the reports that each person has opened here, by name.
    """

    project: Project
    registry: Registry
    changed: set[str] = field(default_factory=set)
    opened: dict[str, set[str]] = field(default_factory=dict)

    def standings(self, case: Case) -> dict[str, Standing]:
        records = self.project.records(case.id)
        known = self.project.deciding_analyses()
        return standings(self._bare_view(case), records, self.registry, known, self.changed)

    def _bare_view(self, case: Case) -> CaseView:
        settings = self.project.settings
        return CaseView(
            case,
            library=self.project,
            references=settings.references,
            laboratory_limits=settings.limits,
            runs=RunCalls(self.project, self.registry).for_case(case),
        )

    def view(self, case: Case, standing: Mapping[str, Standing] | None = None) -> CaseView:
        """The case with its findings that are up to date."""
        standing = standing or self.standings(case)
        current = [each for each in standing.values() if each.state == "current"]
        findings = [finding for each in current for finding in each.findings]
        return replace(self._bare_view(case), findings=findings, awaited=awaited_kinds(standing))

    def verdicts(self, case: Case, standing: Mapping[str, Standing] | None = None) -> Verdicts:
        project = self.project
        further = [*sample_questions(case, contested(project.database, case)), *run_questions(project, case)]
        agreed = None
        if project.attendance.has_people:
            agreed = Agreed(agreed_improvements(project, case.id), issued_verdicts(project, case.id))
        return Verdicts(case, standing or self.standings(case), project.settings, further, agreed)

    def outgoing_overview(self, case: Case) -> Overview:
        """The overview as it may leave the laboratory."""
        verdicts = self.verdicts(case)
        return Overview(verdicts, verdicts.settings.for_couple(case.consent))

    def check_files(self, case: Case, progress: Progress) -> set[str]:
        """Notice changed files, and return the ids of missing ones. A missing file undoes no result."""
        missing = {file.id for file in case.files}
        used = {file.sha256 for record in self.project.records(case.id).values() for file in record.files}
        references = [
            file for file in self.project.settings.references if file.sha256 and file.sha256 in used
        ]
        for file in (*case.files, *references):
            with suppress(InputError):
                same = with_checksum(file, progress).sha256 == file.sha256
                (self.changed.discard if same else self.changed.add)(file.sha256)
                missing.discard(file.id)
        return missing

    def run(self, case_id: str, name: str, progress: Progress) -> None:
        """Run one analysis, and store its result with that case, whichever case is on screen by then."""
        standing = self.standings(self.project.case(case_id))[name]
        if standing.inputs is None:
            raise InputError(str(standing.obstacle))
        plugin = self.registry.plugin_of(name)
        analysis, version = self.registry.analyses[name], self.registry.version(plugin)
        outcome = execute(analysis, standing.inputs, self.project.user, plugin, version, progress)
        with self.project.together():
            if not self._overtaken(case_id, name, standing):
                self.project.save_result(case_id, outcome)

    def _overtaken(self, case_id: str, name: str, at_start: Standing) -> bool:
        """Whether a result that is up to date was stored while this one was being made."""
        if self.project.records(case_id).get(name) == at_start.record:
            return False
        return self.standings(self.project.case(case_id))[name].state == "current"

    def is_due(self, case: Case, name: str, standing: Standing) -> bool:
        """Whether “Run all” would run it. Research waits until the user has asked for it."""
        if standing.inputs is None or standing.state == "current":
            return False
        return not self.registry.analyses[name].research or name in case.research or bool(standing.record)

    def run_all(self, case_id: str, progress: Progress) -> dict[str, str]:
        """Run what is missing or out of date, each after those that it reads. Returns failures by analysis."""
        failures, analyses = {}, self.registry.analyses
        for index, (name, analysis) in enumerate(analyses.items()):
            case = self.project.case(case_id)
            if self.is_due(case, name, self.standings(case)[name]):
                part = progress.part(index / len(analyses), (index + 1) / len(analyses))
                part.step(0, analysis.title)
                try:
                    self.run(case_id, name, part)
                except Cancelled:
                    raise
                except Exception as error:
                    failures[name] = describe(error)
        return failures

    def load(self, case_id: str, name: str) -> tuple[Any, Any]:
        """A stored result's inputs, and the result. While it is up to date, the inputs have today's names."""
        analysis = self.registry.analyses[name]
        with self.project.database.snapshot():
            standing = self.standings(self.project.case(case_id))[name]
            inputs, result = self.project.result(case_id, name)
        if standing.state == "current":
            return standing.inputs, analysis.result_type.model_validate_json(result)
        return analysis.inputs_type.model_validate_json(inputs), analysis.result_type.model_validate_json(
            result
        )
