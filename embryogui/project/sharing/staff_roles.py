"""What each of the laboratory's people may do. A role includes those before it."""

from __future__ import annotations

from typing import Literal, NamedTuple, get_args

from embryogui.case.case import Case
from embryogui.case.embryos import Embryo
from embryogui.errors import InputError

StaffRole = Literal["operator", "reviewer", "authoriser", "director"]
STAFF_ROLES: tuple[StaffRole, ...] = get_args(StaffRole)


class Member(NamedTuple):
    name: str
    title: str
    role: StaffRole

    def may_act_as(self, role: StaffRole) -> bool:
        return STAFF_ROLES.index(self.role) >= STAFF_ROLES.index(role)

    def require(self, role: StaffRole, to_do: str) -> None:
        """``to_do`` completes “It takes a director to”."""
        if not self.may_act_as(role):
            raise InputError(
                f"It takes {with_article(role)} to {to_do}. {self.name} is {with_article(self.role)}."
            )


def with_article(role: StaffRole) -> str:
    return f"an {role}" if role[0] in "ao" else f"a {role}"


def decides_on_results(before: Case, after: Case) -> bool:
    """Whether an edit takes a reviewer. New data may undo a choice of biopsy, and a removed embryo its overrulings."""
    kept = tuple(each for each in before.overrulings if after.is_embryo(each.embryo))
    if (after.answers, after.overrulings, after.departures) != (before.answers, kept, before.departures):
        return True
    edited = [(embryo, after.embryo(embryo.id)) for embryo in before.embryos if after.is_embryo(embryo.id)]
    return any(_decides_on(*pair) for pair in edited) or _leaves_another_biopsy(before, after)


def _decides_on(before: Embryo, after: Embryo) -> bool:
    """Choosing a biopsy, or taking back a record that counts against the embryo."""
    medium = {biopsy.id for biopsy in before.biopsies if biopsy.sample_type == "culture_medium"}
    return (
        after.accepted_biopsy not in (None, before.accepted_biopsy)
        or (before.pronuclei not in (None, "2PN") and after.pronuclei in (None, "2PN"))
        or any(biopsy.id in medium and biopsy.sample_type != "culture_medium" for biopsy in after.biopsies)
    )


def _leaves_another_biopsy(before: Case, after: Case) -> bool:
    """Taking away one biopsy's data chooses the other's."""
    were, are = (
        {(each.subject, each.biopsy) for each in case.samples if each.biopsy} for case in (before, after)
    )
    losing = {embryo for embryo, _ in were - are}
    return any(embryo in losing for embryo, _ in were & are)
