"""Taking another copy of the board into this one: from a remote, a spoke's branch or a git merge."""

import os
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from board.document.generations import Side, combine, needs_archives
from board.document.merge import resolve_conflicts
from board.document.model import FORMAT, MAX_BOARD_BYTES
from board.document.parse import Document
from board.document.redaction import redacted_ids
from board.document.text import BOM, NotText, newline_of
from board.errors import Unavailable
from board.state.kept_meanings import keep_meanings, meant_in
from board.store import archives, files
from board.store.permissions import make_folders, mode_for_copies
from board.store.scrub import scrub
from board.store.sidecar.posts import LIVE
from board.store.stale_save import with_latest_words
from board.store.store import Store
from board.store.transaction import Transaction
from board.store.write import write
from board.sync.revisions import Stored, let_git_overwrite

_RECORDED = "Recorded what handwritten replies meant before a merge."


class Taken(NamedTuple):
    """How many posts were new here, the ids of those that the other copy lacks, and the newest copy's number."""

    received: int
    lacking: list[str]
    newest_seq: int


def as_side(store: Store, stored: Stored, origin: str) -> Side:
    """What can be read of a commit's files. A file that is no text counts as absent, and so deletes nothing."""
    board = _readable_board(store, stored, origin)
    readable_archives = {}
    for name, data in stored.archives.items():
        if archives.is_archive_name(store.place, name) and (archive := _readable(store, name, data, origin)):
            readable_archives[name] = archive
    return Side(board, readable_archives)


def take_in(
    store: Store, theirs: Side, ancestor: Document | None, theirs_leads: bool, has_our_archives: bool = False
) -> Taken:
    """Merge their copy into ours, under the lock. The copy that leads keeps its title, order and archives' names.

    A side that `has_our_archives`, byte for byte, is given without them. They are parsed only if the merge needs them.
    """
    newly_redacted: dict[str, list[str]] = {}

    def decide(tx: Transaction) -> Taken:
        tx.check_writable()
        # A board that this very write has started is empty, and simply gives way.
        gives_way = tx.is_changed and theirs.board is not None
        own = normalised(tx.data)
        board = None if gives_way else Document(with_last_line_ended(own))
        texts = map(files.read, archives.archive_paths(store.place))
        can_skip = has_our_archives and not needs_archives(board, theirs.board, ancestor, texts)
        ours = Side(board, {} if can_skip else _own_archives(store))
        other = theirs._replace(archives=ours.archives) if has_our_archives else theirs
        other = _less_outdated_words(tx, other, ancestor)
        merged = combine(other, ours, ancestor) if theirs_leads else combine(ours, other, ancestor)
        assert merged.board is not None

        _save_archives(store, ours.archives, merged.archives)
        if ours.board is None or merged.board.data != own:
            archived = {post_id for archive in merged.archives.values() for post_id in archive.by_id}
            replace_board(store, tx, merged.board, [theirs.board, ours.board], archived)
        newly_redacted.update(_newly_redacted(ours, merged))

        we_had = ours.board.by_id if ours.board else {}
        they_have = theirs.board.by_id if theirs.board else {}
        return Taken(
            received=sum(post_id not in we_had for post_id in merged.board.by_id),
            lacking=[post.id for post in (*merged.board.posts, *tx.appended) if post.id not in they_have],
            newest_seq=tx.copies.newest_seq(),
        )

    taken = write(store, decide, create=True, restores_any=True)
    for post_id, texts in newly_redacted.items():
        scrub(store, post_id, texts)
    return taken


def replace_board(
    store: Store, tx: Transaction, merged: Document, sources: Sequence[Document | None], archived: Collection[str]
) -> None:
    """Make the merged document the board. Where `sources` disagree on what a post meant, the first is right."""
    kept = keep_meanings(merged, meant_in(*filter(None, sources)))
    tx.rewrite(_in_style_of(tx.data, kept.document), kept.assumed, archived)
    if kept.assumed:
        tx.record_meanings(_RECORDED, store.time())


