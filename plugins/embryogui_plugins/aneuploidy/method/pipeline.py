"""From a case's files to each embryo's result."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from embryogui.case import Build, DataFile
from embryogui.depth import Counts, GcSource
from embryogui.errors import InputError
from embryogui.genome import agreed_build
from embryogui.progress import Progress
from embryogui_plugins.aneuploidy.files.counts import read_counts
from embryogui_plugins.aneuploidy.inputs import Inputs, Limits, Source, Tube
from embryogui_plugins.aneuploidy.method.biopsies import embryo_result
from embryogui_plugins.aneuploidy.method.calls import call_run
from embryogui_plugins.aneuploidy.results import Reading, Result

Key = tuple[str, str]
# A run's counts, with the file id and name of each of its samples, and their shares of duplicates.
Run = tuple[Counts, list[Key], Sequence[float | None]]


def analyse(inputs: Inputs, progress: Progress) -> Result:
    build = (
        agreed_build(inputs.build, {f.name: f.build for f in inputs.files}) if inputs.files else inputs.build
    )
    tubes = [tube for embryo in inputs.embryos for tube in embryo.tubes]
    by_depth = _by_depth(inputs, build, progress.part(0, 0.7)) if build else {}
    measured = {
        tube.id: [by_depth[source.file, source.sample].replace(label=source.sample) for source in tube.depth]
        for tube in tubes
    }
    if build and (genotyped := [tube for tube in tubes if tube.genotypes]):
        from embryogui_plugins.aneuploidy.method.genotyping import add_genotypes

        measured |= add_genotypes(inputs, genotyped, measured, build, progress.part(0.7, 1))
    return Result(
        build=build,
        embryos=tuple(
            embryo_result(embryo, [r for tube in embryo.tubes for r in _readings(tube, measured[tube.id])])
            for embryo in inputs.embryos
        ),
    )


def _readings(tube: Tube, measured: list[Reading]) -> list[Reading]:
    readings = [each for each in measured if each.assessed] or ([] if tube.outside else measured[:1])
    if tube.outside:
        source = tube.outside.laboratory or "another laboratory"
        readings.append(Reading(karyotype=tube.outside.karyotype, method="outside", label=source))
    return [each.replace(biopsy=tube.id, label=each.label or tube.label) for each in readings]


def read_runs(
    files: Sequence[DataFile], build: Build, limits: Limits, fasta: str, progress: Progress
) -> list[Run]:
    """All alignments are one run, and so are all tables that have the same bins."""
    runs: list[Run] = []
    for file in (file for file in files if file.kind == "counts"):
        progress.step(0, f"Reading {file.name}")
        counts = read_counts(Path(file.path), progress).replace(build=build)
        keys = [(file.id, name) for name in counts.samples]
        if (same := next((run for run in runs if run[0].same_bins(counts)), None)) is not None:
            runs = [run for run in runs if run is not same]
            counts, keys = same[0].joined(counts), same[1] + keys
        runs.append((counts, keys, [None] * len(keys)))
    if aligned := [file for file in files if file.kind == "alignments"]:
        from embryogui_plugins.aneuploidy.files.alignments import count_alignments

        named = [(file.samples[0], Path(file.path)) for file in aligned]
        reference = Path(fasta) if fasta else None
        counts, duplicates = count_alignments(named, build, limits.mapping_quality, reference, progress)
        runs.append((counts, [(file.id, file.samples[0]) for file in aligned], duplicates))
    if fasta:
        from embryogui_plugins.aneuploidy.files.fasta import with_fasta_gc

        for number, (counts, keys, shares) in enumerate(runs):
            if counts.gc_source is not GcSource.TABLE:
                runs[number] = with_fasta_gc(counts, Path(fasta), build, progress), keys, shares
    return runs


def _by_depth(inputs: Inputs, build: Build, progress: Progress) -> dict[Key, Reading]:
    panel = Counts.model_validate_json(inputs.panel.read()) if inputs.panel else None
    found: dict[Key, Reading] = {}
    for counts, keys, duplicates in read_runs(
        inputs.files, build, inputs.settings, inputs.fasta, progress.part(0, 0.7)
    ):
        progress.step(0.7, "Calling copy number")
        readings = call_run(
            counts,
            build,
            inputs.settings,
            amplicons=inputs.amplicons,
            panel=panel,
            progress=progress.part(0.7, 1),
        )
        for key, reading, share in zip(keys, readings, duplicates, strict=True):
            found[key] = reading.replace(quality=reading.quality.replace(duplicates=share))
    wanted: list[Source] = [
        source for embryo in inputs.embryos for tube in embryo.tubes for source in tube.depth
    ]
    if missing := [source.sample for source in wanted if (source.file, source.sample) not in found]:
        raise InputError(f"The sample “{missing[0]}” is missing from its table of counts.")
    return found
