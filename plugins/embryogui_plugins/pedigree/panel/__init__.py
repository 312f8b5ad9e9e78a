"""The Pedigree tab."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QStackedWidget, QTabBar

from embryogui.case import Case
from embryogui.progress import Progress
from embryogui.report.blocks import Block, Paragraph
from embryogui.shell import choosers
from embryogui.shell.blocks_view import BlocksView
from embryogui.shell.forms import Choice
from embryogui.shell.host import Host, Standing
from embryogui.shell.panel import Panel
from embryogui.shell.widgets import Banner, EmptyState, boxed, button, column, label, row, turn_off
from embryogui_plugins.pedigree.analysis import assess
from embryogui_plugins.pedigree.chart import NAME, Settings, followed
from embryogui_plugins.pedigree.drawing.shapes import Drawing
from embryogui_plugins.pedigree.files.exporting import KINDS, export_families
from embryogui_plugins.pedigree.inputs import MODELS, Inputs
from embryogui_plugins.pedigree.library import load_chosen
from embryogui_plugins.pedigree.panel.cohorts import Cohorts
from embryogui_plugins.pedigree.panel.editor import Editor
from embryogui_plugins.pedigree.panel.importing import Importer
from embryogui_plugins.pedigree.report import risk_blocks

FAMILY, RISKS, LIBRARY = range(3)
_PEDIGREES = (
    ".ped",
    ".fam",
    ".pre",
    ".ged",
    ".bwa",
    ".csv",
    ".tsv",
    ".txt",
    ".xlsx",
    ".xls",
    ".ods",
    ".json",
)
_NO_MODEL = (
    "Choose a penetrance model to see each relative's chance of carrying the variant, and each carrier embryo's "
    "risk by age. Models are fitted, imported or typed in under Cohorts and models."
)


class PedigreePanel(Panel):
    """The editor previews the analysis after every edit. Running it stores that for the report."""

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self._previewed: object = None
        self._drawn_for, self._had_case = "", True
        self._blocks: list[Block] = []
        self.views, self._pages = QTabBar(), QStackedWidget()
        self.views.setDrawBase(False)
        self.views.setUsesScrollButtons(False)
        for title in ("Family", "Risks", "Cohorts and models"):
            self.views.addTab(title)
        self._importer = Importer(self, host, self._show_cohort)
        self.editor, self.risks, self.problem = Editor(host, self.theme), BlocksView(), Banner()
        self.cohorts = Cohorts(
            host, self.theme, self._importer, button("Import a file…", self._import, primary=True)
        )
        self.condition, self.model = Choice({}), Choice({})
        self.condition.setAccessibleName("Condition")
        self.condition.setMaximumWidth(220)
        self.model.setAccessibleName("Penetrance model")
        self.model.setMinimumWidth(300)
        risks = column(row(label("Penetrance model", wrap=False), self.model, None), self.risks)
        no_case = EmptyState(
            "No case is open", "Open a case to draw its family. Cohorts and models need none."
        )
        for page in (self.editor, boxed(risks), self.cohorts, no_case):
            self._pages.addWidget(page)
        self._state, self._run = (
            label("", "muted", wrap=False),
            button("Update the report", lambda: host.run(NAME)),
        )
        self._import_button, self._export_button = (
            button("Import…", self._import),
            button("Export…", self._export),
        )
        top = row(
            self.views, self.condition, None, self._state, self._run, self._import_button, self._export_button
        )
        self.setLayout(column(top, self.problem, self._pages, margin=8, grow=self._pages))
        self.views.currentChanged.connect(self.refresh)
        self.condition.activated.connect(
            lambda: self._set("Chose the pedigree's condition", condition=self.condition.value())
        )
        self.model.activated.connect(self._choose_model)

    def refresh(self) -> None:
        host, case = self.host, self.host.case
        if bool(case) != self._had_case:
            self._had_case = bool(case)
            self.views.setCurrentIndex(FAMILY if case else LIBRARY)
        view = self.views.currentIndex()
        self._pages.setCurrentIndex(view if case or view == LIBRARY else 3)
        turn_off(self._import_button, host.locked)
        turn_off(self._export_button, "Open a case first." * (not case and view != LIBRARY))
        for each in (self._state, self._run):
            each.setVisible(bool(case) and view != LIBRARY)
        self.condition.setVisible(case is not None and len(case.conditions) > 1 and view != LIBRARY)
        if view == LIBRARY:
            self.problem.say("")
            self.cohorts.refresh()
        elif case:
            self._show_case(case, host.standing(NAME))

    def _show_case(self, case: Case, standing: Standing) -> None:
        host, condition = self.host, followed(case)
        states = {
            "none": "Not in the report yet",
            "current": "In the report",
            "out_of_date": "Changed since it was reported",
        }
        self._state.setText(states[standing.state])
        up_to_date = "The report has this pedigree." * (standing.state == "current")
        turn_off(
            self._run,
            host.locked or "It is running." * host.running(NAME) or str(standing.obstacle or up_to_date),
        )
        self.condition.set_choices({each.id: each.label for each in case.conditions})
        self.condition.set_value(condition and condition.id)
        self.editor.show_case(case)
        if host.view is None:
            return
        inputs, disclosure = Inputs.of(host.view), host.disclosure
        if self.views.currentIndex() == RISKS:
            names = [*(document.key for document in host.library.documents(MODELS)), inputs.wanted]
            self.model.set_choices({"": "None"} | {name: name for name in names if name})
            self.model.set_value(inputs.wanted)
            turn_off(self.model, host.locked)
            self._show_risks()
        if (state := (case.id, inputs.model_dump_json(), disclosure)) == self._previewed:
            return
        self._previewed = state
        if case.id != self._drawn_for:
            # Another couple's family must not stay on screen while this one is drawn.
            self._show_preview("", Drawing(), [])

        def preview(_: Progress) -> tuple[Drawing, list[Block]]:
            result = assess(inputs)
            blocks = risk_blocks(inputs.chart, result, disclosure) or [Paragraph(text=_NO_MODEL)]
            return inputs.chart.drawn(disclosure, result.posteriors), blocks

        def failed(message: str) -> None:
            self._show_preview("", Drawing(), [])
            self.problem.say(message, "bad")

        host.submit(
            "",
            preview,
            lambda found: self._show_preview(case.id, *found),
            failed,
            key="pedigree",
            for_case=False,
            owner=self,
        )

    def _show_preview(self, case_id: str, drawing: Drawing, blocks: list[Block]) -> None:
        self.problem.say("")
        self.editor.show_drawing(drawing, fresh=case_id != self._drawn_for)
        self._drawn_for, self._blocks = case_id, blocks
        self._show_risks()

    def _show_risks(self) -> None:
        if self.views.currentIndex() == RISKS and self.risks.blocks is not self._blocks:
            self.risks.show_blocks(self._blocks)

    def _set(self, action: str, **changes: object) -> None:
        self.host.edit(
            action, lambda case: case.with_settings(NAME, case.settings_of(NAME, Settings).replace(**changes))
        )

    def _choose_model(self) -> None:
        if case := self.host.case:
            chosen = {self.condition.value() or "": self.model.value()}
            self._set("Chose a penetrance model", models=case.settings_of(NAME, Settings).models | chosen)

    def reveal(self, subject: str) -> None:
        self.views.setCurrentIndex(FAMILY)
        self.editor.select(subject)

    def _show_cohort(self, name: str) -> None:
        self.views.setCurrentIndex(LIBRARY)
        self.cohorts.show_cohort(name)

    def _import(self) -> None:
        if path := choosers.choose_file(self, "Import a pedigree"):
            self._importer.start(path)

    def take_files(self, paths: Sequence[Path]) -> bool:
        if not all(path.suffix.lower().startswith((*_PEDIGREES, ".canrisk")) for path in paths):
            return False
        for path in paths:
            self._importer.start(path)
        return True

    def _export(self) -> None:
        """The ticked families, or the case's family as far as the couple's consent allows."""
        host, view, disclosure = self.host, self.host.view, self.host.export_disclosure
        chosen = self.cohorts.ticked() if self.views.currentIndex() == LIBRARY else None
        if chosen == []:
            host.tell("Tick the families to export.", "caution")
            return
        inputs, code = (Inputs.of(view), view.case.code) if view and not chosen else (None, "")

        def write(path: Path, progress: Progress) -> str:
            if inputs is None:
                return export_families(path, load_chosen(chosen or []).families, progress)
            drawn = {f"Case {code}": inputs.chart.drawn(disclosure, assess(inputs).posteriors)}
            lost = export_families(path, {code: inputs.chart.shown_family(disclosure)}, progress, drawn)
            return lost + " Relatives' names and results are withheld, as the consent asks." * (
                not disclosure.relatives
            )

        if path := choosers.choose_target(self, "Export", "Pedigree", KINDS):
            host.submit(
                f"Saving {path.name}",
                lambda progress: write(path, progress),
                lambda lost: host.tell(f"Saved {path}. {lost}".strip()),
                for_case=False,
            )
