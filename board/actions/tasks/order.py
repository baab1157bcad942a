"""What follows what: finding a task's dependencies, writing them, and keeping them free of circles."""

from collections.abc import Iterable, Sequence
from graphlib import CycleError, TopologicalSorter

from board.actions.context import Context
from board.actions.posts.history import archived_thread
from board.actions.tasks.lookup import with_job
from board.document.kinds import OPENING
from board.document.model import Item
from board.errors import InvalidInput
from board.state.model import State
from board.state.outcomes import course_of
from board.state.takings import SKIPPED
from board.store.store import View
from board.wording import listed

MAX_DEPENDENCIES = 1000
_NAMES_IN_HEADER = 8


def split_references(given: Sequence[str]) -> list[str]:
    """The ids in the values of `--after`, each of which may list several."""
    return [word for each in given for word in each.replace(",", " ").split() or [each]]


def dependency(context: Context, view: View, given: str, job: str = "") -> str:
    """The whole id of a post that a task is to follow. It must be something that can still succeed, or has."""
    try:
        post = view.posts.find(with_job(view, given, job))
        ended = view.state.takings.ended.get(post.id)
        is_in_vain = ended is not None and not ended.is_met
    except InvalidInput as error:
        if error.code != "unknown-id":
            raise
        post, *responses = archived_thread(context, given)
        closer = course_of(post, responses).closer
        is_in_vain = closer is None or (post.kind in ("task", "request") and closer.kind in ("retraction", "error"))
    if post.kind not in OPENING:
        raise InvalidInput("not-open", f"{post.id} is a {post.kind}. A task follows a task, question or blocker.")
    if is_in_vain:
        name = view.state.name_of(post.id)
        raise InvalidInput("not-open", f"{name} ended without success, so a task after it could never start.")
    return post.id


def past_skipped(state: State, ids: Iterable[str]) -> tuple[str, ...]:
    """The ids, each once, and with each skipped task also those that it follows."""
    found = list(dict.fromkeys(ids))
    seen = set(found)
    for each in found:
        if (ended := state.takings.ended.get(each)) and ended.outcome == SKIPPED:
            found += [need for need in ended.item.needs if need not in seen]
            seen.update(ended.item.needs)
    return tuple(found)


def followers(state: State, ids: Iterable[str], *, through_open: bool) -> list[Item]:
    """The open tasks that follow one of these, directly or by way of ended ones, or also `through_open` ones."""
    following: dict[str, list[str]] = {}
    for task in state.tasks():
        for need in task.needs:
            following.setdefault(need, []).append(task.id)
    pending, reached = list(ids), set()
    while pending:
        for task_id in following.pop(pending.pop(), ()):
            reached.add(task_id)
            if through_open or task_id not in state.items:
                pending.append(task_id)
    return [item for item in state.items.all() if item.id in reached]


def order_fields(state: State, job: str, ids: Sequence[str]) -> dict[str, str]:
    """The fields of a new task that follows these posts. People read the names, and the tool the ids."""
    if len(ids) > MAX_DEPENDENCIES:
        raise InvalidInput("too-large", f"A task follows at most {MAX_DEPENDENCIES} others. Put one in between.")
    if all(state.name_of(each) == each for each in ids):
        return {"after": ",".join(ids)}
    return {"after": named(state, job, ids), "needs": ",".join(ids)}


def named(state: State, job: str, ids: Sequence[str]) -> str:
    """These posts by name, for the header of a post about a task of this job."""
    return listed([state.name_of(each, job) for each in ids], _NAMES_IN_HEADER)


def refuse_circle(state: State, changed: Iterable[str]) -> None:
    """Refuse the write if one of these tasks now waits, through others, for itself."""
    graph: dict[str, Sequence[str]] = {}
    pending = list(changed)
    while pending:
        if (item := state.item_of(pending.pop())) and item.id not in graph:
            graph[item.id] = item.needs
            pending += item.needs
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        names = [state.name_of(each) for each in reversed(error.args[1])]
        undo = f"board task edit {names[-2]} --not-after {names[-1]}"
        circle = f"That would be a circle: {listed(names, 10, between=' after ')}."
        raise InvalidInput("circle", f"{circle} Nothing was changed. Take one step out first, as in: {undo}") from None
