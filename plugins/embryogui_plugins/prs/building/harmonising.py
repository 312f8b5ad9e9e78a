"""Turning studies' effects to the alleles of the LD panel, checking them, and combining the studies."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from embryogui.errors import InputError
from embryogui.progress import Progress
from embryogui_plugins.prs.building.files.cohort import UNIT, Cohort, Index, Variants
from embryogui_plugins.prs.building.files.sumstats import Statistics
from embryogui_plugins.prs.scores.score import Floats
from embryogui_plugins.prs.scoring.matching import OTHER_IS_REFERENCE, UNKNOWN, complements, sides
from embryogui_plugins.prs.scoring.spellings import Alleles, in_shortest_spelling, other_spellings


class Fate(IntEnum):
    USED = 0
    SWAPPED = 1
    FLIPPED = 2
    ABSENT = 3
    MISMATCH = 4
    AMBIGUOUS = 5
    REPEATED = 6
    NO_EFFECT = 7
    LOW_QUALITY = 8
    FEW_PEOPLE = 9
    RARE = 10
    FREQUENCY = 11


FATES = {
    Fate.USED: "Used as it is",
    Fate.SWAPPED: "Used, with its alleles swapped",
    Fate.FLIPPED: "Used, from the other strand",
    Fate.ABSENT: "Not among the panel's autosomal SNPs",
    Fate.MISMATCH: "The panel has other alleles",
    Fate.AMBIGUOUS: "A/T or C/G, with the strand in doubt",
    Fate.REPEATED: "Repeats another row",
    Fate.NO_EFFECT: "No effect or standard error",
    Fate.LOW_QUALITY: "Poorly imputed",
    Fate.FEW_PEOPLE: "Tested in under half of the study",
    Fate.RARE: "Too rare in the panel to tell its LD",
    Fate.FREQUENCY: "Frequency differs from the panel's by over 0.2",
}
FEWEST_COPIES = 5
# An effect allele that is the minor, the first in the alphabet or chosen at random is never the reference this often.
_ALWAYS, _FEWEST_ROWS = 0.95, 10


def _match_by(
    keys: NDArray[Any], panel_keys: NDArray[Any], rows: Variants, panel: Variants
) -> tuple[Index, Index, Floats]:
    found, fate, sign = np.zeros(len(rows), np.intp), np.full(len(rows), Fate.ABSENT), np.ones(len(rows))
    order = np.argsort(panel_keys, kind="stable")
    first, last = (panel_keys[order].searchsorted(keys, side) for side in ("left", "right"))
    sharing = np.where(keys > 0, last - first, 0)
    fate[sharing > 0] = Fate.MISMATCH
    for flipped in (False, True):
        # A multiallelic site has a row for each ALT, and there another strand cannot be told from another ALT.
        for step in range(1 if flipped else min(sharing.max(initial=0), 20)):
            open_ = np.flatnonzero((fate == Fate.MISMATCH) & (sharing == 1 if flipped else sharing > step))
            at, effect, other = order[first[open_] + step], rows.effect[open_], rows.other[open_]
            if flipped:
                effect, other = complements(effect), complements(other)
            side = sides(effect, other, panel.other[at], panel.effect[at])
            # A row with one allele fits only a lone variant, on the same strand.
            hit = (side != UNKNOWN) & ((other != 0) | ((sharing[open_] == 1) & (not flipped)))
            same = side == OTHER_IS_REFERENCE
            found[open_[hit]], sign[open_[hit]] = at[hit], np.where(same, 1, -1)[hit]
            fate[open_[hit]] = Fate.FLIPPED if flipped else np.where(same, Fate.USED, Fate.SWAPPED)[hit]
    return found, fate, sign


def _alleles(variants: Variants) -> Alleles:
    return Alleles(variants.locus, variants.effect, variants.other, variants.words)


def _shortened(variants: Variants) -> Variants:
    locus, effect, other, words = in_shortest_spelling(_alleles(variants))
    return Variants(locus, variants.name, effect, other, dict(words))


def _match_shifted(rows: Variants, panel: Variants, found: Index, fate: Index, sign: Floats) -> None:
    """Add the indels that the panel writes elsewhere in their repeat, where the two spellings alone prove it."""
    order = np.flatnonzero(_alleles(panel).longer)
    order = order[np.argsort(panel.locus[order], kind="stable")]
    open_ = np.flatnonzero(_alleles(rows).longer & (fate > Fate.FLIPPED) & (rows.locus > 0))
    for row, entries, swapped, sure in other_spellings(_alleles(rows), open_, _alleles(panel.at(order))):
        if sure and len(entries) == 1 and fate[row] > Fate.FLIPPED:
            found[row] = order[entries[0]]
            fate[row] = Fate.SWAPPED if swapped else Fate.USED
            sign[row] = -1 if swapped else 1


def match(rows: Variants, panel: Variants) -> tuple[Index, Index, Floats, Any]:
    """Each row's SNP in the panel, its fate, the sign of its effect there, and whether its strand is in doubt.

    By position, or by ID where that finds more: the two may be on different builds. A/T and C/G SNPs are
    trusted only where hardly any other SNP is on the other strand.
    """
    rows, panel = _shortened(rows), _shortened(panel)
    by_place, by_name = (
        _match_by(rows.locus, panel.locus, rows, panel),
        _match_by(rows.name, panel.name, rows, panel),
    )
    first, second = sorted((by_place, by_name), key=lambda each: -np.count_nonzero(each[1] <= Fate.FLIPPED))
    # Where IDs find more, the positions are of another build, and a match by them is chance.
    both = (by_place[1] <= Fate.FLIPPED) & (by_name[1] <= Fate.FLIPPED)
    one_build = first is by_place or (both.any() and np.array_equal(by_place[0][both], by_name[0][both]))
    fill = (first[1] == Fate.ABSENT) & one_build
    found, fate, sign = (np.where(fill, theirs, mine) for mine, theirs in zip(first, second, strict=True))
    if one_build:
        _match_shifted(rows, panel, found, fate, sign)
    matched = fate <= Fate.FLIPPED
    palindromic = matched & (complements(panel.effect[found]) == panel.other[found])
    mixed = np.count_nonzero(fate == Fate.FLIPPED) > 0.01 * np.count_nonzero(matched & ~palindromic)
    return found, fate, sign, palindromic & mixed


def frequencies(cohort: Cohort, snps: Index, progress: Progress) -> Floats:
    means = np.empty(len(snps))
    for rows, codes in cohort.chunks(snps):
        progress.check()
        means[rows] = codes.sum(axis=1, dtype=np.uint32) / (2 * UNIT * len(cohort))
    return means


def common_enough(frequency: Floats, panel: Cohort) -> Any:
    return 2 * len(panel) * np.minimum(frequency, 1 - frequency) >= FEWEST_COPIES


@dataclass(frozen=True)
class Harmonised:
    """Effects of the panel's own effect alleles, at its ``snps``."""

    snps: Index
    beta: Floats
    se: Floats
    size: Floats
    quality: Floats


