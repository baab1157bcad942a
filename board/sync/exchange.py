"""The steps of an exchange with the remote: fetching and taking in, and pushing. `rounds` says who takes them when."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from board.errors import Unavailable, retrying
from board.git.run import Git
from board.store import files
from board.store.archives import archive_paths, is_archive_name
from board.store.clone import last_taken_in, note_taken_in
from board.store.payloads import check_arrivals
from board.store.place import Place, version_of
from board.store.sidecar.sync import LastExchange
from board.store.store import Store
from board.store.transaction import Transaction
from board.store.write import Proposal, write
from board.sync.backlog import note_commit
from board.sync.clocks import note_clocks
from board.sync.consent import hold_back_secrets
from board.sync.remote import Outrun, Remote, branch_for, make_commit
from board.sync.report import SyncReport
from board.sync.revisions import ARCHIVES, BOARD, Stored, blob_id, list_branch
from board.sync.splice import splice_in
from board.sync.take_in import Taken, as_side, normalised, take_in
from board.wording import counted

# A second edit within one tick of the file system's clock may leave a file's version as it is.
_TICK_SECONDS = 0.05


class Head(NamedTuple):
    """The sync branch at one commit."""

    commit: str | None
    board: bytes | None
    # By the archive's name.
    archive_blobs: dict[str, str]
    # The board as both sides last knew it. A rewritten history has none.
    ancestor: bytes | None
    # Whether pushes go to another address than this came from.
    has_other_push_url: bool = False


_NO_BRANCH = Head(commit=None, board=None, archive_blobs={}, ancestor=None)


class Exchange:
    """Only whoever has the clone's lock for the remote may use it. The board's is free while git waits."""

    def __init__(self, store: Store, remote: str, just_fetched: Head | None = None) -> None:
        self._store = store
        self._git = Git(store.place.project.worktree, store.settings.remote_timeout)
        self._remote = Remote(self._git, remote, branch_for(store.place))
        self.origin = f"{remote}/{self._remote.branch}"
        self._received = self._sent = 0
        self._just_fetched = just_fetched
        # As of the last fetch or push.
        self.head = _NO_BRANCH

    @property
    def report(self) -> SyncReport:
        return SyncReport(self._received, self._sent, [self.origin])

    def push_proposal(self, proposal: Proposal) -> None:
        """Push it, and only then take it into the board here. Raises `Outrun` if another push came first."""
        self._push(normalised(proposal.data), posts=len(proposal.posts))
        retrying(self._take_in)

    def pull(self, may_skip: bool) -> None:
        """Fetch, and take that in. The first time, it `may_skip` the fetch for the one that this command has made."""
        with self._store.sidecar.read() as records:
            known = records.exchanges.last().commit
        fresh, self._just_fetched = self._just_fetched, None
        if may_skip and fresh and fresh.commit == known:
            self.head = fresh._replace(ancestor=fresh.board)
        else:
            # Without the ancestor, a sync after `git clean` would undo what a person has mended or deleted.
            self.head = _fetch_head(self._store, self._remote, known or last_taken_in(self._store.place))
        commit, board = self.head.commit, self.head.board
        if commit is None or not (board or self._store.exists()):
            return
        received = self._take_in()
        self._received += received
        if known and commit != known:
            note_commit(self._store, commit, after=known, board_size=len(board or b""), versions=max(received, 1))

    def _take_in(self) -> int:
        """Bring the head into the board here. Returns how many posts were new."""
        with self._store.sidecar.read() as records:
            last = records.exchanges.last()
        taken = self._splice() or self._merge()
        with self._store.update() as view:
            check_arrivals(self._store, view, after_seq=last.seq)
            note_clocks(self._store, view, last.seq, taken.lacking)
            view.exchanges.save(LastExchange(self.head.commit, taken.newest_seq, taken.lacking))
        note_taken_in(self._store.place, self.head.commit)
        return taken.received

    def _splice(self) -> Taken | None:
        """Take in the head's board without parsing ours. None if that needs the full merge."""
        commit, board, archives = self.head.commit, self.head.board, self.head.archive_blobs
        if not (commit and board and self._store.exists()) or _own_archive_blobs(self._store, like=commit) != archives:
            return None

        def decide(tx: Transaction) -> Taken | None:
            if normalised(tx.data) == board:
                return Taken(received=0, lacking=[], newest_seq=tx.copies.newest_seq())
            return splice_in(tx, board)

        return write(self._store, decide)

    def _merge(self) -> Taken:
        store, head = self._store, self.head
        are_same = bool(head.archive_blobs) and _own_archive_blobs(store, like=head.commit or "") == head.archive_blobs
        archives = {} if are_same else _archives_of(store, self._git, head)
        theirs = as_side(store, Stored(head.board, archives), self.origin)
        ancestor = theirs if head.ancestor == head.board else as_side(store, Stored(head.ancestor, {}), self.origin)
        return take_in(store, theirs, ancestor.board, theirs_leads=True, has_our_archives=are_same)

    def push_unsent(self) -> None:
        """Push the board as it is here. Raises `Outrun` if another push came first."""
        if not self._store.exists():
            return

        def outgoing(tx: Transaction) -> tuple[Transaction, list[str], int]:
            tx.check_writable()
            unsent = tx.exchanges.unsent()
            # The summary lacks what is newly handwritten. Every other clone would push a commit to mend that.
            tx.is_changed |= bool(unsent and tx.snapshot.unrecorded)
            return tx, unsent, tx.copies.newest_seq()

        # As a write, so that the board is repaired first, and the bytes and the ids are of one moment.
        written, unsent, newest_seq = write(self._store, outgoing)
        board = normalised(written.data)
        sent = 0 if board == self.head.board else len(unsent)
        self._push(board, posts=sent)
        with self._store.sidecar.update() as records:
            records.exchanges.save(LastExchange(self.head.commit, newest_seq, lacking=[]))
        note_taken_in(self._store.place, self.head.commit)
        self._sent += sent

    def _push(self, board: bytes, posts: int) -> None:
        """Commit this board and the archives on top of the head, unless it has them. Its other files stay."""
        parent = self.head
        archives = _changed_archives(self._store, theirs=parent.archive_blobs)
        if board == parent.board and not archives:
            return
        changed = {BOARD: board} | {ARCHIVES + name: data for name, data in archives.items()}
        if not self._store.allows_secrets:
            hold_back_secrets(self._store.place, changed, parent.board or b"")
        message = f"Add {counted(posts, 'post')}" if posts else "Update the board"
        commit = make_commit(self._git, parent.commit, changed, message)
        # Noted before the push, since a commit that loses the race takes up room too.
        note_commit(self._store, commit, after=parent.commit, board_size=sum(map(len, changed.values())))
        self._send(commit)
        new_blobs = {name: blob_id(data, like=commit) for name, data in archives.items()}
        self.head = Head(commit, board, parent.archive_blobs | new_blobs, parent.board, parent.has_other_push_url)

    def _send(self, commit: str) -> None:
        """Push a commit. With a push URL of its own, make sure that the push went to where everyone fetches from."""
        remote, parent = self._remote, self.head
        try:
            remote.push(commit)
        except Outrun as outrun:
            if not (parent.has_other_push_url and outrun.has_landed):
                raise
            fetched = remote.fetch(known=None)
            if (fetched and fetched.commit) != parent.commit:
                raise
        else:
            if not parent.has_other_push_url or ((fetched := remote.fetch(known=commit)) and fetched.follows_known):
                return
        advice = "Name a remote in .agent/board.toml that every clone both fetches from and pushes to."
        raise Unavailable("pushes-elsewhere", f"Pushes to {remote.name} go elsewhere than it is fetched from. {advice}")


