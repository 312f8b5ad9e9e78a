"""A polygenic score: what is known about it, and its rows."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from embryogui.case import Build
from embryogui.formats import spelled, word_codes
from embryogui.values import Value

Floats = NDArray[np.float64]
Codes = NDArray[np.uint64]

GENERAL = "Reference population"
# The source of a reference that was not measured. A scoring file keeps it.
APPROXIMATE = "approximate, from the score's allele frequencies"


class Status(IntEnum):
    """What became of a row of a score. Those from MATCHED to REFERENCE were read from the genotypes."""

    ABSENT = 0
    MATCHED = 1
    FLIPPED = 2
    BLOCK = 3
    REFERENCE = 4
    HOMOZYGOUS = 5
    UNCALLED = 6
    FILTERED = 7
    MISMATCH = 8
    AMBIGUOUS = 9
    UNPLACED = 10
    UNSUPPORTED = 11


STATUS_WORDS = {
    Status.MATCHED: "Matched",
    Status.FLIPPED: "Matched on the other strand",
    Status.BLOCK: "Called as reference",
    Status.REFERENCE: "Not listed: taken as reference",
    Status.HOMOZYGOUS: "Reference, but which allele that is is unknown",
    Status.ABSENT: "Not in the file",
    Status.UNCALLED: "In the file, but not called",
    Status.FILTERED: "Failed the file's filters",
    Status.MISMATCH: "The file has other alleles",
    Status.AMBIGUOUS: "Strand or allele ambiguous",
    Status.UNPLACED: "No position or ID in the score",
    Status.UNSUPPORTED: "Not on a chromosome that is scored",
}


class Reference(Value):
    """The score's mean and SD in one population. ``odds_ratio`` is per SD, where it has been measured there.

    With ``slopes`` the mean is mean + Σ slope × principal component, and ``sd`` is what that leaves.
    """

    population: str = Field(min_length=1)
    mean: float = Field(allow_inf_nan=False)
    sd: float = Field(gt=0, allow_inf_nan=False)
    odds_ratio: float | None = Field(default=None, gt=0, le=20)
    source: str = ""
    slopes: tuple[float, ...] = ()

    @property
    def approximate(self) -> bool:
        return self.source == APPROXIMATE


class ScoreInfo(Value):
    """``build`` is that of the positions. The first of the ``references`` serves where no ancestry is stated.

    ``hazard_ratios`` are per SD, in carriers of a variant in each gene.
    """

    id: str = Field(min_length=1)
    trait: str = ""
    build: Build | None = None
    variants: int = 0
    citation: str = ""
    references: tuple[Reference, ...] = ()
    hazard_ratios: dict[str, float] = Field(default_factory=dict)
    notes: tuple[str, ...] = ()

    @property
    def label(self) -> str:
        return f"{self.trait} ({self.id})" if self.trait else self.id


@dataclass(frozen=True)
class Score:
    """One entry for each row. ``locus`` is as ``genotypes.loci``: 0 for no position, -1 for another contig.

    ``name``, ``effect`` and ``other`` are ``word_code``s. ``weight`` is per copy of the effect allele, and
    ``frequency`` that allele's, NaN where unknown; ``frequencies`` has it by population. ``by_dosage``
    [row, copies] replaces the weights of a score that is not additive. ``reference`` is the genome's own
    allele, where the file states it.
    """

    info: ScoreInfo
    locus: NDArray[np.int64]
    name: Codes
    effect: Codes
    other: Codes
    weight: Floats
    frequency: Floats
    by_dosage: Floats | None = None
    reference: Codes | None = None
    frequencies: Mapping[str, Floats] = field(default_factory=dict)
    words: Mapping[int, str] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        info: ScoreInfo,
        *,
        chrom: Any,
        position: Any,
        effect: Iterable[str],
        other: Iterable[str],
        weight: Any,
        frequency: Any = None,
        names: Iterable[str] | None = None,
    ) -> Score:
        """An additive score from plain columns. ``chrom`` holds numbers, 1 to 24."""
        words: dict[int, str] = {}
        count = len(weight)
        return cls(
            info.replace(variants=count),
            (np.asarray(chrom, np.int64) << 32) + np.asarray(position, np.int64),
            np.zeros(count, np.uint64) if names is None else word_codes(names, words),
            word_codes(effect, words),
            word_codes(other, words),
            np.asarray(weight, float),
            np.full(count, np.nan) if frequency is None else np.asarray(frequency, float),
            words=words,
        )

    def __len__(self) -> int:
        return len(self.weight)

    def with_info(self, **changes: Any) -> Score:
        return replace(self, info=self.info.replace(**changes))

    def spelled(self, codes: Codes) -> list[str]:
        distinct, which = np.unique(codes, return_inverse=True)
        return list(np.array([spelled(code, self.words) for code in distinct.tolist()], object)[which])

    def values(self, rows: Any = slice(None)) -> Floats:
        """[row, copies]: what 0, 1 and 2 copies of the effect allele add."""
        return self.weight[rows, None] * np.arange(3) if self.by_dosage is None else self.by_dosage[rows]
