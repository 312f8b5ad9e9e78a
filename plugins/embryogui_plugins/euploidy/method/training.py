"""Training a model on a cohort, or recalibrating one to it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from embryogui.errors import InputError
from embryogui.progress import Progress
from embryogui.statistics import Floats, auc, clustered_covariance
from embryogui_plugins.euploidy.files.columns import RARE
from embryogui_plugins.euploidy.method.cohort import Cohort
from embryogui_plugins.euploidy.method.measures import net_benefit, within_cycles
from embryogui_plugins.euploidy.method.model import MAX_TERMS, Model, Term, Variable
from embryogui_plugins.euploidy.method.predictors import GRADES
from embryogui_plugins.euploidy.method.procedure import Outcome, Procedure
from embryogui_plugins.euploidy.method.study import Study
from embryogui_plugins.euploidy.method.validation import bootstrap, compare, cross_validate

FEWEST_EVENTS, FEWEST_PATIENTS = 10, 8
# Below this many of the rarer outcome, a new model seldom beats a recalibrated one.
SMALL_CLINIC = 100
AGE_KNOT = 35.0
_MOST_MISSING = 0.25
_GIVEAWAY_AUC = 0.93
_LIMITS = "It has been validated only on this laboratory's own patients."


@dataclass(frozen=True)
class Plan:
    """``select``: screen the candidates, or fit them all. ``thorough``: add the bootstrap and the paper's tables.

    The effect of ``age`` is one line, or bends at 35, or starts only above 35.
    """

    name: str
    select: bool = True
    age: Literal["straight", "bent", "above"] = "bent"
    thorough: bool = True
    seed: int = 1


def events(euploid: Floats) -> int:
    return int(min(euploid.sum(), (1 - euploid).sum()))


def _require_enough(euploid: Floats, patients: int, terms: int = 0) -> None:
    if events(euploid) < max(FEWEST_EVENTS, 2 * terms) or patients < FEWEST_PATIENTS:
        raise InputError(
            f"There are too few embryos: {euploid.sum():.0f} euploid and {(1 - euploid).sum():.0f} not, of "
            f"{patients} patients. This needs at least {max(FEWEST_EVENTS, 2 * terms)} of each, of "
            f"{FEWEST_PATIENTS} patients. Use fewer predictors, or keep the default model for now."
        )


def _usable(cohort: Cohort, plan: Plan, notes: list[str]) -> Iterator[Variable]:
    for variable in cohort.candidates:
        values = cohort.values[variable.key]
        missing, (codes, counts) = (
            np.isnan(values).mean(),
            np.unique(values[~np.isnan(values)], return_counts=True),
        )
        problem = ""
        if len(codes) < 2:
            problem = "it has the same value for every embryo, or none"
        elif plan.select and missing > _MOST_MISSING:
            problem = f"it is missing for {missing:.0%} of the embryos"
        elif (
            plan.select
            and not variable.standard
            and abs(auc(values, cohort.euploid) - 0.5) > _GIVEAWAY_AUC - 0.5
        ):
            problem = "it all but gives the outcome away, as something known only after testing would"
        if problem and not plan.select:
            raise InputError(f"“{variable.label}” cannot be a predictor: {problem}.")
        if problem:
            notes.append(f"“{variable.label}” was left out: {problem}.")
            continue
        rare = [variable.words(code) for code, count in zip(codes, counts, strict=True) if count < RARE]
        if variable.levels and rare:
            notes.append(
                f"{variable.label} {' and '.join(rare)}: under {RARE} embryos, so the effect rests on the other grades."
            )
        if merged := [word for word, code in variable.levels.items() if code == 0][1:]:
            notes.append(
                f"{variable.label}: the rare values {', '.join(merged[:8])} were counted with the commonest."
            )
        yield variable.replace(low=float(codes[0]), high=float(codes[-1]))


def _terms(cohort: Cohort, variable: Variable, plan: Plan) -> list[Term]:
    name, values = cohort.names.get(variable.key, variable.key), cohort.values[variable.key]
    if variable.levels and not variable.standard and variable.levels != GRADES and variable.high > 1:
        return [
            Term(name=f"{name}={w}", variable=variable.key, level=code)
            for w, code in variable.levels.items()
            if code
        ]
    terms = [Term(name=name, variable=variable.key)]
    if (
        plan.age != "straight"
        and variable.key == "female_age"
        and min(np.sum(values < AGE_KNOT), np.sum(values > AGE_KNOT)) >= 3 * RARE
    ):
        terms.append(Term(name=f"{name}>{AGE_KNOT:g}", variable=variable.key, knot=AGE_KNOT))
    return terms[-1:] if plan.age == "above" else terms


def _require_independent(procedure: Procedure) -> None:
    x = procedure.x[procedure.known.all(1)]
    sizes, directions = np.linalg.eigh(x.T @ x / len(x))
    if sizes[0] < 1e-10:
        names = [
            term.name
            for term, part in zip(procedure.terms, directions[1:, 0], strict=True)
            if abs(part) > 1e-4
        ]
        raise InputError(f"These predictors say the same thing: {', '.join(names)}. Leave one of them out.")


def _estimates(procedure: Procedure, full: Outcome) -> tuple[Floats, Floats]:
    """Coefficients and their clustered covariance, in the variables' own units."""
    rows, back = ~np.isnan(full.logits), procedure.unscaling(full.columns)
    x = procedure.x[rows][:, full.columns]
    covariance = clustered_covariance(
        full.fit, x, procedure.y[rows], procedure.offset[rows], procedure.patients[rows]
    )
    return back @ full.fit.beta, back @ covariance @ back.T


