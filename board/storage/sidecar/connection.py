"""Opening the sidecar, running a transaction on it, and what to do when that fails."""

from __future__ import annotations

import os
import sqlite3
import time
from collections.abc import Callable
from contextlib import suppress

from board.errors import Unavailable
from board.storage.gitignore import ignore_private_files
from board.storage.group import let_group_write
from board.storage.locate import Place, without_link
from board.storage.mounts import doubtful_type
from board.storage.privacy import mode_for_copies
from board.storage.sidecar import damage, paths, schema
from board.storage.sidecar.salvage import Salvaged

# The edit hook loads this module, and `typing` is slow to import.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    T = TypeVar("T")

# Code outside this package only passes it on.
Db = sqlite3.Connection

OLDEST_SQLITE = (3, 34)
_BUSY_SECONDS = 5.0
_IN_MEMORY = ":memory:"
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


class _OutOfReach(Exception):
    """The file is missing, busy or cannot be written, through no fault of its own."""


class Sidecar:
    """One thread's connection. Where the file is out of reach, an empty one in memory stands in for it.

    A damaged file is replaced by one with all of its records that can be read. A mistake in a query is raised.
    """

    def __init__(self, place: Place, notify: Callable[[str], None] = lambda _: None) -> None:
        self.path = place.beside("db")
        self.place = place
        self._notify = notify
        self._db: Db | None = None
        # The file's inode and this process's id. A connection outlives neither a replaced file nor a fork.
        self._opened_as: tuple[int, int] | None = None
        self._stand_in: Db | None = None

    def read(self, work: Callable[[Db], T]) -> T:
        """Do `work` in one transaction that changes nothing. Makes no file."""
        return self._run(work, "BEGIN", create=False)

    def write(self, work: Callable[[Db], T], create: bool = True) -> T:
        """Do `work` in one transaction, while no other process writes."""
        return self._run(work, "BEGIN IMMEDIATE", create)

    def scrub(self) -> bool:
        """Leave no deleted text in the file or its log. False if another process was in the way."""
        if not os.path.exists(self.path):
            return True
        try:
            db = self._connect(create=False)
            db.execute("VACUUM")
            was_busy = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
        except (_OutOfReach, sqlite3.DatabaseError):
            return False
        return not was_busy

    def leave_write_ahead_log(self) -> bool:
        """Go over to a journal, which needs no shared memory. False if another process was in the way."""
        try:
            (mode,) = self._connect(create=False).execute("PRAGMA journal_mode = DELETE").fetchone()
        except (_OutOfReach, sqlite3.DatabaseError):
            return False
        return bool(mode != "wal")

    def close(self) -> None:
        for db in (self._db, self._stand_in):
            if db:
                db.close()
        self._db = self._stand_in = None

    __del__ = close

    def _run(self, work: Callable[[Db], T], begin: str, create: bool) -> T:
        for is_first_try in (True, False):
            try:
                return _in_transaction(self._connect(create), work, begin)
            except _OutOfReach:
                break
            except _MAYBE_DAMAGE as error:
                if _code_of(error).startswith(_OUT_OF_REACH) and not self._only_claims_to_be_read_only(error):
                    break
                if not self._is_damaged(error):
                    raise
                if not (is_first_try and self._replace_damaged_file()):
                    break
        if self._stand_in is None:
            self._stand_in = in_memory()
        return _in_transaction(self._stand_in, work, begin)

    def _connect(self, create: bool) -> Db:
        try:
            if create and not os.path.exists(self.path):
                self._create_file()
            now_open_as = (os.stat(self.path).st_ino, os.getpid())
        except OSError:
            raise _OutOfReach from None
        if self._db is None or now_open_as != self._opened_as:
            self._db, self._opened_as = None, now_open_as
            for ending in ("", "-wal", "-shm", "-journal"):
                without_link(self.path + ending)
            self._db = _open(self.path)
        return self._db

    def _create_file(self) -> None:
        ignore_private_files(self.place)
        # It holds a copy of every post, so it is no easier to read than the board.
        mode = mode_for_copies(self.place) or 0o666
        # Never opened if it exists by now: closing it would drop the locks that SQLite holds in this process.
        with suppress(FileExistsError):
            os.close(os.open(self.path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, mode))
            let_group_write(self.path)

    def _only_claims_to_be_read_only(self, error: Exception) -> bool:
        """One changed byte in its header makes SQLite say so."""
        return _code_of(error) == "SQLITE_READONLY" and os.access(self.path, os.W_OK)

    def _is_damaged(self, error: Exception) -> bool:
        """Whether the file is at fault, and not the code."""
        if _code_of(error).startswith((*_DAMAGED, "SQLITE_READONLY")) or str(error).startswith("Could not decode"):
            return True
        if self._db is None:
            # It did not open. That is the file's fault, unless a new one does not open either.
            in_memory().close()
            return True
        return not damage.is_sound(self._db)

    def _replace_damaged_file(self) -> bool:
        """False if it cannot be replaced."""
        salvaged = Salvaged(self.path)
        try:
            is_replaced_already = (os.stat(self.path).st_ino, os.getpid()) != self._opened_as
            self.close()
            if is_replaced_already:
                return True
            for path in (f"{self.path}-wal", f"{self.path}-shm", self.path):
                with suppress(FileNotFoundError):
                    os.unlink(path)
            _in_transaction(self._connect(create=True), salvaged.put_into, "BEGIN IMMEDIATE")
        except (OSError, _OutOfReach, sqlite3.DatabaseError):
            return False
        if not salvaged.is_complete:
            lost = "Some names, read marks or dead letters may be lost, and posts may be delivered again."
            self._notify(f"{self.place.shown(self.path)} was damaged and has been rebuilt. {lost}")
        return True


