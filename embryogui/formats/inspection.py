"""What a genotype file holds, from its first bytes."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from embryogui.case.samples import Build
from embryogui.formats.strs.markers import is_marker_table
from embryogui.formats.strs.reading import open_strs
from embryogui.formats.vcf import text as vcf_text
from embryogui.streams import first_bytes
from embryogui.tables import Stated

Kind = Literal["vcf", "bcf", "alignments", "array", "str"]


@dataclass(frozen=True)
class FileSummary:
    kind: Kind
    samples: tuple[str, ...]
    build: Build | None
    left_out: str = ""
    str_names: tuple[str, ...] = ()


def inspect(path: Path, stated: Stated | None = None) -> FileSummary | None:
    """None for what is no genotype file; InputError for one that is broken. ``stated`` matches an array's columns."""
    head = first_bytes(path)
    if head.lstrip(b"\xef\xbb\xbf \r\n").startswith(
        (b"##fileformat=VCF", b"#CHROM\tPOS\tID\tREF\tALT\tQUAL")
    ):
        header = vcf_text.read_header(path)
        return FileSummary("vcf", header.samples, header.build)
    if head.startswith(b"BCF\x02"):
        from embryogui.formats.htslib import bcf_header

        header = bcf_header(path)
        return FileSummary("bcf", header.samples, header.build)
    if head.startswith((b"BAM\x01", b"CRAM\x02", b"CRAM\x03")):
        from embryogui.formats.alignments.header import alignment_summary

        return FileSummary("alignments", *alignment_summary(path))
    if strs := open_strs(path):
        return FileSummary("str", strs.samples, None, strs.left_out, strs.markers)
    if is_marker_table(path):
        return None
    from embryogui.formats.snp_arrays.reading import array_summary

    summary = array_summary(path, stated or {})
    return FileSummary("array", *summary) if summary else None
