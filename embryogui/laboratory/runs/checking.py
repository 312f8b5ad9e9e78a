"""What a run's files and the rows of its sheet must be, whatever is in their cases."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from embryogui.analysis.runs import CONTROLS, Run, RunDetails
from embryogui.case.roles import EMBRYO_ROLES, ROLE_NAMES
from embryogui.case.samples import Build, DataFile
from embryogui.errors import InputError
from embryogui.genome import agreed_build
from embryogui.laboratory.runs.calling import analysis_of_runs
from embryogui.laboratory.runs.matching import match_samples
from embryogui.laboratory.runs.sheet import ROLE_TITLES, Row, Sheet
from embryogui.laboratory.workspace import Workspace
from embryogui.project import runs
from embryogui.project.sample_owners import sample_key


@dataclass(frozen=True)
class Request:
    """``files`` have their checksums. ``replacing`` is the id of the run that this one puts right."""

    details: RunDetails
    files: Sequence[DataFile]
    sheet: Sheet
    replacing: str | None = None


class Checked:
    """Making one raises InputError for the first fault. ``matched`` has each row with the file of its sample."""

    def __init__(self, workspace: Workspace, request: Request, replaced: Run | None) -> None:
        self._project = workspace.project
        self._analysis = analysis_of_runs(workspace.registry)[1]
        self._request = request
        self._replaced = replaced
        self._check_id()
        self._check_files()
        self.matched = match_samples(request.sheet, request.files)
        self.build = self._agreed_build()
        self._check_holders()
        self._check_controls_stay()
        for row, _ in self.matched:
            self._check_row(row)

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
        seen: dict[str, DataFile] = {}
        for file in files:
            if file.kind not in self._analysis.kinds:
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
        for row, file in self.matched:
            if file.sha256 not in replaced and (holders := held.get(sample_key(file, row.sample))):
                raise row.error(
                    f"“{row.sample}” already belongs to case {holders[0].code}. One sample cannot be given twice. "
                    f"Remove {file.name} from that case first."
                )

    def _check_controls_stay(self) -> None:
        """Leaving a failed control out would dismiss its doubt, unsigned and unprinted."""
        if self._replaced is None:
            return
        analysed = runs.head(self._project.database, self._replaced.id).review.analysed
        controls = {sample.name for sample in self._replaced.samples if sample.role in CONTROLS}
        for row, _ in self.matched:
            if analysed and analysed.doubts and row.role == "unused" and row.sample in controls:
                raise row.error(
                    f"a control of this run has failed, so the control “{row.sample}” cannot be left unused. "
                    "Answer the run's doubt instead."
                )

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
            expected = self._analysis.read_result(row.expected, self.build)
        except ValueError as problem:
            raise row.error(f"the expected result “{row.expected}” {problem}.") from None
        if expected.status == "no_result":
            raise row.error("a positive control must be expected to give a result.")
