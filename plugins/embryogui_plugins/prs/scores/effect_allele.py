"""Which column of a scoring file or of summary statistics has the effect allele. A wrong one reverses every weight."""

from __future__ import annotations

from collections.abc import Mapping

from embryogui.tables import Role, Stated, Table, UnclearColumns, find_columns, key, require_roles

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
_OF_SECOND = ("af allele2", "ac allele2")
_ROWS_SEEN = 2000


def says_effect(heading: str) -> bool:
    return key(heading) in map(key, _PLAIN)


def with_alleles(table: Table, roles: Mapping[str, Role], stated: Stated | None) -> dict[str, str]:
    """The columns of ``roles``, with an ``effect_allele`` that is stated or not in doubt."""
    stated = stated or {}
    guessed = find_columns(
        table, roles, {role: "" for role in stated if role not in ("effect_allele", "other_allele")}
    )
    found = find_columns(table, roles, stated)
    if "effect_allele" in stated:
        # Where the second allele is the one tested, the first is the other.
        if "other_allele" not in stated and found.get("effect_allele") == guessed.get("other_allele"):
            found |= {"other_allele": guessed["effect_allele"]} if "effect_allele" in guessed else {}
    elif table.find(*_OF_SECOND) and table.find("allele1") and table.find("allele2"):
        # SAIGE tests its second allele, and gives that one's frequency.
        found |= {"effect_allele": table.require("allele2"), "other_allele": table.require("allele1")}
    elif "effect_allele" not in found and (alt := table.find(*ALT)):
        found["effect_allele"] = alt
    require_roles(table, roles, found, "effect_allele")
    effect = found["effect_allele"]
    if effect == found.get("other_allele"):
        problem = f"{table.name}: “{effect}” cannot be both the effect allele and the other allele."
        raise UnclearColumns(problem, table, roles, found, "effect_allele")
    if "effect_allele" not in stated and not says_effect(effect) and (rival := _rival(table, found)):
        problem = f"{table.name}: the effect allele may be in “{effect}” or in “{rival}”, and the headings do not tell."
        raise UnclearColumns(problem, table, roles, found, "effect_allele")
    return found


def _rival(table: Table, found: Mapping[str, str]) -> str | None:
    """A column of alleles, of no known meaning, that differs from the one taken as the effect allele."""
    known = {*found.values(), table.find(*REF), table.find(*ALT), table.find("hm inferotherallele")}
    effect = [text.upper() for text in table.texts(found["effect_allele"])[:_ROWS_SEEN]]
    for column in table.columns:
        texts = [text.upper() for text in table.texts(column)[:_ROWS_SEEN]]
        bases = sum(text in ("A", "C", "G", "T") for text in texts)
        if column not in known and 2 * bases > len(texts) and texts != effect:
            return column
    return None
