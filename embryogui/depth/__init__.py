"""From read depth to corrected copy number."""

from embryogui.depth.bins import Bins, Floats, find_holes, is_targeted, usable_bins
from embryogui.depth.counts import Counts, GcSource
from embryogui.depth.fitting import Fit, fit_run
from embryogui.depth.noise import spread
from embryogui.depth.parameters import SPIKE_RATIO, WHOLE_COPY
from embryogui.depth.segments import Piece
from embryogui.depth.simulation import Biopsy, Change, simulate_run
from embryogui.genome.bins import even_bins

__all__ = [
    "SPIKE_RATIO",
    "WHOLE_COPY",
    "Bins",
    "Biopsy",
    "Change",
    "Counts",
    "Fit",
    "Floats",
    "GcSource",
    "Piece",
    "even_bins",
    "find_holes",
    "fit_run",
    "is_targeted",
    "simulate_run",
    "spread",
    "usable_bins",
]
