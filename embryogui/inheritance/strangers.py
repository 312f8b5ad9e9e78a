"""A second test for a stranger's chromosome, which crossovers and dropout can hide from the first."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from embryogui.inheritance import parameters
from embryogui.inheritance.chains import Chain, Observations, Part
from embryogui.inheritance.composition import SPERM, Meiosis
from embryogui.inheritance.explanations import Explanation
from embryogui.inheritance.forward_backward import Singles
from embryogui.inheritance.model import Inheritance
from embryogui.inheritance.noise import Noise
from embryogui.inheritance.quality import Quality


def second_test(
    model: Inheritance,
    number: int,
    part: Part,
    options: Sequence[Explanation],
    leader: int,
    quality: Quality,
    prior: Singles,
) -> dict[int, float]:
    """The log odds against the leading account of each with a stranger's chromosome, where other signs favour it."""
    trouble = options[leader].trouble
    # STRs come in no runs of alleles, so among them the first test has no such blind spot.
    if part.observations.only_repeats or not any(option.trouble == "not_this_family" for option in options):
        return {}
    if trouble == "not_this_family" or (
        trouble not in (None, "maternal_contamination") and quality.stray_odds < parameters.STRAY_ODDS
    ):
        return {}
    odds = _stranger_odds(model, part, options, prior)
    if trouble not in (None, "maternal_contamination"):
        # No wrong number of the parents' own chromosomes gives alleles that the parents lack.
        return {max(odds, key=lambda each: odds[each]): quality.stray_odds}
    # Contamination hides the father's haplotype and scrambles the mother's, and so proves less.
    meioses = (SPERM,) if trouble else part.composition.meioses
    hints = parameters.ODDS_PER_CROSSOVER * _excess_crossovers(model, number, meioses) + quality.stray_odds
    if trouble:
        hints -= parameters.CONTAMINATION_ODDS
    odds = {
        each: value
        for each, value in odds.items()
        if not trouble or not options[each].is_not_child_of("father")
    }
    if not trouble and quality.misfit and odds:
        best = max(odds, key=lambda each: odds[each])
        odds[best] = max(odds[best], parameters.SURELY_UNRELATED)
    for each in odds:
        lacking = quality.lacks is not None and options[each].is_not_child_of(quality.lacks)
        if quality.excluded or (not trouble and lacking):
            odds[each] = max(odds[each], parameters.SURELY_UNRELATED)
    return {
        each: parameters.STRANGER_GAIN * (value + hints) for each, value in odds.items() if value + hints > 0
    }


def _stranger_odds(
    model: Inheritance, part: Part, options: Sequence[Explanation], prior: Singles
) -> dict[int, float]:
    """The log odds of each account with a stranger's chromosome, by a second test.

    A stranger shares long runs of alleles with the couple, which crossovers and dropout stretches can mimic.
    So this test has no stretches, and takes one site in 10 kb; its odds are the mean over a few such samples.
    """
    seen, noise = part.observations, part.noise
    gaps = np.diff(model.positions.locus[seen.sites])
    step = round(1 / np.minimum(gaps / parameters.STRANGER_SPACING, 1).mean()) if len(gaps) else 1
    noise = replace(
        noise, length=0, dropout=noise.total_dropout, false_alleles=noise.false_alleles + noise.garbled / 2
    )
    usual = Noise.usual(noise.amplified)
    clean = replace(noise, dropout=usual.total_dropout, false_alleles=usual.false_alleles, error=usual.error)
    strangers = [number for number, option in enumerate(options) if option.trouble == "not_this_family"]
    fits = []
    for start in range(0, step, -(-step // parameters.STRANGER_SAMPLINGS)):
        few = Observations(
            seen.sites[start::step], seen.kind[start::step].copy(), seen.codes, np.ones(len(seen.codes))
        )
        accounts = [
            (part.composition, noise),
            *((options[n].composition, each) for each in (noise, clean) for n in strangers),
        ]
        chains = (Chain([Part(part.member, few, *account)], model.positions) for account in accounts)
        fits.append([chain.log_likelihood(prior[start::step].copy()) for chain in chains])
    own, *others = np.mean(fits, axis=0)
    odds = np.reshape(others, (2, -1)).max(axis=0) - own
    return dict(zip(strangers, odds.tolist(), strict=True))


def _excess_crossovers(model: Inheritance, number: int, meioses: Sequence[Meiosis]) -> float:
    """How many more than chance, or one bad stretch, would give."""
    steps = [np.diff(model.positions.maps[meiosis.parent]) for meiosis in meioses]
    expected = sum(meiosis.rate * own[own < 10].sum() for meiosis, own in zip(meioses, steps, strict=True))
    found = sum(len(model.crossovers(number, each)) for each in meioses)
    return max(0.0, float(found - parameters.SPARE_CROSSOVERS - parameters.CROSSOVER_MARGIN * expected))
