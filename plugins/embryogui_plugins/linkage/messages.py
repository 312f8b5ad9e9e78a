"""Linkage's own warnings, each with its consequence and what it gives away. Those of tubes are the core's."""

from __future__ import annotations

from functools import partial

from embryogui.case import MessageKind

_WHY = ("parentage",)
_CARRIERS = ("carrier_status",)
_RELATIVES = ("relatives",)

_failed_check = partial(MessageKind, consequence="stop", consent=_WHY)
_family_stop = partial(MessageKind, consequence="stop", shared=True)
_doubt = partial(MessageKind, consequence="doubt")
_family_doubt = partial(MessageKind, consequence="doubt", shared=True)
_remark = partial(MessageKind, consequence="remark")
_family_remark = partial(MessageKind, consequence="remark", shared=True)

# ---- Stops for one embryo

DIRECT_TEST_DISAGREES = _failed_check(
    "direct_test_disagrees",
    "Direct test disagrees",
    "A direct test shows the {parent}'s variant, but linkage does not.",
)
NEEDS_DIRECT_TEST = MessageKind(
    "needs_direct_test",
    "Needs a direct test",
    "The {parent}'s variant is mosaic or de novo, so the haplotype alone cannot settle the status.",
    "stop",
    overrulable=True,
)

# ---- Doubts about one embryo

# It stands for any doubt that an output may not name.
IN_DOUBT = _doubt("in_doubt", "In doubt", "The laboratory's checks put this result in doubt.")
DIRECT_TEST_UNEXPLAINED = _doubt(
    "direct_test_unexplained",
    "Direct test not explained",
    "A typed direct test shows a variant from the {parent}, which the call does not account for.",
    consent=_CARRIERS,
)
DIRECT_TEST_FAINT = _doubt(
    "direct_test_faint",
    "A few reads show the variant",
    "A few reads show the {parent}'s variant, which linkage does not find. They may be contamination, or an allele "
    "that all but dropped out.",
    consent=_CARRIERS,
)
SEX_DISAGREES = _doubt(
    "sex_disagrees",
    "The tests disagree on sex",
    "Linkage, amelogenin, aneuploidy testing and the stated sex do not agree. The data may be of two embryos.",
    consent=_WHY,
)
SAMPLE_EXCLUDED = _doubt(
    "sample_excluded",
    "A sample was excluded",
    "A sample of {tube} was excluded from linkage, so the call was not checked against it.",
)

# ---- Remarks on one embryo. The probability already reflects each, or it does not bear on the call

CROSSOVER = _remark(
    "crossover", "Crossover near the variant", "The {parent}'s haplotypes cross over {where}."
)
FEW_MARKERS = _remark(
    "few_markers",
    "Few markers",
    "The {parent}'s informative markers within 1 Mb number {before} before the variant and {after} after it; "
    "{wanted} are wanted on each side, with an STR as three.",
)
PHASE_UNSETTLED = _remark(
    "phase_unsettled",
    "Phase not settled",
    "Which of the {parent}'s haplotypes has the variant is not settled.",
)
DIRECT_TEST_DROPOUT = _remark(
    "direct_test_dropout",
    "Dropout in the direct test",
    "The direct test does not show the variant that linkage finds, which dropout would explain.",
    consent=_CARRIERS,
)
DIRECT_TEST_UNUSED = _remark(
    "direct_test_unused",
    "Direct test not counted",
    "The typed direct test of {embryo} for the {parent}'s variant is in no probability: that takes the variant "
    "in the condition, and genotypes of a sound biopsy.",
)
RESOLUTION = _remark("resolution", "Disagreement resolved", "Only the accepted biopsy was used.")

# ---- Stops for the whole family

FAR_FROM_GENE = _family_stop(
    "outside_gene",
    "Variant far from its gene",
    "{variant} lies far from {gene} ({where}). Correct its position, the genome build or the gene.",
)

# ---- Doubts about the whole family, and what the reviewer confirms

