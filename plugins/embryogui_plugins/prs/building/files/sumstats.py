"""Reading summary statistics: GWAS-SSF, plink2, fastGWA and plain tables."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from statistics import NormalDist

import numpy as np

from embryogui.errors import InputError
from embryogui.formats import loci, open_bytes, word_codes
from embryogui.genome import chromosome_number
from embryogui.progress import Progress
from embryogui.tables import (
    BASES,
    BUILD,
    Limit,
    Role,
    Stated,
    Table,
    UnclearColumns,
    checked_size,
    expected,
    key,
    locate_table,
    parse_table,
    read_table,
    require_roles,
)
from embryogui_plugins.prs.building.files.cohort import Variants
from embryogui_plugins.prs.scores.columns import HEADINGS, chromosome_of
from embryogui_plugins.prs.scores.columns import ROLES as SCORE_ROLES
from embryogui_plugins.prs.scores.effect_allele import ALT, EFFECT_ROLE, OTHER, OTHER_ROLE, REF, with_alleles
from embryogui_plugins.prs.scores.score import Floats

ROLES = {
    "effect_allele": EFFECT_ROLE,
    "other_allele": Role("Other allele", (*OTHER, "omitted", "ax"), OTHER_ROLE.remarks),
    "rsid": SCORE_ROLES["rsid"],
    "chrom": Role("Chromosome", (*HEADINGS["chrom"][1], "hm chrom"), BUILD),
    "position": Role("Position", (*HEADINGS["position"][1], "genpos", "ps"), BASES),
    "beta": Role(
        "Effect (beta)",
        (
            "beta",
            "b",
            "log odds ratio",
            "log or",
            "ln or",
            "log odds",
            "effect",
            "effect size",
            "estimate",
            "or log",
            "or ln",
        ),
        SCORE_ROLES["weight"].remarks,
    ),
    "odds_ratio": SCORE_ROLES["odds_ratio"],
    "se": Role(
        "Standard error",
        ("standard error", "se", "log or se", "stderr", "std error", "sebeta", "beta se"),
        "(log|ln).?or",
    ),
    "z": Role("Or z", ("z", "z stat", "t stat", "zscore")),
    "p": Role("Or the p-value", ("p value", "p", "pval", "p bolt lmm", "p bolt lmm inf", "p wald")),
    "log_p": Role(
        "Or −log10 of the p-value",
        ("neg log 10 p value", "log10 p", "neg log10 p", "mlog10p", "p log10", "p value log10"),
    ),
    "ci_lower": Role("Or the 95% interval, from", ("ci lower", "l95")),
    "ci_upper": Role("95% interval, to", ("ci upper", "u95")),
    "n": Role("Number of people", ("n", "obs ct", "sample size", "n total", "nmiss", "total n")),
    "frequency": Role(
        "Effect allele's frequency",
        (*HEADINGS["frequency"][1][1:], "af1", "freq1", "frq", "af allele2"),
        SCORE_ROLES["frequency"].remarks,
    ),
    "info": Role(
        "Imputation quality",
        ("info", "imputation quality", "info score", "imputation r2", "mach r2", "rsq", "r2"),
    ),
}
LIMIT = Limit(megabytes=3000, rows=30_000_000)
_WHOLE_BYTES, _PIECE_BYTES = 10_000_000, 2_000_000
_MOST_NOTES = 12
# Headings that are about the first allele or the second.
_SIDES = dict.fromkeys(("a1", "allele1", "a1freq", "af1", "freq1"), 1) | dict.fromkeys(
    ("a2", "allele2", "afallele2"), 2
)


@dataclass(frozen=True)
class Statistics:
    """Per copy of the effect allele; NaN where the file does not say. ``lines`` are the rows' numbers.

    ``effect_column`` is the heading of the effect allele. ``doubt`` is what to ask if that allele proves to be
    always the reference; there is none where the headings or the user have settled it.
    """

    variants: Variants
    beta: Floats
    se: Floats
    size: Floats
    frequency: Floats
    quality: Floats
    lines: Floats
    effect_column: str
    doubt: UnclearColumns | None
    left_out: tuple[str, ...]


def z_of(p: float) -> float:
    """The |z| of a two-sided p-value."""
    return -NormalDist().inv_cdf(p / 2)


def p_of(z: float) -> float:
    return math.erfc(abs(z) / math.sqrt(2))


def read_statistics(path: Path, progress: Progress, stated: Stated | None = None) -> Statistics:
    tables = _tables(path, progress, stated)
    first = next(tables)
    found = _match(first, stated)
    words: dict[int, str] = {}
    parts, left_out = [], list[str]()
    for table in chain([first], tables):
        parts.append(_columns(table, found, words))
        left_out += table.left_out
    locus, name, effect, other, *numbers = (np.concatenate(column) for column in zip(*parts, strict=True))
    if not len(locus):
        raise InputError(f"{path.name} lists no variants.")
    beta, se, size, frequency, quality, lines = numbers
    return Statistics(
        Variants(locus, name, effect, other, words),
        beta,
        se,
        size,
        frequency,
        quality,
        lines,
        effect_column=found["effect_allele"],
        doubt=None if "effect_allele" in (stated or {}) else _doubt(first, found),
        left_out=tuple(left_out[:_MOST_NOTES]),
    )


def guessed_columns(path: Path, progress: Progress, stated: Stated | None) -> UnclearColumns:
    """The question for a user who wishes to check or change the columns."""
    table = next(_tables(path, progress, stated))
    return UnclearColumns("", table, ROLES, _match(table, stated), "")


def _match(table: Table, stated: Stated | None) -> dict[str, str]:
    stated = stated or {}
    found = with_alleles(table, ROLES, stated)
    if stated.get("odds_ratio") and "beta" not in stated:
        found.pop("beta", None)
    # PLINK's NMISS counts the people who were called, and GEMMA's n_miss those who were not.
    if found.get("n", "").lower() == "n_miss" and "n" not in stated:
        del found["n"]
    require_roles(table, ROLES, found, ("beta", "odds_ratio"), ("se", "z", "p", "log_p", "ci_lower"))
    if "rsid" not in found:
        require_roles(table, ROLES, found, "chrom", "position")
    return found


def _doubt(table: Table, found: Mapping[str, str]) -> UnclearColumns | None:
    """A1 and A2 are the effect and the other allele to some programs, and REF and ALT to others."""
    effect, other = found["effect_allele"], found.get("other_allele", "")
    if (key(effect), key(other)) not in (("a1", "a2"), ("allele1", "allele2")):
        return None
    problem = (
        f"{table.name}: “{effect}” is nearly always the LD panel's reference allele, so the effect allele may be "
        f"“{other}”. The headings do not tell; see the study's description."
    )
    return UnclearColumns(problem, table, ROLES, found, "effect_allele")


def _tables(path: Path, progress: Progress, stated: Stated | None) -> Iterator[Table]:
    """A large file comes in pieces, since its cells as text would take ten times its size."""
    progress.step(0, f"Reading {path.name}")
    headings, size = [*expected(ROLES, stated), *REF, *ALT], checked_size(path, LIMIT, progress)
    if size < _WHOLE_BYTES or not (layout := locate_table(path, headings)):
        yield read_table(
            path, headings, progress=progress, limit=LIMIT, needs=lambda sheet: _match(sheet, stated)
        )
        return
    with open_bytes(path) as stream:
        start = [stream.readline() for _ in range(layout.skip)]
        before, done, headed = 0, 0, True
        while piece := stream.readlines(_PIECE_BYTES):
            done += sum(map(len, piece))
            progress.step(done / size)
            text = b"".join([*start, *piece]).decode("utf-8-sig", "replace")
            table = parse_table(
                text, headings, name=path.name, header=headed, limit=LIMIT, lines_before=before
            )
            yield table
            headed = table.headed
            before += len(start) + len(piece) - headed
            start = start[-1:] if headed else []


def _columns(table: Table, found: Mapping[str, str], words: dict[int, str]) -> tuple[np.ndarray, ...]:
    def numbers(name: str) -> Floats:
        if column := found.get(name):
            # A fit that failed is a row to leave out, not a fault of the file.
            table.cells[column] = [
                "" if text[-3:] in ("inf", "Inf") else text for text in table.cells[column]
            ]
        return table.numbers(column, whole=name == "position")

    headings = found["effect_allele"], found.get("other_allele"), table.find(*REF), table.find(*ALT)
    effect, other, ref, alt = (word_codes(table.texts(heading), words) for heading in headings)
    # plink2 tests A1, which may be either of REF and ALT.
    other = np.where(other != 0, other, np.where(effect == ref, alt, ref))
    with np.errstate(all="ignore"):
        beta = numbers("beta")
        if "odds_ratio" in found and np.isnan(beta).all():
            if len(bad := np.flatnonzero((ratio := numbers("odds_ratio")) < 0)):
                raise table.error(
                    bad[0], found["odds_ratio"], "cannot be a ratio. Call a column of logarithms “beta”"
                )
            beta = np.log(ratio)
        se = numbers("se")
        if np.isnan(se).all():
            se = np.abs(beta / numbers("z"))
        if np.isnan(se).all():
            width = (
                numbers("ci_upper") - numbers("ci_lower")
                if "beta" in found
                else np.log(numbers("ci_upper") / numbers("ci_lower"))
            )
            se = width / (2 * z_of(0.05))
        if np.isnan(se).all():
            from scipy.special import ndtri_exp

            # Headings do not always show the logarithm's sign, and p is never above 1.
            log_p = (
                -np.log(10) * np.abs(numbers("log_p"))
                if "log_p" in found
                else np.log(numbers("p").clip(1e-320))
            )
            se = np.abs(beta / ndtri_exp(log_p - np.log(2)))
    names = table.texts(found.get("rsid"))
    if "chrom" in found and "position" in found:
        chrom, position = (
            [c or 0 for c in table.parsed(found["chrom"], chromosome_of)],
            numbers("position"),
        )
    else:
        places = [re.match(r"(?:chr)?(\d\d?)[:_](\d+)(?:$|[:_])", name) for name in names]
        chrom = [chromosome_number(m[1]) if m else 0 for m in places]
        position = np.array([float(m[2]) if m else 0 for m in places])
    placed = (np.array(chrom) > 0) & (position > 0) & (position < 2**29)
    locus = np.where(placed, loci(chrom, np.where(placed, position, 0).astype(np.int64)), 0)
    # plink2 gives each covariate a row of its own.
    tests = table.texts(table.find("test"))
    kept = np.array([text.upper() == "ADD" for text in tests], bool) if "ADD" in tests else slice(None)
    frequency = numbers("frequency")
    sides = {_SIDES.get(key(found.get(role, ""))) for role in ("frequency", "effect_allele")}
    if sides == {1, 2}:
        frequency = 1 - frequency
    columns = (
        locus,
        word_codes(names),
        effect,
        other,
        beta,
        se,
        numbers("n"),
        frequency,
        numbers("info"),
    )
    return tuple(column[kept] for column in (*columns, np.array(table.lines)))
