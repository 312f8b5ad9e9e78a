"""Opening a file of aligned reads, whichever its format."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from embryogui.errors import InputError
from embryogui.formats.alignments.bam import Bam
from embryogui.formats.alignments.cram import Cram
from embryogui.formats.alignments.header import read_header
from embryogui.formats.htslib import open_cram

Alignments = Bam | Cram


@contextmanager
def open_alignments(path: Path, fasta: Path | None = None) -> Iterator[Alignments]:
    """Only a CRAM needs the FASTA."""
    header = read_header(path)
    if header.size is not None:
        yield Bam(path, header)
        return
    if fasta is None or not fasta.is_file():
        raise InputError(
            f"{path.name} is a CRAM, which can be read only with the FASTA file that it was aligned to. "
            "Choose that file under Laboratory, Settings and policy.",
            "Use --reference.",
        )
    with open_cram(path, dict(zip(header.names, header.lengths, strict=True)), fasta) as file:
        yield Cram(path, header, file, fasta)
