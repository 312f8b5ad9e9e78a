"""What a parent's file, phased from long reads, says of which haplotype has their variant."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from embryogui.case import Variant
from embryogui.formats import Genotypes, within
from embryogui.genome import CHROMOSOME_NUMBERS, Region
from embryogui.haplotyping import parameters
from embryogui.haplotyping.loading import Loaded, target_of
from embryogui.haplotyping.merging import ParentsFile
from embryogui.inheritance import Inheritance, Phasing, chance_block_misread, phasing_of

# Why a phased file does not show the variant's phase.
Obstacle = Literal["statistical", "amplified", "no_record", "unphased", "few_markers", "files_disagree"]


@dataclass(frozen=True)
class ReadPhase:
    """``phasing`` includes the variant, whose ``reads`` and phase are those of the same file.

    ``span`` is its block's, in bp. An ``unbroken`` block holds all that is phased, further than reads usually link.
    ``error`` is the chance that the family has the variant's phase wrong for a reason that its model leaves out.
    """

    phasing: Phasing
    reads: Genotypes
    span: tuple[int, int]
    markers: tuple[int, int]
    unbroken: bool
    error: float = 0.0

    def checked_by(self, model: Inheritance) -> ReadPhase:
        """With the errors that the family, fitted without the file, shows it to have."""
        seen = self.phasing.against(model.genotypes.locus, model.site_chances())
        excess = max(seen.flips - parameters.FAMILYS_OWN_FLIPS, 0) / (seen.sites + 1)
        block = self.phasing.block_of(int(self.reads.locus[0]))
        misread = chance_block_misread(model, self.phasing.parent, block)
        return replace(self, phasing=self.phasing.as_poor_as(seen), error=excess + misread / 2)

    @property
    def on_first(self) -> bool:
        """Whether the file has the variant on its first haplotype."""
        return bool(self.reads.phase[0, 0] == 1)


def read_phase(
    variant: Variant, loaded: Loaded, window: Region, markers: Genotypes
) -> ReadPhase | Obstacle | None:
    """None where no file of the parent is phased in the window. Of several, the one that links most markers."""
    found = [
        each
        for file in loaded.family.parents_files
        if file.parent == variant.parent
        if (each := _of_one_file(variant, file, loaded, window, markers))
    ]
    usable = [each for each in found if isinstance(each, ReadPhase)]
    if not usable:
        return found[0] if found else None
    best = max(usable, key=lambda each: sum(each.markers))
    return "files_disagree" if any(_opposed(best, each) for each in usable) else best


def _of_one_file(
    variant: Variant, file: ParentsFile, loaded: Loaded, window: Region, markers: Genotypes
) -> ReadPhase | Obstacle | None:
    # A caller of short reads phases a few neighbours too, which is of no use and needs no remark.
    if not phasing_of(variant.parent, file.sites.sites(within(file.sites.locus, [window])), loaded.build):
        return None
    sites = file.sites.sites(
        (file.sites.chrom == CHROMOSOME_NUMBERS[window.chrom]) & (file.sites.phase[0] > 0)
    )
    if (sites.phase_set[0] == 0).mean() > parameters.UNNAMED_SHARE:
        return "statistical"
    if file.amplified:
        return "amplified"
    if not variant.ref:
        return "no_record"
    reads = file.direct.sites([loaded.request.targets.index(target_of(variant))])
    if not (reads.phase[0, 0] and reads.phase_set[0, 0]):
        return "unphased"
    at = int(reads.locus[0])
    phasing = phasing_of(variant.parent, Genotypes.joined([reads, sites]), loaded.build, first=at)
    if phasing is None:
        return "few_markers"
    block = phasing.block_of(at)
    linked = block[np.isin(block, markers.locus)]
    if len(linked) < parameters.MARKERS_IN_BLOCK:
        return "few_markers"
    start, end = (block[[0, -1]] & 0xFFFFFFFF).tolist()
    # The file's own block counts here, and not the part of it up to a long gap.
    unbroken = (
        len(np.unique(sites.phase_set[0])) == 1 and int(np.ptp(sites.position)) > parameters.UNBROKEN_BLOCK
    )
    return ReadPhase(
        phasing, reads, (start, end), (int((linked < at).sum()), int((linked > at).sum())), unbroken
    )


def _opposed(first: ReadPhase, second: ReadPhase) -> bool:
    """Whether two files put the variant with different alleles at most of the sites that both link to it."""
    at = int(first.reads.locus[0])
    both = np.intersect1d(first.phasing.block_of(at), second.phasing.block_of(at))
    one, other = (
        each.phasing.phase[np.searchsorted(each.phasing.locus, both)] == each.reads.phase[0, 0]
        for each in (first, second)
    )
    return bool((one != other)[both != at].sum() > (len(both) - 1) / 2)
