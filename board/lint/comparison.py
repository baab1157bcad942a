"""Comparing posts with their earlier versions. What a formatter has only respelled counts as the same."""

from __future__ import annotations

import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from board.document.merge import wording
from board.document.model import Post
from board.document.parse import Document
from board.document.seal import CARRIED
from board.lint.model import Known, Subject

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

# Longer than any sealed post. Formatting such a text could take long, so it counts as rewritten.
_MAX_COMPARED = 80_000
_JSON_BLOCK = r'<code class="language-json">[^<]*'


class Reworded(NamedTuple):
    """An earlier post, and the post that has its id in the linted file now, if there is one."""

    old: Known
    current: Post | None


def reworded_posts(subject: Subject) -> list[Reworded]:
    """The earlier posts that neither the file nor its siblings have word for word."""
    if not subject.earlier:
        return []
    # A handwritten post's id can move, so it is also looked for by its text.
    handwritten_now = _handwritten_wordings([subject.document, *subject.siblings])
    found = []
    for old in subject.earlier:
        if old.post.id in subject.redacted or tuple(wording(old.text)) in handwritten_now:
            continue
        in_this_file = _is_kept_in(subject.document, old, may_be_reformatted=False)
        if in_this_file or any(_is_kept_in(sibling, old, may_be_reformatted=True) for sibling in subject.siblings):
            continue
        found.append(Reworded(old, subject.document.by_id.get(old.post.id)))
    return found


def keeps_wording(original: str, current: str) -> bool:
    """Whether a post still says what it said. Lines added at its end are a remark, and do not count."""
    original_wording = wording(original)
    return wording(current)[: len(original_wording)] == original_wording


@lru_cache(maxsize=64)
def is_reformatted(original: str, current: str) -> bool:
    """Whether the two render alike, as they stand or once mdformat has evened out their wrapping."""
    if max(len(original), len(current)) > _MAX_COMPARED:
        return False
    original = _without_carried_tag(original) + "\n"
    current = _without_carried_tag(current) + "\n"
    if _rendered(original) == _rendered(current):
        return True
    return _rendered(_unwrapped(original)) == _rendered(_unwrapped(current))


def _handwritten_wordings(documents: list[Document]) -> set[tuple[str, ...]]:
    wordings = set()
    for document in documents:
        for post in document.posts:
            if not post.sealed:
                wordings.add(tuple(wording(document.text_of(post))))
    return wordings


def _is_kept_in(document: Document, old: Known, *, may_be_reformatted: bool) -> bool:
    """Whether the document has the earlier post under its id."""
    post = document.by_id.get(old.post.id)
    if post is None:
        return False
    if old.post.sealed and post.sealed:
        # Its own seal says whether it was changed, and other rules report that.
        return True
    text = document.text_of(post)
    return keeps_wording(old.text, text) or (may_be_reformatted and is_reformatted(old.text, text))


def _without_carried_tag(text: str) -> str:
    return re.sub(CARRIED, "", text, count=1)


def _unwrapped(text: str) -> str:
    """The text with each paragraph on one line."""
    import mdformat

    return mdformat.text(text, options={"wrap": "no"})


def _rendered(text: str) -> str:
    """The text as HTML, less the space that a formatter may change in blocks of code."""
    html = _renderer().render(text).replace("\n</code>", "</code>")
    # Prettier lays out the JSON of a payload afresh, so all space in it is dropped.
    return re.sub(_JSON_BLOCK, lambda block: "".join(block[0].split()), html)


@cache
def _renderer() -> MarkdownIt:
    from markdown_it import MarkdownIt

    return MarkdownIt().enable("table")
