"""Every number of exclusion testing's own that can change a call."""

# Chances of having the affected grandparent's haplotype. An embryo is excluded below the first, which is well under
# a laboratory's own risk of misdiagnosis, and not excluded above the second.
EXCLUDED = 0.001
NOT_EXCLUDED = 0.9
# bp on each side of the gene that are not read either: a repeat or a promoter's variant may lie just outside it.
MARGIN = 10_000
# bp from the gene within which the report counts SNPs apart from those further off. It changes no call.
NEAR = 250_000
