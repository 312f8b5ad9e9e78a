"""What the parents' and an embryo's genotypes say of each parent's share of its chromosomes.

Where the parents are homozygous for different alleles, the father's allele makes up 1/2 of a normal
embryo's signal, 2/3 or 1/3 with a third copy, and all or none of it where one parent gave nothing.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from embryogui.case import Parent
from embryogui.depth import Floats
from embryogui.formats import UNLISTED, Genotypes, loci
from embryogui.genome import MB, X
from embryogui_plugins.aneuploidy import parameters

# The standard error of the median of n normal values is this many median deviations, over √n.
_ERROR_OF_MEDIAN = 1.86


class Share(NamedTuple):
    """The father's share of a region, with its standard error."""

    mean: float
    error: float

    @property
    def larger(self) -> Parent:
        return "father" if self.mean > 0.5 else "mother"

    @property
    def smaller(self) -> Parent:
        return "mother" if self.mean > 0.5 else "father"

    def beyond(self, distance: float, z: float) -> bool:
        return abs(self.mean - 0.5) >= max(distance, z * self.error)

    @property
    def one_parent(self) -> bool:
        return (
            self.beyond(*parameters.ONE_PARENT)
            and abs(self.mean - 0.5) - 1 / 6 > parameters.Z_BEYOND_THIRDS * self.error
        )

    @property
    def uneven(self) -> bool:
        return self.beyond(*parameters.UNEVEN_CHROMOSOME)

    @property
    def even(self) -> bool:
        """Near a half, and surely not a third."""
        distance = abs(self.mean - 0.5)
        return distance < parameters.EVEN_SHARE and 1 / 6 - distance > parameters.Z_DISAGREE * self.error


class OwnAlleles(NamedTuple):
    """The sites where one parent is heterozygous and the other is not, with the embryo's ``reads`` of the allele
    that only the first has. A call or a B-allele frequency stands as reads."""

    locus: Any
    reads: Floats
    depth: Floats

    def at(self, rows: Any) -> OwnAlleles:
        return OwnAlleles(*(each[rows] for each in self))


@dataclass(frozen=True)
class Trio:
    """``paternal`` is the father's share at each informative site. It is ``graded`` where it comes from reads
    or B-allele frequencies; calls alone cannot show a third copy.

    ``foreign`` is the share of alleles that neither parent has, and ``no_calls`` that of an array's failed
    probes. ``recombined`` says that an extra maternal set varies along the genome, as an egg's does and the
    mother's own cells do not.
    """

    locus: Any
    paternal: Floats
    graded: bool
    foreign: float
    no_calls: float
    recombined: bool
    own: Mapping[Parent, OwnAlleles]

    def share(self, chrom: int, start: int = 0, end: int = 300 * MB) -> Share | None:
        """Amplification moves neighbouring sites together, so the error is taken between 1 Mb blocks."""
        own = slice(*np.searchsorted(self.locus, loci(chrom, np.array([start, end + 1]))))
        _, block, sizes = np.unique(
            (self.locus[own] & 0xFFFFFFFF) // MB, return_inverse=True, return_counts=True
        )
        if len(block) < parameters.FEWEST_SITES or len(sizes) < parameters.FEWEST_BLOCKS:
            return None
        weights = (np.minimum(sizes, parameters.SITES_PER_BLOCK) / sizes)[block]
        mean = float(np.average(self.paternal[own], weights=weights))
        misses = np.bincount(block, weights * (self.paternal[own] - mean))
        error = np.sqrt(misses @ misses * len(sizes) / (len(sizes) - 1)) / weights.sum()
        return Share(mean, float(np.hypot(error, parameters.REGION_SHARE_SD)))

    def autosomes(self) -> dict[int, Share]:
        return {chrom: share for chrom in range(1, X) if (share := self.share(chrom))}

    @property
    def autosomal_sites(self) -> int:
        return int((self.locus >> 32 < X).sum())

    @property
    def genome_wide(self) -> bool:
        return len(self.autosomes()) >= parameters.FEWEST_CHROMOSOMES

    @property
    def failed(self) -> bool:
        return self.no_calls > parameters.MAX_NO_CALLS

    @property
    def fits_parents(self) -> bool:
        return self.foreign <= parameters.MAX_FOREIGN

    @property
    def one_set(self) -> bool:
        """Whether one parent gave every chromosome."""
        overall = self.overall()
        return overall.one_parent and all(each.larger == overall.larger for each in self.autosomes().values())

    def overall(self) -> Share:
        """The median chromosome's share; its error is their scatter, so a few aneuploidies do not move it."""
        means = np.array([share.mean for share in self.autosomes().values()])
        middle = float(np.median(means))
        error = _ERROR_OF_MEDIAN * np.median(np.abs(means - middle)) / len(means) ** 0.5
        return Share(middle, float(np.hypot(error, parameters.GENOME_SHARE_SD)))


