"""Whether each sample is what it is said to be, and how good it is."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from embryogui.case.people import Sex
from embryogui.genome.chains import Chain, Member, Observations, Part
from embryogui.genome.explanations import GENOME_WIDE, TRACE, Explanation, Trouble, explanations
from embryogui.genome.forward_backward import Singles
from embryogui.genome.genotypes import NO_PROBE, UNLISTED
from embryogui.genome.inheritance import Inheritance
from embryogui.genome.makeup import EGG, PARENTS, SPERM
from embryogui.genome.noise import Floats, Noise
from embryogui.progress import Progress

# A sample is flagged when the chance that it is unsound passes this.
SUSPICION = 0.1
MIN_READ_SHARE = 0.01
MIN_CALL_RATE = 0.6
_SAME_EMBRYO_ODDS = 1e5
_SHARED_RUN = 10_000
_OPPOSITE = np.isin(np.arange(16), (0b0011, 0b1100))


@dataclass(frozen=True)
class Verdict:
    """``evidence`` is each explanation's log-likelihood less the first's, and ``chances`` its posterior.

    ``call_rate`` is the share of sites with reads or a call. ``mendelian_errors`` is the share of those at
    which a child or embryo has an allele that the parents lack, or surely lacks one that it must have.
    """

    trouble: Trouble | None
    best: Explanation
    noise: Noise
    evidence: Mapping[Explanation, float]
    chances: Mapping[Explanation, float]
    call_rate: float
    depth: float | None
    mendelian_errors: float | None

    def chance_of(self, trouble: Trouble) -> float:
        return sum(chance for each, chance in self.chances.items() if each.trouble == trouble)

    @property
    def female(self) -> float:
        """On X, the chance that a sound child or embryo has its father's X."""
        sound = {each: chance for each, chance in self.chances.items() if each.trouble == self.best.trouble}
        return sum(chance for each, chance in sound.items() if each.sex == "female") / sum(sound.values())

    @property
    def sex(self) -> Sex:
        if self.trouble or self.best.sex == "unknown" or 0.01 < self.female < 0.99:
            return "unknown"
        return self.best.sex


def check_family(
    model: Inheritance, progress: Progress | None = None, elsewhere: Mapping[Member, Verdict] | None = None
) -> list[Verdict]:
    """Fit the model, and give each member's verdict. Unsound members end up ``silent`` in the model.

    ``elsewhere`` holds verdicts from other chromosomes, which add to the evidence on identity, contamination
    and whole sets of chromosomes. For a genome, check a few thousand sites and then ``apply_verdicts``.
    """
    progress, elsewhere = progress or Progress(), elsewhere or {}
    for number, member in enumerate(model.members):
        if member in elsewhere and elsewhere[member].trouble:
            model.silent.add(number)
    verdicts: list[Verdict] = []
    # An unsound sample misleads the others, so the fit starts again without it and all are judged again.
    for start, end in ((0, 0.6), (0.6, 0.85), (0.85, 1)):
        model.fit(progress.part(start, (start + end) / 2))

        def judge(number: int) -> Verdict:
            progress.check()
            return _judge(model, number, elsewhere.get(model.members[number]))

        with ThreadPoolExecutor(2) as pool:
            verdicts = list(pool.map(judge, range(len(model.members))))
        verdicts = _blame(model, verdicts)
        before = set(model.silent), [part.makeup.copies for part in model.parts]
        apply_verdicts(model, verdicts)
        if before == (model.silent, [part.makeup.copies for part in model.parts]):
            break
    else:
        model.fit(fit_noise=False)
    for number in range(len(model.members)):
        model.update(number)
    return verdicts


def apply_verdicts(model: Inheritance, verdicts: Sequence[Verdict]) -> None:
    """Give a model of the same members what was found of them, so that it can ``fit(fit_noise=False)``."""
    model.silent = {number for number, verdict in enumerate(verdicts) if verdict.trouble}
    for number, verdict in enumerate(verdicts):
        understood = verdict.trouble in (None, "maternal_contamination")
        makeup = verdict.best.makeup if understood else next(iter(verdict.evidence)).makeup
        model.set_makeup(number, makeup, verdict.noise)


def _blame(model: Inheritance, verdicts: list[Verdict]) -> list[Verdict]:
    """A parent looks unrelated to a child who is not theirs. The parent is in doubt only where two or more
    relatives agree with each other and not with the parent."""
    for number, member in enumerate(model.members):
        if member.role in PARENTS and verdicts[number].trouble == "not_this_family":
            kin = [
                verdict
                for part, verdict in zip(model.parts, verdicts, strict=True)
                if any(copy.parent == member.role for copy in part.makeup.copies) and part.member != member
            ]
            excused = sum(verdict.best.detail == "unrelated" for verdict in kin)
            if len(kin) - excused < 2:
                verdicts[number] = replace(
                    verdicts[number], trouble=None, best=next(iter(verdicts[number].evidence))
                )
    return verdicts


