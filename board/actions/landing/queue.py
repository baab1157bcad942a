"""The submissions that await a verdict: putting them on the board, and seeing to it that a lander runs.

A submission is noted on this machine at once. It is posted only if its verdict takes long, which most do not.
"""

from __future__ import annotations

import time
from typing import TYPE_CHECKING

from board.actions.context import Context
from board.state.asks import LONGEST_WAIT
from board.store.clone import may_write_to_git
from board.store.locks import is_locked
from board.store.sidecar.submissions import CHECK_IN_PLACE, Submission
from board.store.store import View
from board.sync.background import start_in_background

if TYPE_CHECKING:
    from subprocess import Popen

    from board.store.transaction import Transaction

# The codes for why a submission was left waiting, besides those of errors.
SANDBOX = "sandbox"
# All in seconds.
_POSTED_AFTER = 30.0
_TRIED_AGAIN_AFTER = 20.0
_LANDER_STARTS_WITHIN = 2.0


def pending(view: View) -> list[Submission]:
    """The submissions whose tasks are still their owners', oldest first."""
    takings = view.state.takings
    works = ((each, takings.of(each.task)) for each in view.submissions.all())
    return [each for each, work in works if work.has_owner and work.taking == each.taking]


def is_to_be_posted(context: Context, view: View, submission: Submission) -> bool:
    """Whether the board should say so by now, since only a post keeps the task from lapsing."""
    work = view.state.takings.of(submission.task)
    if work.submission and work.commit == submission.where.get("commit", ""):
        return False
    is_slow = submission.why or time.time() - submission.since > _POSTED_AFTER
    return bool(is_slow) or not work.is_live(context.now() + _POSTED_AFTER)


def post_submission(context: Context, tx: Transaction, submission: Submission) -> None:
    work = tx.state.takings.of(submission.task)
    if not (work.submission and work.commit == submission.where.get("commit", "")):
        fields = submission.where | {"of": submission.taking, "way": submission.way}
        context.append(
            tx,
            "submission",
            author=work.owner,
            ttl=LONGEST_WAIT,
            re=submission.task,
            body=submission.text,
            fields=fields,
        )


def needs_lander(context: Context, view: View) -> bool:
    """Whether work is waiting that nobody is landing, and that this process could."""
    now = time.time()

    def is_due(each: Submission) -> bool:
        pause = _TRIED_AGAIN_AFTER if each.code not in ("", SANDBOX) else 0.0
        return abs(now - each.since) > _LANDER_STARTS_WITHIN and abs(now - each.tried) > pause

    due = list(filter(is_due, pending(view)))
    if not due or is_landing(context):
        return False
    return any(each.way == CHECK_IN_PLACE for each in due) or may_write_to_git(context.place)


def lock_of(context: Context) -> str:
    return context.place.beside("landing")


def is_landing(context: Context) -> bool:
    return is_locked(lock_of(context))


def start_lander(context: Context) -> Popen[bytes] | None:
    """Start landing in a process of its own, so that a check outlasts the command that asked for it."""
    secrets = ["--allow-secret"] if context.store.allows_secrets else []
    return start_in_background(context.place, "board.actions.landing", *secrets)
