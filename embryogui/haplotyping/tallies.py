"""Counts of key SNPs, as a report shows them."""

from __future__ import annotations

from embryogui.report.blocks import Cell, Tone

# SNPs for the haplotype in question, and for the parent's other one.
Tally = tuple[int, int]
# Times as many SNPs that one side needs for its colour.
_CLEAR_LEAD = 4


def tally_cell(tally: Tally, tones: tuple[Tone, Tone]) -> Cell:
    """``tones`` are those of the two haplotypes."""
    own, other = tally
    tone: Tone = "plain"
    if own > _CLEAR_LEAD * other:
        tone = tones[0]
    elif other > _CLEAR_LEAD * own:
        tone = tones[1]
    return Cell(text=f"{own} : {other}", tone=tone)
