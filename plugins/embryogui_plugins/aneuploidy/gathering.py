"""Picking the analysis's inputs from a case."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from embryogui.analysis.contract import CaseView, Document
from embryogui.case import PARENTS, Case, DataFile, Parent, Sample, Tube, tubes_of
from embryogui.errors import InputError, NotReady
from embryogui_plugins.aneuploidy import messages
from embryogui_plugins.aneuploidy.inputs import (
    DEPTH_KINDS,
    NAME,
    PANELS,
    VCF_KINDS,
    Inputs,
    Limits,
    PlacedResult,
    Settings,
    Wording,
)
from embryogui_plugins.aneuploidy.parameters import GENOME_WIDE_BYTES


def gather(view: CaseView) -> Inputs:
    case = view.case
    settings = case.settings_of(NAME, Settings)
    files = {file.id: file for file in case.files}
    biopsies = sorted(_biopsies(case, settings, files), key=lambda tube: tube.id)
    outside_results = sorted(_placed(case, settings), key=lambda result: result.biopsy)
    removed = len(settings.outside_results) - len(outside_results)
    if not biopsies and not outside_results:
        need = "Add the embryos' reads, bin counts or arrays, or enter outside results."
        raise NotReady(
            f"{need} {messages.EMBRYO_REMOVED(count=removed).text()}" if removed else need, "files"
        )
    kinds = {files[sample.file].kind for tube in biopsies for sample in tube.samples}
    sequenced = not kinds.isdisjoint(DEPTH_KINDS)
    parents = list(_parents(case, kinds, files))
    used = {sample.file for tube in biopsies + parents for sample in tube.samples}
    variants = {(each.chrom, each.position) for condition in case.conditions for each in condition.variants}
    runs = [run for run in view.runs if used.intersection(run.files)]
    alone = used.difference(*(run.files for run in runs))
    return Inputs(
        wording=_wording(case, removed),
        biopsies=tuple(biopsies),
        parents=tuple(parents),
        parents_depth=_parents_depth(case, used),
        outside_results=tuple(outside_results),
        files=tuple(sorted((file for file in case.files if file.id in used), key=lambda file: file.sha256)),
        runs=tuple(runs),
        batches=view.batches(files[each] for each in alone if files[each].kind in DEPTH_KINDS),
        build=case.build,
        settings=view.limits(NAME, Limits),
        amplicons=tuple(sorted(variants)) if sequenced else (),
        panel=_panel(view, settings.panel) if sequenced and settings.panel else None,
        reference=view.reference() if sequenced else None,
    )


def _biopsies(case: Case, settings: Settings, files: Mapping[str, DataFile]) -> Iterator[Tube]:
    """In a PGT-M case, a biopsy that has only small VCFs is taken to be typed at the locus alone."""
    for tube in tubes_of(case, *DEPTH_KINDS, *VCF_KINDS, "array", set_aside=True):
        own = [files[sample.file] for sample in tube.samples]
        locus_only = (
            (case.conditions or case.unread_genes)
            and not settings.genotypes_alone
            and all(file.kind in VCF_KINDS for file in own)
            and sum(file.size for file in own) <= GENOME_WIDE_BYTES
        )
        if tube.role == "embryo" and not locus_only:
            yield _as_used(tube, files)


def _parents(case: Case, kinds: set[str], files: Mapping[str, DataFile]) -> Iterator[Tube]:
    """The father's tube and the mother's, with their genotypes of the kinds that the biopsies have."""
    wanted = [] if kinds.isdisjoint(VCF_KINDS) else list(VCF_KINDS)
    if "array" in kinds:
        wanted.append("array")
    if wanted:
        tubes = tubes_of(case, *wanted)
        yield from (_as_used(tube, files) for parent in PARENTS for tube in tubes if tube.role == parent)


def _parents_depth(case: Case, used: set[str]) -> dict[Parent, Sample]:
    return {
        parent: sample
        for parent in PARENTS
        for tube in tubes_of(case, "counts")
        for sample in tube.samples
        if tube.role == parent and sample.file in used
    }


def _as_used(tube: Tube, files: Mapping[str, DataFile]) -> Tube:
    """With its largest file first, and without the stated sex, which plays no part."""

    def rank(sample: Sample) -> tuple[int, str, str]:
        return -files[sample.file].size, files[sample.file].sha256, sample.name

    return tube.replace(samples=sorted(tube.samples, key=rank), sex="unknown")


def _placed(case: Case, settings: Settings) -> Iterator[PlacedResult]:
    embryos = {embryo.id: embryo for embryo in case.embryos}
    for result in settings.outside_results:
        if embryo := embryos.get(result.embryo):
            yield PlacedResult(
                **vars(result),
                set_aside=embryo.accepted_biopsy not in (None, result.biopsy),
                biopsy_removed=all(biopsy.id != result.biopsy for biopsy in embryo.biopsies),
            )


def _panel(view: CaseView, name: str) -> Document:
    for panel in view.library.documents(PANELS):
        if panel.key == name:
            return panel
    raise InputError(f"The panel of normals “{name}” is gone. Choose another under Reference.")


def biopsy_names(case: Case) -> dict[str, str]:
    """By id, whether or not they have a tube with data."""
    return {
        biopsy.id: embryo.name if len(embryo.biopsies) == 1 else f"{embryo.name}, biopsy {number}"
        for embryo in case.embryos
        for number, biopsy in enumerate(embryo.biopsies, 1)
    }


def _wording(case: Case, removed: int) -> Wording:
    return Wording(
        embryos={embryo.id: embryo.name for embryo in case.embryos},
        biopsies=biopsy_names(case),
        resolutions={embryo.id: embryo.resolution for embryo in case.embryos if embryo.accepted_biopsy},
        x_linked=any(condition.x_linked for condition in case.conditions),
        removed=removed,
    )
