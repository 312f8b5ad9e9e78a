"""Funnel limits: how far a month's, a run's or an operator's rate may lie from the laboratory's by chance."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from typing import Literal, NamedTuple

from scipy.special import bdtrik

# The chance that a sound laboratory has a group over its upper limit, in one indicator; the same for the lower.
FALSE_ALARMS = 0.005
# With fewer groups than this, the limits are still the usual 99.8% ones.
_FEWEST_GROUPS = 5
# A small laboratory's own estimate of the correlation is often 0 by chance, which no real one's is.
_LEAST_CORRELATION = 0.05


class Count(NamedTuple):
    """Some of a group's trials. Those of one ``cluster``, such as a couple's embryos, are not independent.

    ``chance`` is that of an event in each, if the group is like the whole laboratory.
    """

    group: str
    cluster: Hashable
    trials: int
    events: int
    chance: float


class Rate(NamedTuple):
    """``expected``, ``low`` and ``high`` are shares, as ``share`` is."""

    trials: int
    events: int
    expected: float
    low: float
    high: float

    @property
    def share(self) -> float:
        return self.events / self.trials

    @property
    def beyond(self) -> Literal["high", "low", ""]:
        if self.share > self.high:
            return "high"
        return "low" if self.share < self.low else ""


def rates(counts: Sequence[Count]) -> Mapping[str, Rate]:
    """Exact binomial limits, for as many independent trials as a group's are worth.

    That is n / (d (1 - s)), where d is Kish's design effect, 1 + ρ (Σm² / Σm - 1) over the sizes m of its
    clusters, and s is the group's share of all trials: a large group itself draws the laboratory's rate towards it.
    """
    trials: Counter[str] = Counter()
    events: Counter[str] = Counter()
    expected: dict[str, float] = {}
    sizes: Counter[tuple[str, Hashable]] = Counter()
    for each in counts:
        trials[each.group] += each.trials
        events[each.group] += each.events
        expected[each.group] = expected.get(each.group, 0) + each.trials * each.chance
        sizes[each.group, each.cluster] += each.trials
    squares: Counter[str] = Counter()
    for (group, _), size in sizes.items():
        squares[group] += size**2
    correlation = _correlation(counts)
    alpha = FALSE_ALARMS / max(len(trials), _FEWEST_GROUPS)
    total = trials.total()
    found = {}
    for group, size in trials.items():
        design = 1 + correlation * (squares[group] / size - 1)
        chance = expected[group] / size
        low, high = (0.0, 1.0) if size == total else limits(size / design / (1 - size / total), chance, alpha)
        found[group] = Rate(size, events[group], chance, low, high)
    return found


def limits(trials: float, chance: float, alpha: float) -> tuple[float, float]:
    """The shares beyond which each binomial tail is under ``alpha``. ``trials`` need not be whole."""
    if not 0 < chance < 1:
        return 0.0, 1.0
    no_event = (1 - chance) ** trials
    fewest = bdtrik(alpha, trials, chance) if no_event < alpha else 0
    most = bdtrik(1 - alpha, trials, chance) + 1 if no_event < 1 - alpha else 0
    return float(fewest / trials), min(float(most / trials), 1.0)


def _correlation(counts: Sequence[Count]) -> float:
    """Between two trials of one cluster: the mean product of their residuals, over a trial's variance."""
    clusters: dict[Hashable, list[Count]] = {}
    for each in counts:
        clusters.setdefault(each.cluster, []).append(each)
    products = variances = 0.0
    for parts in clusters.values():
        size = sum(each.trials for each in parts)
        residual = sum(each.events - each.trials * each.chance for each in parts)
        squares = sum(e.events * (1 - e.chance) ** 2 + (e.trials - e.events) * e.chance**2 for e in parts)
        products += residual**2 - squares
        variances += (size - 1) * sum(each.trials * each.chance * (1 - each.chance) for each in parts)
    return min(max(products / variances if variances else 0.0, _LEAST_CORRELATION), 1.0)
