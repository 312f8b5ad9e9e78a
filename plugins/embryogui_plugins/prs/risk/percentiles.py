"""From a sum to a percentile, or to the reason why there is none."""

from __future__ import annotations

import math

from embryogui.case import Message
from embryogui_plugins.prs import messages
from embryogui_plugins.prs.inputs import Inputs, Subject
from embryogui_plugins.prs.results import Scored
from embryogui_plugins.prs.risk.model import percentile
from embryogui_plugins.prs.scores.score import Reference, ScoreInfo

MIN_COVERED = 0.8
# In SDs: the most that sites with no frequency may shift a score, and the furthest believable score.
MAX_SHIFT, MAX_Z = 0.4, 6.0


def reference_for(info: ScoreInfo, subject: Subject, inputs: Inputs) -> Reference | Message:
    """The distribution that this subject is compared with, or why there is none. An embryo's lies midway
    between its parents'."""
    if not info.references:
        return messages.NO_REFERENCE()
    if subject.role in ("embryo", "child") and any(s.role in ("father", "mother") for s in inputs.subjects):
        parents = [
            reference_for(info, each, inputs) for each in inputs.subjects if each.role in ("father", "mother")
        ]
        known = [each for each in parents if isinstance(each, Reference)]
        if len(known) < len(parents):
            return next(each for each in parents if isinstance(each, Message))
        first, last = known[0], known[-1]
        alike = first.population == last.population
        return Reference(
            population=first.population if alike else f"{first.population} and {last.population}",
            mean=(first.mean + last.mean) / 2,
            sd=math.sqrt((first.sd**2 + last.sd**2) / 2),
            odds_ratio=first.odds_ratio if alike else None,
        )
    ancestry, components = (
        inputs.settings.ancestry.get(subject.id),
        inputs.settings.components.get(subject.id),
    )
    named = next((each for each in info.references if each.population == ancestry), None)
    if components and (fitted := next((each for each in info.references if each.slopes), None)):
        if len(components) < len(fitted.slopes):
            return messages.FEW_COMPONENTS(count=len(fitted.slopes))
        mean = fitted.mean + sum(s * c for s, c in zip(fitted.slopes, components, strict=False))
        return fitted.replace(mean=mean, odds_ratio=(named or fitted).odds_ratio)
    if ancestry and named is None:
        return messages.OTHER_ANCESTRY(ancestry=ancestry)
    return named or info.references[0]


def standardised(found: Scored, reference: Reference, total: float, variance: float, span: float) -> Scored:
    """``total`` counts a site with no frequency at one copy, and ``span`` bounds the shift that this may cause."""
    z, shift = (total - reference.mean) / reference.sd, span / math.sqrt(3) / reference.sd
    if shift > MAX_SHIFT:
        return found.replace(reason=messages.NO_FREQUENCIES())
    if abs(z) > MAX_Z:
        return found.replace(reason=messages.FAR_OUTSIDE())
    return found.replace(
        population=reference.population,
        z=z,
        z_sd=math.sqrt(variance / reference.sd**2 + shift**2),
        percentile=percentile(z),
        per_sd=reference.odds_ratio,
    )
