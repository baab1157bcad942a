"""Finds and mends a summary that has lost its heading or closing comment, and so would never be rewritten again."""

import re
from collections.abc import Sequence

from board.document.edit import Editor
from board.document.format_comment import SUMMARY_END, handwritten_summary_lines, write_summary_end
from board.document.kinds import SUMMARY
from board.document.model import TASK, Post, Span
from board.document.parse import Document

# The line with which the tool begins a summary.
_FIRST_LINE = r"As of \d{4}-\d\d-\d\d \d\d:\d\d \S+(?::|, nothing is open\.)|Nothing is open\."
_JOB_LINE = r"Job `([^`]+)`"
# A bullet, a box or an icon, and the post's name.
_POSTS_LINE = r"[-*] (?:\\?\[.\\?\]|\S+) `([^`]+)`"


def is_broken(document: Document) -> bool:
    return _first_line(document) is not None


def mend_summary(document: Document, tool_lines: Sequence[str]) -> Document:
    """Put back the summary's heading or closing comment.

    `tool_lines` are what the summary should say. Any other line counts as handwritten.
    """
    first = _first_line(document)
    if first is None:
        return document
    editor = Editor(document)
    if _has_closing_comment(document):
        editor.insert_above(first, [f"## {SUMMARY}"])
    else:
        closing_comment = write_summary_end([document.line_at(first), *tool_lines])
        below = document.lines_of(Span(first, _section_end(document, first)))
        handwritten = handwritten_summary_lines([*below, closing_comment])
        last = first + max(index for index, line in enumerate(below) if line.strip() and index not in handwritten)
        # The blank line that stood above the comment belongs inside the summary again.
        has_gap = document.lines[last : last + 2] == ["", ""]
        editor.insert(last + 1 if has_gap else last, [closing_comment])
    return Document(editor.result())


def _first_line(document: Document) -> int | None:
    """Where a broken summary begins. A section that someone merely called `Open Now` has no such line."""
    if document.summary:
        return None
    home = document.home(SUMMARY)
    if _has_closing_comment(document) == (home is not None):
        return None
    lines = document.loose
    if home is not None:
        lines = [line for line in lines if document.sections[home].line < line <= document.sections[home].last_line]
    elif document.posts:
        lines = [line for line in lines if line < document.posts[0].line]
    return next((line for line in lines if re.fullmatch(_FIRST_LINE, document.line_at(line).strip())), None)


def _has_closing_comment(document: Document) -> bool:
    return f"\n{SUMMARY_END}".encode() in document.data


def _section_end(document: Document, line: int) -> int:
    return next(section.last_line for section in document.sections if section.last_line >= line)


def posts_by_line(document: Document) -> dict[int, Post]:
    """The post that each line of the summary begins to tell of, by its id or, in a checklist, its label."""
    if document.summary is None:
        return {}
    named = {post.fields[TASK]: post for post in document.posts if post.kind == "task" and TASK in post.fields}
    found, job = {}, ""
    for line in range(document.summary.line, document.summary.last_line):
        text = document.line_at(line)
        if heading := re.match(_JOB_LINE, text):
            job = heading[1]
        elif (item := re.match(_POSTS_LINE, text)) and (
            post := document.by_id.get(item[1]) or named.get(item[1]) or named.get(f"{job}/{item[1]}")
        ):
            found[line] = post
    return found
