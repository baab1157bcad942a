"""Reading a whole hand-kept file, and turning its entries into posts of the board."""

import re
from collections.abc import Container, Iterable
from typing import NamedTuple

from board.document.headers import USUAL_HEADER
from board.document.kinds import SECTIONS, SUMMARY
from board.document.merge import TITLE_LINE
from board.document.model import MAX_BODY_BYTES, TO_ALL, Post
from board.document.names import MAX_NAME, addressees, is_name, means_everyone, name_key
from board.document.parse import Document
from board.document.times import read_time
from board.importing.handkept.ends import says_nothing
from board.importing.handkept.entries import LONGEST_ASIDE, Entry, entries_of, oldest_first
from board.importing.handkept.pattern import Pattern, find_pattern, match_pattern

# The hidden field that has an entry's key, so that none is adopted twice.
SOURCE = "source"
# The signs that would break a header if a name held them.
_NOT_IN_A_NAME = r"[,:→—·*`<>\\{}@\s]+"


class Reading(NamedTuple):
    """What was found in a hand-kept file."""

    # The posts to adopt, oldest first.
    entries: list[Entry]
    # The posts that format 1 reads as they were meant. One that would run on into an entry ends above it.
    kept: list[Post]
    # The lines with text that is in neither.
    skipped: list[int]
    # The first lines of the entries that format 1 does not read, or whose author or time it mistakes.
    unread: list[int]
    is_clear: bool


def read_file(document: Document, given: re.Pattern[str] | None = None) -> Reading:
    """Read a file that is not the board. Every post in it is an entry, except those that the tool wrote."""
    return _read(document, given, [post for post in document.posts if post.sealed], is_the_board=False)


def read_board(document: Document, given: re.Pattern[str] | None = None) -> Reading:
    """Read the board itself, on which posts of format 1 keep their meaning."""
    return _read(document, given, [post for post in document.posts if _is_usual(document, post)], is_the_board=True)


def unread_part(document: Document) -> Reading | None:
    """The board's reading if it has headers in a form that format 1 does not read, or else None.

    That is rare, and quick to rule out.
    """
    has_loose_text = any(not re.match(TITLE_LINE, document.line_at(line)) for line in document.loose)
    has_odd_post = any(not post.sealed and not _is_in_a_section(document, post) for post in document.posts)
    if document.posts and not has_loose_text and not has_odd_post:
        return None
    reading = read_board(document)
    return reading if reading.unread and (reading.is_clear or not document.posts) else None


def starts_with_header(lines: list[str]) -> bool:
    """Whether the lines can be nothing but posts in another layout."""
    pattern = find_pattern(lines)
    first = pattern.headers[0].line if pattern.is_clear and pattern.headers else None
    return first is not None and first.index_in_file == 0 and bool(first.level or first.moment.date)


def as_history(entry: Entry) -> list[Post]:
    """The entry as a draft of a history post, or as several if its text is too long for one."""
    fields = {SOURCE: entry.key}
    if any(map(means_everyone, entry.to)):
        fields |= TO_ALL
    if asides := [_plain(aside, LONGEST_ASIDE) for aside in (entry.number, *entry.asides) if _plain(aside, 1)]:
        fields["aside"] = ", ".join(asides)
    draft = Post(
        id="",
        kind="history",
        author=_name(entry.author),
        time=read_time(entry.written_time)[0],
        to=addressees(_name(name) for name in entry.to if not means_everyone(name)),
        fields=fields,
        written_time=entry.written_time,
    )
    return [draft._replace(body=piece) for piece in _pieces(entry.body.strip()) if piece]


def _is_in_a_section(document: Document, post: Post) -> bool:
    return document.sections[post.section].name in SECTIONS


def _is_usual(document: Document, post: Post) -> bool:
    if post.sealed or post.carried or post.is_typed_in_file:
        return True
    # After a time, format 1 takes whatever follows for the author, though it may be the subject.
    starts_with_time = document.line_at(post.line).lstrip("#*_[ ")[:1].isdigit()
    return _is_in_a_section(document, post) and post.time is not None and not starts_with_time


