"""Every number of the family model and the sample checks that can change a call.

Odds are natural logarithms unless a name says otherwise. "Set by simulation" refers to
``benchmarks/linkage_accuracy.py``. A change here changes answers: raise the revision of each analysis that uses it.
"""

from __future__ import annotations

# ---- The genetic map

# cM per Mb, added everywhere: a population's map has cold stretches where one family may still cross over.
BACKGROUND_CM_PER_MB = 0.3
# Times the map's rate: men cross over more often in the first pseudoautosomal region than its map says.
PSEUDOAUTOSOMAL_RATE = 2.5
# Times the map's rate. A grandparent's haplotype never changes, but an error of phase must not force the rest.
GRANDPARENT_RATE = 0.05

# ---- Phased files

# Times the map's rate: statistical phase, which names no blocks, has a switch error every 2 cM or so.
STATISTICAL_SWITCH_RATE = 50.0
# Share of heterozygous sites. Unnamed phase at fewer is a short-read caller's, of neighbours alone.
PHASED_THROUGHOUT = 0.8
# The chance of a switch error between two neighbouring sites of a block of long reads.
SWITCH_ERROR = 1 / 3000
# bp. Fewer reads span a longer gap, so that chance doubles at this one and grows with its square: 1% at 55 kb.
WELL_SPANNED = 10_000
# bp. No read spans a longer gap, so a block's name that comes again after it is another block's.
LONGEST_LINK = 250_000
# bp. A shorter block is a short-read caller's, and tells too little.
SHORTEST_BLOCK = 2000
# Share of sites whose phase is wrong alone. Most of them are no true heterozygotes.
FLIPPED_SITES = 0.003
# The chance from which the family's phase of a site is sure enough to check a file by.
SURE_PHASE = 0.999

# ---- Relatives beyond children and grandparents

# By kind: the chance of having a given haplotype of the parent, and the meioses that lie between the two. A more
# distant relative is taken for the parent's first cousin; hundreds of markers soon outweigh the difference.
SHARED_BY_KIN = {"aunt_or_uncle": (1 / 2, 2), "cousin": (1 / 4, 3), "relative": (1 / 8, 4)}
# Share of the genome where a stranger's haplotype looks like a given one, and the mean Morgans of such a run. Real
# runs are mostly far shorter, but it is the few long ones that would pass for descent.
ALIKE_SHARE = 0.2
ALIKE_MORGANS = 0.002

# ---- Sites

# Shares of sites with 0 to 4 ALT alleles in the couple, then with the two artefacts, as in called VCFs.
SITE_KINDS = (0.05, 0.37, 0.24, 0.17, 0.14, 0.005, 0.025)
# Chances that a stranger's copy has ALT, by the couple's ALT alleles: between sequencing's and sparse arrays'.
STRANGERS_ALT = (0.07, 0.2, 0.5, 0.8, 0.91)
# The same chance for a disease allele, which is rare outside the couple.
STRANGERS_VARIANT = 0.01
# Alleles that those chances weigh, so that a stranger's first allele tells a little of the second.
STRANGERS_PRIOR_ALLELES = 5
# Sites on each side from which a site's prior is learnt, about one block of linkage disequilibrium.
NEAR_SITES = 15
# Sites that the plain prior weighs beside them, so that no genotype becomes impossible.
PLAIN_PRIOR_SITES = 6
# Share of sites: artefacts also come singly, among clean neighbours.
MIN_ARTEFACT_SHARE = 0.005
# Share of sites that each further sample may show to be artefacts, and the most: one sample may be a wrong tube.
ARTEFACT_SHARE_PER_WITNESS = 0.02
MAX_ARTEFACT_SHARE = 0.12
# Sites on each side, and the odds over them, that show related parents to share a haplotype: beyond chance runs.
SHARING_SITES = 300
SHARING_ODDS = 40
# Weight of a site at which a shared haplotype differs, by mutation or a wrong genotype.
SHARING_MISMATCH = 0.01
# A shared haplotype is reported from this many bp and sites, with so many expected opposite homozygotes a side.
SHARED_LENGTH = 1_000_000
SHARED_SITES = 250
SHARED_OPPOSITES = 2.5
# bp between the markers kept where a donor has no sample, whose unknown alleles come in runs.
DONOR_SPACING = 8_000
# bp. Sites this close share reads, so k of them count as the square root of k, up to this many.
READ_REACH = 100
MAX_CROWD = 4

