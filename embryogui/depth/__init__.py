"""From read depth to corrected copy number."""

from embryogui.depth.bins import Bins, Floats, find_holes, is_targeted, usable_bins
from embryogui.depth.counts import Counts, even_bins
from embryogui.depth.fitting import Fit, fit_run
from embryogui.depth.noise import spread
from embryogui.depth.segments import Piece
from embryogui.depth.simulation import Biopsy, Change, simulate_run

__all__ = [
    "Bins",
    "Biopsy",
    "Change",
    "Counts",
    "Fit",
    "Floats",
    "Piece",
    "even_bins",
    "find_holes",
    "fit_run",
    "is_targeted",
    "simulate_run",
    "spread",
    "usable_bins",
]
