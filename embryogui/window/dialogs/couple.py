"""The form for a case's ID, its couple and their consent."""

from __future__ import annotations

from collections.abc import Mapping

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from embryogui.case.case import Case
from embryogui.case.couple import Source, with_couple
from embryogui.case.disclosure import Consent
from embryogui.case.people import Person
from embryogui.errors import InputError
from embryogui.shell.forms import Choice, ValueForm, form_rows
from embryogui.shell.project_state import ProjectState
from embryogui.shell.widgets import Dialog, column, label, row, turn_off

_SOURCES: dict[Source, str] = {"patient": "The patient", "partner": "The partner", "donor": "A donor"}


class CoupleForm(QWidget):
    def __init__(self, case: Case | None, consent_classes: Mapping[str, str]) -> None:
        super().__init__()
        self.code, self.requester, self.notes = (
            QLineEdit(getattr(case, field, "")) for field in ("code", "requester", "notes")
        )
        self.patient, self.partner = (
            ValueForm(Person, {"name": who, "identifier": "Patient ID", "birth_date": "Date of birth"})
            for who in ("Patient's name", "Partner's name")
        )
        for form, person in zip((self.patient, self.partner), case.couple if case else (), strict=False):
            form.set_value(person)
        sources = {case.patient: "patient", case.partner: "partner"} if case else {}
        self.eggs = Choice(_SOURCES, sources.get(case.mother, "donor") if case else "patient")
        self.sperm = Choice(_SOURCES, sources.get(case.father, "donor") if case else "partner")
        self.egg_code = QLineEdit(case.egg_donor_code if case else "")
        self.sperm_code = QLineEdit(case.sperm_donor_code if case else "")
        for source in (self.eggs, self.sperm):
            source.currentIndexChanged.connect(self._offer_codes)
        self._offer_codes()
        self._consent = case.consent if case else Consent()
        self.consent = {name: QCheckBox(text.replace("&", "&&")) for name, text in consent_classes.items()}
        for name, box in self.consent.items():
            box.setChecked(self._consent.allows(name))
        pairs = (
            (form_rows(("Case ID", self.code)), form_rows(("Requested by", self.requester))),
            (self.patient, self.partner),
            (form_rows(("Eggs from", self.eggs)), form_rows(("Sperm from", self.sperm))),
            (
                form_rows(("Egg donor's code", self.egg_code)),
                form_rows(("Sperm donor's code", self.sperm_code)),
            ),
        )
        lines = [row(*pair) for pair in pairs]
        for line in lines:
            line.setSpacing(24)
            line.setStretch(0, 1)
            line.setStretch(1, 1)
        agreed = row(label("The couple wishes to be told", wrap=False), *self.consent.values(), None)
        self.setLayout(column(*lines, form_rows(("Notes", self.notes)), agreed))

    def _offer_codes(self) -> None:
        for source, code in ((self.eggs, self.egg_code), (self.sperm, self.sperm_code)):
            turn_off(code, "" if source.value() == "donor" else "Only a donor has a code.")

    def applied(self, case: Case | None) -> Case:
        if not self.code.text().strip():
            raise InputError("Give the case an ID.")
        patient, partner = self.patient.value(), self.partner.value()
        if not (patient.name or patient.identifier):
            raise InputError("Give the patient's name or ID.")
        single = not (partner.name or partner.identifier)
        if single and "partner" in (self.eggs.value(), self.sperm.value()):
            raise InputError("Give the partner's name or ID, or choose a donor.")
        case = with_couple(case, patient, None if single else partner, self.eggs.value(), self.sperm.value())
        return case.replace(
            code=self.code.text(),
            requester=self.requester.text().strip(),
            egg_donor_code=self.egg_code.text().strip(),
            sperm_donor_code=self.sperm_code.text().strip(),
            notes=self.notes.text().strip(),
            consent=self._consent.with_answers({name: box.isChecked() for name, box in self.consent.items()}),
        )


class CoupleDialog(Dialog):
    def __init__(self, state: ProjectState, parent: QWidget) -> None:
        super().__init__(parent, "Couple and consent")
        self.form = CoupleForm(state.open_case, state.workspace.registry.consent_classes)
        self.on_commit = lambda: state.apply("Edited the couple and their consent", self.form.applied)
        self.add(self.form)
        self.setMinimumWidth(760)
