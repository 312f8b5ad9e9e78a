"""What the calculator finds."""

from __future__ import annotations

from embryogui.values import Value


class Gain(Value):
    baseline: float
    risk: float

    @property
    def absolute(self) -> float:
        return self.baseline - self.risk

    @property
    def relative(self) -> float:
        return self.absolute / self.baseline if self.baseline else 0.0

    @property
    def couples(self) -> float | None:
        """Couples with a birth who must screen for one case to be avoided; None where nothing is gained."""
        return 1 / self.absolute if self.relative > 1e-6 else None


class Curve(Value):
    """Relative reductions under both strategies along one input; ``dots_*`` are simulated ones."""

    x: list[float]
    lrp: list[float]
    hre: list[float]
    now: float
    dots_x: list[float] = []  # noqa: RUF012
    dots_lrp: list[float] = []  # noqa: RUF012
    dots_hre: list[float] = []  # noqa: RUF012


class OtherDisease(Value):
    """``own``: selecting on its own score. ``side``: what selecting on the main disease's score does to it."""

    name: str
    correlation: float
    own: Gain
    side: Gain | None


class Result(Value):
    """``plausible`` holds the gain at each corner of the inputs' range."""

    gain: Gain
    by_strategy: dict[str, Gain]
    plausible: list[Gain]
    curves: dict[str, Curve]
    others: list[OtherDisease]
