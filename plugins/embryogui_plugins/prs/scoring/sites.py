"""Genotype files as a stream of the sites that some score wants."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from embryogui.case import CHROMOSOMES
from embryogui.errors import InputError
from embryogui.formats import bcf_blocks, bcf_header
from embryogui.formats.vcf import text as vcf_text
from embryogui.formats.vcf.scan import scan
from embryogui.genome import Region
from embryogui.progress import Progress
from embryogui_plugins.prs.scores.score import Codes
from embryogui_plugins.prs.scoring.vcf_kernels import FILTER_BITS, mark, may_be_wanted, vcf_sites

_FEW_FOR_AN_INDEX = 1000
_CELLS = 4_000_000


class Sites(NamedTuple):
    """One entry for each ALT of a record. With no ALT (0) it is a reference call, which reaches to ``end``.

    ``dose`` [entry, sample] is the copies of ALT, NaN where uncalled; ``ploidy`` is 1 or 2.
    """

    locus: NDArray[np.int64]
    end: NDArray[np.int64]
    name: Codes
    ref: Codes
    alt: Codes
    failed: NDArray[np.bool_]
    dose: NDArray[np.float32]
    ploidy: NDArray[np.int8]

    def part(self, which: Any) -> Sites:
        return Sites(*(array[which] for array in self))


class Wanted:
    """A filter on loci and IDs. It lets a few others through, and never stops a wanted one."""

    def __init__(self, loci: Sequence[NDArray[np.int64]], names: Sequence[Codes]) -> None:
        self.bits = np.zeros(FILTER_BITS // 8, np.uint8)
        self.by_name = any(len(each) for each in names)
        for keys in (*loci, *names):
            mark(self.bits, keys.view(np.uint64))
        self.regions: list[Region] | None = None
        if not self.by_name and sum(map(len, loci)) <= _FEW_FOR_AN_INDEX:
            places = [divmod(each, 1 << 32) for each in np.unique(np.concatenate(loci)).tolist()]
            self.regions = [Region(CHROMOSOMES[chrom - 1], at, at) for chrom, at in places]


@dataclass
class Reader:
    """Streams one file. Afterwards ``depth`` holds each sample's [reads, sites] over a sample of its calls."""

    path: Path
    kind: str
    samples: Sequence[str]

    def __post_init__(self) -> None:
        self.depth = np.zeros((2, len(self.samples)))
        self.imputed = False
        self.males = np.zeros(len(self.samples), bool)
        # Whether ``ref`` is the genome's own allele.
        self.oriented = self.kind in ("vcf", "bcf")

    def chunks(self, wanted: Wanted, progress: Progress) -> Iterator[Sites]:
        """No locus is parted between two chunks, so that split multiallelic records meet."""
        read = self._vcf if self.oriented else self._plink if self.kind == "plink" else self._array
        held: Sites | None = None
        for sites in read(wanted, progress):
            if not len(sites.locus):
                continue
            if held is not None:
                same = int(np.argmax(np.append(sites.locus != held.locus[0], True)))
                pairs: Any = zip(held, sites.part(slice(same)), strict=True)
                held = Sites._make(map(np.concatenate, pairs))
                if same == len(sites.locus):
                    continue
                yield held
                sites = sites.part(slice(same, None))
            last = len(sites.locus) - int(np.argmax(np.append(sites.locus[::-1] != sites.locus[-1], True)))
            yield sites.part(slice(last))
            held = sites.part(slice(last, None))
        if held is not None:
            yield held

    def _columns(self, names: Sequence[str]) -> list[int]:
        places = {name: number for number, name in enumerate(names)}
        if missing := [name for name in self.samples if name not in places]:
            raise InputError(f"The sample “{missing[0]}” is missing from {self.path.name}.")
        return [places[name] for name in self.samples]

    def _vcf(self, wanted: Wanted, progress: Progress) -> Iterator[Sites]:
        path, binary = self.path, self.kind == "bcf"
        header = bcf_header(path) if binary else vcf_text.read_header(path)
        self.imputed = any(line.startswith("##FORMAT=<ID=DS,") for line in header.lines)
        slots = np.full(len(header.samples), -1, np.int64)
        slots[self._columns(header.samples)] = np.arange(len(self.samples))
        regions = wanted.regions if path.stat().st_size > 20_000_000 else None

        def parse(block: bytes) -> tuple[Sites, NDArray[np.float64]]:
            records, depth = scan(block, path.name), np.zeros(self.depth.shape)
            arrays = records.text, records.chrom, records.position, records.starts
            bad, found = vcf_sites(*arrays, wanted.bits, wanted.by_name, slots, depth)
            if bad >= 0:
                raise InputError(
                    f"{path.name}: the record at position {records.position[bad]:,} does not have the "
                    f"{len(slots)} samples that the header names. The file is cut short or damaged."
                )
            return Sites(*found), depth

        blocks = bcf_blocks(path, regions) if binary else vcf_text.blocks(path, regions, progress)
        with ThreadPoolExecutor(2) as pool:
            for sites, depth in _in_order(pool.submit(parse, block) for block in blocks):
                progress.check()
                self.depth += depth
                yield sites

    def _plink(self, wanted: Wanted, progress: Progress) -> Iterator[Sites]:
        from embryogui_plugins.prs.scoring.plink import Plink

        files = Plink(self.path)
        columns, (locus, name, alt, ref) = self._columns(files.samples), files.variants()
        self.males = files.males[columns]
        passing = may_be_wanted(wanted.bits, locus.view(np.uint64)) | may_be_wanted(wanted.bits, name)
        chosen = np.flatnonzero(passing & (locus > 0))
        chosen, step = chosen[np.argsort(locus[chosen], kind="stable")], _CELLS // len(columns) + 1
        for start in range(0, len(chosen), step):
            progress.step(start / len(chosen))
            rows = chosen[start : start + step]
            yield _called(
                locus[rows], name[rows], ref[rows], alt[rows], files.doses(columns, rows, len(locus))
            )

    def _array(self, wanted: Wanted, progress: Progress) -> Iterator[Sites]:
        from embryogui.formats import array_genotypes, read_array, uses_bases

        samples = read_array(self.path, self.samples, progress=progress)
        if not all(uses_bases(sample) or not sample.alleles.any() for sample in samples):
            raise InputError(
                f"{self.path.name} calls {samples[0].strand.value}, which cannot be matched to a score's bases. "
                "Export it with plus-strand bases."
            )
        found = array_genotypes(samples)
        dose = np.where(found.call >= 0, found.call, np.nan).T.astype(np.float32, order="C")
        alt = np.where(found.alt == ord("N"), 0, found.alt).astype(np.uint64)
        yield _called(found.locus, np.zeros(len(alt), np.uint64), found.ref.astype(np.uint64), alt, dose)


def _called(
    locus: NDArray[np.int64], name: Codes, ref: Codes, alt: Codes, dose: NDArray[np.float32]
) -> Sites:
    return Sites(
        locus, locus, name, ref, alt, np.zeros(len(locus), bool), dose, np.full(dose.shape, 2, np.int8)
    )


def _in_order(futures: Iterable[Future[Any]]) -> Iterator[Any]:
    ahead: deque[Future[Any]] = deque()
    for future in futures:
        ahead.append(future)
        if len(ahead) > 3:
            yield ahead.popleft().result()
    yield from (each.result() for each in ahead)
