"""The records that a board is made of."""

import json
from collections.abc import Mapping
from datetime import datetime
from types import MappingProxyType
from typing import Any, NamedTuple

from board.document.kinds import kind_named
from board.document.names import HUMAN, name_key

# The newest format that this release reads and writes.
FORMAT = 2
MAX_BODY_BYTES = 64 * 1024
# The limit on a file that is to become a body. It leaves room for Windows line ends and a BOM, which do not count.
MAX_BODY_FILE_BYTES = 2 * MAX_BODY_BYTES + 3
MAX_BOARD_BYTES = 64 * 1024 * 1024

# The depth of a handwritten post that no sealed post has recorded yet. It sorts after all of them.
UNSEEN = 1 << 60

# All that is left of a redacted post's text.
REDACTED = "(redacted)"

NO_FIELDS: Mapping[str, str] = {}
# A post to everyone has this field, and not `all` among its addressees, which are all names.
TO_ALL: Mapping[str, str] = MappingProxyType({"for": "all"})
# The field of a post that someone typed into the file, and to which the tool added a header.
TYPED: Mapping[str, str] = MappingProxyType({"typed": ""})
# These flags keep in the file what the setting `humans` says: that a post is by a person, or names one.
BY_PERSON = "by_person"
FOR_PERSON = "for_person"
# On a question or request for a person, this field names the people. No other agent than an addressee can close it.
PEOPLE = "people"
# On a claim or a taking that went through a remote, this field tells the clone in which it was made.
CLONE = "clone"
# This flag marks a `leave` that was posted for an agent whose host had died. Its claims lapse with it.
HOST_DIED = "host_died"
# On a task of a job, and on each post that responds to it, this field has the task's name: `JOB/LABEL`.
TASK = "task"
# This field marks a task or an amendment that comes from a plan's file. On a task it has its place in the plan.
PLANNED = "planned"
# This flag marks a taking by an agent of `board run`, and this field numbers the attempt that a rejection ends.
RUN = "run"
ATTEMPT = "attempt"
# On a post about a task, this field repeats the task's title for whoever reads the file. The seal leaves it out.
TITLE = "title"


