"""What is left of a board whose file has gone: the spare, and the sidecar's copies."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime

from board.document.model import FormatComment
from board.document.parse import Document
from board.document.text import NotText
from board.document.title import project_of, unwrapped_title
from board.store import spare
from board.store.blank import blank_board, default_project
from board.store.copies import post_of
from board.store.place import Place
from board.store.sidecar.posts import LIVE, Copy


def last_version(place: Place, known: Mapping[str, Copy], last: FormatComment | None) -> Document:
    """The board to which the copies are to be added: the spare, or else a blank one."""
    kept = spare_document(place)
    if kept and (last is None or kept.format_comment.generation >= last.generation):
        return kept
    times = (post_of(copy).time for copy in known.values() if copy.presence == LIVE)
    started = next(filter(None, times), None) or datetime.now()
    return blank_board(default_project(place), started, last or FormatComment())


def spare_document(place: Place) -> Document | None:
    """The spare, parsed. None if there is no spare, or none that could be the board again."""
    with suppress(NotText):
        document = Document(spare.read(place) or b"")
        if document.data and not document.conflicts:
            return document
    return None


def is_same_board(kept: Document, found: Document) -> bool:
    """Whether the file is a version of the spare's board, and not another that someone has put in its place."""
    if unwrapped_title(kept) and unwrapped_title(found):
        return project_of(kept) == project_of(found)
    return bool(found.format_lines and found.posts) and found.by_id.keys() <= kept.by_id.keys()
