"""Compiled loops that take the dosages of wanted records from a scanned block of a VCF.

They read GT, DS and the depth alone, which is several times quicker than ``Records.calls``.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from embryogui.compiled import compiled
from embryogui.formats.vcf.scan import (
    ALT,
    END,
    FILTER,
    FORMAT,
    ID,
    INFO,
    QUAL,
    REF,
    SAMPLES,
    Bytes,
    Ints,
    block_ends,
    number_at,
)
from embryogui_plugins.prs.scores.score import Codes, word_code
from embryogui_plugins.prs.scores.text_kernels import code_of

FILTER_BITS = 1 << 28
_TAB, _COLON, _COMMA, _DOT, _SLASH, _BAR, _ZERO = b"\t:,./|0"
_GT, _GQ, _DS, _DP, _AD, _MIN_DP, _PASS, _REF_CALL = map(
    word_code, ("GT", "GQ", "DS", "DP", "AD", "MIN_DP", "PASS", "RefCall")
)
_X = 23
_u = np.uint64  # An unsigned index spares numba its test for a negative one.


@compiled(inline="always")
def _bit(key: np.uint64) -> np.uint64:
    """Neighbouring loci get neighbouring bits, so a sorted file walks through the filter in order."""
    return (key + (key >> _u(28)) * _u(1_000_003)) & _u(FILTER_BITS - 1)


@compiled(inline="always")
def _has(bits: Bytes, key: np.uint64) -> bool:
    return bool(bits[_bit(key) >> _u(3)] >> (_bit(key) & _u(7)) & _u(1))


@compiled()
def mark(bits: Bytes, keys: Codes) -> None:
    for key in keys:
        bits[_bit(key) >> _u(3)] |= _u(1) << (_bit(key) & _u(7))


@compiled()
def may_be_wanted(bits: Bytes, keys: Codes) -> NDArray[np.bool_]:
    return np.array([_has(bits, key) for key in keys])


@compiled(inline="always")
def _no_allele(text: Bytes, at: int) -> bool:
    """ALT is ".", <NON_REF> or <*>."""
    return bool(text[at] == _DOT or (text[at] == 60 and (text[at + 1] == 78 or text[at + 1] == 42)))


@compiled()
def vcf_sites(
    text: Bytes,
    chrom: NDArray[np.int8],
    position: Ints,
    starts: Ints,
    bits: Bytes,
    by_name: bool,
    slots: NDArray[np.int64],
    depth: NDArray[np.float64],
) -> tuple[int, Any]:
    """The first record with the wrong number of samples, or -1, and the arrays of ``Sites``."""
    alleles = np.zeros(len(chrom), np.int32)
    for row in range(len(chrom)):
        at = starts[row, ALT]
        wanted = _has(bits, _u(np.int64(chrom[row]) << 32 | position[row]))
        wanted = wanted or (_no_allele(text, at) and starts[row, FORMAT] - starts[row, INFO] > 5)
        wanted = wanted or (by_name and _has(bits, code_of(text, starts[row, ID], starts[row, REF] - 1)))
        # Some more of X, to tell who has only one.
        if chrom[row] and (wanted or (chrom[row] == _X and (row % 16 == 0 or row < 500))):
            alleles[row] = 1
            for index in range(at, starts[row, QUAL]):
                alleles[row] += text[index] == _COMMA and not _no_allele(text, index + 1)
    count, samples = alleles.sum(), depth.shape[1]
    locus, end, failed = np.empty(count, np.int64), np.empty(count, np.int64), np.empty(count, np.bool_)
    name, ref, alt = np.empty(count, _u), np.empty(count, _u), np.empty(count, _u)
    dose, ploidy = np.empty((count, samples), np.float32), np.empty((count, samples), np.int8)
    found, entry = (locus, end, name, ref, alt, failed, dose, ploidy), 0
    tabs = np.empty(len(slots) + 1, np.uint64)
    for row in range(len(chrom)):
        if not alleles[row]:
            continue
        at, first = starts[row, ALT], starts[row, REF]
        assessment = np.int64(code_of(text, starts[row, FILTER], starts[row, INFO] - 1))
        for allele in range(1, alleles[row] + 1):
            locus[entry] = end[entry] = np.int64(chrom[row]) << 32 | position[row]
            name[entry] = code_of(text, starts[row, ID], first - 1)
            failed[entry] = assessment not in (0, _PASS, _REF_CALL)
            stop, ref_stop = at, starts[row, ALT] - 1
            while text[stop] != _TAB and text[stop] != _COMMA:
                stop += 1
            following = stop + 1
            # Beside a longer allele, this one is padded with bases that a score does not write.
            while stop - at > 1 and ref_stop - first > 1 and text[stop - 1] == text[ref_stop - 1]:
                stop, ref_stop = stop - 1, ref_stop - 1
            ref[entry], alt[entry] = code_of(text, first, ref_stop), code_of(text, at, stop)
            if _no_allele(text, at):
                alt[entry] = 0
                end[entry] += max(block_ends(text, starts[row : row + 1])[0] - position[row], 0)
            sampled = entry < 64 or entry % 64 == 0
            done = not sampled and _plain_calls(text, starts, row, allele, slots, dose, ploidy, entry, tabs)
            if not done and not _doses(text, starts, row, allele, slots, dose, ploidy, entry, depth, sampled):
                return row, found
            at, entry = following, entry + 1
    return -1, found


@compiled(inline="always")
def _plain_calls(
    text: Bytes,
    starts: Ints,
    row: int,
    allele: int,
    slots: NDArray[np.int64],
    dose: NDArray[np.float32],
    ploidy: NDArray[np.int8],
    entry: int,
    tabs: Codes,
) -> bool:
    """``_doses`` for the usual record, with no branch that depends on a sample: diploid calls such as 0/1,
    no DS, and no field that is 0 or 0,0, as a depth might be. False for any other record."""
    first, start, stop = _u(starts[row, FORMAT]), _u(starts[row, SAMPLES]), _u(starts[row, END] - 1)
    one, two, odd = _u(1), _u(2), text[first] != 71 or text[first + _u(1)] != 84  # GT
    for at in range(first, start - one):
        odd |= (text[at] == 68) & (text[at + one] == 83)  # DS
    count, most = _u(0), _u(len(slots))
    for at in range(start - one, stop):
        tabs[min(count, most)] = at + one
        count += _u(text[at] == _TAB)
    for at in range(start, stop - one):
        zero = (text[at] == _COLON) & (text[at + one] == _ZERO)
        after = text[at + two]
        odd |= zero & ((after == _COLON) | (after <= 13))
    for at in range(start, stop - _u(3)):
        zeros = (text[at + one] == _ZERO) & (text[at + two] == _COMMA) & (text[at + _u(3)] == _ZERO)
        odd |= zeros & (text[at] == _COLON)
    if odd or count != most or tabs[most - one] + two >= stop:
        return False
    for number, slot in enumerate(slots):
        at = tabs[number]
        a, between, b, after = text[at], text[at + one], text[at + two], text[at + _u(3)]
        odd |= (a < _ZERO) | (b < _ZERO) | ((between != _SLASH) & (between != _BAR))
        odd |= (after != _COLON) & (after > 13)
        if slot >= 0:
            dose[entry, slot] = np.int64(a == _ZERO + allele) + np.int64(b == _ZERO + allele)
            ploidy[entry, slot] = 2
    return not odd


@compiled(inline="always")
def _doses(
    text: Bytes,
    starts: Ints,
    row: int,
    allele: int,
    slots: NDArray[np.int64],
    dose: NDArray[np.float32],
    ploidy: NDArray[np.int8],
    entry: int,
    depth: NDArray[np.float64],
    sampled: bool,
) -> bool:
    """DS where it is given, else GT. A reference call with no reads is no call, and nor is a block
    of quality 0."""
    gq, block = -1, _no_allele(text, starts[row, ALT])
    gt, ds, reads, field, first = -1, -1, -1, 0, starts[row, FORMAT]
    for at in range(first, starts[row, SAMPLES]):
        if text[at] == _COLON or text[at] == _TAB:
            key = np.int64(code_of(text, first, at))
            gt, ds = field if key == _GT else gt, field if key == _DS else ds
            gq = field if key == _GQ and block else gq
            reads = field if key in (_DP, _MIN_DP) or (key == _AD and reads < 0) else reads
            field, first = field + 1, at + 1
    at, stop = starts[row, SAMPLES], starts[row, END] - 1
    for slot in slots:
        if at > stop:
            return False
        copies, sets, given, seen, field, last = np.nan, 2, np.nan, np.nan, 0, max(gt, ds, reads, gq)
        while slot >= 0:
            if field == gt:
                copies, sets, plain = 0.0, 0, True
                while True:
                    number = -1
                    while _ZERO <= text[_u(at)] <= _ZERO + 9:
                        number, at = max(number, 0) * 10 + text[_u(at)] - _ZERO, at + 1
                    at += text[_u(at)] == _DOT
                    copies += np.nan if number < 0 else np.float64(number == allele)
                    sets, plain = sets + 1, plain and number == 0
                    if text[_u(at)] != _SLASH and text[_u(at)] != _BAR:
                        break
                    at += 1
                copies, sets = copies if sets <= 2 else np.nan, 1 if sets == 1 and copies >= 0 else 2
                if not plain and not sampled:
                    last = ds
            elif field == gq and text[at] == _ZERO and text[at + 1] != _DOT:
                copies = np.nan
            elif field == ds:
                for item in range(allele):
                    given, at = number_at(text, at)
                    if text[at] != _COMMA:
                        given = given if item == allele - 1 else np.nan
                        break
                    at += 1
            elif field == reads and _ZERO <= text[_u(at)] <= _ZERO + 9:
                total = number = 0
                while _ZERO <= text[_u(at)] <= _ZERO + 9 or text[_u(at)] == _COMMA:
                    if text[_u(at)] == _COMMA:
                        total, number = total + number, 0
                    else:
                        number = number * 10 + text[_u(at)] - _ZERO
                    at += 1
                seen = total + number
            if field >= last:
                break
            while text[_u(at)] != _COLON and text[_u(at)] > 13:
                at += 1
            if text[_u(at)] != _COLON:
                break
            at, field = at + 1, field + 1
        while text[_u(at)] > 13:
            at += 1
        at += 1
        if slot >= 0:
            if sampled and seen > 0:
                depth[0, slot] += seen
                depth[1, slot] += 1
            if 0 <= given <= 2.001:
                copies, sets = given, 2 if given > 1.001 else sets
            elif seen == 0 and copies == 0:
                copies = np.nan
            dose[entry, slot], ploidy[entry, slot] = copies, sets
    return bool(at > stop)
