"""What the library returns: read-only records that have the documented attributes and no others.

Each wraps the fuller record that the code works with. A front end, which shows more, gets that one from `unwrap`.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from copy import deepcopy
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING, Any, NoReturn, Protocol, TypeVar

if TYPE_CHECKING:
    import board.actions.page
    import board.actions.tasks.plans
    import board.actions.team.briefing
    import board.actions.team.presence
    import board.actions.team.status
    import board.actions.team.takeover
    import board.document.model
    import board.importing.plans.reading
    import board.lint.findings
    import board.state.claims
    import board.state.task
    import board.state.waits
    import board.store.sidecar.inbox
    import board.sync.report

T_co = TypeVar("T_co", covariant=True)
_JSON_VALUES = ("payload", "message")
# Each record by its name, which is also that of the type that it wraps.
_RECORDS: dict[str, type[Record]] = {}


class Record:
    """Base of the read-only records. Each attribute that a subclass declares is read from the wrapped record."""

    _wrapped: Any
    _values: dict[str, Any]

    def __init__(self, wrapped: Any) -> None:
        vars(self).update(_wrapped=wrapped, _values={})

    def __init_subclass__(cls) -> None:
        _RECORDS[cls.__name__] = cls
        for name in cls._names():
            setattr(cls, name, property(partial(Record._value, name=name), doc=""))

    def _value(self, name: str) -> Any:
        if name in _JSON_VALUES:
            # JSON stays plain, for whoever passes it on. So each reader gets a copy.
            return deepcopy(getattr(self._wrapped, name))
        if name not in self._values:
            self._values[name] = _read_only(getattr(self._wrapped, name))
        return self._values[name]

    def to_json(self) -> dict[str, Any]:
        """The record as `--json` prints it."""
        wrapped = self._wrapped
        return dict(deepcopy(wrapped.to_json() if hasattr(wrapped, "to_json") else wrapped._asdict()))

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"A {type(self).__name__} cannot be changed.")

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Record) and type(other) is type(self) and self._public_values() == other._public_values()
        )

    def __hash__(self) -> int:
        return hash(tuple(value for value in self._public_values().values() if isinstance(value, str)))

    def __repr__(self) -> str:
        return (
            f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in self._public_values().items())})"
        )

    def _public_values(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self._names()}

    @classmethod
    def _names(cls) -> list[str]:
        return [name for name in cls.__annotations__ if name != "_wrapped"]


class _Wrapping(Protocol[T_co]):
    @property
    def _wrapped(self) -> T_co: ...


def unwrap(record: _Wrapping[T_co]) -> T_co:
    """The internal record behind a public one, with all of its fields, for a front end."""
    return record._wrapped  # noqa: SLF001


class Post(Record):
    """One post. `re` is the id of the post that it follows, and `sealed` says that the tool wrote it."""

    _wrapped: board.document.model.Post
    id: str
    kind: str
    author: str
    time: datetime | None
    to: tuple[str, ...]
    re: str | None
    body: str
    line: int
    sealed: bool
    paths: tuple[str, ...]
    until: datetime | None
    done: bool
    payload: Any
    trace: str | None
    superseded_by: str | None
    retracted_by: str | None
    shown_to: tuple[str, ...] | None


class Page(Record):
    """Posts, and how many more there are."""

    _wrapped: board.actions.page.Page
    posts: Sequence[Post]
    omitted: int


class Claim(Record):
    """Paths that an agent holds. An automatic hold has no `id`."""

    _wrapped: board.state.claims.Claim
    id: str
    holder: str
    paths: Sequence[str]
    reason: str
    until: datetime | None


class Task(Record):
    """One task of a plan. `why` says what it waits for."""

    _wrapped: board.state.task.Task
    id: str
    title: str
    state: str
    owner: str | None
    after: Sequence[str]
    paths: Sequence[str]
    priority: int
    text: str
    author: str
    to: Sequence[str]
    why: str | None
    result: str | None
    branch: str | None
    commit: str | None
    background: Sequence[Post]
    became_ready: Sequence[str]
    job: str | None
    label: str | None
    plan: str | None
    reviews: str | None
    landed: bool
    checked: bool


class Skipped(Record):
    """A part of a plan that was passed over, and why."""

    _wrapped: board.importing.plans.reading.Skipped
    line: int
    text: str
    why: str


class PlanReport(Record):
    """The tasks of a plan, and the ids of those that adding it has made, has changed, or no longer finds in it."""

    _wrapped: board.actions.tasks.plans.PlanReport
    tasks: Sequence[Task]
    job: str | None
    order: str
    added: Sequence[str]
    amended: Sequence[str]
    missing: Sequence[str]
    skipped: Sequence[Skipped]
    dry_run: bool


class Agent(Record):
    """Someone who has been on the board, and how present they are."""

    _wrapped: board.actions.team.presence.Agent
    name: str
    state: str
    task: str
    seen: datetime | None
    activity: str
    why_not_woken: str | None
    stopped_by: str | None
    branch: str | None
    worktree: str | None


class Deadlock(Record):
    """Agents who wait for each other in a circle."""

    _wrapped: board.state.waits.Deadlock
    names: Sequence[str]
    way_out: str


class Waiting(Record):
    """An agent who waits for `paths`, for `post` to close, or with neither, for a task."""

    _wrapped: board.actions.team.status.Waiting
    name: str
    paths: Sequence[str]
    post: str | None


class Request(Record):
    """A request, or one response to it."""

    _wrapped: board.actions.team.status.Request
    id: str
    to: Sequence[str]
    summary: str
    state: str
    verdict: str | None
    overdue: bool


class Status(Record):
    """What is open, and who is here."""

    _wrapped: board.actions.team.status.Status
    questions: Sequence[Post]
    blockers: Sequence[Post]
    claims: Sequence[Claim]
    agents: Sequence[Agent]
    deadlocks: Sequence[Deadlock]
    waiting: Sequence[Waiting]
    holds: Sequence[Claim]
    requests: Sequence[Request]
    dead_letters: int
    unsent: Sequence[str]
    tasks: Sequence[Task]


class Briefing(Record):
    """What a newcomer needs: the state, the latest decisions in force, and what awaits them."""

    _wrapped: board.actions.team.briefing.Briefing
    name: str
    post: Post | None
    status: Status
    decisions: Page
    inbox: Page


class Takeover(Record):
    """The result of a takeover: what has passed to you, and where the other agent's work lies."""

    _wrapped: board.actions.team.takeover.Takeover
    name: str
    tasks: Sequence[Task]
    paths: Sequence[str]
    questions: Sequence[Post]
    last_said: Post | None
    worktree: str | None
    branch: str | None
    commit: str | None
    uncommitted: Sequence[str]


