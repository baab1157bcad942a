"""The caller's mail: what they owe, what is news to them, and what they have been shown."""

from collections.abc import Sequence

from board.actions.context import Context
from board.actions.tasks.offers import mark_offered, offered_ids
from board.document.kinds import ASKING
from board.document.model import Post
from board.document.names import HUMAN, name_key
from board.errors import retried
from board.state.audience import EVERYONE, audience
from board.store.sidecar.inbox import Mailbox
from board.store.store import View

# A script that waits in a loop while its session is idle must not fill the sidecar.
_MOST_PRINTED = 200
# Of one session's news, so many of the latest are looked at for what is pressing.
_LOOKED_AT = 500
# The usual steps of a task.
_STEPS = ("result", "drop", "redo", "rejection")


def mailbox_of(context: Context, view: View) -> Mailbox:
    member = view.state.members.get(name_key(context.me))
    caller, topics = context.caller, member.topics if member else ()
    if caller.also_read_as:
        # People share their read marks.
        return view.inbox.mailbox(HUMAN, (context.me, *caller.also_read_as), topics, context.now())
    return view.inbox.mailbox(context.me, caller.former_names, topics, context.now())


def owed_ids(context: Context, view: View) -> list[str]:
    """The ids of the open questions and requests that name the caller."""
    items = view.state.open_items(context.now())
    return [item.id for item in items if item.kind in ASKING and context.caller.addressed_as(item.to)]


def under_present_name(context: Context, post: Post) -> Post:
    """The post, shown as open for the caller's present name if it is open for a former one."""
    caller = context.caller
    former = caller.addressed_as(post.item.to) if post.item else None
    if post.item is None or former is None or caller.is_named(former):
        return post
    to = tuple(context.me if name_key(name) == name_key(former) else name for name in post.item.to)
    return post._replace(item=post.item._replace(to=to))


@retried
def mark_shown(context: Context, posts: Sequence[Post], *, is_only_printed: bool = False) -> None:
    """Mark the posts as read by the caller.

    What `is_only_printed` may have gone to a log, so a session's hooks still see to it that the model gets it.
    """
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


@retried
def note_farewells(context: Context, posts: Sequence[Post]) -> list[Post]:
    """Note that the caller knows of each `leave` among the posts. Returns those of which it did not know yet."""
    if not (farewells := [post for post in posts if post.kind == "leave"]):
        return []
    with context.store.sidecar.update() as records:
        return [post for post in farewells if records.inbox.is_first_time(context.me, f"left {post.id}")]


def shown_to(context: Context, post_id: str) -> list[str]:
    """The names of those who have been shown the post on this machine, in the order in which they saw it."""
    with context.store.sidecar.read() as records:
        return records.inbox.shown_to(post_id)


def news_ids(context: Context, view: View) -> list[str]:
    """A session's news: what names the agent, and what was broadcast since it began. The inbox has older broadcasts."""
    mailbox, session = mailbox_of(context, view), view.sessions.get(context.caller.session)
    recent = set(view.copies.ids_since(session.news_since))
    only_printed = [post_id for post_id in session.printed if view.posts.get(post_id)]
    news = dict.fromkeys([*only_printed, *mailbox.unread_by_name(), *filter(recent.__contains__, mailbox.unread())])
    news |= dict.fromkeys(offered_ids(context, view))
    return sorted(news, key=lambda post_id: post_id not in view.state.items)


def pressing_ids(context: Context, view: View) -> list[str]:
    """The news that needs the agent. It wakes an idle one, and holds the stop of one that is about to be idle."""
    news = news_ids(context, view)
    if len(news) > _LOOKED_AT:
        news = list(dict.fromkeys([*mailbox_of(context, view).unread_by_name(_LOOKED_AT), *news[-_LOOKED_AT:]]))
    wanted = offered_ids(context, view) if view.sessions.agent(context.me).wants_work else []
    return [post.id for post in view.posts.with_ids(news) if post.id in wanted or _is_pressing(context, view, post)]


def _is_pressing(context: Context, view: View, post: Post) -> bool:
    """Whether the post is addressed to the agent, responds to a post of the agent's, or is a person's word to all."""
    caller = context.caller
    addresses = audience(post, (), view.state.members)
    if post.retracted_by:
        return False
    if caller.addressed_as([*addresses, *post.to]):
        return True
    if post.is_by_person and EVERYONE in addresses and post.kind != "leave":
        return True
    target = view.posts.get(post.re) if post.re else None
    # A lead is not woken for every step of its plan. A failure and the last result are addressed to it.
    is_progress = target is not None and target.kind == "task" and post.kind in _STEPS
    return target is not None and not is_progress and caller.addressed_as([target.author]) is not None
