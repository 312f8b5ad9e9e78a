"""Opening the database, with one clear message for each way in which that fails."""

from __future__ import annotations

import threading
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import apsw

from embryogui.errors import InputError

APPLICATION_ID = int.from_bytes(b"EMBG")
PAGE_BYTES = 4096


class WrongPassphrase(InputError):
    pass


class Damaged(InputError):
    def __init__(self, path: Path) -> None:
        super().__init__(
            f"{path.name} is damaged, or is not an EmbryoGUI project. It has not been changed. "
            "Restore a backup from the File menu."
        )


def is_encrypted(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            start, size = file.read(16), path.stat().st_size
    except OSError as error:
        raise InputError(f"{path} cannot be opened: {error.strerror}.") from None
    if not size or size % PAGE_BYTES:
        raise Damaged(path)
    return start != b"SQLite format 3\0"


class Database:
    """One connection, shared between threads under one lock. The file is in SQLCipher 4 format."""

    def __init__(self, path: Path, passphrase: str | None, *, create: bool = False) -> None:
        self.path = path
        self._lock = threading.RLock()
        flags = apsw.SQLITE_OPEN_READWRITE | (apsw.SQLITE_OPEN_CREATE if create else 0)
        with self.guarded():
            self.connection = apsw.Connection(str(path), flags=flags)
            try:
                self._prepare(passphrase)
            except BaseException:
                self.connection.close()
                raise

    def _prepare(self, passphrase: str | None) -> None:
        self.connection.set_busy_timeout(10_000)
        self.connection.pragma("cipher", "sqlcipher")
        self.connection.pragma("legacy", 4)
        if passphrase:
            self.connection.pragma("key", unicodedata.normalize("NFC", passphrase))
        try:
            self.connection.pragma("user_version")
        except apsw.NotADBError:
            if not passphrase:
                raise
            raise WrongPassphrase(
                f"That passphrase does not open {self.path.name}. Check Caps Lock and try again. "
                "If it is certainly right, the start of the file is damaged: restore a backup."
            ) from None
        # The default rollback journal is kept, as WAL does not work on network shares.
        settings = {
            "synchronous": "FULL",
            "foreign_keys": "ON",
            "secure_delete": "ON",
            "temp_store": "MEMORY",
        }
        for name, value in settings.items():
            self.connection.pragma(name, value)

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """Hold the lock, and put SQLite's errors into a user's words."""
        name = self.path.name
        with self._lock:
            try:
                yield
            except (apsw.CorruptError, apsw.NotADBError):
                raise Damaged(self.path) from None
            except apsw.FullError:
                raise InputError(
                    f"The disk that holds {name} is full. This change was not saved; all earlier ones were. "
                    "Free some space and try again."
                ) from None
            except (apsw.ReadOnlyError, apsw.CantOpenError, apsw.PermissionsError):
                raise InputError(
                    f"{name} or its folder is read-only or missing, so nothing was saved."
                ) from None
            except apsw.BusyError:
                raise InputError(f"Another workstation is using {name} right now. Try again.") from None
            except apsw.IOError:
                raise InputError(
                    f"{name} could not be read or written, so this change was not saved; all earlier ones "
                    "were. Check that its disk has space and its network share is connected."
                ) from None

    def rows(self, sql: str, *values: Any) -> Sequence[Any]:
        with self.guarded():
            return self.connection.execute(sql, values).fetchall()

    def value(self, sql: str, *values: Any) -> Any:
        rows = self.rows(sql, *values)
        return rows[0][0] if rows else None

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self.guarded():
            if self.connection.in_transaction:
                yield
                return
            self.connection.execute("BEGIN IMMEDIATE")
            try:
                yield
                self.connection.execute("COMMIT")
            finally:
                if self.connection.in_transaction:
                    self.connection.execute("ROLLBACK")

    def verify(self) -> None:
        """Read every page; with encryption, that also checks each page's authentication code."""
        try:
            if self.value("PRAGMA quick_check(1)") != "ok":
                raise Damaged(self.path)
        except apsw.SQLError:
            raise Damaged(self.path) from None

    def rekey(self, passphrase: str | None) -> None:
        with self.guarded():
            self.connection.pragma("rekey", unicodedata.normalize("NFC", passphrase or ""))

    def close(self) -> None:
        with self._lock:
            self.connection.close()
