"""For one score's disease: the risk of the population, and of the carriers of each gene."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from embryogui.risk import Disease
from embryogui_plugins.prs.results import Curve
from embryogui_plugins.prs.risk.model import LifetimeModel, Model, RiskModel
from embryogui_plugins.prs.risk.rates import Rates, Who, mortality_for, rates_for
from embryogui_plugins.prs.scores.score import GENERAL, ScoreInfo

if TYPE_CHECKING:
    from embryogui_plugins.prs.risk.history import Liability


class Groups:
    """A group is named by its gene, and the population by "". Rates by age come before a lifetime risk."""

    def __init__(
        self, info: ScoreInfo, tables: Sequence[Rates], disease: Disease | None, mortality: bool = True
    ) -> None:
        self._info, self._tables, self._disease, self._mortality = info, tables, disease, mortality
        self._models: dict[tuple[str, float], Model] = {}
        self._averages: dict[str, list[float]] = {}

    def rates(self, gene: str) -> Rates | None:
        return rates_for(self._tables, self._info.trait, gene)

    def has(self, gene: str) -> bool:
        return bool(self.rates(gene) or (self._disease and not gene))

    def sex(self, gene: str) -> Who:
        if rates := self.rates(gene) or self.rates(""):
            return rates.sex
        return "both" if self._disease is None or self._disease.sex == "any" else self._disease.sex

    def carriers_ratio(self, gene: str, population: str) -> float | None:
        """Hazard ratios are taken to be of the score's first population, or of Europeans as published ones are."""
        fitting = [GENERAL, "European", *(each.population for each in self._info.references[:1])]
        return self._info.hazard_ratios.get(gene) if population in fitting else None

    def _death(self, gene: str) -> Rates | None:
        return mortality_for(self._tables, self.sex(gene)) if self._mortality and self.rates(gene) else None

    def model(self, gene: str, per_sd: float) -> Model:
        if (gene, per_sd) not in self._models:
            rates, death = self.rates(gene), self._death(gene)
            if rates:
                self._models[gene, per_sd] = RiskModel(
                    rates.yearly(), per_sd, death.yearly() if death else None
                )
            else:
                assert self._disease
                self._models[gene, per_sd] = LifetimeModel(self._disease.prevalence, per_sd)
        return self._models[gene, per_sd]

    def average(self, gene: str) -> list[float]:
        """The whole group's curve."""
        if gene not in self._averages:
            self._averages[gene] = self.model(gene, 1).curve(0).round(7).tolist()
        return self._averages[gene]

    def curve(
        self, gene: str, per_sd: float, z: float, z_sd: float = 0.0, liability: Liability | None = None
    ) -> Curve:
        model, rates = self.model(gene, per_sd), self.rates(gene)
        described = rates or self._disease
        assert described
        with_score = model.curve(z, z_sd).round(7)
        risk = model.curve(z, z_sd, liability.applied).round(7) if liability else with_score
        return Curve(
            disease=described.disease if isinstance(described, Rates) else described.name,
            gene=gene,
            sex=self.sex(gene),
            per_sd=per_sd,
            source=described.source,
            mortality=self._death(gene) is not None,
            risk=risk.tolist(),
            average=self.average(gene),
            population=self.average("")[-1] if self.has("") else None,
            with_score=with_score[-1],
        )
