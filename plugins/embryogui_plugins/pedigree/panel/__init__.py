"""The Pedigree tab."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from embryogui.progress import Progress
from embryogui.report.blocks import Block, Paragraph
from embryogui.shell import choosers
from embryogui.shell.blocks_view import BlocksView
from embryogui.shell.forms import Choice
from embryogui.shell.host import Host
from embryogui.shell.panel import AnalysisPanel, View, change_settings
from embryogui.shell.widgets import boxed, button, column, label, row, turn_off
from embryogui_plugins.pedigree.analysis import assess
from embryogui_plugins.pedigree.chart import NAME, Settings, followed
from embryogui_plugins.pedigree.drawing.shapes import Drawing
from embryogui_plugins.pedigree.inputs import MODELS, Inputs
from embryogui_plugins.pedigree.panel import exporting
from embryogui_plugins.pedigree.panel.cohorts import Cohorts
from embryogui_plugins.pedigree.panel.editor import Editor
from embryogui_plugins.pedigree.panel.importing import Importer
from embryogui_plugins.pedigree.panel.study import StudyPage
from embryogui_plugins.pedigree.report import risk_blocks

FAMILY, RISKS, LIBRARY, STUDY = "Family", "Risks", "Cohorts and models", "Simulation"
_PEDIGREES = (
    *(".ped", ".fam", ".pre", ".ged", ".bwa", ".canrisk", ".json"),
    *(".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods"),
)
_NO_MODEL = (
    "Choose a penetrance model to see each relative's chance of carrying the variant, and each carrier embryo's "
    "risk by age. Models are fitted, imported or typed in under Cohorts and models."
)


class PedigreePanel(AnalysisPanel):
    """The editor previews the analysis after every edit. Running it stores that for the report."""

    analysis = NAME
    verb = "Update the report"
    purpose = "Open one to draw its family. Cohorts, models and simulations need none."

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self._previewed: object = None
        self._drawn_for = ""
        self._blocks: list[Block] = []
        self.condition = Choice({})
        self.condition.setAccessibleName("Condition")
        self.condition.setMaximumWidth(160)
        self.condition.activated.connect(self._choose_condition)
        self._import_button = button("Import…", self._import)
        self._export_button = button("Export…", lambda: exporting.export(self, host, self._ticked()))
        self._print_button = button("PDF to print…", lambda: exporting.on_paper(host, self._ticked()))
        for each in (self.condition, self._import_button, self._export_button, self._print_button):
            self.bar.actions_row.addWidget(each)

    def build_views(self) -> Sequence[View]:
        host = self.host
        self._importer = Importer(self, host, self._show_cohort)
        self.editor, self.risks, self.study = Editor(host, self.theme), BlocksView(), StudyPage(host)
        first_import = button("Import a file…", self._import, primary=True)
        self.cohorts = Cohorts(host, self.theme, self._importer, first_import)
        self.model = Choice({})
        self.model.setAccessibleName("Penetrance model")
        self.model.setMinimumWidth(300)
        self.model.activated.connect(self._choose_model)
        risks = boxed(column(row(label("Penetrance model", wrap=False), self.model, None), self.risks))
        return [
            View(FAMILY, self.editor, self._show_case),
            View(RISKS, risks, self._show_case),
            View(LIBRARY, self.cohorts, self.cohorts.refresh, about="project"),
            View(STUDY, self.study, lambda: None, about="project"),
        ]

    def why_not_run(self) -> str:
        if self.host.standing(NAME).state == "current":
            return "The report has this pedigree."
        return super().why_not_run()

    def refresh(self) -> None:
        super().refresh()
        case, view = self.host.case, self.current_view
        self.condition.setVisible(view.needs_case and case is not None and len(case.conditions) > 1)
        turn_off(self._import_button, self.host.locked)
        self._import_button.setVisible(view.title != STUDY)
        for each in (self._export_button, self._print_button):
            turn_off(each, "Open a case first." if view.needs_case and case is None else "")
            each.setVisible(view.title != STUDY)

    def select(self, subject: str) -> None:
        self.editor.select(subject)

    def _show_case(self) -> None:
        host, view = self.host, self.host.view
        if view is None:
            return
        condition, inputs = followed(view.case), Inputs.of(view)
        self.condition.set_choices({each.id: each.label for each in view.case.conditions})
        self.condition.set_value(condition and condition.id)
        self.editor.show_case(view)
        if self.current_view.title == RISKS:
            names = [*(document.key for document in host.library.documents(MODELS)), inputs.wanted]
            self.model.set_choices({"": "None"} | {name: name for name in names if name})
            self.model.set_value(inputs.wanted)
            turn_off(self.model, host.locked)
            self._show_risks()
        self._preview(view.case.id, inputs)

    def _preview(self, case_id: str, inputs: Inputs) -> None:
        disclosure = self.host.disclosure
        if (state := (case_id, inputs.model_dump_json(), disclosure)) == self._previewed:
            return
        self._previewed = state
        if case_id != self._drawn_for:
            # Another couple's family must not stay on screen while this one is drawn.
            self._show_preview("", Drawing(), [])

        def work(_: Progress) -> tuple[Drawing, list[Block]]:
            result = assess(inputs)
            blocks = risk_blocks(inputs.chart, result, disclosure) or [Paragraph(text=_NO_MODEL)]
            return inputs.chart.drawn(disclosure, result.posteriors), blocks

        def done(found: tuple[Drawing, list[Block]]) -> None:
            self._show_preview(case_id, *found)

        def failed(message: str) -> None:
            self._show_preview("", Drawing(), [Paragraph(text=message, tone="bad")])
            self.editor.problem.say(message, "bad")

        self.host.submit("", work, done, failed, key="pedigree", for_case=False, owner=self)

    def _show_preview(self, case_id: str, drawing: Drawing, blocks: list[Block]) -> None:
        self.editor.show_drawing(drawing, fresh=case_id != self._drawn_for)
        self._drawn_for, self._blocks = case_id, blocks
        self._show_risks()

    def _show_risks(self) -> None:
        if self.current_view.title == RISKS and self.risks.blocks is not self._blocks:
            self.risks.show_blocks(self._blocks)

    def _choose_condition(self) -> None:
        change_settings(
            self.host, NAME, Settings, "Chose the pedigree's condition", condition=self.condition.value()
        )

    def _choose_model(self) -> None:
        if case := self.host.case:
            models = case.settings_of(NAME, Settings).models | {
                self.condition.value() or "": self.model.value()
            }
            change_settings(self.host, NAME, Settings, "Chose a penetrance model", models=models)

    def _ticked(self) -> exporting.Ticked:
        return self.cohorts.ticked() if self.current_view.title == LIBRARY else None

    def _show_cohort(self, name: str) -> None:
        self.show_view(LIBRARY)
        self.cohorts.show_cohort(name)

    def _import(self) -> None:
        if path := choosers.choose_file(self, "Import a pedigree"):
            self._importer.start(path)

    def take_files(self, paths: Sequence[Path]) -> bool:
        if not all(path.suffix.lower().startswith(_PEDIGREES) for path in paths):
            return False
        for path in paths:
            self._importer.start(path)
        return True
