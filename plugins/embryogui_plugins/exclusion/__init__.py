"""Exclusion testing: which embryos lack an affected grandparent's haplotype, for a parent who does not want to know."""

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
    from embryogui_plugins.exclusion.analysis import ExclusionTesting

    return [ExclusionTesting()]


@hookimpl
def tabs() -> Sequence[Tab]:
    return [Tab("Exclusion", analyses=("exclusion",), order=12, indication="exclusion")]


@hookimpl
def commands() -> Sequence[Command]:
    words = "find the embryos without an affected grandparent's haplotype"
    return [Command("exclusion", words, f"{__name__}.command")]


@hookimpl
def demo_cases(folder: Path) -> Sequence[Case]:
    from embryogui_plugins.exclusion.examples import demo_case

    return [demo_case(folder)]


@hookimpl
def selfchecks() -> Sequence[Check]:
    from embryogui_plugins.exclusion.examples import reference_checks

    return reference_checks()
