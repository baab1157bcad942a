"""A new, empty board."""

import os
from datetime import datetime

from board.document.model import FormatComment
from board.state.replay import Replay
from board.store import archives, gitignore, index
from board.store.blank import blank_board, default_project
from board.store.place import Place
from board.store.reparse import snapshot_of
from board.store.sidecar.records import Records
from board.store.transaction import Transaction
from board.store.typed_text import remember_loose_text


def new_board(records: Records, place: Place, project: str | None, now: datetime) -> Transaction:
    """A transaction that starts an empty board, one generation after the archives and any board that was deleted."""
    earlier = [(archives.generation_of(path), os.path.basename(path)) for path in archives.archive_paths(place)]
    deleted = records.last_seen.format_comment()
    earlier.append((deleted.generation if deleted else 0, ""))
    generation, archive_name = max(earlier)
    comment = FormatComment(generation=generation + 1, continues=archive_name or None)
    document = blank_board(project or default_project(place), now, comment)

    if place.is_in_agent_folder:
        gitignore.ignore_board(place)
    else:
        gitignore.ignore_private_files(place)
    index.retire_deleted_board(records)
    remember_loose_text(records, document)
    tx = Transaction(records, snapshot_of(Replay(document)), bytearray(document.data))
    tx.is_changed = True
    return tx
