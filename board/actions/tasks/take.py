"""`board task next` and `board task take`. The task and its files are picked and taken in one write."""

from contextlib import suppress
from itertools import islice
from typing import NoReturn

from board.actions.arguments import Duration, lifetime
from board.actions.claims.check import obstacles
from board.actions.claims.own_claims import adopt_name, append_taking, paths_of, paths_of_taking
from board.actions.claims.uncommitted import Traces, warn_of_traces, warn_of_work_left_by
from board.actions.context import CautionInResult, Context
from board.actions.landing.checkout import Checkout, checkout_of
from board.actions.landing.config import config_for
from board.actions.landing.needed_code import cautions_for, fetch_landed, out_of_reach, work_before
from board.actions.posts.mailbox import mark_shown
from board.actions.tasks.lookup import background_of, find_job, find_task, next_command, task_now
from board.actions.tasks.offers import my_tasks, plan_for
from board.actions.waiting import FOR_A_TASK, block_until, limited_to, outlast, stop_if_cancelled, waiting_for_a_task
from board.document.model import Item
from board.document.times import read_duration, write_duration
from board.errors import BoardError, Refused, TimedOut, Unavailable, retried
from board.state.plan import READY, SUBMITTED, TAKEN, Plan
from board.state.takings import FAILED
from board.state.task import Task
from board.state.waits import Wait
from board.store.store import View
from board.store.transaction import Transaction
from board.wording import as_option, counted, listed

# The codes of an empty queue: one that may fill, and one that cannot.
_NOT_YET = "none-ready"
_NONE_LEFT = "none-left"
_ONE_TASK = "You were started for one task, and other agents do the rest. End your turn."
_REASONS_SHOWN = 4
_MOST_PASSED_OVER = 50


def next_task(context: Context, wait: Duration | None, ttl: Duration | None = None, job: str | None = None) -> Task:
    """Take the best ready task, or return the caller's unfinished one. `wait` is how long to block for one."""
    context.require_name()
    seconds = None if wait is None else read_duration(wait)
    lease = lifetime(ttl)
    adopt_name(context)
    with limited_to(seconds):
        try:
            task_id = _take_best(context, lease, job)
        except Refused as refusal:
            if refusal.code not in (_NOT_YET, _NONE_LEFT):
                raise
            with context.store.sidecar.update() as records:
                records.sessions.update_agent(context.me, wants_work=True, offered=())
            if seconds is None or refusal.code == _NONE_LEFT:
                raise
            task_id = _wait_for_one(context, seconds, lease, job)
        except Unavailable as error:
            if seconds is None:
                raise
            outlast(context, error)
            task_id = _wait_for_one(context, seconds, lease, job)
    return _as_taken(context, task_id)


def take(context: Context, prefix: str, ttl: Duration | None = None) -> Task:
    """Take the task with this id, even one that has failed or that the caller gave back."""
    context.require_name()
    lease = lifetime(ttl)
    adopt_name(context)
    here = checkout_of(context.place)

    def decide(tx: Transaction) -> str:
        post = find_task(tx, prefix)
        if post.item is None or not post.item.is_live(context.now()):
            task = task_now(context, tx, post.id)
            raise Refused("not-open", f"{task.name} is {'lapsed' if post.item else task.state}. See: board task list")
        if post.id in (item.id for item in my_tasks(context, tx)):
            work = tx.state.takings.of(post.id)
            taking = tx.posts.get(work.taking)
            has_moved = taking is not None and "from" in taking.fields and not here.is_at(taking.fields)
            _lease_again(context, tx, post.item, here, lease or (work.lease if has_moved else None))
            return post.id
        plan, work = plan_for(context, tx), tx.state.takings.of(post.id)
        if tx.state.is_run(context.me) and not work.is_owned_by(context.me):
            raise Refused("not-yours", _ONE_TASK)
        if plan.readiness(post.item).state in (TAKEN, SUBMITTED):
            raise Refused("taken", f"{post.item.name} is taken by {work.owner}. For another: {next_command(context)}")
        check_meant_for_caller(context, plan, post.item)
        append_taking(context, tx, post.item, post.item.paths, here, lease)
        return post.id

    return _as_taken(context, context.write(decide, exclusive=True))


