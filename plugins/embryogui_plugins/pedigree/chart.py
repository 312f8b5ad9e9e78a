"""What the pedigree takes from a case, and what a given reader may see of it."""

from __future__ import annotations

import datetime
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from pydantic import Field

from embryogui.analysis.contract import CaseView
from embryogui.case import INHERITANCE_NAMES, Case, Condition, Disclosure, Family, Person
from embryogui.case.findings import CarrierFinding, PloidyFinding, worst_by_subject
from embryogui.values import Value
from embryogui_plugins.pedigree.calls import SEE_OVERVIEW, Call
from embryogui_plugins.pedigree.carriers import DISAGREE, NO_RESULT, PENDING, RESULT_WORDS, with_results
from embryogui_plugins.pedigree.drawing.symbols import Genotype, Mark

if TYPE_CHECKING:
    from embryogui_plugins.pedigree.drawing.shapes import Drawing

NAME = "pedigree"
Posteriors = Mapping[str, tuple[float, float, float, float]]
# All that is shown of a relative without consent. Even an age at death can tell a status.
_PLACE_IN_THE_FAMILY = (
    *("id", "sex", "father", "mother", "social_parents", "carried_by", "donor"),
    *("twins", "identical", "pregnancy", "adoption", "shift"),
)
_MEANINGS = {
    NO_RESULT: "has a sample, which gives no sure answer",
    DISAGREE: "the stated result is not what the person's own sample shows, so neither is used",
    SEE_OVERVIEW: "a doubt was raised, and the case's overview says whether the call stands",
}


class Settings(Value):
    """``condition`` is the id of the one that the drawing follows. ``models`` has each condition's model."""

    condition: str = ""
    models: dict[str, str] = Field(default_factory=dict)
    covariates: tuple[str, ...] = ()


def followed(case: Case) -> Condition | None:
    wanted = case.settings_of(NAME, Settings).condition
    return next(
        (c for c in case.conditions if c.id == wanted), case.conditions[0] if case.conditions else None
    )


def _aged(person: Person, day: datetime.date) -> Person:
    """Nobody types an age that their date of birth gives. A fixed day keeps results from going out of date."""
    if person.age is not None or person.birth_date is None or person.deceased:
        return person
    age = (day - person.birth_date).days / 365.25
    return person.replace(age=round(age, 2)) if 0 <= age < 110 else person


