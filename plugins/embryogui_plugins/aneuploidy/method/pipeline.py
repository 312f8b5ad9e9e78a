"""From a case's files to each embryo's result."""

from __future__ import annotations

from embryogui.case import Build, Message, having
from embryogui.depth import SampleKey
from embryogui.errors import InputError
from embryogui.genome import agreed_build
from embryogui.progress import Progress
from embryogui_plugins.aneuploidy import messages
from embryogui_plugins.aneuploidy.inputs import DEPTH_KINDS, DepthSettings, Inputs, Limits, PlacedResult
from embryogui_plugins.aneuploidy.method.batches import call_files
from embryogui_plugins.aneuploidy.method.biopsies import embryo_result
from embryogui_plugins.aneuploidy.method.genotyping import read_genotyping
from embryogui_plugins.aneuploidy.method.segments_in_family import compared
from embryogui_plugins.aneuploidy.method.tubes import measure_tube
from embryogui_plugins.aneuploidy.results import Karyotype, Measurement, Result


def analyse(inputs: Inputs, progress: Progress) -> Result:
    build = inputs.build
    names = {file.id: file.name for file in inputs.files} | {tube.id: tube.label for tube in inputs.biopsies}
    measured: dict[str, list[Measurement]] = {}
    unused: dict[str, Message] = {}
    by_depth: dict[str, Measurement] = {}
    if inputs.files:
        build = agreed_build(inputs.build, {file.name: file.build for file in inputs.files})
        by_depth = _by_depth(inputs, build, progress.part(0, 0.7))
        genotyping = read_genotyping(inputs, build, progress.part(0.7, 1))
        parents = {sample.id for tube in inputs.parents for sample in tube.samples}
        unused = {sample: reason for sample, reason in genotyping.unused.items() if sample in parents}
        for tube in inputs.biopsies:
            progress.check()
            found, left = measure_tube(tube, by_depth, genotyping, build, inputs.settings, names)
            measured.setdefault(tube.subject, []).extend(found)
            unused |= {sample.id: messages.SET_ASIDE() for sample in tube.samples} if tube.set_aside else left
    for result in inputs.outside_results:
        measured.setdefault(result.embryo, []).append(_from_outside(result, inputs.settings))
    if not inputs.parents:
        measured = {embryo: list(map(_with_open_reasons, found)) for embryo, found in measured.items()}
    embryos = [embryo_result(embryo, found, names) for embryo, found in measured.items()]
    of_parents = {parent: by_depth[sample.id] for parent, sample in inputs.parents_depth.items()}
    embryos = compared(embryos, of_parents, inputs.wording.embryos, build or "GRCh38")
    # All of a withheld embryo's data failed together. To say which did would tell why.
    withheld = {embryo.id for embryo in embryos if having("stop", embryo.messages)}
    for tube in inputs.biopsies:
        if tube.subject in withheld and not tube.set_aside:
            for sample in tube.samples:
                unused.pop(sample.id, None)
    return Result(build=build, embryos=tuple(embryos), unused=unused)


def _with_open_reasons(measured: Measurement) -> Measurement:
    """With no parents to compare with, no sample can fail for its parentage, so a failure's reason tells nothing."""
    said = [
        each.replace(consent=[name for name in each.consent if name != "parentage"])
        if messages.is_failure(each) or each.name == messages.TRIPLOID_OR_MATERNAL_CELLS.name
        else each
        for each in measured.messages
    ]
    return measured.replace(messages=said)


def _under_limits(karyotype: Karyotype, limits: Limits) -> Karyotype:
    """A level from the laboratory's aneuploid limit is a whole copy. One under its mosaic limit stays: it was seen."""
    events = [
        event.replace(copy_number=event.copies_in_abnormal_cells, mosaic_level=None)
        if (event.mosaic_level or 0) >= limits.aneuploid_from / 100
        else event
        for event in karyotype.events
    ]
    return (
        karyotype
        if tuple(events) == karyotype.events
        else karyotype.replace(status="aneuploid", events=events)
    )


def _from_outside(result: PlacedResult, limits: Limits) -> Measurement:
    karyotype = _under_limits(result.karyotype, limits)
    measured = Measurement(
        karyotype=karyotype, biopsy=result.biopsy, set_aside=result.set_aside, method="outside"
    )
    if result.biopsy_removed and not result.set_aside:
        return measured.stopped(messages.BIOPSY_REMOVED())
    return measured if measured.called else measured.stopped(messages.OUTSIDE_NO_RESULT())


def _by_depth(inputs: Inputs, build: Build, progress: Progress) -> dict[str, Measurement]:
    """By sample. The other columns of a table serve as the run's reference."""
    settings = DepthSettings(limits=inputs.settings, amplicons=inputs.amplicons, panel=inputs.panel)
    files = {file.id: file for file in inputs.files if file.kind in DEPTH_KINDS}
    wanted = [sample for tube in inputs.biopsies for sample in tube.samples if sample.file in files]
    wanted += inputs.parents_depth.values()
    total = len(inputs.runs) + len(inputs.batches)
    parts = (progress.part(done / total, (done + 1) / total) for done in range(total))
    found: dict[SampleKey, Measurement] = {}
    for run in inputs.runs:
        places = [(sample.file, sample.name) for sample in wanted if sample.file in run.files]
        calls = run.calls(settings, places, bool(settings.amplicons), next(parts))
        found |= {place: call.measured for place, call in calls.items()}
    for batch in inputs.batches:
        own = [file for file in files.values() if file.id in batch]
        calls = call_files(own, build, settings, inputs.reference, next(parts))
        found |= {place: call.measured for place, call in calls.items()}
    for sample in wanted:
        if (sample.file, sample.name) not in found:
            raise InputError(f"The sample “{sample.name}” is missing from {files[sample.file].name}.")
    return {sample.id: found[sample.file, sample.name] for sample in wanted}
