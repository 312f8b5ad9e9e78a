"""Holding many large scores at once: ten of two million rows take over a gigabyte as they are read."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from embryogui.case import Build
from embryogui_plugins.prs.scores.score import Score
from embryogui_plugins.prs.scoring.spellings import ONE_BASE


def lean(score: Score, build: Build | None) -> Score:
    """The score with only what scoring genotypes of that build needs, so not for showing or writing."""
    # IDs match the rows that have no position, and expose a build that nobody stated.
    named = not (build and score.info.build) or (score.locus == 0).any()
    single = max(score.effect.max(), score.other.max()) < ONE_BASE and score.reference is None
    letters = np.uint8 if single else np.uint64
    unknown = np.broadcast_to(np.nan, len(score))
    # Each column is copied, as a large file's columns are parts of one array.
    return replace(
        score,
        locus=score.locus.copy(),
        name=score.name.copy() if named else np.broadcast_to(np.uint64(0), len(score)),
        effect=score.effect.astype(letters),
        other=score.other.astype(letters),
        weight=score.weight.copy(),
        frequency=unknown if np.isnan(score.frequency).all() else score.frequency.copy(),
    )
