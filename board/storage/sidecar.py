"""The private SQLite file beside the board. Losing it loses no post."""

from __future__ import annotations

import os
import sqlite3
import time
from collections.abc import Callable

from board.storage.locate import Place

# The edit hook loads this module, and `typing` is slow to import.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    T = TypeVar("T")

_VERSION = 1
_BUSY_SECONDS = 5.0
_SCHEMA = """
CREATE TABLE meta (name TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID;
CREATE TABLE posts (
    seq INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT UNIQUE, presence INT, depth INT, section INT, line INT,
    kind TEXT, re TEXT, text TEXT, heading TEXT, sealed INT, author TEXT, thread TEXT, key TEXT, original TEXT
);
CREATE INDEX threads ON posts (thread) WHERE thread IS NOT NULL;
CREATE INDEX gone ON posts (presence) WHERE presence = 1;
CREATE INDEX edited ON posts (seq) WHERE original IS NOT NULL;
CREATE INDEX keys ON posts (key) WHERE key IS NOT NULL;
CREATE INDEX decisions ON posts (presence, depth) WHERE kind = 'decision';
CREATE INDEX requests ON posts (author) WHERE kind = 'request';
CREATE TABLE mail (address TEXT, seq INT, author TEXT, expires REAL, PRIMARY KEY (address, seq)) WITHOUT ROWID;
CREATE TABLE shown (agent TEXT, seq INT, PRIMARY KEY (agent, seq)) WITHOUT ROWID;
CREATE TABLE agents (agent TEXT PRIMARY KEY, name TEXT, seen REAL, read_to INT DEFAULT 0) WITHOUT ROWID;
CREATE TABLE recent (agent TEXT, time REAL);
CREATE TABLE notices (agent TEXT, about TEXT, text TEXT, PRIMARY KEY (agent, about)) WITHOUT ROWID;
CREATE TABLE waiters (
    ticket INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT, paths TEXT, post TEXT, lock TEXT, beat REAL
);
CREATE TABLE holds (
    path TEXT, worktree TEXT, agent TEXT, name TEXT, expires REAL, PRIMARY KEY (path, worktree, agent)
) WITHOUT ROWID;
CREATE TABLE sessions (id TEXT PRIMARY KEY, name TEXT, generated INT, aliases TEXT) WITHOUT ROWID;
CREATE TABLE dead_letters (
    seq INTEGER PRIMARY KEY AUTOINCREMENT, post TEXT UNIQUE, time REAL, sender TEXT, type TEXT, reason TEXT,
    message TEXT
)
"""


def stamp_of(stat: os.stat_result) -> str:
    """Changes whenever the file does."""
    return f"{stat.st_ino} {stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}"


def get_meta(db: sqlite3.Connection, name: str) -> str | None:
    row = db.execute("SELECT value FROM meta WHERE name = ?", (name,)).fetchone()
    return row[0] if row else None


def set_meta(db: sqlite3.Connection, name: str, value: str) -> None:
    db.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", (name, value))


def ignore_in_git(place: Place, board_too: bool | None = None) -> None:
    """Ignore the private files, and with `board_too` the board or not. The ignore file hides itself."""
    folder, name = os.path.split(place.file)
    path = os.path.join(folder, ".gitignore")
    board = "/" + "".join(f"\\{char}" if char in "[]*?\\" else char for char in name)
    old = ["/.gitignore"]
    if exists := os.path.exists(path):
        with open(path, encoding="utf-8", errors="surrogateescape") as file:
            old = file.read().splitlines()
    lines = [line for line in old if line != board or board_too is not False]
    lines += [line for line in (f"{board}.*", *[board] * bool(board_too)) if line not in lines]
    if lines != old or not exists:
        with open(path, "w", encoding="utf-8", errors="surrogateescape") as file:
            file.write("\n".join(lines) + "\n")


