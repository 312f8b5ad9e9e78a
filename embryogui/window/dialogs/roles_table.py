"""The table in which a user confirms whose each sample is. Samples are matched by whole names, never by order."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QLineEdit, QTableWidget, QTableWidgetItem, QWidget

from embryogui.analysis.sample_sheet import is_sample_sheet, read_sample_sheet
from embryogui.case.assigning import Assignment, reassign
from embryogui.case.case import Case
from embryogui.case.cycles import name_in_case, next_cycle, only_cycle
from embryogui.case.findings import CarrierFinding, PloidyFinding
from embryogui.case.guessing import Basis, as_recorded, proposed
from embryogui.case.namesakes import possible_twins
from embryogui.case.roles import EMBRYO_ROLES
from embryogui.case.samples import DataFile
from embryogui.errors import InputError
from embryogui.formats.strs.markers import is_marker_table
from embryogui.project.sample_owners import other_owners, sample_key
from embryogui.project.store import Project
from embryogui.shell import choosers
from embryogui.shell.cycle_choice import CycleChoice
from embryogui.shell.forms import Choice
from embryogui.shell.matching import ask_columns
from embryogui.shell.widgets import Banner, boxed, button, column, label, row, tooltip
from embryogui.tables import Stated, UnclearColumns
from embryogui.window.dialogs.role_row import UNUSED, RoleRow
from embryogui.window.dialogs.status_choice import ZYGOSITY_HEADING

# Each column's heading and width; the first takes what is left.
_COLUMNS = {
    "Sample": 0,
    "File": 120,
    "Role is from": 150,
    "Role": 175,
    "Embryo or name": 115,
    "Which tube": 190,
    "Sex": 100,
    "Amplified": 74,
    "Has father's\nvariant": 100,
    "Has mother's\nvariant": 100,
    ZYGOSITY_HEADING: 200,
}
_FIRST_EDITOR, _PATERNAL, _MATERNAL, _ZYGOSITY = 3, 8, 9, 10
_BASES: dict[Basis, str] = {
    "recorded": "The case's record",
    "namesake": "Guess: same name",
    "tube": "Guess: its tube ID",
    "name": "Guess: its name",
    "role": "Guess: named as a role",
}
# A larger file is a whole cohort's: its samples are found by searching.
_MOST_ROWS = 120


class RolesTable(QWidget):
    def __init__(self, project: Project) -> None:
        super().__init__()
        self._project = project
        self.rows: list[RoleRow] = []
        self._files: Sequence[DataFile] = ()
        self._filling = False
        self._sheet_used: Path | None = None
        self._table = QTableWidget(0, len(_COLUMNS))
        self._table.setHorizontalHeaderLabels(list(_COLUMNS))
        self._table.verticalHeader().hide()
        self._table.setWordWrap(False)
        self._table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self._table.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        header = self._table.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        for across, width in enumerate(_COLUMNS.values()):
            self._table.setColumnWidth(across, width)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self._note, self._question, self._hint = Banner(), Banner(), label("", "muted")
        self.finder = QLineEdit(placeholderText="Type a sample's name and press Tab")
        self.finder.editingFinished.connect(self._find)
        tools = row(
            self._hint,
            button("Leave out the rest", self._drop_rest),
            button("Use a sample sheet…", self._sheet),
            grow=self._hint,
        )
        self.build = Choice({None: "Choose…", "GRCh37": "GRCh37 (hg19)", "GRCh38": "GRCh38 (hg38)"})
        self._build_row = _asking("These files do not tell their genome build. It is", self.build)
        self.condition = Choice({})
        self.condition.currentIndexChanged.connect(self._show_status_columns)
        self._condition_row = _asking("Statuses that are stated here are for", self.condition)
        self.cycle = CycleChoice()
        self.cycle.activated.connect(self._change_cycle)
        self._cycle_row = _asking("The embryos in these files are of", self.cycle)
        parts = (
            self._cycle_row,
            self._build_row,
            self._condition_row,
            self.finder,
            self._note,
            self._question,
        )
        self.setLayout(column(tools, *parts, self._table, grow=self._table))

    def show_files(self, case: Case, files: Sequence[DataFile], others: Sequence[Path] = ()) -> None:
        """``others`` came with the files and are no data; one of them may be the sample sheet."""
        earlier = {(each.file.id, each.sample): each for each in self.rows}
        self._case, self._files, self.rows = case, files, []
        self._owners = other_owners(self._project.database, case.id, files)
        self._offer_cycles()
        samples = [(file, name) for file in files for name in file.samples]
        cohort = len(samples) > _MOST_ROWS
        self.finder.setVisible(cohort)
        self._note.say(
            f"These files hold {len(samples):,} samples. Add this case's by name." if cohort else ""
        )
        known = {(sample.file, sample.name) for sample in case.samples}
        self._filling = True
        # Qt deletes the earlier rows' editors only once it is idle, so they can still be read here.
        self._table.setRowCount(0)
        for file, name in samples:
            if not cohort or (file.id, name) in known or (file.id, name) in earlier:
                self._propose(made := self._row(file, name))
                if (file.id, name) in earlier:
                    made.take_over(earlier[file.id, name])
        self._filling = False
        self._ask_about_twins()
        self._show_questions(case, files)
        sheets = [path for path in others if is_sample_sheet(path)]
        if len(sheets) == 1 and sheets[0] != self._sheet_used:
            self._use_sheet(sheets[0])
        if markers := [path for path in others if is_marker_table(path)]:
            advice = f"Import the markers of {markers[0].name} under Laboratory, STR markers."
            self._note.say(f"{self._note.text()} {advice}".strip(), "caution")
        if skipped := [path.name for path in others if [path] != sheets and path not in markers[:1]]:
            listed = ", ".join(skipped[:8]) + (f" and {len(skipped) - 8} more" if len(skipped) > 8 else "")
            self._note.say(
                f"{self._note.text()} Not added, being of no known kind: {listed}.".strip(), "caution"
            )

    def _offer_cycles(self) -> None:
        """A case's first data can only be of its one cycle. Any later data may be of a new one."""
        case, files = self._case, {file.id for file in self._files}
        of_embryos = [sample for sample in case.samples if case.is_embryo(sample.subject)]
        findings = (each for record in self._project.records(case.id).values() for each in record.findings)
        tested = any(isinstance(each, CarrierFinding | PloidyFinding) for each in findings)
        typed = any(condition.direct_tests for condition in case.conditions)
        self.cycle.offer(case.cycles, next_cycle(case) if of_embryos or tested or typed else None)
        recorded = {case.cycle_of(sample.subject).id for sample in of_embryos if sample.file in files}
        if len(recorded) == 1 and files <= {file.id for file in case.files}:
            self.cycle.set_value(recorded.pop())
        self._cycle_row.setVisible(self.cycle.count() > 1)
        self._chosen = self.cycle.chosen
        self._in_cycle = only_cycle(case, self._chosen or case.cycles[-1])

    def _change_cycle(self) -> None:
        places = {(s.file, s.name) for s in self._case.samples if self._case.is_embryo(s.subject)}
        recorded = [each for each in self.rows if (each.file.id, each.sample) in places]
        if self._chosen and any(each.edited for each in recorded if not each.kept):
            self.cycle.set_value(self._chosen.id)
            self._note.say(f"Confirm or cancel the changes to {self._chosen.name} first.", "caution")
            return
        self._chosen = self.cycle.chosen
        self._in_cycle = only_cycle(self._case, self._chosen or self._case.cycles[-1])
        if recorded:
            self._note.say("To move a sample to another cycle, remove its file and add it again.")
        self._filling = True
        for each in self.rows:
            each.set_case(self._in_cycle)
            role = each.role.value()
            if each in recorded or (not each.stated and role in (None, UNUSED, *EMBRYO_ROLES)):
                each.clear()
                self._propose(each)
                if role == UNUSED and each.role.value() is None:
                    each.role.set_value(UNUSED)
        self._filling = False
        self._ask_about_twins()

    def _show_questions(self, case: Case, files: Sequence[DataFile]) -> None:
        statuses = " Say which relatives have the variant: that sets the phase." if case.conditions else ""
        self._hint.setText(f"Check each guess.{statuses}")
        self.condition.set_choices(
            {"": "Choose a condition…"} | {each.id: each.label for each in case.conditions}
        )
        self._show_status_columns()
        self._condition_row.setVisible(len(case.conditions) > 1)
        self._asks_build = not any(file.build for file in (*files, *case.files))
        self.build.set_value(case.build)
        self._build_row.setVisible(self._asks_build)

    def _show_status_columns(self) -> None:
        """Those of the chosen condition, or of any until one is chosen."""
        chosen = [each for each in self._case.conditions if self.condition.value() in ("", each.id)]
        same = bool(chosen) and all(each.shares_variant for each in chosen)
        self._table.setColumnHidden(_PATERNAL, same or not any(each.variant_of("father") for each in chosen))
        self._table.setColumnHidden(_MATERNAL, same or not any(each.variant_of("mother") for each in chosen))
        self._table.setColumnHidden(_ZYGOSITY, not same)

    def _propose(self, made: RoleRow) -> None:
        file, case = made.file, self._in_cycle
        for sample in self._case.samples:
            of_this_cycle = self._chosen is not None and case.is_embryo(sample.subject)
            of_another_cycle = self._case.is_embryo(sample.subject) and not of_this_cycle
            if (sample.file, sample.name) == (file.id, made.sample) and of_another_cycle:
                made.keep(as_recorded(self._case, file, sample), self._case.cycle_of(sample.subject).name)
                return
        content, _ = key = sample_key(file, made.sample)
        proposal = proposed(
            case, file, made.sample, shared_file=any(content == each for each, _ in self._owners)
        )
        owner = self._owners.get(key)
        if owner and not (proposal and proposal.basis == "recorded"):
            made.role.set_value(UNUSED)
            made.role.setEnabled(not owner.of_embryo)
            made.explain(f"It is in case {owner.code}")
        elif proposal:
            made.show(proposal.assignment)
            made.explain(_BASES[proposal.basis])
        elif any(sample.file == file.id for sample in self._case.samples):
            made.role.set_value(UNUSED)
            made.explain(_BASES["recorded"])

    def _row(self, file: DataFile, name: str) -> RoleRow:
        for each in self.rows:
            if (each.file.id, each.sample) == (file.id, name):
                return each
        made, place = RoleRow(file, name, self._in_cycle), len(self.rows)
        self.rows.append(made)
        self._table.setRowCount(place + 1)
        for across, item in enumerate((QTableWidgetItem(name), QTableWidgetItem(file.name), made.basis)):
            self._table.setItem(place, across, item)
            item.setToolTip(tooltip(item.text()))
            item.setFlags(Qt.ItemFlag.ItemIsEnabled)
        for across, editor in enumerate(made.editors, _FIRST_EDITOR):
            editor.setAccessibleName(f"{list(_COLUMNS)[across]} of {name}")
            self._table.setCellWidget(place, across, editor)
        made.role.currentIndexChanged.connect(self._ask_about_twins)
        made.of.editTextChanged.connect(self._ask_about_twins)
        made.tube.activated.connect(partial(self._answer_alike, made))
        return made

    def _ask_about_twins(self) -> None:
        if self._filling:
            return
        names = {file.id: file.name for file in (*self._case.files, *self._files)}
        earlier: list[Assignment] = []
        for each in self.rows:
            whose = each.whose()
            places = possible_twins(self._in_cycle, whose, earlier) if whose else []
            each.ask_about({place: names[place[0]] for place in places})
            if whose:
                earlier.append(whose)
        asked = list(dict.fromkeys(each.sample for each in self.rows if each.twins))
        listed = ", ".join(asked[:6]) + (" and more" if len(asked) > 6 else "")
        question = (
            f"Another file has data for these too: {listed}. Say under “Which tube” whether each is the same "
            "tube, a rebiopsy or another embryo. Your first answer is filled in for the rest of its file."
        )
        self._question.say(question if asked else "", "caution")

    def _answer_alike(self, answered: RoleRow, _: int) -> None:
        """The other rows of its group follow an answer until they are given their own."""
        answered.follows = False
        for each in self.rows:
            if each.follows and each.twins and _group(each) == _group(answered):
                each.follow(answered)

    def _find(self) -> None:
        wanted = self.finder.text().strip().casefold()
        found = [(file, name) for file in self._files for name in file.samples if name.casefold() == wanted]
        shown = len(self.rows)
        for file, name in found:
            self._row(file, name)
        for made in self.rows[shown:]:
            self._propose(made)
        self._note.say(
            f"No sample is called “{self.finder.text()}”." if wanted and not found else "", "caution"
        )
        self.finder.clear()

    def _drop_rest(self) -> None:
        for each in self.rows:
            if each.role.value() is None:
                each.role.set_value(UNUSED)

    def _sheet(self) -> None:
        if path := choosers.choose_file(self, "Choose the sample sheet"):
            self._use_sheet(path)

    def _use_sheet(self, path: Path, stated: Stated | None = None) -> None:
        try:
            sheet = read_sample_sheet(path, self._files, stated)
        except UnclearColumns as question:
            ask_columns(self, question, partial(self._use_sheet, path))
            return
        except InputError as error:
            self._note.say(str(error), "bad")
            return
        self._filling = True
        self._sheet_used = path
        listed = {assignment.place for assignment in sheet.rows}
        for each in self.rows:
            if not each.kept and each.role.isEnabled() and (each.file.id, each.sample) not in listed:
                each.role.set_value(UNUSED)
                each.explain("Not in the sheet")
                each.stated = True
        for assignment in sheet.rows:
            if not (made := self._row(assignment.file, assignment.sample)).kept:
                made.show_sheet(assignment)
        self._filling = False
        self._ask_about_twins()
        unused = " ".join(message.text() for message in sheet.unused(self._case))
        words = f"Roles are as in {path.name}."
        self._note.say(f"{words} Not used: {unused}" if unused else words, "caution" if unused else "info")

    def applied(self, case: Case) -> Case:
        if self._asks_build:
            if self.build.value() is None:
                raise InputError("Choose the genome build of these files.")
            case = case.replace(build=self.build.value())
        whose = [assignment for each in self.rows if (assignment := each.whose())]
        cycle = case.cycles[-1]
        if self.cycle.count() > 1 and any(each.role in EMBRYO_ROLES for each in whose):
            chosen = self.cycle.required()
            cycle = next((each for each in case.cycles if each.id == chosen.id), chosen)
            case = case.with_cycle(cycle)
        rows = [each.kept for each in self.rows if each.kept]
        for assignment in filter(None, (each.assignment() for each in self.rows)):
            # A polar body that names no embryo is refused, and must not be given one here.
            if assignment.role in EMBRYO_ROLES and (assignment.of or assignment.role == "embryo"):
                assignment = replace(
                    assignment, of=name_in_case(case, cycle, assignment.owner), cycle=cycle.id
                )
            rows.append(assignment)
        return reassign(case, self._files, rows, self.condition.value())


def _group(row: RoleRow) -> str:
    """The rows of one file are a group, and so are the one-sample files of one kind."""
    return row.file.id if len(row.file.samples) > 1 else row.file.kind


def _asking(words: str, choice: Choice) -> QWidget:
    choice.setAccessibleName(words)
    return boxed(row(label(words, wrap=False), choice, None))
