"""Every number that takes part in turning read depth into copy number, with its unit and its reason.

A *ratio* is depth over that of two copies, a *level* is a distance from normal in copies, and a *z* is in standard
errors. Most were chosen on simulated runs and a few real cells. Changing one changes answers, so raise the
``revision`` of each analysis that uses them.
"""

# Which samples are used, unless the laboratory has limits of its own.

# Usable reads, which give about 35 to a bin of 1 Mb; and the relative SD of such a bin.
FEWEST_READS = 100_000
MOST_NOISE = 0.3
# A read of lower quality has over one chance in a hundred of lying elsewhere.
LOWEST_MAPPING_QUALITY = 20
# Mb of autosomes with data: half of them. With less, the scale of two copies is a guess.
FEWEST_MB = 1500
# Times the reads in the usable bins, which lack the masked ones. Any more lie in amplicons, and do not count.
MASKED_READS_ALLOWANCE = 1.3

# Which bins are used.

# Bases. Wider than any amplicon, or set of them around one variant.
AMPLICON_REACH = 50_000
# Bases. Duplicated sequence, where reads map poorly, reaches this far from centromeres and heterochromatin.
HETEROCHROMATIN_FLANK = 7_000_000
# Reads are of a targeted test where this share of them lies in so few Mb (2% of the genome), and those Mb have
# this many reads each: a handful of reads lies in few Mb by chance.
TARGETED_SHARE = 0.9
TARGETED_MB = 60
TARGETED_READS_PER_MB = 10
# Share of the usual depth, over all samples, under which a bin holds only stray reads.
DEAD_BIN_SHARE = 0.08
# Reads in the usual bin, over all samples. With fewer, a bin may be empty by chance.
FEWEST_READS_TO_JUDGE_A_BIN = 12
# Share of a bin where reads map uniquely. Below it, depth follows the aligner more than the DNA.
LOWEST_MAPPABILITY = 0.9
# The same for bins of over this many bases.
WIDE_BIN = 1_500_000
LOWEST_WIDE_MAPPABILITY = 0.75
# Y has few such bins, so less will do there; and its best few are kept in any case.
LOWEST_Y_MAPPABILITY = 0.7
FEWEST_Y_BINS = 3
# Share of a bin on ENCODE's blacklist. With more, real cells' depth is off by over a tenth.
MOST_BLACKLISTED = 0.15
# Shares of a whole bin, before and after merging. Less is a stub, too noisy to weigh like the others.
SMALLEST_BIN = 0.3
SMALLEST_MERGED_BIN = 0.4
# Share of bases. No real stretch has less GC, so a lower figure marks a gap in the assembly.
LOWEST_GC = 0.2
# Share of the usual depth in the gaps of the assembly. Real alignments have none there.
READS_IN_GAPS = 0.3
# Times the usual depth, plus reads for thin samples. More is a pile-up or an amplicon, and not a copy number.
SPIKE_RATIO = 6
SPIKE_READS = 20
# A merged bin is judged by this quantile of the samples, so that a loss in most of them does not mask it.
LIVE_BIN_QUANTILE = 0.75
# Ratios that it must then reach: well under one copy, and half of that on X, for a run of males.
LIVE_BIN_RATIO = 0.2
LIVE_X_BIN_RATIO = 0.1
# Share of its chromosome's depth that a bin beside heterochromatin needs. Poor mapping there mimics a loss.
FLANK_BIN_SHARE = 0.8
# So many such bins in a row, with a mean under this share, are more like a loss.
FLANK_LOSS_BINS = 4
FLANK_LOSS_SHARE = 0.62
# Share of bases. The genome's GC content, for a bin that has none given.
GENOME_GC = 0.41
# SD between bins. Real GC content varies by 0.04, so a flatter column says nothing.
FLATTEST_GC = 0.012
# Mb of euchromatin with no usable bin that could hide a segment of 10 Mb.
HOLE_MB = 9
# Empty bins in a row, and the chance of such a row in a genome, from which both copies may be lost there.
FEWEST_EMPTY_BINS = 2
EMPTY_BY_CHANCE = 0.01

# Correcting bias.

