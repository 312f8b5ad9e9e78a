"""Validating the library's scores in a cohort, side by side."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from embryogui.analysis.contract import Document
from embryogui.progress import Progress
from embryogui.report.blocks import Block, Table
from embryogui.shell import choosers
from embryogui.shell.forms import Choice, form_rows
from embryogui.shell.host import Host
from embryogui.shell.widgets import EmptyState, Fold, boxed, button, column, label
from embryogui_plugins.prs.building.files.outcomes import read_people
from embryogui_plugins.prs.building.report import validation_blocks
from embryogui_plugins.prs.building.settings import VALIDATION_TITLE
from embryogui_plugins.prs.building.validating.validation import ROLES, Plan, find_roles, validate
from embryogui_plugins.prs.panel.building.task import GENOTYPES, FileField, Task, Ticks
from embryogui_plugins.prs.scores import library

_INCIDENCE = {
    "": "No incidence",
    "ovarian": "Ovarian cancer",
    "breast": "Breast cancer",
    None: "Rates from a file…",
}


def _validate(plan: Plan, documents: Sequence[Document], progress: Progress) -> list[Block]:
    return validation_blocks(validate(plan, [library.load_score(each) for each in documents], progress))


class ValidateTask(Task):
    def __init__(self, host: Host) -> None:
        super().__init__(host, "Validate", VALIDATION_TITLE)
        self.scores = Ticks("Scores", 112)
        self.genotypes = FileField("Genotypes", "PLINK .bed or VCF", GENOTYPES)
        self.people = FileField("Table of people", "Optional if the .fam says who is a case")
        self.covariates = FileField("Covariates", "Optional")
        self.roles = {role: Choice({}) for role in ROLES}
        self.adjust, self.strata = Ticks("Adjust for", 84), Ticks("Stratify by", 84)
        self.computed = Ticks("Columns that hold a score", 84)
        self.incidence, self._rates = Choice(_INCIDENCE), ""
        rows = [(ROLES[role][0], choice) for role, choice in self.roles.items()]
        for _, choice in rows:
            choice.setMinimumWidth(100)
        carriers = column(
            form_rows(*rows[2:], ("Weigh by", self.incidence)), label("Stratify by"), self.strata
        )
        self._columns = boxed(
            column(
                label("3  The table's columns", "heading"),
                form_rows(*rows[:2]),
                Fold("Adjust for", self.adjust),
                Fold("Carriers", boxed(carriers)),
                Fold("Scores that are in the table already", self.computed),
            )
        )
        self.arrange(
            [
                label("1  Scores to compare", "heading"),
                self.scores,
                label("2  Cases and controls", "heading"),
                label("Use people who had no part in building the scores.", "muted"),
                self.genotypes,
                self.people,
                self.covariates,
                self._columns,
            ],
            EmptyState(
                "Validate and compare scores",
                "Tick scores from the library and choose a cohort. You get each score's AUC and odds ratios, by "
                "percentile and by ancestry, and its hazard ratios among carriers.",
            ),
            [button("Export the comparison…", self._export)],
        )
        self._columns.hide()
        for signal in (self.scores.itemChanged, self.computed.itemChanged, self.genotypes.changed):
            signal.connect(self.refresh)
        self.people.changed.connect(self._read_columns)
        self.incidence.activated.connect(self._choose_rates)

    def refresh(self) -> None:
        self.scores.offer(each.key for each in self.host.library.documents(library.SCORES))
        super().refresh()

    def lacking(self) -> str:
        if self.people.path and self._columns.isHidden():
            return "The table of people has not been read."
        if self.scores.ticked():
            return "" if self.genotypes.path else "Choose the genotypes."
        return "" if self.people.path and self.computed.ticked() else "Tick at least one score."

    def start(self) -> None:
        plan = Plan(genotypes=self.genotypes.path, covariates=self.covariates.path)
        if self.people.path:
            roles = {role: choice.value() for role, choice in self.roles.items()}
            # An age column alone does not make these people carriers.
            roles["age"] = (
                roles["age"]
                if roles["gene"] or roles["weight"] or self._rates or self.strata.ticked()
                else None
            )
            plan = plan.replace(
                phenotypes=self.people.path,
                roles=roles,
                columns=self.computed.ticked(),
                adjust=self.adjust.ticked(),
                strata=self.strata.ticked(),
                incidence=self._rates,
            )
        documents = [
            each for each in self.host.library.documents(library.SCORES) if each.key in self.scores.ticked()
        ]
        self.submit(partial(_validate, plan, documents), self.show_report)

    def _read_columns(self) -> None:
        self._columns.hide()
        self.banner.say("")
        self.refresh()
        if not (path := self.people.path):
            return

        def read(_: Progress) -> tuple[list[str], dict[str, str | None]]:
            table = read_people(path)
            return table.columns, find_roles(table, {})

        def show(answer: tuple[list[str], dict[str, str | None]]) -> None:
            columns, guesses = answer
            for role, choice in self.roles.items():
                choice.set_choices(
                    {None: "As in the .fam" if role == "status" else "None"}
                    | {name: name for name in columns}
                )
                choice.set_value(guesses[role])
            for ticks in (self.adjust, self.strata, self.computed):
                ticks.offer(columns)
            self._columns.setVisible(bool(self.people.path))
            self.refresh()

        failed = partial(self.banner.say, tone="bad")
        self.host.submit("", read, show, failed, key="prs.people", for_case=False, owner=self)

    def _choose_rates(self) -> None:
        rates = self.incidence.value()
        self._rates = str(choosers.choose_file(self, "Incidence by age") or "") if rates is None else rates
        if not self._rates:
            self.incidence.set_value("")

    def _export(self) -> None:
        self.host.export_table(
            "Comparison of scores", next(b for b in self.view.blocks if isinstance(b, Table))
        )
