"""Whether a gained chromosome holds both haplotypes of one parent anywhere, which only an error of meiosis gives.

The states are those of karyoHMM (Carioscia et al.), but the parents need no phase. Take the sites where that parent is
heterozygous and the other is not, and call the allele that only this parent has its *own*. With a third copy in a
share f of the cells, the own allele has, of 2 + f copies,

    one haplotype twice:  0 or 1 + f        both haplotypes:  f or 1

with equal chances. A two-state chain along the genetic map joins the evidence of each Mb.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from embryogui.case import PARENTS, Build, Parent
from embryogui.depth import Floats
from embryogui.genome import CHROMOSOME_NUMBERS, MB, X, centimorgans
from embryogui_plugins.aneuploidy import messages, parameters
from embryogui_plugins.aneuploidy.method.alleles import OwnAlleles, Trio
from embryogui_plugins.aneuploidy.results import Event, Haplotypes, Measurement


class _Amplification(NamedTuple):
    """One copy's chance of dropping out, the beta-binomial's concentration, and an absent allele's share."""

    dropout: float
    evenness: float
    stray: float


def with_origin_of_gains(measured: Measurement, trio: Trio, build: Build) -> Measurement:
    """For each autosome with a third copy in some or all cells."""
    karyotype = measured.karyotype
    if not measured.called or karyotype.sets != 2 or not any(map(_is_trisomy, karyotype.events)):
        return measured
    changed = [CHROMOSOME_NUMBERS[event.chrom] for event in karyotype.events]
    amplification = {parent: _fitted(trio.own[parent], changed, trio.graded) for parent in PARENTS}
    events, tracks, doubts = [], [], []
    for event in karyotype.events:
        parents = [event.origin] if event.origin else PARENTS
        tests = [
            _tested(event, each, trio, amplification[each], build) for each in parents if _is_trisomy(event)
        ]
        for track, division in filter(None, tests):
            # One haplotype twice is also what the other parent's sites show, so it cannot name the parent.
            if division == "meiotic" or (division and event.origin):
                event = event.replace(origin=track.parent, division=division)
                tracks.append(track)
                break
        if event.division == "meiotic" and event.mosaic_level is not None:
            doubts.append(messages.MEIOTIC_MOSAIC(chromosome=event.chrom))
        events.append(event)
    return measured.replace(karyotype=karyotype.replace(events=events), haplotypes=tracks).with_messages(
        *doubts
    )


def _is_trisomy(event: Event) -> bool:
    return event.whole_chromosome and not event.on_sex_chromosome and event.copies_in_abnormal_cells == 3


def _beta_binomial(sites: OwnAlleles, share: float, evenness: float) -> Floats:
    """Less the binomial coefficient, which every state has."""
    from scipy.special import betaln

    own, other = share * evenness, (1 - share) * evenness
    return np.asarray(
        np.exp(betaln(sites.reads + own, sites.depth - sites.reads + other) - betaln(own, other))
    )


def _likelihood(
    sites: OwnAlleles, own: Sequence[float], copies: float, noise: _Amplification, graded: bool
) -> Floats:
    """Of each site, where its own allele has one of these numbers of copies. More copies drop out less often."""
    absent = _beta_binomial(sites, noise.stray, parameters.STRAY_EVENNESS)
    alone = _beta_binomial(sites, 1 - noise.stray, parameters.STRAY_EVENNESS)
    total = np.zeros(len(sites.reads))
    for each in own:
        if each == 0:
            total += absent
            continue
        own_lost, other_lost = noise.dropout**each, noise.dropout ** (copies - each)
        # A call says only that both alleles are there.
        both = _beta_binomial(sites, each / copies if graded else 0.5, noise.evenness)
        seen = own_lost * (1 - other_lost) * absent + other_lost * (1 - own_lost) * alone
        total += (seen + (1 - own_lost) * (1 - other_lost) * both) / (1 - own_lost * other_lost)
    any_share = _beta_binomial(sites, 0.5, 2)
    return np.asarray((1 - parameters.ODD_SITES) * total / len(own) + parameters.ODD_SITES * any_share)


