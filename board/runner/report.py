"""How a run has ended: what has landed, what has not and why, what was spent, and how to take the result."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from board.actions.landing.config import git_of
from board.actions.landing.needed_code import why_out_of_reach, work_before
from board.actions.landing.worktrees import logs_folder
from board.actions.tasks.lookup import list_tasks
from board.actions.team.status import status_of, with_needs
from board.document.text import gist, printable
from board.git.history import tip_of
from board.runner import standing
from board.runner.job import RunningJob
from board.runner.scheduler import Spent
from board.runner.workspace import Workspace
from board.state.plan import READY, TAKEN, WAITING
from board.state.takings import CANCELLED, DONE, FAILED
from board.state.task import Task
from board.store.store import View
from board.views.tasks import remark_on
from board.wording import counted, listed

_MOST_LEFT = 20


class Left(NamedTuple):
    """A task that is not done: why not, the branch that has its work so far, and the step that deals with it."""

    task: Task
    why: str
    branch: str | None
    command: str | None


class RunReport(NamedTuple):
    job: str
    branch: str
    done: Sequence[Task] = ()
    left: Sequence[Left] = ()
    # The command that takes the result, and the folder of the agents' logs.
    merge: str | None = None
    logs: str | None = None
    # Why the run has ended while it could have gone on.
    stopped: str = ""
    spent: Spent = Spent()
    seconds: float = 0.0

    @property
    def is_complete(self) -> bool:
        return not self.left and bool(self.done or not self.stopped)

    def to_json(self) -> dict[str, Any]:
        return {
            "job": self.job,
            "branch": self.branch,
            "done": [task.to_json() for task in self.done],
            "left": [each._asdict() | {"task": each.task.to_json()} for each in self.left],
            "stopped": self.stopped or None,
            "spent": self.spent._asdict() | {"seconds": round(self.seconds, 1)},
            "merge": self.merge,
            "logs": self.logs,
        }


def report_on(job: RunningJob, given_up: Mapping[str, str]) -> RunReport:
    context = job.quiet_context
    with context.store.read() as view:
        is_there = job.name in view.state.jobs
    tasks = list_tasks(context, job.name) if is_there else []
    with context.store.read() as view:
        status = with_needs(context, view, status_of(context, view, reader=None, limit=0), limit=0)
        commands = {need.post_id: need.command for need in reversed(status.needs)}
        open_tasks = [task for task in tasks if task.state not in (DONE, CANCELLED)]
        left = [_left(job, view, task, given_up.get(task.id), commands) for task in open_tasks]
    logs = logs_folder(context.place, create=False)
    return RunReport(
        job.name,
        job.config.target,
        done=[task for task in tasks if task.state == DONE],
        # Those that wait only follow from the others.
        left=sorted(left, key=lambda each: each.task.state == WAITING and not each.command),
        merge=next((each.command for each in status.unmerged if each.job == job.name), None),
        logs=context.place.shown(logs) if os.path.isdir(logs) else None,
    )


def _left(job: RunningJob, view: View, task: Task, fault: str | None, commands: Mapping[str, str]) -> Left:
    context, item = job.context, view.state.items[task.id]
    why, about = fault or remark_on(task), [task.id, *task.after] if task.state == WAITING else [task.id]
    if task.state == FAILED:
        why = f"failed: {gist(task.result or '', 400)}"
    elif task.state == TAKEN and not fault and standing.is_ours(context, view, item):
        asked = standing.awaited(standing.as_agent_of(context, item), view)
        why, about = (f"waits for your answer: {asked[0].gist}", [asked[0].id]) if asked else ("begun", [])
    elif task.state == READY and item.to:
        return Left(task, why, None, commands.get(task.id) or f"board task edit {task.name} --to anyone")
    elif task.state == READY and not fault:
        why = why_out_of_reach(context, work_before(view, item)) or "not begun"
    branch = Workspace(context, item.job, item.label).branch
    has_branch = task.state != WAITING and tip_of(git_of(context.place), branch)
    # What waits for an open task of this job has no step of its own.
    own = (each for each in about if each == task.id or each not in view.state.items.tasks)
    return Left(task, why, branch if has_branch else None, next(filter(None, map(commands.get, own)), None))


def report_text(report: RunReport) -> str:
    total = len(report.done) + len(report.left)
    lines = [f"Job {report.job}: {len(report.done)} of {total} done. {report.stopped}".strip()]
    groups = {
        f"Landed on {report.branch}, and checked": [task for task in report.done if task.landed and task.checked],
        f"Landed on {report.branch}, unchecked": [task for task in report.done if task.landed and not task.checked],
        "Done, with nothing landed": [task for task in report.done if not task.landed],
    }
    lines += [
        f"{title}: {listed([task.label or '' for task in tasks], 30)}" for title, tasks in groups.items() if tasks
    ]
    if report.left:
        lines.append("Not done:")
    for each in report.left[:_MOST_LEFT]:
        lines.append(f"  {each.task.name} {gist(each.task.title, 60)} — {gist(each.why, 500)}")
        lines += [f"    Its work so far is on {each.branch}."] if each.branch else []
        lines += [f"    {each.command}"] if each.command else []
    if unshown := len(report.left[_MOST_LEFT:]):
        lines.append(f"  … {unshown} more: board task list --job {report.job}")
    lines.append(
        f"Spent: {spent_text(report.spent, report.seconds)}." + (f" Logs: {report.logs}/" if report.logs else "")
    )
    if report.left:
        lines.append(f"{'To go on,' if report.stopped else 'Once that is seen to,'} run the same command again.")
    if report.merge:
        lines.append(f"To take {'what has landed' if report.left else 'the result'}: {report.merge}")
    return printable("\n".join(lines))


def spent_text(spent: Spent, seconds: float) -> str:
    tokens = [f"{spent.tokens:,} tokens"] if spent.tokens else []
    cost = [f"${spent.cost:,.2f}"] if spent.cost is not None else []
    return ", ".join([clock_text(seconds), counted(spent.turns, "turn"), *tokens, *cost])


def clock_text(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes // 60}h {minutes % 60}m" if minutes >= 60 else f"{minutes}m {rest}s" if minutes else f"{rest}s"
