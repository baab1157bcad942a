"""Where things stand in a board's bytes, so that a post can be spliced in without parsing."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from board.document.text import BOM


class Layout:
    """Each place is `[byte offset, lines above it]`, and moves along when text is spliced in above it."""

    def __init__(self, newline: str, names: list[str], places: dict[str, list[int]], tidy: bool) -> None:
        self.newline = newline
        self.names = names
        self.places = places
        # Whether the format comment and the summary can be replaced as they stand.
        self.tidy = tidy

    def to_json(self) -> list[Any]:
        return [self.newline, self.names, self.places, self.tidy]

    def top(self, section: int) -> int:
        """The line from which a section's posts are counted."""
        return self.places[f"top{section}"][1]

    def append(self, data: bytearray, name: str, lines: Sequence[str]) -> tuple[int, int]:
        """Add a block at the end of the last section of this name. Returns the section and the first line."""
        section = len(self.names) - 1 - self.names[::-1].index(name)
        end = self.places[f"end{section}"]
        self._end_line(data, end[0])
        offset, above = end
        newline, block = self.newline.encode(), self._encode(["", *lines])
        crowded = offset < len(data) and data[offset] not in b"\r\n"
        data[offset:offset] = block + newline * crowded
        self.shift(offset + 1, len(block) + len(newline) * crowded, 1 + len(lines) + crowded)
        end[:] = offset + len(block), above + 1 + len(lines)
        return section, above + 2

    def replace(self, data: bytearray, part: str, lines: Sequence[str]) -> None:
        """Rewrite the `frame` or the `summary`."""
        self._end_line(data, self.places[part][0])
        (start, first), (end, last) = self.places[part], self.places[f"{part}_end"]
        text = self._encode(lines)
        data[start:end] = text
        self.shift(end, len(text) - (end - start), len(lines) - (last - first))

    def _end_line(self, data: bytearray, offset: int) -> None:
        """The last line may have no ending, and a stray `\\r` would join the next `\\n`."""
        above, newline = data[offset - 1 : offset], self.newline.encode()
        if offset > len(BOM) and above not in (b"\n", newline[:1]):
            data[offset:offset] = newline
            self.shift(offset, len(newline), 0)

    def shift(self, start: int, size: int, lines: int) -> None:
        for place in self.places.values():
            if place[0] >= start:
                place[0] += size
                place[1] += lines

    def _encode(self, lines: Sequence[str]) -> bytes:
        return (self.newline.join(lines) + self.newline).encode()