def _fitted(sites: OwnAlleles, changed: Sequence[int], graded: bool) -> _Amplification:
    """From the embryo's normal autosomes, so that its dropout and any of a parent's cells in it are allowed for."""
    chrom = sites.locus >> 32
    rows = np.flatnonzero((chrom < X) & ~np.isin(chrom, changed))
    normal = sites.at(rows[:: 1 + len(rows) // parameters.SITES_TO_FIT])
    grid = [
        _Amplification(*each)
        for each in product(parameters.DROPOUTS, parameters.EVENNESSES, parameters.STRAY_SHARES)
    ]
    return max(grid, key=lambda noise: float(np.log(_likelihood(normal, (0, 1), 2, noise, graded)).sum()))


def _tested(
    event: Event, parent: Parent, trio: Trio, noise: _Amplification, build: Build
) -> tuple[Haplotypes, str] | None:
    """The chance of both haplotypes along the chromosome, and the event's ``division``."""
    sites = trio.own[parent]
    sites = sites.at(np.flatnonzero(sites.locus >> 32 == CHROMOSOME_NUMBERS[event.chrom]))
    blocks, block, sizes = np.unique(
        (sites.locus & 0xFFFFFFFF) // MB, return_inverse=True, return_counts=True
    )
    if len(blocks) < parameters.FEWEST_BLOCKS:
        return None
    level = event.mosaic_level or 1
    both = _likelihood(sites, (level, 1), 2 + level, noise, trio.graded)
    twice = _likelihood(sites, (0, 1 + level), 2 + level, noise, trio.graded)
    evidence: Floats = np.minimum(parameters.SITES_PER_BLOCK / sizes, 1) * np.bincount(
        block, np.log(both / twice)
    )
    evidence = np.clip(evidence, -parameters.MOST_BLOCK_EVIDENCE, parameters.MOST_BLOCK_EVIDENCE)
    middle = blocks + 0.5
    chance, log_factor = both_haplotypes(evidence, centimorgans(event.chrom, middle * MB, build))
    division = ""
    if log_factor >= parameters.MEIOTIC_EVIDENCE:
        division = "meiotic"
    elif (
        log_factor <= parameters.NOT_MEIOTIC_EVIDENCE and evidence.sum() <= -parameters.ONE_HAPLOTYPE_EVIDENCE
    ):
        division = "mitotic"
    track = Haplotypes(chrom=event.chrom, parent=parent, middle=middle, both=chance.round(3))
    return track, division


def both_haplotypes(evidence: Floats, cm: Floats) -> tuple[Floats, float]:
    """Each block's chance of both haplotypes, and the log Bayes factor of the chain against one throughout.

    ``evidence`` is each block's log likelihood ratio for both haplotypes, and ``cm`` its place on the map.
    """
    # Either of two chromatids may cross over, so the state changes at twice the map's rate.
    switch = (1 - np.exp(-4 * np.diff(cm) / 100)) / 2
    emitted = np.column_stack([np.ones(len(evidence)), np.exp(evidence)])

    def onward(chances: Any, step: int) -> Any:
        return chances * (1 - switch[step]) + chances[::-1] * switch[step]

    forward, backward = np.empty_like(emitted), np.ones_like(emitted)
    log_factor = 0.0
    for step, own in enumerate(emitted):
        joint = own * (onward(forward[step - 1], step - 1) if step else 0.5)
        forward[step] = joint / joint.sum()
        log_factor += float(np.log(joint.sum()))
    for step in reversed(range(len(switch))):
        later = onward(backward[step + 1] * emitted[step + 1], step)
        backward[step] = later / later.sum()
    posterior = forward * backward
    return posterior[:, 1] / posterior.sum(axis=1), log_factor
