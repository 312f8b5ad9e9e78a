"""Laboratories number each cycle's embryos from 1, so a name means something only once its cycle is known.

In the case, a later namesake is “E2 (Cycle 2)”. Its files still call it “E2”.
"""

from __future__ import annotations

import re
from collections import Counter
from itertools import count

from embryogui.case.case import Case
from embryogui.case.embryos import Cycle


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


def name_in_case(case: Case, cycle: Cycle, name: str) -> str:
    """What the case calls, or will call, the embryo that has this name in this cycle."""
    for full, short in _short_names(cycle).items():
        if name.casefold() in (full.casefold(), short.casefold()):
            return full
    return f"{name} ({cycle.name})" if case.embryo_named(name) else name


def _short_names(cycle: Cycle) -> dict[str, str]:
    """By full name. The words in brackets are the cycle's name as it then was, unless two embryos need them."""
    short = {embryo.name: re.sub(r"(?<=.) \([^()]*\)$", "", embryo.name) for embryo in cycle.embryos}
    uses = Counter(name.casefold() for name in short.values())
    return {full: name if uses[name.casefold()] == 1 else full for full, name in short.items()}
