"""`board inbox`: what is new for an agent."""

from collections.abc import Callable, Container, Sequence

from board.actions.upkeep import around_command
from board.core.context import Context
from board.core.mailbox import mailbox_of, owed_ids, under_present_name
from board.core.page import SHOWN_BODY, Page, page_size
from board.core.payloads import set_aside_invalid
from board.core.shown import mark_shown
from board.core.work import offered_ids
from board.document.model import Post
from board.storage.boardfile.view import View
from board.storage.sidecar.inbox import Mailbox

DEFAULT_POSTS = 10
# A default page fits in this many characters, given that a longer body is cut to `SHOWN_BODY`.
BUDGET = 3400
# About what a post's head takes, and the lines that say how to respond to a request.
_HEAD_CHARACTERS = 90
_RESPONSE_CHARACTERS = 160

Show = Callable[[Page], None]


def inbox(context: Context, limit: int | None, show: Show | None, peek: bool) -> Page:
    """Questions that the caller owes, then new posts. Without a `limit` one bounded page; with 0, all."""
    with around_command(context, nudge=False):
        size = page_size(limit, DEFAULT_POSTS)
        context.require_name()
        budget = BUDGET if limit is None else None
        with context.store.update() as view:
            page = inbox_page(context, view, size=size, budget=budget)
        if show:
            show(page)
        if not peek:
            mark_shown(context, page.posts)
        return page


def inbox_page(
    context: Context, view: View, *, size: int | None = DEFAULT_POSTS, budget: int | None = BUDGET, remind: bool = True
) -> Page:
    """At most `size` posts and `budget` characters. With `remind`, owed questions come again after they were shown."""
    mailbox, owed = mailbox_of(context, view), owed_ids(context, view)
    offers = offered_ids(context, view)
    while True:
        unread = set(mailbox.unread_by_name()) if owed else set()
        newly_owed = [post_id for post_id in owed if post_id in unread]
        reminders = [post_id for post_id in owed if remind and post_id not in unread]
        chosen = _choose(mailbox, newly_owed + offers, reminders, size)
        posts = deliverable(context, view, view.posts.with_ids(chosen))
        invalid = set(chosen).difference(post.id for post in posts)
        if not invalid:
            break
        # These count as read now, so another round fills their places.
        owed = [post_id for post_id in owed if post_id not in invalid]
        offers = [post_id for post_id in offers if post_id not in invalid]
    if budget is not None:
        posts = _within(budget, posts, set(reminders))
    mailed = [post for post in posts if post.kind != "task"]
    return Page(posts, omitted=max(0, mailbox.count() + len(reminders) - len(mailed)))


def deliverable(context: Context, view: View, posts: Sequence[Post]) -> list[Post]:
    """The posts less typed messages that fail their schema. Those are set aside, and count as read for the caller."""
    invalid = set_aside_invalid(context.store, view, posts)
    if invalid:
        mailbox_of(context, view).mark_shown(invalid)
    return [under_present_name(context, post._replace(invalid=None)) for post in posts if post.id not in invalid]


def _choose(mailbox: Mailbox, newly_owed: list[str], reminders: list[str], size: int | None) -> list[str]:
    """What is owed, then what names the caller, then the rest. A backlog of broadcasts must not bury the others."""
    enough = None if size is None else size + len(newly_owed)
    unread = dict.fromkeys([*mailbox.unread_by_name(enough), *mailbox.unread(enough)])
    for post_id in newly_owed:
        unread.pop(post_id, None)
    owed = newly_owed + reminders
    if size is None:
        return [*owed, *unread]
    # Reminders take only half of the page while other posts wait, or nothing new would get through.
    room_for_owed = max(size // 2, size - len(unread), len(newly_owed))
    return [*owed[:room_for_owed], *unread][:size]


def _within(budget: int, posts: list[Post], reminders: Container[str]) -> list[Post]:
    """As many as fit, and at least one. The room goes to one new post, one reminder, and then new posts first."""
    old = [post for post in posts if post.id in reminders]
    new = [post for post in posts if post.id not in reminders]
    kept: set[str] = set()
    for post in (*new[:1], *old[:1], *new[1:], *old[1:]):
        budget -= _characters_to_show(post)
        if budget < 0 and kept:
            break
        kept.add(post.id)
    return [post for post in posts if post.id in kept]


def _characters_to_show(post: Post) -> int:
    text = post.body[:SHOWN_BODY] + (post.payload_text or "")[:SHOWN_BODY]
    indents = 2 * text.count("\n")
    names = sum(len(name) for name in (post.author, *post.to[:5], *post.paths[:5]))
    response = _RESPONSE_CHARACTERS if post.kind == "request" else 0
    return _HEAD_CHARACTERS + names + len(text) + indents + response
