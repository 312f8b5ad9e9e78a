"""Why a sum, a percentile or a risk is missing, and why a sample played no part.

Research gives no grounds for a verdict, so a stop here withholds only the score.
"""

from __future__ import annotations

from embryogui.case import MessageKind


def _failed(name: str, template: str) -> MessageKind:
    """Why a sample failed stays in the laboratory, whatever the reason."""
    return MessageKind(name, "No score", template, "stop", ("parentage",))


def _remark(name: str, title: str, template: str) -> MessageKind:
    return MessageKind(name, title, template, "remark")


def _no_risk(name: str, because: str) -> MessageKind:
    return _remark(name, "No risk", f"No risk is given: {because}")


def _history(name: str, template: str) -> MessageKind:
    return _remark(name, "Family history", template)


FAILED_LINKAGE_CHECKS = _failed("failed_linkage_checks", "Its sample did not pass linkage's checks.")
FAILED_AMPLIFICATION = _failed("failed_amplification", "Its sample has too few sound data.")
CONTAMINATED = _failed("maternal_contamination", "Its sample is contaminated with the mother's DNA.")
NOT_THIS_FAMILY = _failed(
    "not_this_family", "The sample does not fit the rest of the family. Check the tubes' labels."
)
PARENT_DOES_NOT_FIT = _failed("parent_does_not_fit", "A parent's sample does not fit the rest of the family.")
NOT_ONE_OF_EACH = _failed("not_one_of_each", "Its sample does not show one haplotype of each parent.")
DIFFERENT_DNA = _failed(
    "different_dna",
    "{first} and {second} are both given as {tube}, but cannot be the same DNA. Remove the one that is wrong.",
)
NO_CALLS = _failed("no_calls", "Its genotypes have no call at any of the score's variants.")
NOT_TWO_SETS = MessageKind(
    "not_two_sets", "No score", "It does not have two sets of chromosomes.", "stop", ("ploidy",)
)
FEW_MARKERS = MessageKind(
    "few_markers",
    "No score",
    "It shares too few markers with its parents' files to find its haplotypes.",
    "stop",
)
ANEUPLOID = MessageKind(
    "aneuploid",
    "Aneuploid",
    "Aneuploid, and scored as if every chromosome had two copies.",
    "remark",
    ("ploidy",),
)

UNLISTED_SITES = _remark(
    "unlisted_sites",
    "No percentile",
    "Its VCF lists variants only: say what the sites that it leaves out mean.",
)
SHALLOW = _remark(
    "shallow", "No percentile", "At {depth:.1f} reads a site, its own calls are too unsure to rank."
)
LITTLE_COVERED = _remark(
    "little_covered",
    "No percentile",
    "The data settle too little of the score's variance: a percentile needs {needed:.0%}.",
)
NO_REFERENCE = _remark(
    "no_reference", "No percentile", "The score has no reference population, so only its sum is given."
)
FEW_COMPONENTS = _remark(
    "few_components", "No percentile", "The reference needs {count} principal components."
)
OTHER_ANCESTRY = _remark(
    "other_ancestry",
    "No percentile",
    "The score has no reference for {ancestry} ancestry, so only its sum is given.",
)
NO_FREQUENCIES = _remark(
    "no_frequencies", "No percentile", "Too many sites are missing that the score gives no frequency for."
)
FAR_OUTSIDE = _remark(
    "far_outside", "No percentile", "The sum lies far outside the reference population: check the ancestry."
)

# Which of these an embryo gets follows its variants. Where that tells carrier status, the report gives none of them.
RISK_AWAITS_RESULT = _no_risk("risk_awaits_result", "it depends on a result for {genes} that is not settled.")
NO_RATES_WITH_VARIANT = _no_risk(
    "no_rates_with_variant", "there are no rates of this disease for people with this result for {genes}."
)
EFFECT_WITH_VARIANT_UNKNOWN = _no_risk(
    "effect_with_variant_unknown", "the score's effect with a {gene} variant is unknown here."
)
EFFECT_IN_ANCESTRY_UNKNOWN = _no_risk(
    "effect_in_ancestry_unknown",
    "the score's odds ratio in this ancestry is unknown. Validation measures it.",
)
NO_RATES = _no_risk(
    "no_rates",
    "the score's trait has neither rates by age in the library nor a preset under Polygenic screening.",
)
HAS_THE_DISEASE = _no_risk("has_the_disease", "this disease has been diagnosed already.")
UNCLEAR_DIAGNOSIS = _no_risk(
    "unclear_diagnosis",
    "the pedigree has “{diagnoses}”, which may or may not be this disease. Give the disease's plain name there, or "
    "move those words to the notes.",
)
NO_HERITABILITY = _no_risk(
    "no_heritability",
    "a relative is affected, and the disease's heritability is not known. Give it in a preset.",
)
BEYOND_HERITABILITY = _no_risk(
    "beyond_heritability", "the score's odds ratio explains more than the disease's heritability. Check both."
)
HISTORY_DOES_NOT_FIT = _no_risk(
    "history_does_not_fit",
    "the family's history is too large or too unusual to weigh. Check its diagnoses.",
)

TYPED_HISTORY = _history("typed_history", "It includes what was typed under Polygenic screening.")
RELATIVES_LEFT_OUT = _history(
    "relatives_left_out",
    "As the consent asks, nothing about relatives or donors is used. An affected relative would raise these risks.",
)
CARRIERS_LEFT_OUT = _history(
    "carriers_left_out",
    "Those who have or may have the {gene} variant are left out, as its effect is unknown here.",
)
AFFECTED_WITH_WHAT = _history(
    "affected_with_what",
    "The pedigree marks someone as affected, but not with which disease, so that is not counted. Name the diagnosis "
    "in the pedigree.",
)
OTHER_DIAGNOSES = MessageKind(
    "other_diagnoses",
    "Family history",
    "Not counted, as of the other sex or not recognised as this disease: {diagnoses}.",
    "remark",
    ("relatives",),
)

CALLS_INSTEAD = _remark(
    "calls_instead", "Not used", "Scores use this tube's called genotypes, and not its reads."
)
NEEDS_CALLS = _remark(
    "needs_calls", "Not used", "A person is scored from called genotypes, and not from reads."
)
PLINK_ALONE = _remark(
    "plink_alone", "Not used", "Haplotypes are found in PLINK files only if no other file is given."
)
ONLY_FOR_EMBRYOS = _remark(
    "only_for_embryos", "Not used", "Sperm serve only to score embryos, and none has genotypes."
)
