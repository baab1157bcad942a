"""One exchange with the remote: fetch, merge, push, and again if another push came first."""

from __future__ import annotations

import json
import os
import random
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from typing import TypeVar, cast

from board.actions import dead_letters
from board.actions.combining import as_side, plain, take_in
from board.actions.session import Session
from board.actions.syncing import SyncReport, last_exchange, unsent
from board.document.model import Post
from board.document.parse import Document
from board.errors import Unavailable
from board.storage import files, local
from board.storage.archives import archive_paths
from board.storage.change import Change
from board.storage.git import Git
from board.storage.remote import BRANCH, Outrun, Remote, branches
from board.storage.revisions import Stored, read_branch, read_commit
from board.storage.sidecar import ignore_in_git, set_meta
from board.storage.view import View

T = TypeVar("T")
# Losing races goes on for this many times `remote_timeout`.
_PATIENCE = 4


class Exchange:
    """Holds a lock of its own, so that the board's lock is free while git waits on the network."""

    def __init__(self, session: Session, remote: str) -> None:
        self._session, self._store = session, session.store
        self._git = Git(session.place.worktree, session.settings.remote_timeout)
        self._remote = Remote(self._git, remote)
        self._origin = f"{remote}/{BRANCH}"
        self._received = 0

    def run(self) -> SyncReport:
        def attempt() -> SyncReport:
            commit, stored = self._pull()
            sent: list[str] = []
            if self._store.stamp():
                (sent, seq), change = self._store.write(_outgoing)
                sent = [] if plain(change.data) == stored.board else sent
                commit = self._push(commit, stored, change.data, len(sent))
                self._store.read(lambda view: _record(view, commit, [], seq), mark=True)
            return SyncReport(self._received, len(sent), [self._origin])

        return self._until_it_wins(attempt)

    def decide_remotely(self, decide: Callable[[Change], T], create: bool) -> T:
        """The decision reaches the board here only after the remote has taken it."""

        def attempt() -> T:
            parent, stored = self._pull()
            result, change = self._store.write(decide, create, preview=True)
            if not change.appended:
                return self._store.write(decide, create)[0]
            commit = self._push(parent, stored, change.data, len(change.appended))
            assert commit is not None
            self._merge(commit, read_branch(self._git, commit))
            return self._store.read(lambda view: self._as_it_stands(view, result), mark=True)

        return self._until_it_wins(attempt)

    def _until_it_wins(self, attempt: Callable[[], T]) -> T:
        patience = _PATIENCE * self._session.settings.remote_timeout
        deadline = time.monotonic() + patience
        with self._alone():
            for tries in count():
                with suppress(Outrun):
                    return attempt()
                if time.monotonic() > deadline:
                    break
                time.sleep(random.uniform(0, min(2.0, 0.1 * 2 ** min(tries, 8))))
        raise Unavailable("remote-busy", f"Other pushes to {self._origin} came first for {patience:.0f}s. Try again.")

    @contextmanager
    def _alone(self) -> Iterator[None]:
        place = self._session.place
        try:
            os.makedirs(os.path.dirname(place.file), exist_ok=True)
            ignore_in_git(place)
        except OSError as error:
            raise files.unwritable(os.path.dirname(place.file), error) from None
        with files.locked(place.beside("sync"), self._session.settings.remote_timeout):
            yield

    def _pull(self) -> tuple[str | None, Stored]:
        commit = self._remote.fetch()
        stored = read_branch(self._git, commit) if commit else Stored(None, {})
        if commit and (stored.board or self._store.stamp()) and not self._is_level(stored):
            self._merge(commit, stored)
        return commit, stored

    def _merge(self, commit: str, stored: Stored) -> None:
        session = self._session
        last, seen, _ = self._store.sidecar.run(last_exchange)
        taken = take_in(session, as_side(session, stored, self._origin), self._ancestor(last, commit), leads=True)
        self._received += taken.received

        def record(view: View) -> None:
            dead_letters.check_arrivals(session, view, after=seen)
            _record(view, commit, taken.lacking, taken.newest_row)

        self._store.read(record, mark=True)

    def _ancestor(self, last: str | None, commit: str) -> Document | None:
        """The board as both last knew it. A rewritten history has none."""
        if not last or self._git.optional("merge-base", "--is-ancestor", last, commit) is None:
            return None
        return as_side(self._session, Stored(read_branch(self._git, last).board, {}), self._origin).board

    def _push(self, parent: str | None, stored: Stored, data: bytearray, posts: int) -> str | None:
        board, archives = plain(data), self._changed_archives(stored)
        if board == stored.board and not archives:
            return parent
        message = f"Add {posts} post{'s' * (posts != 1)}" if posts else "Update the board"
        return self._remote.push(parent, board, archives, message)

    def _changed_archives(self, stored: Stored) -> dict[str, bytes]:
        mine = {os.path.basename(path): plain(files.read(path)) for path in archive_paths(self._session.place)}
        return {name: data for name, data in mine.items() if data != stored.archives.get(name)}

    def _is_level(self, stored: Stored) -> bool:
        """Whether there is nothing to merge in either direction, which is most fetches."""
        place = self._session.place
        if not self._store.stamp() or plain(files.read(place.file)) != stored.board:
            return False
        return len(archive_paths(place)) == len(stored.archives) and not self._changed_archives(stored)

    def _as_it_stands(self, view: View, result: T) -> T:
        if not isinstance(result, Post):
            return result
        if result.kind != "release":
            local.count_post(view.db, result.author, self._session.now())
        return cast("T", view.get(result.id) or result)


def gather(session: Session, patterns: Sequence[str]) -> tuple[int, list[str]]:
    """Take in the boards that these branches have committed. Returns how many posts were new, and the branches."""
    git = Git(session.place.worktree, session.settings.remote_timeout)
    received, read = 0, []
    for pattern in patterns:
        for branch, commit in branches(git, pattern).items():
            side = as_side(session, read_commit(git, session.place, commit), branch)
            if side.board:
                received += take_in(session, side, None, leads=False).received
                read.append(branch)
    if not read:
        advice = "A spoke runs `board init --track`, and commits its board."
        session.notify(f"No branch that matches {', '.join(patterns)} has a board. {advice}")
    elif received:
        session.store.read(lambda view: dead_letters.check_arrivals(session, view), mark=True)
    return received, read


def _outgoing(change: Change) -> tuple[list[str], int]:
    change.check_writable()
    return unsent(change), change.newest_row()


def _record(view: View, commit: str | None, lacking: list[str], seq: int) -> None:
    set_meta(view.db, "exchanged", json.dumps([commit, seq, lacking]))
