"""Noting what the caller has been shown, and who has been shown a post."""

from collections.abc import Sequence

from board.core.context import Context
from board.core.mailbox import mailbox_of
from board.core.work import mark_offered
from board.document.model import Post
from board.errors import retried

# A script that waits in a loop while its session is idle must not fill the sidecar.
_MOST_PRINTED = 200


@retried
def mark_shown(context: Context, posts: Sequence[Post], *, is_only_printed: bool = False) -> None:
    """What `is_only_printed` may have gone to a log, so a session's hooks still see to it that the model gets it."""
    caller, ids = context.caller, [post.id for post in posts]
    others = [post.id for post in posts if not caller.addressed_as([post.author])]
    if not posts:
        return
    with context.store.update() as view:
        view.sessions.update_agent(context.me, seen=context.now())
        mailbox_of(context, view).mark_shown(ids)
        view.inbox.add_receipts(context.me, others)
        if any(post.item and post.item.can_be_taken for post in posts):
            mark_offered(context, view)
        if caller.session is None or not caller.addressed_as(caller.session_names[:1]):
            return
        session = view.sessions.get(caller.session)
        if is_only_printed and session.host:
            view.sessions.update(session.id, printed=[*dict.fromkeys([*session.printed, *others])][-_MOST_PRINTED:])
        elif not set(ids).isdisjoint(session.printed):
            view.sessions.update(session.id, printed=[each for each in session.printed if each not in ids])


def shown_to(context: Context, post_id: str) -> list[str]:
    """The names of those who have been shown the post on this machine, in the order in which they saw it."""
    with context.store.sidecar.read() as records:
        return records.inbox.shown_to(post_id)
