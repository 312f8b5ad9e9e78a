"""Making a panel of normals."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path

from embryogui.analysis.input_files import identify
from embryogui.case import Build, DataFile
from embryogui.depth import Counts, read_runs
from embryogui.errors import InputError
from embryogui.genome import agreed_build
from embryogui.progress import Progress
from embryogui.tables import Stated
from embryogui_plugins.aneuploidy.files.count_files import table_file
from embryogui_plugins.aneuploidy.inputs import Limits
from embryogui_plugins.aneuploidy.method.calls import call_run
from embryogui_plugins.aneuploidy.parameters import LARGEST_PANEL, SMALLEST_PANEL


def make_panel(
    paths: Sequence[Path],
    stated: Build | None,
    limits: Limits,
    reference_of: Callable[[Build], DataFile | None],
    progress: Progress,
    columns: Stated | None = None,
) -> tuple[Counts, int]:
    """A panel of the euploid samples in these files, with no names, and how many samples were left out."""
    files = [
        identify(path) if path.suffix.lower() in (".bam", ".cram") else table_file(path, columns)
        for path in paths
        if path.suffix.lower() not in (".bai", ".crai", ".csi")
    ]
    build = agreed_build(stated, {file.name: file.build for file in files})
    runs = read_runs(files, build, limits.mapping_quality, reference_of(build), progress.part(0, 0.8))
    if len(runs) != 1:
        raise InputError("These files have different bins. Make a panel from one kind of file.")
    counts = runs[0].counts
    measurements = call_run(counts, build, limits, normals=True, progress=progress.part(0.8, 1))
    rows = [
        row
        for row, each in enumerate(measurements)
        if each.karyotype.status == "euploid" and not each.uncalled
    ]
    if len(rows) < SMALLEST_PANEL:
        raise InputError(
            f"A panel needs at least {SMALLEST_PANEL} sound, euploid samples, and these files have {len(rows)}."
        )
    kept = rows[:LARGEST_PANEL]
    names = tuple(f"Normal {number + 1}" for number in range(len(kept)))
    return counts.replace(samples=names, reads=counts.reads[kept]), len(measurements) - len(rows)
