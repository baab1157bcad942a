"""`board task edit`, `cancel` and `redo`: changing the plan, always by new posts."""

from collections.abc import Sequence
from typing import NamedTuple

from board.actions.arguments import claimable, optional_body, recipients, required_body
from board.actions.context import Context
from board.actions.posts.addressees import back_to_author
from board.actions.tasks.add import Terms, checked_priority
from board.actions.tasks.giving_up import free_files, kept_field, take_away
from board.actions.tasks.lookup import find_task, open_item, task_now, with_job
from board.actions.tasks.offers import plan_for, ready_ids, tasks_of, with_what_is_ready
from board.actions.tasks.order import dependency, followers, named, past_skipped, refuse_circle, split_references
from board.document.model import PLANNED, Item, Post
from board.document.names import addressees, is_name, is_person, name_key
from board.errors import InvalidInput, Refused, retried
from board.state.items import ANYONE
from board.state.takings import CANCELLED, DONE, SKIPPED
from board.state.task import Task
from board.store.store import View
from board.store.transaction import Transaction
from board.wording import as_option, listed, quoted


class Edit(NamedTuple):
    """The arguments of `task edit`. What is None stays as it is."""

    text: str
    after: Sequence[str]
    not_after: Sequence[str]
    paths: Sequence[str] | None
    to: Sequence[str] | None
    priority: int | None


def edit(context: Context, prefix: str, given: Edit) -> Task:
    text = optional_body("task", given.text)
    if not (text or given.after or given.not_after) and (given.paths, given.to, given.priority) == (None,) * 3:
        options = "--after, --not-after, --path, --to or --priority"
        raise InvalidInput("bad-usage", f"Say what to change: give the new text, or {options}.")
    paths = None if given.paths is None else claimable(context.place, filter(None, given.paths))
    to = None if given.to is None else recipients([name for name in given.to if name.lower() not in ("", "anyone")])
    priority = None if given.priority is None else checked_priority(given.priority)
    context.require_name()

    def decide(tx: Transaction) -> Task:
        item = changeable(context, tx, prefix)
        old = terms_of(item, task_now(context, tx, item.id).text)
        added = past_skipped(
            tx.state, (dependency(context, tx, each, item.job) for each in split_references(given.after))
        )
        dropped = [_followed(tx, item, each) for each in split_references(given.not_after)]
        new = Terms(
            text=text or old.text,
            after=[need for need in (*old.after, *added) if need not in dropped],
            paths=old.paths if paths is None else paths,
            to=old.to if to is None else to,
            priority=old.priority if priority is None else priority,
            reviews=old.reviews,
        )
        if to:
            _reassign(context, tx, item, to)
        if not amend(context, tx, item, old, new):
            context.notify(f"{item.name} is like that already.")
        refuse_circle(tx.state, [item.id] if added else [])
        return task_now(context, tx, item.id)

    return context.write(decide, exclusive=True)


def terms_of(item: Item, text: str) -> Terms:
    return Terms(text, item.needs, item.paths, item.to, item.priority, item.reviews)


def differs(old: Terms, new: Terms) -> bool:
    return _comparable(old) != _comparable(new)


def amend(context: Context, tx: Transaction, item: Item, old: Terms, new: Terms, is_planned: bool = False) -> bool:
    """Append an amendment with what differs between the two, if anything does. Whoever has the task is told."""
    if not differs(old, new):
        return False
    fields = {PLANNED: ""} if is_planned else {}
    if added := [need for need in dict.fromkeys(new.after) if need not in old.after]:
        fields |= {"needs": ",".join(added), "after": named(tx.state, item.job, added)}
    if dropped := [need for need in old.after if need not in new.after]:
        fields |= {"not_needs": ",".join(dropped), "not-after": named(tx.state, item.job, dropped)}
    if tuple(new.to) != tuple(old.to):
        fields["assigned"] = ", ".join(new.to) or ANYONE
        if any(is_person(name, context.settings.humans) for name in new.to):
            fields["assigned_to_person"] = ""
    if new.priority != old.priority:
        fields["priority"] = str(new.priority)
    if new.reviews != old.reviews:
        fields["reviews"] = new.reviews
    if old.paths and not new.paths:
        fields["no_paths"] = ""
    work = tx.state.takings.of(item.id)
    context.append(
        tx,
        "amendment",
        re=item.id,
        to=_others(context, [work.owner] if work.has_owner else []),
        body="" if new.text == old.text else new.text,
        paths=() if set(new.paths) == set(old.paths) else tuple(new.paths),
        fields=fields,
    )
    return True


