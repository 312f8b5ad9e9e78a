"""One writer at a time. The operating system holds the lock, so that a crash releases it."""

from __future__ import annotations

import datetime
import platform
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from embryogui.errors import InputError


class NotWritable(InputError):
    """The project can be opened, but only to read."""


class WriterLock:
    def __init__(self, project: Path, user: str) -> None:
        project = project.resolve()
        self._lock = FileLock(f"{project}.lock", thread_local=False, mode=0o666)
        self._holder = Path(f"{project}.holder")
        try:
            self._lock.acquire(blocking=False)
        except Timeout:
            holder = "another workstation"
            with suppress(OSError):
                holder = self._holder.read_text(encoding="utf-8")[:200] or holder
            raise NotWritable(f"{project.name} is open elsewhere: by {holder}.") from None
        except OSError as error:
            raise NotWritable(
                f"The folder of {project.name} cannot be written to: {error.strerror}."
            ) from None
        with suppress(OSError):
            since = f"{datetime.datetime.now():%Y-%m-%d %H:%M}"
            self._holder.write_text(f"{user} on {platform.node()}, since {since}", encoding="utf-8")

    def release(self) -> None:
        with suppress(OSError):
            self._holder.unlink()
        self._lock.release()
