"""Linkage disequilibrium from a panel: blocks of SNPs, their correlations, and how far to trust them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from embryogui.case import Build
from embryogui.errors import InputError
from embryogui.formats import loci
from embryogui.genome import centimorgans, chromosome_number
from embryogui.progress import Progress
from embryogui.tables import read_table
from embryogui_plugins.prs.building.files.cohort import UNIT, Cohort, Index, Singles
from embryogui_plugins.prs.scores.score import Floats

MOST_PEOPLE = 20_000
_MOST_SNPS, _MOST_IN_A_GIVEN_BLOCK = 3000, 10_000
_BAND = 256
# A panel of n people has its correlations multiplied by exp(-rate × cM / n). The gentle rate is Wen and
# Stephens's (2010), for Ne = 11,400. Samplers chase every chance correlation, and in simulations with panels of
# 500 people predict better with one ten times as strong.
GENTLE, STRONG = 114.0, 1140.0


def standardised(cohort: Cohort, snps: Index, progress: Progress) -> Singles:
    """[SNP, person] with mean 0 and length 1, so that products of rows are correlations."""
    x = np.empty((len(snps), len(cohort)), np.float32)
    for rows, codes in cohort.chunks(snps):
        progress.check()
        part = x[rows]
        part[:] = codes
        part -= part.mean(axis=1, keepdims=True)
        part /= np.sqrt(np.einsum("ij,ij->i", part, part)).clip(1e-3 * UNIT)[:, None]
    return x


def map_positions(cohort: Cohort, snps: Index, build: Build | None) -> Floats:
    """In cM: the .bim's own, or else the build's map, or else 1 cM per Mb."""
    locus = cohort.variants.locus[snps]
    chrom, position = locus >> 32, locus & 0xFFFFFFFF
    if cohort.centimorgans is not None:
        own = cohort.centimorgans[snps].astype(float)
        if own.max() < 400 and not ((np.diff(own) < 0) & (np.diff(chrom) == 0)).any():
            return own
    cm = position / 1e6
    for number in np.unique(chrom) if build else ():
        cm[chrom == number] = centimorgans(str(number), position[chrom == number], build or "GRCh37")
    return cm


def read_blocks(path: Path) -> Index:
    """The sorted loci at which a BED file's blocks start and end."""
    table = read_table(path, ("chr", "chrom", "chromosome", "start", "stop", "end"))
    if not table.find("start", "chromstart"):
        table = read_table(path, header=False)
    if len(table.columns) < 3 or not len(table):
        raise InputError(f"{path.name} needs three columns: chromosome, start and end.")
    chrom = [each or 0 for each in table.parsed(table.columns[0], chromosome_number)]
    edges = (
        np.nan_to_num(table.numbers(column, whole=True)).astype(np.int64) for column in table.columns[1:3]
    )
    return np.unique([loci(chrom, each) for each in edges])


