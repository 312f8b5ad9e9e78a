"""Simulated families that are typed at STRs, with the peaks that capillary electrophoresis would give.

The peaks are deliberately not the model's: stutter grows with an allele's length and repeats itself, heights add up,
short alleles amplify better, and low peaks are lost under a threshold.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from embryogui.case.samples import StrMarker
from embryogui.inheritance.simulated_family import Design, SimulatedFamily, SimulatedSample
from embryogui.inheritance.simulation import simulate_family
from embryogui.tables import CellValue, write_table

# A marker's alleles, of which the last is null. Each is a site of its own in the simulated genome.
_ALLELES = 16
_FLANKING_SNPS = 12
_THRESHOLD_RFU = 60


@dataclass(frozen=True)
class StrDesign:
    """Half of the ``markers`` lie on each side, within ``reach`` bp of the middle, each in a stretch of its own.

    ``stutter`` bounds a marker's, and ``imbalance`` is the SD of an amplified copy's log height. ``dropout`` and
    ``mutation`` are chances for each copy, ``drop_in`` and ``failed`` for each amplified trace.
    """

    markers: int = 8
    reach: int = 1_000_000
    unit: int = 2
    stutter: tuple[float, float] = (0.2, 0.6)
    dropout: float = 0.1
    imbalance: float = 0.5
    drop_in: float = 0.02
    failed: float = 0.03
    null: float = 0.005
    mutation: float = 0.001


@dataclass(frozen=True)
class StrFamily:
    """``family`` has the SNPs. ``copies`` [tube, marker, allele] is the truth, and ``peaks`` are each tube's sizes and
    heights at each marker."""

    family: SimulatedFamily
    markers: tuple[StrMarker, ...]
    copies: NDArray[np.int8]
    peaks: tuple[tuple[list[tuple[float, int]], ...], ...]
    typed: tuple[tuple[list[int], ...], ...]

    def write_peaks(self, path: Path) -> None:
        """As GeneMapper's genotype table, with no bins."""
        most = max(len(peaks) for own in self.peaks for peaks in own)
        numbered = [f"{what} {n}" for what in ("Allele", "Size", "Height") for n in range(1, most + 1)]
        write_table(path, ["Sample Name", "Panel", "Marker", *numbered], self._rows(most))

    def _rows(self, most: int) -> Iterator[list[CellValue]]:
        for tube, own in zip(self.family.tubes, self.peaks, strict=True):
            for marker, peaks in zip(self.markers, own, strict=True):
                row: list[CellValue] = [tube.name, "Simulated", marker.name]
                for cells in (
                    ["?"] * len(peaks),
                    [size for size, _ in peaks],
                    [height for _, height in peaks],
                ):
                    row += [*cells, *[None] * (most - len(peaks))]
                yield row

    def write_grid(self, path: Path) -> None:
        """The alleles that a person would type: the tall peaks that are no stutter."""
        rows = [
            [marker.name, *("/".join(map(str, own[number])) for own in self.typed)]
            for number, marker in enumerate(self.markers)
        ]
        write_table(path, ["Marker", *(tube.name for tube in self.family.tubes)], rows)


