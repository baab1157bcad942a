"""What arriving posts show of other machines' clocks. Git tells no time, so there is nothing else to go by."""

from collections.abc import Collection

from board.document.model import CLONE, Post, board_order
from board.document.names import TOOL, name_key
from board.state.asks import LONGEST_WAIT
from board.store.clone import clone_id
from board.store.copies import post_of
from board.store.sidecar.sync import Clocks
from board.store.store import Store, View

# A post may take so many seconds from its making to its arrival here.
_UNDER_WAY = 60.0
# Only so many of the newest arrivals are looked at.
_MOST_POSTS = 200


def note_clocks(store: Store, view: View, after_seq: int, lacking: Collection[str]) -> None:
    """Note what the posts show that an exchange has just brought. Those that the remote is `lacking` are ours."""
    now, clocks, ours = store.now(), view.exchanges.clocks(), set(lacking)
    ids = view.copies.ids_since(max(after_seq, view.copies.newest_seq() - _MOST_POSTS))
    posts = [post_of(copy) for copy in view.copies.with_ids(ids) if copy.sealed and copy.id not in ours]
    behind = {name: heard for name, heard in clocks.behind.items() if abs(now - heard) < LONGEST_WAIT}
    for post in sorted(posts, key=board_order):
        if post.time is None or post.is_history or post.carried:
            continue
        dated, author = post.time.timestamp(), name_key(post.author)
        if dated > now + 1:
            clocks = clocks._replace(ahead_name=post.author, ahead_time=dated, ahead_noted=now)
        if dated >= now - _UNDER_WAY:
            behind.pop(author, None)
        elif author in behind or _is_backdated(store, post, dated, clocks):
            behind[author] = now
        is_on_time = abs(dated - now) <= _UNDER_WAY and clocks.ahead_time > dated + _UNDER_WAY
        if is_on_time and author != TOOL and not view.sessions.agent(author).seen:
            clocks = clocks._replace(seconded=now)
    view.exchanges.save_clocks(clocks._replace(looked=now, behind=behind))


def _is_backdated(store: Store, post: Post, dated: float, clocks: Clocks) -> bool:
    """Whether another clone's lease is dated before the last exchange, which did not find it.

    Only a claim or a taking proves that, since it is pushed as it is made. Any other post may have waited offline.
    """
    is_of_other_clone = post.fields.get(CLONE, "") not in ("", clone_id(store.place))
    return is_of_other_clone and dated < clocks.looked - _UNDER_WAY
