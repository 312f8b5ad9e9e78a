"""The parts of ISCN that both readers know. Patterns match text that has been through ``plain``."""

from __future__ import annotations

import re
import unicodedata

from embryogui.case.conditions import Parent

CHROM = r"(?:2[0-2]|1\d|[1-9]|x|y)(?![\d%])"
BAND = r"[pq](?:ter|\d+(?:\.\d+)?)?"
# The count and the sex chromosomes that open a karyotype, which +21,XY and (1-22,X)x2 are not. 45,X is often
# written 45,XO.
OPENING = r"(?<![\w.])(?P<count>2[3-9]|[3-9]\d)\s*[,;]?\s*(?P<letters>x+y*|y)[0o]?(?![\w(])"
ORIGINS: dict[str, Parent] = {"pat": "father", "mat": "mother"}
SUFFIXES: dict[Parent | None, str] = {None: ""} | {parent: suffix for suffix, parent in ORIGINS.items()}

_NAMES = {
    "add": "added material of unknown origin",
    "chi": "a chimera",
    "del": "a deletion",
    "der": "a derivative chromosome",
    "dic": "a dicentric chromosome",
    "dup": "a duplication",
    "fra": "a fragile site",
    "hmz": "a homozygous region",
    "i": "an isochromosome",
    "idic": "an isodicentric chromosome",
    "ins": "an insertion",
    "inv": "an inversion",
    "ish": "a FISH result",
    "mar": "a marker chromosome",
    "r": "a ring chromosome",
    "rec": "a recombinant chromosome",
    "rob": "a Robertsonian translocation",
    "t": "a translocation",
    "trp": "a triplication",
}


def plain(text: str) -> str:
    """In lower case, with the signs that word processors put in brought back to the keyboard's."""
    return unicodedata.normalize("NFKC", text).casefold().translate(str.maketrans("−–—‐×∼", "----x~")).strip()


def name_of(text: str) -> str | None:
    """What the abnormality that opens this text is called, such as “a ring chromosome”."""
    symbol = re.match(r"[+-]?\d?([a-z]+)\b", text)
    return _NAMES.get(symbol[1]) if symbol else None
