"""The plan as one caller sees it: what is theirs, and which ready tasks are news to them."""

from collections.abc import Container, Iterable, Sequence
from itertools import islice

from board.actions.context import Context
from board.document.model import Item, Post
from board.document.names import is_person, name_key
from board.document.seal import short_hash
from board.state.claims import Claim
from board.state.plan import Plan
from board.state.task import Task, task_of
from board.store.store import View

# Of the tasks that have become ready, an agent is shown so many.
_MOST_OFFERS = 3
_MOST_LOOKED_AT = 100
# For more tasks than this, reading all outcomes at once is quicker than reading each thread.
_MOST_THREADS = 50
_WITH_OUTCOME = ("result", "resolution", "retraction", "failure", "error", "skip", "redo", "amendment")


def plan_for(context: Context, view: View) -> Plan:
    """The plan as the caller sees it.

    Files are not free if another claims them, edits them here, or queues for them.
    """
    caller, now = context.caller, context.now()
    claims = [claim for claim in context.claims(view) if not caller.owns_claim_of(claim.holder)]
    for hold in view.leases.holds(now):
        if hold.worktree == context.place.worktree and not caller.owns_hold_of(hold.holder):
            claims.append(hold.as_claim())
    for waiter in view.leases.waiters(for_paths=True):
        if not caller.is_named(waiter.name):
            claims.append(Claim("", waiter.name, waiter.paths, "", None, 0.0, 0.0, 0, False, 0))
    return Plan(view.state, now, claims, context.place.folds_case, {each.taking for each in view.submissions.all()})


def my_tasks(context: Context, view: View, *, lapsed_too: bool = False) -> list[Item]:
    """The tasks that the caller has taken under any of their names, oldest first."""
    names = (context.me, *context.caller.former_names)
    owned = {task_id: work for name in names for task_id, work in view.state.takings.owned_by(name).items()}
    ids = {task_id for task_id, work in owned.items() if lapsed_too or work.is_live(context.now())}
    return [view.state.items[each] for each in view.state.items if each in ids] if ids else []


def tasks_of(view: View, plan: Plan, posts: Sequence[Post]) -> list[Task]:
    """The records of these tasks. Their threads are read only where the state does not say all."""
    ended = [
        post
        for post in posts
        if post.item is None or post.item.reworded_by or view.state.takings.of(post.id).has_failed
    ]
    if len(ended) > _MOST_THREADS:
        responses = view.posts.of_kinds(_WITH_OUTCOME)
    else:
        responses = [response for post in ended for response in view.posts.thread(post) if response.re == post.id]
    by_target: dict[str | None, list[Post]] = {}
    for response in responses:
        by_target.setdefault(response.re, []).append(response)
    return [task_of(post, by_target.get(post.id, ()), view.state, plan) for post in posts]


def ready_ids(context: Context, view: View) -> dict[str, None]:
    """The ids of the tasks that are ready for anyone, so the caller's own claims count as obstacles too."""
    plan = plan_for(Context(context.store), view)
    return dict.fromkeys(item.id for item in plan.ready(plan.items))


def with_what_is_ready(context: Context, view: View, task: Task, was_ready: Container[str]) -> Task:
    """A task that has just ended, with the others that have become ready by that."""
    items, is_me = view.state.items, context.caller.addressed_as
    ready = [items[each] for each in ready_ids(context, view) if each not in was_ready and each != task.id]
    plan = plan_for(context, view)
    return task._replace(
        became_ready=[item.id for item in ready],
        names={**task.names, **{item.id: item.name for item in ready}},
        ready_for_others=[
            item.id for item in ready if (item.to and not is_me(item.to)) or plan.is_review_of_own(item, is_me)
        ],
        was_last=not view.state.has_work,
        is_of_run=view.state.is_run(context.me),
    )


def offered_ids(context: Context, view: View) -> list[str]:
    """The best of the tasks that have become ready for the caller since it was last told."""
    state, caller = view.state, context.caller
    if not state.has_work:
        return []
    outline, known = state.outline, set(view.sessions.agent(context.me).offered)
    new = [each for each in outline.unblocked if each not in known or each in state.takings.work]
    names = (context.me, *caller.former_names, *caller.also_read_as)
    own = {each for name in names for each in outline.assigned.get(name_key(name), ())}
    # Every command asks this, so of a large plan only the best are looked at.
    best = dict.fromkeys([*new[:_MOST_LOOKED_AT], *islice(filter(own.__contains__, new), _MOST_LOOKED_AT)])
    ready = _ready_for_caller(context, view, best)
    return [item.id for item in ready if occasion_of(view, item.id) not in known][:_MOST_OFFERS]


def mark_offered(context: Context, view: View) -> None:
    """Note that the caller has been told of all ready tasks. Of all, or a large plan would arrive in pieces."""
    if ready := _ready_for_caller(context, view, view.state.outline.unblocked):
        still_open = {each for each in view.sessions.agent(context.me).offered if each.split()[0] in view.state.items}
        offered = still_open | {occasion_of(view, item.id) for item in ready}
        view.sessions.update_agent(context.me, offered=sorted(offered))


def occasion_of(view: View, post_id: str) -> str:
    """The key under which a post is told only once. It changes when the post is news again.

    So is a handwritten post that its author has changed.
    """
    if post_id not in view.state.items and (post := view.posts.get(post_id)) and not post.sealed:
        return f"{post_id} {short_hash(post.body)}"
    return f"{post_id} {view.state.takings.of(post_id).taking}".strip()


def _ready_for_caller(context: Context, view: View, among: Iterable[str]) -> list[Item]:
    """The ready tasks that are worth offering to the caller.

    There are none for one who is busy with a task. A lead knows its own plan, unless it has asked for work.
    """
    caller = context.caller
    if not view.state.has_work or caller.parent_names or view.state.is_run(context.me) or my_tasks(context, view):
        return []
    plan, has_asked = plan_for(context, view).among(among), view.sessions.agent(context.me).wants_work

    def is_of_interest(item: Item) -> bool:
        return (
            has_asked
            or bool(item.to)
            or not (caller.addressed_as([item.author]) or is_person(context.me, context.settings.humans))
        )

    ready = plan.ready(filter(is_of_interest, plan.open_to(caller.addressed_as)))
    return [item for item in ready if not plan.kept_for_another(item, caller.addressed_as)]
