"""What each of the laboratory's people may do. A role includes those before it."""

from __future__ import annotations

from typing import Literal, NamedTuple, get_args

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
