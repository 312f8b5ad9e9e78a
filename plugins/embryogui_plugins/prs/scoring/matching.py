"""Compiled loops that match a score's rows to a file's sites, and add them up."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from embryogui.compiled import compiled
from embryogui_plugins.prs.scores.score import Codes, Floats, Status

Rows = NDArray[np.int32]

# Which of a row's alleles the genome has.
UNKNOWN, OTHER_IS_REFERENCE, EFFECT_IS_REFERENCE = range(3)
# Of an indel: the files have both the insertion and the deletion that its two alleles may mean.
EITHER = 3
# A sample's totals. FILLED is the variance of what was filled in, and LOST that of all that was not read.
# UNFILLED adds the weights that are missing from the sum for want of a frequency, and SPAN their sizes.
SUM, FILLED, LOST, UNFILLED, SPAN, CALLED = range(6)
# Stands in for an unknown frequency in variances, and never in a sum.
TYPICAL_FREQUENCY = 0.3

_MATCHED, _FLIPPED, _BLOCK, _HOMOZYGOUS = 1, 2, 3, int(Status.HOMOZYGOUS)
_STATUSES = len(Status)
_FILTERED, _MISMATCH, _AMBIGUOUS = int(Status.FILTERED), int(Status.MISMATCH), int(Status.AMBIGUOUS)


@compiled(inline="always")
def complement(base: Any) -> int:
    """Of one base's code; -1 for anything else."""
    return 84 if base == 65 else 65 if base == 84 else 71 if base == 67 else 67 if base == 71 else -1


@compiled(inline="always")
def _side(effect: Any, other: Any, ref: Any, alt: Any) -> int:
    """Which of the row's alleles the entry's REF is, if they agree."""
    if effect == ref and (other == alt or other == 0 or alt == 0):
        return EFFECT_IS_REFERENCE
    if (other == ref or other == 0) and (effect == alt or alt == 0):
        return OTHER_IS_REFERENCE
    return UNKNOWN


@compiled(inline="always")
def _same_bases(effect: Any, other: Any, ref: Any, alt: Any) -> bool:
    """Whether both name the same two single letters. It has no branch that depends on their order."""
    same = ((effect == ref) & (other == alt)) | ((effect == alt) & (other == ref))
    return bool(same & (min(ref, alt) > 0) & (max(ref, alt) < 256))


@compiled()
def sides(effect: Codes, other: Codes, ref: Codes, alt: Codes) -> NDArray[np.int8]:
    """For each row and the variant beside it, which of its alleles REF is; UNKNOWN where they are other alleles."""
    found = np.empty(len(effect), np.int8)
    for row in range(len(effect)):
        found[row] = _side(effect[row], other[row], ref[row], alt[row])
    return found


@compiled()
def complements(codes: Codes) -> Codes:
    """Of single bases; no allele stays none, and anything else gives a code that matches nothing."""
    found = np.zeros(len(codes), np.uint64)
    for row in range(len(codes)):
        if codes[row]:
            found[row] = max(complement(np.int64(codes[row])), 1)
    return found


