"""What the checks say of a family's tubes, each with its consequence and what it gives away.

Whatever says why a sample failed has the consent class "parentage": were only a wrong tube's reason kept back, its
absence would tell.
"""

from __future__ import annotations

from functools import partial

from embryogui.case import Message, MessageKind

_WHY = ("parentage",)
_RELATIVES = ("relatives",)
_PLOIDY = ("ploidy",)

_failed_check = partial(MessageKind, consequence="stop", consent=_WHY)
_contaminated = partial(_failed_check, contamination=True)
_poor_data = partial(_failed_check, overrulable=True)
_family_stop = partial(MessageKind, consequence="stop", shared=True)
_doubt = partial(MessageKind, consequence="doubt")
_family_doubt = partial(MessageKind, consequence="doubt", shared=True)
_remark = partial(MessageKind, consequence="remark")
_family_remark = partial(MessageKind, consequence="remark", shared=True)


# ---- What the checks find in one tube

FAILED_AMPLIFICATION = _poor_data(
    "failed_amplification",
    "Failed amplification",
    "{tube} has too few sound data (call rate {call_rate:.0%}).",
)
UNRELATED = _failed_check(
    "not_this_family",
    "Not this family's sample",
    "{tube} is unrelated to the rest of the family, by its genotypes. Check the tubes' labels.",
)
NOT_THEIR_CHILD = _failed_check(
    "not_this_family",
    "Not this family's sample",
    "{tube} is not the {parent}'s child, by its genotypes. Check the tubes' labels.",
)
CONTAMINATED = _contaminated(
    "maternal_contamination",
    "Maternal contamination",
    "{tube} is contaminated: about {share:.0%} of the DNA is the mother's.",
)
CONTAMINATED_BY_SEVERAL = _contaminated(
    "maternal_contamination",
    "Maternal contamination",
    "{tube} is contaminated: about {share:.0%} of the DNA is the mother's, and a little is a stranger's.",
)
CONTAMINATED_BY_FATHER = _contaminated(
    "paternal_contamination",
    "Paternal contamination",
    "{tube} is contaminated: about {share:.0%} of the DNA is the father's, as from sperm on the zona.",
)
CONTAMINATED_BY_STRANGER = _contaminated(
    "foreign_contamination",
    "Contamination",
    "{tube} is contaminated with the DNA of someone outside the family.",
)
TRISOMY = _failed_check(
    "trisomy",
    "Trisomy at the locus",
    "{tube} seems to have three copies here: both of the {parent}'s haplotypes. Heavy contamination with that "
    "parent's DNA can look the same.",
)
TRISOMY_DOUBLED = _poor_data(
    "trisomy",
    "Trisomy at the locus",
    "{tube} seems to have three copies here: one of the {parent}'s haplotypes twice.",
)
MONOSOMY = _failed_check(
    "monosomy",
    "Monosomy at the locus",
    "{tube} shows only one haplotype, the {parent}'s (or that one twice).",
)
UNIPARENTAL = _failed_check(
    "uniparental_disomy",
    "Uniparental disomy at the locus",
    "{tube} has two copies here, both from the {parent}, or is the {parent}'s own DNA.",
)
NOT_HAPLOID = _failed_check("not_haploid", "Not haploid", "{tube} should have one haplotype, but shows more.")
SEX_MISMATCH = _failed_check(
    "sex_mismatch",
    "Sex differs from the stated one",
    "The X chromosomes of {tube} go against its stated sex.",
)
DUPLICATE = _failed_check(
    "duplicate",
    "Two tubes from one embryo",
    "{tube} and {other} have the same DNA, so one of the two tubes is mislabelled.",
)
FILES_DISAGREE = _failed_check(
    "files_disagree",
    "Its files disagree",
    "The data of {tube} in {first} and in {second} are not of the same DNA. Assign one of the two to its own "
    "embryo or person, or exclude it.",
)
STRS_DISAGREE = _failed_check(
    "files_disagree",
    "Its files disagree",
    "The STRs of {tube} and its SNPs are not of the same DNA. Assign one of the two to its own embryo or person, "
    "or exclude it.",
)

# ---- Stops for one embryo

BIOPSIES_DISAGREE = _failed_check(
    "biopsies_disagree",
    "Biopsies disagree",
    "Its biopsies do not agree. Record which one the laboratory accepts, and why.",
)
POLAR_BODIES_DISAGREE = _failed_check(
    "polar_bodies_disagree",
    "Polar bodies disagree",
    "The polar bodies and the biopsy cannot be of one egg. Check the tubes, or exclude the wrong one.",
)
EXCLUDED = MessageKind("excluded", "Excluded", "None of its samples was used.", "stop")
CHROMOSOME_SETS = MessageKind(
    "copy_number",
    "Abnormal copy number at the locus",
    "Aneuploidy testing found {sets} set(s) of chromosomes.",
    "stop",
    _PLOIDY,
    overrulable=True,
)
COPY_NUMBER = MessageKind(
    "copy_number",
    "Abnormal copy number at the locus",
    "Aneuploidy testing found an abnormal copy number or uniparental disomy at this locus.",
    "stop",
    _PLOIDY,
    overrulable=True,
)
# It withholds one parent's call. In a recessive condition the other's may still clear the embryo.
DOUBLE_CROSSOVER = _poor_data(
    "double_crossover",
    "Double crossover",
    "The {parent}'s haplotypes seem to cross over twice within {mb:g} Mb, which points to bad data.",
)

