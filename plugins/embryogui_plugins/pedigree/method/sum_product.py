"""Exact genotype posteriors by sum-product on a junction tree, for many families at once.

A genotype is ordered: 0 no variant, 1 the father's copy has it, 2 the mother's copy, 3 both. The tree is
planned once. Its cliques are then batched by height and size, so that a pass costs a few dozen array
operations however many families there are.
"""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from embryogui.errors import InputError

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Trio = tuple[int, int, int]

MAX_CLIQUE = 11
MAX_ENTRIES = 60_000_000
_TINY = 1e-300


class TooManyLoops(InputError):
    def __init__(self, node: int) -> None:
        super().__init__("The family has too many interlocking loops to be computed exactly.")
        self.node = node


def _from_parents(paternal: Floats, maternal: Floats) -> Floats:
    """The four genotypes' chances, given the chance of the variant on each copy."""
    p, m = paternal, maternal
    return np.array([(1 - p) * (1 - m), p * (1 - m), (1 - p) * m, p * m])


_PASSES = np.array([0, 0.5, 0.5, 1])
_MENDEL = _from_parents(_PASSES[:, None], _PASSES[None, :]).ravel()


@cache
def _projection(size: int, axes: tuple[int, ...]) -> Ints:
    """For each entry of a clique's table, the entry of a table over these of its axes."""
    entries = np.arange(4**size)
    index = np.zeros_like(entries)
    for axis in axes:
        index = 4 * index + (entries >> 2 * (size - 1 - axis) & 3)
    return index


@cache
def _transmission(size: int, trios: tuple[tuple[int, ...], ...]) -> Floats:
    table = np.ones(4**size)
    for axes in trios:
        table *= _MENDEL[_projection(size, axes)]
    return table


def _eliminate(count: int, trios: Sequence[Trio]) -> tuple[list[int], list[set[int]]]:
    """A fewest-neighbours-first order, and each node's neighbours when its turn comes."""
    around: list[set[int]] = [set() for _ in range(count)]
    for child, father, mother in trios:
        around[child].update((father, mother))
        around[father].update((child, mother))
        around[mother].update((child, father))
    queue = [(len(others), 0, node) for node, others in enumerate(around)]
    heapq.heapify(queue)
    order, gone = [], [False] * count
    while queue:
        degree, wave, node = heapq.heappop(queue)
        if gone[node] or degree != len(around[node]):
            continue
        if degree >= MAX_CLIQUE:
            raise TooManyLoops(node)
        gone[node] = True
        order.append(node)
        for other in around[node]:
            linked = around[other]
            linked |= around[node]
            linked -= {node, other}
            heapq.heappush(queue, (len(linked), wave + 1, other))
    return order, around


@dataclass(frozen=True)
class _Batch:
    """Cliques of one size and height. Tables are (entries, cliques), and their first axis is the clique's node.

    Messages over one person go to ``singles``. Wider ones lie in ``span`` of a flat buffer, and each of
    ``incoming`` lists some cliques with the places in that buffer to multiply them by.
    """

    nodes: Ints
    transmission: Floats
    span: slice
    singles: Ints | None
    incoming: list[tuple[Ints, Ints]]


class JunctionTree:
    """``trios`` lists (child, father, mother) among ``count`` nodes; all the others are founders."""

    def __init__(self, count: int, trios: Sequence[Trio]) -> None:
        order, around = _eliminate(count, trios)
        rank = dict(zip(order, range(count), strict=True)).__getitem__
        scopes = [(node, *sorted(around[node], key=rank)) for node in range(count)]
        if sum(4 ** len(scope) for scope in scopes) > MAX_ENTRIES:
            raise TooManyLoops(max(scopes, key=len)[0])
        factors: list[tuple[tuple[int, ...], ...]] = [()] * count
        for trio in trios:
            home = min(trio, key=rank)
            factors[home] += (tuple(map(scopes[home].index, trio)),)
        height, senders, groups = [0] * count, defaultdict(list), defaultdict(list)
        for node in order:
            scope = scopes[node]
            groups[height[node], len(scope)].append(node)
            if len(scope) > 1:
                height[scope[1]] = max(height[scope[1]], height[node] + 1)
            if len(scope) > 2:
                senders[scope[1]].append(node)
        self.founders = np.ones(count, bool)
        self.founders[[trio[0] for trio in trios]] = False
        self._batches, self._width = [], 0
        start, stride = np.zeros(count, np.intp), np.zeros(count, np.intp)
        for (_, size), nodes in sorted(groups.items()):
            rounds: defaultdict[int, list[tuple[int, int, Ints]]] = defaultdict(list)
            for place, node in enumerate(nodes):
                for turn, sender in enumerate(senders.get(node, ())):
                    axes = tuple(map(scopes[node].index, scopes[sender][1:]))
                    rounds[turn].append((place, sender, _projection(size, axes)))
            incoming = []
            for edges in rounds.values():
                places, sources, entries = (np.array(part) for part in zip(*edges, strict=True))
                incoming.append((places, (entries.T * stride[sources] + start[sources]).copy()))
            span = slice(self._width, self._width + 4 ** (size - 1) * len(nodes))
            start[nodes], stride[nodes], self._width = (
                span.start + np.arange(len(nodes)),
                len(nodes),
                span.stop,
            )
            singles = np.array([scopes[node][1] for node in nodes]) if size == 2 else None
            tables = np.array([_transmission(size, factors[node]) for node in nodes]).T.copy()
            self._batches.append(_Batch(np.array(nodes), tables, span, singles, incoming))

    def posteriors(self, evidence: Floats, allele_frequency: float) -> tuple[Floats, Floats]:
        """P(genotype | all evidence) as (4, nodes), from each node's P(own evidence | genotype).

        Also each node's share of the log-likelihood, which is -inf for one node of an impossible family.
        """
        frequency = np.array(allele_frequency)
        local = np.where(self.founders, _from_parents(frequency, frequency)[:, None], 1.0) * evidence
        messages, scales, tables = np.empty(self._width), np.empty(local.shape[1]), []
        for batch in self._batches:
            count = len(batch.nodes)
            table = batch.transmission.reshape(4, -1, count) * local[:, None, batch.nodes]
            flat = table.reshape(-1, count)
            for places, entries in batch.incoming:
                flat[:, places] *= messages[entries]
            message = table.sum(0)
            scales[batch.nodes] = scale = message.max(0)
            tables.append((table, message))
            message = message / np.maximum(scale, _TINY)
            if batch.singles is None:
                messages[batch.span] = message.ravel()
            else:
                for genotype in range(4):
                    np.multiply.at(local[genotype], batch.singles, message[genotype])
        beliefs, found = np.ones(self._width), np.empty_like(local)
        for batch, (table, message) in zip(reversed(self._batches), reversed(tables), strict=True):
            above = (
                beliefs[batch.span].reshape(message.shape)
                if batch.singles is None
                else found[:, batch.singles]
            )
            table *= above / np.maximum(message, _TINY)
            found[:, batch.nodes] = table.sum(1)
            for places, entries in batch.incoming:
                beliefs[entries] = 0
                np.add.at(beliefs, entries.ravel(), table.reshape(-1, len(batch.nodes))[:, places].ravel())
        with np.errstate(divide="ignore"):
            return found, np.log(scales)
