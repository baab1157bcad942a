"""`board inbox` and `board wait`: what is new for an agent."""

from collections.abc import Callable, Container, Sequence
from contextlib import nullcontext

from board.actions.arguments import Duration
from board.actions.check_in import around_command
from board.actions.context import Context
from board.actions.page import SHOWN_BODY, Page, page_size
from board.actions.posts.mailbox import mailbox_of, mark_shown, owed_ids, under_present_name
from board.actions.tasks.offers import offered_ids
from board.actions.waiting import block_until
from board.document.kinds import OPENING
from board.document.model import Post
from board.document.times import read_duration, write_duration
from board.errors import InvalidInput, Refused, TimedOut
from board.state.waits import Wait, waiting_for
from board.store.payloads import set_aside_invalid
from board.store.sidecar.inbox import Mailbox
from board.store.store import View
from board.wording import as_option

DEFAULT_POSTS = 10
# A default page fits in this many characters, given that a longer body is cut to `SHOWN_BODY`.
_BUDGET = 3400
# About what a post's head takes, and the lines that say how to respond to a request.
_HEAD_CHARACTERS = 90
_RESPONSE_CHARACTERS = 160

Show = Callable[[Page], None]


def inbox(context: Context, limit: int | None, show: Show | None, peek: bool) -> Page:
    """Questions that the caller owes, then new posts. Without a `limit` one bounded page; with 0, all."""
    with around_command(context, nudge=False):
        size = page_size(limit, DEFAULT_POSTS)
        context.require_name()
        budget = _BUDGET if limit is None else None
        with context.store.update() as view:
            page = inbox_page(context, view, size=size, budget=budget)
        if show:
            show(page)
        if not peek:
            mark_shown(context, page.posts)
        return page


def wait(context: Context, post_id: str | None, timeout: Duration, show: Show | None) -> Page:
    """Block until the post is closed, or without one until the inbox has something new."""
    context.require_name()
    with context.store.read() if context.store.has_board() else nullcontext() as view:
        if view and view.state.is_run(context.me) and view.state.asks.is_waiting(context.me, context.now()):
            raise Refused("end-your-turn", "A person may take hours. End your turn: their answer starts you again.")
    page = _until_closed(context, post_id, timeout) if post_id else _until_news(context, timeout)
    if show:
        show(page)
    mark_shown(context, page.posts, is_only_printed=True)
    return page


def inbox_page(
    context: Context, view: View, *, size: int | None = DEFAULT_POSTS, budget: int | None = _BUDGET, remind: bool = True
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
    return [
        under_present_name(context, post._replace(invalid=None))
        for post in view.posts.as_amended(posts)
        if post.id not in invalid
    ]


def _choose(mailbox: Mailbox, newly_owed: list[str], reminders: list[str], size: int | None) -> list[str]:
    """The ids for one page: what is owed, what names the caller, then broadcasts, which must not bury the others."""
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
    """As many posts as fit, and at least one. The room goes to one new post, one reminder, and then new posts first."""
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


def _until_news(context: Context, timeout: Duration) -> Page:
    def news(_: object) -> Page | None:
        with context.store.update() as view:
            page = inbox_page(context, view, remind=False)
        return page if page.posts else None

    page = block_until(context, news, timeout)
    if page is None:
        raise _timed_out("Nothing new", timeout, f"board wait{as_option(context.me)}")
    return page


def _until_closed(context: Context, post_id: str, timeout: Duration) -> Page:
    with context.store.read() as view:
        target = view.posts.find(post_id, archived_too=True)
    if target.kind not in OPENING:
        raise InvalidInput("not-open", f"{target.id} is a {target.kind}, which never closes. Run `board wait` alone.")

    def needs(view: View) -> Wait | None:
        item = view.state.items.get(target.id)
        return waiting_for(context.me, item, view.state) if item else None

    def look(_: object) -> Page | None:
        with context.store.update() as view:
            return _replies_once_closed(context, view, target)

    page = block_until(context, look, timeout, needs=needs, post=target.id)
    if page is None:
        raise _timed_out(f"{target.id} is still open", timeout, f"board wait{as_option(context.me)} --for {target.id}")
    return page


def _replies_once_closed(context: Context, view: View, target: Post) -> Page | None:
    item = view.state.items.get(target.id)
    if item and not item.is_live(context.now()):
        raise TimedOut("lapsed", f"The {item.kind} {item.id} lapsed without an answer. Post it again if you need one.")
    if item and view.state.takings.of(item.id).has_failed:
        raise Refused("failed", f"The {item.kind} {item.name} has failed. See: board read {item.name}")
    if item:
        return None
    thread = view.posts.thread(target) if view.posts.get(target.id) else []
    replies = [
        post
        for post in thread
        if post.re == target.id and post.kind not in ("taking", "submission") and not post.is_empty_answer
    ]
    latest = replies[-DEFAULT_POSTS:]
    return Page(deliverable(context, view, latest), omitted=len(replies) - len(latest))


def _timed_out(what: str, timeout: Duration, again: str) -> TimedOut:
    return TimedOut("timeout", f"{what} after {write_duration(read_duration(timeout))}. To wait on: {again}")
