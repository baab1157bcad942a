"""`board task done`, `fail`, `drop` and `cancel`."""

from collections.abc import Callable

from board.actions.arguments import optional_body, required_body
from board.actions.claims.claim import claim_free_paths
from board.actions.claims.own_claims import gather_under_my_name, paths_of
from board.actions.claims.uncommitted import say_what_is_uncommitted
from board.actions.claims.worktrees import checkout_fields
from board.actions.context import Context
from board.actions.posts.addressees import back_to_author, trace_field
from board.actions.tasks.lookup import find_task, task_now
from board.actions.tasks.offers import mark_offered, my_tasks, plan_for
from board.document.model import Item, Post
from board.document.names import addressees, is_name
from board.errors import Refused
from board.state.plan import DONE, Task
from board.state.takings import CANCELLED, FAILED
from board.store.store import View
from board.store.transaction import Transaction
from board.wording import as_option, listed


def done(context: Context, prefix: str, text: str) -> Task:
    body, where = optional_body("finished", text), _where(context)

    def finish(tx: Transaction, task: Post, item: Item) -> None:
        _check_may_end(context, tx, item)
        is_last = not any(other.kind == "task" and other.id != item.id for other in tx.state.items.values())
        context.append(
            tx,
            "result",
            author=_owning_name(context, tx, item),
            is_rate_limited=False,
            marker="finished" if task.kind == "task" else "",
            # The lead is woken once, when the whole plan is done.
            to=back_to_author(task, context.me) if is_last or task.kind == "request" else (),
            re=task.id,
            body=body,
            fields=where | trace_field(task),
        )

    return _end(context, prefix, DONE, finish)


def fail(context: Context, prefix: str, text: str) -> Task:
    body, where = required_body("failure", text), _where(context)

    def give_up(tx: Transaction, task: Post, item: Item) -> None:
        _check_may_end(context, tx, item)
        author, to = _owning_name(context, tx, item), back_to_author(task, context.me)
        context.append(tx, "failure", author=author, to=to, re=task.id, body=body, fields=where)

    return _end(context, prefix, FAILED, give_up)


def drop(context: Context, prefix: str, text: str) -> Task:
    body, where = optional_body("drop", text), _where(context)

    def give_back(tx: Transaction, task: Post, item: Item) -> None:
        if item.id not in (mine.id for mine in my_tasks(context, tx, lapsed_too=True)):
            raise Refused("not-yours", f"You do not have {item.id}. To withdraw it: board task cancel {item.id}")
        context.append(tx, "drop", author=_owning_name(context, tx, item), re=task.id, body=body, fields=where)

    return _end(context, prefix, None, give_back)


def cancel(context: Context, prefix: str, text: str) -> Task:
    """Withdraw a task, which anyone may do. Whoever is working on it is told, and loses its files."""
    body = optional_body("retraction", text)

    def withdraw(tx: Transaction, task: Post, item: Item) -> None:
        work = tx.state.takings.of(item.id)
        owner = work.owner if work.is_live(context.now()) and not context.caller.addressed_as([work.owner]) else ""
        to = addressees([*filter(is_name, [owner]), *back_to_author(task, context.me)])
        context.append(tx, "retraction", to=to, re=task.id, body=body)
        theirs = paths_of(claim for claim in context.claims(tx) if owner and claim.is_held_by(owner))
        if paths := [path for path in item.paths if path in theirs]:
            claim_free_paths(context, tx, paths, why=f"task {item.id} is cancelled", takes=True)
            _release(context, tx, paths)

    return _end(context, prefix, CANCELLED, withdraw)


