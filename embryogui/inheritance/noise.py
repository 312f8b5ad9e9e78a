"""What a sample's reads or call say about the share of ALT in its DNA, and how noisy the sample is.

With a true share x, the likelihood of an observation is

    L(x) = (1 - f) [(1 - d) F(x) + d (x F(1) + (1 - x) F(0))] + f J

where F is beta-binomial with read error e and overdispersion r, d is dropout at single sites, and f is the
rate of false alleles, whose reads J say nothing of x. So f bounds what one site can say. Dropout in
stretches changes x itself, and is a hidden state of the sample's chain.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from embryogui.formats.genotypes import NO_PROBE, UNLISTED, Genotypes
from embryogui.inheritance import parameters

Floats = NDArray[np.float64]

# Shares of ALT are kept on this grid. Two further levels stand for sites that fail in every sample.
SHARES = np.linspace(0, 1, 25)
ANY_GENOTYPE, ALL_HETEROZYGOUS = len(SHARES), len(SHARES) + 1
LEVELS = len(SHARES) + 2

# An observation is one number: 0 for none, then every pair of read counts, three calls, and "unlisted".
_DEPTH, _ALT = np.tril_indices(parameters.MAX_DEPTH + 1)
FIRST_CALL = len(_DEPTH)


def observation_codes(genotypes: Genotypes, row: int) -> NDArray[np.int32]:
    alt = genotypes.alt_reads[row].astype(np.int32)
    depth, call = alt + genotypes.ref_reads[row], genotypes.call[row].astype(np.int32)
    deep = depth > parameters.MAX_DEPTH
    alt[deep], depth[deep] = np.rint(alt[deep] * parameters.MAX_DEPTH / depth[deep]), parameters.MAX_DEPTH
    return np.asarray(np.where((depth == 0) & (call >= 0), FIRST_CALL + call, depth * (depth + 1) // 2 + alt))


def balance(genotypes: Genotypes, row: int) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """A sample's deeply read heterozygous sites, and those of them whose two alleles are uneven."""
    own = genotypes.samples([row])
    heterozygous = (own.simple_calls()[0] == 1) & (own.depth[0] >= parameters.BALANCE_DEPTH)
    rarer = np.minimum(own.ref_reads[0], own.alt_reads[0])
    return heterozygous, heterozygous & (rarer < parameters.UNEVEN_SITE * own.depth[0])


def looks_unamplified(genotypes: Genotypes, row: int) -> bool:
    """By its own data alone: amplification makes alleles uneven, and an array's calls fail."""
    own = genotypes.samples([row])
    if not own.depth.any():
        return bool(own.observed.sum() >= parameters.FAITHFUL_CALL_RATE * (own.call != NO_PROBE).sum())
    heterozygous, uneven = (int(each.sum()) for each in balance(own, 0))
    return (
        heterozygous >= parameters.SITES_FOR_BALANCE and uneven < parameters.UNEVEN_SHARE / 2 * heterozygous
    )


def _beta_binomial(a: Any, b: Any) -> Floats:
    """[pair of read counts, value of a and b]."""

    def log_rising(start: Any) -> Floats:
        steps = np.log(np.atleast_1d(start)[None, :] + np.arange(parameters.MAX_DEPTH)[:, None])
        return np.vstack([np.zeros(steps.shape[1]), steps.cumsum(axis=0)])

    factorial, ref = log_rising(1.0), _DEPTH - _ALT
    ways = factorial[_DEPTH] - factorial[_ALT] - factorial[ref]
    return np.asarray(np.exp(ways + log_rising(a)[_ALT] + log_rising(b)[ref] - log_rising(a + b)[_DEPTH]))


@cache
def _faithful(error: float, overdispersion: float) -> Floats:
    mean, size = SHARES * (1 - error) + (1 - SHARES) * error, 1 / overdispersion - 1
    minor = np.minimum(SHARES, 1 - SHARES)
    heterozygous = np.clip(
        (minor - parameters.HETEROZYGOUS_CALL_FROM) / parameters.HETEROZYGOUS_CALL_RAMP, 0, 1
    )
    calls = np.array([(1 - heterozygous) * (SHARES < 0.5), heterozygous, (1 - heterozygous) * (SHARES > 0.5)])
    reads = _beta_binomial(mean * size, (1 - mean) * size)
    return np.vstack([reads, calls * (1 - error) + error / 3, np.ones(len(SHARES))])


@cache
def _uninformed() -> Floats:
    """Observations of a false allele, of any genotype, and of a site that looks heterozygous in everyone."""
    shape = np.array(parameters.ARTEFACT_SHAPES)
    return np.vstack([_beta_binomial(shape, shape), parameters.ARTEFACT_CALLS])


