"""Writing BAM files from the SAM specification alone, so that their tests also run where there is no pysam."""

import re
import struct
import zlib
from dataclasses import dataclass

from embryogui.streams import BGZF_END


@dataclass
class Record:
    start: int
    cigar: str
    bases: str
    flag: int = 0
    contig: int = 0
    quality: int = 60
    qualities: bytes | None = None
    name: str = "r"
    mate: tuple[int, int] = (-1, -1)
    tags: bytes = b""

    def packed(self):
        codes = [int(n) << 4 | "MIDNSHP=X".index(op) for n, op in re.findall(r"(\d+)(\D)", self.cigar)]
        tags, size = self.tags, len(self.bases)
        if len(codes) > 65535:
            tags += b"CGBI" + struct.pack(f"<{len(codes) + 1}I", len(codes), *codes)
            codes = [size << 4 | 4, sum(code >> 4 for code in codes if code & 15 in (0, 2, 3, 7, 8)) << 4 | 3]
        digits = "".join(f"{'=ACMGRSVTWYHKDBN'.index(base):x}" for base in self.bases) + "0" * (size % 2)
        fixed = self.contig, self.start, len(self.name) + 1, self.quality, 4680, len(codes), self.flag, size
        body = struct.pack("<2i2B3H4i", *fixed, *self.mate, 0) + self.name.encode() + b"\0"
        body += struct.pack(f"<{len(codes)}I", *codes) + bytes.fromhex(digits)
        body += (self.qualities or bytes([30]) * size) + tags
        return struct.pack("<i", len(body)) + body


def bgzip(content, block=60_000):
    packed = b""
    for at in range(0, len(content), block):
        piece = content[at : at + block]
        body = zlib.compress(piece, 1, -15) + struct.pack("<2I", zlib.crc32(piece), len(piece))
        packed += BGZF_END[:16] + struct.pack("<H", len(body) + 17) + body
    return packed + BGZF_END


def bam_bytes(records, contigs, text=""):
    content = b"BAM\1" + struct.pack("<i", len(text)) + text.encode() + struct.pack("<i", len(contigs))
    for name, length in contigs.items():
        content += struct.pack("<i", len(name) + 1) + name.encode() + b"\0" + struct.pack("<i", length)
    return content + b"".join(record.packed() for record in records)


def write_bam(path, records, contigs, text="", block=60_000, sort=True):
    if sort:
        records = sorted(records, key=lambda record: (record.contig < 0, record.contig, record.start))
    path.write_bytes(bgzip(bam_bytes(records, contigs, text), block))
    return path


def write_family(family, folder):
    """A BAM for each tube of a family simulated on chromosome 20, with a short read for each simulated one."""
    sites = family.genotypes
    for row, tube in enumerate(family.tubes):
        records = []
        for site, position in enumerate(sites.position.tolist()):
            records += [Record(position - 1, "1M", chr(sites.ref[site]))] * sites.ref_reads[row, site]
            records += [Record(position - 1, "1M", chr(sites.alt[site]))] * sites.alt_reads[row, site]
        header = f"@HD\tVN:1.6\tSO:coordinate\n@RG\tID:1\tSM:{tube.name}\n"
        yield write_bam(folder / f"{tube.name}.bam", records, {"chr20": 63_025_520}, header)
