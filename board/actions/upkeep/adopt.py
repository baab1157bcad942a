"""`board adopt`: the posts of a board that was kept by hand, added as history."""

import errno
import os
import re
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from board.actions.arguments import without_secrets
from board.actions.context import Context
from board.actions.upkeep.archive import ready_to_carry, refuse_if_edited, start_next_generation
from board.document.model import Post
from board.document.parse import Document
from board.document.text import NotText
from board.errors import InvalidInput, Unavailable
from board.git.folders import folders_upwards
from board.importing.handkept.pattern import EXAMPLE, compiled
from board.importing.handkept.reading import SOURCE, Reading, as_history, read_board, read_file
from board.state.replay import Replay
from board.store import archives, files, spare
from board.store.place import DEFAULT_BOARD, Place
from board.store.store import Store
from board.store.transaction import Transaction
from board.wording import listed

# Reading by pattern takes far longer than parsing a board.
_MAX_SOURCE_BYTES = 16 * 1024 * 1024


class Skipped(NamedTuple):
    """A line of the source that is in no post."""

    line: int
    text: str


class Adoption(NamedTuple):
    """The posts that `adopt` has added, and what it has left out."""

    # Oldest first. In a dry run they have no id.
    posts: list[Post]
    skipped: list[Skipped]
    adopted_before: int = 0
    # Where the source now is, if it was the board itself.
    archive: str | None = None

    def to_json(self) -> dict[str, Any]:
        return {
            "posts": [post.to_json() | {"id": post.id or None} for post in self.posts],
            "skipped": [line._asdict() for line in self.skipped],
        }


def adopt(context: Context, source: str, *, header: str | None, is_dry: bool) -> Adoption:
    given = None if header is None else compiled(header)
    path = os.path.join(context.place.cwd, source)
    document = _parsed(source, path)
    is_the_board = os.path.exists(context.place.file) and os.path.samefile(path, context.place.file)

    reading = read_board(document, given) if is_the_board else read_file(document, given)
    if is_the_board and _has_nothing_new(document, reading, has_given_pattern=given is not None):
        return Adoption([], [], adopted_before=sum(post.is_history for post in document.posts))
    if not reading.entries:
        raise _no_pattern(source, reading, given)

    def add(target: Context) -> Adoption:
        if is_the_board:
            # The file may have changed before the lock was taken.
            return _adopt_the_board(
                context, target, lambda now: reading if now.data == document.data else read_board(now, given)
            )
        return target.write(lambda tx: _added(tx, _planned(context, document, reading, bytes(tx.data))), create=True)

    if not is_dry:
        # No post is made in the caller's name, so what is true of that name is no reason to refuse.
        return add(Context(context.store, syncer=context.syncer))
    if is_the_board and context.place.has_trace_of_board():
        # Only the board's own sidecar knows what its posts once said.
        with context.store.read() as view:
            refuse_if_edited(Transaction(view, view.snapshot, bytearray(document.data)))
    with _copy_of_the_board(context) as copy:
        added = add(copy)
    return added._replace(posts=[post._replace(id="", line=0) for post in added.posts], archive=None)


@contextmanager
def _copy_of_the_board(context: Context) -> Iterator[Context]:
    """A board to try the write on, so that a dry run fails wherever the real one would, and leaves nothing behind."""
    place = context.place
    folder = next(each for each in folders_upwards(os.path.dirname(place.file)) if os.path.exists(each))
    if not os.access(folder, os.W_OK):
        raise files.unwritable(folder, PermissionError(errno.EACCES, os.strerror(errno.EACCES)))
    with TemporaryDirectory(ignore_cleanup_errors=True) as root:
        path = Path(root, DEFAULT_BOARD)
        path.parent.mkdir(parents=True)
        if data := files.read_if_there(place.file) or spare.read(place):
            path.write_bytes(data)
        elsewhere = Place(str(path), cwd=root)
        # The temporary folder may lie in some repository, which must not be touched.
        elsewhere.worktree = elsewhere.root = elsewhere.cwd
        elsewhere.git_dir = elsewhere.spare = None
        store = Store(elsewhere, context.store.clock)
        store.settings = context.settings
        with closing(store.sidecar):
            yield Context(store)


