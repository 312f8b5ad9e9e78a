"""A condition with each parent's variant, and what is already known of who carries it."""

from __future__ import annotations

from PySide6.QtWidgets import QGridLayout, QWidget

from embryogui.case.case import Case
from embryogui.case.conditions import (
    PARENTS,
    Condition,
    DirectTest,
    KnownStatus,
    Parent,
)
from embryogui.case.roles import ROLE_NAMES, role_of_person
from embryogui.shell.forms import YES_NO, Choice
from embryogui.shell.project_state import ProjectState
from embryogui.shell.widgets import Banner, Dialog, column, label, scrolled
from embryogui.window.dialogs.condition_form import ConditionForm
from embryogui.window.dialogs.status_choice import ZYGOSITY_HEADING, StatusChoices

_TEST_RESULTS = {None: "Not tested", True: "Detected", False: "Not detected"}
_METHODS = ("Sanger sequencing", "PCR", "Direct test")


class ConditionDialog(Dialog):
    def __init__(self, state: ProjectState, parent: QWidget, condition: Condition | None = None) -> None:
        super().__init__(parent, "Edit the condition" if condition else "Add a condition")
        self.form = ConditionForm(state.open_case, condition)
        action = f"Edited {condition.label}" if condition else "Added a condition"
        self.on_commit = lambda: state.apply(action, self.form.applied)
        self.add(self.form, None)
        self.resize(980, 380)


class KnownResults(Dialog):
    """Relatives' stated statuses, which set the phase, and embryos' direct tests, which are evidence."""

    def __init__(self, state: ProjectState, parent: QWidget, condition: Condition) -> None:
        super().__init__(parent, f"Known results for {condition.label}")
        case, self._condition = state.open_case, condition
        headings = [f"The {parent}'s variant" for parent in PARENTS if condition.variant_of(parent)]
        if condition.shares_variant:
            headings = [ZYGOSITY_HEADING]
        self._grid = QGridLayout()
        self.statuses: dict[str, StatusChoices] = {}
        self.tests: dict[str, tuple[StatusChoices, Choice]] = {}
        relatives = {
            person.id: f"{person.label} ({ROLE_NAMES[role].lower()})"
            for person in case.family.people
            if (role := role_of_person(case, person.id)) not in PARENTS
            and (role != "relative" or any(sample.subject == person.id for sample in case.samples))
        } | {
            s.id: f"{s.name} ({ROLE_NAMES[s.material].lower()})"
            for s in case.samples
            if s.material != "tissue"
        }
        self._line(*(label(text, "muted") for text in ("Relative", *headings)))
        for subject, title in relatives.items():
            status = condition.status_of(subject)
            stated: dict[Parent, bool | None] = {"father": status.paternal, "mother": status.maternal}
            self.statuses[subject] = StatusChoices(condition, YES_NO, stated)
            self._line(label(title), *self.statuses[subject].widgets)
        self._line(*(label(text, "muted") for text in ("Embryo", *headings, "Method")))
        for embryo in case.embryos:
            tests = {test.parent: test for test in condition.direct_tests if test.embryo == embryo.id}
            found = StatusChoices(condition, _TEST_RESULTS, {p: test.present for p, test in tests.items()})
            method = Choice({m: m for m in _METHODS}, next((test.method for test in tests.values()), None))
            self.tests[embryo.id] = found, method
            self._line(label(embryo.name), *found.widgets, method)
        self.on_commit = lambda: state.apply(f"Edited the known results for {condition.label}", self._applied)
        warning = "A relative's status sets the phase, so a wrong one inverts every call. State only tested results."
        self.add(Banner(warning, "caution"), area := scrolled(column(self._grid, None)), grow=area)
        self.resize(780, 560)

    def _line(self, *widgets: QWidget) -> None:
        place = self._grid.rowCount()
        for across, widget in enumerate(widgets):
            self._grid.addWidget(widget, place, across)

    def _applied(self, case: Case) -> Case:
        condition = self._condition
        for subject, choices in self.statuses.items():
            stated = choices.answers()
            status = KnownStatus(
                subject=subject, paternal=stated.get("father"), maternal=stated.get("mother")
            )
            if status != condition.status_of(subject):
                condition = condition.with_status(status)
        tests = [
            DirectTest(embryo=embryo, parent=parent, present=present, method=method.value())
            for embryo, (found, method) in self.tests.items()
            for parent, present in found.answers().items()
            if present is not None
        ]
        if set(tests) != set(condition.direct_tests):
            condition = condition.replace(direct_tests=tests)
        return case.with_condition(condition)
