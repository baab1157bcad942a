"""`board task done` and `board task land`: handing work in, and waiting for its verdict."""

from __future__ import annotations

import math
import os
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

from board.actions import check_in
from board.actions.arguments import Duration, optional_body
from board.actions.claims.own_claims import append_taking
from board.actions.claims.uncommitted import say_what_is_uncommitted
from board.actions.context import Context
from board.actions.landing.checkout import checkout_of
from board.actions.landing.config import config_for, git_of
from board.actions.landing.handing_in import Setting, Work, setting_of, work_to_hand_in
from board.actions.landing.queue import SANDBOX, is_landing, pending, post_submission, start_lander
from board.actions.landing.verdicts import CHECK_FAILED
from board.actions.landing.worktrees import log_of
from board.actions.posts.mailbox import mark_shown
from board.actions.tasks.finish import check_may_end, finish
from board.actions.tasks.lookup import find_task, task_now
from board.actions.tasks.offers import mark_offered, plan_for, ready_ids, with_what_is_ready
from board.actions.waiting import PASSING, stop_if_cancelled, ticks
from board.document.model import Item, Post
from board.document.secrets import refuse_secrets
from board.document.times import read_duration, write_duration
from board.errors import InvalidInput, Refused, TimedOut, Unavailable, retried
from board.git.history import present
from board.state.takings import DONE
from board.state.task import Task
from board.store.clone import clone_id
from board.store.sidecar.submissions import CHECK_COMMIT, LAND, Submission
from board.store.store import View
from board.store.transaction import Transaction
from board.wording import as_option, listed

if TYPE_CHECKING:
    from subprocess import Popen

# All in seconds.
_LOOK_EVERY = 0.02
_BEAT_EVERY = 1.0
_TRY_AGAIN_AFTER = 2.0
_TRY_BUSY_REMOTE_AFTER = 30.0
_SAID_AFTER = 5.0
# A submission that waits for one of these is waited for. Any other trouble ends the command.
_WORTH_WAITING = ("", "blocked", SANDBOX, *PASSING)
_WHERE = ("branch", "commit", "checkout")


def done(context: Context, prefix: str, text: str, timeout: Duration) -> Task:
    """Finish a task, once its work is committed, merged and checked as far as that applies here."""
    body, seconds = optional_body("finished", text), read_duration(timeout)
    context.require_name()
    if not context.store.allows_secrets:
        refuse_secrets(body)
    setting = _setting(context, prefix)
    if setting is None:
        return finish(context, prefix, body, {})
    return hand_in(context, setting.item, body, work_to_hand_in(context, setting, body), seconds)


def hand_in(context: Context, item: Item, body: str, work: Work, seconds: float) -> Task:
    """Submit the caller's work, and wait for its verdict. Raises `Refused` if that is not that the task is done."""
    task_id = item.id
    if not (work.way or _is_submitted(context, task_id)):
        return finish(context, task_id, body, work.where)
    was_ready = _submit(context, task_id, body, work)
    wait_for_verdict(context, item, seconds)
    with context.store.update() as view:
        task, rejection = task_now(context, view, task_id), _rejection_of(view, task_id)
        if task.state == DONE:
            mark_offered(context, view)
            task = with_what_is_ready(context, view, task, was_ready)
    if task.state != DONE:
        raise _not_done(context, task, rejection)
    say_what_is_uncommitted(context, task.paths)
    return task


def wait_for_verdict(context: Context, item: Item, seconds: float = math.inf) -> None:
    _wait_for_verdicts(context, [item.id], seconds, again=f"board task done {item.name}{as_option(context.me)}")


def land(context: Context, timeout: Duration) -> list[Task]:
    """Carry on with all that is submitted and may be landed here, and return those tasks once each has its verdict."""
    seconds = read_duration(timeout)
    _take_up_posted(context)
    with context.store.read() as view:
        ids = [each.task for each in pending(view)]
    _wait_for_verdicts(context, ids, seconds, again="board task land")
    with context.store.read() as view:
        tasks = [task_now(context, view, task_id) for task_id in ids]
        rejections = [(task, _rejection_of(view, task.id)) for task in tasks if task.state != DONE]
    if said := [f"{task.name}: {post.body.partition(chr(10))[0]}" for task, post in rejections if post]:
        landed = [task.name for task in tasks if task.state == DONE]
        raise Refused(
            "rejected",
            "\n".join([*([f"Done: {listed(landed, 10)}."] if landed else []), "Not done:", *said]),
            has_lines=True,
        )
    return tasks


