"""Laboratories number each cycle's embryos from 1, so a name means something only once its cycle is known.

In the case, a later namesake is “E2 (Cycle 2)”. Its files still call it “E2”.
"""

from __future__ import annotations

import re
from collections import Counter
from itertools import count

from embryogui.case.case import Case
from embryogui.case.embryos import Cycle

# A cycle that has been renamed leaves its first name on its embryos.
_NUMBERED = re.compile(r"(?<=.) \(Cycle \d+\)$")


def next_cycle(case: Case) -> Cycle:
    """A new one, which is not in the case yet."""
    taken = {cycle.name for cycle in case.cycles}
    names = (f"Cycle {number}" for number in count(len(case.cycles) + 1))
    return Cycle(name=next(name for name in names if name not in taken))


def only_cycle(case: Case, cycle: Cycle) -> Case:
    """The case with this cycle's embryos alone, under the names that its files use. It is for matching names."""
    short = _short_names(cycle)
    embryos = [embryo.replace(name=short[embryo.name]) for embryo in cycle.embryos]
    others = {embryo.id for embryo in case.embryos} - {embryo.id for embryo in embryos}
    samples = [sample for sample in case.samples if sample.subject not in others]
    return case.replace(cycles=[cycle.replace(embryos=embryos)], samples=samples)


def without_cycle(cycle: Cycle, name: str) -> str:
    """“E2” for “E2 (Cycle 2)”, in that cycle."""
    return re.sub(rf"(?i)(?<=.) \({re.escape(cycle.name)}\)$", "", name)


def name_in_case(case: Case, cycle: Cycle, name: str) -> str:
    """What the case calls, or will call, the embryo that has this name in this cycle."""
    for full, short in _short_names(cycle).items():
        if name.casefold() in (full.casefold(), short.casefold()):
            return full
    return f"{name} ({cycle.name})" if case.embryo_named(name) and not _NUMBERED.search(name) else name


def _short_names(cycle: Cycle) -> dict[str, str]:
    """By full name. Any other words in brackets are part of an embryo's own name."""
    short = {embryo.name: _NUMBERED.sub("", without_cycle(cycle, embryo.name)) for embryo in cycle.embryos}
    uses = Counter(name.casefold() for name in short.values())
    return {full: name if uses[name.casefold()] == 1 else full for full, name in short.items()}
