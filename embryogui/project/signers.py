"""The people who may sign reports, each with a password of their own."""

from __future__ import annotations

import datetime
import hashlib
import hmac
import os
import unicodedata

from embryogui.errors import InputError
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


def signers(project: Project) -> list[str]:
    return [name for (name,) in project.database.rows("SELECT name FROM signers ORDER BY name")]


def add_signer(project: Project, name: str, title: str, password: str) -> None:
    name = " ".join(name.split())
    if not key(name):
        raise InputError("Give the signer's name.")
    salt = os.urandom(16)
    digest = _hash(password, salt)
    with project.writing(f"Added the signer {name}") as database:
        if key(name) in map(key, signers(project)):
            raise InputError(f"{name} is already a signer.")
        database.rows("INSERT INTO signers VALUES (?,?,?,?)", name, title.strip(), salt, digest)


def remove_signer(project: Project, name: str) -> None:
    with project.writing(f"Removed the signer {name}") as database:
        database.rows("DELETE FROM signers WHERE name = ?", name)


def signature(project: Project, name: str, password: str) -> Signature:
    for row in project.database.rows("SELECT name, title, salt, hash FROM signers WHERE name = ?", name):
        if hmac.compare_digest(_hash(password, row[2]), row[3]):
            return Signature(name=row[0], title=row[1], at=datetime.datetime.now().astimezone())
    raise InputError(f"That is not the password of {name}.")


def _hash(password: str, salt: bytes) -> bytes:
    text = unicodedata.normalize("NFC", password).encode()
    return hashlib.scrypt(text, salt=salt, n=2**15, r=8, p=3, maxmem=2**26)
