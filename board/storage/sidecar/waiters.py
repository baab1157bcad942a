"""Records: who is blocked in a wait.

Each waiter holds a lock, which frees if it is killed, and notes the time again and again, which stops if it hangs.
"""

import json
import os
import re
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import NamedTuple

from board.errors import Unavailable
from board.storage import locks
from board.storage.locate import Place, without_link

# A live waiter beats several times within this many seconds.
_LONGEST_SILENCE = 3.0
_FORGOTTEN_AFTER = 3600.0


class Waiter(NamedTuple):
    """An agent who waits for paths, for a post to close, or for anything new. A lower ticket came earlier."""

    ticket: int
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
            stack.enter_context(locks.locked(path, 0))
        except Unavailable:
            is_locked = False
        else:
            is_locked = True
        yield path if is_locked else None


def enter(db: sqlite3.Connection, name: str, *, paths: Sequence[str], post: str | None, lock: str | None) -> Waiter:
    db.execute("DELETE FROM waiters WHERE beat < ?", (time.time() - _FORGOTTEN_AFTER,))
    ticket = db.execute("INSERT INTO waiters DEFAULT VALUES").lastrowid
    assert ticket is not None
    waiter = Waiter(ticket, name, paths, post, lock)
    beat(db, waiter)
    return waiter


def beat(db: sqlite3.Connection, waiter: Waiter) -> None:
    """Show that the waiter is still alive."""
    row = (waiter.ticket, waiter.name, json.dumps(list(waiter.paths)), waiter.post, waiter.lock, time.time())
    db.execute("INSERT OR REPLACE INTO waiters VALUES (?, ?, ?, ?, stored(?), ?)", row)


def leave(db: sqlite3.Connection, waiter: Waiter) -> None:
    db.execute("DELETE FROM waiters WHERE ticket = ?", (waiter.ticket,))


def alive(db: sqlite3.Connection) -> list[Waiter]:
    """In the order in which they came."""
    rows = db.execute("SELECT ticket, name, paths, post, here(lock), beat FROM waiters ORDER BY ticket").fetchall()
    found = []
    for ticket, name, paths, post, lock, last_beat in rows:
        is_running = lock is None or is_held(lock)
        # A beat in the future was noted before the clock went back.
        if is_running and abs(time.time() - last_beat) < _LONGEST_SILENCE:
            found.append(Waiter(ticket, name, json.loads(paths), post, lock))
    return found


def is_held(path: str) -> bool:
    """A lock that nobody holds is what a killed waiter left, and is removed."""
    # A sidecar that came with a repository could name any file.
    if not re.search(r"\.wait-[0-9a-f]{12}$", path) or not os.path.exists(without_link(path)):
        return False
    try:
        with locks.locked(path, 0):
            pass
    except Unavailable:
        return True
    _remove(path)
    return False


def _remove(path: str) -> None:
    with suppress(OSError):
        os.unlink(path)
