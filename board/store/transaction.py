"""One write in the making: the new bytes and the index change together, or not at all.

A plain post is spliced in without a parse, so the parser is loaded only where it is needed.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from typing import TYPE_CHECKING

from board.document.format_comment import write_format_comment, write_mark_of, write_summary
from board.document.kinds import BLOCKERS, HOME, OPENING, QUESTIONS, SECTIONS, STATUS, TASKS
from board.document.model import FORMAT, Post, board_order
from board.document.names import TOOL
from board.document.seal import link_names, links_of, links_to
from board.document.sealed import HEADER, read_sealed, write_sealed
from board.errors import InvalidInput, Unavailable
from board.state.open_now import summary_lines
from board.state.outcomes import with_outcome
from board.store import index
from board.store.copies import copy_of
from board.store.sidecar.posts import LIVE
from board.store.sidecar.records import Records
from board.store.snapshot import Snapshot
from board.store.store import View

if TYPE_CHECKING:
    from board.document.parse import Document

# What a post must still say when it is read back.
_MEANING = ("kind", "author", "to", "re", "body", "paths", "done", "payload_text")
# Each post that goes into its thread moves all below it, so a write that amends a whole plan puts the rest at the end.
_MOST_MOVES = 50_000


class Transaction(View):
    """A view that can change the board. `data` has the bytes that will be saved."""

    def __init__(self, records: Records, snapshot: Snapshot, data: bytearray) -> None:
        super().__init__(records, snapshot)
        self.data = data
        self.is_changed = False
        self.is_rewritten = False
        self.has_mended_summary = False
        self.appended: list[Post] = []
        # By id, the posts that were appended as they stand in the file.
        self.texts: dict[str, str] = {}
        self._moved = 0
        self._write_mark_found = write_mark_of(data)

    def append(self, draft: Post) -> Post:
        """Seal the draft and add it to its section. Its line is final once `finish` has run."""
        heading = self._ready_for(draft)
        snapshot = self.snapshot
        if not snapshot.depth and not snapshot.format_comment.continues:
            # Should a deleted board come back, its posts must come before these, or its releases would free new claims.
            snapshot.depth = self.copies.greatest_archived_depth()
        return self._add(draft, heading, self._sealed(_next_in_chain(snapshot, draft)))

    def append_sealed(self, text: str) -> None:
        """Add a post as another transaction has sealed it, unless it is here already. For a proposal only."""
        header, *body = lines = text.split("\n")
        if not (match := HEADER.fullmatch(header)):
            raise Unavailable("damaged", "Something that is no post was handed in for a push. Try again.")
        post = read_sealed(match, body, 0, 0, 0)
        if not self.copies.get(post.id):
            heads, depth = self.snapshot.heads, self.snapshot.depth
            self._add(post, self._ready_for(post), lines)
            # What has been posted here since it was sealed stands beside it in the chain.
            self.snapshot.heads = heads_among(heads | {post.id: post.depth}, [post])
            self.snapshot.depth = max(depth, post.depth)

    def skip_threads(self) -> None:
        """From now on put each post at its section's end, which is quicker. For bytes that nobody will read."""
        self._moved = _MOST_MOVES + 1

    def _ready_for(self, draft: Post) -> str:
        """Make room for the post, and return the heading of its section."""
        self.check_writable()
        heading = self._heading_for(draft)
        self._make_room(heading)
        return heading

    def _add(self, draft: Post, heading: str, lines: list[str]) -> Post:
        snapshot = self.snapshot
        section, line = self._in_thread(draft, heading, lines) or snapshot.layout.append(self.data, heading, lines)
        post = _read_back(draft, lines, line, section)

        if snapshot.unrecorded:
            self.copies.give_depth_to_unseen(post.depth)
        self.state.apply(post)
        index.add(self, [(post, copy_of(post, "\n".join(lines), snapshot.layout))], self.state.members)
        if post.kind == "retraction":
            self._reopen_after(post)
        elif post.kind == "redo":
            self._put_items_in_board_order()
        if post.format > snapshot.format_comment.format:
            snapshot.format_comment = snapshot.format_comment._replace(format=post.format)
        snapshot.heads = {post.id: post.depth}
        snapshot.depth = post.depth
        snapshot.unrecorded = []
        self.is_changed = True
        self.appended.append(post)
        self.texts[post.id] = "\n".join(lines)
        return post

    def rewrite(
        self,
        document: Document,
        assumed: Mapping[str, tuple[str, ...]] | None = None,
        archived: Collection[str] = (),
    ) -> None:
        """Take this document as the board. `assumed` says what handwritten posts meant before they were moved."""
        from board.store.reparse import index_rewritten

        gone = self.snapshot.gone
        self.snapshot = index_rewritten(self, document, assumed, archived)
        self.snapshot.gone = gone
        self.state = self.snapshot.state
        self.data = bytearray(document.data)
        self.is_rewritten = True
        self.is_changed = True

    def record_meanings(self, why: str, time: datetime) -> None:
        """Append a note by the tool, since only a sealed post can record what moved handwritten replies meant."""
        self.append(Post(id="", kind="note", author=TOOL, time=time, body=why))

    def finish(self) -> None:
        self._make_room(None)
        bring_up_to_date(self.snapshot, self.data)
        if not self.appended:
            # No new post will show that the file as it was found is now an old copy.
            self.last_seen.replace_write_mark(self._write_mark_found, write_mark_of(self.data))

    def placed(self, post: Post) -> Post:
        """A post of this transaction, with its final line and its outcome. Call `finish` first."""
        copy = self.copies.get(post.id)
        assert copy is not None
        return with_outcome(post._replace(line=copy.line + self.snapshot.layout.top(copy.section)), self.state)

    def check_writable(self) -> None:
        board_format = self.snapshot.format_comment.format
        if board_format > FORMAT:
            raise Unavailable("newer-format", f"The board is in format {board_format}. Upgrade board to write to it.")
        if line := self.snapshot.conflict:
            raise Unavailable("conflict", f"The board has conflict markers at line {line}. Run: board lint --fix")

    def _reopen_after(self, retraction: Post) -> None:
        """Work out afresh what has become of the item that the retracted post had closed."""
        thread = self.posts.thread(retraction)
        by_id = {post.id: post for post in thread}
        closed = by_id.get(by_id[retraction.re or ""].re or "")
        if closed is None or not closed.line or closed.kind not in OPENING or not closed.is_closed:
            return
        self.state.reopen(closed)
        # As a replay would: another post may have closed it too.
        for post in thread:
            if post.re == closed.id and post.line:
                self.state.respond(post)
        self._put_items_in_board_order()

    def _put_items_in_board_order(self) -> None:
        in_order = sorted(self.posts.with_ids(list(self.state.items)), key=board_order)
        self.state.items.put_in_order(post.id for post in in_order)

    def _in_thread(self, draft: Post, heading: str, lines: list[str]) -> tuple[int, int] | None:
        """Insert a response under its thread, where a reader finds it, and return its section and line.

        Returns None, with nothing inserted, if it belongs at the section's end.
        """
        if draft.re is None or heading not in (QUESTIONS, BLOCKERS, TASKS) or self._moved > _MOST_MOVES:
            return None
        thread = self.copies.of_thread(self.copies.thread_of(draft.re) or draft.re)
        here = [copy for copy in thread if copy.presence == LIVE and copy.heading == heading]
        last = max(here, key=lambda copy: (copy.section, copy.line), default=None)
        following = self.copies.below(last.section, last.line) if last else []
        if not following:
            return None
        self._moved += len(following)
        layout, section = self.snapshot.layout, following[0].section
        line, added = layout.insert(self.data, section, layout.top(section) + following[0].line, lines)
        self.copies.move([copy._replace(line=copy.line + added) for copy in following])
        return section, line

    def _has_room(self, heading: str | None) -> bool:
        layout = self.snapshot.layout
        return layout.tidy and (heading is None or heading in layout.names)

    def _make_room(self, heading: str | None) -> None:
        """See to it that this section is there, and that the format comment and the summary can be replaced."""
        if self._has_room(heading):
            return
        from board.store.reparse import tidied

        self.has_mended_summary |= self.snapshot.is_summary_broken
        self.rewrite(tidied(bytes(self.data), self.snapshot, heading), self.snapshot.unrecorded_meanings)
        if not self._has_room(heading):
            raise Unavailable("damaged", "An open fence or comment hides part of the board. Run: board lint")

    def _sealed(self, draft: Post) -> list[str]:
        post_id, lines = write_sealed(draft)
        if self.copies.get(post_id):
            # Two short hashes collided, or an archived post was said again word for word. Filler changes the id.
            return self._sealed(draft._replace(fields={**draft.fields, "n": post_id[:4]}))
        return lines

    def _heading_for(self, draft: Post) -> str:
        target = self.copies.get(draft.re) if draft.re else None
        if target and target.kind == "task" and draft.kind in ("handoff", "result"):
            return TASKS
        if draft.kind == "handoff" and draft.re:
            return QUESTIONS
        if draft.kind in HOME:
            return HOME[draft.kind]
        if target is None:
            return STATUS
        if target.kind in HOME:
            return HOME[target.kind]
        return target.heading if target.heading in SECTIONS else STATUS


