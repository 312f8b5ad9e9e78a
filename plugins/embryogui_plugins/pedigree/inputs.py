"""What the pedigree's analysis takes from a case."""

from __future__ import annotations

from typing import Annotated

from embryogui.analysis.contract import CaseView, Document
from embryogui.case import Condition, Family, Person
from embryogui.values import ONLY_SHOWN, Value
from embryogui_plugins.pedigree.chart import NAME, Chart, Settings

MODELS, FITS, COHORTS = "pedigree.models", "pedigree.fits", "pedigree.cohorts"


def is_autosomal_dominant(condition: Condition) -> bool:
    """One on X may have been entered as dominant, but a father passes it to no son."""
    return condition.inheritance == "AD" and condition.chrom != "X"


def _as_evidence(person: Person) -> Person:
    """Only what a chance can depend on. Sex and covariates count through a person's own history alone."""
    kept = ["id", "father", "mother", "carrier"]
    if person.identical:
        kept += ["twins", "identical"]
    if person.affected is not None:
        kept += ["affected", "age", "onset_age", "sex", "covariates"]
    return Person(**{field: getattr(person, field) for field in kept})


class Evidence(Value):
    """All that a model is applied to. ``family`` is empty where the model gives no chances for relatives.

    ``certain`` are the parents whose variant the case tests for.
    """

    autosomal_dominant: bool = True
    inherited: bool = True
    family: Family = Family()
    certain: tuple[str, ...] = ()

    @classmethod
    def of(cls, chart: Chart) -> Evidence:
        if chart.condition and not is_autosomal_dominant(chart.condition):
            return cls(autosomal_dominant=False)
        if chart.condition and not all(variant.in_every_cell for variant in chart.condition.variants):
            return cls(inherited=False)
        people = sorted(chart.family.people, key=lambda person: person.id)
        variants = chart.condition.variants if chart.condition else ()
        certain = sorted(chart.father if variant.parent == "father" else chart.mother for variant in variants)
        return cls(family=Family(people=tuple(map(_as_evidence, people))), certain=tuple(certain))


class Inputs(Value):
    """``wanted`` is the chosen model's name, and ``model`` is None if the project no longer has it.

    The ``chart`` is drawn afresh for each report, so only the model and its ``evidence`` can put a result out of date.
    """

    chart: Annotated[Chart, ONLY_SHOWN]
    wanted: str = ""
    model: Document | None = None
    evidence: Evidence = Evidence()

    @classmethod
    def of(cls, view: CaseView) -> Inputs:
        chart = Chart.of(view)
        wanted = view.case.settings_of(NAME, Settings).models.get(
            chart.condition.id if chart.condition else "", ""
        )
        models = view.library.documents(MODELS) if wanted else []
        if model := next((each for each in models if each.key == wanted), None):
            return cls(chart=chart, wanted=wanted, model=model, evidence=Evidence.of(chart))
        return cls(chart=chart, wanted=wanted)