# Quantiles of GC content beyond which the curve is held level: a cubic runs wild where there are no data.
GC_RANGE = (0.002, 0.998)
# The middle and the scale of GC content in the regression, which keep its terms near 1.
GC_CENTRE = 0.42
GC_SCALE = 10
# Huber's regression: its rounds, the SDs from which a bin weighs less, and a ridge for terms that are alike.
HUBER_ROUNDS = 3
HUBER_SDS = 2
RIDGE = 1e-3
# Samples needed for a median that one odd sample cannot move.
FEWEST_FOR_A_MEDIAN = 3
# SDs from that median at which a reference sample is clipped, so that its own spikes do not become bias.
REFERENCE_CLIP_SDS = 3
# Log ratio. No real bias is larger (twentyfold), so more is a fit that has run wild.
LARGEST_BIAS = 3
# Ratio that stands in for no depth, whose logarithm would be infinite.
LOWEST_RATIO = 0.05
# Ratio under which a region has no copy, and so tells nothing of bias.
NO_COPY_RATIO = 0.2

# Patterns of bias that are learnt from the run.

# Samples for each pattern: with fewer, one sample's mosaic would show in the others. More patterns gain nothing.
SAMPLES_PER_PATTERN = 4
MOST_PATTERNS = 3
# Mb on each side of the running mean that brings out a pattern's waves.
PATTERN_REACH_MB = 2
# Mb of the stretches inside which a pattern's strength is measured: a few waves, and less than most mosaics.
PATTERN_STRETCH_MB = 20
# About so many stretches of the genome vary independently after that, less what a median loses.
INDEPENDENT_STRETCHES = 200
# Rounds of learning. The first takes only whole copies for real, as a smaller shift may be the pattern's.
PATTERN_ROUNDS = 3
# A ridge, in samples, for bins where few have their normal copies.
PATTERN_RIDGE = 0.5

# Noise.

# Mb. Waviness is the relative SD of a stretch of this length.
WAVINESS_MB = 10
# Mb over which amplification's waves fade. The one that fits a sample best is taken.
WAVE_REACHES_MB = (1.5, 3, 5, 8, 12, 20)
# Mb of lags, and at least so many bins, to which the waves are fitted. Beyond that, events outweigh them.
LONGEST_LAG_MB = 16
FEWEST_LAGS = 4
# Bins. More than any chromosome has once they are merged.
MOST_BINS = 700
# SDs at which residuals and single bins are clipped, so that a spike is neither noise nor a segment.
OUTLIER_SDS = 4
# Times the variance that their bins explain, beyond which whole chromosomes' scatter counts as noise of its own.
CHROMOSOME_SCATTER = 2
# Relative SD of a whole chromosome that no depth removes. In real alignments, each cell adds one of its own, and
# mapping adds one that a reference takes out. Those two are from the scatter of three real cells' chromosomes.
CHROMOSOME_SD = 0.008
CELL_SD = 0.018
MAPPING_SD = 0.025
# Stretches that stand out are found by a running mean with this many Mb on each side, in this many rounds. They lie
# this ratio from the rest, which is a mosaic in a fifth of the cells, and this many of the rest's SDs.
STRETCH_REACH_MB = 10
STRETCH_ROUNDS = 3
STRETCH_SHIFT = 0.1
STRETCH_SDS = 2.5
# The SDs that waves do not reach in a genome, so that even one such stretch is not noise.
LONE_STRETCH_SDS = 4.5
# Shares of the genome. Waves alone put about 0.01 in such stretches; from the first they are not counted as noise.
# The second must be left to measure it.
MANY_STRETCHES = 0.03
LEAST_QUIET = 0.4
# Noise grows as this power of the ratio, between counting's 1/2 and amplification's 1. It stops falling at this ratio.
NOISE_POWER = 2 / 3
LOWEST_NOISE_RATIO = 0.3
# One copy has half the reads, and so about this many times the relative noise of two.
ONE_COPY_NOISE = 1.25

# Segments.

