"""Telling newly typed text from what the board had, and signing it for the person who typed it."""

import os
from collections.abc import Mapping
from datetime import datetime

from board.document.headers import TYPED_IN_FILE
from board.document.model import Post
from board.document.names import HUMAN, is_person
from board.document.parse import Document
from board.document.stamping import header_for, new_remarks, prints_of, stamped
from board.storage.locate import Place
from board.storage.settings import usable_settings
from board.storage.sidecar.posts import ARCHIVED, LIVE, Copy
from board.storage.sidecar.records import Records


def remember_loose_text(records: Records, document: Document) -> None:
    records.last_seen.save_loose_text(prints_of(document))


def with_typed_text_stamped(records: Records, place: Place, document: Document, known: Mapping[str, Copy]) -> Document:
    """The same document if nothing is new. On a board that this machine sees for the first time, nothing is."""
    remembered = records.last_seen.loose_text()
    if remembered is None or document.conflicts:
        return document
    prints = {place: (length, digest) for place, (length, digest) in remembered.items()}
    texts = {copy.id: copy.text for copy in known.values() if copy.presence == LIVE}
    remarks = new_remarks(document, prints, texts)
    if not remarks:
        return document
    # An editor that has not seen the header saves the rest of the sentence without it. It is still the same post.
    earlier = {
        copy.re: header
        for copy in known.values()
        if not copy.sealed and copy.presence != ARCHIVED and copy.id not in document.by_id
        if TYPED_IN_FILE in (header := copy.text.partition("\n")[0])
    }
    saved = datetime.fromtimestamp(int(os.stat(place.file).st_mtime)).astimezone()
    settings, _ = usable_settings(place.agent_folder)

    def header_of(target: Post) -> str:
        # The file knows only names, so a question to one of the `humans` is answered under that.
        author = next((name for name in target.to if is_person(name, settings.humans)), HUMAN)
        return earlier.pop(target.id, None) or header_for(target, author, saved)

    return stamped(document, remarks, header_of)