def _fetch_head(store: Store, remote: Remote, known: str | None) -> Head:
    """Fetch the branch and read its head. `known` is the commit of the last exchange."""
    fetched = remote.fetch(known)
    if fetched is None:
        return _NO_BRANCH._replace(has_other_push_url=remote.has_other_push_url)
    listing = list_branch(remote.git, fetched.commit)
    ancestor = None
    if fetched.follows_known:
        ancestor = listing.board if fetched.commit == known else f"{known}:{BOARD}"
    contents = remote.git.contents([blob for blob in {listing.board, ancestor} if blob])
    return Head(
        commit=fetched.commit,
        board=contents.get(listing.board or ""),
        archive_blobs={name: blob for name, blob in listing.archives.items() if is_archive_name(store.place, name)},
        ancestor=contents.get(ancestor or ""),
        has_other_push_url=remote.has_other_push_url,
    )


def _archives_of(store: Store, git: Git, head: Head) -> dict[str, bytes]:
    """The bytes of the head's archives, by name. Git is asked only for those that are not the same here."""
    ours = _own_archive_blobs(store, like=head.commit or "")
    others = {name: blob for name, blob in head.archive_blobs.items() if ours.get(name) != blob}
    contents = git.contents(list(others.values()))
    archives = _read_archives(store.place, head.archive_blobs.keys() - others.keys())
    archives |= {name: contents[blob] for name, blob in others.items() if blob in contents}
    return dict(sorted(archives.items()))


def _own_archive_blobs(store: Store, like: str) -> dict[str, str]:
    """By name, the blob id of each archive here as it would travel. `like` is any id of the repository."""
    with store.sidecar.read() as records:
        known = records.exchanges.archive_blobs()
    by_name, by_version = {}, {}
    for path in archive_paths(store.place):
        stat = os.stat(path)
        version = version_of(stat)
        blob = known.get(version) or blob_id(normalised(files.read(path)), like)
        by_name[os.path.basename(path)] = blob
        if abs(time.time() - stat.st_ctime) > _TICK_SECONDS:
            by_version[version] = blob
    if by_version != known:
        with store.sidecar.update(create=False) as records:
            records.exchanges.save_archive_blobs(by_version)
    return by_name


def _changed_archives(store: Store, theirs: Mapping[str, str]) -> dict[str, bytes]:
    """By name, the archives here that a commit with these blobs lacks, or has in another version."""
    if not theirs:
        return _read_archives(store.place, map(os.path.basename, archive_paths(store.place)))
    ours = _own_archive_blobs(store, like=next(iter(theirs.values())))
    return _read_archives(store.place, [name for name, blob in ours.items() if blob != theirs.get(name)])


def _read_archives(place: Place, names: Iterable[str]) -> dict[str, bytes]:
    return {name: normalised(files.read(os.path.join(place.archive_folder, name))) for name in names}
