"""A grid in which a family's STR alleles are typed. It is saved as a file, and added like any other."""

from __future__ import annotations

from pathlib import Path

from PySide6.QtWidgets import QHeaderView, QInputDialog, QTableWidgetItem, QWidget

from embryogui.analysis.contract import str_markers
from embryogui.case.case import Case
from embryogui.case.samples import StrMarker
from embryogui.errors import InputError
from embryogui.formats.strs.markers import must_stay_unread
from embryogui.formats.strs.typed import typed_alleles
from embryogui.haplotyping.parameters import STR_REACH
from embryogui.shell import choosers
from embryogui.shell.paste_grid import PasteGrid
from embryogui.shell.project_state import ProjectState
from embryogui.shell.widgets import Dialog, button, label, row
from embryogui.tables import write_table
from embryogui.window.dialogs.files import add_files

_SPARE_ROWS = 8
_ABOUT = (
    "Type or paste each sample's alleles as 138/142, as sizes or as repeats. One allele alone may be a homozygote or a "
    "dropout. Leave out stutter, but type any third allele. Leave a failed marker blank. The grid is saved as a file, "
    "and you then confirm whose each sample is."
)


class TypedAllelesDialog(Dialog):
    def __init__(self, state: ProjectState, parent: QWidget) -> None:
        super().__init__(parent, "Type STR alleles", "Save and add…")
        self._state, self._parent, self._case = state, parent, state.open_case
        self._markers = str_markers(state.project)
        self.grid = PasteGrid(["Sample", *_markers_of(self._case, self._markers)])
        self.grid.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        names = ["Father", "Mother", *(child.label for child in self._case.children)]
        names += [embryo.name for embryo in self._case.cycles[-1].embryos]
        self.grid.set_texts([[name] for name in [*names, *[""] * _SPARE_ROWS]])
        tools = row(
            None,
            button("More rows", lambda: self.grid.setRowCount(self.grid.rowCount() + _SPARE_ROWS)),
            button("Add a marker…", self._add_marker),
        )
        self.add(label(_ABOUT, "muted"), tools, self.grid, grow=self.grid)
        if self.grid.columnCount() == 1:
            self.problem.say(
                "The project's table of STR markers has none near this case's conditions.", "caution"
            )
        self.resize(1100, 600)

    def _add_marker(self) -> None:
        names = [marker.name for marker in self._markers if marker.name not in self._columns()]
        names = [
            name for name in dict.fromkeys(names) if not must_stay_unread(self._case, name, self._markers)
        ]
        if not names:
            self.fail("The project has no further marker. Add it under Laboratory, STR markers.")
            return
        name, chosen = QInputDialog.getItem(self, "Add a marker", "Marker", names, editable=False)
        if chosen:
            self.grid.insertColumn(place := self.grid.columnCount())
            self.grid.setHorizontalHeaderItem(place, QTableWidgetItem(name))

    def _columns(self) -> list[str]:
        items = map(self.grid.horizontalHeaderItem, range(self.grid.columnCount()))
        return [item.text() if item else "" for item in items]

    def _rows(self) -> list[list[str]]:
        """A row for each sample and marker, as GeneMapper's table has."""
        rows: list[list[str]] = []
        for line, (sample, *cells) in enumerate(self.grid.texts(), 1):
            if not any(cells):
                continue
            if not sample or sample.casefold() in {each[0].casefold() for each in rows}:
                raise InputError(f"Give the sample in row {line} a name of its own.")
            for marker, text in zip(self._columns()[1:], cells, strict=True):
                try:
                    rows.append([sample, marker, "/".join(typed_alleles(text))])
                except ValueError as problem:
                    raise InputError(f"{sample}, {marker}: “{text}” {problem}.") from None
        if not rows:
            raise InputError("No allele has been typed.")
        return rows

    def commit(self) -> bool:
        rows = self._rows()
        # Not as CSV: Excel would make dates of such alleles as 9/12.
        kinds = "Excel workbook (*.xlsx)"
        if path := choosers.choose_target(
            self, "Save the typed alleles", f"{self._case.code} STRs.xlsx", kinds
        ):
            self._save(path, rows)
        return False

    def _save(self, path: Path, rows: list[list[str]]) -> None:
        if any(Path(file.path) == path for file in self._case.files):
            raise InputError(f"{path.name} is already one of this case's files. Choose another name.")
        write_table(path, ["Sample", "Marker", "Alleles"], rows)
        self.accept()
        add_files(self._state, self._parent, [path])


def _markers_of(case: Case, markers: tuple[StrMarker, ...]) -> list[str]:
    """Those near its variants and its genes under exclusion testing, in order. None may be a gene's own repeat."""
    places = [
        (variant.chrom, variant.position) for condition in case.conditions for variant in condition.variants
    ]
    places += [span[:2] for gene in case.unread_genes for span in gene.spans_on(case.build)]
    near = [
        marker
        for marker in sorted(markers, key=lambda marker: (marker.chrom, marker.position))
        if case.build in (None, marker.build)
        and any(marker.chrom == chrom and abs(marker.position - at) <= STR_REACH for chrom, at in places)
    ]
    return [
        name
        for name in dict.fromkeys(each.name for each in near)
        if not must_stay_unread(case, name, markers)
    ]
