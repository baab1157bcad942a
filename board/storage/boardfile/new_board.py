"""A new, empty board."""

import os
from datetime import datetime

from board.document.model import FormatComment
from board.state.replay import Replay
from board.storage import gitignore
from board.storage.boardfile import archives, index
from board.storage.boardfile.blank import blank_board, default_project
from board.storage.boardfile.change import Change
from board.storage.boardfile.reparse import snapshot_of
from board.storage.boardfile.typed_text import remember_loose_text
from board.storage.locate import Place
from board.storage.sidecar.records import Records


def new_board(records: Records, place: Place, project: str | None, now: datetime) -> Change:
    """The next generation, after the archives and after any board that was deleted."""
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
    change = Change(records, snapshot_of(Replay(document)), bytearray(document.data))
    change.is_changed = True
    return change
