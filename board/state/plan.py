"""The tasks on a board: which are ready, why the others are not, and the `Task` record that describes one."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from board.document.model import Item, Post
from board.document.names import name_key
from board.document.seal import is_id
from board.state.claims import Claim, colliding
from board.state.model import State, item_opened_by
from board.state.outcomes import course_of
from board.state.path_index import PathIndex
from board.state.takings import CANCELLED, FAILED
from board.wording import listed

WAITING = "waiting"
READY = "ready"
TAKEN = "taken"
DONE = "done"


class Readiness(NamedTuple):
    """Whether an open task is ready, waiting, taken or failed."""

    state: str
    # For a task that waits, what for.
    why: str = ""
    # The open posts that it waits for, and the claims that are in its way.
    after: Sequence[Item] = ()
    held: Sequence[Claim] = ()


class Progress(NamedTuple):
    """How many tasks on this board are in each state. Cancelled ones do not count."""

    done: int = 0
    taken: int = 0
    ready: int = 0
    waiting: int = 0
    failed: int = 0

    def describe(self) -> str:
        others = [f"{count} {state}" for state, count in self._asdict().items() if count and state != DONE]
        return ", ".join([f"{self.done} of {sum(self)} done", *others])


class Task(NamedTuple):
    """A task and what has become of it. Read it by attribute.

    `state` is `waiting`, `ready`, `taken`, `done`, `failed` or `cancelled`.
    """

    id: str
    title: str
    state: str
    # Who has it, finished it or failed at it.
    owner: str | None
    after: Sequence[str]
    paths: Sequence[str]
    priority: int
    text: str
    author: str
    to: Sequence[str]
    # For a task that waits, what for.
    why: str | None = None
    # Once it is done or has failed: what its owner said, and where the work is.
    result: str | None = None
    branch: str | None = None
    commit: str | None = None
    # Only from `next` and `take`: what its dependencies came to, and what was said of it so far.
    background: Sequence[Post] = ()
    # Only from `done`.
    became_ready: Sequence[str] = ()
    # Private: which of those are meant for other agents, and whether no task is left.
    ready_for_others: Sequence[str] = ()
    was_last: bool = False

    def to_json(self) -> dict[str, Any]:
        lists = {name: list(getattr(self, name)) for name in ("after", "paths", "to", "became_ready")}
        public = {name: value for name, value in self._asdict().items() if name not in ("ready_for_others", "was_last")}
        return public | lists | {"background": [post.to_json() for post in self.background]}


class Plan:
    """The open work at one moment. `claims` are those that can be in a task's way, which the reader's own are not."""

    def __init__(self, state: State, now: float, claims: Sequence[Claim], fold_case: bool = False) -> None:
        self._state = state
        self._now = now
        self._claims = claims
        self._fold_case = fold_case
        # Tasks, and requests that are for nobody, oldest first.
        self.items = [item for item in state.open_items(now, with_tasks=True) if item.can_be_taken]

    def readiness(self, item: Item) -> Readiness:
        work = self._state.takings.of(item.id)
        if work.is_live(self._now):
            return Readiness(TAKEN)
        return Readiness(FAILED) if work.has_failed else self.obstacles(item)

    def obstacles(self, item: Item) -> Readiness:
        """Whether the task is `READY` or `WAITING`, and what for, regardless of who has it."""
        items = self._state.items
        if unmet := [described for need in item.needs if (described := self._unmet(need))]:
            return Readiness(
                WAITING, f"after {listed(unmet, 3)}", [items[need] for need in item.needs if need in items]
            )
        if not self._held_paths.isdisjoint(item.paths):
            held = colliding(self._claims, item.paths, self._fold_case)
            return Readiness(WAITING, f"{held[0].holder} holds {listed(held[0].paths, 2)}", held=held)
        return Readiness(READY)

    def open_to(self, is_me: Callable[[Sequence[str]], object]) -> list[Item]:
        """What `next` may ever give the reader, best first: by priority, then what names the reader, then by age."""

        def is_open(item: Item) -> bool:
            if is_me(self._state.takings.of(item.id).given_back_by):
                return False
            if item.kind == "request":
                return not is_me([item.author])
            return not item.to or bool(is_me(item.to))

        return sorted(filter(is_open, self.items), key=lambda item: (-item.priority, not item.to))

    def ready(self, items: Iterable[Item]) -> list[Item]:
        return [item for item in items if self.readiness(item).state == READY]

    def can_come(self, items: Iterable[Item]) -> list[Item]:
        """The items that may yet become ready. A taken one may, since its owner can give it back or die."""
        return [item for item in items if item.id in self._can_succeed]

    def progress(self) -> Progress:
        states = [self.readiness(item).state for item in self.items if item.kind == "task"]
        return Progress(self._state.takings.done, *map(states.count, (TAKEN, READY, WAITING, FAILED)))

    def in_the_way(self, items: Iterable[Item]) -> list[str] | None:
        """The agents of whom one must act before any of these can be ready. None if anyone could."""
        names: dict[str, str] = {}
        pending, seen = list(items), set()
        while pending:
            item = pending.pop()
            if item.id in seen:
                continue
            seen.add(item.id)
            found = self.readiness(item) if item.can_be_taken else Readiness(READY)
            pending += found.after
            if found.state == TAKEN:
                acting: Sequence[str] = [self._state.takings.of(item.id).owner]
            elif found.state == WAITING:
                acting = [claim.holder for claim in found.held]
            elif not (acting := item.to):
                return None
            names.update({name_key(name): name for name in acting})
        return list(names.values())

    def _unmet(self, need: str) -> str:
        """Describe a dependency that is not met, or return "" if it is.

        Only success satisfies a dependency. One that is not here was closed, in this generation or an earlier.
        """
        state = self._state
        if item := state.items.get(need):
            if not item.is_live(self._now):
                return f"{need} (lapsed)"
            return f"{need} ({FAILED})" if state.takings.of(need).has_failed else need
        if outcome := state.takings.unmet.get(need):
            return f"{need} ({FAILED if outcome == FAILED else CANCELLED})"
        return "" if is_id(need) else f"{need} (no id)"

    @cached_property
    def _held_paths(self) -> set[str]:
        """Those of the tasks' paths that a claim overlaps."""
        held = [path for claim in self._claims for path in claim.paths]
        wanted = {path for item in self.items for path in item.paths} if held else set()
        index = PathIndex(held, asked=wanted, fold_case=self._fold_case)
        return {path for path in wanted if index.overlaps_any(path)}

    @cached_property
    def _can_succeed(self) -> set[str]:
        """The ids of the open posts that have not failed, and follow no failure and no circle of dependencies."""
        items = {item.id: item for item in self._state.open_items(self._now, with_tasks=True)}
        left = {item.id: {need for need in item.needs if self._unmet(need)} for item in items.values()}
        followers: dict[str, list[str]] = {}
        for item_id, needs in left.items():
            for need in needs:
                followers.setdefault(need, []).append(item_id)
        found, pending = set(), [item_id for item_id, needs in left.items() if not needs]
        while pending:
            item_id = pending.pop()
            if self._state.takings.of(item_id).has_failed:
                continue
            found.add(item_id)
            for follower in followers.get(item_id, ()):
                left[follower].discard(item_id)
                if not left[follower]:
                    pending.append(follower)
        return found


