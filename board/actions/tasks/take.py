"""`board task next` and `board task take`. The task and its files are picked and taken in one write."""

from board.actions.arguments import Duration, lifetime
from board.actions.claims.claim import claim_free_paths
from board.actions.claims.own_claims import adopt_name, append_taking, paths_of
from board.actions.claims.uncommitted import Traces, warn_of_traces, warn_of_work_left_by
from board.actions.claims.worktrees import checkout_fields
from board.actions.context import Context
from board.actions.posts.mailbox import mark_shown
from board.actions.tasks.lookup import background_of, find_task, task_now
from board.actions.tasks.offers import my_tasks, plan_for
from board.actions.waiting import FOR_A_TASK, block_until, stop_if_cancelled, waiting_for_a_task
from board.document.model import Item
from board.document.times import read_duration, write_duration
from board.errors import Refused, TimedOut, retried
from board.state.plan import READY, TAKEN, Plan, Task
from board.state.takings import FAILED
from board.state.waits import Wait
from board.store.store import View
from board.store.transaction import Transaction
from board.wording import as_option, counted, listed

# The codes of an empty queue: one that may fill, and one that cannot.
_NOT_YET = "none-ready"
_NONE_LEFT = "none-left"
_REASONS_SHOWN = 4


def next_task(context: Context, wait: Duration | None, ttl: Duration | None = None) -> Task:
    """Take the best ready task, or return the caller's unfinished one. `wait` is how long to block for one."""
    context.require_name()
    seconds = None if wait is None else read_duration(wait)
    lease = lifetime(ttl)
    adopt_name(context)
    try:
        task_id = _take_best(context, lease)
    except Refused as refusal:
        if refusal.code not in (_NOT_YET, _NONE_LEFT):
            raise
        with context.store.sidecar.update() as records:
            records.sessions.update_agent(context.me, wants_work=True, offered=())
        if seconds is None or refusal.code == _NONE_LEFT:
            raise
        task_id = _wait_for_one(context, seconds, refusal, lease)
    return _as_taken(context, task_id)


def take(context: Context, prefix: str, ttl: Duration | None = None) -> Task:
    """Take the task with this id, even one that has failed or that the caller gave back."""
    context.require_name()
    lease = lifetime(ttl)
    adopt_name(context)
    where = _branch_field(context)

    def decide(tx: Transaction) -> str:
        post = find_task(tx, prefix)
        if post.item is None or not post.item.is_live(context.now()):
            raise Refused("not-open", f"{post.id} is {_outcome(context, tx, post.id)}. See: board task list")
        if post.id not in (item.id for item in my_tasks(context, tx)):
            _check_takeable(context, tx, post.item)
            _lease(context, tx, post.item, where, lease)
        elif lease:
            _lease_again(context, tx, post.item, where, lease)
        return post.id

    return _as_taken(context, context.write(decide, exclusive=True))


def _take_best(context: Context, lease: float | None) -> str:
    where = _branch_field(context)

    def decide(tx: Transaction) -> str:
        stop_if_cancelled()
        if mine := my_tasks(context, tx):
            if lease:
                _lease_again(context, tx, mine[0], where, lease)
            return mine[0].id
        item = _best(context, tx)
        _lease(context, tx, item, where, lease)
        return item.id

    return context.write(decide, exclusive=True)


def _best(context: Context, view: View) -> Item:
    """The ready task to take next, or raises. One whose lease the caller let run out comes first, if it is free."""
    plan = plan_for(context, view)
    candidates = plan.open_to(context.caller.addressed_as)
    for item in (*my_tasks(context, view, lapsed_too=True), *candidates):
        if item.is_live(context.now()) and plan.readiness(item).state == READY:
            return item
    raise _empty_queue(context, view, plan, candidates)


def _wait_for_one(context: Context, seconds: float, last_refusal: Refused, lease: float | None) -> str:
    def attempt(_: object) -> str | None:
        nonlocal last_refusal
        try:
            # A look costs less than an attempt, which takes the lock and may ask the remote.
            with context.store.read() as view:
                if not my_tasks(context, view):
                    _best(context, view)
            return _take_best(context, lease)
        except Refused as refusal:
            if refusal.code != _NOT_YET:
                raise
            last_refusal = refusal
            return None

    def needs(view: View) -> Wait | None:
        return waiting_for_a_task(context.me, plan_for(context, view))

    task_id = block_until(context, attempt, seconds, needs=needs, post=FOR_A_TASK)
    if task_id is None:
        raise TimedOut("timeout", f"Timed out after {write_duration(seconds)}. {last_refusal}")
    return task_id


