"""Reading a family's samples from any mix of files onto one list of sites."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from embryogui.case.samples import DataFile
from embryogui.errors import InputError
from embryogui.formats.genotypes import Genotypes, Target, loci, within
from embryogui.formats.snp_arrays.matching import matched_genotypes
from embryogui.formats.snp_arrays.reading import read_array
from embryogui.genome.builds import CHROMOSOME_NUMBERS, Region
from embryogui.progress import Progress


class Source(NamedTuple):
    """One sample of one file. ``kind``, ``columns`` and ``unread`` are the ``DataFile``'s."""

    path: Path
    kind: str
    sample: str
    columns: tuple[tuple[str, str], ...] = ()
    unread: tuple[Region, ...] = ()

    @classmethod
    def of(cls, file: DataFile, sample: str) -> Source:
        return cls(
            Path(file.path), file.kind, sample, file.columns, tuple(Region(*span) for span in file.unread)
        )


class Reading(NamedTuple):
    """A row for each source. ``targets`` has a site for each target, in their order."""

    sites: Genotypes
    targets: Genotypes


def read_genotypes(
    sources: Sequence[Source],
    regions: Sequence[Region] | None = None,
    targets: Sequence[Target] = (),
    fasta: Path | None = None,
    progress: Progress | None = None,
    read_regions: Sequence[Region] | None = None,
) -> Reading:
    """The sites are those of the VCFs if there are any, else the arrays', else those found in the reads.

    ``regions`` must not overlap, and must hold the targets. Without them the whole genome is read, which
    alignments allow only beside another kind of file. Alignments are slow to count, so ``read_regions`` may
    narrow the regions for them. No site is given from where any source is ``unread``.
    """
    from embryogui.formats.vcf.reading import VcfContents, read_vcf

    progress = progress or Progress()
    unread = sorted({region for source in sources for region in source.unread})
    regions, read_regions = (each and _without(each, unread) for each in (regions, read_regions))
    vcf_rows, array_rows = _rows_by_file(sources, "vcf", "bcf"), _rows_by_file(sources, "array")
    bam_rows = [row for row, source in enumerate(sources) if source.kind == "alignments"]
    share = 1 / (len(vcf_rows) + len(array_rows) + len(bam_rows))
    direct = Genotypes.empty(len(sources), [loci(CHROMOSOME_NUMBERS[t.chrom], t.position) for t in targets])

    contents: list[tuple[list[int], VcfContents]] = []
    for number, (path, rows) in enumerate(vcf_rows.items()):
        part = progress.part(number * share, (number + 1) * share)
        part.step(0, f"Reading {path.name}")
        contents.append(
            (rows, read_vcf(path, [sources[row].sample for row in rows], regions, targets, part, fasta))
        )
        direct.put(rows, slice(None), contents[-1][1].targets)
    sites = _family_sites([each.sites for _, each in contents]) if contents else None

    from_arrays = None
    if array_rows:
        from_arrays = _read_arrays(sources, array_rows, sites, progress.part(len(vcf_rows) * share, 1))
        if sites is None:
            sites = from_arrays = from_arrays.sites(
                within(from_arrays.locus, regions) if regions else slice(None)
            )

    from_reads = None
    if bam_rows:
        from embryogui.formats.alignments.pileup import read_alignments
        from embryogui.formats.alignments.variant_reads import target_reads

        if regions is None and sites is None:
            raise InputError(
                "The whole genome can be read from BAM or CRAM only beside a VCF of the parents."
            )
        paths = [sources[row].path for row in bam_rows]
        part = progress.part(1 - len(paths) * share, 1)
        part.step(0, "Counting reads")
        everywhere = [Region(chrom) for chrom in CHROMOSOME_NUMBERS]
        from_reads = read_alignments(paths, read_regions or regions or everywhere, sites, fasta, part)
        sites = from_reads if sites is None else sites
        for row, path in zip(bam_rows, paths, strict=True):
            for number, target in enumerate(targets):
                direct.ref_reads[row, number], direct.alt_reads[row, number] = target_reads(
                    path, target, fasta, part
                )

    assert sites is not None
    family = Genotypes.empty(len(sources), sites.locus, sites.ref, sites.alt)
    for rows, each in contents:
        family.put(rows, slice(None), each.at(sites.locus, sites.alt))
    if from_arrays is not None:
        family.put([row for rows in array_rows.values() for row in rows], slice(None), from_arrays)
    if from_reads is not None:
        family.put(bam_rows, np.searchsorted(sites.locus, from_reads.locus), from_reads)
    if unread:
        family = family.sites(~within(family.locus, unread))
    return Reading(family, direct)


def _without(regions: Sequence[Region], gaps: Sequence[Region]) -> Sequence[Region]:
    for gap in gaps:
        parts = []
        for chrom, start, end in regions:
            if chrom == gap.chrom:
                parts += [
                    Region(chrom, start, min(end, gap.start - 1)),
                    Region(chrom, max(start, gap.end + 1), end),
                ]
            else:
                parts.append(Region(chrom, start, end))
        regions = [part for part in parts if part.start <= part.end]
    return regions


def _rows_by_file(sources: Sequence[Source], *kinds: str) -> dict[Path, list[int]]:
    rows: dict[Path, list[int]] = {}
    for row, source in enumerate(sources):
        if source.kind in kinds:
            rows.setdefault(source.path, []).append(row)
    return rows


def _family_sites(files: Sequence[Genotypes]) -> Genotypes:
    """Every listed locus, with the ALT that most files give: one embryo's may be an amplification error."""
    locus, ref, alt = (np.concatenate([each.arrays[column] for each in files]) for column in range(3))
    _, first, votes = np.unique(locus << 8 | alt, return_index=True, return_counts=True)
    ranked = first[np.lexsort((-votes, locus[first]))]
    chosen = ranked[np.unique(locus[ranked], return_index=True)[1]]
    return Genotypes.empty(0, locus[chosen], ref[chosen], alt[chosen])


def _read_arrays(
    sources: Sequence[Source], files: dict[Path, list[int]], sites: Genotypes | None, progress: Progress
) -> Genotypes:
    samples = {}
    for number, (path, rows) in enumerate(files.items()):
        part = progress.part(number / len(files), (number + 1) / len(files))
        part.step(0, f"Reading {path.name}")
        names, stated = [sources[row].sample for row in rows], dict(sources[rows[0]].columns)
        read = read_array(path, names, stated=stated, progress=part)
        samples[path] = [sample.outside(sources[rows[0]].unread) for sample in read]
    return matched_genotypes(samples, sites, sequenced=any(source.kind != "array" for source in sources))
