"""SNP array exports: GenomeStudio, Axiom, ChAS, and plain tables of chromosome, position and call."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from embryogui.case.samples import Build
from embryogui.errors import InputError
from embryogui.formats.genotypes import NO_CALL, NO_PROBE, Genotypes, loci
from embryogui.formats.vcf.text import name_from_file
from embryogui.genome.builds import build_from_text, chromosome_number
from embryogui.progress import Progress
from embryogui.tables import Layout, key, locate_table, parse_number, read_table

_CHROM = ("chr", "chromosome", "chrom", "chrid")
_POSITION = (
    "position",
    "pos",
    "chromosomalposition",
    "physicalposition",
    "mapinfo",
    "chrstart",
    "start",
    "bp",
)
_PROBE = ("snpname", "probesetid", "name", "rsid", "snp", "snpid", "marker", "id", "dbsnprsid")
_SAMPLE = ("sampleid", "samplename", "sample")
_CALL = ("gtype", "callcodes", "callcode", "call", "genotype", "gt", "result", "forwardstrandbasecalls")
_BAF = ("ballelefreq", "ballelefrequency", "baf")
_LOG_R = ("logrratio", "log2ratio", "log2r", "lrr", "logr")
_STRANDS = ("ab", "plus", "forward", "top", "")
_NOT_SAMPLES = {*_CHROM, *_POSITION, *_PROBE, *_BAF, *_LOG_R, "end", "stop", "chrstop", "index", "strand"}
_EXPECTED = (*_CHROM, *_POSITION, *_PROBE, *_SAMPLE, *_CALL)
_UNCALLED = {
    "",
    "NC",
    "NOCALL",
    "NO CALL",
    "-",
    "--",
    "---",
    "-1",
    "-2",
    "00",
    "NN",
    "NA",
    "NAN",
    "N/A",
    "OTV",
    "?",
    ".",
}
_NUMBERED = {"0": "AA", "1": "AB", "2": "BB"}
_CHUNK_ROWS = 200_000


@dataclass(frozen=True)
class ArraySample:
    """One sample's probes in the file's order, less those on no chromosome.

    ``alleles`` is [probe, 2] in ASCII, 0 where uncalled: A and B, or bases. ``baf`` and ``log_r`` are NaN
    where not given, and empty unless asked for.
    """

    locus: NDArray[np.int64]
    alleles: NDArray[np.uint8]
    baf: NDArray[np.float32]
    log_r: NDArray[np.float32]


@dataclass(frozen=True)
class _Columns:
    """``samples`` maps a name to its call columns. A long report has one entry, and names in ``sample``."""

    chrom: str
    position: str
    sample: str | None
    samples: dict[str, tuple[str, ...]]
    baf: dict[str, str]
    log_r: dict[str, str]


def array_summary(path: Path) -> tuple[tuple[str, ...], Build | None] | None:
    """The samples and the build, or None for a file that is no array export."""
    try:
        layout, headings, preamble = _head(path)
    except InputError:
        return None
    if (columns := _columns(path, layout, headings)) is None:
        return None
    names = dict.fromkeys(columns.samples)
    if columns.sample:
        chunks = _chunks(path, layout, [columns.sample])
        names = {
            name.strip(): None for chunk in chunks for name in chunk[columns.sample].unique() if name.strip()
        }
    return tuple(names), build_from_text(" ".join(preamble))


def read_array(
    path: Path, samples: Sequence[str], *, intensities: bool = False, progress: Progress | None = None
) -> list[ArraySample]:
    layout, headings, _ = _head(path)
    if (columns := _columns(path, layout, headings)) is None:
        raise InputError(f"{path.name} is not an array export with a chromosome, a position and a call.")
    own = {name: next(iter(columns.samples)) if columns.sample else name for name in samples}
    extras = (columns.baf, columns.log_r) if intensities else ()
    used = [columns.chrom, columns.position, *filter(None, [columns.sample])]
    for entry in own.values():
        used += [*columns.samples.get(entry, ()), *(extra[entry] for extra in extras if entry in extra)]
    parts: dict[str, list[tuple[NDArray[Any], ...]]] = {name: [] for name in samples}
    for chunk in _chunks(path, layout, list(dict.fromkeys(used))):
        if progress:
            progress.check()
        chrom = _mapped(path, chunk[columns.chrom], _chromosome)
        chunk, chrom = chunk[chrom > 0], chrom[chrom > 0]
        position = np.nan_to_num(_numbers(path, chunk[columns.position], whole=True)).astype(np.int64)
        for name, entry in own.items():
            mine = (position > 0) & (position < 2**29)
            if columns.sample:
                mine &= _mapped(path, chunk[columns.sample], name.__eq__) > 0
            if entry not in columns.samples or not mine.any():
                continue
            calls = [chunk[column][mine] for column in columns.samples[entry]]
            pairs = [_mapped(path, call, _call if len(calls) == 1 else _allele) for call in calls]
            alleles = np.stack([pairs[0] >> 8, pairs[-1] & 255], axis=1).astype(np.uint8)
            alleles[(alleles == 0).any(axis=1)] = 0
            values = [
                _numbers(path, chunk[extra[entry]][mine]) if entry in extra else np.full(mine.sum(), np.nan)
                for extra in extras
            ] or [np.zeros(0)] * 2
            parts[name].append(
                (loci(chrom, position)[mine], alleles, *(v.astype(np.float32) for v in values))
            )
    if missing := [name for name in samples if not parts[name]]:
        raise InputError(f"The sample “{missing[0]}” is missing from {path.name}, or has no probes.")
    return [ArraySample(*map(np.concatenate, zip(*parts[name], strict=True))) for name in samples]


def uses_bases(sample: ArraySample) -> bool:
    return bool(np.isin(sample.alleles[:5000], list(b"CGT")).any())


def array_genotypes(samples: Sequence[ArraySample], sites: Genotypes | None = None) -> Genotypes:
    """Calls at every probe, or at the given sites. A position with two probes is left out: which of them
    another file means is not known."""
    unique = []
    for sample in samples:
        locus, first, count = np.unique(sample.locus, return_index=True, return_counts=True)
        unique.append((locus[count == 1], sample.alleles[first[count == 1]]))
    if sites is None:
        sites = Genotypes.empty(0, np.unique(np.concatenate([locus for locus, _ in unique])), 255, 0)
        for locus, alleles in unique:
            at = np.searchsorted(sites.locus, locus)
            sites.ref[at] = np.minimum(sites.ref[at], np.where(alleles, alleles, 255).min(axis=1))
            sites.alt[at] = np.maximum(sites.alt[at], alleles.max(axis=1))
        if not any(map(uses_bases, samples)):
            sites.ref[:], sites.alt[:] = b"AB"
        sites.alt[sites.alt == sites.ref] = ord("N")
    found = Genotypes.empty(len(samples), sites.locus, sites.ref, sites.alt)
    found.call[:] = NO_PROBE
    for row, (locus, alleles) in enumerate(unique):
        _, at, mine = np.intersect1d(sites.locus, locus, True, return_indices=True)
        refs, alts = ((alleles[mine] == base[at, None]).sum(axis=1) for base in (sites.ref, sites.alt))
        found.call[row, at] = np.where((refs + alts == 2) & (alleles[mine, 0] > 0), alts, NO_CALL)
    return found


def _head(path: Path) -> tuple[Layout | None, tuple[str, ...], tuple[str, ...]]:
    if layout := locate_table(path, _EXPECTED):
        return layout, layout.columns, layout.preamble
    table = read_table(path, _EXPECTED)
    return None, tuple(table.columns), table.preamble


def _chunks(path: Path, layout: Layout | None, columns: list[str], rows: int | None = None) -> Iterator[Any]:
    """These columns as pandas frames of text."""
    import pandas as pd

    if layout is None:
        table = read_table(path, _EXPECTED)
        yield pd.DataFrame({column: table.cells[column][:rows] for column in columns}, dtype=object)
        return
    with path.open("rb") as file:
        head = file.read(2)
    try:
        with pd.read_csv(
            path,
            sep=r"\s+" if layout.separator == " " else layout.separator,
            skiprows=layout.skip,
            names=list(layout.columns),
            usecols=columns,
            index_col=False,
            dtype=object,
            na_filter=False,
            compression="gzip" if head == b"\x1f\x8b" else None,
            encoding="utf-16" if head in (b"\xff\xfe", b"\xfe\xff") else "utf-8",
            encoding_errors="replace",
            nrows=rows,
            chunksize=_CHUNK_ROWS,
        ) as reader:
            yield from reader
    except (EOFError, OSError, ValueError) as error:
        raise InputError(f"{path.name} is cut short or damaged ({error}). Export it again.") from None


def _columns(path: Path, layout: Layout | None, headings: Sequence[str]) -> _Columns | None:
    keys = {key(re.sub(r"\(.*\)", "", heading)): heading for heading in reversed(headings)}

    def find(names: Sequence[str]) -> str | None:
        return next((keys[name] for name in names if name in keys), None)

    def per_sample(names: Sequence[str]) -> dict[str, str]:
        """GenomeStudio heads a column ``NAME.GType``, and Axiom ``NAME.CEL_call_code``."""
        matches = (re.fullmatch(r"(.+?)(?:\.cel_|\.)([^.]+)", heading, re.IGNORECASE) for heading in headings)
        found = {match[1]: match[0] for match in matches if match and key(match[2]) in names}
        return found or ({name_from_file(path): single} if (single := find(names)) else {})

    chrom, position = find(_CHROM), find(_POSITION)
    pairs = [(find([f"allele1{strand}"]), find([f"allele2{strand}"])) for strand in _STRANDS]
    samples: dict[str, tuple[str, ...]] = {name: (column,) for name, column in per_sample(_CALL).items()}
    samples = samples or next(({name_from_file(path): (a, b)} for a, b in pairs if a and b), {})
    if not (chrom and position):
        if samples and find(_PROBE[:2]):
            raise InputError(
                f"{path.name} has calls but no positions. Export it with chromosome and position."
            )
        return None
    if not samples:
        others = [heading for heading in headings if key(heading) not in _NOT_SAMPLES]
        rows = next(_chunks(path, layout, others, 300), None) if others else None
        samples = {
            re.sub(r"\.cel$", "", heading, flags=re.IGNORECASE): (heading,)
            for heading in (others if rows is not None else ())
            if _holds_calls(rows[heading], numbers=not find(["end", "stop"]) or bool(find(_PROBE)))  # type: ignore[index]
        }
    sample = find(_SAMPLE) if len(samples) == 1 else None
    return (
        _Columns(chrom, position, sample, samples, per_sample(_BAF), per_sample(_LOG_R)) if samples else None
    )


def _holds_calls(column: Any, numbers: bool) -> bool:
    """Tables of bin counts have whole numbers too, but they give each bin's end."""
    values = {text.strip().upper() for text in column.unique()} - _UNCALLED
    letters = all(re.fullmatch("[ABCGTID][/| ]?[ABCGTID]", text) for text in values)
    return bool(values) and (letters or (numbers and values <= set(_NUMBERED)))