def _has_nothing_new(board: Document, reading: Reading, has_given_pattern: bool) -> bool:
    if has_given_pattern:
        # On a board that has no history yet, a pattern that matches nothing is more likely a mistake.
        return not reading.entries and any(post.is_history for post in board.posts)
    return not reading.unread and bool(board.format_lines or board.posts)


def _parsed(source: str, path: str) -> Document:
    try:
        if os.path.isfile(path) and os.path.getsize(path) > _MAX_SOURCE_BYTES:
            raise InvalidInput("too-large", f"{source} is over 16 MiB. Split it, and adopt the oldest part first.")
        return Document(files.read(path))
    except Unavailable as error:
        raise InvalidInput(error.code, error.message.replace(path, source)) from None
    except NotText as error:
        raise InvalidInput("not-text", f"{source}: line {error.line} {error.cause}.") from None


def _no_pattern(source: str, reading: Reading, given: re.Pattern[str] | None) -> InvalidInput:
    if given:
        problem = (
            f"--header matches no line of {source} that starts a post with text. Try it on one header, in no fence."
        )
    elif reading.kept:
        problem = f"{source} is a board already, with no posts in another layout. Read it with: board read --board FILE"
    else:
        advice = f"Say what a header looks like, as in: {EXAMPLE}"
        problem = f"Cannot tell the pattern of the headers in {source}, so nothing was added. {advice}"
    return InvalidInput("no-pattern", problem)


def _planned(context: Context, source: Document, reading: Reading, board: bytes) -> Adoption:
    """What adopting would add: the entries that neither the board nor an archive has yet."""
    known = set(_adopted_keys(context, board))
    new = [entry for entry in reading.entries if entry.key not in known]
    return Adoption(
        posts=[_checked(context, source, post) for entry in new for post in as_history(entry)],
        skipped=[Skipped(line, source.line_at(line)) for line in reading.skipped],
        adopted_before=len(reading.entries) - len(new),
    )


def _checked(context: Context, source: Document, draft: Post) -> Post:
    try:
        return without_secrets(draft, context.store.allows_secrets)
    except InvalidInput as error:
        lines = listed([str(line) for line, _ in source.secrets()])
        raise InvalidInput(error.code, f"{error} | See these lines of the file: {lines}") from None


def _adopted_keys(context: Context, board: bytes) -> Iterator[str]:
    field = f" {SOURCE}="
    paths = archives.archive_paths(context.place)
    documents = [archive for _, archive in archives.read_some(paths, lambda text: field in text)]
    if field.encode() in board:
        documents.append(archives.parse(context.place.file, board))
    return (post.fields.get(SOURCE, "") for document in documents for post in document.posts)


def _added(tx: Transaction, planned: Adoption) -> Adoption:
    posts = [tx.append(draft) for draft in planned.posts]
    if posts:
        tx.finish()
    return planned._replace(posts=[tx.placed(post) for post in posts])


def _adopt_the_board(context: Context, target: Context, read: Callable[[Document], Reading]) -> Adoption:
    """Adopt the board's own file, which goes to the archive as it is.

    The next board has what format 1 read of it, and the rest as history. `target` is where it is written.
    """
    adoption = Adoption([], [])

    def choose(tx: Transaction, old: Replay) -> list[Post]:
        nonlocal adoption
        refuse_if_edited(tx)
        reading = read(old.document)
        adoption = _planned(context, old.document, reading, old.document.data)
        ends = {post.id: post.last_line for post in reading.kept}
        return [post._replace(last_line=ends[post.id]) for post in ready_to_carry(old, ends)]

    def begin(tx: Transaction) -> None:
        nonlocal adoption
        adoption = _added(tx, adoption)

    archive = start_next_generation(target, choose, begin=begin)
    return adoption._replace(archive=archive)
