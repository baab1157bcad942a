"""Opening the sidecar, running a transaction on it, and what to do when that fails.

The hook's cached verdict loads this module, so it imports little.
"""

from __future__ import annotations

import json
import os
import sqlite3
import time
from contextlib import contextmanager, suppress
from functools import partial

from board.errors import Interrupted, Unavailable
from board.store.gitignore import ignore_private_files
from board.store.mounts import doubtful_type
from board.store.permissions import let_group_write, mode_for_copies
from board.store.place import EARLIER_SIDECAR, SIDECAR, Place, without_link
from board.store.sidecar import schema

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

_OLDEST_SQLITE = (3, 34)
_BUSY_SECONDS = 5.0
# For so long after the file has failed in the middle of a transaction, the one in memory is used instead.
_AVOIDED_SECONDS = 2.0
_IN_MEMORY = ":memory:"
_JOURNALS = ("-wal", "-shm", "-journal")
_DAMAGED = ("SQLITE_CORRUPT", "SQLITE_NOTADB")
_OUT_OF_REACH = (
    "SQLITE_BUSY",
    "SQLITE_CANTOPEN",
    "SQLITE_FULL",
    "SQLITE_IOERR",
    "SQLITE_LOCKED",
    "SQLITE_PERM",
    "SQLITE_PROTOCOL",
    "SQLITE_READONLY",
)
# What code raises when a row is not as it was written. Bugs raise the same, so the file is examined first.
_MAYBE_DAMAGE = (
    sqlite3.DatabaseError,
    ArithmeticError,
    AssertionError,
    AttributeError,
    LookupError,
    MemoryError,
    TypeError,
    ValueError,
)


class Db(sqlite3.Connection):
    """A connection that remembers which changes to the records this transaction has made."""

    # False for the one in memory, which no other process sees.
    is_shared = False
    noted: list[tuple[str, tuple[object, ...]]]

    def note(self, statement: str, *values: object) -> int:
        """Change a record in a way that can be made again after a rollback. Returns the number of rows changed."""
        self.noted.append((statement, values))
        return self.execute(statement, values).rowcount

    def value(self, query: str, *values: object) -> Any:
        """The first column of the first row, or None."""
        row = self.execute(query, values).fetchone()
        return row[0] if row else None

    def get(self, name: str) -> Any:
        """A single value that was `put`, or None."""
        return json.loads(self.value("SELECT value FROM meta WHERE name = ?", name) or "null")

    def put(self, name: str, value: object) -> None:
        self.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", (name, json.dumps(value)))


class Database:
    """One thread's connection. Where the file is out of reach, an empty one in memory takes its place.

    A damaged file is replaced by one with all of its records that can be read. A mistake in a query is raised.
    """

    def __init__(self, place: Place, notify: Callable[[str], None] = lambda _: None) -> None:
        self.path = place.beside(SIDECAR)
        self._place = place
        self._notify = notify
        self._db: Db | None = None
        # The file's inode and this process's id. A connection outlives neither a replaced file nor a fork.
        self._opened_as: tuple[int, int] | None = None
        self._in_memory: Db | None = None
        self._avoided_until = 0.0

    @contextmanager
    def transaction(self, *, is_writing: bool, create: bool) -> Iterator[Db]:
        """Run the block in a transaction.

        Raises `Interrupted` if the file fails during the block. By then it has been mended or set aside.
        """
        db = self._begin("BEGIN IMMEDIATE" if is_writing else "BEGIN", create)
        try:
            yield db
            db.commit()
        except BaseException as error:
            with suppress(sqlite3.DatabaseError):
                db.rollback()
            if db.is_shared and isinstance(error, _MAYBE_DAMAGE) and self._is_files_fault(error):
                if not self._mend(error):
                    self._avoided_until = time.monotonic() + _AVOIDED_SECONDS
                raise Interrupted(self._place.shown(self.path)) from None
            raise

    def scrub(self) -> bool:
        """Leave no deleted text in the file or its log. False if another process was in the way."""
        if not os.path.exists(self.path):
            return True
        try:
            db = self._connect(create=False)
            db.execute("VACUUM")
            return not db.value("PRAGMA wal_checkpoint(TRUNCATE)")
        except (OSError, sqlite3.DatabaseError):
            return False

    def leave_write_ahead_log(self) -> bool:
        """Go over to a journal, which needs no shared memory. False if another process was in the way."""
        try:
            return bool(self._connect(create=False).value("PRAGMA journal_mode = DELETE") != "wal")
        except (OSError, sqlite3.DatabaseError):
            return False

    def close(self) -> None:
        for db in (self._db, self._in_memory):
            if db:
                db.close()
        self._db = self._in_memory = None

    __del__ = close

    def _begin(self, begin: str, create: bool) -> Db:
        """Begin a transaction on the file, mending it once if need be, or else on the database in memory."""
        for is_first_try in (True, False) if time.monotonic() >= self._avoided_until else ():
            try:
                return _begun(self._connect(create), begin)
            except OSError:
                break
            except _MAYBE_DAMAGE as error:
                if not self._is_files_fault(error):
                    raise
                if not (is_first_try and self._mend(error)):
                    break
        if self._in_memory is None:
            self._in_memory = in_memory()
        return _begun(self._in_memory, begin)

    def _connect(self, create: bool) -> Db:
        if not os.path.exists(self.path) and (create or os.path.isfile(self._place.beside(EARLIER_SIDECAR))):
            self._create_file()
        now_open_as = (os.stat(self.path).st_ino, os.getpid())
        if self._db is None or now_open_as != self._opened_as:
            self._db, self._opened_as = None, now_open_as
            for ending in ("", *_JOURNALS):
                without_link(self.path + ending)
            self._db = _open(self.path, earlier=self._place.beside(EARLIER_SIDECAR))
        return self._db

    def _create_file(self) -> None:
        ignore_private_files(self._place)
        # Never opened if it exists by now: closing it would drop the locks that SQLite holds in this process.
        with suppress(FileExistsError):
            os.close(os.open(self.path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, mode_for_copies(self._place) or 0o666))
            let_group_write(self.path)

    def _is_out_of_reach(self, error: Exception) -> bool:
        # One changed byte in its header makes SQLite call a file read-only.
        is_only_said_to_be_read_only = _code_of(error) == "SQLITE_READONLY" and os.access(self.path, os.W_OK)
        return _code_of(error).startswith(_OUT_OF_REACH) and not is_only_said_to_be_read_only

    def _is_files_fault(self, error: Exception) -> bool:
        """Whether the file is damaged or out of reach, and the error is no bug."""
        if _code_of(error).startswith(_DAMAGED + _OUT_OF_REACH) or str(error).startswith("Could not decode"):
            return True
        if self._db is None:
            # It did not open. That is the file's fault, unless a new one does not open either.
            in_memory().close()
            return True
        from board.store.sidecar.salvage import is_sound

        return not is_sound(self._db)

    def _mend(self, error: Exception) -> bool:
        """Replace a damaged file. False if it is out of reach instead, or cannot be replaced."""
        if self._is_out_of_reach(error):
            return False
        from board.store.sidecar.salvage import Salvaged

        salvaged = Salvaged.from_damaged(self.path)
        try:
            is_replaced_already = (os.stat(self.path).st_ino, os.getpid()) != self._opened_as
            self.close()
            if is_replaced_already:
                return True
            _delete(self.path)
            with _begun(self._connect(create=True), "BEGIN IMMEDIATE") as db:
                salvaged.put_into(db)
        except (OSError, sqlite3.DatabaseError):
            return False
        if not salvaged.is_complete:
            lost = "Some names, read marks or dead letters may be lost, and posts may be delivered again."
            self._notify(f"{self._place.shown(self.path)} was damaged and has been rebuilt. {lost}")
        return True