def cancel(context: Context, prefixes: Sequence[str], text: str, skip: bool) -> list[Task]:
    """Withdraw all of these tasks or none, which anyone may do. With `skip`, what follows them goes on.

    Whoever is working on one is told, and loses its files.
    """
    body = optional_body("retraction", text)
    if not prefixes:
        raise InvalidInput("bad-usage", "Name the tasks to cancel.")
    context.require_name()

    def decide(tx: Transaction) -> list[Task]:
        posts = list({post.id: post for post in (find_task(tx, prefix) for prefix in prefixes)}.values())
        was_ready = ready_ids(context, tx)
        for post in posts:
            withdraw(context, tx, post, body, skip)
        if skip:
            for follower in followers(tx.state, [post.id for post in posts], through_open=False):
                follow_too(context, tx, follower, past_skipped(tx.state, follower.needs))
        *others, last = tasks_of(tx, plan_for(context, tx), tx.posts.with_ids([post.id for post in posts]))
        return [*others, with_what_is_ready(context, tx, last, was_ready)]

    tasks = context.write(decide, exclusive=True)
    warn_of_stranded(context, [task.id for task in tasks])
    return tasks


@retried
def warn_of_stranded(context: Context, ids: Sequence[str]) -> None:
    """Name the tasks that wait for good because one of these was cancelled, and the command that frees them."""
    with context.store.read() as view:
        state = view.state
    needed = {need for item in state.items.all() for need in item.needs}
    ended = (state.takings.ended.get(each) for each in ids if each in needed)
    causes = [each.item for each in ended if each and each.outcome == CANCELLED]
    if causes:
        stranded = [item.name for item in followers(state, [item.id for item in causes], through_open=True)]
        command = f"board task cancel {' '.join(item.name for item in causes)} --skip{as_option(context.caller.name)}"
        context.warn(f"Stranded, as they follow what is cancelled: {listed(stranded, 8)}. To let them go on: {command}")


def redo(context: Context, prefix: str, why: str) -> Task:
    """Open a finished, failed or cancelled task again, first for whoever did it. What follows it waits again."""
    if not why.strip():
        raise InvalidInput("empty-text", f"Say what is wrong, for whoever does it again: board task redo {prefix} WHY")
    body = required_body("redo", why)
    context.require_name()

    def decide(tx: Transaction) -> Task:
        post = find_task(tx, prefix)
        _check_may_send_back(context, tx, post)
        ended, work = tx.state.takings.ended.get(post.id), tx.state.takings.of(post.id)
        if ended is None and not work.has_failed:
            if any(each.id == work.taking and each.body == body for each in tx.posts.thread(post)):
                return task_now(context, tx, post.id)
            task = task_now(context, tx, post.id)
            raise Refused(
                "still-open", f"{task.name} is still {task.state}. To add to it: board reply {task.name} TEXT"
            )
        # Those who lost a task did not do it.
        doer = ended.by if ended else "" if work.is_set_aside else work.owner
        fields = kept_field(context) | ({"of": ended.closer} if ended else {})
        context.append(tx, "redo", re=post.id, to=tuple(filter(is_name, [doer])), body=body, fields=fields)
        for follower in followers(tx.state, [post.id], through_open=False):
            if tx.state.takings.of(follower.id).has_owner:
                name = tx.state.name_of(post.id)
                wait = f"This waits again, since {name} was sent back. Stop for now: you are first in line for it."
                take_away(context, tx, follower, wait, is_kept=True)
            follow_too(context, tx, follower, [post.id])
        return task_now(context, tx, post.id)

    return context.write(decide, exclusive=True)


def _comparable(terms: Terms) -> tuple[object, ...]:
    return terms.text, set(terms.after), set(terms.paths), tuple(terms.to), terms.priority, terms.reviews


