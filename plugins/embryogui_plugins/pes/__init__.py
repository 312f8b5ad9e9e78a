"""Polygenic embryo screening: what choosing an embryo by its score would gain (Lencz et al. 2021)."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from embryogui.analysis.hooks import Command, Tab, hookimpl

if TYPE_CHECKING:
    from embryogui.analysis.contract import Analysis, Check
    from embryogui.case import Case


@hookimpl
def analyses() -> Sequence[Analysis[Any, Any]]:
    from embryogui_plugins.pes.analysis import Screening

    return [Screening()]


@hookimpl
def tabs() -> Sequence[Tab]:
    return [
        Tab(
            "Polygenic screening",
            f"{__name__}.panel.page:ScreeningPanel",
            ("pes",),
            needs_case=False,
            research=True,
            order=60,
        )
    ]


@hookimpl
def commands() -> Sequence[Command]:
    return [
        Command("pes", "risk with and without polygenic embryo screening (research)", f"{__name__}.command")
    ]


@hookimpl
def demo(case: Case) -> Case:
    from embryogui_plugins.pes.examples import with_demo

    return with_demo(case)


@hookimpl
def selfchecks() -> Sequence[Check]:
    from embryogui_plugins.pes.examples import checks

    return checks()