class Chart(Value):
    """All that the drawing shows. ``results`` has people's tests in words, and ``genotypes`` what they mean.

    ``awaited``: the embryos' PGT-M calls are out of date or yet to be made. ``ploidy_awaited`` is the same for PGT-A.
    """

    family: Family
    results: dict[str, str]
    genotypes: dict[str, Genotype] = Field(default_factory=dict)
    couple: tuple[str, ...]
    father: str
    mother: str
    condition: Condition | None
    embryos: tuple[Call, ...]
    awaited: bool = False
    ploidy_awaited: bool = False

    @classmethod
    def of(cls, view: CaseView) -> Chart:
        case, condition = view.case, followed(view.case)
        family, results = with_results(view, condition)
        awaited = condition is not None and "carrier" in view.awaited
        carriers = () if awaited else view.found(CarrierFinding)
        calls = worst_by_subject(f for f in carriers if condition and f.condition == condition.id)
        ploidies = {} if "ploidy" in view.awaited else worst_by_subject(view.found(PloidyFinding))
        return cls(
            family=family.replace(people=[_aged(person, case.opened) for person in family.people]),
            results={person: found.words for person, found in results.items()},
            genotypes={person: found.genotype for person, found in results.items() if found.genotype},
            couple=tuple(person.id for person in case.couple),
            father=case.father,
            mother=case.mother,
            condition=condition and condition.replace(statuses=(), direct_tests=()),
            embryos=tuple(
                Call(
                    id=e.id,
                    name=e.name,
                    sex=e.sex,
                    finding=calls.get(e.id),
                    all_conditions=tuple(f for f in carriers if f.subject == e.id),
                    ploidy=ploidies.get(e.id),
                )
                for e in case.embryos
            ),
            awaited=awaited,
            ploidy_awaited="ploidy" in view.awaited,
        )

    def shown_family(self, disclosure: Disclosure) -> Family:
        return self.family.replace(people=[self._shown(person, disclosure) for person in self.family.people])

    def _shown(self, person: Person, disclosure: Disclosure) -> Person:
        if person.id in self.couple:
            # A note on one of the couple may well speak of a relative.
            return person if disclosure.relatives else person.replace(notes="")
        if not disclosure.relatives:
            return Person(**{field: getattr(person, field) for field in _PLACE_IN_THE_FAMILY})
        # Who a donor is belongs to parentage, which never leaves the laboratory.
        is_donor = person.donor or person.id in (self.father, self.mother)
        if is_donor and not disclosure.parentage:
            return person.replace(name="Donor", identifier="", birth_date=None, notes="")
        return person

    def _mark(self, person: str, disclosure: Disclosure, posteriors: Posteriors) -> Mark:
        if not disclosure.relatives and person not in self.couple:
            return Mark()
        # Even the couple's chances would give away their relatives' results.
        found = posteriors.get(person) if disclosure.relatives else None
        return Mark(
            lines=(self.results[person],) if person in self.results else (),
            genotype=self.genotypes.get(person),
            chances=found and (found[1] + found[3], found[2] + found[3]),
        )

    def _embryo_mark(self, call: Call, disclosure: Disclosure) -> Mark:
        lines = []
        if self.condition:
            lines += [PENDING] if self.awaited else call.variant_lines(self.condition, disclosure)
        if disclosure.ploidy and self.ploidy_awaited:
            lines.append("PGT-A pending")
        elif disclosure.ploidy and any(each.ploidy for each in self.embryos):
            lines += call.chromosome_lines(disclosure)
        if SEE_OVERVIEW in lines:
            lines = [*(line for line in lines if line != SEE_OVERVIEW), SEE_OVERVIEW]
        status = call.finding and call.finding.status
        genotype: Genotype | None = None
        if status == "affected":
            genotype = "affected"
        elif status == "carrier" and disclosure.carrier_status:
            genotype = "carrier"
        return Mark(lines=tuple(lines), genotype=genotype, embryo=True)

    def drawn(
        self, disclosure: Disclosure, posteriors: Posteriors | None = None, narrow: bool = False
    ) -> Drawing:
        from embryogui_plugins.pedigree.drawing.family import draw

        family = self.shown_family(disclosure)
        marks = {person.id: self._mark(person.id, disclosure, posteriors or {}) for person in family.people}
        marks |= {call.id: self._embryo_mark(call, disclosure) for call in self.embryos}
        embryos = [
            Person(
                id=call.id,
                name=call.name,
                sex=call.shown_sex(self.condition, disclosure),
                father=self.father,
                mother=self.mother,
                social_parents=self.couple,
                carried_by=family.gestational_carrier,
            )
            for call in self.embryos
        ]
        drawing = draw(family.replace(people=(*family.people, *embryos)), marks, narrow)
        drawing.key[:0] = self._key(disclosure)
        said = {line for mark in marks.values() for line in mark.lines}
        drawing.key += [f"“{words}”: {meaning}" for words, meaning in _MEANINGS.items() if words in said]
        return drawing

    def _key(self, disclosure: Disclosure) -> Iterator[str]:
        if not disclosure.relatives:
            yield "Relatives' names, statuses and results are withheld, so an open symbol says nothing of them"
        if self.embryos and self.condition and not disclosure.carrier_status:
            yield "The embryos' carrier status is withheld, so an open symbol may be a carrier"
        if self.awaited and self.embryos:
            yield "The embryos' calls are out of date or not made yet, so none is shown"
        if self.condition:
            yield f"Tests and calls are for {self.condition.label}: {INHERITANCE_NAMES[self.condition.inheritance]}"


def drawn_alone(family: Family, narrow: bool = False) -> Drawing:
    """A family that belongs to no case."""
    from embryogui_plugins.pedigree.drawing.family import draw

    marks = {result: Mark(lines=(words,)) for result, words in RESULT_WORDS.items()}
    return draw(family, {p.id: marks[p.carrier] for p in family.people if p.carrier is not None}, narrow)
