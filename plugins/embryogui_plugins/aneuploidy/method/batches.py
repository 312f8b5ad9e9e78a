"""Calling files that were sequenced together."""

from __future__ import annotations

from collections import Counter
from collections.abc import Container, Sequence

from embryogui.analysis.runs import Run
from embryogui.case import Build, DataFile
from embryogui.depth import Counts, SampleKey, read_runs
from embryogui.progress import Progress
from embryogui_plugins.aneuploidy.inputs import DepthSettings
from embryogui_plugins.aneuploidy.method.calls import call_run
from embryogui_plugins.aneuploidy.results import DepthCall


def call_files(
    files: Sequence[DataFile],
    build: Build,
    settings: DepthSettings,
    genome: DataFile | None,
    progress: Progress,
    no_reference: Container[tuple[str, int]] = (),
) -> dict[SampleKey, DepthCall]:
    """Of every sample, each file's in its columns' order. ``no_reference`` has files' ids with columns, from 0."""
    panel = Counts.model_validate_json(settings.panel.read()) if settings.panel else None
    limits = settings.limits
    found = {}
    columns: Counter[str] = Counter()
    for counts, keys, duplicates in read_runs(
        files, build, limits.mapping_quality, genome, progress.part(0, 0.7)
    ):
        progress.step(0.7, "Calling copy number")
        apart = set()
        for row, (file, _) in enumerate(keys):
            if (file, columns[file]) in no_reference:
                apart.add(row)
            columns[file] += 1
        measurements = call_run(
            counts,
            build,
            limits,
            amplicons=settings.amplicons,
            panel=panel,
            no_reference=apart,
            progress=progress.part(0.7, 1),
        )
        for key, measured, share, reads in zip(keys, measurements, duplicates, counts.reads, strict=True):
            measured = measured.replace(quality=measured.quality.replace(duplicates=share))
            found[key] = DepthCall(measured=measured, reads=int(reads.sum()))
    return found


def call_whole_run(
    run: Run, settings: DepthSettings, genome: DataFile | None, progress: Progress
) -> dict[int, DepthCall]:
    """Only biopsies serve as the reference: controls and people are not amplified as they are, or not at all."""
    numbers = {file.id: run.numbers_in(file.id) for file in run.files_at_hand}
    apart = {
        (file, column)
        for file, own in numbers.items()
        for column, number in enumerate(own)
        if run.samples[number].role != "embryo"
    }
    calls = call_files(run.files_at_hand, run.build, settings, genome, progress, apart)
    in_order = {file: iter(own) for file, own in numbers.items()}
    return {next(in_order[file]): call for (file, _), call in calls.items()}
