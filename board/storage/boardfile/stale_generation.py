"""Undoing an overwrite by a copy from an earlier generation."""

from collections.abc import Iterable, Mapping, Sequence

from board.document.edit import Editor
from board.document.merge import wording
from board.document.model import REDACTED, FormatComment, Post
from board.document.parse import Document
from board.storage.boardfile.copied_posts import post_of
from board.storage.sidecar.posts import LIVE, Copy


def in_generation(
    comment: FormatComment, document: Document, known: Mapping[str, Copy], archives: Iterable[Document]
) -> tuple[Document, list[Copy]]:
    """The copy less what has been archived since and with carried posts as they are now, and the posts it lacks."""
    live = {copy.id: copy for copy in known.values() if copy.presence == LIVE}
    in_live = _Versions((post_of(copy), copy.text) for copy in live.values())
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
    """Finds posts again. A handwritten one is known by its words, since a new one may have its header and so its id."""

    def __init__(self, posts: Iterable[tuple[Post, str]]) -> None:
        self._known_by_id: set[str] = set()
        self._by_wording: dict[Sequence[str], str] = {}
        for post, text in posts:
            if post.sealed or post.body.startswith(REDACTED):
                self._known_by_id.add(post.id)
            if not post.sealed:
                self._by_wording[tuple(wording(text))] = post.id

    def id_of(self, post: Post, text: str) -> str:
        """Empty if it is not among them."""
        if post.id in self._known_by_id:
            return post.id
        return "" if post.sealed else self._by_wording.get(tuple(wording(text)), "")
