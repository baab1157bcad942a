"""Writes a post's body so that it cannot become the board's structure, and reads it back as it was given."""

from __future__ import annotations

import re
from itertools import takewhile
from typing import TYPE_CHECKING, Any

from board.document.markers import split_marker
from board.document.model import MAX_BODY_BYTES
from board.document.text import (
    code_spans,
    has_address_before_backtick,
    has_controls,
    longest_backtick_run,
    spell_controls,
    unix_newlines,
    unspell_controls,
)
from board.errors import InvalidInput

if TYPE_CHECKING:
    from collections.abc import Mapping

# Flags in the header's comment that say how a body was written.
FENCED = "fenced"
_SPELLED = "spelled"
PAYLOAD = "payload"

# The starts of a line that markdown, or the scanner, could take for more than the text of a paragraph.
_BLOCK_STARTS = (
    r"\s|$",  # an indented or empty line
    r"[>|<]",  # a quote, a table or HTML
    r"#{1,6}(?:\s|$)",  # a heading
    r"[-+*](?:\s|$)",  # a bullet
    r"\d{1,9}[.)](?:\s|$)",  # a numbered item
    r"```|~~~",  # a fence
    r"\*\*|__",  # bold text, which could be a header
    r"[-=_*|: \t]+$",  # a rule, or the underline of a heading or table
)
_OPENS_BLOCK = re.compile("|".join(_BLOCK_STARTS))
# The `<` of `<b>`, `</b>`, `<!--` or `<?`, but not that of `a < b`.
_HTML_START = r"<(?=[A-Za-z/!?])"
_ESCAPED_HTML_START = "\\<"
# Every link definition holds this, as `[name]: /address` does.
_LINK_DEFINITION_SIGN = "]:"
_FOOTNOTE = r"(?m)^\s*\[\^[^\]\s]+\]:"
# A heading as large as the board's own, or the underline of one.
_HEADING_SIGN = r"(?m)(?:^|[ >])#{1,3} |^[ >]*(?:=+|-+) *$"
_LARGE_HEADINGS = ("h1", "h2", "h3")
_PAYLOAD_FENCE = "```json"
_MIN_FENCE_LENGTH = 3
# To check how a longer body renders could take long, so one that needs the check is fenced instead.
_MAX_CHECKED_LENGTH = 16 * 1024


def check_body(text: str) -> str:
    """The text as it will read back. Raises `InvalidInput` if it cannot be posted."""
    try:
        size = len(text.encode())
    except UnicodeEncodeError:
        raise InvalidInput("not-text", "The text is not valid UTF-8. Convert it and try again.") from None
    if size > MAX_BODY_BYTES:
        raise InvalidInput("too-large", "A post holds at most 64 KiB. Commit the text and post its path.")
    return unix_newlines(text).strip()


def write_body(marker: str, body: str, payload: str | None) -> tuple[list[str], list[str]]:
    """The lines that stand under the header, and the flags needed to read them back."""
    flags = []
    if has_controls(body):
        body = spell_controls(body)
        flags.append(_SPELLED)
    escaped = _escaped(marker, body)
    if escaped is None:
        lines = _fenced_under_marker(marker, body)
        flags.append(FENCED)
    else:
        lines = _under_marker(marker, escaped)
        if payload is None and _is_plain(escaped):
            return lines, flags
    if payload is not None:
        lines += ["", _PAYLOAD_FENCE, *payload.split("\n"), "```"]
        flags.append(PAYLOAD)
    return _quoted(lines), flags


def unquote(lines: list[str]) -> str:
    """The lines as one text, without their `> ` if they are a block quote."""
    if lines and lines[0].startswith(">"):
        lines = [line[2:] if line.startswith("> ") else line[1:] for line in lines]
    return "\n".join(lines)


def read_body(text: str, flags: Mapping[str, str]) -> tuple[str, str | None]:
    """The body and payload in what follows a marker."""
    payload = None
    if PAYLOAD in flags:
        text, payload = _split_payload(text)
    text = text.strip()
    text = _inside_fence(text) if FENCED in flags else text.replace(_ESCAPED_HTML_START, "<")
    if _SPELLED in flags:
        text = unspell_controls(text)
    return text, payload


def _split_payload(text: str) -> tuple[str, str | None]:
    body, opening_fence, rest = text.rpartition(f"\n{_PAYLOAD_FENCE}\n")
    if not opening_fence:
        return text, None
    payload, _, _closing_fence = rest.rpartition("\n")
    return body, payload


