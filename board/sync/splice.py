"""The usual merge, of sealed posts only, done without parsing either board.

It leaves the bytes and the state that the full merge would. Wherever that is not plain to see, it declines.

Their copy must be ours, less our unsent posts, plus sealed posts that stand where the tool puts them: at the end of a
section, or above another sealed post. It then becomes our copy, and what it lacks goes at the ends of the sections.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from board.document.format_comment import write_format_comment
from board.document.kinds import OPENING, SECTIONS
from board.document.layout import Layout
from board.document.model import FORMAT, FormatComment, Post, board_order
from board.document.parse import Document
from board.document.text import BOM, NotText, decode
from board.store import index
from board.store.copies import copy_of, post_of
from board.store.sidecar.posts import LIVE, Copy
from board.store.transaction import Transaction, heads_among
from board.sync.alignment import Block, blocks_added, with_our_tool_parts
from board.sync.reordering import can_be_applied_last, is_plain
from board.sync.take_in import Taken


class _Placed(NamedTuple):
    """A sealed post that only one of the copies may have, and where it stands in the text that both have."""

    post: Post
    block: Block

    @property
    def lines(self) -> list[str]:
        return self.block.lines[1:]


class _Shifts:
    """How many lines some blocks take up above any position in the text that both copies have."""

    def __init__(self, placed: Sequence[_Placed]) -> None:
        self._positions = [each.block.position for each in placed]
        self.sums = [0, *accumulate(len(each.block.lines) for each in placed)]
        # How many lines stand above each block, the other blocks included.
        self.starts = [position + above for position, above in zip(self._positions, self.sums, strict=False)]

    def without(self, lines_above: int) -> int:
        """Where a place is once the blocks are taken out."""
        return lines_above - self.sums[bisect_left(self.starts, lines_above)]

    def with_(self, position: int, is_below_blocks: bool) -> int:
        """Where a position is once the blocks are put in. It may be above or below those at that very position."""
        return position + self.sums[(bisect_right if is_below_blocks else bisect_left)(self._positions, position)]


def splice_in(tx: Transaction, theirs: bytes) -> Taken | None:
    """Take in the remote's board. None, with nothing changed, if that needs the full merge."""
    tx.check_writable()
    layout = tx.snapshot.layout
    if tx.is_changed or not layout.tidy:
        return None
    try:
        our_lines, their_lines = decode(bytes(tx.data)).split("\n"), decode(theirs).split("\n")
    except NotText:
        return None
    comment = with_our_tool_parts(our_lines, layout, their_lines)
    unsent = _unsent(tx, our_lines)
    if comment is None or unsent is None or our_lines[-1] or their_lines[-1]:
        return None
    old = _Shifts(unsent)
    blocks = blocks_added(_less(our_lines, unsent, old), their_lines)
    found = None if blocks is None else _read(blocks, layout, old)
    if found is None or not _is_of_this_board(tx, comment, found, unsent):
        return None
    below = _copies_below(tx, unsent, found, old)
    if below is None:
        return None

    # A post of ours is among theirs if it was pushed, and the answer to the push was lost.
    arrivals = sorted((each.post for each in _without(found, unsent)), key=board_order)
    lacking = _without(unsent, found)
    if arrivals:
        rivals = [post_of(copy) for copy in tx.copies.from_depth(arrivals[0].depth)]
        if not can_be_applied_last(tx, arrivals, rivals):
            return None
        _apply(tx, arrivals, rivals)
    before = tx.data
    copies = _take_lines(tx, their_lines, old, found, below) | _append(tx, lacking)
    new_ids = {post.id for post in arrivals}
    tx.copies.move([copy for copy in copies.values() if copy.id not in new_ids])
    index.add(tx, [(post, copies[post.id]) for post in arrivals], tx.state.members)
    ours = tx.snapshot.format_comment
    tx.snapshot.format_comment = ours._replace(format=max(ours.format, comment.format))
    # If only the summaries differ, ours is rewritten too, or each clone would push its own at every sync.
    tx.is_changed = bool(found) or tx.data != before or not unsent
    return Taken(len(arrivals), [each.post.id for each in lacking], tx.copies.newest_seq())


def _unsent(tx: Transaction, lines: list[str]) -> list[_Placed] | None:
    """Our unsent posts in file order. None unless all are plain, and each stands under a blank line."""
    unsent, lines_taken = [], 0
    for copy in sorted(tx.copies.with_ids(tx.exchanges.unsent()), key=lambda copy: (copy.section, copy.line)):
        post = post_of(copy, tx.snapshot.layout)
        start, block = post.line - 2, ["", *copy.text.split("\n")]
        is_in_place = copy.presence == LIVE and copy.heading in SECTIONS and lines[start : start + len(block)] == block
        if not is_in_place or not is_plain(post):
            return None
        unsent.append(_Placed(post, Block(start - lines_taken, block)))
        lines_taken += len(block)
    return unsent


def _less(lines: list[str], unsent: Sequence[_Placed], old: _Shifts) -> list[str]:
    kept, done = [], 0
    for each, start in zip(unsent, old.starts, strict=True):
        kept += lines[done:start]
        done = start + len(each.block.lines)
    return kept + lines[done:]


