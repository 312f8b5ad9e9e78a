"""A text VCF as its header and blocks of whole lines: plain, gzip or bgzip, by index or as a stream."""

from __future__ import annotations

import re
import struct
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from gzip import BadGzipFile
from io import BufferedReader, BytesIO
from pathlib import Path
from typing import NamedTuple

from isal import igzip, isal_zlib

from embryogui.case.conditions import chromosome_name
from embryogui.case.samples import Build
from embryogui.errors import InputError
from embryogui.formats.ahead import in_order
from embryogui.formats.indexes import region_offsets
from embryogui.genome.builds import Region, build_from_lengths, build_from_text
from embryogui.progress import Progress
from embryogui.streams import BGZF_END, cut_short, inflated, is_bgzf, open_bytes, open_raw

_BLOCK_BYTES = 1 << 22
# A bgzip block starts with marks and its own length less one, and ends with the size that it inflates to.
_MEMBER_HEAD, _MEMBER_SIZE = struct.Struct("<10x6sH"), struct.Struct("<I")
_MAGIC = BGZF_END[10:16]
# A line of half a million samples has under 50 MB, and GRCh38 with all its contigs under 4,000 header lines.
MAX_LINE_BYTES = 64_000_000
MAX_HEADER_BYTES = 32_000_000
MAX_HEADER_LINES = 500_000


@dataclass(frozen=True)
class Header:
    """``lines`` are the ``##`` lines. ``gvcf`` says that records may be blocks of reference calls."""

    samples: tuple[str, ...]
    build: Build | None
    gvcf: bool
    lines: tuple[str, ...]


def name_from_file(path: Path) -> str:
    return path.name.split(".")[0]


def read_header(path: Path) -> Header:
    lines = []
    with open_bytes(path, MAX_HEADER_BYTES) as file:
        for number, raw in enumerate(file):
            if number == MAX_HEADER_LINES:
                raise InputError(
                    f"{path.name} has a header of over {MAX_HEADER_LINES:,} lines, which is the limit."
                )
            if line := raw.decode(errors="replace").lstrip("\ufeff").strip():
                lines.append(line)
                if not line.startswith("##"):
                    break
    return parse_header(lines, path)


def parse_header(lines: Sequence[str], path: Path) -> Header:
    if lines and "\r#" in lines[0]:
        raise InputError(
            f"{path.name} ends its lines with CR alone. Save it with Windows or Unix line endings."
        )
    if not lines or lines[-1].startswith("##"):
        raise cut_short(path)
    columns = [name.strip() for name in lines[-1].split("\t")]
    if columns[0].upper() != "#CHROM" or len(columns) < 8:
        raise InputError(f"{path.name} lacks a VCF's #CHROM line, with tabs between its columns.")
    if not (samples := columns[9:]):
        raise InputError(f"{path.name} lists sites but no samples. Export it with the genotypes.")
    if len(samples) == 1 and samples[0].lower() in ("sample", "sample1", "unknown", "default", "none", "."):
        samples = [name_from_file(path)]
    name, count = Counter(samples).most_common(1)[0]
    if count > 1:
        raise InputError(f"{path.name} has {count} samples called “{name}”. Give each a name of its own.")
    contigs = [line for line in lines if line.startswith("##contig")]
    found = [(re.search(r"[<,]ID=([^,>]+)", line), re.search(r"[<,]length=(\d+)", line)) for line in contigs]
    lengths = {name[1]: int(size[1]) for name, size in found if name and size}
    hints = " ".join(line for line in lines if line.startswith(("##reference", "##assembly", "##contig")))
    gvcf = any(line.startswith(("##GVCFBlock", "##INFO=<ID=END,")) for line in lines)
    build = build_from_lengths(lengths, path.name) or build_from_text(hints)
    return Header(tuple(samples), build, gvcf, tuple(lines[:-1]))


