"""The embryos' results, above the evidence for the chosen one."""

from __future__ import annotations

from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QTabWidget, QWidget

from embryogui.case import CHROMOSOMES
from embryogui.genome import X
from embryogui.report.blocks import Bullets, Heading, Paragraph
from embryogui.shell.blocks_view import BlocksView
from embryogui.shell.forms import Choice
from embryogui.shell.grids import TableView
from embryogui.shell.host import Host
from embryogui.shell.panel import AnalysisPanel
from embryogui.shell.plots import FigureView
from embryogui.shell.widgets import boxed, button, column, label, row, turn_off
from embryogui_plugins.aneuploidy import evidence
from embryogui_plugins.aneuploidy.inputs import NAME, Inputs, Settings
from embryogui_plugins.aneuploidy.panel.dialogs import OutsideDialog, ReferenceDialog
from embryogui_plugins.aneuploidy.presenter import Presenter
from embryogui_plugins.aneuploidy.results import EmbryoResult, Result

_NO_ORIGIN = (
    "No trisomy's origin is known. It is told where both parents and the embryo have genome-wide genotypes."
)


class AneuploidyPanel(AnalysisPanel):
    analysis = NAME
    settings_type = Settings
    purpose = (
        "Calls gains and losses of chromosomes, segments and mosaicism from low-pass BAM or CRAM files, tables of "
        "bin counts, or SNP arrays. With genome-wide genotypes of the parents it also finds triploidy, haploidy "
        "and uniparental disomy."
    )

    def __init__(self, host: Host) -> None:
        self._presenter: Presenter | None = None
        super().__init__(host)
        self._outside = button("Outside results…", lambda: OutsideDialog(self, host).open())
        self._reference = button("Reference…", lambda: ReferenceDialog(self, host).open())
        self._export = button("Export…", self._export_results)
        for each in (self._outside, self._reference, self._export):
            self.bar.actions_row.addWidget(each)

    def build(self) -> QWidget:
        self.table, self.plot = TableView(), FigureView()
        self.heading, self.notes, self._key = label("", "heading"), label("", "muted"), label("", "muted")
        self.biopsy, self.zoom = Choice({}), Choice({})
        self.biopsy.setAccessibleName("Biopsy")
        self.zoom.setAccessibleName("Chromosome")
        self.zoom.setMinimumWidth(160)
        self.biopsy.setMinimumWidth(160)
        self.biopsy.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        self.heat, self.origin, self.quality, self.limits = (BlocksView() for _ in range(4))
        self.views = QTabWidget()
        self.plot.setMinimumHeight(150)
        top = row(self.heading, self.biopsy, self.zoom, grow=self.heading)
        self.views.addTab(
            boxed(column(top, self.notes, self.plot, self._key, margin=6, grow=self.plot)), "Genome"
        )
        self.views.addTab(self.heat, "All embryos")
        self.views.addTab(self.quality, "Quality")
        self.views.addTab(self.origin, "Origin")
        depart = button("Other limits for this case…", lambda: self.host.remedy("limits"))
        self._limits_page = boxed(column(self.limits, row(depart, None), margin=6, grow=self.limits))
        self.views.addTab(self._limits_page, "Limits")
        self.table.row_chosen.connect(self._show_embryo)
        self.biopsy.activated.connect(self._draw)
        self.zoom.activated.connect(self._draw)
        self.plot.scene().sigMouseClicked.connect(self._clicked)
        self.views.currentChanged.connect(self._fill_view)
        self._plot_item: Any = None
        split = QSplitter(Qt.Orientation.Vertical)
        split.addWidget(self.table)
        split.addWidget(self.views)
        split.setChildrenCollapsible(False)
        split.setStretchFactor(1, 1)
        split.setSizes([150, 450])
        return split

    def refresh(self) -> None:
        super().refresh()
        case = self.host.case
        turn_off(
            self._outside, self.host.locked or ("" if case and case.embryos else "Add the embryos first.")
        )
        turn_off(self._reference, self.host.locked)
        current = case and self.host.standing(NAME).state == "current" and self.host.stored(NAME)
        consent = (
            "" if self.host.export_disclosure.ploidy else "The couple chose not to be told these results."
        )
        turn_off(self._export, consent if current else "Run the analysis first.")

    def show_result(self, inputs: Inputs, result: Result) -> None:
        self._presenter = Presenter(inputs, result, self.host.disclosure)
        self.table.show_table(self._presenter.results())
        self.table.selectRow(self.table.current_row or 0)
        self._show_embryo()
        self._fill_view()

    def select(self, subject: str) -> None:
        ids = [embryo.id for embryo in self._presenter.embryos] if self._presenter else []
        if subject in ids:
            self.views.setCurrentIndex(0)
            self.table.selectRow(ids.index(subject))

    def _fill_view(self) -> None:
        if not (shown := self._presenter):
            return
        view, nothing = (
            self.views.currentWidget(),
            Paragraph(text="No embryo was measured here.", tone="muted"),
        )
        if view is self.heat:
            self.heat.show_blocks(evidence.heat_maps(shown, shown.plotted) or [nothing])
        elif view is self.origin:
            figures = [each for pair in shown.plotted for each in evidence.haplotypes(shown, *pair)]
            self.origin.show_blocks(figures or [Paragraph(text=_NO_ORIGIN, tone="muted")])
        elif view is self.quality:
            self.quality.show_blocks([evidence.quality_table(shown) if shown.measured else nothing])
        elif view is self._limits_page:
            unseen = Bullets(items=list(shown.not_assessed()))
            self.limits.show_blocks([Paragraph(text=shown.limits()), Heading(text="Not assessed"), unseen])

    @property
    def _embryo(self) -> EmbryoResult:
        assert self._presenter
        embryos = self._presenter.embryos
        return embryos[min(self.table.current_row or 0, len(embryos) - 1)]

    def _show_embryo(self) -> None:
        if not (shown := self._presenter):
            return
        embryo = self._embryo
        self.heading.setText(f"{shown.name(embryo)}: {shown.finding(embryo)}")
        notes = [note for note in shown.notes(embryo) if note not in shown.doubts(embryo)]
        self.notes.setText("\n".join([*notes, *shown.unused(embryo), *shown.removed()]))
        self.notes.setVisible(bool(self.notes.text()))
        # A biopsy that was set aside is never the first to show.
        plots = sorted(enumerate(shown.measurements(embryo)), key=lambda pair: pair[1].set_aside)
        self.biopsy.set_choices({})
        self.biopsy.set_choices({number: shown.name(embryo, each) for number, each in plots if each.profile})
        self.biopsy.setVisible(self.biopsy.count() > 0 and len(plots) > 1)
        self._draw()

    def _draw(self) -> None:
        assert self._presenter
        self._plot_item, number = None, self.biopsy.value()
        self.zoom.setVisible(number is not None)
        self._key.setVisible(number is not None)
        if number is None:
            self.plot.ci.clear()
            return
        measured = self._presenter.measurements(self._embryo)[number]
        names = CHROMOSOMES if self._presenter.shows_sex(measured.karyotype) else CHROMOSOMES[: X - 1]
        self.zoom.set_choices(
            {0: "Whole genome"} | {n: f"Chromosome {name}" for n, name in enumerate(names, 1)}
        )
        self._plot_item = self.plot.show_figure(
            evidence.profile(self._presenter, self._embryo, measured, self.zoom.value(), title=False)
        )
        quality = evidence.quality_line(self._presenter, measured.quality)
        self._key.setText(f"{quality}\n{evidence.PROFILE_KEY} Click a chromosome to zoom.")

    def _clicked(self, event: Any) -> None:
        if self._plot_item is None:
            return
        chrom = self._plot_item.chromosome_at(self._plot_item.mapFromScene(event.scenePos()).x())
        self.zoom.set_value(0 if self.zoom.value() else chrom)
        self._draw()

    def _export_results(self) -> None:
        if self._presenter and self.host.case:
            shown = Presenter(self._presenter.inputs, self._presenter.result, self.host.export_disclosure)
            in_doubt = self.host.in_doubt(NAME, shown.disclosure)
            self.host.export_table(f"{self.host.case.code} PGT-A", shown.results(in_doubt))
