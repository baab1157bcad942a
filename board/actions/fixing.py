"""`lint --fix`: back up a file, then mend what is mechanical."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence

from board.actions.linting import Source, typed_posts_gone
from board.actions.session import Session
from board.document.merge import wording
from board.document.parse import Document
from board.document.redaction import named_by, redact, redacted_ids
from board.document.text import NotText
from board.lint.fixes import complete_layout, mend_posts, put_back, resolve_conflicts, undo_rewording
from board.lint.model import Known, intact_texts
from board.state.replay import Replay
from board.storage import files, indexing, rows
from board.storage.change import Change, bring_up_to_date
from board.storage.indexing import snapshot_of


def fix_file(session: Session, source: Source, earlier: Sequence[Known], archives: Sequence[Document]) -> bool:
    """Returns whether anything changed. A file that is not text is left for lint to report."""
    try:
        document = Document(source.data)
    except NotText:
        return False
    archived = {post_id for archive in archives for post_id in archive.by_id}
    earlier = [old for old in earlier if old.post.id in document.by_id or old.post.id not in archived]
    if os.path.realpath(source.path) == session.place.file:
        return _fix_board(session, source, earlier)
    redacted = {post_id for each in (document, *archives) for post_id in redacted_ids(each)}
    if source.is_archive and session.store.stamp():
        redacted |= _redacted_on_board(session)
    fixed = _mended(resolve_conflicts(document), earlier, {}, [], redacted)
    data = fixed.data if source.is_archive else _finished(complete_layout(fixed))
    if data == source.data:
        return False
    try:
        _back_up(session, source, redacted | redacted_ids(fixed))
        files.replace(os.path.realpath(source.path), data)
    except OSError as error:
        raise files.unwritable(os.path.dirname(source.path), error) from None
    return True


def _fix_board(session: Session, source: Source, earlier: Sequence[Known]) -> bool:
    backed_up = False

    def back_up(redacted: set[str]) -> None:
        nonlocal backed_up
        if not backed_up:
            _back_up(session, source, redacted)
        backed_up = True

    def decide(change: Change) -> None:
        healed, known = indexing.healed(change.db, session.place, resolve_conflicts(change.document()))
        gone = typed_posts_gone(healed.document, (copy for copy in known.values() if copy.presence == rows.GONE))
        fixed = complete_layout(_mended(healed.document, earlier, rows.originals(change.db), gone, set()))
        if _finished(fixed) != change.data:
            back_up(redacted_ids(fixed))
            change.rewrite(fixed, healed.assumed, healed.archived)
            change.snapshot.gone = []
            change.check_writable()

    if session.store.read(lambda view: view.snapshot.repairs):
        # The write restores lost posts before it decides anything.
        back_up(_redacted_on_board(session))
    session.write(decide)
    return backed_up


def _redacted_on_board(session: Session) -> set[str]:
    return session.store.read(lambda view: named_by(view.select("kind = 'redaction'")))


def _mended(
    document: Document, earlier: Sequence[Known], originals: Mapping[str, str], gone: list[Known], redacted: set[str]
) -> Document:
    here = {tuple(wording(document.text_of(post))) for post in document.posts} if earlier else set()
    changed = [old for old in earlier if tuple(wording(old.text)) not in here]
    lost = {old.post.id: old for old in (*gone, *changed) if old.post.id not in document.by_id}
    document = put_back(document, lost.values())
    redacted = redacted | redacted_ids(document)
    document = undo_rewording(document, [old for old in changed if old.post.id not in redacted])
    document = Document(redact(document, redacted))
    return mend_posts(document, {**intact_texts(changed), **originals}, redacted)


def _finished(document: Document) -> bytes:
    data = bytearray(document.data)
    bring_up_to_date(snapshot_of(Replay(document)), data)
    return bytes(data)


def _back_up(session: Session, source: Source, redacted: set[str]) -> None:
    """Archives are committed, so their backups go beside the board, where git ignores them."""
    place = session.place
    is_private = source.is_archive and os.path.isdir(os.path.dirname(place.file))
    stem = place.beside(os.path.basename(source.path)) if is_private else os.path.realpath(source.path)
    path, number = f"{stem}.bak", 1
    while os.path.lexists(path):
        number += 1
        path = f"{stem}.{number}.bak"
    files.replace(path, redact(Document(source.data), redacted))
    session.notify(f"Kept the old {source.name} as {place.shown(path)}")
