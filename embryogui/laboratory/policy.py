"""The laboratory's validated settings in words, and how a case departs from them."""

from __future__ import annotations

from collections.abc import Sequence

from embryogui.analysis.registry import Registry
from embryogui.case.answers import Departure
from embryogui.case.grounds import VERDICT_NAMES, Decision, PolicyLine
from embryogui.project.settings import LaboratorySettings


def policy_words(settings: LaboratorySettings, lines: Sequence[PolicyLine]) -> str:
    grouped: dict[Decision, list[str]] = {
        "not_suitable": ["affected", "aneuploid"],
        "retest": ["probably affected", "inconclusive", "no result"],
        "counselling": [f"a risk under {settings.risk_limit:g}%"] if settings.risk_limit else [],
        "suitable": [],
    }
    for line in lines:
        grouped[settings.decision(line)].append(line.title[0].lower() + line.title[1:])
    groups = [
        f"{VERDICT_NAMES[verdict]}: {'; '.join(titles)}." for verdict, titles in grouped.items() if titles
    ]
    return (
        f"The laboratory's policy and limits, {settings.version_words}. {' '.join(groups)} "
        "Predictions and polygenic results play no part in suitability."
    )


def departure_words(
    analysis: str, departure: Departure, settings: LaboratorySettings, registry: Registry
) -> str:
    """Each limit, with the laboratory's own beside it. Where the plugin is missing, only the case's are known."""
    kind = registry.analyses[analysis].limits_type if analysis in registry.analyses else None
    if kind is None:
        return "; ".join(f"{name}: {_figure(value)}" for name, value in departure.limits.items())
    usual = settings.limits_of(analysis, kind)
    return "; ".join(
        f"{kind.model_fields[name].title}: {_figure(value)}, where the laboratory's is {_figure(getattr(usual, name))}"
        for name, value in departure.limits.items()
    )


def _figure(value: object) -> str:
    return f"{value:,.12g}" if isinstance(value, int | float) else str(value)
