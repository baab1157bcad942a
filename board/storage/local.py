"""What stays off the board: heartbeats, notices and the count for the rate limit."""

from __future__ import annotations

import sqlite3

from board.document.names import name_key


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
