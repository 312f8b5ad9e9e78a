"""The laboratory's validated settings in words, and how a case departs from them."""

from __future__ import annotations

from collections.abc import Sequence

from embryogui.analysis.registry import Registry
from embryogui.case.answers import Departure
from embryogui.case.grounds import (
    CARRIERS,
    LONE_SEGMENTS,
    MOSAICS,
    UNTESTED,
    VERDICT_NAMES,
    X_LINKED_CARRIERS,
    Decision,
    PolicyLine,
)
from embryogui.project.settings import LaboratorySettings


def policy_words(
    settings: LaboratorySettings, lines: Sequence[PolicyLine], tests_a_gene: bool, shows_ploidy: bool
) -> str:
    """Without the lines about genes where the case tests none. Where chromosome results are withheld, so are their
    lines: with them, a verdict would tell the result."""
    if not shows_ploidy:
        lines = [line for line in lines if line not in (*MOSAICS.values(), LONE_SEGMENTS, UNTESTED)]
    grouped: dict[Decision, list[str]] = {
        "not_suitable": ["aneuploid"] if shows_ploidy else [],
        "retest": ["inconclusive", "no result"],
        "counselling": [],
        "suitable": [],
    }
    if tests_a_gene:
        grouped["not_suitable"].insert(0, "affected")
        grouped["retest"].insert(0, "probably affected")
        grouped["counselling"] += [f"a risk under {settings.risk_limit:g}%"] if settings.risk_limit else []
    mosaics_alike = len({settings.decision(line) for line in MOSAICS.values()}) == 1
    for line in lines:
        title = (
            "mosaic" if mosaics_alike and line in MOSAICS.values() else line.title[0].lower() + line.title[1:]
        )
        titles = grouped[settings.decision(line)]
        if title not in titles and (tests_a_gene or line not in (CARRIERS, X_LINKED_CARRIERS)):
            titles.append(title)
    groups = [
        f"{VERDICT_NAMES[verdict]}: {'; '.join(titles)}." for verdict, titles in grouped.items() if titles
    ]
    if not shows_ploidy:
        groups.append("Its lines on chromosomes apply too.")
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