def task_of(post: Post, responses: Sequence[Post], state: State, plan: Plan) -> Task:
    """The `Task` that a post describes.

    `responses` are the posts that name it, oldest first. Only a closed or failed task needs them.
    """
    item = state.items.get(post.id)
    terms = item or item_opened_by(post)
    task = Task(
        id=post.id,
        title=post.body.partition("\n")[0].strip(),
        state=state.takings.unmet.get(post.id, DONE),
        owner=None,
        after=terms.needs,
        paths=terms.paths,
        priority=terms.priority,
        text=post.body,
        author=post.author,
        to=terms.to,
    )
    if item is None:
        return _ended(task, course_of(post, responses).closer)
    found = plan.readiness(item)
    task = task._replace(state=found.state, why=found.why or None)
    if found.state == FAILED:
        return _ended(task, next((each for each in reversed(responses) if each.kind in ("failure", "error")), None))
    return task._replace(owner=state.takings.of(post.id).owner) if found.state == TAKEN else task


def _ended(task: Task, ending: Post | None) -> Task:
    """The task with the owner, result, branch and commit of the post that ended it."""
    if ending is None:
        return task
    return task._replace(
        owner=None if ending.kind == "retraction" else ending.author,
        result=ending.body or None,
        branch=ending.fields.get("branch"),
        commit=ending.fields.get("commit"),
    )
