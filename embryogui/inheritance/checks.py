"""Whether each sample is what it is said to be, and how good it is."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from embryogui.case.conditions import PARENTS
from embryogui.case.people import Sex
from embryogui.formats.genotypes import Genotypes
from embryogui.inheritance import parameters
from embryogui.inheritance.chains import Chain, Member, Observations, Part
from embryogui.inheritance.composition import EGG, SPERM, Meiosis
from embryogui.inheritance.explanations import CONTAMINATIONS, GENOME_WIDE, Explanation, Trouble, explanations
from embryogui.inheritance.forward_backward import Singles
from embryogui.inheritance.model import Inheritance
from embryogui.inheritance.noise import Floats, Noise
from embryogui.inheritance.quality import Quality, qualities
from embryogui.inheritance.spread import ask_for_spread, within_one_block
from embryogui.progress import Progress

_OPPOSITE = np.isin(np.arange(16), (0b0011, 0b1100))


@dataclass(frozen=True)
class Assessment:
    """``evidence`` is each explanation's log-likelihood less the first's, and ``chances`` its posterior.

    ``fathers_dna_elsewhere`` are the log odds, on other chromosomes, that much of the sample is the father's own DNA.
    """

    trouble: Trouble | None
    best: Explanation
    noise: Noise
    evidence: Mapping[Explanation, float]
    chances: Mapping[Explanation, float]
    quality: Quality
    fathers_dna_elsewhere: float = 0.0

    def chance_of(self, trouble: Trouble) -> float:
        return sum(chance for each, chance in self.chances.items() if each.trouble == trouble)

    @property
    def male(self) -> float:
        """On X, the chance of a male, also one whose sample holds enough of the father's DNA to look female."""
        return sum(chance for each, chance in self.chances.items() if each.sex == "male")

    @property
    def female(self) -> float:
        """On X, the chance that a sound child or embryo has its father's X."""
        sound = {each: chance for each, chance in self.chances.items() if each.trouble == self.best.trouble}
        return sum(chance for each, chance in sound.items() if each.sex == "female") / sum(sound.values())

    @property
    def sex_rests_on_x(self) -> bool:
        """Whether the other chromosomes say too little of the father's DNA, which makes a male's X look female."""
        return (
            not self.trouble and -np.log(parameters.FATHERS_DNA_RULED_OUT) < self.fathers_dna_elsewhere <= 0
        )

    @property
    def sex(self) -> Sex:
        # Near half the father's DNA, X cannot oppose what the other chromosomes lean to.
        perhaps_male = self.male > parameters.SEX_ERROR or self.fathers_dna_elsewhere > 0
        if (
            self.trouble
            or self.best.sex == "unknown"
            or parameters.SEX_ERROR < self.female < 1 - parameters.SEX_ERROR
            or (self.best.sex == "female" and perhaps_male)
        ):
            return "unknown"
        return self.best.sex


def check_family(
    model: Inheritance,
    progress: Progress | None = None,
    elsewhere: Mapping[Member, Assessment] | None = None,
    every_site: Genotypes | None = None,
) -> list[Assessment]:
    """Fit the model, and give each member's assessment. Unsound members end up ``silent`` in the model.

    ``elsewhere`` holds assessments from other chromosomes, which add to the evidence on identity, contamination
    and whole sets of chromosomes. For a genome, check a few thousand sites and then ``apply_assessments``.
    ``every_site`` is the model's genotypes before ``marker_sites`` left out those whose ALT the parents lack.
    """
    progress, elsewhere = progress or Progress(), elsewhere or {}
    counted = qualities(
        model.genotypes if every_site is None else every_site, model.members, model.x_chromosome
    )
    for number, (part, quality) in enumerate(zip(model.parts, counted, strict=True)):
        # Fitting is slow to lower a dropout rate, so it starts from what is already known.
        if ((known := elsewhere.get(part.member)) and known.trouble) or quality.excluded:
            model.silent.add(number)
        elif known and known.quality.depth is None:
            model.set_composition(number, part.composition, known.noise)
        elif part.noise.length and quality.dropout is not None and quality.dropout < part.noise.total_dropout:
            half = max(quality.dropout / 2, parameters.MIN_STARTING_DROPOUT)
            model.set_composition(number, part.composition, replace(part.noise, dropout=half, lost=half))
    first_noise, assessments = [part.noise for part in model.parts], list[Assessment]()
    blamed: dict[int, Assessment] = {}

    def judge(number: int) -> Assessment:
        progress.check()
        return blamed.get(number) or _judge(
            model, number, counted[number], elsewhere.get(model.members[number])
        )

    # An unsound sample misleads the others, so the fit starts again without it and all are judged again.
    for start, end in ((0, 0.6), (0.6, 0.85), (0.85, 1)):
        for number in set(range(len(model.parts))) - model.silent:
            model.set_composition(number, model.parts[number].composition, first_noise[number])
        model.fit(progress.part(start, (start + end) / 2))
        with ThreadPoolExecutor(2) as pool:
            assessments = list(pool.map(judge, range(len(model.members))))
        _blame(model, assessments, blamed)
        before = set(model.silent), [part.composition.copies for part in model.parts]
        fitted = [part.composition for part in model.parts]
        apply_assessments(model, assessments)
        if before == (model.silent, [part.composition.copies for part in model.parts]):
            break
    else:
        model.fit(fit_noise=False)
    for number, composition in enumerate(fitted):
        if model.parts[number].composition != composition:
            model.update(number)
    return assessments


