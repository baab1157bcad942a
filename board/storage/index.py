"""Keeping the sidecar's rows, threads and mail in step with a parse or a new post."""

from __future__ import annotations

import sqlite3
from collections.abc import Collection, Container, Iterable
from typing import TYPE_CHECKING, Any

from board.document.layout import Layout
from board.document.model import UNSEEN, Post
from board.document.names import name_key
from board.document.seal import is_intact
from board.state.audience import EVERYONE, audience
from board.state.model import new_holder
from board.storage.rows import ARCHIVED, COLUMNS, GONE, LIVE, Copy, copies

if TYPE_CHECKING:
    from board.state.replay import Replay


def row_of(post: Post, text: str, layout: Layout) -> tuple[Any, ...]:
    section = post.section
    line, heading = post.line - layout.top(section), layout.names[section]
    return (post.id, LIVE, post.depth, section, line, post.kind, post.re, text, heading, post.sealed)


def update(
    db: sqlite3.Connection, replay: Replay, layout: Layout, known: dict[str, Copy], archived: Collection[str]
) -> list[str]:
    """Make the rows agree with the document. Returns the ids of the typed posts that have newly gone."""
    document, new, moved = replay.document, [], []
    for post in replay.posts:
        row = row_of(post, document.text_of(post), layout)
        old = known.get(post.id)
        if old is None:
            new.append((post, row))
        elif old != row:
            if old[5:] == row[5:]:
                moved.append((*row[1:5], post.id))
            else:
                _rewrite(db, old, Copy._make(row), post)
    db.executemany("UPDATE posts SET presence = ?, depth = ?, section = ?, line = ? WHERE id = ?", moved)
    add(db, new, replay.state.members)
    db.executemany(
        "UPDATE posts SET original = NULL WHERE id = ?",
        [(post.re,) for post in replay.posts if post.kind == "redaction"],
    )
    absent = [copy for copy in known.values() if copy.id not in document.by_id]
    return _retire(db, absent, archived, [post for post, _ in new])


def add(db: sqlite3.Connection, new: Iterable[tuple[Post, tuple[Any, ...]]], known: Container[str]) -> None:
    """Add posts with their `COLUMNS`, in board order, and address each to its readers."""
    seq = (db.execute("SELECT seq FROM sqlite_sequence WHERE name = 'posts'").fetchone() or (0,))[0]
    threads = _Threads(db, is_empty=not seq)
    rows, mail = [], []
    for post, row in new:
        seq += 1
        author = name_key(post.author)
        thread, readers = threads.join(post, author)
        rows.append((seq, *row, author, thread, post.fields.get("key")))
        expires = post.until.timestamp() if post.until and not new_holder(post) else None
        mail += [(address, seq, author, expires) for address in audience(post, readers, known)]
    db.executemany(f"INSERT INTO posts (seq, {COLUMNS}, author, thread, key) VALUES ({', '.join('?' * 14)})", rows)
    if mail:
        db.executemany("INSERT OR IGNORE INTO mail VALUES (?, ?, ?, ?)", mail)


def mark_seen(db: sqlite3.Connection, depth: int) -> None:
    db.execute("UPDATE posts SET depth = ? WHERE depth = ? AND presence = ?", (depth, UNSEEN, LIVE))


def forget(db: sqlite3.Connection, where: str, *values: Any) -> None:
    db.execute(f"DELETE FROM posts WHERE {where}", values)
    for table in ("mail", "shown"):
        db.execute(f"DELETE FROM {table} WHERE seq NOT IN (SELECT seq FROM posts)")


def _rewrite(db: sqlite3.Connection, old: Copy, new: Copy, post: Post) -> None:
    db.execute(f"UPDATE posts SET ({COLUMNS}) = ({', '.join('?' * 10)}) WHERE id = ?", (*new, new.id))
    if not new.sealed:
        # Its author may have been half way through typing it, so it is addressed afresh.
        seq = db.execute("SELECT seq FROM posts WHERE id = ?", (new.id,)).fetchone()[0]
        if old.text.split() != new.text.split() or old.re != new.re:
            db.execute("DELETE FROM posts WHERE seq = ?", (seq,))
            db.execute("DELETE FROM mail WHERE seq = ?", (seq,))
            add(db, [(post, new)], ())
    elif is_intact(new.id, new.text.split("\n")):
        db.execute("UPDATE posts SET original = NULL WHERE id = ?", (new.id,))
    elif is_intact(old.id, old.text.split("\n")):
        db.execute("UPDATE posts SET original = ? WHERE id = ?", (old.text, new.id))


def _retire(db: sqlite3.Connection, absent: list[Copy], archived: Collection[str], new: list[Post]) -> list[str]:
    moved = [copy.id for copy in absent if copy.presence != ARCHIVED and copy.id in archived]
    if moved:
        forget(db, "presence = ?", ARCHIVED)
        db.executemany(f"UPDATE posts SET presence = {ARCHIVED}, key = NULL WHERE id = ?", zip(moved))
        was_archived = f"seq IN (SELECT seq FROM posts WHERE presence = {ARCHIVED})"
        db.execute(f"DELETE FROM mail WHERE substr(address, 1, 1) = ? AND {was_archived}", (EVERYONE,))
    left = [copy for copy in absent if copy.presence != ARCHIVED and copy.id not in archived]
    # A typed post whose text stands under a new header was mended, not lost.
    bodies = {"", *(post.body for post in new if not post.sealed)} if left else set()
    gone = [copy for copy in left if not copy.sealed and copy.post().body not in bodies]
    dropped = {copy.id for copy in left}.difference(copy.id for copy in gone)
    db.executemany(f"UPDATE posts SET presence = {GONE} WHERE id = ?", [(copy.id,) for copy in gone])
    if dropped:
        db.executemany("UPDATE posts SET presence = NULL WHERE id = ?", zip(dropped))
        forget(db, "presence IS NULL")
    return [copy.id for copy in gone if copy.presence == LIVE]


class _Threads:
    """The root of each post's thread, and who is in it."""

    def __init__(self, db: sqlite3.Connection, is_empty: bool) -> None:
        self._db = None if is_empty else db
        self._roots: dict[str, str] = {}
        self._members: dict[str, set[str]] = {}

    def join(self, post: Post, author: str) -> tuple[str | None, Collection[str]]:
        if not post.re:
            self._roots[post.id] = post.id
            self._members.setdefault(post.id, set()).update((author, *map(name_key, post.to)))
            return None, ()
        root = self._roots[post.id] = self._roots.get(post.re) or self._load(post.re)
        members = self._members.setdefault(root, set())
        members.update((author, *map(name_key, post.to)))
        return root, members

    def _load(self, post_id: str) -> str:
        row = self._db and self._db.execute("SELECT thread FROM posts WHERE id = ?", (post_id,)).fetchone()
        root: str = (row and row[0]) or post_id
        if self._db and root not in self._members:
            authors = self._db.execute("SELECT DISTINCT author FROM posts WHERE thread = ?1 OR id = ?1", (root,))
            self._members[root] = {author for (author,) in authors}
            for first in copies(self._db, "id = ?", root):
                self._members[root].update(map(name_key, first.post().to))
        return root
