"""Merges two clones' boards and archives, when either may have archived since they last met."""

import re
from collections.abc import Container, Iterable, Mapping
from typing import NamedTuple

from board.document.edit import Editor
from board.document.kinds import KINDS
from board.document.merge import is_cut_off, merge, with_redactions, wording
from board.document.model import Post
from board.document.parse import Document
from board.document.redaction import redacted_ids
from board.document.seal import ID, link_names, links_of

# The `board-2026-03-02` of `board-2026-03-02-3.md`.
_NAME_UP_TO_DATE = r".*\d{4}-\d\d-\d\d"
# In bytes, with room to spare.
_LONGEST_HEADER = 4096


class Side(NamedTuple):
    """One clone's board, if it has one, and its archives by file name."""

    board: Document | None
    archives: Mapping[str, Document]

    @property
    def generation(self) -> int:
        """The number of the board's generation.

        Boards started apart, with no archive behind them, are all of the first.
        """
        if self.board and self.board.format_comment.continues:
            return self.board.format_comment.generation
        own_ids = set()
        if self.board:
            own_ids = {post.id for post in self.board.posts if not post.carried}
        # An archive that holds this board's own posts is not behind it: a sync was cut off between the two files.
        behind = [archive for archive in self.archives.values() if own_ids.isdisjoint(archive.by_id)]
        return max((archive.format_comment.generation for archive in behind), default=0) + 1


def combine(first: Side, second: Side, ancestor: Document | None = None) -> Side:
    """Merge two sides into one.

    `first` keeps its title, order and file names, unless `second` is a generation ahead.
    """
    archives, pooled_names = _pooled(first.archives, second.archives)
    redacted: set[str] = set()
    for document in (first.board, second.board, *archives.values()):
        if document:
            redacted |= redacted_ids(document)
    archives = {name: with_redactions(archive, redacted) for name, archive in archives.items()}
    if first.board is None or second.board is None:
        return Side(first.board or second.board, archives)

    # Each board gives up the posts that went into an archive without its knowing.
    newest = max(first.generation, second.generation)
    earlier = {name: archive for name, archive in archives.items() if archive.format_comment.generation < newest}
    missed_by_first = _missed_archives(earlier, own_names=first.archives, generation=first.generation)
    missed_by_second = _missed_archives(earlier, own_names=pooled_names.values(), generation=second.generation)
    kept = _carried(first.board) & _carried(second.board)
    kept |= _still_live(first.board, missed_by_first, redacted, ancestor)
    kept |= _still_live(second.board, missed_by_second, redacted, ancestor)
    if ancestor:
        kept -= _deleted_since(ancestor, first) | _deleted_since(ancestor, second)

    if second.generation > first.generation:
        base = _with_archive_renamed(second.board, pooled_names)
        other = first.board
    else:
        base = first.board
        other = second.board
    dropped = (_ids_other_than(kept, base), _ids_other_than(kept, other))
    merged = merge(base, other, ancestor=ancestor, dropped=dropped, archives=list(archives.values()))
    return Side(merged, archives)


def needs_archives(
    first: Document | None, second: Document | None, ancestor: Document | None, archives: Iterable[bytes]
) -> bool:
    """Whether the archives that two sides both have can bear on the merge of their boards, or be changed by it."""
    if first is None or second is None:
        return True
    comments = [each.format_comment for each in (first, second, ancestor) if each]
    if not comments[0].continues or len({(each.generation, each.continues) for each in comments}) > 1:
        return True
    differing = [*_differing(first, second), *_differing(second, first)]
    on_boards = {name for board in (first, second) for post in board.posts for name in link_names(post)}
    named = [*comments[0].heads, *comments[1].heads, *(link for post in differing for link in links_of(post))]
    if not on_boards.issuperset(named) or any(post.kind == "redaction" for post in differing):
        return True
    # An archived redaction also covers a copy of its post that turns up later.
    redactions = (line for data in archives for line in _lines_of_redactions(data))
    ids = {post.id for post in differing}
    return any(not ids.isdisjoint(re.findall(ID, line)) for line in redactions)


def _differing(board: Document, other: Document) -> list[Post]:
    """The board's posts that the other lacks, or has in other words."""
    return [
        post
        for post in board.posts
        if post.id not in other.by_id or other.lines_of(other.by_id[post.id]) != board.lines_of(post)
    ]


def _lines_of_redactions(data: bytes) -> list[str]:
    """At least the headers of the redactions in a file, found without parsing it."""
    marker = KINDS["redaction"].marker.split()[-1].encode()
    starts = [found.start() for found in re.finditer(re.escape(marker), data)]
    return [data[max(0, start - _LONGEST_HEADER) : start].decode(errors="replace") for start in starts]


def _pooled(
    first: Mapping[str, Document], second: Mapping[str, Document]
) -> tuple[dict[str, Document], dict[str, str]]:
    """All archives, and the name that each of `second` has among them. Two clones can pick one name on one day."""
    pool = dict(first)
    pooled_names = {}
    for name, archive in second.items():
        pooled_name = _name_of_copy(pool, name, archive)
        if pooled_name is None:
            pooled_name = _free_name(name, taken={*pool, *second}) if name in pool else name
        elif archive.data != pool[pooled_name].data:
            archive = merge(pool[pooled_name], archive)
        pool[pooled_name] = archive
        pooled_names[name] = pooled_name
    return pool, pooled_names


