"""Tested embryos to train on."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from embryogui.analysis.contract import CaseView
from embryogui.errors import InputError
from embryogui.statistics import Floats
from embryogui.tables import YES_NO, Table, is_missing, key
from embryogui_plugins.euploidy.entries import embryo_entries
from embryogui_plugins.euploidy.files.columns import (
    MAX_EMBRYOS,
    match_columns,
    own_variable,
    read_own,
    read_predictor,
    read_predictors,
)
from embryogui_plugins.euploidy.method.model import MAX_TERMS, Model, Variable
from embryogui_plugins.euploidy.method.predictors import FIELDS, OF_GRADE, PREDICTORS, Predictor

Mosaics = Literal["not-euploid", "euploid", "leave-out"]
MOSAICS: dict[Mosaics, str] = {
    "not-euploid": "mosaics count as not euploid",
    "euploid": "mosaics count as euploid",
    "leave-out": "mosaics are left out",
}
OUTCOME = ("euploid", "outcome", "ploidy", "pgt-a result", "pgt-a", "result")
PATIENT = ("patient id", "patient", "couple", "couple id", "mrn", "case", "case id")
CYCLE = ("cycle id", "cycle", "cycle number")
_RESULTS = {
    **dict.fromkeys(("euploid", "normal"), "euploid"),
    **dict.fromkeys(("aneuploid", "abnormal", "segmental", "complex", "chaotic", "not euploid"), "aneuploid"),
    **dict.fromkeys(("mosaic", "low mosaic", "high mosaic"), "mosaic"),
    **dict.fromkeys(("no result", "inconclusive", "failed", "untested", "not tested"), ""),
    **{word: "euploid" if answer else "aneuploid" for word, answer in YES_NO.items()},
}
_NO_PREDICTOR = re.compile(
    r"ploid|chromosome|karyo|pgt|result|outcome|mosaic|transfer|birth|pregnan|implant|fate|date|name|"
    r"(^|[\W_])(id|sample|embryo|row|no)$"
)


@dataclass
class Cohort:
    """Embryos with a known outcome. ``patients`` and ``cycles`` are numbered from 0, whatever the rows' order."""

    source: str
    outcome: str
    euploid: Floats
    patients: NDArray[np.intp]
    cycles: NDArray[np.intp]
    values: dict[str, Floats]
    candidates: list[Variable]
    # The name under which each variable's coefficient is reported.
    names: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def shared_with(self, model: Model) -> list[str]:
        """The model's variables that are here too. A column of the same name must be coded in the same way."""
        codings = {variable.key: (variable.standard, variable.levels) for variable in self.candidates}
        return [v.key for v in model.variables if codings.get(v.key) == (v.standard, v.levels)]

    def logits_of(self, model: Model) -> Floats:
        """Another model's log odds."""
        return model.logits({name: self.values[name] for name in self.shared_with(model)}, len(self.euploid))[
            0
        ]


def _cohort(
    source: str,
    results: Sequence[str | None],
    who: Sequence[tuple[str, str]],
    values: Mapping[str, Floats],
    mosaics: Mosaics,
) -> Cohort:
    codes = {"euploid": 1, "aneuploid": 0, "mosaic": {"not-euploid": 0, "euploid": 1}.get(mosaics, np.nan)}
    euploid = np.array([codes.get(result or "", np.nan) for result in results], dtype=float)
    known = ~np.isnan(euploid)
    patients = np.unique([patient.casefold() for patient, _ in who], return_inverse=True)[1][known]
    cycles = np.unique([f"{patient}\n{cycle}".casefold() for patient, cycle in who], return_inverse=True)[1][
        known
    ]
    cohort = Cohort(
        source=source,
        outcome="Euploid" + f"; {MOSAICS[mosaics]}" * ("mosaic" in results),
        euploid=euploid[known],
        patients=np.unique(patients, return_inverse=True)[1],
        cycles=cycles,
        values={name: column[known] for name, column in values.items()},
        candidates=[
            _standard(name) for name in PREDICTORS if name in values and not np.isnan(values[name]).all()
        ],
    )
    if not known.all():
        cohort.notes.append(f"{np.sum(~known):,} embryos with no usable result were left out.")
    return cohort


def _standard(name: str) -> Variable:
    return Variable(
        key=name, label=PREDICTORS[name].label, low=0, high=0, levels=dict(PREDICTORS[name].levels)
    )


