"""Before a cycle: the couple's chance of at least one usable embryo from a number of blastocysts."""

from __future__ import annotations

from collections.abc import Iterator
from math import prod

from embryogui.analysis.registry import Registry
from embryogui.case.case import Case
from embryogui.case.conditions import Condition
from embryogui.case.disclosure import Disclosure
from embryogui.case.grounds import CARRIERS, X_LINKED_CARRIERS
from embryogui.case.indications import UsableShare
from embryogui.laboratory.euploidy_by_age import published_euploidy
from embryogui.project.settings import LaboratorySettings
from embryogui.report.blocks import Block, Facts, Heading, Paragraph, Table

_BLASTOCYSTS = (1, 2, 3, 4, 6, 8, 10, 15)
_ASSUMPTIONS = (
    "These are averages for blastocysts that give a result, and no chance of a birth. The shares are taken to be "
    "independent, which does not hold for two genes that lie close together. "
)


def chance_of_one(blastocysts: int, usable: float) -> float:
    """Embryos are taken to be independent. In the cycles behind the table by age, their correlation is 0.007."""
    return 1 - (1 - usable) ** blastocysts


def mendelian_share(condition: Condition, carriers_usable: bool) -> UsableShare:
    """Each parent with a variant is taken to pass it to half of the embryos, or from a father's X to all daughters."""
    free_of_variants = 0.5 ** len(condition.variants)
    if condition.inheritance in ("AD", "XLD") or not carriers_usable:
        return UsableShare(free_of_variants, f"{condition.short_name}: unaffected")
    if condition.inheritance == "AR":
        # A parent with no stated variant is unresolved, so an embryo with the other's variant is never cleared.
        affected = 0.25 if len(condition.variants) == 2 else 0.5
    else:
        # The mother's variant affects a son, and a daughter who has the father's too.
        affected = 0.25 * len(condition.variants) if condition.variant_of("mother") else 0.0
    return UsableShare(1 - affected, f"{condition.short_name}: unaffected or a carrier")


def _shares(
    case: Case, settings: LaboratorySettings, registry: Registry, told: Disclosure
) -> Iterator[UsableShare]:
    for condition in case.conditions:
        policy = X_LINKED_CARRIERS if condition.chrom == "X" else CARRIERS
        refused = case.consent.carrier_status and settings.decision(policy) == "not_suitable"
        yield mendelian_share(condition, carriers_usable=not refused)
    for stored in case.indications:
        kind = registry.indication_types.get(stored.kind)
        if (
            kind
            and told.allows(stored.consent)
            and (share := kind.model_validate(stored.details).usable_share)
        ):
            yield share


def _age(case: Case) -> int | None:
    """At the coming retrieval, or else when the case was opened, so that a signed work-up does not age."""
    born, day = case.family.person(case.mother).birth_date, case.cycles[-1].retrieval_date or case.opened
    return day.year - born.year - ((day.month, day.day) < (born.month, born.day)) if born else None


def outlook(case: Case, settings: LaboratorySettings, registry: Registry, told: Disclosure) -> list[Block]:
    shares, age, table = list(_shares(case, settings, registry, told)), _age(case), published_euploidy()
    if not shares and age is None:
        return []
    facts = [(each.words, f"{each.share:.0%}") for each in shares]
    if age is None:
        euploid = 1.0
        note = "Chromosomes are left out, so the chances are too high: the egg provider's date of birth is not known."
    else:
        euploid = table.at(age)
        facts.append((f"Euploid, from eggs at age {age}", f"{euploid:.0%}"))
        note = f"{table.outcome}. {table.source}"
    share = prod(each.share for each in shares)
    chances = [chance_of_one(count, share * euploid) for count in _BLASTOCYSTS]
    return [
        Heading(text="The chance of at least one usable embryo"),
        Facts(items=facts),
        Table(
            columns=["Blastocysts", *map(str, _BLASTOCYSTS)],
            rows=[["Chance", *("Over 99%" if each > 0.99 else f"{each:.0%}" for each in chances)]],
        ),
        Paragraph(text=_ASSUMPTIONS + note, tone="muted"),
    ]
