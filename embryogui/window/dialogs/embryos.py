"""Cycles, embryos and their biopsies."""

from __future__ import annotations

from itertools import count, islice

from PySide6.QtWidgets import QLineEdit, QSpinBox, QWidget

from embryogui.case.case import Case
from embryogui.case.cycles import name_in_case
from embryogui.case.embryos import Cycle, Embryo
from embryogui.case.grades import read_day
from embryogui.errors import InputError
from embryogui.laboratory.verdict.transfers import check_transfer
from embryogui.shell.forms import Choice, ValueForm, form_rows
from embryogui.shell.grids import PasteGrid
from embryogui.shell.project_state import ProjectState
from embryogui.shell.widgets import Dialog, button, column, label, row
from embryogui.window.dialogs.biopsies import COLUMNS, as_cells, from_cells


def _day(text: str) -> int | None:
    try:
        return read_day(text) if text else None
    except ValueError as error:
        raise InputError(f"The day “{text}” {error}.") from None


class EmbryoGrid(QWidget):
    """New embryos, one to a row."""

    def __init__(self, case: Case | None) -> None:
        super().__init__()
        self._taken = {embryo.name.casefold() for embryo in case.embryos} if case else set()
        self.number = QSpinBox(maximum=100)
        self.grid = PasteGrid(["Embryo", "Grade", *COLUMNS, "Day"])
        self.number.valueChanged.connect(self._resize)
        self.grid.edited.connect(lambda: self.number.setValue(self.grid.rowCount()))
        hint = label("Type, or paste from Excel. Tube IDs match the files' samples to embryos.", "muted")
        head = row(label("Number of embryos", wrap=False), self.number, hint, grow=hint)
        self.setLayout(column(head, self.grid, grow=self.grid))

    def _resize(self, number: int) -> None:
        rows = self.grid.texts()[:number]
        taken = self._taken | {cells[0].casefold() for cells in rows}
        free = (name for n in count(1) if (name := f"E{n}").casefold() not in taken)
        blank = [""] * (self.grid.columnCount() - 1)
        self.grid.set_texts(rows + [[name, *blank] for name in islice(free, number - len(rows))])

    def applied(self, case: Case, cycle_id: str | None = None) -> Case:
        cycle = next((each for each in case.cycles if each.id == cycle_id), case.cycles[-1])
        earlier = case
        for typed, grade, *biopsy, day in filter(any, self.grid.texts()):
            if not typed:
                raise InputError("Give every embryo a name.")
            name = name_in_case(earlier, cycle, typed)
            embryo = Embryo(name=name, grade=grade, day=_day(day), biopsies=(from_cells(biopsy),))
            case = case.with_embryo(embryo, cycle_id)
        return case


class AddEmbryos(Dialog):
    def __init__(self, state: ProjectState, parent: QWidget) -> None:
        super().__init__(parent, "Add embryos", "Add")
        case = state.open_case
        self.embryos = EmbryoGrid(case)
        self.embryos.number.setValue(1)
        cycle = Choice({each.id: each.name for each in case.cycles}, case.cycles[-1].id)
        self.on_commit = lambda: state.apply(
            "Added embryos", lambda c: self.embryos.applied(c, cycle.value())
        )
        self.add(form_rows(("Cycle", cycle)), self.embryos, grow=self.embryos)
        self.resize(1040, 480)


def edit_cycle(state: ProjectState, parent: QWidget, cycle: Cycle | None = None) -> None:
    form = ValueForm(
        Cycle,
        {"name": "Name", "retrieval_date": "Egg retrieval", "requester": "Requested by, if not the case's"},
    )
    form.set_value(cycle or Cycle(name=f"Cycle {len(state.open_case.cycles) + 1}"))
    action = f"Edited {cycle.name}" if cycle else "Added a cycle"
    dialog = Dialog(
        parent, "Cycle", "Save", lambda: state.apply(action, lambda c: c.with_cycle(form.value()))
    )
    dialog.add(form)
    dialog.open()


def _check_fate(embryo: Embryo) -> None:
    """One that is left as stored would keep its place in the order of transfer."""
    if embryo.fate == "stored" and (embryo.fate_date or embryo.outcome or embryo.prenatal_confirmation):
        raise InputError(
            "The fate is still “Stored”. Choose what became of the embryo, or clear the date of transfer or "
            "disposal, the prenatal confirmation and the outcome."
        )


class EmbryoDialog(Dialog):
    """``start_at`` names the embryo's field that gets the keyboard."""

    def __init__(self, state: ProjectState, parent: QWidget, embryo: Embryo, start_at: str = "name") -> None:
        super().__init__(parent, f"Embryo {embryo.name}")
        self._state, self._embryo = state, embryo
        titles = {
            "name": "Name",
            "grade": "Grade",
            "day": "Day",
            "pronuclei": "Pronuclei",
            "storage": "Storage place",
        }
        if state.disclosure.shows_sex(medical=any(each.x_linked for each in state.open_case.conditions)):
            titles["sex"] = "Sex, if known"
        titles |= {
            "fate": "Fate",
            "fate_date": "Date of transfer or disposal",
            "transfer_reason": "Reason for transfer",
            "prenatal_confirmation": "Prenatal confirmation",
            "outcome": "Outcome of the transfer",
        }
        self.form = ValueForm(Embryo, titles, columns=2)
        self.form.set_value(embryo)
        self.biopsies = PasteGrid(COLUMNS)
        self.biopsies.set_texts([as_cells(biopsy) for biopsy in embryo.biopsies])
        self.biopsies.setFixedHeight(125)
        tubes = {b.id: f"Biopsy {number} {b.tube}".strip() for number, b in enumerate(embryo.biopsies, 1)}
        self.preferred = Choice({None: "All of them", **tubes}, embryo.accepted_biopsy)
        self.resolution = QLineEdit(embryo.resolution)
        again = button("Add a biopsy", lambda: self.biopsies.setRowCount(self.biopsies.rowCount() + 1))
        self.add(self.form, row(label("Biopsies", "heading", wrap=False), None, again), self.biopsies)
        if len(embryo.biopsies) > 1:
            choice = ("Biopsy that the laboratory stands by", self.preferred)
            self.add(form_rows(choice, ("Why (printed on page 1)", self.resolution)))
        self.setMinimumWidth(920)
        (self.preferred if start_at == "accepted_biopsy" else self.form.editors[start_at]).setFocus()

    def commit(self) -> None:
        earlier = dict(enumerate(self._embryo.biopsies))
        rows = enumerate(self.biopsies.texts())
        biopsies = [
            from_cells(cells, earlier.get(place)) for place, cells in rows if any(cells) or place in earlier
        ]
        embryo = self.form.value(
            biopsies=biopsies,
            accepted_biopsy=self.preferred.value(),
            resolution=self.resolution.text().strip(),
        )
        _check_fate(embryo)
        check_transfer(self._embryo, embryo, self._state.verdicts.of(self._embryo))
        self._state.apply(f"Edited embryo {embryo.name}", lambda case: case.with_embryo(embryo))
