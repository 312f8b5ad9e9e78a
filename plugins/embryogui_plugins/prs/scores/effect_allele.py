"""Which column of a scoring file or of summary statistics has the effect allele. A wrong one reverses every weight."""

from __future__ import annotations

from collections.abc import Mapping

from embryogui.tables import (
    BUILD,
    Role,
    Stated,
    Table,
    UnclearColumns,
    ask_about,
    guess_roles,
    key,
    require_roles,
)
from embryogui_plugins.prs.scores.weight_column import ROWS_SEEN, first_numbers, ratio_doubt

# These headings say what they are. The others are only by custom the effect allele.
_PLAIN = ("effect allele", "ea", "coded allele", "tested allele", "risk allele")
EFFECT = (*_PLAIN, "a1", "allele1", "allele")
OTHER = (
    "other allele",
    "oa",
    "nea",
    "non effect allele",
    "noncoded allele",
    "a2",
    "a0",
    "allele2",
    "allele0",
)
REF = ("reference allele", "ref", "ref allele")
ALT = ("alt", "alt allele", "alternate allele")
EFFECT_ROLE = Role("Effect allele", EFFECT, "effect|tested|coded|counted")
OTHER_ROLE = Role("Other allele", OTHER, "other|non.?effect")
_OF_SECOND = ("af allele2", "ac allele2")


def says_effect(heading: str) -> bool:
    return key(heading) in map(key, _PLAIN)


def with_alleles(table: Table, roles: Mapping[str, Role], stated: Stated | None) -> dict[str, str]:
    """The columns of ``roles``, with an effect allele and a kind of weight that are stated or not in doubt."""
    stated = stated or {}
    guessed, _ = guess_roles(table, roles)
    found, doubts = guess_roles(table, roles, stated)
    if "effect_allele" in stated:
        # Where the second allele is the one tested, the first is the other.
        if "other_allele" not in stated and found.get("effect_allele") == guessed.get("other_allele"):
            found |= {"other_allele": guessed["effect_allele"]} if "effect_allele" in guessed else {}
    elif table.find(*_OF_SECOND) and table.find("allele1") and table.find("allele2"):
        # SAIGE tests its second allele, and gives that one's frequency.
        found |= {"effect_allele": table.require("allele2"), "other_allele": table.require("allele1")}
    elif "effect_allele" not in found | doubts and (alt := _plainly(table, ALT)):
        found["effect_allele"] = alt
    if "effect_allele" in found and "effect_allele" not in stated and (rival := _rival(table, found)):
        doubts["effect_allele"] = (
            f"{table.name}: the effect allele may be in “{found['effect_allele']}” or in “{rival}”, "
            "and the headings do not tell."
        )
    weight = "beta" if "beta" in roles else "weight"
    unstated = weight not in stated and not stated.get("odds_ratio")
    if unstated and (doubt := ratio_doubt(table, found.get(weight))):
        doubts |= {"odds_ratio": doubt, weight: ""}
    ask_about(table, roles, found, doubts)
    require_roles(table, roles, found, "effect_allele")
    effect = found["effect_allele"]
    if effect == found.get("other_allele"):
        problem = f"{table.name}: “{effect}” cannot be both the effect allele and the other allele."
        raise UnclearColumns(problem, table, roles, found, "effect_allele")
    return found


def _rival(table: Table, found: Mapping[str, str]) -> str | None:
    """Another column of alleles that the weights may be of."""
    effect = found["effect_allele"]
    known = {*found.values(), table.find("hm inferotherallele")}
    if "riskallele" in key(effect):
        # A risk allele's own weights would all raise the risk.
        weights, ratios = (
            first_numbers(table, found.get("weight") or found.get("beta")),
            first_numbers(table, found.get("odds_ratio")),
        )
        if min(weights, default=0) >= 0 and min(ratios, default=1) >= 1:
            return None
    elif says_effect(effect):
        return None
    else:
        known.add(_plainly(table, ALT))
    known.add(_plainly(table, REF))
    alleles = [text.upper() for text in table.texts(effect)[:ROWS_SEEN]]
    for column in table.columns:
        texts = [text.upper() for text in table.texts(column)[:ROWS_SEEN]]
        bases = sum(text in ("A", "C", "G", "T") for text in texts)
        if column not in known and 2 * bases > len(texts) and texts != alleles:
            return column
    return None


def _plainly(table: Table, headings: tuple[str, ...]) -> str | None:
    """The column of REF or ALT, unless its brackets say more of it, as in ``REF (effect)``."""
    return guess_roles(table, {"": Role("", headings, BUILD)})[0].get("")
