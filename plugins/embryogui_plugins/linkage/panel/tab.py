"""The embryos' calls above their evidence."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import get_args

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QSplitter, QTabWidget, QWidget

from embryogui.case import Condition, Parent, Sample, Tube, having
from embryogui.haplotyping.messages import BIOPSIES_DISAGREE
from embryogui.progress import Progress
from embryogui.report.blocks import Block, Bullets, Paragraph, Table
from embryogui.shell import choosers
from embryogui.shell.blocks_view import BlocksView
from embryogui.shell.forms import Choice
from embryogui.shell.grids import TableView
from embryogui.shell.panel import AnalysisPanel
from embryogui.shell.widgets import Banner, boxed, button, column, label, row, scrolled, turn_off
from embryogui.tables import write_table
from embryogui_plugins.linkage import figures, messages, report, tables
from embryogui_plugins.linkage.inputs import NAME, Inputs, Settings
from embryogui_plugins.linkage.marker_table import marker_tables
from embryogui_plugins.linkage.panel import decisions
from embryogui_plugins.linkage.panel.viewer import LocusView
from embryogui_plugins.linkage.plot_data import locus_plot
from embryogui_plugins.linkage.results import ConditionResult, EmbryoCall, Result
from embryogui_plugins.linkage.sample_table import listed_samples, sample_table
from embryogui_plugins.linkage.view import View

# The table of calls gives way to the evidence beyond this many rows, unless the user drags it larger.
_ROWS_SHOWN = 3
_SITES, _SAMPLES = "excluded_sites", "excluded_samples"


class LinkagePanel(AnalysisPanel):
    analysis = NAME
    settings_type = Settings
    purpose = (
        "Linkage follows the SNPs or STRs around a variant through the family, to find which embryos carry it. "
        "Before there are embryos, it shows whether the family can be tested."
    )

    def build(self) -> QWidget:
        self._stored: tuple[Inputs, Result] | None = None
        self._stale: set[int] = set()
        self.conditions = Choice({})
        self.conditions.activated.connect(self._condition_chosen)
        self.headline = label("", "heading")
        self.embryos, self.remarks = TableView(details=True), Banner()
        self.embryos.row_chosen.connect(self._embryo_chosen)
        self._resolve = button("Resolve the biopsies…", self._resolve_biopsies)
        self._pdf = button("Print this analysis…", self._export_pdf)
        self.bar.actions_row.addWidget(self._pdf)

        self.tracks, self.bars, self.support = LocusView(), LocusView(), LocusView()
        self.samples, self.sites = TableView(details=True), TableView()
        self.markers, self.family, self.comparison = BlocksView(), BlocksView(), BlocksView()
        self._exclude_sample = button("Exclude…", self._toggle_sample)
        self._exclude_site = button("Exclude the site…", self._exclude_chosen_site)
        self._excluded_sites = Choice({})
        self._restore_site = button("Restore", self._restore_chosen_site)
        self._compare = button("Compare now", self._run_comparison)
        self.samples.row_chosen.connect(self._update_buttons)
        self.sites.row_chosen.connect(self._update_buttons)
        for view in (self.tracks, self.bars):
            view.site_opened.connect(self._open_site)
        self._export = button("Export…", self._export_sites)
        self.pages, self._fillers = QTabWidget(), []
        sites_row = row(
            self._exclude_site,
            self._excluded_sites,
            self._restore_site,
            None,
            self._export,
        )
        self._bars_page = scrolled(self.bars)
        self._sites_page = boxed(column(self.sites, sites_row))
        self._compare_page = boxed(column(self.comparison, row(self._compare, None)))
        for title, page, fill in (
            ("Tracks", self.tracks, self._fill_tracks),
            ("Haplotypes", self._bars_page, self._fill_bars),
            ("Markers", self.markers, self._fill_markers),
            ("Support", self.support, self._fill_support),
            ("Family", self.family, self._fill_family),
            ("Samples", boxed(column(self.samples, row(self._exclude_sample, None))), self._fill_samples),
            ("Sites", self._sites_page, self._fill_sites),
            ("Compare", self._compare_page, self._fill_comparison),
        ):
            self.pages.addTab(page, title)
            self._fillers.append(fill)
        self._zooms = boxed(
            row(
                button("Zoom to the variant", lambda: self._zoom(0.15)),
                button("Whole window", lambda: self._zoom(100)),
            )
        )
        self.pages.setCornerWidget(self._zooms)
        self.pages.currentChanged.connect(self._fill_page)

        self._calls = boxed(
            column(self.embryos, row(self.remarks, self._resolve, grow=self.remarks), grow=self.embryos)
        )
        self._splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        self._splitter.addWidget(self._calls)
        self._splitter.addWidget(self.pages)
        self._splitter.setStretchFactor(1, 1)
        top = row(self.conditions, self.headline, grow=self.headline)
        return boxed(column(top, self._splitter, grow=self._splitter))

    def refresh(self) -> None:
        super().refresh()
        stored = self.host.case and self.host.stored(NAME)
        current = stored and self.host.standing(NAME).state == "current"
        for export in (self._pdf, self._export):
            turn_off(export, "" if current else "Run the analysis first.")
        if current and not self._export_view.shows_evidence:
            turn_off(self._export, "The sites would show what may not be disclosed in this case.")
        if stored:
            self._update_buttons()

    @property
    def _inputs(self) -> Inputs:
        assert self._stored
        return self._stored[0]

    @property
    def _result(self) -> ConditionResult:
        assert self._stored
        return self._stored[1].conditions[int(self.conditions.value())]

    @property
    def _condition(self) -> Condition:
        return self._view.condition

    @property
    def _view(self) -> View:
        assert self._stored
        return View(*self._stored, self._result, self.host.disclosure)

    @property
    def _export_view(self) -> View:
        assert self._stored
        return View(*self._stored, self._result, self.host.export_disclosure)

    @property
    def _tubes(self) -> list[Tube]:
        return self._view.tubes

    @property
    def _embryo(self) -> EmbryoCall | None:
        place = self.embryos.currentIndex().row()
        return self._result.embryos[place] if 0 <= place < len(self._result.embryos) else None

    def show_result(self, inputs: Inputs, result: Result) -> None:
        self._stored = inputs, result
        labels = {condition.id: condition.label for condition in inputs.conditions}
        self.conditions.set_choices({n: labels[each.condition] for n, each in enumerate(result.conditions)})
        self.conditions.setVisible(len(result.conditions) > 1)
        self._show_condition()

    def _condition_chosen(self) -> None:
        self._show_condition()
        self.refresh()

    def _show_condition(self) -> None:
        condition, result, view = self._condition, self._result, self._view
        named = f"{condition.label}. " if len(self._inputs.conditions) == 1 else ""
        self.headline.setText(named + report.headline(view))
        self._stale = set(range(self.pages.count()))
        notes = len(report.family_remarks(view))
        self.pages.setTabText(
            self.pages.indexOf(self.family),
            f"Family: {notes} note{'s' if notes > 1 else ''}" if notes else "Family",
        )
        self._calls.setVisible(bool(result.embryos))
        chosen = max(self.embryos.currentIndex().row(), 0)
        self.embryos.show_table(tables.embryo_table(view))
        self.embryos.setMinimumHeight(self.embryos.height_for(min(len(result.embryos), _ROWS_SHOWN)))
        self._splitter.setSizes([1, self.height()] if view.shows_evidence else [self.height()] * 2)
        has_embryos = bool(result.embryos)
        for page, shown in (
            (self.tracks, has_embryos and view.shows_evidence),
            (self._bars_page, view.shows_evidence),
            (self.markers, view.shows_evidence),
            (self.support, has_embryos and view.shows_evidence),
            (self._compare_page, has_embryos),
        ):
            self.pages.setTabVisible(self.pages.indexOf(page), shown)
        if has_embryos:
            with QSignalBlocker(self.embryos):
                self.embryos.selectRow(min(chosen, len(result.embryos) - 1))
        if not has_embryos or not view.shows_evidence:
            self.pages.setCurrentWidget(self.family)
        self._embryo_chosen()

    def select(self, subject: str) -> None:
        for place, embryo in enumerate(self._result.embryos):
            if embryo.embryo == subject:
                self.embryos.selectRow(place)

    def _embryo_chosen(self) -> None:
        embryo, view = self._embryo, self._view
        own = view.messages_of(embryo) if embryo else []
        shared = [*having("stop", view.family_messages), *having("doubt", view.family_messages)]
        texts = [*map(view.text, shared), report.embryo_remarks(view, embryo) if embryo else ""]
        grave = shared or any(each.consequence != "remark" for each in own)
        self.remarks.say(" ".join(texts).strip(), "caution" if grave else "info")
        resolvable = (BIOPSIES_DISAGREE.name, messages.RESOLUTION.name)
        self._resolve.setVisible(
            any(each.name in resolvable for each in embryo.messages) if embryo else False
        )
        self._stale.add(self.pages.indexOf(self.tracks))
        self._fill_page()

    def _fill_page(self) -> None:
        """A page is filled when it is first seen."""
        page = self.pages.currentIndex()
        self._zooms.setVisible(page < 2)
        if self._stored and page in self._stale:
            self._stale.remove(page)
            self._fillers[page]()
            self._update_buttons()

    def _draw(
        self, view: LocusView, figure: Callable[..., Iterator[object]], tubes: list[Tube], both: bool = False
    ) -> int:
        condition, result = self._condition, self._result
        parents = list(get_args(Parent)) if both else [variant.parent for variant in condition.variants]
        locus = locus_plot(condition, result, tubes, parents, 1 if both else None)
        rows = tables.SiteRows(condition, result, self._tubes)

        def describe(site: int) -> str:
            name, alleles, whose, *reads = rows[site]
            lines = (f"{tube}: {text}" for tube, text in zip(rows.columns[3:], reads, strict=True))
            informative = [f"Informative for: {whose.lower()}"] if whose else []
            return "\n".join([f"{name} {alleles}", *informative, *lines])

        view.draw(figure, locus, result.evidence.positions, describe)
        return max((sum(lane.parent == parent for lane in locus.lanes) for parent in parents), default=0)

    def _fill_tracks(self) -> None:
        """The chosen embryo's biopsies."""
        subject = self._embryo.embryo if self._embryo else ""
        tubes = [tube for tube in self._tubes if tube.subject == subject and tube.role == "embryo"]
        self._draw(self.tracks, figures.tracks, tubes)

    def _fill_markers(self) -> None:
        none = Paragraph(
            text="No informative marker has a known phase, or the result is from an earlier release."
        )
        view = self._view
        self.markers.show_blocks([])
        self.host.submit(
            "",
            lambda _: list(marker_tables(view)),
            lambda tables: self.markers.show_blocks(tables or [none]),
            key="markers",
            owner=self,
        )

    def _fill_bars(self) -> None:
        self.bars.setMinimumHeight(
            150 + 15 * self._draw(self.bars, figures.haplotypes, self._tubes, both=True)
        )

    def _fill_support(self) -> None:
        self._draw(self.support, figures.support, [tube for tube in self._tubes if tube.role == "embryo"])

    def _fill_family(self) -> None:
        view = self._view
        self.family.show_blocks(
            [*report.family_blocks(view), report.variant_facts(view.condition, view.whole.build)]
        )

    def _fill_samples(self) -> None:
        self.samples.show_table(sample_table(self._view))

    def _fill_sites(self) -> None:
        rows = tables.SiteRows(self._condition, self._result, self._tubes)
        self.sites.show_table(Table.model_construct(columns=rows.columns, rows=rows))
        self._choose_site(
            int(np.searchsorted(self._result.evidence.positions, self._condition.variants[0].position))
        )

    def _fill_comparison(self) -> None:
        blocks: list[Block] = [
            Paragraph(text="How the calls change without each source of phase in this case:")
        ]
        if self._result.comparisons:
            blocks.append(tables.comparison_table(self._view))
        else:
            blocks.append(Bullets(items=["children", "grandparents", "sperm", "polar bodies"]))
        self.comparison.show_blocks(blocks)

    def _zoom(self, reach_mb: float) -> None:
        for view in (self.tracks, self.bars):
            view.zoom(reach_mb)

    def _choose_site(self, site: int) -> None:
        self.sites.selectRow(site)
        self.sites.scrollTo(self.sites.model().index(site, 0), TableView.ScrollHint.PositionAtCenter)

    def _open_site(self, site: int) -> None:
        self.pages.setCurrentWidget(self._sites_page)
        self._choose_site(site)

    def _chosen_sample(self) -> Sample | None:
        listed = listed_samples(self._view)
        place = self.samples.currentIndex().row()
        return listed[place][1] if 0 <= place < len(listed) else None

    def _is_excluded(self, sample: Sample) -> bool:
        case = self.host.case
        return bool(case and any(each.what == sample.id for each in decisions.exclusions(case, _SAMPLES)))

    def _update_buttons(self) -> None:
        if not self._stored or not self.host.case:
            return
        locked, sample, site = self.host.locked, self._chosen_sample(), self.sites.currentIndex().row()
        self._exclude_sample.setText(
            "Restore the sample" if sample and self._is_excluded(sample) else "Exclude the sample…"
        )
        turn_off(self._exclude_sample, locked or ("" if sample else "Choose a sample first."))
        positions = self._result.evidence.positions
        variants = [variant.position for variant in self._condition.variants]
        marker = 0 <= site < len(positions) and positions[site] not in variants
        turn_off(self._exclude_site, locked or ("" if marker else "Choose a marker first."))
        excluded = decisions.exclusions(self.host.case, _SITES)
        self._excluded_sites.set_choices(
            {each.what: f"Excluded {each.what}: {each.reason[:40]}" for each in excluded}
        )
        for widget in (self._excluded_sites, self._restore_site):
            widget.setVisible(bool(excluded))
        helpers = any(tube.role not in ("father", "mother", "embryo") for tube in self._inputs.tubes)
        self._compare.setVisible(not self._result.comparisons)
        turn_off(
            self._compare, locked or ("" if helpers else "The case has only the parents and the embryos.")
        )
        turn_off(self._resolve, locked)

    def _toggle_sample(self) -> None:
        if (sample := self._chosen_sample()) is None:
            return
        name = f"{sample.name} of {self._view.names[sample.file]}"
        if self._is_excluded(sample):
            decisions.restore(self.host, _SAMPLES, sample.id, name)
        else:
            decisions.exclude(self, self.host, _SAMPLES, sample.id, name)

    def _exclude_chosen_site(self) -> None:
        site = str(self.sites.table.rows[self.sites.currentIndex().row()][0])
        decisions.exclude(self, self.host, _SITES, site, f"the site {site}")

    def _restore_chosen_site(self) -> None:
        decisions.restore(self.host, _SITES, site := self._excluded_sites.value(), f"the site {site}")

    def _resolve_biopsies(self) -> None:
        case, embryo = self.host.case, self._embryo
        if case and embryo and any(each.id == embryo.embryo for each in case.embryos):
            decisions.resolve(self, self.host, case.embryo(embryo.embryo))

    def _run_comparison(self) -> None:
        if self.host.edit(
            "Changed the linkage settings",
            lambda case: case.with_settings(NAME, case.settings_of(NAME, Settings).replace(compare=True)),
        ):
            self.host.run(NAME)

    def _export_sites(self) -> None:
        rows = tables.SiteRows(self._condition, self._result, self._export_view.tubes)

        def write(path: Path, progress: Progress) -> None:
            write_table(path, rows.columns, rows)

        self.host.export(f"{self.host.case.code if self.host.case else ''} sites", choosers.TABLES, write)

    def _export_pdf(self) -> None:
        if stored := self._stored:
            disclosure = self.host.export_disclosure
            caveat = self.host.caveat(self.analysis, disclosure)
            first = [Paragraph(text=caveat, tone="caution")] if caveat else []
            title = report.report_title(stored[0])
            self.host.export_pdf(title, lambda: [*first, *report.report(*stored, disclosure)])
