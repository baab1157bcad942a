"""Indexing a board by parsing it: after it changed without the tool, or when the tool rewrites it."""

import os
import time
from collections.abc import Collection, Mapping
from contextlib import suppress
from datetime import date
from itertools import accumulate

from board.document.edit import Editor, is_tidy
from board.document.layout import Layout
from board.document.model import FormatComment
from board.document.parse import Document
from board.document.summary import is_broken, mend_summary
from board.document.text import BOM
from board.importing.handkept.reading import unread_part
from board.state.open_now import summary_lines
from board.state.replay import Replay
from board.store import files, index, spare
from board.store.archive_marks import lost_archive, remember_archive
from board.store.archives import archive_paths, generation_in, keep_replaced, parse
from board.store.changed_words import note_typing
from board.store.last_version import is_same_board, spare_document
from board.store.permissions import restrict_copies
from board.store.place import NO_FILE, Place
from board.store.repair import repair_bytes
from board.store.sidecar.records import Records
from board.store.snapshot import Snapshot
from board.store.typed_text import remember_loose_text

# The longest tick of the clock by which a local file system dates its files.
_TICK_SECONDS = 0.01


def reindex(records: Records, place: Place, version: str) -> Snapshot | None:
    """Index the board as it will be once repaired, so that a lost claim is honoured in the meantime.

    Returns None if there is no file, and nothing left of one.
    """
    _outlast_tick(place.file)
    data = files.read_if_there(place.file)
    restrict_copies(place, archive_paths(place))
    snapshot = Snapshot.load(records)
    if records.last_seen.format_comment() is None and not records.copies.newest_seq():
        _start_from_spare(records, place, data)
        if data is None and records.last_seen.format_comment() is None:
            return None
    snapshot = _index_whole_file(records, place, data, gone_before=snapshot.gone if snapshot else [])
    snapshot.save(records)

    if data is None:
        version = NO_FILE
    elif not snapshot.repairs and not snapshot.conflict and records.is_shared and not spare.is_current(place):
        # What was written by hand is as much worth keeping.
        version = spare.keep(place, version)
    snapshot.save_version(records, version)
    return snapshot


def index_rewritten(
    records: Records, document: Document, assumed: Mapping[str, tuple[str, ...]] | None, archived: Collection[str]
) -> Snapshot:
    """Index a document that is about to become the board. Sealed posts that it lacks are forgotten, not restored."""
    replay = Replay(document, assumed)
    snapshot = snapshot_of(replay)
    index.update(records, replay, snapshot.layout, records.copies.everything(), archived)
    remember_loose_text(records, document)
    return snapshot


def tidied(data: bytes, snapshot: Snapshot, section: str | None) -> Document:
    """The board made ready for a write: one format comment, an empty summary, and this section if one is given."""
    editor = Editor(mend_summary(Document(data), summary_lines(snapshot.state)))
    editor.set_format_comment(snapshot.format_comment)
    editor.clear_summary()
    if section:
        editor.append(section)
    return Document(editor.result())


def snapshot_of(replay: Replay) -> Snapshot:
    document = replay.document
    snapshot = Snapshot(replay.state, _layout_of(document), document.format_comment)
    snapshot.heads = _heads_of(document)
    snapshot.depth = document.depth
    snapshot.unrecorded = replay.unrecorded()
    snapshot.is_summary_broken = is_broken(document)
    snapshot.unread_headers = len(reading.unread) if (reading := unread_part(document)) else 0
    snapshot.conflict = document.conflicts[0] if document.conflicts else None
    return snapshot


def snapshot_of_readable_part(place: Place) -> Snapshot:
    """The state of a file with bytes that are no text, for a guard that has seen no better one. It is not indexed."""
    text = files.read(place.file).decode(errors="replace").replace("\0", "")
    return snapshot_of(Replay(Document(text.encode())))


