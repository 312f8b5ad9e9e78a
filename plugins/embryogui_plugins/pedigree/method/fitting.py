"""Fitting penetrance by parent of origin to a set of families."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from embryogui.case import Family, Person
from embryogui.errors import InputError
from embryogui.progress import Progress
from embryogui_plugins.pedigree.method.cox import WeightedCox
from embryogui_plugins.pedigree.method.em import Likelihood, Summit
from embryogui_plugins.pedigree.method.genotypes import Genotypes, contradictions
from embryogui_plugins.pedigree.method.rules import listed
from embryogui_plugins.pedigree.method.uncertainty import Z95, Curvature, Profile, two_sided
from embryogui_plugins.pedigree.model import Assumptions, Covariate, Curve, Fit, Interval, Model, covariate_of

MAX_COVARIATES = 30


def time_of(person: Person) -> float | None:
    """The age at onset, or the age reached without it."""
    return None if person.affected is None else person.onset_age if person.affected else person.age


class Study:
    """The histories that count: those with an age, a status and every covariate, less the probands'."""

    def __init__(
        self,
        families: Mapping[str, Family],
        assumptions: Assumptions,
        covariates: Sequence[str],
        progress: Progress,
    ) -> None:
        if len(covariates) > MAX_COVARIATES:
            raise InputError(f"Choose at most {MAX_COVARIATES} covariates.")
        self.genotypes = genotypes = Genotypes(families, assumptions)
        self.contradictions = contradictions(genotypes, assumptions)
        if self.contradictions and not assumptions.missed_carrier_rate:
            raise InputError(
                f"{_contradict(self.contradictions)} Give a phenocopy rate or a missed-carrier rate."
            )
        people = [person for _, person in genotypes.people]
        eligible = np.array([assumptions.keep_probands or not p.proband for p in people])
        times, affected = (
            np.array([time_of(p) for p in people], float),
            np.array([bool(p.affected) for p in people]),
        )
        values = np.array([[covariate_of(p, name) for p in people] for name in covariates], float)
        values = values.reshape(len(covariates), len(people))
        dated = eligible & np.isfinite(times)
        counted = np.flatnonzero(dated & np.isfinite(values).all(0))
        self.undated, self.incomplete = (
            int((eligible & affected & ~dated).sum()),
            int(dated.sum()) - len(counted),
        )
        if not affected[counted].any():
            raise InputError(
                "The data cannot identify beta or penetrance: nobody but the probands is affected at a known age"
                f"{', with every covariate given' * bool(covariates)}. Add ages at onset, or more families."
            )
        values, self.oldest = values[:, counted], float(times[counted].max())
        # Standardised covariates keep exp() in range, whatever their units.
        self.scales = values.std(1)
        for name, scale in zip(covariates, self.scales, strict=True):
            if scale < 1e-12:
                raise InputError(f"The covariate “{name}” is the same for everyone. Leave it out.")
        self.references = np.where(np.isin(values, (0, 1)).all(1), 0, values.mean(1))
        z = (values - self.references[:, None]) / self.scales[:, None]
        if len(z) > 1 and np.linalg.matrix_rank(np.corrcoef(z), 1e-9) < len(z):
            raise InputError("One of the covariates follows from the others. Leave it out.")
        cox = WeightedCox(times[counted], affected[counted].astype(float), z, assumptions.phenocopy_rate)
        self.likelihood = Likelihood(genotypes, counted, cox, assumptions.phenocopy_rate, progress)


def _contradict(names: Sequence[str]) -> str:
    return f"Affected but tested negative, which a model without phenocopies cannot explain: {listed(names)}."


def _estimate(
    likelihood: Likelihood, progress: Progress
) -> tuple[Summit, Curvature, Summit, Interval, float]:
    """The maximum, its curvature, the maximum with β = 0, the interval and the p-value."""
    start = likelihood.start()
    # The likelihood can have two peaks. Where the profile passes a higher one, the climb starts again there.
    for _ in range(3):
        progress.step(0.1, "Fitting")
        summit = likelihood.climb(start)
        progress.step(0.4, "Profiling the likelihood")
        curvature = Curvature(likelihood, summit.point)
        profile = Profile(likelihood, summit, curvature)
        interval = profile.limit(-1), profile.limit(1)
        null = profile.at(0.0)
        if profile.highest.height < summit.height + 1e-3:
            break
        start = profile.highest.point
    return summit, curvature, null, interval, two_sided(profile.root_deviance(null))