OUTSIDE_GENE = _family_doubt(
    "outside_gene",
    "Variant outside its gene",
    "{variant} lies outside {gene} ({where}). Check its position and the genome build.",
)
GENE_UNCHECKED = _family_doubt(
    "gene_unchecked",
    "Gene not checked",
    "“{gene}” is not in the table of genes, so the position could not be checked. {variant} lies in {found}.",
)
GENE_NOT_STATED = MessageKind(
    "gene_not_stated",
    "No gene is stated",
    "The variant at {variant} lies in {found}. The condition names no gene to check that against.",
    "confirmation",
    shared=True,
)
NAME_UNCHECKED = MessageKind(
    "name_unchecked",
    "Name not checked",
    "It could not be checked that “{name}” is {variant}. {why} Confirm both against the genetics report.",
    "confirmation",
    shared=True,
)
TRANSCRIPT_UNCONFIRMED = MessageKind(
    "transcript_unconfirmed",
    "Transcript not confirmed",
    "“{name}” was placed on {transcript}, and the {parent}'s data do not show it there. On another transcript it would "
    "lie elsewhere. Confirm that the genetics report uses this one.",
    "confirmation",
    shared=True,
)
RECORD_OVERLAPS = MessageKind(
    "record_overlaps",
    "Variant matched by its place",
    "{name} is {place}. The {parent}'s record {record} lies on those bases and is of that size, so it was followed. "
    "With no reference genome, its bases could not all be compared. Confirm it against the genetics report.",
    "confirmation",
    shared=True,
)
STATUS_OPPOSED = _family_doubt(
    "status_opposed",
    "Stated status opposed",
    "The stated status of {who} goes against the reads, the direct tests or the haplotypes that they share, so the "
    "calls do not rest on it. Check that status, their place in the family, and that the tube is theirs.",
    consent=_RELATIVES,
)
PARENT_STATUS_DISAGREES = _family_doubt(
    "parent_status_disagrees",
    "A parent's stated status disagrees",
    "The {parent}'s stated status does not match the condition's variants. Check whose variant is whose.",
)
PHASE_BY_EXCLUSION = _family_doubt(
    "phase_by_exclusion",
    "Phase by exclusion",
    "No parent of the {parent} is known to carry the variant, and the phase assumes that one does. If the "
    "variant is de novo, the calls may be reversed: mark it so.",
    consent=_RELATIVES,
)
EXTENT_OPPOSED = _family_doubt(
    "extent_opposed",
    "Deletion's extent opposed",
    "The {parent} is heterozygous at many SNPs inside {variant}, so they were not used as a direct test. Check the "
    "extent, the genome build and the parent.",
)
REFERENCE_CROSSES_TWICE = _family_doubt(
    "reference_double_crossover",
    "Double crossover in the reference",
    "In {tube}, the {parent}'s haplotypes seem to cross over on both sides of the variant. The markers between may be "
    "read from a duplicate elsewhere, and the calls would then be reversed. Confirm them with a direct test.",
    consent=_RELATIVES,
)
LONG_READS_OPPOSED = _family_doubt(
    "long_reads_opposed",
    "Long reads opposed",
    "The {parent}'s phased file has the variant on one haplotype, and other evidence points to the other. Look at "
    "the long reads around the variant, and check the relatives' statuses and the direct tests.",
    consent=_RELATIVES,
)
_BLOCK = (
    "The {parent}'s phase rests on their phased file. Its block from {start:,} to {end:,} links the variant to "
    "{before} SNPs before it and {after} after it."
)
UNBROKEN_BLOCK = _family_doubt(
    "unbroken_block",
    "Phase may not be from reads",
    f"{_BLOCK} It is the file's only block there, as with phase from a population's panel, which cannot place a rare "
    "variant: the calls may be reversed. Check how the file was phased.",
)
PHASE_FROM_LONG_READS = MessageKind(
    "phase_from_long_reads",
    "Phase rests on long reads",
    f"{_BLOCK} Confirm that it was phased from their own reads, and that those show the variant on one haplotype.",
    "confirmation",
    shared=True,
)
X_ALONE = MessageKind(
    "x_alone",
    "Sex rests on X alone",
    "The embryos' data cover little or nothing but X. There, a male whose biopsy is about half the father's DNA looks "
    "like a female, so an affected male could read as a carrier. The risks take such a biopsy to be rare, which holds "
    "only after ICSI. Confirm that the eggs were fertilised by ICSI, or test the sex otherwise.",
    "confirmation",
    shared=True,
)
PHASE_FROM_STATUS = MessageKind(
    "phase_from_one",
    "Phase rests on a stated status",
    "{who} is stated {status}. The phase rests on that: were it wrong, the calls would be reversed.",
    "confirmation",
    _RELATIVES,
    shared=True,
)

# ---- Remarks on the whole family