def simulate_strs(
    design: Design, strs: StrDesign, seed: int, panel: tuple[Any, Any] | None = None
) -> StrFamily:
    """``panel`` is as for ``simulate_family``. An allele's length goes with the SNPs around it, as real ones' do."""
    rng = np.random.default_rng([seed, 1])
    chrom, start, end = design.regions[0]
    if panel is None:
        offsets = np.unique(rng.integers(0, end - start, (end - start) // design.spacing))
        panel = offsets, rng.random((50, len(offsets))) < rng.uniform(0.05, 0.5, len(offsets))
    step = 2 * strs.reach / strs.markers
    places = (
        (end - start) // 2
        - strs.reach
        + (step * (np.arange(strs.markers) + rng.random(strs.markers))).astype(int)
    )
    sites = (places[:, None] + np.arange(_ALLELES)).ravel()
    kept = ~np.isin(panel[0], sites)
    alleles = np.hstack([_alleles(rng, panel, place, strs.null) for place in places])
    offsets, haplotypes = np.append(panel[0][kept], sites), np.hstack([panel[1][:, kept], alleles])
    order = np.argsort(offsets)
    family = simulate_family(design, seed, (offsets[order], haplotypes[:, order]))
    if np.isin([variant.position for variant in family.variants], start + sites).any():
        return simulate_strs(design, strs, seed + 10**9, panel)
    of_strs = np.isin(family.genotypes.position, start + sites)
    dosage = np.zeros((len(family.tubes), len(sites)), np.int8)
    dosage[:, np.searchsorted(start + sites, family.genotypes.position[of_strs])] = family.dosage[:, of_strs]
    copies = dosage.reshape(len(family.tubes), strs.markers, _ALLELES)
    markers = tuple(
        StrMarker(name=f"STR{n}", build=design.build, chrom=chrom, position=start + place, unit=strs.unit)
        for n, place in enumerate(places.tolist(), 1)
    )
    assay = _Assay(rng, strs)
    mother = copies[[tube.role for tube in family.tubes].index("mother")]
    traces = [assay.traces(tube, own, mother) for tube, own in zip(family.tubes, copies, strict=True)]
    peaks, typed = (tuple(tuple(trace[part] for trace in own) for own in traces) for part in (0, 1))
    return StrFamily(family.at_sites(~of_strs), markers, copies, peaks, typed)  # type: ignore[arg-type]


def _alleles(rng: np.random.Generator, panel: tuple[Any, Any], place: int, null: float) -> NDArray[np.bool_]:
    """[haplotype, allele]. Markers are heterozygous in about 65 to 90% of people."""
    nearest = np.argsort(np.abs(panel[0] - place))[:_FLANKING_SNPS]
    history = panel[1][:, nearest] @ rng.normal(size=len(nearest))
    history = (history - history.mean()) / max(history.std(), 1e-9)
    lengths = rng.uniform(1, 2.8) * (0.7 * history + 0.7 * rng.normal(size=len(history)))
    repeats = np.clip(np.rint(lengths + _ALLELES / 2 - 1), 0, _ALLELES - 2)
    repeats[rng.random(len(repeats)) < null] = _ALLELES - 1
    return np.asarray(repeats[:, None] == np.arange(_ALLELES))


class _Assay:
    # Places for stutter and mutation beyond the shortest allele and the longest.
    _MARGIN = 4

    def __init__(self, rng: np.random.Generator, design: StrDesign) -> None:
        self.rng, self.design = rng, design
        self.shortest = rng.integers(100, 300, design.markers) + rng.uniform(-0.5, 0.5, design.markers)
        self.stutter = rng.uniform(*design.stutter, design.markers)

    def traces(
        self, tube: SimulatedSample, copies: NDArray[np.int8], mother: NDArray[np.int8]
    ) -> list[tuple[list[tuple[float, int]], list[int]]]:
        """At each marker, the peaks and the alleles that would be typed."""
        rng, design = self.rng, self.design
        mothers = rng.uniform(0.2, 0.6) * (tube.trouble == "contamination")
        traces = []
        for marker in range(design.markers):
            amounts = (1 - mothers) * self._amounts(copies[marker], tube.amplified)
            amounts += mothers * self._amounts(mother[marker], tube.amplified)
            if tube.amplified and rng.random() < design.drop_in:
                amounts[rng.integers(self._MARGIN, _ALLELES)] += rng.uniform(0.05, 0.6)
            if tube.amplified and rng.random() < (0.9 if tube.trouble == "failed" else design.failed):
                amounts[:] = 0
            sizes = self.shortest[marker] + design.unit * np.arange(len(amounts))
            heights = self._heights(amounts, marker) * rng.lognormal(np.log(2500), 0.4)
            measured = (sizes + rng.normal(0, 0.08) + rng.normal(0, 0.05, len(sizes))).round(2)
            listed = heights > _THRESHOLD_RFU
            peaks = list(zip(measured[listed].tolist(), heights[listed].astype(int).tolist(), strict=True))
            tall = listed & (amounts > 0.15 * amounts.max())
            traces.append((peaks, np.rint(sizes[tall]).astype(int).tolist()))
        return traces

    def _amounts(self, copies: NDArray[np.int8], amplified: bool) -> NDArray[np.float64]:
        rng, design = self.rng, self.design
        amounts = np.zeros(_ALLELES + 2 * self._MARGIN)
        for allele in np.repeat(np.arange(_ALLELES - 1), copies[:-1]):
            slip = rng.choice([-1, 1]) * (rng.random() < design.mutation)
            gain = rng.lognormal(0, design.imbalance if amplified else 0.08) * 0.97**allele
            amounts[self._MARGIN + allele + slip] += gain * (not amplified or rng.random() > design.dropout)
        return amounts

    def _heights(self, amounts: NDArray[np.float64], marker: int) -> NDArray[np.float64]:
        heights = amounts.copy()
        for allele in np.flatnonzero(amounts):
            stutter = self.stutter[marker] * (0.7 + 0.03 * allele) * self.rng.lognormal(0, 0.15)
            heights[allele - 3 : allele] += amounts[allele] * stutter ** np.array([3, 2, 1]) * [0.4, 0.7, 1]
            heights[allele + 1] += amounts[allele] * stutter * 0.08
        return heights