def harmonise(
    name: str, study: Statistics, panel: Cohort, min_info: float, progress: Progress
) -> tuple[Harmonised, Index]:
    """The rows that can be used, and every row's fate."""
    if not len(usable := panel.autosomal()):
        raise InputError(f"{panel.path.name} has no SNP with a position on chromosomes 1 to 22.")
    found, fate, sign, in_doubt = match(study.variants, panel.variants.at(usable))
    snps = usable[found]
    on_reference = sign[fate <= Fate.FLIPPED] < 0
    if study.doubt and len(on_reference) >= _FEWEST_ROWS and on_reference.mean() >= _ALWAYS:
        raise study.doubt

    def drop(rows: Any, why: Fate) -> None:
        fate[(fate <= Fate.FLIPPED) & rows] = why

    drop(~(np.isfinite(study.beta) & np.isfinite(study.se) & (study.se > 0)), Fate.NO_EFFECT)
    drop(study.quality < min_info, Fate.LOW_QUALITY)
    if not np.isnan(study.size).all():
        drop(study.size < np.nanquantile(study.size, 0.9) / 2, Fate.FEW_PEOPLE)
    rows = np.flatnonzero(fate <= Fate.FLIPPED)
    fate[np.delete(rows, np.unique(snps[rows], return_index=True)[1])] = Fate.REPEATED
    left, own = fate <= Fate.FLIPPED, np.zeros(len(fate))
    own[left] = frequencies(panel, snps[left], progress)
    drop(~common_enough(own, panel), Fate.RARE)
    theirs = np.where(sign > 0, study.frequency, 1 - study.frequency)
    # An A/T or C/G SNP's frequency tells its strand, unless it is near a half.
    told = (np.abs(own - 0.5) > 0.1) & (np.abs(theirs - 0.5) > 0.1)
    drop(in_doubt & ~told, Fate.AMBIGUOUS)
    turned = in_doubt & (fate <= Fate.FLIPPED) & ((own > 0.5) != (theirs > 0.5))
    sign[turned], theirs[turned], fate[turned] = -sign[turned], 1 - theirs[turned], Fate.FLIPPED
    differs, left = np.abs(own - theirs) > 0.2, fate <= Fate.FLIPPED
    if 2 * np.count_nonzero(differs & left) > np.count_nonzero(left):
        raise InputError(
            f"Most allele frequencies in {name} differ from those in {panel.path.name}. Check that its frequency "
            "and its effect are those of its effect allele, and that the panel has the study's ancestry."
        )
    drop(differs, Fate.FREQUENCY)
    if not (left := fate <= Fate.FLIPPED).any():
        commonest = FATES[Fate(int(np.bincount(fate).argmax()))]
        raise InputError(
            f"No row of {name} can be used with {panel.path.name}. The commonest cause: “{commonest}”. "
            "Check that the two share a genome build or rsIDs."
        )
    quality = np.nan_to_num(study.quality, nan=1).clip(0.01, 1)
    return Harmonised(
        snps[left], *(each[left] for each in (sign * study.beta, study.se, study.size, quality))
    ), fate


def meta_analysis(studies: Sequence[Harmonised]) -> Harmonised:
    """Fixed effects: β = Σwβ/Σw and SE = 1/√Σw, with w = 1/SE²."""
    snps, which = np.unique(np.concatenate([each.snps for each in studies]), return_inverse=True)
    beta, se, size, quality = (
        np.concatenate([getattr(each, name) for each in studies])
        for name in ("beta", "se", "size", "quality")
    )
    total = np.bincount(which, se**-2)
    beta, quality = (np.bincount(which, each / se**2) / total for each in (beta, quality))
    return Harmonised(snps, beta, np.asarray(total**-0.5), np.bincount(which, size).astype(float), quality)
