"""What the two tasks share: a form on the left, and on the right its progress and then its report."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QProgressBar, QStackedWidget, QWidget

from embryogui.errors import InputError
from embryogui.progress import Progress
from embryogui.report.blocks import Block
from embryogui.shell import choosers
from embryogui.shell.blocks_view import BlocksView
from embryogui.shell.host import Host, Job
from embryogui.shell.widgets import (
    Banner,
    EmptyState,
    Part,
    boxed,
    button,
    card,
    column,
    label,
    row,
    scrolled,
    tooltip,
    turn_off,
)

T = TypeVar("T")
GENOTYPES = f"Genotypes (*.bed *.vcf *.vcf.gz *.bcf);;{choosers.ANY}"


class FileField(QWidget):
    changed = Signal()

    def __init__(self, title: str, hint: str, kinds: str = choosers.ANY, several: bool = False) -> None:
        super().__init__()
        self.paths: list[Path] = []
        self._title, self._kinds, self._several = title, kinds, several
        self._shown = QLineEdit(readOnly=True, placeholderText=hint)
        self._shown.setAccessibleName(title)
        self._clear = button("Clear", lambda: self.set_paths([]))
        self.setLayout(column(label(title), row(self._shown, self._clear, button("Choose…", self._choose))))
        self.layout().setSpacing(2)  # type: ignore[union-attr]
        self._clear.hide()

    @property
    def path(self) -> Path | None:
        return self.paths[0] if self.paths else None

    def set_paths(self, paths: Sequence[Path]) -> None:
        self.paths = list(paths)
        self._shown.setText(", ".join(path.name for path in paths))
        self._shown.setCursorPosition(0)
        self._shown.setToolTip(tooltip("\n".join(map(str, paths))))
        self._clear.setVisible(bool(paths))
        self.changed.emit()

    def _choose(self) -> None:
        if self._several and (paths := choosers.choose_files(self, self._title, self._kinds)):
            self.set_paths(list(dict.fromkeys([*self.paths, *paths])))
        elif not self._several and (path := choosers.choose_file(self, self._title, self._kinds)):
            self.set_paths([path])


class Ticks(QListWidget):
    """Names to tick."""

    def __init__(self, title: str, height: int) -> None:
        super().__init__()
        self.setAccessibleName(title)
        self.setFixedHeight(height)
        self.names: list[str] = []

    def offer(self, names: Iterable[str], ticked: Iterable[str] | None = None) -> None:
        """By default, what was ticked stays so."""
        if (names := list(names)) == self.names and ticked is None:
            return
        wanted, self.names = set(self.ticked() if ticked is None else ticked), names
        self.clear()
        for name in names:
            item = QListWidgetItem(name)
            item.setCheckState(Qt.CheckState.Checked if name in wanted else Qt.CheckState.Unchecked)
            self.addItem(item)

    def ticked(self) -> tuple[str, ...]:
        items = map(self.item, range(self.count()))
        return tuple(item.text() for item in items if item.checkState() == Qt.CheckState.Checked)


class Task(QWidget):
    def __init__(self, host: Host, verb: str, title: str) -> None:
        super().__init__()
        self.host, self._title = host, title
        self._job: Job | None = None
        self.start_button, self._cancel = button(verb, self._try, primary=True), button("Cancel", self._stop)
        self.banner, self.view, self._pages = Banner(), BlocksView(), QStackedWidget()
        self._bar, self._doing = QProgressBar(textVisible=False), label("", "muted", wrap=False)
        self._doing.setFixedWidth(320)
        self._running = boxed(row(self._doing, self._bar, self._cancel, grow=self._bar))
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self._tick)

    def arrange(self, form: Sequence[Part], empty: EmptyState, actions: Sequence[QWidget]) -> None:
        steps = scrolled(card(*form, None))
        steps.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        left = boxed(column(steps, self.start_button, grow=steps))
        left.setFixedWidth(372)
        printing = button("Save the report…", self._print)
        self._pages.addWidget(empty)
        self._pages.addWidget(boxed(column(row(*actions, printing, None), self.view, grow=self.view)))
        right = column(self._running, self.banner, self._pages, grow=self._pages)
        self.setLayout(row(left, right, margin=4, grow=right))
        self._running.hide()
        self.refresh()

    def lacking(self) -> str:
        """Why the task cannot start, if it cannot."""
        raise NotImplementedError

    def start(self) -> None:
        raise NotImplementedError

    def refresh(self) -> None:
        turn_off(self.start_button, "It is running." if self._job else self.lacking())

    def submit(self, work: Callable[[Progress], T], done: Callable[[T], object]) -> None:
        def finish(answer: T) -> None:
            self._end("")
            done(answer)

        def fail(message: str) -> None:
            self._end(message, "bad")

        self._job = self.host.submit(self._title, work, finish, fail, for_case=False, owner=self)
        self._running.show()
        self._timer.start()
        self._tick()
        self.refresh()

    def show_report(self, blocks: Sequence[Block]) -> None:
        self.view.show_blocks(blocks)
        self._pages.setCurrentIndex(1)

    def _try(self) -> None:
        self.banner.say("")
        try:
            self.start()
        except InputError as error:
            self.banner.say(str(error), "bad")

    def _tick(self) -> None:
        if self._job and self._job.cancelled:
            self._end("Cancelled.")
        elif self._job:
            self._bar.setValue(round(100 * self._job.fraction))
            self._doing.setText(self._job.message)

    def _stop(self) -> None:
        if self._job:
            self._job.cancel()
            self._tick()

    def _end(self, message: str, tone: str = "info") -> None:
        self._job = None
        self._timer.stop()
        self._running.hide()
        self.banner.say(message, tone)
        self.refresh()

    def _print(self) -> None:
        blocks = self.view.blocks
        self.host.export_pdf(self._title, lambda: blocks, for_case=False)
