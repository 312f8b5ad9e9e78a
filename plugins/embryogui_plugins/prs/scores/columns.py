"""The columns of a scoring file as arrays: through the common table reader, or directly for a huge file."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from embryogui.formats import open_bytes, word_codes
from embryogui.genome import chromosome_number
from embryogui.progress import Progress, thread_pool
from embryogui.tables import (
    BASES,
    BUILD,
    Limit,
    Role,
    Stated,
    Table,
    checked_size,
    expected,
    key,
    parse_number,
    parse_table,
    read_table,
    require_roles,
)
from embryogui_plugins.prs.scores.cell_kinds import CHROMOSOME, FLAG, NAME, NUMBER, WHOLE, WORD
from embryogui_plugins.prs.scores.effect_allele import (
    ALT,
    EFFECT,
    EFFECT_ROLE,
    OTHER,
    OTHER_ROLE,
    REF,
    says_effect,
    with_alleles,
)

# The Catalog's largest scores have about 10 million variants.
LIMIT = Limit(megabytes=1200, rows=15_000_000)
_LARGE_BYTES, _HEAD_BYTES = 1_000_000, 10_000
_FREQUENCY = re.compile(r"(?:allelefrequencyeffect|eaf)(.+)")

# What each column is called here, its kind, and the headings that it goes by.
HEADINGS: dict[str, tuple[int, tuple[str, ...]]] = {
    "name": (NAME, ("rsid", "snp", "id", "variant id", "snp id", "marker", "marker name", "variant", "rs")),
    "chrom": (CHROMOSOME, ("chr name", "chromosome", "chrom", "chr")),
    "position": (WHOLE, ("chr position", "position", "pos", "bp", "base pair location")),
    "effect": (WORD, EFFECT),
    "other": (WORD, OTHER),
    "ref": (WORD, REF),
    "alt": (WORD, ALT),
    "weight": (
        NUMBER,
        (
            "effect weight",
            "log odds ratio",
            "weight",
            "beta",
            "log or",
            "ln or",
            "effect size",
            "effect",
            "or log",
            "or ln",
        ),
    ),
    "ratio": (NUMBER, ("or", "odds ratio", "hr", "hazard ratio", "weight or", "effect or", "effect size or")),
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
# The columns that a user may match: each one's role, by its name above.
_MATCHED = {
    "name": "rsid",
    "chrom": "chrom",
    "position": "position",
    "effect": "effect_allele",
    "other": "other_allele",
    "weight": "weight",
    "ratio": "odds_ratio",
    "frequency": "frequency",
}
ROLES = {
    "rsid": Role("Variant's ID", HEADINGS["name"][1], r"dbsnp ?\d*"),
    "chrom": Role("Chromosome", HEADINGS["chrom"][1], BUILD),
    "position": Role("Position", HEADINGS["position"][1], BASES),
    "effect_allele": EFFECT_ROLE,
    "other_allele": OTHER_ROLE,
    "weight": Role("Weight", HEADINGS["weight"][1], "β|per allele|(log|ln).?(odds|hr)"),
    "odds_ratio": Role("Or the odds ratio", HEADINGS["ratio"][1], "per allele|95 ?% ci"),
    "frequency": Role("Effect allele's frequency", HEADINGS["frequency"][1], "effect allele|controls"),
}


@dataclass(frozen=True)
class Columns:
    """``arrays`` go by the names in ``HEADINGS``, and ``frequency:POPULATION``. A chromosome is 0 where the
    cell is empty, and -1 for another contig. ``table`` has the headings, and a small file's cells too.
    ``notes`` are for the user."""

    table: Table
    arrays: Mapping[str, NDArray[Any]]
    words: dict[int, str]
    notes: tuple[str, ...] = ()

    def row(self, index: int) -> str:
        lines = self.table.lines
        return f"{self.table.name}, row {lines[index] if lines else len(self.table.preamble) + 2 + index}"


def read_columns(path: Path, progress: Progress, stated: Stated | None = None) -> Columns:
    size = checked_size(path, LIMIT, progress)
    if size > _LARGE_BYTES and (columns := _plain_columns(path, size, stated)):
        return columns
    headings = [*_EXPECTED, *expected(ROLES, stated)]
    table = read_table(
        path, headings, progress=progress, limit=LIMIT, needs=lambda sheet: _chosen(sheet, stated)
    )
    return _table_columns(table, stated)


def _chosen(table: Table, stated: Stated | None) -> dict[str, tuple[int, str]]:
    stated = stated or {}
    matched = with_alleles(table, ROLES, stated)
    if stated.get("odds_ratio") and "weight" not in stated:
        matched.pop("weight", None)
    found = {
        name: (kind, matched.get(_MATCHED[name]) if name in _MATCHED else table.find(*headings))
        for name, (kind, headings) in HEADINGS.items()
    }
    if not found["dosage_2"][1] and not table.find("info"):
        require_roles(table, ROLES, matched, ("weight", "odds_ratio"))
    if not found["name"][1] and not found["hm_position"][1] and not found["hm_name"][1]:
        require_roles(table, ROLES, matched, "chrom", "position")
    for heading in table.columns:
        if match := _FREQUENCY.fullmatch(key(heading)):
            found[f"frequency:{match[1]}"] = NUMBER, heading
    return {name: (kind, heading) for name, (kind, heading) in found.items() if heading}


def _notes(table: Table, chosen: Mapping[str, tuple[int, str]]) -> tuple[str, ...]:
    """What stands above the header is read as the score's description, so it is not left out."""
    effect = chosen["effect"][1]
    above = tuple(f"{table.name}, row {line}," for line in range(1, len(table.preamble) + 1))
    notes = [note for note in table.left_out if not note.startswith(above)]
    if not says_effect(effect) and not any(line.startswith("##fileformat=VCF") for line in table.preamble):
        notes.append(f"The column “{effect}” was taken as the effect allele.")
    return tuple(notes)


