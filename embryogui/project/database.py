"""Opening the database, with one clear message for each way in which that fails."""

from __future__ import annotations

import ctypes
import hashlib
import random
import shutil
import sys
import threading
import time
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote, urlencode

import apsw

from embryogui.errors import InputError

APPLICATION_ID = int.from_bytes(b"EMBG")
PAGE_BYTES = 4096
_PLAIN_START = b"SQLite format 3\0"
# How long to wait for another workstation's transaction. The window's own thread gives up sooner.
_PATIENCE_SECONDS = 60
_WINDOW_PATIENCE_SECONDS = 2
_RETRY_SECONDS = 0.02
_CACHE_KILOBYTES = 32_000

T = TypeVar("T")


class WrongPassphrase(InputError):
    pass


class Damaged(InputError):
    def __init__(self, path: Path) -> None:
        super().__init__(
            f"{path.name} is damaged, or is not an EmbryoGUI project. It has not been changed. "
            "Restore a backup from the File menu."
        )


class Superseded(InputError):
    """What this workstation knows of the project may no longer hold, so it must open the file again."""


class Busy(InputError):
    """Another workstation is in the middle of a transaction."""


def journal_of(path: Path) -> Path:
    """Where SQLite keeps what undoes an unfinished transaction. It belongs to that one file, and no other."""
    return Path(f"{path.resolve()}-journal")


def delete_file(path: Path) -> None:
    path.unlink(missing_ok=True)
    journal_of(path).unlink(missing_ok=True)


def is_encrypted(path: Path) -> bool:
    try:
        size = path.stat().st_size
        # Closing a file that Python had opened would drop every POSIX lock that this process has on it.
        file = apsw.VFSFile(
            "", str(path.resolve()), [apsw.SQLITE_OPEN_READONLY | apsw.SQLITE_OPEN_MAIN_DB, 0]
        )
        try:
            start = file.xRead(len(_PLAIN_START), 0)
        finally:
            file.xClose()
    except OSError as error:
        raise InputError(f"{path} cannot be opened: {error.strerror}.") from None
    except apsw.Error:
        raise InputError(f"{path} cannot be opened: it is no file, or you may not read it.") from None
    # A crash may leave part of a page, which the journal undoes.
    if not size or (size % PAGE_BYTES and not journal_of(path).exists()):
        raise Damaged(path)
    return start != _PLAIN_START


def _uri(path: Path, **options: str) -> str:
    return f"file:{quote(str(path), safe='')}?{urlencode(options, quote_via=quote)}"


def _key(passphrase: str) -> dict[str, str]:
    """The settings of SQLCipher 4, in the order in which they must be given."""
    return {"cipher": "sqlcipher", "legacy": "4", "key": unicodedata.normalize("NFC", passphrase)}


