"""PLINK 1 binary genotypes: a .bed with its .bim and .fam."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from embryogui.errors import InputError
from embryogui.formats.words import Codes, is_rsid
from embryogui.streams import open_raw, read_bytes

_MAGIC = b"\x6c\x1b"
_BY_VARIANT = b"\x01"
_BY_SAMPLE = b"\x00"
# Over a million people, and 20 million variants.
MAX_FAM_BYTES = 50_000_000
MAX_BIM_BYTES = 800_000_000


def is_plink(path: Path) -> bool:
    """Whether the file is a .bed. PLINK's other binary files are refused by name."""
    with open_raw(path) as file:
        head = file.read(3)
    if head[:2] != _MAGIC or len(head) < 3:
        return False
    if head[2:] == _BY_SAMPLE:
        raise InputError(
            f"{path.name} is in PLINK's oldest order, by sample. Write it again with plink --make-bed."
        )
    if head[2:] != _BY_VARIANT:
        raise InputError(
            f"{path.name} is a PLINK 2 file, which is not read. Convert it to .bed (plink2 --make-bed) or, to keep "
            "its dosages, to VCF (plink2 --export vcf vcf-dosage=DS)."
        )
    return True


@dataclass(frozen=True)
class PlinkVariants:
    """``locus`` is 0 where there is no position. Names and alleles are word codes, and an unknown allele is 0.

    ``words`` spells the long alleles.
    """

    locus: NDArray[np.int64]
    name: Codes
    counted: Codes
    other: Codes
    centimorgans: NDArray[np.float32]
    words: dict[int, str]


class Plink:
    """``samples`` are the people's own IDs, each after its family's where those alone are not distinct."""

    def __init__(self, path: Path) -> None:
        for each in (path, path.with_suffix(".bim"), path.with_suffix(".fam")):
            if not each.is_file():
                raise InputError(
                    f"{each} does not exist. A PLINK set needs its .bed, .bim and .fam together."
                )
        if not is_plink(path):
            raise InputError(f"{path.name} is not a PLINK .bed file.")
        self.path = path
        fam = path.with_suffix(".fam")
        text = read_bytes(fam, MAX_FAM_BYTES).decode("utf-8-sig", errors="replace")
        people = [line.split() for line in text.splitlines() if line.strip()]
        if not people or min(map(len, people)) < 5:
            raise InputError(
                f"{fam.name} is not a PLINK .fam file of six columns, with spaces or tabs between them."
            )
        self.families = tuple(cells[0] for cells in people)
        self.ids = tuple(cells[1] for cells in people)
        self.males = np.array([cells[4] == "1" for cells in people])
        self.status = tuple(cells[5] if len(cells) > 5 else "-9" for cells in people)
        distinct = len(set(self.ids)) == len(people)
        self.samples = self.ids if distinct else tuple(f"{cells[0]}_{cells[1]}" for cells in people)
        name, count = Counter(self.samples).most_common(1)[0]
        if count > 1:
            raise InputError(f"{fam.name} has {count} samples called “{name}”. Give each a name of its own.")

    @cached_property
    def _bim(self) -> bytes:
        return read_bytes(self.path.with_suffix(".bim"), MAX_BIM_BYTES).removeprefix(b"\xef\xbb\xbf") + b"\n"

    @cached_property
    def variants(self) -> PlinkVariants:
        from embryogui.formats.plink_kernels import read_bim

        text, name = self._bim, self.path.with_suffix(".bim").name
        listed, spare = divmod(self.path.stat().st_size - 3, -(-len(self.samples) // 4))
        most = min(listed + 1, text.count(b"\n"))
        locus, codes, centimorgans = np.zeros(most, np.int64), np.zeros((3, most), np.uint64), np.zeros(most)
        count, bad, long_words = read_bim(np.frombuffer(text, np.uint8), locus, codes, centimorgans)
        if bad >= 0:
            line = text.count(b"\n", 0, bad) + 1
            raise InputError(
                f"{name}, line {line:,}, is not a chromosome, an ID, a map distance, a position and two alleles, "
                "with spaces or tabs between them."
            )
        if spare or count != listed or not count:
            raise InputError(
                f"{self.path.name} does not hold the {len(self.samples):,} people of its .fam and the SNPs of its "
                ".bim. One of the three is cut short, or from another set."
            )
        words = {
            code % (1 << 64): text[start:end].decode(errors="replace").upper()
            for code, start, end in long_words
        }
        ids, counted, other = codes[:, :count]
        return PlinkVariants(
            locus[:count], ids, counted, other, centimorgans[:count].astype(np.float32), words
        )

    def spelled_names(self) -> dict[int, str]:
        """Each ID but plain rsIDs as the file has it, by its code: codes forget letter case."""
        names = (line.split()[1].decode(errors="replace") for line in self._bim.split(b"\n") if line.strip())
        pairs = zip(self.variants.name.tolist(), names, strict=True)
        return {code: name for code, name in pairs if code and not is_rsid(name)}

    @cached_property
    def _bed(self) -> Any:
        from bed_reader import open_bed

        return open_bed(
            self.path, iid_count=len(self.samples), sid_count=len(self.variants.locus), num_threads=1
        )

    def copies(self, rows: Any, columns: Any) -> NDArray[np.int8]:
        """[variant, sample]: copies of the counted allele, or -127 where uncalled."""
        return np.asarray(self._bed.read(np.s_[columns, rows], dtype="int8", order="F").T)

    def columns(self, samples: Any) -> list[int]:
        places = {name: number for number, name in enumerate(self.samples)}
        if missing := [name for name in samples if name not in places]:
            raise InputError(f"The sample “{missing[0]}” is missing from {self.path.name}.")
        return [places[name] for name in samples]
