"""The one polling loop. Looking at the file's stamp works on every system and through sandboxes."""

import time
from collections.abc import Iterator
from typing import NamedTuple

from board.errors import Unavailable
from board.storage.boardfile.store import Store

# An editor that saves in steps leaves the file missing or cut short for up to this many seconds.
_SETTLES_AFTER = 1.0


class Tick(NamedTuple):
    # Whether the board is another than at the last tick. True of the first.
    has_changed: bool
    # Whether it has stayed the same for long enough that a fault in it is no editor's half-done save.
    is_settled: bool
    has_just_settled: bool
    # Whether it is time for what is done now and then, changed or not.
    is_beat: bool
    is_last: bool


def ticks(store: Store, *, every: float, beat_every: float, timeout: float = float("inf")) -> Iterator[Tick]:
    """One at once, then one after each pause, and the last when time is up. All in seconds."""
    changed_at = beaten_at = time.monotonic()
    deadline = changed_at + timeout
    last_stamp: str | None = "none yet"
    was_settled = False
    while True:
        now, stamp = time.monotonic(), _stamp(store)
        has_changed = stamp != last_stamp
        if has_changed:
            changed_at = now
        is_beat = now - beaten_at >= beat_every
        if is_beat:
            beaten_at = now
        is_settled = now - changed_at >= _SETTLES_AFTER
        yield Tick(
            has_changed=has_changed,
            is_settled=is_settled,
            has_just_settled=is_settled and not was_settled,
            is_beat=is_beat,
            is_last=now >= deadline,
        )
        if now >= deadline:
            return
        last_stamp, was_settled = stamp, is_settled
        time.sleep(max(0.0, min(every, deadline - time.monotonic())))


def is_being_typed(store: Store, tick: Tick) -> bool:
    """Whether someone has only just typed under a post. Their editor may have saved half a sentence."""
    if tick.is_settled or tick.is_last:
        return False
    with store.read() as view:
        return view.snapshot.has_typed_text


def _stamp(store: Store) -> str | None:
    """Whoever reads the board after this tick will hear why it cannot be read."""
    try:
        return store.stamp()
    except Unavailable:
        return None
