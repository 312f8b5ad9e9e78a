"""A penetrance model, fitted or published, and the result of a fit."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Literal, Self

from pydantic import Field, model_validator

from embryogui.case import Person
from embryogui.values import Value

if TYPE_CHECKING:
    from embryogui_plugins.pedigree.method.sum_product import Floats

Side = Literal["maternal", "paternal"]
SIDES: tuple[Side, ...] = ("maternal", "paternal")
DECADES = tuple(range(10, 101, 10))
MALE = "sex"
Interval = tuple[float | None, float | None]


class Assumptions(Value):
    allele_frequency: float = Field(gt=0, lt=1, title="Allele frequency", description="In the population.")
    missed_carrier_rate: float = Field(
        default=0.01,
        ge=0,
        lt=0.5,
        title="Missed-carrier rate",
        description="Chance that a carrier tests negative.",
    )
    false_carrier_rate: float = Field(
        default=0.001,
        ge=0,
        lt=0.5,
        title="False-carrier rate",
        description="Chance that a non-carrier tests positive.",
    )
    phenocopy_rate: float = Field(
        default=0.0,
        ge=0,
        lt=1,
        title="Phenocopy rate",
        description="A non-carrier's hazard as a share of a maternal carrier's. At 0, only carriers are affected.",
    )
    keep_probands: bool = Field(
        default=False,
        title="Keep probands' onset",
        description="Only for families that were not found through an affected proband.",
    )


class Covariate(Value):
    """``effect`` is the log hazard ratio of one unit, and the curves are those at ``reference``."""

    name: str
    effect: float
    reference: float = 0.0
    interval: Interval = (None, None)
    p_value: float | None = None


class Band(Value):
    """The standard error of the log cumulative hazard at some ages."""

    ages: tuple[float, ...]
    maternal: tuple[float, ...]
    paternal: tuple[float, ...]


class Model(Value):
    """``hazards`` is a maternal carrier's cumulative hazard at ``ages``: in steps if fitted, else joined by lines.

    A paternal carrier's is exp(``beta``) times that, unless ``paternal_hazards`` gives it outright.
    """

    format: Literal["embryogui-penetrance-1"] = "embryogui-penetrance-1"
    name: str = ""
    source: str = ""
    assumptions: Assumptions
    beta: float = Field(default=0.0, ge=-20, le=20)
    ages: tuple[float, ...] = Field(min_length=1)
    hazards: tuple[float, ...]
    paternal_hazards: tuple[float, ...] | None = None
    stepped: bool = False
    oldest: float = Field(ge=0, le=200)
    covariates: tuple[Covariate, ...] = ()
    band: Band | None = None

    @model_validator(mode="after")
    def _rises_with_age(self) -> Self:
        if not all(a < b for a, b in pairwise((-1, *self.ages, 1000))):
            raise ValueError("Give each age once, in rising order.")
        for curve in (self.hazards, self.paternal_hazards or self.hazards):
            if len(curve) != len(self.ages) or not all(a <= b for a, b in pairwise((0, *curve, 1e300))):
                raise ValueError("Give a cumulative risk for every age, which never falls as age rises.")
        return self

    def cumulative(self, side: Side, ages: Sequence[float] | Floats) -> Floats:
        import numpy as np

        curve = np.array((0.0, *self.hazards))
        if side == "paternal":
            curve = (
                np.array((0.0, *self.paternal_hazards))
                if self.paternal_hazards
                else curve * np.exp(self.beta)
            )
        found: Floats = (
            curve[np.searchsorted(self.ages, ages, "right")]
            if self.stepped
            else np.interp(ages, (0.0, *self.ages), curve)
        )
        return found

    def risk(self, side: Side, ages: Sequence[float] | Floats, linear: float = 0.0) -> Floats:
        """(3, ages): the penetrance 1 - exp(-Λ e^linear) and its 95% band, which is NaN where there is none."""
        import numpy as np

        hazard = self.cumulative(side, ages) * np.exp(linear)
        error = np.full_like(hazard, np.nan)
        if self.band and not linear:
            error = np.interp(ages, self.band.ages, getattr(self.band, side))
        risk: Floats = -np.expm1(
            -np.array([hazard, hazard * np.exp(-1.96 * error), hazard * np.exp(1.96 * error)])
        )
        return risk

    def linear(self, person: Person) -> float:
        """Zγ. A covariate that the person lacks is taken at its reference value."""
        values = ((c, covariate_of(person, c.name)) for c in self.covariates)
        return sum(c.effect * (value - c.reference) for c, value in values if value is not None)


def covariate_of(person: Person, name: str) -> float | None:
    return {"male": 1.0, "female": 0.0}.get(person.sex) if name == MALE else person.covariates.get(name)


class Curve(Value):
    """A plain Kaplan-Meier estimate of cumulative risk."""

    label: str
    ages: tuple[float, ...]
    risks: tuple[float, ...]


class Fit(Value):
    """``unidentified`` says why the data give no beta, and ``model`` then has one curve for both parents.

    An end of ``interval`` is None where the data set no limit. ``trace`` has the log-likelihood at each step.
    """

    model: Model
    interval: Interval
    p_value: float
    unidentified: str = ""
    converged: bool
    trace: tuple[float, ...]
    families: int
    people: int
    events: int
    warnings: tuple[str, ...] = ()
    contradictions: tuple[str, ...] = ()
    plain: tuple[Curve, ...] = ()

    @property
    def gives_a_model(self) -> bool:
        """Whether a case may use it."""
        return self.converged and not self.unidentified
