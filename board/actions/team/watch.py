"""`board watch`: the present and alerts, for one who only looks. No heartbeat or read mark is left."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from string import ascii_lowercase
from typing import Any, NamedTuple

from board.actions.check_in import post_on_behalf_if_needed
from board.actions.context import Context
from board.actions.page import Page
from board.actions.posts.people import reader_of
from board.actions.posts.read import DEFAULT_POSTS
from board.actions.tasks.offers import plan_for, tasks_of
from board.actions.team.status import Status, status_of, with_needs
from board.actions.waiting import ticks
from board.document.model import Item, Post
from board.document.names import name_key
from board.errors import BoardError, Unavailable, retried
from board.state.claims import colliding
from board.state.needs import ANSWERED_FOR_YOU, TASK_FAILED, Need
from board.state.open_now import by_urgency
from board.state.outline import in_plan_order
from board.state.plan import Progress
from board.state.takings import DONE
from board.state.task import Task
from board.store.store import View
from board.store.write import repair_if_needed

_LOOK_EVERY = 0.2
# Heartbeats, queues and leases change while the file does not.
_REFRESH_EVERY = 2.0
# Of each job so many of the latest results are shown, if they are among so many on the board.
_RESULTS_OF_A_JOB = 4
_RESULTS_LOOKED_AT = 40
_MOST_JOBS = 8

# The alerts that ask nothing of the reader.
PLAN_FINISHED = "plan_finished"
RUN_STOPPED = "run_stopped"


class Queued(NamedTuple):
    """An agent who is blocked on `paths` or on `post`, and those who could let them go on."""

    name: str
    paths: list[str]
    post: str | None
    behind: list[str]


class AnsweredForYou(NamedTuple):
    """A question for a person, and the post by which an agent closed it."""

    question: Post
    answer: Post


class JobTasks(NamedTuple):
    """A job, or under "" the loose tasks: those that were finished last, newest first, and others as in its plan."""

    name: str
    progress: Progress
    just_done: list[Task]
    others: list[Task]


class Alert(NamedTuple):
    """A need that is new. For a failed task or a proxy answer, `post` is the failure or the answer."""

    need: Need
    project: str
    reader: str
    post: Post | None

    @property
    def event(self) -> str:
        return self.need.event

    def to_json(self) -> dict[str, Any]:
        return {
            "event": self.event,
            "project": self.project,
            "reader": self.reader,
            "post": self.post.to_json() if self.post else None,
            "agents": self.need.deadlock.names if self.need.deadlock else [],
            "command": self.need.command or None,
        }


class Glance(NamedTuple):
    """The status, which has what needs the `reader`, with the other open posts, the jobs and the latest posts."""

    project: str
    reader: str
    for_others: Page
    jobs: list[JobTasks]
    queues: list[Queued]
    latest: Page
    status: Status
    is_damaged: bool
    has_typed_text: bool
    proxy_answers: list[AnsweredForYou]
    # All that is worth an alert when it is new.
    events: list[Need]

    def to_json(self) -> dict[str, Any]:
        answers = {"answered_for_reader": [each.answer.to_json() for each in self.proxy_answers]}
        return self.status.to_json() | answers | self.latest.to_json()


class Look(NamedTuple):
    """The present or why it cannot be read, and what has come to need the reader since the last look."""

    seen: Glance | Unavailable
    alerts: list[Alert]


class Alerts:
    """The alerts for one who shows no `Glance`. At the first look, all that needs the reader is new."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._before: list[Need] = []

    def new(self) -> list[Alert]:
        context = self._context
        with context.store.read() as view:
            needs = list(with_needs(context, view, status_of(context, view, reader=None, limit=0), limit=0).needs)
        alerts, self._before = _alerts_for(context, needs, self._before), needs
        return alerts


def run_ended(context: Context, job: str, is_complete: bool) -> Alert:
    need = Need(PLAN_FINISHED if is_complete else RUN_STOPPED, "", job, "", "", "", "")
    return Alert(need, _project(context), reader_of(context).name, None)


