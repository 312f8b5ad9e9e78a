"""The forward-backward algorithm for a product of small Markov chains."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from embryogui.genome.compiled import compiled

Singles = NDArray[np.float32]
Floats = NDArray[np.float64]
Ints = NDArray[np.int32]


@compiled(fastmath=True, error_model="numpy", inline="always")
def _step(weights: Floats, stay: Floats, site: int, sizes: Ints, chances: Floats, forwards: bool) -> None:
    """Along each axis the state stays, or else is drawn afresh from that axis's ``chances``."""
    inner = len(weights)
    for axis in range(len(sizes)):
        size, kept = sizes[axis], stay[site, axis]
        block, inner = inner, inner // size
        for start in range(0, len(weights), block):
            for first in range(start, start + inner):
                total = 0.0
                for value in range(size):
                    total += weights[first + value * inner] * (1.0 if forwards else chances[axis, value])
                total *= 1 - kept
                for value in range(size):
                    fresh = total * (chances[axis, value] if forwards else 1.0)
                    weights[first + value * inner] = weights[first + value * inner] * kept + fresh


@compiled(fastmath=True, error_model="numpy")
def forward_backward(
    table: Floats,
    codes: Ints,
    columns: Ints,
    prior: Singles,
    negligible: float,
    stay: Floats,
    sizes: Ints,
    chances: Floats,
    posterior: Singles,
    emission: Singles,
    message: Singles,
    counts: Floats,
) -> float:
    """The log-likelihood of a chain whose first site has ``stay`` 0.

    State s emits Σ_g prior[site, g] table[codes[site], columns[g, s]], less the configurations g whose prior
    is ``negligible``. Unless ``posterior`` is empty, it and ``emission`` [site, state] are filled, with
    ``message`` [site, g], the likelihood of the whole chain's data given g, and the expected ``counts`` of
    each cell of the table.
    """
    sites, (configurations, states), full = len(codes), columns.shape, len(posterior) > 0
    weights, emitted = np.full(states, 1.0 / states), np.empty(states)
    log_likelihood, scale = 0.0, 1.0
    for site in range(sites):
        _step(weights, stay, site, sizes, chances, True)
        emitted[:] = 0.0
        code = codes[site]
        for g in range(configurations):
            chance = prior[site, g]
            if chance > negligible:
                for state in range(states):
                    emitted[state] += chance * table[code, np.uint32(columns[g, state])]
        total = 0.0
        for state in range(states):
            if full:
                posterior[site, state], emission[site, state] = weights[state], emitted[state]
            weights[state] *= emitted[state]
            total += weights[state]
        for state in range(states):
            weights[state] = weights[state] / total + 1e-36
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
        for g in range(configurations):
            likelihood, chance = 0.0, prior[site, g]
            for state in range(states):
                likelihood += emitted[state] * table[code, np.uint32(columns[g, state])]
            message[site, g] = likelihood
            if len(counts) and chance * likelihood > 1e-4:
                for state in range(states):
                    column = np.uint32(columns[g, state])
                    counts[code, column] += chance * emitted[state] * table[code, column]
        _step(weights, stay, site, sizes, chances, False)
    return log_likelihood + float(np.log(scale))
