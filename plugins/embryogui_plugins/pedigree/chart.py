"""What the pedigree takes from a case, and what a given reader may see of it."""

from __future__ import annotations

import datetime
from collections.abc import Mapping
from typing import TYPE_CHECKING

from pydantic import Field

from embryogui.analysis.contract import CaseView
from embryogui.case import Case, Condition, Disclosure, Family, Parent, Person, Sex
from embryogui.case.findings import CarrierFinding, status_words, worst_by_subject
from embryogui.values import Value
from embryogui_plugins.pedigree.drawing.symbols import Mark

if TYPE_CHECKING:
    from embryogui_plugins.pedigree.drawing.shapes import Drawing

NAME = "pedigree"
Posteriors = Mapping[str, tuple[float, float, float, float]]
# All that is shown of a relative without consent. Even an age at death can tell a status.
_PLACE_IN_THE_FAMILY = (
    *("id", "sex", "father", "mother", "social_parents", "carried_by", "donor"),
    *("twins", "identical", "pregnancy", "adoption", "shift"),
)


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


def is_source(case: Case, condition: Condition, person: str, parent: Parent) -> bool:
    """That parent has an inherited variant by definition. A de novo one may have arisen in their child."""
    variant = condition.variant_of(parent)
    return person == getattr(case, parent) and variant is not None and variant.origin == "inherited"


def tested(case: Case, condition: Condition, person: str, parent: Parent) -> bool | None:
    """A person's result for one parent's variant."""
    status = condition.status_of(person)
    stated = status.paternal if parent == "father" else status.maternal
    return True if stated is None and is_source(case, condition, person, parent) else stated


def with_results(case: Case, condition: Condition | None) -> tuple[Family, dict[str, str]]:
    """The family with each ``carrier`` set from the condition, and the results in words."""
    words = {True: "positive", False: "negative", None: ""}
    if condition is None:
        return case.family, {
            p.id: f"Test {words[p.carrier]}" for p in case.family.people if p.carrier is not None
        }
    people, lines = [], {}
    stated = {case.father, case.mother, *(status.subject for status in condition.statuses)}
    for person in case.family.people:
        carrier = None
        if person.id in stated:
            found = {v.parent: tested(case, condition, person.id, v.parent) for v in condition.variants}
            carrier = True if any(found.values()) else None if None in found.values() else False
            signs = [f"{parent[0].upper()}{'−+'[has]}" for parent, has in found.items() if has is not None]
            if signs:
                lines[person.id] = (
                    f"Variant {' '.join(signs)}" if len(found) > 1 else f"Test {words[carrier]}"
                )
        people.append(person if carrier == person.carrier else person.replace(carrier=carrier))
    return case.family.replace(people=people), lines


def _aged(person: Person, day: datetime.date) -> Person:
    """Nobody types an age that their date of birth gives. A fixed day keeps results from going out of date."""
    if person.age is not None or person.birth_date is None or person.deceased:
        return person
    age = (day - person.birth_date).days / 365.25
    return person.replace(age=round(age, 2)) if 0 <= age < 110 else person


def _gave_no_result(finding: CarrierFinding) -> bool:
    return finding.status == "inconclusive" and (finding.stopped or bool(finding.withheld))


class Call(Value):
    id: str
    name: str
    sex: Sex
    finding: CarrierFinding | None


