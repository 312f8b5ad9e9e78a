"""Predictors from a spreadsheet's columns."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping
from functools import partial

import numpy as np

from embryogui.statistics import Floats
from embryogui.tables import (
    YEARS,
    YES_NO,
    Limit,
    Role,
    Stated,
    Table,
    UnclearColumns,
    expected,
    find_columns,
    guess_roles,
    is_missing,
    key,
    parse_number,
)
from embryogui_plugins.euploidy.method.ages import is_age
from embryogui_plugins.euploidy.method.model import Model, Variable
from embryogui_plugins.euploidy.method.predictors import (
    FIELDS,
    GRADES,
    OF_GRADE,
    RATES,
    Predictor,
    parse_grade,
    rate_from_counts,
)

GRADE = (
    "grade",
    "gardner grade",
    "blastocyst grade",
    "embryo grade",
    "gardner",
    "morphology",
    "gardner score",
    "quality",
)
DONOR_AGE = ("egg donor age", "oocyte donor age", "donor age")
_YES_NO = r"y(es)?/no?|0/1|1/0|((1 ?= ?yes|0 ?= ?no)\W*)+"
# What may stand in brackets after a heading, besides the unit in the predictor's label.
_REMARKS = {
    **dict.fromkeys(("female_age", "male_age"), rf"{YEARS}|at (egg |oocyte )?(retrieval|collection|opu)"),
    "infertility_duration": YEARS,
    "infertility_type": "primary/secondary",
    "chromosomal_abnormality": _YES_NO,
    "uneven_cleavage": _YES_NO,
    "gn_dose": "ui|ie|units",
    "gn_days": "d|days?",
    "biopsy_day": r"d|days?|d?[4-7]([/–-]d?[4-7])+",
    "expansion": "1.6",
    **dict.fromkeys(("icm", "te"), "a.[cd]|a/b/c(/d)?"),
}
ROLES = {
    "grade": Role("Grade, as 4AB", GRADE, r"(e\.?g\.? )?[1-6][a-c]{2}|(d|day) ?[5-7]"),
    **{name: Role(each.label, each.names, _REMARKS.get(name, "")) for name, each in FIELDS.items()},
    "donor_age": Role("Egg donor's age", DONOR_AGE, YEARS),
}
HEADINGS = tuple(expected(ROLES))
MAX_EMBRYOS = 200_000
LIMIT = Limit(megabytes=60, rows=MAX_EMBRYOS)
RARE = 10
# A heading that none of the names fit may still hold the word, if it holds none of the misleading ones.
_WORDS = {
    "female_age": (
        r"\bage\b",
        r"\b(male|man|men|paternal|father|partner|husband|sperm|embryo|gestational|recipient|donor)",
    ),
    "grade": (
        r"\b(grade|grading|gardner|morphology)\b",
        r"\b(icm|te|inner|troph|d ?3|day ?3|cleavage|expansion)",
    ),
}


def match_columns(table: Table, stated: Stated | None = None) -> dict[str, str]:
    """The column of each predictor or count that the table has, and those of ``grade`` and ``donor_age``."""
    return _with_worded(table, find_columns(table, ROLES, stated), stated)


def guess_columns(table: Table) -> tuple[dict[str, str], dict[str, str]]:
    """For the matching step: the columns that are clear, and the doubts about others."""
    found, doubts = guess_roles(table, ROLES)
    return _with_worded(table, found, None), doubts


def _with_worded(table: Table, found: dict[str, str], stated: Stated | None) -> dict[str, str]:
    for name, (wanted, misleading) in _WORDS.items():
        spaced = {
            c: re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", c).lower()
            for c in table.columns
            if c not in found.values() and ROLES[name].allows(c)
        }
        fitting = [
            c for c, words in spaced.items() if re.search(wanted, words) and not re.search(misleading, words)
        ]
        if name not in found and name not in (stated or {}) and len(fitting) == 1:
            found[name] = fitting[0]
    return found


def read_predictor(table: Table, column: str, predictor: Predictor) -> Floats:
    texts = table.texts(column)
    if predictor.levels or any(
        re.search("[a-df-zA-DF-Z]", text) for text in set(texts) if not is_missing(text)
    ):
        return np.array(table.parsed(column, predictor.parse), dtype=float)
    values = table.numbers(column, percent=True)
    if predictor.high > 1000:
        # Nobody is given 2.25 IU: these are thousands.
        values = np.where([bool(re.fullmatch(r"\d\.\d{3}", text)) for text in texts], values * 1000, values)
    if predictor.is_rate and not np.any(values > 3) and "%" not in "".join(texts):
        values = values * 100
    for value, row in zip(*np.unique(values[known := ~np.isnan(values)], return_index=True), strict=True):
        try:
            predictor.checked(float(value))
        except ValueError as problem:
            raise table.error(int(np.flatnonzero(known)[row]), column, str(problem)) from None
    return values


def read_predictors(
    table: Table, columns: Mapping[str, str], wanted: set[str] | None = None
) -> dict[str, Floats]:
    """A grade's parts and the rates are worked out where they have no column of their own."""
    if wanted is not None:
        wanted = wanted | {count for name in wanted & RATES.keys() for count in RATES[name]}
    values = {
        name: read_predictor(table, column, FIELDS[name])
        for name, column in columns.items()
        if name in FIELDS and (wanted is None or name in wanted)
    }

    def fill(name: str, worked_out: Floats) -> None:
        values[name] = (
            np.where(np.isnan(values[name]), worked_out, values[name]) if name in values else worked_out
        )

    if "donor_age" in columns:
        patient = values.get("female_age", np.full(len(table), np.nan))
        values["female_age"] = read_predictor(table, columns["donor_age"], FIELDS["female_age"])
        fill("female_age", patient)
    if "grade" in columns and (wanted is None or wanted & {part.key for part in OF_GRADE}):
        parts = np.array(
            [each or (np.nan,) * 3 for each in table.parsed(columns["grade"], parse_grade)]
        ).reshape(-1, 3)
        for predictor, part in zip(OF_GRADE, parts.T, strict=True):
            if (
                predictor.key in values
                and (clash := np.flatnonzero(np.abs(values[predictor.key] - part) > 0)).size
            ):
                raise table.error(
                    int(clash[0]), columns["grade"], f"disagrees with the column “{columns[predictor.key]}”"
                )
            fill(predictor.key, part)
    for name, counts in RATES.items():
        if all(count in values for count in counts):
            rates = []
            for row, pair in enumerate(zip(*(values[count].tolist() for count in counts), strict=True)):
                try:
                    rates.append(rate_from_counts(name, *pair))
                except ValueError as problem:
                    raise table.error(row, columns[counts[0]], str(problem)) from None
            fill(name, np.array(rates))
    return values


