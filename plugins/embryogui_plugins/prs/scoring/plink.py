"""PLINK's files among a case's, which only scoring takes."""

from __future__ import annotations

from pathlib import Path

from embryogui.analysis.hooks import Contents
from embryogui.analysis.input_files import data_file, identify
from embryogui.case import DataFile
from embryogui.formats import Plink, is_plink
from embryogui.tables import Stated


def plink_contents(path: Path) -> Contents | None:
    return Contents("plink", Plink(path).samples) if is_plink(path) else None


def genotype_file(path: Path, stated: Stated | None = None) -> DataFile:
    """``identify``, for commands, which have no registry to ask about PLINK's files."""
    contents = plink_contents(path) if path.is_file() else None
    return data_file(path, contents) if contents else identify(path, stated=stated)
