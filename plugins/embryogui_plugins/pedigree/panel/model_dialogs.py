"""The settings of a fit, and a model typed in from a publication."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from pydantic import Field
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QWidget

from embryogui.errors import InputError
from embryogui.shell.forms import ValueForm, form_rows
from embryogui.shell.grids import PasteGrid
from embryogui.shell.widgets import Dialog, column, label, row
from embryogui.tables import Table
from embryogui.values import Value
from embryogui_plugins.pedigree.library import published_model
from embryogui_plugins.pedigree.model import Assumptions, Model


class FitDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        families: int,
        name: str,
        covariates: Sequence[str],
        start: Callable[[str, Assumptions, list[str]], object],
    ) -> None:
        super().__init__(
            parent, f"Fit penetrance to {families:,} {'family' if families == 1 else 'families'}", "Fit"
        )
        self._start, self.name, self.form, self.covariates = (
            start,
            QLineEdit(name),
            ValueForm(Assumptions),
            QListWidget(),
        )
        for covariate in covariates:
            QListWidgetItem(covariate, self.covariates).setCheckState(Qt.CheckState.Unchecked)
        self.covariates.setFixedHeight(110)
        hint = label("Rates are fractions, such as 0.04. Point at a field for its meaning.", "muted")
        self.add(
            form_rows(("Name of the model", self.name)), self.form, hint, label("Adjust for"), self.covariates
        )

    def commit(self) -> None:
        items = map(self.covariates.item, range(self.covariates.count()))
        ticked = [item.text() for item in items if item.checkState() == Qt.CheckState.Checked]
        self._start(self.name.text().strip() or "Model", self.form.value(), ticked)


class _Publication(Value):
    name: str = Field(min_length=1, title="Name")
    source: str = Field(
        min_length=1, title="Source", description="The publication, as the report should cite it."
    )
    hazard_ratio: float | None = Field(
        default=None,
        gt=0,
        title="Paternal hazard ratio",
        description="exp(beta), in place of the paternal risks. It is 1 where the parent makes no difference.",
    )


class PublishedDialog(Dialog):
    _COLUMNS = ("Age", "From mother (%)", "From father (%)")

    def __init__(self, parent: QWidget, save: Callable[[Model], object]) -> None:
        super().__init__(parent, "Enter published figures")
        self._save, self.about, self.grid = save, ValueForm(_Publication), PasteGrid(self._COLUMNS)
        fields = Assumptions.model_fields.items()
        self.form = ValueForm(
            Assumptions, {name: str(f.title) for name, f in fields if name != "keep_probands"}
        )
        self.grid.set_texts([[str(age), "", ""] for age in range(20, 81, 10)] + [["", "", ""]] * 3)
        hint = label("Cumulative risk by each age. Type or paste; rows with no risk are skipped.", "muted")
        both = row(column(self.about, self.form, None), column(self.grid, hint))
        both.setSpacing(24)
        self.add(both)
        self.resize(860, 470)

    def commit(self) -> None:
        about, assumptions = self.about.value(), self.form.value()
        rows = {number: cells for number, cells in enumerate(self.grid.texts(), 1) if any(cells[1:])}
        cells = {title: [each[index] for each in rows.values()] for index, title in enumerate(self._COLUMNS)}
        table = Table("The table", cells, list(rows))
        ages, maternal, paternal = (table.numbers(title, percent=True).tolist() for title in self._COLUMNS)
        for title in self._COLUMNS[:2]:
            if "" in cells[title]:
                raise table.error(cells[title].index(""), title, "needs a number")
        if 0 < max(maternal, default=0) < 1 and not any("%" in text for text in cells[self._COLUMNS[1]]):
            raise InputError(
                "These look like fractions. Give percentages, or add the % sign if they are so small."
            )
        risks = [
            (a, m / 100, None if p != p else p / 100)
            for a, m, p in zip(ages, maternal, paternal, strict=True)
        ]
        self._save(published_model(about.name, about.source, assumptions, risks, about.hazard_ratio))
