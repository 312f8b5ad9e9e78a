"""Describing a score, standardising it in a cohort, and importing rates."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Self

from pydantic import Field, model_validator
from PySide6.QtWidgets import QWidget

from embryogui.case import Build
from embryogui.errors import InputError
from embryogui.progress import Progress
from embryogui.report.blocks import Block, Paragraph
from embryogui.shell import choosers
from embryogui.shell.blocks_view import BlocksView
from embryogui.shell.forms import Choice, ValueForm, form_rows
from embryogui.shell.host import Host
from embryogui.shell.widgets import Dialog, button, label, row
from embryogui.values import Value
from embryogui_plugins.prs.risk.rates import DEATH, Who, add_rates, all_rates, read_rates
from embryogui_plugins.prs.risk.report import percentile_figures
from embryogui_plugins.prs.scores.library import packed, revise, score_at, shelf_of
from embryogui_plugins.prs.scores.score import GENERAL, Reference, ScoreInfo
from embryogui_plugins.prs.scores.shipped import OVARIAN
from embryogui_plugins.prs.scoring.plink import genotype_file
from embryogui_plugins.prs.scoring.reference_cohort import MIN_PEOPLE, with_cohort


class _About(Value):
    trait: str = Field(default="", title="Trait or disease")
    build: Build | None = Field(default=None, title="Build of its positions")
    gene: str = Field(default="", title="For carriers of the gene")
    hazard_ratio: float | None = Field(default=None, gt=0, le=20, title="their hazard ratio per SD is")


class _Figures(Value):
    mean: float | None = Field(default=None, title="Mean")
    sd: float | None = Field(default=None, gt=0, title="SD")
    odds_ratio: float | None = Field(default=None, gt=0, le=20, title="Odds ratio per SD")
    source: str = Field(default="", title="Source of these figures")

    @model_validator(mode="after")
    def _together(self) -> Self:
        if (self.mean is None) != (self.sd is None) or (self.odds_ratio and self.sd is None):
            raise ValueError("Give both the mean and the SD.")
        return self


class _Table(Value):
    disease: str = Field(
        default="", title="Disease", description=f"As scores name it, or “{DEATH}” for mortality."
    )
    gene: str = Field(
        default="", title="In carriers of the gene", description="Empty for the general population."
    )
    sex: Who = Field(default="both", title="Sex")


def _on_a_worker(dialog: Dialog, host: Host, title: str, work: Callable[[Progress], object]) -> bool:
    def done(_: object) -> None:
        dialog.accept()
        host.reload()

    dialog.ok.setEnabled(False)
    host.submit(title, work, done, dialog.fail, for_case=False, owner=dialog)
    return False


def edit_score(parent: QWidget, host: Host, key: str, info: ScoreInfo) -> None:
    references = {each.population: each for each in info.references}
    names = dict.fromkeys([*references, GENERAL, "European", "African", "East Asian", "South Asian"])
    about, figures, population = (
        ValueForm(_About),
        ValueForm(_Figures),
        Choice({name: name for name in names}),
    )
    about.reset(_About(trait=info.trait, build=info.build))
    showing = [next(iter(names))]

    def keep() -> None:
        typed, name = figures.value(), showing[0]
        if typed.mean is None:
            references.pop(name, None)
        else:
            slopes = references[name].slopes if name in references else ()
            references[name] = Reference(population=name, slopes=slopes, **typed.model_dump())

    def show() -> None:
        known = references.get(showing[0])
        figures.reset(_Figures(**known.model_dump(exclude={"population", "slopes"})) if known else _Figures())

    def switch() -> None:
        try:
            keep()
        except InputError as error:
            population.set_value(showing[0])
            dialog.fail(str(error))
        else:
            showing[0] = population.value()
            show()

    def commit() -> bool:
        keep()
        typed = about.value()
        if bool(gene := typed.gene.strip().upper()) != bool(typed.hazard_ratio):
            raise InputError("Give both the gene and its hazard ratio.")
        ratios = info.hazard_ratios | ({gene: typed.hazard_ratio} if typed.hazard_ratio else {})

        changes: dict[str, object] = {
            "trait": typed.trait.strip(),
            "references": tuple(references.values()),
            "hazard_ratios": ratios,
        }
        if typed.build and typed.build != info.build and key != OVARIAN:
            changes["build"] = typed.build

        def work(progress: Progress) -> None:
            revise(host.library, key, lambda score: score.with_info(**changes))

        return _on_a_worker(dialog, host, f"Saving {info.id}", work)

    dialog = Dialog(parent, "Edit the score", commit=commit)
    known = ", ".join(f"{gene} {ratio:g}" for gene, ratio in info.hazard_ratios.items())
    dialog.add(about, label(f"Hazard ratios so far: {known or 'none'}.", "muted"))
    dialog.add(label("Published figures", "heading"), form_rows(("Population", population)), figures)
    population.activated.connect(lambda _: switch())
    show()
    dialog.open()


def add_cohort(parent: QWidget, host: Host, key: str) -> None:
    genotypes: list[Path] = []
    tables: list[Path] = []
    build = host.case.build if host.case else None

    def chooser(text: str, paths: list[Path], most: int | None) -> None:
        def choose() -> None:
            paths[:] = choosers.choose_files(dialog, text)[:most]
            names.setText(", ".join(path.name for path in paths))

        names = label("", "muted")
        dialog.add(row(button(f"{text}…", choose), names, grow=names))

    def work(progress: Progress) -> None:
        file = genotype_file(genotypes[0]) if genotypes else None
        shelf = shelf_of(host.library)
        seen = shelf.documents()
        score = score_at(host.library, key, (file.build if file else None) or build)
        shelf.replace(packed(with_cohort(score, file, tables, progress)), seen)

    dialog = Dialog(
        parent,
        "Add a reference cohort",
        "Standardise",
        lambda: _on_a_worker(dialog, host, "Scoring the cohort", work),
    )
    dialog.add(
        label(
            f"Give the genotypes of at least {MIN_PEOPLE} unrelated people, or a table of their sums (columns "
            "IID and SUM). Tables may add each person's Population, and principal components PC1 to PC4."
        )
    )
    chooser("Choose genotypes", genotypes, 1)
    chooser("Choose tables", tables, None)
    dialog.open()


def show_curves(parent: QWidget, host: Host, info: ScoreInfo) -> None:
    def show(figures: Sequence[Block]) -> None:
        title = f"Risk by percentile of {info.id}"
        lacking = "Curves need the score's odds ratio or a hazard ratio, and rates by age of its disease."
        blocks = figures or [Paragraph(text=lacking)]
        view = BlocksView(blocks)
        dialog = Dialog(
            parent, title, "Export PDF…", lambda: host.export_pdf(title, lambda: blocks, for_case=False)
        )
        dialog.add(view, grow=view)
        dialog.cancel.setText("Close")
        dialog.resize(860, 640)
        dialog.open()

    host.submit(
        "", lambda _: percentile_figures(info, all_rates(host.library)), show, for_case=False, owner=parent
    )


def import_rates(parent: QWidget, host: Host) -> None:
    if (path := choosers.choose_file(parent, "A table of rates by age")) is None:
        return
    form = ValueForm(_Table)
    form.reset(_Table())

    def commit() -> bool:
        if not (typed := form.value()).disease.strip():
            raise InputError("Name the disease.")
        disease = DEATH if typed.disease.strip().lower() in ("death", "mortality") else typed.disease

        def work(progress: Progress) -> None:
            add_rates(host.library, read_rates(path, disease, typed.gene, typed.sex))

        return _on_a_worker(dialog, host, f"Reading {path.name}", work)

    dialog = Dialog(parent, "Import rates", "Import", commit)
    dialog.add(label("The table needs a column of ages and one such as “rate per 100,000”.", "muted"), form)
    dialog.open()
