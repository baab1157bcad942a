"""A body is data: written so that it cannot become structure, and read back as it was given."""

from __future__ import annotations

import re
from itertools import takewhile
from typing import TYPE_CHECKING, Any

from board.document.markers import split_marker
from board.document.model import MAX_BODY_BYTES
from board.document.text import (
    code_spans,
    has_controls,
    longest_run,
    spell_controls,
    unix_newlines,
    unspell_controls,
)
from board.errors import InvalidInput

if TYPE_CHECKING:
    from collections.abc import Mapping

# Flags in the header's comment that say how a body was written.
FENCED = "fenced"
SPELLED = "spelled"
PAYLOAD = "payload"

_OPENS_BLOCK = re.compile(r"\s|$|[>|<]|#{1,6}(?:\s|$)|[-+*](?:\s|$)|\d{1,9}[.)](?:\s|$)|```|~~~|\*\*|__|[-=_*|: \t]+$")
_HTML_START = r"<(?=[A-Za-z/!?])"
# Past this size, proving that markup is inert could take long, so it is fenced unproven.
_MAX_PROVEN = 16 * 1024


def check_body(text: str) -> str:
    """The text as it will read back, unless it cannot be posted."""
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
        flags.append(SPELLED)
    inert = _inert(marker, body)
    if inert is None:
        fence = "`" * max(3, longest_run(body) + 1)
        lines = [*([marker, ""] if marker else []), f"{fence}text", *body.split("\n"), fence]
        flags.append(FENCED)
    else:
        lines = _under_marker(marker, inert)
        if payload is None and _is_plain(inert):
            return lines, flags
    if payload is not None:
        lines += ["", "```json", *payload.split("\n"), "```"]
        flags.append(PAYLOAD)
    return _quoted(lines), flags


def unquote(lines: list[str]) -> str:
    if lines and lines[0].startswith(">"):
        return "\n".join([line[2:] if line.startswith("> ") else line[1:] for line in lines])
    return "\n".join(lines)


def read_body(text: str, flags: Mapping[str, str]) -> tuple[str, str | None]:
    """The body and payload in what follows a marker."""
    payload = None
    if PAYLOAD in flags and "\n```json\n" in text:
        text, _, fenced = text.rpartition("\n```json\n")
        payload = fenced.rpartition("\n")[0]
    text = text.strip()
    text = text.partition("\n")[2].rpartition("\n")[0] if FENCED in flags else text.replace("\\<", "<")
    return unspell_controls(text) if SPELLED in flags else text, payload


def _under_marker(marker: str, body: str) -> list[str]:
    lines = body.split("\n") if body else []
    if not marker:
        return lines
    # An underline would make the marker part of a heading or table, which a formatter then respells.
    is_underlined = any(line.strip() and not line.strip("=-|: \t") for line in takewhile(str.strip, lines[1:]))
    if not lines or is_underlined or (_OPENS_BLOCK.match(lines[0]) and not lines[0].startswith("**")):
        return [marker, *(["", *lines] if lines else [])]
    return [f"{marker} {lines[0]}", *lines[1:]]


def _quoted(lines: list[str]) -> list[str]:
    return [f"> {line}" if line else ">" for line in lines]


def _is_plain(body: str) -> bool:
    lines = body.split("\n") if body else []
    return not any(_OPENS_BLOCK.match(line) or split_marker(line)[0] not in ("", "done") for line in lines)


def _inert(marker: str, body: str) -> str | None:
    """The body with raw HTML escaped, or None if only a fence keeps it text."""
    if "\\<" in body:
        return None
    if "]:" not in body and not ("<" in body and re.search(_HTML_START, body)):
        return body
    if len(body) > _MAX_PROVEN:
        return None
    escaped = _escape_outside_code(body)
    is_one_plain_line = "\n" not in body and _is_plain(escaped) and "`" not in body
    if is_one_plain_line and "]:" not in body:
        return escaped
    return escaped if _renders_as_text("\n".join(_quoted(_under_marker(marker, escaped)))) else None


def _escape_outside_code(body: str) -> str:
    lines, fenced = [], False
    for line in body.split("\n"):
        fenced ^= line.lstrip().startswith(("```", "~~~"))
        pieces, at = [], 0
        for start, end, _ in [(0, len(line), "")] if fenced else code_spans(line):
            pieces += [re.sub(_HTML_START, r"\\<", line[at:start]), line[start:end]]
            at = end
        lines.append("".join(pieces) + re.sub(_HTML_START, r"\\<", line[at:]))
    return "\n".join(lines)


def _renders_as_text(markdown: str) -> bool:
    from markdown_it import MarkdownIt

    definitions: dict[str, Any] = {}
    blocks = MarkdownIt().parse(markdown, definitions)
    for token in (*blocks, *(child for block in blocks for child in block.children or ())):
        shows_escape = token.type in ("fence", "code_block", "code_inline") and "\\<" in token.content
        if shows_escape or token.type in ("html_block", "html_inline"):
            return False
    return not definitions.get("references")