# ---- Bad blocks, where a paralogue's reads pile up

# bp over which a site's surroundings are judged: the shortest such block.
BLOCK = 50_000
# Share of its 100 kb on ENCODE's blacklist from which a site is set aside.
BLACKLISTED = 0.5
# Share of its bases where a read maps to one place, below which it is set aside too: the usual share is over 0.8.
MAPPABLE = 0.6
# Share of a block's markers at which both parents are heterozygous that marks it, and the markers that this takes.
HETEROZYGOUS_IN_BOTH = 0.4
MARKERS_IN_BLOCK = 30
# Markers in a block, four times the usual, that only a tandem repeat gives.
CROWDED_BLOCK = 300
# Reads, and the share of the rarer allele below which a heterozygous site is uneven: 1 in 10 or fewer by chance.
BALANCE_DEPTH = 15
UNEVEN_SITE = 0.3
# Share of uneven sites that marks a block, or an amplified sample, and the sites that a block needs.
UNEVEN_SHARE = 0.4
SITES_IN_BLOCK = 8
# Times a parent's usual depth that marks a block: one more copy gives 1.5. A deletion halves it, and is no fault.
DEEP_BLOCK = 1.3
# Depth counts only where the median block is within this ratio of the lowest tenth: in a genome, not in an exome.
EVEN_DEPTH = 1.25
# bp: the longest block. A fault of the sample must show beyond any one such stretch.
LONGEST_BLOCK = 300_000
# bp of each part of the window whose evidence of a fault is compared, beyond most runs of alleles, and the fewest.
PART_OF_WINDOW = 200_000
FEWEST_PARTS = 8
# Share of the sites: a window with more in one such stretch is one block.
NEARLY_ALL = 0.8
# Sites, or a share of all, that must lie outside that stretch for the rest to be judged alone.
SITES_BEYOND_BLOCK = 100
SHARE_BEYOND_BLOCK = 0.5

# ---- A sample's noise

