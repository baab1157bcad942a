"""Laying their copy of the board beside ours, line by line, to find the sealed posts that have been put into it."""

from collections.abc import Sequence
from typing import NamedTuple

from board.document.format_comment import SUMMARY_END, read_format_comment, write_format_comment, write_summary
from board.document.layout import Layout
from board.document.model import FormatComment
from board.document.sealed import HEADER

# Lines are compared so many at a time.
_STRIDE = 64


class Block(NamedTuple):
    """A blank line and a post's lines. They stand below so many lines of the text that both copies have."""

    position: int
    lines: list[str]


def with_our_tool_parts(ours: Sequence[str], layout: Layout, theirs: list[str]) -> FormatComment | None:
    """Put our format comment and summary in the place of theirs, and return their comment.

    None unless both of theirs are as the tool wrote them.
    """
    found = None
    for part in sorted({"format_comment", "summary"} & layout.places.keys(), key=lambda part: layout.places[part]):
        (_, start), (_, end) = layout.places[part], layout.places[f"{part}_end"]
        if part == "summary":
            closing = (index for index in range(start, len(theirs)) if theirs[index].startswith(SUMMARY_END))
            lines = theirs[start : next(closing, start) + 1]
            # Its closing comment has a hash of each line that the tool wrote.
            written = write_summary(lines[1:-2])
        else:
            lines = theirs[start : start + 1]
            found = read_format_comment("".join(lines))
            written = [write_format_comment(found)]
        if lines != written:
            return None
        theirs[start : start + len(lines)] = ours[start:end]
    return found


def blocks_added(common: list[str], theirs: list[str]) -> list[Block] | None:
    """The blocks that make `theirs` of `common`, from the top down. None if they differ in any other way.

    Each list ends with the empty text that follows its last line end.
    """
    blocks: list[Block] = []
    position = added = 0
    while True:
        position = _first_difference(common, theirs, position, added)
        start = position + added
        if start >= len(theirs):
            return blocks if position == len(common) else None
        if not position or theirs[start - 1] or not HEADER.fullmatch(theirs[start]):
            return None
        end = _end_of_post(theirs, start)
        blocks.append(Block(position - 1, theirs[start - 1 : end]))
        added += end - start + 1


def _first_difference(common: list[str], theirs: list[str], index: int, added: int) -> int:
    """The first line of `common` from `index` on that is not the line `added` further down in `theirs`."""
    end = min(len(common), len(theirs) - added)
    for step in (_STRIDE, 1):
        while index + step <= end and common[index : index + step] == theirs[index + added : index + added + step]:
            index += step
    return index


def _end_of_post(lines: list[str], start: int) -> int:
    """The index of the blank line below a sealed post. The tool writes none within one."""
    return lines.index("", start)
