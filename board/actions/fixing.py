"""`lint --fix`: back up a file, then mend what is mechanical."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence

from board.actions.linting import Source, intact_texts
from board.actions.session import Session
from board.document.edit import Editor
from board.document.merge import wording
from board.document.model import HOME, STATUS
from board.document.parse import Document
from board.document.redaction import redact, redacted_ids
from board.document.text import NotText
from board.lint.fixes import complete_layout, mend_posts, resolve_conflicts
from board.lint.model import Known
from board.lint.record import is_reformatted
from board.state.replay import Replay
from board.storage import files, index
from board.storage.change import Change, bring_up_to_date
from board.storage.heal import restore
from board.storage.snapshot import Snapshot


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
    fixed = _mended(resolve_conflicts(document), earlier, {}, [])
    data = fixed.data if source.is_archive else _finished(complete_layout(fixed))
    if data == source.data:
        return False
    try:
        _back_up(session, source, redacted_ids(fixed))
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
        healed, known = session.store.healed(change.db, resolve_conflicts(change.document()))
        gone = [copy for copy in known.values() if copy.presence == index.GONE and copy.id not in healed.document.by_id]
        fixed = complete_layout(_mended(healed.document, earlier, index.originals(change.db), gone))
        if _finished(fixed) != change.data:
            back_up(redacted_ids(fixed))
            change.rewrite(fixed, healed.assumed, healed.archived)
            change.snapshot.gone = []
            change.check_writable()

    repairs = session.store.read(lambda view: (view.snapshot.repairs, view.select("kind = 'redaction'")))
    if repairs[0]:
        # The write restores lost posts before it decides anything.
        back_up({post.re for post in repairs[1] if post.re})
    session.write(decide)
    return backed_up


def _mended(
    document: Document, earlier: Sequence[Known], originals: Mapping[str, str], gone: list[index.Copy]
) -> Document:
    redacted = redacted_ids(document)
    here = {tuple(wording(document.text_of(post))) for post in document.posts}
    changed = [old for old in earlier if tuple(wording(old.text)) not in here]
    lost = {copy.id: copy for copy in gone} | {
        post.id: index.Copy(
            post.id, index.LIVE, post.depth, post.section, post.line, post.kind, post.re, text, "", post.sealed
        )
        for post, text in changed
        if post.id not in document.by_id and post.id not in redacted
    }
    editor = Editor(document)
    for old in changed:
        post = document.by_id.get(old.post.id)
        if post and not post.sealed and post.id not in redacted:
            was, now = wording(old.text), wording(document.text_of(post))
            if now[: len(was)] != was:
                editor.replace(post, old.text.split("\n"))
                if not is_reformatted(old.text, document.text_of(post)):
                    # The new wording is typed text too, so it stays, as a later post.
                    editor.append(HOME.get(post.kind, STATUS), document.lines_of(post))
    document = mend_posts(Document(editor.result()), {**intact_texts(changed), **originals})
    document = Document(restore(document, list(lost.values()), {}))
    return Document(redact(document, redacted_ids(document)))


def _finished(document: Document) -> bytes:
    data = bytearray(document.data)
    bring_up_to_date(Snapshot.of(Replay(document)), data)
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
