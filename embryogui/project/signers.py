"""The people who may sign reports, each with a password of their own."""

from __future__ import annotations

import datetime
import hashlib
import hmac
import os
import unicodedata

from embryogui.errors import InputError
from embryogui.project.staff_roles import Member, StaffRole
from embryogui.project.store import Project
from embryogui.tables.cells import key
from embryogui.values import Value


class Signature(Value):
    name: str
    title: str
    at: datetime.datetime

    @property
    def label(self) -> str:
        return ", ".join(filter(None, (self.name, self.title, f"{self.at:%Y-%m-%d %H:%M}")))


def signers(project: Project, role: StaffRole = "operator") -> list[str]:
    """The names of those who may act in this role."""
    rows = project.database.rows("SELECT name, title, role FROM signers ORDER BY name")
    return [member.name for member in map(Member._make, rows) if member.may_act_as(role)]


def add_signer(project: Project, name: str, title: str, password: str, role: StaffRole = "director") -> None:
    name = " ".join(name.split())
    if not key(name):
        raise InputError("Give the signer's name.")
    salt = os.urandom(16)
    digest = _hash(password, salt)
    with project.writing(f"Added the signer {name}") as database:
        if key(name) in map(key, signers(project)):
            raise InputError(f"{name} is already a signer.")
        database.rows(
            "INSERT INTO signers (name, title, salt, hash) VALUES (?,?,?,?)",
            name,
            title.strip(),
            salt,
            digest,
        )


def remove_signer(project: Project, name: str) -> None:
    with project.writing(f"Removed the signer {name}") as database:
        database.rows("DELETE FROM signers WHERE name = ?", name)


def verified(project: Project, name: str, password: str) -> Member:
    sql = "SELECT name, title, role, salt, hash FROM signers WHERE name = ?"
    for *member, salt, digest in project.database.rows(sql, name):
        if hmac.compare_digest(_hash(password, salt), digest):
            return Member._make(member)
    raise InputError(f"That is not the password of {name}.")


def signature(project: Project, name: str, password: str, role: StaffRole) -> Signature:
    member = verified(project, name, password)
    member.require(role, f"sign as {role}")
    return Signature(name=member.name, title=member.title, at=datetime.datetime.now().astimezone())


def _hash(password: str, salt: bytes) -> bytes:
    text = unicodedata.normalize("NFC", password).encode()
    return hashlib.scrypt(text, salt=salt, n=2**15, r=8, p=3, maxmem=2**26)
