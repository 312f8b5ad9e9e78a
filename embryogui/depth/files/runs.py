"""Files as runs: the sets of samples that were counted in the same bins."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from embryogui.case.samples import Build, DataFile
from embryogui.depth.counts import Counts, GcSource
from embryogui.depth.files.counts import read_counts
from embryogui.depth.files.gc_content import with_fasta_gc
from embryogui.formats import open_fasta
from embryogui.progress import Progress

# A file's id, and a sample's name in it.
SampleKey = tuple[str, str]


class Counted(NamedTuple):
    """``keys`` and ``duplicates``, a share that only alignments give, have an entry for each sample."""

    counts: Counts
    keys: list[SampleKey]
    duplicates: Sequence[float | None]


def read_runs(
    files: Sequence[DataFile], build: Build, mapping_quality: int, genome: DataFile | None, progress: Progress
) -> list[Counted]:
    """All alignments are one run, and so are all tables that have the same bins. ``genome`` is a FASTA."""
    runs: list[Counted] = []
    path = Path(genome.path) if genome else None
    for file in (file for file in files if file.kind == "counts"):
        progress.step(0, f"Reading {file.name}")
        counts = read_counts(Path(file.path), progress, dict(file.columns)).replace(build=build)
        keys = [(file.id, name) for name in counts.samples]
        if (same := next((run for run in runs if run.counts.same_bins(counts)), None)) is not None:
            runs = [run for run in runs if run is not same]
            counts, keys = same.counts.joined(counts), same.keys + keys
        runs.append(Counted(counts, keys, [None] * len(keys)))
    if aligned := [file for file in files if file.kind == "alignments"]:
        from embryogui.depth.files.alignments import count_alignments

        named = [(file.samples[0], Path(file.path)) for file in aligned]
        counts, duplicates = count_alignments(named, build, mapping_quality, path, progress)
        runs.append(Counted(counts, [(file.id, file.samples[0]) for file in aligned], duplicates))
    for number, run in enumerate(runs):
        if path and run.counts.gc_source is not GcSource.TABLE:
            fasta = open_fasta(path, build, progress)
            fasta.require_whole(build)
            runs[number] = run._replace(counts=with_fasta_gc(run.counts, fasta, progress))
    return runs