def from_table(
    table: Table,
    columns: Mapping[str, str],
    mosaics: Mosaics = "not-euploid",
    *,
    exactly: Sequence[str] = (),
    others: bool = False,
) -> Cohort:
    """``columns`` names the ``outcome``, the ``patient``, any ``cycle``, and the predictors.

    The candidates are ``exactly`` these columns, or else the predictors and, with ``others``, further columns.
    """
    if len(table) > MAX_EMBRYOS:
        raise InputError(f"{table.name} has more than the {MAX_EMBRYOS:,} embryos that training takes.")
    if "outcome" not in columns or "patient" not in columns:
        raise InputError("Choose the columns of the outcome and of the patient.")
    results, patients = table.choices(columns["outcome"], _RESULTS), table.texts(columns["patient"])
    for row, (result, patient) in enumerate(zip(results, patients, strict=True)):
        if result and not patient:
            raise table.error(
                row, columns["patient"], "must name the patient, as validation holds out whole patients"
            )
    coded = [column for name, column in columns.items() if _has_own_codes(table, column, FIELDS.get(name))]
    columns = {name: column for name, column in columns.items() if column not in coded}
    values = {} if exactly else read_predictors(table, columns)
    own: dict[str, Variable] = {}
    names = {name: column for name, column in columns.items() if name in PREDICTORS}
    notes = [
        f"“{column}” has numbers of its own, which were taken as they are." for column in coded if not exactly
    ]
    if set(exactly) & {columns["outcome"], columns["patient"]}:
        raise InputError("The outcome and the patient cannot also be predictors.")
    spare = [
        column for column in table.columns if column not in columns.values() and (others or column in coded)
    ]
    for column in exactly or spare[:MAX_TERMS]:
        if exactly and (standard := _as_standard(table, column)):
            values |= standard
            names |= dict.fromkeys(standard, column) if len(standard) == 1 else {}
            continue
        variable = own_variable(table, column)
        if (
            not exactly
            and column not in coded
            and (_NO_PREDICTOR.search(column.lower()) or len(variable.levels) > 12)
        ):
            notes.append(
                f"“{column}” was not tried: it looks like a label, or like something known only after testing."
            )
            continue
        own[column], values[column] = variable, read_own(table, column, variable)
    who = list(zip(patients, table.texts(columns.get("cycle")), strict=True))
    cohort = _cohort(table.name, results, who, values, mosaics)
    if not any(key(text) in ("euploid", "normal") for text in set(table.texts(columns["outcome"]))):
        cohort.outcome = f"The column “{columns['outcome']}” is yes or 1"
    cohort.candidates = [*(each for each in cohort.candidates if each.key not in own), *own.values()]
    cohort.names, cohort.notes = names, cohort.notes + notes
    return cohort


def _has_own_codes(table: Table, column: str, predictor: Predictor | None) -> bool:
    """Whether a predictor is written in numbers whose meaning only the laboratory knows: grades as 1 to 3."""
    if predictor is None or own_variable(table, column).levels or predictor.key == "biopsy_day":
        return False
    texts = {text for text in table.texts(column) if not is_missing(text)}
    if predictor.key == "fragmentation":
        return texts <= set("01234")
    if predictor.levels:
        return "Yes" not in predictor.levels or not texts <= {"0", "1", "0.0", "1.0"}
    try:
        raw = table.numbers(column, percent=True)
    except InputError:
        return False  # The predictor's own reader knows units, and names a bad cell.
    return _on_own_scale(raw, predictor, spill=0.1)


def _on_own_scale(raw: Floats, predictor: Predictor, spill: float) -> bool:
    """Most values are impossible, or over ``spill`` of them lie a little past the limits. A wild one is a slip."""
    beyond = np.nan_to_num(np.maximum(predictor.low - raw, raw - predictor.high)) / (
        predictor.high - predictor.low
    )
    outside = np.mean(beyond > 0)
    return bool(outside > 0.5 or (outside > spill and beyond.max() < 0.5))


def _as_standard(table: Table, column: str) -> dict[str, Floats]:
    """The paper's predictors in a column, unless reading it as such would change the meaning of its numbers."""
    name = next((name for name, matched in match_columns(table).items() if matched == column), "")
    numeric = not own_variable(table, column).levels
    if name == "grade" and not numeric:
        parts = read_predictors(table, {name: column})
        return {part.key: parts[part.key] for part in OF_GRADE if not np.isnan(parts[part.key]).all()}
    if name not in PREDICTORS:
        return {}
    predictor = FIELDS[name]
    if numeric:
        raw = table.numbers(column, percent=True)
        rescaled = _on_own_scale(raw, predictor, spill=0)
        if predictor.levels or rescaled or (predictor.is_rate and not np.any(raw > 3)):
            return {}
    return {name: read_predictor(table, column, predictor)}


def from_cases(views: Iterable[CaseView], mosaics: Mosaics) -> Cohort:
    """The project's own tested embryos. A woman with one patient ID is one patient, in however many cases."""
    results, who, rows, awaited = [], [], [], 0
    for view in (each for each in views if not each.case.simulated):
        provider = view.case.family.person(view.case.mother)
        for entry in embryo_entries(view):
            awaited += entry.awaited
            if entry.measured:
                results.append(entry.measured)
                who.append((provider.identifier or provider.id, entry.cycle))
                rows.append(entry.values)
    notes = []
    if awaited:
        notes.append(
            f"{awaited:,} embryos whose chromosome result is out of date or not made yet were left out."
        )
    if not rows:
        raise InputError(
            " ".join(["The project has no tested embryos yet, other than simulated ones.", *notes])
        )
    values = {name: np.array([row.get(name, np.nan) for row in rows]) for name in PREDICTORS}
    cohort = _cohort("the project's own tested embryos", results, who, values, mosaics)
    cohort.notes += notes
    return cohort