def _name_of_copy(pool: Mapping[str, Document], name: str, archive: Document) -> str | None:
    """The name under which the pool already holds this archive, if it does."""
    if name in pool and _is_same(pool[name], archive, has_same_name=True):
        return name
    for other_name, other in pool.items():
        if other_name != name and _is_same(other, archive, has_same_name=False):
            return other_name
    return None


def _is_same(one: Document, other: Document, has_same_name: bool) -> bool:
    """Whether two files are copies of one archive, though either may have been edited."""
    comment = one.format_comment
    other_comment = other.format_comment
    # The format comment names an archive's newest posts, which tells it from every other.
    if comment.heads and other_comment.heads:
        return comment.heads == other_comment.heads and comment.generation == other_comment.generation
    if one.data == other.data:
        return True
    lacks_a_comment = not one.format_lines or not other.format_lines
    return has_same_name and (lacks_a_comment or comment == other_comment)


def _free_name(name: str, taken: Container[str]) -> str:
    """A name that is not taken: `board-2026-03-02.md` becomes `board-2026-03-02-2.md`, or else `-3`, and so on."""
    dated = re.match(_NAME_UP_TO_DATE, name)
    stem = dated[0] if dated else name.removesuffix(".md")
    number = 2
    while f"{stem}-{number}.md" in taken:
        number += 1
    return f"{stem}-{number}.md"


def _with_archive_renamed(board: Document, pooled_names: Mapping[str, str]) -> Document:
    """The board with a format comment that calls the archive behind it by its name in the pool."""
    comment = board.format_comment
    if comment.continues and comment.continues in pooled_names:
        comment = comment._replace(continues=pooled_names[comment.continues])
    editor = Editor(board)
    editor.set_format_comment(comment)
    return Document(editor.result())


def _missed_archives(archives: Mapping[str, Document], own_names: Container[str], generation: int) -> list[Document]:
    """The archives that a side's board does not follow on: those that the side lacks, and those that are no older."""
    missed = []
    for name, archive in archives.items():
        if name not in own_names or archive.format_comment.generation >= generation:
            missed.append(archive)
    return missed


def _still_live(
    board: Document, archives: Iterable[Document], redacted: set[str], ancestor: Document | None
) -> set[str]:
    """The identities of a board's posts, less those that are safe in one of these archives."""
    live = {post.id: _identity(board, post) for post in board.posts}
    safe = set()
    for archive in archives:
        for post in archive.posts:
            if post.id in live and (post.id in redacted or _is_whole(archive, post, board, ancestor)):
                safe.add(live[post.id])
            if not post.sealed:
                safe.add(_identity(archive, post))
    return set(live.values()) - safe


def _is_whole(archive: Document, archived: Post, board: Document, ancestor: Document | None) -> bool:
    """Whether the archive's copy is as good as the board's. A damaged one is no reason to give up a good one."""
    on_board = board.by_id[archived.id]
    if archived.sealed:
        return archive.is_intact(archived) or not board.is_intact(on_board)
    if ancestor and archived.id in ancestor.by_id:
        # Unless it was mended on the board, the archive has the latest wording.
        return on_board.body in (archived.body, ancestor.by_id[archived.id].body)
    return archived.body.startswith(on_board.body)


def _deleted_since(ancestor: Document, side: Side) -> set[str]:
    """The identities of the ancestor's handwritten posts that someone has deleted on this side.

    A side that also lacks a sealed post or a section, or that breaks off, is old or damaged, and has deleted nothing.
    """
    board = side.board
    if board is None or not board.format_lines or is_cut_off(board):
        return set()
    old = {_identity(ancestor, post): post.id for post in ancestor.posts if not post.sealed}
    generation = ancestor.format_comment.generation
    copies = [board, *(each for each in side.archives.values() if each.format_comment.generation >= generation)]
    now = {_identity(copy, post): post.id for copy in copies for post in copy.posts}
    # A mended post has a new identity under its old id.
    mended = {post_id for identity, post_id in now.items() if identity not in old}
    absent = {identity for identity, post_id in old.items() if identity not in now and post_id not in mended}
    if not absent or any(post.sealed and post.id not in now for post in ancestor.posts):
        return set()
    if {each.name for each in ancestor.sections} - {each.name for copy in copies for each in copy.sections}:
        return set()
    # A stray fence hides a post, and leaves its text.
    text = "\n".join(["", *wording("\n".join(board.lines)), ""])
    return {identity for identity in absent if f"\n{identity}\n" not in text}


def _carried(board: Document) -> set[str]:
    return {_identity(board, post) for post in board.posts if post.carried}


def _ids_other_than(kept: Container[str], board: Document) -> set[str]:
    return {post.id for post in board.posts if _identity(board, post) not in kept}


def _identity(document: Document, post: Post) -> str:
    """What identifies a post across files: its id if it is sealed, and else its words.

    In another file, a handwritten post's id may be that of another post with the same header.
    """
    return post.id if post.sealed else "\n".join(wording(document.text_of(post)))