def _start_from_spare(records: Records, place: Place, data: bytes | None) -> None:
    """Fill a new sidecar from the spare.

    What took the old one, such as `git clean`, may also have taken the board or set it back.
    """
    if spare.is_current(place) or spare.read(place) == data:
        return
    document = spare_document(place)
    if document and (data is None or is_same_board(document, parse(place.file, data))):
        snapshot = index_rewritten(records, document, assumed=None, archived=())
        records.last_seen.save_format_comment(snapshot.format_comment)
    elif document:
        _archive_replaced(records, place, document)


def _archive_replaced(records: Records, place: Place, board: Document | None) -> None:
    """Keep a board in whose place someone has put another. Its name cannot be that of an archive which git brings."""
    if board and records.is_shared:
        with suppress(OSError):
            keep_replaced(place, board, date.today(), mode=spare.mode(place), suffix="-replaced")


def _lacks_its_archive(place: Place, board: Document, last: FormatComment | None) -> bool:
    """Whether a later generation has come without the archive of the one that was here."""
    comment = board.format_comment
    has_archive = comment.continues and os.path.exists(os.path.join(place.archive_folder, comment.continues))
    return last is not None and comment.generation > last.generation and not has_archive


def _index_whole_file(records: Records, place: Place, data: bytes | None, gone_before: list[str]) -> Snapshot:
    known, last = records.copies.everything(), records.last_seen.format_comment()
    if data and last and generation_in(data) < last.generation:
        # Git has set the board back, and may have taken the archive that says what is finished.
        _archive_replaced(records, place, lost_archive(place, parse(place.file, data), known))
    repaired = repair_bytes(records, place, data, known)
    if _lacks_its_archive(place, repaired.document, last):
        _archive_replaced(records, place, repair_bytes(records, place, None, known).document)
    remember_archive(place, repaired.document.format_comment)
    replay = Replay(repaired.document, repaired.assumed)
    snapshot = snapshot_of(replay)
    snapshot.repairs = repaired.repairs
    snapshot.is_file_missing = data is None
    note_typing(records, place, repaired.document, known)
    newly_gone = index.update(records, replay, snapshot.layout, known, repaired.archived, repaired.was_stale)
    remember_loose_text(records, repaired.document)
    snapshot.gone = [post_id for post_id in (*gone_before, *newly_gone) if post_id not in repaired.document.by_id]
    return snapshot


def _layout_of(document: Document) -> Layout:
    lines_above: dict[str, int] = {}
    summary = document.summary
    for number, section in enumerate(document.sections):
        # Posts under the summary are counted from its end, because it changes length at every write.
        lines_above[f"top{number}"] = summary.last_line if summary and summary.line == section.line else section.line
        lines_above[f"end{number}"] = section.last_line
    if document.format_lines:
        lines_above["format_comment"] = document.format_lines[0] - 1
        lines_above["format_comment_end"] = document.format_lines[0]
    if summary:
        lines_above["summary"] = summary.line
        lines_above["summary_end"] = summary.last_line

    first_offset = len(BOM) if document.data.startswith(BOM) else 0
    offsets = [first_offset, *accumulate(map(len, document.data.splitlines(keepends=True)))]
    places = {name: [offsets[line], line] for name, line in lines_above.items()}
    return Layout(
        document.newline,
        [section.name for section in document.sections],
        places,
        is_tidy(document) and not is_broken(document),
    )


def _heads_of(document: Document) -> dict[str, int]:
    heads = {}
    for head in document.format_comment.heads:
        post = document.by_id.get(head)
        if post is None:
            # With no depth, the next post names it in full, and lint can say which post was deleted.
            heads[head] = -1
        elif post.carried:
            # It may lack its parents, so it stays a head until a new post has named it.
            heads[head] = post.depth
    return heads | {post.id: post.depth for post in document.heads}


def _outlast_tick(path: str) -> None:
    """Wait out the clock's tick in which the file changed. A second edit within it would leave the version as it is."""
    with suppress(OSError):
        age = time.time() - os.stat(path).st_ctime
        if 0 <= age < _TICK_SECONDS:
            time.sleep(_TICK_SECONDS - age)
