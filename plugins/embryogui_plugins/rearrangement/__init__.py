"""PGT-SR: which embryos of a translocation or inversion carrier are unbalanced, and which are carriers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from embryogui.analysis.hooks import Command, Tab, hookimpl

if TYPE_CHECKING:
    from pathlib import Path

    from embryogui.analysis.contract import Analysis, Check
    from embryogui.case import Case


@hookimpl
def analyses() -> Sequence[Analysis[Any, Any]]:
    from embryogui_plugins.rearrangement.analysis import Rearrangements

    return [Rearrangements()]


@hookimpl
def tabs() -> Sequence[Tab]:
    panel = f"{__name__}.panel:RearrangementPanel"
    return [Tab("PGT-SR", panel, ("rearrangement",), order=25, wanted=_has_a_karyotype)]


def _has_a_karyotype(case: Case) -> bool:
    from embryogui_plugins.rearrangement.inputs import Karyotype

    return bool(case.indications_of(Karyotype))


@hookimpl
def commands() -> Sequence[Command]:
    words = "find the unbalanced embryos of a translocation or inversion carrier (PGT-SR)"
    return [Command("rearrangement", words, f"{__name__}.command")]


@hookimpl
def demo_cases(folder: Path) -> Sequence[Case]:
    from embryogui_plugins.rearrangement.examples import demo_case

    return [demo_case(folder)]


@hookimpl
def selfchecks() -> Sequence[Check]:
    from embryogui_plugins.rearrangement.examples import reference_checks

    return reference_checks()