# Reads. Deeper sites are scaled down: beyond this, amplification and mapping set the error, not sampling.
MAX_DEPTH = 40
# The values tried for the share of wrong bases, for overdispersion, and for the mean stretch in bp.
READ_ERRORS = (0.001, 0.003, 0.007, 0.015, 0.03, 0.05)
OVERDISPERSIONS = (0.01, 0.04, 0.1, 0.2, 0.35)
STRETCH_LENGTHS = (2_000, 8_000, 25_000, 80_000)
# Odds added to each of those lengths: stretches taken too short overstate the evidence.
STRETCH_LENGTH_BONUS = (0, 1.5, 3, 3)
# Where a fit starts, as shares of reads or sites: typical of whole-genome amplification, and of blood.
AMPLIFIED_NOISE = {
    "error": 0.007,
    "overdispersion": 0.1,
    "dropout": 0.1,
    "false_alleles": 0.01,
    "lost": 0.2,
    "skewed": 0.3,
    "garbled": 0.002,
}
UNAMPLIFIED_NOISE = {"error": 0.003, "overdispersion": 0.01, "dropout": 0.003, "false_alleles": 0.001}
# bp: the usual stretch of like amplification.
USUAL_STRETCH = 25_000
# Times as strong as the other copy, in a skewed stretch.
SKEW = 3
# Sites that those starting values weigh. Unamplified dropout weighs more, lest it creep up in homozygous runs.
PRIOR_SITES = 30.0
UNAMPLIFIED_DROPOUT_PRIOR_SITES = 300.0
# Shares of ALT between which a site shows dropout, as both alleles should be seen.
MIXED_SHARES = (0.1, 0.9)
# A fitted rate stays above the usual one divided by these, as a few hundred sites cannot show it to be lower.
DROPOUT_FLOOR_DIVISOR = 10
FALSE_ALLELES_FLOOR_DIVISOR = 3
# Bounds on the fitted shares of sites, so that noise cannot explain a wrong tube away.
MAX_DROPOUT = 0.97
MAX_FALSE_ALLELES_AMPLIFIED = 0.2
MAX_FALSE_ALLELES_UNAMPLIFIED = 0.05
# The same two bounds for DNA that its own data show to be unamplified. A parent with dropout looks like their child.
MAX_DROPOUT_FAITHFUL = 0.01
MAX_FALSE_ALLELES_FAITHFUL = 0.01
# They show it by so many deep heterozygous sites, of which few are uneven; or, without reads, by this call rate.
SITES_FOR_BALANCE = 20
FAITHFUL_CALL_RATE = 0.95
MIN_STRETCH_SHARE = 0.03
MAX_LOST = 0.7
MAX_LOST_OR_SKEWED = 0.9
GARBLED_BOUNDS = (3e-4, 0.05)
# Rounds of expectation-maximisation in one step, which are cheap beside solving the chain.
NOISE_ROUNDS = 3
# Shares of the minor allele: a caller never says heterozygous below the first, and always does this far above it.
HETEROZYGOUS_CALL_FROM = 0.04
HETEROZYGOUS_CALL_RAMP = 0.2
# Beta shapes of the share of ALT for a false allele, any genotype, and a site heterozygous in everyone.
ARTEFACT_SHAPES = (0.7, 0.25, 3.0)
# The chances of the three calls and of "unlisted" (rows) for the same three (columns).
ARTEFACT_CALLS = ((0.1, 1 / 3, 0.08), (0.8, 1 / 3, 0.84), (0.1, 1 / 3, 0.08), (0.7, 0.7, 0.4))
# In a file of variants alone: the chance that an ALT homozygote is not listed, at first and at its bounds.
USUAL_MISSED = 0.5
MISSED_BOUNDS = (0.01, 0.99)
# Reads at a listed site, where the file gives none.
USUAL_DEPTH = 20.0
# Share of the other samples that are ALT homozygotes at a site where this one nearly always has ALT to show.
TELLING_SHARE = 0.6
# Share of sites with dropout above which a sample behaves as amplified, whatever was stated.
AMPLIFIED_DROPOUT = 0.08

# ---- Fitting

# Reads for a sure genotype: a heterozygote then shows one allele alone once in 128 times.
SURE_DEPTH = 8
# Share of sites with a sure genotype below which a parent is thinly read.
THIN_SHARE = 0.5
# Samples. In a thin family of no more, one sample can be most of what is known of a haplotype.
FEW_MEMBERS = 12
# Where neither parent has sure genotypes, the chances of misreading a sample: if one parent is unsampled and a
# haplotype is in no sample, and if the sample seems homozygous. Set by simulation on real haplotypes.
MISREAD_IF_UNSEEN = 0.4
MISREAD_IF_HOMOZYGOUS = 0.1
# Share of the window in which a copy seems lost, from which a sample may rather be homozygous.
SEEMS_HOMOZYGOUS = 0.5
# The chance at which a site is sure of its haplotype, for placing crossovers.
SURE_HAPLOTYPE = 0.95
# Morgans between crossovers while a thinly read couple's haplotypes are first sorted out, and for how many sweeps.
COARSE_MORGANS = 0.15
COARSE_SWEEPS = 4
# Sweeps over the samples: the most, those that fit noise and learn the prior, and the one that fits stretches.
MAX_SWEEPS = 12
NOISE_SWEEPS = 6
PRIOR_SWEEPS = 4
STRETCH_SWEEP = 3
# The first sweep that may be the last where the noise is given.
FIRST_FINAL_SWEEP = 2
# Mean change of a haplotype's chance below which the fit has settled.
SETTLED_MOVE = 0.003
# A sample's worth for holding the phase still: the most from one site, and factors for roles that show less.
MAX_SITE_WORTH = 8
FIRST_POLAR_BODY_WORTH = 0.01
INDIRECT_WORTH = 0.3
# Plain odds against a crossover at one place, which weigh a meiosis's vote on the phase.
CROSSOVER_ODDS = 1e3
# Sites by which crossovers may miss each other and be at one place, and the share of votes that moves the phase.
CROSSOVER_SLACK = 3
REPHASE_MAJORITY = 0.501
# Priors of a site's configuration below these are skipped: in a solution, and in a likelihood alone.
NEGLIGIBLE_IN_SOLUTION = 1e-9
NEGLIGIBLE_IN_LIKELIHOOD = 1e-5
# Expected sites, below which a kind of observation does not count in fitting the noise.
NEGLIGIBLE_COUNT = 1e-6

