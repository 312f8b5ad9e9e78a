"""What the pedigree's analysis takes from a case."""

from __future__ import annotations

from embryogui.analysis.contract import CaseView, Document
from embryogui.values import Value
from embryogui_plugins.pedigree.chart import NAME, Chart, Settings

MODELS, FITS, COHORTS = "pedigree.models", "pedigree.fits", "pedigree.cohorts"


class Inputs(Value):
    """``wanted`` is the chosen model's name, and ``model`` is None if the project no longer has it."""

    chart: Chart
    wanted: str = ""
    model: Document | None = None

    @classmethod
    def of(cls, view: CaseView) -> Inputs:
        chart = Chart.of(view)
        wanted = view.case.settings_of(NAME, Settings).models.get(
            chart.condition.id if chart.condition else "", ""
        )
        models = view.library.documents(MODELS) if wanted else []
        return cls(
            chart=chart, wanted=wanted, model=next((each for each in models if each.key == wanted), None)
        )