@dataclass(frozen=True)
class Noise:
    """``lost``, ``skewed`` and ``garbled`` are the shares of the genome in stretches where one copy is lost,
    is three times as strong, or nothing can be trusted; ``length`` is their mean in bp, 0 for no stretches.

    In a file of variants alone, ``missed`` is the chance that an ALT homozygote is not listed, and ``depth``
    the mean depth of listed sites. A ``faithful`` sample is surely unamplified, which bounds its rates.
    """

    amplified: bool
    error: float
    overdispersion: float
    dropout: float
    false_alleles: float
    lost: float = 0.0
    skewed: float = 0.0
    garbled: float = 0.0
    length: int = 0
    missed: float = parameters.USUAL_MISSED
    depth: float = parameters.USUAL_DEPTH
    faithful: bool = False

    @classmethod
    def usual(cls, amplified: bool) -> Noise:
        if amplified:
            return cls(True, length=parameters.USUAL_STRETCH, faithful=False, **parameters.AMPLIFIED_NOISE)
        return cls(False, length=0, faithful=False, **parameters.UNAMPLIFIED_NOISE)

    @classmethod
    def without_snps(cls, amplified: bool, dropout: float) -> Noise:
        """Of a sample with STRs alone, which lie too far apart to share a stretch."""
        faithful = not amplified and dropout < parameters.MAX_DROPOUT_FAITHFUL
        usual = cls.usual(amplified)
        return cls(
            amplified, usual.error, usual.overdispersion, dropout, usual.false_alleles, faithful=faithful
        )

    @property
    def total_dropout(self) -> float:
        """The chance that a heterozygous site's DNA holds only one allele."""
        return 1 - (1 - self.dropout) * (1 - self.lost)

    def likelihoods(self, codes: NDArray[Any]) -> Floats:
        """[observation, level]."""
        parts = self._parts(codes[:, None], np.arange(len(SHARES)))
        return np.hstack([sum(parts), _uninformed()[codes, 1:]])

    def _parts(self, codes: NDArray[Any], levels: NDArray[Any]) -> tuple[Floats, Floats, Floats]:
        """The three terms of L, for observations and levels that are paired by broadcasting."""
        table = _faithful(self.error, self.overdispersion).copy()
        table[FIRST_CALL + UNLISTED] = self.missed + (1 - self.missed) * np.exp(-self.depth * SHARES)
        share = SHARES[levels]
        dropped = table[codes, -1] * share + table[codes, 0] * (1 - share)
        sound = 1 - self.false_alleles
        false = self.false_alleles * _uninformed()[codes, 0]
        return sound * (1 - self.dropout) * table[codes, levels], sound * self.dropout * dropped, false

    def refitted(self, codes: NDArray[Any], counts: Floats, stretches: NDArray[Any]) -> Noise:
        """One step of expectation-maximisation, given the expected ``counts`` of [observation, share] and
        the expected sites in (balanced, lost, skewed, garbled) stretches."""
        usual, noise = Noise.usual(self.amplified), self
        # Most pairs of an observation and a share are all but impossible, and are not worth the time.
        rows, levels = np.nonzero(counts > parameters.NEGLIGIBLE_COUNT)
        codes, counts = codes[rows], counts[rows, levels]
        # Read errors have a floor in amplified DNA, where a few hundred reads cannot show them to be rare.
        errors = parameters.READ_ERRORS[1:] if self.amplified else parameters.READ_ERRORS
        for name, grid in (("error", errors), ("overdispersion", parameters.OVERDISPERSIONS)):
            at, prior = grid.index(getattr(noise, name)), grid.index(getattr(usual, name))
            steps = [step for step in (at, at - 1, at + 1) if 0 <= step < len(grid)]
            options = [replace(noise, **{name: grid[step]}) for step in steps]  # type: ignore[arg-type]
            fits = [np.vdot(counts, np.log(sum(option._parts(codes, levels)))) for option in options]
            noise = options[int(np.argmax(np.array(fits) - np.abs(np.array(steps) - prior)))]
        if self.amplified:
            steady = parameters.PRIOR_SITES
            most_false = parameters.MAX_FALSE_ALLELES_AMPLIFIED
        else:
            steady = parameters.UNAMPLIFIED_DROPOUT_PRIOR_SITES
            most_false = parameters.MAX_FALSE_ALLELES_UNAMPLIFIED
        most_dropout = parameters.MAX_DROPOUT
        if self.faithful:
            most_dropout, most_false = parameters.MAX_DROPOUT_FAITHFUL, parameters.MAX_FALSE_ALLELES_FAITHFUL
        least_dropout = usual.dropout / parameters.DROPOUT_FLOOR_DIVISOR
        least_false = usual.false_alleles / parameters.FALSE_ALLELES_FLOOR_DIVISOR
        low, high = parameters.MIXED_SHARES
        mixed = counts * ((low < SHARES) & (high > SHARES))[levels]
        for _ in range(parameters.NOISE_ROUNDS):
            faithful, dropped, false = noise._parts(codes, levels)
            total = faithful + dropped + false
            dropout = _rate(
                np.vdot(mixed, dropped / (faithful + dropped)), mixed.sum(), usual.dropout, steady
            )
            wrong = _rate(np.vdot(counts, false / total), counts.sum(), usual.false_alleles)
            noise = replace(
                noise,
                dropout=_between(dropout, least_dropout, most_dropout),
                false_alleles=_between(wrong, least_false, most_false),
            )
        if not self.length:
            return noise
        _, lost, skewed, garbled = stretches
        sites = stretches.sum()
        least = parameters.MIN_STRETCH_SHARE
        kept = _between(_rate(lost, sites, usual.lost), least, parameters.MAX_LOST)
        return replace(
            noise,
            lost=kept,
            skewed=_between(_rate(skewed, sites, usual.skewed), least, parameters.MAX_LOST_OR_SKEWED - kept),
            garbled=_between(_rate(garbled, sites, usual.garbled), *parameters.GARBLED_BOUNDS),
        )


def _between(rate: float, least: float, most: float) -> float:
    return min(max(rate, least), most)


def _rate(events: Any, sites: Any, usual: float, prior_sites: float = parameters.PRIOR_SITES) -> float:
    return float((events + prior_sites * usual) / (sites + prior_sites))
