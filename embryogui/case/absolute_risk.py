"""One person's or embryo's chance of a disease, worded alike wherever it is shown."""

from __future__ import annotations

from embryogui.case.disclosure import Disclosure
from embryogui.values import Value


def risk_percent(risk: float) -> str:
    """Two digits, and never a rounded 0% or 100%."""
    if risk > 0.99:
        return "over 99%"
    if 0 < risk < 0.0001:
        return "below 0.01%"
    if risk >= 0.0995 or not risk:
        return f"{risk:.0%}"
    return f"{risk:.1%}" if risk >= 0.00995 else f"{risk:.2%}"


class AbsoluteRisk(Value):
    """``total`` is the chance from birth up to ``age``, or in life if None; ``reason`` says why there is none.

    It is reached in steps, each of which includes the earlier ones: the ``population``'s risk, that ``with_variant``
    in ``gene``, that ``with_score``, and then with the family's history. ``if_sex`` is the sex that is supposed, where
    only one has the disease: it says nothing of an embryo's own. ``consent`` names the classes that it would give away.
    """

    total: float | None = None
    reason: str = ""
    age: int | None = None
    if_sex: str = ""
    gene: str = ""
    population: float | None = None
    with_variant: float | None = None
    with_score: float | None = None
    consent: tuple[str, ...] = ()

    @property
    def words(self) -> str:
        if self.total is None:
            return "None given"
        words = (
            f"{risk_percent(self.total)} by {self.age}" if self.age else f"{risk_percent(self.total)} in life"
        )
        return f"{words}, if {self.if_sex}" if self.if_sex else words

    def disclosed(self, disclosure: Disclosure) -> AbsoluteRisk:
        if disclosure.allows(*self.consent):
            return self
        return AbsoluteRisk(reason="No risk is given: it could tell what the consent withholds.")
