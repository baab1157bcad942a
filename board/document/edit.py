"""Changes to a document that leave every other byte as it was."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

from board.document.format_comment import handwritten_after, write_format_comment, write_summary_end
from board.document.kinds import CLOSING, SECTIONS, SUMMARY
from board.document.model import UNSEEN, FormatComment, Post, Span
from board.document.parse import Document
from board.document.seal import CARRIED, short_hash
from board.document.text import BOM


class Editor:
    """Collects changes by the document's own line numbers, and applies them at once."""

    def __init__(self, document: Document) -> None:
        self.document = document
        # What stands in place of each line, and what is added below it. Below line 0 is the top of the file.
        self._replaced: dict[int, Sequence[str]] = {}
        self._inserted: dict[int, list[str]] = defaultdict(list)
        # What goes under the heading of each section that the document lacks.
        self._new_sections: dict[str, list[str]] = {}

    def replace(self, span: Post | Span, lines: Sequence[str]) -> None:
        self._replaced[span.line] = lines
        for line in range(span.line + 1, span.last_line + 1):
            self._replaced[line] = ()

    def remove(self, span: Post | Span) -> None:
        """Remove the lines, and the blank line that set them apart."""
        first = span.line
        is_blank_above = first > 1 and self._is_blank(first - 1)
        if is_blank_above and self._is_blank(span.last_line + 1):
            first -= 1
        self.replace(Span(first, span.last_line), ())

    def insert(self, after: int, lines: Sequence[str]) -> None:
        """Insert a block below line `after`, with a blank line on each side."""
        self._inserted[after] += ["", *lines]

    def insert_above(self, line: int, lines: Sequence[str]) -> None:
        """Insert a block above a line, and above the blank lines that set it apart."""
        after = line - 1
        while after > 0 and self._is_blank(after):
            after -= 1
        self.insert(after, lines)

    def insert_below(self, post: Post, lines: Sequence[str]) -> None:
        """Insert a block below a post, and below the remarks and handwritten replies that it has there already."""
        posts = self.document.posts
        for index in range(bisect_right(posts, post.line, key=lambda post: post.line), len(posts)):
            following = posts[index]
            if following.section != post.section:
                break
            if not is_handwritten_reply(following):
                self.insert_above(following.line, lines)
                return
        self.insert(self.document.sections[post.section].last_line, lines)

    def append(self, section: str, lines: Sequence[str] = ()) -> None:
        """Add a block at the end of a section, and the section itself if it is missing."""
        home = self.document.home(section)
        if home is None:
            content = self._new_sections.setdefault(section, [])
            if lines:
                content.extend(["", *lines])
        elif lines:
            self.insert(self.document.sections[home].last_line, lines)

    def set_format_comment(self, comment: FormatComment) -> None:
        """Leave this as the only format comment. Handwritten text on the line of an old one gets its own line."""
        written = write_format_comment(comment)
        if not self.document.format_lines:
            self.insert(self._end_of_title(), [written])
            return
        first, *others = self.document.format_lines
        self._replace_comment(first, [written])
        for line in others:
            self._replace_comment(line, [])

    def add_summary(self) -> None:
        """Add an empty summary, for the writer to fill."""
        document = self.document
        closing_comment = write_summary_end([])
        home = document.home(SUMMARY)
        if home is None:
            self.insert(document.sections[0].last_line, [f"## {SUMMARY}", "", closing_comment])
        else:
            self.insert(document.sections[home].line, [closing_comment])

    def clear_summary(self) -> None:
        """Move handwritten text from the summary to just below it."""
        document = self.document
        if document.summary is None:
            return
        last_line = document.summary.last_line
        for span in _handwritten_in_summary(document):
            self.replace(span, ())
            self.insert(last_line, document.lines_of(span))
        if remark := handwritten_after(document.line_at(last_line)):
            comment, closer, _ = document.line_at(last_line).partition("-->")
            self.replace(Span(last_line, last_line), [comment + closer])
            self.insert(last_line, [remark])

    def result(self) -> bytes:
        """The document's bytes with all the changes made."""
        self._insert_new_sections()
        data = self.document.data
        if not self._replaced and not self._inserted:
            return data
        newline = self.document.newline.encode()
        bom = BOM if data.startswith(BOM) else b""
        old_lines = data.removeprefix(bom).splitlines(keepends=True)
        if old_lines and not old_lines[-1].endswith((b"\n", b"\r")):
            old_lines[-1] += newline

        pieces = [bom]
        last_done = 0
        for line in sorted({*self._replaced, *self._inserted}):
            last_kept = line - 1 if line in self._replaced else line
            pieces += old_lines[last_done:last_kept]
            has_text_below = line < len(old_lines) and bool(old_lines[line].strip())
            pieces += [text.encode() + newline for text in self._new_lines_at(line, has_text_below)]
            last_done = line
        pieces += old_lines[last_done:]
        return b"".join(pieces)

    def _new_lines_at(self, line: int, has_text_below: bool) -> list[str]:
        """What replaces the line, and then what is inserted below it."""
        new_lines = list(self._replaced.get(line, ()))
        if line in self._inserted:
            new_lines += self._inserted[line]
            if has_text_below:
                new_lines.append("")
        # At the top of the file, a block needs no blank line above it.
        return new_lines[1:] if line == 0 else new_lines

    def _is_blank(self, line: int) -> bool:
        """Whether the line is blank, or lies past the end of the file."""
        return line > len(self.document.lines) or not self.document.line_at(line).strip()

    def _replace_comment(self, line: int, new_lines: list[str]) -> None:
        span = Span(line, line)
        if remark := handwritten_after(self.document.line_at(line)):
            self.replace(span, [*new_lines, "", remark])
        elif new_lines:
            self.replace(span, new_lines)
        else:
            self.remove(span)

    def _end_of_title(self) -> int:
        """The last line of the text that stands above every section and every post."""
        document = self.document
        end = document.sections[0].last_line
        blocks: list[Post | Span] = [*document.posts, *document.placeholders]
        first_post = min((block.line for block in blocks), default=None)
        if first_post is None or first_post > end:
            return end
        return max((line for line in document.loose if line < first_post), default=0)

    def _insert_new_sections(self) -> None:
        known = [name for name in SECTIONS if name in self._new_sections]
        others = [name for name in self._new_sections if name not in SECTIONS]
        for name in known + others:
            heading = f"{'#' * self.document.section_level} {name}"
            self.insert(self._line_above_new_section(name), ["---", "", heading, *self._new_sections[name]])
        self._new_sections.clear()

    def _line_above_new_section(self, name: str) -> int:
        """The line below which a new section goes: above the first that usually follows it, or else at the end."""
        sections = self.document.sections
        if name in SECTIONS:
            usually_later = SECTIONS[SECTIONS.index(name) + 1 :]
            for above, section in pairwise(sections):
                if section.name in usually_later:
                    return above.last_line
        return sections[-1].last_line


