"""The core's own commands."""

from __future__ import annotations

import argparse
import getpass
import io
import os
import sys
from contextlib import ExitStack
from pathlib import Path

from embryogui.case.case import Case
from embryogui.errors import InputError
from embryogui.project.database import is_encrypted
from embryogui.project.sharing.signers import verified
from embryogui.project.store import Project

PASSPHRASE_VARIABLE = "EMBRYOGUI_PASSPHRASE"
PASSWORD_VARIABLE = "EMBRYOGUI_PASSWORD"


def case_called(project: Project, code: str) -> Case:
    if case_id := project.id_of(code):
        return project.case(case_id)
    raise InputError(f"{project.path.name} has no case “{code}”. “embryogui cases” lists them.")


def open_to_read(path: Path) -> Project:
    return Project.open(path, _passphrase_of(path), read_only=True)


def add_user_option(parser: argparse.ArgumentParser) -> None:
    """For a command that calls ``open_to_write``."""
    parser.add_argument(
        "--user",
        metavar="NAME",
        help=f"who you are, where people sign in; the password is in {PASSWORD_VARIABLE}",
    )


def open_to_write(path: Path, user: str | None) -> Project:
    """With no people in the project, the history just records ``user``."""
    with ExitStack() as undo:
        project = undo.enter_context(Project.open(path, _passphrase_of(path)))
        if not project.attendance.has_people:
            project.attendance.work_as(user or "")
        elif user:
            password = _secret(
                PASSWORD_VARIABLE, f"Password of {user}", f"{user} must sign in. Put the password"
            )
            project.attendance.sign_in(verified(project, user, password))
        else:
            raise InputError(f"People sign in to {path.name}. Say who you are with --user.")
        undo.pop_all()
    return project


def _passphrase_of(path: Path) -> str | None:
    if not is_encrypted(path):
        return None
    return _secret(
        PASSPHRASE_VARIABLE, f"Passphrase of {path.name}", f"{path.name} is encrypted. Put its passphrase"
    )


def can_ask() -> bool:
    """Whether a person can type here. Windows calls NUL a terminal too, but Python opens it as a plain file."""
    if not sys.stdin or not sys.stdin.isatty():
        return False
    return sys.platform != "win32" or not isinstance(sys.stdin.buffer.raw, io.FileIO)


def _secret(variable: str, prompt: str, otherwise: str) -> str:
    if given := os.environ.get(variable):
        return given
    if not can_ask():
        raise InputError(f"{otherwise} in {variable}.")
    return getpass.getpass(f"{prompt}: ")
