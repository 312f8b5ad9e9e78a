"""Chromosome copy number (PGT-A) from read depth, arrays and the family's genotypes."""

from __future__ import annotations

from typing import TYPE_CHECKING

from embryogui.analysis.hooks import Command, Contents, Tab, hookimpl

if TYPE_CHECKING:
    from collections.abc import Mapping
    from pathlib import Path

    from embryogui.analysis.contract import Check, Library
    from embryogui.case import Case
    from embryogui_plugins.aneuploidy.analysis import Aneuploidy


@hookimpl
def analyses() -> list[Aneuploidy]:
    from embryogui_plugins.aneuploidy.analysis import Aneuploidy

    return [Aneuploidy()]


@hookimpl
def tabs() -> list[Tab]:
    panel = f"{__name__}.panel:AneuploidyPanel"
    return [Tab("PGT-A", panel, ("aneuploidy",), order=20, wanted=lambda case: not case.conditions)]


@hookimpl
def commands() -> list[Command]:
    return [Command("aneuploidy", "call chromosome copy number (PGT-A)", f"{__name__}.command")]


@hookimpl
def inspect_file(path: Path, stated: Mapping[str, str]) -> Contents | None:
    from embryogui_plugins.aneuploidy.files.count_files import inspect_counts

    return inspect_counts(path, stated)


@hookimpl
def demo(case: Case, folder: Path, library: Library) -> Case:
    from embryogui_plugins.aneuploidy.examples import add_demo_run

    return add_demo_run(case, folder)


@hookimpl
def selfchecks() -> list[Check]:
    from embryogui_plugins.aneuploidy.examples import reference_checks

    return reference_checks()