def in_memory() -> Db:
    return _open(_IN_MEMORY)


def is_shared(db: Db) -> bool:
    """False for the stand-in in memory, which no other process sees."""
    _, _, file = db.execute("PRAGMA database_list").fetchone()
    return bool(file)


def commit_and_go_on(db: Db) -> None:
    """Keep what a writing transaction has done so far, whatever becomes of the rest."""
    db.commit()
    db.execute("BEGIN IMMEDIATE")


def finish_if_possible(db: Db, last_step: Callable[[], None]) -> bool:
    """End a transaction that must not be tried again. False if the file was damaged or out of reach."""
    try:
        last_step()
        db.commit()
    except _MAYBE_DAMAGE as error:
        if not _code_of(error).startswith(_DAMAGED + _OUT_OF_REACH) and damage.is_sound(db):
            raise
        db.rollback()
        return False
    return True


def _code_of(error: Exception) -> str:
    """Errors that Python's own module raises have no code."""
    return getattr(error, "sqlite_errorname", "")


def _open(path: str) -> Db:
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        oldest = ".".join(map(str, OLDEST_SQLITE))
        problem = f"This Python has SQLite {sqlite3.sqlite_version}, and board needs {oldest} or later."
        raise Unavailable("old-sqlite", f"{problem} Install board again with: uv tool install --managed-python .")
    top = paths.top_of(path)
    db = sqlite3.connect(path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False)
    try:
        db.execute("PRAGMA synchronous = OFF")
        if not schema.is_up_to_date(db):
            if path != _IN_MEMORY and schema.is_new(db) and not doubtful_type(os.path.dirname(path)):
                _switch_to_write_ahead_log(db)
            _in_transaction(db, lambda db: _migrate(db, top), "BEGIN IMMEDIATE")
        paths.add_translations(db, top)
    except UnicodeDecodeError:
        # SQLite's complaint about a damaged definition quotes its bytes.
        db.close()
        raise sqlite3.DatabaseError("Could not decode the schema") from None
    except BaseException:
        db.close()
        raise
    return db


def _migrate(db: Db, top: str) -> None:
    schema.migrate(db)
    paths.note_top(db, top)


def _switch_to_write_ahead_log(db: Db) -> None:
    """This one statement does not wait for other connections by itself."""
    deadline = time.monotonic() + _BUSY_SECONDS
    while True:
        try:
            db.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if _code_of(error) != "SQLITE_BUSY" or time.monotonic() > deadline:
                raise
        time.sleep(0.01)


def _in_transaction(db: Db, work: Callable[[Db], T], begin: str) -> T:
    db.execute(begin)
    try:
        result = work(db)
        db.commit()
    except BaseException:
        db.rollback()
        raise
    return result
