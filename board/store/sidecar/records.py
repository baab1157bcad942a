"""The sidecar as the rest of the code sees it: transactions, each of which offers the records grouped by topic."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NewType, TypeVar

from board.store.place import Place
from board.store.sidecar.db import Database, Db, in_memory
from board.store.sidecar.hook_cache import HookCache
from board.store.sidecar.inbox import Inbox
from board.store.sidecar.last_seen import LastSeen
from board.store.sidecar.leases import Leases
from board.store.sidecar.posts import Copies
from board.store.sidecar.sessions import Sessions
from board.store.sidecar.submissions import Submissions
from board.store.sidecar.sync import Exchanges

T = TypeVar("T")
# Changes to the records that have been noted, and can be applied in a later transaction.
Effects = NewType("Effects", list[tuple[str, tuple[object, ...]]])


class Records:
    """The sidecar within one transaction."""

    def __init__(self, source: "Db | Records") -> None:
        """Wrap a connection, or join the transaction of other records."""
        self._db: Db = source._db if isinstance(source, Records) else source  # noqa: SLF001
        # False if the file is out of reach. Nothing is then remembered, or seen by another process.
        self.is_shared = self._db.is_shared
        self.copies = Copies(self._db)
        self.last_seen = LastSeen(self._db)
        self.sessions = Sessions(self._db)
        self.inbox = Inbox(self._db)
        self.leases = Leases(self._db)
        self.submissions = Submissions(self._db)
        self.exchanges = Exchanges(self._db)
        self.hook_cache = HookCache(self._db)

    def is_same_sidecar(self, other: "Records") -> bool:
        """Whether both are of one connection, and so of a file that has not been replaced in between."""
        return self._db is other._db  # noqa: SLF001

    def keep(self) -> None:
        """Commit what a writing transaction has done so far, whatever becomes of the rest."""
        self._db.commit()
        self._db.execute("BEGIN IMMEDIATE")
        self._db.noted = []

    def take_back(self) -> Effects:
        """Undo what has been done since the last `keep`. Returns its changes to sessions, inbox and leases."""
        effects = Effects(self._db.noted)
        self._db.rollback()
        self._db.execute("BEGIN IMMEDIATE")
        self._db.noted = []
        return effects

    def apply(self, effects: Effects) -> None:
        for statement, values in effects:
            self._db.note(statement, *values)


class Sidecar:
    """Opens one thread's transactions. If the file fails within a block, `Interrupted` is raised: see `retrying`."""

    def __init__(self, place: Place, notify: Callable[[str], None]) -> None:
        self._database = Database(place, notify)
        self.path = self._database.path
        self.scrub = self._database.scrub
        self.leave_write_ahead_log = self._database.leave_write_ahead_log
        self.close = self._database.close

    @contextmanager
    def read(self) -> Iterator[Records]:
        """A transaction that changes nothing."""
        with self._database.transaction(is_writing=False, create=False) as db:
            yield Records(db)

    @contextmanager
    def update(self, create: bool = True) -> Iterator[Records]:
        """A transaction during which no other process writes. Without `create`, a missing file is not made."""
        with self._database.transaction(is_writing=True, create=create) as db:
            yield Records(db)


def scratch_records() -> Records:
    """Empty records in memory, for work on a file that is not the live board."""
    return Records(in_memory())
