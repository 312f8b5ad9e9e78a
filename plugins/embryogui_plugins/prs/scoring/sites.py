"""Genotype files as a stream of the sites that some score wants."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from embryogui.errors import InputError
from embryogui.formats import (
    Dosages,
    Plink,
    Source,
    VcfDosages,
    Wanted,
    array_genotypes,
    read_array,
    uses_bases,
    within,
)
from embryogui.progress import Progress
from embryogui_plugins.prs.scoring.respelling import Phases
from embryogui_plugins.prs.scoring.shared_sites import share_one_reference
from embryogui_plugins.prs.scoring.spellings import Alleles, in_shortest_spelling

_CELLS = 4_000_000


@dataclass
class Reader:
    """Streams the ``source``'s file. Afterwards ``depth`` has each sample's [reads, sites] at some of its calls.

    ``words`` spells the long alleles of the chunks so far, and ``phases`` has their phase at ``phased_at``.
    """

    source: Source
    samples: Sequence[str]
    phased_at: NDArray[np.int64] | None = None

    def __post_init__(self) -> None:
        self.path, self.kind = self.source.path, self.source.kind
        self.depth = np.zeros((2, len(self.samples)))
        self.words: dict[int, str] = {}
        self.phases: Phases = {}
        self.imputed = False
        self.males = np.zeros(len(self.samples), bool)
        # Whether ``ref`` is the genome's own allele.
        self.oriented = self.kind in ("vcf", "bcf")

    def chunks(self, wanted: Wanted, progress: Progress) -> Iterator[Dosages]:
        """Each is sorted, and no locus is parted between two, so that split multiallelic records meet."""
        for sites in self._chunks(wanted, progress):
            unread = within(sites.locus, self.source.unread)
            if not unread.any():
                yield sites
            elif not unread.all():
                yield sites.part(~unread)

    def _chunks(self, wanted: Wanted, progress: Progress) -> Iterator[Dosages]:
        if self.oriented:
            vcf = VcfDosages(self.path, self.samples, self.phased_at)
            self.phases = vcf.phases
            self.imputed, self.depth, self.words = vcf.imputed, vcf.depth, vcf.words
            return vcf.chunks(wanted, progress)
        return self._plink(wanted, progress) if self.kind == "plink" else self._array(progress)

    def _plink(self, wanted: Wanted, progress: Progress) -> Iterator[Dosages]:
        files = Plink(self.path)
        columns, listed = files.columns(self.samples), files.variants
        if ord("B") in listed.counted or ord("B") in listed.other:
            raise InputError(
                f"{self.path.name} has alleles called A and B, which cannot be matched to a score's bases. "
                "Export it with plus-strand bases."
            )
        alleles = in_shortest_spelling(Alleles(listed.locus, listed.counted, listed.other, listed.words))
        locus, alt, ref, words = alleles
        self.words = dict(words)
        self.males = files.males[columns]
        passing = (
            wanted.has(locus) | wanted.has(listed.name) | (alleles.longer & wanted.is_near_longer(locus))
        )
        chosen = np.flatnonzero(passing & (locus > 0))
        chosen = chosen[np.argsort(locus[chosen], kind="stable")]
        step = _CELLS // len(columns) + 1
        edges = np.unique(locus[chosen].searchsorted(locus[chosen[step::step]]))
        for number, rows in enumerate(np.split(chosen, edges)):
            progress.step(number / (len(edges) + 1))
            if len(rows):
                dose = files.copies(rows, columns).astype(np.float32, order="C")
                dose[dose < 0] = np.nan
                sites = Dosages.called(locus[rows], listed.name[rows], ref[rows], alt[rows], dose)
                share_one_reference(sites)
                yield sites

    def _array(self, progress: Progress) -> Iterator[Dosages]:
        samples = read_array(self.path, self.samples, stated=dict(self.source.columns), progress=progress)
        if not all(uses_bases(sample) or not sample.alleles.any() for sample in samples):
            raise InputError(
                f"{self.path.name} calls {samples[0].strand.value}, which cannot be matched to a score's bases. "
                "Export it with plus-strand bases."
            )
        found = array_genotypes(samples)
        dose = np.where(found.call >= 0, found.call, np.nan).T.astype(np.float32, order="C")
        alt = np.where(found.alt == ord("N"), 0, found.alt).astype(np.uint64)
        yield Dosages.called(
            found.locus, np.zeros(len(alt), np.uint64), found.ref.astype(np.uint64), alt, dose
        )
