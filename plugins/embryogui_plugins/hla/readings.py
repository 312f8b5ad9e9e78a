"""Two readings of the HLA region: from its flanks alone, and with the SNPs among the genes too.

Reads mis-map among the genes. So the samples are checked on the flanks, and the inner SNPs count only where they tell
of no more than one crossover in a meiosis.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from embryogui.case import PARENTS, Build, Condition, Parent, Variant
from embryogui.errors import InputError
from embryogui.formats import within
from embryogui.haplotyping.groups import units_at
from embryogui.haplotyping.loading import Loaded, around
from embryogui.haplotyping.parameters import MAX_CELLS, WIDEST_GAP
from embryogui.haplotyping.region import LONG_READS, FittedRegion, fit_region
from embryogui.haplotyping.survey import Survey
from embryogui.inheritance import EGG, SPERM, Floats
from embryogui.progress import Progress
from embryogui_plugins.hla import parameters
from embryogui_plugins.hla.genes import CHROM, among_the_genes, positions

MEIOSES = {"father": SPERM, "mother": EGG}


def whole_region(build: Build) -> Condition:
    """As a stretch in both parents, inside which no site is a marker."""
    _, start, end = among_the_genes(build)
    variants = [Variant(parent=parent, chrom=CHROM, position=start, end=end) for parent in PARENTS]
    return Condition(name="HLA", inheritance="AR", variants=variants)


def _its_two_ends(build: Build) -> Condition:
    """The same span, with the sites inside it."""
    _, *ends = among_the_genes(build)
    variants = [
        Variant(parent=parent, chrom=CHROM, position=at) for parent, at in zip(PARENTS, ends, strict=True)
    ]
    return Condition(name="HLA", inheritance="AR", variants=variants)


def combined(outer: Floats, inner: Floats, crosses_twice: bool) -> Floats:
    """Each gene's chance of differing, from the flanks' reading and the inner one.

    Flanks that agree settle all that lies between them. Where the inner SNPs plainly say otherwise, that takes two
    crossovers or mis-mapped reads, and neither reading is believed at that gene.
    """
    mixed = (1 - parameters.INSIDE_MISLEADS) * inner + parameters.INSIDE_MISLEADS * outer
    if crosses_twice:
        chances = outer
    elif outer.max() < parameters.SURE:
        chances = np.minimum(outer, mixed)
    elif outer.min() > 1 - parameters.SURE:
        chances = np.maximum(outer, mixed)
    else:
        return mixed
    return np.where(np.abs(outer - inner) > parameters.OPPOSED, 0.5, chances)


class Readings:
    """``flanks`` and ``inner`` have the same members, but each its own labels for a parent's haplotypes."""

    def __init__(self, loaded: Loaded, surveyed: Survey, progress: Progress) -> None:
        build, self._progress = loaded.build, progress
        self._genes, self._among = positions(build), among_the_genes(build)
        self._points = [gene + side * parameters.GUARD for gene in self._genes for side in (-1, 1)]
        locus = loaded.family.sites.locus
        near = within(locus, [around(whole_region(build), WIDEST_GAP, build)])
        if not loaded.strs.files and not (near & ~within(locus, [self._among])).any():
            raise InputError(
                f"The files have no SNPs of this family beside the HLA genes, on either side of "
                f"{CHROM}:{self._among.start:,}–{self._among.end:,} ({build}). HLA matching needs them."
            )
        self.flanks = fit_region(
            whole_region(build), loaded, surveyed, progress.part(0, 0.7), [LONG_READS], self._points
        )
        narrower = replace(loaded, request=replace(loaded.request, window_mb=parameters.INNER_WINDOW_MB))
        self.inner = fit_region(
            _its_two_ends(build),
            narrower,
            surveyed,
            progress.part(0.7, 1),
            (),
            self._points,
            self.flanks.assessments,
        )

    def differs(self, recipient: int, members: Sequence[int]) -> dict[Parent, Floats]:
        """For each gene, the chance that these members' copy is not the recipient's haplotype."""
        outer, inner = (self._differs_in(each, recipient, members) for each in (self.flanks, self.inner))
        return {
            parent: combined(outer[parent], inner[parent], self.misleads(parent, recipient, members[0]))
            for parent in PARENTS
        }

    def _differs_in(
        self, region: FittedRegion, recipient: int, members: Sequence[int]
    ) -> dict[Parent, Floats]:
        """They are solved as one chain, so that the answer does not rest on knowing the parents' phase."""
        together = [recipient, *members]
        if region.states(together) * len(region.positions) > MAX_CELLS:
            together = together[:2]
        sites = {point: int(np.searchsorted(region.positions, point)) for point in self._points}
        units = list(units_at(region, together, sites, self._progress).values())
        chain = units[0].chain
        chances = {}
        for parent in PARENTS:
            theirs, own = (chain.state_of(part, MEIOSES[parent]) for part in chain.parts[:2])
            at_points = [unit.posterior[theirs != own].sum() for unit in units]
            chances[parent] = np.reshape(at_points, (-1, 2)).mean(axis=1)
        return chances

    def misleads(self, parent: Parent, *members: int) -> bool:
        """Whether any of these seems to cross over twice at the genes, which interference all but forbids."""
        for member in members:
            crossovers = self.inner.model.crossovers(member, MEIOSES[parent])
            spans = [self.inner.positions[list(each)] for each in crossovers]
            if any(a[0] <= self._genes[-1] and self._genes[0] <= b[1] for a, b in pairwise(spans)):
                return True
        return False

    def markers(self, parent: Parent) -> tuple[int, int, int]:
        """The informative SNPs before, among and after the genes."""
        flanking = self.flanks.positions[self.flanks.informative(parent)]
        among = self.inner.informative(parent) & self._inside
        return (
            int((flanking < self._among.start).sum()),
            int(among.sum()),
            int((flanking > self._among.end).sum()),
        )

    @property
    def _inside(self) -> NDArray[np.bool_]:
        return (self._genes[0] < self.inner.positions) & (self.inner.positions < self._genes[-1])

    def looks_homozygous(self, parent: Parent) -> bool:
        father, mother, both = self.inner.heterozygous[self._inside].sum(axis=0)
        markers = father + mother + both
        own = both + (father if parent == "father" else mother)
        return bool(markers >= parameters.MARKERS_FOR_ALIKE and own < parameters.ALIKE_SHARE * markers)

    @property
    def parents_share_one(self) -> bool:
        inside = self._inside
        return bool(self.inner.model.shared[inside].sum() > parameters.SHARED_SHARE * inside.sum())
