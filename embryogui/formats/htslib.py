"""Opening BCF and CRAM through pysam, which Windows lacks."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from embryogui.case.conditions import chromosome_name
from embryogui.errors import InputError
from embryogui.formats.vcf.text import Header, parse_header
from embryogui.genome.builds import Region
from embryogui.streams import first_bytes

# Two threads must not both write a FASTA's missing index.
_INDEXING = threading.Lock()
# For a system with no pysam.
_REMEDIES = {
    "BCF": "Ask for it as a VCF, which “bcftools view -Oz” makes.",
    "CRAM": "Ask for it as a BAM file, which “samtools view -b -T genome.fa” makes.",
}


@contextmanager
def as_input_error(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        cause = ", or was aligned to another reference genome" if first_bytes(path, 4) == b"CRAM" else ""
        raise InputError(f"{path.name} is cut short or damaged{cause} ({error}). Copy it again.") from None


@contextmanager
def _pysam(path: Path, kind: str = "BCF") -> Iterator[Any]:
    try:
        import pysam
    except ImportError:
        raise InputError(
            f"{path.name} is a {kind} file, which needs pysam, and Windows has none. {_REMEDIES[kind]}"
        ) from None
    pysam.set_verbosity(0)
    with as_input_error(path):
        yield pysam


def bcf_header(path: Path) -> Header:
    with _pysam(path) as pysam, pysam.VariantFile(str(path)) as file:
        return parse_header(str(file.header).splitlines(), path)


def bcf_blocks(path: Path, regions: Sequence[Region] | None = None) -> Iterator[bytes]:
    """A BCF's records as VCF text, so that one parser reads both."""
    with _pysam(path) as pysam, pysam.VariantFile(str(path)) as file:
        records = iter(file)
        if regions is not None and file.index is not None:
            names = {chromosome_name(name): name for name in file.index}
            records = (
                record
                for region in regions
                if region.chrom in names
                for record in file.fetch(names[region.chrom], region.start - 1, region.end)
            )
        while text := "".join(map(str, islice(records, 10_000))):
            yield text.encode()


def cram_header(path: Path) -> tuple[str, list[str], list[int]]:
    """The text, and the contigs' names and lengths. No reference is looked for."""
    with _pysam(path, "CRAM") as pysam, pysam.AlignmentFile(str(path), check_sq=False) as file:
        return str(file.header), list(file.references), list(file.lengths)


@contextmanager
def open_cram(path: Path, lengths: Mapping[str, int], fasta: Path) -> Iterator[Any]:
    """A pysam ``AlignmentFile``. It needs a local FASTA that has its every contig: htslib would
    otherwise go to the address in the CRAM's header, or to a public server."""
    with _pysam(path, "CRAM") as pysam:
        try:
            with _INDEXING, pysam.FastaFile(str(fasta)) as reference:
                own = dict(zip(reference.references, reference.lengths, strict=True))
        except (OSError, ValueError):
            raise InputError(
                f"To read a CRAM, {fasta.name} must be plain or bgzipped, with the index that “samtools faidx” "
                "makes beside it, or in a folder where one can be written."
            ) from None
        for name, length in lengths.items():
            if own.get(name) != length:
                raise InputError(
                    f"{fasta.name} is not the reference of {path.name}: it lacks {name}, or has another length for it."
                )
        os.environ["REF_PATH"] = os.devnull
        with pysam.AlignmentFile(str(path), reference_filename=str(fasta)) as file:
            yield file
