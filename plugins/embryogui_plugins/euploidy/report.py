"""A case's ranked embryos and their nomogram."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from embryogui.report.blocks import Block, Cell, Facts, Figure, Heading, Paragraph, Table
from embryogui_plugins.euploidy.method.ages import is_age, rising_ages
from embryogui_plugins.euploidy.method.model import Model
from embryogui_plugins.euploidy.method.nomogram import Nomogram
from embryogui_plugins.euploidy.method.prediction import Prediction, at_least_one

if TYPE_CHECKING:
    from embryogui_plugins.euploidy.entries import Entry
    from embryogui_plugins.euploidy.inputs import Inputs
    from embryogui_plugins.euploidy.results import Result

FIGURES = "embryogui_plugins.euploidy.figures"
CAUTION = "This is a prediction. It is no genetic test, no chance of a live birth, and no ground to discard an embryo."
FAILED = "The chromosome test gave no result"


def chance_words(p: float) -> str:
    return "<1%" if p < 0.005 else ">99%" if p > 0.995 else f"{p:.0%}"


def cells(prediction: Prediction) -> list[str]:
    """Its chance, interval and rank."""
    if prediction.measured:
        # The call is not repeated, as only the overview knows whether it stands.
        return ["See its PGT-A", "", ""]
    if prediction.awaited:
        return ["Result pending", "", ""]
    if prediction.p is None:
        return ["No prediction", "", ""]
    interval = " to ".join(map(chance_words, prediction.interval)) if prediction.interval else "Not known"
    return [chance_words(prediction.p), interval, f"{prediction.rank or ''}" + " (tied)" * prediction.tied]


def cycle_words(predictions: Sequence[Prediction]) -> str:
    if any(each.awaited for each in predictions):
        return "This cycle's chromosome results are out of date or not made yet. Run the analyses first."
    if any(each.measured == "euploid" for each in predictions):
        return "An embryo of this cycle was called euploid: see its chromosome result, and any doubt of it."
    predicted = sum(each.p is not None for each in predictions)
    if not predicted or (chance := at_least_one(predictions)) is None:
        return "No embryo of this cycle has a prediction."
    left_out = sum(each.p is None and not each.measured for each in predictions)
    return (
        f"The chance that at least one embryo is euploid is about {chance_words(chance)}"
        + f", leaving out {left_out} with no prediction" * bool(left_out)
        + "."
        + " Siblings tend to be alike, so it may be lower." * (predicted > 1)
    )


def warning_about_age(model: Model) -> str:
    """For a model that has no age, or that was made elsewhere and rises with it."""
    if not any(is_age(variable.key) and variable.key != "male_age" for variable in model.variables):
        return (
            "This model takes no account of the egg provider's age, so it holds only at the ages of its data."
        )
    if rising := [variable.label.lower() for variable in rising_ages(model)]:
        return f"In this model the chance rises with the {' and the '.join(rising)} somewhere. Train or check it again."
    return ""


def about(model: Model) -> Iterator[Block]:
    if warning := warning_about_age(model):
        yield Paragraph(text=warning, tone="caution")
    facts = {"Model": model.title, "Outcome": model.outcome, "Source": model.source, "Trained on": model.size}
    yield Facts(items=[*facts.items(), ("Limits", model.limits or "None stated")])


def without_a_rule(model: Model) -> str:
    idle = ", ".join(variable.label for variable in Nomogram(model).idle)
    return f"Not drawn, as adding no points: {idle}." if idle else ""


def nomogram(model: Model, values: Mapping[str, float] | None = None, marked: str = "") -> Iterator[Block]:
    if not (rules := Nomogram(model).rules):
        yield Paragraph(text="This model gives every embryo the same chance, so it has no nomogram.")
        return
    sentences = (
        "Read each value's points on the top rule, add them up, and read the chance under the total.",
        f"The marks are those of {marked}." if marked else "",
        without_a_rule(model),
    )
    yield Figure(
        draw=f"{FIGURES}:draw_nomogram",
        data={"model": model.replace(study=None), "values": values or {}},
        height=min(34 * (len(rules) + 3) + 20, 880),
        caption=" ".join(filter(None, sentences)),
    )


def _remarks(embryo: Entry, found: Prediction) -> str:
    remarks = [*embryo.problems.values(), *found.remarks]
    return "; ".join([FAILED, *remarks] if embryo.failed else remarks)


def section(inputs: Inputs, result: Result) -> list[Block]:
    blocks: list[Block] = [Paragraph(text=CAUTION, tone="caution")]

    def order(embryo_id: str) -> tuple[int, float]:
        found = result.predictions[embryo_id]
        return {"euploid": 0, "": 1}.get(found.measured, 2), -(found.p or 0)

    embryos = sorted(inputs.embryos, key=lambda embryo: order(embryo.id))
    for cycle, name in inputs.cycles.items():
        own = [(embryo, result.predictions[embryo.id]) for embryo in embryos if embryo.cycle == cycle]
        rows: list[list[str | Cell]] = [
            [embryo.name, embryo.grade, *cells(found), _remarks(embryo, found)] for embryo, found in own
        ]
        age = own[0][0].values.get("female_age")
        blocks += [
            Heading(text=name + (f": eggs retrieved at age {age:g}" if age else "")),
            Paragraph(text=cycle_words([found for _, found in own])),
            Table(
                columns=["Embryo", "Grade", "Chance of being euploid", "95% interval", "Rank", "Remarks"],
                rows=rows,
            ),
        ]
    best = next((embryo for embryo in embryos if result.predictions[embryo.id].p is not None), None)
    marked = nomogram(inputs.model, best.values, best.name) if best else nomogram(inputs.model)
    return [*blocks, Heading(text="Nomogram"), *marked, Heading(text="The model"), *about(inputs.model)]
