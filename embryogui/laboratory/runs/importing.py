"""Importing a run: everything is checked and shown first, and then all of it is done or none."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from pydantic import ValidationError

from embryogui.analysis.runs import CONTROLS, Run, RunDetails, RunSample
from embryogui.case.case import Case
from embryogui.case.roles import EMBRYO_ROLES, ROLE_NAMES
from embryogui.case.samples import Build, DataFile
from embryogui.errors import InputError
from embryogui.genome import agreed_build
from embryogui.laboratory.runs.calling import analysis_of_runs, check_unchanged
from embryogui.laboratory.runs.drafts import Draft
from embryogui.laboratory.runs.matching import match_samples
from embryogui.laboratory.runs.patients import same_name
from embryogui.laboratory.runs.sheet import Row, Sheet
from embryogui.laboratory.runs.withdrawing import Withdrawal, withdraw, withdrawals
from embryogui.laboratory.workspace import Workspace
from embryogui.progress import Progress
from embryogui.project import runs
from embryogui.project.sample_owners import sample_key
from embryogui.project.signed_reports import stored_issues
from embryogui.report.blocks import Cell, Table
from embryogui.values import explain, new_id

ROLE_TITLES: dict[str, str] = {
    **{str(role): name for role, name in ROLE_NAMES.items()},
    "negative_control": "Negative control",
    "positive_control": "Positive control",
    "unused": "Not used",
}


@dataclass(frozen=True)
class Request:
    """``files`` have their checksums. ``replacing`` is the id of the run that this one puts right."""

    details: RunDetails
    files: Sequence[DataFile]
    sheet: Sheet
    replacing: str | None = None


class Plan:
    """What an import would do. Making one changes nothing, and raises InputError for whatever stands in the way.

    ``changes`` has a row for each sample, and ``cautions`` are for whoever confirms it.
    """

    def __init__(self, workspace: Workspace, request: Request) -> None:
        self._workspace, self._project, self._request = workspace, workspace.project, request
        database = self._project.database
        self._replaced = runs.load(database, request.replacing) if request.replacing else None
        self._withdrawals: Mapping[str, Withdrawal] = {}
        if self._replaced:
            self._withdrawals = withdrawals(self._project, self._replaced)
        self._check_id()
        self._check_files()
        self._matched = match_samples(request.sheet, request.files)
        self._build = self._agreed_build()
        self._check_holders()
        self._drafts: dict[str, Draft] = {}
        self._own_files = self._files_by_case()
        rows = [self._add(row, file) for row, file in self._matched]
        if not self._drafts:
            raise InputError(f"{request.sheet.table.name} gives no sample to any case.")
        self.changes = Table(
            columns=["Sample", "Case", "Patient", "Whose", "What the import does"], rows=rows
        )
        self.cautions = [*self._cautions(), *request.sheet.notes()]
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

    def _check_id(self) -> None:
        code = self._request.details.code.strip()
        if not code:
            raise InputError("Give the run an ID.")
        if runs.id_of(self._project.database, code) not in (None, self._request.replacing):
            raise InputError(f"The project already has a run “{code}”. Choose another ID.")

    def _check_files(self) -> None:
        files = self._request.files
        if not files:
            raise InputError(
                "Add the run's files: its table of counts, or a BAM or CRAM file for each sample."
            )
        kinds = analysis_of_runs(self._workspace.registry)[1].kinds
        seen: dict[str, DataFile] = {}
        for file in files:
            if file.kind not in kinds:
                raise InputError(
                    f"{file.name} is not a table of counts, a BAM or a CRAM file. Add it to its case instead."
                )
            if file.kind == "alignments" and len(file.samples) != 1:
                raise InputError(f"{file.name} holds {len(file.samples)} samples. Give a file for each.")
            if (first := seen.setdefault(file.sha256, file)) is not file:
                raise InputError(f"{first.name} and {file.name} have the same content. Leave one out.")
        for head, own in runs.holding(self._project.database, files):
            if head.id != self._request.replacing:
                row = self._first_row_in(own)
                raise InputError(f"{row}{own[0].name} has been imported already, in the run {head.code}.")

    def _first_row_in(self, files: Sequence[DataFile]) -> str:
        """For a message: the first row whose sample another case has, and that case."""
        held = runs.holders(self._project.database, files)
        for row in self._request.sheet.rows():
            for file in (file for file in files if row.sample in file.samples):
                for holder in held.get(sample_key(file, row.sample), ()):
                    if holder.code.casefold() != row.case.casefold():
                        return f"{row.where}: “{row.sample}” already belongs to case {holder.code}. "
        return ""

    def _agreed_build(self) -> Build:
        stated, builds = self._request.details.build, {file.name: file.build for file in self._request.files}
        if not stated and not any(builds.values()):
            raise InputError(
                "The files do not tell their genome build. Choose it for the run.", "Use --build."
            )
        build = agreed_build(stated, builds)
        has_genome = any(file.sha256 and file.build == build for file in self._project.settings.references)
        for file in self._request.files:
            if file.is_cram and not has_genome:
                raise InputError(
                    f"{file.name} is a CRAM file, which needs the reference genome. First choose it under "
                    "Laboratory, Settings and policy."
                )
        return build

    def _check_holders(self) -> None:
        held = runs.holders(self._project.database, self._request.files)
        replaced = {file.sha256 for file in self._replaced.files} if self._replaced else set()
        for row, file in self._matched:
            if file.sha256 not in replaced and (holders := held.get(sample_key(file, row.sample))):
                raise row.error(
                    f"“{row.sample}” already belongs to case {holders[0].code}. One sample cannot be given twice. "
                    f"Remove {file.name} from that case first."
                )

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
        self._check_row(row)
        if not row.case:
            effect = f"Expects {row.expected}" if row.role == "positive_control" else "Gives it to no case"
            return [row.sample, "", "", ROLE_TITLES[row.role], effect]
        code = row.case.casefold()
        if code not in self._drafts:
            self._drafts[code] = Draft(self._case_called(row.case), row)
        draft = self._drafts[code]
        try:
            whose, effect = draft.add(row, self._own_files[code, file.id])
        except ValidationError as error:
            raise row.error(explain(error)) from None
        case = Cell(text=draft.case.code) if draft.before else Cell(text=f"{row.case} (new)", tone="info")
        return [row.sample, case, draft.case.couple[0].label, whose, effect]

    def _check_row(self, row: Row) -> None:
        title = ROLE_TITLES[row.role].lower()
        if row.expected and row.role not in CONTROLS:
            raise row.error("only a control has an expected result. Give its role, or leave that cell empty.")
        if row.role in ROLE_NAMES:
            for column in ("case", "patient", "embryo") if row.role in EMBRYO_ROLES else ("case", "patient"):
                if not getattr(row, column):
                    raise row.error(
                        f"“{row.sample}” has no {column}. Give one, or give the sample the role negative control, "
                        "positive control or unused."
                    )
            if row.embryo and row.role not in EMBRYO_ROLES:
                raise row.error(
                    f"“{row.sample}” has the role {title}, but names an embryo. Correct one of them."
                )
        if row.role == "positive_control":
            self._check_expected(row)

    def _check_expected(self, row: Row) -> None:
        if not row.expected:
            raise row.error(
                "give the positive control's result under Expected, such as “47,XY,+21” or “euploid”."
            )
        try:
            expected = analysis_of_runs(self._workspace.registry)[1].read_result(row.expected, self._build)
        except ValueError as problem:
            raise row.error(f"the expected result “{row.expected}” {problem}.") from None
        if expected.status == "no_result":
            raise row.error("a positive control must be expected to give a result.")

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
            case = draft.case
            if draft.before and self._reports(case):
                yield f"Case {case.code} has a signed report. New data for an embryo in it may change its verdict."
            elif not draft.before and (others := self._with_the_patient_of(case)):
                yield f"The patient of the new case {case.code} has the name of case {others[0]}'s. Check its ID."
        for before, after in self._withdrawals.values():
            if after is None and before.code.casefold() not in self._drafts:
                yield f"Case {before.code}, which has only this run's samples, will be removed."

    def _with_the_patient_of(self, case: Case) -> list[str]:
        """The IDs of other cases. A mistyped one would split a patient's embryos between two."""
        name = case.couple[0].name
        listed = [each for each in self._project.cases(name, limit=20) if each.id not in self._withdrawals]
        others = [*(self._project.case(each.id) for each in listed), *self.cases]
        return [each.code for each in others if each.id != case.id and same_name(name, each.couple[0].name)]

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
