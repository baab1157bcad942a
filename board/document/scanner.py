"""Scans a board's lines once. Tests check that it agrees with markdown-it-py on all that the tool writes.

An `index` counts lines from 0, and a `line` from 1, as the records do. Each `_read_…` method takes the index at which
something starts, and returns the index at which to go on. That is also the last line that it read.
"""

import re

from board.document.blocks import (
    CONFLICT_END,
    FENCE,
    HEADING,
    SIGNS,
    BlockEnds,
    is_conflict_line,
    is_rule,
    known_section,
    sealed_body,
)
from board.document.format_comment import FORMAT_COMMENT_START, SUMMARY_END, read_format_comment
from board.document.handwritten import find_marker, read_handwritten
from board.document.headers import MAX_HEADER_LENGTH, USUAL_HEADER, Header, identity, read_header
from board.document.kinds import KINDS, SUMMARY, USUAL_SECTIONS
from board.document.model import FormatComment, Post, Section, Span
from board.document.names import name_key
from board.document.seal import sealed_length, short_hash
from board.document.sealed import HEADER, read_sealed

_ICONS = "".join(kind.icon for kind in KINDS.values())
_TITLES = "To answer, type `|Answered by an agent in your place:|Newest decisions in force:"
# How the tool's lines in the summary start: "- ❓ `", "- … and ", "As of 2026-" or "Nothing is open".
_SUMMARY_LINE = rf"[-*] (?:[{_ICONS}❌▶💬⚖]\ufe0f? (?:`|Tasks: )|… and )|As of \d{{4}}-|Nothing is open|{_TITLES}"

# A heading of this level starts a section on every board. A deeper one does where the board's own sections are as deep.
USUAL_SECTION_LEVEL = 2
_MAX_HEADING_LENGTH = 200
_MAX_UNUSUAL_HEADING_LENGTH = 40
_MAX_LINES_TO_FIRST_HEADER = 3
_MAX_WRAPPED_HEADER_LINES = 8


