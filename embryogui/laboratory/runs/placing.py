"""Which cycle, embryo and biopsy a row of a run's sheet means. Where two readings would do, it is refused."""

from __future__ import annotations

import json
import re

from embryogui.case.case import Case
from embryogui.case.cycles import name_in_case, only_cycle
from embryogui.case.embryos import Biopsy, Cycle, Embryo
from embryogui.case.tubes import tubes_of
from embryogui.laboratory.runs.sheet import Row
from embryogui.laboratory.runs.spellings import same_embryo_name, same_id

# One cycle's embryos are biopsied from its third day to its eighth.
_DAYS_OF_A_CYCLE = 7


def _cycle_number(name: str) -> int | None:
    found = re.fullmatch(r"(?:cycle|c)?[ #]*(\d+)", name.casefold())
    return int(found[1]) if found else None


def _tested(case: Case, cycle: Cycle) -> set[str]:
    """The ids of its biopsies that have data, or a result that a plugin keeps in its settings."""
    sampled = {tube.id for tube in tubes_of(case, set_aside=True)}
    typed = json.dumps(case.settings)
    ids = (biopsy.id for embryo in cycle.embryos for biopsy in embryo.biopsies)
    return {each for each in ids if each in sampled or each in typed}


def _has_tube(biopsy: Biopsy, row: Row) -> bool:
    """With no tube ID in the row, the sample's name may be one."""
    return bool(biopsy.tube) and biopsy.tube.strip().casefold() == (row.tube or row.sample).casefold()


def _namesake(case: Case, cycle: Cycle, name: str) -> Embryo | None:
    """The cycle's embryo of this name, however that is written."""
    exact = case.embryo_named(name_in_case(case, cycle, name))
    if exact and exact in cycle.embryos:
        return exact
    alike = (each for each in only_cycle(case, cycle).embryos if same_embryo_name(each.name, name))
    return next((case.embryo(embryo.id) for embryo in alike), None)


def cycle_for(before: Case, case: Case, row: Row) -> Cycle:
    """It may be new. ``before`` is the case without the sheet's earlier rows, and ``case`` is with them."""
    if row.cycle:
        return _stated_cycle(case, row)
    namesakes = [(cycle, e) for cycle in before.cycles if (e := _namesake(before, cycle, row.embryo))]
    awaited = [
        cycle
        for cycle, embryo in namesakes
        if any(_has_tube(b, row) and b.id not in _tested(before, cycle) for b in embryo.biopsies)
    ]
    latest = before.cycles[-1]
    if len(awaited) == 1:
        chosen = awaited[0]
    elif not namesakes or ([cycle for cycle, _ in namesakes] == [latest] and not _tested(before, latest)):
        chosen = latest
        _check_in_time(case, latest, row)
    else:
        raise row.error(
            f"case {case.code} already has an embryo “{row.embryo}”, in {namesakes[-1][0].name}. "
            "If this is a later cycle's, give that cycle's number under Cycle. If it is the same embryo, give its "
            "cycle, and under Tube the same ID for a tube that was sequenced again, or a new one for a rebiopsy."
        )
    if len(case.cycles) > len(before.cycles):
        raise row.error(f"give the cycle. An earlier row starts a new one in case {case.code}.")
    return next(cycle for cycle in case.cycles if cycle.id == chosen.id)


def _check_in_time(case: Case, cycle: Cycle, row: Row) -> None:
    """Some laboratories go on numbering from cycle to cycle, so a new name alone does not tell the cycle."""
    days = [biopsy.date for embryo in cycle.embryos for biopsy in embryo.biopsies if biopsy.date]
    if not (days and row.biopsy_date):
        return
    if all(abs((row.biopsy_date - day).days) > _DAYS_OF_A_CYCLE for day in days):
        raise row.error(
            f"“{row.embryo}” was biopsied on {row.biopsy_date}, but {cycle.name} of case {case.code} on "
            f"{max(days)}. Give its cycle under Cycle: that one, or a new number."
        )


