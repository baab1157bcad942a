"""`board join`."""

from collections.abc import Callable, Sequence

from board.actions.claims.renaming import adopt_name
from board.actions.posts.inbox import inbox_page
from board.actions.team.briefing import Briefing, briefing_for, mark_briefed
from board.actions.upkeep import around_command
from board.core.context import Context
from board.core.page import Page
from board.core.shown import mark_shown
from board.document.body import check_body
from board.document.model import Post
from board.document.names import check_label, name_key
from board.storage.boardfile.change import Change

_INBOX_BUDGET = 1300


def join(context: Context, task: str, topics: Sequence[str], show: Callable[[Briefing], object] | None) -> Briefing:
    with around_command(context, nudge=False):
        body = check_body(task)
        context.require_name()
        named = [check_label("topic", topic) for topic in topics]
        adopt_name(context, is_joining=True)
        posted = context.write(lambda change: _announce(context, change, body, named), create=True)
        # Once more, in case that post has made the board, and the sidecar with it.
        adopt_name(context, is_joining=True)
        with context.store.update() as view:
            view.sessions.update_agent(context.me, seen=context.now())
            inbox = inbox_page(context, view, budget=_INBOX_BUDGET)
            briefing = briefing_for(context, view)._replace(post=posted, inbox=inbox)
        shown = show(briefing) if show else None
        if isinstance(shown, Page):
            mark_briefed(context, shown.posts)
        else:
            mark_shown(context, briefing.inbox.posts)
        return briefing


def topics_field(topics: Sequence[str]) -> dict[str, str]:
    return {"topics": ",".join(topics)} if topics else {}


def _announce(context: Context, change: Change, task: str, new_topics: Sequence[str]) -> Post | None:
    """None if the caller is here already, and has nothing new to say."""
    member = change.state.members.get(name_key(context.me))
    old_topics = list(member.topics) if member else []
    former = [change.state.members.get(name_key(name)) for name in context.caller.former_names]
    kept_topics = [topic for each in former if each for topic in each.topics]
    topics = list(dict.fromkeys([*old_topics, *kept_topics, *new_topics]))
    if member and not member.left:
        task = task or member.task
        if member.has_joined and task == member.task and topics == old_topics:
            return None
    return context.append(change, "join", body=task, fields=topics_field(topics))
