"""The laboratory's people, each with a role and a password of their own."""

from __future__ import annotations

import datetime
import hashlib
import hmac
import os
import unicodedata

from embryogui.errors import InputError
from embryogui.project.sharing.staff_roles import Member, StaffRole
from embryogui.project.store import Project
from embryogui.tables.cells import key
from embryogui.values import Value

MANAGE = "manage the laboratory's people"


class Signature(Value):
    name: str
    title: str
    at: datetime.datetime

    @property
    def label(self) -> str:
        return ", ".join(filter(None, (self.name, self.title, f"{self.at:%Y-%m-%d %H:%M}")))


def members(project: Project) -> list[Member]:
    return list(
        map(Member._make, project.database.rows("SELECT name, title, role FROM signers ORDER BY name"))
    )


def signers(project: Project, role: StaffRole = "operator") -> list[str]:
    """The names of those who may act in this role."""
    return [member.name for member in members(project) if member.may_act_as(role)]


def add_signer(project: Project, name: str, title: str, password: str, role: StaffRole = "director") -> None:
    """The first is a director, and is signed in."""
    member = Member(" ".join(name.split()), title.strip(), role)
    if not key(member.name):
        raise InputError("Give the person's name.")
    salted = _salted(password)
    with project.writing(f"Added {member.name} as {role}") as database:
        project.require("director", MANAGE)
        earlier = signers(project)
        if key(member.name) in map(key, earlier):
            raise InputError(f"{member.name} is already one of the laboratory's people.")
        database.rows(
            "INSERT INTO signers (name, title, role, salt, hash) VALUES (?,?,?,?,?)", *member, *salted
        )
        _check_a_director_is_left(project)
    if not earlier:
        project.attendance.sign_in(member)


def change_member(project: Project, before: Member, title: str, role: StaffRole) -> None:
    detail = f"role: {before.role} → {role}\ntitle: {before.title} → {title.strip()}"
    with project.writing(f"Changed the role or title of {before.name}", None, detail) as database:
        project.require("director", MANAGE)
        if before not in members(project):
            raise InputError(f"{before.name} has been changed or removed meanwhile. Open the list again.")
        database.rows(
            "UPDATE signers SET title = ?, role = ? WHERE name = ?", title.strip(), role, before.name
        )
        _check_a_director_is_left(project)


def remove_signer(project: Project, name: str) -> None:
    with project.writing(f"Removed {name} from the laboratory's people") as database:
        project.require("director", MANAGE)
        database.rows("DELETE FROM signers WHERE name = ?", name)
        _check_a_director_is_left(project)


def _check_a_director_is_left(project: Project) -> None:
    if not signers(project, "director"):
        raise InputError("The laboratory needs a director. Make someone else one first.")


def change_password(project: Project, name: str, current: str, new: str) -> None:
    member, salted = verified(project, name, current), _salted(new)
    with project.attendance.acting_as(member.name), project.writing("Changed their own password"):
        _store_password(project, member.name, salted)


def reset_password(project: Project, name: str, new: str) -> None:
    """A director's own needs the current one, so that a workstation left open does not give it away."""
    salted = _salted(new)
    with project.writing(f"Gave {name} a new password"):
        project.require("director", MANAGE)
        if key(name) == key(project.user):
            raise InputError("Change your own under Laboratory > Change my password.")
        _store_password(project, name, salted)


def recover_director(
    project: Project, director: str, new: str, passphrase: str, witness: str, witness_password: str
) -> None:
    """The way back for the only director: the project's passphrase, and a colleague's password if there is one."""
    if passphrase != (project.passphrase or ""):
        raise InputError("That is not the project's passphrase.")
    colleagues = [name for name in signers(project) if name != director]
    if colleagues and verified(project, witness, witness_password).name not in colleagues:
        raise InputError("The witness must be someone else.")
    salted = _salted(new)
    action = f"Replaced the forgotten password of {director}, the only director"
    detail = f"Witnessed by {witness}" if colleagues else "With no witness, as there is nobody else"
    with (
        project.attendance.acting_as(witness if colleagues else director),
        project.writing(action, None, detail),
    ):
        if signers(project, "director") != [director]:
            raise InputError("Ask a director for a new password.")
        _store_password(project, director, salted)


def _store_password(project: Project, name: str, salted: tuple[bytes, bytes]) -> None:
    if not project.database.rows(
        "UPDATE signers SET salt = ?, hash = ? WHERE name = ? RETURNING 1", *salted, name
    ):
        raise InputError(f"{name} is no longer one of the laboratory's people.")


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


def _salted(password: str) -> tuple[bytes, bytes]:
    """A new salt, and the hash. It is slow, so make it before the transaction."""
    salt = os.urandom(16)
    return salt, _hash(password, salt)


def _hash(password: str, salt: bytes) -> bytes:
    text = unicodedata.normalize("NFC", password).encode()
    return hashlib.scrypt(text, salt=salt, n=2**15, r=8, p=3, maxmem=2**26)