def _end(context: Context, prefix: str, outcome: str | None, act: Callable[[Transaction, Post, Item], None]) -> Task:
    """End a task by `act`, free its files, and work out what became ready.

    A command that is repeated after it took effect changes nothing, and succeeds.
    """
    context.require_name()
    given_up: list[str] = []

    def decide(tx: Transaction) -> Task:
        post = find_task(tx, prefix)
        before = task_now(context, tx, post.id)
        if before.state == outcome and (outcome == CANCELLED or context.caller.addressed_as([before.owner or ""])):
            return before
        if post.item is None:
            by_whom = f" by {before.owner}" if before.owner else ""
            raise Refused("not-open", f"{post.id} is {before.state}{by_whom}. For another: {_next(context)}")
        was_ready = _ready_ids(context, tx)
        was_mine = post.id in (item.id for item in my_tasks(context, tx, lapsed_too=True))
        act(tx, post, post.item)
        if was_mine:
            live = tx.leases.holds(context.now())
            given_up[:] = [*post.item.paths, *(hold.path for hold in live if context.caller.is_named(hold.holder))]
            _free_files(context, tx, post.item)
        now_ready = [each for each in _ready_ids(context, tx) if each not in was_ready and each != post.id]
        if was_mine:
            # The result says what to do next, so no notice has to.
            mark_offered(context, tx)
        items = tx.state.items
        return task_now(context, tx, post.id)._replace(
            became_ready=now_ready,
            ready_for_others=[
                each for each in now_ready if items[each].to and not context.caller.addressed_as(items[each].to)
            ],
            was_last=not any(item.can_be_taken for item in items.values()),
        )

    task = context.write(decide, exclusive=True)
    say_what_is_uncommitted(context, given_up)
    if outcome in (FAILED, CANCELLED):
        with context.store.read() as view:
            items = list(view.state.items.values())
        if stuck := [item.id for item in items if task.id in item.needs]:
            context.notify(f"These follow {task.id}, and keep waiting: {listed(stuck)}.")
    return task


def _check_may_end(context: Context, view: View, item: Item) -> None:
    """Refuse a caller who neither owns the task nor could have taken it."""
    work, caller = view.state.takings.of(item.id), context.caller
    if work.owner and not work.is_given_up:
        if caller.addressed_as([work.owner]):
            return
        advice = f"Take it first: board task take {item.id}{as_option(context.me)}"
        if work.is_live(context.now()):
            advice = f"For another: {_next(context)}"
        raise Refused("not-yours", f"{item.id} was taken by {work.owner}. {advice}")
    if (item.to and not caller.addressed_as(item.to)) or (item.kind == "request" and caller.is_named(item.author)):
        raise Refused("not-yours", f"{item.id} is for {listed(item.to) or 'another'}. For yours: {_next(context)}")
    if why := plan_for(context, view).obstacles(item).why:
        raise Refused("not-ready", f"{item.id} is not ready: {why}. For another: {_next(context)}")


def _owning_name(context: Context, view: View, item: Item) -> str | None:
    """The name under which the caller took the task. It may be a former one, and the file knows only names."""
    return context.caller.addressed_as([view.state.takings.of(item.id).owner])


def _free_files(context: Context, tx: Transaction, item: Item) -> None:
    """Release the task's paths, except those that another task of the caller's names."""
    others = my_tasks(context, tx)
    still_needed = {path for other in others for path in other.paths}
    _release(context, tx, [path for path in item.paths if path not in still_needed])
    if not others:
        tx.leases.drop_holds(context.me)


def _release(context: Context, tx: Transaction, paths: list[str]) -> None:
    gather_under_my_name(context, tx, paths)
    claims = [claim for claim in tx.state.claims_of(context.me) if not set(paths).isdisjoint(claim.paths)]
    if claims:
        held = tuple(path for path in paths_of(claims) if path in paths)
        context.append(tx, "release", paths=held, re=claims[0].id)


def _ready_ids(context: Context, view: View) -> dict[str, None]:
    """The ids of the tasks that are ready for anyone, so the caller's own claims count as obstacles too."""
    plan = plan_for(Context(context.store), view)
    return dict.fromkeys(item.id for item in plan.ready(plan.items))


def _where(context: Context) -> dict[str, str]:
    return checkout_fields(context.place.worktree) if context.place.git_dir else {}


def _next(context: Context) -> str:
    return f"board task next{as_option(context.me)}"
