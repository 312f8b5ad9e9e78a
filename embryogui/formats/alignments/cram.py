"""Reading a CRAM file through pysam, as the same records that a BAM gives."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from embryogui.errors import InputError
from embryogui.formats.alignments.header import Header
from embryogui.formats.alignments.records import BASE_LETTERS, SKIP, SOFT_CLIP, Reads, parse_records
from embryogui.formats.fasta import open_fasta
from embryogui.formats.htslib import as_input_error
from embryogui.genome.builds import Region
from embryogui.progress import Progress

_BATCH_BYTES = 1 << 20
_MOST_OPERATIONS = 0xFFFF
_FIXED = struct.Struct("<3i2B3H4i")
_DIGIT_OF_LETTER = bytes(b"0123456789abcdef"[BASE_LETTERS.find(chr(code))] for code in range(256))


class Cram:
    """``file`` is pysam's, opened with the reference."""

    def __init__(self, path: Path, header: Header, file: Any, fasta: Path) -> None:
        self.path, self.header = path, header
        self._file, self._fasta = file, fasta
        self._checksums = [contig.get("M5") for contig in file.header.to_dict()["SQ"]]

    def all_reads(self, progress: Progress) -> Iterator[Reads]:
        return self._batches(progress, until_eof=True)

    def reads(self, region: Region, progress: Progress) -> Iterator[Reads]:
        if not self._file.has_index():
            raise InputError(f"{self.path.name} has no index. Put its .crai file in the same folder.")
        if (contig := self.header.contigs.get(region.chrom)) is not None:
            for reads in self._batches(progress, tid=contig, start=region.start - 1, stop=region.end):
                if len(reads.table):
                    self._check_reference(region.chrom, progress)
                    yield reads

    def _check_reference(self, chrom: str, progress: Progress) -> None:
        """htslib checks none where a small file packs several chromosomes together, and gives wrong bases."""
        stated = self._checksums[self.header.contigs[chrom]]
        if stated and stated.lower() != open_fasta(self._fasta, None, progress).md5(chrom, progress):
            raise InputError(
                f"{self.path.name} was aligned to another reference genome than {self._fasta.name}: their "
                f"chromosome {chrom} differs. Choose the FASTA file that it was aligned to."
            )

    def _batches(self, progress: Progress, **where: Any) -> Iterator[Reads]:
        with as_input_error(self.path):
            records = map(_record, self._file.fetch(**where))
            batch = bytearray()
            while some := b"".join(islice(records, 100)):
                progress.check()
                batch += some
                if len(batch) >= _BATCH_BYTES:
                    yield self._parsed(batch)
                    batch.clear()
            yield self._parsed(batch)

    def _parsed(self, batch: bytearray) -> Reads:
        return parse_records(bytes(batch), len(self.header.names), self.path)[0]


def _record(read: Any) -> bytes:
    name = read.query_name.encode() + b"\0"
    letters = (read.query_sequence or "").encode()
    bases = bytes.fromhex((letters + b"=" * (len(letters) % 2)).translate(_DIGIT_OF_LETTER).decode())
    qualities = bytes(read.query_qualities or b"\xff" * len(letters))
    codes = [length << 4 | operation for operation, length in read.cigartuples or ()]
    tags = b""
    if len(codes) > _MOST_OPERATIONS:
        tags = b"CGBI" + struct.pack(f"<{len(codes) + 1}I", len(codes), *codes)
        codes = [len(letters) << 4 | SOFT_CLIP, read.reference_length << 4 | SKIP]
    rest = b"".join((name, struct.pack(f"<{len(codes)}I", *codes), bases, qualities, tags))
    place = read.reference_id, read.reference_start
    sizes = len(name), read.mapping_quality, 0, len(codes), read.flag, len(letters)
    mate = read.next_reference_id, read.next_reference_start, 0
    return _FIXED.pack(_FIXED.size - 4 + len(rest), *place, *sizes, *mate) + rest
