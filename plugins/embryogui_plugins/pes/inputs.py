"""Filling the calculator's inputs from a case."""

from __future__ import annotations

from collections.abc import Mapping
from statistics import NormalDist
from typing import Annotated

from embryogui.analysis.contract import CaseView
from embryogui.case import AbsoluteRisk, Case
from embryogui.case.findings import (
    CarrierFinding,
    PloidyFinding,
    ScoreFinding,
    not_affected,
    worst_by_subject,
)
from embryogui.errors import NotReady
from embryogui.risk import (
    SIDES,
    disease_of,
    gene_of,
    health_in,
    is_of,
    liability_r2,
    may_be_told,
    stated_for,
    within_consent,
)
from embryogui.values import ONLY_SHOWN, Value
from embryogui_plugins.pes.family import bearing_conditions, pedigree_history, without_carriers
from embryogui_plugins.pes.method.scenario import MAX_EMBRYOS, Scenario
from embryogui_plugins.pes.settings import NAME, Settings

# The paper's usual cycle, for use with no case.
USUAL_EMBRYOS = 5
# The consent classes of what a calculation can take from a case. Every figure would give them away.
CONSENT_CLASSES = ("ploidy", "relatives")


class ScoredEmbryo(Value):
    """``place`` is its place in the case. ``risk`` is as its score's analysis published it."""

    name: Annotated[str, ONLY_SHOWN]
    id: Annotated[str, ONLY_SHOWN] = ""
    place: Annotated[int, ONLY_SHOWN] = 0
    z: float | None
    z_sd: float
    risk: AbsoluteRisk = AbsoluteRisk()


class Inputs(Value):
    """``from_case`` names the scenario's fields that the case supplied, and ``left_out`` the consent classes whose
    facts were not used. ``embryos`` are in the order of their scores, which no other edit changes.

    ``per_sd`` is the score's odds ratio, where r² comes from that, and ``own_ancestry`` says that it was measured in
    the family's. ``genes`` bear on the disease, and the calculation is for an embryo without their variants.
    """

    settings: Settings
    scenario: Scenario
    from_case: Annotated[tuple[str, ...], ONLY_SHOWN] = ()
    left_out: Annotated[tuple[str, ...], ONLY_SHOWN] = ()
    score: str = ""
    per_sd: float | None = None
    own_ancestry: bool = False
    genes: Annotated[tuple[str, ...], ONLY_SHOWN] = ()
    embryos: tuple[ScoredEmbryo, ...] = ()


def transferable(view: CaseView) -> int:
    """Stored embryos that no test has spoken against or left unresolved, as far as the couple may be told."""
    case = view.case
    if "carrier" in view.awaited or (case.consent.ploidy and "ploidy" in view.awaited):
        raise NotReady(
            "The embryos' results are out of date or not made yet, so it is not known how many can be "
            "transferred. Run the analyses, or type a number of embryos."
        )
    out = {
        f.subject for f in worst_by_subject(view.found(CarrierFinding)).values() if not not_affected(f.status)
    }
    if case.consent.ploidy:
        calls = worst_by_subject(view.found(PloidyFinding)).values()
        out |= {f.subject for f in calls if f.status in ("aneuploid", "no_result")}
    return sum(embryo.fate == "stored" and embryo.id not in out for embryo in case.embryos)


def _z_of(finding: ScoreFinding) -> float | None:
    return None if finding.stopped or finding.percentile is None else finding.z


def _scores(settings: Settings, view: CaseView) -> tuple[str, dict[str, ScoreFinding]]:
    """The score to use, and its findings by subject. Of two for one subject, none or else the higher counts."""
    if settings.score != "" and "score" in view.awaited:
        raise NotReady("The polygenic scores are out of date. Run them again, or choose to use no score.")
    findings, disease = view.found(ScoreFinding), settings.disease.name
    fitting = [finding for finding in findings if is_of(finding.trait, disease)]
    score = next((finding.score for finding in fitting), "") if settings.score is None else settings.score
    if any(finding.score == score and finding not in fitting for finding in findings):
        raise NotReady(f"The score {score} is not a score for {disease}. Choose another, or none.")
    worst_last = sorted(fitting, key=lambda finding: (_z_of(finding) is None, _z_of(finding) or 0))
    return score, {finding.subject: finding for finding in worst_last if finding.score == score}