def check_meant_for_caller(context: Context, plan: Plan, item: Item) -> None:
    """Refuse a task without an owner that the caller may not have, or not yet."""
    is_me, other = context.caller.addressed_as, f"For another: {next_command(context)}"
    if item.to and not is_me(item.to):
        raise Refused("not-yours", f"{item.name} is for {listed(item.to)}. {other}")
    if item.kind == "request" and is_me([item.author]):
        raise Refused("not-yours", f"{item.id} is your own request. To close it: board resolve {item.id}")
    if plan.is_review_of_own(item, is_me):
        raise Refused("not-yours", f"{item.name} reviews your own work. {other}")
    if why := plan.obstacles(item).why:
        raise Refused("not-ready", f"{item.name} is not ready: {why}. {other}")


def _take_best(context: Context, lease: float | None, job: str | None) -> str:
    here = checkout_of(context.place)
    fetch_landed(context)

    def decide(tx: Transaction) -> str:
        stop_if_cancelled()
        item = _best(context, tx, job) or _refuse_empty_queue(context, tx, job)
        if tx.state.takings.of(item.id).is_live(context.now()):
            _lease_again(context, tx, item, here, lease)
        else:
            append_taking(context, tx, item, item.paths, here, lease)
        return item.id

    return context.write(decide, exclusive=True)


def _best(context: Context, view: View, given_job: str | None) -> Item | None:
    """The caller's unfinished task, or else the one to take next.

    One whose lease the caller let run out comes first, and one that needs code which cannot be had comes last.
    """
    job, is_me = None if given_job is None else find_job(view, given_job), context.caller.addressed_as
    mine = [item for item in my_tasks(context, view, lapsed_too=True) if job in (None, item.job)]
    if live := [item for item in mine if view.state.takings.of(item.id).is_live(context.now())]:
        return live[0]
    if view.state.is_run(context.me):
        raise Refused(_NONE_LEFT, _ONE_TASK)
    plan = plan_for(context, view).among([*(item.id for item in mine), *view.state.outline.unblocked])
    candidates = plan.open_to(is_me, job)
    ready = (
        item
        for item in (*(each for each in mine if not each.to or is_me(each.to)), *candidates)
        if item.is_live(context.now())
        and plan.readiness(item).state == READY
        and not plan.kept_for_another(item, is_me)
    )
    passed_over = []
    for item in islice(ready, _MOST_PASSED_OVER):
        if not out_of_reach(context, work_before(view, item)):
            return item
        passed_over.append(item)
    return next(iter(passed_over), None)


def _wait_for_one(context: Context, seconds: float, lease: float | None, job: str | None) -> str:
    def attempt(_: object) -> str | None:
        try:
            # A look costs less than an attempt, which takes the lock and may ask the remote.
            with context.store.read() as view:
                if _best(context, view, job) is None:
                    return None if _is_one_taken(context, view, job) else _refuse_empty_queue(context, view, job)
            return _take_best(context, lease, job)
        except Refused as refusal:
            if refusal.code != _NOT_YET:
                raise
            return None

    def needs(view: View) -> Wait | None:
        return waiting_for_a_task(context.me, plan_for(context, view), job and find_job(view, job))

    task_id = block_until(context, attempt, seconds, needs=needs, post=FOR_A_TASK)
    if task_id is None:
        with context.store.read() as view:
            why = (
                "One is ready, and could not be taken."
                if _best(context, view, job)
                else _empty_queue(context, view, job)
            )
        raise TimedOut("timeout", f"Timed out after {write_duration(seconds)}. {why}")
    return task_id


def _is_one_taken(context: Context, view: View, given_job: str | None) -> bool:
    """Whether another has a task that the caller could get. Then one can still come, whatever the rest of the plan."""
    job, work = given_job and find_job(view, given_job), view.state.takings.work
    taken = plan_for(context, view).among([each for each in work if work[each].is_live(context.now())])
    return bool(taken.open_to(context.caller.addressed_as, job))


def _refuse_empty_queue(context: Context, view: View, job: str | None) -> NoReturn:
    raise _empty_queue(context, view, job)


