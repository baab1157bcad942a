"""The one way in which the board is written: lock, read, decide, save."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, Generic, NamedTuple, TypeVar, cast

from board.document.model import MAX_BOARD_BYTES, Post
from board.errors import BoardError, Interrupted, Unavailable, retried, retrying
from board.store import files, gitignore, locks, spare
from board.store.place import NO_FILE
from board.store.sidecar.records import Effects, Records
from board.store.snapshot import Snapshot
from board.store.store import Store, too_large
from board.store.transaction import Transaction
from board.wording import counted_posts

T = TypeVar("T")
# How often the lock is taken, and how often the write is tried each time.
_LOCKINGS = 3
_TRIES = 10


class Decision(Generic[T]):
    """One caller's part of a write. `decide` may be called more than once, so it changes only its transaction."""

    def __init__(self, decide: Callable[[Transaction], T]) -> None:
        self.decide = decide
        self.value: T | None = None
        self.refusal: BoardError | None = None

    def result(self) -> T:
        """What `decide` returned. If it raised a `BoardError` instead, that is raised."""
        if self.refusal:
            raise self.refusal
        return cast("T", self.value)


class Options(NamedTuple):
    # Whether a board is started if there is none, and for which project.
    create: bool = False
    project: str | None = None
    # Whether a board over the limit may be written.
    any_size: bool = False
    # Whether a missing file is restored even if nothing on it is open, and in silence.
    restores_any: bool = False


class Proposal(NamedTuple):
    """A write that has been worked out, and stands only once a remote has taken its `data`."""

    data: bytearray
    posts: list[Post]
    # Those posts as they stand in the file.
    texts: list[str]
    effects: Effects


def write(store: Store, decide: Callable[[Transaction], T], **options: Any) -> T:
    """Run one decision function under the lock, save the board, and return its result. See `Options` for the rest."""
    decision = Decision(decide)
    write_all(store, [decision], Options(**options))
    return decision.result()


def write_all(
    store: Store, decisions: Sequence[Decision[Any]], options: Options, needs_remote: bool = False
) -> Proposal | None:
    """Make the decisions in order, each on the board as the one before left it, and save them as one write.

    A decision that is refused leaves no trace. With `needs_remote`, new posts are not saved but returned as a proposal.
    """
    place = store.place
    lock = place.beside("lock")
    try:
        for _ in range(_LOCKINGS):
            if store.version(options.any_size) is None:
                if not options.create and not retrying(store.has_board):
                    raise store.missing()
                gitignore.make_folder(place)
            with locks.locked_for_writing(lock, store.settings.lock_timeout):
                for _ in range(_TRIES):
                    with suppress(files.ChangedMeanwhile, Interrupted):
                        return _Attempt(store, options).run(decisions, needs_remote)
                    if not os.path.exists(lock):
                        # The whole folder may have gone, and with it what kept other writers out.
                        break
    except OSError as error:
        raise files.unwritable(os.path.dirname(place.file), error) from None
    raise Unavailable("busy", f"Something keeps rewriting {place.file} without the lock. Try again.")


@retried
def settle(store: Store, decision: Decision[Any], proposal: Proposal) -> None:
    """Apply a proposal's local effects, now that its posts have come back from the remote."""
    with store.update() as view:
        view.apply(proposal.effects)
        if isinstance(decision.value, Post):
            decision.value = view.posts.get(decision.value.id) or decision.value


def create_board(store: Store, project: str | None = None) -> None:
    """Make the board, unless there is one. A missing one with open work is restored instead."""
    write_all(store, [], Options(create=True, project=project))


def repair_if_needed(store: Store) -> None:
    """Put back what has gone missing from the file, as every write does first."""
    with store.read() as view:
        is_needed = view.snapshot.repairs and not view.snapshot.conflict
    if is_needed:
        write_all(store, [], Options())


def add_missing_headers(store: Store) -> None:
    """Put a header above what has been typed under a post. Readers already see it as a post."""
    with suppress(Unavailable):
        with store.read() as view:
            has_typed_text = view.snapshot.has_typed_text
        if has_typed_text:
            repair_if_needed(store)


