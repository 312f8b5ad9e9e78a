"""From an export's cells to its samples' calls, on the strands that they are written on."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from embryogui.errors import InputError
from embryogui.formats.genotypes import loci
from embryogui.formats.snp_arrays import columns as meaning
from embryogui.formats.snp_arrays.columns import Columns, SampleColumns
from embryogui.formats.snp_arrays.samples import ArraySample, Strand, lone_probes

if TYPE_CHECKING:
    from embryogui.formats.snp_arrays.cells import Cells

# The densest arrays have under 7 million probes. The calls are those of a plate of 96 samples.
MAX_PROBES = 10_000_000
MAX_SAMPLES = 1000
MAX_CALLS = 100_000_000
# On the plus strand half of all heterozygotes are C/T or G/T. On the Top strand none is.
_HETEROZYGOTES_TO_TELL = 20
_TOP_STRAND_EXCEPTIONS = 0.02


class RepeatedProbes(InputError):
    """Several samples' rows were read as one sample's."""


class Part(NamedTuple):
    """Some rows of one sample. A call is its two alleles' ASCII codes."""

    locus: NDArray[np.int64]
    calls: dict[Strand | None, NDArray[np.uint16]]
    baf: NDArray[np.float32] | None
    log_r: NDArray[np.float32] | None


def too_many(path: Path) -> InputError:
    return InputError(
        f"{path.name} is past the limits for an array export: {MAX_PROBES:,} probes, {MAX_SAMPLES:,} samples and "
        f"{MAX_CALLS:,} calls in all. Export fewer samples to each file."
    )


def parts_of(cells: Cells, columns: Columns) -> tuple[int, int, dict[str, Part]]:
    chrom = cells.mapped(columns.chrom, meaning.chromosome, np.int8)
    rows = len(chrom)
    cells, chrom = cells.only(chrom > 0), chrom[chrom > 0]
    position = cells.mapped(columns.position, meaning.position, np.float64)
    placed = (position > 0) & (position < 2**29)
    cells, locus = cells.only(placed), loci(chrom[placed], position[placed].astype(np.int64))
    if not columns.sample:
        return rows, len(locus), {name: _part(cells, own, locus) for name, own in columns.samples.items()}
    names = dict.fromkeys(cells.texts[code] for code in cells.distinct(columns.sample))
    if "" in names:
        raise InputError(
            f"{cells.file} has rows with nothing under “{columns.sample}”. Fill them in, or remove them."
        )
    if len(names) > MAX_SAMPLES:
        raise too_many(Path(cells.file))
    numbers = {name: number for number, name in enumerate(names)}
    owner = cells.mapped(columns.sample, numbers.__getitem__, np.int16)
    (own,) = columns.samples.values()
    parts = {
        name: _part(cells.only(owner == number), own, locus[owner == number])
        for name, number in numbers.items()
    }
    return rows, len(locus), parts


def _part(cells: Cells, columns: SampleColumns, locus: NDArray[np.int64]) -> Part:
    calls = {}
    for strand, own in columns.calls.items():
        if len(own) == 1:
            calls[strand] = cells.mapped(own[0], meaning.call, np.uint16)
        else:
            first, second = (cells.mapped(column, meaning.allele, np.uint16) for column in own)
            calls[strand] = (first | second << 8) * ((first > 0) & (second > 0))
    baf, log_r = (
        cells.mapped(column, meaning.intensity, np.float32) if column else None
        for column in (columns.baf, columns.log_r)
    )
    if baf is not None and re.search(r"[(\[]%", columns.baf or ""):
        baf = baf / 100
    return Part(locus, calls, baf, log_r)


def joined(parts: Sequence[Part], name: str, first: Part | None, path: Path) -> Part:
    """Samples with the probes of the ``first`` share its list of them."""
    locus = np.concatenate([part.locus for part in parts])
    if first and np.array_equal(locus, first.locus):
        locus = first.locus
    elif 2 * len(lone_probes(locus)) < len(locus):
        raise RepeatedProbes(
            f"{path.name} gives most positions twice for “{name}”, as when two samples have one name. "
            "Give each its own name."
        )
    calls = {strand: np.concatenate([part.calls[strand] for part in parts]) for strand in parts[0].calls}
    baf = [part.baf for part in parts if part.baf is not None]
    log_r = [part.log_r for part in parts if part.log_r is not None]
    return Part(locus, calls, np.concatenate(baf) if baf else None, np.concatenate(log_r) if log_r else None)


def samples_of(whole: dict[str, Part]) -> dict[str, ArraySample]:
    unstated = _unstated_strand([part.calls[None] for part in whole.values() if None in part.calls])
    samples = {}
    for name, part in whole.items():
        calls: dict[Strand, NDArray[np.uint8]] = {}
        # GenomeStudio leaves the Plus columns empty where the manifest has no strands.
        for strand in [strand for strand, own in part.calls.items() if own.any()] or part.calls:
            calls.setdefault(strand or unstated, part.calls[strand].view(np.uint8).reshape(-1, 2))
        absent = np.broadcast_to(np.float32(np.nan), len(part.locus))
        baf, log_r = (absent if values is None else values for values in (part.baf, part.log_r))
        samples[name] = ArraySample(part.locus, calls, baf, log_r)
    return samples


def _unstated_strand(samples: Sequence[NDArray[np.uint16]]) -> Strand:
    """Bases under a heading that names no strand are the plus strand's, unless they have the Top strand's pattern."""
    counts = np.zeros(1 << 16, np.int64)
    for calls in samples:
        counts += np.bincount(calls, minlength=len(counts))

    def count(*pairs: str) -> int:
        return sum(int(counts[meaning.call(pair)] + counts[meaning.call(pair[::-1])]) for pair in pairs)

    if not count("CC", "GG", "TT", "AC", "AG", "AT", "CG", "CT", "GT"):
        return Strand.AB
    with_a, with_t = count("AC", "AG"), count("CT", "GT")
    if with_a >= _HETEROZYGOTES_TO_TELL and with_t <= _TOP_STRAND_EXCEPTIONS * with_a:
        return Strand.TOP
    return Strand.PLUS
