"""Keeping the sidecar's copies and mail in step with a new post, or with a parse of the whole board."""

from __future__ import annotations

from collections.abc import Collection, Container, Mapping, Sequence
from typing import TYPE_CHECKING

from board.document.layout import Layout
from board.document.model import Post
from board.document.names import name_key
from board.document.seal import is_intact
from board.state.audience import audience, is_note_to_self
from board.state.holdings import new_holder
from board.state.outcomes import thread_root
from board.store.copies import copy_of, post_of
from board.store.sidecar.inbox import Letter
from board.store.sidecar.posts import ARCHIVED, GONE, LIVE, Arrival, Copy
from board.store.sidecar.records import Records

if TYPE_CHECKING:
    from board.state.model import State
    from board.state.replay import Replay


def add(records: Records, new: Sequence[tuple[Post, Copy]], members: Container[str]) -> None:
    """Add posts, given in board order, and address each. `members` has the keys of the names that are known."""
    posts = [post for post, _ in new]
    last_seq = records.copies.newest_seq()
    threads = _Threads(records, posts)
    arrivals, letters = [], []
    for seq, (post, copy) in enumerate(new, last_seq + 1):
        root = threads.root_of(post) if post.re else None
        arrivals.append(Arrival(seq, copy, name_key(post.author), root, post.fields.get("key")))
        letters += _letters(post, seq, threads, members)
    records.copies.add(arrivals)
    if last_seq:
        records.copies.join_threads(arrivals)
    records.inbox.add_mail(letters)


def update(
    records: Records,
    replay: Replay,
    layout: Layout,
    known: Mapping[str, Copy],
    archived: Collection[str],
    was_stale: bool = False,
) -> list[str]:
    """Make the copies agree with the document. Returns the ids of the handwritten posts that have newly gone."""
    from board.store.changed_words import note_changes

    document, members = replay.document, replay.state.members
    note_changes(records, document, known, archived, was_stale)
    if records.inbox.is_mail_lost():
        _address_again(records, known, members)
    new, moved = [], []
    for post in replay.posts:
        copy = copy_of(post, document.text_of(post), layout)
        old = known.get(post.id)
        if old is None:
            new.append((post, copy))
        elif old == copy:
            continue
        elif _content(old) == _content(copy):
            moved.append(copy)
            if old.presence == ARCHIVED and "key" in post.fields:
                records.copies.set_key(post.id, post.fields["key"])
        else:
            _take_edit(records, old, copy, post)
    records.copies.move(moved)
    add(records, new, members)
    if not known:
        records.last_seen.save_first_parse_end(records.copies.newest_seq())
    for post in replay.posts:
        if post.kind == "redaction" and post.re:
            records.copies.set_original(post.re, None)

    absent = [copy for copy in known.values() if copy.id not in document.by_id and copy.presence != ARCHIVED]
    if newly_archived := [copy.id for copy in absent if copy.id in archived]:
        _retire_archived(records, newly_archived, known, document.by_id)
        _forget_signs_of_life(
            records, but={*names_with_work(replay.state), *(name_key(post.author) for post, _ in new)}
        )
    gone = _retire_missing(records, [copy for copy in absent if copy.id not in archived], [post for post, _ in new])
    records.copies.update_sums()
    return gone


def names_with_work(state: State) -> set[str]:
    """The keys of those who have a claim or a task, or have written or are named by an open post."""
    names = [claim.holder for claim in state.claims.values()]
    names += [work.owner for work in state.takings.work.values() if work.has_owner]
    names += [name for item in state.items.all() for name in (item.author, *item.to)]
    return set(map(name_key, set(names)))


def retire_deleted_board(records: Records) -> None:
    """Mark the copies of a deleted board as archived. They stay in case the file comes back."""
    known = records.copies.everything().values()
    records.copies.forget([copy.id for copy in known if copy.presence == GONE])
    _retire(records, [copy.id for copy in known if copy.presence == LIVE])
    records.copies.update_sums()


def _content(copy: Copy) -> tuple[object, ...]:
    """What a copy says, without its position in the file."""
    return copy.text, copy.kind, copy.re, copy.heading, copy.sealed


def _letters(post: Post, seq: int, threads: _Threads, members: Container[str]) -> list[Letter]:
    """The mail for a post: one letter for each address that it reaches."""
    if post.is_empty_answer:
        return []
    # The `until` of a post that gives paths to someone is their lease, and the post itself never lapses.
    expires = None if new_holder(post) else post.expires
    author = name_key(post.author)
    addresses = audience(post, threads.join(post), members)
    if post.kind == "retraction" and (retracted := threads.post_with_id(post.re or "")):
        addresses |= audience(retracted, (), members)
    if is_note_to_self(post):
        # No inbox shows an agent its own posts. The briefing looks for these.
        addresses.add(author)
    return [(address, seq, author, expires) for address in addresses]