def _read(blocks: Sequence[Block], layout: Layout, old: _Shifts) -> list[_Placed] | None:
    """The blocks as posts. None unless each is one intact sealed post, in a section that holds posts."""
    tops = [old.without(layout.top(section)) for section in range(len(layout.names))]
    found = []
    for block in blocks:
        section = bisect_right(tops, block.position) - 1
        if section < 0 or layout.names[section] not in SECTIONS:
            return None
        document = Document("\n".join([f"## {layout.names[section]}", *block.lines, ""]).encode())
        post = next(iter(document.posts), None)
        if not (post and post.sealed and document.is_intact(post) and document.lines_of(post) == block.lines[1:]):
            return None
        found.append(_Placed(post._replace(section=section), block))
    return found


def _without(posts: Sequence[_Placed], others: Sequence[_Placed]) -> list[_Placed]:
    known = {(other.post.section, *other.lines) for other in others}
    return [each for each in posts if (each.post.section, *each.lines) not in known]


def _is_of_this_board(
    tx: Transaction, theirs: FormatComment, found: Sequence[_Placed], unsent: Sequence[_Placed]
) -> bool:
    """Whether their format comment is ours, but for the heads and the format that posts of either copy give it."""
    ours = tx.snapshot.format_comment
    if max([theirs.format, *(each.post.format for each in unsent)]) < ours.format or theirs.format > FORMAT:
        return False
    if any(each.post.format > theirs.format for each in found):
        return False
    added_ids = {each.post.id for each in found}
    is_ours = write_format_comment(theirs._replace(heads=ours.heads, format=ours.format)) == write_format_comment(ours)
    if not is_ours or len(added_ids) < len(found):
        return False
    other_heads = [head for head in theirs.heads if head not in added_ids and head not in tx.snapshot.heads]
    return sum(copy.presence == LIVE for copy in tx.copies.with_ids(other_heads)) == len(other_heads)


def _copies_below(
    tx: Transaction, unsent: Sequence[_Placed], found: Sequence[_Placed], old: _Shifts
) -> list[tuple[Copy, int]] | None:
    """The copies that may move, each with the position of its header. None if a post stands where the tool puts none.

    What a handwritten reply means depends on the posts above it, so none may be among them.
    """
    layout, unsent_ids = tx.snapshot.layout, {each.post.id for each in unsent}
    below = []
    for section in {each.post.section for each in (*unsent, *found)}:
        positions = {each.block.position for each in (*unsent, *found) if each.post.section == section}
        top, (_, end) = layout.top(section), layout.places[f"end{section}"]
        first = old.with_(min(positions), is_below_blocks=False)
        copies = [copy for copy in tx.copies.below(section, first - top) if copy.id not in unsent_ids]
        headers = [(copy, old.without(top + copy.line - 1)) for copy in copies]
        allowed = {old.without(end), *(position - 1 for copy, position in headers if copy.sealed)}
        if not positions <= allowed or any(not copy.sealed and copy.kind not in OPENING for copy in copies):
            return None
        below += headers
    return below


def _apply(tx: Transaction, arrivals: Sequence[Post], rivals: Sequence[Post]) -> None:
    """Bring the state and the chain's heads up to the arrivals."""
    snapshot, state, posts = tx.snapshot, tx.state, sorted([*arrivals, *rivals], key=board_order)
    for post in arrivals:
        state.apply(post)
    # Who posted last, and the order of the items, go by board order and not by arrival.
    for post in posts:
        state.note_author(post)
    state.items.put_in_order(post.id for post in posts)

    snapshot.heads = heads_among(snapshot.heads | {post.id: post.depth for post in arrivals}, posts)
    snapshot.depth = max(snapshot.depth, arrivals[-1].depth)


def _take_lines(
    tx: Transaction, lines: list[str], old: _Shifts, found: Sequence[_Placed], below: Sequence[tuple[Copy, int]]
) -> dict[str, Copy]:
    """Make their lines our bytes. Returns by id the copies of the posts that were found, and of those that moved."""
    layout, new = tx.snapshot.layout, _Shifts(found)
    bom = BOM if tx.data.startswith(BOM) else b""
    tx.data = bytearray(bom + layout.newline.join(lines).encode())
    ends = {f"end{each.post.section}" for each in found}
    places = {name: new.with_(old.without(above), name in ends) for name, (_, above) in layout.places.items()}
    layout.put_places(lines, places, first_offset=len(bom))

    copies = {}
    for copy, position in below:
        line = new.with_(position, is_below_blocks=True) + 1 - layout.top(copy.section)
        if line != copy.line:
            copies[copy.id] = copy._replace(line=line)
    for each, start in zip(found, new.starts, strict=True):
        copies[each.post.id] = copy_of(each.post._replace(line=start + 2), "\n".join(each.lines), layout)
    return copies


def _append(tx: Transaction, lacking: Sequence[_Placed]) -> dict[str, Copy]:
    """Put our posts back at the ends of their sections. Returns their copies by id."""
    layout, copies = tx.snapshot.layout, {}
    for each in lacking:
        section, line = layout.append(tx.data, layout.names[each.post.section], each.lines)
        copies[each.post.id] = copy_of(each.post._replace(line=line, section=section), "\n".join(each.lines), layout)
    return copies
