"""A sample's calls on an array, and the strands that calls are written on."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

import numpy as np
from numpy.typing import NDArray

from embryogui.formats.genotypes import NO_CALL, NO_PROBE, Genotypes, within
from embryogui.genome.builds import Region


class Strand(Enum):
    """In order of preference, each with its name in a message. Only PLUS has the bases of a VCF or a score.

    Illumina's Forward is dbSNP's strand, and Top and Design follow the probe: each is the minus strand at times.
    """

    PLUS = "plus-strand bases"
    AB = "alleles A and B"
    TOP = "bases of the Top strand"
    FORWARD = "bases of Illumina's Forward strand"
    DESIGN = "bases of the Design strand"


@dataclass(frozen=True)
class ArraySample:
    """One sample's probes in the file's order, less those on no chromosome. The arrays must not be changed.

    ``calls`` has each strand that the file gives, as [probe, 2] in ASCII, 0 where uncalled. ``baf`` and
    ``log_r`` are NaN where not given.
    """

    locus: NDArray[np.int64]
    calls: dict[Strand, NDArray[np.uint8]]
    baf: NDArray[np.float32]
    log_r: NDArray[np.float32]

    @property
    def strand(self) -> Strand:
        return next(strand for strand in Strand if strand in self.calls)

    @property
    def alleles(self) -> NDArray[np.uint8]:
        return self.calls[self.strand]

    def outside(self, regions: Sequence[Region]) -> ArraySample:
        if not regions:
            return self
        kept = ~within(self.locus, regions)
        calls = {strand: each[kept] for strand, each in self.calls.items()}
        return ArraySample(self.locus[kept], calls, self.baf[kept], self.log_r[kept])

    def on(self, strand: Strand) -> ArraySample:
        """With these calls alone, or with none if it lacks them."""
        calls = self.calls[strand] if strand in self.calls else np.zeros_like(self.alleles)
        return ArraySample(self.locus, {strand: calls}, self.baf, self.log_r)


def uses_bases(sample: ArraySample) -> bool:
    """Whether it has calls in the bases of the plus strand."""
    return sample.strand is Strand.PLUS


def lone_probes(locus: NDArray[np.int64]) -> NDArray[np.int64]:
    """The probes that have a position to themselves, in its order. Of two, which another file means is not known."""
    order = np.argsort(locus)
    shared = np.diff(locus[order]) == 0
    return order.compress(~(np.append(shared, False) | np.append(False, shared)))


def array_genotypes(samples: Sequence[ArraySample], sites: Genotypes | None = None) -> Genotypes:
    """Calls at every probe that has a position to itself, or at the given sites."""
    # The samples of one export have one list of probes.
    loci = {id(sample.locus): sample.locus for sample in samples}
    lone = {key: lone_probes(locus) for key, locus in loci.items()}
    if sites is None:
        locus = np.sort(np.concatenate([loci[key][probes] for key, probes in lone.items()]))
        locus = locus[np.diff(locus, prepend=-1) > 0]
    else:
        locus = sites.locus
    probe_at = {key: _probe_at(locus, loci[key], probes) for key, probes in lone.items()}
    pairs = [_pairs(sample, probe_at[id(sample.locus)]) for sample in samples]
    if sites is None:
        sites = _sites_of(locus, pairs, all(sample.strand is Strand.AB for sample in samples))
    found = Genotypes.empty(len(samples), sites.locus, sites.ref, sites.alt)
    for row, (sample, (first, second)) in enumerate(zip(samples, pairs, strict=True)):
        refs = (first == sites.ref).astype(np.int8) + (second == sites.ref)
        alts = (first == sites.alt).astype(np.int8) + (second == sites.alt)
        found.call[row] = np.where((refs + alts == 2) & (first > 0), alts, NO_CALL)
        found.call[row, probe_at[id(sample.locus)] < 0] = NO_PROBE
    return found


def _probe_at(
    sites: NDArray[np.int64], locus: NDArray[np.int64], probes: NDArray[np.int64]
) -> NDArray[np.int64]:
    """For each site its probe, or -1."""
    own = np.append(locus[probes], 2**62)
    place = np.searchsorted(own, sites)
    return np.where(own[place] == sites, np.append(probes, -1)[place], -1)


def _pairs(sample: ArraySample, probes: NDArray[np.int64]) -> NDArray[np.uint8]:
    """[2, site], 0 where there is no probe."""
    both = sample.alleles.view(np.uint16)[:, 0].take(probes) * (probes >= 0)
    return np.ascontiguousarray(both.view(np.uint8).reshape(-1, 2).T)


def _sites_of(locus: NDArray[np.int64], pairs: Sequence[NDArray[np.uint8]], a_and_b: bool) -> Genotypes:
    """The earlier letter is REF. Where all have one allele, ALT is N."""
    if a_and_b:
        return Genotypes.empty(0, locus, ord("A"), ord("B"))
    sites = Genotypes.empty(0, locus, 255, 0)
    for alleles in (each for pair in pairs for each in pair):
        np.minimum(sites.ref, alleles, out=sites.ref, where=alleles > 0)
        np.maximum(sites.alt, alleles, out=sites.alt)
    sites.alt[sites.alt == sites.ref] = ord("N")
    return sites