def _supplied(settings: Settings, view: CaseView, scores: Mapping[str, ScoreFinding]) -> dict[str, object]:
    """The scenario's fields that the case can fill."""
    case, supplied = view.case.with_settings(NAME, settings), dict[str, object]()
    for parent in SIDES:
        found = scores.get(getattr(case, parent))
        if found and may_be_told(case, found.subject) and (z := _z_of(found)) is not None:
            supplied[f"{parent}_percentile"] = min(max(100 * NormalDist().cdf(z), 0.001), 99.999)
    if case.embryos and settings.embryos is None:
        supplied["embryos"] = min(transferable(view), MAX_EMBRYOS)
    wanted = settings.disease.h2 and settings.family_history is None
    if wanted and (history := pedigree_history(case, settings.disease)):
        supplied["family_history"] = history
    return supplied


def _typed(settings: Settings, case: Case | None) -> dict[str, object]:
    """The scenario's fields that the user filled, as far as they may be used."""
    typed = {name: value for name, value in vars(settings).items() if name in Scenario.model_fields}
    if case:
        if settings.family_history:
            allowed = within_consent(settings.family_history, case)
            typed["family_history"] = without_carriers(allowed, case, settings.disease)
        for parent in SIDES:
            if not may_be_told(case, getattr(case, parent)):
                del typed[f"{parent}_percentile"]
    return {name: value for name, value in typed.items() if value is not None}


def _embryos(settings: Settings, view: CaseView, scores: Mapping[str, ScoreFinding]) -> list[ScoredEmbryo]:
    """The published risks follow what is saved, and must not stand beside another history or heritability."""

    def footing(case: Case) -> object:
        name = settings.disease.name
        disease, stated = disease_of(name, case, view.library), stated_for(case, name)
        typed = stated.family_history if stated else None
        if disease is None:
            return None
        return disease.model_dump(exclude={"name", "r2", "source"}), typed, health_in(case, name, disease.sex)

    saved = footing(view.case) == footing(view.case.with_settings(NAME, settings))
    waiting = AbsoluteRisk(reason="Save this calculation to the case, and the risk will follow it.")
    scored = [
        ScoredEmbryo(
            name=embryo.name,
            id=embryo.id,
            place=place,
            z=_z_of(found),
            z_sd=found.z_sd,
            risk=found.risk if saved else waiting,
        )
        for place, embryo in enumerate(view.case.embryos)
        if (found := scores.get(embryo.id))
    ]
    return sorted(scored, key=lambda embryo: (embryo.z is None, embryo.z or 0, embryo.z_sd))


def _effect(scores: Mapping[str, ScoreFinding], case: Case) -> ScoreFinding | None:
    """A finding with the score's odds ratio in this family: an embryo's or, before there are any, a parent's."""
    embryos = [found for who, found in scores.items() if case.is_embryo(who)]
    parents = [scores[who] for who in (case.mother, case.father) if who in scores]
    return next((found for found in embryos or parents if found.per_sd), None)


def _r2(settings: Settings, effect: ScoreFinding | None) -> float:
    disease = settings.disease
    if effect is None or effect.per_sd is None:
        return disease.r2 * settings.accuracy
    if effect.per_sd < 1:
        raise NotReady(f"A higher score on {effect.score} lowers the risk, so the lowest cannot be chosen.")
    r2 = liability_r2(effect.per_sd, disease.prevalence)
    if disease.h2 is not None and r2 > disease.h2:
        raise NotReady(
            f"The odds ratio of {effect.score} gives an r² of {r2:.2g}, which is above the heritability."
        )
    return r2 * (settings.within_family if effect.own_ancestry else settings.accuracy)


def gather(settings: Settings, view: CaseView | None) -> Inputs:
    disease, case = settings.disease, view.case if view else None
    score, scores = _scores(settings, view) if view else ("", {})
    supplied = _supplied(settings, view, scores) if view else {}
    typed = _typed(settings, case)
    values = {"embryos": USUAL_EMBRYOS} | supplied | typed
    if not values["embryos"]:
        raise NotReady("No embryo of this case can be transferred. Type a number of embryos to explore.")
    if values.get("family_history") and disease.h2 is None:
        raise NotReady("A family history needs the disease's heritability.")
    effect = _effect(scores, case) if case else None
    described = {"prevalence": disease.prevalence, "h2": disease.h2, "r2": _r2(settings, effect)}
    inputs = Inputs(settings=settings, scenario=Scenario.model_validate(values | described))
    if view is None:
        return inputs
    return inputs.replace(
        from_case=[name for name in supplied if name not in typed],
        left_out=[name for name in CONSENT_CLASSES if not view.case.consent.allows(name)],
        score=score,
        per_sd=effect.per_sd if effect else None,
        own_ancestry=bool(effect and effect.own_ancestry),
        genes=sorted({gene_of(each, view.case) for each in bearing_conditions(view.case, disease)}),
        embryos=_embryos(settings, view, scores),
    )