def _read(document: Document, given: re.Pattern[str] | None, ours: list[Post], is_the_board: bool) -> Reading:
    blanked = _tools_lines(document) if ours or document.format_lines else set()
    blanked.update(index for post in ours for index in range(post.line - 1, post.last_line))
    lines = ["" if index in blanked else line.rstrip() for index, line in enumerate(document.lines)]
    pattern = match_pattern(lines, given) if given else find_pattern(lines)

    authors = {header.line.index_in_file + 1: name_key(header.author) for header in pattern.headers}
    read_alike = {post.line: post for post in document.posts if authors.get(post.line) == name_key(post.author)}
    kept = list(ours)
    if is_the_board:
        kept += _meant_for_format_1(document, blanked, authors, read_alike)
    pattern = _without_headers_at(pattern, {post.line - 1 for post in kept})
    entries = entries_of(lines, pattern, stops=blanked | {post.line - 1 for post in kept})

    starts = {entry.line for entry in entries}
    kept = [_ended_above(post, starts) for post in sorted(kept, key=lambda post: post.line)]
    covered = {line for entry in entries for line in range(entry.line, entry.last_line + 1)}
    covered.update(line for post in kept for line in range(post.line, post.last_line + 1))
    skipped = [line for line, text in enumerate(lines, 1) if line not in covered and not says_nothing(text)]
    introduction = "\n".join(lines[: entries[0].line - 1]) if entries else ""
    unread = [entry.line for entry in entries if not _is_read_as(entry, read_alike.get(entry.line))]
    return Reading(oldest_first(entries, introduction), kept, skipped, unread, pattern.is_clear)


def _is_read_as(entry: Entry, post: Post | None) -> bool:
    return post is not None and (post.time is not None or read_time(entry.written_time)[0] is None)


def _tools_lines(document: Document) -> set[int]:
    """The indexes of the summary's lines, and of the headings of the board's own sections."""
    indexes = {section.line - 1 for section in document.sections if section.name in (*SECTIONS, SUMMARY)}
    if summary := document.summary:
        indexes.update(set(range(summary.line, summary.last_line)) - {line - 1 for line in document.loose})
    return indexes


def _meant_for_format_1(
    document: Document, blanked: Container[int], headers: Container[int], read_alike: Container[int]
) -> Iterable[Post]:
    """Those handwritten posts that have an effect or our own header, unless format 1 mistakes who wrote them."""
    for post in document.posts:
        is_misread = post.line in headers and post.line not in read_alike
        if post.line - 1 in blanked or is_misread:
            continue
        has_effect = post.kind != "status" or _is_in_a_section(document, post)
        if has_effect or (post.line not in headers and USUAL_HEADER.fullmatch(document.line_at(post.line))):
            yield post


def _without_headers_at(pattern: Pattern, indexes: Container[int]) -> Pattern:
    headers = [header for header in pattern.headers if header.line.index_in_file not in indexes]
    return pattern._replace(headers=headers)


def _ended_above(post: Post, starts: Container[int]) -> Post:
    following = next((line for line in range(post.line + 1, post.last_line + 1) if line in starts), None)
    return post._replace(last_line=following - 1) if following else post


def _plain(text: str, length: int) -> str:
    words = re.sub(r"[`·<>\\*\s]+", " ", text)
    return "".join(filter(str.isprintable, words)).strip()[:length].strip()


def _name(text: str) -> str:
    name = _plain(re.sub(_NOT_IN_A_NAME, " ", text), MAX_NAME)
    return name if is_name(name) else ""


def _pieces(body: str) -> list[str]:
    """Split a body into pieces that each fit in a post, at the end of a line where there is one."""
    pieces: list[str] = []
    start = 0
    while True:
        fitting = body[start : start + MAX_BODY_BYTES].encode()[:MAX_BODY_BYTES].decode(errors="ignore")
        if start + len(fitting) == len(body):
            return [*pieces, fitting.strip()]
        piece = fitting.rpartition("\n")[0] or fitting
        pieces.append(piece.strip())
        start += len(piece)