def _study(
    cohort: Cohort,
    procedure: Procedure,
    full: Outcome,
    current: Model | None,
    plan: Plan,
    notes: list[str],
    progress: Progress,
) -> tuple[Study, str]:
    """The validation, and the size of the data in words."""
    y, rows = cohort.euploid, ~np.isnan(full.logits)
    patients = len(np.unique(cohort.patients[rows]))
    _require_enough(y[rows], patients, len(full.columns) - 1)
    if not rows.all():
        notes.append(
            f"{np.sum(~rows):,} embryos lack a value that the model uses, and were left out. None was filled in."
        )
    if full.fit.firth:
        notes.append(
            "A predictor separates the outcomes: all embryos with some value are euploid, or none is. Firth's method "
            "keeps its effect finite, but that effect is very uncertain."
        )
    validated, repeats, ranks = cross_validate(procedure, plan.seed, progress.part(0, 0.1))
    ranking = [found for each in repeats if (found := within_cycles(each, y, cohort.cycles)) is not None]
    held_out = repeats.mean(0)
    study = Study(
        notes=notes,
        apparent_auc=auc(full.logits, y),
        validated_auc=validated,
        within_cycle=float(np.mean(ranking)) if ranking else None,
        calibration=bootstrap(procedure, full, plan.seed, progress.part(0.1, 1)) if plan.thorough else None,
        net_benefit=net_benefit(held_out, y),
        comparison=compare(procedure, held_out, ranks.mean(0), cohort.logits_of(current), current.title)
        if current
        else None,
    )
    return study, f"{rows.sum():,} embryos of {patients:,} patients, {y[rows].mean():.0%} of them euploid"


