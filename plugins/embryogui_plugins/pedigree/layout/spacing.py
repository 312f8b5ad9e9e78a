"""Each symbol's place in its row: parents over the middle of their children, as nearly as the order allows."""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from embryogui_plugins.pedigree.layout.generations import Layout, Symbol
from embryogui_plugins.pedigree.method.sum_product import Floats

# Weights against that of centring: of keeping siblings close, a donor near, and unrelated families together.
_CLOSE, _NEAR, _TOGETHER = 0.08, 0.05, 1e-6


def _least_squares(curvature: Floats, pull: Floats, gaps: Floats) -> Floats:
    """Minimise x'Hx/2 - pull·x with x[i] - x[i-1] >= gaps[i], by a primal-dual active set.

    A gap is NaN at the start of a row. Chains that touch move as one block.
    """
    bound = np.isfinite(gaps)
    touching = bound.copy()
    for _ in range(60):
        starts, block = np.flatnonzero(~touching), (~touching).cumsum() - 1
        offsets = np.where(touching, gaps, 0).cumsum()
        merged = np.add.reduceat(np.add.reduceat(curvature, starts, 1), starts, 0)
        x: Floats = (
            np.linalg.solve(merged, np.add.reduceat(pull - curvature @ offsets, starts))[block] + offsets
        )
        pressure = np.r_[0, (pull - curvature @ x).cumsum()[:-1]]
        wanted = bound & np.where(touching, pressure > -1e-9, np.diff(x, prepend=0) < gaps - 1e-7)
        if (wanted == touching).all():
            break
        touching = wanted
    return x


def space_out(layout: Layout) -> None:
    chains = [chain for row in layout.rows for chain in row]
    if not chains:
        return
    where = {
        symbol: (index, place) for index, chain in enumerate(chains) for place, symbol in enumerate(chain)
    }
    curvature, pull = _TOGETHER * np.eye(len(chains)), np.zeros(len(chains))

    def attract(upper: tuple[Symbol, ...], lower: tuple[Symbol, ...], weight: float) -> None:
        """Adds weight × (the middle of the upper - the middle of the lower)²."""
        terms = [(where[s], 1 / len(upper)) for s in upper] + [(where[s], -1 / len(lower)) for s in lower]
        constant = sum(place * share for (_, place), share in terms)
        for (index, _), share in terms:
            pull[index] -= weight * share * constant
            for (other, _), other_share in terms:
                curvature[index, other] += weight * share * other_share

    for brood in layout.broods:
        brood.children.sort(key=lambda child: child.x)
        ends = (brood.children[0], brood.children[-1])
        # A kink in the line to an only child shows far more than a sibship that is off centre.
        attract(brood.parents, ends, 1 if len(brood.children) > 1 else 100)
        for child in brood.children:
            attract(brood.parents, (child,), _CLOSE)
        for other, _ in brood.others:
            attract((other,), brood.parents, _NEAR)
    gaps = np.array([gap for row in layout.rows for gap in (np.nan, *map(len, row[:-1]))])
    for chain, x in zip(chains, _least_squares(curvature, pull, gaps), strict=True):
        for place, symbol in enumerate(chain):
            symbol.x = round(float(x), 3) + place
    for row in layout.rows:
        _follow_drags(row)
    left = min(symbol.x for symbol in layout.symbols)
    for symbol in layout.symbols:
        symbol.x -= left


def _follow_drags(row: list[list[Symbol]]) -> None:
    """Partners move together, and may change sides. Neighbours give way, so that no symbols ever overlap."""
    wanted, dragged = {}, set()
    for chain in row:
        shifts = [symbol.person.shift for symbol in chain if not symbol.repeat] or [0]
        places = [symbol.x + (shifts[0] if symbol.repeat else symbol.person.shift) for symbol in chain]
        if any(shifts):
            dragged.add(id(chain))
        if places[0] > places[-1]:
            chain.reverse()
        wanted[id(chain)] = sum(places) / len(places)
    row.sort(key=lambda chain: wanted[id(chain)])
    starts = [wanted[id(chain)] - (len(chain) - 1) / 2 for chain in row]
    anchor = next((index for index, chain in enumerate(row) if id(chain) in dragged), 0)
    for before, after in pairwise(range(anchor, len(row))):
        starts[after] = max(starts[after], starts[before] + len(row[before]))
    for after, before in pairwise(range(anchor, -1, -1)):
        starts[before] = min(starts[before], starts[after] - len(row[before]))
    for chain, start in zip(row, starts, strict=True):
        for place, symbol in enumerate(chain):
            symbol.x = start + place
