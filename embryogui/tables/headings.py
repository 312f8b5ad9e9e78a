"""What a heading says in brackets: a unit, a build, a legend of codes, or something that changes its meaning."""

from __future__ import annotations

import re

from embryogui.tables.cells import key

# Patterns for a role's harmless ``remarks``.
YEARS = r"(in )?(y|yrs?|years?|jahre|ans|años|anni)"
BUILD = r"(hg|grch|b|build) ?(19|37|38)"
BASES = rf"((bp|bases|[01].based|{BUILD})\W*)+"
SHARE = r"%|percent|fraction|0.1"
_PAIR = re.compile(r"(-?\d+) ?[=:] ?([^\W\d][^\d,;/=:]*)|([^\W\d][^\d,;/=:]*)[=:] ?(-?\d+)")
_WORD = r"([012mfuyn?+-]|yes|no|true|false|(fe)?male|(un)?affected|pos(itive)?|neg(ative)?|(non.?)?carrier|unknown)"
# A list of the usual words, or a legend, which ``Table.choices`` follows.
CODES = rf"{_WORD}(( ?[/,|] ?| or ){_WORD})+|(({_PAIR.pattern})[,;/ ]*){{1,9}}"

_BRACKETS = re.compile(r"[(\[](.*?)[)\]]")


def heading_keys(heading: str) -> set[str]:
    """``Age (years)`` answers to ``age years`` and to ``age``."""
    return {key(heading), key(_BRACKETS.sub("", heading))} - {""}


def remarks_in(heading: str) -> list[str]:
    return [text.strip().casefold()[:100] for text in _BRACKETS.findall(heading)]


def legend(heading: str) -> dict[str, str]:
    """The word for each code, from ``Sex (1=F, 2=M)`` or ``Sex (F=1, M=2)``."""
    pairs = [pair for remark in remarks_in(heading) for pair in _PAIR.finditer(remark)]
    return {pair[1] or pair[4]: (pair[2] or pair[3]).strip() for pair in pairs}
