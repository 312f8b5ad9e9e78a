"""Importing a run: everything is checked and shown first, and then all of it is done or none."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Mapping

from pydantic import ValidationError

from embryogui.analysis.runs import CONTROLS, Run, RunSample
from embryogui.case.case import Case
from embryogui.case.samples import DataFile
from embryogui.errors import InputError
from embryogui.laboratory.runs.calling import check_unchanged
from embryogui.laboratory.runs.checking import Checked, Request
from embryogui.laboratory.runs.drafts import Draft
from embryogui.laboratory.runs.sheet import ROLE_TITLES, Row
from embryogui.laboratory.runs.spellings import same_id, same_name
from embryogui.laboratory.runs.withdrawing import Withdrawal, withdraw, withdrawals
from embryogui.laboratory.workspace import Workspace
from embryogui.progress import Progress
from embryogui.project import runs
from embryogui.project.signed_reports import stored_issues
from embryogui.report.blocks import Cell, Table
from embryogui.values import explain, new_id

_NAMESAKES_SOUGHT = 20


class Plan:
    """What an import would do. Making one changes nothing, and raises InputError for whatever stands in the way.

    ``changes`` has a row for each sample, and ``cautions`` are for whoever confirms it.
    """

    def __init__(self, workspace: Workspace, request: Request) -> None:
        self._workspace = workspace
        self._project = workspace.project
        self._request = request
        database = self._project.database
        self._replaced = runs.load(database, request.replacing) if request.replacing else None
        self._withdrawals: Mapping[str, Withdrawal] = {}
        if self._replaced:
            self._withdrawals = withdrawals(self._project, self._replaced)
        checked = Checked(workspace, request, self._replaced)
        self._matched, self._build = checked.matched, checked.build
        self._drafts: dict[str, Draft] = {}
        self.cautions: list[str] = []
        self._own_files = self._files_by_case()
        rows = [self._add(row, file) for row, file in self._matched]
        if not self._drafts:
            raise InputError(f"{request.sheet.table.name} gives no sample to any case.")
        self.changes = Table(
            columns=["Sample", "Case", "Patient", "Whose", "What the import does"], rows=rows
        )
        self.cautions += [*self._cautions(), *request.sheet.notes()]
        self.run = self._run()

    @property
    def cases(self) -> list[Case]:
        return [draft.case for draft in self._drafts.values()]

    @property
    def summary(self) -> str:
        drafts = self._drafts.values()
        new_cases = sum(draft.before is None for draft in drafts)
        embryos = sum(len(d.case.embryos) - (len(d.before.embryos) if d.before else 0) for d in drafts)
        controls = sum(row.role in CONTROLS for row, _ in self._matched)
        return (
            f"Run {self.run.code}, on {self._build}. Samples: {len(self._matched)}. Controls: {controls}. "
            f"New cases: {new_cases}. Cases added to: {len(drafts) - new_cases}. New embryos: {embryos}."
        )

    def carry_out(self, progress: Progress) -> Run:
        """In one transaction, and only if it would still do just what it showed."""
        project = self._project
        for file in self.run.files_at_hand:
            check_unchanged(self.run, file, progress)
        action = f"{'Put right' if self._replaced else 'Imported'} the run {self.run.code}"
        with project.writing(action, None, self.summary) as database:
            if Plan(self._workspace, self._request)._rests_on() != self._rests_on():
                raise InputError(
                    "The project has changed since this was checked. Nothing was imported: check it again."
                )
            answers = runs.head(database, self.run.id).review.answers if self._replaced else ()
            if self._replaced:
                withdraw(project, self._replaced, self._withdrawals)
            for draft in self._drafts.values():
                project.save_case(draft.case, f"Imported samples of the run {self.run.code}", draft.before)
            runs.save(database, self.run)
            runs.save_review(database, self.run.id, runs.Review(answers=answers))
        return self.run

    def _rests_on(self) -> object:
        cases = [draft.before and draft.before.model_dump_json() for draft in self._drafts.values()]
        withdrawn = [each.before.model_dump_json() for each in self._withdrawals.values()]
        return (
            cases,
            withdrawn,
            self._replaced,
            self.changes,
            self.cautions,
            list(map(self._reports, self.cases)),
        )

    def _reports(self, case: Case) -> int:
        return len(stored_issues(self._project, case.id))

    def _files_by_case(self) -> dict[tuple[str, str], DataFile]:
        """Each case's own record of a file, which names none of the other cases' samples."""
        names: dict[tuple[str, str], list[str]] = {}
        for row, file in self._matched:
            names.setdefault((row.case.casefold(), file.id), []).append(row.sample)
        files = {file.id: file for file in self._request.files}
        return {
            (code, file): files[file].replace(
                samples=own, unnamed=len(files[file].samples) - len(own), build=self._build
            )
            for (code, file), own in names.items()
        }

    def _add(self, row: Row, file: DataFile) -> list[str | Cell]:
        if not row.case:
            effect = f"Expects {row.expected}" if row.role == "positive_control" else "Gives it to no case"
            return [row.sample, "", "", ROLE_TITLES[row.role], effect]
        code = row.case.casefold()
        if code not in self._drafts:
            before = self._case_called(row.case)
            if before is None and (namesakes := self._namesakes(row)):
                self.cautions.append(
                    f"The patient of the new case {row.case} has the name of case {namesakes[0]}'s. Check its ID."
                )
            self._drafts[code] = Draft(before, row)
        draft = self._drafts[code]
        try:
            whose, effect = draft.add(row, self._own_files[code, file.id])
        except ValidationError as error:
            raise row.error(explain(error)) from None
        case = Cell(text=draft.case.code) if draft.before else Cell(text=f"{row.case} (new)", tone="info")
        return [row.sample, case, draft.case.couple[0].label, whose, effect]

    def _case_called(self, code: str) -> Case | None:
        case_id = self._project.id_of(code)
        if case_id and case_id in self._withdrawals:
            return self._withdrawals[case_id].after
        return self._project.case(case_id) if case_id else None

    def _cautions(self) -> Iterator[str]:
        for role in CONTROLS:
            if all(row.role != role for row, _ in self._matched):
                yield f"The run has no {ROLE_TITLES[role].lower()}."
        for draft in self._drafts.values():
            yield from draft.cautions()
            case = draft.case
            earlier = (
                {cycle.id for cycle in draft.before.cycles} if draft.before and self._reports(case) else set()
            )
            files = {file.id for file in self._request.files}
            embryos = {
                each.subject for each in case.samples if each.file in files and case.is_embryo(each.subject)
            }
            if any(case.cycle_of(embryo).id in earlier for embryo in embryos):
                yield f"Case {case.code} has a signed report, which new data for that cycle may undo."
        for before, after in self._withdrawals.values():
            if after is None and before.code.casefold() not in self._drafts:
                yield f"Case {before.code}, which has only this run's samples, will be removed."

    def _namesakes(self, row: Row) -> list[str]:
        """The IDs of the cases that have the patient of a new one. A mistyped ID would split her embryos in two."""
        listed = self._project.cases(row.patient, limit=_NAMESAKES_SOUGHT)
        others = [self._project.case(each.id) for each in listed if each.id not in self._withdrawals]
        codes = [each.code for each in (*others, *self.cases) if same_name(row.patient, each.couple[0].name)]
        for code in codes:
            if same_id(code, row.case):
                raise row.error(
                    f"this patient has the case {code}. If “{row.case}” is that one, write it the same way."
                )
        return codes

    def _run(self) -> Run:
        request = self._request
        rows = {(file.id, row.sample): row for row, file in self._matched}
        samples = []
        for file in request.files:
            for column, name in enumerate(file.samples):
                if row := rows.get((file.id, name)):
                    case = self._drafts[row.case.casefold()].case.id if row.case else ""
                    cells = row.cells | {"sample": name}
                    samples.append(RunSample(file=file.id, role=row.role, name=name, case=case, cells=cells))
                elif self._replaced:
                    # The column of a case that has been erased.
                    samples.append(self._replaced.samples[self._replaced.numbers_in(file.id)[column]])
        facts = [
            self._build,
            *(file.sha256 for file in request.files),
            *((s.role, s.expected) for s in samples),
        ]
        return Run(
            id=request.replacing or new_id(),
            details=request.details.replace(code=request.details.code.strip()),
            build=self._build,
            files=request.files,
            samples=samples,
            basis=hashlib.sha256(repr(facts).encode()).hexdigest(),
            additions={d.case.id: d.additions(self._reports(d.case)) for d in self._drafts.values()},
        )
