"""Merging two copies of a board post by post, also where git has left them as a conflict.

A "chunk" is a run of lines of text outside any post. Chunks have no ids, so they are compared by their wording.
"""

import re
import unicodedata
from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Container, Sequence

from board.document.blocks import CONFLICT_ANCESTOR, CONFLICT_END, CONFLICT_OURS, CONFLICT_THEIRS
from board.document.edit import Editor, carried, is_handwritten_reply, spans, with_own_id
from board.document.format_comment import read_format_comment
from board.document.kinds import SUMMARY
from board.document.model import Post, Span
from board.document.parse import Document
from board.document.redaction import redact, redacted_ids
from board.document.seal import CARRIED, link_names, links_of

# How the lines of a board's title start: `# `, `**Project:**` or `**Started:**`.
TITLE_LINE = r"# |\*\*(?:Project|Started):\*\*"


def merge(
    base: Document,
    other: Document,
    ancestor: Document | None = None,
    dropped: tuple[Container[str], Container[str]] = ((), ()),
    archives: Sequence[Document] = (),
) -> Document:
    """Merge `other` into `base`, adding what is new at the ends of its sections. With nothing new, it is unchanged.

    A handwritten reply is the exception: it stays below the post that it stood below.
    The common `ancestor` tells mended handwritten text from new text. `dropped` has the ids to leave out of each.
    """
    redacted = {post_id for document in (base, other, *archives) for post_id in redacted_ids(document)}
    merging = _Merge(
        base=with_redactions(base, redacted),
        other=with_redactions(other, redacted),
        ancestor=ancestor,
        dropped=dropped,
        archives=archives,
    )
    merged = Document(merging.result())
    return _adopt_orphans(merged, archives) if archives else merged


def resolve_conflicts(document: Document) -> Document:
    """Resolve git's conflicts in the document, keeping the posts of both sides."""
    if not document.conflicts:
        return document
    ours, theirs = sides_of_conflict(document)
    editor = Editor(merge(ours, theirs))
    editor.set_format_comment(document.format_comment)
    return Document(editor.result())


def sides_of_conflict(document: Document) -> tuple[Document, Document]:
    """The two files that git was merging. Lines that they had in common go to both."""
    ours: list[str] = []
    theirs: list[str] = []
    lone_lines = _lone_lines(document)
    conflict_lines = set(document.conflicts) - lone_lines
    receivers = [ours, theirs]
    for number, line in enumerate(document.lines, 1):
        if number not in conflict_lines:
            # With a space before it, a line renders the same and no longer looks like git's.
            indent = " " if number in lone_lines else ""
            for side in receivers:
                side.append(indent + line + document.newline)
        elif line.startswith(CONFLICT_OURS):
            receivers = [ours]
        elif line.startswith(CONFLICT_ANCESTOR):
            receivers = []
        elif line.startswith(CONFLICT_THEIRS):
            receivers = [theirs]
        else:
            receivers = [ours, theirs]
    return Document("".join(ours).encode()), Document("".join(theirs).encode())


def wording(text: str) -> list[str]:
    """A post's lines, less what editors and archives change about them: blank space and the carried tag."""
    if "<!-- carried" in text:
        text = re.sub(CARRIED, "", text, count=1)
    text = unicodedata.normalize("NFC", text)
    return [line.rstrip() for line in text.split("\n") if line.strip()]


def is_cut_off(document: Document) -> bool:
    """Whether the file ends in the middle of a line."""
    return not document.data.endswith((b"\n", b"\r"))


def with_redactions(document: Document, redacted: set[str]) -> Document:
    return _parsed_if_changed(document, redact(document, redacted))


