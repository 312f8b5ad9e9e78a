"""Adding a table of counts whose headings are not known, by matching its columns."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from embryogui.analysis.input_files import with_checksum
from embryogui.case import Case, DataFile
from embryogui.errors import InputError
from embryogui.progress import Progress
from embryogui.shell import choosers
from embryogui.shell.host import Host
from embryogui.shell.matching import MatchColumns
from embryogui.shell.widgets import label
from embryogui.tables import Table
from embryogui_plugins.aneuploidy.files.counts import ROLES, account_for, guess_columns, read_bins
from embryogui_plugins.aneuploidy.inputs import NAME, Settings


def add_counts(parent: QWidget, host: Host) -> None:
    def read(path: Path, progress: Progress) -> tuple[Table, dict[str, str], dict[str, str]]:
        table = read_bins(path, progress=progress)
        return table, *guess_columns(table)

    if host.locked:
        host.tell(host.locked)
    elif path := choosers.choose_file(parent, "Choose a table of bin counts"):
        host.submit(
            f"Reading {path.name}", partial(read, path), lambda found: _match(parent, host, path, *found)
        )


def _match(
    parent: QWidget, host: Host, path: Path, table: Table, guesses: dict[str, str], doubts: dict[str, str]
) -> None:
    def matched(chosen: dict[str, str]) -> bool:
        if "bin" not in chosen and not {"chrom", "start"} <= chosen.keys():
            raise InputError("Choose the columns of the chromosome and of the start, or that of the bin.")
        stated = dict.fromkeys(ROLES, "") | chosen

        def record(progress: Progress) -> tuple[DataFile, list[str]]:
            file, left_out = account_for(path, stated)
            return with_checksum(file, progress), left_out

        def add(found: tuple[DataFile, list[str]]) -> None:
            file, left_out = found
            dialog.accept()
            if host.edit(f"Added {file.name}", partial(_with_table, file, stated)):
                host.remedy("family")
                unused = f" Not used: {' '.join(left_out)}" if left_out else ""
                host.tell(
                    f"Added {file.name}. Choose it under Files, then Roles, to say whose its samples are.{unused}"
                )

        dialog.ok.setEnabled(False)
        host.submit(f"Reading {path.name}", record, add, dialog.fail, owner=dialog)
        return False

    dialog = MatchColumns(
        parent,
        table,
        {name: role.title for name, role in ROLES.items()},
        guesses,
        matched,
        "Add",
        doubts.values(),
    )
    dialog.add(
        label(
            "Unless one column of read counts is chosen, each other column of numbers is a sample.", "muted"
        )
    )
    dialog.open()


def _with_table(file: DataFile, stated: dict[str, str], case: Case) -> Case:
    """A table that is matched again replaces its earlier record, as its samples may now be others."""
    for earlier in [each for each in case.files if each.sha256 == file.sha256]:
        case = case.without_file(earlier.id)
    settings = case.settings_of(NAME, Settings)
    case = case.replace(files=(*case.files, file))
    return case.with_settings(NAME, settings.replace(columns=settings.columns | {file.id: stated}))
