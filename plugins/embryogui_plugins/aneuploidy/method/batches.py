"""Calling files that were sequenced together."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Container, Sequence

import numpy as np
from numpy.typing import ArrayLike

from embryogui.analysis.runs import Run
from embryogui.case import Build, DataFile
from embryogui.depth import Counted, Counts, SampleKey, read_runs
from embryogui.progress import Progress
from embryogui_plugins.aneuploidy import messages
from embryogui_plugins.aneuploidy.inputs import DepthSettings
from embryogui_plugins.aneuploidy.method.calls import call_run
from embryogui_plugins.aneuploidy.results import DepthCall, Measurement

# The latest run's counts. Each case with an amplicon of its own has the run called again, but not counted again.
_latest: dict[object, list[Counted]] = {}


def call_files(
    files: Sequence[DataFile],
    build: Build,
    settings: DepthSettings,
    genome: DataFile | None,
    progress: Progress,
) -> dict[SampleKey, DepthCall]:
    counted = read_runs(files, build, settings.limits.mapping_quality, genome, progress.part(0, 0.7))
    return _called(counted, build, settings, (), progress.part(0.7, 1))


def call_whole_run(
    run: Run, settings: DepthSettings, genome: DataFile | None, progress: Progress
) -> dict[int, DepthCall]:
    """Only biopsies serve as the reference: controls and people are not amplified as they are, or not at all."""
    source = (tuple(run.files_at_hand), run.build, settings.limits.mapping_quality, genome)
    counted = _latest.get(source) or read_runs(*source, progress.part(0, 0.7))
    _latest.clear()
    _latest[source] = counted
    # An erased sample has no name in the run, so columns are told by their order.
    in_order = {file.id: iter(run.numbers_in(file.id)) for file in run.files}
    numbers = {(file, name): next(in_order[file]) for each in counted for file, name in each.keys}
    apart = {key for key, number in numbers.items() if run.samples[number].role != "embryo"}
    calls = _called(counted, run.build, settings, apart, progress.part(0.7, 1))
    return {numbers[key]: call for key, call in calls.items()}


def _called(
    counted: Sequence[Counted],
    build: Build,
    settings: DepthSettings,
    no_reference: Container[SampleKey],
    progress: Progress,
) -> dict[SampleKey, DepthCall]:
    panel = Counts.model_validate_json(settings.panel.read()) if settings.panel else None
    found = {}
    copies = Counter(_checksum(reads) for each in counted for reads in each.counts.reads)
    for counts, keys, duplicates in counted:
        progress.step(0, "Calling copy number")
        measurements = call_run(
            counts,
            build,
            settings.limits,
            amplicons=settings.amplicons,
            panel=panel,
            no_reference={row for row, key in enumerate(keys) if key in no_reference},
            progress=progress,
        )
        for key, measured, share, reads in zip(keys, measurements, duplicates, counts.reads, strict=True):
            measured = measured.replace(quality=measured.quality.replace(duplicates=share))
            if measured.called and copies[_checksum(reads)] > 1:
                measured = _as_a_copy(measured)
            found[key] = DepthCall(measured=measured, reads=int(reads.sum()))
    return found


def _checksum(reads: ArrayLike) -> bytes:
    return hashlib.sha256(np.ascontiguousarray(reads, float).data).digest()


def _as_a_copy(measured: Measurement) -> Measurement:
    is_aneuploid = measured.karyotype.status == "aneuploid"
    return measured.with_messages(messages.COPIED_ANEUPLOID() if is_aneuploid else messages.COPIED_READS())
