"""Typing or importing outside results, and choosing the panel of normals."""

from __future__ import annotations

from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QWidget

from embryogui.case import Case, only_cycle
from embryogui.errors import InputError
from embryogui.progress import Progress
from embryogui.shell import choosers
from embryogui.shell.cycle_choice import CycleChoice
from embryogui.shell.forms import Choice, form_rows
from embryogui.shell.grids import PasteGrid
from embryogui.shell.host import Host
from embryogui.shell.matching import MatchColumns
from embryogui.shell.widgets import Dialog, boxed, button, confirm, label, row, turn_off
from embryogui.tables import Table, read_table
from embryogui_plugins.aneuploidy.files.outside_results import (
    COLUMNS,
    guess_columns,
    import_results,
)
from embryogui_plugins.aneuploidy.files.typed_result import as_typed, parse_result
from embryogui_plugins.aneuploidy.gathering import biopsy_names
from embryogui_plugins.aneuploidy.inputs import NAME, PANELS, Limits, OutsideResult, Settings
from embryogui_plugins.aneuploidy.results import Karyotype

_EXAMPLES = (
    "Type or paste each result, such as: euploid · 47,XY,+21 · monosomy 16 · mosaic +7 (40%) · del(5)(p15.3p14) · "
    "triploid · no result. Leave a row empty for none."
)


def _changed(case: Case, **changes: object) -> Case:
    return case.with_settings(NAME, case.settings_of(NAME, Settings).replace(**changes))


class _Row(NamedTuple):
    name: str
    embryo: str
    biopsy: str


class OutsideDialog(Dialog):
    def __init__(self, parent: QWidget, host: Host) -> None:
        super().__init__(parent, "PGT-A results from another laboratory")
        assert host.case
        self._host, self._case = host, host.case
        self._known = {each.biopsy: each for each in self._case.settings_of(NAME, Settings).outside_results}
        names = biopsy_names(self._case)
        self._rows = [
            _Row(names[biopsy.id], embryo.id, biopsy.id)
            for embryo in self._case.embryos
            for biopsy in embryo.biopsies
        ]
        embryos = {embryo.id: f"{embryo.name}, a removed biopsy" for embryo in self._case.embryos}
        self._rows += [
            _Row(embryos.get(each.embryo, "A removed embryo"), each.embryo, each.biopsy)
            for each in self._known.values()
            if each.biopsy not in names
        ]
        self.grid = PasteGrid(["Embryo", "Result", "Laboratory"], grows=False)
        self.grid.set_texts([[each.name, "", ""] for each in self._rows])
        for number in range(len(self._rows)):
            if item := self.grid.item(number, 0):
                item.setFlags(item.flags() & ~Qt.ItemFlag.ItemIsEditable)
        self._show(list(self._known.values()))
        self.grid.setCurrentCell(0, 1)
        self.add(label(_EXAMPLES, "muted"), self.grid, grow=self.grid)
        self.buttons.insertWidget(0, button("Import a table…", self._import))
        self.resize(820, 520)

    def _text(self, result: OutsideResult) -> str:
        return as_typed(result.karyotype, self._case.build, sex=self._host.disclosure.sex)

    def _show(self, results: list[OutsideResult]) -> None:
        """An import never replaces another result: that may be of an earlier biopsy."""
        rows, own = self.grid.texts(), {each.biopsy: each for each in results}
        for cells, place in zip(rows, self._rows, strict=True):
            if result := own.get(place.biopsy):
                if cells[1] and self._known.get(place.biopsy, result).karyotype != result.karyotype:
                    raise InputError(
                        f"{place.name} already has another result. If the table's is of a rebiopsy, add that "
                        "biopsy and name its tube in the table. Otherwise clear the earlier result first."
                    )
                cells[1:] = self._text(result), result.laboratory or cells[2]
        self._known |= own
        self.grid.set_texts(rows)

    def _karyotype(self, text: str, place: _Row) -> Karyotype:
        # An untouched row keeps the sex that its text hides.
        known = self._known.get(place.biopsy)
        if known and text == self._text(known):
            return known.karyotype
        try:
            return parse_result(text, self._case.build)
        except ValueError as problem:
            raise InputError(f"{place.name}: “{text}” {problem}.") from None

    def _import(self) -> None:
        if path := choosers.choose_file(self, "Import PGT-A results"):
            headings = [name for names in COLUMNS.values() for name in names]
            self._host.submit("", lambda _: read_table(path, headings), self._match, self.fail, owner=self)

    def _match(self, table: Table) -> None:
        wanted = {
            "embryo": "Embryo or tube",
            "result": "Result",
            "details": "Karyotype",
            "laboratory": "Laboratory",
        }
        cycle = CycleChoice()
        cycle.offer(self._case.cycles)

        def matched(chosen: dict[str, str]) -> None:
            self._show(import_results(table, chosen, only_cycle(self._case, cycle.required())))

        dialog = MatchColumns(self, table, wanted, guess_columns(table), matched)
        if len(self._case.cycles) > 1:
            dialog.add(form_rows(("These embryos are of", cycle)))
        dialog.open()

    def commit(self) -> None:
        results = [
            OutsideResult(
                embryo=place.embryo,
                biopsy=place.biopsy,
                karyotype=self._karyotype(text, place),
                laboratory=laboratory,
            )
            for (_, text, laboratory), place in zip(self.grid.texts(), self._rows, strict=True)
            if text
        ]

        def enter(case: Case) -> Case:
            stored = {
                each.biopsy: each.karyotype for each in case.settings_of(NAME, Settings).outside_results
            }
            for result in results:
                if stored.get(result.biopsy) != result.karyotype and case.is_embryo(result.embryo):
                    case = case.with_embryo(case.embryo(result.embryo).with_new_data(result.biopsy))
            return _changed(case, outside_results=results)

        self._host.apply("Entered outside PGT-A results", enter)
        if not self._host.standing(NAME).obstacle:
            self._host.run(NAME)


