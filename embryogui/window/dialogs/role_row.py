"""One sample's row in the table of roles."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from PySide6.QtWidgets import QComboBox, QTableWidgetItem

from embryogui.case.assigning import Assignment, Place
from embryogui.case.case import Case
from embryogui.case.roles import AMPLIFIED_ROLES, EMBRYO_ROLES, ROLE_NAMES
from embryogui.case.samples import DataFile
from embryogui.errors import InputError
from embryogui.shell.forms import YES_NO, Choice
from embryogui.shell.widgets import tooltip

UNUSED = "unused"
_ROLES: dict[str | None, str] = dict([(None, "Choose…"), *ROLE_NAMES.items(), (UNUSED, "Not of this case")])
_SEXES = {"unknown": "Not known", "male": "Male", "female": "Female"}
_MOST_BIOPSIES = 9


class RoleRow:
    """``tube`` holds a biopsy's number, another sample's place, "rebiopsy", "another", or None while unanswered."""

    def __init__(self, file: DataFile, sample: str, case: Case) -> None:
        self.file = file
        self.sample = sample
        self._case = case
        self.basis = QTableWidgetItem()
        self.role = Choice(_ROLES)
        self.of = QComboBox(editable=True)
        self.tube = Choice({})
        self.sex = Choice(_SEXES)
        self.amplified = Choice({True: "Yes", False: "No"})
        self.paternal = Choice(YES_NO)
        self.maternal = Choice(YES_NO)
        self.editors = (self.role, self.of, self.tube, self.sex, self.amplified, self.paternal, self.maternal)
        self.twins: dict[Place, str] = {}
        # Whether its tube follows the answer given for another row.
        self.follows = True
        # Whether the user or a sheet has said whose it is, so that no guess may replace that.
        self.stated = False
        # What the case has on record for a sample of another cycle, which is only shown.
        self.kept: Assignment | None = None
        self.role.currentIndexChanged.connect(self._role_changed)
        self.role.activated.connect(lambda: self.explain("Your choice"))
        for editor in self.editors:
            if editor is not self.tube:
                editor.activated.connect(self._note_stated)
        if line := self.of.lineEdit():
            line.textEdited.connect(self._note_stated)
        self._role_changed()

    def explain(self, basis: str) -> None:
        self.basis.setText(basis)
        self.basis.setToolTip(tooltip(basis))

    def _note_stated(self) -> None:
        self.stated = True

    def set_case(self, case: Case) -> None:
        """The case as another cycle sees it. The row keeps its name, and forgets which tube it is."""
        self._case, self.follows, name = case, True, self.of.currentText()
        self._list_names()
        self.of.setEditText(name)
        if self.twins:
            self.tube.set_choices({})
            self.ask_about({})

    def _list_names(self) -> None:
        role, case = self.role.value(), self._case
        people = case.children if role == "child" else case.family.people
        self.of.clear()
        if role in (*EMBRYO_ROLES, "child", "relative"):
            self.of.addItems([each.name for each in (case.embryos if role in EMBRYO_ROLES else people)])

    def _role_changed(self) -> None:
        role = self.role.value()
        named = role in (*EMBRYO_ROLES, "child", "relative")
        self._list_names()
        self.of.setEditText(self.sample if named and not role.startswith("polar") else "")
        self.of.setEnabled(named)
        self.amplified.set_value(role in AMPLIFIED_ROLES)
        self.amplified.setEnabled(role not in (None, UNUSED))
        self.sex.setEnabled(role in ("child", "relative", "embryo"))
        for status in (self.paternal, self.maternal):
            status.set_value(None)
            status.setEnabled(role not in (None, UNUSED, "father", "mother"))
        self.ask_about(self.twins)

    def ask_about(self, twins: Mapping[Place, str]) -> None:
        """``twins`` are the samples that may be of the same tube, each with its file's name."""
        if self.twins and twins != self.twins:
            # An answer that was given for other samples does not carry over.
            self.tube.set_choices({})
        self.twins, role = dict(twins), self.role.value()
        choices: dict[object, str] = (
            {None: "Choose…"} if twins else {0: "Its first" if role == "embryo" else ""}
        )
        for (file, sample), name in twins.items():
            choices[file, sample] = f"Same tube as {sample} in {name}"
        if twins and role == "embryo":
            choices["rebiopsy"] = "A rebiopsy"
        if twins:
            choices["another"] = "Another sperm" if role == "sperm" else "Another embryo"
        if role == "embryo":
            choices |= {number: f"Biopsy {number}" for number in range(1, _MOST_BIOPSIES + 1)}
        self.tube.set_choices(choices)
        self.tube.setEnabled(len(choices) > 1 and not self.kept)
        self.tube.view().setMinimumWidth(self.tube.view().sizeHintForColumn(0) + 30)

    def follow(self, answered: RoleRow) -> None:
        """Take another row's answer, as far as it applies here."""
        answer = answered.tube.value()
        self.tube.set_value(None)
        if isinstance(answer, tuple):
            fitting = [place for place in self.twins if place[0] == answer[0]]
            if len(self.twins) == len(answered.twins) == 1 and len(self.file.samples) == 1:
                fitting = list(self.twins)
            answer = fitting[0] if len(fitting) == 1 else None
        self.tube.set_value(answer)

    def show(self, assignment: Assignment) -> None:
        self.role.set_value(assignment.role)
        if assignment.of:
            self.of.setEditText(assignment.of)
        if assignment.amplified is not None:
            self.amplified.set_value(assignment.amplified)
        self.sex.set_value(assignment.sex)
        self.tube.set_value(assignment.biopsy)
        self.paternal.set_value(assignment.paternal)
        self.maternal.set_value(assignment.maternal)

    def keep(self, assignment: Assignment, cycle: str) -> None:
        self.show(assignment)
        self.kept = assignment
        self.explain(f"Of {cycle}")
        for editor in self.editors:
            editor.setEnabled(False)

    def clear(self) -> None:
        self.kept, self.stated = None, False
        self.role.setEnabled(True)
        self.role.set_value(None)
        self.explain("")

    def whose(self) -> Assignment | None:
        """The role and the name alone; None while the sample is nobody's, or of another cycle."""
        if self.role.value() in (None, UNUSED) or self.kept:
            return None
        return Assignment(self.file, self.sample, self.role.value(), self.of.currentText().strip())

    def assignment(self) -> Assignment | None:
        if self.role.value() is None:
            raise InputError(f"Choose a role for the sample “{self.sample}”, or “{_ROLES[UNUSED]}”.")
        if (whose := self.whose()) is None:
            return None
        if (tube := self.tube.value()) is None:
            raise InputError(
                f"“{whose.owner}” has data in {next(iter(self.twins.values()))} too. Under “Which tube”, "
                f"say whether “{self.sample}” of {self.file.name} is the same tube, a rebiopsy or another embryo."
            )
        if tube == "another" and whose.role != "sperm":
            raise InputError(
                f"If “{self.sample}” of {self.file.name} is of another cycle, choose that cycle above the table, and "
                "add each cycle's files on their own. If it is of this cycle, give its embryo a name of its own."
            )
        return replace(
            whose,
            sex=self.sex.value() if self.sex.isEnabled() else "unknown",
            amplified=self.amplified.value(),
            paternal=self.paternal.value(),
            maternal=self.maternal.value(),
            biopsy=tube if isinstance(tube, int) else 0,
            same_tube=tube if isinstance(tube, tuple) else None,
            rebiopsy=tube == "rebiopsy",
            another=tube == "another",
        )