def apply_assessments(model: Inheritance, assessments: Sequence[Assessment]) -> None:
    """Give a model of the same members what was found of them, so that it can ``fit(fit_noise=False)``."""
    model.silent = {number for number, assessment in enumerate(assessments) if assessment.trouble}
    for number, assessment in enumerate(assessments):
        understood = assessment.trouble in (None, "maternal_contamination")
        composition = (
            assessment.best.composition if understood else next(iter(assessment.evidence)).composition
        )
        model.set_composition(number, composition, assessment.noise)


def _blame(model: Inheritance, assessments: list[Assessment], blamed: dict[int, Assessment]) -> None:
    """A parent looks unrelated to a child who is not theirs. The parent is in doubt only where two or more
    relatives do not fit; a lone child takes the flag itself. The ``blamed`` stay so, since silencing one
    side of a mismatch would acquit the other."""
    parents = [number for number, member in enumerate(model.members) if member.role in PARENTS]
    # Where both parents look wrong, a child who fits neither is the likelier cause.
    both_wrong = all(assessments[number].trouble for number in parents)
    # A stranger's tube makes sound parents look wrong. They are judged again once it is silent.
    misled = any(
        assessment.best.is_not_child_of(None) and model.members[number].role in ("child", "embryo")
        for number, assessment in enumerate(assessments)
        if number not in model.silent
    )
    for number, member in enumerate(model.members):
        if member.role not in PARENTS or assessments[number].trouble != "not_this_family" or number in blamed:
            continue
        kin = [
            other
            for other, part in enumerate(model.parts)
            if other != number and any(copy.parent == member.role for copy in part.composition.copies)
            if not (both_wrong and assessments[other].best.is_not_child_of(None))
            and assessments[other].trouble != "failed_amplification"
        ]
        odds = max(assessments[number].evidence.values())
        if (len(kin) >= parameters.KIN_TO_BLAME_A_PARENT and not misled) or assessments[
            number
        ].quality.excluded:
            blamed[number] = assessments[number]
            continue
        assessments[number] = replace(
            assessments[number], trouble=None, best=next(iter(assessments[number].evidence))
        )
        lone = len(kin) < parameters.KIN_TO_BLAME_A_PARENT
        for other in kin if lone and odds > parameters.SURELY_UNRELATED else ():
            assessment = assessments[other]
            if assessment.trouble != "not_this_family":
                strangers = [each for each in assessment.evidence if each.trouble == "not_this_family"]
                best = next((each for each in strangers if each.parent == member.role), strangers[0])
                assessment = replace(
                    assessment, trouble=best.trouble, best=best, evidence={**assessment.evidence, best: odds}
                )
            blamed[other] = assessments[other] = assessment


def _judge(model: Inheritance, number: int, quality: Quality, elsewhere: Assessment | None) -> Assessment:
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
    for stranger, odds in _second_test(model, number, parts[leader], options, leader, quality, prior).items():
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
    failed = _failed(assessment) or (elsewhere is not None and elsewhere.trouble == "failed_amplification")
    return replace(assessment, trouble="failed_amplification") if failed else assessment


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


def _second_test(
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
    if assessment.quality.depth is not None:
        return assessment.quality.call_rate < parameters.MIN_READ_SHARE
    # An array calls noise too, and those calls then look like a stranger's.
    poor = assessment.quality.call_rate < parameters.MIN_CALL_RATE and (
        assessment.trouble is not None or assessment.noise.false_alleles > parameters.NOISY_ARRAY
    )
    return assessment.quality.call_rate < parameters.MIN_READ_SHARE or poor


def same_embryo_odds(model: Inheritance) -> dict[tuple[int, int], float]:
    """For each pair of sound children and embryos, the log odds that they are one and not siblings.

    Siblings have the same two haplotypes on a quarter of the chromosomes, so it takes about ten to tell.
    """
    offspring = [n for n, part in enumerate(model.parts) if {SPERM, EGG} <= set(part.composition.meioses)]
    offspring = [number for number in offspring if number not in model.silent]
    _, first, count = np.unique(model.genotypes.chrom, return_index=True, return_counts=True)
    paths = {n: np.array([model.path(n, m)[first + count // 2] for m in (SPERM, EGG)]) for n in offspring}
    error = parameters.SAME_EMBRYO_ERROR
    odds = {}
    for a, b in combinations(offspring, 2):
        alike = paths[a] * paths[b] + (1 - paths[a]) * (1 - paths[b])
        odds[a, b] = float(np.log((1 - error) * 2 * alike + error).sum())
    return odds


def same_embryo(odds: float) -> bool | None:
    """What these log odds show, or None where they do not tell."""
    return None if abs(odds) < np.log(parameters.SAME_EMBRYO_ODDS) else odds > 0


def shared_haplotype(model: Inheritance, site: int) -> tuple[int, int] | None:
    """The sites between which the parents share a haplotype around this one: a long stretch
    in which they are all but never opposite homozygotes."""
    chance = model.site_chances()[:, :16] @ _OPPOSITE
    left, right = (
        int(np.searchsorted(side.cumsum(), parameters.SHARED_OPPOSITES))
        for side in (chance[site::-1], chance[site:])
    )
    first, last = max(site - left, 0), min(site + right, len(chance) - 1)
    span = model.positions.locus[last] - model.positions.locus[first]
    if span < parameters.SHARED_LENGTH or last - first < parameters.SHARED_SITES:
        return None
    return first, last
