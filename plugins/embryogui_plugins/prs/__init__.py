"""Polygenic scores: scoring parents and embryos, absolute risk, and building new scores."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from embryogui.analysis.hooks import Command, Contents, Tab, hookimpl

if TYPE_CHECKING:
    from pathlib import Path

    from embryogui.analysis.contract import Analysis, Check, Library
    from embryogui.case import Case


@hookimpl
def analyses() -> Sequence[Analysis[Any, Any]]:
    from embryogui_plugins.prs.analysis import PolygenicScores

    return [PolygenicScores()]


@hookimpl
def tabs() -> Sequence[Tab]:
    return [
        Tab(
            "Polygenic scores",
            f"{__name__}.panel.page:ScoresTab",
            ("prs",),
            needs_case=False,
            order=50,
            research=True,
        )
    ]


@hookimpl
def commands() -> Sequence[Command]:
    return [
        Command("prs score", "give people and embryos their polygenic scores", f"{__name__}.command.score"),
        Command("prs risk", "give the risk by age at percentiles of a score", f"{__name__}.command.risk"),
        Command("prs build", "build a score from a study", f"{__name__}.command.build"),
        Command("prs validate", "compare scores in a cohort", f"{__name__}.command.validate"),
    ]


@hookimpl
def inspect_file(path: Path) -> Contents | None:
    from embryogui_plugins.prs.scoring.plink import plink_contents

    return plink_contents(path)


@hookimpl
def demo(case: Case, folder: Path, library: Library) -> Case:
    from embryogui_plugins.prs.examples import demo_case

    return demo_case(case, folder)


@hookimpl
def selfchecks() -> Sequence[Check]:
    from embryogui_plugins.prs.building.examples import checks
    from embryogui_plugins.prs.examples import reference_checks

    return [*reference_checks(), *checks()]
