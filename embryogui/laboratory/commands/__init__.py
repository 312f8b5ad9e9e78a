"""The core's own commands."""

from __future__ import annotations

import getpass
import os
import sys
from pathlib import Path

from embryogui.case.case import Case
from embryogui.errors import InputError
from embryogui.project.database import is_encrypted
from embryogui.project.store import Project

PASSPHRASE_VARIABLE = "EMBRYOGUI_PASSPHRASE"


def case_called(project: Project, code: str) -> Case:
    if case_id := project.id_of(code):
        return project.case(case_id)
    raise InputError(f"{project.path.name} has no case “{code}”. “embryogui cases” lists them.")


def _passphrase(path: Path) -> str | None:
    passphrase = os.environ.get(PASSPHRASE_VARIABLE)
    if not passphrase and is_encrypted(path):
        if not sys.stdin or not sys.stdin.isatty():
            raise InputError(f"{path.name} is encrypted. Put its passphrase in {PASSPHRASE_VARIABLE}.")
        passphrase = getpass.getpass(f"Passphrase of {path.name}: ")
    return passphrase


def open_to_read(path: Path) -> Project:
    """It takes no lock, so it works while a workstation has the project open."""
    return Project.open(path, _passphrase(path), read_only=True)


def open_to_write(path: Path) -> Project:
    return Project.open(path, _passphrase(path))
