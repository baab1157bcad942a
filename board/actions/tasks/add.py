"""`board task add`: one task, and the posts that any new task or job needs."""

from collections.abc import Sequence
from typing import NamedTuple

from board.actions.arguments import claimable, recipients, required_body
from board.actions.context import Context
from board.actions.landing.job_branch import begun_here, make_branch
from board.actions.posts.addressees import warn_about
from board.actions.tasks.lookup import task_now
from board.actions.tasks.order import dependency, order_fields, past_skipped, split_references
from board.document.model import TASK, Post
from board.document.text import code_span, gist
from board.errors import InvalidInput
from board.state.jobs import Job, job_name
from board.state.task import Task
from board.store.store import View
from board.store.transaction import Transaction

_MAX_PRIORITY = 10**6


class Terms(NamedTuple):
    """What a task says. `after` and `reviews` have ids."""

    text: str
    after: Sequence[str] = ()
    paths: Sequence[str] = ()
    to: Sequence[str] = ()
    priority: int = 0
    reviews: str = ""


def add(context: Context, given: Terms, job: str | None) -> Task:
    terms, name = checked(context, given), checked_job(job)
    context.require_name()

    def decide(tx: Transaction) -> Post:
        after = [dependency(context, tx, each, name) for each in split_references(terms.after)]
        reviews = reviewed_task(context, tx, terms.reviews, name) if terms.reviews else ""
        if name:
            append_job(context, tx, Job(name))
        label = Labels(tx, name).next_number() if name else ""
        return append_task(context, tx, terms._replace(after=after, reviews=reviews), name, label)

    post = context.write(decide, create=True)
    warn_about(context, post)
    with context.store.read() as view:
        task = task_now(context, view, post.id)
    make_branch(context, name)
    return task


def checked(context: Context, given: Terms) -> Terms:
    """The terms with their text, paths and names as they are stored."""
    return given._replace(
        text=required_body("task", given.text),
        paths=tuple(claimable(context.place, given.paths)),
        to=recipients(given.to),
        priority=checked_priority(given.priority),
    )


def checked_priority(priority: int) -> int:
    if abs(priority) >= _MAX_PRIORITY:
        raise InvalidInput("bad-usage", "A priority is a whole number of up to six digits. A higher one goes first.")
    return priority


def checked_job(given: str | None) -> str:
    """The name for a `--job`, or "" without one."""
    if given is not None and not job_name(given):
        raise InvalidInput("bad-usage", f'"{gist(given, 60)}" is no name for a job. Use letters or digits.')
    return job_name(given or "")


def reviewed_task(context: Context, view: View, given: str, job: str) -> str:
    """The id of a task to review. It has to be on the board, which alone knows who did it."""
    task = view.state.item_of(dependency(context, view, given, job))
    if task is None or task.kind != "task":
        raise InvalidInput("not-a-task", f"{given} is no task on this board. To only follow it, use --after.")
    return task.id


def append_job(context: Context, tx: Transaction, job: Job) -> None:
    """Append the post that begins a job, or that changes its plan's file or order. None is needed otherwise."""
    known = tx.state.jobs.get(job.name)
    given = {name: value for name, value in (("plan", job.plan), ("order", job.order)) if value}
    if known is None:
        begun = begun_here(context, job)
        given |= {name: value for name in ("commit", "branch", "checkout") if (value := getattr(begun, name))}
    if known is None or any(getattr(known, name) != value for name, value in given.items()):
        body = f"from {code_span(job.plan)}" if job.plan else ""
        context.append(tx, "job", body=body, fields={"job": job.name, **given})


def append_task(context: Context, tx: Transaction, terms: Terms, job: str, label: str, **more: str) -> Post:
    """Append a task. `more` are further fields."""
    after = past_skipped(tx.state, filter(None, (*terms.after, terms.reviews)))
    fields = order_fields(tx.state, job, after) | {"priority": str(terms.priority or ""), "reviews": terms.reviews}
    fields |= {TASK: f"{job}/{label}"} if job else {"label": label}
    fields = {name: value for name, value in (fields | more).items() if value}
    return context.append(tx, "task", body=terms.text, paths=tuple(terms.paths), to=tuple(terms.to), fields=fields)


class Labels:
    """Hands out labels that no other task of a job has. A task keeps its label, so that its name stays true."""

    def __init__(self, view: View | None, job: str) -> None:
        self._used = {task.label.lower() for task in view.state.tasks(job)} if view and job else set()
        self._highest = max((int(label) for label in self._used if label.isdecimal()), default=0)

    def take(self, label: str) -> bool:
        """Take this label, if it is free."""
        is_free = label.lower() not in self._used
        self._used.add(label.lower())
        return is_free

    def next_number(self) -> str:
        while not self.take(str(self._highest + 1)):
            self._highest += 1
        return str(self._highest + 1)

    def like(self, label: str) -> str:
        """The first that is free of `3b`, `3c` and so on."""
        stem = label
        while True:
            for letter in "bcdefghijklmnopqrstuvwxyz":
                if self.take(stem + letter):
                    return stem + letter
            stem += "z"
