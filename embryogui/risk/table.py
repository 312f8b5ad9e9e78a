"""The table of risks, which is the same in every tab and section."""

from __future__ import annotations

from collections.abc import Sequence

from embryogui.case import AbsoluteRisk, risk_percent
from embryogui.report.blocks import Block, Bullets, Cell, Table

_NAMES_LISTED = 12


def risk_table(risks: Sequence[tuple[str, AbsoluteRisk]], heading: str = "Sample") -> list[Block]:
    """Each name's risk with what each part adds, and then the reasons for those that have none."""
    reasons: dict[str, list[str]] = {}
    for name, risk in risks:
        if risk.reason:
            reasons.setdefault(risk.reason, []).append(name)
    blocks: list[Block] = []
    if any(risk.total is not None for _, risk in risks):
        table = Table(
            columns=[heading, "Risk", "Population", "Variant adds", "Score adds", "Family history adds"],
            rows=[[name, *_cells(risk)] for name, risk in risks],
            caption="From birth. Each part adds percentage points to those on its left; the figures are rounded.",
        )
        blocks.append(table)
    if reasons:
        blocks.append(Bullets(items=[f"{listed(names)}: {reason}" for reason, names in reasons.items()]))
    return blocks


def listed(names: Sequence[str]) -> str:
    shown = ", ".join(names[:_NAMES_LISTED])
    return f"{shown} and {len(names) - _NAMES_LISTED:,} more" if len(names) > _NAMES_LISTED else shown


def _cells(risk: AbsoluteRisk) -> list[str | Cell]:
    if risk.total is None:
        return [Cell(text=risk.words, tone="muted"), "–", "–", "–", "–"]
    variant = "–"
    if risk.with_variant is not None and risk.population is None:
        variant = f"{risk.gene}: {risk_percent(risk.with_variant)} in all"
    elif risk.with_variant is not None:
        variant = f"{_step(risk.population, risk.with_variant, risk.total)} ({risk.gene})"
    return [
        risk.words,
        "–" if risk.population is None else risk_percent(risk.population),
        variant,
        _step(risk.with_variant or risk.population, risk.with_score, risk.total),
        "–" if risk.total == risk.with_score else _step(risk.with_score, risk.total, risk.total),
    ]


def _step(before: float | None, after: float | None, total: float) -> str:
    if before is None or after is None:
        return "–"
    return f"{100 * (after - before):+.{1 if total >= 0.05 else 2}f}".replace("-", "−")
