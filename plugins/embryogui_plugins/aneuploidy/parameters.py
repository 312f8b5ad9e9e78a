"""Every number that decides a chromosome result, with its unit and its reason.

The laboratory's own limits are in ``inputs.Limits``, and those of copy number itself in ``embryogui.depth``. A *level*
is a distance from normal in copies, a *share* is of 1, and a *z* is in standard errors. Changing one changes answers,
so raise the analysis's ``revision``.
"""

# Which data are used.

# Bytes. A family's VCF of one locus is a few megabytes at most.
GENOME_WIDE_BYTES = 20_000_000
# Samples in a panel of normals: enough for a median, and no more than lower the noise by 1%.
SMALLEST_PANEL = 3
LARGEST_PANEL = 48

# Calls from depth.

# Share of the smallest size that such a segment may measure, since its breakpoints are a few bins out.
SIZE_TOLERANCE = 0.7
# Times the length of its own bins that a segment may count for, where it reaches across masked ones.
MOST_SIZE_PER_MEASURED = 2
# Copies. Pieces within this range are one level, which is under the step of any callable mosaic and a whole copy.
EVEN_LEVELS = 0.35
# A piece within this z of its two neighbours is a chance dip in their chromosome.
Z_DIP = 5.5
# A piece within this z of a whole copy is not called mosaic: a short piece's level is too rough for that.
Z_WHOLE_COPY = 2.5
# The level that is published for a mosaic of unknown level, which must not pass for a low one.
UNKNOWN_MOSAIC_LEVEL = 0.5
# Waviness beyond the limit would often hide a third copy of a segment of this many Mb. The limit rises as this
# power of the smallest size, since waves average out slowly.
WAVY_SEGMENT_MB = 10
MAX_WAVINESS = 0.115
WAVINESS_POWER = 0.25
# Times that limit which an array may have, where allele shares show the large changes that its depth cannot.
ARRAY_WAVINESS_ALLOWANCE = 1.4
# Relative error beyond which a third copy of a chromosome would often be missed.
MAX_CHROMOSOME_ERROR = 0.085
# Copies beyond the mosaic limit at which a chromosome is too far out to be euploid, though within its noise.
UNEXPLAINED_SHIFT = 0.1
# Kendall's tau from which the autosomes' depth follows their GC content, which chance gives in 1 sample of 300; and
# the share of the mosaic limit from which the shift that this foretells, with noise, may pass for a mosaic.
FOLLOWS_GC = 0.45
GC_SHIFT_SHARE = 0.75
# A shift that is not called is a doubt from this many copies under the mosaic limit, which is about a large
# chromosome's error.
NEAR_LIMIT = 0.04
# Level of a whole run's chromosome, a third of the cells, that no kit's bias should reach.
SHIFTED_RUN = 0.32
# Embryos. A larger run is not one couple's, so what it shares is almost surely bias.
LARGEST_FAMILY = 30
# Two segments are the same where they have this share of their joint length in common.
SAME_SEGMENT = 0.5
# The z at which a sample has a segment that others showed. There is no search, so one in a thousand reaches it.
Z_RECURRING = 3.3
# Bases from a chromosome's end within which a segment reaches it: other laboratories give their last probe.
TERMINAL_BASES = 2_000_000
# Copies from a whole number at which X is intermediate; a triploid's is at 1/3. X and Y then make two copies
# unless their sum is this many of Y's errors away.
INTERMEDIATE_X = 0.15
Z_TWO_SEX_CHROMOSOMES = 4
# Share of a chromosome. A longer stretch with no data is more likely lost than left out of the file.
LONGEST_HOLE = 0.5
# Other samples that must lack the same stretch, before that is put down to the file.
REFERENCES_FOR_A_HOLE = 2

# The parents' shares of an embryo's alleles.

