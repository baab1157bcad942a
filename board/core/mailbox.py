"""The caller's mail."""

from board.core.context import Context
from board.document.kinds import ASKING
from board.document.model import Post
from board.document.names import HUMAN, name_key
from board.storage.boardfile.view import View
from board.storage.sidecar.inbox import Mailbox


def mailbox_of(context: Context, view: View) -> Mailbox:
    member = view.state.members.get(name_key(context.me))
    caller, topics = context.caller, member.topics if member else ()
    if caller.also_read_as:
        # People share their read marks.
        return view.inbox.mailbox(HUMAN, (context.me, *caller.also_read_as), topics, context.now())
    return view.inbox.mailbox(context.me, caller.former_names, topics, context.now())


def owed_ids(context: Context, view: View) -> list[str]:
    """Of the open questions and requests that name the caller."""
    items = view.state.open_items(context.now())
    return [item.id for item in items if item.kind in ASKING and context.caller.addressed_as(item.to)]


def under_present_name(context: Context, post: Post) -> Post:
    """What is open for a former name of the caller's is the caller's to deal with, and is shown so."""
    caller = context.caller
    former = caller.addressed_as(post.item.to) if post.item else None
    if post.item is None or former is None or caller.is_named(former):
        return post
    to = tuple(context.me if name_key(name) == name_key(former) else name for name in post.item.to)
    return post._replace(item=post.item._replace(to=to))