class Chart(Value):
    """All that the drawing shows. ``awaited``: the embryos' calls are out of date or yet to be made."""

    family: Family
    results: dict[str, str]
    couple: tuple[str, ...]
    father: str
    mother: str
    condition: Condition | None
    embryos: tuple[Call, ...]
    awaited: bool = False

    @classmethod
    def of(cls, view: CaseView) -> Chart:
        case, condition = view.case, followed(view.case)
        family, results = with_results(case, condition)
        awaited = condition is not None and "carrier" in view.awaited
        calls = {}
        if condition and not awaited:
            calls = worst_by_subject(f for f in view.found(CarrierFinding) if f.condition == condition.id)
        return cls(
            family=family.replace(people=[_aged(person, case.opened) for person in family.people]),
            results=results,
            couple=tuple(person.id for person in case.couple),
            father=case.father,
            mother=case.mother,
            condition=condition and condition.replace(statuses=(), direct_tests=()),
            embryos=tuple(
                Call(id=e.id, name=e.name, sex=e.sex, finding=calls.get(e.id)) for e in case.embryos
            ),
            awaited=awaited,
        )

    def sex_of(self, call: Call, disclosure: Disclosure) -> Sex:
        known: set[Sex] = {call.sex}
        # A sample that gave no result may not be this embryo's.
        if call.finding and not _gave_no_result(call.finding):
            known.add(call.finding.sex)
        known.discard("unknown")
        shown = disclosure.shows_sex(medical=bool(self.condition and self.condition.x_linked))
        return known.pop() if shown and len(known) == 1 else "unknown"

    def words_for(self, call: Call, disclosure: Disclosure) -> str:
        """Short enough to stand under a symbol."""
        if self.condition is None:
            return ""
        if self.awaited:
            return "Result pending"
        if call.finding is None:
            return "Not tested"
        if _gave_no_result(call.finding):
            return "No result"
        if call.finding.status == "affected" and self.condition.effect != "disease":
            return "Variant present"
        return status_words(call.finding.status, self.condition, disclosure.carrier_status)

    def shown_family(self, disclosure: Disclosure) -> Family:
        return self.family.replace(people=[self._shown(person, disclosure) for person in self.family.people])

    def _shown(self, person: Person, disclosure: Disclosure) -> Person:
        if person.id in self.couple:
            return person
        if not disclosure.relatives:
            return Person(**{field: getattr(person, field) for field in _PLACE_IN_THE_FAMILY})
        # Who a donor is belongs to parentage, which never leaves the laboratory.
        is_donor = person.donor or person.id in (self.father, self.mother)
        if is_donor and not disclosure.parentage:
            return person.replace(name="Donor", identifier="", birth_date=None)
        return person

    def drawn(self, disclosure: Disclosure, posteriors: Posteriors | None = None) -> Drawing:
        from embryogui_plugins.pedigree.drawing.family import draw

        family, marks = self.shown_family(disclosure), {}
        for person in family.people:
            # Even the couple's chances would give away their relatives' results.
            found = (posteriors or {}).get(person.id) if disclosure.relatives else None
            result = self.results.get(person.id) if disclosure.relatives or person.id in self.couple else None
            marks[person.id] = Mark(
                lines=(result,) if result else (),
                chances=found and (found[1] + found[3], found[2] + found[3]),
            )
        embryos = []
        for call in self.embryos:
            status = call.finding and call.finding.status
            marks[call.id] = Mark(lines=(self.words_for(call, disclosure),), embryo=True)
            embryos.append(
                Person(
                    id=call.id,
                    name=call.name,
                    sex=self.sex_of(call, disclosure),
                    father=self.father,
                    mother=self.mother,
                    social_parents=self.couple,
                    carried_by=family.gestational_carrier,
                    affected=status == "affected",
                    carrier=status == "carrier" and disclosure.carrier_status,
                )
            )
        drawing = draw(family.replace(people=(*family.people, *embryos)), marks)
        if self.condition:
            both = " (F: the father's variant, M: the mother's)" * (len(self.condition.variants) > 1)
            drawing.key.insert(0, f"Tests and calls are for {self.condition.label}{both}")
        if self.awaited and self.embryos:
            drawing.key.insert(0, "The embryos' calls are out of date or not made yet, so none is shown")
        if not disclosure.relatives:
            drawing.key.insert(
                0,
                "Relatives' names, statuses and results are withheld, so an open symbol says nothing of them",
            )
        return drawing


def drawn_alone(family: Family) -> Drawing:
    """A family that belongs to no case."""
    from embryogui_plugins.pedigree.drawing.family import draw

    marks = {
        result: Mark(lines=(f"Test {word}",)) for result, word in ((True, "positive"), (False, "negative"))
    }
    return draw(family, {p.id: marks[p.carrier] for p in family.people if p.carrier is not None})
