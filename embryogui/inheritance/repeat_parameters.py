"""Every number of the family model's STRs. A pair is for unamplified DNA, and then for amplified."""

from __future__ import annotations

# Shares of a population's alleles that no sample of the family shows, and that give no peak, as a primer fails on them.
UNSEEN_ALLELES = 0.15
NULL_ALLELES = 0.005
# Weight of an allele at which the family has only stutter, against one that it surely has.
STUTTER_ONLY_WEIGHT = 0.05
# The chance that a copy is read a repeat longer or shorter: by mutation, a typing error, or an early slip in PCR.
MUTATION = (0.002, 0.004)
# SD of the log of a copy's height against the strongest, and the chance that it is faint beyond that.
IMBALANCE = (0.35, 0.9)
FAINT_ANYWAY = 0.003
# The chances that an allele which is not there shows as nothing, as at most faint, and at all.
DROP_IN_AT_MOST = ((0.98, 0.9997, 1.0), (0.97, 0.998, 1.0))
# The chance that a trace says nothing of its sample: a wrong well, another dye's peaks, or a wrong cell of a grid.
WRONG_TRACE = (0.001, 0.004)
# The chances that a copy drops out which are tried for each sample, their priors, and where a fit starts.
DROPOUTS = (0.003, 0.05, 0.12, 0.25, 0.45)
DROPOUT_PRIORS = ((0.99, 0.004, 0.003, 0.002, 0.001), (0.0, 0.35, 0.4, 0.18, 0.07))
USUAL_DROPOUT = (0.003, 0.12)
# The chance that a marker fails in a sample for some other reason than the dropout of every copy.
FAILED_MARKER = 0.05
# A floor under the chance of any peak, for copies that are all null.
LEAST_CHANCE_OF_PEAKS = 0.01
# Peaks of one trace that are weighed, the tallest first: three alleles with their stutter.
MOST_PEAKS = 6
# Alleles of one marker that are tried as the parents', and the pairs of genotypes over which dropout is fitted.
MOST_ALLELES = 8
LIKELIEST_COUPLES = 40
# While the parents' alleles are found, the chance that any other sample is not what it is said to be.
STRAY_SAMPLE = 0.02
# Share of the markers that a sample was tried at, below which so few gave peaks that its amplification has failed.
LEAST_CALL_RATE = 0.3
# The prior of being spoilt in every sample, which is none that counts.
SPOILT = 1e-25
# Log odds from which a tube's STRs are of other DNA than its SNPs: more than one wrong trace can give.
OTHER_DNA_ODDS = 7.0
