"""Polygenic scores: scoring parents and embryos, absolute risk, and building new scores."""

from __future__ import annotations

from collections.abc import Sequence

from embryogui.analysis.hooks import Command, Tab, hookimpl


@hookimpl
def tabs() -> Sequence[Tab]:
    return [Tab("Polygenic scores", f"{__name__}.panel.page:ScoresTab", needs_case=False, order=50)]


@hookimpl
def commands() -> Sequence[Command]:
    return []
