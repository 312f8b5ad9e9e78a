"""The columns of a scoring file as arrays: through the common table reader, or directly for a huge file."""

from __future__ import annotations

import re
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from isal import igzip, isal_zlib
from numpy.typing import NDArray

from embryogui.errors import InputError
from embryogui.genome import chromosome_number
from embryogui.progress import Progress
from embryogui.tables import MAX_BYTES, Table, key, read_table
from embryogui_plugins.prs.scores.cell_kinds import CHROMOSOME, FLAG, NAME, NUMBER, WHOLE, WORD
from embryogui_plugins.prs.scores.score import word_codes

_LARGE_BYTES = 1_000_000
_FREQUENCY = re.compile(r"(?:allelefrequencyeffect|eaf)(.+)")

# What each column is called here, its kind, and the headings that it goes by.
HEADINGS: dict[str, tuple[int, tuple[str, ...]]] = {
    "name": (NAME, ("rsid", "snp", "id", "variant id", "snp id", "marker", "marker name", "variant", "rs")),
    "chrom": (CHROMOSOME, ("chr name", "chromosome", "chrom", "chr")),
    "position": (WHOLE, ("chr position", "position", "pos", "bp", "base pair location")),
    "effect": (WORD, ("effect allele", "ea", "a1", "risk allele", "allele1", "tested allele", "allele")),
    "other": (WORD, ("other allele", "oa", "nea", "non effect allele", "a2", "a0", "allele2")),
    "ref": (WORD, ("reference allele", "ref", "ref allele")),
    "alt": (WORD, ("alt", "alt allele", "alternate allele")),
    "weight": (
        NUMBER,
        ("effect weight", "log odds ratio", "weight", "beta", "log or", "ln or", "effect size", "effect"),
    ),
    "ratio": (NUMBER, ("or", "odds ratio", "hr", "hazard ratio")),
    "frequency": (
        NUMBER,
        ("allelefrequency effect", "effect allele frequency", "eaf", "frequency", "freq", "a1 freq", "af"),
    ),
    **{f"dosage_{copies}": (NUMBER, (f"dosage {copies} weight",)) for copies in range(3)},
    **{
        flag: (FLAG, (f"is {flag}",))
        for flag in ("dominant", "recessive", "haplotype", "diplotype", "interaction")
    },
    "weight_type": (WORD, ("weight type",)),
    "hm_name": (NAME, ("hm rsid",)),
    "hm_chrom": (CHROMOSOME, ("hm chr",)),
    "hm_position": (WHOLE, ("hm pos",)),
    "hm_other": (WORD, ("hm inferotherallele",)),
}
_EXPECTED = [heading for _, headings in HEADINGS.values() for heading in headings]


@dataclass(frozen=True)
class Columns:
    """``arrays`` go by the names in ``HEADINGS``, and ``frequency:POPULATION``. A chromosome is 0 where the
    cell is empty, and -1 for another contig. ``table`` has the headings, and a small file's cells too."""

    table: Table
    arrays: Mapping[str, NDArray[Any]]
    words: dict[int, str]

    def row(self, index: int) -> str:
        lines = self.table.lines
        return f"{self.table.name}, row {lines[index] if lines else len(self.table.preamble) + 2 + index}"


def read_columns(path: Path, progress: Progress) -> Columns:
    large = path.is_file() and path.stat().st_size > _LARGE_BYTES
    return (large and _plain_columns(path)) or _table_columns(read_table(path, _EXPECTED, progress=progress))


def _chosen(table: Table) -> dict[str, tuple[int, str]]:
    found = {name: (kind, table.find(*headings)) for name, (kind, headings) in HEADINGS.items()}
    for heading in table.columns:
        if match := _FREQUENCY.fullmatch(key(heading)):
            found[f"frequency:{match[1]}"] = NUMBER, heading
    return {name: (kind, heading) for name, (kind, heading) in found.items() if heading}


def _chromosome(text: str) -> int:
    return 23 if text.upper() in ("XY", "25") else chromosome_number(text.removesuffix(".0")) or -1


def _table_columns(table: Table) -> Columns:
    words: dict[int, str] = {}
    arrays: dict[str, NDArray[Any]] = {}
    for name, (kind, heading) in _chosen(table).items():
        if kind in (WORD, NAME):
            arrays[name] = word_codes(table.texts(heading), words)
        elif kind == CHROMOSOME:
            arrays[name] = np.array([each or 0 for each in table.parsed(heading, _chromosome)], np.int64)
        elif kind == FLAG:
            arrays[name] = np.array([bool(each) for each in table.flags(heading)], bool)
        else:
            arrays[name] = table.numbers(heading, whole=kind == WHOLE)
    return Columns(table, arrays, words)


def _plain_columns(path: Path) -> Columns | None:
    """None unless every cell is as a program would write it: the common reader then takes the file."""
    if path.stat().st_size > MAX_BYTES:
        return None
    try:
        with path.open("rb") as file:
            text = igzip.open(file).read(MAX_BYTES) if file.peek(2)[:2] == b"\x1f\x8b" else file.read()
    except (EOFError, OSError, isal_zlib.error):  # type: ignore[misc]
        return None
    head = re.match(rb"((?:#[^\n]*\n)*)([ -~\t]+)\r?\n", text)
    if not head or len(text) >= MAX_BYTES:
        return None
    header = head[2].decode()
    separator = next((each for each in "\t," if each in header), " ")
    headings = header.split(separator)
    table = Table(
        path.name,
        {each: [each] for each in headings},
        [],
        tuple(head[1].decode(errors="replace").splitlines()),
    )
    try:
        chosen = _chosen(table)
    except InputError:
        return None
    if "effect" not in chosen or len(table.columns) < len(headings):
        return None
    from embryogui_plugins.prs.scores.text_kernels import split_cells

    kinds, slots = np.zeros((2, len(headings)), np.int64)
    for slot, (kind, heading) in enumerate(chosen.values()):
        kinds[headings.index(heading)], slots[headings.index(heading)] = kind, slot
    text += b"" if text.endswith(b"\n") else b"\n"
    letters = np.frombuffer(text, np.uint8)
    middle = text.index(b"\n", (head.end() + len(text)) // 2 - 1) + 1
    spans = (head.end(), middle), (middle, len(text))
    with ThreadPoolExecutor(2) as pool:
        counts = list(pool.map(lambda span: int(np.count_nonzero(letters[slice(*span)] == 10)), spans))
        cells = np.zeros((len(chosen), sum(counts)), np.uint64)

        def split(half: int) -> tuple[int, NDArray[np.int64]]:
            (start, stop), first = spans[half], half * counts[0]
            return split_cells(letters, start, stop, ord(separator), kinds, slots, cells, first)

        (middle_row, early), (rows, late) = pool.map(split, (0, 1))
    if middle_row != counts[0] or rows < 0:
        return None
    words = {
        code % (1 << 64): text[start:end].decode(errors="replace")
        for code, start, end in np.concatenate([early, late]).tolist()
    }
    types = {WORD: np.uint64, NAME: np.uint64, CHROMOSOME: np.int64, FLAG: np.int64}
    arrays = {
        name: cells[slot, :rows].view(types.get(kind, np.float64))
        for slot, (name, (kind, _)) in enumerate(chosen.items())
    }
    return Columns(table, arrays, words)
