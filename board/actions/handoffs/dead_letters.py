"""`board dead-letters`."""

from board.core.context import Context
from board.core.payloads import check_arrivals
from board.storage.sidecar.inbox import DeadLetter


def list_dead_letters(context: Context) -> list[DeadLetter]:
    """Oldest first. The board's messages are checked again first, since schemas may have come or gone."""
    if context.store.exists():
        with context.store.update() as view:
            check_arrivals(context.store, view)
    with context.store.sidecar.read() as records:
        return records.inbox.dead_letters()
