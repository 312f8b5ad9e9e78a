"""The log of unexpected failures. It holds no names or genotypes."""

from __future__ import annotations

import datetime
import os
import traceback
from contextlib import suppress
from pathlib import Path

from embryogui import __version__

_MAX_BYTES = 1_000_000


def state_folder() -> Path:
    """Where this user's log and preferences live. ``EMBRYOGUI_HOME`` moves it."""
    from platformdirs import user_state_path

    return Path(os.environ.get("EMBRYOGUI_HOME") or user_state_path("embryogui", appauthor=False))


def log_path() -> Path:
    return state_folder() / "embryogui.log"


def log_failure(error: BaseException) -> str:
    """Log where it happened, and return a message for the user.

    An exception's own message may quote a patient's data, so only its type and its frames are written.
    """
    entry = [f"\n{datetime.datetime.now().astimezone():%Y-%m-%d %H:%M:%S %z} EmbryoGUI {__version__}\n"]
    cause: BaseException | None = error
    while cause is not None and len(entry) < 200:
        entry += [*traceback.format_tb(cause.__traceback__), f"{type(cause).__name__}\n"]
        cause = cause.__cause__
    path = log_path()
    with suppress(OSError):
        if path.stat().st_size > _MAX_BYTES:
            path.replace(path.with_suffix(".old.log"))
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a", encoding="utf-8") as log:
            log.writelines(entry)
    return f"The program met a fault ({type(error).__name__}: {error}). The details are in {path}."


def describe(error: BaseException) -> str:
    """What to tell the user about any exception. Unexpected ones are logged."""
    from pydantic import ValidationError

    from embryogui.errors import InputError
    from embryogui.values import explain

    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, ValidationError):
        return explain(error)
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}."
    if isinstance(error, MemoryError):
        return "The computer ran out of memory. Close other programs and try again."
    return log_failure(error)
