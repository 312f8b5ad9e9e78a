"""One sample under each of its explanations, given what the others say of the parents."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from embryogui.case.conditions import PARENTS
from embryogui.inheritance import parameters, repeat_parameters
from embryogui.inheritance.assessment import Assessment
from embryogui.inheritance.chains import Chain, Observations, Part
from embryogui.inheritance.explanations import CONTAMINATIONS, GENOME_WIDE, Explanation, explanations
from embryogui.inheritance.forward_backward import Singles
from embryogui.inheritance.model import Inheritance
from embryogui.inheritance.noise import Floats, Noise
from embryogui.inheritance.quality import Quality
from embryogui.inheritance.spread import ask_for_spread, within_one_block
from embryogui.inheritance.strangers import second_test


def judge_sample(
    model: Inheritance, number: int, quality: Quality, elsewhere: Assessment | None
) -> Assessment:
    part = model.parts[number]
    options = explanations(part.member.role, model.x_chromosome, part.member.sex)
    # The local prior was learnt from the parents' own genotypes, and would vouch for a wrong parent.
    prior = model.site_chances(part.observations.sites, [number], plain=part.member.role in PARENTS)
    priors = np.log([option.prior for option in options]) + _from_elsewhere(options, elsewhere)
    if part.noise.faithful:
        priors[[option.trouble in CONTAMINATIONS for option in options]] += np.log(parameters.IN_BULK_DNA)
    fathers_dna = _fathers_dna(elsewhere)
    if quality.one_copy and fathers_dna > -np.log(parameters.FATHERS_DNA_RULED_OUT):
        # With too little of the autosomes, only depth tells a female from a male whose tube is half the father's DNA.
        priors[[option.sex == "female" for option in options]] += np.log(parameters.FEMALE_AT_HALF_DEPTH)
    parts, fits = _fit_each(model, part, options, priors, prior)
    ask_for_spread(model, parts, options, fits, priors, prior)
    if len(options[int(np.argmax(fits + priors))].composition.copies) > 1 and not model.thin:
        _lean_to_one_parent(fits, options, part.noise, quality)
    if within_one_block(model.positions.locus[part.observations.sites]):
        # Uneven reads in one block are no sign of a doubled haplotype, which would leave the call right anyway.
        doubled = [option.trouble == "trisomy" and option.doubled for option in options]
        fits[doubled] = np.minimum(fits[doubled], fits[0])
    if model.shared.mean() > parameters.MOSTLY_SHARED:
        # A sound child can then be homozygous throughout, or just like a parent. Accounts that say so outright
        # gain a little at each site of unsure phase, which is no evidence.
        alike = [option.trouble in ("monosomy", "uniparental_disomy") for option in options]
        fits[alike] -= parameters.SHARED_GAIN_PER_SITE * len(prior)
    leader = int(np.argmax(fits + priors))
    for stranger, odds in second_test(model, number, parts[leader], options, leader, quality, prior).items():
        fits[stranger] = max(fits[stranger], fits[leader] + odds)
    chances = np.exp(fits + priors - (fits + priors).max())
    chances /= chances.sum()
    unsound = np.array([option.trouble is not None for option in options])
    suspect = chances[unsound].sum() > parameters.SUSPICION
    best = int(np.argmax(np.where(unsound == suspect, chances, -1)))
    assessment = Assessment(
        options[best].trouble,
        options[best],
        parts[best].noise,
        dict(zip(options, (fits - fits[0]).tolist(), strict=True)),
        dict(zip(options, chances.tolist(), strict=True)),
        quality,
        fathers_dna,
    )
    if not assessment.trouble and _strs_disagree(model, parts[best], prior):
        return replace(assessment, trouble="strs_disagree")
    failed = _failed(assessment) or (elsewhere is not None and elsewhere.trouble == "failed_amplification")
    return replace(assessment, trouble="failed_amplification") if failed else assessment


def _strs_disagree(model: Inheritance, part: Part, prior: Singles) -> bool:
    """Whether its STRs are a sibling's or a stranger's, which its many SNPs would outweigh unnoticed."""
    seen = part.observations
    if seen.repeats is None or seen.only_repeats:
        return False
    blank = Observations(
        seen.sites, np.zeros_like(seen.kind), np.zeros(1, np.int64), np.ones(1), seen.repeats
    )
    both, snps, strs = (
        Chain([replace(part, observations=each)], model.positions).log_likelihood(prior)
        for each in (seen, replace(seen, repeats=None), blank)
    )
    # STRs' likelihoods are odds against a stranger's, whose own are thus 0.
    return both < snps + max(strs, 0) - repeat_parameters.OTHER_DNA_ODDS


def _fathers_dna(assessment: Assessment | None) -> float:
    """The log odds of the largest share of the father's own DNA, against none.

    Where it fits worse than none, a small share that fits better counts against it too, as X itself would show that.
    """
    evidence = assessment.evidence if assessment else {}
    fits = {each.composition.paternal: fit for each, fit in evidence.items() if each.composition.paternal}
    if not fits:
        return 0.0
    most = max(fits)
    if fits[most] > 0:
        return fits[most]
    return fits[most] - max([0.0, *(fit for share, fit in fits.items() if share <= most / 2)])


def _fit_each(
    model: Inheritance, part: Part, options: Sequence[Explanation], priors: Floats, prior: Singles
) -> tuple[list[Part], Floats]:
    """The sample under each explanation, and its log-likelihood."""
    parts = [replace(part, composition=option.composition) for option in options]
    fits = np.array([Chain([each], model.positions).log_likelihood(prior) for each in parts])
    # The noise was fitted to one account, so its strongest rivals get noise of their own.
    ranked = np.argsort(-fits - priors)
    rivals = [
        n
        for n in ranked
        if options[n].composition != part.composition
        and parameters.TRACE not in options[n].composition.mixture
    ]
    # Contamination hides the father's haplotype, and must not pass for a wrong father for want of a fair hearing.
    owed = [
        n for n in rivals if options[n].trouble == "maternal_contamination" and options[n].composition.foreign
    ]
    if not options[ranked[0]].is_not_child_of("father"):
        owed = []
    for rival in dict.fromkeys([*rivals[: parameters.RIVALS], *owed] if len(prior) else ()):
        if fits[rival] + priors[rival] > min(
            (fits + priors).max() - parameters.RIVAL_ODDS, fits[0]
        ) or rival in (0, *owed):
            chain = Chain([parts[rival]], model.positions)
            rounds = parameters.CONTAMINATION_ROUNDS if rival in owed else parameters.RIVAL_ROUNDS
            for _ in range(rounds):
                chain = Chain([chain.refitted(chain.solve(prior, count=True))], model.positions)
            if (better := chain.log_likelihood(prior)) > fits[rival]:
                parts[rival], fits[rival] = chain.parts[0], better
    return parts, fits


def _lean_to_one_parent(fits: Floats, options: Sequence[Explanation], noise: Noise, quality: Quality) -> None:
    """Uneven amplification can mimic a doubled haplotype, but favours neither parent, so the difference between
    the parents counts too. Long stretches leave too few to judge it by."""
    doubled = [n for n, option in enumerate(options) if option.trouble == "trisomy" and option.doubled]
    if quality.deeper:
        share = parameters.LEAN_IF_DEEPER
    else:
        share = parameters.LEAN * min(1, parameters.USUAL_STRETCH / max(noise.length, 1))
    fits[doubled] += share * (fits[doubled] - fits[doubled].min(initial=np.inf))


def _from_elsewhere(options: Sequence[Explanation], elsewhere: Assessment | None) -> Floats:
    """Log odds from other chromosomes."""
    odds = np.zeros(len(options))
    known: dict[tuple[object, ...], float] = {}
    for each, fit in elsewhere.evidence.items() if elsewhere else ():
        known[each.cause] = max(fit, known.get(each.cause, -np.inf))
    for number, option in enumerate(options):
        fit = known.get(option.cause, 0.0)
        everywhere = option.trouble is None or option.trouble in GENOME_WIDE
        odds[number] = fit if everywhere else np.logaddexp(0, fit + np.log(parameters.WHOLE_GENOME_SHARE))
        if (
            elsewhere
            and option.trouble == elsewhere.trouble == "not_this_family"
            and option.cause == elsewhere.best.cause
        ):
            odds[number] += parameters.SURELY_UNRELATED
    return odds


def _failed(assessment: Assessment) -> bool:
    if assessment.quality.by_repeats:
        return assessment.quality.call_rate < repeat_parameters.LEAST_CALL_RATE
    if assessment.quality.depth is not None:
        return assessment.quality.call_rate < parameters.MIN_READ_SHARE
    # An array calls noise too, and those calls then look like a stranger's.
    poor = assessment.quality.call_rate < parameters.MIN_CALL_RATE and (
        assessment.trouble is not None or assessment.noise.false_alleles > parameters.NOISY_ARRAY
    )
    return assessment.quality.call_rate < parameters.MIN_READ_SHARE or poor
