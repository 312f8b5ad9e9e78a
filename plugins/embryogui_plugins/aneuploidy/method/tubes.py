"""The measurements of one biopsy: each of its files counts, and each set of genotypes is held against each depth."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from embryogui.case import Build, Message, Named, Tube
from embryogui_plugins.aneuploidy import messages
from embryogui_plugins.aneuploidy.inputs import Limits
from embryogui_plugins.aneuploidy.method.genotyping import Comparison, Genotyping
from embryogui_plugins.aneuploidy.method.intensities import call_array
from embryogui_plugins.aneuploidy.method.parental_copies import contradicted, with_genotypes
from embryogui_plugins.aneuploidy.results import Measurement


def measure_tube(
    tube: Tube,
    by_depth: Mapping[str, Measurement],
    genotyping: Genotyping,
    build: Build,
    limits: Limits,
    names: Mapping[str, str],
) -> tuple[list[Measurement], dict[str, Message]]:
    """With the reason for each sample that played no part. ``by_depth`` goes by sample, and ``names`` by file."""
    unused = {each.id: genotyping.unused[each.id] for each in tube.samples if each.id in genotyping.unused}
    sequenced, arrays = [], {}
    for sample in tube.samples:
        measured = by_depth.get(sample.id)
        if sample.id in genotyping.arrays:
            measured = call_array(genotyping.arrays[sample.id], build, limits)
        if measured is None:
            continue
        if not measured.assessed:
            unused[sample.id] = measured.messages[0]
        elif sample.id in by_depth:
            sequenced.append(measured.replace(files=(sample.file,)))
        else:
            arrays[sample.id] = measured.replace(files=(sample.file,), method="arr")
            unused.pop(sample.id, None)

    found, combined = [], False
    for comparison in genotyping.comparisons.get(tube.id, []):
        first = comparison.samples[0]
        files = tuple(sample.file for sample in comparison.samples)
        if comparison.trio.failed:
            if first.id in arrays:
                continue
            if sequenced:
                unused[first.id] = messages.GENOTYPES_NOT_USED()
            else:
                failure = Measurement.refused(messages.PROBES_FAILED(share=comparison.trio.no_calls))
                found.append(failure.replace(files=files, method="arr"))
            continue
        unused.pop(first.id, None)
        if (
            sequenced
            and first.id not in arrays
            and not comparison.trio.fits_parents
            and not comparison.trio.one_set
        ):
            unused |= {sample.id: messages.GENOTYPES_NOT_USED() for sample in comparison.samples}
        found += [_beside(depth, comparison, build, names) for depth in sequenced]
        combined = True
        if first.id in arrays or not sequenced:
            own = with_genotypes(arrays.pop(first.id, None), comparison.trio, build)
            found.append(own.replace(files=files, method="arr" if first.id in genotyping.arrays else "seq"))
    found += [*([] if combined else sequenced), *arrays.values()]

    if stops := genotyping.stops.get(tube.id):
        found = _all_stopped(found or [Measurement.refused(stops[0])], stops)
    if not found:
        found = [Measurement.refused(next(iter(unused.values())))]
    return [each.replace(biopsy=tube.id, set_aside=tube.set_aside) for each in found], unused


def _beside(
    depth: Measurement, comparison: Comparison, build: Build, names: Mapping[str, str]
) -> Measurement:
    files = (*depth.files, *(sample.file for sample in comparison.samples))
    if disputed := contradicted(depth.karyotype, comparison.trio, build):
        first, second = (Named(id=file, name=names[file]) for file in files[:2])
        stop = messages.DEPTH_AND_GENOTYPES_DIFFER(
            first=first, second=second, chromosomes=messages.chromosomes(disputed)
        )
        return depth.stopped(stop).replace(files=files)
    return with_genotypes(depth, comparison.trio, build).replace(files=files)


def _all_stopped(found: Sequence[Measurement], stops: Sequence[Message]) -> list[Measurement]:
    """Nobody can say which of the files is this biopsy's, so none gives a call."""
    return [each.stopped(stops[0]).with_messages(*stops[1:]) for each in found]
