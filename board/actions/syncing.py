"""When to talk to the remote, and what becomes of a post that cannot reach it. Light, since every command asks."""

from __future__ import annotations

import json
import os
import sqlite3
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from board.actions.session import Session
from board.errors import BoardError, InvalidInput, Unavailable
from board.storage.locate import Place
from board.storage.rows import LIVE
from board.storage.sidecar import get_meta, set_meta
from board.storage.view import View

if TYPE_CHECKING:
    from subprocess import Popen

    from board.actions.exchanging import Exchange
    from board.storage.change import Change

T = TypeVar("T")
# After a remote has hung, plain posts and reads leave it alone for this many seconds.
_REST_AFTER_HANG = 30.0


class SyncReport(NamedTuple):
    """How many posts came in and went out, and the branches that were read."""

    received: int
    sent: int
    branches: list[str]

    def to_json(self) -> dict[str, Any]:
        return self._asdict()


class Syncer:
    def __init__(self, session: Session, remote: str) -> None:
        self._session = session
        self._remote = remote
        self._background: Popen[bytes] | None = None
        self._hang: tuple[float, Unavailable] | None = None

    def fetch_if_due(self) -> None:
        """A reader who cannot reach the remote reads what is here, and is told so."""
        if self._take_turn():
            try:
                self.run()
            except Unavailable as error:
                self._session.notify(f"The board may be out of date. {error}")

    def fetch_in_background(self) -> None:
        """For callers that must not wait on the network. It outlives a hook's short process."""
        if (self._background is None or self._background.poll() is not None) and self._take_turn():
            import subprocess

            place, quiet = self._session.place, subprocess.DEVNULL
            # -P, or a project's own package named `board` would be run instead.
            command = [sys.executable, "-P", "-m", __name__, place.board]
            with suppress(OSError):
                self._background = subprocess.Popen(
                    command, cwd=place.cwd, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True
                )

    def write(self, decide: Callable[[Change], T], create: bool, exclusive: bool) -> T:
        store = self._session.store
        if exclusive:
            try:
                return self._exchange(lambda exchange: exchange.decide_remotely(decide, create))
            except Unavailable as error:
                raise Unavailable(error.code, f"Not granted, so do not rely on it. {error}") from None
        if store.stamp() is None:
            self.fetch_if_due()
        try:
            result, change = store.write(decide, create)
        except InvalidInput as error:
            # The post that it names may be newer than the last fetch.
            if error.code != "unknown-id" or not self.push_or_keep():
                raise
            result, change = store.write(decide, create)
        if change.is_changed:
            self.push_or_keep()
        return result

    def push_or_keep(self) -> bool:
        try:
            if time.time() < self._times().get("rest_until", 0):
                raise Unavailable("remote-timeout", f"{self._remote} did not answer a moment ago.")
            self.run()
        except Unavailable as error:
            self._session.notify(f"Kept here as unsent; it goes with the next sync. {error}")
            return False
        return True

    def run(self) -> SyncReport:
        return self._exchange(lambda exchange: exchange.run())

    def _exchange(self, work: Callable[[Exchange], T]) -> T:
        from board.actions.exchanging import Exchange

        if self._hang and time.monotonic() - self._hang[0] < 1:
            # One command waits out one hang, not one for each of its steps.
            raise self._hang[1]
        try:
            result = work(Exchange(self._session, self._remote))
        except Unavailable as error:
            if error.code == "remote-timeout":
                self._hang = (time.monotonic(), error)
                self._note({"tried": time.time(), "rest_until": time.time() + _REST_AFTER_HANG})
            raise
        self._note({"tried": time.time()})
        return result

    def _take_turn(self) -> bool:
        times, now = self._times(), time.time()
        is_recent = 0 <= now - times.get("tried", 0) < self._session.settings.fetch_every
        if now < times.get("rest_until", 0) or (is_recent and self._session.store.stamp()):
            return False
        self._note(times | {"tried": now})
        return True

    def _times(self) -> dict[str, float]:
        noted = self._session.store.sidecar.run(lambda db: get_meta(db, "sync_times"), create=False)
        return dict(json.loads(noted or "{}"))

    def _note(self, times: dict[str, float]) -> None:
        self._session.store.sidecar.run(lambda db: set_meta(db, "sync_times", json.dumps(times)), write=True)


def sync(session: Session, sources: Sequence[str], remote: str | None) -> SyncReport:
    """Gathering from branches pushes only if a remote is named, here or in the settings."""
    from board.actions.exchanging import gather

    received, branches = gather(session, sources) if sources else (0, [])
    name = remote or session.settings.remote or ("" if sources else "origin")
    if not name:
        return SyncReport(received, 0, branches)
    report = Syncer(session, name).run()
    if session.store.stamp() is None:
        raise Unavailable("no-board", f"There is no board here or on {name}. Run `board init`, or post to start one.")
    return SyncReport(received + report.received, report.sent, [*branches, *report.branches])


def unsent(view: View) -> list[str]:
    """What the remote lacked at the last exchange, and all that was added here since."""
    _, seq, lacking = last_exchange(view.db)
    since = view.db.execute(f"SELECT id FROM posts WHERE seq > ? AND presence = {LIVE}", (seq,))
    return list(dict.fromkeys([*lacking, *(post_id for (post_id,) in since)]))


def last_exchange(db: sqlite3.Connection) -> tuple[str | None, int, list[str]]:
    """The remote's commit when it was last merged, the newest row of the index then, and what it lacked."""
    commit, seq, lacking = json.loads(get_meta(db, "exchanged") or "[null, 0, []]")
    return commit, seq, lacking


if __name__ == "__main__":
    with suppress(BoardError):
        background = Session(Place(sys.argv[1], os.getcwd()), None, None, lambda _: None)
        if background.syncer:
            background.syncer.run()
