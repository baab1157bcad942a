"""Polling the board, blocking until it changes, and working out who waits for whom."""

import math
import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import NamedTuple, TypeVar

from board.actions import check_in
from board.actions.arguments import Duration
from board.actions.context import Context
from board.actions.lookout import Lookout
from board.document.names import name_key
from board.document.times import read_duration
from board.errors import Refused, Unavailable
from board.state.claims import Claim, colliding
from board.state.plan import Plan
from board.state.waits import Wait, deadlock_closed_by, posted_waits, waiting_for, waiting_for_work
from board.store.locks import sign_of_life
from board.store.sidecar.leases import Waiter
from board.store.store import Store, View
from board.store.write import repair_if_needed
from board.sync.wants import WAIT_ENDS
from board.wording import as_option, path_arguments

T = TypeVar("T")

# Stands for the post of a waiter who is in `task next --wait`.
FOR_A_TASK = "a task"

# All in seconds.
_LOOK_EVERY = 0.1
_BEAT_EVERY = 0.4
_SIGN_OF_LIFE_EVERY = 2.0
# For a waiter who is not the lookout, and in case the lookout hangs.
_CHECK_IN_EVERY = 10.0
_TRY_AT_LEAST_EVERY = 60.0
_PAUSE_AFTER_TROUBLE = 2.0
# An editor that saves in steps leaves the file missing or cut short for up to this many seconds.
_SETTLES_AFTER = 1.0
# An editor that saves by itself may do so in the middle of a sentence. Typed words count after so many seconds.
_TYPING_SETTLES_AFTER = 3.0
# The errors that do not end a wait: a board that is missing or unreadable may come back, however long that takes.
_OUTLASTED = ("no-board", "unreadable", "interrupted")
# Nor do these, which are said once: a busy lock, and a remote that is busy or away.
PASSING = ("locked", "busy", "remote-busy", "remote-timeout", "remote-unreachable")

_check_cancelled: ContextVar[Callable[[], None]] = ContextVar("check_cancelled", default=lambda: None)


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
    with limited_to(read_duration(timeout)), sign_of_life(context.place) as lock:
        with context.store.update() as view:
            _refuse_deadlock(context, view, needs(view) if needs else None)
            waiter = view.leases.add_waiter(context.me, paths=paths, post=post, lock=lock)
        try:
            with Lookout(context) as lookout:
                return _Waiting(context, waiter, lookout).keep_trying(attempt, WAIT_ENDS.get() - time.monotonic())
        finally:
            _leave_queue(context, waiter)


@contextmanager
def limited_to(seconds: float | None) -> Iterator[None]:
    """Count all that the block does towards one wait's timeout, also the time that it spends on the remote."""
    token = WAIT_ENDS.set(min(WAIT_ENDS.get(), math.inf if seconds is None else time.monotonic() + seconds))
    try:
        yield
    finally:
        WAIT_ENDS.reset(token)


@contextmanager
def cancellable(check: Callable[[], None]) -> Iterator[None]:
    """Let whatever `check` raises end a wait. For a front end whose caller can go away without a signal."""
    token = _check_cancelled.set(check)
    try:
        yield
    finally:
        _check_cancelled.reset(token)


def stop_if_cancelled() -> None:
    _check_cancelled.get()()


def outlast(context: Context, error: Unavailable) -> None:
    """Say that a wait goes on despite this error, or raise it if it will not pass."""
    if error.code not in PASSING:
        raise error
    context.notify(f"{error} Still waiting.")


class _Waiting:
    def __init__(self, context: Context, waiter: Waiter, lookout: Lookout) -> None:
        self._context, self._waiter, self._lookout = context, waiter, lookout
        # When each of these is due next.
        self._attempt = self._check_in = self._sign_of_life = 0.0
        self._not_before = 0.0

    def keep_trying(self, attempt: Callable[[Waiter], T | None], seconds: float) -> T | None:
        from board.actions.moved_project import follow_project, project_folder

        context, store = self._context, self._context.store
        folder, deadline = os.stat(project_folder(context)), time.monotonic() + seconds
        polls = ticks(store, every=_LOOK_EVERY, beat_every=_BEAT_EVERY, timeout=seconds)
        while tick := next(polls, None):
            stop_if_cancelled()
            if (tick.has_changed or tick.is_beat) and follow_project(context, folder):
                polls = ticks(store, every=_LOOK_EVERY, beat_every=_BEAT_EVERY, timeout=deadline - time.monotonic())
                continue
            try:
                if self._is_time_to_try(tick):
                    result = attempt(self._waiter)
                    if result is not None:
                        return result
                    self._attempt = time.monotonic() + _TRY_AT_LEAST_EVERY
            except Unavailable as error:
                if error.code in PASSING:
                    self._not_before = time.monotonic() + _PAUSE_AFTER_TROUBLE
                if error.code not in _OUTLASTED and (error.code in PASSING or tick.is_settled or tick.is_last):
                    outlast(context, error)
        return None

    def _is_time_to_try(self, tick: "Tick") -> bool:
        store, now = self._context.store, time.monotonic()
        if tick.has_changed or tick.is_last:
            self._attempt = 0.0
        if tick.is_last:
            # Words that came just in time still get their moment to be finished.
            time.sleep(_seconds_to_settle(store))
        if tick.is_beat:
            self._beat(now, may_repair=tick.is_settled)
        is_due = now >= max(self._attempt, self._not_before) and (tick.has_changed or tick.is_beat or tick.is_last)
        return is_due and not is_being_typed(store, tick)

    def _beat(self, now: float, may_repair: bool) -> None:
        """Keep the waiter's place and leases alive. The lookout also fetches, and repairs the board if need be."""
        context = self._context
        if self._lookout.has_rung():
            self._attempt = 0.0
        if now >= self._sign_of_life:
            self._sign_of_life = now + _SIGN_OF_LIFE_EVERY
            with context.store.sidecar.update() as records:
                records.leases.keep_waiter(self._waiter)
        if self._lookout.is_mine or now >= self._check_in:
            check_in.keep_alive(context)
            with context.store.read() as view:
                renewals = [due - context.now() for due in check_in.renewal_times(context, view)]
            self._check_in = now + min([_CHECK_IN_EVERY, *renewals])
        if self._lookout.is_mine and may_repair:
            with suppress(Unavailable):
                repair_if_needed(context.store)