def bring_up_to_date(snapshot: Snapshot, data: bytearray) -> None:
    """Rewrite the format comment and the summary."""
    snapshot.format_comment = snapshot.format_comment._replace(heads=tuple(snapshot.heads))
    snapshot.layout.replace(data, "format_comment", [write_format_comment(snapshot.format_comment)])
    if "summary" in snapshot.layout.places:
        snapshot.layout.replace(data, "summary", write_summary(summary_lines(snapshot.state)))


def heads_among(depths: Mapping[str, int], posts: Sequence[Post]) -> dict[str, int]:
    """Those of these ids, with their depths, that are heads of the chain: none of the posts links to them."""
    linked = {link for post in posts for link in links_of(post)}
    found = [Post(id=head, kind="", author="", time=None, depth=depth) for head, depth in depths.items()]
    return {head.id: head.depth for head in found if linked.isdisjoint(link_names(head))}


def _next_in_chain(snapshot: Snapshot, draft: Post) -> Post:
    depth = snapshot.depth + 1
    fields = dict(draft.fields)
    if snapshot.unrecorded:
        fields["saw"] = ",".join(snapshot.unrecorded)
    return draft._replace(depth=depth, after=links_to(snapshot.heads, depth), fields=fields)


def _read_back(draft: Post, lines: list[str], line: int, section: int) -> Post:
    """The post as any reader will find it in these lines."""
    header = HEADER.fullmatch(lines[0])
    if header:
        post = read_sealed(header, lines[1:], line, line + len(lines) - 1, section)
        if all(getattr(post, name) == getattr(draft, name) for name in _MEANING):
            return post
    raise InvalidInput("unwritable-text", "This post would not read back as given. Please reword it.")