def _others(context: Context, names: Sequence[str]) -> tuple[str, ...]:
    return addressees(name for name in names if is_name(name) and not context.caller.addressed_as([name]))


def changeable(context: Context, view: View, prefix: str) -> Item:
    post = find_task(view, prefix)
    if post.kind != "task":
        raise InvalidInput("not-a-task", f"{post.id} is a request. Retract it, and send another.")
    if post.item is None:
        task = task_now(context, view, post.id)
        raise Refused("not-open", f"{task.name} is {task.state}. To open it again: board task redo {task.name} WHY")
    return post.item


def _followed(view: View, item: Item, given: str) -> str:
    """The one of the task's dependencies that the caller means. It need not be on the board."""
    word = with_job(view, given, item.job).strip("`").lower()
    found = [need for need in item.needs if need.startswith(word) or view.state.name_of(need).lower() == word]
    if len(found) != 1:
        follows = listed([view.state.name_of(need) for need in item.needs], 10) or "nothing"
        raise InvalidInput("unknown-id", f"{item.name} does not follow {given}. It follows {follows}.")
    return found[0]


def _reassign(context: Context, tx: Transaction, item: Item, to: Sequence[str]) -> None:
    """Take a task from its owner, if it is now for others."""
    plan, work, keys = plan_for(context, tx), tx.state.takings.of(item.id), set(map(name_key, to))
    if plan.is_review_of_own(item, keys.issubset):
        reviewed = tx.state.name_of(item.reviews)
        raise Refused("not-yours", f"{item.name} reviews {reviewed}, which {listed(to)} did. Name another agent.")
    if not work.has_owner or name_key(work.owner) in keys:
        return
    if work.is_live(context.now()) and not (
        context.is_person or context.caller.addressed_as([work.owner, item.author])
    ):
        ask = f"board post question TEXT --to {quoted(work.owner)}{as_option(context.me)}"
        who = f"{work.owner} has {item.name}. Only they, its author or a person can give it to another."
        raise Refused("not-yours", f"{who} Ask them: {ask}")
    take_away(context, tx, item, f"It is now for {listed(to)}, so stop working on it.")


def withdraw(context: Context, tx: Transaction, post: Post, body: str, skip: bool) -> None:
    ended = tx.state.takings.ended.get(post.id)
    if ended and ended.outcome in (CANCELLED, SKIPPED):
        if skip and ended.outcome == CANCELLED:
            context.append(tx, "skip", re=post.id, body=body)
        return
    item, work = open_item(context, tx, post), tx.state.takings.of(post.id)
    if skip and item.kind != "task":
        raise InvalidInput("not-a-task", f"{post.id} is a request. To let what follows go on: board resolve {post.id}")
    to = _others(context, [work.owner] if work.is_live(context.now()) else []) + back_to_author(post, context.me)
    context.append(tx, "skip" if skip else "retraction", to=addressees(to), re=post.id, body=body)
    if work.has_owner:
        free_files(context, tx, item, work.owner)


def follow_too(context: Context, tx: Transaction, item: Item, needs: Sequence[str]) -> None:
    """Let a task follow these as well, where it followed them only by way of a task that no longer holds it up."""
    ended = tx.state.takings.ended
    unmet = [need for need in needs if need not in ended or not ended[need].is_met]
    old = terms_of(item, text="")
    amend(context, tx, item, old, old._replace(after=[*old.after, *unmet]))


def _check_may_send_back(context: Context, view: View, post: Post) -> None:
    state = view.state
    if post.kind != "task":
        raise InvalidInput("not-a-task", f"{post.id} is a request. Send another: board send request TEXT")
    reviews = [task.id for task in state.tasks() if task.reviews == post.id]
    reviewers = [state.takings.of(each).owner for each in reviews]
    reviewers += [ended.by for each in reviews if (ended := state.takings.ended.get(each)) and ended.outcome == DONE]
    if not (context.is_person or context.caller.addressed_as([post.author, *filter(None, reviewers)])):
        name = state.name_of(post.id)
        ask = f"board reply {name} TEXT --to {quoted(post.author)}{as_option(context.me)}"
        raise Refused("not-yours", f"Only a person, its author or its reviewer can send {name} back. Say why: {ask}")
