"""The form of a cycle and its embryos. Every keystroke updates the chances; a finished edit is saved."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from PySide6.QtWidgets import QHeaderView, QWidget

from embryogui.case import Case
from embryogui.case.embryos import Cycle, Embryo
from embryogui.shell.forms import Choice, form_rows
from embryogui.shell.grids import PasteGrid
from embryogui.shell.host import Host
from embryogui.shell.panel import change_settings
from embryogui.shell.plots import FigureView
from embryogui.shell.theme import current_theme
from embryogui.shell.widgets import (
    Banner,
    button,
    card,
    label,
    row,
    scrolled,
)
from embryogui_plugins.euploidy import library, report
from embryogui_plugins.euploidy.analysis import predict_case
from embryogui_plugins.euploidy.entries import Typed, own_field, read_cycle
from embryogui_plugins.euploidy.figures import NomogramPlot
from embryogui_plugins.euploidy.inputs import inputs_for
from embryogui_plugins.euploidy.method.model import Model
from embryogui_plugins.euploidy.method.predictors import OF_EMBRYO
from embryogui_plugins.euploidy.panel.fields import ChosenCell, CycleFields

_RESULTS = ("Chance of euploid", "95% interval", "Rank")
_MOST_REMARKS = 4


class CaseForm(QWidget):
    def __init__(self, host: Host) -> None:
        super().__init__()
        self._host = host
        self._model: Model | None = None
        self._plot: NomogramPlot | None = None
        self._shown: object = None
        self._fields: list[str] = []
        self._marks: list[dict[str, float]] = []
        self.cycle, self.model = Choice({}), Choice({})
        self.model.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.fields = CycleFields()
        self.fields.typed.connect(self._preview)
        self.fields.edited.connect(self._save)
        self.grid = PasteGrid([], keyed=True)
        self.grid.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        self.grid.horizontalHeader().setStretchLastSection(True)
        self.grid.verticalHeader().setDefaultSectionSize(24)
        self.grid.typing.connect(self._preview)
        self.grid.edited.connect(self._save)
        self.grid.currentCellChanged.connect(self._mark)
        self.answer, self.problems, self._about, self.nomogram = (
            label("", "heading"),
            Banner(),
            label("", "muted"),
            FigureView(),
        )
        hint = label("Grey values are worked out, unless you type one.", "muted")
        side = scrolled(
            card(form_rows(("Cycle", self.cycle), ("Model", self.model)), hint, self.fields, None)
        )
        side.setFixedWidth(335)
        self._add = button("Add embryos…", lambda: host.remedy("embryos"))
        right = scrolled(
            card(
                row(self.answer, self._add, grow=self.answer),
                self.grid,
                self.problems,
                self.nomogram,
                self._about,
                grow=self.grid,
            )
        )
        self.grid.setMinimumHeight(130)
        self.setLayout(row(side, right, grow=right))
        self.cycle.activated.connect(self.refresh)
        self.model.activated.connect(self._choose_model)

    def _cycle_of(self, case: Case) -> Cycle:
        return next((each for each in case.cycles if each.id == self.cycle.value()), case.cycles[-1])

    def refresh(self) -> None:
        host, case = self._host, self._host.case
        if case is None:
            return
        typed, models = case.settings_of("euploidy", Typed), library.models(host.library)
        current = library.current(host.library)
        self.model.set_choices({"": f"In use: {current}"} | {title: title for title in models})
        self.model.set_value(typed.model)
        cycle = self._cycle_of(case)
        self.cycle.set_choices({each.id: each.name for each in case.cycles})
        self.cycle.set_value(cycle.id)
        self._use(models.get(typed.model) or models[current])
        if self._shown != (shown := (cycle, typed, self._model)):
            self._shown = shown
            self.fields.set_texts(typed.texts.get(cycle.id, {}))
            self.grid.set_texts(
                [
                    [
                        e.name,
                        e.grade,
                        "",
                        "",
                        "",
                        *(typed.texts.get(e.id, {}).get(f, "") for f in self._fields),
                    ]
                    for e in cycle.embryos
                ]
            )
            self.grid.lock_columns([0, 2, 3, 4])
        for widget in (
            self.grid,
            self.model,
            self._add,
            *self.fields.lines.values(),
            *self.fields.choices.values(),
        ):
            widget.setEnabled(not host.locked)
        self._preview()

    def _use(self, model: Model) -> None:
        if model == self._model:
            return
        self._model = model
        used = {variable.key for variable in model.variables if variable.standard}
        self.fields.put_first(used)
        self._arrange_grid(model, used)
        self._plot = None
        self.nomogram.draw_in_turns(self._draw_nomogram(model))
        sentences = (
            report.without_a_rule(model),
            report.CAUTION,
            f"Outcome: {model.outcome}. {model.source} {model.size}. {model.limits}",
        )
        self._about.setText(" ".join(filter(None, sentences)))

    def _draw_nomogram(self, model: Model) -> Iterator[None]:
        self.nomogram.ci.clear()
        self._plot = NomogramPlot(self.nomogram.ci, model, current_theme())
        self.nomogram.setFixedHeight(27 * self._plot.rows + 20)
        yield
        self._mark()

    def _arrange_grid(self, model: Model, used: set[str]) -> None:
        """After the answers come the embryo's fields that the model uses, and then the others."""
        columns = {each.key: (each.label, each.levels) for each in OF_EMBRYO if each.key in used}
        columns |= {own_field(v): (v.label, v.levels) for v in model.variables if not v.standard}
        columns |= {
            each.key: (f"{each.label}\n(not used)", each.levels) for each in OF_EMBRYO if each.key not in used
        }
        self._fields = list(columns)
        titles = ["Embryo", "Grade", *_RESULTS, *(title for title, _ in columns.values())]
        self.grid.setColumnCount(len(titles))
        self.grid.setHorizontalHeaderLabels(titles)
        for place, (_, words) in enumerate(columns.values(), len(titles) - len(columns)):
            self.grid.setItemDelegateForColumn(
                place, ChosenCell(self.grid, words) if words else self.grid.itemDelegate()
            )
        for place in range(len(titles)):
            self.grid.setColumnWidth(place, max(64, self.grid.horizontalHeader().sectionSizeHint(place) - 4))

    def _applied(self, case: Case) -> Case:
        """The case with all that the form now holds. A pasted row with a new name is a new embryo."""
        cycle, typed = self._cycle_of(case), case.settings_of("euploidy", Typed)
        texts = typed.texts | {cycle.id: self.fields.texts()}
        known = {embryo.name: embryo for embryo in cycle.embryos}
        embryos = []
        for name, grade, _, _, _, *others in filter(lambda cells: cells[0], self.grid.texts()):
            embryos.append(embryo := (known.get(name) or Embryo(name=name)).replace(grade=grade))
            texts[embryo.id] = texts.get(embryo.id, {}) | dict(zip(self._fields, others, strict=True))
        kept = {
            owner: filled
            for owner, fields in texts.items()
            if (filled := {f: t for f, t in fields.items() if t})
        }
        case = case.with_cycle(cycle.replace(embryos=embryos))
        return case if kept == typed.texts else case.with_settings("euploidy", typed.replace(texts=kept))

    def _save(self) -> None:
        if self._host.case and not self._host.edit("Edited the euploidy form", self._applied):
            self._shown = None
            self.refresh()

    def _choose_model(self) -> None:
        change_settings(self._host, "euploidy", Typed, "Chose the euploidy model", model=self.model.value())

    def _preview(self) -> None:
        view = self._host.view
        if view is None or self._model is None:
            return
        case = self._applied(view.case)
        cycle = self._cycle_of(case)
        reading = read_cycle(case, cycle, case.settings_of("euploidy", Typed).texts.get(cycle.id, {}))
        self.fields.show_reading(reading)
        inputs = inputs_for(replace(view, case=case), self._model)
        found = predict_case(inputs).predictions
        entries = [entry for entry in inputs.embryos if entry.cycle == cycle.id]
        self.grid.show_cells(2, [report.cells(found[entry.id]) for entry in entries])
        self.answer.setText(
            report.cycle_words([found[e.id] for e in entries])
            if entries
            else "Add the cycle's embryos, or paste them with their names."
        )
        self._marks = [{} if entry.measured or entry.awaited else entry.values for entry in entries]
        impossible = [*reading.problems.values()]
        impossible += [
            f"{e.name}: {words}"
            for e in entries
            for name, words in e.problems.items()
            if name not in reading.problems
        ]
        remarks: dict[str, list[str]] = {}
        for entry in entries:
            if entry.failed:
                remarks.setdefault(report.FAILED, []).append(entry.name)
            for remark in found[entry.id].remarks:
                remarks.setdefault(remark, []).append(entry.name)
        notes = [
            f"{remark} ({', '.join(names)})" if len(names) < len(entries) else remark
            for remark, names in remarks.items()
        ]
        if warning := report.warning_about_age(self._model):
            notes.insert(0, warning.removesuffix("."))
        listed = impossible + notes
        if len(listed) > _MOST_REMARKS:
            listed[_MOST_REMARKS:] = [f"And {len(listed) - _MOST_REMARKS} more"]
        self.problems.say(" ".join(f"{each}." for each in listed), "bad" if impossible else "caution")
        self._mark()

    def _mark(self) -> None:
        """The selected embryo, or else the first that has a prediction."""
        place = self.grid.currentRow()
        marks = self._marks[place] if 0 <= place < len(self._marks) else next(filter(None, self._marks), {})
        if self._plot:
            self._plot.mark(marks)

    def select(self, subject: str) -> None:
        if case := self._host.case:
            cycle = case.cycle_of(subject)
            self.cycle.set_value(cycle.id)
            self.refresh()
            self.grid.setCurrentCell([embryo.id for embryo in cycle.embryos].index(subject), 1)
