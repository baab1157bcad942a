"""All that a command needs to know about the board without parsing it."""

from __future__ import annotations

import json
import sqlite3
from typing import Any

from board.document.layout import Layout
from board.document.model import UNSEEN, Frame, Post
from board.document.parse import Document
from board.document.seal import links_to
from board.state.model import State
from board.state.replay import Replay
from board.storage.sidecar import set_meta

_PARTS = ("items", "claims", "people", "file")
_FACTS = ("heads", "depth", "unrecorded", "conflict", "repairs", "gone")


class Snapshot:
    def __init__(self, state: State, layout: Layout, frame: Frame, facts: dict[str, Any]) -> None:
        self.state = state
        self.layout = layout
        self.frame = frame
        # Id to depth. A head that the format comment names and the file lacks stays one, as evidence.
        self.heads: dict[str, int] = facts["heads"]
        self.depth: int = facts["depth"]
        self.unrecorded: list[str] = facts["unrecorded"]
        self.conflict: int | None = facts["conflict"]
        # What the next write will put right, and the typed posts whose going it will only mention.
        self.repairs: list[str] = facts["repairs"]
        self.gone: list[str] = facts["gone"]
        self._saved: dict[str, Any] = {}

    @classmethod
    def of(cls, replay: Replay) -> Snapshot:
        document = replay.document
        facts = {
            "heads": heads_of(document),
            "depth": max({post.depth for post in document.posts} - {UNSEEN}, default=0),
            "unrecorded": replay.unrecorded(),
            "conflict": document.conflicts[0] if document.conflicts else None,
            "repairs": [],
            "gone": [],
        }
        return cls(replay.state, Layout.of(document), document.frame, facts)

    @classmethod
    def load(cls, db: sqlite3.Connection) -> Snapshot | None:
        rows = db.execute("SELECT name, value FROM meta WHERE name IN (?, ?, ?, ?)", _PARTS).fetchall()
        if not rows:
            return None
        try:
            parts = {name: json.loads(value) for name, value in rows}
            layout, frame, facts = parts["file"]
            snapshot = cls(State.from_json(parts), Layout(*layout), Frame(*frame), facts)
        except (ValueError, KeyError, TypeError) as error:
            raise sqlite3.DatabaseError("damaged snapshot") from error
        snapshot._saved = snapshot.state.to_json()
        return snapshot

    def save(self, db: sqlite3.Connection) -> None:
        facts = {name: getattr(self, name) for name in _FACTS}
        parts = self.state.to_json() | {"file": [self.layout.to_json(), self.frame, facts]}
        for name, value in parts.items():
            # The two parts that can be large are lists of immutable records, so a change shows.
            if name not in ("items", "claims") or value != self._saved.get(name):
                set_meta(db, name, json.dumps(value))
        self._saved = parts

    def next_in_chain(self, draft: Post) -> Post:
        depth = self.depth + 1
        fields = {**draft.fields, "saw": ",".join(self.unrecorded)} if self.unrecorded else draft.fields
        return draft._replace(depth=depth, after=links_to(self.heads, depth), fields=fields)


def heads_of(document: Document) -> dict[str, int]:
    """Carried posts may lack their parents, so each stays a head until a new post has named it."""
    named = {head: document.by_id.get(head) for head in document.frame.heads}
    heads = {head: post.depth if post else -1 for head, post in named.items() if not post or post.carried}
    heads |= {post.id: post.depth for post in document.heads}
    return heads
