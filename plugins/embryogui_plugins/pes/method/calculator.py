"""Everything that the panel and the report show, from one set of inputs."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import product

import numpy as np

from embryogui.progress import Progress
from embryogui.risk import MAX_SHARE
from embryogui_plugins.pes.inputs import Inputs
from embryogui_plugins.pes.method.parents import parents_for_other_disease
from embryogui_plugins.pes.method.scenario import Scenario
from embryogui_plugins.pes.method.selection import Selection
from embryogui_plugins.pes.method.simulation import Simulation
from embryogui_plugins.pes.results import Curve, Gain, OtherDisease, Result

CUT_OFFS = (0, 0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1)


def gain_of(scenario: Scenario) -> Gain:
    return _gain(Selection(scenario))


def _gain(selection: Selection) -> Gain:
    return Gain(baseline=selection.baseline, risk=selection.chosen())


def calculate(inputs: Inputs, progress: Progress) -> Result:
    scenario = inputs.scenario
    selection = Selection(scenario)
    n, fraction = scenario.embryos, scenario.excluded_fraction or 0
    by_strategy = {
        "lrp": Gain(baseline=selection.baseline, risk=selection.lowest(n)),
        "hre": Gain(baseline=selection.baseline, risk=selection.excluding(n, fraction)),
    }
    return Result(
        gain=by_strategy[scenario.strategy],
        by_strategy=by_strategy,
        plausible=[by_strategy[scenario.strategy], *map(gain_of, _corners(scenario, inputs.settings.spread))],
        curves=_curves(selection, inputs.settings.simulate, progress),
        others=list(_others(inputs)),
    )


def _corners(scenario: Scenario, spread: float) -> Iterator[Scenario]:
    for rarity, accuracy in product((1 - spread, 1 + spread), repeat=2):
        # A better score and more births both raise the gain, so they move together.
        yield scenario.replace(
            prevalence=float(np.clip(scenario.prevalence * rarity, 1e-6, 0.999)),
            r2=min(scenario.r2 * accuracy, scenario.h2 or MAX_SHARE),
            live_birth_rate=float(np.clip((scenario.live_birth_rate or 1) * accuracy, 0.001, 1)),
        )


def highest_r2(h2: float | None, r2: float) -> float:
    """The right end of the axis and the slider of r²."""
    return max(min(0.5, h2 or 0.5), r2)


def _curves(selection: Selection, simulate: bool, progress: Progress) -> dict[str, Curve]:
    scenario = selection.scenario
    n, fraction = scenario.embryos, scenario.excluded_fraction or 0
    counts = {*np.linspace(1, max(20, n), 8).round().tolist(), 2, 3, 5, n}
    shares = {*(highest_r2(scenario.h2, scenario.r2) * np.linspace(0, 1, 10) ** 2).tolist(), scenario.r2}
    # Each axis: its values, the present one, and the (r², embryos, cut-off) of a value.
    axes: dict[str, tuple[Sequence[float], float, Callable[[float], tuple[float, int, float]]]] = {
        "embryos": (sorted(counts), n, lambda x: (scenario.r2, round(x), fraction)),
        "cut_off": (sorted({*CUT_OFFS, fraction}), fraction, lambda x: (scenario.r2, n, x)),
        "r2": (sorted(shares), scenario.r2, lambda x: (x, n, fraction)),
    }
    curves = {}
    for place, (name, (values, now, point)) in enumerate(axes.items()):
        exact, dots = [], []
        for index, (r2, embryos, cut) in enumerate(map(point, values)):
            progress.step((place + index / len(values)) / len(axes))
            at = selection if r2 == scenario.r2 else Selection(scenario.replace(r2=r2))
            exact.append(
                [1 - risk / at.baseline for risk in (at.lowest(embryos), at.excluding(embryos, cut))]
            )
            if simulate and index % 2:
                families = Simulation(at.scenario)
                runs = (families.run(embryos, None), families.run(embryos, cut))
                dots.append([1 - risk / first for first, risk, _ in runs])
        lrp, hre = np.transpose(exact).tolist()
        curves[name] = Curve(x=list(values), lrp=lrp, hre=hre, now=now)
        if dots:
            lrp, hre = np.transpose(dots).tolist()
            curves[name] = curves[name].replace(dots_x=values[1::2], dots_lrp=lrp, dots_hre=hre)
    return curves


def _others(inputs: Inputs) -> Iterator[OtherDisease]:
    """For a couple from the population: the history and percentiles are those of the main disease alone."""
    general = inputs.scenario.replace(family_history="", mother_percentile=None, father_percentile=None)
    for other in inputs.settings.others:
        disease, side = other.disease, None
        own = general.replace(
            prevalence=disease.prevalence, h2=None, r2=disease.r2 * inputs.settings.accuracy
        )
        if general.h2 and disease.h2:
            parents = parents_for_other_disease(general, disease.prevalence, disease.h2, other.correlation)
            side = _gain(Selection(general, parents))
        yield OtherDisease(name=disease.name, correlation=other.correlation, own=gain_of(own), side=side)