class ReferenceDialog(Dialog):
    def __init__(self, parent: QWidget, host: Host) -> None:
        super().__init__(parent, "Reference for copy number")
        assert host.case
        self._host, self._case = host, host.case
        self._settings = self._case.settings_of(NAME, Settings)
        self.panel = Choice({})
        self.name = QLineEdit(placeholderText="Such as the kit and the year")
        self._delete = button("Delete", self._confirm_deletion)
        self.panel.currentIndexChanged.connect(self._chosen)
        self._list(self._settings.panel)
        self.add(
            label(
                "Amplification bias is learnt from the run's other samples, or from a panel of your own euploid "
                "biopsies made with the same kit. A panel is kept for every case of this project.",
                "muted",
            ),
            form_rows(
                ("Panel of normals", boxed(row(self.panel, self._delete, grow=self.panel))),
                (
                    "New panel's name",
                    boxed(row(self.name, button("Make from files…", self._make), grow=self.name)),
                ),
            ),
        )
        self.setMinimumWidth(640)

    def _list(self, chosen: str) -> None:
        panels = {
            each.key: f"{each.key} ({each.summary['samples']} samples, {each.summary['build']})"
            for each in self._host.library.documents(PANELS)
        }
        self.panel.set_choices({"": "None: use the run's other samples"} | panels)
        self.panel.set_value(chosen)
        self._chosen()

    def _chosen(self) -> None:
        turn_off(self._delete, "" if self.panel.value() else "Choose a panel first.")

    def _confirm_deletion(self) -> None:
        name = self.panel.value()

        def delete() -> None:
            self._host.library.delete(PANELS, name)
            self._host.reload()
            self._list("")

        confirm(
            self, "Delete the panel", f"Results that used “{name}” will be out of date.", "Delete", delete
        )

    def _make(self) -> None:
        paths = choosers.choose_files(self, "Choose the counts or alignments of euploid biopsies")
        if not paths:
            return
        name = self.name.text().strip() or paths[0].stem
        library, view = self._host.library, self._host.view
        assert view
        if any(each.key == name for each in library.documents(PANELS)):
            self.fail(f"There is already a panel called “{name}”. Type another name.")
            return
        limits, build = view.limits(NAME, Limits), self._case.build

        def work(progress: Progress) -> int:
            from embryogui_plugins.aneuploidy.method.normals import make_panel

            panel, left_out = make_panel(paths, build, limits, view.reference, progress)
            library.put(
                PANELS,
                name,
                panel.model_dump_json().encode(),
                {"samples": len(panel.samples), "build": panel.build},
            )
            return left_out

        def done(left_out: int) -> None:
            self._list(name)
            self.problem.say(f"Saved “{name}”. Left out as abnormal or unsound: {left_out}.", "info")

        self.problem.say("Making the panel…", "info")
        self._host.submit("Making a panel of normals", work, done, self.fail, owner=self)

    def commit(self) -> None:
        self._host.apply(
            "Changed the reference for copy number",
            lambda c: _changed(c, panel=self.panel.value()),
        )
