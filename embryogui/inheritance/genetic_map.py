"""Where sites lie on each parent's genetic map."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from embryogui.case.conditions import CHROMOSOMES, PARENTS
from embryogui.case.samples import Build
from embryogui.genome.builds import is_pseudoautosomal
from embryogui.genome.maps import centimorgans, parents_centimorgans
from embryogui.inheritance import parameters
from embryogui.inheritance.chains import Positions


def map_positions(locus: NDArray[np.int64], build: Build) -> Positions:
    chrom, position = locus >> 32, locus & 0xFFFFFFFF
    maps = {parent: np.zeros(len(locus)) for parent in PARENTS}
    for number in np.unique(chrom):
        name, at = CHROMOSOMES[number - 1], position[chrom == number]
        for parent, morgans in maps.items():
            if is_pseudoautosomal(name, int(at[0]), build):
                cm = parameters.PSEUDOAUTOSOMAL_RATE * centimorgans(name, at, build)
            else:
                cm = parents_centimorgans(parent, name, at, build)
            morgans[chrom == number] = (cm + at * parameters.BACKGROUND_CM_PER_MB / 1e6) / 100 + 100 * number
    return Positions(locus, maps)
