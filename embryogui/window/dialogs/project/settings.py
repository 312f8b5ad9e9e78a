"""The laboratory's details and its policy."""

from __future__ import annotations

from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QTabWidget, QWidget

from embryogui.case.grounds import VERDICT_NAMES
from embryogui.errors import InputError
from embryogui.project.settings import LaboratorySettings
from embryogui.shell import choosers
from embryogui.shell.forms import Choice, ValueForm, form_rows
from embryogui.shell.pictures import png_base64
from embryogui.shell.project_state import ProjectState
from embryogui.shell.widgets import Dialog, boxed, button, column, label, row, turn_off
from embryogui.window.dialogs.project.references import ReferenceChooser
from embryogui.window.dialogs.review.limits import LimitsForm, overlaid

_LOGO_PIXELS = QSize(600, 400)


def _logo(path: Path) -> str:
    image = QImage(str(path))
    if image.isNull():
        raise InputError(f"{path.name} is not a picture that can be read. Use PNG, JPEG or SVG.")
    bounds = _LOGO_PIXELS.boundedTo(image.size())
    image = image.scaled(
        bounds, Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
    )
    size = f'width="{image.width()}" height="{image.height()}"'
    picture = f'<image {size} href="data:image/png;base64,{png_base64(image)}"/>'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{picture}</svg>'


class SettingsDialog(Dialog):
    def __init__(self, state: ProjectState, parent: QWidget) -> None:
        super().__init__(parent, "Laboratory settings and policy")
        self._state, self._logo, self._logo_state = state, state.settings.logo, label("", "muted")
        self._before = state.settings
        self.form = ValueForm(LaboratorySettings, columns=2)
        self.form.set_value(state.settings)
        logo = row(
            self._logo_state,
            button("No logo", self._set_logo),
            button("Choose a logo…", self._choose_logo),
            grow=self._logo_state,
        )
        registry = state.workspace.registry
        self._lines = lines = registry.policy(registry.analyses)
        self.policy = {
            line.name: Choice(
                {each: VERDICT_NAMES[each] for each in line.choices}, state.settings.decision(line)
            )
            for line in lines
        }
        policy = form_rows(*((line.title, self.policy[line.name]) for line in lines))
        self.limits = LimitsForm(registry, state.settings.limits)
        self.genomes = ReferenceChooser(state.settings.references, state.runner)
        self.genomes.busy.connect(self._wait)
        self.genomes.failed.connect(self.fail)
        note = label("Every report prints these details.", "muted")
        validated = label(
            f"These are {state.settings.version_words}. A change makes a new version, and puts the results that rest "
            "on a limit out of date. Signed reports stay as they are.",
            "muted",
        )
        sides = row(column(label("Policy", "heading"), policy, None), column(self.limits, None))
        sides.setSpacing(24)
        self.pages = QTabWidget()
        for title, layout in {
            "Details": column(note, self.form, logo, None, margin=10),
            "Policy and limits": column(validated, sides, None, margin=10),
            "Reference genome": column(self.genomes, None, margin=10),
        }.items():
            self.pages.addTab(boxed(layout), title)
        self.add(self.pages, grow=self.pages)
        self._set_logo(self._logo)
        self.setMinimumWidth(1120)

    def _wait(self, reason: str) -> None:
        self.problem.say("")
        turn_off(self.ok, reason)

    def _set_logo(self, logo: str = "") -> None:
        self._logo = logo
        self._logo_state.setText("Reports carry a logo." if logo else "Reports carry no logo.")

    def _choose_logo(self) -> None:
        if path := choosers.choose_file(self, "Choose a logo", "Pictures (*.png *.jpg *.jpeg *.svg *.bmp)"):
            try:
                self._set_logo(_logo(path))
            except InputError as error:
                self.fail(str(error))

    def commit(self) -> None:
        """Only what was changed is stored anew, so that an untouched policy keeps its version."""
        before = self._before
        chosen = {line: self.policy[line.name].value() for line in self._lines}
        policy = before.policy | {
            line.name: each for line, each in chosen.items() if each != before.decision(line)
        }
        limits = overlaid(before.limits, self.limits.differing_from(before.limits))
        settings = self.form.value(
            logo=self._logo, policy=policy, limits=limits, references=self.genomes.references
        )
        self._state.project.save_settings(settings, self._before)
        self._state.reload()
