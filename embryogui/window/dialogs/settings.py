"""The laboratory's details and its policy."""

from __future__ import annotations

from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from embryogui.case.grounds import VERDICT_NAMES
from embryogui.errors import InputError
from embryogui.project.settings import LaboratorySettings
from embryogui.shell import choosers
from embryogui.shell.forms import Choice, ValueForm, form_rows
from embryogui.shell.pictures import png_base64
from embryogui.shell.project_state import ProjectState
from embryogui.shell.widgets import Dialog, button, column, label, row, turn_off
from embryogui.window.dialogs.references import ReferenceChooser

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
        self.form = ValueForm(LaboratorySettings)
        self.form.set_value(state.settings)
        logo = row(
            self._logo_state,
            button("No logo", self._set_logo),
            button("Choose a logo…", self._choose_logo),
            grow=self._logo_state,
        )
        registry = state.workspace.registry
        lines = registry.policy(registry.analyses)
        self.policy = {
            line.name: Choice(
                {each: VERDICT_NAMES[each] for each in line.choices}, state.settings.decision(line)
            )
            for line in lines
        }
        policy = form_rows(*((line.title, self.policy[line.name]) for line in lines))
        note = label("Every report prints these details and this policy.", "muted")
        self.genomes = ReferenceChooser(state.settings.references, state.runner)
        self.genomes.busy.connect(self._wait)
        self.genomes.failed.connect(self.fail)
        details = column(note, self.form, logo, None)
        choices = column(
            label("Policy", "heading"), policy, label("Reference genome", "heading"), self.genomes, None
        )
        sides = row(details, choices, grow=choices)
        sides.setSpacing(24)
        self.add(sides)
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
        policy = self._state.settings.policy | {name: choice.value() for name, choice in self.policy.items()}
        settings = self.form.value(logo=self._logo, policy=policy, references=self.genomes.references)
        self._state.project.save_settings(settings, self._before)
        self._state.reload()