class _Attempt:
    """One try at a write, under the lock. Raises `ChangedMeanwhile` if it has to be tried again."""

    def __init__(self, store: Store, options: Options) -> None:
        self._store = store
        self._place = store.place
        self._options = options
        # The version of the file as this attempt found it.
        self._version: str | None = None
        self._is_saved = False

    def run(self, decisions: Sequence[Decision[Any]], needs_remote: bool) -> Proposal | None:
        try:
            with self._store.sidecar.update() as records:
                tx = self._begin(records)
                is_repair = bool(tx.snapshot.repairs) and not tx.snapshot.conflict
                if is_repair:
                    self._save_repairs(tx)
                else:
                    tx = self._decide(tx, decisions)
                    if needs_remote and tx.appended:
                        return Proposal(tx.data, tx.appended, list(tx.texts.values()), tx.take_back())
                    if tx.is_changed:
                        self._save(tx)
        except Interrupted:
            # Once the file is saved, the posts stand. The next command indexes them.
            if not self._is_saved:
                raise
        if is_repair:
            # The decisions start from the repaired file.
            raise files.ChangedMeanwhile
        return None

    def _begin(self, records: Records) -> Transaction:
        self._version = self._store.version(self._options.any_size)
        was_outdated = records.last_seen.version() != (self._version or NO_FILE)
        snapshot = self._board_to_go_on_with(records)
        # From here on the snapshot is ahead of the file, until the transaction is saved.
        self._store.forget_snapshot()
        if was_outdated:
            # Indexing may have waited for an editor, or linked the file to its spare.
            indexed = records.last_seen.version()
            self._version = indexed if snapshot and indexed != NO_FILE else None
            # The fresh index is kept even if what follows is refused.
            records.keep()

        data = files.read_if_there(self._place.file)
        self._check_unchanged()
        if snapshot is not None:
            return Transaction(records, snapshot, bytearray(data or b""))
        if not self._options.create:
            raise self._store.missing()
        from board.store.new_board import new_board

        return new_board(records, self._place, self._options.project, self._store.time(), self._store.notify)

    def _board_to_go_on_with(self, records: Records) -> Snapshot | None:
        """The current snapshot. None if there never was a board, or if a deleted one is not worth restoring."""
        try:
            snapshot = self._store.current_snapshot(records, self._options.any_size)
        except Unavailable as error:
            if error.code != "no-board":
                raise
            return None
        if snapshot.is_file_missing and not self._options.restores_any:
            return snapshot if self._store.is_worth_restoring(records, snapshot) else None
        return snapshot

    def _decide(self, tx: Transaction, decisions: Sequence[Decision[Any]]) -> Transaction:
        """Make each decision. After a refusal, start afresh without that one, since it may have been half made."""
        for decision in decisions:
            decision.value = decision.refusal = None
        remaining = list(decisions)
        while refused := _first_refused(tx, remaining):
            remaining.remove(refused)
            tx.take_back()
            if not remaining:
                tx.is_changed, tx.appended = False, []
                return tx
            tx = self._begin(tx)

        if tx.is_changed:
            tx.finish()
            for decision in remaining:
                if isinstance(decision.value, Post):
                    decision.value = tx.placed(decision.value)
            if len(tx.data) > MAX_BOARD_BYTES and not self._options.any_size:
                raise too_large()
        return tx

    def _save_repairs(self, tx: Transaction) -> None:
        """Save the repairs as a write of their own, so that they stand even if the command is refused."""
        from board.store.repair import repair_bytes

        tx.check_writable()
        was_missing = tx.snapshot.is_file_missing
        repaired = repair_bytes(tx, self._place, None if was_missing else bytes(tx.data))
        done = f"{'; '.join(repaired.repairs or tx.snapshot.repairs)}."
        has_lost_posts = tx.snapshot.has_lost_posts
        tx.rewrite(repaired.document, repaired.assumed, repaired.archived)
        if tx.snapshot.unrecorded_meanings and (repaired.assumed or not was_missing):
            tx.record_meanings(f"The tool {done}", self._store.time())
        tx.finish()
        if was_missing:
            self._save_restored(tx)
        else:
            self._save(tx)
            if has_lost_posts:
                self._store.notify(f"Repaired the board: {done}")

    def _save_restored(self, tx: Transaction) -> None:
        place = self._place
        notice = f"{place.shown(place.board)} had gone while it was in use, and has been restored."
        if place.is_in_agent_folder and gitignore.ignore_board(place) and place.git_dir:
            # Or git would refuse to return to a branch that has the file.
            notice += " Git now ignores it wherever it is not committed."
        self._save(tx, mode=spare.mode(place))
        if not self._options.restores_any:
            self._store.notify(f"{notice} To start afresh on purpose: board init --fresh")

    def _save(self, tx: Transaction, mode: int | None = None) -> None:
        snapshot, place = tx.snapshot, self._place
        gone, snapshot.gone = snapshot.gone, []
        snapshot.save(tx)
        written = files.replace(place.file, tx.data, place.beside("tmp"), self._check_unchanged, mode=mode)
        self._is_saved = True
        if tx.has_mended_summary:
            self._store.notify("Open Now had lost its heading or its closing comment. The tool has put that back.")
        if gone:
            self._store.notify(f"Handwritten text has gone from the board: {counted_posts(gone)}. See: board lint")

        version = spare.keep(place, written)
        if tx.is_rewritten:
            from board.store.archive_marks import remember_archive

            remember_archive(place, snapshot.format_comment)
        snapshot.save_version(tx, version)
        self._store.remember_snapshot(tx, version, snapshot)

    def _check_unchanged(self) -> None:
        if self._store.version() != self._version:
            raise files.ChangedMeanwhile


def _first_refused(tx: Transaction, decisions: Sequence[Decision[Any]]) -> Decision[Any] | None:
    """Make the decisions in order, up to the first that is refused, and return that one."""
    for decision in decisions:
        try:
            decision.value = decision.decide(tx)
        except BoardError as refusal:
            decision.refusal = refusal
            return decision
    return None
