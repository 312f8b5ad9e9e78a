"""Who has the project open, and who is looking after its files. The operating system holds these locks, so a crash
releases them, and no workstation's clock plays a part."""

from __future__ import annotations

import glob
import platform
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from embryogui.errors import InputError
from embryogui.values import new_id

_SUFFIX = ".open"


class NotWritable(InputError):
    """The project can be opened, but only to read."""


class Occupied(NotWritable):
    """For the moment, another workstation needs the project's files to itself."""


def _locked(path: Path, project: Path, seconds: float = 0) -> FileLock:
    lock = FileLock(path, thread_local=False, mode=0o666)
    try:
        lock.acquire(timeout=seconds)
    except Timeout:
        raise Occupied(f"{project.name} is being {_upkeep_of(project)}.") from None
    except OSError as error:
        raise NotWritable(f"The folder of {project.name} cannot be written to: {error.strerror}.") from None
    return lock


def _upkeep_of(project: Path) -> str:
    """Release 1.0.0 holds the upkeep lock for as long as it has the project open, and says who it is."""
    with suppress(OSError):
        return f"used by {Path(f'{project}.holder').read_text(encoding='utf-8')[:200]}, with EmbryoGUI 1.0"
    return "backed up, upgraded or written anew right now. Try again in a moment"


@contextmanager
def upkeep_lock(project: Path, seconds: float = 0) -> Iterator[None]:
    """Held by whatever upgrades the project or writes its backups, so that an erased case cannot slip into one
    being made. Raises ``Occupied`` after waiting this long."""
    project = project.resolve()
    lock = _locked(Path(f"{project}.lock"), project, seconds)
    try:
        # With the lock free, this can only be left from a crash.
        with suppress(OSError):
            Path(f"{project}.holder").unlink()
        yield
    finally:
        lock.release()


class Presence:
    """An empty file beside the project, locked for as long as this workstation may write.

    Make it, and ask about the others, within a transaction. Otherwise a file that was made but not yet locked could
    be taken for one left by a crash, and a lock that was only being tried for one that is held.
    """

    def __init__(self, project: Path) -> None:
        self._project = project.resolve()
        self.computer = re.sub(r"[^\w-]+", "-", platform.node())[:40] or "unnamed"
        self.name = f"{self.computer}.{new_id()}"
        self._lock = _locked(self._file_of(self.name), self._project)

    def _file_of(self, name: str) -> Path:
        return Path(f"{self._project}.{name}{_SUFFIX}")

    def others(self) -> list[str]:
        """The names of the other workstations that are still there. What a crash has left is removed."""
        start = f"{self._project.name}."
        names = []
        for file in self._project.parent.glob(f"{glob.escape(start)}*{_SUFFIX}"):
            name = file.name.removeprefix(start).removesuffix(_SUFFIX)
            if name != self.name and name.count(".") == 1 and self._is_held(file):
                names.append(name)
        return names

    def _is_held(self, file: Path) -> bool:
        try:
            _remove(_locked(file, self._project))
        except NotWritable:
            return True
        return False

    def release(self) -> None:
        _remove(self._lock)


def computer_of(name: str) -> str:
    return name.partition(".")[0]


def _remove(lock: FileLock) -> None:
    lock.release()
    with suppress(OSError):
        Path(lock.lock_file).unlink()