# ---- The priors of what can be wrong: rough rates for one chromosome of one biopsy

# Share of a parent's DNA that the model allows for, while still calling their haplotype.
TRACE = 0.1
# By the shares of the mother's and of a stranger's DNA. Culture medium holds strangers' DNA from its albumin.
MIXTURE_PRIORS = {
    (TRACE, 0.0): 0.02,
    (0.22, 0.0): 0.003,
    (0.35, 0.0): 0.003,
    (0.5, 0.0): 0.002,
    (0.62, 0.0): 0.001,
    (0.75, 0.0): 0.001,
    (0.0, 0.15): 0.005,
    (0.22, 0.15): 0.001,
    (0.42, 0.15): 0.001,
    (0.3, 0.3): 0.001,
}
# By the share of the father's DNA, from sperm on the zona, and by that of a stranger's alone.
PATERNAL_PRIORS = {TRACE: 0.004, 0.2: 0.002, 0.3: 0.002, 0.41: 0.002}
FOREIGN_PRIORS = {0.35: 0.001}
# That about half of a sample is the father's DNA, which X cannot show: as likely as each lesser share.
HALF_FATHERS_DNA_PRIOR = 0.002
# Plain odds against the largest share of the father's DNA, from which the autosomes vouch for a female's X.
FATHERS_DNA_RULED_OUT = 100
# Times as likely in unamplified DNA, where a few stray cells count for nothing.
IN_BULK_DNA = 0.01
# Culture medium may hold more of the egg's haplotype than of the sperm's, beside these two shares.
UNEVEN_MIXTURE = (0.3, 0.15)
UNEVEN_MIXTURE_PRIOR = 0.001
UNRELATED_PRIOR = 0.002
WRONG_PARENT_PRIOR = 0.0005
# Errors of meiosis are commoner in eggs.
TRISOMY_PRIORS = {"mother": 0.005, "father": 0.0025}
DOUBLED_HAPLOTYPE_PRIORS = {"mother": 0.004, "father": 0.002}
MONOSOMY_PRIOR = 0.004
# These include a tube that holds the parent's own DNA.
UNIPARENTAL_PRIORS = {"mother": 0.001, "father": 0.0003}
# Two cells in the tube of a sperm or a second polar body, and a stranger's DNA in it.
DIPLOID_GAMETE_PRIOR = 0.02
MIXED_GAMETE_PRIOR = 0.002
# On X, where either sex is sound and two of the mother's may also be XXY.
X_SEX_MISMATCH_PRIOR = 0.005
X_TRISOMY_PRIOR = 0.004
X_DOUBLED_PRIORS = {"mother": 0.003, "father": 0.001}
X_MONOSOMY_PRIOR = 0.005
X_UNIPARENTAL_PRIOR = 0.004
X_WRONG_PARENT_PRIOR = 0.001
# Share of wrong ploidies that are of the whole genome, and so show on other chromosomes.
WHOLE_GENOME_SHARE = 0.1

# ---- The checks

