"""What a BAM or CRAM file says of itself: its contigs and its sample."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO

from embryogui.case.conditions import CHROMOSOMES, chromosome_name
from embryogui.case.samples import Build
from embryogui.errors import InputError
from embryogui.formats.htslib import cram_header
from embryogui.formats.indexes import MAX_CONTIGS
from embryogui.formats.vcf.text import name_from_file
from embryogui.genome.builds import build_from_lengths
from embryogui.streams import cut_short, first_bytes, is_bgzf, open_bytes, open_raw

# GRCh38 with every decoy and HLA allele takes under 1 MB.
MAX_HEADER_BYTES = 50_000_000


@dataclass(frozen=True)
class Header:
    """``size`` is the number of inflated bytes before a BAM's first record; a CRAM has None."""

    text: str
    names: list[str]
    lengths: list[int]
    size: int | None

    @cached_property
    def contigs(self) -> dict[str, int]:
        """The number that records give for each chromosome."""
        chromosomes = map(chromosome_name, self.names)
        return {chrom: number for number, chrom in enumerate(chromosomes) if chrom in CHROMOSOMES}

    def build(self, path: Path) -> Build | None:
        return build_from_lengths(dict(zip(self.names, self.lengths, strict=True)), path.name)


def read_header(path: Path) -> Header:
    is_cram = first_bytes(path, 4) == b"CRAM"
    header = Header(*cram_header(path), None) if is_cram else _bam_header(path)
    if not header.names:
        raise InputError(f"{path.name} holds reads that are not aligned. Align them first.")
    if sum(chromosome_name(name) in CHROMOSOMES for name in header.names) > len(header.contigs):
        raise InputError(f"{path.name} has a chromosome under two names. Align the reads to one genome.")
    return header


def alignment_summary(path: Path) -> tuple[tuple[str, ...], Build | None]:
    """The one sample, which may have several read groups, and the build."""
    header = read_header(path)
    names = {name.strip() for name in re.findall(r"(?m)^@RG.*?\tSM:([^\t\n\0]*)", header.text)} - {""}
    if len(names) > 1:
        raise InputError(f"{path.name} holds {len(names)} samples. Split it into one file for each.")
    return (names.pop() if names else name_from_file(path),), header.build(path)


def _bam_header(path: Path) -> Header:
    """SAM specification, 4.2."""
    with open_raw(path) as file:
        if not is_bgzf(file.peek(18)):
            raise InputError(
                f"{path.name} has been unpacked or packed again, and is no longer a BAM file. "
                "Use it as the aligner wrote it."
            )
    with open_bytes(path, MAX_HEADER_BYTES) as stream:
        if stream.read(4) != b"BAM\x01":
            raise cut_short(path)
        text = _counted(stream, path)
        count = _number(stream, path)
        if count > MAX_CONTIGS:
            raise InputError(
                f"{path.name} has over {MAX_CONTIGS:,} contigs. Align the reads to a human genome."
            )
        contigs = [(_counted(stream, path), _number(stream, path)) for _ in range(count)]
    size = 12 + len(text) + sum(8 + len(name) for name, _ in contigs)
    names = [name.rstrip(b"\0").decode(errors="replace") for name, _ in contigs]
    return Header(text.decode(errors="replace"), names, [length for _, length in contigs], size)


def _exactly(stream: IO[bytes], size: int, path: Path) -> bytes:
    if size > MAX_HEADER_BYTES or len(content := stream.read(size)) < size:
        raise cut_short(path)
    return content


def _number(stream: IO[bytes], path: Path) -> int:
    return int.from_bytes(_exactly(stream, 4, path), "little")


def _counted(stream: IO[bytes], path: Path) -> bytes:
    return _exactly(stream, _number(stream, path), path)
