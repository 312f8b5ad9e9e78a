"""Which of a row's alleles the reference genome has."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from embryogui.case import CHROMOSOMES, Build
from embryogui.formats import open_fasta
from embryogui_plugins.prs.scores.score import Score
from embryogui_plugins.prs.scoring.matching import EFFECT_IS_REFERENCE, OTHER_IS_REFERENCE


def reference_sides(path: Path, score: Score, rows: NDArray[Any], build: Build | None) -> NDArray[Any]:
    """Indels stay unknown, since in a repeat both of their alleles fit the genome."""
    fasta = open_fasta(path, build)
    locus = score.locus[rows]
    bases = np.full(len(rows), ord("N"), np.uint64)
    for number, chrom in enumerate(CHROMOSOMES, 1):
        mine = locus >> 32 == number
        bases[mine] = fasta.bases(chrom, locus[mine] & 0xFFFFFFFF)
    effect, other = score.effect[rows], score.other[rows]
    sides = np.where(
        bases == effect, EFFECT_IS_REFERENCE, OTHER_IS_REFERENCE * ((bases == other) | (other == 0))
    )
    return np.asarray(sides * (np.maximum(effect, other) < 256) * (bases != ord("N")))
