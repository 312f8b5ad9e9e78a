"""HLA matching's own warnings. Those of tubes are the core's.

Here a stop withholds the match and a doubt marks it. Neither reaches the verdict, but for ``SAMPLE_FAILED``.
"""

from functools import partial

from embryogui.case import MessageKind

_family_stop = partial(MessageKind, consequence="stop", shared=True)
_family_doubt = partial(MessageKind, consequence="doubt", shared=True)
_family_remark = partial(MessageKind, consequence="remark", shared=True)

AFTER_TRANSPLANT = _family_stop(
    "after_transplant",
    "The recipient's sample may be the donor's",
    "The recipient's sample was taken after a transplant, so it may hold the donor's DNA. Use DNA that was stored "
    "before it, cultured skin cells or hair roots.",
)
TRANSPLANT_NOT_STATED = _family_remark(
    "transplant_not_stated",
    "Not stated when the recipient's sample was taken",
    "It was not stated that the recipient's sample was taken before any transplant. Blood after one is the donor's, "
    "and the matches would then be to the donor.",
)
RECIPIENT_UNUSABLE = _family_stop(
    "recipient_unusable",
    "The recipient's sample cannot be used",
    "The recipient's sample did not pass the checks, so nothing can be compared with it. Take another. Where disease "
    "or a transplant may have changed the blood, use cultured skin cells or hair roots.",
)
RECIPIENT_MIXED = _family_doubt(
    "recipient_mixed",
    "The recipient's sample may be a mixture",
    "The recipient's sample seems to hold a little of a second person's DNA. After a transplant, that little may be "
    "the recipient's own, and the matches would be to the donor. Use DNA that was stored before any transplant, or "
    "cultured skin cells.",
)
RECIPIENTS_SEX = _family_stop(
    "sex_mismatch",
    "The recipient's sample is of the other sex",
    "The X chromosomes of the recipient's sample go against their stated sex. It may be a sibling's or a donor's.",
    consent=("parentage",),
)
WHO_IS_THE_RECIPIENT = MessageKind(
    "who_is_the_recipient",
    "HLA matches rest on who the recipient is",
    "The matches rest on the sample of {tube} being the recipient's own. A sibling's DNA in its place would "
    "pass the checks, and other embryos would then seem matched.",
    "confirmation",
    shared=True,
)
RECOMBINANT_RECIPIENT = _family_remark(
    "recombinant_recipient",
    "Crossover in the recipient",
    "The recipient's copy from the {parent} crosses over between {first} and {second}. Hardly any embryo will match "
    "on both sides of it. Ask the transplant team which mismatch they would accept.",
)
FEW_MEIOSES = _family_remark(
    "few_meioses",
    "A crossover in the recipient would not show yet",
    "About 1 recipient in 50 has a crossover among the five genes, and then hardly any embryo matches in full. It "
    "takes two embryos or siblings to show one.",
)
ALIKE = _family_remark(
    "haplotypes_alike",
    "A parent's two haplotypes look alike",
    "The {parent} has next to no heterozygous SNPs among the HLA genes, so either of their haplotypes may match. No "
    "mismatch is stated on that side. HLA typing of the {parent} would settle it.",
)
SHARED = _family_remark(
    "shared_haplotype",
    "The parents share a haplotype",
    "The parents seem to have an HLA haplotype in common, so an embryo may have more of the recipient's HLA types "
    "than is counted here. HLA typing of the parents would show it.",
    consent=("parentage",),
)
NO_FLANK = _family_remark(
    "no_flank",
    "No markers on one side",
    "The {parent} has no informative marker {side} the HLA genes. The calls lean on those among the genes, where "
    "reads often mis-map.",
)
LINKED_CONDITION = _family_remark(
    "linked_condition",
    "A condition lies near the HLA genes",
    "{condition} lies near the HLA genes, and is mostly inherited with them. If the recipient has it, so will most "
    "matched embryos: the chance of a usable one is then far below that given for independent genes.",
)
DISTRUSTED = MessageKind(
    "failed_elsewhere",
    "No result in PGT-M either",
    "PGT-M could not use its sample, so neither does this.",
    "stop",
)
FLANKS_ALONE = MessageKind(
    "flanks_alone",
    "From the flanks alone",
    "The {parent}'s haplotypes seem to cross over twice among the genes, which points to mis-mapped reads. Only what "
    "the flanks show, and those reads do not contradict, is stated.",
    "remark",
)
SAMPLE_FAILED = MessageKind(
    "hla_sample_failed",
    "A sample failed HLA matching's checks",
    "HLA matching withheld the result of {embryo}, whose sample failed its checks. Its other results may be of the "
    "same tube. The HLA tab has the reason.",
    "doubt",
)
