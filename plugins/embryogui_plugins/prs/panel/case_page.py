"""The open case's scores."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QWidget

from embryogui.analysis.contract import CaseView, Document
from embryogui.case import Disclosure
from embryogui.errors import InputError
from embryogui.progress import Progress
from embryogui.report.blocks import Paragraph, Table
from embryogui.shell import choosers
from embryogui.shell.blocks_view import BlocksView
from embryogui.shell.forms import Choice
from embryogui.shell.grids import TableView
from embryogui.shell.host import Host
from embryogui.shell.panel import AnalysisPanel, change_settings
from embryogui.shell.widgets import Banner, Dialog, boxed, button, column, label, row, scrolled, turn_off
from embryogui.tables import write_table
from embryogui_plugins.prs import report
from embryogui_plugins.prs.inputs import NAME, Inputs, Settings, subjects_of
from embryogui_plugins.prs.results import Result, ScoreResult
from embryogui_plugins.prs.scores.library import SCORES, infos, load_score
from embryogui_plugins.prs.scores.score import GENERAL, Score
from embryogui_plugins.prs.scores.shipped import ovarian_score
from embryogui_plugins.prs.scoring.reference_cohort import BY_COMPONENTS, components_of

_ANCESTRIES = ("European", "African", "East Asian", "South Asian")
_ROWS_SHOWN = 2000


class CasePage(AnalysisPanel):
    analysis, research, settings_type = NAME, True, Settings
    purpose = (
        "Places the parents and their embryos on a population's curve for each score, for research. Embryos are "
        "scored from the parental haplotypes that they have, so give the whole family's genome-wide genotypes."
    )

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self._choose, self._chosen = (
            button("Choose scores…", self._choose_scores),
            label("", "muted", wrap=False),
        )
        self._chosen.setMinimumWidth(1)
        self.ancestry = {parent: Choice({"": "Not stated"}) for parent in ("father", "mother")}
        choices = row(self._choose, self._chosen, grow=self._chosen)
        for parent, choice in self.ancestry.items():
            choices.addWidget(label(f"{parent.capitalize()}'s ancestry", wrap=False))
            choices.addWidget(choice)
            choice.activated.connect(lambda _, parent=parent: self._state_ancestry(parent))
        self._components = button("Principal components…", self._import_components)
        choices.addWidget(self._components)
        self.layout().insertLayout(1, choices)  # type: ignore[union-attr]

    def build(self) -> QWidget:
        self.score, self.view = Choice({}), BlocksView()
        self.score.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        self.score.activated.connect(lambda _: self._show_score())
        self.question = Banner(
            "",
            "caution",
            button("They are reference", partial(self._answer, "reference")),
            button("They are unknown", partial(self._answer, "missing")),
        )
        self._exports = (
            button("Variants…", self._list_variants),
            button("Export table…", self._export_table),
            button("Export PDF…", self._export_pdf),
        )
        tools = row(self.score, None, *self._exports)
        return boxed(column(tools, self.question, self.view, grow=self.view))

    def refresh(self) -> None:
        super().refresh()
        if (case := self.host.case) is None:
            return
        settings = case.settings_of(NAME, Settings)
        chosen = [info for info in infos(self.host.library).values() if info.id in settings.scores]
        self._chosen.setText(", ".join(dict.fromkeys(info.label for info in chosen)))
        known = [each.population for info in chosen for each in info.references]
        names = [name for name in (*_ANCESTRIES, *known, *settings.ancestry.values(), "Other") if name]
        for parent, choice in self.ancestry.items():
            choice.set_choices(
                {"": "Not stated"} | {n: n for n in names if n not in (GENERAL, BY_COMPONENTS)}
            )
            choice.set_value(settings.ancestry.get(getattr(case, parent), ""))
        self._components.setVisible(BY_COMPONENTS in known)
        for widget in (self._choose, self._components, *self.ancestry.values()):
            turn_off(widget, self.host.locked)
        current = self.host.standing(NAME).state == "current"
        for export in self._exports:
            turn_off(export, "" if current else "The result is out of date. Run the analysis again.")

    def show_result(self, inputs: Inputs, result: Result) -> None:
        self._inputs, self._result = inputs, result
        self.score.set_choices({score.info.id: score.info.label for score in result.scores})
        self._show_score()

    @property
    def _current(self) -> ScoreResult:
        return self._result.scores[max(self.score.currentIndex(), 0)]

    def _show_score(self) -> None:
        self.question.say(report.QUESTION if self._current.question else "", "caution")
        # The choice above names the score, and the banner asks its question.
        blocks = report.section(self._inputs, self._current.replace(question=False), self.host.disclosure)[1:]
        self.view.show_blocks(
            [
                Paragraph(text=report.RESEARCH, tone="info"),
                *blocks,
                *report.method(self._result, self.host.disclosure),
            ]
        )

    def _change(self, action: str, **changes: object) -> bool:
        return change_settings(self.host, NAME, Settings, action, **changes)

    def _answer(self, absent: str) -> None:
        if self._change("Said what unlisted sites mean", absent=absent):
            self.host.run(NAME)

    def _state_ancestry(self, parent: str) -> None:
        if case := self.host.case:
            stated = case.settings_of(NAME, Settings).ancestry | {
                getattr(case, parent): self.ancestry[parent].value()
            }
            self._change(f"Stated the {parent}'s ancestry", ancestry={k: v for k, v in stated.items() if v})

    def _choose_scores(self) -> None:
        if (case := self.host.case) is None:
            return
        chosen, boxes = case.settings_of(NAME, Settings).scores, {}
        for info in infos(self.host.library).values():
            boxes[info.id] = QCheckBox(info.label.replace("&", "&&"))
            boxes[info.id].setChecked(info.id in chosen)

        def commit() -> bool:
            if not (scores := tuple(name for name, box in boxes.items() if box.isChecked())):
                raise InputError("Tick at least one score.")
            return self._change("Chose the polygenic scores", scores=scores)

        dialog = Dialog(self, "Scores for this case", commit=commit)
        dialog.add(scrolled(column(*boxes.values(), None)), label("Add others under Library.", "muted"))
        dialog.open()

    def _import_components(self) -> None:
        if self.host.case and (path := choosers.choose_file(self, "The parents' principal components")):
            subjects = subjects_of(CaseView(self.host.case))
            self.host.submit(
                f"Reading {path.name}",
                lambda _: components_of(path, subjects),
                lambda found: self._change("Added principal components", components=found),
            )

    def _export_table(self) -> None:
        table = report.exported_table(self._inputs, self._current, self.host.export_disclosure)
        self.host.export_table(f"Polygenic scores {self._current.info.id}", table)

    def _export_pdf(self) -> None:
        blocks = partial(report.report, self._inputs, self._result, self.host.export_disclosure)
        self.host.export_pdf("Polygenic scores (research)", blocks)

    def _list_variants(self) -> None:
        host, found, inputs = self.host, self._current, self._inputs
        load = partial(_score_behind, found, inputs.documents, host.library.documents(SCORES))

        def table(disclosure: Disclosure, progress: Progress) -> Table:
            matchings = report.shown_matchings(inputs, found, disclosure)
            # Rows that were not simply matched come first.
            first = (matchings[0][1].status == 1).argsort(kind="stable")[:_ROWS_SHOWN]
            columns, rows = report.variant_rows(load(), matchings, first)
            return Table(
                columns=columns, rows=[["" if cell is None else str(cell) for cell in r] for r in rows]
            )

        def write(disclosure: Disclosure, path: Path, progress: Progress) -> None:
            write_table(path, *report.variant_rows(load(), report.shown_matchings(inputs, found, disclosure)))

        def show(listed: Table) -> None:
            name = f"Variants of {found.info.id}"
            export = partial(host.export, name, choosers.TABLES, partial(write, host.export_disclosure))
            dialog, view = Dialog(self, name, "Export all…", export), TableView()
            view.show_table(listed)
            count = (
                f"{len(listed.rows):,} of {found.info.variants:,} rows, with those that need a look first."
            )
            dialog.add(label(count, "muted"), view, grow=view)
            dialog.cancel.setText("Close")
            dialog.resize(980, 560)
            dialog.open()

        host.submit("Listing the variants", partial(table, host.disclosure), show, owner=self)


def _score_behind(found: ScoreResult, used: Sequence[Document], kept: Sequence[Document]) -> Score:
    digests = [document.sha256 for document in used if document.summary["id"] == found.info.id]
    if not digests:
        return ovarian_score(found.info.build or "GRCh38")
    for document in kept:
        if document.sha256 == digests[0]:
            return load_score(document)
    raise InputError(f"The score {found.info.id} has changed in the library. Run the analysis again.")