class _Merge:
    """One run of `merge`. "Ours" is what the base has, and "theirs" what the other has."""

    def __init__(
        self,
        base: Document,
        other: Document,
        ancestor: Document | None,
        dropped: tuple[Container[str], Container[str]],
        archives: Sequence[Document],
    ) -> None:
        self._base = base
        self._other = other
        self._ancestor = ancestor
        self._dropped, self._dropped_of_theirs = dropped
        self._editor = Editor(base)
        # Our handwritten posts that none of theirs has been matched with yet, counted by their wording.
        self._unmatched = Counter(
            _wording_of(base, post) for post in base.posts if not post.sealed and post.id not in self._dropped
        )
        self._their_wordings = {_wording_of(other, post) for post in other.posts if not post.sealed}

        # The wording of the chunks that are not new, even if the base lacks them.
        self._old_chunks = _chunk_wordings(ancestor) if ancestor else set()
        if other.format_comment.generation < base.format_comment.generation:
            for archive in archives:
                self._old_chunks |= _chunk_wordings(archive)

        # The whole base with each line between two `\n`, to look their chunks up in.
        self._base_wording = ""
        if other.loose:
            self._base_wording = "\n".join(["", *wording("\n".join(base.lines)), ""])

        # By the index of their section, the post of ours that their next reply goes below. None means the end.
        self._reply_below: dict[int, Post | None] = {}
        self._our_headers = {(post.author, post.written_time) for post in base.posts if not post.sealed}

        # By a section's name, whether the last thing in it is a handwritten post.
        self._ends_in_handwritten = {base.sections[post.section].name: not post.sealed for post in base.posts}

    def result(self) -> bytes:
        self._remove_dropped_and_doubled_posts()
        sections_with_new_chunks = self._add_theirs()
        if self._ancestor:
            self._remove_replaced_chunks(sections_with_new_chunks)
        return self._editor.result()

    def _remove_dropped_and_doubled_posts(self) -> None:
        base = self._base
        for double in base.doubles:
            is_exact_copy = _wording_of(base, double) == _wording_of(base, base.by_id[double.id])
            if is_exact_copy or double.id in self._dropped:
                self._editor.remove(double)
        for post in base.posts:
            if post.id in self._dropped:
                self._editor.remove(post)

    def _add_theirs(self) -> set[str]:
        """Add their posts and chunks from the top down. Returns the names of the sections that gained a chunk."""
        other = self._other
        sections_with_new_chunks = set()
        post_above: Post | None = None
        pieces: list[Post | Span] = [*other.posts, *_chunks(other)]
        for piece in sorted(pieces, key=lambda piece: piece.line):
            section_index = _section_index(other, piece)
            section = other.sections[section_index].name
            if post_above and post_above.section != section_index:
                post_above = None
            if isinstance(piece, Post):
                self._add_post(piece, section)
                post_above = piece
            elif self._is_new_chunk(piece):
                self._add_chunk(piece, section, post_above)
                sections_with_new_chunks.add(section)
        return sections_with_new_chunks

    def _add_post(self, theirs: Post, section: str) -> None:
        if theirs.id in self._dropped_of_theirs:
            return
        ours = None if theirs.id in self._dropped else self._base.by_id.get(theirs.id)
        if ours and not is_handwritten_reply(theirs):
            is_in_same_section = self._base.sections[ours.section].name == section
            self._reply_below[theirs.section] = ours if is_in_same_section else None
        if not theirs.sealed:
            self._add_handwritten(theirs, ours, section)
        elif ours is None:
            self._add_new_post(theirs, section)
        elif self._repairs(theirs, ours):
            self._take_theirs(theirs, ours)

    def _repairs(self, theirs: Post, ours: Post) -> bool:
        """Whether their copy of a sealed post is intact, and ours is not."""
        if self._base.lines_of(ours) == self._other.lines_of(theirs):
            return False
        return not self._base.is_intact(ours) and self._other.is_intact(theirs)

    def _add_handwritten(self, theirs: Post, ours: Post | None, section: str) -> None:
        """Merge in one of their handwritten posts.

        Its id depends on what stands above it, so it is matched by its wording first, and only then by its id.
        """
        their_text = _wording_of(self._other, theirs)
        if self._unmatched[their_text] > 0:
            self._unmatched[their_text] -= 1
            if ours and theirs.carried and not ours.carried and _wording_of(self._base, ours) == their_text:
                self._take_theirs(theirs, ours)
        elif ours and _wording_of(self._base, ours) not in self._their_wordings:
            # Had ours stood in their copy too, theirs would be another post that has merely taken its id.
            self._choose_between_versions(theirs, ours, section)
        else:
            self._add_new_post(theirs, section)

    def _choose_between_versions(self, theirs: Post, ours: Post, section: str) -> None:
        """Of two texts under one handwritten header, keep the one that was mended. If both were, keep both."""
        our_text = _wording_of(self._base, ours)
        their_text = _wording_of(self._other, theirs)
        old_text = None
        if self._ancestor and theirs.id in self._ancestor.by_id:
            old_text = _wording_of(self._ancestor, self._ancestor.by_id[theirs.id])
        if our_text.startswith(their_text) and _ends_abruptly(self._other, theirs):
            return
        if our_text == old_text or (their_text.startswith(our_text) and _ends_abruptly(self._base, ours)):
            self._take_theirs(theirs, ours)
        elif their_text != old_text:
            self._add_new_post(theirs, section)

    def _take_theirs(self, theirs: Post, ours: Post) -> None:
        self._editor.replace(ours, self._other.lines_of(theirs))

    def _add_new_post(self, theirs: Post, section: str) -> None:
        lines = self._other.lines_of(theirs)
        above = self._reply_below.get(theirs.section)
        if above and is_handwritten_reply(theirs):
            if not theirs.carried and (theirs.author, theirs.written_time) in self._our_headers:
                # It would move the ids of our posts with that header further down.
                lines = with_own_id(self._base, theirs, lines)
            self._editor.insert_below(above, lines)
        else:
            self._append(section, lines)
            self._reply_below[theirs.section] = None
        # A reply that went further up may still be the last, and a needless rule does no harm.
        self._ends_in_handwritten[section] = not theirs.sealed

    def _is_new_chunk(self, chunk: Span) -> bool:
        text = _wording_of(self._other, chunk)
        return f"\n{text}\n" not in self._base_wording and text not in self._old_chunks

    def _add_chunk(self, chunk: Span, section: str, post_above: Post | None) -> None:
        """Add their chunk: under our copy of the sealed post that it remarks on, or else at the end of its section."""
        lines = self._other.lines_of(chunk)
        ours = self._base.by_id.get(post_above.id) if post_above else None
        if ours and ours.sealed and ours.id not in self._dropped:
            self._editor.insert(ours.last_line, lines)
            return
        if self._ends_in_handwritten.get(section):
            # Without the rule, it would read as more of the handwritten post above it.
            lines = ["---", "", *lines]
        self._append(section, lines)
        self._ends_in_handwritten[section] = False

    def _remove_replaced_chunks(self, sections_with_new_chunks: Collection[str]) -> None:
        """Remove our chunks that the other side has reworded. Those that it merely lacks stay.

        A stray fence or HTML tag is the exception: it hides the board, and must be removable from any clone.
        """
        base = self._base
        our_chunks = {_wording_of(base, chunk): chunk for chunk in _chunks(base)}
        gone_from_theirs = self._old_chunks - _chunk_wordings(self._other)
        for text, chunk in our_chunks.items():
            section = base.sections[_section_index(base, chunk)].name
            may_hide_the_board = text.startswith(("```", "~~~", "<"))
            if text in gone_from_theirs and (section in sections_with_new_chunks or may_hide_the_board):
                self._editor.remove(chunk)

    def _append(self, section: str, lines: Sequence[str]) -> None:
        """Like `Editor.append`, but what stood above the first heading, or in a summary that we lack, goes on top."""
        if section == "" or (section == SUMMARY and self._base.home(SUMMARY) is None):
            self._editor.insert(self._base.sections[0].last_line, lines)
        else:
            self._editor.append(section, lines)


