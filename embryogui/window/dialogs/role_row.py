"""One sample's row in the table of roles."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QComboBox, QCompleter, QTableWidgetItem

from embryogui.case.assigning import Assignment, Place
from embryogui.case.case import Case
from embryogui.case.cycles import without_cycle
from embryogui.case.guessing import as_known, guess_embryo
from embryogui.case.relatives import candidates_for
from embryogui.case.roles import AMPLIFIED_ROLES, EMBRYO_ROLES, NAMED_ROLES, ROLE_NAMES
from embryogui.case.samples import DataFile
from embryogui.errors import InputError
from embryogui.shell.forms import YES_NO, Choice
from embryogui.shell.widgets import tooltip
from embryogui.window.dialogs.status_choice import ZygosityChoice

UNUSED = "unused"
_ROLES: dict[str | None, str] = dict([(None, "Choose…"), *ROLE_NAMES.items(), (UNUSED, "Not of this case")])
_SEXES = {"unknown": "Not known", "male": "Male", "female": "Female"}
_MOST_BIOPSIES = 9


class _NameBox(QComboBox):
    """A name that is picked or typed in full. Neither the wheel nor a name's first letters may choose another."""

    def __init__(self) -> None:
        super().__init__(editable=True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        if completer := self.completer():
            completer.setCompletionMode(QCompleter.CompletionMode.PopupCompletion)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class RoleRow:
    """``tube`` holds a biopsy's number, another sample's place, "rebiopsy", "another", or None while unanswered."""

    def __init__(self, file: DataFile, sample: str, case: Case) -> None:
        self.file = file
        self.sample = sample
        self._case = case
        self.basis, self._basis_text = QTableWidgetItem(), ""
        self.role = Choice(_ROLES)
        self.of = _NameBox()
        self.tube = Choice({})
        self.sex = Choice(_SEXES)
        self.amplified = Choice({True: "Yes", False: "No"})
        self.paternal = Choice(YES_NO)
        self.maternal = Choice(YES_NO)
        # It stands in for those two where the parents have the same variant, and the three are kept alike.
        self.zygosity = ZygosityChoice()
        self._statuses = (self.paternal, self.maternal, self.zygosity)
        self.editors = (self.role, self.of, self.tube, self.sex, self.amplified, *self._statuses)
        self.paternal.currentIndexChanged.connect(self._show_zygosity)
        self.maternal.currentIndexChanged.connect(self._show_zygosity)
        self.zygosity.currentIndexChanged.connect(self._take_zygosity)
        self.twins: dict[Place, str] = {}
        # Whether its tube follows the answer given for another row.
        self.follows = True
        # Whether the user or a sheet has said whose it is, so that no guess may replace that.
        self.stated = False
        # What the case has on record for a sample of another cycle, which is only shown.
        self.kept: Assignment | None = None
        # What a record, a sheet or a guess last said. Its biopsy holds while the row names the same embryo.
        self._shown: Assignment | None = None
        # What the tube was last asked about.
        self._question: object = None
        # The user's own answers about the sample, whoever's it proves to be.
        self._facts: dict[Choice, object] = {}
        self.role.currentIndexChanged.connect(self._role_changed)
        self.role.activated.connect(self._note_stated)
        self.of.activated.connect(self._note_stated)
        self.of.activated.connect(self._show_chosen_person)
        if line := self.of.lineEdit():
            line.textEdited.connect(self._note_stated)
        self._fact_editors = (self.sex, self.amplified, self.paternal, self.maternal)
        for editor in self._fact_editors:
            editor.activated.connect(partial(self._note_fact, editor))
        self._role_changed()

    def _show_zygosity(self) -> None:
        with QSignalBlocker(self.zygosity):
            self.zygosity.show_answers(self.paternal.value(), self.maternal.value())

    def _take_zygosity(self) -> None:
        for editor, answer in zip((self.paternal, self.maternal), self.zygosity.value(), strict=True):
            editor.set_value(answer)
            self._facts[editor] = answer

    def explain(self, basis: str) -> None:
        self._basis_text = basis
        self.basis.setText(basis)
        self.basis.setToolTip(tooltip(basis))

    def _note_stated(self) -> None:
        self.stated = True
        self.explain("Your choice")

    def _show_chosen_person(self, place: int) -> None:
        """With what the case already says of them."""
        people = candidates_for(self._case, self.role.value())
        if self.role.value() in NAMED_ROLES and place < len(people):
            self.show(as_known(self._case, self.file, self.sample, people[place].id))

    def _note_fact(self, editor: Choice, _: int) -> None:
        self._facts[editor] = editor.value()

    @property
    def edited(self) -> bool:
        return self.stated or bool(self._facts) or self.tube.value() != (self._shown and self._shown.biopsy)

    def set_case(self, case: Case) -> None:
        """The case as another cycle sees it. The row keeps a name that was given, and forgets which tube it is."""
        name = self.of.currentText()
        by_default = name == self._default_name()
        self._case, self._question = case, None
        self._list_names()
        self._set_name(self._default_name() if by_default else name)

    def _set_name(self, name: str) -> None:
        self.of.setCurrentIndex(self.of.findText(name))
        self.of.setEditText(name)

    def _default_name(self) -> str:
        role = self.role.value()
        if role == "embryo" and (embryo := guess_embryo(self._case, self.sample)):
            return embryo.name
        return self.sample if role in ("embryo", *NAMED_ROLES) else ""

    def _list_names(self) -> None:
        role, case = self.role.value(), self._case
        self.of.clear()
        if role in EMBRYO_ROLES:
            self.of.addItems([embryo.name for embryo in case.embryos])
        elif role in NAMED_ROLES:
            self.of.addItems([person.label for person in candidates_for(case, role)])

    def _role_changed(self) -> None:
        role = self.role.value()
        named = role in (*EMBRYO_ROLES, *NAMED_ROLES)
        self._list_names()
        self._set_name(self._default_name())
        self.of.setEnabled(named)
        self.amplified.set_value(role in AMPLIFIED_ROLES)
        self.amplified.setEnabled(role not in (None, UNUSED))
        self.sex.setEnabled(role in ("embryo", *NAMED_ROLES))
        for status in self._statuses:
            status.set_value(None)
            status.setEnabled(role not in (None, UNUSED, "father", "mother"))
        self.ask_about(self.twins)

    def ask_about(self, twins: Mapping[Place, str]) -> None:
        """``twins`` are the samples that may be of the same tube, each with its file's name.

        An answer never carries over to another embryo or to other twins.
        """
        whose, role = self.whose(), self.role.value()
        if self._question == (question := (whose, dict(twins))):
            return
        self._question, self.twins, self.follows = question, dict(twins), True
        first = "Its first" if whose is None or self._case.embryo_named(whose.owner) else "A new embryo's"
        choices: dict[object, str] = {None: "Choose…"} if twins else {0: first if role == "embryo" else ""}
        for (file, sample), name in twins.items():
            choices[file, sample] = f"Same tube as {sample} in {name}"
        if twins and role == "embryo":
            choices["rebiopsy"] = "A rebiopsy"
        if twins:
            choices["another"] = "Another sperm" if role == "sperm" else "Another embryo"
        if role == "embryo":
            choices |= {number: f"Biopsy {number}" for number in range(1, _MOST_BIOPSIES + 1)}
        self.tube.set_choices({})
        self.tube.set_choices(choices)
        if self._shown and self._shown.biopsy and self._is_as_shown():
            self.tube.set_value(self._shown.biopsy)
            self.follows = False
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

    def _is_as_shown(self) -> bool:
        shown = self._shown
        if shown is None or shown.role != self.role.value():
            return False
        return self._name().casefold() == self._short(shown.of or self._default_name()).casefold()

    def _short(self, name: str) -> str:
        return without_cycle(self._case.cycles[-1], name) if self.role.value() in EMBRYO_ROLES else name

    def _name(self) -> str:
        return self._short(self.of.currentText().strip())

    def show(self, assignment: Assignment) -> None:
        self._shown = assignment
        self.role.set_value(assignment.role)
        self._set_name(assignment.of or self._default_name())
        if assignment.amplified is not None:
            self.amplified.set_value(assignment.amplified)
        self.sex.set_value(assignment.sex)
        self.paternal.set_value(assignment.paternal)
        self.maternal.set_value(assignment.maternal)
        for editor, value in self._facts.items():
            if editor.isEnabled():
                editor.set_value(value)
        self._question = None
        self.ask_about(self.twins)

    def show_sheet(self, assignment: Assignment) -> None:
        """Where the sheet names the same person or embryo, what it leaves blank stays as it was."""
        before = self.as_entered()
        self._facts.clear()
        self.role.setEnabled(True)
        self.show(assignment)
        whose = self.whose()
        if (
            before
            and whose
            and (before.role, before.owner.casefold()) == (whose.role, whose.owner.casefold())
        ):
            self.show(
                replace(
                    assignment,
                    sex=before.sex if assignment.sex == "unknown" else assignment.sex,
                    amplified=before.amplified if assignment.amplified is None else assignment.amplified,
                    paternal=before.paternal if assignment.paternal is None else assignment.paternal,
                    maternal=before.maternal if assignment.maternal is None else assignment.maternal,
                    biopsy=assignment.biopsy or before.biopsy,
                )
            )
        self.explain("The sheet")
        self.stated = True

    def take_over(self, earlier: RoleRow) -> None:
        """What the user entered for this sample before the table was made again."""
        for mine, theirs in zip(self._fact_editors, earlier._fact_editors, strict=True):
            if theirs in earlier._facts:
                self._facts[mine] = theirs.value()
        if earlier.role.value() == UNUSED:
            self.role.set_value(UNUSED)
        elif entered := (earlier if earlier.stated else self).as_entered():
            self.show(entered)
        if earlier.stated:
            self.stated = True
            self.explain(earlier._basis_text)

    def keep(self, assignment: Assignment, cycle: str) -> None:
        self.kept = assignment
        self.show(assignment)
        self.explain(f"Of {cycle}")
        for editor in self.editors:
            editor.setEnabled(False)

    def clear(self) -> None:
        self.kept, self.stated, self._shown = None, False, None
        self.role.setEnabled(True)
        self.role.set_value(None)
        self.explain("")

    def whose(self) -> Assignment | None:
        """The role and the name alone; None while the sample is nobody's, or of another cycle."""
        if self.role.value() in (None, UNUSED) or self.kept:
            return None
        return Assignment(self.file, self.sample, self.role.value(), self._name())

    def _has_sheets_zygosity(self) -> bool:
        shown, answers = self._shown, (self.paternal.value(), self.maternal.value())
        return shown is not None and shown.as_zygosity and answers == (shown.paternal, shown.maternal)

    def as_entered(self) -> Assignment | None:
        """Whether or not its tube has been answered."""
        if (whose := self.whose()) is None:
            return None
        tube = self.tube.value()
        return replace(
            whose,
            sex=self.sex.value() if self.sex.isEnabled() else "unknown",
            amplified=self.amplified.value(),
            paternal=self.paternal.value(),
            maternal=self.maternal.value(),
            as_zygosity=self._has_sheets_zygosity(),
            biopsy=tube if isinstance(tube, int) else 0,
            same_tube=tube if isinstance(tube, tuple) else None,
            rebiopsy=tube == "rebiopsy",
            another=tube == "another",
        )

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
        return self.as_entered()