def in_memory() -> Db:
    return _open(_IN_MEMORY, earlier=None)


def _begun(db: Db, begin: str) -> Db:
    db.execute(begin)
    db.noted = []
    return db


def _code_of(error: Exception) -> str:
    """SQLite's name for the error. Those that Python's own module raises have none."""
    return getattr(error, "sqlite_errorname", "")


def _delete(path: str) -> None:
    for ending in (*_JOURNALS, ""):
        with suppress(FileNotFoundError):
            os.unlink(path + ending)


def _open(path: str, earlier: str | None) -> Db:
    """Connect, and bring the file up to date. A new one takes in the sidecar of an `earlier` release."""
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        oldest = ".".join(map(str, _OLDEST_SQLITE))
        problem = f"This Python has SQLite {sqlite3.sqlite_version}, and board needs {oldest} or later."
        raise Unavailable("old-sqlite", f"{problem} Install board again with: uv tool install --managed-python .")
    # The folder that holds `.agent/`, or else the sidecar's own.
    top = path.rpartition(f"{os.sep}.agent{os.sep}")[0] or os.path.dirname(path)
    db = sqlite3.connect(path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False, factory=Db)
    db.is_shared, db.noted = path != _IN_MEMORY, []
    try:
        db.execute("PRAGMA synchronous = OFF")
        if not schema.is_up_to_date(db):
            if db.is_shared and not schema.version_of(db) and not doubtful_type(os.path.dirname(path)):
                _switch_to_write_ahead_log(db)
            _migrate(db, top, earlier)
        _translate_paths(db, top)
    except UnicodeDecodeError:
        # SQLite's complaint about a damaged definition quotes its bytes.
        db.close()
        raise sqlite3.DatabaseError("Could not decode the schema") from None
    except BaseException:
        db.close()
        raise
    return db


def _migrate(db: Db, top: str, earlier: str | None) -> None:
    with _begun(db, "BEGIN IMMEDIATE"):
        taken_in = earlier if earlier and not schema.version_of(db) and os.path.isfile(earlier) else None
        schema.migrate(db)
        if taken_in:
            from board.store.sidecar.salvage import Salvaged

            Salvaged.from_earlier_release(taken_in).put_into(db)
        if db.get("top") is None:
            db.put("top", top)
    if taken_in:
        # Or it would keep text that is redacted later.
        with suppress(OSError):
            _delete(taken_in)


def _translate_paths(db: Db, top: str) -> None:
    """Give queries `stored(path)` and `here(path)`, for containers that each mount the project somewhere else."""
    first_top = db.get("top")
    # A folder's name need not be UTF-8, and SQLite takes nothing else.
    if not (isinstance(first_top, str) and (first_top + top).isprintable()):
        first_top = top
    db.create_function("stored", 1, partial(_moved, top, first_top))
    db.create_function("here", 1, partial(_moved, first_top, top))


def _moved(old: str, new: str, path: str | None) -> str | None:
    if isinstance(path, str) and (path + os.sep).startswith(old + os.sep):
        return new + path.removeprefix(old)
    return path


def _switch_to_write_ahead_log(db: Db) -> None:
    """Turn the write-ahead log on, with retries: this one statement does not wait for other connections by itself."""
    deadline = time.monotonic() + _BUSY_SECONDS
    while True:
        try:
            db.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if _code_of(error) != "SQLITE_BUSY" or time.monotonic() > deadline:
                raise
        time.sleep(0.01)