# A region's share needs this many informative sites, in this many different Mb: dropout moves neighbours together.
FEWEST_SITES = 15
FEWEST_BLOCKS = 8
# Sites in one Mb that count in full, for the same reason.
SITES_PER_BLOCK = 10
# Autosomes with a share, for genotypes to count as genome-wide. A sparse panel may miss the smallest few.
FEWEST_CHROMOSOMES = 18
# SDs of a region's share and of the genome's that no number of sites removes, from reference bias.
REGION_SHARE_SD = 0.012
GENOME_SHARE_SD = 0.008
# Share of alleles that neither parent has: 2% in a real amplified biopsy, and 6% against a wrong parent.
MAX_FOREIGN = 0.035
# Share of an array's probes with no call. A sound amplified biopsy has well under this.
MAX_NO_CALLS = 0.3
# Distances of the father's share from a half, each with its z. A third copy gives 1/6, and one parent alone 1/2.
ONE_PARENT = (0.32, 4.5)
UNEVEN_CHROMOSOME = (0.1, 4.5)
UNEVEN_GENOME = (0.07, 4)
# Depth has already found the change, so less is needed to name its parent.
ORIGIN = (0.04, 3)
# The z by which one parent's share must also pass that of a third copy.
Z_BEYOND_THIRDS = 2.5
# Distance from 1/3 or 2/3 within which the whole genome's share fits triploidy.
THIRDS_TOLERANCE = 0.06
# The father's share of a male's X: an extra X is his from the first, at this z, and the mother's under the second.
PATERNAL_X = 0.15
Z_PATERNAL_X = 4
MATERNAL_X = 0.12
# Depth and genotypes of one tube disagree where a male has this share of the father's X, at this z: half of a
# female's. So they do where a whole copy is gained or lost and the share is this near to a half, at that z from thirds.
FATHERS_X_IN_A_MALE = 0.25
EVEN_SHARE = 0.04
Z_DISAGREE = 4
# Share of sites that an export's calls or B-allele frequencies must have, to count as having them.
MOST_SITES = 0.5
# Share of homozygous calls with which B-allele frequencies must agree, for B to be the same allele as ALT.
BAF_AGREEMENT = 0.9
# An egg's extra set varies between windows of this many Mb, of which it takes this many to tell. An allele is absent
# under this share of the reads, and the mother's must vary this many times as much as the father's.
RECOMBINATION_WINDOW_MB = 15
FEWEST_WINDOWS = 50
ABSENT_ALLELE = 0.08
RECOMBINED_PATCHINESS = 1.5

# The origin of a trisomy. Evidence is a natural log of a likelihood ratio.

# Reads that a site counts for at most, and that a call stands for: amplification's noise outweighs any more.
MOST_READS = 20
# The values tried for an embryo's dropout, for the concentration of its allele shares, and for the share of an
# allele that it lacks. They span a bulk sample to a single cell, and are fitted to so many sites.
DROPOUTS = (0.001, 0.03, 0.08, 0.15, 0.3, 0.5)
EVENNESSES = (2, 5, 12, 100)
STRAY_SHARES = (0.005, 0.02, 0.05, 0.1)
SITES_TO_FIT = 2000
# The concentration of an absent allele's share, and the share of sites that follow no rule, as where reads mis-map.
STRAY_EVENNESS = 12
ODD_SITES = 0.02
# The most that one Mb can say, so that a block of mis-mapped sites is never evidence alone.
MOST_BLOCK_EVIDENCE = 2.5
# Evidence for both haplotypes somewhere: about 3,000 to 1 for meiotic, and no better than even for mitotic. That
# also needs this much for one haplotype over the whole chromosome, so that a lack of data is not taken for it.
MEIOTIC_EVIDENCE = 8
NOT_MEIOTIC_EVIDENCE = 0
ONE_HAPLOTYPE_EVIDENCE = 15

# Arrays.

# Arrays compress the log ratio: one copy reads about -0.6 and three about +0.35, not -1 and +0.58.
LOG_R_COMPRESSION = 0.6
# Log R ratios beyond these are failed probes, and not copy numbers.
LOG_R_RANGE = (-2, 1.5)
# Probes in a bin of 1 Mb. With fewer, one bad probe sets its level.
FEWEST_PROBES_IN_A_BIN = 4
# Probes that a chromosome needs for its heterozygosity, heterozygous ones for their balance, and Y's for its calls.
FEWEST_PROBES = 100
FEWEST_HETEROZYGOUS_PROBES = 30
FEWEST_Y_PROBES = 10
# Distance of a B-allele frequency from a half within which a probe has both alleles. Thirds lie at 0.17.
HETEROZYGOUS_BAF = 0.3
# Share of heterozygous probes in the usual chromosome. Sound arrays have 0.2 to 0.4; less is one set or a failure.
LOWEST_HETEROZYGOSITY = 0.06
# Shares of the usual heterozygosity: under the first a chromosome has one haplotype, and over the second it has two.
LOST_HETEROZYGOSITY = 0.25
KEPT_HETEROZYGOSITY = 0.8
# A chromosome is in thirds where its share of probes nearer to thirds passes the usual by this much, and by this z.
THIRDS_EXCESS = 0.18
Z_THIRDS = 4
# Share of such probes from which the whole genome is in thirds. Amplification alone gives up to two thirds.
THIRDS_THROUGHOUT = 0.72
# Copies by log R ratio: one haplotype is disomy from the first, and thirds are trisomy from the second.
DISOMY_COPIES = 1.7
TRISOMY_COPIES = 2.6
# X's heterozygosity, as a share of the autosomes', up to which there is one X and from which there are two.
ONE_X_HETEROZYGOSITY = 0.25
TWO_X_HETEROZYGOSITY = 0.45
# Share of Y's probes with a call, up to which there is no Y and from which there is one.
NO_Y_CALLS = 0.3
Y_CALLS = 0.7
# Log R ratio under which Y has no signal.
NO_Y_LOG_R = -1

# Several results of one embryo.

# Bases. Changes of one kind that start in the same stretch of this length are listed once.
SAME_CHANGE_BASES = 20_000_000
