"""From a family's traces at one marker to what each says of each allele.

No peak is called an allele or a stutter outright. Each gets the likelihoods that the sample holds none of that
allele, a faint amount, or a clear one, and the family model weighs them.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from embryogui.case.samples import StrMarker
from embryogui.errors import InputError
from embryogui.formats.strs import parameters
from embryogui.formats.strs.reading import Peak, Trace
from embryogui.formats.strs.typed import SMALLEST_SIZE, number_of

Floats = NDArray[np.float64]
NONE, FAINT, CLEAR = range(3)
# bp at which lettered alleles are put, far from each other and from any real one.
_LETTERS = 100_000


class Repeat(NamedTuple):
    """A family's data at one STR. ``sizes`` are its ``alleles``' in bp, or only as far apart where none was measured.

    ``amounts`` [sample, allele, amount] are the likelihoods of none, faint and clear; all 0 for a sample with no
    peak. ``tried`` marks the samples that have a trace, with peaks or not.
    """

    marker: StrMarker
    alleles: tuple[str, ...]
    sizes: Floats
    amounts: Floats
    tried: NDArray[np.bool_]

    @property
    def observed(self) -> NDArray[np.bool_]:
        return np.asarray(self.amounts.any(axis=(1, 2)))

    @property
    def clear(self) -> NDArray[np.bool_]:
        """[sample, allele]: where a peak is tall, and far likelier an allele than another's stutter."""
        tall = self.amounts[..., CLEAR] > self.amounts[..., FAINT]
        return np.asarray(tall & (self.amounts[..., NONE] < 0.05 * self.amounts[..., CLEAR]))

    @property
    def possible(self) -> NDArray[np.bool_]:
        """[sample, allele]: where a peak is likelier DNA than not, however faint."""
        return np.asarray(self.amounts[..., FAINT:].max(axis=-1) > 2 * self.amounts[..., NONE])


def repeat_of(marker: StrMarker, traces: Sequence[Sequence[Trace]], amplified: Sequence[bool]) -> Repeat:
    """``traces`` are each sample's. Of several, whatever any shows counts: PCR loses more than it invents."""
    usable = [
        (row, trace) for row, own in enumerate(traces) for trace in own if trace.peaks and not trace.cut
    ]
    alleles, sizes, bins = _binned(marker, [trace for _, trace in usable])
    heights = np.zeros((len(usable), len(alleles)))
    # Runs differ a little in size, so a peak's distance from its neighbours is taken within its own trace.
    at = np.tile(sizes, (len(usable), 1))
    for own, own_sizes, places, (_, trace) in zip(heights, at, bins, usable, strict=True):
        measured = all(peak.height for peak in trace.peaks)
        np.maximum.at(own, places, [peak.height or 0 for peak in trace.peaks] if measured else np.inf)
        if all(peak.size for peak in trace.peaks):
            own_sizes[places] = [peak.size for peak in trace.peaks]
    aparts = at[:, None, :] - at[:, :, None]
    ratios, of = _stutter_ratios(marker.unit, aparts, heights)
    kinds = np.array([amplified[row] for row, _ in usable], bool)[of]
    stutters = {kind: _stutter(marker.unit, ratios, kinds == kind, kind) for kind in (False, True)}
    amounts = np.zeros((len(traces), len(alleles), 3))
    for own, apart, (row, _) in zip(heights, aparts, usable, strict=True):
        if np.isinf(own).any():
            found = _typed_amounts(marker.unit, apart, own > 0)
        else:
            found = _measured_amounts(marker.unit, apart, own, *stutters[amplified[row]])
        more = _showing(found) > _showing(amounts[row]) if amounts[row].any() else slice(None)
        amounts[row, more] = found[more]
    return Repeat(marker, alleles, sizes, amounts, np.array([bool(own) for own in traces]))


def _showing(amounts: Floats) -> Floats:
    return np.asarray(amounts @ [0, 1, 2] / amounts.sum(axis=1))


