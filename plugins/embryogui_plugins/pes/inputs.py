"""Filling the calculator's inputs from a case."""

from __future__ import annotations

from collections.abc import Mapping
from statistics import NormalDist
from typing import Annotated

from embryogui.analysis.contract import CaseView
from embryogui.case import Case, Person
from embryogui.case.findings import (
    CarrierFinding,
    PloidyFinding,
    ScoreFinding,
    not_affected,
    worst_by_subject,
)
from embryogui.errors import NotReady
from embryogui.tables import key
from embryogui.values import ONLY_SHOWN, Value
from embryogui_plugins.pes.method.scenario import (
    MAX_EMBRYOS,
    MAX_RELATIVES,
    SIDES,
    Scenario,
    history_text,
    parse_history,
)
from embryogui_plugins.pes.settings import Disease, Settings

# The paper's usual cycle, for use with no case.
USUAL_EMBRYOS = 5
# The consent classes of what a calculation can take from a case. Every figure would give them away.
CONSENT_CLASSES = ("ploidy", "relatives")


class ScoredEmbryo(Value):
    """``place`` is its place in the case."""

    name: Annotated[str, ONLY_SHOWN]
    place: Annotated[int, ONLY_SHOWN] = 0
    z: float | None
    z_sd: float


class Inputs(Value):
    """``from_case`` names the scenario's fields that the case supplied, and ``left_out`` the consent classes whose
    facts were not used. ``embryos`` are in the order of their scores, which no other edit changes."""

    settings: Settings
    scenario: Scenario
    from_case: Annotated[tuple[str, ...], ONLY_SHOWN] = ()
    left_out: Annotated[tuple[str, ...], ONLY_SHOWN] = ()
    score: str = ""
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


def _names_it(text: str, disease: Disease) -> bool:
    return bool(key(disease.name)) and key(disease.name.partition("(")[0]) in key(text)


def pedigree_history(case: Case, disease: Disease) -> str:
    """Someone who cannot have the disease, or is of unknown status, says nothing. Identical twins count once."""

    def letters(*people: Person) -> str:
        distinct = {(p.twins if p.identical and p.twins is not None else p.id): p for p in people}.values()
        known = [p for p in distinct if p.affected is not None and p.pregnancy == "born"]
        return "".join("AU"[not p.affected] for p in known if disease.sex in ("any", p.sex))[:MAX_RELATIVES]

    history = {"sibling": letters(*case.children)}
    for role, side in SIDES.items():
        parent = case.family.person(getattr(case, role))
        history[role] = letters(parent)
        for link in ("mother", "father"):
            if grandparent := getattr(parent, link):
                history[f"{side}_grand{link}"] = letters(case.family.person(grandparent))
        if parent.father and parent.mother:
            full = [p for p in case.family.people if (p.father, p.mother) == (parent.father, parent.mother)]
            twin = parent.twins if parent.identical else None
            others = [
                p
                for p in full
                if p.id != parent.id and not (p.identical and twin is not None and p.twins == twin)
            ]
            history[f"{side}_aunt_or_uncle"] = letters(*others)
    return history_text(history)


def pedigree_applies(case: Case, disease: Disease) -> bool:
    """In a PGT-M case, “affected” in the pedigree means the family's own condition, not any disease."""
    return not case.conditions or any(_names_it(condition.name, disease) for condition in case.conditions)


def _may_be_told(case: Case) -> list[str]:
    """Which of the mother and the father: a donor counts as a relative."""
    couple = (case.patient, case.partner)
    return [parent for parent in SIDES if case.consent.relatives or getattr(case, parent) in couple]


def _within_consent(history: str, case: Case) -> str:
    if case.consent.relatives:
        return history
    parents = _may_be_told(case)
    return history_text({who: letters for who, letters in parse_history(history).items() if who in parents})


def _z_of(finding: ScoreFinding) -> float | None:
    return None if finding.stopped or finding.percentile is None else finding.z


def _scores(settings: Settings, view: CaseView) -> tuple[str, dict[str, ScoreFinding]]:
    """The score to use, and its findings by subject. Of two for one subject, none or else the higher counts."""
    if settings.score != "" and "score" in view.awaited:
        raise NotReady("The polygenic scores are out of date. Run them again, or choose to use no score.")
    findings = view.found(ScoreFinding)
    matching = (finding.score for finding in findings if _names_it(finding.trait, settings.disease))
    score = next(matching, "") if settings.score is None else settings.score
    worst_last = sorted(findings, key=lambda finding: (_z_of(finding) is None, _z_of(finding) or 0))
    return score, {finding.subject: finding for finding in worst_last if finding.score == score}


def _supplied(settings: Settings, view: CaseView, scores: Mapping[str, ScoreFinding]) -> dict[str, object]:
    """The scenario's fields that the case can fill."""
    case, disease, supplied = view.case, settings.disease, dict[str, object]()
    for parent in _may_be_told(case):
        found = scores.get(getattr(case, parent))
        if found and (z := _z_of(found)) is not None:
            supplied[f"{parent}_percentile"] = min(max(100 * NormalDist().cdf(z), 0.001), 99.999)
    if case.embryos and settings.embryos is None:
        supplied["embryos"] = min(transferable(view), MAX_EMBRYOS)
    history = _within_consent(pedigree_history(case, disease), case)
    if history and disease.h2 and pedigree_applies(case, disease):
        supplied["family_history"] = history
    return supplied


def gather(settings: Settings, view: CaseView | None) -> Inputs:
    disease, supplied, scored, score = settings.disease, dict[str, object](), [], ""
    left_out: tuple[str, ...] = ()
    typed = {
        name: value
        for name, value in vars(settings).items()
        if name in Scenario.model_fields and value is not None
    }
    if view:
        case = view.case
        score, scores = _scores(settings, view)
        supplied = _supplied(settings, view, scores)
        scored = [
            ScoredEmbryo(name=embryo.name, place=place, z=_z_of(found), z_sd=found.z_sd)
            for place, embryo in enumerate(case.embryos)
            if (found := scores.get(embryo.id))
        ]
        left_out = tuple(name for name in CONSENT_CLASSES if not case.consent.allows(name))
        if "family_history" in typed:
            typed["family_history"] = _within_consent(typed["family_history"], case)
        for donor in SIDES.keys() - _may_be_told(case):
            typed.pop(f"{donor}_percentile", None)
    values = {"embryos": USUAL_EMBRYOS} | supplied | typed
    if not values["embryos"]:
        raise NotReady("No embryo of this case can be transferred. Type a number of embryos to explore.")
    if values.get("family_history") and disease.h2 is None:
        raise NotReady("A family history needs the disease's heritability.")
    described = {"prevalence": disease.prevalence, "h2": disease.h2, "r2": disease.r2 * settings.accuracy}
    return Inputs(
        settings=settings,
        scenario=Scenario.model_validate(values | described),
        from_case=tuple(name for name in supplied if name not in typed),
        left_out=left_out,
        score=score,
        embryos=tuple(sorted(scored, key=lambda embryo: (embryo.z is None, embryo.z or 0, embryo.z_sd))),
    )
