"""Exporting families in the format that a file's name asks for."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from embryogui.case import Family
from embryogui.progress import Progress
from embryogui_plugins.pedigree.chart import drawn_alone
from embryogui_plugins.pedigree.drawing.shapes import Drawing
from embryogui_plugins.pedigree.files.pictures import write_drawings
from embryogui_plugins.pedigree.files.writing import write_families

KINDS = "PDF drawing (*.pdf);;SVG drawing (*.svg);;PED file (*.ped);;CSV (*.csv);;Excel workbook (*.xlsx)"


def _drawings(families: Mapping[str, Family], progress: Progress) -> dict[str, Drawing]:
    drawn = {}
    for number, (name, family) in enumerate(families.items()):
        progress.step(number / len(families), "Drawing")
        drawn[f"Family {name}"] = drawn_alone(family)
    return drawn


def export_families(
    path: Path, families: Mapping[str, Family], progress: Progress, drawn: Mapping[str, Drawing] | None = None
) -> str:
    """Returns what the file cannot hold. ``drawn`` stands in for the families' plain drawings."""
    if path.suffix.lower() not in (".pdf", ".svg"):
        return write_families(path, families)
    write_drawings(path, drawn or _drawings(families, progress))
    return ""
