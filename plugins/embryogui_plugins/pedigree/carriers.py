"""Who has a condition's variants, by typed results and by their own reads, and what that means for them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from embryogui.analysis.contract import CaseView
from embryogui.case import GENOTYPE_KINDS, Case, Condition, Family, Parent, Person
from embryogui.case.findings import GenotypeFinding
from embryogui_plugins.pedigree.drawing.symbols import Genotype

RESULT_WORDS = {True: "Test positive", False: "Test negative"}
NO_RESULT, PENDING, DISAGREE = "No result", "Result pending", "Tests disagree"
Reads = Mapping[Parent, int]


class _Copies(NamedTuple):
    """The fewest and the most copies of one variant that a person's results allow."""

    least: int
    most: int


@dataclass(frozen=True)
class Tested:
    """``carrier`` says whether a person has any of the variants, and ``words`` stand under their symbol."""

    words: str
    carrier: bool | None = None
    genotype: Genotype | None = None


def is_source(case: Case, condition: Condition, person: str, parent: Parent) -> bool:
    """That parent has the variant by definition, unless it is de novo or mosaic."""
    variant = condition.variant_of(parent)
    return person == getattr(case, parent) and variant is not None and variant.in_every_cell


def typed_result(case: Case, condition: Condition, person: str, parent: Parent) -> bool | None:
    """A person's stated result for one parent's variant."""
    status = condition.status_of(person)
    stated = status.paternal if parent == "father" else status.maternal
    return True if stated is None and is_source(case, condition, person, parent) else stated


def own_reads(view: CaseView, condition: Condition) -> dict[str, Reads]:
    """The copies that each person's sample shows. It is empty for one that gives no sure genotype."""
    case = view.case
    samples = (sample for sample in case.samples_in(*GENOTYPE_KINDS) if sample.material == "tissue")
    found: dict[str, Reads] = {sample.subject: {} for sample in samples if not case.is_embryo(sample.subject)}
    if "genotype" not in view.awaited:
        found |= {f.subject: f.copies for f in view.found(GenotypeFinding) if f.condition == condition.id}
    return found


def reads_in_words(view: CaseView, condition: Condition) -> dict[str, str]:
    """For the table of people, beside what was typed."""
    words = {}
    for person, reads in own_reads(view, condition).items():
        copies = {
            parents: _Copies(reads[parents[0]], reads[parents[0]])
            for parents in _variants(condition)
            if parents[0] in reads
        }
        words[person] = _words(condition, copies) or _why_none(view)
    return words


def _why_none(view: CaseView) -> str:
    return PENDING if "genotype" in view.awaited else NO_RESULT


def _variants(condition: Condition) -> list[tuple[Parent, ...]]:
    """Each distinct variant, as the parents who have it."""
    return sorted(tuple(sorted(each.parent for each in same)) for same in condition.distinct_variants)


def _typed_copies(results: list[bool | None], is_child: bool) -> _Copies:
    """``results`` has one for each parent who has the variant. Only the couple's child has a copy from each."""
    if is_child and len(results) == 2:
        return _Copies(results.count(True), 2 - results.count(False))
    if any(results):
        return _Copies(1, 2)
    return _Copies(0, 2 if None in results else 0)


def _words(condition: Condition, copies: Mapping[tuple[Parent, ...], _Copies]) -> str:
    known = {parents: each for parents, each in copies.items() if each.least or not each.most}
    if not known:
        return ""
    if len(_variants(condition)) > 1:
        words = _whose_variants({parents[0]: bool(each.least) for parents, each in known.items()})
    else:
        words = RESULT_WORDS[any(each.least for each in known.values())]
    # A man's one X reads like two copies.
    if condition.chrom != "X" and any(each.least == 2 for each in known.values()):
        return f"{words}, two copies"
    return words


def _whose_variants(has: Mapping[Parent, bool]) -> str:
    if len(has) == 1:
        ((parent, present),) = has.items()
        return f"Has the {parent}'s variant" if present else f"Lacks the {parent}'s variant"
    present_from = [parent for parent in has if has[parent]]
    if len(present_from) == 1:
        return f"{present_from[0].capitalize()}'s variant only"
    return "Both variants" if present_from else "Neither variant"


def _may_have_two(
    case: Case, condition: Condition, person: Person, copies: Mapping[tuple[Parent, ...], _Copies]
) -> bool:
    """Whether someone with one known copy of a recessive variant may lack a working copy all the same."""
    if condition.chrom == "X" and person.sex != "female":
        return True
    if (person.father, person.mother) != (case.father, case.mother):
        # With one variant in both parents, a yes for each may mean two copies, or the same one twice.
        status = condition.status_of(person.id)
        twice = status.paternal and status.maternal and person.id not in (case.father, case.mother)
        return bool(twice) and any(each.most == 2 for each in copies.values())
    if len(condition.variants) == 1:
        # The other parent of an autosomal condition may have a variant that nobody has named.
        return not condition.x_linked
    if len(copies) == 1:
        return any(each.most == 2 for each in copies.values())
    return all(each.most for each in copies.values())


def _genotype(
    case: Case, condition: Condition, person: Person, copies: Mapping[tuple[Parent, ...], _Copies]
) -> Genotype:
    """Of someone who has at least one copy."""
    if condition.inheritance in ("AD", "XLD"):
        return "predisposed"
    hemizygous = condition.x_linked and person.sex == "male"
    if hemizygous or sum(each.least for each in copies.values()) >= 2:
        return "affected" if condition.effect == "disease" and person.affected is None else "predisposed"
    if person.affected is None and _may_have_two(case, condition, person, copies):
        return "unresolved"
    return "carrier"


def _tested(case: Case, condition: Condition, person: Person, reads: Reads) -> Tested:
    is_child = (person.father, person.mother) == (case.father, case.mother)
    copies = {}
    for parents in _variants(condition):
        typed = [typed_result(case, condition, person.id, parent) for parent in parents]
        allowed = _typed_copies(typed, is_child)
        if (read := reads.get(parents[0], reads.get(parents[-1]))) is None:
            copies[parents] = allowed
        elif allowed.least <= read <= allowed.most:
            copies[parents] = _Copies(read, read)
        else:
            return Tested(DISAGREE)
    words = _words(condition, copies)
    if any(each.least for each in copies.values()):
        return Tested(words, True, _genotype(case, condition, person, copies))
    return Tested(words, None if any(each.most for each in copies.values()) else False)


def with_results(view: CaseView, condition: Condition | None) -> tuple[Family, dict[str, Tested]]:
    """The family with each ``carrier`` set from the condition, and all that is known of those who have a result."""
    case = view.case
    if condition is None:
        known = (person for person in case.family.people if person.carrier is not None)
        return case.family, {p.id: Tested(RESULT_WORDS[bool(p.carrier)], p.carrier) for p in known}
    reads = own_reads(view, condition)
    asked = {case.father, case.mother, *reads, *(status.subject for status in condition.statuses)}
    mosaics = [getattr(case, variant.parent) for variant in condition.variants if variant.origin == "mosaic"]
    people, results = [], {}
    for person in case.family.people:
        found = Tested("")
        if person.id in asked:
            found = _tested(case, condition, person, reads.get(person.id, {}))
        if found.words:
            results[person.id] = found
        elif person.id in mosaics:
            results[person.id] = Tested("Mosaic")
        elif person.id in reads:
            results[person.id] = Tested(_why_none(view))
        people.append(person if found.carrier == person.carrier else person.replace(carrier=found.carrier))
    return case.family.replace(people=people), results
