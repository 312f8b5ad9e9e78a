"""Compiled steps for reading text in bulk. Each takes the text as bytes and a place in it."""

from __future__ import annotations

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from embryogui.compiled import compiled
from embryogui.formats.words import HASH_FACTOR, HASHED

Bytes = NDArray[np.uint8]
TAB, NEWLINE, RETURN, COLON, COMMA, DOT, ZERO = b"\t\n\r:,.0"
_NA = int.from_bytes(b"NA", "little")
_WIDTH = 32
# For a small function that allocates nothing: it is compiled into its caller, and counts no references.
helper = compiled(forceinline=True, _nrt=False)


@intrinsic  # type: ignore[untyped-decorator]
def _first_of_32(typing: Any, text: Any, at: Any, letter: Any) -> Any:
    """The letter's offset in the next 32 bytes, or 32: one vector comparison, on any processor."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(ir.IntType(8), _WIDTH)
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        loaded = builder.load(
            builder.bitcast(builder.gep(data, [arguments[1]]), vector.as_pointer()), align=1
        )
        wanted = ir.Constant(vector, None)
        for lane in range(_WIDTH):
            wanted = builder.insert_element(wanted, arguments[2], ir.IntType(32)(lane))
        hits = builder.bitcast(builder.icmp_unsigned("==", loaded, wanted), ir.IntType(_WIDTH))
        return builder.zext(builder.cttz(hits, ir.IntType(1)(0)), ir.IntType(64))

    return types.int64(text, types.int64, types.uint8), build


@helper
def letter_at(text: Bytes, at: int) -> int:
    """An unsigned index spares numba its test for a negative one."""
    return np.int64(text[np.uint64(at)])  # type: ignore[return-value]


@helper
def find_either(text: Bytes, letter: int, other: int, at: int, stop: int) -> int:
    """The first place of one of two letters before ``stop``, or else ``stop``."""
    while at < stop and at + _WIDTH <= len(text):
        offset: int = min(_first_of_32(text, at, letter), _first_of_32(text, at, other))
        if offset < _WIDTH:
            return min(at + offset, stop)
        at += _WIDTH
    while at < stop and letter_at(text, at) != letter and letter_at(text, at) != other:
        at += 1
    return min(at, stop)


@helper
def find(text: Bytes, letter: int, at: int, stop: int) -> int:
    return find_either(text, letter, letter, at, stop)


@helper
def whole_at(text: Bytes, at: int) -> tuple[int, int]:
    """A whole number (-1 if there is none, and at most 2³¹) and where it ends."""
    number, start = 0, at
    while ZERO <= letter_at(text, at) <= ZERO + 9:
        number = min(number * 10 + letter_at(text, at) - ZERO, 1 << 31)
        at += 1
    return (number if at > start else -1), at


@helper
def number_at(text: Bytes, at: int) -> tuple[float, int]:
    """A decimal number (NaN if there is none) and where it ends."""
    sign, value, scale, digits = 1.0, 0.0, 1.0, 0
    if text[at] == 45:
        sign, at = -1.0, at + 1
    while ZERO <= text[at] <= ZERO + 9:
        value, digits, at = value * 10 + (text[at] - ZERO), digits + 1, at + 1
    if text[at] == DOT:
        at += 1
        while ZERO <= text[at] <= ZERO + 9:
            value, scale, digits, at = value * 10 + (text[at] - ZERO), scale * 10, digits + 1, at + 1
    if digits and text[at] | 32 == 101:
        step, power = 10.0 if text[at + 1] == 45 else 0.1, 0
        at += 1 if ZERO <= text[at + 1] <= ZERO + 9 else 2
        while ZERO <= text[at] <= ZERO + 9:
            power, at = min(power * 10 + text[at] - ZERO, 300), at + 1
        scale *= step**power
    return (sign * value / scale if digits else np.nan), at


@helper
def code_of(text: Bytes, start: int, end: int) -> np.uint64:
    """``words.word_code`` of this stretch of text."""
    code = np.uint64(0)
    if end - start <= 8:
        for at in range(end - 1, start - 1, -1):
            letter = text[np.uint64(at)]
            code = code << np.uint64(8) | np.uint64(letter - 32 * (97 <= letter <= 122))
        return np.uint64(0) if code == 46 or code == _NA else code
    if text[start] | 32 == 114 and text[start + 1] | 32 == 115 and end - start < 15:
        at = start + 2
        while at < end and 48 <= text[np.uint64(at)] <= 57:
            code, at = code * np.uint64(10) + np.uint64(text[np.uint64(at)] - 48), at + 1
        if at == end:
            return code << np.uint64(8)
        code = np.uint64(0)
    for at in range(start, end):
        letter = text[np.uint64(at)]
        code = (code ^ np.uint64(letter - 32 * (97 <= letter <= 122))) * np.uint64(HASH_FACTOR)
    return code | np.uint64(HASHED)


@helper
def chromosome_at(text: Bytes, at: int, end: int) -> int:
    """``genome.chromosome_number`` of this stretch of text."""
    if end - at > 3 and text[at] | 32 == 99 and text[at + 1] | 32 == 104 and text[at + 2] | 32 == 114:
        at += 3  # "chr"
    elif end - at >= 9 and text[at] | 32 == 110 and text[at + 1] | 32 == 99 and text[at + 2] == 95:
        at += 3  # "NC_", whose version follows a dot
        end = find(text, DOT, at, end)
    if end - at == 1 and 120 <= text[at] | 32 <= 121:
        return 23 if text[at] | 32 == 120 else 24
    number, stop = whole_at(text, at)
    return number if stop == end and 0 < number <= 24 else 0
