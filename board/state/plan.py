"""The tasks on a board: which are ready, and why the others are not."""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from board.document.model import Item
from board.document.names import name_key
from board.document.seal import is_id
from board.state.claims import Claim, colliding
from board.state.model import State
from board.state.path_index import PathIndex
from board.state.takings import DONE, FAILED
from board.wording import listed

WAITING = "waiting"
READY = "ready"
TAKEN = "taken"
SUBMITTED = "submitted"


# Says whether one of some names, or of their keys, is the reader's.
IsMe = Callable[[Sequence[str]], object]


class Readiness(NamedTuple):
    """Whether an open task is ready, waiting, taken, submitted or failed."""

    state: str
    # For a task that waits, what for.
    why: str = ""
    # The open posts that it waits for, and the claims that are in its way.
    after: Sequence[Item] = ()
    held: Sequence[Claim] = ()


class Progress(NamedTuple):
    """How many tasks are in each state. Cancelled ones do not count."""

    done: int = 0
    submitted: int = 0
    taken: int = 0
    ready: int = 0
    waiting: int = 0
    failed: int = 0

    def describe(self) -> str:
        others = [f"{count} {state}" for state, count in self._asdict().items() if count and state != DONE]
        return ", ".join([f"{self.done} of {sum(self)} done", *others])


def total(progress: Mapping[str, Progress]) -> Progress:
    """The progress of several jobs together."""
    return Progress(*map(sum, zip(*progress.values(), strict=True)))


def describe_each(progress: Mapping[str, Progress]) -> list[str]:
    """The progress of each job in words, with its name."""
    loose = "Other tasks" if len(progress) > 1 else "Tasks"
    return [f"{f'Job {job}' if job else loose}: {each.describe()}" for job, each in progress.items()]


class Plan:
    """The open work at one moment. `claims` are those that can be in a task's way, which the reader's own are not.

    `handed_in` has the takings whose work was submitted on this machine, which the board may not say yet.
    """

    def __init__(
        self, state: State, now: float, claims: Sequence[Claim], fold_case: bool = False, handed_in: Container[str] = ()
    ) -> None:
        self._handed_in = handed_in
        self._state = state
        self._now = now
        self._claims = claims
        self._fold_case = fold_case
        self._among: Iterable[str] | None = None

    @cached_property
    def items(self) -> list[Item]:
        """The requests that are for nobody and then the tasks, each oldest first."""
        known = self._state.items
        items = known.all() if self._among is None else [known[each] for each in self._among if each in known]
        return [item for item in items if item.can_be_taken and item.is_live(self._now)]

    def among(self, ids: Iterable[str]) -> "Plan":
        """The same plan, for questions about only these items. The others then cost nothing."""
        plan = Plan(self._state, self._now, self._claims, self._fold_case, self._handed_in)
        plan._among = ids
        return plan

    def readiness(self, item: Item) -> Readiness:
        work = self._state.takings.of(item.id)
        if work.has_owner and work.taking in self._handed_in:
            return Readiness(SUBMITTED)
        if work.is_live(self._now):
            return Readiness(SUBMITTED if work.submission else TAKEN)
        return Readiness(FAILED) if self._has_failed(item.id) else self.obstacles(item)

    def obstacles(self, item: Item) -> Readiness:
        """Whether the task is `READY` or `WAITING`, and what for, regardless of who has it."""
        items = self._state.items
        if unmet := [described for need in item.needs if (described := self._unmet(need, item.job))]:
            return Readiness(
                WAITING, f"after {listed(unmet, 3)}", [items[need] for need in item.needs if need in items]
            )
        if not self._held_paths.isdisjoint(item.paths):
            held = colliding(self._claims, item.paths, self._fold_case)
            return Readiness(WAITING, f"{held[0].holder} holds {listed(held[0].paths, 2)}", held=held)
        return Readiness(READY)

    def open_to(self, is_me: IsMe, job: str | None = None) -> list[Item]:
        """What `next` may ever give the reader, best first.

        That is what was sent back to the reader, and then by priority, by whether it names the reader, and by age.
        """
        takings = self._state.takings

        def is_open(item: Item) -> bool:
            if is_me(takings.of(item.id).given_back_by) or (job is not None and item.job != job):
                return False
            if item.kind == "request":
                return not is_me([item.author])
            return (not item.to or bool(is_me(item.to))) and not self.is_review_of_own(item, is_me)

        sent_back = {task_id for task_id, work in takings.work.items() if work.kept_for and is_me([work.kept_for])}
        return sorted(
            filter(is_open, self.items), key=lambda item: (item.id not in sent_back, -item.priority, not item.to)
        )

    def is_review_of_own(self, item: Item, is_me: IsMe) -> bool:
        """Whether the task reviews one that the reader did."""
        if not item.reviews:
            return False
        takings = self._state.takings
        return bool(is_me((takings.ended.get(item.reviews) or takings.of(item.reviews)).done_by))

    def kept_for_another(self, item: Item, is_me: IsMe) -> str:
        """Who is still first in line for a task that was sent back, unless that is the reader."""
        work = self._state.takings.of(item.id)
        if self._now >= work.kept_until or is_me([work.kept_for]) or (item.to and not item.is_for(work.kept_for)):
            return ""
        member = self._state.members.get(name_key(work.kept_for))
        return "" if member and member.left else work.kept_for

    def ready(self, items: Iterable[Item]) -> list[Item]:
        return [item for item in items if self.readiness(item).state == READY]

    def can_come(self, items: Iterable[Item]) -> list[Item]:
        """The items that may yet become ready. A taken one may, since its owner can give it back or die."""
        return [item for item in items if item.id in self._can_succeed]

    def progress(self) -> dict[str, Progress]:
        """The progress of each job by its name, and under `""` that of the loose tasks."""
        counts = Counter((item.job, self.readiness(item).state) for item in self.items if item.kind == "task")
        counts.update({(job, DONE): count for job, count in self._state.takings.done.items()})
        jobs = dict.fromkeys([*self._state.jobs, *(job for job, state in counts if state != DONE or not job)])
        found = {job: Progress(*(counts[job, state] for state in Progress._fields)) for job in jobs}
        return {job: progress for job, progress in found.items() if any(progress)}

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
            if found.state == SUBMITTED:
                return None
            pending += found.after
            if found.state == TAKEN:
                acting: Sequence[str] = [self._state.takings.of(item.id).owner]
            elif found.state == WAITING:
                acting = [claim.holder for claim in found.held]
            elif not (acting := item.to):
                return None
            names.update({name_key(name): name for name in acting})
        return list(names.values())

    def _unmet(self, need: str, within: str = "") -> str:
        """Describe a dependency that is not met, or return "" if it is.

        Only success or a skip satisfies a dependency. One that is not here was closed, now or before an archive.
        """
        state = self._state
        if item := state.items.get(need):
            name = state.name_of(need, within)
            if not item.is_live(self._now):
                return f"{name} (lapsed)"
            return f"{name} ({FAILED})" if self._has_failed(need) else name
        if ended := state.takings.ended.get(need):
            return "" if ended.is_met else f"{state.name_of(need, within)} ({ended.outcome})"
        return "" if is_id(need) else f"{need} (no id)"

    def _has_failed(self, task_id: str) -> bool:
        work = self._state.takings.work.get(task_id)
        return work is not None and (work.has_failed or work.is_lost_too_often(self._now))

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
            if self._has_failed(item_id):
                continue
            found.add(item_id)
            for follower in followers.get(item_id, ()):
                left[follower].discard(item_id)
                if not left[follower]:
                    pending.append(follower)
        return found