def glance(context: Context, limit: int | None = None) -> Glance:
    """Look at the board once. With a `limit`, only that many open posts of each group are loaded."""
    if context.syncer:
        context.syncer.fetch_if_due()
    post_on_behalf_if_needed(context)
    return _look(context, limit, latest=None)


def follow(context: Context, limit: int | None = None) -> Iterator[Glance | Unavailable]:
    """Yield the present, or why it cannot be read, several times a second. It is a new object only after a new look."""
    seen: Glance | Unavailable | None = None
    latest: Page | None = None
    for tick in ticks(context.store, every=_LOOK_EVERY, beat_every=_REFRESH_EVERY):
        if tick.has_changed:
            latest = None
        if seen is None or tick.has_changed or tick.has_just_settled or tick.is_beat:
            if context.syncer:
                context.syncer.fetch_in_background()
            if seen is None or (tick.is_beat and tick.is_settled):
                # Offline, since the view must not wait on the network. The next exchange sends what it posts.
                post_on_behalf_if_needed(Context(context.store))
            try:
                seen = _look(context, limit, latest)
                latest = seen.latest
                if (seen.is_damaged or seen.has_typed_text) and tick.is_settled:
                    _repair(context)
            except Unavailable as error:
                # While an editor may still be saving, the last good look stays.
                if seen is None or tick.is_settled:
                    seen = error
        yield seen


def follow_with_alerts(context: Context, limit: int) -> Iterator[Look]:
    """Like `follow`, with an alert for each new need. What needs the reader at the first look is no alert."""
    before: list[Need] | None = None
    for seen in follow(context, limit):
        alerts = []
        if isinstance(seen, Unavailable):
            # All is new on a board that is made later.
            before = [] if before is None and seen.code == "no-board" else before
        elif before is None:
            before = seen.events
        elif seen.events is not before:
            with suppress(Unavailable):
                alerts, before = _alerts_for(context, seen.events, before), seen.events
        yield Look(seen, alerts)


def thread_of(context: Context, post_id: str) -> Page:
    """The post's thread, which is empty once the post has left the board."""
    with suppress(Unavailable), context.store.read() as view:
        if post := view.posts.get(post_id):
            return Page(view.posts.thread(post))
    return Page([])


def whole_jobs(context: Context) -> list[JobTasks]:
    """Every job with all of its tasks."""
    with context.store.read() as view:
        by_job: dict[str, list[Item]] = {}
        for item in view.state.tasks():
            by_job.setdefault(item.job, []).append(item)
        return [
            JobTasks(job, progress, [], _tasks(context, view, _in_order(by_job.get(job, []))))
            for job, progress in plan_for(context, view).progress().items()
        ]


def _repair(context: Context) -> None:
    try:
        repair_if_needed(context.store)
    except BoardError as error:
        context.notify(f"The board was not repaired: {error}")


@retried
def _look(context: Context, limit: int | None, latest: Page | None) -> Glance:
    """Read one `Glance`. `latest` is reused while the file is unchanged, since it takes longest on a large board."""
    reader = reader_of(context)
    with context.store.read() as view:
        # The open posts are loaded below, so the status needs them only where all is asked for.
        status = status_of(context, view, reader=None, limit=None if limit is None else 0)
        status = with_needs(context, view, status, limit)
        needed = {need.post_id for need in status.needs}
        items = by_urgency([item for item in view.state.open_items(context.now()) if item.id not in needed])
        return Glance(
            project=_project(context),
            reader=reader.name,
            for_others=_loaded(view, items, limit),
            jobs=_jobs(context, view, status),
            queues=_queues(context, view, status),
            latest=latest or _latest(view, limit or DEFAULT_POSTS),
            status=status,
            is_damaged=bool(view.snapshot.has_lost_posts or view.snapshot.conflict),
            has_typed_text=view.snapshot.has_typed_text,
            proxy_answers=_proxy_answers(view, status.needs),
            events=[*status.needs, *_finished_jobs(status)],
        )


def _project(context: Context) -> str:
    place = context.place
    return os.path.basename(os.path.dirname(place.agent_folder) if place.is_in_agent_folder else place.board)


