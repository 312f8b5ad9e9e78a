"""The sites and tracks that the viewer and the report draw."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

import numpy as np
from numpy.typing import NDArray

from embryogui.case import PARENTS, Build, Parent
from embryogui.genome import genes_in
from embryogui.haplotyping.groups import solve
from embryogui.haplotyping.region import FittedRegion
from embryogui.progress import Progress
from embryogui_plugins.linkage.method.variant_sites import SolvedSite
from embryogui_plugins.linkage.results import Evidence, Track


def evidence_of(
    region: FittedRegion, sites: Mapping[Parent, SolvedSite], build: Build, progress: Progress
) -> Evidence:
    shown = region.heterozygous.sum(axis=1) > 0.3
    shown[list(region.sites.values())] = True
    rows = [member.row for member in region.model.members]
    genotypes = region.model.genotypes.samples(rows).sites(shown)
    reads = [np.hstack([site.reads.ref_reads[rows], site.reads.alt_reads[rows]]) for site in sites.values()]
    tracks: list[Track] = []
    for number in range(len(rows)):
        progress.check()
        own = list(_tracks(region, number, sites, shown))
        if region.tubes[number].role == "polar_body_1" and len(own) == 2:
            own = _in_order(region, number, own[0], own[1], shown)
        tracks += own
    return Evidence(
        tubes=tuple(tube.id for tube in region.tubes),
        positions=genotypes.position.astype(np.int32),
        alleles=np.array([genotypes.ref, genotypes.alt]),
        ref_reads=genotypes.ref_reads,
        alt_reads=genotypes.alt_reads,
        calls=genotypes.call,
        informative=np.array([region.informative(parent)[shown] for parent in PARENTS]),
        variant_reads=np.stack(reads, axis=1),
        tracks=tuple(tracks),
        genes=tuple((gene.name, gene.start, gene.end) for gene in genes_in(*region.window, build)),
        haplotype_alleles=_haplotype_alleles(region, sites)[..., shown].astype(np.float16),
    )


def _with_variant(sites: Mapping[Parent, SolvedSite], parent: Parent) -> int:
    """Which of the parent's haplotypes, or the first where they have no variant."""
    return sites[parent].locus.phase(parent)[0] if parent in sites else 0


def _haplotype_alleles(region: FittedRegion, sites: Mapping[Parent, SolvedSite]) -> NDArray[np.float32]:
    alleles = region.model.parental_alleles().T.reshape(len(PARENTS), 2, -1)
    pairs = zip(PARENTS, alleles, strict=True)
    return np.array([own[::-1] if _with_variant(sites, parent) else own for parent, own in pairs])


def _in_order(
    region: FittedRegion, number: int, first: Track, second: Track, shown: NDArray[np.bool_]
) -> list[Track]:
    """A first polar body's two copies, as whether either has the variant's haplotype and whether both have.

    Where it has one of each, nothing tells which copy is which, so each copy's own chance stays at a half.
    """
    if (solved := solve(region, [number])) is None:
        return [first, second]
    chain, solution = solved
    part = region.model.parts[number]
    one, other = (chain.state_of(part, each) for each in part.composition.meioses)
    differ = np.interp(np.flatnonzero(shown), chain.sites, solution.posterior @ (one != other))
    mean = (first.path.astype(float) + second.path) / 2
    return [
        track.replace(path=np.clip(mean + sign * differ / 2, 0, 1).astype(np.float16))
        for track, sign in ((first, 1), (second, -1))
    ]


def _tracks(
    region: FittedRegion, number: int, sites: Mapping[Parent, SolvedSite], shown: NDArray[np.bool_]
) -> Iterator[Track]:
    model, tube = region.model, region.tubes[number]
    part = model.parts[number]
    solved = solve(region, [number]) if tube.role == "embryo" else None
    for parent, meiosis, haplotype in part.composition.followed:
        if parent is None or meiosis is None:
            continue
        # The state of the meiosis in which this copy has the variant.
        with_variant = haplotype ^ _with_variant(sites, parent)
        at, support = np.zeros(0, np.intp), np.zeros(0)
        if solved:
            chain, solution = solved
            weights = chain.stretch_weights
            carrying = weights * (chain.state_of(part, meiosis) == with_variant)
            support = (solution.emission @ carrying) / (solution.emission @ weights)
            telling = region.heterozygous[chain.sites][:, [PARENTS.index(parent), 2]].sum(axis=1) > 0.5
            telling &= np.abs(support - 0.5) > 0.02
            at, support = chain.sites[telling], support[telling]
        yield Track(
            tube=tube.id,
            parent=parent,
            path=np.abs(1 - with_variant - model.path(number, meiosis))[shown].astype(np.float16),
            sites=(shown.cumsum() - 1)[at].astype(np.int32),
            support=support.astype(np.float16),
            crossovers=tuple(
                (int(region.positions[a]), int(region.positions[b]))
                for a, b in model.crossovers(number, meiosis)
            ),
        )