def _stated_cycle(case: Case, row: Row) -> Cycle:
    number = _cycle_number(row.cycle)
    for cycle in case.cycles:
        if same_id(cycle.name, row.cycle) or (number and _cycle_number(cycle.name) == number):
            return cycle
    if not number:
        return Cycle(name=row.cycle)
    counted = case.cycles[number - 1] if number <= len(case.cycles) else None
    if counted and not _cycle_number(counted.name):
        raise row.error(
            f"case {case.code} has no cycle called “{row.cycle}”, but has “{counted.name}” in that place. "
            "Write that name, or a new cycle's."
        )
    return Cycle(name=f"Cycle {number}")


def embryo_for(case: Case, cycle: Cycle, row: Row) -> Embryo:
    """It may be new, and then has no biopsy yet. The cycle is in the case."""
    name = name_in_case(case, cycle, row.embryo)
    embryo = _namesake(case, cycle, row.embryo)
    if embryo and embryo.name.casefold() != name.casefold():
        raise row.error(
            f"{cycle.name} of case {case.code} has an embryo “{embryo.name}”. If “{row.embryo}” is that one, "
            "write its name the same way. If not, give it a name that differs more."
        )
    for other in case.embryos_with_tube(row.tube):
        if other != embryo and (other in cycle.embryos or not row.cycle):
            raise row.error(
                f"the tube “{row.tube}” is that of {other.name} in case {case.code}, and not of {row.embryo}. "
                "Correct the row, or the case."
            )
    if embryo is None and case.embryo_named(name):
        raise row.error(f"“{name}” is an embryo of another cycle of case {case.code}.")
    return embryo or Embryo(name=name, biopsies=())


def biopsy_for(case: Case, cycle: Cycle, embryo: Embryo, row: Row) -> Biopsy:
    """It may be new."""
    if same := [biopsy for biopsy in embryo.biopsies if _has_tube(biopsy, row)]:
        return same[-1]
    who = f"{embryo.name} of case {case.code}"
    for biopsy in embryo.biopsies:
        if biopsy.tube and same_id(biopsy.tube, row.tube):
            raise row.error(
                f"{who} has the tube “{biopsy.tube}”. If “{row.tube}” is that one, write it the same way."
            )
    tested = _tested(case, cycle)
    earlier = [biopsy for biopsy in embryo.biopsies if biopsy.id in tested]
    if earlier and not row.tube:
        raise row.error(
            f"{who} has a sample already. Give the tube's ID under Tube: the same for a tube that was sequenced "
            "again, a new one for a rebiopsy. If this is a later cycle's embryo, give that cycle's number."
        )
    for biopsy in earlier:
        of_another_day = biopsy.date and row.biopsy_date and biopsy.date != row.biopsy_date
        if not biopsy.tube and not of_another_day:
            raise row.error(
                f"{who} has a sample whose tube has no ID, so nothing tells whether “{row.tube}” is that tube or a "
                "rebiopsy. Record the earlier tube's ID first."
            )
    last = max((embryo.biopsies.index(biopsy) for biopsy in earlier), default=-1)
    waiting = embryo.biopsies[last + 1 :]
    if len(waiting) > 1:
        raise row.error(
            f"{who} has {len(waiting)} biopsies that wait for data. Give the tube's ID, as the case has it."
        )
    return waiting[0] if waiting else Biopsy()


def check_can_be_biopsied(case: Case, embryo: Embryo, row: Row) -> None:
    """A sheet that is copied from the last one keeps its cycle, which makes the new embryos rebiopsies of the old."""
    if embryo.fate != "transferred":
        return
    if not (row.biopsy_date and embryo.fate_date and row.biopsy_date <= embryo.fate_date):
        raise row.error(
            f"embryo {embryo.name} of case {case.code} has been transferred, so it cannot have been biopsied since. "
            "If this is a later cycle's embryo, give that cycle's number. If the biopsy came first, give its "
            "Biopsy date, and record the date of the transfer."
        )


def check_is_another_biopsy(case: Case, embryo: Embryo, earlier: Biopsy, row: Row) -> None:
    """``earlier`` has a row in the same sheet. A mistyped name would give one embryo another's sample."""
    of_another_day = earlier.date and row.biopsy_date and earlier.date != row.biopsy_date
    of_another_type = (earlier.sample_type or "trophectoderm") != (row.sample_type or "trophectoderm")
    if not (of_another_day or of_another_type):
        raise row.error(
            f"{embryo.name} of case {case.code} is in an earlier row too, with another tube. If this is another "
            "embryo, correct its name. If it is a rebiopsy, give each row its Biopsy date."
        )
