"""Training a model on a cohort, or recalibrating one to it."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np

from embryogui.errors import InputError
from embryogui.progress import Progress
from embryogui.statistics import Z95, Floats, auc, auc_and_error
from embryogui_plugins.euploidy.method.ages import Ageing
from embryogui_plugins.euploidy.method.candidates import AgeShape, terms_of, usable
from embryogui_plugins.euploidy.method.cohort import Cohort
from embryogui_plugins.euploidy.method.measures import net_benefit, within_cycles
from embryogui_plugins.euploidy.method.model import MAX_TERMS, Model, Term, default_model
from embryogui_plugins.euploidy.method.procedure import Outcome, Procedure
from embryogui_plugins.euploidy.method.study import Study
from embryogui_plugins.euploidy.method.validation import bootstrap, compare, cross_validate

FEWEST_EVENTS, FEWEST_PATIENTS = 10, 8
# Below this many of the rarer outcome, a new model seldom beats a recalibrated one.
SMALL_CLINIC = 100
_LIMITS = "It has been validated only on this laboratory's own patients."


@dataclass(frozen=True)
class Plan:
    """``select``: screen the candidates, or fit them all. ``thorough``: add the bootstrap and the paper's tables.

    The fit is shrunk towards ``base``. With none it is the plain fit.
    """

    name: str
    select: bool = True
    age: AgeShape = "bent"
    base: Model | None = field(default_factory=default_model)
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
    held_out, mean_rank = repeats.mean(0), ranks.mean(0)
    judged = ~np.isnan(mean_rank)
    margin = Z95 * auc_and_error(mean_rank[judged], y[judged], cohort.patients[judged])[1]
    study = Study(
        notes=notes,
        apparent_auc=auc(full.logits, y),
        validated_auc=validated,
        validated_interval=(max(validated - margin, 0), min(validated + margin, 1)),
        within_cycle=float(np.mean(ranking)) if ranking else None,
        calibration=bootstrap(procedure, full, plan.seed, progress.part(0.1, 1)) if plan.thorough else None,
        net_benefit=net_benefit(held_out, y),
        comparison=compare(procedure, held_out, mean_rank, cohort.logits_of(current), current.title)
        if current
        else None,
    )
    return study, f"{rows.sum():,} embryos of {patients:,} patients, {y[rows].mean():.0%} of them euploid"


def train(cohort: Cohort, plan: Plan, current: Model | None, progress: Progress) -> Model:
    """The model is fitted to every patient; the split and the resamples judge the way in which it was made."""
    _require_enough(cohort.euploid, len(np.unique(cohort.patients)))
    notes = list(cohort.notes)
    variables = usable(cohort, plan.select, notes)
    terms = [term for variable in variables for term in terms_of(cohort, variable, plan.age)]
    if not 0 < len(terms) <= MAX_TERMS:
        limit = f"Training needs from 1 to {MAX_TERMS} terms"
        raise InputError(f"{limit}, and {cohort.source} gives {len(terms)}. {' '.join(notes)}".strip())
    ageing = Ageing(variables, terms, cohort.values).steps
    procedure = Procedure(cohort, terms, plan.select, ageing=ageing, base=plan.base)
    if not plan.select:
        complete = procedure.known.all(1)
        _require_enough(cohort.euploid[complete], len(np.unique(cohort.patients[complete])), len(terms))
    if plan.base is None:
        _require_independent(procedure)
    full = procedure.on_everyone()
    if not full.chosen:
        notes.append(
            "No predictor passed the screen, so this model gives every embryo the same chance. Do not use it."
        )
    if rose := [variable.label for variable in variables if variable.key in full.joint.rose]:
        notes.append(
            f"{', '.join(rose)}: these embryos alone would have made the chance rise with age somewhere, so it was "
            "held level there. That is usually luck, but check that the outcome means euploid."
        )
    if events(cohort.euploid) < max(SMALL_CLINIC, 10 * len(terms)):
        few = (
            f"{events(cohort.euploid)} embryos of the rarer outcome are few for {len(terms)} candidate terms"
        )
        if plan.base:
            notes.append(
                f"{few}, so the model leans on “{plan.base.title}”, and other effects are kept small."
            )
        else:
            notes.append(
                f"{few}: expect overfitting. Recalibrating the default model is usually safer at this size."
            )
    study, size = _study(cohort, procedure, full, current, plan, notes, progress.part(0, 0.7))
    if plan.thorough:
        from embryogui_plugins.euploidy.method.paper_steps import paper_steps

        study = study.replace(
            paper=paper_steps(cohort, variables, procedure, full, plan.seed, progress.part(0.7, 1))
        )
    beta, covariance = procedure.estimates(full)
    source = f"Trained on {cohort.source}, by the method of Liu et al. 2022"
    source += f", and shrunk towards “{plan.base.title}”." if plan.base and procedure.shared else "."
    return Model(
        name=plan.name,
        outcome=cohort.outcome,
        source=source,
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
    terms = [Term(name="slope", variable="")] if sloped else []
    procedure = Procedure(replace(cohort, values={"": logits}), terms, select=False, offset=logits)
    full = procedure.on_everyone()
    beta, covariance = procedure.estimates(full)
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
