"""Every number that takes part in a call, with its unit and its reason. Changing one changes answers."""

# Products. The priors only weigh one unbalanced product against another: excluding one rests on the data alone.

# Shares of a carrier's gametes, by segregation.
RECIPROCAL_SHARES = {"alternate": 0.45, "adjacent_1": 0.3, "adjacent_2": 0.11, "3:1": 0.13, "4:0": 0.01}
ROBERTSONIAN_SHARES = {"alternate": 0.7, "adjacent": 0.29, "3:0": 0.01}
# The alternate share by the carrier's sex, for the couple's chance before a cycle.
ROBERTSONIAN_ALTERNATE = {"father": 0.82, "mother": 0.6}
PERICENTRIC_RECOMBINANTS = 0.2
PARACENTRIC_RECOMBINANTS = 0.01

# Breakpoints.

# The chance that a breakpoint lies in a band beside the one that the karyotype names.
IN_A_NEIGHBOURING_BAND = 0.2
# Bases between the positions that are tried: a fifth of a bin.
STEP = 200_000
# The chance outside a breakpoint's interval, on each side.
INTERVAL_TAIL = 0.025

# Depth.

# The measured noise is itself an estimate, and has heavier tails than a normal distribution: its SD is raised so.
NOISE_ALLOWANCE = 1.1
# Copies. Stray reads give a lost region about this depth.
STRAY_COPIES = 0.2
# Shares of a biopsy's DNA in which a product may be diluted, by mosaicism or by other cells; and the chance of that.
DILUTIONS = (0.3, 0.55)
DILUTED = 0.01
# A chromosome may also change in a way that is no product, at a place of its own: the carrier's copies on either
# side of that place, and the chance of a change by whole copies and by part of one.
OTHER_COPIES = (0, 0.5, 1, 1.5, 2, 3)
OTHER_WHOLE = 0.01
OTHER_PART = 0.005
# A product is excluded where the depth is this many times likelier in a balanced embryo.
EXCLUDING_ODDS = 1000
# An embryo is not called balanced with a larger chance of a diluted product or another change.
MOST_DOUBT = 0.05
# It is called unbalanced, which discards it, under this chance of being balanced.
UNBALANCED_UNDER = 0.001
# The chance from which its product is named, and may give the phase.
SURE_PRODUCT = 0.95
# So many embryos that fit no product put the karyotype in doubt. One is most often a new error of its own.
MISFITS_TO_DOUBT = 2
# Before the cycle, a product counts as visible where this share of such embryos would be found.
VISIBLE_SHARE = 0.95

# Haplotypes.

# Bases of SNPs on each side of a breakpoint's interval. A centromere has one flank, which begins with repeats.
FLANK = 2_000_000
CENTROMERE_FLANK = 6_000_000
# SNPs around one breakpoint. More add time and no knowledge; with fewer, the samples cannot be checked.
MOST_SITES = 4000
FEWEST_SITES = 30
# Positions of equal chance at which a breakpoint's haplotypes are read.
READING_POINTS = 21
# The chance that a haplotype is misread at one breakpoint, as after a crossover that no SNP shows. It is above
# 1 - SURE_STATUS, so that one breakpoint alone never tells a carrier from a normal embryo.
MISREAD = 0.01
SURE_STATUS = 0.995
# The chance that a witness of the phase is wrong at both breakpoints. Copy numbers that look like a 3:1 product also
# arise at the second meiotic division, with the opposite haplotypes.
WRONG_WITNESS = 0.001
WRONG_3_TO_1_WITNESS = 0.02
# A haplotype contradicts the rest of the family under this chance of agreeing with it.
CONTRADICTS_UNDER = 0.1
# So many samples whose breakpoints disagree, and this share of all, are too many for crossovers. In the parent who
# is no carrier, the two places are inherited apart half of the time.
CROSSOVERS_TO_DOUBT = 2
CROSSED_SHARE_TO_DOUBT = 0.25
# They count under this chance of fitting. A family that does not fit is read where its haplotypes are least sure,
# and a sample that shows nothing has 0.25 or more.
MISFIT_UNDER = 0.2
# Breakpoints that disagree are what adjacent-1 segregation gives. A crossover is about a hundred times rarer, so
# depth must then exclude every product by that much more.
EXCLUDING_ODDS_IF_DISCORDANT = 100 * EXCLUDING_ODDS
# Where depth says that the carrier gave no copy, this many SNPs and this share of the carrier's alleles say otherwise.
SITES_TO_CONTRADICT = 30
SHARE_TO_CONTRADICT = 0.25
# Uniparental disomy counts as excluded under this chance, which a sample with no data does not reach.
DISOMY_EXCLUDED_UNDER = 1e-5
# Robertsonian chromosomes with imprinted genes.
IMPRINTED = ("14", "15")