def _judge(model: Inheritance, number: int, elsewhere: Verdict | None) -> Verdict:
    part = model.parts[number]
    options = explanations(part.member.role, model.x_chromosome, part.member.sex)
    chain, prior = model.chain([number], plain=part.member.role in PARENTS)

    def fit(each: Part) -> float:
        return Chain([each], model.positions).log_likelihood(prior)

    parts = [replace(part, makeup=option.makeup) for option in options]
    fits = np.array([fit(each) for each in parts])
    priors = np.log([option.prior for option in options]) + _from_elsewhere(options, elsewhere)
    # The noise was fitted to one account, so its strongest rivals get noise of their own.
    current = next((n for n, option in enumerate(options) if option.makeup == part.makeup), 0)
    rivals = [
        n for n in np.argsort(-fits - priors) if n != current and options[n].makeup.contamination != TRACE
    ]
    for rival in rivals[:3] if len(chain.sites) else ():
        if fits[rival] + priors[rival] > min((fits + priors).max() - 12, fits[0]) or rival == 0:
            refitted = parts[rival]
            for _ in range(3):
                chain = Chain([refitted], model.positions)
                refitted = chain.refitted(chain.solve(prior, count=True))
            if (better := fit(refitted)) > fits[rival]:
                parts[rival], fits[rival] = refitted, better
    if model.shared.mean() > 0.7:
        # A sound child can then be homozygous throughout, or just like a parent. Accounts that say so outright
        # gain a little at each site of unsure phase, which is no evidence.
        alike = [option.trouble in ("monosomy", "uniparental_disomy") for option in options]
        fits[alike] -= 0.004 * len(chain.sites)
    leader = int(np.argmax(fits + priors))
    if options[leader].trouble is None:
        for stranger, odds in _stranger_odds(model, parts[leader], options, prior).items():
            if (odds := odds + 3 * _excess_crossovers(model, number)) > 0:
                fits[stranger] = max(fits[stranger], fits[leader] + 2 * odds)
    chances = np.exp(fits + priors - (fits + priors).max())
    chances /= chances.sum()
    unsound = np.array([option.trouble is not None for option in options])
    best = int(np.argmax(np.where(unsound == (chances[unsound].sum() > SUSPICION), chances, -1)))
    call_rate, depth, errors = _quality(model, number)
    verdict = Verdict(
        options[best].trouble,
        options[best],
        parts[best].noise,
        dict(zip(options, (fits - fits[0]).tolist(), strict=True)),
        dict(zip(options, chances.tolist(), strict=True)),
        call_rate,
        depth,
        errors,
    )
    failed = _failed(verdict) or (elsewhere is not None and elsewhere.trouble == "failed_amplification")
    return replace(verdict, trouble="failed_amplification") if failed else verdict