def _binned(marker: StrMarker, traces: Sequence[Trace]) -> tuple[tuple[str, ...], Floats, list[list[int]]]:
    """The alleles' names and sizes, and the allele of each peak of each trace."""
    peaks = [peak for trace in traces for peak in trace.peaks]
    groups = _clusters(sorted((peak for peak in peaks if peak.size), key=lambda peak: peak.size or 0))
    place = {peak: number for number, group in enumerate(groups) for peak in group}
    sizes = [float(np.median([peak.size or 0 for peak in group])) for group in groups]
    names = [_commonest_name(group) for group in groups]
    typed = sorted({peak.name for peak in peaks if not peak.size})
    counted = [name for name in typed if (number_of(name) or 0) < SMALLEST_SIZE]
    if counted and (len(counted) < len(typed) or (groups and not any(names))):
        raise InputError(
            f"The alleles of {marker.name} are given as sizes in some places, and as “{counted[0]}” in another. "
            "Give them all in the same way."
        )
    for name in typed:
        size = _typed_size(name, marker.unit, names[: len(groups)], sizes)
        near = [n for n in range(len(groups)) if abs(sizes[n] - size) <= parameters.TYPED_SLACK]
        near += [n for n in range(len(groups), len(sizes)) if abs(sizes[n] - size) < parameters.NEW_ALLELE]
        if name not in names and not near:
            names.append(name)
            sizes.append(size)
        number = names.index(name) if name in names else min(near, key=lambda n: abs(sizes[n] - size))
        place |= {peak: number for peak in peaks if not peak.size and peak.name == name}
    return _named(names, sizes), np.array(sizes), [[place[peak] for peak in trace.peaks] for trace in traces]


def _clusters(peaks: Sequence[Peak]) -> list[Sequence[Peak]]:
    """Sorted peaks, parted at the widest gap until each lot could be one allele."""
    sizes = np.array([peak.size for peak in peaks], float)
    gaps = np.diff(sizes)
    if not len(gaps) or (gaps.max() < parameters.NEW_ALLELE and gaps.sum() <= parameters.WIDEST_ALLELE):
        return [peaks] if peaks else []
    # Of equal gaps the most central is taken, which keeps the recursion shallow.
    cut = int(np.argmax(gaps - 1e-6 * np.abs(np.arange(len(gaps)) - len(gaps) / 2))) + 1
    return [*_clusters(peaks[:cut]), *_clusters(peaks[cut:])]


def _commonest_name(peaks: Sequence[Peak]) -> str:
    names = sorted(peak.name for peak in peaks if peak.name)
    return max(names, key=names.count, default="")


def _named(names: Sequence[str], sizes: Sequence[float]) -> tuple[str, ...]:
    """A peak that the panel did not name goes by its size, rounded as its neighbours' are."""
    shift = np.angle(np.exp(2j * np.pi * np.array(sizes)).sum()) / (2 * np.pi)
    whole = [name or f"{size - shift:.0f}" for name, size in zip(names, sizes, strict=True)]
    return tuple(
        name if whole.count(name) == 1 else f"{size:.1f}" for name, size in zip(whole, sizes, strict=True)
    )


def _typed_size(name: str, unit: int, measured: Sequence[str], sizes: Sequence[float]) -> float:
    """Beside ``measured`` alleles whose names count repeats too, it is on their scale."""

    def bases(repeats: float) -> float:
        return int(repeats) * unit + round(repeats % 1 * 10)

    number = number_of(name)
    if number is None:
        return _LETTERS * ord(name[0])
    if number >= SMALLEST_SIZE:
        return number
    known = [(number_of(each), size) for each, size in zip(measured, sizes, strict=False)]
    shifts = [size - bases(repeats) for repeats, size in known if repeats and repeats < SMALLEST_SIZE]
    return bases(number) + (float(np.median(shifts)) if shifts else 0)


def _at(apart: Floats, distance: float) -> Floats:
    """[..., allele, other]: 1 where the other is so many bp longer."""
    return np.asarray(np.abs(apart - distance) < parameters.STUTTER_SLACK, float)


