"""Posting for agents who cannot: renewing the leases of one inside a long command, and ending those of a dead one.

Only this machine knows of either. Whoever notices first puts it on the board, so that every reader agrees.
"""

from contextlib import suppress

from board.actions import naming
from board.actions.claims.renewal import renew
from board.actions.context import Context
from board.actions.identity import NOBODY, giving_name
from board.actions.team.presence import (
    awaits_lander,
    dead_sessions,
    lost_too_often,
    moved_worktrees,
    overdue_in_commands,
)
from board.document.model import HOST_DIED
from board.document.names import HUMAN, TOOL, addressees, is_name
from board.errors import BoardError
from board.state.takings import MOST_LOSSES
from board.store.sidecar.sessions import Session
from board.store.store import View
from board.store.transaction import Transaction


def post_on_behalf(context: Context, ending: str | None = None) -> None:
    """Bring the board up to what this machine can see. `ending` is a session whose command has just ended.

    Trouble with that is not the caller's, and the next to notice tries again.
    """

    def decide(tx: Transaction) -> None:
        for name in _dead_holders(context, tx):
            keep_submitted(context, tx, name)
            _as(context, name).append(tx, "leave", body="its host has stopped", fields={HOST_DIED: ""})
        for name, seen in overdue_in_commands(context, tx, ending).items():
            renew(_as(context, name), tx, live_at=seen)
        fail_lost_tasks(context, tx)
        _mark_ended(context, tx)

    with suppress(BoardError):
        with context.store.update() as view:
            for old, new in moved_worktrees(context, view).items():
                view.sessions.move_worktree(old, new)
            has_posts = (
                _dead_holders(context, view)
                or overdue_in_commands(context, view, ending)
                or lost_too_often(context, view)
            )
            if not has_posts:
                _mark_ended(context, view)
            needs_lander = awaits_lander(context, view)
        if needs_lander:
            from board.actions.landing.queue import start_lander

            start_lander(context)
        if has_posts:
            Context(context.store, syncer=context.syncer).write(decide)


def keep_submitted(context: Context, tx: Transaction, name: str) -> None:
    """Post what an agent who is leaving has submitted, or its task would go back into the queue."""
    if tx.submissions.all():
        from board.actions.landing.queue import pending, post_submission

        for submission in pending(tx):
            if tx.state.takings.of(submission.task).is_owned_by(name):
                post_submission(context, tx, submission)


def fail_lost_tasks(context: Context, tx: Transaction) -> None:
    """Set aside the tasks that owner after owner has lost, so that they hold up no more agents, and tell the person."""
    for task_id in lost_too_often(context, tx):
        item, work = tx.state.items[task_id], tx.state.takings.of(task_id)
        _as(context, TOOL).append(
            tx,
            "failure",
            re=task_id,
            to=addressees(filter(is_name, (HUMAN, item.author))),
            body=f"{MOST_LOSSES} owners in turn left it unfinished, last {work.owner}. It may be too large or unclear.",
            fields={"of": work.taking},
        )


def _as(context: Context, name: str) -> Context:
    return Context(context.store, giving_name(NOBODY, name))


def _dead_holders(context: Context, view: View) -> list[str]:
    """The names of dead sessions that still have a lease here."""
    names = dict.fromkeys(name for session in dead_sessions(view) for name in _unused_names(context, view, session))
    return [
        name
        for name in names
        if view.state.leases_of(name, context.now()) and not view.state.is_run(name)
        if not naming.is_in_other_clone(context.store, view.state, name)
    ]


def _unused_names(context: Context, view: View, dead: Session) -> list[str]:
    """Those of a dead session's names under which neither the caller nor another session goes on."""
    others = (name for name in dead.names if not context.caller.is_named(name))
    return [name for name in others if not naming.is_taken(view, name, dead.id, context.now())]


def _mark_ended(context: Context, view: View) -> None:
    """Mark dead sessions as ended, which frees their names even for a sandbox that sees no processes."""
    for session in dead_sessions(view):
        for name in _unused_names(context, view, session):
            view.leases.drop_holds(name)
        view.sessions.update(
            session.id, process=None, was_cleared=False, has_ended=True, idle_since=context.now(), was_stop_held=False
        )
