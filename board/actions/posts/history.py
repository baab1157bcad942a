"""Finding posts in the archives as well as on the board."""

import re
from collections.abc import Iterator, Sequence

from board.actions.context import Context
from board.document.model import Post
from board.document.parse import Document
from board.errors import InvalidInput
from board.state.model import State
from board.state.outcomes import threads, with_outcome
from board.state.replay import Replay
from board.store import archives
from board.store.archives import TextTest
from board.store.posts import clean_id, is_called, only_match
from board.store.store import View

# A sealed post that supersedes or retracts another.
_CORRECTION = r"(?: · re `| re=).*\n(?:Decision:|↩)"


def all_generations(context: Context, is_worth_parsing: TextTest | None = None) -> list[Post]:
    """The posts of the board and its archives: each once, where it first stood, with its latest outcome."""
    paths = archives.archive_paths(context.place)
    if paths and not context.store.has_board():
        last = Replay(archives.read_archive(paths.pop()))
        newest = [with_outcome(post, last.state) for post in last.posts]
    else:
        with context.store.read() as view:
            newest, _ = view.posts.latest(None)

    def is_needed(text: str) -> bool:
        return is_worth_parsing is None or is_worth_parsing(text) or re.search(_CORRECTION, text) is not None

    older = [post for _, archive in archives.read_some(paths, is_needed) for post in _finished(archive)]
    # A post that was not carried is no longer open, and a later generation may have corrected it.
    over = State()
    for post in (*older, *newest):
        over.corrections.note(post)
    older = [with_outcome(post, over) for post in older]
    # Handwritten posts of two generations can share an id without being the same post.
    return list({(post.id, "" if post.sealed else post.body): post for post in (*older, *newest)}.values())


def newest_archives_first(context: Context, is_worth_parsing: TextTest) -> Iterator[tuple[str, list[Post]]]:
    """The path and posts of each archive, parsed only when its turn comes."""
    for path, archive in archives.read_some(reversed(archives.archive_paths(context.place)), is_worth_parsing):
        yield path, _finished(archive)


def thread_in(posts: Sequence[Post], prefix: str) -> list[Post]:
    """The thread of the one post whose id starts like this."""
    start = clean_id(prefix)
    named = only_match(prefix, [post for post in posts if is_called(post, start)])
    parents = {post.id: post.re for post in posts}
    return next(thread for thread in threads(posts, parents) if any(post is named for post in thread))


def find_anywhere(context: Context, view: View, prefix: str) -> Post:
    try:
        return view.posts.find(prefix)
    except InvalidInput as error:
        if error.code != "unknown-id":
            raise
    return archived_thread(context, prefix)[0]


def archived_thread(context: Context, prefix: str) -> list[Post]:
    """The post with this id in any archive, and then those there that name it."""
    start = clean_id(prefix)
    archived = {post.id: post for post in archives.containing(context.place, start.partition("/")[0])}
    found = only_match(prefix, [post for post in archived.values() if is_called(post, start)])
    retracted = {post.re for post in archived.values() if post.kind == "retraction"}
    return [found, *(post for post in archived.values() if post.re == found.id and post.id not in retracted)]


def _finished(archive: Document) -> list[Post]:
    # What was still open was carried into the next generation, so nothing in an archive counts as open.
    nothing_open = State()
    return [with_outcome(post, nothing_open) for post in Replay(archive).posts]
