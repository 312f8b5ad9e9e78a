"""The PGT-SR tab."""

from __future__ import annotations

from functools import partial

from PySide6.QtWidgets import QWidget

from embryogui.case import GENOTYPE_KINDS, Case, tubes_of
from embryogui.shell.blocks_view import BlocksView
from embryogui.shell.forms import Choice, form_rows
from embryogui.shell.panel import AnalysisPanel, View, change_settings
from embryogui.shell.widgets import boxed, card, clear, column, label
from embryogui_plugins.rearrangement.inputs import NAME, RELATIVES_OF, Karyotype, Settings
from embryogui_plugins.rearrangement.report import answer, outlook

_KARYOTYPES: dict[bool | None, str] = {None: "Not karyotyped", True: "Carrier", False: "Normal"}


class RearrangementPanel(AnalysisPanel):
    analysis = NAME
    settings_type = Settings
    purpose = (
        "For a parent with a translocation or an inversion: which embryos are unbalanced, and which are carriers. "
        "With the karyotype alone, it shows the possible products and whether they can be seen."
    )

    def build_views(self) -> list[View]:
        self.embryos, self.products = BlocksView(), BlocksView()
        self._relatives = column()
        self.choices: dict[tuple[str, str], Choice] = {}
        self._drawn: tuple[object, object] | None = None
        self._listed: object = None
        return [
            View("Result", self.embryos, self._show_blocks, about="result"),
            View("Products", self.products, self._show_blocks, about="result"),
            View("Relatives", self._relatives_page(), self._show_relatives),
        ]

    def _relatives_page(self) -> QWidget:
        words = (
            "A genotyped child or grandparent with a known karyotype shows which haplotype is the rearranged one. "
            "Without one, the unbalanced embryos show it."
        )
        return card(label(words, "muted"), boxed(self._relatives), None)

    def _show_blocks(self) -> None:
        stored, disclosure = self.host.stored(NAME), self.host.disclosure
        if not stored or (self._drawn and self._drawn[0] is stored and self._drawn[1] == disclosure):
            return
        self._drawn = stored, disclosure
        inputs, result = stored
        self.embryos.show_blocks(answer(inputs, result, disclosure, figures=True))
        self.products.show_blocks(
            [b for study in result.studies for b in outlook(inputs, study, result.build)]
        )

    def _show_relatives(self) -> None:
        if (case := self.host.case) is None:
            return
        wanted = _relatives_of(case)
        if wanted != self._listed:
            self._listed = wanted
            self._list(wanted)
        stated = case.settings_of(NAME, Settings).relatives
        for (notation, person), choice in self.choices.items():
            choice.set_value(stated.get(notation, {}).get(person))
            choice.setEnabled(not self.host.locked)

    def _list(self, wanted: dict[tuple[str, str], str]) -> None:
        clear(self._relatives)
        self.choices = {key: Choice(_KARYOTYPES) for key in wanted}
        for key, choice in self.choices.items():
            choice.activated.connect(partial(self._state, *key))
        rows = [(f"{name}, for {key[0]}", self.choices[key]) for key, name in wanted.items()]
        none = "This case has no karyotype, or no child or grandparent with genotypes."
        self._relatives.addWidget(boxed(form_rows(*rows)) if rows else label(none))

    def _state(self, notation: str, person: str, _index: int) -> None:
        if (case := self.host.case) is None:
            return
        stated = case.settings_of(NAME, Settings).relatives
        own = {other: carries for other, carries in stated.get(notation, {}).items() if other != person}
        if (carries := self.choices[notation, person].value()) is not None:
            own[person] = carries
        action = f"Stated the karyotype of {case.name_of(person)}"
        change_settings(self.host, NAME, Settings, action, relatives=stated | {notation: own})


def _relatives_of(case: Case) -> dict[tuple[str, str], str]:
    """The names of those who can show a phase, by the rearrangement's notation and their id."""
    found: dict[tuple[str, str], str] = {}
    for karyotype in case.indications_of(Karyotype):
        for tube in tubes_of(case, *GENOTYPE_KINDS):
            if tube.role in RELATIVES_OF[karyotype.parent]:
                found |= {(each.notation, tube.id): tube.label for each in karyotype.rearrangements}
    return found