@compiled()
def match(
    sites: Any,
    keys: NDArray[np.int64],
    order: Rows,
    by_name: bool,
    effect: Codes,
    other: Codes,
    stated: NDArray[np.int8],
    status: NDArray[np.uint8],
    oriented: bool,
    one_strand: bool,
) -> NDArray[np.int64]:
    """[match, (row, entry, side)] for the rows not yet read. ``keys`` are the sorted loci or IDs of the rows
    ``order``. A/T and C/G rows are read as they stand, and only if the score is on ``one_strand``.

    A and AT may mean an insertion or a deletion. The row's ``stated`` side tells which; without it, a site
    that has both is ambiguous.
    """
    locus, end, name, ref, alt, failed, _, _ = sites
    # No row is matched twice.
    lowest, highest = (-(1 << 63), (1 << 63) - 1) if by_name else (locus.min(), end.max())
    most = np.searchsorted(keys, highest, "right") - np.searchsorted(keys, lowest)
    found, count, place = np.empty((most, 3), np.int64), 0, 0
    for start in range(len(locus)):
        if not by_name and start and locus[start - 1] == locus[start] and end[start] == locus[start]:
            continue
        stop = start + 1
        while stop < len(locus) and locus[stop] == locus[start]:
            stop += 1
        first = np.int64(name[start]) if by_name else locus[start]
        last = first if by_name else end[start]
        if not (0 < place < len(keys) and keys[place - 1] < first <= keys[place]):
            place = int(np.searchsorted(keys, first))
        while place < len(keys) and keys[place] <= last:
            row, inside, place = order[place], keys[place] > first, place + 1
            if _MATCHED <= status[row] <= _HOMOZYGOUS:
                continue
            a, b = np.int64(effect[row]), np.int64(other[row])
            r, v = np.int64(ref[start]), np.int64(alt[start])
            if stop == start + 1 and one_strand and not (inside or failed[start]) and _same_bases(a, b, r, v):
                # Nearly every row, so it is spared the rest.
                status[row] = _MATCHED
                found[count, 0], found[count, 1] = row, start
                found[count, 2] = OTHER_IS_REFERENCE + (a == r)
                count += 1
                continue
            snv = complement(a) > 0 and (b == 0 or complement(b) > 0)
            indel = b != 0 and (0 < a < 256) != (0 < b < 256)
            as_other = as_effect = False
            best, chosen, chosen_side, assessment = 0, 0, UNKNOWN, status[row]
            for entry in range(start, stop):
                r, v = np.int64(ref[entry]), np.int64(alt[entry])
                side, rank, result = _side(a, b, r, v), 6, _MATCHED if v or not oriented else _BLOCK
                if indel and side and v and not inside:
                    if oriented and stated[row] not in (UNKNOWN, EITHER, side):
                        side = UNKNOWN
                    as_other |= side == OTHER_IS_REFERENCE or stated[row] == EITHER
                    as_effect |= side == EFFECT_IS_REFERENCE or stated[row] == EITHER
                if v == 0 and (inside or not snv or r == 78):
                    side, rank, result = UNKNOWN, 3 * oriented, _HOMOZYGOUS
                elif inside:
                    continue
                elif snv and b == complement(a) and side and not one_strand:
                    rank, result = 2, _AMBIGUOUS
                elif not side and snv and b and _side(complement(a), complement(b), r, v):
                    side, rank, result = _side(complement(a), complement(b), r, v), 4, _FLIPPED
                elif not side:
                    # An indel that starts here says nothing against an SNV.
                    rank, result = int(snv == (0 <= r < 256 and 0 <= v < 256)), _MISMATCH
                elif v == 0 or side == EFFECT_IS_REFERENCE:
                    rank = 5
                if rank > 2 and failed[entry]:
                    rank, result = 2, _FILTERED
                if rank > best:
                    best, chosen, chosen_side, assessment = rank, entry, side, result
            if as_other and as_effect:
                best, assessment = 0, _AMBIGUOUS
            status[row] = assessment
            if best > 2:
                found[count, 0], found[count, 1], found[count, 2] = row, chosen, chosen_side
                count += 1
    return found[:count]


@compiled()
def learn_sides(
    rows: NDArray[Any],
    seen: NDArray[Any],
    effect: Codes,
    other: Codes,
    known: NDArray[np.int8],
    stated: NDArray[np.int8],
) -> None:
    """Note the sides ``seen``. An indel that one file has as an insertion and another as a deletion may be either."""
    for number, row in enumerate(rows):
        if seen[number] == UNKNOWN:
            continue
        opposed = known[row] != UNKNOWN and known[row] != seen[number]
        if opposed and other[row] > 0 and (effect[row] < 256) != (other[row] < 256):
            stated[row] = EITHER
        known[row] = seen[number]


@compiled()
def count_statuses(status: NDArray[np.uint8]) -> NDArray[np.int64]:
    """``np.bincount``, without its copy of eight times the size."""
    counts = np.zeros(_STATUSES, np.int64)
    for each in status:
        counts[each] += 1
    return counts