def _stutter_ratios(unit: int, aparts: Floats, heights: Floats) -> tuple[Floats, NDArray[np.intp]]:
    """For each tall peak with no allele just above it, the share of its height a repeat below, and its trace."""
    heights = np.where(np.isfinite(heights), heights, 0)
    below, above = (np.einsum("tao,to->ta", _at(aparts, each), heights) for each in (-unit, unit))
    tall = heights > parameters.FAINT_BELOW * heights.max(axis=1, keepdims=True, initial=0)
    tall &= above < parameters.FAINT_BELOW * heights
    return below[tall] / heights[tall], np.nonzero(tall)[0]


def _stutter(unit: int, ratios: Floats, own: NDArray[np.bool_], amplified: bool) -> tuple[float, float]:
    """The marker's stutter, and the spread of its logarithm. Amplified DNA may have more, so each kind goes by its
    ``own`` peaks where it has enough."""
    usual, most = parameters.STUTTER[unit]
    stutter = (ratios > 0) & (ratios < most)
    # Where most have none, stutter was filtered out, and the few low neighbours are alleles.
    if stutter.sum() < max(parameters.PEAKS_FOR_STUTTER, (ratios == 0).sum()):
        return usual, parameters.UNLEARNT_SPREAD
    if (stutter & own).sum() >= parameters.PEAKS_FOR_OWN_STUTTER:
        stutter &= own
    logs = np.log(ratios[stutter])
    middle = float(np.median(logs))
    spread = float(np.median(np.abs(logs - middle)) / np.log(3))
    return float(np.exp(middle)), max(spread, parameters.STUTTER_SPREADS[amplified])


def _typed_amounts(unit: int, apart: Floats, typed: NDArray[np.bool_]) -> Floats:
    at_stutter = (_at(apart, unit) @ typed > 0)[:, None]
    there = np.where(at_stutter, parameters.TYPED_AT_STUTTER, parameters.TYPED)
    absent = np.where(at_stutter, parameters.UNLISTED_AT_STUTTER, parameters.UNTYPED)
    return np.where(typed[:, None], there, absent)


def _measured_amounts(unit: int, apart: Floats, heights: Floats, stutter: float, spread: float) -> Floats:
    """What is left of a peak once its neighbours' echoes, of uncertain height, are taken off."""
    tallest = heights.max()
    back = stutter * (_at(apart, unit) @ heights)
    lesser = parameters.FORWARD_STUTTER * _at(apart, -unit)
    if unit > 1:
        lesser += parameters.WITHOUT_A * _at(apart, 1)
    if unit > 3:
        lesser += parameters.HALF_STUTTER * _at(apart, 2)
    # Only a taller peak has such an echo.
    lesser = (lesser * (heights[None, :] > heights[:, None])) @ heights
    echo = np.maximum(back + lesser, 1e-9)
    scale = (back * spread + lesser * parameters.ECHO_SPREAD + 1e-9) / echo
    scale = np.where(echo > 1e-9, np.sqrt(scale**2 + parameters.FEW_COPIES / np.maximum(heights, 1)), 1e-3)

    def echo_below(height: Floats) -> Floats:
        return np.asarray(0.5 + np.tanh(np.log(np.maximum(height, 1e-30) / echo) / scale / 2) / 2)

    over_none = echo_below(heights - parameters.NONE_BELOW * tallest)
    over_faint = echo_below(heights - parameters.FAINT_BELOW * tallest)
    # An echo of the usual height fits as well as any can.
    amounts = np.array([np.minimum(2 * (1 - over_none), 1), over_none - over_faint, over_faint]).T
    amounts = np.maximum(amounts / amounts.max(axis=1, keepdims=True), parameters.FLOOR)
    unlisted = np.where((back > 0)[:, None], parameters.UNLISTED_AT_STUTTER, (1, 0, 0))
    return np.where((heights > 0)[:, None], amounts, unlisted)