# The chance of being unsound above which a sample is flagged: a missed fault costs more than a retest.
SUSPICION = 0.1
# The chance of the other sex below which X tells a sample's sex.
SEX_ERROR = 0.01
# Odds by which an unsound account may trail the best sound one and still be looked at closely.
WORTH_A_LOOK = 5
# Share of sites with data below which amplification has failed; 0.1x gives about ten times as many.
MIN_READ_SHARE = 0.01
# An array that calls a smaller share of its probes, with a larger share of false alleles, is calling noise.
MIN_CALL_RATE = 0.6
NOISY_ARRAY = 0.15
# Share of sites: the least dropout of each kind from which a fit starts.
MIN_STARTING_DROPOUT = 0.01
# Odds that leave no doubt of a stranger's chromosome, whatever the priors.
SURELY_UNRELATED = 20.0
# Relatives who must fail to fit before the parent is blamed: one alone may be the wrong tube itself.
KIN_TO_BLAME_A_PARENT = 2
# Share of sites on a shared haplotype above which a sound child can look uniparental, and the odds for each site
# that such accounts then gain from unsure phase alone. Set by simulation.
MOSTLY_SHARED = 0.7
SHARED_GAIN_PER_SITE = 0.004
# Rival accounts that get noise of their own, the odds by which they may trail, and their rounds of fitting.
RIVALS = 3
RIVAL_ODDS = 12
RIVAL_ROUNDS = 3
CONTAMINATION_ROUNDS = 6
# Share of the difference between the parents that counts towards a doubled haplotype, in a sample that is deeper
# than its siblings and in any other. Set by simulation.
LEAN_IF_DEEPER = 0.3
LEAN = 0.1
# bp between the sites of the second test for a stranger, beyond most runs of shared alleles, and its samplings.
STRANGER_SPACING = 10_000
STRANGER_SAMPLINGS = 3
# That test's odds are multiplied by this, as it takes a tenth or so of the sites.
STRANGER_GAIN = 2
# Odds from stray alleles above which no wrong ploidy explains a sample, and the most that they can give.
STRAY_ODDS = 8
MAX_STRAY_ODDS = 10.0
# Odds for a stranger from each crossover too many, and against one where contamination scrambles haplotypes.
ODDS_PER_CROSSOVER = 3
CONTAMINATION_ODDS = 10
# Crossovers that one bad stretch gives, and the times their expected number that chance may give.
SPARE_CROSSOVERS = 2
CROSSOVER_MARGIN = 3
# Plain odds for, or against, two samples being of one embryo: a large cycle has hundreds of pairs.
SAME_EMBRYO_ODDS = 1e5
# The chance that one chromosome's haplotypes are misread in that comparison.
SAME_EMBRYO_ERROR = 0.02

# ---- Plain counts

# Sites needed to count Mendelian errors, to count dropout, and to take a mean share of an allele.
SITES_FOR_ERRORS = 20
SITES_FOR_DROPOUT = 50
SITES_FOR_SHARE = 10
# Share of sites with Mendelian errors outside the worst block, and blocks with any, that no sound trio of deeply read
# samples has. Real ones have under 1% as a rule.
MISFIT_SHARE = 0.04
MISFIT_BLOCKS = 4
# Chromosomes on which a parent's alleles must be lacking: on fewer it may be a monosomy.
CHROMOSOMES_TO_LACK = 3
# They are lacking above this share of sites, this many times the other parent's, and this many sites.
LACKING_SHARE = 0.2
LACKING_RATIO = 4
LACKING_SITES = 30
# Sound samples differ, so stray alleles must pass this many times the siblings' quantile, plus this share of sites.
STRAY_MARGIN = 2
STRAY_QUANTILE = 0.25
STRAY_ALLOWANCE = 0.005
# Share of sites with stray alleles that is allowed where there is no sibling to compare with.
LONE_STRAY_SHARE = 0.05
# A parent is excluded where even this quantile of the offspring has the first share of stray reads; or has the
# second, while the father's share is this far from a half, with this mean sign. Set by simulation.
EXCLUSION_QUANTILE = 0.2
EXCLUDING_STRAY = 0.12
SUSPECT_STRAY = 0.03
SUSPECT_IMBALANCE = 0.13
SUSPECT_AGREEMENT = 0.6
# Embryos needed to compare depths, the ratio within which siblings are alike, and the ratios around a trisomy's 1.5.
EMBRYOS_FOR_DEPTH = 3
ALIKE_DEPTHS = 1.25
TRISOMIC_DEPTHS = (1.3, 1.9)
# The same three for males' and females' depths on X, and the factor by which the lower depth speaks against a female.
EMBRYOS_FOR_TWO_SETS = 4
TIGHT_DEPTHS = 1.3
TWO_X_DEPTHS = (1.5, 2.4)
FEMALE_AT_HALF_DEPTH = 1e-5