def _empty_queue(context: Context, view: View, given_job: str | None) -> Refused:
    """The refusal that says why no task is ready, and whether one may still come."""
    job, plan = None if given_job is None else find_job(view, given_job), plan_for(context, view)
    candidates = plan.open_to(context.caller.addressed_as, job)
    items, me = [item for item in plan.items if job in (None, item.job)], as_option(context.me)
    if not items:
        done = sum(progress.done for name, progress in plan.progress().items() if job in (None, name))
        none_yet = f"There are no tasks on the board. If a plan is to come, wait for it: board wait{me}"
        left = f"No task {f'of {job} ' if job else ''}is left: {done} done."
        if any(each.landed_on.startswith("board/") for each in view.state.jobs.values()):
            left += " Leave the merging to a person."
        return Refused(_NONE_LEFT, left if done or job else none_yet)
    mine = {item.id for item in candidates}
    # Those that wait come last: they only follow from the others.
    telling = sorted(items, key=lambda item: bool(plan.readiness(item).after))
    reasons = [f"{item.name} {_reason(context, view, plan, item, mine)}" for item in telling[:_REASONS_SHOWN]]
    if len(telling) > _REASONS_SHOWN:
        reasons.append(f"and {counted(len(telling) - _REASONS_SHOWN, 'other')} (board task list)")
    # The caller's work may yet be sent back by its review.
    reviews = [item for item in items if plan.is_review_of_own(item, context.caller.addressed_as)]
    if plan.can_come(candidates) or any(plan.readiness(item).state == TAKEN for item in reviews):
        again = f"board task next --wait{f' --job {job}' if job else ''}{me}"
        return Refused(_NOT_YET, f"No task is ready for you: {'; '.join(reasons)}. To wait for one: {again}")
    return Refused(_NONE_LEFT, f"No task can become ready for you: {'; '.join(reasons)}.")


def _reason(context: Context, view: View, plan: Plan, item: Item, open_to_caller: set[str]) -> str:
    found, is_me = plan.readiness(item), context.caller.addressed_as
    if found.state in (TAKEN, SUBMITTED):
        return f"is {found.state} by {view.state.takings.of(item.id).owner}"
    if found.state == FAILED:
        return f"has failed (to try again: board task take {item.name})"
    if item.id in open_to_caller:
        first = plan.kept_for_another(item, is_me)
        return (
            f"waits: {found.why}"
            if found.why
            else f"was sent back to {first} (to take it: board task take {item.name})"
        )
    if item.to and not is_me(item.to):
        return f"is for {listed(item.to)}"
    if plan.is_review_of_own(item, is_me):
        return "reviews your own work"
    return "is your own request" if item.kind == "request" and is_me([item.author]) else "is one that you gave back"


def _lease_again(context: Context, tx: Transaction, item: Item, here: Checkout, lease: float | None) -> None:
    """Take the caller's own task anew, if they want another lease or its paths were amended."""
    work, held = tx.state.takings.of(item.id), paths_of_taking(tx, item.id)
    taking = tx.posts.get(work.taking)
    # What the caller has released stays free.
    new = [path for path in item.paths if taking and path not in taking.paths and not obstacles(context, tx, [path])]
    new = [path for path in new if path not in _held(context, tx)]
    paths = [path for path in item.paths if path in held or path in new]
    if (lease or set(paths) != set(held)) and plan_for(context, tx).readiness(item).state != SUBMITTED:
        append_taking(context, tx, item, paths, here, lease or work.lease)


def _held(context: Context, view: View) -> set[str]:
    return set(paths_of(claim for claim in context.claims(view) if context.caller.owns_claim_of(claim.holder)))


@retried
def _as_taken(context: Context, task_id: str) -> Task:
    """The task with its background, all of which the caller is about to be shown."""
    fetch_landed(context)
    with context.store.update() as view:
        view.sessions.update_agent(context.me, wants_work=False)
        task = task_now(context, view, task_id)
        held = _held(context, view)
        task = task._replace(
            background=background_of(context, view, task), held=list(filter(held.__contains__, task.paths))
        )
        posts = [*view.posts.with_ids([task_id]), *task.background]
        item = view.state.items.get(task_id)
        before, job = work_before(view, item) if item else [], view.state.jobs.get(task.job or "")
        has_files = task.paths and context.place.git_dir
        traces = Traces(context, view, context.place.worktree, task.paths) if has_files else None
    mark_shown(context, posts)
    task = task._replace(cautions=cautions_for(context, item, job, before) if item else [])
    with suppress(BoardError):
        task = task._replace(check=config_for(context.place, task.job or "").check)
    for caution in task.cautions:
        context.notify(CautionInResult(caution))
    # A merge brings the branches of which the traces would warn.
    warn_of_traces(context, traces, of_branches=not task.cautions)
    # The background has a taking only if its owner went without a word.
    for taking in (post for post in task.background if post.kind == "taking"):
        warn_of_work_left_by(context, taking.author, but_paths=task.paths)
    return task
