"""The step that matches a spreadsheet's columns to what an import needs."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import TypeVar

from PySide6.QtWidgets import QWidget

from embryogui.errors import InputError
from embryogui.progress import Progress
from embryogui.report.blocks import Table as ShownTable
from embryogui.shell.forms import Choice, form_rows
from embryogui.shell.grids import TableView
from embryogui.shell.widgets import Banner, Dialog, label, row, scrolled
from embryogui.tables import Table, UnclearColumns

T = TypeVar("T")
_PREVIEW_ROWS = 30


class MatchColumns(Dialog):
    """``wanted`` gives each role's label and ``guesses`` its likely column. ``doubts`` say why some have none.

    ``matched`` gets the column chosen for each role that has one. It may raise InputError to keep the dialog
    open. More options can be put under the form with ``add``.
    """

    def __init__(
        self,
        parent: QWidget,
        table: Table,
        wanted: Mapping[str, str],
        guesses: Mapping[str, str | None],
        matched: Callable[[dict[str, str]], object],
        verb: str = "Import",
        doubts: Iterable[str] = (),
    ) -> None:
        super().__init__(parent, f"Match the columns of {table.name}", verb, lambda: matched(self.chosen()))
        offered = {None: "Not in this file"} | {column: column for column in table.columns}
        self.choices = {role: Choice(offered, guesses.get(role)) for role in wanted}
        form = scrolled(form_rows(*((wanted[role], choice) for role, choice in self.choices.items())))
        form.setFixedWidth(430)
        preview = TableView()
        cells = zip(*(texts[:_PREVIEW_ROWS] for texts in table.cells.values()), strict=True)
        preview.show_table(ShownTable(columns=table.columns, rows=list(cells)))
        both = row(form, preview, grow=preview)
        self.add(label("Check each guess against the first rows.", "muted"), both, grow=both)
        if table.left_out:
            self.add(Banner(" ".join(table.left_out)))
        if doubt := " ".join(doubts):
            self.problem.say(doubt, "caution")
        self.resize(1060, 600)

    def chosen(self) -> dict[str, str]:
        return {role: choice.value() for role, choice in self.choices.items() if choice.value() is not None}


def or_question(work: Callable[[Progress], T]) -> Callable[[Progress], T | UnclearColumns]:
    """Work for a job, which gives a reader's question as its answer. Pass that to ``ask_columns``."""

    def asking(progress: Progress) -> T | UnclearColumns:
        try:
            return work(progress)
        except UnclearColumns as question:
            return question

    return asking


def ask_columns(
    parent: QWidget, question: UnclearColumns, answered: Callable[[dict[str, str]], object]
) -> MatchColumns:
    """``answered`` gets what the user stated for every role, with which to read the file again."""
    titles = {name: role.title for name, role in question.roles.items()}
    guesses = {role: column for role, column in question.found.items() if role != question.asked}

    def matched(chosen: dict[str, str]) -> object:
        if question.asked in question.found and question.asked not in chosen:
            raise InputError(f"Choose the column for “{titles[question.asked]}”.")
        return answered(dict.fromkeys(titles, "") | chosen)

    dialog = MatchColumns(
        parent, question.table, titles, guesses, matched, "Use these columns", [str(question)]
    )
    dialog.open()
    return dialog
