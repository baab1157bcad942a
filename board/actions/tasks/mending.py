"""What someone who oversees the work can do about one task, and the evidence to go by."""

import os
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from board.actions.context import Context
from board.actions.landing.worktrees import log_of
from board.actions.tasks.change import Edit, edit, redo
from board.actions.tasks.offers import plan_for, tasks_of
from board.document.secrets import masked
from board.errors import Unavailable
from board.state.takings import CANCELLED, FAILED
from board.state.task import Task
from board.wording import listed

REDO = "redo"
GIVE_BACK = "give back"
REASSIGN = "reassign"
SPLIT = "split"
SKIP = "skip"
PRIORITY = "priority"
ACCEPT = "accept"
CHECK = "check"
_MOST_OUTPUT = 256 * 1024


class Mendable(NamedTuple):
    """A task, and the ways to deal with it that apply to it as it now is."""

    task: Task
    ways: list[str]


def mendable(context: Context, post_id: str) -> Mendable | None:
    """The task that this post is or responds to, if there is one."""
    with suppress(Unavailable), context.store.read() as view:
        post = view.posts.get(post_id)
        thread = view.posts.thread(post) if post else []
        if not thread or thread[0].kind != "task":
            return None
        (task,) = tasks_of(view, plan_for(context, view).among([thread[0].id]), thread[:1])
        is_open, work = task.id in view.state.items, view.state.takings.of(task.id)
        ended = view.state.takings.ended.get(task.id)
        applies = {
            REDO: not is_open or work.has_failed,
            GIVE_BACK: work.has_owner,
            REASSIGN: is_open,
            SPLIT: is_open,
            SKIP: is_open or (ended is not None and ended.outcome == CANCELLED),
            PRIORITY: is_open,
            ACCEPT: is_open and (work.has_owner or work.has_failed),
            CHECK: any(each.kind == "rejection" for each in thread) or os.path.exists(log_of(context, task.id)),
        }
        return Mendable(task, [way for way, it_does in applies.items() if it_does])
    return None


def reassign(context: Context, task_id: str, to: Sequence[str]) -> Task:
    """Make the task one for these agents, or for anyone. One that has failed is opened again, or none would get it."""
    task = edit(context, task_id, Edit("", (), (), None, to, None))
    if task.state == FAILED:
        return redo(context, task_id, f"It is now for {listed(task.to) or 'anyone'}.")
    return task


def check_output(context: Context, task_id: str) -> str:
    """The output of the task's last check, from this machine's log, or else as far as its last rejection has it."""
    log = log_of(context, task_id)
    with suppress(OSError), open(log, "rb") as file:
        start = file.seek(max(0, os.path.getsize(log) - _MOST_OUTPUT))
        if output := masked(file.read(_MOST_OUTPUT).decode(errors="replace")).rstrip():
            return f"… Its start is in {context.place.shown(log)}\n{output}" if start else output
    with context.store.read() as view:
        rejections = [post.body for post in view.posts.thread(view.posts.find(task_id)) if post.kind == "rejection"]
    return rejections[-1] if rejections else "The check has printed nothing yet."