# ---- The variant's own site

# Chances that a stated status is wrong: as a rule, and once it is doubted.
STATUS_ERROR = 1e-7
DOUBTED_STATUS_ERROR = 0.01
# The chance of being wrong, from that doubted start, at which the evidence opposes a status by 3 to 1.
OPPOSED = 0.03
# Chances that a direct test of amplified DNA loses a given allele, or shows one that is not there.
TEST_DROPOUT = 0.07
TEST_FALSE = 0.003
# The chance that it escapes the markers' stretch of dropout: it may be of other cells, or far more sensitive.
TEST_OF_ITS_OWN = 0.2
# The least overdispersion of its reads, as two rounds of amplification skew the alleles.
TEST_OVERDISPERSION = 0.2
# The same two chances for unamplified DNA.
UNAMPLIFIED_TEST_DROPOUT = 1e-5
UNAMPLIFIED_TEST_FALSE = 1e-4
# Chances that the direct tests cannot see the variant at all: as a rule, and where unamplified reads show it.
BLIND = 0.1
BLIND_IF_SEEN = 0.001
# The chance that a variant of unknown origin is new or mosaic, so that relatives who lack it say nothing of the phase.
# It is set high, so that no number of them brings a risk near a laboratory's limit.
NOT_INHERITED = 0.25
# The chance that a relative's copy from outside the family has the variant too: where it is dominant or on X, where
# it is recessive, and where both parents have it, so that it is common or the families are related.
ELSEWHERE_IF_RARE = 2e-5
ELSEWHERE_IF_RECESSIVE = 0.005
ELSEWHERE_IF_IN_BOTH = 0.05
# The least such chance for one who shares neither haplotype, since that is how a wrong tube looks.
ELSEWHERE_IF_UNSHARED = 0.005
# Shares of a mosaic parent's gametes with the haplotype that also have the variant, all as likely.
MOSAIC_SHARES = (0.05, 0.25, 0.5, 0.75, 0.99)
# The most plain odds from the SNPs inside a deletion: where both copies are gone, a paralogue may be read instead.
DELETION_ODDS = 300
# Plain odds for the phase from which a sample is named as one of its sources.
SOURCE_ODDS = 10

# ---- Two files of one tube. The odds are set by ``benchmarks/linkage_files.py``

# bp in which both files must have data to overlap, and the sites of each there that it takes to compare them.
OVERLAP_STRETCH = 100_000
OVERLAP_SITES = 20
# Sites that are compared at most: more only cost time.
COMPARED_SITES = 5_000
# Share of the sites with ALT at which equal calls leave no room for other DNA.
SAME_CALLS = 0.98
# The least share of sites with dropout, since even unamplified DNA may be called from few reads.
COMPARED_DROPOUT = 0.02
# Shares of dropout and of errors in bare calls of amplified DNA, of which many rest on one read.
COMPARED_CALLS_DROPOUT = 0.7
COMPARED_CALLS_ERROR = 0.05
# bp: the mean stretches of dropout that are tried, usual and long.
COMPARED_STRETCHES = (25_000, 100_000)
# Odds for two genotypes against one, and for two meioses against one, from which the files disagree.
OTHER_DNA_ODDS = 20
OTHER_MEIOSIS_ODDS = 10