# The z needed rises with the number of places where chance could give such a piece: 24 chromosomes, their ends, or
# anywhere. A piece short of a whole copy needs more, as waves look like it.
Z_WHOLE = 3.7
Z_TERMINAL = 4.1
Z_INSIDE = 4.7
Z_SHORT = 5.4
Z_MOSAIC_SEGMENT = 5.3
# A piece that falls short of these is still probable from a z that about one euploid in a hundred reaches.
Z_PROBABLE_WHOLE = 3.2
Z_PROBABLE_SEGMENT = 4.7
# Bins. In fewer, two odd ones make a piece, so it is never merely probable.
FEWEST_PROBABLE_BINS = 4
# Mb up to which an inner piece is short: ten bins, less rounding.
SHORT_PIECE_MB = 9.5
# Mb. Fewer bins than this cannot be told from a spike.
SHORTEST_PIECE_MB = 3
# The z at which a cut is tried, and that at which it is kept beside a piece that differs from normal.
Z_CUT = 3.8
Z_KEEP_CUT = 3
# A cut between two pieces that are shifted alike needs more, or a wave would split one trisomy in two. They are
# alike where the smaller level is this share of the larger.
Z_KEEP_CUT_IN_EVENT = 5.5
ALIKE_LEVELS = 0.35
# Level from which a piece is taken for a whole copy: two thirds, which allows for a short piece's error.
WHOLE_COPY = 0.65
# Level under which a piece is left in the bias and the noise, as it is no larger than they are.
SMALLEST_LEVEL = 0.15
# The first guess at large events: Mb on each side of its running mean, and the ratio and the SDs that count.
ROUGH_REACH_MB = 7
ROUGH_SHIFT = 0.15
ROUGH_SDS = 3
# Chromosomes within this share of the median one set the scale of two copies.
EVEN_CHROMOSOME = 0.1

# The sex chromosomes.

# Copies of Y that make a male, and the fewer that do beside one X. Stray reads give a female under 0.1.
MALE_Y = 0.5
TRACE_OF_Y = 0.2
# Copies. Midway between one X and two.
ONE_X_UNDER = 1.5
# Quantile of Y's bins that gives its first estimate: above the median, as many of them map poorly.
Y_QUANTILE = 0.6
# Y's well covered bins are at this quantile of the males' depth. A bin is used from the first share of that where
# repeats show as gaps, and otherwise from the second.
GOOD_Y_QUANTILE = 0.8
GOOD_Y_SHARE_WITH_REPEATS = 0.7
GOOD_Y_SHARE = 0.25
# Copies. The SD that mapping adds to Y, in real alignments and otherwise.
Y_MAPPING_SD_WITH_REPEATS = 0.12
Y_MAPPING_SD = 0.03
# Copies by which a male's Y is nearer to none or two than to one, however noisy it is.
PROBABLE_Y = 0.5
# Copies. Where the males' median Y lies in this range it is one copy, and sets the scale.
USUAL_Y = (0.6, 1.3)

# The run as its own reference.

# Rounds of fitting: with no reference, with a rough one, and with a clean one.
ROUNDS = 3
# Times the noise limit that a reference may have in the rough round, when its noise still holds the shared bias.
ROUGH_NOISE_ALLOWANCE = 1.5
# Times the run's median variance, beyond which a sample adds more noise to the reference than it takes out.
NOISIEST_REFERENCE = 6
# From this many samples, a shift short of a whole copy that they all show is more likely the method's than theirs.
LARGE_RUN = 6
# Log ratio. A reference this near to the normal samples' level, with most samples normal, needs no moving.
ANCHOR_TOLERANCE = 0.05
# Samples are alike in a region within so many SDs of its bias, kept between these log ratios: above one sample's
# noise, and under a low mosaic.
ALIKE_SDS = 1.5
ALIKE_RANGE = (0.07, 0.12)
# The weight of the log of a group's size, against its distance from two copies, in choosing the normal group.
MAJORITY_WEIGHT = 1.5
# The level and the z from which a shift in every sample is theirs, and not bias. Only a small run may share a mosaic.
SHARED_COPY = (WHOLE_COPY, Z_INSIDE)
SHARED_MOSAIC_CHROMOSOME = (0.25, 4)
SHARED_MOSAIC_SEGMENT = (0.25, Z_MOSAIC_SEGMENT)
# Share of the median sample's whole copy beyond which the sample nearest to normal has that change too.
STRAGGLER_SHARE = 0.4
