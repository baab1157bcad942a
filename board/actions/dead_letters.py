"""Messages that were rejected, kept whole so that nothing is lost. The store is local and bounded."""

from __future__ import annotations

import json
import os
import sqlite3
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, NamedTuple

from board.actions.session import Session
from board.document.model import Post
from board.storage.rows import LIVE
from board.storage.view import View

KEPT = 100


class DeadLetter(NamedTuple):
    """`message` is all that was sent. `post` is its id if it arrived on the board."""

    time: datetime
    sender: str
    type: str | None
    reason: str
    message: dict[str, Any]
    post: str | None

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | {"time": self.time.isoformat(timespec="seconds")}


def keep(session: Session, sender: str, type_: str | None, reason: str, message: dict[str, Any]) -> None:
    with suppress(OSError):
        os.makedirs(os.path.dirname(session.place.file), exist_ok=True)
    letter = DeadLetter(session.time(), sender, type_, reason, message, None)
    session.store.sidecar.run(lambda db: _insert(db, letter), write=True)


def set_aside_invalid(session: Session, view: View, posts: Sequence[Post]) -> list[Post]:
    """The posts that may be delivered. The others become dead letters, and count as read for the caller."""
    invalid = [post.id for post in posts if _is_set_aside(session, view, post)]
    if invalid:
        session.mailbox(view).mark_shown(invalid)
    return [post for post in posts if post.id not in invalid]


def check_arrivals(session: Session, view: View, after: int = 0) -> None:
    """Set aside the invalid ones among the messages that this machine first saw after that point."""
    for post in view.select(f"seq > ? AND presence = {LIVE} AND instr(text, ' · type `')", after):
        _is_set_aside(session, view, post)


def listed(session: Session) -> list[DeadLetter]:
    if session.store.stamp():
        session.store.read(lambda view: check_arrivals(session, view), mark=True)
    query = "SELECT time, sender, type, reason, message, post FROM dead_letters ORDER BY seq"
    rows = session.store.sidecar.run(lambda db: db.execute(query).fetchall(), create=False)
    return [
        DeadLetter(datetime.fromtimestamp(time, UTC), sender, type_, reason, json.loads(message), post)
        for time, sender, type_, reason, message, post in rows
    ]


def _is_set_aside(session: Session, view: View, post: Post) -> bool:
    """A message whose schema has arrived since is valid now, and leaves the store."""
    if "type" not in post.fields:
        return False
    is_redacted = post.payload_text is None and any(each.kind == "redaction" for each in view.thread(post))
    fault = None if is_redacted else session.schemas.fault_in(post)
    if fault is None:
        view.db.execute("DELETE FROM dead_letters WHERE post = ?", (post.id,))
        return False
    _insert(view.db, DeadLetter(session.time(), post.author, post.fields["type"], fault, post.to_json(), post.id))
    return True


def _insert(db: sqlite3.Connection, letter: DeadLetter) -> None:
    texts = (letter.sender, letter.type, letter.reason, json.dumps(letter.message, ensure_ascii=False, default=repr))
    storable = [text and text.encode(errors="backslashreplace").decode() for text in texts]
    columns = "post, time, sender, type, reason, message"
    row = (letter.post, letter.time.timestamp(), *storable)
    db.execute(f"INSERT OR IGNORE INTO dead_letters ({columns}) VALUES (?, ?, ?, ?, ?, ?)", row)
    db.execute(f"DELETE FROM dead_letters WHERE seq NOT IN (SELECT seq FROM dead_letters ORDER BY -seq LIMIT {KEPT})")
