"""Putting back what a stale overwrite took away, while keeping what it added.

A handwritten post's id comes from its header, so it changes if the header is mended, or if the same header is written
further up. A repair also keeps such ids, and what handwritten replies meant.
"""

import os
from collections.abc import Container, Iterable, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from board.document.edit import Editor, carried
from board.document.kinds import CLOSING, HOME, SECTIONS, STATUS
from board.document.merge import wording
from board.document.model import REDACTED, FormatComment, Post
from board.document.parse import Document
from board.document.redaction import redact, redacted_ids, unredacted
from board.state.kept_meanings import Meant, Mention, Targets, keep_meanings, meant_in, with_new_ids
from board.store.archives import archived_ids, parse, read_archives
from board.store.copies import in_file_order, post_of
from board.store.last_version import last_version
from board.store.place import Place
from board.store.sidecar.posts import ARCHIVED, GONE, LIVE, Copy
from board.store.sidecar.records import Records
from board.store.snapshot import HEADERS_ADDED
from board.store.stale_save import handwritten_lost, is_stale, mark_of_words, with_latest_words
from board.store.typed_text import with_headers_added
from board.wording import counted_posts


class Repaired(NamedTuple):
    """The board as it should be, with what it took to get there."""

    document: Document
    # What was done, in words.
    repairs: list[str]
    # What handwritten replies meant, where their place no longer says so.
    assumed: Targets
    archived: set[str]
    # Whether an old copy of this generation had been saved over the board.
    was_stale: bool = False


class Missing(NamedTuple):
    """Of the posts that this machine has seen and the file lacks, those that belong on it and those in an archive."""

    lost: list[Copy]
    archived: set[str]
    is_stale_generation: bool = False


def repair_bytes(
    records: Records, place: Place, data: bytes | None, known: Mapping[str, Copy] | None = None
) -> Repaired:
    """Parse the board's bytes and repair them. If the file has gone, `data` is None, and its last version is used."""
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
    as_saved, document = document, with_headers_added(records, place, document, known) if is_saved else document
    if document is not as_saved:
        repairs.append(HEADERS_ADDED)
    document, kept_ids = _keep_ids(document, known)
    if kept_ids:
        repairs.append(f"spelled out the id of {counted_posts(kept_ids)} that replies name")
    if newcomers := _with_ids_on_record(document, known):
        document = with_new_ids(document, newcomers)
        repairs.append("told a handwritten reply from an earlier one with the same header")

    last = records.last_seen.format_comment()
    lost, archived, is_stale_generation = missing(place, document, known, last, is_saved=is_saved)
    was_stale = is_saved and is_stale(records, document, lost)
    if was_stale:
        # What had no header yet is what its author has just written.
        marks = {mark_of_words(as_saved.text_of(post)) for post in as_saved.posts if not post.sealed}
        posts = [post for post in document.posts if not post.sealed and mark_of_words(document.text_of(post)) in marks]
        outdated, document = document, with_latest_words(records, document, posts, known)
        if document is not outdated:
            repairs.append("mended or deleted again the handwritten text that an old copy had brought back")
        lost = [*lost, *handwritten_lost(records, document, known, lost)]
    saved, as_written = document, meant_in(document)
    meant = _meant_as_saved(as_written, saved, known)
    if last and is_stale_generation:
        document, lacking = _in_generation(last, document, known, place)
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
        return Repaired(document, repairs, {}, archived, was_stale)
    kept = keep_meanings(document, meant + meant_by_copies(lost, document))
    if not repairs and (kept.assumed or kept.document is not document):
        repairs.append("recorded what handwritten replies meant before an edit above them")
    return Repaired(kept.document, repairs, kept.assumed, archived, was_stale)


