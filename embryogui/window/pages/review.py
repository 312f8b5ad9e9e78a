"""Review: from embryo to embryo by keyboard, with the evidence beside the calls."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QPushButton

from embryogui.case.embryos import Embryo
from embryogui.case.tubes import names_in
from embryogui.laboratory.reports.decisions import outcome_words
from embryogui.laboratory.verdict.doubts import Question
from embryogui.laboratory.verdict.overruling import findings_by_call, why_not_overruled
from embryogui.laboratory.verdict.overview import Column, Overview, as_table
from embryogui.progress import Progress
from embryogui.report.blocks import TONE_MARKS, Block, Cell, Facts, Heading, Paragraph, Table, as_cell
from embryogui.shell.blocks_view import BlocksView
from embryogui.shell.grids import TableView
from embryogui.shell.host import Host
from embryogui.shell.panel import REMEDIES, Panel
from embryogui.shell.project_state import ProjectState
from embryogui.shell.widgets import (
    Banner,
    EmptyState,
    Part,
    boxed,
    button,
    card,
    clear,
    column,
    label,
    row,
    scrolled,
    turn_off,
)
from embryogui.window.dialogs.embryos import EmbryoDialog
from embryogui.window.dialogs.review.comments import CommentDialog
from embryogui.window.dialogs.review.doubts import AnswerDoubt
from embryogui.window.dialogs.review.overruling import OverruleDialog

# It stands for the tab where an analysis's name would, in ``ProjectState.evidence_wanted``.
REVIEW = "(review)"
_KEYS = "↑ ↓ embryo  ·  O overrule  ·  D doubt  ·  C comment"
_NOTHING_TO_DRAW = "This embryo has no sample that gave a profile or haplotypes."


class ReviewPage(Panel):
    def __init__(self, state: ProjectState, host: Host) -> None:
        super().__init__(host)
        self._state = state
        self._shown: object = None
        self._evidence_shown: object = None
        self._columns: list[Column] = []
        self._keyed: dict[str, QPushButton] = {}
        self.table, self.evidence, self._calls = TableView(), BlocksView(), column()
        calls = scrolled(column(self._calls, None))
        left = boxed(column(self.table, label(_KEYS, "muted"), calls, grow=calls))
        left.setFixedWidth(380)
        self._both = boxed(row(left, self.evidence, grow=self.evidence))
        adders = [button(REMEDIES[name], partial(host.remedy, name)) for name in ("embryos", "files")]
        self._empty = EmptyState(
            "This case has no embryos to review", "Add them, or add their files.", *adders
        )
        self.setLayout(column(self._both, self._empty, margin=10))
        self.table.row_chosen.connect(self._show_embryo)
        for key in "ODC":
            QShortcut(QKeySequence(key), self).activated.connect(partial(self._press, key))

    @property
    def embryo(self) -> Embryo | None:
        embryos, place = self._state.open_case.embryos, self.table.current_row
        return embryos[place] if place is not None and place < len(embryos) else None

    def refresh(self) -> None:
        state, case = self._state, self._state.open_case
        self._both.setVisible(bool(case.embryos))
        self._empty.setVisible(not case.embryos)
        columns = Overview(state.verdicts, state.disclosure).columns()
        shown = case, columns, state.verdicts.doubts, self._why_not_decide()
        if shown != self._shown:
            self._shown, self._columns = shown, columns
            self.table.show_table(as_table([*columns[:2], columns[-1]]))
            self.table.setFixedHeight(self.table.height_for(min(max(len(case.embryos), 1), 8)))
            self.table.selectRow(self.table.current_row or 0)
            self._show_calls()
        self._show_evidence()

    def showEvent(self, event: Any) -> None:
        self.table.setFocus()

    def reveal(self, subject: str) -> None:
        self.table.selectRow([embryo.id for embryo in self._state.open_case.embryos].index(subject))

    def _show_embryo(self) -> None:
        self._show_calls()
        self._show_evidence()

    def _why_not_decide(self) -> str:
        return self._state.locked or self._state.why_not("reviewer", "decide this")

    def _press(self, key: str) -> None:
        if action := self._keyed.get(key):
            action.click()

    def _button(self, key: str, text: str, action: Callable[[], object], why_not: str) -> QPushButton:
        """The key presses the first of its buttons that is on."""
        made = button(text, action)
        turn_off(made, why_not)
        if not why_not:
            self._keyed.setdefault(key, made)
        return made

    def _show_calls(self) -> None:
        clear(self._calls)
        self._keyed.clear()
        if (embryo := self.embryo) is None:
            return
        place = self._state.open_case.embryos.index(embryo)
        parts: list[Part] = [label(embryo.name, "heading"), _banner(self._columns[1].cells[place])]
        parts += [self._call(embryo, each, each.cells[place]) for each in self._columns if each.test]
        parts += [self._doubt(doubt) for doubt in self._state.verdicts.doubts if embryo.id in doubt.embryos]
        parts += self._orphaned_overrulings(embryo)
        if len(embryo.biopsies) > 1:
            parts.append(self._biopsies(embryo))
        comment = label(embryo.comment.text or "No comment.", "muted")
        write = self._button(
            "C", "Comment…", lambda: CommentDialog(self._state, self, embryo).open(), self._state.locked
        )
        self._calls.addWidget(card(*parts, row(comment, write, grow=comment)))

    def _call(self, embryo: Embryo, test: Column, cell: Cell) -> Part:
        state = self._state
        findings = findings_by_call(state.standings).get((embryo.id, test.test), [])
        overruled = any(
            ruling.overruling.test == test.test for ruling in state.verdicts.rulings_on(embryo.id)
        )
        why_not = self._why_not_decide() or (
            "" if overruled else why_not_overruled(state.open_case, findings)
        )
        action = self._button(
            "O",
            "Decide again…" if overruled else "Overrule…",
            lambda: OverruleDialog(state, self, embryo, test.test, test.title).open(),
            why_not,
        )
        words = column(label(test.title, "muted"), label("\n".join(filter(None, (cell.text, cell.detail)))))
        words.setSpacing(0)
        return row(words, action, grow=words)

    def _orphaned_overrulings(self, embryo: Embryo) -> list[Part]:
        """Those of a test that the case no longer has."""
        tests = {each.test for each in self._columns}
        gone = [
            each.overruling
            for each in self._state.verdicts.rulings_on(embryo.id)
            if each.overruling.test not in tests
        ]
        return [
            self._call(embryo, Column("A test that was removed", [], test=e.test), Cell(text=e.call))
            for e in gone
        ]

    def _biopsies(self, embryo: Embryo) -> Part:
        counted = "one is chosen" if embryo.accepted_biopsy else "all count"
        words = label(f"{len(embryo.biopsies)} biopsies: {counted}.", "muted")
        action = self._button(
            "",
            "Choose a biopsy…",
            lambda: EmbryoDialog(self._state, self, embryo, "accepted_biopsy").open(),
            self._why_not_decide(),
        )
        return row(words, action, grow=words)

    def _doubt(self, doubt: Question) -> Part:
        text = doubt.message.text(names=names_in(self._state.open_case))
        if doubt.answer:
            text += f"\n{outcome_words(doubt)}"
        words = label(text)
        action = self._button(
            "" if doubt.answer else "D",
            "Change…" if doubt.answer else "Answer…",
            lambda: AnswerDoubt(self._state, self, doubt).open(),
            self._why_not_decide(),
        )
        return row(words, action, grow=words)

    def _show_evidence(self) -> None:
        state, embryo = self._state, self.embryo
        current = [name for name, each in state.standings.items() if each.state == "current" and each.needed]
        stored = {name: pair for name in current if (pair := state.stored(name))}
        awaited = [each.title for each in state.standings.values() if each.awaited and each.needed]
        shown = embryo and embryo.id, [id(pair) for pair in stored.values()], awaited, state.disclosure
        if shown == self._evidence_shown:
            return
        self._evidence_shown, analyses, disclosure = (
            shown,
            state.workspace.registry.analyses,
            state.disclosure,
        )

        def gather(progress: Progress) -> list[Block]:
            blocks: list[Block] = []
            for name, (inputs, result) in stored.items():
                if embryo and (found := analyses[name].evidence(inputs, result, embryo.id, disclosure)):
                    blocks += [Heading(text=f"{embryo.name}: {analyses[name].title}")]
                    blocks += [part for block in found for part in _upright(block, embryo.name)]
            if awaited:
                blocks.append(Paragraph(text=f"Press Run all to see: {', '.join(awaited)}.", tone="muted"))
            return blocks or [Paragraph(text=_NOTHING_TO_DRAW, tone="muted")]

        # Another embryo's profile must never stand beside these calls.
        self.evidence.show_blocks([])
        self.host.submit("", gather, self.evidence.show_blocks, key="evidence", owner=self)


def _upright(block: Block, embryo: str) -> list[Block]:
    """A table of one row becomes a line for each cell, as there is no room for it beside the calls."""
    if not (isinstance(block, Table) and len(block.rows) == 1):
        return [block]
    items = []
    for title, cell in zip(block.columns, map(as_cell, block.rows[0]), strict=True):
        if cell.text and (title, cell.text) != ("Embryo", embryo):
            words = f"{TONE_MARKS[cell.tone]} {cell.text}".strip()
            items.append((title, "  ·  ".join(filter(None, (words, cell.detail)))))
    if block.caption:
        return [Facts(items=items), Paragraph(text=block.caption, tone="muted")]
    return [Facts(items=items)]


def _banner(cell: Cell) -> Banner:
    text = f"{TONE_MARKS[cell.tone]} {cell.text}\n{cell.detail}".strip()
    return Banner(text, "info" if cell.tone == "muted" else cell.tone)
