"""The calculator's inputs."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSpinBox, QWidget

from embryogui.case.findings import ScoreFinding
from embryogui.errors import InputError
from embryogui.risk import (
    MAX_RELATIVES,
    PRESETS,
    RELATIVES,
    Disease,
    history_text,
    is_of,
    parse_history,
    presets,
)
from embryogui.shell.forms import Choice, ValueForm, form_rows
from embryogui.shell.host import Host
from embryogui.shell.widgets import Dialog, Fold, boxed, button, column, label, row, turn_off
from embryogui_plugins.pes.family import pedigree_history
from embryogui_plugins.pes.inputs import Inputs
from embryogui_plugins.pes.report import history_words
from embryogui_plugins.pes.settings import NAME, Settings, ancestries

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
        turn_off(
            copy,
            ""
            if pedigree
            else "The pedigree gives no close relative who is affected, or old enough to tell.",
        )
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
        self.ancestry = Choice({name: f"{name} (r² × {f:g})" for name, f in ancestries()["factors"].items()})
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
        """List the project's presets."""
        self.preset.set_choices({None: "Edited"} | {name: name for name in presets(self._host.library)})
        turn_off(self._keep, self._host.locked)

    def _offer_scores(self, disease: Disease, chosen: str | None) -> None:
        """A score serves only its own disease. One that was chosen stays listed, so that it is not dropped unseen."""
        view = self._host.view
        found = view.found(ScoreFinding) if view else ()
        scores = {each.score: each.score for each in found if is_of(each.trait, disease.name)}
        if chosen:
            scores.setdefault(chosen, f"{chosen} (not at hand)")
        self.score.set_choices({None: "The first for this disease", "": "None", **scores})
        self.score.set_value(chosen)
        awaited = view is not None and "score" in view.awaited
        turn_off(self.score, "" if scores or awaited else "The case has no score for this disease.")

    def set_settings(self, settings: Settings) -> None:
        self.plan.reset(settings)
        self._set_disease(settings.disease)
        self.ancestry.set_value(settings.ancestry)
        self._offer_scores(settings.disease, settings.score)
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
        self._offer_scores(disease, self.score.value())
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
        from_score = (
            f"r² is {inputs.scenario.r2:.3g}, from the odds ratio of {inputs.score}." if inputs.per_sd else ""
        )
        turn_off(self.disease.editors["r2"], from_score)
        turn_off(
            self.ancestry,
            "The score's odds ratio is that of the parents' ancestry." if inputs.own_ancestry else "",
        )
        self._source.setText(f"{from_score} {inputs.settings.disease.source}".strip())
        self._used_history = inputs.scenario.family_history
        origin = " (from the pedigree)" * ("family_history" in inputs.from_case)
        self._history_words.setText(
            history_words(self._used_history) + origin
            if self._used_history
            else "The gain uses no family history."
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
        pedigree = ""
        if case := self._host.case:
            # To copy it is to say that its "affected" means this disease.
            case = case.replace(conditions=()).with_settings(NAME, Settings(disease=self._base))
            pedigree = pedigree_history(case, self._base)
        HistoryDialog(self, self._history or self._used_history, pedigree, self._use_history).open()

    def _use_history(self, history: str | None) -> None:
        self._history = history
        self.changed.emit()
