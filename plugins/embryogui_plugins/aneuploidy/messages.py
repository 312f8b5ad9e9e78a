"""All that the analysis can say beside a result, each with its consequence and its consent classes."""

from __future__ import annotations

from collections.abc import Iterable

from embryogui.case import CHROMOSOMES, Message, MessageKind
from embryogui.genome import MB
from embryogui_plugins.aneuploidy.results import Event

_RESULT = ("ploidy",)
# Why a sample failed stays in the laboratory, whatever the reason: one that was never given would be known for it.
_CHECKS = ("ploidy", "parentage")


def _stop(name: str, title: str, template: str) -> MessageKind:
    return MessageKind(name, title, template, "stop", _CHECKS)


def _poor_data(name: str, title: str, template: str) -> MessageKind:
    """A stop that says nothing of whose DNA it is."""
    return MessageKind(name, title, template, "stop", _CHECKS, overrulable=True)


# Failures: the data could show nothing, so another file or biopsy of the embryo may give the call.

TOO_FEW_READS = _poor_data(
    "too_few_reads", "Too few reads", "Too few reads ({reads:,}; at least {limit:,} are needed)."
)
HALF_WITHOUT_READS = _poor_data(
    "half_without_reads", "Reads are missing", "Less than half of the genome has reads."
)
TOO_NOISY = _poor_data("too_noisy", "Too noisy", "Too noisy ({noise:.2f}; the limit is {limit:g}).")
TOO_WAVY = _poor_data(
    "too_wavy", "Uneven depth", "Depth is too uneven along the chromosomes ({waviness:.2f})."
)
BIAS_COULD_HIDE = _poor_data(
    "bias_could_hide", "Bias could hide a change", "Bias could hide a change of chromosome {chromosomes}."
)
RUN_SHIFTED = _poor_data(
    "run_shifted",
    "The whole run is shifted",
    "The whole run is shifted on chromosome {chromosomes}. Add a panel of normals.",
)
RUN_UNEVEN = _poor_data(
    "run_uneven",
    "The whole run is uneven",
    "What the run's samples share is too uneven to be told from changes that they all have. Add a panel of normals.",
)
PROBES_FAILED = _poor_data("probes_failed", "Probes failed", "{share:.0%} of the array's probes failed.")
OUTSIDE_NO_RESULT = MessageKind(
    "outside_no_result", "No outside result", "The other laboratory reported no result.", "stop", _RESULT
)
_FAILURES = (
    TOO_FEW_READS,
    HALF_WITHOUT_READS,
    TOO_NOISY,
    TOO_WAVY,
    BIAS_COULD_HIDE,
    RUN_SHIFTED,
    RUN_UNEVEN,
    PROBES_FAILED,
    OUTSIDE_NO_RESULT,
)

# Stops for something that was seen. They hold until the laboratory accepts another biopsy, or removes a wrong file.

NO_DATA_IN_REGION = _poor_data(
    "no_data_in_region",
    "A region has no data",
    "No data at {regions}: every copy is lost there, or the file is incomplete.",
)
GENOTYPES_FAILED = _stop("genotypes_failed", "Genotypes failed", "Its genotypes failed a quality check.")
UNEQUAL_SHARES = _stop(
    "unequal_shares",
    "Unequal parental shares",
    "The parents' shares of chromosome {chromosomes} are unequal, as with a copy gained or lost.",
)
CONTAMINATED = MessageKind(
    "contaminated",
    "Contaminated",
    "{share:.0%} of the DNA is the {parent}'s, as in contamination.",
    "stop",
    _CHECKS,
    contamination=True,
)
TRIPLOID_OR_CONTAMINATED = _stop(
    "triploid_or_contaminated",
    "Triploid or contaminated",
    "{share:.0%} of the DNA is the {parent}'s, as in triploidy or contamination.",
)
TRIPLOID_OR_MATERNAL_CELLS = MessageKind(
    "triploid_or_maternal_cells",
    "Triploid or contaminated",
    "Read depth fits both triploidy and maternal cell contamination.",
    "stop",
    _CHECKS,
)
# The embryo may be a healthy male, so this stays in the laboratory.
X_AND_Y_BETWEEN = MessageKind(
    "x_and_y_between",
    "X and Y between whole copies",
    "X and Y both lie between whole copies, as in 69,XXY, in 69,XYY, and in a male with his mother's cells.",
    "remark",
    _CHECKS,
)
THIRDS_THROUGHOUT = _stop(
    "thirds_throughout",
    "Triploid or contaminated",
    "Allele frequencies lie at thirds throughout, as in triploidy or contamination.",
)
ARRAY_DISAGREES = _poor_data(
    "array_disagrees",
    "The array's signals disagree",
    "Log R ratio and allele frequencies disagree on chromosome {chromosomes}.",
)
DIFFERENT_DNA = _stop(
    "different_dna",
    "Not the same DNA",
    "{first} and {second} are both given as {tube}, but cannot be the same DNA. Remove the one that is wrong.",
)
DEPTH_AND_GENOTYPES_DIFFER = _stop(
    "depth_and_genotypes_differ",
    "Depth and genotypes disagree",
    "The depth in {first} and the genotypes in {second} disagree on chromosome {chromosomes}. "
    "Check that both are of this biopsy.",
)
RESULTS_DISAGREE = _stop(
    "results_disagree",
    "Results disagree",
    "{first} and {second} give different results for {tube}. Remove the one that is wrong.",
)
BIOPSIES_OF_TWO_EMBRYOS = _stop(
    "biopsies_of_two_embryos",
    "Not of one embryo",
    "Its biopsies differ in their sex chromosomes, and cannot be of one embryo. "
    "To accept one, edit the embryo and give the reason.",
)
BIOPSIES_DISAGREE = MessageKind(
    "biopsies_disagree",
    "Biopsies disagree",
    "Its biopsies disagree, and the laboratory has accepted none of them.",
    "stop",
    _RESULT,
)
ACCEPTED_WITHOUT_DATA = MessageKind(
    "accepted_without_data",
    "No data for the accepted biopsy",
    "The accepted biopsy has no data that show its chromosomes.",
    "stop",
    _RESULT,
)
BIOPSY_REMOVED = _stop(
    "biopsy_removed",
    "Result of a removed biopsy",
    "It has an outside result for a biopsy that was removed. Move it or clear it under Outside results.",
)

