"""The table that says where each STR lies."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from embryogui.case.case import Case
from embryogui.case.conditions import CHROMOSOMES
from embryogui.case.samples import LONGEST_UNIT, Build, StrMarker
from embryogui.errors import InputError
from embryogui.genome.builds import LENGTHS, build_from_text, chromosome_number
from embryogui.genome.genes import find_gene
from embryogui.tables import (
    BASES,
    Limit,
    Role,
    Stated,
    Table,
    expected,
    find_columns,
    guess_roles,
    key,
    parse_number,
    read_table,
    require_roles,
)

MARKER_HEADINGS = ("marker", "marker name", "str", "str marker", "microsatellite", "locus")
MARKER_COLUMNS = {
    "marker": Role("Marker", (*MARKER_HEADINGS, "name")),
    "marker_chrom": Role("Chromosome", ("chrom", "chromosome", "chr")),
    "marker_position": Role("Position", ("position", "pos", "start", "chrom start"), BASES),
    "marker_unit": Role("Repeat unit", ("unit", "repeat unit", "motif", "period", "repeat"), "bp|bases"),
    "marker_build": Role("Build", ("build", "genome build", "assembly", "genome")),
}
LIMIT = Limit(megabytes=5, rows=2_000)
_LARGEST_BYTES = 500_000
_UNIT_WORDS = ("mono", "di", "tri", "tetra", "penta", "hexa")
# Words in the name of a disease's own repeat.
_EXPANSIONS = {"cag", "cagn", "ctg", "ctgn", "expansion"}


@lru_cache(maxsize=20_000)
def marker_key(name: str) -> str:
    """Equal for two spellings of one name. A point or a dash between digits stays: D4S1.2 is not D4S12."""
    return ".".join(map(key, re.split(r"(?<=\d)[\W_]+(?=\d)", name)))


def must_stay_unread(case: Case, name: str, markers: Sequence[StrMarker]) -> bool:
    """Whether it lies in a gene that is not to be read, or is called after one: its position may be wrong."""
    if not case.unread_genes:
        return False
    words = {key(word) for word in re.findall(r"[^\W_]+", name)}
    places = [marker for marker in markers if marker_key(marker.name) == marker_key(name)]
    # Laboratories still call a repeat by a symbol that its gene once had, such as HD or SCA3.
    renamed = find_gene(key(name).removesuffix("repeat"), "GRCh38")
    for gene in case.unread_genes:
        if renamed and renamed.name == gene.gene:
            return True
        called_after = re.fullmatch(f"{key(gene.gene)}(cag|ctg|gaa|repeat|rep|ex|exon|\\d)*", key(name))
        if called_after or words & _EXPANSIONS or (key(gene.gene) in words and not places):
            return True
        for chrom, start, end in gene.spans_on(None):
            if any(marker.chrom == chrom and start <= marker.position <= end for marker in places):
                return True
    return False


def with_markers(case: Case, markers: Sequence[StrMarker]) -> Case:
    """With each file of STRs told where they lie, and rid of the names of those that must stay unread."""
    files = []
    for file in case.files:
        names = [name for name in file.str_names if not must_stay_unread(case, name, markers)]
        keys = set(map(marker_key, names))
        own = [marker for marker in markers if marker_key(marker.name) in keys] if keys else []
        own.sort(key=lambda marker: (marker.build, marker.name))
        files.append(file.replace(str_names=names, markers=own) if file.str_names else file)
    return case.model_copy(update={"files": tuple(files)})


def is_marker_table(path: Path) -> bool:
    """It has a chromosome, a position and numbers, as an array's export has, and so must be told from one."""
    try:
        if path.stat().st_size > _LARGEST_BYTES:
            return False
        table = read_table(path, expected(MARKER_COLUMNS), limit=LIMIT)
    except InputError:
        return False
    return {"marker", "marker_position", "marker_unit"} <= guess_roles(table, MARKER_COLUMNS)[0].keys()


def read_markers(
    path: Path | str, build: Build | None, stated: Stated | None = None
) -> tuple[tuple[StrMarker, ...], tuple[str, ...]]:
    """The markers, and the rows that were not read. ``build`` is that of rows which name none."""
    table = read_table(path, expected(MARKER_COLUMNS, stated), limit=LIMIT)
    return markers_in(table, build, stated), table.left_out


def markers_in(table: Table, build: Build | None, stated: Stated | None = None) -> tuple[StrMarker, ...]:
    columns = find_columns(table, MARKER_COLUMNS, stated)
    needed = ("marker", "marker_chrom", "marker_position", "marker_unit")
    require_roles(table, MARKER_COLUMNS, columns, *needed)
    names, chrom, position, unit = (columns[role] for role in needed)
    chroms, units = table.parsed(chrom, _chromosome), table.parsed(unit, _unit)
    positions = table.parsed(position, lambda text: int(parse_number(text, whole=True)))
    builds = table.parsed(columns.get("marker_build"), _build)
    build = build_from_text(position) or build
    markers: dict[tuple[str, Build], StrMarker] = {}
    for row, name in enumerate(table.texts(names)):
        on, at, bases, own_build = chroms[row], positions[row], units[row], builds[row] or build
        if not key(name):
            raise table.error(row, names, "must name the marker")
        if on is None:
            raise table.error(row, chrom, f"must give the chromosome of {name}")
        if bases is None:
            raise table.error(row, unit, f"must give the repeat of {name}, such as 2 or CA")
        if own_build is None:
            raise InputError(f"{table.name} does not tell the genome build of {name}.", "Use --build.")
        if at is None or not 1 <= at <= LENGTHS[own_build][on]:
            raise table.error(row, position, f"is not a position on chromosome {on} of {own_build}")
        marker = StrMarker(name=name, build=own_build, chrom=on, position=at, unit=bases)
        if markers.setdefault((marker_key(name), own_build), marker).replace(name=name) != marker:
            raise table.error(row, names, "is listed twice, and the two rows differ. Keep one")
    return tuple(markers.values())


def _chromosome(text: str) -> str:
    if not (number := chromosome_number(text.removesuffix(".0"))):
        raise ValueError("is not a chromosome")
    return CHROMOSOMES[number - 1]


def _build(text: str) -> Build:
    if not (build := build_from_text(text) or build_from_text(f"GRCh{text}")):
        raise ValueError("is neither GRCh37 nor GRCh38")
    return build


def _unit(text: str) -> int:
    """``2``, ``2 bp``, ``CA``, ``(CA)n`` or ``dinucleotide``."""
    word = key(text).removesuffix("nucleotide")
    bases = 0
    if word in _UNIT_WORDS:
        bases = _UNIT_WORDS.index(word) + 1
    elif motif := re.fullmatch(r"([acgt]+)(n|\d*)", word):
        bases = len(motif[1])
    elif number := re.fullmatch(r"(\d)([.,]0+)? ?(bp)?", text.casefold()):
        bases = int(number[1])
    if not 1 <= bases <= LONGEST_UNIT:
        raise ValueError(f"is not a repeat of 1 to {LONGEST_UNIT} bases. Write it as 2 or CA")
    return bases