class Database:
    """One connection, shared between threads under one lock. The file is in SQLCipher 4 format."""

    def __init__(self, path: Path, passphrase: str | None, *, create: bool = False) -> None:
        self.path = path
        self._lock = threading.RLock()
        self.window_thread: threading.Thread | None = None
        self._connect(passphrase, create)

    def _connect(self, passphrase: str | None, create: bool = False) -> None:
        flags = apsw.SQLITE_OPEN_READWRITE | apsw.SQLITE_OPEN_URI | (apsw.SQLITE_OPEN_CREATE if create else 0)
        with self._in_words():
            if passphrase and not create and journal_of(self.path).exists():
                self._try_without_the_journal(passphrase)
            self.connection = apsw.Connection(_uri(self.path), flags=flags)
            try:
                self._prepare(passphrase)
            except BaseException:
                self.connection.close()
                raise

    def _try_without_the_journal(self, passphrase: str) -> None:
        """SQLite undoes a crash before it tries the key, and a wrong key makes that stop halfway."""
        flags = apsw.SQLITE_OPEN_READONLY | apsw.SQLITE_OPEN_URI
        untouched = apsw.Connection(_uri(self.path, immutable="1"), flags=flags)
        # Until the crash is undone, a file whose first page is readable may well look corrupt.
        with closing(untouched), suppress(apsw.CorruptError):
            self._unlock(untouched, passphrase)

    def _unlock(self, connection: apsw.Connection, passphrase: str) -> None:
        for name, value in _key(passphrase).items():
            connection.pragma(name, value)
        try:
            connection.pragma("user_version")
        except apsw.NotADBError:
            raise WrongPassphrase(
                f"That passphrase does not open {self.path.name}. Check Caps Lock and try again. "
                "If it is certainly right, the start of the file is damaged: restore a backup."
            ) from None

    def _prepare(self, passphrase: str | None) -> None:
        self.connection.set_busy_timeout(1000 * _PATIENCE_SECONDS)
        if passphrase:
            self._unlock(self.connection, passphrase)
        # The default rollback journal is kept, as WAL does not work on network shares.
        settings = {
            "synchronous": "FULL",
            "foreign_keys": "ON",
            "secure_delete": "ON",
            "temp_store": "MEMORY",
            "cache_size": -_CACHE_KILOBYTES,
        }
        for name, value in settings.items():
            self.connection.pragma(name, value)
        # From here on ``patiently`` waits, as SQLite would keep the other threads waiting too.
        self.connection.set_busy_timeout(0)

    def held(self) -> AbstractContextManager[object]:
        """The lock alone, for tidying up: it checks nothing, and so never raises."""
        return self._lock

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """Hold the lock, and put SQLite's errors into a user's words."""
        with self._in_words():
            if not self.connection.in_transaction:
                self._check_still_there()
            yield

    def _check_still_there(self) -> None:
        """Outside Windows an open file can be replaced. Whoever kept the old one would read what no longer holds,
        and would take the new file's journal for that of a crash, and delete it."""
        moved = ctypes.c_int()
        self.connection.file_control("main", apsw.SQLITE_FCNTL_HAS_MOVED, ctypes.addressof(moved))
        if moved.value:
            raise Superseded(
                f"{self.path.name} has been replaced or moved since it was opened here, as when its passphrase "
                "is changed. Close the project and open it again."
            )

    @contextmanager
    def _in_words(self) -> Iterator[None]:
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
                raise Busy(f"Another workstation is using {name} right now. Try again.") from None
            except apsw.IOError:
                raise InputError(
                    f"{name} could not be read or written, so this change was not saved; all earlier ones "
                    "were. Check that its disk has space and its network share is connected."
                ) from None

    def patiently(self, attempt: Callable[[], T]) -> T:
        """Try again while another workstation has the file. Other threads may use the connection in between."""
        hurried = threading.current_thread() is self.window_thread
        deadline = time.monotonic() + (_WINDOW_PATIENCE_SECONDS if hurried else _PATIENCE_SECONDS)
        while True:
            try:
                with self.guarded():
                    return attempt()
            except Busy:
                if time.monotonic() > deadline:
                    raise
            time.sleep(random.uniform(0, _RETRY_SECONDS))

    def rows(self, sql: str, *values: Any) -> Sequence[Any]:
        return self.patiently(lambda: self.connection.execute(sql, values).fetchall())

    def value(self, sql: str, *values: Any) -> Any:
        rows = self.rows(sql, *values)
        return rows[0][0] if rows else None

    @property
    def version(self) -> int:
        """It changes whenever another connection has saved something."""
        return int(self.value("PRAGMA data_version"))

    def transaction(self) -> AbstractContextManager[None]:
        """All of its changes or none, while nobody else can write. Within another, it is part of that one."""
        return self._between("BEGIN IMMEDIATE")

    def snapshot(self) -> AbstractContextManager[None]:
        """Several reads that agree. Nobody can save meanwhile, so keep it short."""
        return self._between("BEGIN; PRAGMA schema_version")

    @contextmanager
    def _between(self, begin: str) -> Iterator[None]:
        outermost = self.patiently(lambda: self._begin(begin))
        try:
            with self._in_words():
                try:
                    yield
                    if outermost:
                        self.rows("COMMIT")
                finally:
                    if outermost:
                        self._roll_back()
        finally:
            self._lock.release()

    def _begin(self, begin: str) -> bool:
        """Whether it began a transaction. Where it succeeds, this thread keeps the connection."""
        outermost = not self.connection.in_transaction
        if outermost:
            try:
                self.connection.execute(begin).fetchall()
            except apsw.Error:
                self._roll_back()
                raise
        self._lock.acquire()
        return outermost

    def _roll_back(self) -> None:
        if self.connection.in_transaction:
            self.connection.execute("ROLLBACK")

    def verify(self) -> None:
        """Read every page; with encryption, that also checks each page's authentication code."""
        try:
            if self.value("PRAGMA quick_check(1)") != "ok":
                raise Damaged(self.path)
        except apsw.SQLError:
            raise Damaged(self.path) from None

    def write_encrypted(self, target: Path, passphrase: str) -> None:
        """Write a copy under this passphrase, and check that it opens and holds every row."""
        delete_file(target)
        with self.guarded():
            self.rows("VACUUM INTO ?", _uri(target, **_key(passphrase)))
            with closing(Database(target, passphrase)) as copy:
                copy.verify()
                if copy._digest() != self._digest():
                    raise InputError(f"A new copy of {self.path.name} came out different. Check its disk.")
        shutil.copymode(self.path, target)
        if sys.platform != "win32":
            # Colleagues may have their access through the file's group.
            with suppress(OSError):
                shutil.chown(target, group=self.path.stat().st_gid)

    def _digest(self) -> bytes:
        digest = hashlib.sha256()
        with self.snapshot():
            tables = self.rows("SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY name")
            queries = [f'SELECT * FROM "{table}" ORDER BY rowid' for (table,) in tables]
            for query in ("PRAGMA application_id", "PRAGMA user_version", *queries):
                for row in self.connection.execute(query):
                    for value in row:
                        digest.update(value if isinstance(value, bytes) else repr(value).encode())
        return digest.digest()

    def replace_file(
        self, new: Path, passphrase: str, present_passphrase: str | None, check: Callable[[], None]
    ) -> None:
        """Put ``new`` in this file's place, in one step, and go on with it. After a failure the old one stays.

        ``check`` is called last, within a transaction, and raises to leave things as they are.
        """
        with self.guarded():
            with self.transaction():
                check()
                # Nobody else is writing, and any crash has been undone, so a journal here is a leftover.
                journal_of(self.path).unlink(missing_ok=True)
            self.connection.close()
            try:
                new.replace(self.path.resolve())
                present_passphrase = passphrase
            finally:
                self._connect(present_passphrase)

    def close(self) -> None:
        with self._lock:
            self.connection.close()


class MemoryCopy(Database):
    """A file as it is now, to be changed without touching the file."""

    def __init__(self, source: Database) -> None:
        self._source = source
        super().__init__(source.path, None)

    def _connect(self, passphrase: str | None, create: bool = False) -> None:
        self.connection = apsw.Connection(":memory:")
        with self._source.snapshot():
            self.connection.deserialize("main", self._source.connection.serialize("main") or b"")
        self._prepare(None)
