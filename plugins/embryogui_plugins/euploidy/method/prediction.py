"""Each embryo's chance, with what was missing or outside the model's data."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import isnan, prod

from embryogui.statistics import Z95, Floats, expit
from embryogui.values import Value
from embryogui_plugins.euploidy.method.model import Model


class Prediction(Value):
    """``measured`` is a tested embryo's ploidy, which replaces the prediction. So does one that is ``awaited``."""

    p: float | None = None
    interval: tuple[float, float] | None = None
    rank: int | None = None
    tied: bool = False
    remarks: tuple[str, ...] = ()
    measured: str = ""
    awaited: bool = False


def predict(model: Model, values: Mapping[str, Floats], rows: int) -> list[Prediction]:
    """Nothing is filled in: an embryo that lacks a value gets no prediction."""
    remarks: list[list[str]] = [[] for _ in range(rows)]
    for variable in model.variables:
        covered = f"{variable.words(variable.low)} to {variable.words(variable.high)}"
        column = values[variable.key].tolist() if variable.key in values else [float("nan")] * rows
        for found, value in zip(remarks, column, strict=True):
            if isnan(value):
                found.append(f"{variable.label} is missing")
            elif not variable.low <= value <= variable.high:
                found.append(
                    f"{variable.label} {variable.words(value)} is outside the model's data ({covered})"
                )
    logit, error = model.logits(values, rows)
    chances = zip(
        *(expit(logit + z * error if z else logit).tolist() for z in (0, -Z95, Z95)), remarks, strict=True
    )
    return [
        Prediction(
            p=None if isnan(p) else p, interval=None if isnan(low) else (low, high), remarks=tuple(found)
        )
        for p, low, high, found in chances
    ]


def ranked(predictions: Sequence[Prediction]) -> list[Prediction]:
    """Chances that print alike, to a whole percent, share a rank."""
    shown = [None if each.p is None else round(100 * each.p) for each in predictions]
    known = [value for value in shown if value is not None]
    return [
        each
        if value is None
        else each.replace(rank=1 + sum(v > value for v in known), tied=known.count(value) > 1)
        for each, value in zip(predictions, shown, strict=True)
    ]


def at_least_one(predictions: Sequence[Prediction]) -> float | None:
    """Taking the embryos as independent. A tested one counts as what it is."""
    chances = [float(e.measured == "euploid") if e.measured else e.p for e in predictions]
    known = [chance for chance in chances if chance is not None]
    return 1 - prod(1 - chance for chance in known) if known else None
