"""Segregations, segments and products in words."""

from __future__ import annotations

from embryogui.case import Build
from embryogui.genome import LENGTHS, MB
from embryogui_plugins.rearrangement.method.products import AFTER, BEFORE, Product
from embryogui_plugins.rearrangement.results import Study

SEGREGATIONS: dict[str | None, str] = {
    None: "",
    "alternate": "Alternate",
    "adjacent": "Adjacent",
    "adjacent_1": "Adjacent-1",
    "adjacent_2": "Adjacent-2",
    "3:0": "3:0",
    "3:1": "3:1",
    "4:0": "4:0",
    "non_recombinant": "Not recombinant",
    "recombinant": "Recombinant",
    "other": "No product of this rearrangement",
    "unresolved": "One of several products",
}


def title_of(study: Study) -> str:
    return f"The {study.carrier}'s {study.rearrangement.notation}"


def segment(study: Study, breakpoint_number: int, side: int, build: Build) -> str:
    """From a breakpoint to the end of its chromosome, with its size."""
    point = study.rearrangement.breakpoints[breakpoint_number]
    position = study.breakpoints[breakpoint_number].position
    if side == BEFORE:
        return f"{point.chrom}pter–{point.band} ({position / MB:.1f} Mb)"
    return f"{point.chrom}{point.band}–qter ({(LENGTHS[build][point.chrom] - position) / MB:.1f} Mb)"


def imbalance(study: Study, product: Product, build: Build) -> str:
    """Such as “Gain of 5q33.3–qter (23.1 Mb), loss of 8q24.13–qter (19.3 Mb)”."""
    changes = {}
    for n, copies in enumerate(product.copies):
        chrom = study.rearrangement.breakpoints[n].chrom
        for side in (BEFORE, AFTER):
            name = segment(study, n, side, build)
            if copies[BEFORE] == copies[AFTER]:
                name = f"all of {chrom} ({LENGTHS[build][chrom] / MB:.0f} Mb)"
            if copies[side] != 1:
                changes[name] = "gain" if copies[side] else "loss"
    words = ", ".join(f"{change} of {name}" for name, change in changes.items()) or "none"
    return words[0].upper() + words[1:]
