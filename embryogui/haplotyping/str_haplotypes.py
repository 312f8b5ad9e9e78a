"""Each sample's STR alleles by the parent that they came from, as a result stores them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from embryogui.case import PARENTS, Parent
from embryogui.haplotyping import parameters
from embryogui.haplotyping.groups import solve
from embryogui.haplotyping.region import FittedRegion
from embryogui.haplotyping.str_table import StrHaplotypes, StrRow, Typed
from embryogui.inheritance import ALLELES, Floats

_NULL, _UNKNOWN, _DROPOUT = "null", "?", "ADO"


def str_haplotypes(region: FittedRegion, first: Mapping[Parent, int]) -> StrHaplotypes:
    """``first`` says which of a parent's haplotypes is to be listed first: the one with the variant, say."""
    model = region.model
    if not model.repeats.data:
        return StrHaplotypes()
    order = {parent: (first.get(parent, 0), 1 - first.get(parent, 0)) for parent in PARENTS}
    second = model.site_chances(model.repeats.sites)[:, :16] @ ALLELES
    supports = [_supports(region, number, order) for number in range(len(model.members))]
    rows = []
    for marker, (repeat, found) in enumerate(zip(model.repeats.data, model.repeats.alleles, strict=True)):
        # [parent, haplotype, allele]
        alleles = np.stack([1 - second[marker], second[marker]], axis=-1).reshape(2, 2, 2) @ found.candidates
        names = (*repeat.alleles, _UNKNOWN, _NULL)
        site = int(model.repeats.sites[marker])
        haplotypes = {
            parent: (_name(own[order[parent][0]], names), _name(own[order[parent][1]], names))
            for parent, own in zip(PARENTS, alleles, strict=True)
        }
        typed = {
            tube.id: Typed(
                text=_text(region, number, marker, alleles, names), support=supports[number].get(site, {})
            )
            for number, tube in enumerate(region.tubes)
            if repeat.tried[model.members[number].row]
        }
        rows.append(
            StrRow(
                name=repeat.marker.name, position=repeat.marker.position, haplotypes=haplotypes, typed=typed
            )
        )
    return StrHaplotypes(rows=tuple(rows))


def _name(chances: Floats, names: Sequence[str]) -> str:
    return names[int(chances.argmax())] if chances.max() > parameters.NAMED_ALLELE else _UNKNOWN


def _supports(
    region: FittedRegion, number: int, order: Mapping[Parent, tuple[int, int]]
) -> dict[int, dict[Parent, float]]:
    """By site and parent, the chance of the first haplotype from that one marker. None for an unsound sample."""
    part = region.model.parts[number]
    repeats, copies = part.observations.repeats, part.composition.followed
    if (
        repeats is None
        or region.assessments[number].trouble
        or len({copy.parent for copy in copies}) < len(copies)
    ):
        return {}
    chain, solution = solve(region, [number])
    emission = solution.emission[np.searchsorted(chain.sites, repeats.sites)]
    supports: dict[int, dict[Parent, float]] = {site: {} for site in repeats.sites.tolist()}
    for parent, meiosis, haplotype in copies:
        if parent and meiosis:
            has_first = np.abs(1 - (haplotype ^ order[parent][0]) - chain.second_haplotype(0, meiosis))
            chances = emission @ (chain.stretch_weights * has_first) / (emission @ chain.stretch_weights)
            for site, chance in zip(supports, chances.tolist(), strict=True):
                supports[site][parent] = round(chance, 3)
    return supports


def _text(region: FittedRegion, number: int, marker: int, alleles: Floats, names: Sequence[str]) -> str:
    """``140 | 136`` where it is known whose each allele is, and else ``136/140``. Every peak that counts is given."""
    model = region.model
    repeat, part = model.repeats.data[marker], model.parts[number]
    clear, possible = repeat.clear[part.member.row], repeat.possible[part.member.row]
    seen = {
        names[n]: names[n] if clear[n] else f"({names[n]})" for n in np.argsort(repeat.sizes) if possible[n]
    }
    if not seen:
        return "–"
    expected = []
    for parent, meiosis, haplotype in part.composition.copies:
        if (
            parent is None
            or part.member.role not in ("child", "embryo")
            or region.assessments[number].trouble
        ):
            return "/".join(seen.values())
        second = (
            abs(haplotype - model.path(number, meiosis)[model.repeats.sites[marker]])
            if meiosis
            else haplotype
        )
        expected.append(_name(np.array([1 - second, second]) @ alleles[PARENTS.index(parent)], names))
    further = [text for name, text in seen.items() if name not in expected]
    if _UNKNOWN in expected or further:
        return "/".join(seen.values())
    return " | ".join(seen.get(name, name if name == _NULL else _DROPOUT) for name in expected)
