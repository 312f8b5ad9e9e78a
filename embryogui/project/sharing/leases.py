"""A lease tells the other workstations that a case is being edited, and keeps their edits out meanwhile.

It only saves people from wasted typing. That no edit is lost rests on ``Project.save_case`` alone.
"""

from __future__ import annotations

import datetime
from typing import NamedTuple

from embryogui.errors import InputError
from embryogui.project.database import Database
from embryogui.project.sharing.lock import Presence, computer_of


class Lease(NamedTuple):
    """``holder`` is the name of a ``Presence``. ``since`` is by its clock, and is only shown."""

    holder: str
    who: str
    since: str

    @property
    def words(self) -> str:
        return f"{self.who} on {computer_of(self.holder)}, since {self.since}"


class Leases:
    def __init__(self, database: Database, presence: Presence) -> None:
        self._database = database
        self._presence = presence

    def of_others(self) -> dict[str, Lease]:
        """By case id. That of a workstation that has crashed is among them until ``sweep``."""
        sql = "SELECT case_id, holder, who, since FROM leases WHERE holder != ?"
        return {row[0]: Lease(*row[1:]) for row in self._database.rows(sql, self._presence.name)}

    def sweep(self) -> None:
        """End the leases of workstations that are gone."""
        if not self.of_others():
            return
        with self._database.transaction():
            present = self._presence.others()
            for case_id, lease in self.of_others().items():
                if lease.holder not in present:
                    self.end(case_id)

    def check(self, case_id: str, code: str) -> None:
        """Within the transaction that would change the case."""
        if case_id in self.of_others():
            self.sweep()
        if lease := self.of_others().get(case_id):
            raise InputError(
                f"Case {code} is being edited by {lease.words}, so nothing was saved. Wait until they leave it, "
                "or open it and choose Take over."
            )

    def take(self, case_id: str, who: str) -> None:
        """Within the transaction that has saved an edit. A workstation has one lease at a time."""
        mine = self._presence.name
        since = f"{datetime.datetime.now():%H:%M}"
        self._database.rows("DELETE FROM leases WHERE holder = ? AND case_id != ?", mine, case_id)
        self._database.rows("INSERT OR IGNORE INTO leases VALUES (?,?,?,?)", case_id, mine, who, since)

    def end(self, case_id: str) -> None:
        """Within a transaction, whoever holds it."""
        self._database.rows("DELETE FROM leases WHERE case_id = ?", case_id)

    def give_up(self) -> None:
        with self._database.transaction():
            self._database.rows("DELETE FROM leases WHERE holder = ?", self._presence.name)
