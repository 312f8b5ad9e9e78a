"""What is simulated, and what came of it."""

from __future__ import annotations

import math
import statistics
from typing import Literal

from pydantic import Field

from embryogui.values import Value

Scenario = Literal["S0", "S1", "S2", "oracle"]
SCENARIO_NAMES: dict[Scenario, str] = {
    "S0": "Nobody tested",
    "S1": "Some tested",
    "S2": "All tested",
    "oracle": "Parent known",
}
LEVEL = 0.05
POWER = 0.8
_NORMAL = statistics.NormalDist()


class Design(Value):
    families: int = Field(default=100, ge=10, le=5000, title="Families", description="Of ten people each.")
    beta: float = Field(
        default=-0.6,
        ge=-3,
        le=3,
        title="True beta",
        description="The log hazard ratio of a paternal against a maternal variant: -0.69 halves the hazard.",
    )
    allele_frequency: float = Field(
        default=0.2,
        ge=0.01,
        le=0.5,
        title="Allele frequency",
        description="Among the families' founders. At 0.2, five families in six have the variant.",
    )
    replicates: int = Field(
        default=200, ge=10, le=2000, title="Simulated studies", description="More give steadier figures."
    )
    seed: int = Field(default=1, ge=0, title="Seed", description="The same seed gives the same figures.")


def published_designs(**others: object) -> list[Design]:
    """Cases A, B and C of the paper. Each has a seed of its own."""
    common = Design.model_validate(others)
    cases = ((100, -0.6), (400, -0.6), (100, -1.2))
    return [
        common.replace(families=families, beta=beta, seed=common.seed + number)
        for number, (families, beta) in enumerate(cases)
    ]


class Estimate(Value):
    """One fit of one simulated study. ``beta`` is None where its data did not identify it.

    ``covers``: the 95% interval holds the true beta. ``bands_cover`` is the share of true risks inside the bands.
    """

    beta: float | None = None
    covers: bool = True
    p_value: float = 1.0
    bands_cover: float | None = None
    steps: int | None = None


class Summary(Value):
    """Of one scenario. ``mean`` and ``sd`` are over the studies that identified beta, and None with under two."""

    identified: int
    mean: float | None
    sd: float | None
    coverage: float
    band_coverage: float | None
    power: float
    steps: float | None

    @classmethod
    def of(cls, estimates: tuple[Estimate, ...]) -> Summary:
        betas = [each.beta for each in estimates if each.beta is not None]
        bands = [each.bands_cover for each in estimates if each.bands_cover is not None]
        steps = [each.steps for each in estimates if each.steps is not None]
        return cls(
            identified=len(betas),
            mean=statistics.fmean(betas) if len(betas) > 1 else None,
            sd=statistics.stdev(betas) if len(betas) > 1 else None,
            coverage=statistics.fmean(each.covers for each in estimates),
            band_coverage=statistics.fmean(bands) if bands else None,
            power=statistics.fmean(each.p_value < LEVEL for each in estimates),
            steps=statistics.fmean(steps) if steps else None,
        )

    @property
    def mean_error(self) -> float | None:
        return None if self.sd is None else self.sd / math.sqrt(self.identified)


class Outcome(Value):
    """``onsets`` is the mean number of affected people in a study."""

    design: Design
    onsets: float
    estimates: dict[Scenario, tuple[Estimate, ...]]

    def summary(self, scenario: Scenario) -> Summary:
        return Summary.of(self.estimates[scenario])

    def detectable_beta(self, scenario: Scenario) -> float | None:
        """The beta of the simulated sign that is found with ``POWER``, were its estimate normal with the simulated SD.

        None where over one study in twenty gave no estimate, since the SD of the rest would flatter the design.
        """
        found = self.summary(scenario)
        if found.sd is None or found.identified < 0.95 * self.design.replicates:
            return None
        size = (_NORMAL.inv_cdf(1 - LEVEL / 2) + _NORMAL.inv_cdf(POWER)) * found.sd
        return size if self.design.beta > 0 else -size
