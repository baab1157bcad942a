"""Reading the board, through an index that is brought up to date first. `write` is the way to change it."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import cached_property
from typing import TypeVar

from board.document.model import MAX_BOARD_BYTES
from board.errors import Unavailable
from board.state.decisions import decisions_in_force
from board.store.clone import agreed_remote
from board.store.files import past_a_rename
from board.store.gitignore import make_folder
from board.store.links import check_place
from board.store.place import NO_FILE, Place, version_of
from board.store.posts import Posts
from board.store.settings import Settings, usable_settings
from board.store.sidecar.records import Records, Sidecar
from board.store.snapshot import Snapshot

T = TypeVar("T")
Clock = Callable[[], datetime]
Notify = Callable[[str], None]
# An editor that saves in steps leaves the file missing or empty for a moment. It is given so many pauses to finish.
_PAUSES_FOR_EDITOR = 20
_PAUSE_SECONDS = 0.01
# The codes for a file that is there, and cannot be taken for a board.
_UNREADABLE = ("not-text", "unreadable", "board-too-large")


class View(Records):
    """The state and the posts, beside the sidecar's records. It is valid only within its transaction."""

    def __init__(self, records: Records, snapshot: Snapshot) -> None:
        super().__init__(records)
        self.snapshot = snapshot
        self.state = snapshot.state

    @property
    def posts(self) -> Posts:
        return Posts(self, self.snapshot)


