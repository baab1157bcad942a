"""`board lint --fix`: back up a file, then mend what is mechanical."""

import os
from collections.abc import Mapping, Sequence

from board.actions.context import Context
from board.actions.upkeep.lint_sources import Source, handwritten_posts_gone, parsed
from board.document.edit import is_handwritten_reply
from board.document.merge import resolve_conflicts, sides_of_conflict, wording
from board.document.parse import Document
from board.document.redaction import ids_redacted_by, redact, redacted_ids
from board.lint.fixes import complete_layout, mend_posts, put_back, undo_rewording
from board.lint.model import Known, intact_texts
from board.state.kept_meanings import Meant, keep_meanings, meant_in
from board.state.replay import Replay
from board.store import files
from board.store.permissions import mode_for_copies
from board.store.repair import meant_by_copies, repair
from board.store.reparse import snapshot_of
from board.store.sidecar.posts import GONE
from board.store.transaction import Transaction, bring_up_to_date

_RECORDED = "Recorded what handwritten replies meant before `board lint --fix`."


def fix_file(context: Context, source: Source, earlier: Sequence[Known], archives: Sequence[Document]) -> bool:
    """Mend one file, and return whether anything changed. A file that is not text is left for lint to report."""
    document = parsed(source.data)
    if document is None:
        return False
    archived = {post_id for archive in archives for post_id in archive.by_id}
    earlier = [old for old in earlier if old.post.id in document.by_id or old.post.id not in archived]
    if source.is_live_board(context.place):
        return _fix_board(context, source, earlier)

    redacted = {post_id for each in (document, *archives) for post_id in redacted_ids(each)}
    if source.is_archive and context.store.has_board():
        redacted |= _redacted_on_board(context)
    fixed = _mended(resolve_conflicts(document), earlier, originals={}, gone=[], redacted=redacted)
    data = fixed.data if source.is_archive else _as_written(complete_layout(fixed))
    if data == source.data:
        return False
    try:
        _back_up(context, source, redacted | redacted_ids(fixed))
        files.replace(os.path.realpath(source.path), data)
    except OSError as error:
        raise files.unwritable(os.path.dirname(source.path), error) from None
    return True


def _fix_board(context: Context, source: Source, earlier: Sequence[Known]) -> bool:
    """Mend the live board under its lock. Returns whether anything changed."""
    is_backed_up = False

    def back_up_once(redacted: set[str]) -> None:
        nonlocal is_backed_up
        if not is_backed_up:
            _back_up(context, source, redacted)
        is_backed_up = True

    def decide(tx: Transaction) -> None:
        known = tx.copies.everything()
        saved = Document(bytes(tx.data))
        repaired = repair(tx, context.place, resolve_conflicts(saved), known)
        set_aside = [copy for copy in known.values() if copy.presence == GONE]
        gone = handwritten_posts_gone(repaired.document, set_aside)
        mended = _mended(repaired.document, earlier, originals=tx.copies.originals(), gone=gone, redacted=set())
        meant = [*_meant_before(saved, earlier), *meant_by_copies(set_aside, mended)]
        fixed, assumed = keep_meanings(complete_layout(mended), meant)
        if _as_written(fixed) != tx.data:
            back_up_once(redacted_ids(fixed))
            tx.rewrite(fixed, assumed, repaired.archived)
            tx.snapshot.gone = []
            tx.check_writable()
            if assumed:
                tx.record_meanings(_RECORDED, context.store.time())

    with context.store.read() as view:
        needs_repair = view.snapshot.repairs
    if needs_repair:
        # The write restores lost posts before it decides anything.
        back_up_once(_redacted_on_board(context))
    context.write(decide)
    return is_backed_up


def _meant_before(saved: Document, earlier: Sequence[Known]) -> list[Meant]:
    """What the replies meant on each side of a conflict, and at the earlier revision."""
    copies_of_board = sides_of_conflict(saved) if saved.conflicts else (saved,)
    if not any(is_handwritten_reply(old.post) for old in earlier):
        return meant_in(*copies_of_board)
    return meant_in(*copies_of_board) + meant_in(put_back(Document(b""), earlier))


def _redacted_on_board(context: Context) -> set[str]:
    with context.store.read() as view:
        return ids_redacted_by(view.posts.redactions())


def _mended(
    document: Document, earlier: Sequence[Known], *, originals: Mapping[str, str], gone: list[Known], redacted: set[str]
) -> Document:
    changed = _not_word_for_word(document, earlier)
    lost = {old.post.id: old for old in (*gone, *changed) if old.post.id not in document.by_id}
    document = put_back(document, lost.values())
    redacted = redacted | redacted_ids(document)
    document = undo_rewording(document, [old for old in changed if old.post.id not in redacted])
    document = Document(redact(document, redacted))
    return mend_posts(document, {**intact_texts(changed), **originals}, redacted)


def _not_word_for_word(document: Document, earlier: Sequence[Known]) -> list[Known]:
    """The earlier posts that the document no longer has as they were."""
    if not earlier:
        return []
    here = {tuple(wording(document.text_of(post))) for post in document.posts}
    return [old for old in earlier if tuple(wording(old.text)) not in here]


def _as_written(document: Document) -> bytes:
    """The document's bytes, with the format comment and the summary that a write would leave."""
    data = bytearray(document.data)
    bring_up_to_date(snapshot_of(Replay(document)), data)
    return bytes(data)


def _back_up(context: Context, source: Source, redacted: set[str]) -> None:
    place = context.place
    if source.is_archive and os.path.isdir(os.path.dirname(place.file)):
        # Archives are committed, so their backups go beside the board, where git ignores them.
        stem = place.beside(os.path.basename(source.path))
    else:
        stem = os.path.realpath(source.path)
    mode = os.stat(source.path).st_mode if os.path.exists(source.path) else mode_for_copies(place)
    path, number = f"{stem}.bak", 1
    while os.path.lexists(path):
        number += 1
        path = f"{stem}.{number}.bak"
    files.replace(path, redact(Document(source.data), redacted), mode=mode)
    context.notify(f"Kept the old {source.name} as {place.shown(path)}")
