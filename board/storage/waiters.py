"""Who is blocked in a wait. Each holds a lock, which frees if it is killed, and beats, which stops if it hangs."""

import json
import os
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import NamedTuple

from board.errors import Unavailable
from board.storage import files
from board.storage.locate import Place

# A waiter beats several times within this.
_SILENCE = 3.0


class Waiter(NamedTuple):
    """An agent who waits for paths, for a post to close, or for anything new."""

    ticket: int | None
    name: str
    paths: Sequence[str]
    post: str | None
    lock: str | None


@contextmanager
def sign_of_life(place: Place) -> Iterator[str | None]:
    """The path of a lock that is held for as long as the block runs, or None where none can be made."""
    path = place.beside(f"wait-{os.urandom(6).hex()}")
    with ExitStack() as stack:
        stack.callback(_remove, path)
        try:
            stack.enter_context(files.locked(path, 0))
        except Unavailable:
            is_held = False
        else:
            is_held = True
        yield path if is_held else None


def beat(db: sqlite3.Connection, waiter: Waiter) -> Waiter:
    """Join the waiters, or show that this one is still alive. Returns it with its ticket."""
    db.execute("DELETE FROM waiters WHERE beat < ?", (time.time() - 3600,))
    row = (waiter.ticket, waiter.name, json.dumps(list(waiter.paths)), waiter.post, waiter.lock, time.time())
    return waiter._replace(ticket=db.execute("INSERT OR REPLACE INTO waiters VALUES (?, ?, ?, ?, ?, ?)", row).lastrowid)


def leave(db: sqlite3.Connection, waiter: Waiter) -> None:
    db.execute("DELETE FROM waiters WHERE ticket = ?", (waiter.ticket,))


def alive(db: sqlite3.Connection) -> list[Waiter]:
    """First come first."""
    rows = db.execute("SELECT ticket, name, paths, post, lock, beat FROM waiters ORDER BY ticket").fetchall()
    return [
        Waiter(ticket, name, json.loads(paths), post, lock)
        for ticket, name, paths, post, lock, beaten in rows
        if (lock is None or _is_held(lock)) and beaten > time.time() - _SILENCE
    ]


def _is_held(path: str) -> bool:
    if not os.path.exists(path):
        return False
    try:
        with files.locked(path, 0):
            pass
    except Unavailable:
        return True
    _remove(path)
    return False


def _remove(path: str) -> None:
    with suppress(OSError):
        os.unlink(path)
