"""The chance that a blastocyst is euploid, from a nomogram (Liu et al. 2022)."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from embryogui.analysis.hooks import Command, Tab, hookimpl

if TYPE_CHECKING:
    from embryogui.analysis.contract import Analysis, Check
    from embryogui.case import Case


@hookimpl
def analyses() -> Sequence[Analysis[Any, Any]]:
    from embryogui_plugins.euploidy.analysis import Euploidy

    return [Euploidy()]


@hookimpl
def tabs() -> Sequence[Tab]:
    panel = f"{__name__}.panel.page:EuploidyPanel"
    return [Tab("Untested embryos", panel, ("euploidy",), needs_case=False, order=40, wanted=_has_untested)]


def _has_untested(case: Case) -> bool:
    """Genotypes alone seldom tell an embryo's chromosomes."""
    telling = {file.id for file in case.files if file.kind not in ("vcf", "bcf")}
    tested = {sample.subject for sample in case.samples if sample.file in telling}
    return any(embryo.id not in tested for embryo in case.embryos)


@hookimpl
def commands() -> Sequence[Command]:
    return [
        Command(
            "euploidy predict", "each blastocyst's chance of being euploid", f"{__name__}.command.predict"
        ),
        Command("euploidy fit", "train and validate a model on tested embryos", f"{__name__}.command.fit"),
    ]


@hookimpl
def demo(case: Case) -> Case:
    from embryogui_plugins.euploidy.examples import with_demo

    return with_demo(case)


@hookimpl
def selfchecks() -> Sequence[Check]:
    from embryogui_plugins.euploidy.examples import checks

    return checks()