def _address_again(records: Records, known: Mapping[str, Copy], members: Container[str]) -> None:
    posts = [post_of(copy) for copy in known.values()]
    numbers, threads = records.copies.numbers(), _Threads(records, posts)
    records.inbox.restore_mail(
        [letter for post in posts for letter in _letters(post, numbers[post.id], threads, members)]
    )


def _take_edit(records: Records, old: Copy, new: Copy, post: Post) -> None:
    """Update the copy of a post whose text or meaning has changed in the file."""
    if not new.sealed and (old.text.split() != new.text.split() or old.re != new.re):
        # Its author may have been half way through writing it, so it is delivered afresh.
        records.copies.forget([old.id])
        add(records, [(post, new)], members=())
        return
    records.copies.overwrite(new)
    if new.sealed and is_intact(new.id, new.text.split("\n")):
        records.copies.set_original(new.id, None)
    elif new.sealed and is_intact(old.id, old.text.split("\n")):
        records.copies.set_original(new.id, old.text)


def _retire_archived(records: Records, ids: Sequence[str], known: Mapping[str, Copy], on_board: Container[str]) -> None:
    """Mark these copies as archived, and forget those from the archive before."""
    records.copies.forget([copy.id for copy in known.values() if copy.presence == ARCHIVED and copy.id not in on_board])
    _retire(records, ids)


def _forget_signs_of_life(records: Records, but: Container[str]) -> None:
    """Let the next board start without the last one's agents, except those that are known to be still here."""
    here = {name_key(waiter.name) for waiter in records.leases.waiters()}
    for sessions in records.sessions.by_own_name().values():
        here.update(name_key(name) for session in sessions if not session.has_ended for name in session.names)
    for key in records.sessions.agents():
        if key not in here and key not in but:
            records.sessions.update_agent(key, seen=0.0)


def _retire(records: Records, ids: Sequence[str]) -> None:
    # Without the post that says so, a recent heartbeat would show an agent who has left as active.
    for name in records.sessions.agents().keys() & records.copies.authors_who_left():
        records.sessions.update_agent(name, seen=0.0)
    records.copies.set_archived(ids)
    records.inbox.drop_archived_broadcasts()


def _retire_missing(records: Records, missing: Sequence[Copy], new: Sequence[Post]) -> list[str]:
    """Forget the copies of posts that have left the file, but keep handwritten ones as gone, for lint to put back.

    Returns the ids of the kept ones that were live until now.
    """
    if not missing:
        return []
    # One whose text stands under a new header was mended, and one without text is no loss.
    not_lost = {"", *(post.body for post in new if not post.sealed)}
    gone = {copy.id: copy for copy in missing if not copy.sealed and post_of(copy).body not in not_lost}
    records.copies.set_gone(gone)
    records.copies.forget([copy.id for copy in missing if copy.id not in gone])
    return [copy.id for copy in gone.values() if copy.presence == LIVE]


class _Threads:
    """The threads that some new posts belong to, and who is in each so far."""

    def __init__(self, records: Records, new: Sequence[Post]) -> None:
        self._records = records
        self._new = {post.id: post for post in new}
        self._roots: dict[str, str] = {}
        self._members: dict[str, set[str]] = {}

    def root_of(self, post: Post) -> str:
        return thread_root(post.id, self._parent_of, self._roots)

    def join(self, post: Post) -> Collection[str]:
        """Add a reply's author and addressees to its thread, and return the keys of all in it. Empty if no reply."""
        if not post.re:
            return ()
        root = self.root_of(post)
        if root not in self._members:
            self._members[root] = self._earlier_members(root)
        self._members[root].update(_names_on(post))
        return self._members[root]

    def post_with_id(self, post_id: str) -> Post | None:
        if post_id in self._new:
            return self._new[post_id]
        copy = self._records.copies.get(post_id)
        return post_of(copy) if copy else None

    def _parent_of(self, post_id: str) -> str | None:
        """The next id on the way to the root. For a post that is in the sidecar already, that is the root itself."""
        return self._new[post_id].re if post_id in self._new else self._records.copies.thread_of(post_id)

    def _earlier_members(self, root: str) -> set[str]:
        first = self.post_with_id(root)
        authors = set() if root in self._new else self._records.copies.authors_in_thread(root)
        return authors | (_names_on(first) if first else set())


def _names_on(post: Post) -> set[str]:
    return {name_key(name) for name in (post.author, *post.to)}
