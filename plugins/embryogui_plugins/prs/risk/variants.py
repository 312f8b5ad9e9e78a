"""The variants that a person or an embryo has, or is not cleared of."""

from __future__ import annotations

from collections.abc import Collection

from embryogui.analysis.contract import CaseView
from embryogui.case import Case, Condition, having
from embryogui.case.findings import CarrierFinding, CarrierStatus, worst_by_subject
from embryogui.risk import gene_of, is_inherited, may_carry, stated_carriers
from embryogui.values import Value

RECESSIVE = ("AR", "XLR")
# Below this chance of a second variant, the rates for one are near enough.
_CLEARED = 0.01


class Variant(Value):
    """A PGT-M gene in which the subject has a variant, or (not ``sure``) is not cleared of one.

    Of a recessive condition, they are at worst a ``healthy`` carrier, or may have ``no_working_copy``, as may a child
    of two parents with a dominant one. A gene's rates are of people with one variant, and so never serve the latter.
    """

    gene: str
    sure: bool
    healthy: bool = False
    no_working_copy: bool = False


def variants_of(subject: str, view: CaseView, bearing: Collection[str]) -> tuple[Variant, ...]:
    """Being a healthy carrier matters only in the genes ``bearing`` on a score's disease."""
    case, found = view.case, []
    for condition in sorted(case.conditions, key=lambda each: each.id):
        if case.is_embryo(subject):
            status = _embryos_status(subject, condition, view)
        else:
            status = _persons_status(subject, condition, case)
        needs_or_has_two = condition.inheritance in RECESSIVE or _may_have_both(subject, condition, view)
        variant = Variant(
            gene=gene_of(condition, case),
            sure=status in ("affected", "carrier"),
            healthy=status in ("carrier", "not_affected"),
            no_working_copy=status == "affected" and needs_or_has_two,
        )
        if status != "unaffected" and (variant.gene in bearing or not variant.healthy):
            found.append(variant)
    return tuple(found)


def _may_have_both(subject: str, condition: Condition, view: CaseView) -> bool:
    """Whether both parents have a variant, and the subject is cleared of neither."""
    if len({variant.parent for variant in condition.variants}) < 2:
        return False
    if not view.case.is_embryo(subject):
        return all(subject in may_carry(view.case, condition, variant) for variant in condition.variants)
    chances = [(call.paternal, call.maternal) for call in _calls(subject, condition, view)]
    return any(all(chance is None or chance >= _CLEARED for chance in pair) for pair in chances)


def _calls(embryo: str, condition: Condition, view: CaseView) -> list[CarrierFinding]:
    found = view.found(CarrierFinding)
    return [each for each in found if (each.subject, each.condition) == (embryo, condition.id)]


def _embryos_status(embryo: str, condition: Condition, view: CaseView) -> CarrierStatus:
    """A call that is out of date, missing or stopped settles nothing, and nor does a good one in doubt."""
    calls = _calls(embryo, condition, view)
    if "carrier" in view.awaited or not calls:
        return "inconclusive"
    worst = worst_by_subject(calls)[embryo]
    doubted = worst.status != "affected" and any(having("doubt", call.messages) for call in calls)
    return "inconclusive" if doubted or worst.unresolved else worst.status


def _persons_status(person: str, condition: Condition, case: Case) -> CarrierStatus:
    """From their stated results, and their place in the pedigree. A parent's variant may be in few of their cells."""
    certain = possible = 0
    for variant in condition.variants:
        if person == getattr(case, variant.parent):
            certain += is_inherited(variant)
        else:
            certain += stated_carriers(condition, variant).get(person, False)
        possible += person in may_carry(case, condition, variant)
    if not possible:
        return "unaffected"
    female = case.family.person(person).sex == "female"
    recessive = condition.inheritance == "AR" or (condition.inheritance == "XLR" and female)
    needed = 2 if recessive else 1
    if certain >= needed:
        return "affected"
    if possible >= needed:
        return "inconclusive"
    return "carrier" if certain else "not_affected"
