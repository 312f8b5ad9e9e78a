"""Which of a family's variants bear on a disease, and who may have them."""

from __future__ import annotations

from embryogui.case import Case, Condition, Variant
from embryogui.risk.diseases import mentions

# In kb, on GRCh37 and GRCh38, for a condition that names no gene.
_GENE_SPANS = {
    "BRCA1": ("17", (41_190, 41_280), (43_040, 43_130)),
    "BRCA2": ("13", (32_885, 32_980), (32_310, 32_405)),
}
_CANCER_GENES = (
    *("APC", "ATM", "BARD1", "BRCA1", "BRCA2", "BRIP1", "CDH1", "CHEK2", "EPCAM", "HOXB13", "MLH1", "MSH2"),
    *("MSH6", "MUTYH", "NF1", "PALB2", "PMS2", "PTEN", "RAD51C", "RAD51D", "STK11", "TP53"),
)


def gene_of(condition: Condition, case: Case) -> str:
    """The variant's position stands in for a gene that is not known."""
    at = condition.variants[0].position / 1000
    for gene, (chrom, *spans) in _GENE_SPANS.items():
        start, end = spans[case.build == "GRCh38"]
        if chrom == condition.chrom and start <= at <= end:
            return gene
    return condition.gene.strip().upper() or f"{condition.chrom}:{condition.variants[0].position:,}"


def bears_on(condition: Condition, disease: str, case: Case) -> bool:
    """Whether its variants are known to be a cause of this disease. Any cancer gene counts for any cancer."""
    of_cancer = condition.effect == "cancer_risk" or gene_of(condition, case) in _CANCER_GENES
    return mentions(condition.name, disease) or (of_cancer and mentions(disease, "cancer"))


def stated_carriers(condition: Condition, variant: Variant) -> dict[str, bool]:
    """By id, whether each relative who was tested for this variant has it."""
    side = "paternal" if variant.parent == "father" else "maternal"
    stated = {status.subject: getattr(status, side) for status in condition.statuses}
    return {who: stated[who] for who in sorted(stated) if stated[who] is not None}


def is_inherited(variant: Variant) -> bool:
    """Whether the parent has it in every cell, and from an ancestor."""
    return variant.origin not in ("de_novo", "mosaic")


def may_carry(case: Case, condition: Condition, variant: Variant) -> set[str]:
    """The ids of those who have this variant, or could have it from the same ancestor, given the tests."""
    stated = stated_carriers(condition, variant)
    people = {person.id: person for person in case.family.people}
    found = {getattr(case, variant.parent), *(who for who in people if stated.get(who))}
    line = [getattr(case, variant.parent)] if is_inherited(variant) else []
    ancestors: set[str] = set()
    while line:
        person = people[line.pop()]
        parents = [who for who in (person.father, person.mother) if who and stated.get(who) is not False]
        sources = [who for who in parents if stated.get(who)] or parents
        line += set(sources) - ancestors
        ancestors.update(sources)
    found |= ancestors
    while True:
        heirs = {who for who, person in people.items() if found & {person.father, person.mother}}
        heirs = {who for who in heirs - found if stated.get(who) is not False}
        if not heirs:
            return found
        found |= heirs
