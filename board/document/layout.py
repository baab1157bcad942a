"""Where things stand in a board's bytes, so that a post can be spliced in without parsing."""

from collections.abc import Mapping, Sequence
from typing import Any

from board.document.text import BOM


class Layout:
    """Named places in the file, each of which moves along when text is spliced in above it.

    A place is `[byte offset, number of lines above it]`. Section 2 has the places `top2` and `end2`. The format comment
    has `format_comment` and `format_comment_end`, and the summary has `summary` and `summary_end`.
    """

    def __init__(self, newline: str, names: list[str], places: dict[str, list[int]], tidy: bool) -> None:
        self.newline = newline
        # The names of the sections, from the top of the file down.
        self.names = names
        self.places = places
        # Whether the format comment and the summary can be replaced as they stand.
        self.tidy = tidy

    def to_json(self) -> list[Any]:
        return [self.newline, self.names, self.places, self.tidy]

    def top(self, section: int) -> int:
        """The line from which a section's posts are counted."""
        _, lines_above = self.places[f"top{section}"]
        return lines_above

    def append(self, data: bytearray, name: str, lines: Sequence[str]) -> tuple[int, int]:
        """Add a block at the end of the last section of this name. Returns the section and the block's first line."""
        section = max(index for index, other in enumerate(self.names) if other == name)
        end = f"end{section}"
        self._finish_line_above(data, end)
        offset, lines_above = self.places[end]

        block = ["", *lines]
        has_text_below = offset < len(data) and data[offset] not in b"\r\n"
        gap = [""] if has_text_below else []
        encoded_block = self._encode(block)
        inserted = encoded_block + self._encode(gap)
        data[offset:offset] = inserted
        # Of the places at this very offset, only the section's end moves, and it stays above the gap.
        self.shift(offset + 1, size=len(inserted), lines=len(block) + len(gap))
        self.places[end][:] = [offset + len(encoded_block), lines_above + len(block)]

        blank_line = lines_above + 1
        return section, blank_line + 1

    def insert(self, data: bytearray, section: int, above: int, lines: Sequence[str]) -> tuple[int, int]:
        """Add a block above a line of the section. Returns the block's first line, and how many lines are new."""
        start, lines_above = self.places[f"top{section}"]
        end, _ = self.places[f"end{section}"]
        passed = data[start:end].splitlines(keepends=True)[: above - 1 - lines_above]
        gap = [""] if passed and passed[-1].strip() else []
        block = [*gap, *lines, ""]
        offset, encoded = start + sum(map(len, passed)), self._encode(block)
        data[offset:offset] = encoded
        self.shift(offset + 1, size=len(encoded), lines=len(block))
        return above + len(gap), len(block)

    def replace(self, data: bytearray, part: str, lines: Sequence[str]) -> None:
        """Rewrite a part, which is `format_comment` or `summary`."""
        self._finish_line_above(data, part)
        start, lines_above_start = self.places[part]
        end, lines_above_end = self.places[f"{part}_end"]
        old_size = end - start
        old_line_count = lines_above_end - lines_above_start
        encoded = self._encode(lines)
        data[start:end] = encoded
        self.shift(end, size=len(encoded) - old_size, lines=len(lines) - old_line_count)

    def put_places(self, lines: Sequence[str], lines_above: Mapping[str, int], first_offset: int) -> None:
        """Set each place in a file of these lines, given how many of them stand above it."""
        offset, done = first_offset, 0
        for name, count in sorted(lines_above.items(), key=lambda place: place[1]):
            offset += len("".join(lines[done:count]).encode()) + (count - done) * len(self.newline)
            self.places[name], done = [offset, count], count

    def shift(self, start: int, size: int, lines: int) -> None:
        """Move each place at or after the offset `start` by so many bytes and lines."""
        for place in self.places.values():
            offset, lines_above = place
            if offset >= start:
                place[:] = [offset + size, lines_above + lines]

    def _finish_line_above(self, data: bytearray, place: str) -> None:
        """Give the line above a place an ending, if it needs one.

        The file's last line may have none. A stray `\\r` needs one too, or it would join the next `\\n`.
        """
        offset, _ = self.places[place]
        newline = self.newline.encode()
        byte_above = data[offset - 1 : offset]
        if offset > len(BOM) and byte_above not in (b"\n", newline[:1]):
            data[offset:offset] = newline
            self.shift(offset, size=len(newline), lines=0)

    def _encode(self, lines: Sequence[str]) -> bytes:
        return "".join([line + self.newline for line in lines]).encode()
