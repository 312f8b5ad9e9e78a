"""Choosing how to train a model, and typing in a published one."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from embryogui.errors import InputError
from embryogui.progress import Progress
from embryogui.shell.forms import Choice, form_rows
from embryogui.shell.grids import PasteGrid
from embryogui.shell.host import Host
from embryogui.shell.matching import MatchColumns
from embryogui.shell.widgets import Dialog, label
from embryogui.tables import Table, parse_number
from embryogui_plugins.euploidy import library
from embryogui_plugins.euploidy.files.columns import ROLES, guess_columns
from embryogui_plugins.euploidy.method.candidates import AGE_KNOT
from embryogui_plugins.euploidy.method.cohort import (
    CYCLE,
    MOSAICS,
    OUTCOME,
    PATIENT,
    Cohort,
    Mosaics,
    from_cases,
    from_table,
)
from embryogui_plugins.euploidy.method.model import Model, Term, Variable, default_model
from embryogui_plugins.euploidy.method.predictors import PREDICTORS
from embryogui_plugins.euploidy.method.training import SMALL_CLINIC, Plan, recalibrate, train

Maker = Callable[[Progress], Model]
_METHODS = {
    "select": "Train, keeping the predictors that matter",
    "all": "Train with every predictor",
    "recalibrate": "Validate and recalibrate the default (for a small clinic)",
}


class Options(QWidget):
    def __init__(self, host: Host, small: bool) -> None:
        super().__init__()
        self._host, self.name = host, QLineEdit("Our laboratory")
        self.method = Choice(_METHODS, "recalibrate" if small else "select")
        self.mosaics = Choice({value: words.capitalize() for value, words in MOSAICS.items()})
        self.setLayout(
            form_rows(("Model's name", self.name), ("Method", self.method), ("Mosaics", self.mosaics))
        )

    def maker(self, cohort: Callable[[Mosaics, Progress], Cohort]) -> Maker:
        if not self.name.text().strip():
            raise InputError("Give the model a name.")
        method, mosaics, shelf = self.method.value(), self.mosaics.value(), self._host.library
        plan = Plan(self.name.text().strip(), select=method == "select")
        current = library.models(shelf)[library.current(shelf)]

        def make(progress: Progress) -> Model:
            embryos, rest = cohort(mosaics, progress.part(0, 0.1)), progress.part(0.1, 1)
            if method == "recalibrate":
                return recalibrate(embryos, plan, default_model(), current, rest)
            return train(embryos, plan, current, rest)

        return make


def train_on_table(parent: QWidget, host: Host, add: Callable[[Maker], None], table: Table) -> None:
    wanted = {
        "outcome": "Ploidy (the outcome)",
        "patient": "Patient",
        "cycle": "Cycle",
    }
    wanted |= {name: role.title for name, role in ROLES.items()}
    guesses = {"outcome": table.find(*OUTCOME), "patient": table.find(*PATIENT), "cycle": table.find(*CYCLE)}
    options, others = (
        Options(host, len(table) < 3 * SMALL_CLINIC),
        QCheckBox("Also try the file's other columns"),
    )

    def matched(columns: dict[str, str]) -> None:
        if not {"outcome", "patient"} <= columns.keys():
            raise InputError("Choose the columns of the outcome and of the patient.")
        further = others.isChecked()
        add(options.maker(lambda mosaics, _: from_table(table, columns, mosaics, others=further)))

    found, doubts = guess_columns(table)
    dialog = MatchColumns(parent, table, wanted, guesses | found, matched, "Train", doubts.values())
    dialog.add(options, others)
    dialog.open()


def train_on_project(parent: QWidget, host: Host, add: Callable[[Maker], None]) -> None:
    options = Options(host, small=True)

    def commit() -> None:
        add(options.maker(lambda mosaics, progress: from_cases(host.every_case(progress), mosaics)))

    dialog = Dialog(parent, "Train on this project's embryos", "Train", commit)
    dialog.add(
        label("It uses every embryo with an up-to-date chromosome result, and its euploidy form.", "muted"),
        options,
    )
    dialog.open()


class TypeModel(Dialog):
    def __init__(self, parent: QWidget, made: Callable[[Model], object]) -> None:
        super().__init__(parent, "Type in a published model", "Save", lambda: made(self._model()))
        titles = {
            "name": "Name",
            "source": "Source",
            "outcome": "Outcome",
            "size": "Its data",
            "intercept": "Intercept",
        }
        self.lines = {name: QLineEdit() for name in titles}
        self.lines["outcome"].setPlaceholderText("Such as: euploid; mosaics count as not euploid")
        self._terms = [Term(name=name, variable=name) for name in PREDICTORS]
        self._terms.insert(1, Term(name=f"female_age>{AGE_KNOT:g}", variable="female_age", knot=AGE_KNOT))
        self.grid = PasteGrid(
            ["Predictor", "Coding", "Coefficient (log odds)", "Lowest in its data", "Highest"], grows=False
        )
        self.grid.set_texts(
            [[PREDICTORS[term.variable].label, self._coding(term), "", "", ""] for term in self._terms]
        )
        self.grid.lock_columns([0, 1])
        note = label(
            "Leave a predictor's row empty if the model lacks it. Such a model gives no intervals.", "muted"
        )
        self.add(
            form_rows(*((titles[name], line) for name, line in self.lines.items())),
            note,
            self.grid,
            grow=self.grid,
        )
        self.resize(980, 640)

    @staticmethod
    def _coding(term: Term) -> str:
        levels = ", ".join(f"{word} = {code:g}" for word, code in PREDICTORS[term.variable].levels.items())
        return levels or ("Per unit" if term.knot is None else f"Per year above {term.knot:g}")

    def _model(self) -> Model:
        texts = {name: line.text().strip() for name, line in self.lines.items()}
        if not all(texts[name] for name in ("name", "source", "outcome", "intercept")):
            raise InputError("Give the model's name, source, outcome and intercept.")
        terms, variables, title = [], dict[str, Variable](), "Intercept"
        try:
            intercept = parse_number(texts["intercept"])
            for term, (title, _, coefficient, *ends) in zip(self._terms, self.grid.texts(), strict=True):
                predictor = PREDICTORS[term.variable]
                if coefficient:
                    terms.append(term.replace(coefficient=parse_number(coefficient)))
                if coefficient and term.variable not in variables:
                    if not all(ends) and not predictor.levels:
                        raise InputError(f"{title}: give the lowest and highest value in the model's data.")
                    low, high = (
                        sorted(map(predictor.parse, ends)) if all(ends) else (predictor.low, predictor.high)
                    )
                    variables[term.variable] = Variable(
                        key=term.variable, label=title, low=low, high=high, levels=dict(predictor.levels)
                    )
        except ValueError as problem:
            raise InputError(f"{title}: a value {problem}.") from None
        if not terms:
            raise InputError("Give at least one coefficient.")
        return Model(
            name=texts["name"],
            source=texts["source"],
            outcome=texts["outcome"],
            size=texts["size"] or "Not stated",
            limits="It was typed in from published coefficients, and has not been validated here.",
            intercept=intercept,
            variables=tuple(variables.values()),
            terms=tuple(terms),
        )
