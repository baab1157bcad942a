"""`board status`: the present state of the board, all in one record."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from board.actions.context import Context
from board.actions.page import page_size
from board.actions.posts.people import reader_of
from board.actions.posts.read import unread_headers
from board.actions.tasks.offers import plan_for, tasks_of
from board.actions.team.needs import Needed, local_facts, needed
from board.actions.team.presence import Agent, agents_to_list
from board.actions.waiting import FOR_A_TASK, all_waits
from board.document.kinds import ASKING, BLOCKING, KINDS
from board.document.model import Post
from board.document.names import name_key
from board.document.times import read_time
from board.state.claims import Claim
from board.state.needs import Need, Reader, Unmerged
from board.state.open_now import by_urgency
from board.state.plan import READY, SUBMITTED, TAKEN, WAITING, Progress, total
from board.state.takings import FAILED
from board.state.task import Task
from board.state.waits import Deadlock, deadlocks
from board.store.payloads import fault_in
from board.store.store import View

_TASKS_IN_SHORT = 20


class Waiting(NamedTuple):
    """An agent in the queue for `paths`, waiting for `post` to close, or with neither, waiting for a task."""

    name: str
    paths: list[str]
    post: str | None


class Request(NamedTuple):
    """A request, or one response to it. `state` is `open`, `lapsed`, `done`, `invalid`, `failed` or `resolved`."""

    id: str
    to: list[str]
    summary: str
    state: str
    verdict: str | None = None
    overdue: bool = False


class Status(NamedTuple):
    """What is open and who is here. `omitted` counts the questions and blockers that a limit left out."""

    questions: list[Post]
    blockers: list[Post]
    claims: list[Claim]
    agents: list[Agent]
    deadlocks: list[Deadlock]
    waiting: list[Waiting]
    holds: list[Claim]
    requests: list[Request]
    dead_letters: int
    unsent: list[str]
    omitted: int
    time: datetime
    # The open tasks, those that have failed or are taken first, and the counts of each job.
    tasks: Sequence[Task] = ()
    progress: Mapping[str, Progress] = {}
    unmerged: Sequence[Unmerged] = ()
    # Whom it is for, the first of what needs them with its posts, and all of that without.
    reader: Reader = Reader()
    for_reader: Sequence[Needed] = ()
    needs: Sequence[Need] = ()

    def to_json(self) -> dict[str, Any]:
        return {
            "questions": [post.to_json() for post in self.questions],
            "blockers": [post.to_json() for post in self.blockers],
            "claims": [claim.to_json() for claim in self.claims],
            "agents": [agent.to_json() for agent in self.agents],
            "deadlocks": [circle.names for circle in self.deadlocks],
            "waiting": [waiting._asdict() for waiting in self.waiting],
            "holds": [hold.to_json() | {"id": None} for hold in self.holds],
            "requests": [request._asdict() for request in self.requests],
            "dead_letters": self.dead_letters,
            "unsent": self.unsent,
            "tasks": [task.to_json() for task in self.tasks],
            "progress": total(self.progress)._asdict(),
            "unmerged": [each._asdict() for each in self.unmerged],
            "reader": self.reader.name,
            "for_reader": [each.to_json() for each in self.for_reader],
            "jobs": {job: progress._asdict() for job, progress in self.progress.items() if job},
        }


def status(context: Context, limit: int | None) -> Status:
    size = page_size(limit or 0, default=0)
    with context.store.read() as view:
        found = with_needs(context, view, status_of(context, view, context.caller.name, size), size)
        has_lost_posts, unread = view.snapshot.has_lost_posts, unread_headers(context, view)
    if unread:
        context.notify(unread)
    if has_lost_posts:
        context.notify("The file has lost posts or was overwritten; this view includes them. Run: board lint --fix")
    return found


def with_needs(context: Context, view: View, found: Status, limit: int | None) -> Status:
    """The status with what needs its reader. That may ask git, which a briefing has no time for."""
    local = local_facts(context, view, found.agents, found.deadlocks)
    for_reader, needs = needed(context, view, local, limit)
    return found._replace(unmerged=local.unmerged, reader=reader_of(context), for_reader=for_reader, needs=needs)


def status_of(context: Context, view: View, reader: str | None, limit: int | None) -> Status:
    """Gather the status from an open view.

    With a `limit`, only that many questions, blockers and requests are loaded: those most urgent for the reader.
    """
    now = context.now()
    items = view.state.open_items(now)
    if limit is not None:
        items = by_urgency(items, reader)
    questions = view.posts.of_items([item for item in items if item.kind in ASKING][:limit])
    blockers = view.posts.of_items([item for item in items if item.kind in BLOCKING][:limit])
    blocked = [waiter for waiter in view.leases.waiters() if waiter.paths or waiter.post]
    tasks, progress = _tasks(context, view, limit)
    return Status(
        questions=questions,
        blockers=blockers,
        claims=context.claims(view),
        agents=agents_to_list(context, view),
        deadlocks=deadlocks(all_waits(context, view)),
        waiting=[
            Waiting(waiter.name, list(waiter.paths), None if waiter.post == FOR_A_TASK else waiter.post)
            for waiter in blocked
        ],
        holds=[hold.as_claim() for hold in view.leases.holds(now)],
        requests=_requests(context, view, reader, limit),
        dead_letters=view.inbox.count_dead_letters(),
        unsent=view.exchanges.unsent() if context.settings.remote else [],
        omitted=len(items) - len(questions) - len(blockers),
        time=context.store.time(),
        tasks=tasks,
        progress=progress,
    )


def _tasks(context: Context, view: View, limit: int | None) -> tuple[list[Task], dict[str, Progress]]:
    if not (view.state.has_work or view.state.takings.done):
        return [], {}
    plan = plan_for(context, view)
    order = (FAILED, SUBMITTED, TAKEN, READY, WAITING)
    items = [item for item in plan.items if item.kind == "task"]
    items.sort(key=lambda item: (order.index(plan.readiness(item).state), -item.priority))
    posts = view.posts.with_ids([item.id for item in (items if limit is None else items[:_TASKS_IN_SHORT])])
    return tasks_of(view, plan, posts), plan.progress()


def _requests(context: Context, view: View, reader: str | None, limit: int | None) -> list[Request]:
    """The reader's requests, or without one everyone's. A limit keeps the open ones, and then the latest."""
    newest_first = view.copies.request_ids(name_key(reader) if reader else None)
    open_first = sorted(newest_first, key=lambda post_id: post_id not in view.state.items)
    kept = set(open_first[:limit])
    posts = view.posts.with_ids([post_id for post_id in reversed(newest_first) if post_id in kept])
    return [row for post in posts for row in _rows(context, view, post)]


def _rows(context: Context, view: View, request: Post) -> list[Request]:
    """A request's rows: one while it is open, then one for each responder, so that no verdict hides another."""
    summary = request.body.partition("\n")[0]
    if item := request.item:
        is_live = item.is_live(context.now())
        is_overdue = not is_live or _is_past_due(request, context.now())
        return [Request(request.id, list(item.to), summary, "open" if is_live else "lapsed", overdue=is_overdue)]

    latest_by_author = {
        name_key(post.author): post
        for post in view.posts.thread(request)
        if post.re == request.id and post.kind in KINDS["request"].closed_by
    }
    rows = []
    for response in latest_by_author.values():
        row = Request(request.id, [response.author], summary, state="invalid")
        if not fault_in(context.store, response):
            row = row._replace(state=KINDS[response.kind].outcome, verdict=response.fields.get("verdict"))
        rows.append(row)
    return rows or [Request(request.id, list(request.to), summary, "resolved")]


def _is_past_due(request: Post, now: float) -> bool:
    if "due" not in request.fields:
        return False
    due, _ = read_time(request.fields["due"])
    return due is not None and due.timestamp() < now
