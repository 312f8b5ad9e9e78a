"""Every number of HLA matching's own that can change a call."""

# The chance of error below which a gene's match or mismatch is stated, and a whole embryo is called matched.
SURE = 0.005
# The chance that the SNPs among the genes put a crossover on the wrong side of one, as mis-mapped reads can. Assumed.
INSIDE_MISLEADS = 0.002
# bp. A gene's chance is the mean of those this far to each side, as its own reads are the likeliest to mis-map.
GUARD = 50_000
# How far apart the two readings' chances must be for one to contradict the other.
OPPOSED = 0.9
# bp before HLA-A and after HLA-DPB1 that are not flank yet: HLA-F, HLA-G and their pseudogenes, and HLA-DPB2.
MARGINS = (250_000, 50_000)
# Mb of flank on each side in the reading that has the SNPs among the genes too. It is widened where they are few.
INNER_WINDOW_MB = 0.75
# A parent's two haplotypes look alike where they are heterozygous at under this share of the markers among the genes
# (the usual share is over a third), given so many markers.
ALIKE_SHARE = 0.05
MARKERS_FOR_ALIKE = 30
# The share of those markers at which the parents must have a haplotype in common for the report to say so.
SHARED_SHARE = 0.8
# bp from the genes within which a condition's gene goes with the HLA haplotype in over 80% of meioses.
LINKED = 15_000_000
