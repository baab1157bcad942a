"""Whether posts that arrive late may be applied last, although board order puts them before some that are here."""

from collections.abc import Mapping, Sequence

from board.document.kinds import MOVING_PATHS
from board.document.model import Post, board_order
from board.document.names import name_key
from board.store.store import View

# With more posts than this to weigh against each other, the full merge is no slower.
_MOST_PAIRS = 100_000
_ENDING_A_TAKING = ("result", "resolution", "failure", "error", "drop", "skip", "submission", "rejection")


def is_plain(post: Post) -> bool:
    """Whether a post has nothing to do with handwritten text, an archive, or what an earlier post says or does."""
    changes_another = post.kind in ("redaction", "retraction", "redo")
    return post.sealed and "saw" not in post.fields and not post.carried and not changes_another


def can_be_applied_last(view: View, arrivals: Sequence[Post], rivals: Sequence[Post]) -> bool:
    """Whether applying the arrivals last gives the state that board order would.

    `rivals` are the posts here at the first arrival's depth or beyond. They were applied without the arrivals.
    """
    if view.snapshot.unrecorded or len(arrivals) * len(rivals) > _MOST_PAIRS:
        return False
    if not all(map(is_plain, [*arrivals, *rivals])) or any(view.copies.get(post.id) for post in arrivals):
        return False
    swapped = [(one, other) for one in arrivals for other in rivals if board_order(one) < board_order(other)]
    holders = _holders_touched(view, [*arrivals, *rivals]) if swapped else {}
    return not any(_order_matters(one, other, holders) for one, other in swapped)


def _order_matters(one: Post, other: Post, holders: Mapping[str, set[str]]) -> bool:
    """Whether the order of two posts changes the state in a way that cannot be put right afterwards."""
    # An agent's name is spelled as in its first post.
    is_respelled = one.author != other.author and name_key(one.author) == name_key(other.author)
    is_same_subject = bool({one.id, one.re} & {other.id, other.re} - {None})
    are_alike = one.kind == other.kind and one.kind in ("decision", "job")
    if is_respelled or is_same_subject or are_alike:
        return True
    if one.id not in holders or other.id not in holders:
        return False
    # A renewal moves the ends of its author's leases, and nothing else.
    return "renewal" not in (one.kind, other.kind) or not holders[one.id].isdisjoint(holders[other.id])


def _holders_touched(view: View, posts: Sequence[Post]) -> dict[str, set[str]]:
    """By the id of each post that changes leases, the keys of those whose leases it may give, shorten or replace."""
    by_id, holders = {post.id: post for post in posts}, {}
    for post in filter(_changes_leases, posts):
        ids = [*post.listed("of"), *([post.re] if post.re and post.kind == "claim" else [])]
        named = filter(None, (by_id.get(each) or view.posts.get(each) for each in ids))
        holders[post.id] = {name_key(name) for each in (post, *named) for name in (each.author, *each.to)}
    return holders


def _changes_leases(post: Post) -> bool:
    moves_paths = post.kind in MOVING_PATHS and bool(post.paths)
    return moves_paths or post.kind in (*_ENDING_A_TAKING, "renewal", "taking", "leave")