def _wording_of(document: Document, span: Post | Span) -> str:
    return "\n".join(wording(document.text_of(span)))


def _ends_abruptly(document: Document, post: Post) -> bool:
    """Whether the file breaks off within the post. A shorter text there was damaged, not mended."""
    return post.last_line == len(document.lines) and is_cut_off(document)


def _section_index(document: Document, span: Post | Span) -> int:
    """The index of the section that the span stands in."""
    return bisect_left(document.sections, span.line, key=lambda section: section.line) - 1


def _chunks(document: Document) -> list[Span]:
    """The document's chunks. The title is left out, because a merged board keeps that of the base."""
    return spans(line for line in document.loose if not _is_title_line(document, line))


def _is_title_line(document: Document, line: int) -> bool:
    return line <= document.sections[0].last_line and re.match(TITLE_LINE, document.line_at(line)) is not None


def _chunk_wordings(document: Document) -> set[str]:
    return {_wording_of(document, chunk) for chunk in _chunks(document)}


def _adopt_orphans(document: Document, archives: Sequence[Document]) -> Document:
    """Add the carried tag to posts that arrive after their parent was archived. It lets them lack their parent."""
    only_archived: set[str] = set()
    for archive in archives:
        only_archived |= _all_link_names(archive)
    only_archived -= _all_link_names(document)

    editor = Editor(document)
    for post in document.posts:
        if not post.carried and only_archived.intersection(links_of(post)):
            editor.replace(post, carried(post, document.lines_of(post)))
    comment = document.format_comment
    heads = tuple(head for head in comment.heads if head not in only_archived)
    is_behind = any(
        read_format_comment(document.line_at(line)).format < comment.format for line in document.format_lines
    )
    if heads != comment.heads or is_behind:
        editor.set_format_comment(comment._replace(heads=heads))
    return _parsed_if_changed(document, editor.result())


def _all_link_names(document: Document) -> set[str]:
    return {name for post in document.posts for name in link_names(post)}


def _lone_lines(document: Document) -> set[int]:
    """The lines that look like git's and belong to no whole conflict. Someone may have written them."""
    lone = set(document.conflicts)
    since_opening: list[int] = []
    for number in document.conflicts:
        line = document.line_at(number)
        if line.startswith(CONFLICT_OURS):
            since_opening = []
        since_opening.append(number)
        if line.startswith(CONFLICT_END):
            signs = [document.line_at(each)[: len(CONFLICT_OURS)] for each in since_opening]
            if signs[0] == CONFLICT_OURS and CONFLICT_THEIRS in signs:
                lone.difference_update(since_opening)
            since_opening = []
    # One without words is no loss, and a bare `=======` would turn the line above it into a heading.
    return {number for number in lone if document.line_at(number)[len(CONFLICT_OURS) :].strip()}


def _parsed_if_changed(document: Document, data: bytes) -> Document:
    return document if data == document.data else Document(data)