# Doubts: something was seen, or could not be, and a call was made all the same.

SMALL_SEGMENT = MessageKind(
    "small_segment",
    "Small segment",
    "A possible {change} at {region} is under the size limit, and was not called.",
    "doubt",
    _RESULT,
)
POSSIBLE_SEGMENT = MessageKind(
    "possible_segment",
    "Possible segment",
    "A possible {change} at {region} stands out from the noise too little to be called.",
    "doubt",
    _RESULT,
)
SHARED_SHIFT = MessageKind(
    "shared_shift",
    "A shift in the whole run",
    "The whole run has a {change} at {region}. It was taken for bias, but all the samples may have it. "
    "A panel of normals would tell.",
    "doubt",
    _RESULT,
    shared=True,
)
LARGE_RUN_UNEVEN = MessageKind(
    "large_run_uneven", RUN_UNEVEN.title, RUN_UNEVEN.template, "doubt", _RESULT, shared=True
)
NEAR_LIMIT = MessageKind(
    "near_limit",
    "Shift near the limit",
    "A possible {change} of {region}, in about {level:.0%} of cells, lies at the edge of what is called mosaic.",
    "doubt",
    _RESULT,
)
MEIOTIC_MOSAIC = MessageKind(
    "meiotic_mosaic",
    "Mosaic of meiotic origin",
    "The mosaic gain of chromosome {chromosome} holds both of one parent's haplotypes, so it arose in meiosis. "
    "The rest of the embryo may be trisomic, or have uniparental disomy.",
    "doubt",
    _RESULT,
    if_accepted="not_suitable",
)
SEEN_IN_FAILED_SAMPLE = MessageKind(
    "seen_in_failed_sample",
    "Seen in a sample with no result",
    "A sample that gave no result showed a possible {change} of {region}, in about {level:.0%} of cells.",
    "doubt",
    _RESULT,
)
SEX_CHROMOSOME_RATIO = MessageKind(
    "sex_chromosome_ratio",
    "Possible triploidy",
    "This ratio of the sex chromosomes is also seen in triploidy and in maternal contamination.",
    "doubt",
    ("ploidy", "medical_sex"),
)
UNCLEAR_SEX_CHROMOSOMES = MessageKind(
    "unclear_sex_chromosomes",
    "Unclear sex chromosomes",
    "The sex chromosomes gave no clear signal, and were not assessed.",
    "doubt",
    _RESULT,
)
FOREIGN_ALLELES = MessageKind(
    "foreign_alleles",
    "Does not fit the parents",
    "{share:.0%} of its alleles are in neither parent. Check the samples' identity, and for foreign DNA.",
    "doubt",
    _CHECKS,
)
COPIED_READS = MessageKind(
    "copied_reads",
    "Same data as another sample",
    "Another sample has just the same reads in every bin. One is a copy of the other, so this may not be its result.",
    "doubt",
    _RESULT,
)
# A doubt about an aneuploid embryo is put to nobody, and this one may be healthy.
COPIED_ANEUPLOID = MessageKind(
    "copied_aneuploid", COPIED_READS.title, COPIED_READS.template, "confirmation", _RESULT
)
NO_SEX_CHROMOSOMES = MessageKind(
    "no_sex_chromosomes",
    "Sex chromosomes not assessed",
    "The data lack X or Y, so the number of sex chromosomes was not assessed.",
    "doubt",
    _RESULT,
    shared=True,
)
REGION_NOT_ASSESSED = MessageKind(
    "region_not_assessed",
    "A region was not assessed",
    "No sample of the run has data at {regions}: the file lacks it, or both copies are lost.",
    "doubt",
    _RESULT,
    shared=True,
)
COARSE_ARRAY = MessageKind(
    "coarse_array",
    "Only larger gains can be seen",
    "The log R ratio is uneven, so a gain of under about 30 Mb could be missed.",
    "confirmation",
    _RESULT,
    shared=True,
)
RECURRING_ENDS = MessageKind(
    "recurring_ends",
    "Karyotype the parents",
    "Several embryos have gained or lost the end of {ends}, as when a parent carries a balanced rearrangement. "
    "Both parents' karyotypes are advised, if they are not known.",
    "confirmation",
    _RESULT,
    shared=True,
)

