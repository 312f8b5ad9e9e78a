"""From a run's counts, or a case's files, to each sample's corrected copy number and its noise."""

from __future__ import annotations

from collections.abc import Container, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from embryogui.case.samples import Build, DataFile
from embryogui.depth import parameters
from embryogui.depth.bins import Bins, Floats
from embryogui.depth.counts import Counts
from embryogui.depth.files.runs import SampleKey, read_runs
from embryogui.depth.fitting import fit_run
from embryogui.depth.mask import is_targeted, usable_bins
from embryogui.depth.sample import Fit
from embryogui.depth.segments import Piece, piece_of
from embryogui.errors import InputError
from embryogui.genome.builds import CHROMOSOME_NUMBERS, Region, X, Y
from embryogui.progress import Progress


class Unfit(NamedTuple):
    """A sample whose reads cannot show copy number, and why."""

    reason: Literal["targeted", "too_few_reads", "half_without_reads"]
    reads: int


@dataclass(frozen=True)
class CopyNumber:
    """One sample in the usable ``bins``, which the samples of a run share. ``reads`` are the usable ones."""

    bins: Bins
    fit: Fit
    reads: int
    autosomal_reads: int

    @property
    def copies(self) -> Floats:
        """In each bin; NaN in those of Y that are not used."""
        return 2 * self.fit.ratio

    def error(self, count: int = 1, copies: float = 2) -> float:
        """The SD, in copies, of the mean of so many neighbouring bins that truly have so many copies.

        Neighbours share amplification's waves, so it falls more slowly than with the root of their number.
        """
        return 2 * self.fit.noise.error(count, copies / 2)

    def over(self, region: Region) -> Piece | None:
        """The bins whose middles lie in a region of an autosome or X, as one piece; None if there are none."""
        chrom = CHROMOSOME_NUMBERS[region.chrom]
        middle = (self.bins.start + self.bins.end) // 2
        inside = np.flatnonzero(
            (self.bins.chrom == chrom) & (middle >= region.start) & (middle <= region.end)
        )
        if not len(inside) or chrom == Y or chrom not in self.bins.slices:
            return None
        normal = 1 if chrom == X and self.fit.male else 2
        return piece_of(
            self.fit.ratio, self.bins, int(inside[0]), int(inside[-1]) + 1, normal, self.fit.noise
        )


@dataclass(frozen=True)
class Correction:
    """How depth is corrected. A ``panel`` of normals takes the place of the run as the reference.

    ``normals`` says that the run itself is known to be euploid. ``amplicons`` are chromosomes and positions to mask.
    """

    min_reads: int = parameters.FEWEST_READS
    max_noise: float = parameters.MOST_NOISE
    amplicons: Sequence[tuple[str, int]] = ()
    panel: Counts | None = None
    normals: bool = False


def correct_run(
    counts: Counts,
    build: Build,
    correction: Correction,
    progress: Progress | None = None,
    no_reference: Container[int] = (),
) -> list[CopyNumber | Unfit]:
    """One for each sample. The rows in ``no_reference`` are corrected by the others, and never correct them."""
    size, panel = len(counts.samples), correction.panel
    if panel:
        if panel.build != build or not counts.same_bins(panel):
            raise InputError(
                "The panel of normals has other bins, or another genome build, than these samples. "
                "Choose a panel made from the same kind of file, or none."
            )
        counts = counts.joined(panel)
    totals = counts.reads.sum(axis=1)
    found: dict[int, CopyNumber | Unfit] = {}
    for row in range(size):
        if is_targeted(counts.reads[row], counts):
            found[row] = Unfit("targeted", int(totals[row]))
        elif totals[row] < correction.min_reads:
            found[row] = Unfit("too_few_reads", int(totals[row]))
    if len(found) == size:
        return list(found.values())

    rows = [row for row in range(len(totals)) if row not in found]
    bins = usable_bins(counts.replace(reads=counts.reads[rows]), build, correction.amplicons)
    if bins.autosomal.sum() == 0 or bins.autosomal.sum() * bins.width < parameters.FEWEST_MB:
        return [found.get(row, Unfit("half_without_reads", int(totals[row]))) for row in range(size)]
    references = np.array([row >= size if panel else row not in no_reference for row in rows])
    normals = correction.normals or bool(panel)
    fits = fit_run(bins, references, correction.max_noise, normals=normals, progress=progress)
    for row, fit, depth in zip(rows, fits, bins.depth, strict=True):
        reads = _usable_reads(totals[row], depth)
        autosomal = _usable_reads(counts.reads[row, counts.chrom < X].sum(), depth[bins.autosomal])
        enough = reads >= correction.min_reads
        found[row] = CopyNumber(bins, fit, reads, autosomal) if enough else Unfit("too_few_reads", reads)
    return [found[row] for row in range(size)]


def _usable_reads(total: float, depth: Floats) -> int:
    """An amplicon's reads say nothing of copy number."""
    in_bins = np.minimum(depth, parameters.SPIKE_RATIO * np.median(depth)).sum()
    return int(min(total, parameters.MASKED_READS_ALLOWANCE * in_bins))


def copy_numbers(
    files: Sequence[DataFile],
    build: Build,
    correction: Correction,
    progress: Progress,
    *,
    genome: DataFile | None = None,
    no_reference: Container[SampleKey] = (),
) -> dict[SampleKey, CopyNumber | Unfit]:
    """Of every sample in these tables of counts and alignments, by its file's id and its name.

    Name in ``no_reference`` the samples that may share a small change, such as a carrier's embryos, so that none of
    it is taken for bias. ``genome`` is the laboratory's FASTA, which CRAM needs. A run's samples that a file's
    record leaves unnamed are other cases': they are no reference, and are left out of the answer.
    """
    found: dict[SampleKey, CopyNumber | Unfit] = {}
    named = {file.id: file.samples for file in files if file.unnamed}
    for run in read_runs(files, build, parameters.LOWEST_MAPPING_QUALITY, genome, progress.part(0, 0.7)):
        others = {(file, name) for file, name in run.keys if file in named and name not in named[file]}
        rows = {row for row, key in enumerate(run.keys) if key in no_reference or key in others}
        corrected = correct_run(run.counts, build, correction, progress.part(0.7, 1), rows)
        found |= {key: each for key, each in zip(run.keys, corrected, strict=True) if key not in others}
    return found
