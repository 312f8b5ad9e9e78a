"""The page on which scores are built and validated. It needs no case."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtWidgets import QTabWidget, QWidget

from embryogui.progress import Progress
from embryogui.shell.host import Host
from embryogui.shell.widgets import boxed, column
from embryogui_plugins.prs.building.settings import Request
from embryogui_plugins.prs.building.simulation import simulate, write_plink
from embryogui_plugins.prs.panel.building.build_task import BuildTask
from embryogui_plugins.prs.panel.building.validate_task import ValidateTask


class BuildingPage(QWidget):
    def __init__(self, host: Host) -> None:
        super().__init__()
        self._host = host
        self._example: TemporaryDirectory[str] | None = None
        self.building = BuildTask(host, self._validate, self._simulate)
        self._place_of_validating = column()
        self.steps = QTabWidget()
        self.steps.addTab(self.building, "Build a score")
        self.steps.addTab(boxed(self._place_of_validating), "Validate and compare")
        self.setLayout(column(self.steps))
        self.steps.currentChanged.connect(self.refresh)

    @cached_property
    def validating(self) -> ValidateTask:
        """Made when it is first needed: both forms at once would stall the window."""
        task = ValidateTask(self._host)
        self._place_of_validating.addWidget(task)
        task.show()
        return task

    def refresh(self) -> None:
        (self.validating if self.steps.currentIndex() else self.building).refresh()

    def _validate(self, keys: Sequence[str]) -> None:
        self.steps.setCurrentIndex(1)
        self.validating.scores.offer(self.validating.scores.names, keys)
        self.refresh()

    def _simulate(self) -> None:
        self._example = self._example or TemporaryDirectory(prefix="embryogui-", ignore_cleanup_errors=True)
        folder = Path(self._example.name)

        def write(_: Progress) -> tuple[Path, Path]:
            copies, case = simulate(5000, 400, seed=1)
            return (
                write_plink(folder / "simulated_training.bed", copies[:3000], case[:3000]),
                write_plink(folder / "simulated_testing.bed", copies[3000:], case[3000:]),
            )

        def fill(paths: tuple[Path, Path]) -> None:
            self.building.source.set_value("genotypes")
            self.building.files["genotypes"].set_paths(paths[:1])
            self.building.described.reset(Request(methods=(), name="simulated", trait="Simulated disease"))
            self.validating.genotypes.set_paths(paths[1:])

        self._host.submit("Simulating a study", write, fill, for_case=False, owner=self)
