"""The families of one file."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from pydantic import Field

from embryogui.case import Family, Partnership, Person
from embryogui.errors import InputError
from embryogui.tables import key
from embryogui.values import Value
from embryogui_plugins.pedigree.method.rules import check_descent, conflicts, listed
from embryogui_plugins.pedigree.model import MALE

MAX_PEOPLE = 500_000
Fields = dict[str, Any]


class Cohort(Value):
    """``notes`` say what the reader assumed or left out; ``gene`` is the one that the tests were of, if stated.

    ``cases`` has the id of the case that a family was gathered from, by the family's name.
    """

    families: dict[str, Family]
    notes: tuple[str, ...] = ()
    gene: str = ""
    cases: dict[str, str] = Field(default_factory=dict)

    @property
    def size(self) -> int:
        return sum(len(family.people) for family in self.families.values())

    @property
    def covariates(self) -> list[str]:
        people = (person for family in self.families.values() for person in family.people)
        return [MALE, *dict.fromkeys(name for person in people for name in person.covariates)]

    def chosen(self, names: Iterable[str]) -> Cohort:
        for name in (names := list(names)):
            if name not in self.families:
                raise InputError(
                    f"There is no family “{name}”. The families are {listed(list(self.families))}."
                )
        return self.replace(families={name: self.families[name] for name in names})

    def covariates_called(self, wanted: Iterable[str]) -> list[str]:
        """A column of words stands for all its levels."""
        known, found = self.covariates, []
        for name in wanted:
            word = MALE if key(name) == "gender" else key(name)
            if not (matches := [c for c in known if word in (key(c), key(c.partition(" = ")[0]))]):
                raise InputError(f"There is no covariate “{name}”. There are: {listed(known)}.")
            found += matches
        return list(dict.fromkeys(found))

    def conflicts(self) -> list[str]:
        return [
            f"Family {name}: {each}" for name, family in self.families.items() for each in conflicts(family)
        ]

    def check(self) -> None:
        """Parent of origin cannot be told from parents whose sex is in doubt."""
        if found := self.conflicts():
            raise InputError(f"{found[0]} Correct the file, or leave that family out.")


def assemble(
    source: str,
    families: Mapping[str, Mapping[str, Fields]],
    notes: Sequence[str] = (),
    couples: Mapping[str, Sequence[Partnership]] | None = None,
) -> Cohort:
    """Families from each person's fields by id. Parents who are named but not listed are added."""
    made, added = {}, []
    for name, rows in families.items():
        rows = dict(rows)
        for fields in list(rows.values()):
            for link, sex in (("father", "male"), ("mother", "female")):
                if parent := fields.get(link):
                    if parent not in rows:
                        rows[parent] = {"id": parent, "name": parent}
                        added.append(f"{parent} (family {name})" if len(families) > 1 else parent)
                    if rows[parent].get("sex", "unknown") == "unknown":
                        rows[parent]["sex"] = sex
            for parent in fields.get("social_parents", ()):
                rows.setdefault(parent, {"id": parent, "name": parent})
        try:
            people = tuple(map(Person.model_validate, rows.values()))
            made[name] = Family(people=people, partnerships=tuple((couples or {}).get(name, ())))
            check_descent(made[name])
        except InputError as error:
            raise InputError(f"{source}, family {name}: {error} Correct the parents' IDs.") from None
    if not any(family.people for family in made.values()):
        raise InputError(f"{source} lists nobody.")
    if added:
        notes = [*notes, f"Parents who have no row of their own were added: {listed(added)}."]
    return Cohort(families=made, notes=tuple(notes))
