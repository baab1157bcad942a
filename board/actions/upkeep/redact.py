"""`board redact`: removing a secret from the board and its archives."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from board.actions.arguments import own_words
from board.actions.context import Context
from board.document.edit import Editor, carried
from board.document.kinds import STATUS
from board.document.model import REDACTED, Post
from board.document.parse import Document
from board.document.redaction import fingerprint, remove_text, tombstone
from board.document.seal import seal_of
from board.errors import InvalidInput
from board.lint.record import gaps_in
from board.state.meaning import meanings
from board.store import archives, files
from board.store.copies import post_of
from board.store.place import Place
from board.store.posts import clean_id, is_called, only_match
from board.store.scrub import DISTINCTIVE_LENGTH, scrub
from board.store.sidecar.posts import ARCHIVED, GONE
from board.store.transaction import Transaction


class _Found(NamedTuple):
    post: Post
    header: str


def redact(context: Context, post_id: str, why: str) -> Post:
    reason, start = own_words(why), clean_id(post_id)
    if not reason:
        raise InvalidInput("empty-text", 'Say why, without repeating the secret: -m "an API key"')
    secrets: list[str] = []

    def decide(tx: Transaction) -> Post:
        nonlocal secrets
        board, archived = Document(bytes(tx.data)), archives.read_archives(context.place)
        found = _starting_with(start, tx, [*archived.values(), board])
        if not found and (deleted := _deleted_post(board, start)):
            # There is no text to remove. The redaction accepts the gap in the chain.
            return context.append(tx, "redaction", body=reason, re=deleted)

        target = only_match(post_id, [each.post for each in found.values()])
        secrets = _texts_of(target, tx)
        if any(len(text) >= DISTINCTIVE_LENGTH and text in reason for text in secrets):
            raise InvalidInput("bad-usage", 'The reason repeats the text. Describe it instead: -m "an API key"')
        if meaning := meanings(board, {}).get(target.id):
            # The words that say what this handwritten post closes are about to go, so the redaction records it.
            tx.snapshot.unrecorded.append(f"{target.id}:{'+'.join(meaning.targets)}")
        posted = context.append(tx, "redaction", body=reason, re=target.id, fields=_proof(found[target.id]))

        board = Document(bytes(tx.data))
        tx.rewrite(_without_text(board, target.id))
        _redact_archives(context.place, archived, target, carried(posted, board.lines_of(board.by_id[posted.id])))
        return posted

    posted = context.write(decide)
    scrub(context.store, posted.re or "", secrets)
    context.notify("Git history is not cleaned: if this was ever committed or synced, change the secret.")
    return posted


def _starting_with(start: str, tx: Transaction, documents: Iterable[Document]) -> dict[str, _Found]:
    """By id, the posts in these files, and those of which only the sidecar has a copy."""
    found = {}
    for document in documents:
        for post in document.posts:
            if is_called(post, start):
                found[post.id] = _Found(post, document.lines[post.line - 1])
    for copy in tx.copies.starting_with(start, [GONE, ARCHIVED]):
        if copy.presence == GONE or copy.id not in found:
            found[copy.id] = _Found(post_of(copy), copy.text.partition("\n")[0])
    return found


def _texts_of(post: Post, tx: Transaction) -> list[str]:
    """A post's body and payload as they read now, and as they were posted if it has been edited since."""
    versions = [post]
    if original := tx.copies.originals().get(post.id):
        versions += Document(original.encode()).posts
    return [text for version in versions for text in (version.body, version.payload_text) if text and text != REDACTED]


def _deleted_post(board: Document, start: str) -> str | None:
    """The id of a deleted post, as far as the chain has kept it. Lint prints a part of an id with `…` after it."""
    links = (link for link in gaps_in(board) if link.startswith(start.rstrip("…")))
    return next((link.partition("@")[0] for link in links), None)


def _proof(target: _Found) -> dict[str, str]:
    """The field by which lint knows the tombstone, or the post, from now on."""
    if target.post.sealed:
        return {"tomb": seal_of(target.post.id, tombstone(target.post, target.header))}
    return {"was": fingerprint(target.post)}


def _without_text(document: Document, post_id: str) -> Document:
    every_copy = [post for post in (*document.posts, *document.doubles) if post.id == post_id]
    return Document(remove_text(document, every_copy))


def _redact_archives(place: Place, archived: Mapping[str, Document], target: Post, redaction: list[str]) -> None:
    """Remove the text from each archive that holds the post, and add the redaction so that it lints clean alone."""
    for path, document in archived.items():
        post = document.by_id.get(target.id)
        if post and (post.sealed or fingerprint(post) == fingerprint(target)):
            editor = Editor(_without_text(document, target.id))
            editor.append(document.sections[post.section].name or STATUS, redaction)
            files.replace(path, editor.result(), place.beside("tmp"))