class Scanner:
    """Finds sections, posts and loose text. The lines in `imitations` are read as handwritten, however they look."""

    def __init__(self, lines: list[str], imitations: frozenset[int]) -> None:
        # What the scan finds. `Document` says what each is.
        self.posts: list[Post] = []
        self.sections: list[Section] = []
        self.placeholders: list[Span] = []
        self.loose: list[int] = []
        self.wrapped_headers: set[int] = set()
        self.has_conflict = False
        self.format_comments: dict[int, FormatComment] = {}
        self.summary: Span | None = None
        # The heading level of the first section for posts, or 0 until there is one.
        self.section_level = 0

        self._lines = lines
        self._imitations = imitations
        self._block_ends = BlockEnds(lines)
        # The section being read. What stands above the first heading has no name, and line 0.
        self._section_name = ""
        self._section_line = 0
        # Where a post or section ends if nothing is added. Blank lines and rules do not move it.
        self._last_text_line = 0
        # The header of the handwritten post being read, if there is one.
        self._open_header: Header | None = None
        self._open_header_line = 0
        # How often each handwritten header has come so far, by its `identity`.
        self._ordinals: dict[str, int] = {}
        self._handwritten_authors: set[str] = set()
        self._in_conflict = False
        self._scan()

    def _scan(self) -> None:
        lines = self._lines
        count = len(lines)
        index = 0
        while index < count:
            text = lines[index]
            if not text:
                index += 1
            elif text[0] not in SIGNS:
                index = self._read_text(index, end=index + 1)
            else:
                index = self._read_structure(index, text)
        self._end_section()

    def _read_structure(self, index: int, text: str) -> int:
        """Read a line that starts with one of the `SIGNS`. Most are headers in one of the two usual forms."""
        usual = USUAL_HEADER.fullmatch(text) if text[-1] == "*" else None
        if usual:
            author, written_time = usual.groups()
            return self._read_header(index, Header(author, written_time))
        sealed = HEADER.fullmatch(text)
        if sealed and index + 1 not in self._imitations:
            return self._read_sealed(index, sealed)
        return self._read_unusual_line(index)

    def _read_unusual_line(self, index: int) -> int:
        """Read a line that is no usual header. The tests' order matters, since a line may look like several things."""
        text = self._lines[index]
        stripped = text.strip()
        if not stripped:
            return index + 1
        if text.startswith(("    ", "\t")):
            return self._read_text(index, end=index + 1)
        if wrapped := self._wrapped_sealed_header(index):
            header_index, sealed = wrapped
            return self._read_wrapped_sealed(index, header_index, sealed)
        if name := self._section_of_unusual_heading(index):
            return self._read_heading(index, name)
        if header := self._handwritten_header(index):
            return self._read_header(index, header)
        if is_rule(text):
            self._close_post()
            return index + 1
        name = self._section_of_heading(text)
        if name is not None:
            return self._read_heading(index, name)
        if fence := FENCE.match(text):
            return self._read_text(index, end=self._block_ends.of_fence(index, fence["fence"]))
        if stripped.startswith((FORMAT_COMMENT_START, SUMMARY_END)):
            return self._read_tool_comment(index)
        if stripped.startswith("<!--"):
            return self._read_text(index, end=self._block_ends.of_comment(index))
        if is_conflict_line(text, self._in_conflict):
            return self._read_conflict_line(index)
        return self._read_text(index, end=index + 1)

    def _read_text(self, index: int, end: int) -> int:
        """Read plain text. It belongs to the open handwritten post, and without one it is loose."""
        # A post that someone wrote into the summary ends where the tool's lines go on.
        if self._section_name == SUMMARY and self._open_header and re.match(_SUMMARY_LINE, self._lines[index]):
            self._close_post()
        if self._open_header is None:
            self.loose += range(index + 1, end + 1)
        self._last_text_line = end
        return end

    def _read_tool_comment(self, index: int) -> int:
        """Read the format comment, or the comment that ends the summary."""
        self._close_post()
        line = index + 1
        self._last_text_line = line
        text = self._lines[index].strip()
        if text.startswith(FORMAT_COMMENT_START):
            self.format_comments[line] = read_format_comment(text)
        elif self._section_name == SUMMARY and self.summary is None:
            # Each is rewritten on its own, so the summary may not enclose the format comment.
            last_format_line = max(self.format_comments, default=0)
            if last_format_line < self._section_line:
                self.summary = Span(self._section_line, line)
        return line

    def _read_conflict_line(self, index: int) -> int:
        self._close_post()
        self.has_conflict = True
        self._in_conflict = not self._lines[index].startswith(CONFLICT_END)
        self._last_text_line = index + 1
        return index + 1

    # Sealed posts

    def _read_sealed(self, index: int, header: re.Match[str]) -> int:
        if self._open_header:
            self._close_post()
        lines = self._lines
        start, end = sealed_body(lines, index, self._in_conflict)
        if end - start > 1:
            end = start + sealed_length(header["id"], lines[index], lines[start:end])
        post = read_sealed(header, lines[start:end], line=index + 1, last_line=end, section=len(self.sections))
        self.posts.append(post)
        self._last_text_line = end
        return end

    def _wrapped_sealed_header(self, index: int) -> tuple[int, re.Match[str]] | None:
        """If a sealed header that a formatter wrapped starts here: the index of its last line, and the whole header."""
        lines = self._lines
        if not lines[index].startswith("**") or index + 1 in self._imitations:
            return None
        joined = lines[index].rstrip()
        for last in range(index + 1, min(index + _MAX_WRAPPED_HEADER_LINES, len(lines))):
            piece = lines[last].strip()
            if not piece or joined.endswith("\\") or len(joined) > MAX_HEADER_LENGTH:
                return None
            joined = f"{joined} {piece}"
            if header := HEADER.fullmatch(joined):
                return last, header
        return None

    def _read_wrapped_sealed(self, index: int, header_index: int, header: re.Match[str]) -> int:
        """Read a sealed post whose header is wrapped, and join that header in `lines`.

        Blank lines after the post keep all later lines at their numbers.
        """
        lines = self._lines
        lines[header_index] = header[0]
        end = self._read_sealed(header_index, header)
        self.wrapped_headers.add(index + 1)
        padding = [""] * (header_index - index)
        lines[index:end] = lines[header_index:end] + padding
        self.posts[-1] = self.posts[-1]._replace(line=index + 1)
        return end

    # Handwritten posts

    def _handwritten_header(self, index: int) -> Header | None:
        """The header on this line, if its surroundings agree that it is one."""
        text = self._lines[index]
        header = read_header(text) if text.lstrip().startswith(("*", "_", "#")) else None
        if header is None:
            return None
        if header.certain:
            # Such as `# Ferry board — 2026-03-02`.
            is_title = self._section_line == 0 and text.startswith("# ")
            return None if is_title else header
        return header if self._starts_a_post(header, index) else None

    def _starts_a_post(self, header: Header, index: int) -> bool:
        """Whether an uncertain header starts a post. A bold line without a time is as likely a subheading."""
        below = self._lines[index + 1].strip() if index + 1 < len(self._lines) else ""
        if find_marker(below):
            return True
        if self._open_header is None:
            return self._section_name in USUAL_SECTIONS
        is_set_apart = not self._lines[index - 1].strip()
        return is_set_apart and name_key(header.author) in self._handwritten_authors

    def _read_header(self, index: int, header: Header) -> int:
        """Open a handwritten post. It takes all text until something closes it."""
        self._close_post()
        line = index + 1
        self._open_header = header
        self._open_header_line = line
        self._last_text_line = line
        self._handwritten_authors.add(name_key(header.author))
        return line

    def _close_post(self) -> None:
        """End the open handwritten post, if there is one."""
        header = self._open_header
        if header is None:
            return
        self._open_header = None
        line = self._open_header_line
        last_line = self._last_text_line
        if "{{" in header.author:
            self.placeholders.append(Span(line, last_line))
            return
        who_and_when = identity(header)
        ordinal = self._ordinals.get(who_and_when, 0)
        # A carried post brings its id along, and must not move the ids of others.
        if header.carried is None:
            self._ordinals[who_and_when] = ordinal + 1
        post_id = short_hash(f"{who_and_when}\n{ordinal}")
        body = self._lines[line:last_line]
        where = (line, last_line, len(self.sections))
        self.posts.append(read_handwritten(header, post_id, body, self._section_name, where))

    # Sections

    def _section_of_heading(self, text: str) -> str | None:
        """The section that this line starts, or None if it is the title, a subheading or no heading.

        The first section for posts sets `section_level`.
        """
        heading = HEADING.match(text)
        if not heading:
            return None
        level = len(heading["hashes"])
        if self._is_subheading(level):
            return None
        title = text[heading.end() : _MAX_HEADING_LENGTH].strip(" #")
        if known := known_section(title):
            if known in USUAL_SECTIONS and not self.section_level:
                self.section_level = level
            return known
        is_board_title = level == 1 and not self.sections and not self.posts and not self._open_header
        if is_board_title or level > max(USUAL_SECTION_LEVEL, self.section_level):
            return None
        return title

    def _is_subheading(self, level: int) -> bool:
        """Whether the level is deeper than that of this board's sections. None is, until one of them is found."""
        return self.section_level > 0 and level > max(USUAL_SECTION_LEVEL, self.section_level)

    def _section_of_unusual_heading(self, index: int) -> str | None:
        """The section that a name in bold or in a subheading starts. None unless a handwritten header comes next."""
        text = self._lines[index].strip()
        if not text.startswith(("*", "#")) or len(text) > _MAX_UNUSUAL_HEADING_LENGTH or re.search(r"\d", text):
            return None
        heading = HEADING.match(text)
        if heading and not self._is_subheading(len(heading["hashes"])):
            return None
        known = known_section(text)
        if known not in USUAL_SECTIONS:
            return None
        lines_below = self._lines[index + 1 : index + 1 + _MAX_LINES_TO_FIRST_HEADER]
        next_text = next((below for below in lines_below if below.strip()), "")
        if HEADER.fullmatch(next_text):
            return None
        header = read_header(next_text)
        return known if header and header.certain else None

    def _read_heading(self, index: int, name: str) -> int:
        self._end_section()
        line = index + 1
        self._section_name = name
        self._section_line = line
        self._last_text_line = line
        return line

    def _end_section(self) -> None:
        self._close_post()
        self.sections.append(Section(self._section_name, self._section_line, self._last_text_line))
