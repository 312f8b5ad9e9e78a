"""Whether two spellings are likely to mean the same."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

from embryogui.tables import key

_TITLES = {"mr", "mrs", "ms", "miss", "dr", "prof"}
_WORDS_FOR_EMBRYO = {"embryo", "emb", "e", "no"}
# Letters that have no accent to take off, as a keyboard without them spells them.
_PLAIN = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "æ": "ae", "œ": "oe", "ı": "i"})
_SPELLED_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})


def same_name(one: str, other: str) -> bool:
    """Case, accents, punctuation, titles and the order of the names do not matter. Every name does."""
    return not _spellings(one).isdisjoint(_spellings(other))


def same_id(one: str, other: str) -> bool:
    """But for case, punctuation and the leading zeros that spreadsheets drop."""
    return _parts(one) == _parts(other)


def same_embryo_name(one: str, other: str) -> bool:
    """As “Embryo 01”, “E1” and “#1” are."""
    first, second = (
        [part for part in _parts(name) if part not in _WORDS_FOR_EMBRYO] for name in (one, other)
    )
    return same_id(one, other) or (bool(first) and first == second)


def _parts(text: str) -> list[str]:
    """Its words and its numbers."""
    return [part.lstrip("0") for part in re.findall(r"\d+|[^\W\d_]+", text.casefold())]


@lru_cache(maxsize=4096)
def _spellings(name: str) -> set[str]:
    name = unicodedata.normalize("NFC", name).casefold()
    surname, _, given = name.partition(",")
    found = set()
    for text in (f"{given} {surname}", f"{given} {surname}".translate(_SPELLED_OUT)):
        words = [key(word) for word in re.split(r"[\s,-]+", text.translate(_PLAIN))]
        words = [word for word in words if word and word not in _TITLES]
        found |= {"".join(words), " ".join(sorted(words))}
    return found - {""}
