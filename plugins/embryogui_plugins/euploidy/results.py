"""What the prediction stores."""

from __future__ import annotations

from embryogui.values import Value
from embryogui_plugins.euploidy.method.prediction import Prediction


class Result(Value):
    predictions: dict[str, Prediction]
