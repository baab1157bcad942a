"""`board task add`."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from board.actions.arguments import claimable, recipients, required_body
from board.actions.context import Context
from board.actions.posts.addressees import warn_about
from board.actions.posts.history import archived_thread
from board.actions.tasks.offers import plan_for, tasks_of
from board.document.kinds import OPENING
from board.document.model import Post
from board.document.plans import MAX_PRIORITY, Planned, read_plan
from board.errors import InvalidInput
from board.state.outcomes import course_of
from board.state.plan import Task
from board.store.store import View
from board.store.transaction import Transaction
from board.wording import listed

_MAX_DEPENDENCIES = 1000


class NewTask(NamedTuple):
    """The arguments of the command."""

    text: str
    after: list[str]
    paths: list[str]
    to: list[str]
    priority: int


def add(context: Context, new: NewTask) -> Task:
    draft = _checked(context, new)
    context.require_name()
    return _written(context, lambda tx: [_append(context, tx, draft, [])])[0]


def add_plan(context: Context, text: str) -> list[Task]:
    """Add all of a plan's tasks, or none. Those that are ticked off already are left out."""
    context.require_name()
    planned = read_plan(text.removeprefix("\ufeff"), exists=lambda path: _is_in_project(context, path))
    drafts = []
    for each in planned:
        with _naming_line(each):
            drafts.append(_checked(context, NewTask(each.text, each.after_ids, each.paths, each.to, each.priority)))

    def append_all(tx: Transaction) -> list[Post]:
        posted: dict[int, Post] = {}
        for place, (each, draft) in enumerate(zip(planned, drafts, strict=True)):
            if not each.is_done:
                earlier = [posted[other].id for other in each.after if other in posted]
                with _naming_line(each):
                    posted[place] = _append(context, tx, draft, earlier)
        return list(posted.values())

    tasks = _written(context, append_all)
    if ticked := [str(each.line) for each in planned if each.is_done]:
        context.notify(f"Left out, since they are ticked off: the tasks on lines {listed(ticked)}.")
    return tasks


def _written(context: Context, append: Callable[[Transaction], list[Post]]) -> list[Task]:
    """Write the posts that `append` adds, warn of addressees who are away, and return the posts as tasks."""
    posts = context.write(append, create=True)
    for post in {post.to: post for post in posts}.values():
        warn_about(context, post)
    ids = [post.id for post in posts]
    with context.store.read() as view:
        return tasks_of(view, plan_for(context, view), view.posts.with_ids(ids))


def _is_in_project(context: Context, path: str) -> bool:
    return path.strip(".") != "" and os.path.lexists(os.path.join(context.place.cwd, path.replace("\0", " ")))


@contextmanager
def _naming_line(planned: Planned) -> Iterator[None]:
    """Put the plan's line number into any `InvalidInput`."""
    try:
        yield
    except InvalidInput as error:
        raise InvalidInput(error.code, f"Line {planned.line} of the plan: {error} Nothing was added.") from None


def _checked(context: Context, new: NewTask) -> NewTask:
    if abs(new.priority) >= MAX_PRIORITY:
        raise InvalidInput("bad-usage", "A priority is a whole number of up to six digits. A higher one goes first.")
    return NewTask(
        text=required_body("task", new.text),
        after=[prefix for given in new.after for prefix in given.replace(",", " ").split() or [given]],
        paths=claimable(context.place, new.paths),
        to=list(recipients(new.to)),
        priority=new.priority,
    )


def _append(context: Context, tx: Transaction, draft: NewTask, earlier: Sequence[str]) -> Post:
    after = list(dict.fromkeys([*earlier, *(_dependency(context, tx, prefix) for prefix in draft.after)]))
    if len(after) > _MAX_DEPENDENCIES:
        raise InvalidInput("too-large", f"A task follows at most {_MAX_DEPENDENCIES} others. Put one in between.")
    fields = {"after": ",".join(after), "priority": str(draft.priority or "")}
    fields = {name: value for name, value in fields.items() if value}
    return context.append(tx, "task", body=draft.text, paths=tuple(draft.paths), to=tuple(draft.to), fields=fields)


def _dependency(context: Context, view: View, prefix: str) -> str:
    """The whole id of a post that a task is to follow. It must be something that can still succeed, or has."""
    try:
        post = view.posts.find(prefix)
        is_in_vain = post.id in view.state.takings.unmet
    except InvalidInput as error:
        if error.code != "unknown-id":
            raise
        post, *responses = archived_thread(context, prefix)
        closer = course_of(post, responses).closer
        is_in_vain = closer is None or (post.kind in ("task", "request") and closer.kind in ("retraction", "error"))
    if post.kind not in OPENING:
        raise InvalidInput("not-open", f"{post.id} is a {post.kind}. A task follows a task, question or blocker.")
    if is_in_vain:
        raise InvalidInput("not-open", f"{post.id} ended without success, so a task after it could never start.")
    return post.id
