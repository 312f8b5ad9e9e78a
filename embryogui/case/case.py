"""One couple's case."""

from __future__ import annotations

import datetime
from collections import Counter
from functools import cached_property
from typing import Self, TypeVar

from pydantic import Field, JsonValue, field_validator, model_validator

from embryogui.case.answers import Answer, Departure, Overruling
from embryogui.case.conditions import Condition
from embryogui.case.disclosure import Consent
from embryogui.case.embryos import Cycle, Embryo
from embryogui.case.indications import Indication, StoredIndication
from embryogui.case.people import Family, Partnership, Person
from embryogui.case.phrases import ENGLISH
from embryogui.case.samples import Build, DataFile, Sample
from embryogui.case.unread import UnreadGene
from embryogui.values import Value, new_id

V = TypeVar("V", bound=Value)
Why = TypeVar("Why", bound=Indication)

MAX_EMBRYOS = 500
UNNAMED_PARTNER = "Father"


class Case(Value):
    """``code`` is the laboratory's case ID; ``id`` never changes.

    ``patient`` and ``partner`` are the couple. ``mother`` and ``father`` provided the eggs and the sperm: the
    same people, unless there is a donor. All four are ids in ``family``. ``settings`` holds each analysis's
    settings and typed-in values under its name. ``research`` names the research analyses that the user has
    added to the overview and the report, and ``left_out`` the sections taken out of the report. ``language`` is
    that of the patients' page. ``answers`` are people's answers to doubts, and ``departures`` go by analysis.
    """

    id: str = Field(default_factory=new_id)
    code: str
    opened: datetime.date = Field(default_factory=datetime.date.today)
    requester: str = ""
    notes: str = ""
    simulated: bool = False
    family: Family
    patient: str
    partner: str | None = None
    mother: str
    father: str
    egg_donor_code: str = ""
    sperm_donor_code: str = ""
    consent: Consent = Consent()
    build: Build | None = None
    conditions: tuple[Condition, ...] = ()
    indications: tuple[StoredIndication, ...] = ()
    cycles: tuple[Cycle, ...] = Field(default_factory=lambda: (Cycle(),), min_length=1)
    files: tuple[DataFile, ...] = ()
    samples: tuple[Sample, ...] = ()
    settings: dict[str, JsonValue] = Field(default_factory=dict)
    research: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()
    language: str = ENGLISH
    answers: tuple[Answer, ...] = ()
    overrulings: tuple[Overruling, ...] = ()
    departures: dict[str, Departure] = Field(default_factory=dict)

    @field_validator("code")
    @classmethod
    def _has_a_code(cls, code: str) -> str:
        if not code.strip():
            raise ValueError("Give the case an ID.")
        return code.strip()

    @model_validator(mode="after")
    def _holds_together(self) -> Self:
        people = {person.id for person in self.family.people}
        if {self.patient, self.partner, self.mother, self.father} - people - {None}:
            raise ValueError("The couple and the providers of the eggs and sperm cannot leave the family.")
        if len(self.embryos) > MAX_EMBRYOS:
            raise ValueError(f"A case holds at most {MAX_EMBRYOS} embryos.")
        for name, count in Counter(embryo.name.casefold() for embryo in self.embryos).items():
            if count > 1:
                raise ValueError(f"Two embryos are called “{name}”. Give each a name of its own.")
        subjects = people | {embryo.id for embryo in self.embryos}
        for sample in self.samples:
            if sample.subject not in subjects:
                raise ValueError(f"The sample “{sample.name}” belongs to them. Reassign or remove it first.")
        return self

    @model_validator(mode="after")
    def _keeps_genes_unread(self) -> Self:
        for gene in self.unread_genes:
            gene.refuse_conditions(self.conditions, self.build)
            # With a condition, that is what the pedigree's statuses speak of.
            if not self.conditions:
                gene.refuse_statuses(self.family, getattr(self, gene.parent))
        return self

    @classmethod
    def for_couple(cls, code: str, patient: Person | None = None, partner: Person | None = None) -> Case:
        """A new case whose couple provides the eggs and the sperm."""
        mother = patient or Person(name="Mother", sex="female")
        father = partner or Person(name=UNNAMED_PARTNER, sex="male")
        couple = Partnership(first=father.id, second=mother.id)
        return cls(
            code=code,
            family=Family(people=(father, mother), partnerships=(couple,)),
            patient=mother.id,
            partner=father.id,
            mother=mother.id,
            father=father.id,
        )

    @property
    def embryos(self) -> tuple[Embryo, ...]:
        return tuple(embryo for cycle in self.cycles for embryo in cycle.embryos)

    @cached_property
    def _embryos_by_id(self) -> dict[str, Embryo]:
        return {embryo.id: embryo for embryo in self.embryos}

    @property
    def couple(self) -> tuple[Person, ...]:
        return tuple(self.family.person(each) for each in (self.patient, self.partner) if each)

    @property
    def children(self) -> tuple[Person, ...]:
        """The embryos' full siblings."""
        return tuple(p for p in self.family.people if (p.father, p.mother) == (self.father, self.mother))

    @property
    def donated(self) -> list[str]:
        providers = {"Eggs": self.mother, "Sperm": self.father}
        return [gametes for gametes, who in providers.items() if who not in (self.patient, self.partner)]

    @property
    def donation(self) -> str:
        """What was donated, with each donor's code; empty where nothing was."""
        codes = {"Eggs": self.egg_donor_code, "Sperm": self.sperm_donor_code}
        return "; ".join(f"{each} (donor {codes[each]})" if codes[each] else each for each in self.donated)

    def requester_of(self, cycle: Cycle | None) -> str:
        return cycle.requester if cycle and cycle.requester else self.requester

    @property
    def unread_genes(self) -> list[UnreadGene]:
        return [indication.unread for indication in self.indications if indication.unread]

    def as_analysed(self) -> Case:
        """With each file of genotypes told where it must not be read."""
        if not self.unread_genes:
            return self
        files = []
        for file in self.files:
            spans = [span for gene in self.unread_genes for span in gene.spans_on(file.build or self.build)]
            files.append(file if file.kind == "counts" else file.replace(unread=spans))
        return self.model_copy(update={"files": tuple(files)})

    def cycle_of(self, embryo_id: str) -> Cycle:
        return next(cycle for cycle in self.cycles if any(e.id == embryo_id for e in cycle.embryos))

    def embryo(self, embryo_id: str) -> Embryo:
        return self._embryos_by_id[embryo_id]

    def is_embryo(self, subject: str) -> bool:
        return subject in self._embryos_by_id

    def embryo_named(self, name: str) -> Embryo | None:
        return next((embryo for embryo in self.embryos if embryo.name.casefold() == name.casefold()), None)

    def embryos_with_tube(self, tube_id: str) -> list[Embryo]:
        """Several, where a laboratory uses its tube IDs again."""
        wanted = tube_id.strip().casefold()
        return [
            embryo
            for embryo in self.embryos
            if wanted and any(biopsy.tube.strip().casefold() == wanted for biopsy in embryo.biopsies)
        ]

    def condition(self, condition_id: str) -> Condition:
        return {condition.id: condition for condition in self.conditions}[condition_id]

    def file(self, file_id: str) -> DataFile:
        return {file.id: file for file in self.files}[file_id]

    def name_of(self, subject: str) -> str:
        """The name of a person or an embryo."""
        return self.embryo(subject).name if self.is_embryo(subject) else self.family.person(subject).label

    def samples_in(self, *kinds: str) -> tuple[Sample, ...]:
        """The samples that lie in files of these kinds."""
        files = {file.id for file in self.files if file.kind in kinds}
        return tuple(sample for sample in self.samples if sample.file in files)

    def settings_of(self, name: str, model: type[V]) -> V:
        return model.model_validate(self.settings.get(name, {}))

    def with_settings(self, name: str, settings: Value) -> Case:
        return self.replace(settings=self.settings | {name: settings.model_dump(mode="json")})

    def with_person(self, person: Person) -> Case:
        return self.replace(family=self.family.with_person(person))

    def with_embryo(self, embryo: Embryo, cycle_id: str | None = None) -> Case:
        """Replace the embryo with this id, or add it to a cycle: the latest, unless one is named."""
        home = next(
            (cycle.id for cycle in self.cycles if any(e.id == embryo.id for e in cycle.embryos)),
            cycle_id or self.cycles[-1].id,
        )
        return self.replace(
            cycles=tuple(
                cycle.replace(embryos=_upsert(cycle.embryos, embryo)) if cycle.id == home else cycle
                for cycle in self.cycles
            )
        )

    def with_cycle(self, cycle: Cycle) -> Case:
        return self.replace(cycles=_upsert(self.cycles, cycle))

    def with_condition(self, condition: Condition) -> Case:
        return self.replace(conditions=_upsert(self.conditions, condition))

    def indications_of(self, kind: type[Why]) -> tuple[Why, ...]:
        return tuple(kind.model_validate(each.details) for each in self.indications if each.kind == kind.kind)

    def with_indication(self, indication: Indication) -> Case:
        return self.replace(indications=_upsert(self.indications, indication.stored()))

    def with_answer(self, answer: Answer) -> Case:
        return self.replace(answers=_upsert(self.answers, answer))

    def with_overruling(self, overruling: Overruling) -> Case:
        return self.replace(overrulings=_upsert(self.overrulings, overruling))

    def without_overruling(self, overruling_id: str) -> Case:
        return self.replace(overrulings=[each for each in self.overrulings if each.id != overruling_id])

    def with_file(self, file: DataFile) -> Case:
        return self.replace(files=_upsert(self.files, file))

    def without_file(self, file_id: str) -> Case:
        return self.replace(
            files=tuple(file for file in self.files if file.id != file_id),
            samples=tuple(sample for sample in self.samples if sample.file != file_id),
        )

    def without_embryo(self, embryo_id: str) -> Case:
        return self.replace(
            cycles=tuple(
                cycle.replace(embryos=tuple(e for e in cycle.embryos if e.id != embryo_id))
                for cycle in self.cycles
            ),
            samples=tuple(sample for sample in self.samples if sample.subject != embryo_id),
            overrulings=tuple(each for each in self.overrulings if each.embryo != embryo_id),
            conditions=tuple(
                c.replace(direct_tests=tuple(test for test in c.direct_tests if test.embryo != embryo_id))
                for c in self.conditions
            ),
        )


Item = TypeVar("Item", Embryo, Cycle, Condition, StoredIndication, Answer, Overruling, DataFile)


def _upsert(items: tuple[Item, ...], item: Item) -> tuple[Item, ...]:
    return tuple(({each.id: each for each in items} | {item.id: item}).values())
