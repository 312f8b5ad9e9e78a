"""One sample's row in the table of roles."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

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


class Twin(NamedTuple):
    """A sample that may be of the same tube: the name of its file, and of its embryo."""

    file: str
    owner: str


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
        self.twins: dict[Place, Twin] = {}
        self.asked = False
        # The embryo that was proposed. Any other is the user's choice, which nothing overrides.
        self._proposed = sample
        # Whether its tube follows the answer given for another row.
        self.follows = True
        self.role.currentIndexChanged.connect(self._role_changed)
        self.role.activated.connect(lambda: self.explain("Your choice"))
        self._role_changed()

    def explain(self, basis: str) -> None:
        self.basis.setText(basis)
        self.basis.setToolTip(tooltip(basis))

    def _role_changed(self) -> None:
        role, case = self.role.value(), self._case
        named = role in (*EMBRYO_ROLES, "child", "relative")
        people = case.children if role == "child" else case.family.people
        self.of.clear()
        if named:
            self.of.addItems([each.name for each in (case.embryos if role in EMBRYO_ROLES else people)])
        self.of.setEditText(self.sample if named and not role.startswith("polar") else "")
        self.of.setEnabled(named)
        self.amplified.set_value(role in AMPLIFIED_ROLES)
        self.amplified.setEnabled(role not in (None, UNUSED))
        self.sex.setEnabled(role in ("child", "relative", "embryo"))
        for status in (self.paternal, self.maternal):
            status.set_value(None)
            status.setEnabled(role not in (None, UNUSED, "father", "mother"))
        self.ask_about(self.twins, self.asked)

    def ask_about(self, twins: Mapping[Place, Twin], asked: bool) -> None:
        """A row is ``asked`` where it has twins, or may be of another embryo than the one that it names."""
        self.twins, role = dict(twins), self.role.value()
        if asked and not self.asked:
            self.tube.set_choices({})
        self.asked = asked
        choices: dict[object, str] = (
            {None: "Choose…"} if asked else {0: "Its first" if role == "embryo" else ""}
        )
        for (file, sample), twin in twins.items():
            whose = f", of {twin.owner}" if twin.owner != sample else ""
            choices[file, sample] = f"Same tube as {sample} in {twin.file}{whose}"
        if asked and not twins:
            choices[0] = "That embryo's"
        if twins and role == "embryo":
            choices["rebiopsy"] = "A rebiopsy"
        if asked:
            choices["another"] = "Another sperm" if role == "sperm" else "Another embryo"
        if role == "embryo":
            choices |= {number: f"Biopsy {number}" for number in range(1, _MOST_BIOPSIES + 1)}
        self.tube.set_choices(choices)
        self.tube.setEnabled(len(choices) > 1)
        self.tube.view().setMinimumWidth(self.tube.view().sizeHintForColumn(0) + 30)

    def follow(self, answer: object, only_twin: bool) -> None:
        """Take another row's answer, as far as it applies here. ``only_twin``: that row had one twin alone."""
        if not isinstance(answer, tuple):
            self.tube.set_value(None)
            self.tube.set_value(0 if answer == "rebiopsy" and not self.twins else answer)
        elif not self.twins:
            self.tube.set_value(0)
        else:
            fitting = [place for place in self.twins if place[0] == answer[0]]
            fitting = fitting or (list(self.twins) if only_twin and len(self.twins) == 1 else [])
            if self.of.currentText().strip() != self._proposed:
                fitting = [place for place in fitting if self._is_own(place)]
            self.tube.set_value(next(iter(fitting), None))
            self.take_twins_embryo()

    def take_twins_embryo(self) -> None:
        """One tube is of one embryo, so the row shows the embryo of the twin that it names."""
        if isinstance(tube := self.tube.value(), tuple) and not self._is_own(tube):
            self._proposed = self.twins[tube].owner
            self.of.setEditText(self._proposed)

    def _is_own(self, twin: Place) -> bool:
        whose = self.whose()
        return whose is not None and self.twins[twin].owner.casefold() == whose.owner.casefold()

    def show(self, assignment: Assignment) -> None:
        self.role.set_value(assignment.role)
        self._proposed = assignment.owner
        if assignment.of:
            self.of.setEditText(assignment.of)
        if assignment.amplified is not None:
            self.amplified.set_value(assignment.amplified)
        self.sex.set_value(assignment.sex)
        self.tube.set_value(assignment.biopsy)
        self.paternal.set_value(assignment.paternal)
        self.maternal.set_value(assignment.maternal)

    def whose(self) -> Assignment | None:
        """The role and the name alone; None while the sample is nobody's."""
        if self.role.value() in (None, UNUSED):
            return None
        return Assignment(self.file, self.sample, self.role.value(), self.of.currentText().strip())

    def assignment(self) -> Assignment | None:
        if self.role.value() is None:
            raise InputError(f"Choose a role for the sample “{self.sample}”, or “{_ROLES[UNUSED]}”.")
        if (whose := self.whose()) is None:
            return None
        if (tube := self.tube.value()) is None:
            raise InputError(f"{self._question(whose.owner)} Say which under “Which tube”.")
        if isinstance(tube, tuple) and not self._is_own(tube):
            raise InputError(
                f"“{self.sample}” of {self.file.name} is given to {whose.owner}, but as the same tube as a sample of "
                f"{self.twins[tube].owner}. Change one of the two."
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

    def _question(self, owner: str) -> str:
        sample = f"“{self.sample}” of {self.file.name}"
        if not self.twins:
            return f"{sample} may be of this case's embryo “{owner}”, or of another that shares its name."
        file = next(iter(self.twins.values())).file
        return (
            f"“{owner}” has data in {file} too. {sample} may be the same tube, a rebiopsy or another embryo."
        )
