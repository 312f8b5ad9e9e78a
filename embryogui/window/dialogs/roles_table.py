"""The table in which a user confirms whose each sample is. Samples are matched by name, never by order."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QHeaderView, QLineEdit, QTableWidget, QTableWidgetItem, QWidget

from embryogui.analysis.sample_sheet import is_sample_sheet, read_sample_sheet
from embryogui.case.case import Case
from embryogui.case.guessing import proposed
from embryogui.case.roles import AMPLIFIED_ROLES, EMBRYO_ROLES, ROLE_NAMES, Assignment, reassign
from embryogui.case.samples import DataFile
from embryogui.errors import InputError
from embryogui.shell import choosers
from embryogui.shell.forms import YES_NO, Choice
from embryogui.shell.widgets import Banner, boxed, button, column, label, row, tooltip

_UNUSED = "unused"
_ROLES: dict[str | None, str] = dict([(None, "Choose…"), *ROLE_NAMES.items(), (_UNUSED, "Not of this case")])
_SEXES = {"unknown": "Not known", "male": "Male", "female": "Female"}
_COLUMNS = (
    "Sample",
    "File",
    "Role",
    "Embryo or name",
    "Biopsy",
    "Sex",
    "Amplified",
    "Has father's\nvariant",
    "Has mother's\nvariant",
)
# A larger file is a whole cohort's: its samples are found by searching.
_MOST_ROWS = 120


class RoleRow:
    def __init__(self, file: DataFile, sample: str, case: Case) -> None:
        self.file, self.sample, self._case = file, sample, case
        self.role, self.sex = Choice(_ROLES), Choice(_SEXES)
        self.of = QComboBox(editable=True)
        self.biopsy = Choice({0: "Auto"} | {number: str(number) for number in range(1, 10)})
        self.amplified = Choice({True: "Yes", False: "No"})
        self.paternal, self.maternal = Choice(YES_NO), Choice(YES_NO)
        self.editors = (
            self.role,
            self.of,
            self.biopsy,
            self.sex,
            self.amplified,
            self.paternal,
            self.maternal,
        )
        self.role.currentIndexChanged.connect(self._role_changed)
        self._role_changed()

    def _role_changed(self) -> None:
        role, case = self.role.value(), self._case
        named = role in (*EMBRYO_ROLES, "child", "relative")
        people = case.children if role == "child" else case.family.people
        self.of.clear()
        self.of.addItems([each.name for each in (case.embryos if role in EMBRYO_ROLES else people)] * named)
        self.of.setEditText(self.sample if named and not role.startswith("polar") else "")
        self.of.setEnabled(named)
        self.amplified.set_value(role in AMPLIFIED_ROLES)
        self.amplified.setEnabled(role not in (None, _UNUSED))
        self.biopsy.setEnabled(role == "embryo")
        self.sex.setEnabled(role in ("child", "relative", "embryo"))
        for status in (self.paternal, self.maternal):
            status.setEnabled(role not in (None, _UNUSED, "father", "mother"))

    def show(self, assignment: Assignment) -> None:
        self.role.set_value(assignment.role)
        if assignment.of:
            self.of.setEditText(assignment.of)
        if assignment.amplified is not None:
            self.amplified.set_value(assignment.amplified)
        self.sex.set_value(assignment.sex)
        self.biopsy.set_value(assignment.biopsy)
        self.paternal.set_value(assignment.paternal)
        self.maternal.set_value(assignment.maternal)

    def assignment(self) -> Assignment | None:
        if self.role.value() is None:
            raise InputError(f"Choose a role for the sample “{self.sample}”, or “{_ROLES[_UNUSED]}”.")
        if self.role.value() == _UNUSED:
            return None
        made = Assignment(self.file, self.sample, self.role.value(), self.of.currentText().strip())
        stated = {
            "biopsy": self.biopsy,
            "sex": self.sex,
            "amplified": self.amplified,
            "paternal": self.paternal,
            "maternal": self.maternal,
        }
        return replace(
            made, **{name: choice.value() for name, choice in stated.items() if choice.isEnabled()}
        )


class RolesTable(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.rows: list[RoleRow] = []
        self._files: Sequence[DataFile] = ()
        self._table = QTableWidget(0, len(_COLUMNS))
        self._table.setHorizontalHeaderLabels(list(_COLUMNS))
        self._table.verticalHeader().hide()
        self._table.setWordWrap(False)
        self._table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self._table.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self._table.horizontalHeader().setDefaultAlignment(
            Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
        )
        self._table.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        for across, width in enumerate((130, 170, 135, 66, 102, 76, 102, 102), 1):
            self._table.setColumnWidth(across, width)
        self._note, self._hint = Banner(), label("", "muted")
        self.finder = QLineEdit(placeholderText="Type a sample's name and press Tab")
        self.finder.editingFinished.connect(self._find)
        tools = row(
            self._hint,
            button("Rest not of this case", self._drop_rest),
            button("Use a sample sheet…", self._sheet),
            grow=self._hint,
        )
        self.build = Choice({None: "Choose…", "GRCh37": "GRCh37 (hg19)", "GRCh38": "GRCh38 (hg38)"})
        self._build_row = boxed(
            row(label("These files do not tell their genome build. It is", wrap=False), self.build, None)
        )
        self.setLayout(column(tools, self._build_row, self.finder, self._note, self._table, grow=self._table))

    def show_files(self, case: Case, files: Sequence[DataFile], others: Sequence[Path] = ()) -> None:
        """``others`` came with the files and are no data; one of them may be the sample sheet."""
        self._case, self._files, self.rows = case, files, []
        self._table.setRowCount(0)
        samples = [(file, name) for file in files for name in file.samples]
        cohort = len(samples) > _MOST_ROWS
        self.finder.setVisible(cohort)
        self._note.say(f"These files hold {len(samples):,} samples. Add this case's by name." * cohort)
        known = {(sample.file, sample.name) for sample in case.samples}
        for file, name in [pair for pair in samples if not cohort or (pair[0].id, pair[1]) in known]:
            made = self._row(file, name)
            if guess := proposed(case, file, name):
                made.show(guess)
            elif any(file.id == used for used, _ in known):
                made.role.set_value(_UNUSED)
        only = case.conditions[0] if len(case.conditions) == 1 else None
        self._table.setColumnHidden(7, not (only and only.variant_of("father")))
        self._table.setColumnHidden(8, not (only and only.variant_of("mother")))
        statuses = " Say which relatives have the variant: that sets the phase." * bool(only)
        self._hint.setText(f"Roles are guessed from names. Check each one.{statuses}")
        self._asks_build = not any(file.build for file in (*files, *case.files))
        self.build.set_value(case.build)
        self._build_row.setVisible(self._asks_build)
        sheets = [path for path in others if is_sample_sheet(path)]
        if len(sheets) == 1:
            self._use_sheet(sheets[0])
        if skipped := [path.name for path in others if [path] != sheets]:
            self._note.say(
                f"{self._note.text()} Not added, being of no known kind: {', '.join(skipped[:8])}.".strip(),
                "caution",
            )

    def _row(self, file: DataFile, name: str) -> RoleRow:
        for each in self.rows:
            if (each.file.id, each.sample) == (file.id, name):
                return each
        made, place = RoleRow(file, name, self._case), len(self.rows)
        self.rows.append(made)
        self._table.setRowCount(place + 1)
        for across, text in enumerate((name, file.name)):
            self._table.setItem(place, across, item := QTableWidgetItem(text))
            item.setToolTip(tooltip(text))
            item.setFlags(Qt.ItemFlag.ItemIsEnabled)
        for across, editor in enumerate(made.editors, 2):
            editor.setAccessibleName(f"{_COLUMNS[across]} of {name}")
            self._table.setCellWidget(place, across, editor)
        return made

    def _find(self) -> None:
        wanted = self.finder.text().strip().casefold()
        found = [(file, name) for file in self._files for name in file.samples if name.casefold() == wanted]
        for file, name in found:
            self._row(file, name)
        self._note.say(
            f"No sample is called “{self.finder.text()}”." if wanted and not found else "", "caution"
        )
        self.finder.clear()

    def _drop_rest(self) -> None:
        for each in self.rows:
            if each.role.value() is None:
                each.role.set_value(_UNUSED)

    def _sheet(self) -> None:
        if path := choosers.choose_file(self, "Choose the sample sheet"):
            self._use_sheet(path)

    def _use_sheet(self, path: Path) -> None:
        try:
            assignments = read_sample_sheet(path, self._files)
        except InputError as error:
            self._note.say(str(error), "bad")
            return
        for each in self.rows:
            each.role.set_value(_UNUSED)
        for assignment in assignments:
            self._row(assignment.file, assignment.sample).show(assignment)
        self._note.say(f"Roles are as in {path.name}.")

    def applied(self, case: Case) -> Case:
        if self._asks_build:
            if self.build.value() is None:
                raise InputError("Choose the genome build of these files.")
            case = case.replace(build=self.build.value())
        return reassign(
            case, self._files, [assignment for each in self.rows if (assignment := each.assignment())]
        )
