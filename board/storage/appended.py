"""The usual hand edit, a post typed at the end of the file, indexed without parsing the rest."""

from __future__ import annotations

import re
import sqlite3
from binascii import crc32

from board.document.model import SECTIONS, Post
from board.document.parse import Document
from board.document.text import NotText
from board.document.typed import read_header
from board.storage import index, rows
from board.storage.snapshot import Snapshot

# What these mean depends on no other post.
_SELF_CONTAINED = ("status", "decision", "question", "blocker", "note")


def checksum(data: bytes | bytearray | memoryview) -> list[int]:
    return [len(data), crc32(data)]


def take_appended(db: sqlite3.Connection, snapshot: Snapshot, data: bytes) -> bool:
    """Bring the snapshot and index up to `data`. False, with nothing changed, if that needs a full parse."""
    layout, size = snapshot.layout, snapshot.checksum[0]
    section, name = len(layout.names) - 1, layout.names[-1]
    offset, above = layout.places[f"end{section}"]
    if snapshot.repairs or snapshot.conflict or name not in SECTIONS or data[offset - 1 : offset] != b"\n":
        return False
    if len(data) <= size or checksum(memoryview(data)[:size]) != snapshot.checksum:
        return False
    tail = _parsed_tail(name, data[offset:])
    if tail is None or any(rows.copies(db, "id = ?", post.id) for post in tail.posts):
        return False
    new = []
    for found in tail.posts:
        # The tail's first line is the heading that it was given.
        post = found._replace(line=found.line + above - 1, section=section)
        snapshot.state.apply(post)
        new.append((post, index.row_of(post, tail.text_of(found), layout)))
    index.add(db, new, snapshot.state.members)
    last = tail.posts[-1]
    length = sum(map(len, tail.data.splitlines(keepends=True)[1 : last.last_line]))
    layout.places[f"end{section}"] = [offset + length, above + last.last_line - 1]
    snapshot.unrecorded.append(last.id)
    return True


def _parsed_tail(section: str, data: bytes) -> Document | None:
    """The new text on its own, if nothing above it could change how it reads."""
    try:
        tail = Document(f"## {section}\n".encode() + data)
    except NotText:
        return None
    headers = {post.line for post in tail.posts if _stands_alone(post, tail.lines[post.line - 1])}
    if not headers or len(headers) < len(tail.posts) or tail.loose or tail.placeholders:
        return None
    others = (line for number, line in enumerate(tail.lines[1:], 2) if number not in headers)
    is_prose = not any(re.match(r"\s*(?:[*_#`~<>=|]|-[- ]*$)", line) for line in others)
    return tail if is_prose and b"-->" not in data else None


def _stands_alone(post: Post, line: str) -> bool:
    header = read_header(line)
    return bool(header and header.certain) and post.kind in _SELF_CONTAINED and not (post.sealed or post.re)
