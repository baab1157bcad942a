"""Ending a task: posting its result, `board task fail` and `drop`. Whether it is done is decided in `landing`."""

from collections.abc import Callable

from board.actions.arguments import optional_body, required_body
from board.actions.claims.uncommitted import say_what_is_uncommitted
from board.actions.context import Context
from board.actions.landing.checkout import checkout_of
from board.actions.posts.addressees import back_to_author, trace_field
from board.actions.tasks.giving_up import free_files, take_away
from board.actions.tasks.lookup import find_task, next_command, open_item, task_now
from board.actions.tasks.offers import mark_offered, my_tasks, plan_for, ready_ids, with_what_is_ready
from board.actions.tasks.order import followers
from board.actions.tasks.take import check_meant_for_caller
from board.document.model import Item, Post
from board.errors import Refused
from board.state.takings import DONE, FAILED
from board.state.task import Task
from board.store.store import View
from board.store.transaction import Transaction
from board.wording import as_option, listed


def finish(context: Context, prefix: str, body: str, where: dict[str, str]) -> Task:
    """Finish a task whose work needs no check and no landing. `where` has the fields that say where that is."""

    def act(tx: Transaction, task: Post, item: Item) -> None:
        check_may_end(context, tx, item)
        append_result(context, tx, item, body, where)

    return _end(context, prefix, DONE, act)


def append_result(context: Context, tx: Transaction, item: Item, body: str, where: dict[str, str]) -> None:
    task = tx.posts.find(item.id)
    is_last = item.kind == "task" and tx.state.outline.jobs[item.job].open == 1
    context.append(
        tx,
        "result",
        author=_owning_name(context, tx, item),
        is_rate_limited=False,
        marker="finished" if task.kind == "task" else "",
        # The lead is woken once, when the whole job is done.
        to=back_to_author(task, context.me) if is_last or task.kind == "request" else (),
        re=task.id,
        body=body,
        fields=where | trace_field(task),
    )


def fail(context: Context, prefix: str, text: str) -> Task:
    body, where = required_body("failure", text), _where(context)

    def give_up(tx: Transaction, task: Post, item: Item) -> None:
        check_may_end(context, tx, item)
        author, to = _owning_name(context, tx, item), back_to_author(task, context.me)
        context.append(tx, "failure", author=author, to=to, re=task.id, body=body, fields=where)

    task = _end(context, prefix, FAILED, give_up)
    with context.store.read() as view:
        stuck = [item.name for item in followers(view.state, [task.id], through_open=True)]
    if stuck:
        context.notify(f"These follow {task.name}, and keep waiting: {listed(stuck)}.")
    return task


def drop(context: Context, prefix: str, text: str) -> Task:
    """Give back the caller's task. A person may give back anyone's."""
    body, where = optional_body("drop", text), _where(context)

    def give_back(tx: Transaction, task: Post, item: Item) -> None:
        if item.id in (mine.id for mine in my_tasks(context, tx, lapsed_too=True)):
            context.append(tx, "drop", author=_owning_name(context, tx, item), re=task.id, body=body, fields=where)
        elif context.is_person and tx.state.takings.of(item.id).has_owner:
            take_away(context, tx, item, f"It is no longer yours, so stop working on it. {body}".strip())
        else:
            raise Refused("not-yours", f"You do not have {item.name}. To withdraw it: board task cancel {item.name}")

    return _end(context, prefix, None, give_back)


def _end(context: Context, prefix: str, outcome: str | None, act: Callable[[Transaction, Post, Item], None]) -> Task:
    """End a task by `act`, free its files, and work out what became ready.

    A command that is repeated after it took effect changes nothing, and succeeds.
    """
    context.require_name()
    given_up: list[str] = []

    def decide(tx: Transaction) -> Task:
        post = find_task(tx, prefix)
        before = task_now(context, tx, post.id)
        if before.state == outcome and context.caller.addressed_as([before.owner or ""]):
            return before
        item, was_ready = open_item(context, tx, post), ready_ids(context, tx)
        was_mine = post.id in (each.id for each in my_tasks(context, tx, lapsed_too=True))
        act(tx, post, item)
        if was_mine:
            live = tx.leases.holds(context.now())
            given_up[:] = [*item.paths, *(hold.path for hold in live if context.caller.is_named(hold.holder))]
            free_files(context, tx, item, context.me)
            # The result says what to do next, so no notice has to.
            mark_offered(context, tx)
        return with_what_is_ready(context, tx, task_now(context, tx, post.id), was_ready)

    task = context.write(decide, exclusive=True)
    say_what_is_uncommitted(context, given_up)
    return task


def check_may_end(context: Context, view: View, item: Item) -> None:
    """Refuse a caller who neither owns the task nor could have taken it."""
    work = view.state.takings.of(item.id)
    if work.has_owner:
        if context.caller.addressed_as([work.owner]):
            return
        advice = f"Take it first: board task take {item.name}{as_option(context.me)}"
        if work.is_live(context.now()):
            advice = f"For another: {next_command(context)}"
        raise Refused("not-yours", f"{item.name} was taken by {work.owner}. {advice}")
    check_meant_for_caller(context, plan_for(context, view), item)


def _owning_name(context: Context, view: View, item: Item) -> str | None:
    """The name under which the caller took the task. It may be a former one, and the file knows only names."""
    return context.caller.addressed_as([view.state.takings.of(item.id).owner])


def _where(context: Context) -> dict[str, str]:
    return checkout_of(context.place).fields