def train(cohort: Cohort, plan: Plan, current: Model | None, progress: Progress) -> Model:
    """The model is fitted to every patient; the split and the resamples judge the way in which it was made."""
    _require_enough(cohort.euploid, len(np.unique(cohort.patients)))
    notes = list(cohort.notes)
    variables = list(_usable(cohort, plan, notes))
    terms = [term for variable in variables for term in _terms(cohort, variable, plan)]
    if not 0 < len(terms) <= MAX_TERMS:
        limit = f"Training needs from 1 to {MAX_TERMS} terms"
        raise InputError(f"{limit}, and {cohort.source} gives {len(terms)}. {' '.join(notes)}".strip())
    procedure = Procedure(cohort, terms, plan.select)
    if not plan.select:
        complete = procedure.known.all(1)
        _require_enough(cohort.euploid[complete], len(np.unique(cohort.patients[complete])), len(terms))
        _require_independent(procedure)
    full = procedure.on_everyone()
    if not full.chosen:
        notes.append(
            "No predictor passed the screen, so this model gives every embryo the same chance. Do not use it."
        )
    if events(cohort.euploid) < max(SMALL_CLINIC, 10 * len(terms)):
        notes.append(
            f"{events(cohort.euploid)} embryos of the rarer outcome are few for {len(terms)} candidate terms: expect "
            "overfitting. Recalibrating the default model is usually safer at this size."
        )
    study, size = _study(cohort, procedure, full, current, plan, notes, progress.part(0, 0.7))
    if plan.thorough:
        from embryogui_plugins.euploidy.method.paper_steps import paper_steps

        study = study.replace(
            paper=paper_steps(cohort, variables, procedure, plan.seed, progress.part(0.7, 1))
        )
    beta, covariance = _estimates(procedure, full)
    return Model(
        name=plan.name,
        outcome=cohort.outcome,
        source=f"Trained on {cohort.source}, by the method of Liu et al. 2022.",
        size=size,
        limits=_LIMITS,
        variables=tuple(variable for variable in variables if variable.key in full.chosen),
        intercept=float(beta[0]),
        terms=tuple(
            terms[place - 1].replace(coefficient=float(b))
            for place, b in zip(full.columns[1:], beta[1:], strict=True)
        ),
        covariance=covariance.tolist(),
        study=study,
    )


def recalibrate(cohort: Cohort, plan: Plan, base: Model, current: Model, progress: Progress) -> Model:
    """Keep ``base``'s ranking and fit its level: logit = a + b logit_base, with b = 1 in a small cohort."""
    logits = cohort.logits_of(base)
    rows = ~np.isnan(logits)
    if not rows.any():
        needed = ", ".join(variable.label.lower() for variable in base.variables)
        raise InputError(f"No embryo has all that the model needs: {needed}.")
    _require_enough(cohort.euploid[rows], len(np.unique(cohort.patients[rows])))
    sloped = events(cohort.euploid[rows]) >= SMALL_CLINIC
    terms = [Term(name="slope", variable="")] * sloped
    procedure = Procedure(replace(cohort, values={"": logits}), terms, select=False, offset=logits)
    full = procedure.on_everyone()
    beta, covariance = _estimates(procedure, full)
    slope = 1 + float(beta[1]) if sloped else 1.0
    fitted = (
        f"a slope of {slope:.2f}" if sloped else "no change of slope, for which there are too few embryos"
    )
    notes = [
        *cohort.notes,
        f"The log odds get a shift of {beta[0]:+.2f} and {fitted}. Embryos keep their ranks.",
    ]
    if slope <= 0:
        raise InputError("The model ranks these embryos backwards. Check that the outcome means euploid.")
    study, size = _study(cohort, procedure, full, current, plan, notes, progress)
    change = np.column_stack([np.eye(len(base.terms) + 1)[0], base.coefficients])[:, : len(beta)]
    coefficients = base.coefficients + change @ beta
    spread = change @ covariance @ change.T + slope**2 * np.array(base.covariance or 0)
    return base.replace(
        name=plan.name,
        version=1,
        outcome=cohort.outcome,
        source=f"“{base.title}”, recalibrated on {cohort.source}. {base.source}",
        size=f"{size} (recalibration)",
        limits=_LIMITS,
        intercept=float(coefficients[0]),
        terms=[
            term.replace(coefficient=float(b)) for term, b in zip(base.terms, coefficients[1:], strict=True)
        ],
        covariance=spread.tolist() if base.covariance else None,
        study=study,
    )