def missing(
    place: Place, document: Document, known: Mapping[str, Copy], last: FormatComment | None, *, is_saved: bool = True
) -> Missing:
    """Find the posts that the file lacks. `last` is the format comment as this machine last saw it.

    If the file `is_saved` by someone, they may have meant to take a handwritten post out. Not so if it is only what is
    left of a board.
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


def meant_by_copies(copies: Iterable[Copy], restored: Document) -> list[Meant]:
    """What the handwritten replies among these restored copies meant.

    A copy has only its first target, so a meaning in the document that starts with that target stands.
    """
    replies = [copy for copy in copies if not copy.sealed and copy.kind in CLOSING]
    if not replies:
        return []
    now = {each.reply: each for each in meant_in(restored)}
    meant = []
    for copy in replies:
        reply = Mention(copy.id, tuple(wording(copy.text)))
        meant.append(now[reply] if reply in now and _first_target(now[reply]) == copy.re else _of_copy(reply, copy))
    return meant


def _of_deleted_board(document: Document, known: Mapping[str, Copy], archived: Container[str]) -> list[Copy]:
    """The posts of a deleted board that has come back, which are neither in this document nor in an archive."""
    retired = [copy for copy in known.values() if copy.presence == ARCHIVED]
    return [copy for copy in retired if copy.id not in document.by_id and copy.id not in archived]


def _as_put_back(records: Records, lost: Sequence[Copy], is_carried: bool) -> list[Copy]:
    """The lost copies with their intact text, and with a carried tag if they are of an earlier generation."""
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


def _in_generation(
    comment: FormatComment, document: Document, known: Mapping[str, Copy], place: Place
) -> tuple[Document, list[Copy]]:
    """Bring a document of an earlier generation into this one. Returns it, and the copies of the posts that it lacks.

    What has been archived since is removed, and carried posts get the text that they have now.
    """
    live = {copy.id: copy for copy in known.values() if copy.presence == LIVE}
    in_live = _Versions((post_of(copy), copy.text) for copy in live.values())
    archives = read_archives(place).values()
    in_archives = _Versions((post, archive.text_of(post)) for archive in archives for post in archive.posts)
    editor = Editor(document)
    for post in document.posts:
        text = document.text_of(post)
        if (post_id := in_live.id_of(post, text)) in live:
            editor.replace(post, live.pop(post_id).text.split("\n"))
        elif in_archives.id_of(post, text):
            editor.remove(post)
    editor.set_format_comment(comment)
    return Document(editor.result()), list(live.values())


class _Versions:
    """Recognises posts. A handwritten one is known by its words, since a new one may have its header and so its id."""

    def __init__(self, posts: Iterable[tuple[Post, str]]) -> None:
        self._known_by_id: set[str] = set()
        self._by_wording: dict[Sequence[str], str] = {}
        for post, text in posts:
            if post.sealed or post.body.startswith(REDACTED):
                self._known_by_id.add(post.id)
            if not post.sealed:
                self._by_wording[tuple(wording(text))] = post.id

    def id_of(self, post: Post, text: str) -> str:
        """The id under which this post is known. Empty if it is not known."""
        if post.id in self._known_by_id:
            return post.id
        return "" if post.sealed else self._by_wording.get(tuple(wording(text)), "")


def _keep_ids(document: Document, known: Mapping[str, Copy]) -> tuple[Document, list[str]]:
    """Give each displaced post its old id back, in a carried tag. Returns the document, and the ids kept."""
    displaced = _displaced(document, known)
    if not displaced:
        return document, []
    newcomers = {
        (post.author, post.body): post
        for post in document.posts
        if not post.sealed and not post.carried and not _is_as_known(document, post.id, known)
    }
    editor, kept = Editor(document), []
    for old in displaced:
        post = newcomers.pop((old.author, old.body), None)
        if post:
            editor.replace(post, carried(post._replace(id=old.id, depth=old.depth), document.lines_of(post)))
            kept.append(old.id)
    if not kept:
        return document, []
    return Document(editor.result()), kept


def _displaced(document: Document, known: Mapping[str, Copy]) -> list[Post]:
    """The handwritten posts that sealed ones name, and whose id now belongs to another text or to none."""
    named = {post.re for post in document.posts if post.re and post.sealed}
    for post_id, (_, targets) in document.pins.items():
        if targets is not None:
            named.update((post_id, *targets))
    displaced = []
    for post_id in sorted(named):
        copy = known.get(post_id)
        if copy is None or copy.sealed or copy.presence != LIVE or _is_as_known(document, post_id, known):
            continue
        old, now = post_of(copy), document.by_id.get(post_id)
        if now is None or (now.body != old.body and not now.carried):
            displaced.append(old)
    return displaced


def _is_as_known(document: Document, post_id: str, known: Mapping[str, Copy]) -> bool:
    post, copy = document.by_id.get(post_id), known.get(post_id)
    return post is not None and copy is not None and document.text_of(post) == copy.text


def _meant_as_saved(meant: list[Meant], document: Document, known: Mapping[str, Copy]) -> list[Meant]:
    """Correct `meant`, which is what the file says: a known reply means what it did before, unless it was moved."""
    if not meant or not known:
        return meant
    unmoved = _unmoved(document, known)
    return [_as_known(each, document, known) if each.reply.id in unmoved else each for each in meant]


def _with_ids_on_record(document: Document, known: Mapping[str, Copy]) -> list[str]:
    """The ids of new replies with the header, and so the id, of one that has left the file while its record stayed."""
    if not document.pins:
        return []
    old_records = [post.listed("saw") for post in document.posts if "saw" in post.fields and post.id in known]
    recorded = {entry.partition(":")[0] for entries in old_records for entry in entries if ":" in entry}
    newcomers = []
    for post_id in sorted(recorded & document.by_id.keys()):
        post, copy = document.by_id[post_id], known.get(post_id)
        is_known = copy and (copy.presence == LIVE or wording(copy.text) == wording(document.text_of(post)))
        if not post.carried and not is_known:
            newcomers.append(post_id)
    return newcomers


def _as_known(saved: Meant, document: Document, known: Mapping[str, Copy]) -> Meant:
    """What a reply meant by its copy, unless it or its target has been rewritten since."""
    copy, target = known[saved.reply.id], _first_target(saved)
    if target == copy.re or tuple(wording(copy.text)) != saved.reply.wording:
        return saved
    is_target_rewritten = copy.re not in document.by_id and target is not None and target not in known
    # Someone has mended the question, or has written the one that the reply lacked.
    return saved if is_target_rewritten or copy.re is None else _of_copy(saved.reply, copy)


def _of_copy(reply: Mention, copy: Copy) -> Meant:
    return Meant(reply, (Mention(copy.re),) if copy.re else ())


def _first_target(meant: Meant) -> str | None:
    return meant.targets[0].id if meant.targets else None


def _unmoved(document: Document, known: Mapping[str, Copy]) -> set[str]:
    """The known posts that still follow the same one, new and missing posts aside."""
    live = in_file_order(copy for copy in known.values() if copy.presence == LIVE)
    before = _predecessors([copy.id for copy in live], among=document.by_id)
    now = _predecessors([post.id for post in document.posts], among=before)
    return {post_id for post_id, above in now.items() if before[post_id] == above}


def _predecessors(ids: Iterable[str], among: Container[str]) -> dict[str, str]:
    kept = [post_id for post_id in ids if post_id in among]
    return dict(zip(kept, ["", *kept], strict=False))
