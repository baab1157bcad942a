"""The queue of a clone's callers for the remote, and how the one who has the remote talks to the others.

Each caller holds a ticket, which is a lock in one folder, and gets and leaves messages in files beside it.
"""

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from board.errors import Unavailable
from board.store import files, locks
from board.store.gitignore import ignore_private_files
from board.store.permissions import make_folders, mode_for_copies
from board.store.place import Place, without_link
from board.sync.wants import AT_ONCE, DECIDE, FETCH, SEND

# The messages: a call to decide, the posts that came of it, and that a round has done what the caller wanted.
CALL = "call"
REPLY = "reply"
SERVED = "served"


class Ticket(NamedTuple):
    """Tickets sort by when they were taken."""

    path: str

    @property
    def wants(self) -> str:
        return self.path.rpartition(".")[2]

    @property
    def is_held(self) -> bool:
        """Whether its caller still waits. What a killed one has left is removed."""
        if os.path.exists(without_link(self.path)) and locks.is_locked(self.path):
            return True
        self.discard()
        return False

    def leave(self, place: Place, kind: str, message: object = True) -> None:
        files.replace(f"{self.path}.{kind}", json.dumps(message).encode(), mode=mode_for_copies(place))

    def collect(self, kind: str) -> Any:
        """Take the message of this kind away, and return it. None if there is none."""
        path = f"{self.path}.{kind}"
        if not os.path.exists(path):
            return None
        with suppress(OSError, ValueError, Unavailable):
            message = files.read(without_link(path))
            os.unlink(path)
            return json.loads(message)
        return None

    def discard(self) -> None:
        for ending in (f".{CALL}", f".{REPLY}", f".{SERVED}", ""):
            with suppress(OSError):
                os.unlink(self.path + ending)


@contextmanager
def ticket_for(place: Place, wants: str) -> Iterator[Ticket]:
    folder = place.beside("sync-queue")
    try:
        make_folders(folder)
        ignore_private_files(place)
    except OSError as error:
        raise files.unwritable(os.path.dirname(place.file), error) from None
    ticket = Ticket(os.path.join(folder, f"{time.time_ns():020}-{os.urandom(4).hex()}.{wants}"))
    try:
        # Whoever looks whether it is held takes it for a moment.
        with locks.locked(ticket.path, timeout=5):
            yield ticket
    finally:
        ticket.discard()


def tickets(place: Place) -> list[Ticket]:
    """All tickets, oldest first. A caller who was killed may have left one."""
    folder = place.beside("sync-queue")
    with suppress(OSError):
        found = (Ticket(os.path.join(folder, name)) for name in sorted(os.listdir(folder)))
        return [ticket for ticket in found if ticket.wants in (FETCH, SEND, AT_ONCE, DECIDE)]
    return []
