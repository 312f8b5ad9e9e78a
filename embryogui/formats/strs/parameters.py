"""Every number by which peaks become alleles."""

from __future__ import annotations

# bp between two sizes from which they are two alleles, and the most that one allele's sizes may span.
NEW_ALLELE = 0.55
WIDEST_ALLELE = 1.1
# bp by which a peak may miss the place of another's stutter, and a typed size that of a measured one.
STUTTER_SLACK = 0.5
TYPED_SLACK = 0.75

# Shares of a trace's tallest peak below which DNA counts as none, and as faint.
NONE_BELOW = 0.05
FAINT_BELOW = 0.25

# By the bases in a repeat: the usual stutter, as a share of its allele's height, and the most that is taken for it.
STUTTER = {1: (0.7, 1.0), 2: (0.4, 0.95), 3: (0.15, 0.5), 4: (0.08, 0.3), 5: (0.05, 0.2), 6: (0.05, 0.2)}
# Peaks that a marker's own stutter is learnt from, at the fewest, and that of amplified or unamplified DNA apart.
PEAKS_FOR_STUTTER = 3
PEAKS_FOR_OWN_STUTTER = 6
# Scales of the logistic spread of a stutter's log height: the least in unamplified and in amplified DNA, and where
# the marker's own is not known.
STUTTER_SPREADS = (0.15, 0.19)
UNLEARNT_SPREAD = 0.3
# RFU. Stutter varies more under a low peak, which comes from few copies: this over its height adds to the variance.
FEW_COPIES = 8.0
# Lesser echoes of a peak, as shares of its height: one repeat above it, a base below it where the
# polymerase added no A, and half a repeat below it.
FORWARD_STUTTER = 0.05
WITHOUT_A = 0.15
HALF_STUTTER = 0.04
ECHO_SPREAD = 0.45
# The least likelihood of any account of a peak, against the likeliest.
FLOOR = 1e-5

# Likelihoods of none, faint and clear DNA: for a typed allele, one typed a repeat below another, a peak that is not
# listed where stutter would lie (it may have been filtered as such), and any other that is not typed.
TYPED = (0.0, 0.3, 1.0)
TYPED_AT_STUTTER = (0.01, 0.3, 1.0)
UNLISTED_AT_STUTTER = (1.0, 0.8, 0.05)
UNTYPED = (1.0, 0.6, 0.0)
