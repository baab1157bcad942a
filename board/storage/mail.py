"""Which posts an agent has not been shown yet."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable, Sequence

from board.document.names import name_key
from board.state.audience import EVERYONE, topic_address
from board.storage.rows import GONE


class Mailbox:
    def __init__(self, db: sqlite3.Connection, name: str, topics: Iterable[str], now: float) -> None:
        self._db = db
        self._agent = name_key(name)
        addresses = [self._agent, EVERYONE, *map(topic_address, topics)]
        self._values = (self._agent, now, *addresses)
        self._unread = f"""
            SELECT DISTINCT seq FROM mail
            WHERE author != ?1 AND (expires IS NULL OR expires > ?2)
            AND seq > coalesce((SELECT read_to FROM agents WHERE agent = ?1), 0)
            AND address IN ({", ".join("?" * len(addresses))})
            AND seq NOT IN (SELECT seq FROM shown WHERE agent = ?1)
            AND seq NOT IN (SELECT seq FROM posts WHERE presence = {GONE})"""

    def count(self, up_to: int = -1) -> int:
        query = f"SELECT count(*) FROM ({self._unread} LIMIT {up_to})"
        return int(self._db.execute(query, self._values).fetchone()[0])

    def unread(self, limit: int | None, direct: bool = False) -> list[str]:
        """Ids, in order of arrival. With `direct`, only posts that are for this agent by name."""
        only = " AND address = ?1" if direct else ""
        first = f"{self._unread}{only} ORDER BY seq LIMIT {-1 if limit is None else limit}"
        query = f"SELECT id FROM posts WHERE seq IN ({first}) ORDER BY seq"
        return [post_id for (post_id,) in self._db.execute(query, self._values)]

    def among_unread(self, ids: Sequence[str]) -> set[str]:
        """Which of these posts, all addressed to this agent, it has not been shown."""
        return set(self.unread(None, direct=True)).intersection(ids) if ids else set()

    def mark_shown(self, ids: Sequence[str]) -> None:
        rows = [(self._agent, post_id) for post_id in ids]
        self._db.executemany("INSERT OR IGNORE INTO shown SELECT ?, seq FROM posts WHERE id = ?", rows)
        # Marks below the oldest unread post fold into one number, which keeps later counts short.
        first = self._db.execute(f"SELECT min(seq) - 1 FROM ({self._unread})", self._values).fetchone()[0]
        read_to = self._db.execute("SELECT coalesce(?, max(seq), 0) FROM posts", (first,)).fetchone()[0]
        if self._db.execute("UPDATE agents SET read_to = ? WHERE agent = ?", (read_to, self._agent)).rowcount:
            self._db.execute("DELETE FROM shown WHERE agent = ? AND seq <= ?", (self._agent, read_to))
