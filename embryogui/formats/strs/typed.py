"""Alleles as people type them: ``138/142``, ``9.3, 11``, ``140 / ADO``."""

from __future__ import annotations

import re

from embryogui.tables import is_missing, key

# A number from here up is a size in bp, and one below it counts repeats.
SMALLEST_SIZE = 50
_NOTHING = {
    "ado",
    "do",
    "dropout",
    "fa",
    "af",
    "fail",
    "failed",
    "nr",
    "nd",
    "nt",
    "na",
    "noresult",
    "null",
    "0",
}
_NOTHING |= {"", "nocall", "nc", "ol", "noamp", "noamplification"}
_NUMBER = r"\d{1,4}(\.\d+)?"
_DATE = r"\d{4}-\d\d-\d\d.*|\d\d?/\d\d?/\d{4}|\d{5}|\d\d?[-. ]+[^\W\d]{3,4}\.?|[^\W\d]{3}-\d\d"
# bp. No marker's alleles are further apart, so ``140,25`` is one size.
_WIDEST_MARKER = 60


def is_no_allele(text: str) -> bool:
    return is_missing(text) or key(text) in _NOTHING


def allele_name(text: str) -> str:
    """One spelling for each: ``9,3`` and ``9.30`` are ``9.3``."""
    number = text.replace(",", ".")
    return f"{float(number):g}" if re.fullmatch(_NUMBER, number) else text.upper()


def number_of(name: str) -> float | None:
    return float(name) if re.fullmatch(_NUMBER, name) else None


def typed_alleles(text: str) -> list[str]:
    """The names of the alleles in one cell, each once. ValueError says what is wrong with it."""
    if is_no_allele(text):
        return []
    if text.upper() in ("XX", "XY"):
        return list(dict.fromkeys(text.upper()))
    if re.fullmatch(_DATE, text) and not is_no_allele(re.sub(r"[\W\d]", "", text) or "date"):
        raise ValueError(
            "looks like alleles that Excel made a date. Set the cells to text, and type them again"
        )
    words: list[str] = []
    for part in re.split(r"[\s/|;\\–-]+", text.casefold().replace("bp", "")):
        part = part.strip(",")
        words += [part] if _has_decimal_comma(part) else part.split(",")
    names = [allele_name(word) for word in words if not is_no_allele(word)]
    if not any(all(re.fullmatch(kind, name) for name in names) for kind in (_NUMBER, "[A-Z]")):
        raise ValueError("cannot be read as alleles. Write them as 138/142, and leave a failed marker blank")
    return list(dict.fromkeys(names))


def _has_decimal_comma(text: str) -> bool:
    if not (match := re.fullmatch(r"(\d+),(\d\d?)", text)):
        return False
    whole, part = int(match[1]), int(match[2])
    if whole >= SMALLEST_SIZE:
        return part < SMALLEST_SIZE or whole - part > _WIDEST_MARKER
    # A part of a repeat is one to three bases, and no allele of so few is typed after a longer one.
    return part <= 3 < whole
