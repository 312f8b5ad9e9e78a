"""Whether two spellings are one person's name."""

from __future__ import annotations

import re
import unicodedata

from embryogui.tables import key

_TITLES = {"mr", "mrs", "ms", "miss", "dr", "prof"}
# Letters that have no accent to take off, as a keyboard without them spells them.
_PLAIN = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "æ": "ae", "œ": "oe", "ı": "i"})
_SPELLED_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})


def same_name(one: str, other: str) -> bool:
    """Case, accents, punctuation, titles and the order of the names do not matter. Every name does."""
    return not _spellings(one).isdisjoint(_spellings(other))


def _spellings(name: str) -> set[str]:
    name = unicodedata.normalize("NFC", name).casefold()
    surname, _, given = name.partition(",")
    found = set()
    for text in (f"{given} {surname}", f"{given} {surname}".translate(_SPELLED_OUT)):
        words = [key(word) for word in re.split(r"[\s,-]+", text.translate(_PLAIN))]
        words = [word for word in words if word and word not in _TITLES]
        found |= {"".join(words), " ".join(sorted(words))}
    return found - {""}