PHASE_FROM_ONE = _family_remark(
    "phase_from_one",
    "Phase rests on one sample",
    "The {parent}'s phase rests on the direct test of one sample ({tube}).",
    consent=(*_RELATIVES, *_CARRIERS),
)
LONG_READS_UNUSED = _family_remark(
    "long_reads_unused", "Phased file not used", "The {parent}'s phased file does not give the phase: {why}"
)
LONG_READS_UNCLEAR = _family_remark(
    "long_reads_unused",
    "Phased file not informative",
    "The {parent}'s phased file does not give the phase: the other samples have too little data in the variant's "
    "block, or the file has too few reads of the variant or too many errors.",
)
STATUS_UNUSED = _family_remark(
    "status_unused",
    "Stated status not used",
    "A stated status of {who} plays no part. One counts for a variant of the condition, in a blood relative of that "
    "parent, a sperm or a polar body whose haplotypes are known.",
    consent=_RELATIVES,
)
ZYGOSITY_UNKNOWN = _family_remark(
    "zygosity_unknown",
    "Zygosity not stated",
    "Both parents have the same variant. State whether {who} is a non-carrier, heterozygous or homozygous.",
    consent=_RELATIVES,
)
MOSAIC_BY_READS = _family_remark(
    "low_share_of_reads",
    "The parent seems mosaic",
    "Too few of the {parent}'s reads show the variant for it to be in every cell, so it was followed as mosaic.",
)
PERHAPS_MOSAIC = _family_remark(
    "low_share_of_reads",
    "The parent may be mosaic",
    "Rather few of the {parent}'s reads show the variant, so it was not taken to be inherited.",
)
ONE_REGION = _family_remark(
    "one_region",
    "Kinship was judged on one region",
    "The files cover only this one region, which cannot settle parentage: duplicated sequence or a change in one "
    "chromosome can look the same. Check the tubes with markers on other chromosomes before questioning it.",
    consent=_WHY,
)
BAD_BLOCKS = _family_remark(
    "bad_blocks",
    "Duplicated sequence set aside",
    "The SNPs of {kb:,.0f} kb in the window were set aside, as reads from elsewhere pile up there.",
)
WINDOW_WIDENED = _family_remark(
    "window_widened",
    "Window widened",
    "A flank had few markers, so they were taken from up to {mb:.1f} Mb away.",
)
REFERENCE_CROSSOVER = _family_remark(
    "reference_crossover",
    "Crossover in a relative",
    "In {tube}, the {parent}'s haplotypes cross over {where}.",
    consent=_RELATIVES,
)
SHARED_HAPLOTYPE = _family_remark(
    "shared_haplotype",
    "The parents share a haplotype",
    "The parents share a haplotype from {first:.2f} to {last:.2f} Mb. There, uniparental disomy, monosomy or a "
    "parent's own DNA can look like a sound embryo.",
)
VARIANT_UNSEEN = _family_remark(
    "variant_unseen",
    "Variant not seen in the data",
    "No sample clearly shows {variant}, so the files do not confirm it.",
    consent=(*_RELATIVES, *_CARRIERS),
)
NAME_PLACED = _family_remark(
    "name_placed",
    "Variant placed by its name",
    "{name} was read at {variant}. The {parent}'s sample {found}.",
)
NAME_NOT_FOUND = _family_remark(
    "variant_unseen",
    "Variant not seen in the data",
    "{name} is {place}. The {parent}'s data do not show it, so it was followed by its position alone.",
)
RECORD_NOT_TAKEN = _family_remark(
    "record_not_taken",
    "A nearby record was not used",
    "{name} is {place}, and was followed by that position alone. The {parent}'s record {record} may be the same "
    "variant, written at the other end of a repeat. Choose the laboratory's reference genome, which would tell.",
)
EVERY_COPY = _family_remark(
    "every_copy",
    "Variant on every copy",
    "The {parent} has no copy without the variant. Every embryo inherits it.",
)
EVERY_DAUGHTER = _family_remark(
    "every_copy",
    "Variant on every copy",
    "The father has no copy without the variant. Every daughter inherits it.",
)
ENTERED_AS_AUTOSOMAL = _family_remark(
    "entered_as_autosomal",
    "On X, but entered as autosomal",
    "The variant lies on X, and was followed as X-linked. Each embryo's evidence would show its sex, so it is "
    "shown only where sex may be, or once the condition is entered as X-linked.",
)
FILES_UNCHECKED = _family_remark(
    "files_unchecked",
    "Files not compared",
    "The files of one or more tubes do not overlap, so it could not be checked that they hold the same DNA.",
)

# ---- Why a relative does not show the phase, and who might


def _uninformative(reason: str) -> MessageKind:
    template = f"{{who}} is not informative: {reason}"
    return _family_remark(
        "uninformative_relative", "A relative is not informative", template, consent=_RELATIVES
    )


KIN_SHARES_NEITHER = _uninformative("at the variant they have neither of the {parent}'s haplotypes.")
KIN_SHARES_BOTH = _uninformative("at the variant they have both of the {parent}'s haplotypes.")
KIN_UNCLEAR = _uninformative(
    "the markers do not show which of the {parent}'s haplotypes they have at the variant."
)
KIN_AMPLIFIED = _uninformative(
    "in amplified DNA, dropout can make a haplotype seem shared when it is not. Test a sample that is not amplified."
)
KIN_WITHOUT_STATUS = _uninformative(
    "it is not known whether they have the {parent}'s variant. State or test that."
)
KIN_LACKS_IT = _uninformative("they lack the {parent}'s variant, which is not known to be inherited.")
KIN_OF_A_NEW_VARIANT = _uninformative("the {parent}'s variant is de novo or mosaic.")
KIN_OF_THE_OTHER = _uninformative("they are the {parent}'s relative, and the {parent} has no variant.")
WOULD_HELP_MOST = _family_remark(
    "would_help_most",
    "Who would help most",
    "Of those in the pedigree, {who} would help most with the {parent}'s phase. {sample} {odds}.",
    consent=_RELATIVES,
)

# ---- Why a sample played no part. These are listed for the couple too, so none says how a check was failed

UNUSED_RELATIVE = _remark(
    "other_relative", "Not used", "The pedigree does not show how this person is related to either parent."
)
UNUSED_EXCLUDED = _remark("excluded", "Excluded", "The laboratory excluded it from linkage.")
UNUSED_ON_X = _remark(
    "not_on_x", "Not used", "It says nothing of the X chromosomes that the embryos inherit."
)
UNUSED_TOO_MANY = _remark(
    "too_many_samples", "Not used", "Its embryo has more samples than can be followed together."
)
