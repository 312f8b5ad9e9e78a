"""The pedigree editor, and penetrance by parent of origin."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from embryogui.analysis.hooks import Command, Tab, hookimpl

if TYPE_CHECKING:
    from pathlib import Path

    from embryogui.analysis.contract import Analysis, Check, Library
    from embryogui.case import Case


@hookimpl
def analyses() -> Sequence[Analysis[Any, Any]]:
    from embryogui_plugins.pedigree.analysis import Pedigree

    return [Pedigree()]


@hookimpl
def tabs() -> Sequence[Tab]:
    panel = f"{__name__}.panel:PedigreePanel"
    return [Tab("Pedigree", panel, ("pedigree",), needs_case=False, order=30, wanted=_runs_in_the_family)]


def _runs_in_the_family(case: Case) -> bool:
    return bool(case.conditions or case.indications) or len(case.family.people) > len(case.couple)


@hookimpl
def commands() -> Sequence[Command]:
    return [
        Command("pedigree fit", "fit penetrance by parent of origin to families", f"{__name__}.command.fit"),
        Command(
            "pedigree draw", "draw families as PDF or SVG, or convert their file", f"{__name__}.command.draw"
        ),
        Command(
            "pedigree study",
            "simulate what a study of a given size could detect",
            f"{__name__}.command.study",
        ),
    ]


@hookimpl
def demo(case: Case, folder: Path, library: Library) -> Case:
    from embryogui_plugins.pedigree.method.simulation import demo_case

    return demo_case(case, library)


@hookimpl
def selfchecks() -> Sequence[Check]:
    from embryogui_plugins.pedigree.examples import checks

    return checks()
