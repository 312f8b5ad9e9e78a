"""Building scores, which go straight into the project's library."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QGridLayout

from embryogui.analysis.contract import Library
from embryogui.progress import Progress
from embryogui.report.blocks import Block
from embryogui.shell import choosers
from embryogui.shell.forms import Choice, ValueForm
from embryogui.shell.host import Host
from embryogui.shell.matching import ask_columns, or_question
from embryogui.shell.widgets import EmptyState, Fold, boxed, button, column, label
from embryogui.tables import UnclearColumns, write_table
from embryogui_plugins.prs.building.results import Outcome
from embryogui_plugins.prs.building.settings import BUILD_TITLE, FROM_GENOTYPES, METHODS, Request, Settings
from embryogui_plugins.prs.panel.building.task import GENOTYPES, FileField, Task
from embryogui_plugins.prs.scores import library
from embryogui_plugins.prs.scores.files import write_score
from embryogui_plugins.prs.scores.score import Score

_SOURCES = {"genotypes": "Genotypes of cases and controls", "statistics": "Summary statistics of a GWAS"}
_ADVICE = {
    "genotypes": "The lasso is quick and usually as good as any. Tick several to compare them.",
    "statistics": "S4 is usually the best of these. Tick several to compare them.",
}


def _build_and_keep(request: Request, shelf: Library, progress: Progress) -> tuple[Outcome, list[Block]]:
    from embryogui_plugins.prs.building.build import build
    from embryogui_plugins.prs.building.report import building_blocks

    outcome, built = build(request, progress), []
    progress.check()
    for each in outcome.built:
        if score := each.score:
            key = library.shelf_of(shelf).add(library.numbered(score))
            score = replace(score, info=library.infos(shelf)[key])
        built.append(replace(each, score=score))
    outcome = replace(outcome, built=built)
    return outcome, building_blocks(outcome)


class BuildTask(Task):
    def __init__(
        self, host: Host, validate: Callable[[Sequence[str]], object], example: Callable[[], object]
    ) -> None:
        super().__init__(host, "Build", BUILD_TITLE)
        self.outcome: Outcome | None = None
        self.source = Choice(_SOURCES)
        self.source.setAccessibleName("What you have")
        self.files = {
            "genotypes": FileField("Genotypes", "PLINK .bed or VCF", GENOTYPES),
            "phenotypes": FileField("Who is a case", "Optional if the .fam says"),
            "covariates": FileField("Covariates", "Optional"),
            "sumstats": FileField("Summary statistics", "One study, or several to combine", several=True),
            "ld_panel": FileField("LD panel", "Genotypes of the same ancestry", GENOTYPES),
            "validation": FileField("Cases and controls to tune on", "Optional", GENOTYPES),
            "validation_phenotypes": FileField("Who of them is a case", "Optional if the .fam says"),
            "blocks": FileField("LD blocks", "Optional BED file"),
        }
        self.methods = {name: QCheckBox(title) for name, title in METHODS.items()}
        boxes = QGridLayout()
        for place, box in enumerate(self.methods.values()):
            boxes.addWidget(box, place // 3, place % 3)
            box.clicked.connect(self.refresh)
        self._advice = label("", "muted")
        self.described, self.settings = ValueForm(Request), ValueForm(Settings)
        for name, info in Settings.model_fields.items():
            self.settings.editors[name].setPlaceholderText("Automatic" * (info.default is None))
        self._left_out = button("Export unused rows…", self._export_left_out)
        self._columns: dict[str, dict[str, str]] = {}
        self.match_button = button("Match the columns…", self._match)
        self.files["sumstats"].changed.connect(self._columns.clear)
        self._fold = Fold("Settings", boxed(column(self.files["blocks"], self.settings)))
        self.arrange(
            [
                label("1  What you have", "heading"),
                self.source,
                *list(self.files.values())[:4],
                self.match_button,
                *list(self.files.values())[4:-1],
                label("2  Methods", "heading"),
                boxes,
                self._advice,
                label("3  Describe the score", "heading"),
                self.described,
                self._fold,
            ],
            EmptyState(
                "Build a polygenic score",
                "Choose your study's files on the left, then Build. The score is tuned on held-out data and added "
                "to this project's library. For research use.",
                button("Fill in a simulated example", example),
            ),
            [
                button(
                    "Validate…",
                    lambda: validate([library.key_of(s.info) for s in self._scores]),
                    primary=True,
                ),
                button("Export scoring file…", self._export),
                self._left_out,
            ],
        )
        self.source.currentIndexChanged.connect(self._source_changed)
        for each in self.files.values():
            each.changed.connect(self.refresh)
        self._source_changed()

    @property
    def _scores(self) -> list[Score]:
        return [each.score for each in self.outcome.built if each.score] if self.outcome else []

    def _asked(self) -> list[str]:
        if self.source.value() == "genotypes":
            return ["genotypes", "phenotypes", "covariates", "blocks"]
        tuned = ["validation_phenotypes"] * bool(self.files["validation"].path)
        return ["sumstats", "ld_panel", "validation", *tuned, "blocks"]

    def _source_changed(self) -> None:
        genotypes = self.source.value() == "genotypes"
        for name, box in self.methods.items():
            box.setVisible(genotypes or name not in FROM_GENOTYPES)
            box.setChecked(name == ("lasso" if genotypes else "s4"))
        self._advice.setText(_ADVICE[self.source.value()])
        self.refresh()

    def refresh(self) -> None:
        for name, each in self.files.items():
            each.setVisible(name in self._asked())
        self.match_button.setVisible("sumstats" in self._asked() and bool(self.files["sumstats"].paths))
        super().refresh()

    def lacking(self) -> str:
        needed = {
            "genotypes": "the genotypes",
            "sumstats": "the summary statistics",
            "ld_panel": "an LD panel",
        }
        missing = [needed[name] for name in self._asked() if name in needed and not self.files[name].path]
        ticked = any(box.isChecked() for box in self.methods.values())
        return self.host.locked or (
            f"Choose {' and '.join(missing)}." if missing else "Tick a method." * (not ticked)
        )

    def start(self) -> None:
        files = {
            name: self.files[name].paths if name == "sumstats" else self.files[name].path
            for name in self._asked()
        }
        methods = [name for name, box in self.methods.items() if box.isChecked()]
        settings = self.settings.value()
        request = self.described.value(methods=methods, settings=settings, columns=self._columns, **files)
        self.submit(or_question(partial(_build_and_keep, request, self.host.library)), self._show)

    def _match(self) -> None:
        from embryogui_plugins.prs.building.files.sumstats import guessed_columns

        for path in self.files["sumstats"].paths:
            work = or_question(partial(guessed_columns, path, stated=self._columns.get(path.name)))
            self.host.submit(f"Reading {path.name}", work, self._ask, for_case=False, owner=self)

    def _ask(self, question: UnclearColumns, then_build: bool = False) -> None:
        def answered(stated: dict[str, str]) -> None:
            self._columns[question.table.name] = stated
            if then_build:
                self.start()

        ask_columns(self, question, answered)

    def _show(self, answer: tuple[Outcome, list[Block]] | UnclearColumns) -> None:
        if isinstance(answer, UnclearColumns):
            self._ask(answer, then_build=True)
            return
        self.outcome, blocks = answer
        self.show_report(blocks)
        self._left_out.setVisible(bool(self.outcome.matching))
        self.banner.say(
            f"Added to the library: {', '.join(score.info.id for score in self._scores)}.", "good"
        )

    def _export(self) -> None:
        def write(score: Score, path: Path, _: Progress) -> None:
            write_score(path, score)

        for score in self._scores:
            self.host.export(score.info.id, "PGS Catalog scoring file (*.txt)", partial(write, score))

    def _export_left_out(self) -> None:
        def write(outcome: Outcome, path: Path, _: Progress) -> None:
            from embryogui_plugins.prs.building.report import LEFT_OUT_COLUMNS, left_out_rows

            write_table(path, LEFT_OUT_COLUMNS, left_out_rows(outcome))

        if self.outcome:
            self.host.export("Unused rows", choosers.TABLES, partial(write, self.outcome))
