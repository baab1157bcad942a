"""The usual merge, of sealed posts only, done by splicing them in. Its cost hardly grows with the board.

It leaves the bytes and the state that the full merge would. Wherever that is not plain to see, it declines.
"""

from collections.abc import Sequence

from board.document.format_comment import write_format_comment
from board.document.kinds import MOVING_PATHS
from board.document.model import Post, board_order
from board.document.names import name_key
from board.document.seal import link_names, links_of
from board.storage.boardfile import index
from board.storage.boardfile.change import Change
from board.storage.boardfile.copied_posts import copy_of, post_of
from board.storage.sidecar.posts import LIVE
from board.sync.additions import Added, Additions, additions, as_appended
from board.sync.merge import Taken

# With more posts than this to weigh against each other, the full merge is no slower.
_MOST_PAIRS = 100_000


def splice_in(change: Change, theirs: bytes) -> Taken | None:
    """Take in the remote's board. None, with nothing changed, if that needs the full merge."""
    change.check_writable()
    unsent = _unsent(change)
    if change.is_changed or unsent is None:
        return None
    found = additions(change.data, change.snapshot.layout, unsent, theirs)
    if found is None or not _is_of_this_board(change, found):
        return None

    # A post of ours is among theirs if it was pushed, and the answer to the push was lost.
    arrivals = sorted((added.post for added in _without(found.posts, unsent)), key=board_order)
    lacking = _without(unsent, found.posts)
    if arrivals:
        rivals = [post_of(copy) for copy in change.copies.from_depth(arrivals[0].depth)]
        if not _can_be_applied_last(change, arrivals, rivals):
            return None
        _apply(change, arrivals, rivals)
    if found.posts:
        _replace_tails(change, old=unsent, new=[*found.posts, *lacking], arrivals=arrivals)
    elif not unsent:
        # Only the summaries differ. Unless ours is rewritten, each clone would push its own at every sync.
        change.is_changed = True
    return Taken(len(arrivals), [added.post.id for added in lacking], change.copies.newest_seq())


def _unsent(change: Change) -> list[Added] | None:
    """In the order of the file, or None unless all are plain. `additions` checks them against the bytes."""
    unsent = []
    found = change.copies.with_ids(change.exchanges.unsent())
    for copy in sorted(found, key=lambda copy: (copy.section, copy.line)):
        post = post_of(copy)
        if copy.presence != LIVE or not _is_plain(post):
            return None
        unsent.append(Added(post, copy.text.split("\n"), copy.section))
    return unsent


def _is_plain(post: Post) -> bool:
    """Whether it has nothing to do with handwritten text, an archive, or what an earlier post says or does."""
    changes_another = post.kind in ("redaction", "retraction")
    return post.sealed and "saw" not in post.fields and not post.carried and not changes_another


def _without(posts: Sequence[Added], others: Sequence[Added]) -> list[Added]:
    known = {(other.section, *other.lines) for other in others}
    return [added for added in posts if (added.section, *added.lines) not in known]


def _is_of_this_board(change: Change, found: Additions) -> bool:
    """Whether their format comment is ours, but for heads that one of the two copies has."""
    ours, theirs = change.snapshot.format_comment, found.format_comment
    added_ids = {added.post.id for added in found.posts}
    is_ours = write_format_comment(theirs._replace(heads=ours.heads)) == write_format_comment(ours)
    if not is_ours or len(added_ids) < len(found.posts):
        return False
    other_heads = [head for head in theirs.heads if head not in added_ids and head not in change.snapshot.heads]
    return sum(copy.presence == LIVE for copy in change.copies.with_ids(other_heads)) == len(other_heads)


def _can_be_applied_last(change: Change, arrivals: Sequence[Post], rivals: Sequence[Post]) -> bool:
    """`rivals` are the posts here at the first arrival's depth or beyond. They were applied without the arrivals."""
    if change.snapshot.unrecorded or len(arrivals) * len(rivals) > _MOST_PAIRS:
        return False
    if not all(map(_is_plain, [*arrivals, *rivals])) or any(change.copies.get(post.id) for post in arrivals):
        return False
    return not any(
        board_order(arrival) < board_order(rival) and _order_matters(arrival, rival)
        for arrival in arrivals
        for rival in rivals
    )


def _order_matters(one: Post, other: Post) -> bool:
    """In a way that `_apply` cannot put right afterwards."""
    # An agent's name is spelled as in its first post.
    is_respelled = one.author != other.author and name_key(one.author) == name_key(other.author)
    is_same_subject = bool({one.id, one.re} & {other.id, other.re} - {None})
    are_decisions = one.kind == other.kind == "decision"
    return is_respelled or is_same_subject or are_decisions or (_changes_claims(one) and _changes_claims(other))


def _changes_claims(post: Post) -> bool:
    return post.kind in ("renewal", "taking", "leave") or (post.kind in MOVING_PATHS and bool(post.paths))


def _apply(change: Change, arrivals: Sequence[Post], rivals: Sequence[Post]) -> None:
    """Bring the state and the chain's heads up to the arrivals."""
    snapshot, state, posts = change.snapshot, change.state, sorted([*arrivals, *rivals], key=board_order)
    for post in arrivals:
        state.apply(post)
    # Who posted last, and the order of the items, go by board order and not by arrival.
    for post in posts:
        state.note_author(post)
        if post.id in state.items:
            state.items[post.id] = state.items.pop(post.id)

    linked = {link for post in posts for link in links_of(post)}
    depths = snapshot.heads | {post.id: post.depth for post in arrivals}
    heads = [Post(id=head, kind="", author="", time=None, depth=depth) for head, depth in depths.items()]
    snapshot.heads = {head.id: head.depth for head in heads if linked.isdisjoint(link_names(head))}
    snapshot.depth = max(snapshot.depth, arrivals[-1].depth)


def _replace_tails(change: Change, *, old: Sequence[Added], new: Sequence[Added], arrivals: Sequence[Post]) -> None:
    """Take the `old` posts off the ends of their sections, and put the `new` ones there."""
    layout = change.snapshot.layout
    for added in reversed(old):
        end, _ = layout.places[f"end{added.section}"]
        size = len(as_appended([added], layout.newline))
        del change.data[end - size : end]
        layout.shift(end, size=-size, lines=-len(added.lines) - 1)
    placed = {}
    for added in new:
        section, line = layout.append(change.data, layout.names[added.section], added.lines)
        post = added.post._replace(line=line, section=section)
        placed[post.id] = (post, copy_of(post, "\n".join(added.lines), layout))
    change.copies.move([placed[added.post.id][1] for added in old])
    index.add(change, [placed[post.id] for post in arrivals], change.state.members)
    change.is_changed = True