class Item(NamedTuple):
    """A question, request, task, blocker or error that has not been closed."""

    id: str
    kind: str
    author: str
    # Whom it is for now: a handoff may have passed it on.
    to: tuple[str, ...]
    gist: str
    expires: float | None
    needs: tuple[str, ...]
    is_retryable: bool = False
    has_form: bool = False
    # Whether it names or mentions a person, and whether it is a question to one.
    needs_human: bool = False
    is_persons_question: bool = False
    # Of a question that needs a person: enough of its lines to answer it, if the gist is not all of it.
    in_full: tuple[str, ...] = ()
    # A task's paths and priority.
    paths: tuple[str, ...] = ()
    priority: int = 0
    # Who has taken it and not given it up. Only the item that comes with a post has this.
    owner: str = ""
    # The people who are to close it, as in `Post.people`.
    people: tuple[str, ...] = ()
    # Of a task: its job, its number in the plan, its place there, and the id of the task that it reviews.
    job: str = ""
    label: str = ""
    place: int = 0
    reviews: str = ""
    # The id of the amendment that has its present text, if there is one.
    reworded_by: str = ""
    # Of a sealed task: its depth in the chain.
    depth: int = 0
    # The latest notes on it by its author, or by whoever failed at it, each as its id and its start.
    corrections: tuple[tuple[str, str], ...] = ()

    @property
    def name(self) -> str:
        """What it is called in views and commands: `JOB/LABEL`, or else its id."""
        return f"{self.job}/{self.label}" if self.job else self.id

    @property
    def can_be_taken(self) -> bool:
        return self.kind == "task" or (self.kind == "request" and not self.to)

    def is_live(self, now: float) -> bool:
        return self.expires is None or now < self.expires

    def is_for(self, name: str) -> bool:
        return name_key(name) in map(name_key, self.to)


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

    # The rest of what the file says.
    depth: int = 0
    after: tuple[str, ...] = ()
    fields: Mapping[str, str] = NO_FIELDS
    payload_text: str | None = None
    carried: bool = False

    # What the parser noted.
    last_line: int = 0
    section: int = 0
    # The key in `MARKERS` of the marker that a handwritten post has, or that a draft is to get instead of its kind's.
    marker: str = ""
    # The time in a handwritten or an adopted header, as it was written.
    written_time: str = ""

    # What has become of the post, which only the whole board can say. See `state.outcomes`.
    is_closed: bool = False
    # The open item that this post is, or that this handoff passed on.
    item: Item | None = None
    # Why its payload fails its schema on this machine.
    invalid: str | None = None
    # The ids of the decision that replaced this one, and of the post by which its author took it back.
    superseded_by: str | None = None
    retracted_by: str | None = None
    # Who has been shown it on this machine, where that was asked.
    shown_to: tuple[str, ...] | None = None
    # Whether it closed a question for a person, and is by an agent.
    is_proxy_answer: bool = False

    @property
    def format(self) -> int:
        """The first format of the file in which it means what it does."""
        fields = self.fields
        is_later = (
            TASK in fields
            or not fields.keys().isdisjoint((TITLE, "reviews", "named", "job"))
            or (self.kind == "taking" and (self.paths or "lost" in fields))
            or (self.kind in ("drop", "failure") and "of" in fields)
        )
        return 2 if is_later else kind_named(self.kind).format

    @property
    def is_by_person(self) -> bool:
        return BY_PERSON in self.fields or self.is_typed_in_file or name_key(self.author) == HUMAN

    @property
    def people(self) -> tuple[str, ...]:
        """The names of the people, if this is a question or request that was posted as theirs to close."""
        return tuple(self.listed(PEOPLE))

    @property
    def is_typed_in_file(self) -> bool:
        return "typed" in self.fields

    @property
    def is_empty_answer(self) -> bool:
        """Whether it is a handwritten `A:` with nothing after it yet. That closes nothing and reaches nobody."""
        return not self.sealed and self.marker == "answer" and not self.body

    @property
    def is_history(self) -> bool:
        """Whether it was adopted from a hand-kept board. It then does nothing, and its author is no member."""
        return self.kind == "history"

    @property
    def is_to_all(self) -> bool:
        return "for" in self.fields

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
        if "trace" in self.fields:
            return self.fields["trace"]
        return self.id if kind_named(self.kind).begins_trace else None

    @property
    def expires(self) -> float | None:
        """`until` as a timestamp."""
        return self.until.timestamp() if self.until else None

    def at_depth(self, depth: int) -> "Post":
        """A copy with another depth. Much faster than `_replace`, which counts on a board of handwritten posts."""
        values: list[Any] = list(self)
        values[_DEPTH] = depth
        return Post._make(values)

    def listed(self, field: str) -> list[str]:
        """The entries of a field that holds a comma-separated list."""
        return self.fields[field].split(",") if self.fields.get(field) else []

    def to_json(self) -> dict[str, Any]:
        """The post as `--json` prints it. Optional fields are present only where they apply."""
        printed: dict[str, Any] = {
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
            **{name: self.fields.get(name) for name in ("topic", "type", "code", "verdict", "due", "branch", "commit")},
            **{name: self.fields.get(name) for name in ("landed", "check")},
            "written_time": (self.is_history and self.written_time) or None,
            "aside": self.fields.get("aside"),
            "task": self.fields.get(TASK),
            "job": self.fields.get("job"),
            "invalid": self.invalid,
            "needs": self.listed("needs") or self.listed("after") or None,
            "to_all": self.is_to_all or None,
            "typed_in_file": self.is_typed_in_file or None,
            "on_behalf_of": HUMAN if self.is_proxy_answer else None,
            "superseded_by": self.superseded_by,
            "retracted_by": self.retracted_by,
            "shown_to": None if self.shown_to is None else list(self.shown_to),
        }
        printed.update({name: value for name, value in optional.items() if value is not None})
        if self.trace or self.payload_text is not None:
            printed.update(self._envelope())
        return printed

    def _envelope(self) -> dict[str, Any]:
        version = self.fields.get("type", "").rpartition(".v")[2]
        try:
            confidence = float(self.fields["confidence"])
        except (KeyError, ValueError):
            confidence = None
        envelope = {
            "trace": self.trace,
            "type": self.fields.get("type"),
            "schema_version": int(version) if version.isdecimal() else None,
            "payload": self.payload,
            "based_on": self.listed("based_on"),
            "confidence": confidence,
        }
        if self.kind == "error":
            envelope["retryable"] = "retryable" in self.fields
        return envelope


_DEPTH = Post._fields.index("depth")


class Section(NamedTuple):
    """A heading and the lines under it. The first section of a document is what stands above any heading."""

    name: str
    line: int
    last_line: int


class FormatComment(NamedTuple):
    """What the `<!-- board format=… -->` line says."""

    format: int = 1
    generation: int = 1
    continues: str | None = None
    heads: tuple[str, ...] = ()
    unknown: tuple[str, ...] = ()


class Span(NamedTuple):
    """Lines `line` to `last_line`, counted from 1."""

    line: int
    last_line: int


def board_order(post: Post) -> tuple[int, bool, str, int]:
    """The sort key for board order. A handwritten post comes just before the sealed post that first recorded it."""
    return (post.depth, post.sealed, post.id if post.sealed else "", post.line)