@compiled()
def effect_doses(
    sites: Any, found: NDArray[np.int64], oriented: bool
) -> tuple[NDArray[np.float32], NDArray[np.int8]]:
    """[match, sample]: copies of the effect allele, and of the chromosome. REF's copies are those that no ALT
    of the site takes, whether its ALTs are in one record or in several. Where a file is not ``oriented``, an indel's
    REF is not known, so its record stands alone."""
    locus, _, _, ref, alt, _, dose, ploidy = sites
    samples = dose.shape[1]
    copies, sets = np.empty((len(found), samples), np.float32), np.empty((len(found), samples), np.int8)
    for number in range(len(found)):
        entry, of_ref = found[number, 1], found[number, 2] == EFFECT_IS_REFERENCE
        for sample in range(samples):
            sets[number, sample] = ploidy[entry, sample]
            copies[number, sample] = (
                ploidy[entry, sample] - dose[entry, sample] if of_ref else dose[entry, sample]
            )
        beside, of_ref = entry, of_ref and (oriented or max(ref[entry], alt[entry]) < 256)
        while of_ref and beside and locus[beside - 1] == locus[entry]:
            beside -= 1
        while of_ref and beside < len(locus) and locus[beside] == locus[entry]:
            alike = (max(ref[beside], alt[beside]) < 256) == (max(ref[entry], alt[entry]) < 256)
            if alike and (alt[beside] != alt[entry] or ref[beside] != ref[entry]):
                for sample in range(samples):
                    if dose[beside, sample] > 0 and copies[number, sample] > 0:
                        copies[number, sample] = max(copies[number, sample] - dose[beside, sample], 0)
            beside += 1
    return copies, sets


@compiled(inline="always")
def moments(none: float, one: float, two: float, p: float, sets: int) -> tuple[float, float]:
    """Mean and variance of a row's value, at Hardy-Weinberg proportions."""
    a, b, c = ((1 - p) ** 2, 2 * p * (1 - p), p * p) if sets == 2 else (1 - p, p, 0.0)
    mean = a * none + b * one + c * two
    return mean, a * (none - mean) ** 2 + b * (one - mean) ** 2 + c * (two - mean) ** 2


@compiled()
def add_up(
    totals: Floats,
    rows: NDArray[np.int64],
    copies: NDArray[np.float32],
    sets: NDArray[np.int8],
    weight: Floats,
    by_dosage: Floats,
    frequencies: Floats,
    population: NDArray[np.int64],
    listed: bool,
) -> NDArray[np.bool_]:
    """Add rows to ``totals`` [total, sample], filling NaN copies from ``frequencies`` [population, row], and
    say which rows anyone had a call at. A row that has no frequency and is not ``listed`` in the file is left
    out of everyone's sum alike, and so out of its variance."""
    called = np.zeros(len(rows), np.bool_)
    for number, row in enumerate(rows):
        none, one, two = 0.0, weight[row], 2 * weight[row]
        if len(by_dosage):
            none, one, two = by_dosage[row, 0], by_dosage[row, 1], by_dosage[row, 2]
        for sample in range(copies.shape[1]):
            dose = np.float64(copies[number, sample])
            if dose >= 0:
                totals[SUM, sample] += none + min(dose, 1) * (one - none) + max(dose - 1, 0) * (two - one)
                totals[CALLED, sample] += 1
                called[number] = True
                continue
            p = frequencies[population[sample], row]
            mean, variance = moments(none, one, two, p if p >= 0 else TYPICAL_FREQUENCY, sets[number, sample])
            totals[LOST, sample] += variance
            totals[FILLED, sample] += variance if p >= 0 or listed else 0
            if p >= 0:
                totals[SUM, sample] += mean
            else:
                totals[UNFILLED, sample] += moments(none, one, two, 0.5, sets[number, sample])[0]
                totals[SPAN, sample] += abs(two - none) / 2
    return called


@compiled()
def variances(weight: Floats, by_dosage: Floats, frequency: Floats) -> Floats:
    """Each row's variance in the population, taking rows as independent."""
    found = np.empty(len(weight))
    for row in range(len(weight)):
        none, one, two = 0.0, weight[row], 2 * weight[row]
        if len(by_dosage):
            none, one, two = by_dosage[row, 0], by_dosage[row, 1], by_dosage[row, 2]
        found[row] = moments(none, one, two, frequency[row] if frequency[row] >= 0 else TYPICAL_FREQUENCY, 2)[
            1
        ]
    return found
