"""What stays off the board: heartbeats, notices, waiters, automatic holds and sessions' names."""

from __future__ import annotations

import json
import sqlite3
import time
from collections.abc import Sequence
from typing import NamedTuple

from board.document.names import name_key

# A waiter beats several times within this, so one that is silent for so long has died.
WAITER_SILENCE = 3.0


class Waiter(NamedTuple):
    """An agent who waits for paths, or for a post to close."""

    ticket: int
    name: str
    paths: list[str]
    post: str | None


def heartbeat(db: sqlite3.Connection, name: str, now: float) -> None:
    db.execute(
        "INSERT INTO agents (agent, name, seen) VALUES (?, ?, ?3) ON CONFLICT DO UPDATE SET seen = ?3",
        (name_key(name), name, now),
    )


def last_seen(db: sqlite3.Connection) -> dict[str, tuple[str, float]]:
    return {key: (name, seen) for key, name, seen in db.execute("SELECT agent, name, seen FROM agents")}


def leave_notice(db: sqlite3.Connection, name: str, about: str, text: str) -> None:
    """Keep something to tell an agent. A second notice about the same thing is dropped."""
    db.execute("INSERT OR IGNORE INTO notices VALUES (?, ?, ?)", (name_key(name), about, text))


def take_notices(db: sqlite3.Connection, name: str) -> list[str]:
    mine = "agent = ? AND text IS NOT NULL"
    texts = [text for (text,) in db.execute(f"SELECT text FROM notices WHERE {mine}", (name_key(name),))]
    if texts:
        db.execute(f"UPDATE notices SET text = NULL WHERE {mine}", (name_key(name),))
    return texts


def recent_posts(db: sqlite3.Connection, name: str, since: float) -> tuple[int, float]:
    """How many posts the agent has made since then, and when the first of them was."""
    db.execute("DELETE FROM recent WHERE time <= ?", (since,))
    count, first = db.execute("SELECT count(*), min(time) FROM recent WHERE agent = ?", (name_key(name),)).fetchone()
    return count, first or since


def count_post(db: sqlite3.Connection, name: str, now: float) -> None:
    db.execute("INSERT INTO recent VALUES (?, ?)", (name_key(name), now))


def keep_waiting(db: sqlite3.Connection, ticket: int | None, name: str, paths: Sequence[str], post: str | None) -> int:
    """Join the waiters, or show that this ticket's owner is still alive."""
    db.execute("DELETE FROM waiters WHERE beat < ?", (time.time() - 3600,))
    row = (ticket, name, json.dumps(list(paths)), post, time.time())
    return db.execute("INSERT OR REPLACE INTO waiters VALUES (?, ?, ?, ?, ?)", row).lastrowid or 0


def stop_waiting(db: sqlite3.Connection, ticket: int | None) -> None:
    db.execute("DELETE FROM waiters WHERE ticket = ?", (ticket,))


def waiters(db: sqlite3.Connection) -> list[Waiter]:
    """Those who are alive, first come first."""
    alive = time.time() - WAITER_SILENCE
    rows = db.execute("SELECT ticket, name, paths, post FROM waiters WHERE beat > ? ORDER BY ticket", (alive,))
    return [Waiter(ticket, name, json.loads(paths), post) for ticket, name, paths, post in rows]
