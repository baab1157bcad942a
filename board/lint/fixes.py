"""The mechanical repairs of `lint --fix`. None drops a word that someone typed as a post of their own."""

from __future__ import annotations

import re
from collections.abc import Mapping

from board.document.edit import Editor, carried
from board.document.merge import merge, sides_of_conflict, wording
from board.document.model import SECTIONS, Post, Span
from board.document.parse import Document
from board.document.redaction import redacted_ids
from board.lint.record import is_reformatted

_PLACEHOLDER = r"\{\{[^{}]*\}\}"


def resolve_conflicts(document: Document) -> Document:
    if not document.conflicts:
        return document
    ours, theirs = sides_of_conflict(document)
    editor = Editor(merge(ours, theirs))
    editor.set_frame(document.frame)
    return Document(editor.result())


def mend_posts(document: Document, originals: Mapping[str, str]) -> Document:
    """Give edited posts their text back, and leave one copy of each."""
    editor, redacted = Editor(document), redacted_ids(document)
    for post in document.posts:
        if post.id in originals and post.id not in redacted and not (post.sealed and document.is_intact(post)):
            editor.replace(post, _restored(document, post, originals[post.id]))
    for post in document.doubles:
        header, *body = document.lines_of(post)
        if wording(document.text_of(post)) == wording(document.text_of(document.by_id[post.id])):
            editor.remove(post)
        else:
            # Other words under a copied header are someone's post, so only the borrowed seal goes.
            editor.replace(post, [re.sub(r"(?<=\*\*) · `.*| <!-- carried.*", "", header), *body])
    return Document(editor.result())


def complete_layout(document: Document) -> Document:
    """Remove the template's placeholders, and add what a new board would have."""
    editor, lines = Editor(document), document.lines
    for span in document.placeholders:
        if all(re.search(_PLACEHOLDER, line) for line in document.lines_of(span) if line.strip()):
            editor.remove(span)
    for line in document.loose:
        if re.fullmatch(rf"(?:\*\*[^*]+\*\*:? )?{_PLACEHOLDER}\s*", lines[line - 1]):
            editor.remove(Span(line, line))
    editor = Editor(document := Document(editor.result()))
    if len(document.frame_lines) != 1:
        editor.set_frame(document.frame)
    if document.summary is None:
        editor.add_summary()
    editor.clear_summary()
    for name in SECTIONS:
        editor.append(name)
    return Document(editor.result())


def _restored(document: Document, post: Post, original: str) -> list[str]:
    lines = original.split("\n")
    if post.sealed and not is_reformatted(original, document.text_of(post)):
        # What stands beyond the post's own length was typed under it.
        lines += document.lines_of(post)[len(lines) :]
    return carried(post._replace(carried=False), lines) if post.carried and "<!-- carried" not in lines[0] else lines
