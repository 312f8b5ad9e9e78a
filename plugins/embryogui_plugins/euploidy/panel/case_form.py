"""The form of a cycle and its embryos. Every keystroke updates the chances; a finished edit is saved."""

from __future__ import annotations

from dataclasses import replace

from PySide6.QtWidgets import QGridLayout, QHeaderView, QLineEdit, QWidget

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
    tooltip,
)
from embryogui_plugins.euploidy import library, report
from embryogui_plugins.euploidy.analysis import predict_case
from embryogui_plugins.euploidy.entries import Typed, own_field, read_cycle
from embryogui_plugins.euploidy.figures import NomogramPlot
from embryogui_plugins.euploidy.inputs import inputs_for
from embryogui_plugins.euploidy.method.model import Model
from embryogui_plugins.euploidy.method.predictors import COUNTS, OF_CYCLE, OF_EMBRYO, OF_GRADE, RATES

_RESULTS = ("Chance of euploid", "95% interval", "Rank")
_USED = "● "
_CYCLE_FIELDS = (*(p for p in OF_CYCLE if not p.is_rate), *COUNTS, *(p for p in OF_CYCLE if p.is_rate))


class CaseForm(QWidget):
    def __init__(self, host: Host) -> None:
        super().__init__()
        self._host = host
        self._model: Model | None = None
        self._shown: object = None
        self._fields: list[str] = []
        self._marks: list[dict[str, float]] = []
        self._remarks: list[str] = []
        self.cycle, self.model = Choice({}), Choice({})
        self.model.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.lines = {each.key: QLineEdit() for each in _CYCLE_FIELDS}
        self._titles = {each.key: label(wrap=False) for each in _CYCLE_FIELDS}
        fields = QGridLayout()
        fields.setVerticalSpacing(4)
        for place, each in enumerate(_CYCLE_FIELDS):
            line = self.lines[each.key]
            line.setAccessibleName(each.label)
            line.textEdited.connect(self._preview)
            line.editingFinished.connect(self._save)
            fields.addWidget(self._titles[each.key], place, 0)
            fields.addWidget(line, place, 1)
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
        self.nomogram.setFixedHeight(190)
        hint = label("● marks what the model uses. Grey values are worked out, unless you type one.", "muted")
        side = scrolled(card(form_rows(("Cycle", self.cycle), ("Model", self.model)), hint, fields, None))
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
            for name, line in self.lines.items():
                if line.text().strip() != (text := typed.texts.get(cycle.id, {}).get(name, "")):
                    line.setText(text)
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
        for widget in (self.grid, self.model, self._add, *self.lines.values()):
            widget.setEnabled(not host.locked)
        self._preview()

    def _use(self, model: Model) -> None:
        if model == self._model:
            return
        self._model = model
        used = {variable.key for variable in model.variables if variable.standard}
        used |= {count for name in used & RATES.keys() for count in RATES[name]}
        for each in _CYCLE_FIELDS:
            self._titles[each.key].setText(_USED * (each.key in used) + each.label)
        own = {own_field(v): _USED + v.label for v in model.variables if not v.standard}
        titles = {each.key: _USED * (each.key in used) + each.label for each in OF_EMBRYO} | own
        self._fields = list(titles)
        grade = _USED * any(part.key in used for part in OF_GRADE) + "Grade"
        self.grid.setColumnCount(5 + len(titles))
        self.grid.setHorizontalHeaderLabels(["Embryo", grade, *_RESULTS, *titles.values()])
        for place in range(self.grid.columnCount()):
            self.grid.setColumnWidth(place, max(64, self.grid.horizontalHeader().sectionSizeHint(place) - 4))
        self.nomogram.ci.clear()
        self.nomogram.setFixedHeight(27 * (len(model.variables) + 3) + 20)
        self._plot = NomogramPlot(self.nomogram.ci, model, current_theme())
        self._about.setText(
            f"{report.CAUTION} Outcome: {model.outcome}. {model.source} {model.size}. {model.limits}"
        )

    def _applied(self, case: Case) -> Case:
        """The case with all that the form now holds. A pasted row with a new name is a new embryo."""
        cycle, typed = self._cycle_of(case), case.settings_of("euploidy", Typed)
        texts = typed.texts | {cycle.id: {name: line.text().strip() for name, line in self.lines.items()}}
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
        for each in _CYCLE_FIELDS:
            worked_out = reading.values.get(each.key)
            self.lines[each.key].setPlaceholderText(
                "/".join(each.levels) if worked_out is None else f"{worked_out:.3g}"
            )
            self.lines[each.key].setToolTip(tooltip(reading.problems.get(each.key, "/".join(each.levels))))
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
            remark + f" ({', '.join(names)})" * (len(names) < len(entries))
            for remark, names in remarks.items()
        ]
        listed = (impossible + notes)[:4]
        self.problems.say(". ".join(listed) + "." * bool(listed), "bad" if impossible else "caution")
        self._mark()

    def _mark(self) -> None:
        """The selected embryo, or else the first that has a prediction."""
        place = self.grid.currentRow()
        self._plot.mark(
            self._marks[place] if 0 <= place < len(self._marks) else next(filter(None, self._marks), {})
        )

    def select(self, subject: str) -> None:
        if case := self._host.case:
            cycle = case.cycle_of(subject)
            self.cycle.set_value(cycle.id)
            self.refresh()
            self.grid.setCurrentCell([embryo.id for embryo in cycle.embryos].index(subject), 1)
