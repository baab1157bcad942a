"""A new, empty board."""

import os
from collections.abc import Callable
from datetime import datetime

from board.document.model import FormatComment
from board.state.replay import Replay
from board.store import archives, gitignore, index, spare
from board.store.blank import blank_board, default_project
from board.store.place import Place
from board.store.repair import repair_bytes
from board.store.reparse import snapshot_of
from board.store.sidecar.records import Records
from board.store.transaction import Transaction
from board.store.typed_text import remember_loose_text


def new_board(
    records: Records, place: Place, project: str | None, now: datetime, notify: Callable[[str], None]
) -> Transaction:
    """Start an empty board, one generation after the last. A deleted board is archived first."""
    if records.last_seen.format_comment():
        left = repair_bytes(records, place, None).document
        if path := archives.keep_replaced(place, left, now.date(), mode=spare.mode(place)):
            notify(f"The board had been deleted, so this is a new one. The last is in {place.shown(path)}")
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
    tx.is_changed = tx.is_rewritten = True
    return tx
