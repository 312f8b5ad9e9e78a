"""Gains and losses as ISCN writes the result of an array or of sequencing."""

from __future__ import annotations

from embryogui.case.samples import Build
from embryogui.genome.bands import band_at
from embryogui.iscn.complement import Complement, Imbalance
from embryogui.iscn.symbols import SUFFIXES

_SEX_CHROMOSOMES = ("X", "Y")


def band_names(chrom: str, span: tuple[int, int], build: Build | None) -> str:
    """``p15.33p15.2``; empty where the build is not known."""
    return "".join(dict.fromkeys(band_at(chrom, at, build) for at in span)) if build else ""


def write_complement(complement: Complement, method: str = "") -> str:
    """Such as ``seq (X,1-22)x2`` or ``arr[GRCh37] (X,Y)x1,5p15.33(1_4000000)x3,(14)x1[0.45] mat``."""
    on_sex = [each for each in complement.imbalances if each.chrom in _SEX_CHROMOSOMES]
    on_autosomes = [each for each in complement.imbalances if each not in on_sex]
    changed = {each.chrom for each in on_sex if each.span is None and not each.uniparental}
    letters = complement.sex_chromosomes
    groups: dict[int, list[str]] = {}
    for chrom in _SEX_CHROMOSOMES:
        if chrom in letters and chrom not in changed:
            groups.setdefault(letters.count(chrom), []).append(chrom)

    autosomes = []
    if complement.sets != 2 or not on_autosomes:
        # X and Y join the autosomes only where nothing has to stand between them.
        with_them = groups.pop(complement.sets, []) if not on_sex and len(groups) == 1 else []
        autosomes = [
            f"{_group([*with_them, '1-22'], complement.sets)} {SUFFIXES[complement.sets_origin]}".strip()
        ]

    builds = [each.build for each in (*on_sex, *on_autosomes) if each.span and each.build]
    parts = [_group(names, copies) for copies, names in groups.items()]
    parts += [_item(each, len(set(builds)) > 1) for each in on_sex]
    # X comes before Y.
    parts.sort(key=lambda part: "X" not in part)
    parts += autosomes + [_item(each, len(set(builds)) > 1) for each in on_autosomes]
    tag = f"[{builds[0]}]" if len(set(builds)) == 1 else ""
    return f"{method}{tag} {','.join(parts)}".strip()


def _group(names: list[str], copies: int) -> str:
    return f"({','.join(names)})x{copies}"


def _item(imbalance: Imbalance, with_build: bool) -> str:
    """``with_build`` is for a result whose segments lie on different builds."""
    chrom, span, origin = imbalance.chrom, imbalance.span, SUFFIXES[imbalance.origin]
    if imbalance.uniparental:
        return f"upd({chrom}){origin}"
    place = f"({chrom})"
    if span:
        place = f"{chrom}{band_names(chrom, span, imbalance.build)}({span[0]}_{span[1]})"
        place = f"[{imbalance.build}] {place}" if with_build else place
    level = ""
    if imbalance.level is not None:
        level = f"[{imbalance.level:g}]" if imbalance.level else "[?]"
    return f"{place}x{imbalance.copies}{level} {origin}".strip()
