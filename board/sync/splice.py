"""The usual merge, of sealed posts only, done by splicing them in. Its cost hardly grows with the board.

It leaves the bytes and the state that the full merge would. Wherever that is not plain to see, it declines.

Our copy is cut at its *slots*: the format comment, the summary, and the unsent posts that end each section. Their copy
must have every byte between the slots, and in each slot only what the tool would write there.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from board.document.format_comment import read_format_comment, write_format_comment, write_summary
from board.document.kinds import MOVING_PATHS, SECTIONS
from board.document.layout import Layout
from board.document.model import FormatComment, Post, board_order
from board.document.names import name_key
from board.document.parse import Document
from board.document.seal import link_names, links_of
from board.document.text import NotText
from board.store import index
from board.store.copies import copy_of, post_of
from board.store.sidecar.posts import LIVE
from board.store.transaction import Transaction
from board.sync.take_in import Taken, normalised

# With more posts than this to weigh against each other, the full merge is no slower.
_MOST_PAIRS = 100_000
# The text after a slot is looked for by so many of its first bytes, and then checked whole.
_PROBE = 256


class _Added(NamedTuple):
    """A sealed post at the end of a section."""

    post: Post
    lines: list[str]
    section: int


class _Additions(NamedTuple):
    """What their copy has in our slots."""

    format_comment: FormatComment
    posts: list[_Added]


class _Slot(NamedTuple):
    start: int
    end: int
    # The name of a part of the layout, or the number of a section.
    what: str | int


def splice_in(tx: Transaction, theirs: bytes) -> Taken | None:
    """Take in the remote's board. None, with nothing changed, if that needs the full merge."""
    tx.check_writable()
    unsent = _unsent(tx)
    if tx.is_changed or unsent is None:
        return None
    found = _additions(tx.data, tx.snapshot.layout, unsent, theirs)
    if found is None or not _is_of_this_board(tx, found):
        return None

    # A post of ours is among theirs if it was pushed, and the answer to the push was lost.
    arrivals = sorted((added.post for added in _without(found.posts, unsent)), key=board_order)
    lacking = _without(unsent, found.posts)
    if arrivals:
        rivals = [post_of(copy) for copy in tx.copies.from_depth(arrivals[0].depth)]
        if not _can_be_applied_last(tx, arrivals, rivals):
            return None
        _apply(tx, arrivals, rivals)
    if found.posts:
        _replace_tails(tx, old=unsent, new=[*found.posts, *lacking], arrivals=arrivals)
    elif not unsent:
        # Only the summaries differ. Unless ours is rewritten, each clone would push its own at every sync.
        tx.is_changed = True
    return Taken(len(arrivals), [added.post.id for added in lacking], tx.copies.newest_seq())


def _unsent(tx: Transaction) -> list[_Added] | None:
    """Our unsent posts in file order, or None unless all are plain. `_additions` checks them against the bytes."""
    unsent = []
    found = tx.copies.with_ids(tx.exchanges.unsent())
    for copy in sorted(found, key=lambda copy: (copy.section, copy.line)):
        post = post_of(copy)
        if copy.presence != LIVE or not _is_plain(post):
            return None
        unsent.append(_Added(post, copy.text.split("\n"), copy.section))
    return unsent


def _is_plain(post: Post) -> bool:
    """Whether a post has nothing to do with handwritten text, an archive, or what an earlier post says or does."""
    changes_another = post.kind in ("redaction", "retraction", "redo")
    return post.sealed and "saw" not in post.fields and not post.carried and not changes_another


def _without(posts: Sequence[_Added], others: Sequence[_Added]) -> list[_Added]:
    known = {(other.section, *other.lines) for other in others}
    return [added for added in posts if (added.section, *added.lines) not in known]


def _is_of_this_board(tx: Transaction, found: _Additions) -> bool:
    """Whether their format comment is ours, but for heads that one of the two copies has."""
    ours, theirs = tx.snapshot.format_comment, found.format_comment
    added_ids = {added.post.id for added in found.posts}
    is_ours = write_format_comment(theirs._replace(heads=ours.heads)) == write_format_comment(ours)
    if not is_ours or len(added_ids) < len(found.posts):
        return False
    other_heads = [head for head in theirs.heads if head not in added_ids and head not in tx.snapshot.heads]
    return sum(copy.presence == LIVE for copy in tx.copies.with_ids(other_heads)) == len(other_heads)


def _can_be_applied_last(tx: Transaction, arrivals: Sequence[Post], rivals: Sequence[Post]) -> bool:
    """Whether applying the arrivals last gives the state that board order would.

    `rivals` are the posts here at the first arrival's depth or beyond. They were applied without the arrivals.
    """
    if tx.snapshot.unrecorded or len(arrivals) * len(rivals) > _MOST_PAIRS:
        return False
    if not all(map(_is_plain, [*arrivals, *rivals])) or any(tx.copies.get(post.id) for post in arrivals):
        return False
    return not any(
        board_order(arrival) < board_order(rival) and _order_matters(arrival, rival)
        for arrival in arrivals
        for rival in rivals
    )


def _order_matters(one: Post, other: Post) -> bool:
    """Whether the order of two posts changes the state in a way that `_apply` cannot put right afterwards."""
    # An agent's name is spelled as in its first post.
    is_respelled = one.author != other.author and name_key(one.author) == name_key(other.author)
    is_same_subject = bool({one.id, one.re} & {other.id, other.re} - {None})
    are_alike = one.kind == other.kind and one.kind in ("decision", "job")
    return is_respelled or is_same_subject or are_alike or (_changes_claims(one) and _changes_claims(other))


