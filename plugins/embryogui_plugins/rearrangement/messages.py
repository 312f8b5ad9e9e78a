"""Every warning of PGT-SR, with its consequence and its consent."""

from __future__ import annotations

from embryogui.case import MessageKind

# The consent class of all that tells a carrier from a normal embryo.
CARRIER_STATUS = "rearrangement_carrier"

FOREIGN_DNA = ("not_this_family", "maternal_contamination")
TROUBLES: dict[str | None, str] = {
    "not_this_family": "a sample that is not this couple's",
    "maternal_contamination": "contamination with other DNA",
    "trisomy": "a third copy at a breakpoint",
    "monosomy": "only one parent's copy at a breakpoint, as in uniparental disomy",
    "uniparental_disomy": "uniparental disomy",
    "sex_mismatch": "another sex than the one stated",
}


def _failed(name: str, title: str, template: str, overrulable: bool = False) -> MessageKind:
    """Why a sample failed stays in the laboratory, or a swap would be known by its lack of a reason."""
    return MessageKind(name, title, template, "stop", ("parentage",), overrulable=overrulable)


def _of_carriers(name: str, title: str, template: str, *consent: str) -> MessageKind:
    """Why carriers were not told from normal embryos. The status itself has the consequence."""
    return MessageKind(name, title, template, "remark", (CARRIER_STATUS, *consent))


NO_DEPTH = MessageKind(
    "no_depth",
    "No read depth",
    "It has genotypes alone. Add its table of bin counts or its alignments.",
    "stop",
)
TOO_FEW_READS = _failed(
    "too_few_reads",
    "Too few reads",
    "Its {reads:,} reads are too few, or do not cover the genome.",
    overrulable=True,
)
TOO_NOISY = _failed(
    "too_noisy", "Too noisy", "The noise of its 1 Mb bins, {noise:.2f}, is too high.", overrulable=True
)
GENOTYPES_FAILED = _failed("genotypes_failed", "Genotypes failed a check", "Its genotypes show {trouble}.")
FILES_DISAGREE = _failed("files_disagree", "Files disagree", "Its files do not hold the same DNA.")
NO_BINS = MessageKind(
    "no_bins", "A chromosome has no data", "Its depth has no usable bins on chromosome {chromosome}.", "stop"
)
BEYOND_DEPTH = MessageKind(
    "beyond_depth",
    "Cannot be tested here",
    "A rearrangement of the father's X or Y cannot be tested by this method.",
    "stop",
)
IN_BETWEEN = MessageKind(
    "in_between",
    "Neither balanced nor unbalanced",
    "Its depth may differ from two copies on a rearranged chromosome, but fits no whole product. "
    "A mosaic, or an unbalanced embryo mixed with other cells, looks like this.",
    "stop",
    overrulable=True,
)
NOT_EXCLUDED = MessageKind(
    "not_excluded",
    "An unbalanced product is not excluded",
    "The segments may be too small for this sample's depth and noise, so an unbalanced product is not excluded.",
    "stop",
    overrulable=True,
)
NO_BALANCED_PRODUCT = MessageKind(
    "no_balanced_product",
    "No balanced product exists",
    "It has two copies, which this translocation cannot give. Uniparental disomy or a wrong sample would.",
    "stop",
)
MAY_BE_ADJACENT = MessageKind(
    "may_be_adjacent",
    "The breakpoints disagree",
    "Its haplotypes are normal at one breakpoint and derivative at the other. "
    "That is a crossover, or an imbalance too small for its depth to show.",
    "stop",
    overrulable=True,
)

KARYOTYPE_MISSING = MessageKind(
    "karyotype_missing",
    "A parent's karyotype is not given",
    "A parent is recorded as having an abnormal karyotype, but none is given, so no embryo was tested for it. "
    "Add it under Other indications.",
    "doubt",
    shared=True,
)
KARYOTYPE_IN_DOUBT = MessageKind(
    "karyotype_in_doubt",
    "Check the karyotype",
    "Several embryos have an imbalance of these chromosomes that is no product of this rearrangement. "
    "Check the karyotype's bands, and the genome build.",
    "doubt",
    shared=True,
)
PARENT_FAILED = MessageKind(
    "parent_failed",
    "A parent's sample failed a check",
    "The sample of the {tube} does not fit the family, so no embryo's identity could be checked.",
    "doubt",
    ("parentage",),
    shared=True,
)

MAY_BE_ORDINARY = MessageKind(
    "may_be_ordinary",
    "May be an ordinary aneuploidy",
    "An ordinary gain or loss of a whole chromosome looks the same.",
    "remark",
)
BIOPSIES_DIFFER = MessageKind(
    "biopsies_differ",
    "Its samples differ",
    "Another sample of this embryo looks balanced. The worse result stands.",
    "remark",
)
GENOTYPES_UNUSED = MessageKind(
    "genotypes_unused",
    "Genotypes not used",
    "PGT-SR reads genotypes only beside the carrier's, and only of one biopsy of an embryo whose product is known.",
    "remark",
)

NO_GENOTYPES = _of_carriers(
    "no_genotypes",
    "No genotypes",
    "Telling carriers from normal embryos needs SNP genotypes of the carrier and of the balanced embryos.",
)
SHARED_CHROMOSOME = _of_carriers(
    "shared_chromosome",
    "Two rearrangements of one chromosome",
    "Two rearrangements involve one chromosome, so genotypes were not read.",
)
NO_WITNESS = _of_carriers(
    "no_witness",
    "No phase",
    "Nothing shows which haplotype is the rearranged one. That needs SNPs around both breakpoints, of an unbalanced "
    "embryo or of a karyotyped child or grandparent.",
)
RELATIVE_FAILED = _of_carriers(
    "relative_failed",
    "A relative's sample failed a check",
    "{tube} does not fit the family, or is too poor a sample, and so gives no phase.",
    "parentage",
)
WITNESS_CROSSED = _of_carriers(
    "witness_crossed",
    "A crossover in a source of phase",
    "{tube} contradicts the rest of the family at one breakpoint, as after a crossover. That has been allowed for.",
)
WITNESSES_DISAGREE = _of_carriers(
    "witnesses_disagree",
    "The sources of phase disagree",
    "{tube} contradicts the rest of the family at both breakpoints, so carriers are not told from normal embryos. "
    "Check the samples' names and the relatives' karyotypes.",
    "parentage",
)
DEPTH_CONTRADICTED = MessageKind(
    "depth_contradicted",
    "Genotypes and depth disagree",
    "The genotypes of {tube} have the carrier's alleles where its depth says that the carrier's copy is lost. "
    "Samples may have been exchanged between the files.",
    "doubt",
    ("parentage",),
    shared=True,
)
BREAKPOINTS_UNLINKED = _of_carriers(
    "breakpoints_unlinked",
    "The breakpoints are not inherited together",
    "Too many samples disagree between the two breakpoints, so carriers are not told from normal embryos. "
    "Check which parent is the carrier, and that the parents' samples were not exchanged.",
    "parentage",
)
PHASE_IN_DOUBT = (WITNESSES_DISAGREE.name, DEPTH_CONTRADICTED.name, BREAKPOINTS_UNLINKED.name)
CROSSOVER = _of_carriers(
    "crossover",
    "A crossover at a breakpoint",
    "Its haplotypes disagree between the breakpoints, as after a crossover, so it may be normal or a carrier.",
)
HAPLOTYPES_UNCLEAR = _of_carriers(
    "haplotypes_unclear",
    "Haplotypes unclear",
    "The SNPs do not show surely enough, at both breakpoints, whether it is normal or a carrier.",
)
