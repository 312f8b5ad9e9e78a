"""The pedigree editor: the drawing, its actions, and the table beside it."""

from __future__ import annotations

import textwrap
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QLineEdit, QMenu, QSplitter, QTabWidget, QWidget

from embryogui.analysis.contract import CaseView
from embryogui.case import Case, Parent, Person, Sex
from embryogui.errors import InputError
from embryogui.shell.forms import Choice, form_rows
from embryogui.shell.grids import TableView
from embryogui.shell.host import Host
from embryogui.shell.theme import Theme
from embryogui.shell.widgets import Banner, Dialog, boxed, button, column, label, row, tooltip, turn_off
from embryogui.tables import key
from embryogui_plugins.pedigree import edits
from embryogui_plugins.pedigree.carriers import reads_in_words
from embryogui_plugins.pedigree.chart import NAME, Settings, followed
from embryogui_plugins.pedigree.drawing.shapes import Drawing
from embryogui_plugins.pedigree.files.sheets import HEADINGS
from embryogui_plugins.pedigree.panel.canvas import Canvas
from embryogui_plugins.pedigree.panel.people_table import PeopleTable
from embryogui_plugins.pedigree.panel.person_dialogs import PartnerDialog, PersonDialog, named
from embryogui_plugins.pedigree.report import kinship_table

_PARENTS: tuple[Parent, ...] = ("father", "mother")
# Letters. The table and the details have every note in full.
_LONGEST_NOTES = 200
_HINT = (
    "Click a person, then add their relatives. Drag to move, double-click for details, right-click for keys."
)


