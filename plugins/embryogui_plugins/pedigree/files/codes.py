"""The words and codes that pedigree tables use for sex, status and test results."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from embryogui.case import Sex
from embryogui.errors import InputError
from embryogui.tables import YES_NO, Table, key, parse_number

_UNKNOWN = dict.fromkeys(("9", "u", "x", "unk", "not known", "missing"))
SEXES: dict[str, Sex | None] = {
    "male": "male",
    "female": "female",
    "m": "male",
    "f": "female",
    "1": "male",
    "2": "female",
    **dict.fromkeys(("man", "boy", "h", "homme", "männlich", "masculin", "masculino"), "male"),
    **dict.fromkeys(("woman", "girl", "w", "femme", "weiblich", "féminin", "feminino"), "female"),
    **dict.fromkeys(("0", "3", "other", "other sex", "unknown sex")),
    **_UNKNOWN,
}
STATUSES: dict[str, bool | None] = {
    "affected": True,
    "unaffected": False,
    **YES_NO,
    **dict.fromkeys(("aff", "a", "case", "event", "ill", "symptomatic"), True),
    **dict.fromkeys(("unaff", "not affected", "healthy", "control", "censored", "asymptomatic"), False),
    **{code: None for code in _UNKNOWN if code != "u"},
}
RESULTS: dict[str, bool | None] = {
    "carrier": True,
    "non-carrier": False,
    **YES_NO,
    **dict.fromkeys(("positive", "pos", "p", "+", "+/-", "-/+", "2", "0/1", "1/0", "1/1", "present"), True),
    **dict.fromkeys(("het", "heterozygous", "hom", "homozygous", "mutated", "mutant", "detected"), True),
    **dict.fromkeys(("negative", "neg", "-/-", "0/0", "absent", "not carrier", "not a carrier"), False),
    **dict.fromkeys(("wt", "wild type", "normal", "not detected"), False),
    **dict.fromkeys(("untested", "not tested", "nt", "nd", "pending", "./.")),
    **_UNKNOWN,
}


def _code(text: str) -> str:
    try:
        number = parse_number(text)
    except ValueError:
        return text
    return "" if number in (-1, -9, -99) else f"{number:g}"


def coded(table: Table, columns: Iterable[str | None]) -> Table:
    """The table with 1.0 written as 1 in these columns, and the negative codes for “not known” as blanks."""
    cells = dict(table.cells)
    for column in filter(None, columns):
        plain = {text: _code(text) for text in set(cells[column])}
        cells[column] = [plain[text] for text in cells[column]]
    return replace(table, cells=cells)


def _count(table: Table, column: str | None, code: str) -> int:
    return table.texts(column).count(code)


def sexes(table: Table, column: str | None, fathers: Sequence[int], mothers: Sequence[int]) -> list[Sex]:
    """1 is male and 2 female. Where the codes are 0 and 1, the rows of the parents tell which is which."""
    words, texts = SEXES, table.texts(column)
    if _count(table, column, "0") and not _count(table, column, "2"):
        zero_fathers, zero_mothers = (sum(texts[row] == "0" for row in rows) for rows in (fathers, mothers))
        if 2 * zero_mothers > len(mothers) and 2 * zero_fathers <= len(fathers):
            words = SEXES | {"0": "female"}
        elif 2 * zero_fathers > len(fathers) and 2 * zero_mothers <= len(mothers):
            words = SEXES | {"0": "male", "1": "female"}
    return [sex or "unknown" for sex in table.choices(column, words)]


def statuses(table: Table, column: str | None, ped: bool) -> list[bool | None]:
    """PED files write 2 for affected and 1 for unaffected; survival tables write 1 and 0."""
    zeros, ones, twos = (_count(table, column, code) for code in "012")
    named_as_ped = key(column or "") in (
        "aff",
        "affection",
        "affectionstatus",
        "pheno",
        "pheno1",
        "phenotype",
    )
    if twos and zeros >= max(ones, 1) and not ped and not named_as_ped:
        row = next(row for row, text in enumerate(table.texts(column)) if text == "2")
        raise table.error(row, str(column), "is among 0s and 1s, so a 1 may mean either. Write yes or no")
    if twos or (named_as_ped and (ped or not zeros)):
        return table.choices(column, STATUSES | {"2": True, "1": False, "0": None})
    marked = {key(text) for text in set(table.texts(column))}
    return table.choices(column, STATUSES | {"u": False if "a" in marked and "n" not in marked else None})


def results(table: Table, column: str | None) -> list[bool | None]:
    """Numbers count the copies of the variant."""
    if _count(table, column, "2") and _count(table, column, "1") and not _count(table, column, "0"):
        raise InputError(
            f"{table.name}, column “{column}”, has only 1 and 2, so a 1 may mean either result. "
            "Write carrier or non-carrier."
        )
    found, texts = table.choices(column, RESULTS), table.texts(column)
    # A dash is an empty cell, unless the column is written in signs.
    signs = "+" in texts
    return [False if signs and text in ("-", "–") else each for text, each in zip(texts, found, strict=True)]
