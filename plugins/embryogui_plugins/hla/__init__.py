"""HLA matching: which embryos have the same two HLA haplotypes as a sibling who needs a transplant."""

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
    from embryogui_plugins.hla.analysis import HlaMatching

    return [HlaMatching()]


@hookimpl
def tabs() -> Sequence[Tab]:
    return [Tab("HLA", analyses=("hla",), order=14, indication="hla")]


@hookimpl
def commands() -> Sequence[Command]:
    return [Command("hla", "find the embryos that are an HLA match for a sibling", f"{__name__}.command")]


@hookimpl
def demo_cases(folder: Path) -> Sequence[Case]:
    from embryogui_plugins.hla.examples import demo_case

    return [demo_case(folder)]


@hookimpl
def selfchecks() -> Sequence[Check]:
    from embryogui_plugins.hla.examples import reference_checks

    return reference_checks()
