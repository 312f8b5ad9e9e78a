"""The calculator's inputs."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSpinBox, QWidget

from embryogui.case.findings import ScoreFinding
from embryogui.errors import InputError
from embryogui.shell.forms import Choice, ValueForm, form_rows
from embryogui.shell.host import Host
from embryogui.shell.widgets import Dialog, Fold, boxed, button, column, label, row, turn_off
from embryogui_plugins.pes.inputs import Inputs, pedigree_history
from embryogui_plugins.pes.method.scenario import MAX_RELATIVES, RELATIVES, history_text, parse_history
from embryogui_plugins.pes.report import history_words
from embryogui_plugins.pes.settings import PRESETS, Disease, Settings, presets, shipped

_STATUSES = {"": "Not known", "A": "Affected", "U": "Unaffected"}


class HistoryDialog(Dialog):
    def __init__(self, parent: QWidget, history: str, pedigree: str, chosen: Callable[[str], object]) -> None:
        super().__init__(parent, "Family history of this disease", "Use", lambda: chosen(self._history()))
        self.singles = {name: Choice(_STATUSES) for name in RELATIVES[:6]}
        self.groups = {
            name: [
                QSpinBox(maximum=MAX_RELATIVES // 2, suffix=f" {word}") for word in ("affected", "unaffected")
            ]
            for name in RELATIVES[6:]
        }
        editors: dict[str, QWidget] = {
            **self.singles,
            **{name: boxed(row(*pair)) for name, pair in self.groups.items()},
        }
        copy = button("Copy from the pedigree", lambda: self._show(pedigree))
        turn_off(copy, "" if pedigree else "The pedigree gives no close relative's status.")
        note = label(
            "Relatives are the embryo's. Leave out anyone too young to tell, or of a sex that cannot have it.",
            "muted",
        )
        titled = ((name.replace("_", " ").capitalize(), editor) for name, editor in editors.items())
        self.add(note, form_rows(*titled), row(copy, button("Clear", lambda: self._show("")), None))
        self._show(history)

    def _show(self, text: str) -> None:
        history = parse_history(text)
        for name, choice in self.singles.items():
            choice.set_value(history.get(name, ""))
        for name, pair in self.groups.items():
            for box, letter in zip(pair, "AU", strict=True):
                box.setValue(history.get(name, "").count(letter))

    def _history(self) -> str:
        groups = {name: "A" * ill.value() + "U" * well.value() for name, (ill, well) in self.groups.items()}
        return history_text({name: choice.value() for name, choice in self.singles.items()} | groups)


class InputForm(QWidget):
    changed = Signal()

    def __init__(self, host: Host) -> None:
        super().__init__()
        self._host = host
        self._history: str | None = None
        self._used_history = ""
        self.preset, self.score = Choice({}), Choice({})
        self.ancestry = Choice(
            {name: f"{name} (r² × {f:g})" for name, f in shipped()["ancestry_factors"].items()}
        )
        self.disease = ValueForm(
            Disease, {name: str(Disease.model_fields[name].title) for name in ("prevalence", "r2", "h2")}
        )
        self.naming = ValueForm(
            Disease, {name: str(Disease.model_fields[name].title) for name in ("name", "sex", "source")}
        )
        self.plan = ValueForm(Settings)
        self._source, self._history_words = label("", "muted"), label()
        self._keep = button("Save as a preset", self._save_preset)
        history = row(
            button("Family history…", self._edit_history),
            button("As in the case", lambda: self._use_history(None)),
        )
        self.setLayout(
            column(
                form_rows(("Disease", self.preset)),
                self.disease,
                self._source,
                Fold("Name, source and presets", boxed(column(self.naming, self._keep))),
                form_rows(("Ancestry like", self.ancestry), ("The case's score", self.score)),
                history,
                self._history_words,
                self.plan,
                None,
            )
        )
        for choice in self.findChildren(Choice):
            choice.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.preset.activated.connect(self._take_preset)
        for signal in (
            self.disease.typed,
            self.naming.typed,
            self.plan.typed,
            self.ancestry.activated,
            self.score.activated,
        ):
            signal.connect(self.changed)

    def offer(self) -> None:
        """List the project's presets and the case's scores."""
        host = self._host
        self.preset.set_choices({None: "Edited"} | {name: name for name in presets(host.library)})
        scores = {}
        if view := host.view:
            scores = {f.score: f"{f.trait} ({f.score})" for f in view.found(ScoreFinding)}
        awaited = view is not None and "score" in view.awaited
        if view and awaited and (saved := view.case.settings_of("pes", Settings).score):
            scores.setdefault(saved, f"{saved} (out of date)")
        self.score.set_choices({None: "The one of this name", "": "None", **scores})
        turn_off(self.score, "" if scores or awaited else "The case has no polygenic scores.")
        turn_off(self._keep, host.locked)

    def set_settings(self, settings: Settings) -> None:
        self.plan.reset(settings)
        self._set_disease(settings.disease)
        self.ancestry.set_value(settings.ancestry)
        self.score.set_value(settings.score)
        self._history = settings.family_history

    def _set_disease(self, disease: Disease) -> None:
        self._base = disease
        self.disease.reset(disease)
        self.naming.reset(disease)

    def _disease(self) -> Disease:
        named, typed = self.naming.value(), self.disease.value()
        edited = (
            typed != self._base
            and named.source == self._base.source
            and not named.source.startswith("Edited")
        )
        source = f"Edited by the user from: {named.source}" if edited else named.source
        return typed.replace(name=named.name, sex=named.sex, source=source)

    def settings(self) -> Settings:
        """Raises InputError, with the problem shown by its field."""
        disease = self._disease()
        self.preset.set_value(
            disease.name if presets(self._host.library).get(disease.name) == disease else None
        )
        self._source.setText(disease.source)
        chosen = {
            "ancestry": self.ancestry.value(),
            "score": self.score.value(),
            "family_history": self._history,
        }
        return self.plan.value(disease=disease, **chosen)

    def show_used(self, inputs: Inputs) -> None:
        """An empty field shows what stands in for it."""
        for name in ("embryos", "mother_percentile", "father_percentile"):
            value = getattr(inputs.scenario, name)
            origin = ", from the case" * (name in inputs.from_case)
            self.plan.editors[name].setPlaceholderText(
                "Not known" if value is None else f"{value:.3g}{origin}"
            )
        self._used_history = inputs.scenario.family_history
        origin = " (from the pedigree)" * ("family_history" in inputs.from_case)
        self._history_words.setText(
            history_words(self._used_history) + origin if self._used_history else "No family history is used."
        )

    def _take_preset(self) -> None:
        if self.preset.value():
            self._set_disease(presets(self._host.library)[self.preset.value()])
            # A history and a score belong to one disease.
            self.score.set_value(None)
            for name in ("mother_percentile", "father_percentile"):
                self.plan.editors[name].clear()
            self._use_history(None)

    def _save_preset(self) -> None:
        try:
            disease = self._disease()
            self._host.library.put(
                PRESETS, disease.name, disease.model_dump_json().encode(), disease.model_dump()
            )
        except InputError as error:
            self._host.tell(str(error), "bad")
            return
        self._set_disease(disease)
        self._host.reload()
        self._host.tell(f"Saved the preset “{disease.name}” in this project.")

    def _edit_history(self) -> None:
        case = self._host.case
        pedigree = pedigree_history(case, self._base) if case else ""
        HistoryDialog(self, self._history or self._used_history, pedigree, self._use_history).open()

    def _use_history(self, history: str | None) -> None:
        self._history = history
        self.changed.emit()