class Store:
    """One board with its settings, its clock and the place where its notices go. Threads may share it.

    A guard gives `on_fault`. Broken settings or an unreadable board are then reported there, and reading goes on.
    """

    def __init__(
        self, place: Place, clock: Clock | None = None, notify: Notify | None = None, on_fault: Notify | None = None
    ) -> None:
        check_place(place)
        self.place = place
        self.clock: Clock = clock or datetime.now
        self.notify: Notify = notify or (lambda _: None)
        self.on_fault = on_fault
        self.has_broken_settings = False
        # Whether text that looks like a secret may be posted and pushed.
        self.allows_secrets = False
        self._per_thread = _PerThread(place, self.notify)

    @cached_property
    def settings(self) -> Settings:
        """The project's settings, read on first use."""
        settings, faults = usable_settings(self.place.agent_folder)
        self.has_broken_settings = bool(faults)
        for fault in faults:
            if self.on_fault is None:
                raise fault
            self.on_fault(f"{fault} Until then, commands fail and the guard goes by the defaults.")
        if settings.remote and not self.place.is_main_board and agreed_remote(self.place) is None:
            # The setting is about the project's own board. Another stays here until someone has synced it.
            settings.remote = ""
        return settings

    @property
    def sidecar(self) -> Sidecar:
        return self._per_thread.sidecar

    def now(self) -> float:
        return self.clock().timestamp()

    def time(self) -> datetime:
        """The time for a new post: whole seconds, with an offset."""
        now = self.clock().replace(microsecond=0)
        return now if now.tzinfo else now.astimezone()

    def exists(self) -> bool:
        """Whether the file is there."""
        return self.version() is not None

    def has_board(self) -> bool:
        """Whether there is a board to read. One whose file has gone counts if it is worth restoring."""
        try:
            if not self.exists():
                with self.read():
                    pass
        except Unavailable as error:
            if error.code != "no-board":
                raise
            return False
        return True

    def is_worth_restoring(self, records: Records, snapshot: Snapshot) -> bool:
        """Whether a board whose file has gone still counts: it is shared, or has something open or in force."""
        now, state = self.now(), snapshot.state
        return bool(
            self.settings.remote
            or state.open_items(now, with_tasks=True)
            or any(claim.is_live(now) for claim in state.claims.values())
            or decisions_in_force(records.copies.decisions(), state, now)
        )

    def version(self, any_size: bool = True) -> str | None:
        """The file's version, which changes whenever the board does. None if there is no file."""
        try:
            stat = past_a_rename(lambda: os.stat(self.place.file))
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise Unavailable("unreadable", f"Cannot read {self.place.file}: {error.strerror}.") from None
        if stat.st_size > MAX_BOARD_BYTES and not any_size:
            raise too_large()
        return version_of(stat)

    @contextmanager
    def read(self) -> Iterator[View]:
        """The board as it is now, in a transaction that changes nothing."""
        with self.sidecar.read() as records:
            if snapshot := self._indexed_snapshot(records):
                yield self._view(records, snapshot)
                return
        # Only looking at a board that lies outside `.agent/` leaves no files beside it.
        with self.update(may_make_sidecar=self.place.is_in_agent_folder) as view:
            yield view

    @contextmanager
    def update(self, may_make_sidecar: bool = True) -> Iterator[View]:
        """Like `read`, but the block may change the sidecar's records, and no other process can meanwhile."""
        create = may_make_sidecar and (os.path.isfile(self.place.file) or self.place.has_spare())
        if create:
            with suppress(OSError):
                make_folder(self.place)
        with self.sidecar.update(create) as records:
            yield self._view(records, self._snapshot_to_read(records))

    def current_snapshot(self, records: Records, any_size: bool = False) -> Snapshot:
        """The snapshot, for a transaction that may write. Parses the file if it has changed or gone."""
        if snapshot := self._indexed_snapshot(records, any_size):
            return snapshot
        from board.store.reparse import reindex

        self.forget_snapshot()
        if records.last_seen.version() is not None:
            self._wait_for_editor()
        snapshot = reindex(records, self.place, self._version_or_error(any_size))
        if snapshot is None:
            raise self.missing()
        return snapshot

    def remember_snapshot(self, records: Records, version: str, snapshot: Snapshot) -> None:
        """Keep in memory a snapshot that the sidecar has under this version, to save loading it again."""
        self._per_thread.remembered = (records, version, snapshot)

    def forget_snapshot(self) -> None:
        self._per_thread.remembered = None

    def missing(self) -> Unavailable:
        shown = self.place.shown(self.place.board)
        return Unavailable("no-board", f"There is no board at {shown}. Run `board init`, or post to start one.")

    def _snapshot_to_read(self, records: Records) -> Snapshot:
        try:
            return self.current_snapshot(records)
        except Unavailable as error:
            if self.on_fault is None or error.code not in _UNREADABLE:
                raise
            from board.store.reparse import snapshot_of_readable_part

            snapshot = Snapshot.load(records) or snapshot_of_readable_part(self.place)
            self.on_fault(f"{error} Until that is mended, nobody can post and the guard goes by the last good state.")
            return snapshot

    def _view(self, records: Records, snapshot: Snapshot) -> View:
        if snapshot.is_file_missing and not self.is_worth_restoring(records, snapshot):
            # The index is kept, or every command would wait and parse again.
            records.keep()
            raise self.missing()
        return View(records, snapshot)

    def _wait_for_editor(self) -> None:
        for _ in range(_PAUSES_FOR_EDITOR):
            with suppress(OSError):
                if os.path.getsize(self.place.file):
                    return
            time.sleep(_PAUSE_SECONDS)

    def _indexed_snapshot(self, records: Records, any_size: bool = False) -> Snapshot | None:
        """The sidecar's snapshot, or None unless it describes the file as it is."""
        try:
            version = self._version_or_error(any_size)
        except Unavailable as error:
            if error.code in _UNREADABLE:
                return None
            raise
        if records.last_seen.version() != version:
            return None
        remembered = self._per_thread.remembered
        if remembered and remembered[0].is_same_sidecar(records) and remembered[1] == version:
            return remembered[2]
        if snapshot := Snapshot.load(records):
            self.remember_snapshot(records, version, snapshot)
        return snapshot

    def _version_or_error(self, any_size: bool) -> str:
        version = self.version(any_size)
        if version is None and not self.place.has_trace_of_board():
            raise self.missing()
        return version or NO_FILE


class _PerThread(threading.local):
    def __init__(self, place: Place, notify: Notify) -> None:
        self.sidecar = Sidecar(place, notify)
        # The snapshot that was last loaded or saved, with where it came from and the version that it describes.
        self.remembered: tuple[Records, str, Snapshot] | None = None


def too_large() -> Unavailable:
    return Unavailable("board-too-large", "A board holds at most 64 MiB. Run: board archive --carry")
