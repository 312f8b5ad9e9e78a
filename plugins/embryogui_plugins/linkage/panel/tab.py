"""The embryos' calls above their evidence."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import get_args

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QTabWidget, QWidget

from embryogui.case import Condition, Parent
from embryogui.progress import Progress
from embryogui.report.blocks import Block, Bullets, Paragraph, Table
from embryogui.shell import choosers
from embryogui.shell.blocks_view import BlocksView
from embryogui.shell.forms import Choice
from embryogui.shell.grids import TableView
from embryogui.shell.panel import AnalysisPanel
from embryogui.shell.widgets import Banner, boxed, button, column, label, row, scrolled, turn_off
from embryogui.tables import write_table
from embryogui_plugins.linkage import figures, report, tables
from embryogui_plugins.linkage.inputs import NAME, Inputs, Settings, Tube
from embryogui_plugins.linkage.panel import decisions
from embryogui_plugins.linkage.panel.viewer import LocusView
from embryogui_plugins.linkage.plot_data import locus_plot
from embryogui_plugins.linkage.remarks import disclosed
from embryogui_plugins.linkage.results import ConditionResult, EmbryoCall, Result

_TRACKS_AT_ONCE = 2
_SITES, _SAMPLES = "excluded_sites", "excluded_samples"


class LinkagePanel(AnalysisPanel):
    analysis = NAME
    settings_type = Settings
    purpose = (
        "Linkage follows the SNPs around a variant through the family, to find which embryos carry it. "
        "Before there are embryos, it shows whether the family can be tested."
    )

    def build(self) -> QWidget:
        self._stored: tuple[Inputs, Result] | None = None
        self._stale: set[int] = set()
        self.conditions = Choice({})
        self.conditions.activated.connect(self._show_condition)
        self.headline = label("", "heading")
        self.embryos, self.remarks = TableView(details=True), Banner()
        self.embryos.row_chosen.connect(self._embryo_chosen)
        self._resolve = button("Resolve the biopsies…", self._resolve_biopsies)
        self._pdf = button("Print this analysis…", self._export_pdf)
        self.bar.actions_row.addWidget(self._pdf)

        self.tracks, self.bars, self.support = LocusView(), LocusView(), LocusView()
        self.samples, self.sites = TableView(details=True), TableView()
        self.family, self.comparison = BlocksView(), BlocksView()
        self._exclude_sample = button("Exclude…", self._toggle_sample)
        self._exclude_site = button("Exclude the site…", self._exclude_chosen_site)
        self._excluded_sites = Choice({})
        self._restore_site = button("Restore", self._restore_chosen_site)
        self._compare = button("Compare now", self._run_comparison)
        self.samples.row_chosen.connect(self._update_buttons)
        self.sites.row_chosen.connect(self._update_buttons)
        for view in (self.tracks, self.bars):
            view.site_opened.connect(self._open_site)
        self.pages, self._fillers = QTabWidget(), []
        sites_row = row(
            self._exclude_site,
            self._excluded_sites,
            self._restore_site,
            None,
            button("Export…", self._export_sites),
        )
        self._sites_page = boxed(column(self.sites, sites_row))
        self._compare_page = boxed(column(self.comparison, row(self._compare, None)))
        for title, page, fill in (
            ("Tracks", self.tracks, self._fill_tracks),
            ("Haplotypes", scrolled(self.bars), self._fill_bars),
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
        splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        splitter.addWidget(self._calls)
        splitter.addWidget(self.pages)
        splitter.setSizes([250, 320])
        return boxed(column(row(self.conditions, self.headline, grow=self.headline), splitter, grow=splitter))

    def refresh(self) -> None:
        super().refresh()
        stored = self.host.case and self.host.stored(NAME)
        turn_off(
            self._pdf,
            "" if stored and self.host.standing(NAME).state == "current" else "Run the analysis first.",
        )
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
        return tables.condition_of(self._inputs, self._result)

    @property
    def _tubes(self) -> list[Tube]:
        return tables.visible_tubes(self._inputs, self._result, self.host.disclosure)

    @property
    def _embryo(self) -> EmbryoCall | None:
        place = self.embryos.currentIndex().row()
        return self._result.embryos[place] if 0 <= place < len(self._result.embryos) else None

    def show_result(self, inputs: Inputs, result: Result) -> None:
        self._stored = inputs, result
        self.conditions.set_choices(
            {n: tables.condition_of(inputs, each).label for n, each in enumerate(result.conditions)}
        )
        self.conditions.setVisible(len(result.conditions) > 1)
        self._show_condition()

    def _show_condition(self) -> None:
        condition, result, disclosure = self._condition, self._result, self.host.disclosure
        named = f"{condition.label}. " if len(self._inputs.conditions) == 1 else ""
        self.headline.setText(named + report.headline(condition, result, disclosure))
        self._stale = set(range(self.pages.count()))
        notes = len(report.family_remarks(result, disclosure))
        self.pages.setTabText(
            self.pages.indexOf(self.family), f"Family ({notes} to read)" if notes else "Family"
        )
        self._calls.setVisible(bool(result.embryos))
        chosen = max(self.embryos.currentIndex().row(), 0)
        self.embryos.show_table(tables.embryo_table(condition, result.embryos, disclosure))
        for page in (self.tracks, self.support, self._compare_page):
            self.pages.setTabVisible(self.pages.indexOf(page), bool(result.embryos))
        if result.embryos:
            self.embryos.selectRow(min(chosen, len(result.embryos) - 1))
        else:
            self.pages.setCurrentWidget(self.family)
        self._embryo_chosen()

    def select(self, subject: str) -> None:
        for place, embryo in enumerate(self._result.embryos):
            if embryo.embryo == subject:
                self.embryos.selectRow(place)

    def _embryo_chosen(self) -> None:
        embryo = self._embryo
        remarks = disclosed([*embryo.flags, *embryo.notes], self.host.disclosure) if embryo else []
        self.remarks.say(
            " ".join(each.text for each in remarks), "caution" if embryo and embryo.flags else "info"
        )
        self._resolve.setVisible(any(each.name in ("biopsies_disagree", "resolution") for each in remarks))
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
        self, view: LocusView, figure: Callable[..., object], tubes: list[Tube], both: bool = False
    ) -> int:
        condition, result = self._condition, self._result
        parents = list(get_args(Parent)) if both else [variant.parent for variant in condition.variants]
        locus = locus_plot(condition, result, tubes, parents, 1 if both else None)
        rows = tables.SiteRows(condition, result.evidence, self._tubes)

        def describe(site: int) -> str:
            name, alleles, whose, *reads = rows[site]
            lines = (f"{tube}: {text}" for tube, text in zip(rows.columns[3:], reads, strict=True))
            return "\n".join(
                [f"{name} {alleles}", *[f"Informative for: {whose.lower()}"] * bool(whose), *lines]
            )

        view.draw(figure, locus, result.evidence.positions, describe)
        return max((sum(lane.parent == parent for lane in locus.lanes) for parent in parents), default=0)

    def _fill_tracks(self) -> None:
        """The chosen embryo first, then those that follow it in the table."""
        first = max(self.embryos.currentIndex().row(), 0)
        shown = [embryo.embryo for embryo in self._result.embryos[first : first + _TRACKS_AT_ONCE]]
        tubes = [
            tube
            for subject in shown
            for tube in self._tubes
            if tube.subject == subject and tube.role == "embryo"
        ]
        self._draw(self.tracks, figures.tracks, tubes)

    def _fill_bars(self) -> None:
        self.bars.setMinimumHeight(
            150 + 15 * self._draw(self.bars, figures.haplotypes, self._tubes, both=True)
        )

    def _fill_support(self) -> None:
        self._draw(self.support, figures.support, [tube for tube in self._tubes if tube.role == "embryo"])

    def _fill_family(self) -> None:
        assert self._stored
        result, disclosure = self._result, self.host.disclosure
        self.family.show_blocks(
            [
                *report.family_remarks(result, disclosure),
                tables.phase_table(self._inputs, result, disclosure),
                report.variant_facts(self._condition, self._stored[1].build),
            ]
        )

    def _fill_samples(self) -> None:
        self.samples.show_table(tables.sample_table(self._inputs, self._result, self.host.disclosure))

    def _fill_sites(self) -> None:
        rows = tables.SiteRows(self._condition, self._result.evidence, self._tubes)
        self.sites.show_table(Table.model_construct(columns=rows.columns, rows=rows))
        self._choose_site(
            int(np.searchsorted(self._result.evidence.positions, self._condition.variants[0].position))
        )

    def _fill_comparison(self) -> None:
        blocks: list[Block] = [
            Paragraph(text="How the calls change without each source of phase in this case:")
        ]
        if self._result.comparisons:
            blocks.append(tables.comparison_table(self._condition, self._result, self.host.disclosure))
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

    def _chosen_tube(self) -> Tube | None:
        place = self.samples.currentIndex().row()
        return self._inputs.tubes[place] if 0 <= place < len(self._inputs.tubes) else None

    def _is_excluded(self, tube: Tube) -> bool:
        return bool(
            self.host.case
            and any(each.what == tube.id for each in decisions.exclusions(self.host.case, _SAMPLES))
        )

    def _update_buttons(self) -> None:
        if not self._stored or not self.host.case:
            return
        locked, tube, site = self.host.locked, self._chosen_tube(), self.sites.currentIndex().row()
        self._exclude_sample.setText(
            "Restore the sample" if tube and self._is_excluded(tube) else "Exclude the sample…"
        )
        turn_off(self._exclude_sample, locked or ("" if tube else "Choose a sample first."))
        marker = site >= 0 and self.sites.table.rows[site][2] != "The variant"
        turn_off(self._exclude_site, locked or ("" if marker else "Choose a SNP first."))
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
        if (tube := self._chosen_tube()) and self._is_excluded(tube):
            decisions.restore(self.host, _SAMPLES, tube.id, tube.label)
        elif tube:
            decisions.exclude(self, self.host, _SAMPLES, tube.id, tube.label)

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
        tubes = tables.visible_tubes(self._inputs, self._result, self.host.export_disclosure)
        rows = tables.SiteRows(self._condition, self._result.evidence, tubes)

        def write(path: Path, progress: Progress) -> None:
            write_table(path, rows.columns, rows)

        self.host.export(f"{self.host.case.code if self.host.case else ''} sites", choosers.TABLES, write)

    def _export_pdf(self) -> None:
        if stored := self._stored:
            disclosure = self.host.export_disclosure
            self.host.export_pdf(report.report_title(stored[0]), lambda: report.report(*stored, disclosure))
