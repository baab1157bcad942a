"""Telling what a person has changed in handwritten posts from what an old copy, saved over the board, merely lacks.

A save is stale if it lacks a sealed post, or has the mark of a write that the tool has since replaced. It then neither
deletes a handwritten post that its author cannot have seen, nor brings back words that were mended or deleted since.
"""

from collections.abc import Mapping, Sequence

from board.document.edit import Editor
from board.document.format_comment import write_mark_of
from board.document.merge import wording
from board.document.model import Post
from board.document.parse import Document
from board.document.seal import link_names, links_of, short_hash
from board.state.meaning import meanings
from board.store.copies import post_of
from board.store.sidecar.posts import GONE, LIVE, Copy
from board.store.sidecar.records import Records


def is_stale(records: Records, document: Document, lost: Sequence[Copy]) -> bool:
    """Whether the document is an old copy of this generation. `lost` has the sealed posts that it lacks."""
    last = records.last_seen.format_comment()
    if last is None or last.generation != document.format_comment.generation:
        return False
    return bool(lost) or write_mark_of(document.data) in records.last_seen.replaced_write_marks()


def handwritten_lost(
    records: Records, document: Document, known: Mapping[str, Copy], lost: Sequence[Copy]
) -> list[Copy]:
    """The handwritten posts that a stale save lacks, less those that its author had in view and so has deleted."""
    live = {mark_of_words(copy.text): copy for copy in known.values() if not copy.sealed and copy.presence == LIVE}
    here = {mark_of_words(document.text_of(post)): post for post in document.posts if not post.sealed}
    absent = [copy for mark, copy in live.items() if mark not in here]
    if not absent:
        return []
    targets = _targets(document)
    new = [post for mark, post in here.items() if mark not in live]
    # A mended post keeps its target, and either its header or its text.
    mended = {(targets[post.id], kept) for post in new for kept in (post.id, post.body)}
    absent = [copy for copy in absent if mended.isdisjoint({(copy.re, copy.id), (copy.re, post_of(copy).body)})]
    if _has_gap(document, lost):
        return absent
    numbers = records.copies.numbers()
    newest = max((numbers.get(post.id, 0) for post in document.posts if post.sealed), default=0)
    # What arrived before one of its sealed posts was in that copy too. The first parse found all at once.
    in_view_up_to = newest if newest > records.last_seen.first_parse_end() else 0
    return [copy for copy in absent if numbers[copy.id] > in_view_up_to]


def with_latest_words(
    records: Records, document: Document, posts: Sequence[Post], known: Mapping[str, Copy]
) -> Document:
    """The document, with these posts as they were last mended, or without them if they were deleted.

    It is the same object if none of them is outdated.
    """
    former, editor, targets = records.last_seen.former_words(), Editor(document), _targets(document)
    is_changed = False
    for post in posts:
        copy, mark = known.get(post.id), mark_of_words(document.text_of(post))
        if copy is None or copy.sealed or copy.re != targets[post.id]:
            continue
        is_last_wording = mark == mark_of_words(copy.text)
        # One that stands in another section was cut and pasted.
        is_in_place = document.sections[post.section].name == copy.heading
        if copy.presence == GONE and is_in_place and (is_last_wording or mark in former):
            editor.remove(post)
            is_changed = True
        elif copy.presence == LIVE and not is_last_wording and mark in former:
            editor.replace(post, copy.text.split("\n"))
            is_changed = True
    return Document(editor.result()) if is_changed else document


def mark_of_words(text: str) -> str:
    """A hash of a handwritten post's header and wording."""
    return short_hash("\n".join(wording(text)))


def _targets(document: Document) -> dict[str, str | None]:
    """By id, the post that each handwritten one responds to."""
    targets = {post.id: post.re for post in document.posts if not post.sealed}
    return targets | {post_id: each.targets[0] for post_id, each in meanings(document, {}).items() if each.targets}


def _has_gap(document: Document, lost: Sequence[Copy]) -> bool:
    """Whether the document names a post that it lacks, or has no format comment. It is then no whole copy, but cut."""
    named = {*document.format_comment.heads, *(link for post in document.posts for link in links_of(post))}
    return not document.format_lines or any(named.intersection(link_names(post_of(copy))) for copy in lost)
