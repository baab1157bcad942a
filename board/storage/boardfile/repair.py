"""Putting back what a stale overwrite took away, while keeping what it added."""

import os
from collections.abc import Container, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from board.document.edit import Editor, carried
from board.document.kinds import HOME
from board.document.model import FormatComment
from board.document.parse import Document
from board.document.redaction import redact, redacted_ids, unredacted
from board.document.sections import SECTIONS, STATUS
from board.state.kept_meanings import Targets, keep_meanings, meant_in, with_new_ids
from board.storage.boardfile.archives import archived_ids, parse, read_archives
from board.storage.boardfile.copied_posts import in_file_order, post_of
from board.storage.boardfile.handwritten_ids import keep_ids
from board.storage.boardfile.known_meanings import meant_as_saved, meant_by_copies, with_ids_on_record
from board.storage.boardfile.last_version import last_version
from board.storage.boardfile.snapshot import STAMPED
from board.storage.boardfile.stale_generation import in_generation
from board.storage.boardfile.typed_text import with_typed_text_stamped
from board.storage.locate import Place
from board.storage.sidecar.posts import ARCHIVED, GONE, LIVE, Copy
from board.storage.sidecar.records import Records
from board.wording import counted_posts


class Repaired(NamedTuple):
    document: Document
    # What was done, in words.
    repairs: list[str]
    # What handwritten replies meant, where their place no longer says so.
    assumed: Targets
    archived: set[str]


class Missing(NamedTuple):
    """Of the posts that this machine has seen and the file lacks, those that belong on it and those in an archive."""

    lost: list[Copy]
    archived: set[str]
    is_stale_generation: bool = False


def missing(
    place: Place, document: Document, known: Mapping[str, Copy], last: FormatComment | None, *, is_saved: bool = True
) -> Missing:
    """`last` is the format comment as this machine last saw it.

    Whoever saved the file may have meant to take a handwritten post out. Not so if it is only what is left of a board.
    """
    absent = [copy for copy in known.values() if copy.presence == LIVE and copy.id not in document.by_id]
    comment = document.format_comment
    if last is None or comment.generation == last.generation:
        return Missing(lost=[copy for copy in absent if copy.sealed or not is_saved], archived=set())
    # Only an archive that is really here excuses a post: on another git branch it may not be.
    archived = archived_ids(place)
    if comment.generation < last.generation:
        if not last.continues:
            absent += _of_deleted_board(document, known, archived)
        return Missing(lost=absent, archived=archived, is_stale_generation=True)
    if not comment.continues or not os.path.exists(os.path.join(place.archive_folder, comment.continues)):
        # A later generation came from elsewhere without its archive, so nothing can be called lost.
        return Missing(lost=[], archived=archived | {copy.id for copy in absent})
    return Missing(lost=[copy for copy in absent if copy.sealed and copy.id not in archived], archived=archived)


def _of_deleted_board(document: Document, known: Mapping[str, Copy], archived: Container[str]) -> list[Copy]:
    """A deleted board has come back. These posts were on it, and are neither in this copy nor in an archive."""
    retired = [copy for copy in known.values() if copy.presence == ARCHIVED]
    return [copy for copy in retired if copy.id not in document.by_id and copy.id not in archived]


def repair_bytes(
    records: Records, place: Place, data: bytes | None, known: Mapping[str, Copy] | None = None
) -> Repaired:
    """`data` is None if the file has gone."""
    known = records.copies.everything() if known is None else known
    if data is not None:
        return repair(records, place, parse(place.file, data), known)
    left = last_version(place, known, records.last_seen.format_comment())
    return repair(records, place, left, known, is_saved=False)._replace(repairs=["restored the file, which had gone"])


def repair(
    records: Records, place: Place, document: Document, known: Mapping[str, Copy], *, is_saved: bool = True
) -> Repaired:
    """The document as it should be, given the copies that are `known`. Changes neither the file nor the sidecar."""
    repairs = []
    as_saved, document = document, with_typed_text_stamped(records, place, document, known) if is_saved else document
    if document is not as_saved:
        repairs.append(STAMPED)
    document, kept_ids = keep_ids(document, known)
    if kept_ids:
        repairs.append(f"spelled out the id of {counted_posts(kept_ids)} that replies name")
    if newcomers := with_ids_on_record(document, known):
        document = with_new_ids(document, newcomers)
        repairs.append("told a handwritten reply from an earlier one with the same header")

    last = records.last_seen.format_comment()
    lost, archived, is_stale_generation = missing(place, document, known, last, is_saved=is_saved)
    saved, as_written = document, meant_in(document)
    meant = meant_as_saved(as_written, saved, known)
    if last and is_stale_generation:
        document, lacking = in_generation(last, document, known, read_archives(place).values())
        lost = [*(copy for copy in lost if copy.presence != LIVE), *lacking]
        before = "the last archive" if last.continues else "the board was deleted"
        repairs.append(f"undid an overwrite by a copy from before {before}")
    if lost:
        # If the board has been archived since, what is put back comes from an earlier generation.
        lost = _as_put_back(records, lost, is_carried=bool(archived) and not is_stale_generation)
        document = Document(_restore(document, lost, known))
        repairs.append(f"restored {counted_posts([copy.id for copy in lost])} that had gone from the file")

    redacted = redacted_ids(document)
    if came_back := unredacted(document, redacted):
        document = Document(redact(document, redacted))
        repairs.append(f"removed again the redacted text of {counted_posts([post.id for post in came_back])}")

    if document is saved and meant == as_written:
        # The usual hand edit. Working the meanings out again would take as long as the parse.
        return Repaired(document, repairs, {}, archived)
    kept = keep_meanings(document, meant + meant_by_copies(lost, document))
    if not repairs and (kept.assumed or kept.document is not document):
        repairs.append("recorded what handwritten replies meant before an edit above them")
    return Repaired(kept.document, repairs, kept.assumed, archived)


def _as_put_back(records: Records, lost: Sequence[Copy], is_carried: bool) -> list[Copy]:
    originals = records.copies.originals()
    intact = [copy._replace(text=originals.get(copy.id, copy.text)) for copy in lost]
    return [_tagged_as_carried(copy) for copy in intact] if is_carried else intact


def _tagged_as_carried(copy: Copy) -> Copy:
    return copy._replace(text="\n".join(carried(post_of(copy), copy.text.split("\n"))))


def _restore(document: Document, lost: Sequence[Copy], known: Mapping[str, Copy]) -> bytes:
    """Put each post back above the next one that is still there, and so below anything handwritten since."""
    lost_ids = {copy.id for copy in lost}
    there = {post_id: post for post_id, post in document.by_id.items() if post_id not in lost_ids}
    still_there = [copy for copy in known.values() if copy.id in there and copy.presence != GONE]
    editor = Editor(document)
    for _, section in groupby(in_file_order([*lost, *still_there]), key=lambda copy: (copy.presence, copy.section)):
        waiting: list[Copy] = []
        for copy in section:
            post = there.get(copy.id)
            if post is None:
                waiting.append(copy)
            elif document.sections[post.section].name == copy.heading:
                for above in waiting:
                    editor.insert_above(post.line, above.text.split("\n"))
                waiting = []
        for copy in waiting:
            heading = copy.heading if copy.heading in SECTIONS else HOME.get(copy.kind, STATUS)
            editor.append(heading, copy.text.split("\n"))
    return editor.result()