def fit(
    families: Mapping[str, Family],
    assumptions: Assumptions,
    covariates: Sequence[str] = (),
    progress: Progress | None = None,
) -> Fit:
    progress = progress or Progress()
    progress.step(0, "Preparing the families")
    study = Study(families, assumptions, covariates, progress)
    likelihood = study.likelihood
    summit, curvature, null, interval, p_value = _estimate(likelihood, progress)
    identified, events = None not in interval, int(likelihood.cox.onsets.sum())
    point = summit.point if identified else null.point
    if not identified:
        curvature = Curvature(likelihood, point)
    errors = np.sqrt(np.diag(curvature.covariance(identified)))[1 : likelihood.effects] / study.scales
    effects = point[1 : likelihood.effects] / study.scales
    model = Model(
        source=f"Fitted to {len(families):,} families with {events:,} onsets",
        assumptions=assumptions,
        beta=point[0],
        ages=likelihood.cox.ages.tolist(),
        hazards=np.exp(point[likelihood.effects :]).cumsum().tolist(),
        stepped=True,
        oldest=study.oldest,
        covariates=tuple(
            Covariate(
                name=name,
                effect=b,
                reference=at,
                interval=(b - Z95 * e, b + Z95 * e),
                p_value=two_sided(b / e),
            )
            for name, b, e, at in zip(covariates, effects, errors, study.references, strict=True)
        ),
        band=curvature.band(identified),
    )
    open_side = "either direction" if interval == (None, None) else "one direction"
    return Fit(
        model=model,
        interval=interval,
        p_value=p_value,
        unidentified=""
        if identified
        else f"The data cannot identify beta: they set no limit on it in {open_side}. "
        "Add families, above all with affected carriers whose transmitting parent is known.",
        converged=summit.converged,
        trace=tuple(summit.trace),
        families=len(families),
        people=len(study.genotypes.people),
        events=events,
        warnings=tuple(_warnings(study, summit.converged or not identified)),
        contradictions=tuple(study.contradictions),
    )


def _warnings(study: Study, converged: bool) -> Iterator[str]:
    if not converged:
        yield "The fit did not converge. Do not rely on its figures."
    if study.contradictions:
        yield f"{_contradict(study.contradictions)} They count as missed carriers. Consider a phenocopy rate."
    people = [person for _, person in study.genotypes.people]
    if all(person.carrier is None for person in people):
        yield "Nobody has a test result, so the fit rests on ages and statuses alone."
    if not any(person.proband for person in people):
        yield "Nobody is marked as a proband. If families were found through a patient, penetrance is overstated."
    if study.undated:
        yield f"Affected people with no age at onset, whose status was left out: {study.undated:,}."
    if study.incomplete:
        yield f"People who lack a covariate, whose status was left out: {study.incomplete:,}."


def with_plain_curves(found: Fit, families: Mapping[str, Family]) -> Fit:
    """Adds Kaplan-Meier curves of the known carriers, by the parent who is known to be one.

    They are only for the figure, and lifelines takes a second to load.
    """
    from lifelines import KaplanMeierFitter

    assumptions = found.model.assumptions

    def carries(person: Person) -> bool:
        return (
            bool(person.affected and not assumptions.phenocopy_rate)
            if person.carrier is None
            else person.carrier
        )

    groups: dict[str, list[Person]] = {"maternal": [], "paternal": []}
    for family in families.values():
        carriers: dict[str | None, Person] = {p.id: p for p in family.people if carries(p)}
        for p in carriers.values():
            counts = time_of(p) is not None and (assumptions.keep_probands or not p.proband)
            if counts and (p.father in carriers) != (p.mother in carriers):
                groups["paternal" if p.father in carriers else "maternal"].append(p)
    curves = []
    for side, people in groups.items():
        if people:
            plain = KaplanMeierFitter().fit([time_of(p) for p in people], [p.affected for p in people])
            risks = plain.cumulative_density_.iloc[:, 0]
            curves.append(Curve(label=side, ages=risks.index.tolist(), risks=risks.tolist()))
    return found.replace(plain=tuple(curves))
