"""PGT-M by linkage: which embryos carry a parent's variant."""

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
    from embryogui_plugins.linkage.analysis import Linkage

    return [Linkage()]


@hookimpl
def tabs() -> Sequence[Tab]:
    panel = f"{__name__}.panel:LinkagePanel"
    return [Tab("PGT-M", panel, ("linkage",), order=10, wanted=lambda case: bool(case.conditions))]


@hookimpl
def commands() -> Sequence[Command]:
    return [Command("linkage", "find which embryos carry a parent's variant (PGT-M)", f"{__name__}.command")]


@hookimpl
def demo(case: Case, folder: Path, library: Library) -> Case:
    from embryogui_plugins.linkage.examples import demo_case

    return demo_case(case, folder)


@hookimpl
def selfchecks() -> Sequence[Check]:
    from embryogui_plugins.linkage.examples import reference_checks

    return reference_checks()
