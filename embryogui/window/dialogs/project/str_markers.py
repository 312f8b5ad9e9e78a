"""The project's table of STR markers."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QWidget

from embryogui.analysis.contract import keep_str_markers, str_markers
from embryogui.case.samples import Build, StrMarker
from embryogui.errors import InputError
from embryogui.formats.strs.markers import marker_key, markers_in, read_markers
from embryogui.genome.builds import BUILDS
from embryogui.shell import choosers
from embryogui.shell.forms import Choice
from embryogui.shell.matching import ask_columns, or_question
from embryogui.shell.paste_grid import PasteGrid
from embryogui.shell.project_state import ProjectState
from embryogui.shell.widgets import Dialog, button, label, row, turn_off
from embryogui.tables import Stated, Table, UnclearColumns

_COLUMNS = ("Marker", "Chromosome", "Position", "Repeat unit", "Build")
_SPARE_ROWS = 12
_ABOUT = (
    "Every case of this project places its STRs by this table. Give each marker's name as GeneMapper or your grid has "
    "it, and its repeat as 2 or CA. Type, paste or import. A change puts the results that used that marker out of date."
)


class StrMarkersDialog(Dialog):
    def __init__(self, state: ProjectState, parent: QWidget) -> None:
        super().__init__(parent, "STR markers")
        self._state = state
        self._found = str_markers(state.project)
        self.grid = PasteGrid(_COLUMNS)
        self.build = Choice({"": "Choose…"} | {build: build for build in BUILDS})
        keys = {marker_key(marker.name) for marker in self._found}
        named = [name for file in state.view.case.files for name in file.str_names] if state.view else []
        self._show(self._found, [name for name in dict.fromkeys(named) if marker_key(name) not in keys])
        tools = row(
            label("Build of the rows that name none", wrap=False),
            self.build,
            None,
            button("More rows", lambda: self.grid.setRowCount(self.grid.rowCount() + _SPARE_ROWS)),
            button("Import a table…", self._choose),
        )
        self.add(label(_ABOUT, "muted"), tools, self.grid, grow=self.grid)
        turn_off(self.ok, state.project_locked)
        self.resize(820, 560)

    def _show(self, markers: Sequence[StrMarker], unplaced: Sequence[str] = ()) -> None:
        """The open case's markers that have no position yet come first."""
        rows = [[name, *[""] * 4] for name in unplaced]
        rows += [[each.name, each.chrom, str(each.position), str(each.unit), each.build] for each in markers]
        self.grid.set_texts([*rows, *[[""] * len(_COLUMNS)] * _SPARE_ROWS])

    @property
    def _build(self) -> Build | None:
        return next((build for build in BUILDS if build == self.build.value()), None)

    def _markers(self) -> tuple[StrMarker, ...]:
        """A row with only a name is a marker that stays unplaced."""
        rows = {line: cells for line, cells in enumerate(self.grid.texts(), 1) if any(cells[1:])}
        cells = {column: [each[number] for each in rows.values()] for number, column in enumerate(_COLUMNS)}
        return markers_in(Table("The table", cells, list(rows)), self._build)

    def commit(self) -> None:
        markers, project = self._markers(), self._state.project
        with project.together():
            if str_markers(project) != self._found:
                raise InputError("Someone else has changed this table meanwhile. Cancel, and open it again.")
            if markers != self._found:
                keep_str_markers(project, markers)
        self.accept()
        self._state.reload()

    def _choose(self) -> None:
        if path := choosers.choose_file(self, "Choose a table of STR markers"):
            self._import(path, {})

    def _import(self, path: Path, stated: Stated) -> None:
        build = self._build

        def were_read(found: tuple[Sequence[StrMarker], Sequence[str]] | UnclearColumns) -> None:
            if isinstance(found, UnclearColumns):
                ask_columns(self, found, lambda answer: self._import(path, answer))
            else:
                self._add(*found)

        work = or_question(lambda _: read_markers(path, build, stated))
        self._state.runner.submit("", work, were_read, self.fail, owner=self)

    def _add(self, markers: Sequence[StrMarker], left_out: Sequence[str]) -> None:
        try:
            known = {(marker_key(each.name), each.build): each for each in self._markers()}
        except InputError as problem:
            self.fail(f"First mend what is typed here. {problem}")
            return
        new = {(marker_key(each.name), each.build): each for each in markers}
        said = [f"{len(new)} markers were read.", *left_out]
        if changed := [each.name for key, each in new.items() if known.get(key, each) != each]:
            said.append(f"These differ from the project's, and will replace them: {', '.join(changed)}.")
        self._show(list((known | new).values()))
        self.problem.say(" ".join(said), "caution" if len(said) > 1 else "info")
