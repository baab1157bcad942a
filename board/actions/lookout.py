"""Waiters on one machine share the work of looking. One is the lookout, and rings when there is cause to look again.

A change to the board's file each can see at next to no cost. The lookout sees what changes without one.
"""

import time
from contextlib import ExitStack, suppress

from board.actions.context import Context
from board.document.seal import short_hash
from board.errors import Unavailable
from board.store import files, locks
from board.store.store import View

# So many seconds after the lookout has gone, another waiter takes its place.
_RELIEVED_WITHIN = 1.5


class Lookout(ExitStack):
    """One waiter's part in that. It is the lookout, if it `is_mine`, until its block ends."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self.is_mine = False
        self._context = context
        self._heard: bytes | None = None
        self._next_try = 0.0

    def has_rung(self) -> bool:
        """Whether anything has lapsed or been let go of since the last call."""
        place = self._context.place
        if not self.is_mine and time.monotonic() >= self._next_try:
            self._next_try = time.monotonic() + _RELIEVED_WITHIN
            try:
                self.is_mine = locks.try_to_hold(self, place.beside("lookout"))
            except Unavailable:
                # Where nothing can be locked, each looks for itself.
                self.is_mine = True
        bell = place.beside("bell")
        now = rung = files.read_if_there(bell)
        if self.is_mine:
            with self._context.store.read() as view:
                now = short_hash(repr(_passing(view, self._context.now()))).encode()
            if now != rung:
                with suppress(OSError):
                    files.replace(bell, now)
        heard, self._heard = self._heard, now
        return now != heard


def _passing(view: View, now: float) -> tuple[object, ...]:
    """All that a wait can depend on, and that changes while the file does not."""
    state = view.state
    return (
        [claim.id for claim in state.claims.values() if not claim.is_live(now)],
        [(work.taking, now < work.kept_until) for work in state.takings.work.values() if not work.is_live(now)],
        [item.id for item in state.items.others.values() if not item.is_live(now)],
        sorted((hold.path, hold.holder) for hold in view.leases.holds(now)),
        [waiter.ticket for waiter in view.leases.waiters(for_paths=True)],
    )
