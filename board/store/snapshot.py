"""All that a command needs to know about the board without parsing it."""

from __future__ import annotations

import json
from binascii import crc32
from typing import Any

from board.document.kinds import KINDS
from board.document.layout import Layout
from board.document.model import FormatComment, Item
from board.state.asks import Ask
from board.state.claims import Claim
from board.state.holdings import Loss
from board.state.jobs import Job
from board.state.model import Decided, Member, ProxyAnswer, State
from board.state.outline import Outline
from board.state.takings import Ended, Work
from board.store.sidecar.records import Records

# Increase this when the same posts give another state. A change to a record's fields or to a kind shows by itself.
_MEANING = 4
_FACTS = (
    "heads",
    "depth",
    "unrecorded",
    "conflict",
    "repairs",
    "gone",
    "is_file_missing",
    "is_summary_broken",
    "unread_headers",
)
_RECORDS = (Item, Claim, Member, Loss, Work, Ended, Job, Outline, Ask, ProxyAnswer, Decided, FormatComment)
SHAPE = crc32(repr((_MEANING, _FACTS, [record._fields for record in _RECORDS], KINDS)).encode())
# These can be large and seldom change, so they are saved only when they have.
_LARGE_PARTS = (
    *("items", "tasks", "outline", "work", "ended", "jobs"),
    *("claims", "asks", "corrections", "proxy_answers", "decisions"),
)
# The one entry of `repairs` that is no damage.
HEADERS_ADDED = "put a header above what was typed in the file"


class Snapshot:
    def __init__(self, state: State, layout: Layout, format_comment: FormatComment) -> None:
        self.state = state
        self.layout = layout
        self.format_comment = format_comment
        # The depth of each head, by id. A head that the format comment names and the file lacks stays one, as evidence.
        self.heads: dict[str, int] = {}
        self.depth = 0
        # What the next sealed post must say of handwritten ones: `ID`, or `ID:TARGET+TARGET` with what it acts on.
        self.unrecorded: list[str] = []
        # The line of the first conflict marker.
        self.conflict: int | None = None
        # What the next write will put right, in words.
        self.repairs: list[str] = []
        # The ids of handwritten posts that have left the file, which the next write will only mention.
        self.gone: list[str] = []
        # Whether this is the board as it would be restored.
        self.is_file_missing = False
        # Whether the summary lacks its heading or its closing comment, which the next write will put back.
        self.is_summary_broken = False
        # How many headers are in a form that only `adopt` reads.
        self.unread_headers = 0
        self._saved: dict[str, Any] = {}

    @classmethod
    def load(cls, records: Records) -> Snapshot | None:
        """The sidecar's snapshot. None if there is none, or it cannot be read: the file is then parsed again."""
        try:
            parts = {name: json.loads(value) for name, value in records.last_seen.parts().items()}
            if parts["shape"] != SHAPE:
                return None
            snapshot = cls(State.from_json(parts), Layout(*parts["layout"]), FormatComment(*parts["format_comment"]))
            for name in _FACTS:
                setattr(snapshot, name, parts["facts"][name])
        except (ValueError, KeyError, TypeError):
            return None
        snapshot._saved = snapshot.state.to_json()
        return snapshot

    def save(self, records: Records) -> None:
        """Store the snapshot. It counts only once `save_version` has said which file it describes."""
        parts = self.state.to_json() | {
            "shape": SHAPE,
            "layout": self.layout.to_json(),
            "format_comment": self.format_comment,
            "facts": {name: getattr(self, name) for name in _FACTS},
        }
        unchanged = [name for name in _LARGE_PARTS if _is_same(parts[name], self._saved.get(name))]
        records.last_seen.save_parts({name: json.dumps(parts[name]) for name in parts if name not in unchanged})
        self._saved = parts

    def save_version(self, records: Records, version: str) -> None:
        records.last_seen.save_version(version)
        records.last_seen.save_format_comment(self.format_comment)

    @property
    def has_typed_text(self) -> bool:
        """Whether someone has typed under a post, and the header for that is not in the file yet."""
        return HEADERS_ADDED in self.repairs

    @property
    def has_lost_posts(self) -> bool:
        return any(repair != HEADERS_ADDED for repair in self.repairs)

    @property
    def unrecorded_meanings(self) -> dict[str, tuple[str, ...]]:
        """By id, what each of the unrecorded posts acts on, where its place in the file does not say."""
        meanings = {}
        for entry in self.unrecorded:
            post_id, has_meaning, targets = entry.partition(":")
            if has_meaning:
                meanings[post_id] = tuple(target for target in targets.split("+") if target)
        return meanings


def _is_same(part: Any, saved: Any) -> bool:
    """Whether a part is as it was saved. The order of a mapping counts too."""
    return bool(part == saved) and (not isinstance(part, dict) or list(part) == list(saved))