def _inside_fence(text: str) -> str:
    _opening_fence, _, rest = text.partition("\n")
    inside, _, _closing_fence = rest.rpartition("\n")
    return inside


def _fenced_under_marker(marker: str, body: str) -> list[str]:
    fence = "`" * max(_MIN_FENCE_LENGTH, longest_backtick_run(body) + 1)
    lines = [f"{fence}text", *body.split("\n"), fence]
    return [marker, "", *lines] if marker else lines


def _under_marker(marker: str, body: str) -> list[str]:
    """The marker and the body's lines. The two share a line where that changes the meaning of neither."""
    if not body:
        return [marker] if marker else []
    lines = body.split("\n")
    if not marker:
        return lines
    first, *rest = lines
    opens_block = _OPENS_BLOCK.match(first) and not first.startswith("**")
    # An underline would make the marker part of a heading or table, which a formatter then respells.
    rest_of_paragraph = takewhile(str.strip, rest)
    if opens_block or any(map(_is_underline, rest_of_paragraph)):
        return [marker, "", *lines]
    return [f"{marker} {first}", *rest]


def _is_underline(line: str) -> bool:
    """Whether the line could underline a heading or a table's header, as `===` and `|---|:-:|` do."""
    return not line.strip("=-|: \t")


def _quoted(lines: list[str]) -> list[str]:
    return [f"> {line}" if line else ">" for line in lines]


def _is_plain(body: str) -> bool:
    """Whether the body needs no quote: no line of it opens a block, or starts with a marker other than `✅`.

    Nor may one start with `#`, after which a header needs no space.
    """
    if not body:
        return True
    for line in body.split("\n"):
        marker_key, _, _ = split_marker(line)
        if _OPENS_BLOCK.match(line) or line.startswith("#") or marker_key not in ("", "done"):
            return False
    return True


def _escaped(marker: str, body: str) -> str | None:
    """The body with raw HTML escaped, or None if only a fence keeps it text."""
    if _ESCAPED_HTML_START in body:
        # Reading could not tell the body's own `\<` from an escape.
        return None
    may_define_link = _LINK_DEFINITION_SIGN in body
    may_hold_html = "<" in body and re.search(_HTML_START, body)
    may_have_heading = ("# " in body or "\n" in body) and re.search(_HEADING_SIGN, body)
    if not (may_define_link or may_hold_html or may_have_heading):
        return body
    if len(body) > _MAX_CHECKED_LENGTH or (may_hold_html and has_address_before_backtick(body)):
        return None
    escaped = _escape_outside_code(body)
    # The usual case is settled without loading a markdown parser.
    is_one_plain_line = "\n" not in body and "`" not in body and _is_plain(escaped)
    if is_one_plain_line and not may_define_link and not may_have_heading:
        return escaped
    as_written = "\n".join(_quoted(_under_marker(marker, escaped)))
    return escaped if _renders_as_text(as_written) else None


def _escape_outside_code(body: str) -> str:
    lines = []
    is_in_fence = False
    for line in body.split("\n"):
        if line.lstrip().startswith(("```", "~~~")):
            is_in_fence = not is_in_fence
        lines.append(line if is_in_fence else _escape_outside_code_spans(line))
    return "\n".join(lines)


def _escape_outside_code_spans(line: str) -> str:
    pieces = []
    text_start = 0
    for span_start, span_end, _ in code_spans(line):
        pieces.append(_escape_html(line[text_start:span_start]))
        pieces.append(line[span_start:span_end])
        text_start = span_end
    pieces.append(_escape_html(line[text_start:]))
    return "".join(pieces)


def _escape_html(text: str) -> str:
    return re.sub(_HTML_START, r"\\<", text)


def _renders_as_text(markdown: str) -> bool:
    """Whether a renderer finds no HTML, large heading, footnote or link definition, and shows none of the escapes."""
    from markdown_it import MarkdownIt

    definitions: dict[str, Any] = {}
    blocks = MarkdownIt().parse(markdown, definitions)
    tokens = list(blocks)
    for block in blocks:
        tokens.extend(block.children or [])
    for token in tokens:
        shows_escape = token.type in ("fence", "code_block", "code_inline") and _ESCAPED_HTML_START in token.content
        is_footnote = token.type == "inline" and re.search(_FOOTNOTE, token.content)
        if shows_escape or is_footnote or token.type in ("html_block", "html_inline") or token.tag in _LARGE_HEADINGS:
            return False
    return not definitions.get("references")