def fields_for_resolving(context: Context, post_ids: Sequence[str]) -> dict[str, dict[str, str]]:
    """By id, the fields with which the caller may resolve those of these posts that are open tasks.

    For an agent that is no way round `done`. A person accepts a task as it is, and what follows is told of its commit.
    """
    found = {}
    for post_id in post_ids:
        with context.store.read() as view:
            item = view.posts.find(post_id).item
            if item is None or item.kind != "task":
                continue
            submission, work = view.submissions.of(item.id), view.state.takings.of(item.id)
            if context.is_person:
                commit = submission.where.get("commit") if submission else work.commit
                found[item.id] = {"commit": commit} if commit else {}
                continue
            check_may_end(context, view, item)
            setting = setting_of(context, view, item)
        handed_in = work_to_hand_in(context, setting)
        if handed_in.way or submission:
            use = f"board task done {item.name} TEXT{as_option(context.me)}"
            raise Refused("not-landed", f"{item.name} is a task, whose work has to be checked or landed. Use: {use}")
        found[item.id] = handed_in.where
    return found


def _setting(context: Context, prefix: str) -> Setting | None:
    """What there is to know of the task. None if it has ended, which `finish` then says."""

    def look() -> Setting | None:
        with context.store.read() as view:
            item = find_task(view, prefix).item
            if item:
                check_may_end(context, view, item)
            return setting_of(context, view, item) if item else None

    try:
        return look()
    except (InvalidInput, Refused):
        # What stands in the way may have changed since the last fetch.
        if not (context.syncer and context.syncer.push_or_keep()):
            raise
    return look()


def _is_submitted(context: Context, task_id: str) -> bool:
    with context.store.read() as view:
        return any(each.task == task_id for each in pending(view))


def _submit(context: Context, task_id: str, body: str, work: Work) -> dict[str, None]:
    """Note the submission, taking the task first if need be. Returns the ids of the tasks that were ready before."""
    here = checkout_of(context.place)

    def decide(tx: Transaction) -> dict[str, None]:
        item = tx.state.items.get(task_id)
        if item is None:
            return {}
        check_may_end(context, tx, item)
        earlier = next((each for each in pending(tx) if each.task == task_id), None)
        if earlier is None and not tx.state.takings.of(task_id).is_live(context.now()):
            is_free = not plan_for(context, tx).obstacles(item).held
            append_taking(context, tx, item, item.paths if is_free else (), here)
        # A landing that was cut short may have moved the branch, so that the checkout now seems to have nothing new.
        if earlier is None or (work.way and (earlier.way, earlier.commit) != (work.way, work.commit)):
            taking = tx.state.takings.of(task_id).taking
            text = body or (earlier.text if earlier else "")
            tx.submissions.put(Submission(task_id, taking, text, work.way, work.commit, work.where, time.time()))
        return ready_ids(context, tx)

    with context.store.read() as view:
        is_taken = view.state.takings.of(task_id).is_live(context.now())
    return context.write(decide, exclusive=not is_taken)


def _take_up_posted(context: Context) -> None:
    """Note the submissions that only the board knows of, as far as this clone's owner has agreed to run their code."""
    place = context.place
    with context.store.read() as view:
        known, takings = {each.task for each in pending(view)}, view.state.takings
        posts = view.posts.with_ids([work.submission for each, work in takings.work.items() if each not in known])
        jobs = {post.id: view.state.items[post.re or ""].job for post in posts}
    for post in posts:
        name, commit, way = post.fields.get("task", post.re), post.fields.get("commit", ""), post.fields.get("way")
        if way not in (LAND, CHECK_COMMIT):
            again = f"board task done {name}{as_option(post.author)}"
            context.notify(f"{name} is checked in its owner's checkout. They carry on with: {again}")
        elif not (config_for(place, jobs[post.id]).push or _is_of_this_clone(context, post)):
            context.notify(f"{name} was submitted in another clone. It is landed here only with git config board.push")
        else:
            where = {field: post.fields[field] for field in _WHERE if field in post.fields}
            with context.store.sidecar.update() as records:
                taking = post.fields.get("of", "")
                records.submissions.put(Submission(post.re or "", taking, post.body, way, commit, where, time.time()))


