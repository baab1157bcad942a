"""The waker: one process for each session, which watches the board and rings when a post needs the idle agent."""

import time
from collections.abc import Callable
from contextlib import suppress

from board.actions import identity
from board.actions.check_in import post_on_behalf_if_needed
from board.actions.context import Context
from board.actions.posts.mailbox import pressing_ids
from board.actions.tasks.offers import occasion_of
from board.actions.team.presence import count_wake, has_waker, is_waking_up, why_not_woken
from board.actions.waiting import Tick, is_being_typed, ticks
from board.errors import BoardError, retried
from board.hosts.host import Alarm
from board.store.locks import sign_of_life
from board.store.processes import Ancestors, is_running
from board.store.settings import load_settings
from board.store.store import Store
from board.store.write import add_missing_headers
from board.sync.syncer import Syncer

# All in seconds.
_LOOK_EVERY = 0.2
_BEAT_EVERY = 1.0
# The hook that makes the board, or notes that a session is resumed, runs beside the waker's start.
_SESSION_APPEARS_WITHIN = 10.0
# A fetch costs far more than all else that an idle session does.
_FETCH_EVERY = 60.0
# A task becomes ready with no change to the board when a lease runs out.
_LOOK_AGAIN_AFTER = 5.0
# Nobody else here may run a command that would notice a dead host, or a lease that a long command needs.
_STAND_IN_EVERY = 20.0


def lacks_waker(store: Store, session: str) -> bool:
    with store.sidecar.read() as records:
        return store.settings.wake and records.is_shared and not has_waker(records.sessions.get(session))


def watch_over(store: Store, session: str, alarm: Alarm, find_syncer: Callable[[], Syncer | None]) -> None:
    """Run as the session's waker, and ring the alarm when a post needs the idle agent.

    Returns when the session is over or has another waker, and after ringing an alarm that does not last.
    It fetches only once `find_syncer` gives a syncer.
    """
    # First of all, since a host that has died meanwhile is no longer among the ancestors.
    ancestors = Ancestors()
    if not store.settings.wake or not _has_appeared(store, session):
        return
    with sign_of_life(store.place) as lock:
        if lock is None or not _register(store, session, lock):
            return
        try:
            is_due = _Waker(store, session, alarm, ancestors, find_syncer).watch()
        finally:
            _unregister(store, session, lock)
    # Only now, so that the waker of the turn that follows can register.
    if is_due:
        alarm.ring()


@retried
def _has_appeared(store: Store, session: str) -> bool:
    """Wait a little for a hook to record the session. Returns whether one has."""
    for _ in ticks(store, every=_LOOK_EVERY, beat_every=_BEAT_EVERY, timeout=_SESSION_APPEARS_WITHIN):
        with store.sidecar.read() as records:
            found = records.sessions.get(session)
        if found.host and not found.has_ended:
            return True
    return False


@retried
def _register(store: Store, session: str, lock: str) -> bool:
    """Become the session's waker, unless it has one."""
    with store.sidecar.update(create=False) as records:
        if has_waker(records.sessions.get(session)):
            return False
        records.sessions.update(session, waker=lock)
        return True


@retried
def _unregister(store: Store, session: str, lock: str) -> None:
    with store.sidecar.update(create=False) as records:
        if records.sessions.get(session).waker == lock:
            records.sessions.update(session, waker=None)


class _Waker:
    def __init__(
        self, store: Store, session: str, alarm: Alarm, ancestors: Ancestors, find_syncer: Callable[[], Syncer | None]
    ) -> None:
        self._store = store
        self._session = session
        self._alarm = alarm
        self._find_syncer = find_syncer
        self._syncer: Syncer | None = None
        self._ancestors = ancestors
        self._fetched = self._looked = self._stood_in = time.monotonic()
        # The start of the idle time during which the board, as it is now, was found to have nothing pressing.
        self._checked_idle_since: float | None = None

    def watch(self) -> bool:
        """Poll the board for as long as the session needs it. Returns whether it stopped because the alarm is due."""
        for tick in ticks(self._store, every=_LOOK_EVERY, beat_every=_BEAT_EVERY):
            if not (tick.has_changed or tick.is_beat or tick.has_just_settled):
                continue
            # An editor may be half way through saving the board or the settings.
            with suppress(BoardError):
                self._store.settings = load_settings(self._store.place.agent_folder)
            is_live, idle_since = self._session_now()
            # A sandbox may have kept the agent from landing what it has just submitted.
            is_fresh = tick.is_beat and self._has_submissions()
            if (
                not is_live
                or is_fresh
                or time.monotonic() - self._stood_in >= min(_STAND_IN_EVERY, self._store.settings.lease / 4)
            ):
                self._post_on_behalf()
            if not (is_live and self._store.settings.wake and self._alarm.look(self._store.now(), idle_since)):
                break
            if self._is_due(tick, idle_since):
                if not self._alarm.lasts:
                    return True
                self._alarm.ring()
        return False

    @retried
    def _has_submissions(self) -> bool:
        with self._store.sidecar.read() as records:
            return bool(records.submissions.all())

    def _post_on_behalf(self) -> None:
        self._stood_in = time.monotonic()
        self._syncer = self._syncer or self._find_syncer()
        post_on_behalf_if_needed(Context(self._store, syncer=self._syncer))

    @retried
    def _session_now(self) -> tuple[bool, float | None]:
        """Whether the session still runs, and since when it has been idle."""
        with self._store.sidecar.read() as records:
            session = records.sessions.get(self._session)
        if session.host is None or session.has_ended or not self._ancestors.are_running():
            return False, None
        return not session.process or is_running(session.process) is not False, session.idle_since

    def _is_due(self, tick: Tick, idle_since: float | None) -> bool:
        if tick.has_changed or time.monotonic() - self._looked >= _LOOK_AGAIN_AFTER:
            self._checked_idle_since = None
        if idle_since is None:
            return False
        if time.monotonic() - self._fetched >= _FETCH_EVERY:
            self._fetched = time.monotonic()
            self._syncer = self._syncer or self._find_syncer()
            if self._syncer:
                self._syncer.fetch_in_background()
        if idle_since == self._checked_idle_since or not self._may_wake():
            return False
        with suppress(BoardError):
            if is_being_typed(self._store, tick):
                return False
            add_missing_headers(self._store)
            if self._alarm.may_ring() and self._count_wake_if_needed():
                return True
        return False

    @retried
    def _may_wake(self) -> bool:
        with self._store.sidecar.read() as records:
            now, session = self._store.now(), records.sessions.get(self._session)
            is_barred = why_not_woken(records, self._store.settings, session, now) is not None
            return not is_barred and not is_waking_up(records, session, now)

    @retried
    def _count_wake_if_needed(self) -> bool:
        """Whether a post needs the agent. If so, a wake is counted.

        Each post wakes it once, even if the turn that follows fails to deliver it.
        """
        with self._store.update() as view:
            self._checked_idle_since = view.sessions.get(self._session).idle_since
            if self._checked_idle_since is None:
                return False
            context = Context(self._store, identity.identify_session(view, self._session))
            pressing = [occasion_of(view, post_id) for post_id in pressing_ids(context, view)]
            self._looked = time.monotonic()
            new = [each for each in pressing if view.inbox.is_first_time(context.me, f"woken for {each}")]
            if new:
                count_wake(view, context.me, self._store.now())
            return bool(new)