def _loaded(view: View, items: Sequence[Item], limit: int | None) -> Page:
    posts = view.posts.of_items(items[:limit])
    return Page(posts, omitted=len(items) - len(posts))


def _jobs(context: Context, view: View, status: Status) -> list[JobTasks]:
    """The jobs, unfinished ones first, with the tasks that their checklists show and those that were just done."""
    state, jobs = view.state, []
    results = view.posts.latest(_RESULTS_LOOKED_AT, kind="result")[0] if status.progress else []
    ended = (state.takings.ended.get(each or "") for each in dict.fromkeys(post.re for post in reversed(results)))
    done = [each.item for each in ended if each and each.outcome == DONE]
    for job in sorted(status.progress, key=state.is_finished)[:_MOST_JOBS]:
        latest = [item.id for item in done if item.job == job][:_RESULTS_OF_A_JOB]
        shown = state.outline.jobs[job].shown if job in state.outline.jobs else ()
        others = [each for each in _in_order(list(filter(None, map(state.item_of, shown)))) if each not in latest]
        others.sort(key=lambda each: each in state.takings.ended and state.takings.ended[each].outcome == DONE)
        jobs.append(JobTasks(job, status.progress[job], _tasks(context, view, latest), _tasks(context, view, others)))
    return jobs


def _in_order(tasks: Sequence[Item]) -> list[str]:
    """The ids of one job's tasks as its plan has them, with the parts of one that was split in its place."""
    ordered = in_plan_order(tasks)
    places = {task.label: place for place, task in enumerate(ordered) if task.label}
    wholes = {task.id: "" if task.place else task.label.rstrip(ascii_lowercase) for task in ordered}
    by_id = {task.id: places.get(wholes[task.id], place) for place, task in enumerate(ordered)}
    return sorted(by_id, key=by_id.__getitem__)


def _tasks(context: Context, view: View, ids: Sequence[str]) -> list[Task]:
    return tasks_of(view, plan_for(context, view).among(ids), view.posts.with_ids(ids))


def _proxy_answers(view: View, needs: Sequence[Need]) -> list[AnsweredForYou]:
    pairs = ([need.post_id, need.occasion] for need in needs if need.event == ANSWERED_FOR_YOU)
    return [AnsweredForYou(*posts) for posts in map(view.posts.with_ids, pairs) if len(posts) == 2]


def _latest(view: View, count: int) -> Page:
    """The latest posts, without renewals: the claims show their effect."""
    posts, total = view.posts.latest(count, not_kind="renewal")
    return Page(posts, omitted=total - len(posts))


def _queues(context: Context, view: View, status: Status) -> list[Queued]:
    queues = []
    for name, paths, post in status.waiting:
        if item := view.state.items.get(post or ""):
            behind = list(item.to)
        else:
            in_the_way = colliding([*status.claims, *status.holds], paths, context.place.folds_case)
            behind = [claim.holder for claim in in_the_way]
        others = [other for other in dict.fromkeys(behind) if name_key(other) != name_key(name)]
        queues.append(Queued(name, paths, post, others))
    return queues


def _finished_jobs(status: Status) -> list[Need]:
    finished = {job: progress.done for job, progress in status.progress.items() if progress.done == sum(progress)}
    return [Need(PLAN_FINISHED, "", job, "", "", "", "", occasion=f"{job} {done}") for job, done in finished.items()]


def _alerts_for(context: Context, needs: list[Need], before: list[Need]) -> list[Alert]:
    """An alert for each of the needs that was not there `before`."""
    known = {(need.event, need.post_id, need.occasion) for need in before}
    new = [need for need in needs if (need.event, need.post_id, need.occasion) not in known]
    if not new:
        return []
    with context.store.read() as view:
        return [Alert(need, _project(context), reader_of(context).name, _post_for(view, need)) for need in new]


def _post_for(view: View, need: Need) -> Post | None:
    post = view.posts.get(need.occasion if need.event == ANSWERED_FOR_YOU else need.post_id)
    if post and need.event == TASK_FAILED:
        return next((each for each in reversed(view.posts.thread(post)) if each.kind == "failure"), post)
    return post
