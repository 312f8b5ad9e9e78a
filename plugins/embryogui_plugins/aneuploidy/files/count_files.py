"""A table of bin counts as a file of a case."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from embryogui.analysis.hooks import Contents
from embryogui.analysis.input_files import data_file
from embryogui.case import DataFile
from embryogui.depth import may_be_counts, survey_counts
from embryogui.tables import Stated


def inspect_counts(path: Path, stated: Stated | None = None) -> Contents | None:
    if not stated and not may_be_counts(path):
        return None
    counts, left_out = survey_counts(path, stated)
    # What is left out is not quoted, as a run's table may name other patients.
    unread = "some rows or columns hold no counts on chromosomes 1 to 22, X or Y" if left_out else ""
    return Contents("counts", counts.samples, counts.build, unread)


def table_file(path: Path, stated: Stated | None = None) -> DataFile:
    return account_for(path, stated)[0]


def account_for(path: Path, stated: Stated | None) -> tuple[DataFile, Sequence[str]]:
    """The file's record, and what of it is not read."""
    counts, left_out = survey_counts(path, stated)
    return data_file(path, Contents("counts", counts.samples, counts.build), stated), left_out