def _changes_claims(post: Post) -> bool:
    ends_a_taking = post.kind in ("result", "resolution", "failure", "drop", "skip", "submission", "rejection")
    return (
        ends_a_taking or post.kind in ("renewal", "taking", "leave") or (post.kind in MOVING_PATHS and bool(post.paths))
    )


def _apply(tx: Transaction, arrivals: Sequence[Post], rivals: Sequence[Post]) -> None:
    """Bring the state and the chain's heads up to the arrivals."""
    snapshot, state, posts = tx.snapshot, tx.state, sorted([*arrivals, *rivals], key=board_order)
    for post in arrivals:
        state.apply(post)
    # Who posted last, and the order of the items, go by board order and not by arrival.
    for post in posts:
        state.note_author(post)
    state.items.put_in_order(post.id for post in posts)

    linked = {link for post in posts for link in links_of(post)}
    depths = snapshot.heads | {post.id: post.depth for post in arrivals}
    heads = [Post(id=head, kind="", author="", time=None, depth=depth) for head, depth in depths.items()]
    snapshot.heads = {head.id: head.depth for head in heads if linked.isdisjoint(link_names(head))}
    snapshot.depth = max(snapshot.depth, arrivals[-1].depth)


def _replace_tails(tx: Transaction, *, old: Sequence[_Added], new: Sequence[_Added], arrivals: Sequence[Post]) -> None:
    """Take the `old` posts off the ends of their sections, and put the `new` ones there."""
    layout = tx.snapshot.layout
    for added in reversed(old):
        end, _ = layout.places[f"end{added.section}"]
        size = len(_as_appended([added], layout.newline))
        del tx.data[end - size : end]
        layout.shift(end, size=-size, lines=-len(added.lines) - 1)
    placed = {}
    for added in new:
        section, line = layout.append(tx.data, layout.names[added.section], added.lines)
        post = added.post._replace(line=line, section=section)
        placed[post.id] = (post, copy_of(post, "\n".join(added.lines), layout))
    tx.copies.move([placed[added.post.id][1] for added in old])
    index.add(tx, [placed[post.id] for post in arrivals], tx.state.members)
    tx.is_changed = True


def _additions(ours: bytearray, layout: Layout, unsent: Sequence[_Added], theirs: bytes) -> _Additions | None:
    """Read what their copy has in our slots. None if the copies differ in any other way."""
    slots = _slots(ours, layout, unsent)
    contents = _in_slots(ours, slots, theirs) if slots else None
    if contents is None:
        return None
    try:
        return _read_slots(layout, contents)
    except (NotText, UnicodeDecodeError):
        return None


def _as_appended(posts: Sequence[_Added], newline: str = "\n") -> bytes:
    """The bytes that appending these posts adds: each under a blank line."""
    return "".join(line + newline for added in posts for line in ("", *added.lines)).encode()


def _slots(ours: bytearray, layout: Layout, unsent: Sequence[_Added]) -> list[_Slot] | None:
    """The slots of our copy, from the top down. None unless the unsent posts stand just as the tool appended them."""
    places = layout.places
    parts = [part for part in ("format_comment", "summary") if part in places]
    slots = [_Slot(places[part][0], places[f"{part}_end"][0], part) for part in parts]
    # New posts go into the last section of a name.
    homes = {name: section for section, name in enumerate(layout.names) if name in SECTIONS}.values()
    if not layout.tidy or any(added.section not in homes for added in unsent):
        return None
    for section in homes:
        end, _ = places[f"end{section}"]
        tail = _as_appended([added for added in unsent if added.section == section], layout.newline)
        if not ours.endswith(b"\n" + tail, 0, end):
            return None
        slots.append(_Slot(end - len(tail), end, section))
    return sorted(slots, key=lambda slot: (slot.start, slot.end))


def _in_slots(ours: bytearray, slots: Sequence[_Slot], theirs: bytes) -> dict[str | int, bytes] | None:
    """What they have in each slot, if all the rest is as we have it."""
    top = normalised(ours[: slots[0].start])
    if not theirs.startswith(top):
        return None
    contents, position = {}, len(top)
    for slot, following in zip(slots, [*slots[1:], None], strict=True):
        if following:
            between = normalised(ours[slot.end : following.start])
            found = theirs.find(between[:_PROBE], position)
        else:
            between = normalised(ours[slot.end :])
            found = len(theirs) - len(between)
        if found < position or not theirs.startswith(between, found):
            return None
        contents[slot.what] = theirs[position:found]
        position = found + len(between)
    return contents


def _read_slots(layout: Layout, contents: Mapping[str | int, bytes]) -> _Additions | None:
    """Parse what they have in the slots. None unless it is all as the tool would write it."""
    comment_line = contents["format_comment"].decode()
    comment = read_format_comment(comment_line)
    if comment_line != write_format_comment(comment) + "\n":
        return None
    if "summary" in contents and not _is_the_tools_summary(contents["summary"].decode()):
        return None
    posts = []
    for section, data in contents.items():
        if isinstance(section, int) and data:
            found = _sealed_posts(layout.names[section], section, data)
            if found is None:
                return None
            posts += found
    return _Additions(comment, posts)


def _is_the_tools_summary(text: str) -> bool:
    """Whether nobody has edited this summary. Its closing comment has a hash of each line that the tool wrote."""
    lines = text.removesuffix("\n").split("\n")
    return lines == write_summary(lines[1:-2])


def _sealed_posts(heading: str, section: int, data: bytes) -> list[_Added] | None:
    """The sealed posts in a slot. None if there is anything else in the text, or if a post was edited."""
    document = Document(f"## {heading}\n".encode() + data)
    posts = [_Added(post, document.lines_of(post), section) for post in document.posts]
    are_intact = all(post.sealed and document.is_intact(post) for post in document.posts)
    return posts if are_intact and _as_appended(posts) == data else None
