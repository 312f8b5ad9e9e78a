"""The laboratory's own wording of the patients' page, in each of its languages."""

from __future__ import annotations

from functools import partial

from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from embryogui.case.phrases import ENGLISH, Phrase
from embryogui.errors import InputError
from embryogui.laboratory.reports.patients_wording import check_wording, english, wording_in
from embryogui.shell.forms import Choice, form_rows
from embryogui.shell.project_state import ProjectState
from embryogui.shell.widgets import Dialog, button, confirm, label, row, scrolled, turn_off

_HOW = (
    "The program's English is on the left. Where you leave a box empty, the page prints your English, or else the "
    "program's. Keep anything in braces as it is: the program fills it in."
)


class WordingDialog(Dialog):
    def __init__(self, state: ProjectState, parent: QWidget) -> None:
        super().__init__(parent, "Wording of the page for the patients")
        self._state, self._before = state, state.settings
        self._original = english(state.workspace.registry)
        self._wordings: dict[str, dict[str, Phrase]] = {ENGLISH: {}, **state.settings.wordings}
        self._shown = ENGLISH
        self.words: dict[str, QLineEdit] = {}
        self.explanations: dict[str, QPlainTextEdit] = {}
        self.language = Choice({})
        self.language.setAccessibleName("Language")
        self.language.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        self.language.activated.connect(lambda: self._switch(self.language.value()))
        self._remove = button("Remove this language…", self._ask_to_remove)
        self._left = label("", "muted", wrap=False)
        top = row(self.language, button("Add a language…", self._ask_to_add), self._remove, None, self._left)
        boxes = scrolled(self._boxes())
        self.add(label(_HOW, "muted"), top, boxes, grow=boxes)
        self._show(ENGLISH)
        self.resize(1100, 660)

    def _boxes(self) -> QWidget:
        form = form_rows()
        for name, phrase in self._original.items():
            if phrase.words:
                self.words[name] = QLineEdit()
                self.words[name].setAccessibleName(phrase.words)
                self.words[name].textChanged.connect(self._count)
                form.addRow(_beside(phrase.words, "heading"), self.words[name])
            if phrase.explanation:
                box = QPlainTextEdit(tabChangesFocus=True)
                box.setAccessibleName(phrase.explanation)
                box.setFixedHeight(box.fontMetrics().lineSpacing() * (len(phrase.explanation) // 70 + 2) + 12)
                box.textChanged.connect(self._count)
                self.explanations[name] = box
                form.addRow(_beside(phrase.explanation, ""), box)
        boxes = QWidget()
        boxes.setLayout(form)
        return boxes

    def _typed(self) -> dict[str, Phrase]:
        """The phrases of a plugin that is missing here are kept."""
        phrases = dict(self._wordings[self._shown])
        for name in self._original:
            words = self.words[name].text() if name in self.words else ""
            explanation = self.explanations[name].toPlainText() if name in self.explanations else ""
            phrases[name] = Phrase(words=words.strip(), explanation=explanation.strip())
        return {name: phrase for name, phrase in phrases.items() if phrase != Phrase()}

    def _show(self, language: str) -> None:
        self._shown = language
        self.language.set_choices({each: each for each in self._wordings})
        self.language.set_value(language)
        for name, line in self.words.items():
            line.setText(self._wordings[language].get(name, Phrase()).words)
        for name, box in self.explanations.items():
            box.setPlainText(self._wordings[language].get(name, Phrase()).explanation)
        turn_off(
            self._remove, "English is what every other language falls back on." if language == ENGLISH else ""
        )
        self._count()

    def _switch(self, language: str) -> None:
        self._wordings[self._shown] = self._typed()
        self._show(language)

    def _count(self) -> None:
        texts = [line.text() for line in self.words.values()]
        texts += [box.toPlainText() for box in self.explanations.values()]
        empty = sum(not text.strip() for text in texts)
        self._left.setText("" if self._shown == ENGLISH else f"Still in English: {empty} of {len(texts)}")

    def _ask_to_add(self) -> None:
        name = QLineEdit(placeholderText="Such as Español")
        name.setAccessibleName("Language")
        dialog = Dialog(self, "Add a language", "Add", lambda: self._add(name.text().strip()))
        dialog.add(name)
        dialog.open()

    def _add(self, language: str) -> None:
        if not language or language.casefold() in map(str.casefold, self._wordings):
            raise InputError("Give the name of a language that is not in the list yet.")
        self._wordings[language] = {}
        self._switch(language)

    def _ask_to_remove(self) -> None:
        text = "Cases in this language get their page in English. Signed reports stay as they are."
        confirm(self, f"Remove {self._shown}?", text, "Remove", partial(self._drop, self._shown))

    def _drop(self, language: str) -> None:
        del self._wordings[language]
        self._show(ENGLISH)

    def _to_save(self) -> dict[str, dict[str, Phrase]]:
        self._wordings[self._shown] = self._typed()
        return {name: phrases for name, phrases in self._wordings.items() if phrases or name != ENGLISH}

    def has_unsaved_entries(self) -> bool:
        """The boxes show one language, so they cannot tell whether any has changed."""
        return self._to_save() != self._before.wordings

    def commit(self) -> None:
        settings, registry = self._before.replace(wordings=self._to_save()), self._state.workspace.registry
        for language in self._wordings:
            check_wording(language, wording_in(language, settings, registry), self._original)
        self._state.project.save_settings(settings, self._before)
        self._state.reload()


def _beside(text: str, role: str) -> QWidget:
    words = label(text, role)
    words.setFixedWidth(480)
    return words
