"""An embryo's day, and Gardner's grade of a blastocyst, as people write them."""

from __future__ import annotations

import re
import unicodedata
from typing import NamedTuple

_UNGRADED = ("eb", "early", "earlyblast", "earlyblastocyst", "morula")


class Grade(NamedTuple):
    """The expansion is 1 to 6 and the two letters are A to D. What was not given is 0 or empty."""

    expansion: int = 0
    inner_cell_mass: str = ""
    trophectoderm: str = ""


def read_grade(text: str) -> Grade:
    """Such as ``4AB``, ``4 ab`` or ``BC``. Raises ValueError for anything else."""
    compact = "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))
    if compact in _UNGRADED:
        return Grade()
    parts = re.fullmatch("(?:(?:bl|grade)?([1-6]))?(?:([a-d])([a-d]))?", compact)
    if not compact or not parts:
        raise ValueError("is not a Gardner grade, such as 4AB")
    return Grade(int(parts[1] or 0), (parts[2] or "").upper(), (parts[3] or "").upper())


def read_day(text: str) -> int:
    """Such as ``5``, ``D5`` or ``day 6``. Raises ValueError for anything else."""
    if day := re.fullmatch(r"(?:d|day)?[ .]*([1-8])(?:[.,]0+)?", text.strip(), re.IGNORECASE):
        return int(day[1])
    raise ValueError("is not a day from 1 to 8")
