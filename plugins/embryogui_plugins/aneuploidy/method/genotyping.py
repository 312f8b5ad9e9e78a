"""Reading the biopsies' arrays and VCFs beside their parents'."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

from embryogui.case import Build
from embryogui.formats import ArraySample, read_array, read_genotypes
from embryogui.formats import Source as FileSample
from embryogui.progress import Progress
from embryogui_plugins.aneuploidy.inputs import Inputs, Source, Tube
from embryogui_plugins.aneuploidy.method.alleles import Trio, trio_of
from embryogui_plugins.aneuploidy.method.intensities import call_array
from embryogui_plugins.aneuploidy.method.parental_copies import at_sites, with_genotypes
from embryogui_plugins.aneuploidy.results import Reading


def add_genotypes(
    inputs: Inputs,
    tubes: Sequence[Tube],
    measured: Mapping[str, list[Reading]],
    build: Build,
    progress: Progress,
) -> dict[str, list[Reading]]:
    """The readings of these tubes, given those from sequencing depth."""
    files = {file.id: file for file in inputs.files}
    sources = {tube.id: tube.genotypes for tube in tubes if tube.genotypes}
    arrays: dict[str, ArraySample] = {}
    for file in (file for file in files.values() if file.kind == "array"):
        if own := {tube: source.sample for tube, source in sources.items() if source.file == file.id}:
            progress.step(0, f"Reading {file.name}")
            read = read_array(Path(file.path), list(own.values()), intensities=True, progress=progress)
            arrays |= dict(zip(own, read, strict=True))

    def located(source: Source) -> FileSample:
        return FileSample(Path(files[source.file].path), files[source.file].kind, source.sample)

    trios: dict[str, Trio] = {}
    for array in (True, False):
        group = [tube for tube in sources if (tube in arrays) == array]
        # An array's calls may be in A and B, which match only another array's.
        parents = [
            next((source for source in own if (files[source.file].kind == "array") == array), None)
            for own in (inputs.fathers, inputs.mothers)
        ]
        if group and all(parents):
            family = [located(source) for source in (*parents, *map(sources.get, group)) if source]
            sites = read_genotypes(family, progress=progress).sites
            for row, tube in enumerate(group, 2):
                progress.check()
                baf = at_sites(sites.locus, arrays[tube].locus, arrays[tube].baf) if array else None
                trios[tube] = trio_of(sites, row, baf, array=array)

    found = {}
    for tube, source in sources.items():
        progress.check()
        readings: Sequence[Reading | None] = [each for each in measured[tube] if each.assessed]
        by_array = (
            call_array(arrays[tube], build, inputs.settings) if tube in arrays and not readings else None
        )
        sequenced = bool(readings) or tube not in arrays
        readings = readings or [by_array or next(iter(measured[tube]), None)]
        if tube in trios:
            done = [with_genotypes(reading, trios[tube], build) for reading in readings]
        else:
            lacking = "it has no log R ratio or depth, and its parents have no genotypes of the same kind"
            done = [reading or Reading.refused(lacking, assessed=False) for reading in readings]
        found[tube] = [
            r.replace(label=r.label or source.sample, method="seq" if sequenced else "arr") for r in done
        ]
    return found