def blocks(
    path: Path, regions: Sequence[Region] | None = None, progress: Progress | None = None
) -> Iterator[bytes]:
    """The file in blocks of whole lines, each ending in a newline, with the header among them.

    Given regions and an index, the blocks cover the regions and a little more, so a record may come twice.
    """
    progress = progress or Progress()
    with open_raw(path) as file:
        size, bgzf = max(path.stat().st_size, 1), is_bgzf(file.peek(18))
        offsets = region_offsets(path, regions) if bgzf and regions is not None else None
        if regions is not None and offsets is not None and _index_fits(file, regions, offsets):
            for number, (region, offset) in enumerate(zip(regions, offsets, strict=True)):
                for block in _lines(_from_offset(file, offset), path) if offset is not None else ():
                    progress.step(number / len(regions))
                    yield block
                    if not _before_end(block[block.rfind(b"\n", 0, -1) + 1 :], region):
                        break
            return
        file.seek(0)
        text = file if bgzf else inflated(file)
        for block in _lines(_inflated(file) if bgzf else iter(lambda: text.read(_BLOCK_BYTES), b""), path):
            progress.step(min(1.0, file.tell() / size))
            yield block


def _before_end(line: bytes, region: Region) -> bool:
    fields = line[:200].decode(errors="replace").split("\t")
    if len(fields) < 2 or not fields[1].isdigit():
        return True
    return chromosome_name(fields[0]) == region.chrom and int(fields[1]) <= region.end


def _index_fits(file: BufferedReader, regions: Sequence[Region], offsets: Sequence[int | None]) -> bool:
    """An index left over from another version of the file points into the middle of things."""
    try:
        return any(offset is not None for offset in offsets) and all(
            chromosome_name(next(_from_offset(file, offset)).split(b"\t")[0].decode()) == region.chrom
            for region, offset in zip(regions, offsets, strict=True)
            if offset is not None
        )
    except (EOFError, StopIteration, UnicodeDecodeError, BadGzipFile, isal_zlib.IsalError):  # type: ignore[misc]
        return False


class _Members(NamedTuple):
    """Whole compressed blocks of a bgzip file, and the ``size`` that they inflate to."""

    packed: bytes
    size: int


def _members(file: BufferedReader, size: int) -> Iterator[_Members]:
    """From here to the file's end, in runs that inflate to about ``size`` bytes."""
    packed, start, at, total = b"", 0, 0, 0
    while more := file.read(size // 4):
        packed, start, at = packed[start:] + more, 0, at - start
        while at + len(BGZF_END) <= len(packed):
            magic, length = _MEMBER_HEAD.unpack_from(packed, at)
            if magic != _MAGIC or length + 1 < len(BGZF_END):
                raise EOFError
            if at + length >= len(packed):
                break
            at += length + 1
            # A block holds at most 64 kB, whatever it says of itself.
            total += min(_MEMBER_SIZE.unpack_from(packed, at - 4)[0], 1 << 16)
            if max(total, at - start) >= size:
                yield _Members(packed[start:at], total)
                start, total = at, 0
    if at < len(packed):
        raise EOFError
    yield _Members(packed[start:], total)


def _inflate(members: _Members) -> bytes:
    with igzip.open(BytesIO(members.packed)) as reader:
        text: bytes = reader.read(members.size)
        if reader.read(1):
            raise EOFError
    return text


def _from_offset(file: BufferedReader, offset: int) -> Iterator[bytes]:
    file.seek(offset >> 16)
    skip = offset & 0xFFFF
    for members in _members(file, 1 << 18):
        yield _inflate(members)[skip:]
        skip = 0


def _inflated(file: BufferedReader) -> Iterator[bytes]:
    """Bgzip's blocks are independent, so they are inflated ahead of the caller."""
    return in_order(_inflate, _members(file, _BLOCK_BYTES))


def _lines(pieces: Iterable[bytes], path: Path) -> Iterator[bytes]:
    rest, last = bytearray(), b""
    for piece in pieces:
        if end := piece.rfind(b"\n") + 1:
            yield (last := b"".join((rest, memoryview(piece)[:end])))
            rest.clear()
        rest += piece[end:]
        if len(rest) > MAX_LINE_BYTES:
            raise InputError(
                f"{path.name} has a line of over {MAX_LINE_BYTES // 10**6} MB, which is the limit."
            )
    if rest.strip():
        # An editor may drop the last newline; a broken copy drops more than that.
        fields, before = rest.rstrip().split(b"\t"), last.rstrip().rpartition(b"\n")[2].rstrip()
        whole = len(fields) > max(9, before.count(b"\t")) and not fields[-1].endswith(
            (b":", b",", b"/", b"|")
        )
        whole = whole and (fields[-1].count(b":") >= fields[8].count(b":") or fields[-1][:1] == b".")
        if not whole and fields[0].upper() != b"#CHROM":
            raise cut_short(path)
        yield bytes(rest) + b"\n"