def normalised(data: bytes | bytearray) -> bytes:
    """The bytes as boards travel: with `\\n` line ends and no BOM."""
    text = bytes(data).removeprefix(BOM)
    # Looking for one byte is many times faster than looking for two.
    return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text


def with_last_line_ended(data: bytes) -> bytes:
    """The bytes of a file that an editor has saved, so that a merge does not take it for one that was cut off."""
    return data if not data or data.endswith(b"\n") else data + b"\n"


def _less_outdated_words(tx: Transaction, theirs: Side, ancestor: Document | None) -> Side:
    """Their side, with what has been mended or deleted here brought up to date, where no ancestor shows that."""
    if theirs.board is None:
        return theirs
    in_common = ancestor.by_id if ancestor else {}
    posts = [post for post in theirs.board.posts if not post.sealed and post.id not in in_common]
    if not posts:
        return theirs
    # With an ancestor, a deleted post that they have was put back on purpose.
    known = {copy.id: copy for copy in tx.copies.everything().values() if ancestor is None or copy.presence == LIVE}
    return theirs._replace(board=with_latest_words(tx, theirs.board, posts, known))


def _in_style_of(own: bytearray, document: Document) -> Document:
    """The document with the line ends and the BOM that the file here has."""
    start = bytes(own[:4096])
    styled = document.data.replace(b"\n", newline_of(start).encode())
    if start.startswith(BOM):
        styled = BOM + styled
    return document if styled == document.data else Document(styled)


def _readable_board(store: Store, stored: Stored, origin: str) -> Document | None:
    if not stored.board:
        return None
    if len(stored.board) > MAX_BOARD_BYTES:
        raise Unavailable("board-too-large", f"The board of {origin} is over 64 MiB. Archive it where it grew.")
    board = _readable(store, stored.board_path, stored.board, origin)
    if board is None:
        return None
    if not board.format_lines and not board.posts:
        store.notify(f"Skipped {stored.board_path} of {origin}: it is no board.")
        return None
    board_format = board.format_comment.format
    if board_format > FORMAT:
        raise Unavailable("newer-format", f"The board of {origin} is in format {board_format}. Upgrade board.")
    return board


def _readable(store: Store, name: str, data: bytes, origin: str) -> Document | None:
    try:
        return resolve_conflicts(Document(normalised(data)))
    except NotText as error:
        store.notify(f"Skipped {name} of {origin}: line {error.line} {error.cause}.")
        return None


def _own_archives(store: Store) -> dict[str, Document]:
    paths = archives.archive_paths(store.place)
    return {os.path.basename(path): archives.parse(path, normalised(files.read(path))) for path in paths}


def _save_archives(store: Store, old: Mapping[str, Document], new: Mapping[str, Document]) -> None:
    """Write the merged archives. New names go first, so that one that gives up its name is never without one."""
    place, folder = store.place.project, store.place.archive_folder
    for name in sorted(new, key=lambda name: name in old):
        if name not in old or old[name].data != new[name].data:
            make_folders(folder)
            files.replace(os.path.join(folder, name), new[name].data, place.beside("tmp"), mode=mode_for_copies(place))
    let_git_overwrite(place, [os.path.join(folder, name) for name in new if name not in old])
    for name in old.keys() - new.keys():
        os.unlink(os.path.join(folder, name))


def _newly_redacted(ours: Side, merged: Side) -> dict[str, list[str]]:
    """By id, the texts that stood here until the merge brought their redaction."""
    texts = {}
    for post_id in _redacted_in(merged) - _redacted_in(ours):
        for document in _documents(ours):
            if post := document.by_id.get(post_id):
                texts[post_id] = [text for text in (post.body, post.payload_text) if text]
    return texts


def _redacted_in(side: Side) -> set[str]:
    return {post_id for document in _documents(side) for post_id in redacted_ids(document)}


def _documents(side: Side) -> list[Document]:
    return [document for document in (side.board, *side.archives.values()) if document]
