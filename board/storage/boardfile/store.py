"""Reading the board, through an index that is brought up to date first. `write` is the way to change it."""

from __future__ import annotations

import os
import time

# This is `threading.local`, without the millisecond that loading `threading` would add to the edit hook.
from _thread import _local
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from types import ModuleType
from typing import TypeVar

from board.document.model import MAX_BOARD_BYTES
from board.errors import Unavailable
from board.storage.boardfile.snapshot import Snapshot, indexed_stamp
from board.storage.boardfile.view import View
from board.storage.clone import agreed_remote
from board.storage.files import past_a_rename
from board.storage.gitignore import make_folder
from board.storage.links import check_place
from board.storage.locate import Place
from board.storage.settings import Settings, usable_settings
from board.storage.sidecar.connection import Db, Sidecar
from board.storage.stamp import NO_FILE, stamp_of

T = TypeVar("T")
Clock = Callable[[], datetime]
Notify = Callable[[str], None]
# An editor that saves in steps leaves the file missing or empty for a moment. It is given so many pauses to finish.
_PAUSES_FOR_EDITOR = 20
_PAUSE_SECONDS = 0.01
# The codes for a file that is there, and cannot be taken for a board.
UNREADABLE = ("not-text", "unreadable", "board-too-large")


class _OutdatedIndex(Exception):
    """The index is older than the file, and a transaction that only reads cannot rebuild it."""


class _PerThread(_local):
    def __init__(self, place: Place, notify: Notify) -> None:
        self.sidecar = Sidecar(place, notify)
        # The snapshot that was last loaded or saved, by its connection and stamp.
        self.remembered: dict[tuple[Db, str], Snapshot] = {}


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
        """Read on first use."""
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

    def take_over(self, sidecar: Sidecar) -> None:
        """Go on with a connection that this thread has opened already, which saves a hook a twentieth of its time."""
        self._per_thread.sidecar = sidecar

    def time(self) -> datetime:
        """The time for a new post: whole seconds, with an offset."""
        now = self.clock().replace(microsecond=0)
        return now if now.tzinfo else now.astimezone()

    def exists(self) -> bool:
        """Whether the file is there."""
        return self.stamp() is not None

    def has_board(self) -> bool:
        """Whether there is a board to read. One whose file has gone still counts, as long as work on it is open."""
        try:
            return self.exists() or self.read(lambda view: True)
        except Unavailable as error:
            if error.code != "no-board":
                raise
            return False

    def has_open_work(self, snapshot: Snapshot) -> bool:
        now, state = self.clock().timestamp(), snapshot.state
        return bool(state.open_items(now, with_tasks=True)) or any(
            claim.is_live(now) for claim in state.claims.values()
        )

    def stamp(self, any_size: bool = True) -> str | None:
        """Changes whenever the board does. None if there is no file."""
        try:
            stat = past_a_rename(lambda: os.stat(self.place.file))
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise Unavailable("unreadable", f"Cannot read {self.place.file}: {error.strerror}.") from None
        if stat.st_size > MAX_BOARD_BYTES and not any_size:
            raise too_large()
        return stamp_of(stat)

    def read(self, use: Callable[[View], T]) -> T:
        """Call `use` with the board as it is now."""
        with suppress(_OutdatedIndex):
            return self.sidecar.read(lambda db: use(self._view(db, self._indexed_snapshot(db))))
        # Only looking at a board that lies outside `.agent/` leaves no files beside it.
        return self._with_current_view(use, may_make_sidecar=self.place.is_in_agent_folder)

    def read_and_note(self, use: Callable[[View], T]) -> T:
        """Like `read`, but `use` may also change the sidecar's records, and no other process can meanwhile."""
        return self._with_current_view(use, may_make_sidecar=True)

    def current_snapshot(self, db: Db, any_size: bool = False) -> Snapshot:
        """For a transaction that may write. Parses the file if it has changed, or what is left of it if it has gone."""
        with suppress(_OutdatedIndex):
            return self._indexed_snapshot(db, any_size)

        self.forget_snapshot()
        if indexed_stamp(db) is not None:
            self._wait_for_editor()
        snapshot: Snapshot | None = parsing().reindex(db, self.place, self._stamp_or_error(any_size))
        if snapshot is None:
            raise self.missing()
        return snapshot

    def remember_snapshot(self, db: Db, stamp: str, snapshot: Snapshot) -> None:
        """Keep one that is in the sidecar under this stamp, to save loading it again."""
        self._per_thread.remembered = {(db, stamp): snapshot}

    def forget_snapshot(self) -> None:
        self._per_thread.remembered = {}

    def missing(self) -> Unavailable:
        shown = self.place.shown(self.place.board)
        return Unavailable("no-board", f"There is no board at {shown}. Run `board init`, or post to start one.")

    def _with_current_view(self, use: Callable[[View], T], may_make_sidecar: bool) -> T:
        create = may_make_sidecar and (os.path.isfile(self.place.file) or self.place.has_spare())
        if create:
            with suppress(OSError):
                make_folder(self.place)
        return self.sidecar.write(lambda db: use(self._view(db, self._snapshot_to_read(db))), create)

    def _snapshot_to_read(self, db: Db) -> Snapshot:
        try:
            return self.current_snapshot(db)
        except Unavailable as error:
            if self.on_fault is None or error.code not in UNREADABLE:
                raise
            snapshot: Snapshot = Snapshot.load(db) or parsing().snapshot_of_readable_part(self.place)
            self.on_fault(f"{error} Until that is mended, nobody can post and the guard goes by the last good state.")
            return snapshot

    def _view(self, db: Db, snapshot: Snapshot) -> View:
        if snapshot.is_file_missing and not self.has_open_work(snapshot):
            # The index is kept, or every command would wait and parse again.
            db.commit()
            raise self.missing()
        return View(db, snapshot)

    def _wait_for_editor(self) -> None:
        for _ in range(_PAUSES_FOR_EDITOR):
            with suppress(OSError):
                if os.path.getsize(self.place.file):
                    return
            time.sleep(_PAUSE_SECONDS)

    def _indexed_snapshot(self, db: Db, any_size: bool = False) -> Snapshot:
        try:
            stamp = self._stamp_or_error(any_size)
        except Unavailable as error:
            if error.code in UNREADABLE:
                raise _OutdatedIndex from None
            raise
        if indexed_stamp(db) != stamp:
            raise _OutdatedIndex
        snapshot = self._per_thread.remembered.get((db, stamp)) or Snapshot.load(db)
        if snapshot is None:
            raise _OutdatedIndex
        self.remember_snapshot(db, stamp, snapshot)
        return snapshot

    def _stamp_or_error(self, any_size: bool) -> str:
        stamp = self.stamp(any_size)
        if stamp is None and not self.place.has_trace_of_board():
            raise self.missing()
        return stamp or NO_FILE


def parsing() -> ModuleType:
    """What indexes and repairs a file that has changed. It loads the parser, which most commands never need."""
    from board.storage.boardfile import reparse

    return reparse


def too_large() -> Unavailable:
    return Unavailable("board-too-large", "A board holds at most 64 MiB. Run: board archive --carry")
