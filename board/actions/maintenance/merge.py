"""`board merge`: git's merge driver for a board."""

import os

from board.core.context import Context
from board.document.conflicts import resolve_conflicts
from board.document.generations import Side, combine
from board.document.parse import Document
from board.state.replay import Replay
from board.storage import files
from board.storage.boardfile import archives
from board.storage.boardfile.change import Change
from board.storage.boardfile.reparse import snapshot_of
from board.storage.sidecar.records import scratch_records
from board.sync.merge import adopt, normalised


def merge_files(context: Context, ancestor_file: str, our_file: str, their_file: str) -> None:
    """Merge two versions by post, and leave the result in ours."""
    ancestor, ours, theirs = (_read(context, file) for file in (ancestor_file, our_file, their_file))
    merged = combine(_as_side(ours, ancestor), _as_side(theirs, ancestor), ancestor).board
    assert merged is not None
    # These are git's temporary files and not the live board, so the real sidecar has no part in this.
    path = os.path.join(context.place.cwd, our_file)
    change = Change(scratch_records(), snapshot_of(Replay(Document(b""))), bytearray(files.read(path)))
    adopt(context.store, change, merged, sources=[ours, theirs], archived=())
    change.finish()
    files.replace(path, change.data)


def _read(context: Context, file: str) -> Document:
    path = os.path.join(context.place.cwd, file)
    return resolve_conflicts(archives.parse(path, normalised(files.read(path))))


def _as_side(board: Document, ancestor: Document) -> Side:
    comment = board.format_comment
    if comment.continues and comment.generation > ancestor.format_comment.generation:
        # This side has archived. The archive may not be checked out yet, but it holds at least what the ancestor did.
        return Side(board, {"ancestor": ancestor})
    return Side(board, {})
