"""Which of a row's alleles the reference genome has, from an indexed FASTA file."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from embryogui.case import Build
from embryogui.errors import InputError
from embryogui.genome import agreed_build, build_from_lengths, chromosome_number
from embryogui_plugins.prs.scores.score import Score
from embryogui_plugins.prs.scoring.matching import EFFECT_IS_REFERENCE, OTHER_IS_REFERENCE


def reference_sides(path: Path, score: Score, rows: NDArray[Any], build: Build | None) -> NDArray[Any]:
    """Indels stay unknown, since in a repeat both of their alleles fit the genome."""
    try:
        index = [line.split("\t") for line in Path(f"{path}.fai").read_text().splitlines()]
        contigs = {cells[0]: [int(cell) for cell in cells[1:5]] for cells in index}
        text = np.memmap(path, np.uint8, "r")
    except (OSError, ValueError):
        text = None
    if text is None or text[0] != ord(">"):
        raise InputError(f"{path.name} must be an uncompressed FASTA file, with its .fai index beside it.")
    if own := build_from_lengths({name: each[0] for name, each in contigs.items()}, path.name):
        agreed_build(build, {path.name: own})
    chrom, offset = score.locus[rows] >> 32, (score.locus[rows] & 0xFFFFFFFF) - 1
    bases = np.full(len(rows), ord("N"), np.uint64)
    for name, (length, start, letters, width) in contigs.items():
        if number := chromosome_number(name):
            mine = (chrom == number) & (offset < length)
            bases[mine] = text[start + offset[mine] // letters * width + offset[mine] % letters] & 0xDF
    effect, other = score.effect[rows], score.other[rows]
    sides = np.where(
        bases == effect, EFFECT_IS_REFERENCE, OTHER_IS_REFERENCE * ((bases == other) | (other == 0))
    )
    return np.asarray(sides * (np.maximum(effect, other) < 256) * (bases != ord("N")))
