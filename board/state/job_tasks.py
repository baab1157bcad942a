"""Every task of each job in the order of its plan, with the failure that holds it up."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from board.state.model import State
from board.state.outline import in_plan_order
from board.state.plan import WAITING, Progress
from board.state.takings import FAILED
from board.state.task import Task


class Step(NamedTuple):
    """A task in its job's checklist."""

    task: Task
    # The name of a failed task that it waits for only by way of others.
    behind: str
    # Whether a short checklist has it: it has begun, comes next, or is among the first to wait for a failure.
    is_near: bool


class JobTasks(NamedTuple):
    """A job, or with no name the loose tasks. `landed_on` is the branch that has its work."""

    name: str
    progress: Progress
    landed_on: str
    steps: list[Step]


def job_tasks(state: State, tasks: Sequence[Task], progress: Mapping[str, Progress]) -> list[JobTasks]:
    """The jobs: first those with a failure, and then the others that are open."""
    by_id, behind, outline = {task.id: task for task in tasks}, _behind_failures(tasks), state.outline
    near = {task_id for job in outline.jobs.values() for task_id in job.shown}
    near.update(task_id for each in outline.behind.values() for task_id in each.first)
    steps: dict[str, list[Step]] = {}
    for item in in_plan_order([item for item in map(state.item_of, by_id) if item]):
        task, cause = by_id[item.id], behind.get(item.id)
        name = state.name_of(cause, item.job) if cause and cause not in task.after else ""
        steps.setdefault(item.job, []).append(Step(task, name, task.state == FAILED or item.id in near))
    jobs = [
        JobTasks(name, progress.get(name, Progress()), state.jobs[name].landed_on if name in state.jobs else "", found)
        for name, found in steps.items()
    ]
    return sorted(jobs, key=lambda job: (not job.progress.failed, state.is_finished(job.name), not job.name, job.name))


def _behind_failures(tasks: Sequence[Task]) -> dict[str, str]:
    """By the id of each task that waits for a failed one, the id of the nearest such."""
    following: dict[str, list[str]] = {}
    for task in tasks:
        for need in task.after if task.state == WAITING else ():
            following.setdefault(need, []).append(task.id)
    causes: dict[str, str] = {}
    reached = [task.id for task in tasks if task.state == FAILED]
    for task_id in reached:
        for follower in following.get(task_id, ()):
            if follower not in causes:
                causes[follower] = causes.get(task_id, task_id)
                reached.append(follower)
    return causes
