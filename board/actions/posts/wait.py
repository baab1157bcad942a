"""`board wait`."""

from board.actions.arguments import Duration
from board.actions.blocking import block_until
from board.actions.posts.inbox import DEFAULT_POSTS, Show, deliverable, inbox_page
from board.core.context import Context
from board.core.page import Page
from board.core.shown import mark_shown
from board.document.kinds import OPENING
from board.document.model import Post
from board.document.times import read_duration, write_duration
from board.errors import InvalidInput, Refused, TimedOut
from board.state.waits import Wait, waiting_for
from board.storage.boardfile.view import View
from board.wording import as_option


def wait(context: Context, post_id: str | None, timeout: Duration, show: Show | None) -> Page:
    """Until the post is closed, or without one until the inbox has something new."""
    context.require_name()
    page = _until_closed(context, post_id, timeout) if post_id else _until_news(context, timeout)
    if show:
        show(page)
    mark_shown(context, page.posts, is_only_printed=True)
    return page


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
        raise Refused("failed", f"The {item.kind} {item.id} has failed. See: board read {item.id}")
    if item:
        return None
    thread = view.posts.thread(target) if view.posts.get(target.id) else []
    replies = [post for post in thread if post.re == target.id and post.kind != "taking"]
    latest = replies[-DEFAULT_POSTS:]
    return Page(deliverable(context, view, latest), omitted=len(replies) - len(latest))


def _timed_out(what: str, timeout: Duration, again: str) -> TimedOut:
    return TimedOut("timeout", f"{what} after {write_duration(read_duration(timeout))}. To wait on: {again}")
