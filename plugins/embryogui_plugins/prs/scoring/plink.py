"""PLINK 1 binary genotypes: a .bed with its .bim and .fam."""

from __future__ import annotations

import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from embryogui.analysis.hooks import Contents
from embryogui.analysis.input_files import data_file, identify
from embryogui.case import DataFile
from embryogui.errors import InputError
from embryogui_plugins.prs.scores.score import Codes

_MAGIC = b"\x6c\x1b\x01"


class Plink:
    def __init__(self, path: Path) -> None:
        self.path = path
        people = [line.split() for line in self._beside(".fam").decode(errors="replace").splitlines()]
        people = [cells for cells in people if cells]
        if not people or min(map(len, people)) < 5:
            raise InputError(f"{path.with_suffix('.fam').name} is not a PLINK .fam file of six columns.")
        distinct = len({cells[1] for cells in people}) == len(people)
        self.samples = tuple(cells[1] if distinct else f"{cells[0]}_{cells[1]}" for cells in people)
        self.males = np.array([cells[4] == "1" for cells in people])

    def _beside(self, suffix: str) -> bytes:
        try:
            return self.path.with_suffix(suffix).read_bytes()
        except OSError:
            raise InputError(
                f"{self.path.name} needs its {suffix} file beside it, by the same name."
            ) from None

    def variants(self) -> tuple[NDArray[np.int64], Codes, Codes, Codes]:
        """Each one's locus (0 on no chromosome), ID, counted allele and other allele."""
        from embryogui_plugins.prs.scores.cell_kinds import CHROMOSOME, NAME, WHOLE, WORD
        from embryogui_plugins.prs.scores.text_kernels import split_cells

        text = self._beside(".bim").strip() + b"\n"
        text = re.sub(rb"[ \t]+", b"\t", text) if b" " in text else text
        kinds = np.array([CHROMOSOME, NAME, 0, WHOLE, WORD, WORD])
        cells = np.zeros((6, text.count(b"\n")), np.uint64)
        count, _ = split_cells(np.frombuffer(text, np.uint8), 0, len(text), 9, kinds, np.arange(6), cells, 0)
        if count < 0 or self.path.stat().st_size != 3 + count * -(-len(self.samples) // 4):
            raise InputError(f"{self.path.name} does not fit its .bim and .fam files, or is cut short.")
        chrom, name, _, position, counted, other = cells[:, :count]
        place = chrom.view(np.int64) << 32 | np.nan_to_num(position.view(float)).astype(np.int64)
        return np.where(chrom.view(np.int64) > 0, place, 0), name, counted * (counted != ord("0")), other

    def doses(self, columns: list[int], rows: NDArray[np.intp], variants: int) -> NDArray[np.float32]:
        """[variant, sample]: copies of the counted allele, NaN where uncalled."""
        from bed_reader import open_bed

        with open_bed(self.path, iid_count=len(self.samples), sid_count=variants) as bed:
            return np.ascontiguousarray(bed.read(np.s_[columns, rows], dtype="float32").T)


def plink_contents(path: Path) -> Contents | None:
    with path.open("rb") as file:
        return Contents("plink", Plink(path).samples) if file.read(3) == _MAGIC else None


def genotype_file(path: Path) -> DataFile:
    """``identify``, for commands, which have no registry to ask about PLINK's files."""
    contents = plink_contents(path) if path.is_file() else None
    return data_file(path, contents) if contents else identify(path)
