"""All that an agent needs in order to start, or to go on after it has forgotten everything."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from board.actions.context import Context
from board.actions.page import Page
from board.actions.posts.inbox import DEFAULT_POSTS, deliverable
from board.actions.posts.mailbox import mailbox_of, mark_shown
from board.actions.tasks.offers import mark_offered, my_tasks
from board.actions.team.status import Status, status_of
from board.actions.waiting import all_waits
from board.document.kinds import OPENING
from board.document.model import Post
from board.errors import retried
from board.state.audience import is_note_to_self
from board.state.claims import Claim
from board.store.store import View

_DECISIONS = 12
_OPEN_POSTS = 6
_LAST_TOLD = 3
_NOTES = 2
# The briefing has parts of its own for broadcasts of these kinds, which show only what still counts.
_SUMMED_UP = ("decision", *sorted(OPENING))
_SPOKEN = ("status", "decision", "question", "blocker", "answer", "note", "request", "result", "error")
# So many unread broadcasts are looked at for those that no longer count.
_TIDIED = 200


class HeldUp(NamedTuple):
    """An agent who cannot go on until the reader frees these `paths`, or, if there are none, responds."""

    name: str
    paths: Sequence[str]


class OwnParts(NamedTuple):
    """The parts of a briefing that are about its reader."""

    claims: Sequence[Claim] = ()
    tasks: Sequence[Post] = ()
    # What the reader owes, and new posts that no other part sums up.
    news: Page = Page([])
    waiting_on_you: Sequence[HeldUp] = ()
    open: Sequence[Post] = ()
    notes: Sequence[Post] = ()
    last_said: Sequence[Post] = ()
    last_told: Sequence[Post] = ()
    # The reader's own posts to which the new and the last told ones respond.
    responded_to: Sequence[Post] = ()

    def to_json(self) -> dict[str, Any]:
        return {
            "claims": [claim.to_json() for claim in self.claims],
            "tasks": [post.id for post in self.tasks],
            "waiting_on_you": [held.name for held in self.waiting_on_you],
            "open": [post.to_json() for post in self.open],
            "notes": [post.to_json() for post in self.notes],
            "last_said": [post.to_json() for post in self.last_said],
            "last_told": [post.to_json() for post in self.last_told],
        }


class Briefing(NamedTuple):
    """What a newcomer needs: the state, the latest decisions in force, and what awaits them."""

    name: str
    post: Post | None
    status: Status
    decisions: Page
    inbox: Page
    own: OwnParts = OwnParts()
    # Whether the reader is an agent of `board run`, which gives it one task and lands that for it.
    is_of_run: bool = False

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "post": self.post.to_json() if self.post else None,
            "status": self.status.to_json(),
            "decisions": self.decisions.to_json(),
            "inbox": self.inbox.to_json(),
            "own": self.own.to_json(),
        }


def briefing_for(context: Context, view: View, new_ids: Sequence[str] | None = None) -> Briefing:
    """The caller's briefing, with `post` and `inbox` left empty.

    `new_ids` is the news of a session. If it is given, those who left before the session began are not mentioned.
    """
    decisions, total = view.posts.latest_decisions_in_force(_DECISIONS, context.now())
    status = status_of(context, view, context.me, _OPEN_POSTS)
    return Briefing(
        name=context.me,
        post=None,
        status=status,
        decisions=Page(decisions, omitted=total - len(decisions)),
        inbox=Page([]),
        own=_own_parts(context, view, status, new_ids),
        is_of_run=view.state.is_run(context.me),
    )


@retried
def mark_briefed(context: Context, shown: Sequence[Post]) -> None:
    """Mark a briefing's posts as read, and with them the broadcasts that no longer count.

    Otherwise the next command would send the agent to read those.
    """
    mark_shown(context, shown)
    with context.store.update() as view:
        mailbox = mailbox_of(context, view)
        by_name = set(mailbox.unread_by_name())
        broadcasts = view.posts.with_ids([post_id for post_id in mailbox.unread(_TIDIED) if post_id not in by_name])
        # The briefing has said how many tasks are ready.
        mark_offered(context, view)
        mailbox.mark_shown(
            [post.id for post in broadcasts if post.is_closed or post.superseded_by or post.retracted_by]
        )


def _own_parts(context: Context, view: View, status: Status, new_ids: Sequence[str] | None) -> OwnParts:
    caller, mailbox = context.caller, mailbox_of(context, view)
    awaiting = _awaiting(context, view, new_ids)
    first = awaiting[:DEFAULT_POSTS]
    asked = [item for item in view.state.open_items(context.now()) if caller.addressed_as([item.author])]
    notes = view.posts.with_ids(mailbox.own_notes(_NOTES))
    news = deliverable(context, view, view.posts.with_ids(first))
    not_told_yet = set(awaiting)
    told = [post_id for post_id in mailbox.last_told(_LAST_TOLD + len(awaiting)) if post_id not in not_told_yet]
    last_told = view.posts.with_ids(told[:_LAST_TOLD])
    targets = (view.posts.get(post.re) for post in (*news, *last_told) if post.re)
    return OwnParts(
        claims=[claim for claim in (*status.claims, *status.holds) if caller.owns_claim_of(claim.holder)],
        tasks=view.posts.as_amended(view.posts.with_ids([item.id for item in my_tasks(context, view)])),
        news=Page(news, omitted=len(awaiting) - len(first)),
        waiting_on_you=_waiting_on_caller(context, view),
        open=view.posts.of_items(asked[-_OPEN_POSTS:]),
        notes=[note for note in notes if not note.retracted_by],
        last_said=_last_said(context, view),
        last_told=last_told,
        responded_to=[post for post in targets if post and caller.addressed_as([post.author])],
    )


def _awaiting(context: Context, view: View, new_ids: Sequence[str] | None) -> list[str]:
    """The ids of what the caller owes, and then of the unread posts that no other part sums up."""
    mailbox = mailbox_of(context, view)
    by_name, others = mailbox.unread_by_name(), mailbox.unread_except(_SUMMED_UP)
    if new_ids is not None:
        # Who left before the session began is of no concern to it.
        summed_up = set(mailbox.unread()).difference(by_name, others)
        summed_up.update(item.id for item in view.state.items.all() if item.kind == "task")
        others = [*(each for each in new_ids if each not in summed_up), *mailbox.unread_except((*_SUMMED_UP, "leave"))]
    owed = [item.id for item in view.state.open_items(context.now()) if context.caller.addressed_as(item.to)]
    return list(dict.fromkeys([*owed, *by_name, *others]))


def _waiting_on_caller(context: Context, view: View) -> list[HeldUp]:
    queues = {waiter.name: waiter.paths for waiter in view.leases.waiters() if waiter.paths}
    held = {
        wait.waiter: HeldUp(wait.waiter, () if wait.post else queues.get(wait.waiter, ()))
        for wait in all_waits(context, view)
        if context.caller.addressed_as(wait.on) and not context.caller.is_named(wait.waiter)
    }
    return list(held.values())


def _last_said(context: Context, view: View) -> list[Post]:
    """The caller's last post, and their last status, which says where the work stands. Newest first."""
    names = (context.me, *context.caller.former_names)
    found: dict[str, Post] = {}
    for kinds in (_SPOKEN, ("status",)):
        latest = view.posts.latest_by(names, kinds, limit=_NOTES + 1)
        if post := next((post for post in latest if not is_note_to_self(post)), None):
            found[post.id] = post
    return list(found.values())