class Sidecar:
    """One thread's connection. Where the file cannot be used, an empty one in memory stands in for it."""

    def __init__(self, place: Place) -> None:
        self.path = place.beside("db")
        self._place = place
        self._db: sqlite3.Connection | None = None
        self._opened: tuple[int, int] | None = None
        self._memory: sqlite3.Connection | None = None

    def run(self, work: Callable[[sqlite3.Connection], T], write: bool = False, create: bool = True) -> T:
        """Do `work` in one transaction, again on a new sidecar if this one turns out to be damaged."""
        for _ in range(2):
            try:
                db = self._connect(create)
            except (OSError, sqlite3.DatabaseError) as error:
                if self._recover(error):
                    continue
                break
            if db is None:
                break
            try:
                return _in_transaction(db, work, write)
            except sqlite3.DatabaseError as error:
                if not self._recover(error):
                    break
        if self._memory is None:
            self._memory = in_memory()
        return _in_transaction(self._memory, work, write)

    def scrub(self) -> bool:
        """Leave no deleted text in the file or its log. False if another process was in the way."""
        try:
            db = self._connect(create=False)
            if db:
                db.execute("VACUUM")
            return not (db and db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0])
        except (OSError, sqlite3.DatabaseError):
            return False

    def close(self) -> None:
        for db in (self._db, self._memory):
            if db:
                db.close()
        self._db = self._memory = None

    __del__ = close

    def _connect(self, create: bool) -> sqlite3.Connection | None:
        try:
            identity = (os.stat(self.path).st_ino, os.getpid())
        except (FileNotFoundError, NotADirectoryError):
            if not create:
                return None
            identity = self._create()
        if self._db is None or identity != self._opened:
            self._db = None
            db = sqlite3.connect(self.path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False)
            self._db, self._opened = _prepare(db), identity
        return self._db

    def _create(self) -> tuple[int, int]:
        ignore_in_git(self._place)
        # It holds a copy of every post, so it is no easier to read than the board.
        mode = os.stat(self._place.file).st_mode & 0o666 | 0o600 if os.path.exists(self._place.file) else 0o666
        # Not opened for writing if it exists by now: closing it would drop this process's SQLite locks.
        if not os.path.exists(self.path):
            os.close(os.open(self.path, os.O_CREAT | os.O_WRONLY, mode))
        return os.stat(self.path).st_ino, os.getpid()

    def _recover(self, error: Exception) -> bool:
        """Throw a damaged file away. False if it is only busy or out of reach."""
        kind = getattr(error, "sqlite_errorname", "SQLITE_CORRUPT")
        if isinstance(error, OSError) or not kind.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")):
            return False
        self.close()
        try:
            for suffix in ("-wal", "-shm", ""):
                if os.path.exists(self.path + suffix):
                    os.unlink(self.path + suffix)
        except OSError:
            return False
        return True


def in_memory() -> sqlite3.Connection:
    return _prepare(sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False))


def _prepare(db: sqlite3.Connection) -> sqlite3.Connection:
    db.execute("PRAGMA synchronous = OFF")
    if db.execute("PRAGMA user_version").fetchone()[0] == _VERSION:
        return db
    deadline = time.monotonic() + _BUSY_SECONDS
    while True:
        try:
            # This one statement does not wait for other connections by itself.
            db.execute("PRAGMA journal_mode = WAL")
            break
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname != "SQLITE_BUSY" or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
    _in_transaction(db, _create_tables, write=True)
    return db


def _create_tables(db: sqlite3.Connection) -> None:
    # Another version's tables make this fail, and the file is then replaced like a damaged one.
    if db.execute("PRAGMA user_version").fetchone()[0] != _VERSION:
        for statement in _SCHEMA.split(";"):
            db.execute(statement)
        db.execute(f"PRAGMA user_version = {_VERSION}")


def _in_transaction(db: sqlite3.Connection, work: Callable[[sqlite3.Connection], T], write: bool) -> T:
    db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
    try:
        result = work(db)
        db.commit()
    except BaseException:
        db.rollback()
        raise
    return result