def parse_own(variable: Variable, text: str) -> float:
    """A value of a variable that is not one of the paper's."""
    if not variable.levels:
        return parse_number(text, percent=True)
    codes = {key(word): code for word, code in variable.levels.items()}
    if codes == {"no": 0, "yes": 1}:
        codes |= YES_NO
    if key(text) not in codes:
        raise ValueError(f"is not one of the model's values: {', '.join(variable.levels)}")
    return float(codes[key(text)])


def read_own(table: Table, column: str, variable: Variable) -> Floats:
    if variable.levels:
        return np.array(table.parsed(column, partial(parse_own, variable)), dtype=float)
    return table.numbers(column, percent=True)


def own_variable(table: Table, column: str) -> Variable:
    """Numbers as they are, yes and no as 1 and 0, A to D as steps; other words are categories.

    The commonest category is the reference, and rare ones join it, unless they are bands of age.
    """
    counts = Counter(text for text in table.texts(column) if not is_missing(text))
    spelled = {key(text): text for text, _ in reversed(counts.most_common())}
    levels: dict[str, float] = {}
    if (
        2 * sum(n for text, n in counts.items() if re.fullmatch(r"[-+−\d.,%eE\s]*\d[\s%]*", text))
        <= counts.total()
    ):
        if spelled.keys() <= YES_NO.keys():
            levels = {"No": 0, "Yes": 1}
        elif spelled.keys() <= set("abcd") and len(spelled) > 1:
            levels = dict(GRADES)
        else:
            sizes = Counter(map(key, counts.elements()))
            order = sorted(sizes, key=lambda word: (-sizes[word], word))
            fewest = 1 if is_age(column) else RARE
            levels = {
                spelled[word]: float(place if sizes[word] >= fewest else 0)
                for place, word in enumerate(order)
            }
    return Variable(key=column, label=column, low=0, high=0, standard=False, levels=levels)


def read_for(model: Model, table: Table, columns: Mapping[str, str] | None = None) -> dict[str, Floats]:
    """The values that this model needs."""
    standard = {variable.key for variable in model.variables if variable.standard}
    columns = match_columns(table) if columns is None else columns
    values = read_predictors(table, columns, standard)
    for variable in model.variables:
        if not variable.standard:
            values[variable.key] = read_own(table, table.require(variable.key), variable)
        elif variable.key not in values:
            name = "grade" if variable.key in {part.key for part in OF_GRADE} else variable.key
            problem = (
                f"{table.name} needs a column for “{variable.label}”: call it “{name}”. {table.described()}"
            )
            raise UnclearColumns(problem, table, ROLES, columns, name)
    return values
