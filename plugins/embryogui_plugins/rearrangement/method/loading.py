"""Reading the case's files: every biopsy's depth, and the family's SNPs around the breakpoints."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from embryogui.case import GENOTYPE_KINDS, Build, Tube
from embryogui.depth import CopyNumber, Correction, SampleKey, Unfit, copy_numbers
from embryogui.formats import Source, merge_rows, read_tubes
from embryogui.genome import Region
from embryogui.inheritance import compare_files
from embryogui.progress import Progress
from embryogui_plugins.rearrangement.inputs import Inputs
from embryogui_plugins.rearrangement.method.depth_calls import Measured
from embryogui_plugins.rearrangement.method.haplotypes import Family, member_of


def load_depth(inputs: Inputs, build: Build, progress: Progress) -> list[Measured]:
    """No sample is another's reference: siblings share their segments, and any of a run's samples may be one."""
    biopsies = [tube for tube in inputs.tubes if tube.role == "embryo"]
    wanted = {sample.file for tube in biopsies for sample in tube.samples}
    files = [file for file in inputs.files if file.id in wanted]
    everyone = {(file.id, name) for file in files for name in file.samples}
    found: dict[SampleKey, CopyNumber | Unfit] = {}
    for done, batch in enumerate(inputs.batches):
        part = progress.part(done / len(inputs.batches), (done + 1) / len(inputs.batches))
        own = [file for file in files if file.id in batch]
        found |= copy_numbers(own, build, Correction(), part, genome=inputs.reference, no_reference=everyone)
    measured: list[Measured] = []
    for tube in biopsies:
        keys = [(sample.file, sample.name) for sample in tube.samples]
        measured += [(tube, found[key]) for key in keys if key in found] or [(tube, None)]
    return measured


def genotyped(inputs: Inputs) -> list[Tube]:
    """The tubes that have genotypes, with those samples alone."""
    files = {file.id for file in inputs.files if file.kind in GENOTYPE_KINDS}
    tubes = [tube.replace(samples=[s for s in tube.samples if s.file in files]) for tube in inputs.tubes]
    return [tube for tube in tubes if tube.samples]


def load_family(
    inputs: Inputs, tubes: Sequence[Tube], regions: Sequence[Region], build: Build, progress: Progress
) -> tuple[Family, list[Tube]]:
    """Apart from the family are the tubes whose files are not of the same DNA."""
    files = {file.id: file for file in inputs.files}
    sources = [[Source.of(files[each.file], each.name) for each in tube.samples] for tube in tubes]
    fasta = Path(inputs.reference.path) if inputs.reference else None
    sites, _ = read_tubes(sources, sorted(regions), (), fasta, progress.part(0, 0.9))
    samples = [sample for tube in tubes for sample in tube.samples]
    rows = {tube: [samples.index(sample) for sample in tube.samples] for tube in tubes}
    members = [[member_of(tube, row) for row in own] for tube, own in rows.items()]
    agree = compare_files(sites, members, build, progress.part(0.9, 1))
    differing = {row for pair, same in agree.items() if same is False for row in pair}
    mixed = [tube for tube in tubes if differing.intersection(rows[tube])]
    kept = [tube for tube in tubes if tube not in mixed]
    return Family(kept, merge_rows(sites, [rows[tube] for tube in kept]), build), mixed