# Remarks.


def _remark(name: str, title: str, template: str) -> MessageKind:
    return MessageKind(name, title, template, "remark", _RESULT)


ARRAY_SEX_CHROMOSOMES = _remark(
    "array_sex_chromosomes",
    "Limits of an array",
    "On an array, segments of the sex chromosomes and a second copy of the same one are not assessed.",
)
SEGMENT_IN_PARENT = _remark(
    "segment_in_parent", "A parent has the segment", "The {parent} has the {change} at {region} too."
)
SEGMENT_IN_SIBLING = _remark(
    "segment_in_sibling",
    "A sibling has the segment",
    "The segment at {region} is gained or lost in {sibling} too.",
)
SEGMENT_IN_SIBLINGS = _remark(
    "segment_in_siblings",
    "Siblings have the segment",
    "The segment at {region} is gained or lost in {sibling} and {others} more of the embryos too.",
)
ONE_SET = _remark(
    "one_set",
    "One parent's chromosomes",
    "One parent gave every chromosome. One set cannot be told from two copies of it.",
)
LOSS_OR_DISOMY = _remark(
    "loss_or_disomy",
    "Loss or disomy",
    "From genotypes alone, a lost chromosome cannot be told from uniparental disomy.",
)
RESULTS_AGREE = _remark(
    "results_agree",
    "Results agree",
    "Its {count} results are all {status}; every change found in any is listed.",
)
OTHER_DATA_FAILED = _remark(
    "other_data_failed", "Other data gave no result", "Other data of this embryo gave no result."
)
OUTSIDE_RESULT = _remark("outside_result", "Outside result", "Reported by {laboratory}; not checked here.")
BIOPSY_ACCEPTED = _remark(
    "biopsy_accepted", "One biopsy accepted", "The laboratory accepted one biopsy, and set the others aside."
)
EMBRYO_REMOVED = _remark(
    "embryo_removed",
    "Results of removed embryos",
    "Outside results that are not used, as their embryo was removed from the case: {count}.",
)

# Why a sample played no part. Only the last may hint at why it failed.


def _unused(name: str, title: str, template: str) -> MessageKind:
    return MessageKind(name, title, template, "remark")


SET_ASIDE = _unused("set_aside", "Biopsy set aside", "The laboratory stands by another biopsy.")
TARGETED_READS = _unused(
    "targeted_reads", "Not genome-wide", "The reads cover a few regions, not the genome."
)
FEW_PROBES = _unused(
    "few_probes", "Not genome-wide", "The array's probes cover less than half of the genome."
)
FEW_GENOTYPES = _unused(
    "few_genotypes", "Not genome-wide", "The genotypes cover a few regions, not the genome."
)
NO_PARENTS = _unused(
    "no_parents",
    "No parents to compare with",
    "Genotypes show chromosomes only beside both parents' genotypes, from the same kind of file.",
)
NO_BIOPSY_GENOTYPES = _unused(
    "no_biopsy_genotypes", "No biopsy to compare with", "No biopsy has genotypes from the same kind of file."
)
GENOTYPES_ALONE = _unused(
    "genotypes_alone",
    "No depth",
    "Genotypes alone cannot show a normal copy number. Add the biopsy's reads or bin counts.",
)
GENOTYPES_NOT_USED = MessageKind(
    "genotypes_not_used",
    "Genotypes not used",
    "The biopsy's genotypes are too few, or failed a quality check.",
    "remark",
    ("parentage",),
)


def is_failure(message: Message) -> bool:
    return any(message.name == kind.name for kind in _FAILURES)


def chromosomes(numbers: Iterable[int], most: int = 5) -> str:
    """The first few of these chromosomes, for a message."""
    return ", ".join(CHROMOSOMES[number - 1] for number in list(dict.fromkeys(numbers))[:most])


def place_of(event: Event) -> dict[str, str]:
    """A message's ``change`` and ``region``. To name Y would tell the sex."""
    if not event.whole_chromosome:
        region = f"{event.chrom}:{event.start / MB:.0f}–{event.end / MB:.0f} Mb"
    elif event.on_sex_chromosome:
        region = "a sex chromosome"
    else:
        region = f"chromosome {event.chrom}"
    return {"change": "gain" if event.gain else "loss", "region": region}
