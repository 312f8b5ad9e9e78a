"""Opening BCF, BAM and CRAM through pysam, which Windows lacks."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from embryogui.case.conditions import chromosome_name
from embryogui.case.samples import Build
from embryogui.errors import InputError
from embryogui.formats.vcf.text import Header, name_from_file, parse_header
from embryogui.genome.builds import Region, build_from_lengths


@contextmanager
def _pysam(path: Path) -> Iterator[Any]:
    try:
        import pysam
    except ImportError:
        raise InputError(
            f"{path.name} needs pysam, which this system lacks (it does not exist for Windows). "
            "Use a VCF of the family in its place."
        ) from None
    pysam.set_verbosity(0)
    try:
        yield pysam
    except (OSError, ValueError) as error:
        raise InputError(f"{path.name} is cut short or damaged ({error}). Copy it again.") from None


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


def alignment_summary(path: Path) -> tuple[tuple[str, ...], Build | None]:
    with _pysam(path) as pysam, pysam.AlignmentFile(str(path), check_sq=False) as file:
        if not file.references:
            raise InputError(f"{path.name} holds reads that are not aligned. Align them first.")
        names = {group["SM"] for group in file.header.to_dict().get("RG", ()) if group.get("SM")}
        if len(names) > 1:
            raise InputError(f"{path.name} holds {len(names)} samples. Split it into one file for each.")
        lengths = dict(zip(file.references, file.lengths, strict=True))
        return (names.pop() if names else name_from_file(path),), build_from_lengths(lengths, path.name)


@contextmanager
def open_alignments(path: Path, fasta: Path | None = None) -> Iterator[Any]:
    """A pysam ``AlignmentFile``. A CRAM needs a local FASTA that has its every contig: htslib would
    otherwise go to the address in the CRAM's header, or to a public server."""
    with _pysam(path) as pysam:
        with pysam.AlignmentFile(str(path)) as file:
            if not file.is_cram:
                yield file
                return
            contigs = set(file.references)
        if fasta is None or not fasta.is_file():
            raise InputError(
                f"{path.name} is a CRAM, which can be read only with the FASTA file that it was aligned to. "
                "Choose that file under Laboratory, Settings and policy (--reference)."
            )
        with _pysam(fasta), pysam.FastaFile(str(fasta)) as reference:
            if missing := sorted(contigs - set(reference.references)):
                raise InputError(f"{fasta.name} is not the reference of {path.name}: it lacks {missing[0]}.")
        os.environ["REF_PATH"] = os.devnull
        with pysam.AlignmentFile(str(path), reference_filename=str(fasta)) as file:
            yield file
