"""What a report must record before it is signed."""

from __future__ import annotations

from embryogui.case.case import Case
from embryogui.case.embryos import Biopsy, Cycle, Embryo
from embryogui.case.tubes import tubes_of

_OF_A_BIOPSY = {"tube": "tube ID", "date": "biopsy date", "witness": "witness"}


def tested_biopsies(case: Case, cycle: Cycle | None) -> list[tuple[Embryo, Biopsy]]:
    """Those with data in this case. Another laboratory's result needs no record of ours."""
    sampled = {tube.id for tube in tubes_of(case, set_aside=True)}
    embryos = cycle.embryos if cycle else ()
    return [(embryo, biopsy) for embryo in embryos for biopsy in embryo.biopsies if biopsy.id in sampled]


def missing_records(case: Case, cycle: Cycle | None) -> list[str]:
    missing = [] if case.requester_of(cycle).strip() else ["the requester"]
    tested = tested_biopsies(case, cycle)
    for field, title in _OF_A_BIOPSY.items():
        lacking = [embryo.name for embryo, biopsy in tested if not str(getattr(biopsy, field) or "").strip()]
        if lacking:
            whose = "every embryo" if len(lacking) == len(tested) > 1 else ", ".join(dict.fromkeys(lacking))
            missing.append(f"the {title} of {whose}")
    return missing
