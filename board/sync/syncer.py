"""When to talk to the remote, and what becomes of a post that cannot reach it.

Every command loads this module, so it imports little.
"""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from board.errors import InvalidInput, Unavailable, retried
from board.store.clone import agreed_remote, note_agreed_remote
from board.store.store import Store
from board.store.transaction import Transaction
from board.store.write import write
from board.sync.background import EXCHANGE, SYNC, start_in_background
from board.sync.wants import AT_ONCE, DECIDE, FETCH, SEND

if TYPE_CHECKING:
    from subprocess import Popen

    from board.sync.errand import Errand
    from board.sync.exchange import Exchange, Head
    from board.sync.report import SyncReport

T = TypeVar("T")
# After a remote has hung, plain posts and reads leave it alone for this many seconds.
_PAUSE_AFTER_HANG = 30.0
# A step that begins within this many seconds of a hang belongs to the same command.
_SAME_COMMAND = 1.0
# For this many seconds, a write builds on the fetch that began its command. If the remote has moved, the push fails.
_FRESH_FOR = 5.0


class Syncer:
    """Schedules one store's exchanges. Unless one `is_asked_for`, the clone must have agreed to this remote."""

    def __init__(self, store: Store, remote: str, is_asked_for: bool = False) -> None:
        self._is_asked_for = is_asked_for
        self._store = store
        self._remote = remote
        self._background: Popen[bytes] | None = None
        self._hang: Unavailable | None = None
        self._hung_at = 0.0
        self._fetched: Head | None = None
        self._fetched_at = 0.0

    def run(self) -> SyncReport:
        """Exchange at once."""
        self._fetched = None
        return self._exchange(AT_ONCE).report

    def send(self) -> None:
        """Exchange when it is this clone's turn."""
        self._exchange(SEND)

    def fetch_if_due(self) -> None:
        """Run an exchange if one is due. A reader who cannot reach the remote reads what is here, and is told so."""
        self._fetched = None
        try:
            if not self._is_agreed():
                self._store.notify(self._waits_for_sync())
            elif self._take_turn():
                head = self._exchange(FETCH).head
                self._fetched, self._fetched_at = head if head.commit else None, time.monotonic()
        except Unavailable as error:
            self._store.notify(f"The board may be out of date. {error}")

    def fetch_in_background(self) -> None:
        """Start an exchange in another process if one is due, for callers that must not wait on the network."""
        is_running = self._background is not None and self._background.poll() is None
        if not is_running and self._take_turn() and self._is_agreed():
            self._background = start_in_background(self._store.place, SYNC, EXCHANGE)

    def write_then_push(self, decide: Callable[[Transaction], T], create: bool) -> T:
        """Write here, and then push. The post stands whether or not the remote can be reached."""
        # Asked before the write, whose post would otherwise count as text from before `remote` was set.
        if self._is_agreed() and not self._store.exists():
            self.fetch_if_due()
        before = self._store.version()
        try:
            result = write(self._store, decide, create=create)
        except InvalidInput as error:
            # The post that it names may be newer than the last fetch.
            if error.code != "unknown-id" or not self.push_or_keep():
                raise
            result = write(self._store, decide, create=create)
        if self._store.version() != before:
            self.push_or_keep()
        return result

    def write_if_remote_accepts(self, decide: Callable[[Transaction], T], create: bool) -> T:
        """Write what must have one winner among all clones."""
        from board.sync.errand import Errand

        errand = Errand(self._store, decide, create)
        try:
            self._exchange(DECIDE, errand)
        except Unavailable as error:
            # The push that failed may have had only others' posts.
            if not errand.stands():
                raise Unavailable(error.code, f"Not granted, so do not rely on it. {error}") from None
        assert errand.outcome is not None
        return errand.outcome.result()

    def push_or_keep(self) -> bool:
        """Push what is unsent, or else keep it and say so. Returns whether the remote was reached."""
        try:
            if not self._is_agreed():
                self._store.notify(self._waits_for_sync())
                return False
            if self._has_just_hung():
                raise Unavailable("remote-timeout", f"{self._remote} did not answer a moment ago.")
            self.send()
        except Unavailable as error:
            self._store.notify(f"Kept here as unsent; it goes with the next sync. {error}")
            return False
        return True

    def _exchange(self, wants: str, errand: Errand[Any] | None = None) -> Exchange:
        from board.sync.exchange import Exchange
        from board.sync.rider import Rider

        if not self._is_agreed():
            raise Unavailable("not-synced", self._waits_for_sync())
        if self._hang and time.monotonic() - self._hung_at < _SAME_COMMAND:
            # One command waits out one hang, not one for each of its steps.
            raise self._hang
        fresh = self._fetched if time.monotonic() - self._fetched_at < _FRESH_FOR else None
        self._fetched = None
        exchange = Exchange(self._store, self._remote, just_fetched=fresh)
        try:
            Rider(self._store, exchange, wants, errand).wait()
        except Unavailable as error:
            if error.code == "remote-timeout":
                self._hang, self._hung_at = error, time.monotonic()
            raise
        self._note_tried()
        return exchange

    def _is_agreed(self) -> bool:
        """Whether the board may be pushed. One with nothing of its own yet, as in a fresh clone, joins by itself."""
        place = self._store.place
        if self._is_asked_for or agreed_remote(place) == self._remote or place.project.git_dir is None:
            return True
        from board.sync.consent import has_unpublished_text

        if has_unpublished_text(self._store, self._remote):
            return False
        note_agreed_remote(place, self._remote)
        return True

    def _waits_for_sync(self) -> str:
        waits = f"The board is not shared with {self._remote} yet: it has text from before `remote` was set."
        return f"{waits} That waits, and so do claims, until the project's owner publishes it with: board sync"

    @retried
    def _take_turn(self) -> bool:
        """Whether a fetch is due. If so, it is noted as tried, so that other processes leave it to this one."""
        with self._store.sidecar.read() as records:
            is_recent = 0 <= time.time() - records.exchanges.last_tried() < self._store.settings.fetch_every
        if (is_recent and self._store.exists()) or self._has_just_hung():
            return False
        self._note_tried()
        return True

    @retried
    def _has_just_hung(self) -> bool:
        with self._store.sidecar.read() as records:
            return 0 <= time.time() - records.exchanges.pace().hung < _PAUSE_AFTER_HANG

    @retried
    def _note_tried(self) -> None:
        with self._store.sidecar.update() as records:
            records.exchanges.note_tried(time.time())


def syncer_for(store: Store) -> Syncer | None:
    """The store's syncer. None unless the settings name a remote."""
    if store.settings.remote:
        return Syncer(store, store.settings.remote)
    if agreed_remote(store.place) and not store.has_broken_settings:
        # What is written from now on is written without a remote, and so needs consent again.
        note_agreed_remote(store.place, "")
    return None
