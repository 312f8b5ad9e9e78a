"""S4's compiled loops: selecting SNPs into groups, and the Gibbs sampler."""

from __future__ import annotations

import math

import numpy as np

from embryogui.compiled import compiled
from embryogui_plugins.prs.building.files.cohort import Index, Singles
from embryogui_plugins.prs.scores.score import Floats

_REACH_CM, _UNCORRELATED, _TOO_CORRELATED, _MOST_RISE = 3.0, math.sqrt(0.02), 0.85, 5.0
_MOST_MEMBERS = 32


@compiled(fastmath=True)
def select(r: Singles, z: Floats, cm: Floats, order: Index) -> Index:
    """Each SNP's group, or -1.

    In order, a SNP starts a group if it is nearly uncorrelated with all chosen within 3 cM. Otherwise it joins
    its most correlated group, unless |r| ≥ 0.85 or the joint fit would raise some |z| by more than 5.
    """
    count = len(z)
    group, sizes, groups = np.full(count, -1), np.zeros(count, np.int64), 0
    members = np.zeros((count, _MOST_MEMBERS), np.int64)
    # Each group's R⁻¹, grown a row at a time.
    inverses = np.zeros((count, _MOST_MEMBERS, _MOST_MEMBERS))
    lean, theta = np.zeros(_MOST_MEMBERS), np.zeros(_MOST_MEMBERS)
    for snp in order:
        closest, home = 0.0, -1
        for other in range(count):
            if group[other] >= 0 and abs(r[snp, other]) > closest and abs(cm[snp] - cm[other]) <= _REACH_CM:
                closest, home = abs(r[snp, other]), group[other]
        if closest >= _TOO_CORRELATED:
            continue
        if closest < _UNCORRELATED:
            home = groups
        size, inverse, own, rest = sizes[home], inverses[home], 1.0, z[snp]
        for i in range(size):
            lean[i] = theta[i] = 0.0
            for j in range(size):
                lean[i] += inverse[i, j] * r[snp, members[home, j]]
                theta[i] += inverse[i, j] * z[members[home, j]]
            own -= lean[i] * r[snp, members[home, i]]
            rest -= lean[i] * z[members[home, i]]
        own = max(own, 1e-3)
        rise = abs(rest) / math.sqrt(own) - abs(z[snp])
        for i in range(size):
            joint = abs(theta[i] - lean[i] * rest / own) / math.sqrt(inverse[i, i] + lean[i] ** 2 / own)
            rise = max(rise, joint - max(abs(z[members[home, i]]), abs(theta[i]) / math.sqrt(inverse[i, i])))
        if rise > _MOST_RISE:
            continue
        if size == _MOST_MEMBERS:
            home, size, own, inverse = groups, 0, 1.0, inverses[groups]
        groups += home == groups
        lean[size] = -1.0
        for i in range(size + 1):
            for j in range(size + 1):
                inverse[i, j] += lean[i] * lean[j] / own
        group[snp], members[home, size], sizes[home] = home, snp, size + 1
    return group


@compiled(fastmath=True)
def gig(p: float, a: float, b: float) -> float:
    """A draw from the density x^(p - 1) exp(-(ax + b/x)/2).

    The logarithm's density is log-concave. It is sampled under a flat top and two tangents (Devroye 2014).
    """
    lam, product = abs(p), max(a * b, 1e-200)
    root = math.sqrt(lam * lam + product)
    # About the mode, the log density of y is -up (e^y - 1) - down (e^-y - 1) + lam y.
    up = (root + lam) / 2
    down = product / (4 * up)
    right = 1 + 1 / root + math.sqrt(2 / root)
    left = 1 + 0.5 / down + math.sqrt(2 / root)
    t, s = math.log(right), math.log(left)
    if lam * s > 1 + math.sqrt(lam):
        s = (1 + math.sqrt(lam)) / lam
        left = math.exp(s)
    right_tail, left_tail = 1 / (up * right - down / right - lam), 1 / (down * left - up / left + lam)
    t -= right_tail * (up * (right - 1) + down * (1 / right - 1) - lam * t)
    s -= left_tail * (up * (1 / left - 1) + down * (left - 1) + lam * s)
    while True:
        pick, depth = np.random.random() * (s + t + right_tail + left_tail), 0.0
        if pick < s + t:
            y = pick - s
        else:
            depth = np.random.exponential()
            y = t + right_tail * depth if pick < s + t + right_tail else -s - left_tail * depth
        x = math.exp(min(max(y, -500.0), 500.0))
        if up * (x - 1) + down * (1 / x - 1) - lam * y - depth <= np.random.exponential():
            return 2 * up * x / a if p >= 0 else b / (2 * up * x)


@compiled(fastmath=True)
def gibbs(
    r: Singles,
    starts: Index,
    rest: Singles,
    theta: Floats,
    psi: Floats,
    phi: Floats,
    a: float,
    b: float,
    count: int,
    seed: int,
) -> Floats:
    """Group by group, θ | ψ ~ N(A⁻¹z, A⁻¹) with A = R + diag(1/ψ), where z is less the other groups' effects.

    ``rest`` is z - Rθ. Gives the mean of A⁻¹z over the iterations.
    """
    np.random.seed(seed)
    mean, upper = np.zeros(len(theta)), np.zeros((_MOST_MEMBERS, _MOST_MEMBERS))
    centre, draw = np.zeros(_MOST_MEMBERS), np.zeros(_MOST_MEMBERS)
    for _ in range(count):
        for group in range(len(starts) - 1):
            first, size = starts[group], starts[group + 1] - starts[group]
            for i in range(size):
                total, row = float(rest[first + i]), r[first + i, first : first + size]
                for j in range(size):
                    upper[i, j] = row[j]
                    total += row[j] * theta[first + j]
                upper[i, i] += 1 / psi[first + i]
                centre[i] = total
            # Cholesky's A = U'U, with U'⁻¹z alongside.
            for i in range(size):
                pivot = math.sqrt(max(upper[i, i], 1e-6))
                for j in range(_MOST_MEMBERS):
                    draw[j] = upper[i, j] / pivot
                    upper[i, j] = draw[j]
                centre[i] /= pivot
                for k in range(i + 1, size):
                    factor = draw[k]
                    centre[k] -= factor * centre[i]
                    for j in range(_MOST_MEMBERS):
                        upper[k, j] -= factor * draw[j]
            for i in range(size - 1, -1, -1):
                expected, drawn = centre[i], centre[i] + np.random.randn()
                for j in range(i + 1, size):
                    expected -= upper[i, j] * centre[j]
                    drawn -= upper[i, j] * draw[j]
                centre[i], draw[i] = expected / upper[i, i], drawn / upper[i, i]
            upper[:size] = 0.0
            for i in range(size):
                snp = first + i
                change, row, theta[snp] = np.float32(draw[i] - theta[snp]), r[snp], draw[i]
                for other in range(len(rest)):
                    rest[other] -= change * row[other]
                mean[snp] += centre[i] / count
                delta = np.random.gamma(a + b, 1 / (psi[snp] + phi[snp]))
                psi[snp] = max(gig(a - 0.5, 2 * delta, draw[i] ** 2 + 1e-24), 1e-12)
    return mean
