"""Reading the board through its index, and the one function that writes it."""

from __future__ import annotations

import os
import sqlite3
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from typing import TypeVar, cast

from board.document.edit import Editor
from board.document.model import MAX_BOARD_BYTES, Frame, Post
from board.document.names import TOOL
from board.document.parse import Document
from board.document.text import gist
from board.errors import Unavailable
from board.state.replay import Replay
from board.storage import archives, files, index
from board.storage.change import Change
from board.storage.heal import Healed, count_posts, heal
from board.storage.locate import Place
from board.storage.settings import Settings
from board.storage.sidecar import Sidecar, get_meta, ignore_in_git, set_meta, stamp_of
from board.storage.snapshot import Snapshot
from board.storage.templates import template
from board.storage.view import View

T = TypeVar("T")
_WRITE_TRIES = 20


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
        self._settings = settings
        self._clock = clock
        self._notify = notify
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
            return use(View(db, self._current(db, may_rebuild)))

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
        folder = os.path.dirname(self.place.file)
        try:
            if self.stamp(any_size) is None:
                if not create:
                    raise self.missing()
                os.makedirs(folder, exist_ok=True)
            with files.locked(self.place.beside("lock"), self._settings.lock_timeout):
                for _ in range(_WRITE_TRIES):
                    with suppress(files.ChangedMeanwhile):
                        return self.sidecar.run(
                            lambda db: self._attempt(db, decide, create, any_size, preview, project), write=True
                        )
        except OSError as error:
            raise files.unwritable(folder, error) from None
        raise Unavailable("busy", f"Something keeps rewriting {self.place.file} without the lock. Try again.")

    def repair(self) -> None:
        """Put back what has gone missing, if anything has."""
        if self.read(lambda view: bool(view.snapshot.repairs and not view.snapshot.conflict)):
            self.write(lambda change: None)

    def missing(self) -> Unavailable:
        shown = self.place.shown(self.place.board)
        return Unavailable("no-board", f"There is no board at {shown}. Run `board init`, or post to start one.")

    def healed(self, db: sqlite3.Connection, document: Document) -> tuple[Healed, dict[str, index.Copy]]:
        known = {copy.id: copy for copy in index.copies(db)}
        last = Snapshot.load(db)
        return heal(self.place, document, known, last.frame if last else None, lambda: index.originals(db)), known

    def _current(self, db: sqlite3.Connection, may_rebuild: bool, any_size: bool = False) -> Snapshot:
        stamp = self.stamp(any_size)
        if stamp is None:
            raise self.missing()
        if get_meta(db, "stamp") == stamp:
            cached = self._mine.cached
            if snapshot := cached[2] if cached and cached[:2] == (db, stamp) else Snapshot.load(db):
                self._mine.cached = (db, stamp, snapshot)
                return snapshot
        if not may_rebuild:
            raise _Stale
        return self._rebuild(db, stamp)

    def _rebuild(self, db: sqlite3.Connection, stamp: str) -> Snapshot:
        """Index the board as it will be once repaired, so that a lost claim is honoured in the meantime."""
        _outlast_tick(self.place.file)
        last = Snapshot.load(db)
        healed, known = self.healed(db, archives.parse(self.place.file, files.read(self.place.file)))
        replay = Replay(healed.document, healed.assumed)
        snapshot = Snapshot.of(replay)
        snapshot.repairs = healed.repairs
        gone = [*(last.gone if last else ()), *index.update(db, replay, snapshot.layout, known, healed.archived)]
        snapshot.gone = [post_id for post_id in gone if post_id not in healed.document.by_id]
        snapshot.save(db)
        set_meta(db, "stamp", stamp)
        self._mine.cached = None
        return snapshot

    def _attempt(
        self,
        db: sqlite3.Connection,
        decide: Callable[[Change], T],
        create: bool,
        any_size: bool,
        preview: bool,
        project: str | None,
    ) -> tuple[T, Change]:
        stamp = self.stamp(any_size)
        if stamp is None and create:
            change = self._new_board(db, project)
        else:
            change, stamp = self._open(db, any_size, stamp)
        self._mine.cached = None
        result = decide(change)
        if change.is_changed:
            change.finish()
            if isinstance(result, Post):
                result = cast("T", change.placed(result))
            if len(change.data) > MAX_BOARD_BYTES and not any_size:
                raise too_large()
        if preview:
            db.rollback()
        elif change.is_changed:
            self._save(change, stamp)
        return result, change

    def _open(self, db: sqlite3.Connection, any_size: bool, stamp: str | None) -> tuple[Change, str | None]:
        changes = db.total_changes
        snapshot = self._current(db, True, any_size)
        if db.total_changes != changes:
            # The fresh index is kept even if what follows is refused.
            db.commit()
            db.execute("BEGIN IMMEDIATE")
        change = Change(db, snapshot, bytearray(files.read(self.place.file)))
        self._check_unchanged(stamp)
        if snapshot.repairs and not snapshot.conflict:
            self._mine.cached = None
            change.check_writable()
            healed = self.healed(db, change.document())[0]
            change.rewrite(healed.document, healed.assumed, healed.archived)
            said = f"{'; '.join(healed.repairs or snapshot.repairs)}."
            if any(":" in entry for entry in change.snapshot.unrecorded):
                change.append(Post("", "note", TOOL, self._clock(), body=f"The tool {said}"))
            change.finish()
            self._save(change, stamp)
            self._notify(f"Repaired the board: {said}")
            raise files.ChangedMeanwhile
        return change, stamp

    def _save(self, change: Change, stamp: str | None) -> None:
        db, snapshot = change.db, change.snapshot
        gone, snapshot.gone = snapshot.gone, []
        snapshot.save(db)
        path, temporary = self.place.file, self.place.beside("tmp")
        saved = files.replace(path, change.data, temporary, lambda: self._check_unchanged(stamp))
        try:
            set_meta(db, "stamp", saved)
            db.commit()
            self._mine.cached = (db, saved, snapshot)
        except sqlite3.DatabaseError:
            # The post is on the board, which is what counts. The next command indexes it.
            db.rollback()
        if gone:
            self._notify(f"Typed text has gone from the board: {count_posts(gone)}. See: board lint")

    def _check_unchanged(self, stamp: str | None) -> None:
        if self.stamp() != stamp:
            raise files.ChangedMeanwhile

    def _new_board(self, db: sqlite3.Connection, project: str | None) -> Change:
        last = Snapshot.load(db)
        earlier = [
            (archives.generation_of(path), os.path.basename(path)) for path in archives.archive_paths(self.place)
        ]
        generation, continues = max([*earlier, (last.frame.generation if last else 0, "")])
        name = project or os.path.basename(os.path.dirname(self.place.agent_folder)).removesuffix(".git")
        document = blank_board(name, self._clock(), Frame(generation=generation + 1, continues=continues or None))
        ignore_in_git(self.place, board_too=True if self.place.is_in_agent_folder else None)
        index.forget(db, "1")
        change = Change(db, Snapshot.of(Replay(document)), bytearray(document.data))
        change.is_changed = True
        return change


def blank_board(project: str, now: datetime, frame: Frame) -> Document:
    name = gist(project, 100).replace("\\", "\\\\").replace("<", "\\<").replace("{{", "{\\{")
    text = template("BOARD_TEMPLATE.md").replace("{{DATE}}", str(now.date())).replace("{{PROJECT}}", name)
    editor = Editor(Document(text.encode(errors="replace")))
    editor.set_frame(frame)
    return Document(editor.result())


def too_large() -> Unavailable:
    return Unavailable("board-too-large", "A board holds at most 64 MiB. Run: board archive --carry")


def _outlast_tick(path: str) -> None:
    """A second edit in the same tick of the file system's clock would leave the stamp as it is."""
    with suppress(OSError):
        if 0 <= (age := time.time() - os.stat(path).st_ctime) < 0.01:
            time.sleep(0.01 - age)