@dataclass(frozen=True)
class Linkage:
    """Rows are places in ``snps``, which is in the genome's order.

    A panel that is ``own`` is the study's people, or as many, and so tells its LD. Any other's correlations
    are partly noise, and fade with distance.
    """

    panel: Cohort
    snps: Index
    cm: Floats
    own: bool
    edges: Index | None = None

    @cached_property
    def locus(self) -> Index:
        return self.panel.variants.locus[self.snps]

    def correlations(self, rows: Index, progress: Progress, rate: float = GENTLE) -> Singles:
        x = standardised(self.panel, self.snps[rows], progress)
        r = np.zeros((len(x), len(x)), np.float32)
        for start in range(0, len(x), 2 * _BAND):
            progress.check()
            end = start + 2 * _BAND
            r[start:end, :end] = x[start:end] @ x[:end].T
            r[:start, start:end] = r[start:end, :start].T
        if not self.own and self.edges is None:
            r *= self.fading(rows, rate)
        np.fill_diagonal(r, 1)
        return r

    def fading(self, rows: Index, rate: float) -> Singles:
        cm = ((self.cm[rows] - self.cm[rows[0]]) * rate / len(self.panel)).astype(np.float32)
        return np.asarray(np.exp(-np.abs(cm[:, None] - cm)))

    def blocks(self, rows: Index, progress: Progress) -> list[Index]:
        """Chromosomes, or the given blocks, halved where the least LD crosses until they are small enough."""
        locus = self.locus[rows]
        group = (
            locus >> 32
            if self.edges is None
            else self.edges.searchsorted(locus, "right") * 32 + (locus >> 32)
        )
        few, blocks = self.panel.at_most(500), []
        for whole in np.split(rows, np.flatnonzero(np.diff(group)) + 1) if len(rows) else ():
            spans = [(0, len(whole))]
            crossing = _crossing(few, self.snps[whole], progress) if self._too_long(whole) else np.empty(0)
            while spans:
                start, end = spans.pop()
                if self._too_long(whole[start:end]):
                    margin = (end - start) // 4
                    cut = start + margin + int(crossing[start + margin : end - margin].argmin())
                    spans += (cut, end), (start, cut)
                else:
                    blocks.append(whole[start:end])
        return blocks

    def _too_long(self, rows: Index) -> bool:
        if self.edges is not None:
            return len(rows) > _MOST_IN_A_GIVEN_BLOCK
        return len(rows) > _MOST_SNPS or (len(rows) > 400 and self.cm[rows[-1]] - self.cm[rows[0]] > 8)

    def mismatch(self, z: Singles, progress: Progress) -> float:
        """The s for which (1 - s)R + sI best explains the z-scores, in a dozen stretches of 200 SNPs.

        Along an eigenvector of eigenvalue d, z has the variance d + σ²d², where σ² is the stretch's signal.
        """
        shares, signals = np.geomspace(1e-3, 0.7, 20), np.append(0, np.geomspace(1e-3, 300, 20))
        misfit = np.zeros(len(shares))
        for stretch in spread(np.array_split(np.arange(len(z)), -(-len(z) // 200)), 12):
            values, vectors = np.linalg.eigh(self.correlations(stretch, progress))
            d = (1 - shares[:, None, None]) * values.clip(0) + shares[:, None, None]
            variance = d + signals[:, None] * d**2
            misfit += (np.log(variance) + (z[stretch] @ vectors) ** 2 / variance).sum(axis=2).min(axis=1)
        # Short stretches hide much of a small panel's noise.
        return max(float(shares[misfit.argmin()]), 0 if self.own else min(0.1, 15 / len(self.panel)))

    def mean_ld_score(self, blocks: Sequence[Index], progress: Progress) -> float:
        """The mean over SNPs of Σr², less what the panel's noise adds, in a sample of the blocks."""
        few, scores = self.panel.at_most(1000), []
        for rows in spread(blocks, 10):
            x = standardised(few, self.snps[rows], progress)
            squares = np.square(x[:: -(-len(x) // 200)] @ x.T)
            scores.append((np.mean((squares - (1 - squares) / (len(few) - 2)).sum(axis=1)), len(rows)))
        means, sizes = zip(*scores, strict=True)
        return max(1.0, float(np.average(means, weights=sizes)))


def spread(parts: Sequence[Index], count: int) -> Sequence[Index]:
    return parts[:: -(-len(parts) // count)]


def _crossing(panel: Cohort, snps: Index, progress: Progress) -> Floats:
    """At each SNP, the sum of r⁴ over the pairs of neighbours that a cut just before it would part."""
    change = np.zeros(len(snps) + 1)
    for start in range(0, len(snps), _BAND):
        x = standardised(panel, snps[start : start + 2 * _BAND], progress)
        strength = np.triu(np.square(np.square(x[:_BAND] @ x.T)), 1)
        change[start + 1 : start + 1 + len(strength)] += strength.sum(axis=1)
        change[start + 1 : start + 1 + len(x)] -= strength.sum(axis=0)
    return np.cumsum(change)
