"""What a session has yet to be told, and which of that cannot wait."""

from board.core.context import Context
from board.core.mailbox import mailbox_of
from board.core.work import offered_ids
from board.document.model import Post
from board.state.audience import EVERYONE, audience
from board.storage.boardfile.view import View

# Of one session's news, so many of the latest are looked at for what is pressing.
_LOOKED_AT = 500


def news_ids(context: Context, view: View) -> list[str]:
    """What names the agent, and what was broadcast since its session began. Older broadcasts stay in its inbox."""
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
    """It is addressed to the agent, responds to a post of the agent's, or is a person's word to all."""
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
    is_progress = target is not None and target.kind == "task" and post.kind in ("result", "drop")
    return target is not None and not is_progress and caller.addressed_as([target.author]) is not None
