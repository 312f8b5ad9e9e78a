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

from embryogui.formats.genotypes import UNLISTED, Genotypes

Floats = NDArray[np.float64]

# Shares of ALT are kept on this grid. Two further levels stand for sites that fail in every sample.
SHARES = np.linspace(0, 1, 25)
ANY_GENOTYPE, ALL_HETEROZYGOUS = len(SHARES), len(SHARES) + 1
LEVELS = len(SHARES) + 2
STRETCH_LENGTHS = (2_000, 8_000, 25_000, 80_000)

# An observation is one number: 0 for none, then every pair of read counts, three calls, and "unlisted".
# Deeper sites are scaled down: beyond this depth, amplification and mapping set the error, not sampling.
_MAX_DEPTH = 40
_DEPTH, _ALT = np.tril_indices(_MAX_DEPTH + 1)
FIRST_CALL = len(_DEPTH)
_ERRORS = (0.001, 0.003, 0.007, 0.015, 0.03, 0.05)
_OVERDISPERSIONS = (0.01, 0.04, 0.1, 0.2, 0.35)
# A fit starts from the defaults, which weigh as much as this many sites.
_PRIOR_SITES = 30.0


def observation_codes(genotypes: Genotypes, row: int) -> NDArray[np.int32]:
    alt = genotypes.alt_reads[row].astype(np.int32)
    depth, call = alt + genotypes.ref_reads[row], genotypes.call[row].astype(np.int32)
    deep = depth > _MAX_DEPTH
    alt[deep], depth[deep] = np.rint(alt[deep] * _MAX_DEPTH / depth[deep]), _MAX_DEPTH
    return np.asarray(np.where((depth == 0) & (call >= 0), FIRST_CALL + call, depth * (depth + 1) // 2 + alt))


def _beta_binomial(a: Any, b: Any) -> Floats:
    """[pair of read counts, value of a and b]."""

    def log_rising(start: Any) -> Floats:
        steps = np.log(np.atleast_1d(start)[None, :] + np.arange(_MAX_DEPTH)[:, None])
        return np.vstack([np.zeros(steps.shape[1]), steps.cumsum(axis=0)])

    factorial, ref = log_rising(1.0), _DEPTH - _ALT
    ways = factorial[_DEPTH] - factorial[_ALT] - factorial[ref]
    return np.asarray(np.exp(ways + log_rising(a)[_ALT] + log_rising(b)[ref] - log_rising(a + b)[_DEPTH]))


@cache
def _faithful(error: float, overdispersion: float) -> Floats:
    mean, size = SHARES * (1 - error) + (1 - SHARES) * error, 1 / overdispersion - 1
    heterozygous = np.clip((np.minimum(SHARES, 1 - SHARES) - 0.04) / 0.2, 0, 1)
    calls = np.array([(1 - heterozygous) * (SHARES < 0.5), heterozygous, (1 - heterozygous) * (SHARES > 0.5)])
    reads = _beta_binomial(mean * size, (1 - mean) * size)
    return np.vstack([reads, calls * (1 - error) + error / 3, np.ones(len(SHARES))])


@cache
def _uninformed() -> Floats:
    """Observations of a false allele, of any genotype, and of a site that looks heterozygous in everyone."""
    shape = np.array([0.7, 0.25, 3.0])
    calls = [[0.1, 1 / 3, 0.08], [0.8, 1 / 3, 0.84], [0.1, 1 / 3, 0.08], [0.7, 0.7, 0.4]]
    return np.vstack([_beta_binomial(shape, shape), calls])


@dataclass(frozen=True)
class Noise:
    """``lost``, ``skewed`` and ``garbled`` are the shares of the genome in stretches where one copy is lost,
    is three times as strong, or nothing can be trusted; ``length`` is their mean in bp, 0 for no stretches.

    In a file of variants alone, ``missed`` is the chance that an ALT homozygote is not listed, and ``depth``
    the mean depth of listed sites.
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
    missed: float = 0.5
    depth: float = 20.0

    @classmethod
    def usual(cls, amplified: bool) -> Noise:
        if amplified:
            return cls(True, 0.007, 0.1, 0.1, 0.01, lost=0.2, skewed=0.3, garbled=0.002, length=25_000)
        return cls(False, 0.003, 0.01, 0.003, 0.001)

    @property
    def total_dropout(self) -> float:
        """The chance that a heterozygous site's DNA holds only one allele."""
        return 1 - (1 - self.dropout) * (1 - self.lost)

    def likelihoods(self, codes: NDArray[Any]) -> Floats:
        """[observation, level]."""
        return np.hstack([np.sum(self._parts(codes), axis=0), _uninformed()[codes, 1:]])

    def _parts(self, codes: NDArray[Any]) -> tuple[Floats, Floats, Floats]:
        faithful = _faithful(self.error, self.overdispersion)[codes]
        faithful[codes == FIRST_CALL + UNLISTED] = self.missed + (1 - self.missed) * np.exp(
            -self.depth * SHARES
        )
        dropped = faithful[:, -1:] * SHARES + faithful[:, :1] * (1 - SHARES)
        sound = 1 - self.false_alleles
        false = np.broadcast_to(self.false_alleles * _uninformed()[codes, :1], faithful.shape)
        return sound * (1 - self.dropout) * faithful, sound * self.dropout * dropped, false

    def refitted(self, codes: NDArray[Any], counts: Floats, stretches: NDArray[Any]) -> Noise:
        """One step of expectation-maximisation, given the expected ``counts`` of [observation, share] and
        the expected sites in (balanced, lost, skewed, garbled) stretches."""
        usual, noise = Noise.usual(self.amplified), self
        # Read errors have a floor in amplified DNA, where a few hundred reads cannot show them to be rare.
        for name, grid in (("error", _ERRORS[self.amplified :]), ("overdispersion", _OVERDISPERSIONS)):
            at, prior = grid.index(getattr(noise, name)), grid.index(getattr(usual, name))
            steps = [step for step in (at, at - 1, at + 1) if 0 <= step < len(grid)]
            options = [replace(noise, **{name: grid[step]}) for step in steps]  # type: ignore[arg-type]
            fits = [np.vdot(counts, np.log(sum(option._parts(codes)))) for option in options]
            noise = options[int(np.argmax(np.array(fits) - np.abs(np.array(steps) - prior)))]
        # In a run of homozygosity nothing speaks against dropout, which must not then creep up.
        steady = _PRIOR_SITES * (1 if self.amplified else 10)
        mixed = counts * ((SHARES > 0.1) & (SHARES < 0.9))
        for _ in range(3):
            faithful, dropped, false = noise._parts(codes)
            total = faithful + dropped + false
            dropout = _rate(
                np.vdot(mixed, dropped / (faithful + dropped)), mixed.sum(), usual.dropout, steady
            )
            wrong = _rate(np.vdot(counts, false / total), counts.sum(), usual.false_alleles)
            noise = replace(
                noise,
                dropout=min(max(dropout, usual.dropout / 10), 0.97),
                false_alleles=min(max(wrong, usual.false_alleles / 3), 0.2 if self.amplified else 0.05),
            )
        if not self.length:
            return noise
        _, lost, skewed, garbled = stretches
        kept = min(max(_rate(lost, stretches.sum(), usual.lost), 0.03), 0.7)
        return replace(
            noise,
            lost=kept,
            skewed=min(max(_rate(skewed, stretches.sum(), usual.skewed), 0.03), 0.9 - kept),
            garbled=min(max(_rate(garbled, stretches.sum(), usual.garbled), 3e-4), 0.05),
        )


def _rate(events: Any, sites: Any, usual: float, prior_sites: float = _PRIOR_SITES) -> float:
    return float((events + prior_sites * usual) / (sites + prior_sites))
