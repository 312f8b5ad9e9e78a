"""Every number of this package that can change a call."""

from __future__ import annotations

# Mb on each side of a variant from which markers are taken, unless a flank has too few.
WINDOW_MB = 1.5

# The chance of carrying a variant below which Xiong et al. call it absent.
CLEARED = 1e-4

# ---- Where to look

# bp on each side in which informative SNPs are counted, as guidelines count them.
FLANK = 1_000_000
# Informative SNPs on each side. The window is widened until it has so many, as some will have no data.
FLANK_MARKERS = 20
# bp. With no SNP this near, the position is likelier wrong than in a gap: SMN1's is under 2 Mb wide.
WIDEST_GAP = 3_000_000
# bp on each side of a bare position that may be deleted, and the homozygous sites that outweigh a heterozygous one.
LONGEST_DELETION = 3_000_000
HETEROZYGOTE_COST = 6
# bp within which two crossovers are rarer than a stretch of bad data, and than a wrong phase of thinly read parents.
DOUBLE_CROSSOVER = 2_000_000
# bp from a variant to which sparse data are checked. Reads are slow to count, and dense, so they are not.
CHECK_REACH = 10_000_000
# bp to which aligned reads are counted again, where a flank has too few markers.
WIDENED_READS = 5_000_000
# Sites. The checks look beyond the window until the usual amplified sample has data at this many.
SITES_TO_CHECK = 1500
# Times the window's sites that a wider region must have to be worth a second fit.
WORTH_WIDENING = 1.3
# bp between two parents' variants beyond which they are not in one gene: the longest has 2.5 Mb.
MAX_APART = 5_000_000
# bp of each other chromosome that give some hundreds of markers, by the kind of file.
SURVEY_WIDTHS = {"vcf": 3_000_000, "bcf": 3_000_000, "array": 15_000_000, "alignments": 100_000}
# Markers on one other chromosome: fewer tell nothing, and more only cost time.
MIN_SURVEY_SITES = 20
MAX_SURVEY_SITES = 400
# Share of those sites below which a failed sample may just be of a panel that does not cover them.
SURVEYED_CALL_RATE = 0.1
# bp on each side within which STRs are used. Further off, a marker has crossed over in every tenth meiosis or more.
STR_REACH = 10_000_000
# SNPs that one STR stands for where markers are counted, as it shows both haplotypes and a SNP only one.
SNPS_IN_AN_STR = 3
# Plain odds from one STR for either haplotype, from which a table marks it as sure and as weak.
SURE_MARK = 15
WEAK_MARK = 2.5
# The chance from which a table names a haplotype's allele.
NAMED_ALLELE = 0.8
# Heterozygous STRs at which two parents cannot be alike by chance, even as cousins.
STRS_FOR_SAME_PARENTS = 3
# bp by which a run's sizes may be off, and the markers with an allele of neither parent that such a shift must mend.
LONGEST_SHIFT = 4
STRAYS_FOR_SHIFT = 2
# Share of the family's usual tallest peak from which one in a negative control counts.
PEAK_IN_BLANK = 0.1
# Share of a file's traces that its export may have cut short. With more, sound samples would seem to have failed.
MOST_CUT_TRACES = 2 / 3

# ---- Whose tube it is

# Sites with reads from which two samples cannot be the same read for read by chance.
SITES_FOR_COPIES = 50
# Sites with ALT on X that are needed to tell a parent's sex.
SITES_FOR_SEX = 30
# Two X chromosomes are heterozygous at over this share of them, and this many times as often as one.
TWO_X_SHARE = 0.3
TWO_X_RATIO = 3
# Plain odds. Samples disagree when they are this much likelier apart than together.
DISAGREEMENT_ODDS = 1000
# A relative's tube fits as the couple's child where it has so many alleles that their own side's parent lacks, and at
# most this many Mendelian errors for each. An STR counts as four SNPs.
NEW_ALLELES_FOR_CHILD = 20
STRANGE_IN_A_CHILD = 0.05
SNPS_IN_A_NEW_STR_ALLELE = 4
# Reads on which each of the three calls must rest there.
DEPTH_FOR_DESCENT = 6

# ---- Solving

# States times sites that a joint chain may have, which take about 160 MB.
MAX_CELLS = 20_000_000
# A family with no more states, and no more samples beside the parents, is solved exactly in a moment.
EXACT_STATES = 600
EXACT_SAMPLES = 5
# The chance of being heterozygous above which a parent's site counts as informative.
INFORMATIVE = 0.7
# How sure its alleles and its haplotype must be for a SNP to be counted in a table of evidence.
SURE_KEY = 0.9

# ---- The variant's reads

# Reads and their share that show the variant, beyond errors of sequencing.
SHOWING_READS = 3
SHOWING_SHARE = 0.1
# The depth and the share that show its absence.
ABSENT_DEPTH = 10
ABSENT_SHARE = 0.03
# Reads. Unamplified ones this deep miss one allele of a heterozygote once in 30,000 times.
DEEP = 15
# Shares of such reads below which a parent lacks the variant, and from which they are heterozygous.
RULED_OUT_SHARE = 0.04
HETEROZYGOUS_SHARE = 0.25

# ---- Long reads

# Share of a file's phased sites. A phaser of reads names every site's set, so more unnamed are a panel's.
UNNAMED_SHARE = 0.01
# Markers that the variant's block must hold, so that one false site cannot decide.
MARKERS_IN_BLOCK = 3
# bp. A file's only block that is longer may be statistical phase under one name.
UNBROKEN_BLOCK = 2_000_000
# Sites of a window at which the family's own phase may be wrong, however sure it seems.
FAMILYS_OWN_FLIPS = 1

# ---- Warnings

# Share of cells. A mosaic change at the locus is a doubt below it, and withholds the call from there up.
LOW_MOSAIC = 0.5
