"""The outline of the open tasks: what the summary and the offers need of them, worked out once for each change."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from board.document.model import Item
from board.document.names import name_key
from board.document.seal import is_id
from board.state.takings import DONE, Takings

if TYPE_CHECKING:
    from board.state.rows import Items

# A job of up to so many tasks is shown whole. Of a larger one, so many that have not begun.
WHOLE_JOB = 20
_NEXT_UP = 8
_NAMED_BEHIND = 3


class JobOutline(NamedTuple):
    """How many of a job's tasks are open, and the ids of those to show, in the order of its plan."""

    open: int
    shown: Sequence[str]


class Behind(NamedTuple):
    """How many tasks wait for one post, directly or not, and the ids of the first few."""

    tasks: int
    first: Sequence[str]


class Outline(NamedTuple):
    """It follows from the posts alone, and not from the clock."""

    # By name, with "" for the loose tasks.
    jobs: Mapping[str, JobOutline]
    # The ids of what can be taken and follows nothing open, best first, and by the key of a name those of its tasks.
    unblocked: Sequence[str]
    assigned: Mapping[str, Sequence[str]]
    # By the id of each task that has failed or was cancelled, and of each other open post, what waits for it.
    behind: Mapping[str, Behind]


def outline_of(items: Items, takings: Takings, jobs: Sequence[str]) -> Outline:
    tasks = items.tasks.all()
    following: dict[str, list[str]] = {}
    by_job: dict[str, list[Item]] = {job: [] for job in jobs}
    assigned: dict[str, list[str]] = {}
    for task in tasks:
        by_job.setdefault(task.job, []).append(task)
        for need in task.needs:
            following.setdefault(need, []).append(task.id)
        for name in (*task.to, *(["human"] if task.needs_human and task.to else [])):
            assigned.setdefault(name_key(name), []).append(task.id)

    def is_met(need: str) -> bool:
        return need not in items and (takings.ended[need].is_met if need in takings.ended else is_id(need))

    takeable = [item for item in (*items.others.values(), *tasks) if item.can_be_taken]
    unblocked = [item for item in takeable if all(map(is_met, item.needs))]
    unblocked.sort(key=lambda item: (-item.priority, not item.to))
    causes = [need for need in following if takings.of(need).has_failed or not (need in items.tasks or is_met(need))]
    if takings.done.get(""):
        by_job.setdefault("", [])
    return Outline(
        jobs={job: JobOutline(len(found), _shown(job, found, takings)) for job, found in by_job.items()},
        unblocked=[item.id for item in unblocked],
        assigned={name: list(dict.fromkeys(ids)) for name, ids in assigned.items()},
        behind={cause: _behind(cause, following) for cause in sorted(causes)},
    )


def in_plan_order(tasks: Sequence[Item]) -> list[Item]:
    """A job's tasks as its plan has them, and then the others, oldest first."""
    return sorted(tasks, key=lambda task: (task.place or math.inf, task.depth, task.id))


def ended_tasks(job: str, takings: Takings) -> list[Item]:
    """The job's tasks that are no longer open."""
    return [each.item for each in takings.ended.maybe_with(job) if each.item.kind == "task" and each.item.job == job]


def _shown(job: str, open_tasks: list[Item], takings: Takings) -> list[str]:
    if len(open_tasks) + takings.done.get(job, 0) <= WHOLE_JOB:
        ended = ended_tasks(job, takings)
        if len(open_tasks) + len(ended) > WHOLE_JOB:
            ended = [task for task in ended if takings.ended[task.id].outcome == DONE]
        return [task.id for task in in_plan_order([*ended, *open_tasks])]
    ordered = in_plan_order(open_tasks)
    works = [(task.id, takings.of(task.id)) for task in ordered]
    begun = sorted(
        (each for each in works if each[1].has_failed or each[1].has_owner), key=lambda each: not each[1].has_failed
    )
    chosen = {task_id for task_id, _ in begun[: WHOLE_JOB - _NEXT_UP]}
    chosen.update([task_id for task_id, work in works if not (work.has_failed or work.has_owner)][:_NEXT_UP])
    return [task.id for task in ordered if task.id in chosen]


def _behind(cause: str, following: Mapping[str, Sequence[str]]) -> Behind:
    found = list(following[cause])
    seen = set(found)
    for task_id in found:
        found += [each for each in following.get(task_id, ()) if each not in seen]
        seen.update(following.get(task_id, ()))
    return Behind(len(found), found[:_NAMED_BEHIND])
