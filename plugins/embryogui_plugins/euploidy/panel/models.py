"""The project's models: their reports, and making, importing, exporting and choosing them."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from embryogui.errors import InputError
from embryogui.progress import Progress
from embryogui.saving import save_bytes
from embryogui.shell import choosers
from embryogui.shell.blocks_view import BlocksView
from embryogui.shell.forms import Choice
from embryogui.shell.host import Host
from embryogui.shell.shelving import shelve
from embryogui.shell.widgets import button, column, confirm, row, turn_off
from embryogui.tables import read_table, read_text
from embryogui_plugins.euploidy import library
from embryogui_plugins.euploidy.files.columns import HEADINGS, LIMIT
from embryogui_plugins.euploidy.method.cohort import OUTCOME, PATIENT
from embryogui_plugins.euploidy.method.model import MODEL_LIMIT, Model, default_model, parse_model
from embryogui_plugins.euploidy.model_report import validation_report, verdict
from embryogui_plugins.euploidy.panel.dialogs import TypeModel, train_on_project, train_on_table

_JSON = "Model (*.json)"


class Models(QWidget):
    def __init__(self, host: Host) -> None:
        super().__init__()
        self._host, self.choice, self.view = host, Choice({}), BlocksView()
        self.shown: Model | None = None
        self._shown_sum = ""
        self._adders = [
            button("Train on a spreadsheet…", self._from_file, primary=True),
            button("Train on this project's embryos…", lambda: train_on_project(self, host, self._add)),
            button(
                "Type in a published model…",
                lambda: TypeModel(self, lambda model: self._add(lambda _: model)).open(),
            ),
            button("Import…", self._import),
        ]
        self._use, self._remove = (
            button("Use this model…", self._confirm_use),
            button("Remove…", self._confirm_removal),
        )
        own = row(
            self.choice,
            self._use,
            button("Print its report…", self._print),
            button("Export…", self._export),
            self._remove,
            grow=self.choice,
        )
        self.setLayout(column(row(*self._adders, None), own, self.view, margin=4, grow=self.view))
        self.choice.activated.connect(self.refresh)

    def refresh(self) -> None:
        host = self._host
        current = library.current(host.library)
        self.choice.set_choices(
            {title: title + " (in use)" * (title == current) for title in library.models(host.library)}
        )
        title = self.choice.value()
        document = library.shelf(host.library).documents().get(title)
        checksum = document.sha256 if document else ""
        if self.shown is None or checksum != self._shown_sum:
            self._shown_sum = checksum
            self.shown = library.with_study(host.library, title)
            self.view.show_blocks(validation_report(self.shown))
        for each in self._adders:
            turn_off(each, host.locked)
        in_use = "It is in use." * (title == current)
        turn_off(self._use, host.locked or in_use or "It has no predictors." * (not self.shown.terms))
        turn_off(
            self._remove, host.locked or in_use or "The default stays." * (title == default_model().title)
        )

    def _add(self, make: Callable[[Progress], Model]) -> None:
        """A model that is made here is the next version of its name."""
        project = self._host.library

        def next_version(progress: Progress) -> Model:
            model = make(progress)
            return model.replace(version=library.next_version(project, model.name))

        self._keep(next_version)

    def _keep(self, make: Callable[[Progress], Model]) -> None:
        """The model is saved and shown. It is not put in use until the user says so."""
        host = self._host

        def show(title: str) -> None:
            self.refresh()
            self.choice.set_value(title)
            self.refresh()

        def save(model: Model) -> None:
            shelve(self, host, library.shelf(host.library), library.versions(model), show)

        host.submit("Euploidy model", make, save, for_case=False, owner=self)

    def _from_file(self) -> None:
        if path := choosers.choose_file(self, "Choose a spreadsheet of tested embryos"):
            self._host.submit(
                f"Reading {path.name}",
                lambda progress: read_table(
                    path,
                    (*HEADINGS, *OUTCOME, *PATIENT),
                    progress=progress,
                    limit=LIMIT,
                    needs=lambda sheet: sheet.require(*OUTCOME),
                ),
                partial(train_on_table, self, self._host, self._add),
                for_case=False,
                owner=self,
            )

    def _import(self) -> None:
        if path := choosers.choose_file(self, "Import a model", _JSON):
            self._keep(lambda _: parse_model(read_text(path, MODEL_LIMIT), path.name))

    def _export(self) -> None:
        if model := self.shown:
            self._host.export(
                model.title, _JSON, lambda path, _: save_bytes(path, model.model_dump_json(indent=1).encode())
            )

    def _print(self) -> None:
        if self.shown:
            self._host.export_pdf(
                "Euploidy model: validation report", partial(validation_report, self.shown), for_case=False
            )

    def _change(self, change: Callable[..., None]) -> None:
        if self._host.locked:
            raise InputError(self._host.locked)
        change(self._host.library, self.choice.value())
        self._host.reload()

    def _confirm_use(self) -> None:
        comparison = self.shown.study.comparison if self.shown and self.shown.study else None
        current = library.current(self._host.library)
        compared = f"It has not been compared with “{current}” on held-out patients."
        if comparison and comparison.current == current:
            compared = verdict(comparison).text
        text = f"{compared}\n\nSaved predictions of cases that follow the model in use will be out of date."
        confirm(
            self, "Use this model from now on?", text, "Use it", partial(self._change, library.make_current)
        )

    def _confirm_removal(self) -> None:
        text = "Saved results keep their copy of it. Export it first if you may want it again."
        confirm(self, "Remove this model?", text, "Remove", partial(self._change, library.remove))
