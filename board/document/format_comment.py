"""Reads and writes the two parts of a board that the tool rewrites: the format comment and the summary."""

import re
from collections.abc import Sequence
from functools import lru_cache

from board.document.model import FormatComment
from board.document.seal import short_hash

FORMAT_COMMENT_START = "<!-- board format="
SUMMARY_END = "<!-- end of summary"
_TOOL_COMMENT = f"(?:{FORMAT_COMMENT_START}|{SUMMARY_END})[^<>]*-->"

_LINE_HASH_LENGTH = 3
# What a formatter adds or swaps, and so what a line hash leaves out: spacing, escapes, bullets and emphasis.
_FORMATTING = r"[\s\\*_+`-]+"
_MAX_DIGITS = 9
_MAX_WRAPPED_LINES = 20


def write_format_comment(comment: FormatComment) -> str:
    parts = [f"{FORMAT_COMMENT_START}{comment.format}"]
    if comment.generation > 1:
        parts.append(f"generation={comment.generation}")
    if comment.continues:
        parts.append(f"continues={comment.continues}")
    if comment.heads:
        parts.append(f"heads={','.join(sorted(comment.heads))}")
    parts.extend(comment.unknown)
    return " ".join(parts) + " -->"


def read_format_comment(line: str) -> FormatComment:
    """Parse the format comment. A missing or unreadable field gets its default, and an unknown one is kept."""
    inside, _, _ = line.partition("-->")
    fields = {}
    for word in inside.split():
        if "=" in word:
            name, _, value = word.partition("=")
            fields[name] = value
    format_number = _number(fields.pop("format", ""), default=1)
    generation = _number(fields.pop("generation", ""), default=1)
    continues = fields.pop("continues", None)
    heads = fields.pop("heads", "").split(",")
    return FormatComment(
        format=format_number,
        generation=generation,
        continues=continues,
        heads=tuple(head for head in heads if head),
        unknown=tuple(f"{name}={value}" for name, value in fields.items()),
    )


def write_mark_of(data: bytes | bytearray) -> str:
    """A hash of the format comment and the summary's closing comment, which tells one write from another."""
    comments = []
    for start in (FORMAT_COMMENT_START, SUMMARY_END):
        if (index := data.find(start.encode())) >= 0:
            comments.append(data[index : data.find(b"-->", index)].decode(errors="replace"))
    return short_hash("".join(comments))


def handwritten_after(comment_line: str) -> str:
    """What someone wrote on the same line as one of the tool's comments."""
    _, _, rest = comment_line.partition("-->")
    if not rest:
        return ""
    return re.sub(_TOOL_COMMENT, "", rest).strip()


def write_summary(lines: Sequence[str]) -> list[str]:
    """The lines that follow the summary's heading: these lines, then the closing comment."""
    return ["", *lines, "", write_summary_end(lines)]


def write_summary_end(lines: Sequence[str]) -> str:
    """The comment that closes the summary. Its line hashes tell the tool's lines from handwritten ones."""
    line_hashes = "".join(_line_hash(line) for line in lines if line)
    return f"{SUMMARY_END} {line_hashes} -->"


def handwritten_summary_lines(lines: Sequence[str]) -> list[int]:
    """The indexes of the handwritten lines, among those from below a summary's heading to its closing comment."""
    *content, closing_comment = lines
    listed, _, _ = closing_comment.strip().removeprefix(SUMMARY_END).partition("-->")
    line_hashes = set(re.findall(rf"\w{{{_LINE_HASH_LENGTH}}}", listed))
    handwritten = []
    index = 0
    while index < len(content):
        length = _length_of_tool_line(content, index, line_hashes)
        if not length and content[index].strip():
            handwritten.append(index)
        index += length or 1
    return handwritten


def continuation_end(lines: Sequence[str], start: int) -> int:
    """The index after a list item, whose further lines a formatter indents when it wraps one."""
    end = start + 1
    last = min(len(lines), start + _MAX_WRAPPED_LINES)
    while end < last and lines[end].startswith("  ") and lines[end].strip():
        end += 1
    return end


def _length_of_tool_line(lines: Sequence[str], start: int, line_hashes: set[str]) -> int:
    """Over how many lines the tool's line that starts here has been wrapped. 0 if it is not the tool's."""
    for end in range(continuation_end(lines, start), start, -1):
        if lines[start].strip() and _line_hash("".join(lines[start:end])) in line_hashes:
            return end - start
    return 0


@lru_cache(maxsize=256)
def _line_hash(line: str) -> str:
    return short_hash(re.sub(_FORMATTING, "", line))[:_LINE_HASH_LENGTH]


def _number(text: str, default: int) -> int:
    is_number = text.isascii() and text.isdigit() and len(text) <= _MAX_DIGITS
    return int(text) if is_number else default
