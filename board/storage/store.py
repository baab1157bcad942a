"""The board as commands reach it. Parsing and writing load only when they are needed."""

from __future__ import annotations

import os
import sqlite3
import threading
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from typing import TYPE_CHECKING, TypeVar

from board.document.model import MAX_BOARD_BYTES
from board.errors import Unavailable
from board.storage.locate import Place
from board.storage.settings import Settings
from board.storage.sidecar import Sidecar, get_meta, stamp_of
from board.storage.snapshot import Snapshot
from board.storage.view import View

if TYPE_CHECKING:
    from board.storage.change import Change

T = TypeVar("T")
# An editor that saves in steps leaves the file missing or cut short for a moment.
SETTLE = 1.0


class _Stale(Exception):
    """The index is older than the file."""


class _PerThread(threading.local):
    def __init__(self, place: Place) -> None:
        self.sidecar = Sidecar(place)
        self.cached: tuple[sqlite3.Connection, str, Snapshot] | None = None


class Store:
    def __init__(
        self, place: Place, settings: Settings, clock: Callable[[], datetime], notify: Callable[[str], None]
    ) -> None:
        self.place = place
        self.settings = settings
        self.clock = clock
        self.notify = notify
        self._mine = _PerThread(place)

    @property
    def sidecar(self) -> Sidecar:
        return self._mine.sidecar

    def stamp(self, any_size: bool = True) -> str | None:
        """Changes whenever the board does. None if there is no board."""
        try:
            stat = os.stat(self.place.file)
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise Unavailable("unreadable", f"Cannot read {self.place.file}: {error.strerror}.") from None
        if stat.st_size > MAX_BOARD_BYTES and not any_size:
            raise too_large()
        return stamp_of(stat)

    def read(self, use: Callable[[View], T], mark: bool = False) -> T:
        """Call `use` with the board as it is now. With `mark`, it may also change the local tables."""

        def work(db: sqlite3.Connection, may_rebuild: bool) -> T:
            return use(View(db, self.current(db, may_rebuild)))

        # Only looking at a board that lies outside `.agent/` leaves no files beside it.
        create = (mark or self.place.is_in_agent_folder) and os.path.isfile(self.place.file)
        if not mark:
            with suppress(_Stale):
                return self.sidecar.run(lambda db: work(db, False), create=create)
        return self.sidecar.run(lambda db: work(db, True), write=True, create=create)

    def write(
        self,
        decide: Callable[[Change], T],
        create: bool = False,
        any_size: bool = False,
        preview: bool = False,
        project: str | None = None,
    ) -> tuple[T, Change]:
        """Lock, read, decide, splice, save. With `preview`, the change is only returned."""
        from board.storage.writing import Write

        return Write(self, decide, create, any_size, preview, project).run()

    def repair(self) -> None:
        """Put back what has gone missing, if anything has."""
        if self.read(lambda view: bool(view.snapshot.repairs and not view.snapshot.conflict)):
            self.write(lambda change: None)

    def missing(self) -> Unavailable:
        shown = self.place.shown(self.place.board)
        return Unavailable("no-board", f"There is no board at {shown}. Run `board init`, or post to start one.")

    def current(self, db: sqlite3.Connection, may_rebuild: bool, any_size: bool = False) -> Snapshot:
        stamp = self.stamp(any_size)
        if stamp is None:
            raise self.missing()
        if get_meta(db, "stamp") == stamp:
            cached = self._mine.cached
            if snapshot := cached[2] if cached and cached[:2] == (db, stamp) else Snapshot.load(db):
                self.remember(db, stamp, snapshot)
                return snapshot
        if not may_rebuild:
            raise _Stale
        from board.storage.indexing import reindex

        self.forget()
        return reindex(db, self.place, stamp)

    def remember(self, db: sqlite3.Connection, stamp: str, snapshot: Snapshot) -> None:
        """Keep a snapshot that is in the sidecar under this stamp, to save loading it again."""
        self._mine.cached = (db, stamp, snapshot)

    def forget(self) -> None:
        self._mine.cached = None


def too_large() -> Unavailable:
    return Unavailable("board-too-large", "A board holds at most 64 MiB. Run: board archive --carry")
