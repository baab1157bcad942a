"""Keeping a typed post's id when it would change under the replies that name it."""

from __future__ import annotations

from collections.abc import Mapping

from board.document.edit import Editor, carried
from board.document.parse import Document
from board.storage.rows import LIVE, Copy


def keep_ids(document: Document, known: Mapping[str, Copy]) -> tuple[Document, list[str]]:
    """The id comes from the header, so it moves if that is mended, or if the same header is typed further up.

    Such a post gets its old id spelled out. Returns the document, and the ids kept.
    """
    named = {post.re for post in document.posts if post.re and post.sealed}
    named.update(target for _, targets in document.pins.values() for target in targets or ())
    moved = [
        copy
        for post_id in sorted(named)
        if (copy := known.get(post_id)) and not copy.sealed and copy.presence == LIVE
        if post_id not in document.by_id or document.text_of(document.by_id[post_id]) != copy.text
    ]
    if not moved:
        return document, []
    newcomers = {
        (post.author, post.body): post
        for post in document.posts
        if not (post.sealed or post.carried) and (post.id not in known or known[post.id].text != document.text_of(post))
    }
    editor, kept = Editor(document), []
    for old in map(Copy.post, moved):
        stands = document.by_id.get(old.id)
        if (not stands or stands.body != old.body) and (post := newcomers.pop((old.author, old.body), None)):
            editor.replace(post, carried(post._replace(id=old.id, depth=old.depth), document.lines_of(post)))
            kept.append(old.id)
    return Document(editor.result()) if kept else document, kept