def is_tidy(document: Document) -> bool:
    """Whether the format comment and the summary can be replaced as they stand, with nobody's text in them."""
    if len(document.format_lines) != 1:
        return False
    comment_lines = list(document.format_lines)
    if document.summary:
        comment_lines.append(document.summary.last_line)
    has_remark = any(handwritten_after(document.line_at(line)) for line in comment_lines)
    return not has_remark and not _handwritten_in_summary(document)


def _handwritten_in_summary(document: Document) -> list[Span]:
    """The posts and loose text between the summary's heading and its closing comment."""
    if document.summary is None:
        return []
    inside = range(document.summary.line + 1, document.summary.last_line)
    blocks: list[Post | Span] = [*document.posts, *document.doubles, *document.placeholders]
    posts = [Span(block.line, block.last_line) for block in blocks if block.line in inside]
    loose_text = spans(line for line in document.loose if line in inside)
    return sorted(posts + loose_text)


def spans(lines: Iterable[int]) -> list[Span]:
    """Runs of consecutive line numbers."""
    runs: list[Span] = []
    for line in lines:
        if runs and runs[-1].last_line == line - 1:
            runs[-1] = Span(runs[-1].line, line)
        else:
            runs.append(Span(line, line))
    return runs


def carried(post: Post, lines: Sequence[str]) -> list[str]:
    """The post's lines with the carried tag, which says that it was brought from another generation."""
    if post.carried:
        return list(lines)
    # A handwritten post's id and depth follow from where it stood, so its tag spells them out.
    tag = " <!-- carried -->" if post.sealed else f" <!-- carried {post.id} {post.depth} -->"
    header = lines[0].rstrip()
    line_break = "\\" if header.endswith("\\") else ""
    return [header.removesuffix(line_break) + tag + line_break, *lines[1:]]


def with_own_id(document: Document, post: Post, lines: Sequence[str], post_id: str | None = None) -> list[str]:
    """A handwritten post's lines for this document, with an id that does not depend on others with its header."""
    lines = [re.sub(CARRIED, "", lines[0]), *lines[1:]]
    post_id = post_id or short_hash("\n".join([post.id, *lines]))
    depth = post.depth if post.depth != UNSEEN else document.depth + 1
    return carried(post._replace(id=post_id, depth=depth, carried=False), lines)


def is_handwritten_reply(post: Post) -> bool:
    """Whether it is an answer, a resolution or a release whose place in the file matters."""
    return not post.sealed and post.kind in CLOSING
