"""From read depth to corrected copy number."""

from embryogui.depth.bins import Bins, Floats
from embryogui.depth.copy_number import CopyNumber, Correction, Unfit, copy_numbers, correct_run
from embryogui.depth.counts import Counts, GcSource
from embryogui.depth.files.counts import COUNT_ROLES, may_be_counts, survey_counts
from embryogui.depth.files.runs import Counted, SampleKey, read_runs
from embryogui.depth.fitting import fit_run
from embryogui.depth.mask import find_holes
from embryogui.depth.noise import shift, spread
from embryogui.depth.parameters import FEWEST_MB, WHOLE_COPY
from embryogui.depth.sample import Fit
from embryogui.depth.segments import Piece, piece_of
from embryogui.depth.simulation import Biopsy, Change, simulate_run

__all__ = [
    "COUNT_ROLES",
    "FEWEST_MB",
    "WHOLE_COPY",
    "Bins",
    "Biopsy",
    "Change",
    "CopyNumber",
    "Correction",
    "Counted",
    "Counts",
    "Fit",
    "Floats",
    "GcSource",
    "Piece",
    "SampleKey",
    "Unfit",
    "copy_numbers",
    "correct_run",
    "find_holes",
    "fit_run",
    "may_be_counts",
    "piece_of",
    "read_runs",
    "shift",
    "simulate_run",
    "spread",
    "survey_counts",
]