class Editor(QWidget):
    def __init__(self, host: Host, theme: Theme) -> None:
        super().__init__()
        self.host, self.canvas, self.table = host, Canvas(theme, movable=True), PeopleTable(host)
        self.kinship, self.side, self._key = TableView(), QTabWidget(), label("", "muted")
        self._case: Case | None = None
        self._reads: dict[str, str] = {}
        self._related: object = None
        main = [
            self._action("Partner", "P", partial(self._add, "a partner", edits.add_partner)),
            self._action("Son", "O", partial(self._add_child, "male")),
            self._action("Daughter", "D", partial(self._add_child, "female")),
            self._action(
                "Brother", "B", partial(self._add, "a brother", partial(edits.add_sibling, sex="male"))
            ),
            self._action(
                "Sister", "S", partial(self._add, "a sister", partial(edits.add_sibling, sex="female"))
            ),
            self._action("Parents", "A", partial(self._add, "parents", edits.add_parents)),
            self._action("Details…", "Return", lambda p: self._open(PersonDialog, p)),
            self._action("Link partner…", "L", lambda p: self._open(PartnerDialog, p)),
            self._action("Remove", "Del", self._remove),
        ]
        self._action("Child of unknown sex, or pregnancy", "C", partial(self._add_child, "unknown"))
        self._buttons = [button(action.text(), action.trigger) for action in main]
        self._hints = [tooltip(f"Key: {action.shortcut().toString()}") for action in main]
        self._tidy = button("Tidy", self._undo_drags)
        self._ties = {
            parent: button(f"The {parent}'s variant", partial(self._tie, parent)) for parent in _PARENTS
        }
        self.loose = Banner("", "caution", *self._ties.values())
        self.problem = Banner()
        self._covariate = button("Add a covariate…", self._ask_covariate)
        self.side.setDocumentMode(True)
        self.side.addTab(boxed(column(self.table, row(self._covariate, None))), "People")
        self.side.addTab(self.kinship, "Kinship")
        split = QSplitter()
        split.addWidget(boxed(column(self.canvas, self._key, grow=self.canvas)))
        split.addWidget(self.side)
        split.setSizes([630, 490])
        split.setStretchFactor(0, 1)
        zooms = [button("−", partial(self.canvas.zoom, 0.8)), button("+", partial(self.canvas.zoom, 1.25))]
        tools = row(
            label("Add", "muted"), *self._buttons[:6], None, *self._buttons[6:], None, self._tidy, *zooms
        )
        tools.addWidget(button("Fit", self.canvas.fit))
        tools.setSpacing(4)
        self.setLayout(column(tools, self.problem, self.loose, split, grow=split))
        self.canvas.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.canvas.customContextMenuRequested.connect(self._menu)
        self._key.setToolTip(tooltip(_HINT))
        self.canvas.chosen.connect(self.select)
        self.canvas.opened.connect(lambda _: main[6].trigger())
        self.canvas.moved.connect(
            lambda moves: host.edit("Moved a pedigree symbol", partial(edits.dragged, moves=moves))
        )
        self.table.chosen.connect(self.select)
        self.side.currentChanged.connect(self._show_kinship)

    def _action(self, title: str, keys: str, act: Callable[[Person], object]) -> QAction:
        action = QAction(title, self.canvas)
        action.setShortcut(QKeySequence(keys))
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        action.setShortcutVisibleInContextMenu(True)
        action.triggered.connect(lambda: (person := self.person) and not self.host.locked and act(person))
        self.canvas.addAction(action)
        return action

    def _menu(self, place: QPoint) -> None:
        if self.person:
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            menu.addActions(self.canvas.actions())
            menu.popup(self.canvas.viewport().mapToGlobal(place))

    @property
    def person(self) -> Person | None:
        people = self.host.case.family.people if self.host.case else ()
        return next((person for person in people if person.id == self.canvas.selected), None)

    def show_case(self, view: CaseView) -> None:
        case, condition = view.case, followed(view.case)
        reads = reads_in_words(view, condition) if condition else {}
        if case is self._case and reads == self._reads:
            return
        self._case, self._reads = case, reads
        self.table.show_case(case, reads)
        loose = sum(person.carrier is not None for person in case.family.people) if condition else 0
        self.loose.say(
            f"{loose} of the test results are tied to no variant, so are not used. If they are for "
            f"{condition.label}, choose:"
            if loose and condition
            else "",
            "caution",
        )
        for parent, tie in self._ties.items():
            tie.setVisible(bool(condition and condition.variant_of(parent)))
        dragged = any(person.shift for person in case.family.people)
        turn_off(self._tidy, self.host.locked or ("" if dragged else "No symbol has been dragged."))
        turn_off(self._covariate, self.host.locked)
        still_there = self.person or any(embryo.id == self.canvas.selected for embryo in case.embryos)
        self.select(self.canvas.selected if still_there else case.patient)

    def show_drawing(self, drawing: Drawing, fresh: bool) -> None:
        self.problem.say("")
        self.canvas.show_drawing(drawing, fresh)
        notes = textwrap.shorten(" ".join(drawing.notes), _LONGEST_NOTES, placeholder=" …")
        words = [*(f"{each}." for each in drawing.key), notes]
        if self.table.rowCount() <= 2 or not any(words):
            words.append(_HINT)
        self._key.setText(" ".join(filter(None, words)))

    def select(self, subject: str) -> None:
        if subject != self.canvas.selected:
            self.canvas.select(subject)
        self.table.select(subject)
        reason = self.host.locked or (
            "" if self.person else "Choose a person. Embryos are edited under Family and samples."
        )
        for each, hint in zip(self._buttons, self._hints, strict=True):
            turn_off(each, reason)
            each.setToolTip(each.toolTip() or hint)
        self._show_kinship()

    def _show_kinship(self) -> None:
        case, person = self.host.case, self.person
        if case and person and self.side.currentIndex() and self._related != (case.family, person.id):
            self._related = case.family, person.id
            self.host.submit(
                "",
                lambda _: kinship_table(case, person.id),
                self.kinship.show_table,
                key="kinship",
                owner=self,
            )

    def _add(self, what: str, edit: Callable[[Case, str], Case], person: Person) -> None:
        self.host.edit(f"Added {what} of {person.label}", lambda case: edit(case, person.id))
        self.canvas.setFocus()

    def _add_child(self, sex: Sex, person: Person) -> None:
        partners = edits.partners_of(self.host.case.family, person.id) if self.host.case else []
        if len(partners) < 2:
            self._add(
                "a child",
                partial(edits.add_child, sex=sex, partner_id=partners[0].id if partners else None),
                person,
            )
            return
        other = Choice(named(partners) | {None: "A new partner"}, partners[0].id)

        def add() -> None:
            self.host.apply(
                f"Added a child of {person.label}",
                lambda c: edits.add_child(c, person.id, sex, other.value()),
            )

        dialog = Dialog(self, f"Child of {person.label}", "Add", add)
        dialog.add(form_rows(("Other parent", other)))
        dialog.open()

    def _open(self, dialog: Callable[[QWidget, Host, Case, Person], Dialog], person: Person) -> None:
        if self.host.case:
            dialog(self, self.host, self.host.case, person).open()

    def _remove(self, person: Person) -> None:
        self.host.edit(
            f"Removed {person.label} from the pedigree", lambda case: edits.remove(case, person.id)
        )

    def _undo_drags(self) -> None:
        self.host.edit(
            "Tidied the pedigree", lambda c: edits.dragged(c, {p.id: -p.shift for p in c.family.people})
        )

    def _tie(self, parent: Parent) -> None:
        if self.host.case and (condition := followed(self.host.case)):
            self.host.edit(
                "Tied test results to a variant", lambda case: edits.tie_results(case, condition, parent)
            )

    def _ask_covariate(self) -> None:
        name = QLineEdit()

        def add(case: Case) -> Case:
            if key(name.text()) in ("", *HEADINGS):
                raise InputError("Give the covariate a name that no other column has.")
            settings = case.settings_of(NAME, Settings)
            return case.with_settings(
                NAME, settings.replace(covariates=(*settings.covariates, name.text().strip()))
            )

        dialog = Dialog(self, "Add a covariate", "Add", lambda: self.host.apply("Added a covariate", add))
        dialog.add(
            form_rows(("Name", name)), label("Its values are numbers: use 1 and 0 for yes and no.", "muted")
        )
        dialog.open()
