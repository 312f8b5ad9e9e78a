"""Alleles and IDs as numbers, so that millions of them can be compared in arrays."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

Codes = NDArray[np.uint64]
# A word of up to eight letters is its own bytes; a longer one is a hash with this bit set.
HASHED, HASH_FACTOR = 1 << 63, 1099511628211


def word_code(word: str) -> int:
    """An allele or an ID as one number, whatever its case; 0 for none."""
    letters = word.upper().encode("ascii", "replace")
    if letters in (b".", b"NA"):
        return 0
    if len(letters) <= 8:
        return int.from_bytes(letters, "little")
    if letters[:2] == b"RS" and letters[2:].isdigit() and len(letters) < 15:
        return int(letters[2:]) << 8
    code = 0
    for letter in letters:
        code = (code ^ letter) * HASH_FACTOR % (1 << 64)
    return code | HASHED


def word_codes(texts: Iterable[str], words: dict[int, str] | None = None) -> Codes:
    """``words`` gains the spelling of each word that its code does not hold."""
    texts = list(texts)
    known = {text: word_code(text) for text in set(texts)}
    if words is not None:
        words.update((code, text) for text, code in known.items() if code >= HASHED)
    return np.fromiter(map(known.__getitem__, texts), np.uint64, len(texts))


def is_rsid(word: str) -> bool:
    """Whether the word is an ID that its code alone gives back."""
    return word.startswith("rs") and word[2:].isdigit() and len(word) < 15


def spelled(code: int, words: Mapping[int, str]) -> str:
    """The word that has this code; empty for a long one that ``words`` lacks."""
    if code >= HASHED or code in words:
        return words.get(code, "")
    if code and not code & 0xFF:
        return f"rs{code >> 8}"
    word = code.to_bytes(8, "little").rstrip(b"\0").decode("ascii", "replace")
    return word.lower() if word[:2] == "RS" else word
