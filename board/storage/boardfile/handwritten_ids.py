"""Keeping a handwritten post's id when it would change under the replies that name it.

The id comes from the header, so it moves if the header is mended, or if the same header is written further up.
"""

from collections.abc import Mapping

from board.document.edit import Editor, carried
from board.document.model import Post
from board.document.parse import Document
from board.storage.boardfile.copied_posts import post_of
from board.storage.sidecar.posts import LIVE, Copy


def keep_ids(document: Document, known: Mapping[str, Copy]) -> tuple[Document, list[str]]:
    """Spell out the old id in a carried tag on each such post. Returns the document, and the ids kept."""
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