def chromosome_of(text: str) -> int:
    """-1 for another contig. A spreadsheet may write chromosome 1 as 1.0 or 1.00E+00."""
    with suppress(ValueError):
        text = f"{parse_number(text):g}"
    return 23 if text.upper() in ("XY", "25") else chromosome_number(text) or -1


def _table_columns(table: Table, stated: Stated | None) -> Columns:
    chosen = _chosen(table, stated)
    words: dict[int, str] = {}
    arrays: dict[str, NDArray[Any]] = {}
    for name, (kind, heading) in chosen.items():
        if kind in (WORD, NAME):
            arrays[name] = word_codes(table.texts(heading), words)
        elif kind == CHROMOSOME:
            arrays[name] = np.array([each or 0 for each in table.parsed(heading, chromosome_of)], np.int64)
        elif kind == FLAG:
            arrays[name] = np.array([bool(each) for each in table.flags(heading)], bool)
        else:
            arrays[name] = table.numbers(heading, whole=kind == WHOLE)
    return Columns(table, arrays, words, _notes(table, chosen))


def _plain_columns(path: Path, size: int, stated: Stated | None) -> Columns | None:
    """None unless every cell is as a program would write it: the common reader then takes the file."""
    with open_bytes(path) as stream:
        text = stream.read(size)
    head = re.match(rb"((?:#[^\n]*\n)*)([ -~\t]+)\r?\n", text)
    if not head:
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
    first_rows = text[: text.find(b"\n", head.end() + _HEAD_BYTES) + 1 or None].decode(errors="replace")
    chosen = _chosen(parse_table(first_rows, [*_EXPECTED, *expected(ROLES, stated)], name=path.name), stated)
    taken = [heading for _, heading in chosen.values()]
    if len(set(taken)) < len(taken) or not set(taken) <= set(headings) or len(table.columns) < len(headings):
        return None
    from embryogui_plugins.prs.scores.text_kernels import split_cells

    kinds, slots = np.zeros((2, len(headings)), np.int64)
    for slot, (kind, heading) in enumerate(chosen.values()):
        kinds[headings.index(heading)], slots[headings.index(heading)] = kind, slot
    text += b"" if text.endswith(b"\n") else b"\n"
    letters = np.frombuffer(text, np.uint8)
    middle = text.index(b"\n", (head.end() + len(text)) // 2 - 1) + 1
    spans = (head.end(), middle), (middle, len(text))
    with thread_pool(2) as pool:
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
    return Columns(table, arrays, words, _notes(table, chosen))
