"""Reading a BAM file, whole or by region, on any platform."""

from __future__ import annotations

import io
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from isal import isal_zlib
from numpy.typing import NDArray

from embryogui.errors import InputError
from embryogui.formats.alignments.header import Header
from embryogui.formats.alignments.records import Reads, parse_records
from embryogui.formats.indexes import Index, read_index
from embryogui.genome.builds import Region
from embryogui.progress import Progress
from embryogui.streams import cut_short, is_bgzf, open_raw

# Inflated bytes at a time. A region may be one base; and at 1 MB, fresh memory costs a third more time.
_REGION_BYTES = 1 << 17
_FILE_BYTES = 1 << 18
_BLOCK_BYTES = 1 << 16
_BLOCK_HEAD = 18
_GZIP = 31


class _Place(NamedTuple):
    """``skip`` inflated bytes after the start of the block that lies at ``block`` in the file."""

    block: int
    skip: int


class _Outline(NamedTuple):
    """Stands in for an index: where each batch of reads starts, and the furthest locus reached by its end."""

    places: list[_Place]
    reached: NDArray[np.int64]


class Bam:
    def __init__(self, path: Path, header: Header) -> None:
        assert header.size is not None
        self.path, self.header = path, header
        self._top = _Place(0, header.size)
        self._guide: Index | _Outline | None = None

    def all_reads(self, progress: Progress) -> Iterator[Reads]:
        """Every record, sorted or not."""
        return (reads for _, reads in self._batches(self._top, _FILE_BYTES, progress))

    def reads(self, region: Region, progress: Progress) -> Iterator[Reads]:
        """The records that touch a region. With no sound index, the file is first read through once."""
        contig = self.header.contigs.get(region.chrom)
        if contig is None or (place := self._find(contig, region, progress)) is None:
            return
        last = -1
        for _, reads in self._batches(place, _REGION_BYTES, progress):
            last = self._in_order(reads, last)
            table = reads.table
            yield reads.only(
                (table["contig"] == contig) & (table["start"] < region.end) & (table["end"] >= region.start)
            )
            if last >= (contig << 32) + region.end:
                return

    def _find(self, contig: int, region: Region, progress: Progress) -> _Place | None:
        if self._guide is None:
            self._guide = self._index(progress) or self._outline(progress)
        if isinstance(self._guide, Index):
            offset = self._guide.offset(contig, region.start, region.end)
            return None if offset is None else _Place(*divmod(offset, _BLOCK_BYTES))
        batch = np.searchsorted(self._guide.reached, (contig << 32) + region.start)
        return self._guide.places[batch] if batch < len(self._guide.places) else None

    def _index(self, progress: Progress) -> Index | None:
        for suffix in (".bai", ".csi"):
            for path in (Path(f"{self.path}{suffix}"), self.path.with_suffix(suffix)):
                if (index := read_index(path)) and self._fits(index, progress):
                    return index
        return None

    def _fits(self, index: Index, progress: Progress) -> bool:
        """Another file's index would hide reads. This file's ends exactly where its placed reads do."""
        end = index.end
        if end is None or len(index.contigs) != len(self.header.names):
            return False
        place = _Place(*divmod(end, _BLOCK_BYTES))
        if place.block >= self.path.stat().st_size:
            return False
        try:
            after = next(self._batches(place, _REGION_BYTES, progress), None)
        except InputError:
            return False
        return after is None or bool((after[1].table["contig"] < 0).all())

    def _outline(self, progress: Progress) -> _Outline:
        status = self.path.stat()
        kept = _remembered(self.path, status.st_size, status.st_mtime_ns)
        if not kept:
            places, reached, last = [], [], -1
            for place, reads in self._batches(self._top, _FILE_BYTES, progress):
                last = self._in_order(reads, last)
                places.append(place)
                reached.append(((reads.table["contig"].astype(np.int64) << 32) + reads.table["end"]).max())
            kept.append(_Outline(places, np.maximum.accumulate(np.array(reached, np.int64))))
        return kept[0]

    def _in_order(self, reads: Reads, last: int) -> int:
        """The last read's locus. Reads with no contig come after all others."""
        contig = reads.table["contig"].astype(np.int64)
        locus = np.where(contig < 0, len(self.header.names) << 32, (contig << 32) + reads.table["start"])
        if locus[0] < last or (locus[1:] < locus[:-1]).any():
            raise InputError(
                f"{self.path.name} is not sorted by position. Have it sorted, as by “samtools sort”, and add it again."
            )
        return int(locus[-1])

    def _batches(self, place: _Place, size: int, progress: Progress) -> Iterator[tuple[_Place, Reads]]:
        """Reads from here to the end of the file, each batch with the place of its first."""
        rest, skip = b"", place.skip
        with open_raw(self.path) as file:
            file.seek(place.block)
            while True:
                progress.check()
                block = file.tell()
                # A record longer than a batch doubles the next, so it is not copied over and over.
                blocks = self._inflate(file, max(size, skip + 1, len(rest)))
                if not blocks:
                    break
                content = b"".join([rest, *blocks])
                if skip > len(content):
                    raise cut_short(self.path)
                reads, used = parse_records(content[skip:], len(self.header.names), self.path)
                if used:
                    yield place, reads
                    place = _Place(block, skip + used - len(rest))
                rest, skip = content[skip + used :], 0
        if rest or skip:
            raise cut_short(self.path)

    def _inflate(self, file: io.BufferedReader, size: int) -> list[bytes]:
        """The next whole blocks (SAM specification, 4.1), until they hold this much. Each has a checksum."""
        blocks = []
        while size > 0 and (head := file.read(_BLOCK_HEAD)):
            length = int.from_bytes(head[-2:], "little") + 1
            if not is_bgzf(head) or length <= _BLOCK_HEAD:
                raise cut_short(self.path)
            blocks.append(isal_zlib.decompress(head + file.read(length - _BLOCK_HEAD), _GZIP, _BLOCK_BYTES))
            if len(blocks[-1]) > _BLOCK_BYTES:
                raise cut_short(self.path)
            size -= len(blocks[-1])
        return blocks


@lru_cache(maxsize=200)
def _remembered(path: Path, size: int, modified_ns: int) -> list[_Outline]:
    """The place for the outline of this version of a file, which is empty until it has been made."""
    return []
