"""Exclusion testing's own warnings. Those of tubes are the core's."""

from embryogui.case import MessageKind

WHOSE_HAPLOTYPE = MessageKind(
    "whose_haplotype",
    "The calls rest on who is who",
    "The one with the {gene} condition is stated to be {kinship}, and the DNA that was compared is stated to be that "
    "of {sampled}. Had the {parent}'s two parents been mixed up in either, every call would be reversed.",
    "confirmation",
    shared=True,
)
NO_GRANDPARENT = MessageKind(
    "no_grandparent",
    "No grandparent's sample can be used",
    "No sample of the {parent}'s parents could be used, so the {parent}'s two haplotypes cannot be told apart.",
    "stop",
    shared=True,
)
GRANDPARENT_CROSSES_TWICE = MessageKind(
    "reference_double_crossover",
    "Double crossover in the reference",
    "By {tube}, the {parent}'s haplotypes seem to change places on both sides of the gene. The markers between may be "
    "read from a duplicate elsewhere, and the calls would then be reversed.",
    "doubt",
    ("relatives",),
    shared=True,
)
CROSSOVER = MessageKind(
    "crossover",
    "Crossover near the gene",
    "The {parent}'s haplotypes cross over in or near the gene.",
    "remark",
)