def _stranger_odds(
    model: Inheritance, part: Part, options: Sequence[Explanation], prior: Singles
) -> dict[int, float]:
    """The log odds of each account with a stranger's chromosome, by a second test.

    A stranger shares long runs of alleles with the couple, which crossovers and dropout stretches can mimic.
    So this test has no stretches, and takes one site in 10 kb; its odds are the mean over a few such samples.
    """
    seen, noise = part.observations, part.noise
    gaps = np.diff(model.positions.locus[seen.sites])
    step = round(1 / np.minimum(gaps / _SHARED_RUN, 1).mean()) if len(gaps) else 1
    noise = replace(
        noise, length=0, dropout=noise.total_dropout, false_alleles=noise.false_alleles + noise.garbled / 2
    )
    usual = Noise.usual(noise.amplified)
    clean = replace(noise, dropout=usual.total_dropout, false_alleles=usual.false_alleles, error=usual.error)
    strangers = [number for number, option in enumerate(options) if option.trouble == "not_this_family"]
    fits = []
    for start in range(0, step, -(-step // 3)):
        few = Observations(
            seen.sites[start::step], seen.kind[start::step].copy(), seen.codes, np.ones(len(seen.codes))
        )
        accounts = [
            (part.makeup, noise),
            *((options[n].makeup, each) for each in (noise, clean) for n in strangers),
        ]
        chains = (Chain([Part(part.member, few, *account)], model.positions) for account in accounts)
        fits.append([chain.log_likelihood(prior[start::step].copy()) for chain in chains])
    own, *others = np.mean(fits, axis=0)
    odds = np.reshape(others, (2, -1)).max(axis=0) - own
    return dict(zip(strangers, odds.tolist(), strict=True))


def _excess_crossovers(model: Inheritance, number: int) -> float:
    """How many more than chance, or one bad stretch, would give."""
    meioses = model.parts[number].makeup.meioses
    steps = np.diff(model.positions.morgans)
    expected = steps[steps < 10].sum() * sum(meiosis.rate for meiosis in meioses)
    return max(0.0, float(sum(len(model.crossovers(number, each)) for each in meioses) - 2 - 3 * expected))


def _from_elsewhere(options: Sequence[Explanation], elsewhere: Verdict | None) -> Floats:
    """Log odds from other chromosomes. One wrong ploidy in ten is taken to be of the whole genome."""
    odds = np.zeros(len(options))
    known: dict[tuple[Trouble | None, str], float] = {}
    for each, fit in elsewhere.evidence.items() if elsewhere else ():
        known[each.trouble, each.detail] = max(fit, known.get((each.trouble, each.detail), -np.inf))
    for number, option in enumerate(options):
        fit = known.get((option.trouble, option.detail), 0.0)
        everywhere = option.trouble is None or option.trouble in GENOME_WIDE
        odds[number] = fit if everywhere else np.logaddexp(0, fit + np.log(0.1))
    return odds


def _failed(verdict: Verdict) -> bool:
    if verdict.depth is not None:
        return verdict.call_rate < MIN_READ_SHARE
    # An array calls noise too, and those calls then look like a stranger's.
    poor = verdict.call_rate < MIN_CALL_RATE and (
        verdict.trouble is not None or verdict.noise.false_alleles > 0.15
    )
    return verdict.call_rate < MIN_READ_SHARE or poor


def _quality(model: Inheritance, number: int) -> tuple[float, float | None, float | None]:
    member = model.members[number]
    own = model.genotypes.samples([member.row])
    observed, depth = own.observed[0], own.depth[0]
    assayed = max(1, int((own.call[0] != NO_PROBE).sum()))
    call_rate = float((observed | (own.call[0] == UNLISTED) * (not member.amplified)).sum() / assayed)
    mean_depth = float(depth.mean()) if depth.any() else None
    parents = [each.row for each in model.members if each.role in PARENTS]
    if member.role not in ("child", "embryo") or len(parents) < 2:
        return call_rate, mean_depth, None
    couple = model.genotypes.samples(parents).sure_calls(8)
    judged = observed & (couple >= 0).all(axis=0)
    seen, sure = own.simple_calls()[0], own.sure_calls(8)[0]
    wrong = ((couple == 0).all(axis=0) & (seen > 0)) | ((couple == 2).all(axis=0) & (seen < 2))
    if not model.x_chromosome:
        wrong |= ((couple == 0).any(axis=0) & (sure == 2)) | ((couple == 2).any(axis=0) & (sure == 0))
    return call_rate, mean_depth, float(wrong[judged].mean()) if judged.sum() >= 20 else None


def same_embryo_odds(model: Inheritance) -> dict[tuple[int, int], float]:
    """For each pair of sound children and embryos, the log odds that they are one and not siblings.

    Siblings have the same two haplotypes on a quarter of the chromosomes, so it takes about ten to tell.
    """
    offspring = [n for n, part in enumerate(model.parts) if {SPERM, EGG} <= set(part.makeup.meioses)]
    offspring = [number for number in offspring if number not in model.silent]
    _, first, count = np.unique(model.genotypes.chrom, return_index=True, return_counts=True)
    paths = {n: np.array([model.path(n, m)[first + count // 2] for m in (SPERM, EGG)]) for n in offspring}
    odds = {}
    for a, b in combinations(offspring, 2):
        alike = paths[a] * paths[b] + (1 - paths[a]) * (1 - paths[b])
        odds[a, b] = float(np.log(0.98 * 2 * alike + 0.02).sum())
    return odds


def same_embryo(odds: float) -> bool | None:
    """What these log odds show, or None where they do not tell."""
    return None if abs(odds) < np.log(_SAME_EMBRYO_ODDS) else odds > 0


def shared_haplotype(model: Inheritance, site: int) -> tuple[int, int] | None:
    """The sites between which the parents share a haplotype around this one: a megabase and 100 sites or
    more in which they are all but never opposite homozygotes."""
    chance = model.site_chances()[:, :16] @ _OPPOSITE
    left, right = (int(np.searchsorted(side.cumsum(), 2.5)) for side in (chance[site::-1], chance[site:]))
    first, last = max(site - left, 0), min(site + right, len(chance) - 1)
    span = model.positions.locus[last] - model.positions.locus[first]
    return (first, last) if span >= 1_000_000 and last - first >= 100 else None
