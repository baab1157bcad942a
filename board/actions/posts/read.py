"""`board read`: one thread, or the posts that pass some filters."""

import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from board.actions.arguments import Duration
from board.actions.context import Caution, Context
from board.actions.page import Page, page_size
from board.actions.posts.mailbox import mark_shown, note_farewells, shown_to, under_present_name
from board.document.kinds import KINDS, OPENING
from board.document.model import Post
from board.document.names import name_key
from board.document.times import read_since
from board.errors import InvalidInput, Unavailable
from board.store.payloads import fault_in
from board.store.posts import clean_id
from board.store.store import View
from board.wording import counted, path_arguments, suggestion

DEFAULT_POSTS = 20

_Filter = Callable[[Post], bool]


class Query(NamedTuple):
    """The arguments of the command. An empty one matches anything, and any one entry of a list is enough."""

    post_id: str | None = None
    kinds: Sequence[str] = ()
    authors: Sequence[str] = ()
    addressees: Sequence[str] = ()
    paths: Sequence[str] = ()
    since: Duration | datetime | None = None
    grep: str | None = None
    trace: str | None = None
    only_open: bool = False
    only_in_force: bool = False
    archived: bool = False
    limit: int | None = None


class UnreadHeaders(Caution):
    """A notice that explains why posts are missing."""


def read(context: Context, query: Query, show: Callable[[Page], None] | None) -> Page:
    """The latest posts that match, oldest first. Those of a thread count as read once `show` returns."""
    size = page_size(query.limit, DEFAULT_POSTS)
    query = query._replace(kinds=[kind.lower() for kind in _between_commas(query.kinds)])
    if _is_plain_list(query):
        kind, author = next(iter(query.kinds), None), next(iter(query.authors), None)
        with context.store.read() as view:
            posts, total = view.posts.latest(size, kind=kind, author=author)
        _check_kinds(query.kinds, posts)
    else:
        posts, total = _search(context, query, size)
    page = Page([_checked(context, post) for post in posts], omitted=total - len(posts))
    if query.post_id is not None:
        page = page._replace(posts=[post._replace(shown_to=tuple(shown_to(context, post.id))) for post in page.posts])
    if query.post_id is None and context.store.exists():
        _tell_of_unread_headers(context)
    if show:
        show(page)
    if context.caller.name:
        note_farewells(context, page.posts)
    if query.post_id is not None and context.caller.name:
        # A thread can be read in the archives while there is no board, and so no mail.
        with suppress(Unavailable):
            mark_shown(context, page.posts)
    return page


def unread_headers(context: Context, view: View) -> UnreadHeaders | None:
    if not view.snapshot.unread_headers:
        return None
    path = context.place.shown(context.place.board)
    found = f"{path} has {counted(view.snapshot.unread_headers, 'header')}"
    command = f"board adopt {path_arguments([path])}"
    return UnreadHeaders(f"{found} in a form that board does not read. To add those posts as history: {command}")


def _tell_of_unread_headers(context: Context) -> None:
    with context.store.read() as view:
        unread = unread_headers(context, view)
    if unread:
        context.notify(unread)


def _is_plain_list(query: Query) -> bool:
    """Whether the index can answer alone, so that only the posts that are shown need be read."""
    has_value = any(value is not None for value in (query.post_id, query.since, query.grep, query.trace))
    has_more = query.addressees or query.paths or query.only_open or query.only_in_force or query.archived
    has_several = len(query.kinds) > 1 or len(_name_keys(query.authors)) > 1
    return not (has_value or has_more or has_several or "@" in "".join(query.authors))


def _search(context: Context, query: Query, size: int | None) -> tuple[list[Post], int]:
    """The posts to show, and how many match in all."""
    filters = _filters(context, query)

    def passes(post: Post) -> bool:
        return all(each(post) for each in filters)

    if query.archived or query.grep or query.paths:
        from board.actions.posts.search import Search

        search = Search(context, query.grep, query.paths)
        if query.archived:
            posts = search.candidates_anywhere(query.post_id, needs_all=query.trace is not None)
        else:
            with context.store.read() as view:
                posts = _on_board(view, query.post_id)
        found = list(filter(passes, search.matching(_in_run(context, posts, query))))
        could_be_archived = not (query.only_open or query.only_in_force or query.post_id or query.trace)
        if could_be_archived and not query.archived:
            search.tell_of_archives(passes, on_board=posts)
        shown = _cut(found, size, keep_first=True) if query.post_id else search.latest(found, size)
    else:
        with context.store.read() as view:
            posts = _on_board(view, query.post_id)
        found = list(filter(passes, _in_run(context, posts, query)))
        shown = _cut(found, size, keep_first=bool(query.post_id))
    _check_kinds(query.kinds, posts)
    return shown, len(found)


