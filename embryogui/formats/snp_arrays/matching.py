"""Bringing several arrays, or arrays and sequenced files, onto one strand."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from embryogui.errors import InputError
from embryogui.formats.genotypes import Genotypes
from embryogui.formats.snp_arrays.samples import ArraySample, Strand, array_genotypes

# Manifests have about one probe in a thousand on the wrong strand; another strand has one in ten or more.
MOST_FLIPPED = 0.03
FEWEST_FLIPPED = 5
_COMPLEMENT = np.frombuffer(bytes.maketrans(b"ACGT", b"TGCA"), np.uint8)


class UnmatchedAlleles(InputError):
    """An array whose alleles are not written as another file's are."""


def matched_genotypes(
    files: Mapping[Path, Sequence[ArraySample]], sites: Genotypes | None, sequenced: bool
) -> Genotypes:
    """A row for each sample of each file, at the ``sites`` of the VCFs if there are any."""
    strand = _common_strand(files, sequenced)
    files = {path: [sample.on(strand) for sample in samples] for path, samples in files.items()}
    found = array_genotypes([sample for samples in files.values() for sample in samples], sites)
    if strand is not Strand.AB and (sites is not None or len(files) > 1):
        stated = found if sites is not None else array_genotypes(next(iter(files.values())))
        for path, samples in files.items():
            _refuse_flipped(path, samples, stated)
    return found


def _common_strand(files: Mapping[Path, Sequence[ArraySample]], sequenced: bool) -> Strand:
    called = {path: [sample for sample in samples if sample.alleles.any()] for path, samples in files.items()}
    every = [sample for samples in called.values() for sample in samples]
    wanted = [Strand.PLUS] if sequenced else list(Strand)
    if not sequenced and all(np.array_equal(sample.locus, every[0].locus) for sample in every):
        # On one array A and B say as much as bases do, and a B-allele frequency goes with them.
        wanted.insert(0, Strand.AB)
    for strand in wanted:
        if all(strand in sample.calls for sample in every):
            return strand
    path, strand = next(
        (path, sample.strand)
        for path, samples in called.items()
        for sample in samples
        if sample.strand is not Strand.PLUS
    )
    raise UnmatchedAlleles(
        f"{path.name} calls {strand.value}, which cannot be matched to the alleles in the other files. "
        "Export it with plus-strand bases, or use the same array and export for the whole family."
    )


def _refuse_flipped(path: Path, samples: Sequence[ArraySample], sites: Genotypes) -> None:
    """A heading may be wrong or say nothing. Except at A/T and C/G sites, the other strand's calls do not fit."""
    telling = sites.sites((_COMPLEMENT[sites.ref] != sites.alt) & (sites.alt != ord("N")))
    mirrored = Genotypes.empty(0, telling.locus, _COMPLEMENT[telling.ref], _COMPLEMENT[telling.alt])
    fitting = (array_genotypes(samples, telling).call >= 0).any(axis=0).sum()
    flipped = (array_genotypes(samples, mirrored).call >= 0).any(axis=0).sum()
    if flipped >= FEWEST_FLIPPED and flipped > MOST_FLIPPED * (fitting + flipped):
        raise UnmatchedAlleles(
            f"{path.name} has the bases of the other strand at {flipped:,} of {fitting + flipped:,} sites that it "
            "shares with the other files. Export every array with plus-strand bases."
        )
