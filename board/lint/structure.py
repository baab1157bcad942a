"""Rules about damage to the file's markdown, which runs posts together or hides them."""

from __future__ import annotations

from bisect import bisect_right
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING

from board.document.edit import spans
from board.document.model import Span
from board.document.parse import Document
from board.document.text import gist
from board.lint.model import REQUIRED_SECTIONS, Problems, Subject, rule
from board.lint.samples import handwritten

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_QUOTE_WIDTH = 20


@rule(
    severity="error",
    reason="Git's `merge=union` drops lines that two posts share, which leaves two headers on one body.",
    remedy="give each header its text again, and merge with the driver from `board setup git`",
    passes=handwritten("Status Updates", "Ana: The form is done.", "Ben: Tests pass."),
    fails="## Status Updates\n\n**Ana — 2026-03-02 10:00**\n**Ben — 2026-03-02 10:01**\nTests pass.",
)
def stacked_headers(subject: Subject) -> Problems:
    for post, following in pairwise(subject.document.posts):
        if following.line == post.line + 1 and not post.body:
            yield post.line, "this header has no text of its own, and the next follows directly"


@rule(
    severity="error",
    reason="An open fence, comment or `<script>` swallows every later section when the board is rendered.",
    remedy="close it",
    passes=handwritten("Status Updates", "Ana: Run:\n```\nmake test\n```"),
    fails=handwritten("Status Updates", "Ana: Run:\n```\nmake test"),
)
def unclosed_block(subject: Subject) -> Problems:
    yield from _blocks_left_open(subject.document)
    # A later post's fence may close an open one by chance. Then only a section that went missing shows it.
    yield from _hidden_sections(subject.document)


def _blocks_left_open(document: Document) -> Problems:
    """The fences and HTML blocks that never close. Looks only at handwritten text, since the tool leaves none open."""
    posts = [Span(post.line, post.last_line) for post in document.posts if not post.sealed]
    for span in (*posts, *document.placeholders, *_loose_runs(document)):
        lines = document.lines_of(span)
        # Parsing is slow, and most text opens no block at all.
        if not any(line.lstrip().startswith(("```", "~~~", "<")) for line in lines):
            continue
        index = _start_of_open_block(lines)
        if index is not None:
            yield span.line + index, f"{gist(lines[index], _QUOTE_WIDTH)} is never closed, and hides what follows"


def _hidden_sections(document: Document) -> Problems:
    """The sections that the board lacks although their heading stands in the file, after a blank line."""
    missing_by_heading = {f"## {name}": name for name in REQUIRED_SECTIONS if document.home(name) is None}
    if not missing_by_heading:
        return
    for line, (text_above, text) in enumerate(pairwise(document.lines), start=2):
        if text in missing_by_heading and not text_above:
            name = missing_by_heading.pop(text)
            yield line, f"the section {name} stands inside a fence or comment that opens above it"


def _loose_runs(document: Document) -> list[Span]:
    """Stretches of loose text with no post or heading in between."""
    boundaries = sorted([post.line for post in document.posts] + [section.line for section in document.sections])
    # Spans with the same number of boundaries above them have none between them.
    runs: dict[int, Span] = {}
    for span in spans(document.loose):
        boundaries_above = bisect_right(boundaries, span.line)
        run = runs.get(boundaries_above, span)
        runs[boundaries_above] = Span(run.line, span.last_line)
    return list(runs.values())


def _start_of_open_block(lines: list[str]) -> int | None:
    """The index of the line that opens a block which would swallow a heading put after these lines."""
    tokens = _block_parser().parse("\n".join(lines) + "\n\n## next\n")
    last = tokens[-1]
    if last.type in ("fence", "html_block") and last.map:
        start, _ = last.map
        return start
    return None


@cache
def _block_parser() -> MarkdownIt:
    from markdown_it import MarkdownIt

    return MarkdownIt().disable(["inline", "text_join"])
