"""Reading summary statistics: GWAS-SSF, plink2, fastGWA and plain tables."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from statistics import NormalDist

import numpy as np
from isal import igzip, isal_zlib

from embryogui.errors import InputError
from embryogui.formats import loci
from embryogui.genome import chromosome_number
from embryogui.progress import Progress
from embryogui.tables import Table, locate_table, parse_table, read_table
from embryogui_plugins.prs.building.files.cohort import Variants
from embryogui_plugins.prs.scores.columns import HEADINGS
from embryogui_plugins.prs.scores.score import Floats, word_codes

_HEADINGS = {name: HEADINGS[name][1] for name in ("name", "ref", "alt", "other", "effect", "ratio")} | {
    "chrom": (*HEADINGS["chrom"][1], "hm chrom"),
    "position": (*HEADINGS["position"][1], "genpos"),
    "other": (*HEADINGS["other"][1], "omitted", "allele0", "ax"),
    "beta": (
        "beta",
        "b",
        "log odds ratio",
        "log or",
        "ln or",
        "log odds",
        "effect",
        "effect size",
        "estimate",
    ),
    "se": ("standard error", "se", "log or se", "stderr", "std error", "sebeta", "beta se"),
    "z": ("z", "z stat", "t stat", "zscore"),
    "p": ("p value", "p", "pval", "p bolt lmm", "p bolt lmm inf"),
    "log p": ("neg log 10 p value", "log10 p", "neg log10 p", "mlog10p"),
    "low": ("ci lower", "l95"),
    "high": ("ci upper", "u95"),
    "size": ("n", "obs ct", "sample size", "n total", "nmiss", "total n"),
    "frequency": (*HEADINGS["frequency"][1][1:], "af1", "freq1", "frq"),
    "quality": ("info", "imputation quality", "info score", "imputation r2", "mach r2", "rsq", "r2"),
    "test": ("test",),
}
_EXPECTED = [heading for headings in _HEADINGS.values() for heading in headings]
_WHOLE_BYTES, _CHUNK_LINES = 3_000_000, 25_000


@dataclass(frozen=True)
class Statistics:
    """Per copy of the effect allele; NaN where the file does not say. ``lines`` are the rows' numbers."""

    variants: Variants
    beta: Floats
    se: Floats
    size: Floats
    frequency: Floats
    quality: Floats
    lines: Floats


def z_of(p: float) -> float:
    """The |z| of a two-sided p-value."""
    return -NormalDist().inv_cdf(p / 2)


def p_of(z: float) -> float:
    return math.erfc(abs(z) / math.sqrt(2))


def read_statistics(path: Path, progress: Progress) -> Statistics:
    words: dict[int, str] = {}
    parts = [_columns(table, words) for table in _tables(path, progress)]
    locus, name, effect, other, *numbers = (np.concatenate(column) for column in zip(*parts, strict=True))
    if not len(locus):
        raise InputError(f"{path.name} lists no variants.")
    return Statistics(Variants(locus, name, effect, other, words), *numbers)


def _tables(path: Path, progress: Progress) -> Iterator[Table]:
    """A large file comes in pieces, since its cells as text would take ten times its size."""
    progress.step(0, f"Reading {path.name}")
    size = path.stat().st_size if path.is_file() else 0
    if size < _WHOLE_BYTES or not (layout := locate_table(path, _EXPECTED)):
        yield read_table(path, _EXPECTED, progress=progress)
        return
    try:
        with path.open("rb") as file:
            lines = igzip.open(file) if file.peek(2)[:2] == b"\x1f\x8b" else file
            header, before = list(islice(lines, layout.skip))[-1], layout.skip - 1
            while chunk := list(islice(lines, _CHUNK_LINES)):
                progress.step(file.tell() / size)
                text = b"".join([header, *chunk]).decode("utf-8-sig", "replace")
                table = parse_table(text, _EXPECTED, name=path.name)
                yield Table(path.name, table.cells, [before + line for line in table.lines])
                before += len(chunk)
    except (EOFError, igzip.BadGzipFile, isal_zlib.error):  # type: ignore[misc]
        raise InputError(f"{path.name} is cut short or damaged. Copy it again from its source.") from None


def _columns(table: Table, words: dict[int, str]) -> tuple[np.ndarray, ...]:
    found = {name: table.find(*headings) for name, headings in _HEADINGS.items()}
    if saige := table.find("af allele2"):
        # SAIGE alone tests its second allele.
        found |= {"effect": table.require("allele2"), "other": table.require("allele1"), "frequency": saige}

    def numbers(name: str) -> Floats:
        if column := found[name]:
            # A fit that failed is a row to leave out, not a fault of the file.
            table.cells[column] = [
                "" if text[-3:] in ("inf", "Inf", "NA") else text for text in table.cells[column]
            ]
        return table.numbers(column, whole=name == "position")

    effect = word_codes(table.texts(found["effect"] or found["alt"] or table.require("effect_allele")), words)
    other, ref, alt = (word_codes(table.texts(found[name]), words) for name in ("other", "ref", "alt"))
    # plink2 tests A1, which may be either of REF and ALT.
    other = np.where(other != 0, other, np.where(effect == ref, alt, ref))
    if not found["beta"] and not found["ratio"]:
        table.require("beta")
    with np.errstate(all="ignore"):
        beta = numbers("beta")
        if found["ratio"] and np.isnan(beta).all():
            if len(bad := np.flatnonzero((ratio := numbers("ratio")) < 0)):
                raise table.error(
                    bad[0], found["ratio"], "cannot be a ratio. Call a column of logarithms “beta”"
                )
            beta = np.log(ratio)
        if not any(found[name] for name in ("se", "z", "p", "log p", "low")):
            table.require("standard_error")
        se = numbers("se")
        if np.isnan(se).all():
            se = np.abs(beta / numbers("z"))
        if np.isnan(se).all():
            width = (
                numbers("high") - numbers("low")
                if found["beta"]
                else np.log(numbers("high") / numbers("low"))
            )
            se = width / (2 * z_of(0.05))
        if np.isnan(se).all():
            from scipy.special import ndtri_exp

            log_p = -np.log(10) * numbers("log p") if found["log p"] else np.log(numbers("p").clip(1e-320))
            se = np.abs(beta / ndtri_exp(log_p - np.log(2)))
    names = table.texts(found["name"])
    if found["chrom"] and found["position"]:
        chrom, position = (
            [c or 0 for c in table.parsed(found["chrom"], chromosome_number)],
            numbers("position"),
        )
    elif found["name"]:
        places = [re.match(r"(?:chr)?(\d\d?)[:_](\d+)(?:$|[:_])", name) for name in names]
        chrom = [chromosome_number(m[1]) if m else 0 for m in places]
        position = np.array([float(m[2]) if m else 0 for m in places])
    else:
        raise InputError(f"{table.name} needs the columns “chromosome” and “base_pair_location”, or “rsid”.")
    placed = (np.array(chrom) > 0) & (position > 0) & (position < 2**29)
    locus = np.where(placed, loci(chrom, np.where(placed, position, 0).astype(np.int64)), 0)
    # plink2 gives each covariate a row of its own.
    tests = table.texts(found["test"])
    kept = np.array([text.upper() == "ADD" for text in tests], bool) if "ADD" in tests else slice(None)
    columns = (
        locus,
        word_codes(names),
        effect,
        other,
        beta,
        se,
        *map(numbers, ("size", "frequency", "quality")),
    )
    return tuple(column[kept] for column in (*columns, np.array(table.lines)))