# ---- Doubts about one embryo

CHANGE_AT_LOCUS = _doubt(
    "copy_number_nearby",
    "Copy number change at the locus",
    "Aneuploidy testing found a change in some cells at this locus, or beside it. Those cells may hold a "
    "haplotype that the call does not count.",
    consent=_PLOIDY,
)
FILES_SUSPECT = _doubt(
    "files_suspect",
    "Its files may be of two embryos",
    "{first} and {second} disagree on another embryo, so the data of {tube} may be of two siblings too.",
    consent=_WHY,
)

# ---- Remarks on one embryo. The probability already reflects each, or it does not bear on the call

CHANGE_ELSEWHERE = _remark(
    "copy_number_nearby",
    "Copy number change on this chromosome",
    "Aneuploidy testing found a change elsewhere on chromosome {chrom}.",
    consent=_PLOIDY,
)
POLAR_BODIES_ONLY = _remark(
    "polar_bodies_only",
    "From polar bodies alone",
    "The mother's haplotype is inferred from the polar bodies; the embryo itself was not read.",
)
TRACES = _remark(
    "traces",
    "Traces of other DNA",
    "A little of the DNA in {tube} is {whose}. The model allows for it.",
    consent=_WHY,
)

# ---- Stops for the whole family

PARENTS_EXCHANGED = _family_stop(
    "parent_mismatch",
    "A parent's sample does not fit",
    "The father's sample is female and the mother's is male: they seem exchanged.",
    consent=_WHY,
)
SAME_PARENTS = _family_stop(
    "parent_mismatch",
    "A parent's sample does not fit",
    "The father's sample and the mother's have the same alleles at every STR, so they seem to be one person's.",
    consent=_WHY,
)
PARENT_MISMATCH = _family_stop(
    "parent_mismatch",
    "A parent's sample does not fit",
    "The {parent}'s sample does not fit the rest of the family. Check that tube's label.",
    consent=_WHY,
)
PARENT_FAILED = _family_stop(
    "failed_amplification",
    "A parent's sample failed",
    "The {parent}'s sample has too few sound data. Replace it, or exclude it to call the embryos without it.",
    consent=_WHY,
)

# ---- Doubts about the whole family, and what the reviewer confirms

NO_CHILD_FITS = _family_doubt(
    "parent_mismatch",
    "A parent's sample may be the wrong one",
    "No child or embryo fits the {parent}'s sample, so that tube may be the wrong one.",
    consent=_WHY,
)
STRS_CUT = _family_doubt(
    "strs_cut",
    "The export left peaks out",
    "{file} has too few allele columns for {count} of its traces, which were not used. The missing peaks could "
    "show contamination or a third copy. Export it again with more alleles.",
)
STRS_SHIFTED = _family_doubt(
    "strs_shifted",
    "Sizes differ between runs",
    "The STRs of {tube} fit the parents only if its sizes are off by {bases:+} bp. Others of that run may then be "
    "misread. Run the parents beside them, with the same size standard.",
    consent=_WHY,
)
BLANK_HAS_ALLELES = _family_doubt(
    "blank_has_alleles",
    "A negative control has peaks",
    "A negative control in {file} shows alleles of this family at {markers}, so the same DNA may be in other tubes.",
    contamination=True,
)

# ---- Remarks on the whole family

LIKE_THEIR_CHILD = _family_doubt(
    "like_their_child",
    "A relative's sample fits as the couple's child",
    "The sample of {tube} has a haplotype of each parent, as a child or an embryo of theirs does. If it is one's, the "
    "calls may be reversed. Check whose tube it is. Where the couple are related, it can be so by right.",
    consent=(*_WHY, *_RELATIVES),
)
NO_COMMON_MARKERS = _family_remark(
    "no_common_markers",
    "No markers in common",
    "{tube} has no informative marker in common with the other samples, so its haplotypes cannot be compared with "
    "theirs. Type it at the same STRs or SNPs.",
)
STRS_UNPLACED = _family_remark(
    "strs_not_used",
    "STRs not used",
    "Not used, as the table of STR markers has no position on {build}: {markers}.",
)
STRS_ELSEWHERE = _family_remark(
    "strs_not_used", "STRs not used", "Not used, as they lie over {mb:g} Mb from what is tested: {markers}."
)
STRS_EMPTY = _family_remark(
    "strs_not_used", "STRs not used", "Not used, as no sample has a peak there: {markers}."
)
GRANDPARENTS_DISAGREE = _family_remark(
    "not_this_family",
    "The grandparents do not fit",
    "Both of the {parent}'s parents match the same haplotype, so neither was used.",
    consent=(*_WHY, *_RELATIVES),
)

# ---- Why a sample played no part. These are listed for the couple too, so none says how a check was failed

UNUSED_EMPTY = _remark("no_data", "Not used", "This file has no data of it that linkage can use here.")
UNUSED_WITHHELD = _remark("set_aside", "No result", "The checks allowed no result from it.")


def set_aside(flag: Message, *, shared: bool) -> Message:
    """A tube's failed check as a remark, where the calls were made without that tube."""
    unused = flag.replace(template=f"{flag.template} It was not used.", consequence="remark", shared=shared)
    return unused if shared else unused.replace(name="sample_set_aside", title="A sample was set aside")
