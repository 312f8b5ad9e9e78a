"""The calculator's tab. It recalculates as the user types or drags, and stores nothing until asked."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property, partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QLineEdit, QSlider, QTabWidget, QWidget

from embryogui.case.findings import ScoreFinding
from embryogui.errors import InputError
from embryogui.report.blocks import Block, Figure, Paragraph
from embryogui.risk import disease_of, presets
from embryogui.shell.blocks_view import BlocksView
from embryogui.shell.forms import Choice
from embryogui.shell.grids import TableView
from embryogui.shell.host import Host
from embryogui.shell.panel import AnalysisPanel, View
from embryogui.shell.plots import FigureView
from embryogui.shell.widgets import Banner, boxed, button, card, column, label, row, scrolled, turn_off
from embryogui.tables import parse_number
from embryogui_plugins.pes import report
from embryogui_plugins.pes.figures import Curves, Icons
from embryogui_plugins.pes.inputs import Inputs, gather
from embryogui_plugins.pes.method.calculator import calculate, highest_r2
from embryogui_plugins.pes.method.paper import FIGURES, paper_figure
from embryogui_plugins.pes.panel.form import InputForm
from embryogui_plugins.pes.results import Result
from embryogui_plugins.pes.settings import NAME, Other, Settings

_VIEWS = ("Result", "Liability and assumptions", "Each embryo", "Other diseases", "Published figures")


class ScreeningPanel(AnalysisPanel):
    analysis, verb, research = NAME, "Save to the case", True

    def __init__(self, host: Host) -> None:
        self.shown: tuple[Inputs, Result] | None = None
        self._asked: Inputs | None = None
        self._busy = False
        self._loaded: object = None
        self._others: tuple[Other, ...] = ()
        # The id of the case whose calculation is to be stored once its scores have been run again.
        self._saving_for = ""
        super().__init__(host)

    def build_views(self) -> Sequence[View]:
        self.form, self.problem, self.headline = InputForm(self.host), Banner(), label("", "heading")
        self._export = button("Export this calculation…", self._print)
        self.bar.actions_row.addWidget(self._export)
        self.views = QTabWidget()
        self._liability, self._embryos = BlocksView(), BlocksView()
        pages = (self._result_view(), self._liability, self._embryos, self._others_view(), self._paper_view())
        for title, page in zip(_VIEWS, pages, strict=True):
            self.views.addTab(page, title)
        self.views.currentChanged.connect(self._draw)
        side = scrolled(card(self.form))
        side.setFixedWidth(385)
        right = column(self.problem, self.views, grow=self.views)
        both = row(side, right, grow=right)
        self.form.changed.connect(self._recalculate)
        page = boxed(column(Banner(report.SOCIETIES, "caution"), both, grow=both))
        return [View("Calculator", page, self._load, about="calculator")]

    def _result_view(self) -> QWidget:
        icons, curves, self.table = FigureView(), FigureView(), TableView(fit=True)
        self._icons_view, self._curves_view = icons, curves
        self.table.verticalHeader().setDefaultSectionSize(22)
        icons.setFixedHeight(112)
        curves.setMinimumHeight(140)
        self.sliders = {
            name: QSlider(Qt.Orientation.Horizontal) for name in ("embryos", "excluded_fraction", "r2")
        }
        self.sliders["embryos"].setMinimum(1)
        self.sliders["excluded_fraction"].setMaximum(100)
        editors = self.form.plan.editors | self.form.disease.editors
        for (name, slider), unit in zip(self.sliders.items(), (1, 0.01, 0.001), strict=True):
            slider.setAccessibleName(editors[name].accessibleName())
            slider.valueChanged.connect(partial(self._slide, editors[name], unit))
        self.simulate = QCheckBox("Simulate")
        self.simulate.setToolTip("Lay 50,000 simulated families over the curves.")
        self.simulate.clicked.connect(self._recalculate)
        head = row(self.headline, self.simulate, grow=self.headline)
        return scrolled(card(head, icons, self.table, curves, row(*self.sliders.values()), grow=curves))

    @cached_property
    def _icons(self) -> Icons:
        return Icons(self._icons_view.ci, self.theme)

    @cached_property
    def _curves(self) -> Curves:
        return Curves(self._curves_view.ci, self.theme)

    def _plot(self, result: Result) -> Iterator[None]:
        """The first result makes the plots, each in a turn of its own: all at once would stall the window."""
        self._icons.show(result.gain)
        yield
        self._curves.show(result.curves)

    def _others_view(self) -> QWidget:
        self.other, self.correlation = Choice({}), QLineEdit("0")
        self._others_table = BlocksView()
        adding = row(
            self.other,
            label("Genetic correlation", wrap=False),
            self.correlation,
            button("Add", self._add_other),
            button("Remove all", self._clear_others),
        )
        return boxed(column(adding, self._others_table, margin=4, grow=self._others_table))

    def _paper_view(self) -> QWidget:
        self.figure_name, self.paper = Choice({name: name for name in FIGURES}), FigureView()
        self.figure_name.activated.connect(self._draw)
        note = label("As in Lencz et al. 2021: every embryo is born. K is the lifetime risk.", "muted")
        return card(row(self.figure_name, note, grow=note), self.paper, grow=self.paper)

    def _load(self) -> None:
        host, case = self.host, self.host.case
        self.form.offer()
        self.other.set_choices({name: name for name in presets(host.library)})
        saved = self._saved()
        if self._loaded != (case and case.id, saved):
            self._loaded, self._others = (case and case.id, saved), saved.others
            self.simulate.setChecked(saved.simulate)
            self.form.set_settings(saved)
        self._recalculate()
        if case and case.id == self._saving_for and self._asked:
            self._saving_for = ""
            if host.standing(NAME).state != "current" and not host.running(NAME):
                host.run(NAME)

    def _saved(self) -> Settings:
        """A case with no calculation yet starts from the disease of its first score that has a preset."""
        view = self.host.view
        if view is None:
            return Settings()
        if NAME in view.case.settings:
            return view.case.settings_of(NAME, Settings)
        diseases = (disease_of(each.trait, view.case, view.library) for each in view.found(ScoreFinding))
        disease = next(filter(None, diseases), None)
        return Settings(disease=disease) if disease else Settings()

    def _slide(self, editor: QLineEdit, unit: float, place: int) -> None:
        editor.setText(f"{place * unit:g}")
        self._recalculate()

    def _recalculate(self) -> None:
        host = self.host
        try:
            settings = self.form.settings().replace(others=self._others, simulate=self.simulate.isChecked())
            self._asked = inputs = gather(settings, host.view)
        except InputError as error:
            self._fail(str(error))
            return
        self.problem.say(" ".join(report.left_out(inputs)), "caution")
        self.form.show_used(inputs)
        disease = settings.disease
        for name, place, end in (
            ("embryos", inputs.scenario.embryos, max(20, inputs.scenario.embryos)),
            ("excluded_fraction", 100 * settings.excluded_fraction, 100),
            ("r2", 1000 * disease.r2, int(1000 * highest_r2(disease.h2, disease.r2) + 1e-6)),
        ):
            slider = self.sliders[name]
            slider.blockSignals(True)
            slider.setMaximum(end)
            slider.setValue(round(place))
            slider.blockSignals(False)
        turn_off(self.sliders["r2"], "r² is the score's own." if inputs.per_sd else "")
        self._start()

    def _fail(self, message: str) -> None:
        """An earlier answer must not stand beside inputs that it does not belong to."""
        self._asked = self.shown = None
        self.problem.say(message, "bad")
        self.views.widget(0).widget().hide()  # type: ignore[union-attr]
        self._draw()
        self.refresh_bar()
        turn_off(self._export, message)

    def _start(self) -> None:
        """One calculation at a time: a drag then shows every answer that there is time for."""
        inputs = self._asked
        if self._busy or inputs is None or (self.shown and self.shown[0] == inputs):
            self._offer_saving()
            return

        def finish(result: Result | str) -> None:
            self._busy = False
            if isinstance(result, str):
                self._fail(result)
            elif self._asked is not None:
                self.shown = inputs, result
                self._draw()
                self._start()

        self._busy = True
        self.host.submit("", partial(calculate, inputs), finish, finish, for_case=False, owner=self)

    def why_not_run(self) -> str:
        if self._asked is None:
            return self.problem.text()
        standing = self.host.standing(NAME)
        return "It is saved." if standing.state == "current" and standing.inputs == self._asked else ""

    def _offer_saving(self) -> None:
        self.refresh_bar()
        if self._asked:
            ready = self.shown and self.shown[0] == self._asked
            turn_off(self._export, "" if ready else "It is being calculated.")

    def _draw(self) -> None:
        view = self.views.currentIndex()
        if view == 4:
            name = self.figure_name.value()

            def show(data: object) -> None:
                self.paper.show_figure_soon(Figure(draw=f"{report.FIGURES}:draw_paper", data=data))

            self.host.submit(
                "", partial(paper_figure, name), show, key="pes paper", for_case=False, owner=self
            )
        elif view:
            (self._liability, self._embryos, self._others_table)[view - 1].show_blocks(self._blocks(view))
        elif self.shown:
            inputs, result = self.shown
            self.views.widget(0).widget().show()  # type: ignore[union-attr]
            self.headline.setText(report.headline(inputs, result))
            self.table.show_table(report.gains(result))
            self._curves_view.draw_in_turns(self._plot(result))

    def _blocks(self, view: int) -> list[Block]:
        if not self.shown:
            return []
        inputs, result = self.shown
        if view == 1:
            return [report.liability(inputs), report.assumptions(inputs)]
        if view == 2:
            needs = "Score the embryos for this disease under Polygenic scores."
            return (
                report.embryo_risks(inputs, self.host.disclosure)
                if inputs.embryos
                else [Paragraph(text=needs)]
            )
        needs = (
            "Add a disease, with its genetic correlation to the one on the left, to see both side by side."
        )
        return [report.others_table(inputs, result) if result.others else Paragraph(text=needs)]

    def _add_other(self) -> None:
        disease = presets(self.host.library)[self.other.value()]
        try:
            other = Other(disease=disease, correlation=parse_number(self.correlation.text()))
        except ValueError:
            self.problem.say("Genetic correlation: give a number from -1 to 1.", "bad")
            return
        self._others = (*(each for each in self._others if each.disease.name != disease.name), other)
        self._recalculate()

    def _clear_others(self) -> None:
        self._others = ()
        self._recalculate()

    def run_analysis(self) -> None:
        host, inputs = self.host, self._asked
        if not inputs or not host.edit(
            "Saved the polygenic screening inputs", lambda case: case.with_settings(NAME, inputs.settings)
        ):
            return
        if host.view and "score" in host.view.awaited and inputs.score:
            # The embryos' risks follow the history that was just saved.
            self._saving_for = host.view.case.id
            host.run_all()
        else:
            host.run(NAME)

    def select(self, subject: str) -> None:
        self.views.setCurrentWidget(self._embryos)

    def _print(self) -> None:
        if self.shown:
            blocks = partial(report.section, *self.shown, self.host.export_disclosure)
            self.host.export_pdf("Polygenic embryo screening", blocks)