def _mapped(path: Path, column: Any, parse: Callable[[str], float], dtype: Any = np.int32) -> NDArray[Any]:
    """``parse`` of each cell, called once for each distinct text."""
    codes, texts = column.factorize()
    values = []
    for text in texts:
        try:
            values.append(parse(text.strip()))
        except ValueError as problem:
            raise InputError(f"{path.name}, column “{column.name}”: “{text[:40]}” {problem}.") from None
    return np.asarray(np.array(values, dtype)[codes])


def _numbers(path: Path, column: Any, whole: bool = False) -> NDArray[np.float64]:
    def parse(text: str) -> float:
        if text.upper() in _UNCALLED - {"-1", "-2"}:
            return np.nan
        return parse_number(text, whole=whole, mark="" if whole else "," if "," in text else ".")

    try:
        return np.asarray(column.to_numpy().astype(np.int64 if whole else float), float)
    except (ValueError, OverflowError):
        return _mapped(path, column, parse, float)


def _chromosome(text: str) -> int:
    # Illumina and PLINK put the pseudoautosomal probes on XY, or 25, at their positions on X.
    return 23 if text.upper() in ("XY", "25") else chromosome_number(re.sub(r"[.,]0+$", "", text))


@lru_cache(maxsize=1000)
def _call(text: str) -> int:
    """Both alleles' ASCII codes in one number. A lone allele is a haploid call; indels are no markers."""
    text = re.sub(r"[.,]0+$", "", text.upper().replace("−", "-"))
    letters = re.sub("[/| ]", "", _NUMBERED.get(text, text))
    if re.fullmatch("[ABCGT]{1,2}", letters) and text not in _UNCALLED:
        return ord(letters[0]) << 8 | ord(letters[-1])
    if text in _UNCALLED or re.fullmatch(r"[ABCGTID-]+|\.+|ZEROCN", letters):
        return 0
    raise ValueError("is not a call such as AB, AG, 0, 1, 2 or NC")


def _allele(text: str) -> int:
    return 0 if text == "0" else _call(text)
