"""The page on which a study of the user's own size is simulated."""

from __future__ import annotations

from collections.abc import Sequence

from PySide6.QtWidgets import QStackedWidget, QWidget

from embryogui.errors import InputError
from embryogui.progress import Progress
from embryogui.report.blocks import Block
from embryogui.shell.blocks_view import BlocksView
from embryogui.shell.forms import ValueForm
from embryogui.shell.host import Host
from embryogui.shell.widgets import EmptyState, boxed, button, column, label, row, turn_off
from embryogui_plugins.pedigree.study.design import Design, published_designs
from embryogui_plugins.pedigree.study.report import TITLE, study_blocks
from embryogui_plugins.pedigree.study.running import run_study


class StudyPage(QWidget):
    """It stores nothing. The window's list of jobs shows its progress, and cancels it."""

    def __init__(self, host: Host) -> None:
        super().__init__()
        self._host, self.form, self.view = host, ValueForm(Design), BlocksView()
        self._pdf = button("Save as PDF…", self._export)
        turn_off(self._pdf, "Simulate first.")
        self._pages = QStackedWidget()
        self._pages.addWidget(
            EmptyState(
                "What could a study of your size detect?",
                "Simulates many studies with a known effect of the transmitting parent, and fits each one.",
            )
        )
        self._pages.addWidget(self.view)
        side = boxed(
            column(
                self.form,
                button("Simulate", lambda: self._start(published=False), primary=True),
                button("Repeat the published study", lambda: self._start(published=True)),
                label(
                    "That has three cases: 100 and 400 families with beta -0.6, and 100 with -1.2. "
                    "It takes a few minutes.",
                    "muted",
                ),
                None,
                self._pdf,
            )
        )
        side.setFixedWidth(250)
        self.setLayout(row(side, self._pages, grow=self._pages))

    def _start(self, published: bool) -> None:
        try:
            design = self.form.value()
        except InputError:
            return  # The form shows the problem by its field.
        designs = published_designs(replicates=design.replicates, seed=design.seed) if published else [design]

        def work(progress: Progress) -> list[Block]:
            return study_blocks(run_study(designs, progress))

        self._host.submit("Simulating", work, self._show, key="pedigree study", for_case=False, owner=self)

    def _show(self, blocks: Sequence[Block]) -> None:
        self.view.show_blocks(blocks)
        self._pages.setCurrentWidget(self.view)
        turn_off(self._pdf, "")

    def _export(self) -> None:
        blocks = self.view.blocks
        self._host.export_pdf(TITLE, lambda: blocks, for_case=False)
