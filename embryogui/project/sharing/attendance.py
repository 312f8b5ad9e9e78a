"""Who is at this workstation, and so in whose name a change is made."""

from __future__ import annotations

import getpass
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import NamedTuple, TypeVar

from embryogui.errors import InputError
from embryogui.progress import Progress
from embryogui.project.database import Database
from embryogui.project.sharing.staff_roles import Member, StaffRole

T = TypeVar("T")


class _Actor(NamedTuple):
    """``user`` is what the history records, and ``signed_in`` says that it is the name of one of the people."""

    user: str
    signed_in: bool


class Attendance:
    def __init__(self, database: Callable[[], Database]) -> None:
        self._database = database
        self._present = _Actor(getpass.getuser(), False)
        self._of_thread = threading.local()

    @property
    def _actor(self) -> _Actor:
        return getattr(self._of_thread, "actor", None) or self._present

    @property
    def user(self) -> str:
        return self._actor.user

    @property
    def member(self) -> Member | None:
        """Whoever has signed in, with the role that they have now. None once a director has removed them."""
        if not self._actor.signed_in:
            return None
        rows = self._database().rows("SELECT name, title, role FROM signers WHERE name = ?", self.user)
        return Member._make(rows[0]) if rows else None

    @property
    def has_people(self) -> bool:
        return bool(self._database().value("SELECT 1 FROM signers LIMIT 1"))

    def require(self, role: StaffRole, to_do: str) -> None:
        if member := self.member:
            member.require(role, to_do)
        elif self.has_people:
            raise InputError(f"Sign in to {to_do}.")

    def sign_in(self, member: Member) -> None:
        """Once their password has been checked."""
        self._present = _Actor(member.name, True)

    def sign_out(self) -> None:
        self.work_as("")

    def work_as(self, name: str) -> None:
        """For a laboratory with no people, whose staff share a login."""
        login = getpass.getuser()
        self._present = _Actor(f"{name} ({login})" if name else login, False)

    def acting_as(self, name: str) -> AbstractContextManager[None]:
        """For what this thread does for someone who has just given their password, whoever is signed in."""
        return self._acting(_Actor(name, True))

    def bound(self, work: Callable[[Progress], T]) -> Callable[[Progress], T]:
        """The work stays that of whoever starts it now, even if they hand the workstation over before it ends."""
        actor = self._actor

        def in_their_name(progress: Progress) -> T:
            with self._acting(actor):
                return work(progress)

        return in_their_name

    @contextmanager
    def _acting(self, actor: _Actor) -> Iterator[None]:
        earlier = getattr(self._of_thread, "actor", None)
        self._of_thread.actor = actor
        try:
            yield
        finally:
            self._of_thread.actor = earlier
