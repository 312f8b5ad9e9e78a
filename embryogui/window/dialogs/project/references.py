"""Choosing the laboratory's reference genomes, one for each build."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from embryogui.analysis.input_files import record_reference
from embryogui.case.samples import DataFile
from embryogui.shell import choosers
from embryogui.shell.runner import Runner
from embryogui.shell.widgets import button, clear, column, label, row, tooltip, turn_off

_KINDS = "FASTA files (*.fa *.fasta *.fna *.gz *.bgz);;All files (*)"
_WAIT = "A reference genome is being checked."


class ReferenceChooser(QWidget):
    """``references`` are the chosen ones. ``busy`` carries why nothing can be saved yet, or nothing."""

    busy = Signal(str)
    failed = Signal(str)

    def __init__(self, references: Sequence[DataFile], runner: Runner) -> None:
        super().__init__()
        self.references = list(references)
        self._runner = runner
        self._rows = column()
        self._state = label("", "muted")
        self.choose = button("Choose a reference FASTA…", self._choose)
        self.setLayout(column(self._rows, row(self._state, self.choose, grow=self._state)))
        self._show()

    def _show(self) -> None:
        clear(self._rows)
        for file in self.references:
            buttons = [button("Remove", partial(self._remove, file))]
            if file.sha256:
                words = label(f"{file.build}: {file.name} (SHA-256 {file.sha256[:12]}…)")
            else:
                words = label(f"Not in use: {file.name}, which a case once named.")
                buttons.insert(0, button("Check and use", partial(self._check, Path(file.path))))
            words.setToolTip(tooltip(file.path))
            self._rows.addLayout(row(words, *buttons, grow=words))
        self._state.setText("The genome that reads are aligned to: for CRAM files, indels and GC content.")
        self._wait("")

    def _wait(self, reason: str) -> None:
        turn_off(self, reason)
        self.busy.emit(reason)

    def _remove(self, file: DataFile) -> None:
        self.references.remove(file)
        self._show()

    def _choose(self) -> None:
        if path := choosers.choose_file(self, "Choose the reference genome", _KINDS):
            self._check(path)

    def _check(self, path: Path) -> None:
        self._state.setText(f"Checking {path.name} and taking its checksum…")
        self._wait(_WAIT)
        work = partial(record_reference, path)
        self._runner.submit("", work, self._checked, self._refused, key="reference", owner=self)

    def _checked(self, file: DataFile) -> None:
        others = [each for each in self.references if each.build != file.build and each.path != file.path]
        self.references = [*others, file]
        self._show()

    def _refused(self, message: str) -> None:
        self._show()
        self.failed.emit(message)