def trio_of(sites: Genotypes, baf: Floats | None = None, *, array: bool = False) -> Trio:
    """The rows are the father, the mother and the embryo. ``baf`` is the embryo's at the same sites."""
    parents = sites.samples([0, 1])
    father, mother = np.where(parents.call == UNLISTED, 0, parents.sure_calls())
    own = sites.samples([2])
    depth, call = own.depth[0], own.simple_calls()[0]
    alt = np.where(depth > 0, own.alt_reads[0] / np.maximum(depth, 1), np.where(call >= 0, call / 2, np.nan))
    autosomal, seen = sites.chrom < X, np.isfinite(alt)
    alike = (father == mother) & (father >= 0) & (father != 1) & seen & autosomal
    # A file of variants alone lists an embryo's every false allele and none of its true reference calls.
    alike &= (father == 2) | (own.call[0] != UNLISTED).all()
    foreign = float(np.abs(alt - father / 2)[alike].mean()) if alike.any() else 0.0
    probed = autosomal & (own.call[0] >= -1)
    no_calls = float((call[probed] < 0).mean()) if array and probed.any() else 0.0
    graded = bool((depth > 0).sum() > seen.sum() * parameters.MOST_SITES)
    if baf is not None and np.isfinite(baf).mean() > parameters.MOST_SITES:
        # With calls in bases, B may be either allele; the calls of homozygotes cannot tell at a heterozygote.
        both = np.isfinite(baf) & (call >= 0) & (call != 1)
        if both.any() and (np.abs(baf - alt)[both] < 0.5).mean() > parameters.BAF_AGREEMENT:
            alt, graded = baf, True
    opposite = (np.abs(father - mother) == 2) & (father >= 0) & (mother >= 0) & np.isfinite(alt)
    reads = np.minimum(np.where(depth > 0, depth, parameters.MOST_READS), parameters.MOST_READS)

    def own_alleles(one: Any, other: Any) -> OwnAlleles:
        kept = (one == 1) & (other >= 0) & (other != 1) & autosomal & np.isfinite(alt)
        share = np.clip(np.abs(alt - other / 2)[kept], 0, 1)
        return OwnAlleles(sites.locus[kept], share * reads[kept], reads[kept])

    of_father, of_mother = own_alleles(father, mother), own_alleles(mother, father)
    return Trio(
        sites.locus[opposite],
        np.where(father == 2, alt, 1 - alt)[opposite],
        graded,
        foreign,
        no_calls,
        _patchiness(of_mother) > parameters.RECOMBINED_PATCHINESS * _patchiness(of_father),
        {"father": of_father, "mother": of_mother},
    )


def _patchiness(sites: OwnAlleles) -> float:
    """How much more than by chance windows differ in how often a parent's own allele is absent."""
    absent = sites.reads < parameters.ABSENT_ALLELE * sites.depth
    windows = sites.locus // (parameters.RECOMBINATION_WINDOW_MB * MB)
    _, window, sizes = np.unique(windows, return_inverse=True, return_counts=True)
    if len(sizes) < parameters.FEWEST_WINDOWS:
        return 1.0
    rate = (absent.sum() + 1) / (len(absent) + 2)
    return max(
        1.0, float(np.mean((np.bincount(window, absent) - sizes * rate) ** 2 / (sizes * rate * (1 - rate))))
    )
