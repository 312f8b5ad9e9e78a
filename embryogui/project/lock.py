"""One writer at a time. The operating system holds the lock, so that a crash releases it."""

from __future__ import annotations

import datetime
import os
import platform
import struct
import sys
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from embryogui.errors import InputError

# A byte of the project file far past its end, and past those that SQLite locks.
_WRITERS_BYTE = 2**40


class NotWritable(InputError):
    """The project can be opened, but only to read."""


class WriterLock:
    """The lock is on a file beside the project, which outlasts a replacement of the project's own file.

    Windows lets nobody delete that file while it is held. Linux does, so there the project's file is locked too.
    Where both fail, ``Database.become_sole_writer`` still lets only one of two writers save.
    """

    def __init__(self, project: Path, user: str) -> None:
        self._project = project = project.resolve()
        self._lock = FileLock(f"{project}.lock", thread_local=False, mode=0o666)
        self._holder = Path(f"{project}.holder")
        self._descriptor: int | None = None
        try:
            self._lock.acquire(blocking=False)
        except Timeout:
            raise self._taken() from None
        except OSError as error:
            raise NotWritable(
                f"The folder of {project.name} cannot be written to: {error.strerror}."
            ) from None
        try:
            self.hold_file()
        except NotWritable:
            self._lock.release()
            raise
        with suppress(OSError):
            since = f"{datetime.datetime.now():%Y-%m-%d %H:%M}"
            self._holder.write_text(f"{user} on {platform.node()}, since {since}", encoding="utf-8")

    def _taken(self) -> NotWritable:
        holder = "another workstation"
        with suppress(OSError):
            holder = self._holder.read_text(encoding="utf-8")[:200] or holder
        return NotWritable(f"{self._project.name} is open elsewhere: by {holder}.")

    def hold_file(self) -> None:
        """Lock the project's own file, where it exists. Call it again once that has been made or replaced.

        This kind of lock belongs to its descriptor. A plain POSIX lock would go when any descriptor closed.
        """
        if sys.platform == "linux":
            import fcntl

            request = struct.pack("hhqqi4x", fcntl.F_WRLCK, os.SEEK_SET, _WRITERS_BYTE, 1, 0)
            try:
                self._descriptor = os.open(self._project, os.O_RDWR)
                fcntl.fcntl(self._descriptor, fcntl.F_OFD_SETLK, request)
            except OSError as error:
                self.let_go_of_file()
                if isinstance(error, BlockingIOError):
                    raise self._taken() from None

    def let_go_of_file(self) -> None:
        """Never within a transaction: closing a descriptor drops SQLite's locks too."""
        if self._descriptor is not None:
            os.close(self._descriptor)
            self._descriptor = None

    def release(self) -> None:
        self.let_go_of_file()
        with suppress(OSError):
            self._holder.unlink()
        self._lock.release()
