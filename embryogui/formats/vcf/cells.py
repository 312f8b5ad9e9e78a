"""The one parser of a VCF's sample columns: compiled steps that each read one thing from a sample's cell.

``cell`` is where the cell starts in ``text``. ``layout`` has, for each meaning of ``fields``, its place in the
record's FORMAT, or -1. ``allele`` is 1 for the first ALT, and ``alleles`` counts REF and all ALTs. What a cell
does not give is NaN. A list of the wrong length is not read, as its values may be those of other alleles.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from embryogui.compiled import compiled
from embryogui.formats.letters import (
    COLON,
    COMMA,
    DOT,
    NEWLINE,
    RETURN,
    TAB,
    ZERO,
    Bytes,
    code_of,
    find,
    find_either,
    helper,
    letter_at,
    number_at,
    whole_at,
)
from embryogui.formats.vcf import fields
from embryogui.formats.words import Codes

Layout = NDArray[np.int64]
_SLASH, _BAR, _DASH = b"/|-"
_PASS = tuple(b"PASS")
# Too large to be compiled into every caller.
_step = compiled(_nrt=False)


@_step
def read_layout(text: Bytes, at: int, stop: int, keys: Codes, layout: Layout) -> None:
    for meaning in range(len(layout)):
        layout[meaning] = -1
    place = 0
    while at < stop:
        end = find(text, COLON, at, stop)
        key = code_of(text, at, end)
        for meaning in range(len(keys)):
            if keys[meaning] == key:
                layout[meaning] = place
        at = end + 1
        place += 1


@helper
def _field_end(text: Bytes, at: int) -> int:
    while letter_at(text, at) != COLON and letter_at(text, at) > RETURN:
        at += 1
    return at


@helper
def field(text: Bytes, cell: int, place: int) -> int:
    """Where that field starts, or -1: a cell may leave out its last ones."""
    if place <= 0:
        return cell if place == 0 else -1
    end = find_either(text, TAB, NEWLINE, cell, len(text))
    for _ in range(place):
        cell = find(text, COLON, cell, end) + 1
    return cell if cell <= end else -1


@_step
def _item(text: Bytes, at: int, index: int) -> float:
    if at < 0 or index < 0:
        return np.nan
    end = _field_end(text, at)
    for _ in range(index):
        at = find(text, COMMA, at, end) + 1
    return number_at(text, at)[0] if at < end else np.nan


@_step
def _length(text: Bytes, at: int) -> int:
    if at < 0:
        return 0
    count = 1
    for place in range(at, _field_end(text, at)):
        count += letter_at(text, place) == COMMA
    return count


@_step
def _total(text: Bytes, at: int) -> float:
    if at < 0:
        return np.nan
    total, at = number_at(text, at)
    while text[at] == COMMA:
        value, at = number_at(text, at + 1)
        total += value
    return total


@helper
def genotype(text: Bytes, cell: int, layout: Layout) -> tuple[int, int, int, bool]:
    """Its two alleles (-1 if uncalled or absent), its ploidy and whether it is phased. Polyploids are uncalled."""
    at = field(text, cell, layout[fields.GT])
    if at < 0:
        return -1, -1, 2, False
    first, between = letter_at(text, at), letter_at(text, min(at + 1, len(text) - 1))
    if between in (_SLASH, _BAR) and at + 3 < len(text):
        second, after = letter_at(text, at + 2), letter_at(text, at + 3)
        # The usual call, with no branch that depends on its alleles.
        if (
            (ZERO <= first <= ZERO + 9)
            & (ZERO <= second <= ZERO + 9)
            & ((after == COLON) | (after <= RETURN))
        ):
            return first - ZERO, second - ZERO, 2, between == _BAR
    # Since VCF 4.4 the first allele may have a mark of its own.
    leading = first
    first, at = whole_at(text, at + (leading in (_SLASH, _BAR)))
    at += letter_at(text, at) == DOT
    between = letter_at(text, at)
    if between not in (_SLASH, _BAR):
        return first, -1, 1 if first >= 0 else 2, False
    second, at = whole_at(text, at + 1)
    at += letter_at(text, at) == DOT
    if letter_at(text, at) in (_SLASH, _BAR):
        return -1, -1, 2, False
    return first, second, 2, between == _BAR


@_step
def _local(text: Bytes, cell: int, layout: Layout, allele: int) -> tuple[int, int]:
    """The allele's number among the sample's local alleles (0 if it is not one), and their count with REF."""
    at, number, count = field(text, cell, layout[fields.LAA]), 0, 1
    while at >= 0:
        listed, at = whole_at(text, at)
        if listed > 0:
            number = count if listed == allele else number
            count += 1
        at = at + 1 if text[at] == COMMA else -1
    return number, count


@_step
def reads(text: Bytes, cell: int, layout: Layout, allele: int, alleles: int) -> tuple[float, float]:
    """Reads of REF and of the allele. An allele that the record lacks has none."""
    ref, alt = _counts(text, cell, layout, allele, alleles)
    if allele >= alleles and ref >= 0:
        alt = 0.0
    return ref, alt


@_step
def _counts(text: Bytes, cell: int, layout: Layout, allele: int, alleles: int) -> tuple[float, float]:
    depths, of_ref = field(text, cell, layout[fields.AD]), field(text, cell, layout[fields.RD])
    # Ion Torrent's counts after its correction of flows: the raw ones show false indels in every run of one base.
    corrected = field(text, cell, layout[fields.FAO])
    if _length(text, corrected) == alleles - 1 and _item(text, corrected, 0) >= 0:
        ref = _item(text, field(text, cell, layout[fields.FRO]), 0)
        return ref, _item(text, corrected, allele - 1)
    if of_ref >= 0 and alleles <= 2:
        # VarDict's RD is forward and reverse reads.
        own = field(text, cell, max(layout[fields.VD], layout[fields.ALT_STRANDS]))
        if own >= 0:
            return _total(text, of_ref), _total(text, own)
    # VarScan's AD leaves REF to RD.
    if of_ref >= 0 and _length(text, depths) == max(alleles - 1, 1):
        return _total(text, of_ref), _item(text, depths, allele - 1)
    if _length(text, depths) == alleles:
        return _item(text, depths, 0), _item(text, depths, allele)
    if layout[fields.ALT_ONLY] >= 0 and _length(text, depths) == alleles - 1:
        rest = _item(text, field(text, cell, layout[fields.DP]), 0) - _total(text, depths)
        return rest, _item(text, depths, allele - 1)
    local = field(text, cell, layout[fields.LAD])
    if local >= 0:
        number, count = _local(text, cell, layout, allele)
        if _length(text, local) == count:
            alt = _item(text, local, number) if number else 0.0
            return _item(text, local, 0), alt
    observed = field(text, cell, layout[fields.AO])
    if _length(text, observed) == max(alleles - 1, 1):
        ref = _item(text, field(text, cell, layout[fields.RO]), 0)
        return ref, _item(text, observed, allele - 1)
    return np.nan, np.nan


@helper
def stated_depth(text: Bytes, cell: int, layout: Layout) -> int:
    """-1 where there is none. A block of reference calls is as good as its thinnest base."""
    for place in (layout[fields.MIN_DP], layout[fields.DP]):
        at = field(text, cell, place)
        if at >= 0 and ZERO <= text[at] <= ZERO + 9:
            return whole_at(text, at)[0]
    return -1


@helper
def depth(text: Bytes, cell: int, layout: Layout) -> float:
    stated = stated_depth(text, cell, layout)
    if stated >= 0:
        return float(stated)
    counted = _total(text, field(text, cell, max(layout[fields.AD], layout[fields.LAD])))
    if layout[fields.RD] >= 0 and layout[fields.VD] < 0:
        counted += _total(text, field(text, cell, layout[fields.RD]))
    return counted


@_step
def likelihoods(
    text: Bytes, cell: int, layout: Layout, allele: int, alleles: int
) -> tuple[float, float, float]:
    """PL, LPL or GL, as PL for 0, 1 and 2 copies of the allele beside REF."""
    at, scale = field(text, cell, layout[fields.PL]), 1.0
    if at < 0 and layout[fields.LPL] >= 0:
        at = field(text, cell, layout[fields.LPL])
        allele, alleles = _local(text, cell, layout, allele)
    if at < 0:
        at, scale = field(text, cell, layout[fields.GL]), -10.0
    if not 0 < allele < alleles or _length(text, at) != alleles * (alleles + 1) // 2:
        return np.nan, np.nan, np.nan
    one = allele * (allele + 1) // 2
    return scale * _item(text, at, 0), scale * _item(text, at, one), scale * _item(text, at, one + allele)


@helper
def unsupported(text: Bytes, cell: int, layout: Layout, allele: int, alleles: int) -> bool:
    """Whether a call's quality is 0, and its likelihoods do not favour REF alone over a heterozygote.

    GATK writes that, over many reads of REF, where it could not assemble the region.
    """
    at = field(text, cell, layout[fields.GQ])
    if at < 0 or letter_at(text, at) != ZERO or number_at(text, at)[0] > 0:
        return False
    none, one, _ = likelihoods(text, cell, layout, allele, alleles)
    return not one > none


@_step
def dosage(text: Bytes, cell: int, layout: Layout, allele: int, alleles: int) -> tuple[float, int]:
    """Expected copies of the allele from DS, HDS or GP, and the ploidy where they tell it, else 0."""
    at = field(text, cell, layout[fields.DS])
    copies = _item(text, at, allele - 1)
    if 0 <= copies <= 2.001 and _length(text, at) == alleles - 1:
        ploidy = 2 if copies > 1.001 else 0
        return copies, ploidy
    at = field(text, cell, layout[fields.HDS])
    copies = _total(text, at)
    if 0 <= copies <= 2.001 and alleles == 2 and _length(text, at) <= 2:
        return copies, _length(text, at)
    at = field(text, cell, layout[fields.GP])
    total, count = _total(text, at), _length(text, at)
    if not (0.97 <= total <= 1.03 and allele < alleles):
        return np.nan, 0
    if count == alleles:
        return _item(text, at, allele) / total, 1
    if count != alleles * (alleles + 1) // 2:
        return np.nan, 0
    copies = _item(text, at, allele * (allele + 1) // 2 + allele)
    for other in range(alleles):
        low, high = min(allele, other), max(allele, other)
        copies += _item(text, at, high * (high + 1) // 2 + low)
    return copies / total, 2


@_step
def phase_set(text: Bytes, cell: int, layout: Layout) -> tuple[int, int]:
    """The block's number, or 0; and from HP the haplotype (1 or 2) of GT's first allele, or 0."""
    at = field(text, cell, layout[fields.HP])
    if at >= 0:
        block, at = whole_at(text, at)
        haplotype = whole_at(text, at + 1)[0] if text[at] == _DASH else 0
        if block >= 0 and 1 <= haplotype <= 2:
            return block, haplotype
    for place in (layout[fields.PS], layout[fields.PSL], layout[fields.PID]):
        at = field(text, cell, place)
        if at < 0 or text[at] == DOT:
            continue
        end = find(text, COMMA, at, _field_end(text, at))
        block, stop = whole_at(text, at)
        if stop == end and block >= 0:
            return block, 0
        # A block with a name for its number.
        return int(np.int64(code_of(text, at, end) % np.uint64(2**31 - 1))) + 1, 0
    return 0, 0


@_step
def physical_phase(text: Bytes, cell: int, layout: Layout) -> int:
    """From GATK's PGT, the haplotype (1 or 2) that has a heterozygote's ALT, or 0."""
    at = field(text, cell, layout[fields.PGT])
    if at < 0 or _field_end(text, at) != at + 3 or letter_at(text, at + 1) != _BAR:
        return 0
    first, second = whole_at(text, at)[0], whole_at(text, at + 2)[0]
    if min(first, second) != 0 or max(first, second) != 1:
        return 0
    return 1 if first == 1 else 2


@_step
def failed(text: Bytes, cell: int, layout: Layout) -> bool:
    """Whether FT names a filter that this sample's call failed."""
    at = field(text, cell, layout[fields.FT])
    if at < 0:
        return False
    length = _field_end(text, at) - at
    if length != len(_PASS):
        return length > 1 or (length == 1 and letter_at(text, at) != DOT)
    differs = False
    for place in range(length):
        differs |= letter_at(text, at + place) != _PASS[place]
    return differs


@helper
def may_hold_zero(text: Bytes, start: int, stop: int) -> bool:
    """False only where no field of these cells is 0 or starts 0,0: one quick pass spares each cell's tests."""
    found = False
    for at in range(start, stop - 3):
        zero = (letter_at(text, at) == COLON) & (letter_at(text, at + 1) == ZERO)
        after = letter_at(text, at + 2)
        found |= zero & ((after != COMMA) | (letter_at(text, at + 3) == ZERO))
    for at in range(max(start, stop - 3), stop):
        found |= (letter_at(text, at) == COLON) & (letter_at(text, at + 1) == ZERO)
    return found or letter_at(text, start + 1) in (COLON, COMMA)
