"""Saving the ticked families, or else the case's family as far as the couple's consent allows."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QWidget

from embryogui.analysis.contract import Document
from embryogui.progress import Progress
from embryogui.shell import choosers
from embryogui.shell.host import Host
from embryogui_plugins.pedigree.analysis import assess
from embryogui_plugins.pedigree.files.exporting import KINDS, export_families
from embryogui_plugins.pedigree.inputs import Inputs
from embryogui_plugins.pedigree.library import load_chosen
from embryogui_plugins.pedigree.report import case_blocks, family_blocks

# Cohorts with the names of their ticked families. None stands for the open case.
Ticked = Sequence[tuple[Document, Sequence[str]]] | None
_NONE_TICKED = "Tick the families to export."


def export(parent: QWidget, host: Host, ticked: Ticked) -> None:
    """As a file for another program, or a drawing of its own size."""
    if ticked is not None and not ticked:
        host.tell(_NONE_TICKED, "caution")
        return
    view, disclosure = host.view, host.export_disclosure
    inputs, code = (Inputs.of(view), view.case.code) if view and ticked is None else (None, "")

    def write(path: Path, progress: Progress) -> str:
        if inputs is None:
            return export_families(path, load_chosen(ticked or []).families, progress)
        drawn = {f"Case {code}": inputs.chart.drawn(disclosure, assess(inputs).posteriors)}
        lost = export_families(path, {code: inputs.chart.shown_family(disclosure)}, progress, drawn)
        if disclosure.relatives:
            return lost
        return f"{lost} Relatives' names and results are withheld, as the consent asks."

    if path := choosers.choose_target(parent, "Export", "Pedigree", KINDS):
        host.submit(
            f"Saving {path.name}",
            lambda progress: write(path, progress),
            lambda lost: host.tell(f"Saved {path}. {lost}".strip()),
            for_case=False,
        )


def on_paper(host: Host, ticked: Ticked) -> None:
    """Fitted to the laboratory's paper, as in a report."""
    if ticked:
        host.export_pdf("Pedigrees", lambda: family_blocks(load_chosen(ticked).families), for_case=False)
    elif ticked is not None:
        host.tell(_NONE_TICKED, "caution")
    elif host.view:
        inputs, disclosure = Inputs.of(host.view), host.export_disclosure
        host.export_pdf("Pedigree", lambda: case_blocks(inputs.chart, assess(inputs), disclosure))