class Finding(Record):
    """One error or warning of lint."""

    _wrapped: board.lint.findings.Finding
    rule: str
    severity: str
    file: str
    line: int
    message: str


class LintReport(Record):
    """What lint found in which files, and which of them it fixed."""

    _wrapped: board.lint.findings.LintReport
    findings: Sequence[Finding]
    files: Sequence[str]
    ok: bool
    fixed: Sequence[str]


class SyncReport(Record):
    """The result of a sync: how many posts came and went, and through which branches."""

    _wrapped: board.sync.report.SyncReport
    received: int
    sent: int
    branches: Sequence[str]


class DeadLetter(Record):
    """A message that was rejected. `post` is its id if it is on the board."""

    _wrapped: board.store.sidecar.inbox.DeadLetter
    time: datetime
    sender: str
    type: str | None
    reason: str
    message: Mapping[str, Any]
    post: str | None


class _FrozenList(list[Any]):
    """A list that cannot be changed. Unlike a tuple, it equals a plain list."""

    def _refuse(self, *arguments: object, **options: object) -> NoReturn:
        raise TypeError("The lists of a record cannot be changed. Make a copy with list().")

    append = extend = insert = remove = pop = clear = sort = reverse = _refuse
    __setitem__ = __delitem__ = __iadd__ = __imul__ = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return _FrozenList, (list(self),)


def _read_only(value: Any) -> Any:
    """The value as the library returns it: internal records wrapped, and lists frozen."""
    if record := _RECORDS.get(type(value).__name__):
        return record(value)
    return _FrozenList(map(_read_only, value)) if isinstance(value, list) else value
