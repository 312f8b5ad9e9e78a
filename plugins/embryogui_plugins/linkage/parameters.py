"""Every number of linkage's own that can change a call. The model's are in ``embryogui.inheritance.parameters``."""

from __future__ import annotations

# ---- The categories of Xiong et al., as chances of carrying the variant

# The lowest is ``haplotyping.parameters.CLEARED``.
RISK = 0.1
DISEASE_RISK = 0.6
ESTABLISHED = 0.9

# The chance that a sex which only another test gave is wrong.
OTHER_TESTS_SEX_ERROR = 0.001

# ---- Where to look

# Share of a parent's sites inside their deletion that may be heterozygous, by errors of mapping.
HETEROZYGOUS_IN_DELETION = 0.2
# bp from the variant within which a crossover is named.
NEAR = 250_000
# Other chromosomes that it takes to tell two tubes of one embryo from siblings.
CHROMOSOMES_FOR_DUPLICATES = 10

# ---- The variant's reads

# Reads and their share that are too few to show the variant and too many for errors of sequencing,
# as where the variant's allele all but dropped out.
FAINT_READS = 4
FAINT_SHARE = 0.05
# A parent with under this share of reads, which a heterozygote has with under this chance, is taken to be mosaic.
MOSAIC_READS = (0.25, 0.0005)
# The same two figures below which the origin is not known, whatever was stated.
PERHAPS_MOSAIC_READS = (0.33, 0.03)
# Reads of the variant, and their share, from which a parent has no other allele.
HOMOZYGOUS_READS = 12
HOMOZYGOUS_SHARE = 0.96

# ---- Warnings

# The chance by linkage alone, of the variant or of its absence, below which a direct test goes against it.
AGAINST_LINKAGE = 0.01
# The chance of a wrong phase without one source, above which the phase rests on that source.
RESTS_ON = 0.01
# Times that a stated status must also lower that chance, so that one which adds next to nothing is not named.
RESTS_RATIO = 2
# The chance from which a relative is said to share neither of a parent's haplotypes, or both.
SURELY_SHARED = 0.9

# ---- Long reads. These chances are assumed, and rise with the errors that the family shows the file to have

# That a deeply read variant alone is on the wrong haplotype. Long reads err most in runs of one base, so at indels.
FLIPPED_SNV = 5e-5
FLIPPED_INDEL = 0.001
# The same where the file gives no reads to judge it by, and where it may then be in a small share of cells.
FLIPPED_WITHOUT_READS = 0.002
FLIPPED_IF_MOSAIC = 0.1
# That one long read has the wrong allele, or is given to the wrong haplotype.
LONG_READ_ERROR = 0.1

# ---- What is shown, which changes no call

# The chance of a wrong phase below which a picture names the haplotype with the variant.
SHOWN_PHASE = 0.01
# How far apart the chances of ALT on a parent's two haplotypes must be for a marker to be listed.
PHASED_MARKER = 0.8
# Shares of sites. A sample beyond these is poor for its kind: the first is for amplified DNA, the second for the rest.
# The model fits each sample's own rates, so a poor sample gives a less certain call rather than none.
LEAST_CALL_RATE = (0.3, 0.9)
MOST_DROPOUT = (0.3, 0.08)
MOST_FALSE_ALLELES = (0.15, 0.05)
MOST_MENDELIAN_ERRORS = (0.1, 0.03)
# Reads at a site.
LEAST_DEPTH = (0.5, 10)
