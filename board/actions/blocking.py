"""Blocking as a waiter whom others can see, for `wait` and for the queue of `claim`."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import TypeVar

from board.actions import upkeep
from board.actions.arguments import Duration
from board.actions.changes import is_being_typed, ticks
from board.core.context import Context
from board.core.waits import all_waits
from board.document.times import read_duration
from board.errors import Refused, Unavailable, retried
from board.state.waits import Wait, closed_by
from board.storage.boardfile.view import View
from board.storage.boardfile.write import repair_if_needed
from board.storage.locks import sign_of_life
from board.storage.sidecar.leases import Waiter

T = TypeVar("T")
_LOOK_EVERY = 0.05
_BEAT_EVERY = 0.4
# A board that is missing or unreadable may come back, however long that takes.
_OUTLASTED = ("no-board", "unreadable", "interrupted")
_check_cancelled: ContextVar[Callable[[], None]] = ContextVar("check_cancelled", default=lambda: None)


@contextmanager
def cancellable(check: Callable[[], None]) -> Iterator[None]:
    """For a front end whose caller can go away without a signal. Whatever `check` raises ends a wait."""
    token = _check_cancelled.set(check)
    try:
        yield
    finally:
        _check_cancelled.reset(token)


def stop_if_cancelled() -> None:
    _check_cancelled.get()()


def block_until(
    context: Context,
    attempt: Callable[[Waiter], T | None],
    timeout: Duration,
    *,
    needs: Callable[[View], Wait | None] | None = None,
    paths: Sequence[str] = (),
    post: str | None = None,
) -> T | None:
    """Call `attempt` whenever the board changes, until it gives something. None if time is up.

    `needs` says on whom the caller would wait, so that a deadlock is refused. Others see the `paths` or the `post`.
    """
    seconds = read_duration(timeout)
    with sign_of_life(context.place) as lock:
        with context.store.update() as view:
            _refuse_deadlock(context, view, needs(view) if needs else None)
            waiter = view.leases.add_waiter(context.me, paths=paths, post=post, lock=lock)
        try:
            return _keep_trying(context, waiter, attempt, seconds)
        finally:
            _leave_queue(context, waiter)


@retried
def _leave_queue(context: Context, waiter: Waiter) -> None:
    with context.store.sidecar.update(create=False) as records:
        records.leases.remove_waiter(waiter)


def _keep_trying(context: Context, waiter: Waiter, attempt: Callable[[Waiter], T | None], seconds: float) -> T | None:
    for tick in ticks(context.store, every=_LOOK_EVERY, beat_every=_BEAT_EVERY, timeout=seconds):
        stop_if_cancelled()
        try:
            if tick.is_beat:
                _beat(context, waiter, may_repair=tick.is_settled)
            # Leases and holds run out with no change to the file, so a beat is worth a try too.
            if (tick.has_changed or tick.is_beat) and not is_being_typed(context.store, tick):
                result = attempt(waiter)
                if result is not None:
                    return result
        except Unavailable as error:
            if error.code not in _OUTLASTED and (tick.is_settled or tick.is_last):
                raise
    return None


def _refuse_deadlock(context: Context, view: View, new: Wait | None) -> None:
    if new is None:
        return
    if circle := closed_by(new, all_waits(context, view)):
        raise Refused("deadlock", f"Waiting for {new.post or 'these paths'} would be a deadlock: {circle.describe()}")


def _beat(context: Context, waiter: Waiter, may_repair: bool) -> None:
    with context.store.sidecar.update() as records:
        records.leases.keep_waiter(waiter)
    upkeep.keep_alive(context)
    if may_repair:
        with suppress(Unavailable):
            repair_if_needed(context.store)
