"""Signing one report, or all that a person has opened."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from embryogui.case.typed_words import TypedWords
from embryogui.errors import InputError
from embryogui.laboratory.reports.exports import export_cycles
from embryogui.laboratory.signatures import signing
from embryogui.laboratory.signatures.previews import Preview, awaiting_a_signature
from embryogui.project.sharing.signers import signers
from embryogui.project.sharing.staff_roles import StaffRole
from embryogui.report.blocks import Cell, Table
from embryogui.shell import choosers
from embryogui.shell.forms import Choice, form_rows
from embryogui.shell.grids import TableView
from embryogui.shell.project_state import ProjectState
from embryogui.shell.widgets import (
    Banner,
    Dialog,
    boxed,
    button,
    card,
    clear,
    column,
    confirm,
    label,
    row,
    scrolled,
    turn_off,
)
from embryogui.window.dialogs.passphrases import secret
from embryogui.window.dialogs.project.people import PeopleDialog
from embryogui.window.dialogs.review.reasons import ConsentPromise
from embryogui.window.dialogs.review.records import RecordsDialog
from embryogui.window.pages.pages_view import PagesView

# Nobody reads more at one sitting, and each has to be made before the list can show.
_MOST_AT_ONCE = 100


def has_signers(state: ProjectState, parent: QWidget) -> bool:
    """If not, it opens the place to add them."""
    if len(signers(state.project, "reviewer")) >= 2:
        return True
    state.runner.tell(
        "A report needs a reviewer and a different authoriser, each with a password. Add them first."
    )
    PeopleDialog(state, parent).open()
    return False


def sign_many(state: ProjectState, parent: QWidget, authorising: bool, case_ids: Sequence[str]) -> None:
    """``case_ids`` are those that the worklist has as to review, or to authorise."""
    if has_signers(state, parent):
        SignMany(state, parent, authorising, case_ids[:_MOST_AT_ONCE]).open()


def _save_pdfs(state: ProjectState, parent: QWidget, wanted: Sequence[tuple[str, str | None]]) -> None:
    if folder := choosers.choose_folder(parent, "Save the reports in"):
        work = partial(export_cycles, state.workspace, wanted, folder)
        state.runner.submit(
            "Saving reports", work, lambda paths: state.runner.tell(f"Saved {len(paths)} in {folder}")
        )


class _Signing(Dialog):
    """Whoever gives their password signs, whoever is signed in. ``but`` is a name that is not offered."""

    def __init__(self, state: ProjectState, parent: QWidget, authorising: bool, but: str = "") -> None:
        role: StaffRole = "authoriser" if authorising else "reviewer"
        super().__init__(parent, f"Sign as {role}", "Sign")
        self._state, self._authorising = state, authorising
        names = [name for name in signers(state.project, role) if name != but]
        self.signer = Choice({name: name for name in names}, state.project.user)
        self.password = secret("Your own password")
        self._ticked: set[tuple[str, str]] = set()

    def _tick_cards(self, preview: Preview) -> list[QWidget]:
        cards: list[QWidget] = []
        for identity, words in preview.ticks(self._authorising).items():
            box = QCheckBox("I have checked this, and agree")
            box.setAccessibleDescription(words)
            box.setChecked((preview.checksum, identity) in self._ticked)
            box.toggled.connect(partial(self._tick, (preview.checksum, identity)))
            cards.append(card(label(words), box))
        return cards

    def _tick(self, which: tuple[str, str], ticked: bool) -> None:
        if ticked:
            self._ticked.add(which)
        else:
            self._ticked.discard(which)

    def _seen(self, preview: Preview) -> signing.Seen:
        ticked = [identity for checksum, identity in self._ticked if checksum == preview.checksum]
        return signing.Seen(preview.case_id, preview.cycle_id, preview.checksum, ticked)

    def _sign(self, seen: Sequence[signing.Seen]) -> bool:
        if self.signer.value() is None:
            raise InputError("Nobody else has this role. A director can give it under Laboratory > People.")
        sign = signing.authorise if self._authorising else signing.review
        work = partial(sign, self._state.workspace, seen, self.signer.value(), self.password.text())
        self.ok.setEnabled(False)
        job = self._state.runner.submit("Signing", work, self._signed, self.fail, owner=self)
        self.rejected.connect(lambda: job.cancel())
        return False

    def _signed(self, _: None) -> None:
        self.accept()
        self._state.reload()
        self._state.list_changed.emit()


class SignDialog(_Signing):
    def __init__(self, state: ProjectState, parent: QWidget, preview: Preview, authorising: bool) -> None:
        super().__init__(state, parent, authorising, preview.review.reviewer.name if preview.review else "")
        self._preview, self.amendment = preview, QLineEdit()
        self._promise = ConsentPromise(state, withheld=preview.withheld)
        words = f"I have read the report of case {preview.title}, as previewed, and its evidence."
        self.add(label(f"{words} Signing issues and locks this version." if authorising else words))
        if cards := self._tick_cards(preview):
            ticks = scrolled(column(*cards, None))
            ticks.setMinimumHeight(min(110 * len(cards), 330))
            self.add(ticks)
        if preview.amends and not authorising:
            self.add(form_rows(("Reason for the amendment", self.amendment)), self._promise)
        self.add(form_rows(("Name", self.signer), ("Password", self.password)))
        self.setMinimumWidth(640)

    def commit(self) -> bool:
        amendment = TypedWords(text=self.amendment.text().strip(), free_of=self._promise.free_of())
        return self._sign([self._seen(self._preview)._replace(amendment=amendment)])


class SignMany(_Signing):
    """Choosing a report opens it. One password signs those that this person has opened, here or in a Report tab."""

    def __init__(
        self, state: ProjectState, parent: QWidget, authorising: bool, case_ids: Sequence[str]
    ) -> None:
        super().__init__(state, parent, authorising)
        self._case_ids = case_ids
        self._reports: list[Preview] = []
        self._drawn: dict[str, Preview] = {}
        self.table, self.pages, self._status, self._ticks = (
            TableView(details=True),
            PagesView(),
            Banner(),
            column(),
        )
        self._next = button("Next report", self._open_next)
        self._complete = button("Complete the record…", self._complete_record)
        left = boxed(
            column(
                form_rows(("Name", self.signer)),
                self.table,
                self._status,
                self._ticks,
                row(self._next, self._complete, None),
                form_rows(("Password", self.password)),
                grow=self.table,
            )
        )
        left.setFixedWidth(400)
        both = row(left, self.pages, grow=self.pages)
        self.add(both, grow=both)
        self.resize(parent.window().size() * 0.94)
        self.table.row_chosen.connect(self._open)
        self.signer.activated.connect(self._change_signer)
        self._load()

    @property
    def _opened(self) -> set[str]:
        return self._state.workspace.opened.setdefault(self.signer.value(), set())

    @property
    def _current(self) -> Preview | None:
        return None if self.table.current_row is None else self._reports[self.table.current_row]

    def _load(self) -> None:
        self._status.say("Making the reports…")
        turn_off(self.ok, "Wait for the reports.")
        work = partial(awaiting_a_signature, self._state.workspace, self._case_ids, self._authorising)
        self._state.runner.submit("", work, self._loaded, self.fail, key="reports to sign", owner=self)

    def _loaded(self, reports: list[Preview]) -> None:
        self._reports = reports
        self._list()
        self.table.selectRow(self.table.current_row or 0)
        self.table.setFocus()
        self._open()

    def _why_not(self, report: Preview) -> str:
        if report.obstacle:
            return report.obstacle
        if report.why_singly:
            return f"{report.why_singly} Sign it by itself, in the case's Report tab."
        if self._authorising and report.review and report.review.reviewer.name == self.signer.value():
            return "You reviewed it, so someone else must authorise it."
        return ""

    def _signable(self) -> list[Preview]:
        return [each for each in self._reports if each.checksum in self._opened and not self._why_not(each)]

    def _list(self) -> None:
        rows: list[list[str | Cell]] = []
        for report in self._reports:
            state = Cell(text="Not opened yet", tone="muted")
            if why := self._why_not(report):
                state = Cell(text="Not now", tone="caution", detail=why)
            elif report.checksum in self._opened:
                state = Cell(text="Opened", tone="good")
            rows.append([report.title, state])
        blocked = self.table.blockSignals(True)
        self.table.show_table(Table(columns=["Report", "To sign"], rows=rows))
        self.table.blockSignals(blocked)
        count = len(self._signable())
        self.ok.setText("Sign 1 report" if count == 1 else f"Sign {count} reports")
        turn_off(self.ok, "" if count else "Open a report first.")

    def _open(self) -> None:
        report = self._current
        clear(self._ticks)
        self._complete.setVisible(bool(report and report.lacks_records))
        last = self.table.current_row in (None, len(self._reports) - 1)
        turn_off(self._next, "This is the last." if last else "")
        drawn = self._drawn.get(report.checksum) if report else None
        self.pages.show_pages(drawn.pages if drawn else ())
        if report is None:
            self._status.say("No report awaits this signature.")
        elif drawn is None:
            self._status.say("Drawing the preview…")
            self._draw(report)
        else:
            self._status.say(self._why_not(report), "caution")
            for each in [] if self._why_not(report) else self._tick_cards(report):
                self._ticks.addWidget(each)
            self._opened.add(report.checksum)
            for following in self._reports[self._reports.index(report) + 1 :][:1]:
                self._draw(following)
        self._list()

    def _draw(self, report: Preview) -> None:
        key = ("draw", report.checksum)
        if report.checksum not in self._drawn and not self._state.runner.jobs.find(key):
            self._state.runner.submit("", report.drawn, self._was_drawn, self.fail, key=key, owner=self)

    def _was_drawn(self, report: Preview) -> None:
        self._drawn[report.checksum] = report
        if self._current and self._current.checksum == report.checksum:
            self._open()

    def _open_next(self) -> None:
        self.table.selectRow((self.table.current_row or 0) + 1)

    def _change_signer(self) -> None:
        self._ticked.clear()
        self._open()

    def _complete_record(self) -> None:
        if report := self._current:
            dialog = RecordsDialog(self._state, self, report.case_id, report.cycle_id)
            dialog.accepted.connect(self._load)
            dialog.open()

    def _signed(self, _: None) -> None:
        state, page, issued = self._state, self.parentWidget(), self._signable()
        super()._signed(None)
        if self._authorising and page:
            save = partial(_save_pdfs, state, page, [(report.case_id, report.cycle_id) for report in issued])
            confirm(page, "The reports have been issued", "Save their PDFs in a folder?", "Save PDFs…", save)

    def commit(self) -> bool:
        return self._sign([self._seen(report) for report in self._signable()])