def _is_of_this_clone(context: Context, post: Post) -> bool:
    """Whether a submission was made here. A post can say anything, so its commit must be on a branch here too."""
    git, clone = git_of(context.place), post.fields.get("checkout", "").partition(":")[0]
    commits = present(git, [post.fields.get("commit", "")]) if clone == clone_id(context.place) else {}
    return any(git.text("for-each-ref", "--count=1", "--contains", each, "refs/heads") for each in commits.values())


def _wait_for_verdicts(context: Context, ids: Sequence[str], seconds: float, again: str) -> None:
    """Keep a lander at work until none of these tasks is submitted any more. `again` is the command that carries on."""
    began, lander, waiting = time.time(), None, []
    for tick in ticks(context.store, every=_LOOK_EVERY, beat_every=_BEAT_EVERY, timeout=seconds):
        stop_if_cancelled()
        if not (tick.has_changed or tick.is_beat or tick.is_last or (lander and lander.poll() is not None)):
            continue
        waiting = _still_submitted(context, ids)
        if not waiting:
            return
        stuck = [each for each in waiting if each.tried >= began]
        if fault := next((each for each in stuck if each.code not in _WORTH_WAITING), None):
            raise Unavailable(fault.code, f"{fault.why} The work stays submitted. To carry on: {again}")
        if tick.is_beat and context.caller.name:
            check_in.keep_alive(context)
        if stuck or time.time() - began > _SAID_AFTER:
            why = stuck[0].why if stuck else "It is being merged and checked."
            context.notify(f"Submitted. {why} If this command is cut short, carry on with: {again}")
        lander = _keep_lander(context, lander, waiting, began)

    def decide(tx: Transaction) -> list[str]:
        left = [each for each in pending(tx) if each.task in ids]
        for each in left:
            post_submission(context, tx, each)
        return [tx.state.name_of(each.task) for each in left]

    if names := context.write(decide):
        why = next((f" {each.why}" for each in waiting if each.why), "")
        still = f"{listed(names)}: submitted, with no verdict after {write_duration(seconds)}.{why}"
        raise TimedOut("timeout", f"{still} To wait on: {again}")


@retried
def _still_submitted(context: Context, ids: Sequence[str]) -> list[Submission]:
    with context.store.read() as view:
        return [each for each in pending(view) if each.task in ids]


def _keep_lander(
    context: Context, lander: Popen[bytes] | None, waiting: list[Submission], began: float
) -> Popen[bytes] | None:
    """Start a lander, unless one is at work or has only just left all of these waiting. Returns the caller's own."""
    if lander and lander.poll() is None:
        return lander
    if lander and lander.returncode > 0:
        raise Unavailable("no-lander", f"The process that lands work has ended with code {lander.returncode}.")
    pause = _TRY_BUSY_REMOTE_AFTER if any(each.code == "remote-busy" for each in waiting) else _TRY_AGAIN_AFTER
    is_due = any(each.tried < began or time.time() - each.tried > pause for each in waiting)
    return start_lander(context) if is_due and not is_landing(context) else None


def _rejection_of(view: View, task_id: str) -> Post | None:
    """The rejection with which the task's last submission ended, if it did."""
    steps = [post for post in view.posts.thread(view.posts.find(task_id)) if post.kind not in ("note", "amendment")]
    return steps[-1] if steps[-1].kind == "rejection" else None


def _not_done(context: Context, task: Task, rejection: Post | None) -> Refused:
    if rejection is None:
        return Refused("not-open", f"{task.name} has become {task.state} meanwhile. See: board read {task.name}")
    mark_shown(context, [rejection])
    log = log_of(context, task.id)
    whole = (
        f"\nThe whole output is in {context.place.shown(log)}"
        if rejection.fields.get("code") == CHECK_FAILED and os.path.exists(log)
        else ""
    )
    return Refused(
        rejection.fields.get("code", "rejected"),
        f"{task.name} is not done, and stays yours. {rejection.body}{whole}",
        has_lines=True,
    )
