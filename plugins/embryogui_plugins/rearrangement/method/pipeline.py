"""A case's rearrangements, each from its karyotype to its embryos' calls."""

from __future__ import annotations

from collections.abc import Sequence

from embryogui.case import PARENTS, Build, Parent, Tube
from embryogui.depth import CopyNumber
from embryogui.genome import agreed_build
from embryogui.iscn import Rearrangement
from embryogui.progress import Progress
from embryogui_plugins.rearrangement import messages, parameters
from embryogui_plugins.rearrangement.inputs import DEPTH_KINDS, Inputs, Karyotype
from embryogui_plugins.rearrangement.method.breakpoints import Place, places_of
from embryogui_plugins.rearrangement.method.carriers import Carriers, Question
from embryogui_plugins.rearrangement.method.depth_calls import DepthCall, Measured, call_by_depth
from embryogui_plugins.rearrangement.method.haplotypes import window_of
from embryogui_plugins.rearrangement.method.loading import genotyped, load_depth, load_family
from embryogui_plugins.rearrangement.method.planning import shares_found, usual_biopsy
from embryogui_plugins.rearrangement.method.products import products_of
from embryogui_plugins.rearrangement.results import Call, Located, Result, Study


def analyse(inputs: Inputs, progress: Progress) -> Result:
    # Before the cycle no file tells the build, and either gives the same picture.
    build = inputs.build or "GRCh38"
    if inputs.files:
        build = agreed_build(inputs.build, {file.name: file.build for file in inputs.files})
    measured = load_depth(inputs, build, progress.part(0, 0.3))
    usual = usual_biopsy(inputs.settings, build)
    tested = [(karyotype, each) for karyotype in inputs.karyotypes for each in karyotype.rearrangements]
    studies, used = [], set[str]()
    for number, (karyotype, rearrangement) in enumerate(tested):
        part = progress.part(0.3, 1).part(number / len(tested), (number + 1) / len(tested))
        study = _planned(karyotype, rearrangement, usual, build)
        study, read = _with_embryos(study, inputs, measured, build, part)
        studies.append(study)
        used |= {sample.id for tube in read for sample in tube.samples}
    depth_files = {file.id for file in inputs.files if file.kind in DEPTH_KINDS}
    used |= {sample.id for tube, _ in measured for sample in tube.samples if sample.file in depth_files}
    unused = [sample.id for tube in inputs.tubes for sample in tube.samples if sample.id not in used]
    return Result(build=build, studies=studies, unused=unused)


def _located(places: Sequence[Place]) -> list[Located]:
    return [Located(position=place.middle, interval=place.interval) for place in places]


def _is_beyond_depth(rearrangement: Rearrangement, carrier: Parent) -> bool:
    """Y is measured only as a whole, and a man's X has no homologue to exchange with."""
    return carrier == "father" and any(point.chrom in ("X", "Y") for point in rearrangement.breakpoints)


def _planned(
    karyotype: Karyotype, rearrangement: Rearrangement, usual: CopyNumber | None, build: Build
) -> Study:
    places = places_of(rearrangement, build)
    unbalanced = [each for each in products_of(rearrangement) if not each.balanced]
    found = [0.0] * len(unbalanced)
    if usual and not _is_beyond_depth(rearrangement, karyotype.parent):
        found = shares_found(usual, unbalanced, places)
    return Study(
        indication=karyotype.id,
        carrier=karyotype.parent,
        rearrangement=rearrangement,
        breakpoints=_located(places),
        shares_found=found,
    )


def _with_embryos(
    study: Study, inputs: Inputs, measured: Sequence[Measured], build: Build, progress: Progress
) -> tuple[Study, Sequence[Tube]]:
    """With the tubes whose genotypes were read."""
    rearrangement = study.rearrangement
    if _is_beyond_depth(rearrangement, study.carrier):
        calls = {tube.subject: Call(embryo=tube.subject, tube=tube.id) for tube, _ in measured}
        return study.replace(calls=[call.stopped(messages.BEYOND_DEPTH()) for call in calls.values()]), ()
    if not measured:
        return study, ()
    by_depth, places = call_by_depth(measured, rearrangement, places_of(rearrangement, build))
    if rearrangement.kind == "robertsonian":
        imprinted = [chrom for chrom in study.chromosomes if chrom in parameters.IMPRINTED]
        by_depth = [each._replace(call=each.call.replace(disomy_untested=imprinted)) for each in by_depth]
    study = study.replace(calls=[each.call for each in by_depth], breakpoints=_located(places))
    if sum(call.segregation == "other" for call in study.calls) >= parameters.MISFITS_TO_DOUBT:
        study = study.noted(messages.KARYOTYPE_IN_DOUBT())

    tubes = _worth_reading(genotyped(inputs), by_depth)
    if not {study.carrier, "embryo"} <= {tube.role for tube in tubes}:
        return study.noted(messages.NO_GENOTYPES()), ()
    if _shares_a_chromosome(study, inputs):
        return study.noted(messages.SHARED_CHROMOSOME()), ()
    windows = [window_of(place, build) for place in places]
    family, mixed = load_family(inputs, tubes, windows, build, progress.part(0, 0.2))
    karyotyped = inputs.settings.relatives.get(rearrangement.notation, {})
    question = Question(study.carrier, rearrangement, places, karyotyped)
    carriers = Carriers(question, family, by_depth, progress.part(0.2, 1))
    mixed_up = {tube.subject for tube in mixed}
    checked = [
        call.stopped(messages.FILES_DISAGREE()) if call.embryo in mixed_up and call.balanced else call
        for call in carriers.calls
    ]
    failed = [messages.PARENT_FAILED(tube=tube.named) for tube in mixed if tube.role in PARENTS]
    study = study.replace(calls=checked, witnesses=list(carriers.witnesses))
    return study.noted(*carriers.notes, *failed), tubes


def _worth_reading(tubes: Sequence[Tube], by_depth: Sequence[DepthCall]) -> list[Tube]:
    """The adults, and one biopsy of each embryo whose copies are known: by choice, the one that gave its call."""
    chosen = [tube for tube in tubes if tube.role != "embryo"]
    for each in by_depth:
        own = [tube for tube in tubes if tube.subject == each.call.embryo]
        if own and (each.product or each.call.balanced):
            chosen.append(next((tube for tube in own if tube.id == each.call.tube), own[0]))
    return chosen


def _shares_a_chromosome(study: Study, inputs: Inputs) -> bool:
    rearrangements = [each for karyotype in inputs.karyotypes for each in karyotype.rearrangements]
    return sum(any(p.chrom in study.chromosomes for p in each.breakpoints) for each in rearrangements) > 1
