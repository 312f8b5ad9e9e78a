"""A VCF's SNVs as markers with two alleles, however its records join, split or pad them."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from embryogui.formats.genotypes import NO_CALL, Genotypes
from embryogui.formats.vcf.entries import Entries
from embryogui.formats.vcf.evidence import evidence, hides_an_allele
from embryogui.formats.vcf.samples import SampleParser
from embryogui.formats.vcf.scan import Records

_IS_BASE = np.isin(np.arange(256), list(b"ACGT"))
# An allele that an overlapping deletion has taken away.
_DELETED = ord("*")


def _is_base(codes: NDArray[np.uint64]) -> NDArray[np.bool_]:
    return np.asarray(_IS_BASE[np.minimum(codes, 255)])


def candidates(
    records: Records, entries: Entries, parser: SampleParser
) -> tuple[Genotypes, NDArray[np.int8]]:
    """A site for each SNV that passed its filters, and each sample's called copies of its ALT.

    A third allele is neither REF nor ALT, so a sample that has one has no data there.
    """
    snv = _is_base(entries.ref) & (_is_base(entries.alt) | (entries.alt == _DELETED))
    entries = entries.part(snv & ~entries.failed)
    calls = parser.calls(records, entries.row, entries.allele)
    sites = evidence(calls, entries.locus, entries.ref, entries.alt)
    unsure = ~entries.sure[:, None] & ((calls.copies > 0) | (calls.alt_reads > 0))
    _forget(sites, ((calls.others > 0) | hides_an_allele(calls) | unsure).T)
    return sites, calls.copies.T


def _forget(sites: Genotypes, which: Any) -> None:
    for array in sites.data:
        array[which] = 0
    sites.call[which] = NO_CALL


def one_for_each_locus(sites: Genotypes, copies: NDArray[np.int8]) -> Genotypes:
    """Sorted. Of several ALTs the commonest stays, and those who have another have no data."""
    if (np.diff(sites.locus) > 0).all() and not (sites.alt == _DELETED).any():
        return sites
    order = np.lexsort((sites.alt, -copies.sum(axis=0), sites.alt == _DELETED, sites.locus))
    leads = np.diff(sites.locus[order], prepend=-1) != 0
    kept, rest = order[leads], order[~leads]
    markers, place = sites.sites(kept), (leads.cumsum() - 1)[~leads]
    # A record that comes twice changes nothing. The same base from another record does: its reads are apart.
    repeated = (sites.alt[rest] == markers.alt[place]) & (copies[:, rest] == copies[:, kept[place]]).all(
        axis=0
    )
    samples, which = np.nonzero((copies[:, rest] > 0) & ~repeated)
    _forget(markers, (samples, place[which]))
    return markers.sites(markers.alt != _DELETED)
