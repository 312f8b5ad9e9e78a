"""What each FORMAT key of a file means. Callers use one name for several things, and their headers say which."""

from __future__ import annotations

import re

import numpy as np

from embryogui.formats.vcf.text import Header
from embryogui.formats.words import Codes, word_code

# The meanings that are read, by the key that usually has them. ALT_ONLY is an AD with no count for REF, and
# ALT_STRANDS one of forward and reverse reads.
_KEYS = "GT AD LAD LAA RO AO FRO FAO RD VD DP MIN_DP GQ PL LPL GL DS HDS GP PS PSL PID HP PGT FT"
GT, AD, LAD, LAA, RO, AO, FRO, FAO, RD, VD, DP, MIN_DP, GQ, PL, LPL, GL, DS, HDS, GP, PS, PSL, PID, HP = (
    range(23)
)
PGT, FT, ALT_ONLY, ALT_STRANDS = range(23, 27)
MEANINGS = 27
_NO_KEY = 1
# A key whose description is a phrase with none of these words means something else in that file.
_DESCRIBED_BY = {RD: "ref", VD: "var|alt", DS: "dos|ds", HDS: "dos", HP: "phas", FT: "filt"}
_PANEL_PHASERS = re.compile(r'##(source="?)?(shapeit|beagle|eagle|minimac|glimpse|impute)', re.IGNORECASE)


def _declared(header: Header) -> dict[str, str]:
    found = (re.match(r"##FORMAT=<(?:.*?,)??ID=([^,>]+)", line) for line in header.lines)
    return {match[1]: match.string.lower() for match in found if match}


def keys_of(header: Header) -> Codes:
    """The code of the key that has each meaning in this file."""
    names, declared = _KEYS.split(), _declared(header)
    keys = np.full(MEANINGS, _NO_KEY, np.uint64)
    keys[: len(names)] = [word_code(name) for name in names]
    for meaning, words in _DESCRIBED_BY.items():
        phrase = re.search(r'description="([^"]* [^"]*)"', declared.get(names[meaning], ""))
        if phrase and not re.search(words, phrase[1]):
            keys[meaning] = _NO_KEY
    # Before VCF 4.3, and in DRAGEN, GP is on the phred scale, and GT says the same.
    if "phred" in declared.get("GP", ""):
        keys[GP] = _NO_KEY
    depths = declared.get("AD", "")
    if "number=2" in depths and "forward" in depths and "ref" not in depths:
        keys[ALT_STRANDS], keys[AD] = keys[AD], _NO_KEY
    elif re.search("number=[1a],", depths):
        keys[ALT_ONLY] = keys[AD]
    return keys


def is_imputed(header: Header) -> bool:
    """Whether the file gives dosages, and so lists every site of its panel whatever was read there."""
    declared, keys = _declared(header), keys_of(header)
    names = _KEYS.split()
    given = [meaning for meaning in (DS, HDS, GP) if names[meaning] in declared and keys[meaning] != _NO_KEY]
    # Callers of reads write GP too.
    return bool(given) and (given != [GP] or declared.keys().isdisjoint(("AD", "DP", "PL")))


def is_phased_by_a_panel(header: Header) -> bool:
    """Whether a statistical phaser wrote it. Some keep the PS of an earlier step, which then no longer holds."""
    return is_imputed(header) or any(_PANEL_PHASERS.match(line) for line in header.lines)
