"""Filling the calculator's inputs from a case."""

from __future__ import annotations

from statistics import NormalDist

from embryogui.analysis.contract import CaseView
from embryogui.case import Case, Person
from embryogui.case.findings import CarrierFinding, PloidyFinding, ScoreFinding, not_affected
from embryogui.errors import NotReady
from embryogui.tables import key
from embryogui.values import Value
from embryogui_plugins.pes.method.scenario import MAX_EMBRYOS, MAX_RELATIVES, SIDES, Scenario, history_text
from embryogui_plugins.pes.settings import Disease, Settings

# The paper's usual cycle, for use with no case.
USUAL_EMBRYOS = 5


class ScoredEmbryo(Value):
    name: str
    z: float | None
    z_sd: float


class Inputs(Value):
    """``from_case`` names the scenario's fields that the case supplied."""

    settings: Settings
    scenario: Scenario
    from_case: tuple[str, ...] = ()
    score: str = ""
    embryos: tuple[ScoredEmbryo, ...] = ()


def transferable(view: CaseView) -> int:
    """Stored embryos that no test has spoken against or left unresolved."""
    out = {f.subject for f in view.found(CarrierFinding) if not not_affected(f.status)}
    out |= {f.subject for f in view.found(PloidyFinding) if f.status in ("aneuploid", "no_result")}
    return sum(embryo.fate == "stored" and embryo.id not in out for embryo in view.case.embryos)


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


def gather(settings: Settings, view: CaseView | None) -> Inputs:
    disease, supplied, scored, score = settings.disease, dict[str, object](), [], ""
    if view:
        case, findings = view.case, view.found(ScoreFinding)
        matching = (finding.score for finding in findings if _names_it(finding.trait, disease))
        score = next(matching, "") if settings.score is None else settings.score
        own = {finding.subject: finding for finding in findings if finding.score == score}
        for parent in SIDES:
            if (
                (found := own.get(getattr(case, parent)))
                and found.z is not None
                and found.percentile is not None
            ):
                supplied[f"{parent}_percentile"] = min(max(100 * NormalDist().cdf(found.z), 0.001), 99.999)
        scored = [
            ScoredEmbryo(name=embryo.name, z=None if found.percentile is None else found.z, z_sd=found.z_sd)
            for embryo in case.embryos
            if (found := own.get(embryo.id))
        ]
        if case.embryos:
            supplied["embryos"] = min(transferable(view), MAX_EMBRYOS)
        if disease.h2 and pedigree_applies(case, disease) and (history := pedigree_history(case, disease)):
            supplied["family_history"] = history
    typed = {
        name: value
        for name, value in vars(settings).items()
        if name in Scenario.model_fields and value is not None
    }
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
        score=score,
        embryos=tuple(scored),
    )
