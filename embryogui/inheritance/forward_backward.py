"""The forward-backward algorithm for a product of small Markov chains."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from embryogui.compiled import compiled

Singles = NDArray[np.float32]
Floats = NDArray[np.float64]
Ints = NDArray[np.int32]


# Rows of the table are spread out over configurations and states once, and kept in about this many numbers.
_KEPT = 1 << 18


@compiled(fastmath=True, error_model="numpy", inline="always")
def _step(weights: Floats, stay: Floats, site: int, sizes: Ints, chances: Floats, forwards: bool) -> None:
    """Along each axis the state stays, or else is drawn afresh from that axis's ``chances``."""
    inner = len(weights)
    for axis in range(len(sizes)):
        size, kept = sizes[axis], stay[site, axis]
        block, inner = inner, inner // size
        start = 0
        while start < len(weights):
            # Unsigned indices spare numba its test for negative ones.
            if size == 2:
                first, second = chances[axis, 0] * (1 - kept), chances[axis, 1] * (1 - kept)
                for at in range(start, start + inner):
                    a, b = weights[np.uint32(at)], weights[np.uint32(at + inner)]
                    mixed = a * first + b * second
                    weights[np.uint32(at)] = a * kept + ((a + b) * first if forwards else mixed)
                    weights[np.uint32(at + inner)] = b * kept + ((a + b) * second if forwards else mixed)
            else:
                for at in range(start, start + inner):
                    total = 0.0
                    for value in range(size):
                        total += weights[np.uint32(at + value * inner)] * (
                            1.0 if forwards else chances[axis, value]
                        )
                    total *= 1 - kept
                    for value in range(size):
                        place = np.uint32(at + value * inner)
                        weights[place] = weights[place] * kept + total * (
                            chances[axis, value] if forwards else 1.0
                        )
            start += block


@compiled(fastmath=True, error_model="numpy", inline="always")
def _row(table: Floats, columns: Ints, code: int, rows: Floats, held: Ints) -> int:
    """The place in ``rows`` that holds this code's [configuration, state]. The given ones come last."""
    if code < 0:
        return len(held) - 1 - code
    place = code if code < len(held) else code % len(held)
    if held[place] != code:
        held[place] = code
        for g in range(columns.shape[0]):
            for state in range(columns.shape[1]):
                rows[place, g, state] = table[code, np.uint32(columns[g, state])]
    return place


@compiled(fastmath=True, error_model="numpy")
def forward_backward(
    table: Floats,
    codes: Ints,
    columns: Ints,
    given: Floats,
    prior: Singles,
    negligible: float,
    stay: Floats,
    sizes: Ints,
    chances: Floats,
    posterior: Singles,
    emission: Singles,
    message: Singles,
    counts: Floats,
    steps: Floats,
) -> float:
    """The log-likelihood of a chain whose first site has ``stay`` 0.

    State s emits Σ_g prior[site, g] table[codes[site], columns[g, s]], less the configurations g whose prior
    is ``negligible``. Unless ``posterior`` is empty, it and ``emission`` [site, state] are filled, with
    ``message`` [site, g], the likelihood of the whole chain's data given g, and the expected ``counts`` of
    each cell of the table. Unless it is empty, ``steps`` gets each site's likelihood given those before it.
    A site with the code -1 - n takes ``given[n, g, s]`` in place of the table's cell.
    """
    sites, (configurations, states), full = len(codes), columns.shape, len(posterior) > 0
    weights, emitted = np.full(states, 1.0 / states), np.empty(states)
    held = np.full(max(1, min(len(table), _KEPT // columns.size)), -1, np.int32)
    rows = np.empty((len(held) + len(given), configurations, states))
    for row in range(len(given)):
        for g in range(configurations):
            for state in range(states):
                rows[len(held) + row, g, state] = given[row, g, state]
    log_likelihood, scale = 0.0, 1.0
    for site in range(sites):
        _step(weights, stay, site, sizes, chances, True)
        emitted[:] = 0.0
        row = _row(table, columns, codes[site], rows, held)
        for g in range(configurations):
            chance = prior[site, g]
            if chance > negligible:
                for state in range(states):
                    emitted[state] += chance * rows[row, g, state]
        total = 0.0
        for state in range(states):
            if full:
                posterior[site, state], emission[site, state] = weights[state], emitted[state]
            weights[state] *= emitted[state]
            total += weights[state]
        for state in range(states):
            weights[state] = weights[state] / total + 1e-36
        if len(steps):
            steps[site] = total
        scale *= total
        if scale < 1e-200:
            log_likelihood, scale = log_likelihood + np.log(scale), 1.0
    weights[:] = 1.0
    for site in range(sites - 1 if full else -1, -1, -1):
        total, ahead, code = 0.0, 0.0, codes[site]
        for state in range(states):
            emitted[state] = posterior[site, state] * weights[state]
            total += emitted[state] * emission[site, state]
            weights[state] *= emission[site, state]
            ahead += weights[state]
        for state in range(states):
            emitted[state] /= total
            posterior[site, state] = emitted[state] * emission[site, state]
            weights[state] = weights[state] / ahead + 1e-36
        row = _row(table, columns, code, rows, held)
        for g in range(configurations):
            likelihood, chance = 0.0, prior[site, g]
            for state in range(states):
                likelihood += emitted[state] * rows[row, g, state]
            message[site, g] = likelihood
            if len(counts) and code >= 0 and chance * likelihood > 1e-4:
                for state in range(states):
                    column = np.uint32(columns[g, state])
                    counts[code, column] += chance * emitted[state] * table[code, column]
        _step(weights, stay, site, sizes, chances, False)
    return log_likelihood + float(np.log(scale))
