"""What a sample's fields amount to for the family model: reads where there are any, else a call."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from embryogui.formats.genotypes import MAX_READS, NO_CALL, Genotypes
from embryogui.formats.vcf.samples import Calls

# A heterozygote with this many reads of ALT and none of REF has something else on its other copy.
_ONE_SIDED_READS = 8
# So has one whose reads of REF are under this share of ALT's, while its counts miss this share of its depth.
_NEXT_TO_NONE = 0.1
_UNCOUNTED_SHARE = 0.25
# Under this share of ALT, the reads of a call of quality 0 would pass for a sure reference call.
_LOOKS_REFERENCE = 0.12


def hides_an_allele(calls: Calls) -> NDArray[np.bool_]:
    """Calls of one copy whose other copy is not REF, by its reads: the rest of a split record, or a half call."""
    ref, alt = np.nan_to_num(calls.ref_reads), calls.alt_reads
    uncounted = calls.depth - ref - alt >= np.maximum(_UNCOUNTED_SHARE * calls.depth, 3)
    one_sided = ((ref == 0) & (alt >= _ONE_SIDED_READS)) | (
        (ref <= _NEXT_TO_NONE * alt) & (alt > 0) & uncounted
    )
    half = (calls.uncalled == 1) & (ref == 0)
    return np.asarray((calls.copies == 1) & (calls.ploidy == 2) & (one_sided | half))


def evidence(calls: Calls, locus: Any, ref_base: Any = 0, alt_base: Any = 0) -> Genotypes:
    """Reads where the file gives them, else the reads that its likelihoods amount to, else its calls."""
    ref, alt = calls.ref_reads.astype(float), calls.alt_reads.astype(float)
    call = np.where(calls.uncalled == 0, 2 * calls.copies // calls.ploidy, NO_CALL)
    lacking = ~((ref >= 0) & (alt >= 0) & (ref + alt > 0))
    zeros = ref + alt == 0
    ref[lacking], alt[lacking] = 0, 0
    # Some callers zero AD in a reference call and keep the depth in DP; a gVCF's blocks have only that.
    by_depth = lacking & (call == 0) & (calls.depth > 0) & (zeros | ~(calls.likelihoods[0] > 0))
    ref[by_depth] = calls.depth[by_depth]
    by_likelihoods = lacking & ~by_depth & (calls.others == 0) & ~np.isnan(calls.likelihoods).any(axis=0)
    ref[by_likelihoods], alt[by_likelihoods] = _reads_from_likelihoods(calls.likelihoods[:, by_likelihoods].T)
    call[~lacking | by_depth | by_likelihoods | (calls.depth == 0) | (zeros & (call == 0))] = NO_CALL
    void = (calls.unsupported > 0) & (alt <= _LOOKS_REFERENCE * (ref + alt))
    ref[void], alt[void], call[void] = 0, 0, NO_CALL
    scale = MAX_READS / np.maximum(ref + alt, MAX_READS)
    found = Genotypes.empty(call.shape[1], locus, ref_base, alt_base)
    values: tuple[NDArray[Any], ...] = ref * scale, alt * scale, call, calls.phase, calls.phase_set
    for array, own in zip(found.data, values, strict=True):
        array[:] = own.T
    return found


def _reads_from_likelihoods(pl: NDArray[np.float32]) -> tuple[NDArray[Any], NDArray[Any]]:
    """With r and a reads of quality 30, PL is (30a, 3(r + a), 30r) less its minimum: solve for r and a."""
    against_ref, against_alt = pl[:, 0] - pl[:, 1], pl[:, 2] - pl[:, 1]
    ref, alt = (27 * against_alt + 3 * against_ref) / 720, (27 * against_ref + 3 * against_alt) / 720
    # The best homozygote's margin over the heterozygote is 3 a read, whatever the reads' quality.
    # At an indel both homozygotes may beat the heterozygote: the better one has only its lead over the other.
    lead = against_alt - against_ref
    clean_ref = (against_ref < 0) & (alt < 0.5) & (lead >= 0)
    clean_alt = (against_alt < 0) & (ref < 0.5) & (lead < 0)
    ref = np.where(clean_ref, np.minimum(-against_ref, lead) / 3, np.where(clean_alt, 0, ref))
    alt = np.where(clean_alt, np.minimum(-against_alt, -lead) / 3, np.where(clean_ref, 0, alt))
    heterozygous = (against_ref > 0) & (against_alt > 0)
    return np.maximum(ref.round(), heterozygous), np.maximum(alt.round(), heterozygous)
