"""Shortens a post: to one line, or to as much of a question as it takes to answer it."""

import re

from board.document.kinds import ASKING
from board.document.model import Post
from board.document.text import gist

_FENCE = r" {0,3}(?:```|~~~)"
# What opens a heading, a quote or an item of a list.
_BLOCK_SIGN = r"\s*(?:#{1,6}|>|[-*+]|\d{1,9}[.)])\s+"
_BETWEEN_SENTENCES = r"(?<=[.!?])\s+|(?<=[。！？])"
_ASKS = r"[?？][\"'”’)*_]*$"
_MORE = "…"
_ENOUGH_LINES = 12
_ENOUGH_CHARACTERS = 900
_LEAST_OF_A_LINE = 40


def headline(post: Post, width: int, sure_width: int | None = None) -> str:
    """The post on one line of at most `width` characters.

    That is all of a short paragraph. Of anything else it is the first line, or for a question the sentence that asks.
    `sure_width` is for a view that may cut the line shorter. What matters most then starts within that.
    """
    body, room = post.body, sure_width or width
    if len(body) <= room and "\n" not in body:
        return gist(body, width)
    lines = [line for line in body.split("\n") if line.strip()]
    is_one_paragraph = "\n\n" not in body and not any(re.match(f"{_FENCE}|{_BLOCK_SIGN}", line) for line in lines)
    if len(body) <= room and is_one_paragraph:
        return gist(body, width)

    prose = _outside_fences(lines)
    if post.kind in ASKING and "form" not in post.fields and (asked := _what_is_asked(prose, room)):
        return gist(asked, width)
    # A post may be nothing but code.
    first = next(iter(prose or [line for line in lines if not re.match(_FENCE, line)] or lines), "")
    return gist(f"{first} {_MORE}" if len(lines) > 1 else first, width)


def enough_to_answer(post: Post) -> tuple[str, ...]:
    """The first lines of a question, and what it asks if that comes later."""
    lines = [line.rstrip() for line in post.body.split("\n") if line.strip() and not re.match(_FENCE, line)]
    kept, room = [], _ENOUGH_CHARACTERS
    for line in lines[:_ENOUGH_LINES]:
        if room > 0:
            kept.append(gist(line, max(room, _LEAST_OF_A_LINE)))
            room -= len(line)
    if room >= 0 and len(kept) == len(lines):
        return tuple(kept)
    asked = _what_is_asked(_outside_fences(post.body.split("\n")), 0)
    is_shown = asked.strip(f"{_MORE} ") in " ".join(kept)
    return (*kept, _MORE if is_shown else gist(asked, _ENOUGH_CHARACTERS // 2))


def _outside_fences(lines: list[str]) -> list[str]:
    """The lines outside code fences, without the signs that open a heading, a quote or an item of a list."""
    prose, is_in_fence = [], False
    for line in lines:
        if re.match(_FENCE, line):
            is_in_fence = not is_in_fence
        elif not is_in_fence:
            prose.append(re.sub(f"^{_BLOCK_SIGN}", "", line))
    return prose


def _what_is_asked(prose: list[str], width: int) -> str:
    """The sentences that ask something, with as many of those before them as fit. Empty if none asks."""
    sentences = [sentence for line in _unwrapped(prose) for sentence in re.split(_BETWEEN_SENTENCES, line) if sentence]
    asking = [index for index, sentence in enumerate(sentences) if re.search(_ASKS, sentence[-8:])]
    if not asking:
        return ""
    start, text = asking[0], " ".join(sentences[index] for index in asking)
    while start and len(f"{_MORE} {sentences[start - 1]} {text} {_MORE}") <= width:
        start -= 1
        text = f"{sentences[start]} {text}"
    before = f"{_MORE} " if start else ""
    after = f" {_MORE}" if asking[-1] < len(sentences) - 1 else ""
    return f"{before}{text}{after}"


def _unwrapped(lines: list[str]) -> list[str]:
    """Join wrapped lines. A line that starts in lower case goes on with the sentence above it."""
    paragraphs: list[list[str]] = []
    for line in map(str.strip, lines):
        if paragraphs and line[:1].islower():
            paragraphs[-1].append(line)
        else:
            paragraphs.append([line])
    return [" ".join(paragraph) for paragraph in paragraphs]
