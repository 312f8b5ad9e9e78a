"""A person's diagnoses in one cell: “Breast cancer at 45; Gout”."""

from __future__ import annotations

import re
from collections.abc import Iterable

from embryogui.case import MAX_AGE, Diagnosis
from embryogui.tables import YES_NO, is_missing, parse_number

# Not the semicolon inside t(11;22).
_SEPARATOR = re.compile(r"\n|;(?![^(;]*\))")
_NUMBER = r"(\d+(?:[.,]\d+)?)\s*(?:y|yrs?|years?)?"
# A bare number may be part of the name, as in “Trisomy 21”, so an age needs a word or brackets.
_MARKER = r"(?:\b(?:at age|at|dx at|dx|aged?)\b\.?|[@:])"
_AGE = re.compile(rf"(?:{_MARKER}\s*{_NUMBER}|\(\s*{_MARKER}?\s*{_NUMBER}\s*\))\s*(?:,|$)", re.IGNORECASE)


def parse_age(text: str) -> float | None:
    if text and not 0 <= parse_number(text) <= MAX_AGE:
        raise ValueError(f"is not an age from 0 to {MAX_AGE}")
    return parse_number(text) if text else None


def parse_diagnoses(text: str) -> tuple[Diagnosis, ...]:
    """Semicolons and line breaks part them, and so does a comma after an age."""
    found = []
    for part in _SEPARATOR.split(text):
        start = 0
        for match in _AGE.finditer(part):
            disease, age = part[start : match.start()].strip(" ,"), parse_number(match[1] or match[2])
            if not disease:
                raise ValueError("has an age with no disease")
            if age > MAX_AGE:
                raise ValueError(f"has an age that is not from 0 to {MAX_AGE}")
            found.append(Diagnosis(disease=disease, age=age))
            start = match.end()
        if _names_a_disease(rest := part[start:].strip()):
            found.append(Diagnosis(disease=rest))
    return tuple(found)


def _names_a_disease(text: str) -> bool:
    nothing = is_missing(text) or text.lower() in (*YES_NO, "none", "healthy", "unaffected")
    return not nothing and any(letter.isalpha() for letter in text)


def diagnoses_text(diagnoses: Iterable[Diagnosis]) -> str:
    return "; ".join(diagnosis.label for diagnosis in diagnoses)