def _refuse_deadlock(context: Context, view: View, new: Wait | None) -> None:
    if new is None:
        return
    if circle := deadlock_closed_by(new, all_waits(context, view)):
        what = view.state.name_of(new.post) if new.post else "these paths"
        raise Refused("deadlock", f"Waiting for {what} would be a deadlock: {circle.describe()}. Then try again.")


def _leave_queue(context: Context, waiter: Waiter) -> None:
    # Its lock is let go of in any case, which says as much.
    with suppress(Unavailable), context.store.sidecar.update(create=False) as records:
        records.leases.remove_waiter(waiter)


class Tick(NamedTuple):
    """What one poll of the board's file has found."""

    # Whether the file has changed since the last tick. True of the first.
    has_changed: bool
    # Whether it has stayed the same for long enough that a fault in it is no editor's half-done save.
    is_settled: bool
    has_just_settled: bool
    # Whether it is time for what is done now and then, changed or not.
    is_beat: bool
    is_last: bool


def ticks(store: Store, *, every: float, beat_every: float, timeout: float = float("inf")) -> Iterator[Tick]:
    """Poll the board: one tick at once, one after each pause, and the last when time is up. All in seconds."""
    changed_at = beaten_at = time.monotonic()
    deadline = changed_at + timeout
    last_version: str | None = "none yet"
    was_settled = False
    while True:
        now, version = time.monotonic(), _version(store)
        has_changed = version != last_version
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
        last_version, was_settled = version, is_settled
        time.sleep(max(0.0, min(every, deadline - time.monotonic())))


def is_being_typed(store: Store, tick: Tick) -> bool:
    """Whether someone has only just typed on the board. Their editor may have saved half a sentence."""
    return not tick.is_last and _seconds_to_settle(store) > 0


def _seconds_to_settle(store: Store) -> float:
    """How long until the words that were last typed count. What agents post meanwhile makes no difference."""
    with store.read() as view:
        # A file's clock may be a little ahead.
        return max(0.0, _TYPING_SETTLES_AFTER - abs(time.time() - view.last_seen.typed_at()))


def _version(store: Store) -> str | None:
    """The board's version, or None if it cannot be read. Whoever reads the board after this tick will hear why."""
    try:
        return store.version()
    except Unavailable:
        return None


def all_waits(context: Context, view: View) -> list[Wait]:
    return [*posted_waits(view.state, context.now()), *_blocked_commands(context, view)]


def waiting_for_paths(waiter: str, holders: Sequence[str], paths: Sequence[str]) -> Wait:
    holder = next(iter(holders), None)
    release = f"{holder} can release it (board release {path_arguments(paths[:1])}{as_option(holder)})"
    way_out = f"{waiter} can go on without {paths[0]}, or {release}"
    return Wait(waiter, holders, way_out)


def waiting_for_a_task(name: str, plan: Plan, job: str | None = None) -> Wait | None:
    candidates = plan.open_to(lambda names: name_key(name) in map(name_key, names), job)
    return waiting_for_work(name, plan, plan.can_come(candidates))


def _may_be_waited_for(view: View, name: str, claims: Iterable[Claim]) -> bool:
    """Whether the agent holds or owes anything."""
    state = view.state
    is_named = name_key(name) in state.outline.assigned or any(
        item.is_for(name) for item in state.items.others.values()
    )
    return is_named or bool(state.takings.owned_by(name)) or any(claim.is_held_by(name) for claim in claims)


def _blocked_commands(context: Context, view: View) -> list[Wait]:
    """The waits of running commands: `wait --for`, and those in the queue for a claim or for a task."""
    blocked = view.leases.waiters()
    if not blocked:
        return []
    claims = context.claims(view) + [hold.as_claim() for hold in view.leases.holds(context.now())]
    waits = []
    for waiter in blocked:
        if item := view.state.items.get(waiter.post or ""):
            waits.append(waiting_for(waiter.name, item, view.state))
        elif waiter.post == FOR_A_TASK:
            # This takes a look at the whole plan, and one for whom nobody can wait is in no circle.
            if not _may_be_waited_for(view, waiter.name, claims):
                continue
            theirs = [claim for claim in claims if not claim.is_held_by(waiter.name)]
            plan = Plan(view.state, context.now(), theirs, context.place.folds_case)
            waits += filter(None, [waiting_for_a_task(waiter.name, plan)])
        elif waiter.paths:
            held = colliding(claims, waiter.paths, context.place.folds_case)
            waits.append(waiting_for_paths(waiter.name, [claim.holder for claim in held], waiter.paths))
    return waits