def _on_board(view: View, post_id: str | None) -> list[Post]:
    if post_id is not None:
        return view.posts.thread(view.posts.find(post_id))
    posts, _ = view.posts.latest(None)
    return posts


def _filters(context: Context, query: Query) -> list[_Filter]:
    filters: list[_Filter] = []
    if query.kinds:
        filters.append(lambda post: post.kind in query.kinds)
    if authors := _name_keys(query.authors):
        filters.append(lambda post: name_key(post.author) in authors)
    if addressees := _name_keys(query.addressees):
        filters.append(lambda post: not addressees.isdisjoint(map(name_key, _addressees_of(post))))
    if query.since is not None:
        earliest = read_since(query.since, context.store.clock())
        filters.append(lambda post: post.time is not None and post.time.timestamp() >= earliest)
    if query.only_open or query.only_in_force:
        with context.store.read() as view:
            current = _current_ids(context, view, query)
        filters.append(lambda post: post.id in current)
    return filters


def _addressees_of(post: Post) -> tuple[str, ...]:
    """Those whom the post names, and those to whom a handoff has passed it."""
    return post.to + post.item.to if post.item and post.kind in OPENING else post.to


def _current_ids(context: Context, view: View, query: Query) -> set[str]:
    """The ids of what is open or in force, as the query asks. Nothing is both, so the two options add up."""
    ids: set[str] = set()
    if query.only_open:
        ids.update(item.id for item in view.state.open_items(context.now(), with_tasks=True))
        if "claim" in query.kinds:
            ids.update(claim.id for claim in context.claims(view))
    if query.only_in_force:
        decisions, _ = view.posts.latest_decisions_in_force(sys.maxsize, context.now())
        ids.update(decision.id for decision in decisions)
    return ids


def _between_commas(values: Sequence[str]) -> list[str]:
    return [part.strip() for value in values for part in value.split(",") if part.strip()]


def _name_keys(names: Sequence[str]) -> set[str]:
    """The keys of the names, both split at commas and whole, since a handwritten name may hold a comma."""
    return {name_key(name.removeprefix("@")) for name in (*names, *_between_commas(names)) if name}


def _check_kinds(kinds: Sequence[str], posts: list[Post]) -> None:
    """Refuse an unknown kind, unless a post has it: a board from a later release may have new kinds."""
    for kind in kinds:
        if kind not in KINDS and not any(post.kind == kind for post in posts):
            hint = suggestion(kind, list(KINDS)) or f" The kinds are {', '.join(KINDS)}."
            raise InvalidInput("unknown-kind", f'No post has the kind "{kind}".{hint}')


def _in_run(context: Context, posts: list[Post], query: Query) -> list[Post]:
    """The posts of the run that `query.trace` names, if it is given. The id of any message in a run names that run."""
    if query.trace is None:
        return posts
    start = clean_id(query.trace)
    runs = {post.trace for post in posts if post.trace and (post.id.startswith(start) or post.trace.startswith(start))}
    found = [post for post in posts if post.trace in runs]
    if not query.archived and not any(post.id in runs and not post.carried for post in found):
        context.notify("That run did not begin on this board. To search the archives too, add --archived.")
    return found


def _cut(posts: list[Post], size: int | None, keep_first: bool) -> list[Post]:
    """The last `size` posts. A thread is read from its first post, so that one stays."""
    if size is None or len(posts) <= size:
        return posts
    last = posts[-size:]
    return [posts[0], *last[1:]] if keep_first else last


def _checked(context: Context, post: Post) -> Post:
    """The post as it is shown, marked and warned of if its payload fails its schema."""
    fault = fault_in(context.store, post) if post.payload_text else None
    if fault:
        context.notify(f"Do not rely on {post.id}. {fault}.")
    return under_present_name(context, post._replace(invalid=fault))
