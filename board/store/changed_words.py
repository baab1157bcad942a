"""Noting that handwritten posts have been typed, mended or deleted, and telling those who had read them."""

import os
from collections.abc import Container, Mapping
from contextlib import suppress

from board.document.model import REDACTED
from board.document.parse import Document
from board.store.copies import post_of
from board.store.place import Place
from board.store.sidecar.posts import LIVE, Copy
from board.store.sidecar.records import Records
from board.store.stale_save import mark_of_words


def note_typing(records: Records, place: Place, document: Document, known: Mapping[str, Copy]) -> None:
    """Note when the file was saved, if it has new words by a person or in a handwritten answer."""
    for post in document.posts:
        if post.sealed or not (post.is_by_person or post.kind == "answer"):
            continue
        if post.id not in known or known[post.id].text != document.text_of(post):
            with suppress(OSError):
                records.last_seen.save_typed_at(os.stat(place.file).st_mtime)
            return


def note_changes(
    records: Records, document: Document, known: Mapping[str, Copy], archived: Container[str], was_stale: bool
) -> None:
    """Remember the wordings that the document no longer has, and leave a notice for each agent who had read one."""
    changed = [
        copy
        for copy in known.values()
        if not copy.sealed and copy.presence == LIVE
        if (document.text_of(post) != copy.text if (post := document.by_id.get(copy.id)) else copy.id not in archived)
    ]
    if not changed:
        return
    handwritten = [post for post in document.posts if not post.sealed]
    marks = {mark_of_words(document.text_of(post)) for post in handwritten}
    under_new_header = {post.body for post in handwritten if post.id not in known}
    for copy in changed:
        if (mark := mark_of_words(copy.text)) in marks:
            continue
        old, new = post_of(copy), document.by_id.get(copy.id)
        # An editor that never reloads makes every save stale, and its user may go back to an earlier wording.
        if new and not was_stale:
            records.last_seen.add_former_words(mark)
        is_same = old.body.split() == new.body.split() if new else old.body in under_new_header
        if is_same or not old.body or (new and new.body.startswith(REDACTED)):
            continue
        what = f"{old.author}'s {old.kind} {old.id}"
        if new and new.body:
            notice = f"{what} has changed since you read it. Go by the new wording: board read {old.id}"
        else:
            look = f"board read {old.re}" if old.re else "board status"
            notice = f"{what} has been deleted since you read it. Do not act on it. See: {look}"
        for reader in records.inbox.shown_to(old.id):
            records.inbox.leave_notice(reader, f"changed {old.id} {records.copies.newest_seq()}", notice)
