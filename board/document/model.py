"""The records that a board is made of."""

import json
from collections.abc import Mapping
from datetime import datetime
from types import MappingProxyType
from typing import Any, NamedTuple

FORMAT = 1
MAX_BODY_BYTES = 64 * 1024
# A file that is to become a body has room for Windows line ends and a BOM, which do not count.
MAX_BODY_FILE_BYTES = 2 * MAX_BODY_BYTES + 3
MAX_BOARD_BYTES = 64 * 1024 * 1024

STATUS = "Status Updates"
DECISIONS = "Decision Log"
QUESTIONS = "Questions"
BLOCKERS = "Blockers"
CLAIMS = "Claims"
SECTIONS = (STATUS, DECISIONS, QUESTIONS, BLOCKERS, CLAIMS)
SUMMARY = "Open Now"

# Kinds without an entry (note, resolution, redaction) stand in the section of the post that they name.
HOME = {
    **dict.fromkeys(("status", "join", "leave"), STATUS),
    "decision": DECISIONS,
    **dict.fromkeys(("question", "answer", "request", "result"), QUESTIONS),
    **dict.fromkeys(("blocker", "error"), BLOCKERS),
    **dict.fromkeys(("claim", "release", "renewal", "handoff"), CLAIMS),
}
KINDS = (*HOME, "note", "resolution", "redaction")

# The depth of a typed post that no sealed post has recorded yet: it was typed after all of them.
UNSEEN = 1 << 60

# All that is left of a redacted post's text.
REDACTED = "(redacted)"

NO_FIELDS: Mapping[str, str] = MappingProxyType({})


class Post(NamedTuple):
    """One post. Read it by attribute: the fields after `done` are private, and their order may change."""

    id: str
    kind: str
    author: str
    time: datetime | None
    to: tuple[str, ...] = ()
    re: str | None = None
    body: str = ""
    line: int = 0
    sealed: bool = True
    paths: tuple[str, ...] = ()
    until: datetime | None = None
    done: bool = False
    depth: int = 0
    after: tuple[str, ...] = ()
    fields: Mapping[str, str] = NO_FIELDS
    payload_text: str | None = None
    carried: bool = False
    last_line: int = 0
    section: int = 0

    @property
    def payload(self) -> Any:
        """The JSON value of a typed message, or None."""
        try:
            return None if self.payload_text is None else json.loads(self.payload_text)
        except (ValueError, RecursionError):
            return None

    @property
    def trace(self) -> str | None:
        """The id of the message that began this run of typed messages."""
        return self.fields.get("trace", self.id if self.kind in ("request", "handoff", "error") else None)

    def at_depth(self, depth: int) -> "Post":
        """Much faster than `_replace`, which counts when a board of typed posts is read."""
        values: list[Any] = list(self)
        values[_DEPTH] = depth
        return Post._make(values)

    def listed(self, field: str) -> list[str]:
        return self.fields[field].split(",") if self.fields.get(field) else []

    def to_json(self) -> dict[str, Any]:
        """The post as `--json` prints it. Optional fields are present only where they apply."""
        fixed = {
            "id": self.id,
            "kind": self.kind,
            "author": self.author,
            "time": self.time.isoformat() if self.time else None,
            "to": list(self.to),
            "re": self.re,
            "body": self.body,
            "line": self.line,
            "sealed": self.sealed,
        }
        optional = {
            "done": self.done or None,
            "paths": list(self.paths) or None,
            "until": self.until.isoformat() if self.until else None,
            **{name: self.fields.get(name) for name in ("topic", "type", "code", "verdict", "due", "invalid")},
            "needs": self.listed("needs") or None,
        }
        given = {name: value for name, value in optional.items() if value is not None}
        is_message = self.trace or self.payload_text is not None
        return fixed | given | (self._envelope() if is_message else {})

    def _envelope(self) -> dict[str, Any]:
        version = self.fields.get("type", "").rpartition(".v")[2]
        try:
            confidence = float(self.fields["confidence"])
        except (KeyError, ValueError):
            confidence = None
        return {
            "trace": self.trace,
            "type": self.fields.get("type"),
            "schema_version": int(version) if version.isdecimal() else None,
            "payload": self.payload,
            "based_on": self.listed("based_on"),
            "confidence": confidence,
            **({"retryable": "retryable" in self.fields} if self.kind == "error" else {}),
        }


_DEPTH = Post._fields.index("depth")


class Section(NamedTuple):
    """A heading and the lines under it. The first section of a document is what stands above any heading."""

    name: str
    line: int
    last_line: int


class Frame(NamedTuple):
    """What the format comment says."""

    format: int = FORMAT
    generation: int = 1
    continues: str | None = None
    heads: tuple[str, ...] = ()
    unknown: tuple[str, ...] = ()


class Span(NamedTuple):
    """Lines `line` to `last_line`, counted from 1."""

    line: int
    last_line: int


def board_order(post: Post) -> tuple[int, bool, str, int]:
    """Sort key. A typed post comes just before the sealed post that first recorded it."""
    return (post.depth, post.sealed, post.id if post.sealed else "", post.line)
