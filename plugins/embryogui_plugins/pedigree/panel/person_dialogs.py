"""A person's details and links, and the line between two partners."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from PySide6.QtWidgets import QCheckBox, QGridLayout, QHeaderView, QPlainTextEdit, QWidget

from embryogui.case import Case, Diagnosis, Partnership, Person, Sex
from embryogui.errors import InputError
from embryogui.shell.forms import Choice, ValueForm, form_rows
from embryogui.shell.grids import PasteGrid
from embryogui.shell.host import Host
from embryogui.shell.widgets import Dialog, column, label, row
from embryogui_plugins.pedigree import edits
from embryogui_plugins.pedigree.files.diagnoses import parse_age

_FACTS = {
    "name": "Name",
    "sex": "Sex",
    "age": "Age, or age at death",
    "affected": "Affected",
    "onset_age": "Age at onset",
    "deceased": "Deceased",
    "proband": "Proband",
    "donor": "Gamete donor",
    "pregnancy": "Birth",
    "adoption": "Adopted",
}


def named(people: list[Person]) -> dict[str | None, str]:
    """Namesakes are told apart by their row in the list."""
    counts = Counter(person.label for person in people)
    return {
        p.id: f"{p.label} ({number})" if counts[p.label] > 1 else p.label
        for number, p in enumerate(people, 1)
    }


class _Diagnoses(PasteGrid):
    """It always ends in an empty row to type in."""

    def __init__(self, diagnoses: Sequence[Diagnosis]) -> None:
        super().__init__(["Disease", "Age at diagnosis"])
        self.setAccessibleName("Diagnoses")
        self.setTabKeyNavigation(False)
        self.setFixedHeight(120)
        self.setWordWrap(False)
        self.horizontalHeader().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self.set_texts([[each.disease, "" if each.age is None else f"{each.age:g}"] for each in diagnoses])
        self.edited.connect(self._grow)
        self._grow()

    def _grow(self) -> None:
        if not self.rowCount() or any(self.texts()[-1]):
            self.insertRow(self.rowCount())

    def value(self) -> list[Diagnosis]:
        found = []
        for disease, age in filter(any, self.texts()):
            if not disease:
                raise InputError(f"Name the disease that was diagnosed at {age}.")
            try:
                found.append(Diagnosis(disease=disease, age=parse_age(age)))
            except ValueError as problem:
                raise InputError(f"{disease}: “{age}” {problem}.") from None
        return found


class PersonDialog(Dialog):
    def __init__(self, parent: QWidget, host: Host, case: Case, person: Person) -> None:
        super().__init__(parent, person.label)
        self._host, self._person = host, person
        self.facts = ValueForm(Person, _FACTS)
        self.facts.editors["adoption"].set_choices(
            {"no": "No", "in": "Into the family", "out": "Out of the family"}
        )
        self.facts.editors["pregnancy"].setItemText(1, "Pregnancy under way")
        self.facts.set_value(person)
        others = [p for p in case.family.people if p is not person]
        names = named(others)

        def parents(present: str | None, sex: Sex | None = None) -> Choice:
            """An imported parent stays on offer even if impossible, so that saving does not drop them."""
            offered = {present, *(each.id for each in edits.possible_parents(case.family, person, sex))}
            return Choice(
                {None: "Nobody"} | {each: names[each] for each in names if each in offered}, present
            )

        social = (*person.social_parents, None, None)
        siblings = [p for p in others if p.links and (p.father, p.mother) == (person.father, person.mother)]
        twins = sorted(
            (p for p in siblings if p.twins and p.twins == person.twins), key=lambda p: not p.identical
        )
        self._twin = twins[0].id if twins else None
        relatives = {p.id for p in others} - {case.father, case.mother}
        samples = {
            s.id: f"{s.name} (now {case.name_of(s.subject)})"
            for s in case.samples
            if s.subject in relatives and s.material == "tissue"
        }
        own = ", ".join(dict.fromkeys(s.name for s in case.samples if s.subject == person.id))
        self.links = {
            "Genetic father": parents(person.father, "male"),
            "Genetic mother": parents(person.mother, "female"),
            "Social parent": parents(social[0]),
            "Other social parent": parents(social[1]),
            "Gestational carrier": parents(person.carried_by, "female"),
            "Twin of": Choice({None: "Nobody"} | named(siblings), self._twin),
            "Sample": Choice({None: own or "None"} | samples),
        }
        self.identical, self.carries = QCheckBox("Identical twin"), QCheckBox("Carries this case's embryos")
        self.identical.setChecked(person.identical)
        self.carries.setChecked(case.family.gestational_carrier == person.id)
        hint = label("Name social parents only where they are not the two genetic ones.", "muted")
        both = row(
            column(self.facts, None),
            column(form_rows(*self.links.items()), self.identical, self.carries, hint, None),
        )
        both.setSpacing(24)
        self.diagnoses, self.notes = _Diagnoses(person.diagnoses), QPlainTextEdit(tabChangesFocus=True)
        self.notes.setPlainText(person.notes)
        self.notes.setAccessibleName("Notes")
        self.notes.setFixedHeight(self.diagnoses.height())
        history = QGridLayout()
        history.setHorizontalSpacing(24)
        history.addWidget(label("Diagnoses. Only “Affected” fills the symbol"), 0, 0)
        history.addWidget(self.diagnoses, 1, 0)
        history.addWidget(label("Notes, which the report prints under the pedigree"), 0, 1)
        history.addWidget(self.notes, 1, 1)
        self.add(both, history)
        self.setMinimumWidth(760)

    def commit(self) -> None:
        person, facts = self._person, self.facts.value()
        father, mother, first, second, carried_by, twin, sample = (
            choice.value() for choice in self.links.values()
        )
        social = tuple(dict.fromkeys(filter(None, (first, second))))
        history = {"diagnoses": self.diagnoses.value(), "notes": self.notes.toPlainText().strip()}
        if self.carries.isChecked() and facts.sex == "male":
            raise InputError("A gestational carrier cannot be male.")

        def change(case: Case) -> Case:
            regrouped = (twin, self.identical.isChecked()) != (self._twin, person.identical)
            if regrouped:
                case = edits.with_twin(case, person.id, None, False)
            fields = {name: getattr(facts, name) for name in _FACTS}
            links = {"father": father, "mother": mother, "carried_by": carried_by, "social_parents": social}
            case = edits.changed(case, person.id, **fields, **links, **history)
            if regrouped:
                case = edits.with_twin(case, person.id, twin, self.identical.isChecked())
            if self.carries.isChecked() != (case.family.gestational_carrier == person.id):
                carrier = person.id if self.carries.isChecked() else None
                case = case.replace(family=case.family.replace(gestational_carrier=carrier))
            return edits.with_sample(case, person.id, sample) if sample else case

        self._host.apply(f"Edited {person.label} in the pedigree", change)


class PartnerDialog(Dialog):
    """Joins two people who are both in the family already, or changes their line."""

    def __init__(self, parent: QWidget, host: Host, case: Case, person: Person) -> None:
        super().__init__(parent, f"Partner of {person.label}")
        self._host, self._person, self._pairs = host, person, case.family.partnerships
        present = edits.partners_of(case.family, person.id)
        self.partner = Choice(
            named([p for p in case.family.people if p is not person and p.pregnancy == "born"]),
            present and present[0].id,
        )
        self.state = Choice({"together": "Partners", "separated": "Separated", "none": "Not partners"})
        self.related = QCheckBox("Related in a way that the pedigree does not show")
        self.partner.currentIndexChanged.connect(self._show)
        self.add(form_rows(("Person", self.partner), ("They are", self.state)), self.related)
        self._show()

    def _show(self) -> None:
        ends = {self._person.id, self.partner.value()}
        pair = next((each for each in self._pairs if {each.first, each.second} == ends), None)
        self.state.set_value("separated" if pair and pair.separated else "together")
        self.related.setChecked(bool(pair and pair.consanguineous))

    def commit(self) -> None:
        pair = Partnership(
            first=self._person.id,
            second=self.partner.value(),
            separated=self.state.value() == "separated",
            consanguineous=self.related.isChecked(),
        )
        keep = self.state.value() != "none"
        self._host.apply("Changed a partnership", lambda case: edits.with_partnership(case, pair, keep))