def _empty_queue(context: Context, view: View, plan: Plan, candidates: list[Item]) -> Refused:
    """The refusal that says why no task is ready, and whether one may still come."""
    if not plan.items:
        done = view.state.takings.done
        none_yet = (
            f"There are no tasks on the board. If a plan is to come, wait for it: board wait{as_option(context.me)}"
        )
        return Refused(_NONE_LEFT, f"No task is left: {done} done." if done else none_yet)
    coming = plan.can_come(candidates)
    mine = {item.id for item in candidates}
    # Those that wait come last: they only follow from the others.
    telling = sorted(plan.items, key=lambda item: bool(plan.readiness(item).after))
    reasons = [f"{item.id} {_reason(context, view, plan, item, mine)}" for item in telling[:_REASONS_SHOWN]]
    if len(telling) > _REASONS_SHOWN:
        reasons.append(f"and {counted(len(telling) - _REASONS_SHOWN, 'other')} (board task list)")
    if coming:
        again = f"board task next --wait{as_option(context.me)}"
        return Refused(_NOT_YET, f"No task is ready for you: {'; '.join(reasons)}. To wait for one: {again}")
    return Refused(_NONE_LEFT, f"No task can become ready for you: {'; '.join(reasons)}.")


def _reason(context: Context, view: View, plan: Plan, item: Item, open_to_caller: set[str]) -> str:
    found = plan.readiness(item)
    if found.state == TAKEN:
        return f"is taken by {view.state.takings.of(item.id).owner}"
    if found.state == FAILED:
        return f"has failed (board task take {item.id} tries again)"
    if item.id in open_to_caller:
        return f"waits: {found.why}"
    if item.to and not context.caller.addressed_as(item.to):
        return f"is for {listed(item.to)}"
    is_own_request = item.kind == "request" and context.caller.addressed_as([item.author])
    return "is your own request" if is_own_request else "is one that you gave back"


def _check_takeable(context: Context, view: View, item: Item) -> None:
    plan, work = plan_for(context, view), view.state.takings.of(item.id)
    other = f"For one that is free: board task next{as_option(context.me)}"
    if work.is_live(context.now()):
        raise Refused("taken", f"{item.id} is taken by {work.owner}. {other}")
    if item.to and not context.caller.addressed_as(item.to):
        raise Refused("not-yours", f"{item.id} is for {listed(item.to)}. {other}")
    if item.kind == "request" and context.caller.addressed_as([item.author]):
        raise Refused("not-yours", f"{item.id} is your own request. To close it: board resolve {item.id}")
    if why := plan.obstacles(item).why:
        raise Refused("not-ready", f"{item.id} is not ready: {why}. {other}")


def _lease(context: Context, tx: Transaction, item: Item, where: dict[str, str], lease: float | None) -> None:
    """Take the task and claim its paths, both for the same time."""
    append_taking(context, tx, item, where, lease)
    if item.paths and (lease or not _held(context, tx).issuperset(item.paths)):
        claim_free_paths(context, tx, item.paths, why=f"for task {item.id}", ttl=lease)


def _lease_again(context: Context, tx: Transaction, item: Item, where: dict[str, str], lease: float) -> None:
    """Give another lease to a task that the caller has, and to those of its paths that they still hold."""
    append_taking(context, tx, item, where, lease)
    held = _held(context, tx)
    if paths := [path for path in item.paths if path in held]:
        claim_free_paths(context, tx, paths, why=f"for task {item.id}", ttl=lease)


def _held(context: Context, view: View) -> set[str]:
    return set(paths_of(claim for claim in context.claims(view) if claim.is_held_by(context.me)))


def _outcome(context: Context, view: View, task_id: str) -> str:
    return "lapsed" if task_id in view.state.items else task_now(context, view, task_id).state


def _branch_field(context: Context) -> dict[str, str]:
    """The field that records the caller's branch, for whoever finds the task abandoned."""
    found = checkout_fields(context.place.worktree) if context.place.git_dir else {}
    return {"branch": found["branch"]} if "branch" in found else {}


@retried
def _as_taken(context: Context, task_id: str) -> Task:
    """The task with its background, all of which the caller is about to be shown."""
    with context.store.update() as view:
        view.sessions.update_agent(context.me, wants_work=False)
        task = task_now(context, view, task_id)
        task = task._replace(background=background_of(context, view, task))
        posts = [*view.posts.with_ids([task_id]), *task.background]
        has_files = task.paths and context.place.git_dir
        traces = Traces(context, view, context.place.worktree, task.paths) if has_files else None
    mark_shown(context, posts)
    warn_of_traces(context, traces)
    # The background has a taking only if its owner went without a word.
    for taking in (post for post in task.background if post.kind == "taking"):
        warn_of_work_left_by(context, taking.author, but_paths=task.paths)
    return task
