"""Validating the library's scores in a cohort, side by side."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from operator import methodcaller

from PySide6.QtWidgets import QCheckBox, QWidget

from embryogui.analysis.contract import Library
from embryogui.errors import InputError
from embryogui.progress import Progress
from embryogui.report.blocks import Block, Table
from embryogui.shell import choosers
from embryogui.shell.forms import Choice, form_rows
from embryogui.shell.host import Host
from embryogui.shell.widgets import Dialog, EmptyState, Fold, boxed, button, column, label, scrolled, turn_off
from embryogui_plugins.prs.building.files.outcomes import read_people
from embryogui_plugins.prs.building.settings import VALIDATION_TITLE
from embryogui_plugins.prs.building.validating.adoption import Adoption, adopted
from embryogui_plugins.prs.building.validating.report import adopted_curves, validation_blocks
from embryogui_plugins.prs.building.validating.validation import (
    ROLES,
    Plan,
    find_roles,
    shipped_for,
    validate,
)
from embryogui_plugins.prs.panel.building.task import GENOTYPES, FileField, Task, Ticks
from embryogui_plugins.prs.risk.rates import all_rates
from embryogui_plugins.prs.scores import library
from embryogui_plugins.prs.scores.shipped import OVARIAN

_INCIDENCE = {
    "": "No incidence",
    "ovarian": "Ovarian cancer",
    "breast": "Breast cancer",
    None: "Rates from a file…",
}


# A score's key in the library, and the figures that it could be given.
Offer = tuple[str, Adoption]


def _validate(
    plan: Plan, keys: Sequence[str], shelf: Library, progress: Progress
) -> tuple[list[Block], list[Offer]]:
    kept = library.infos(shelf)
    scores = [shipped_for(plan) if key == OVARIAN else library.score_at(shelf, key, None) for key in keys]
    validation = validate(plan, scores, progress)
    offers = [
        (key, adopted(kept[key], performance, validation))
        for key, performance in zip(keys, validation.scores, strict=False)
    ]
    curves = adopted_curves([adoption for _, adoption in offers], all_rates(shelf))
    return validation_blocks(validation, curves), offers


def _adopt(offers: Sequence[Offer], shelf: Library, progress: Progress) -> None:
    for key, adoption in offers:
        if library.infos(shelf).get(key) != adoption.before:
            raise InputError(f"{key} has changed in the library since it was validated. Validate it again.")
        figures = {name: getattr(adoption.info, name) for name in ("references", "hazard_ratios", "notes")}
        library.revise(shelf, key, methodcaller("with_info", **figures))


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
        self._offers: list[Offer] = []
        self._use = button("Use these figures…", self._ask_to_adopt, primary=True)
        rows = [(ROLES[role][0], choice) for role, choice in self.roles.items()]
        for _, choice in rows:
            choice.setMinimumWidth(100)
        carriers = column(
            form_rows(*rows[3:], ("Weigh by", self.incidence)), label("Stratify by"), self.strata
        )
        self._columns = boxed(
            column(
                label("3  The table's columns", "heading"),
                form_rows(*rows[:3]),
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
                "percentile, ancestry and histotype, and its hazard ratios among carriers. The score can then "
                "keep them.",
            ),
            [self._use, button("Export the comparison…", self._export)],
        )
        self._columns.hide()
        for signal in (self.scores.itemChanged, self.computed.itemChanged, self.genotypes.changed):
            signal.connect(self.refresh)
        self.people.changed.connect(self._read_columns)
        self.incidence.activated.connect(self._choose_rates)

    def refresh(self) -> None:
        self.scores.offer(library.infos(self.host.library))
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
        self.submit(partial(_validate, plan, self.scores.ticked(), self.host.library), self._show)

    def _show(self, answer: tuple[list[Block], list[Offer]]) -> None:
        blocks, self._offers = answer
        self.show_report(blocks)
        self._offer_figures("" if self._offers else "No score of the library was validated.")

    def _offer_figures(self, why_not: str) -> None:
        turn_off(self._use, self.host.locked or why_not)

    def _ask_to_adopt(self) -> None:
        def commit() -> None:
            chosen = [offer for offer, box in zip(self._offers, boxes, strict=True) if box.isChecked()]
            if not chosen:
                raise InputError("Tick a score that has something to gain.")
            self.submit(partial(_adopt, chosen, self.host.library), done)

        def done(_: None) -> None:
            self.banner.say("The library's scores have these figures now.", "good")
            self._offer_figures("They are in use.")

        boxes, parts = [], list[QWidget]()
        for key, adoption in self._offers:
            boxes.append(box := QCheckBox(key.replace("&", "&&")))
            box.setChecked(adoption.gains)
            box.setEnabled(adoption.gains)
            parts += [box, label("\n".join(adoption.words), "muted")]
        dialog = Dialog(self, "Give the scores these figures", "Use", commit)
        note = "They replace the figures of the same population or gene. Results that used those will be out of date."
        listed = scrolled(column(*parts, None))
        dialog.add(label(note), listed, grow=listed)
        dialog.resize(640, 420)
        dialog.open()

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
