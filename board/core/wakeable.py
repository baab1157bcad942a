"""Whether a post would wake an idle session, and if not, why."""

from board.hosts.registry import NAMES, host_named
from board.storage.locks import is_held
from board.storage.settings import Settings
from board.storage.sidecar.records import Records
from board.storage.sidecar.sessions import Session
from board.wording import counted

_HOUR = 3600.0
# A waker starts beside the hook that reports the stop, and is given this many seconds to report in.
_WAKER_STARTS_WITHIN = 3.0
# A waker ends when it has woken its session. The slowest host begins the turn within this many seconds.
_TURN_BEGINS_WITHIN = 20.0


def why_not_woken(records: Records, settings: Settings, session: Session, now: float) -> str | None:
    """A short clause, or None if a post that needs the session's agent would wake it."""
    if session.host is None or session.host not in NAMES:
        return "its host cannot be woken"
    host = host_named(session.host)
    if not host.can_be_woken:
        return f"{host.title or host.name} cannot be woken"
    if session.parent:
        return "a subagent cannot be woken"
    if not settings.wake:
        return "waking is off"
    if session.idle_since is None:
        return "its turn was interrupted or is held up"
    if is_waking_up(records, session, now):
        return None
    if len(_recent_wakes(records, session.names, now)) >= settings.wakes_per_hour:
        return f"it has reached its cap of {counted(settings.wakes_per_hour, 'wake')} an hour"
    is_waker_starting = 0 <= now - session.idle_since < _WAKER_STARTS_WITHIN
    return None if has_waker(session) or is_waker_starting else "no waker is running for it"


def is_waking_up(records: Records, session: Session, now: float) -> bool:
    """Whether it has been woken since its last turn, and the next is about to begin."""
    wakes, idle_since = _recent_wakes(records, session.names, now), session.idle_since
    return bool(wakes and idle_since is not None and wakes[-1] >= idle_since and now - wakes[-1] < _TURN_BEGINS_WITHIN)


def has_waker(session: Session) -> bool:
    return session.waker is not None and is_held(session.waker)


def count_wake(records: Records, name: str, now: float) -> None:
    records.sessions.update_agent(name, woken_at=[*_recent_wakes(records, (name,), now), now])


def _recent_wakes(records: Records, names: tuple[str, ...], now: float) -> list[float]:
    """The times of the last hour's wakes under any of these names, since a new name must not lift the cap."""
    # One in the future was noted before the clock went back.
    return sorted(time for name in names for time in records.sessions.agent(name).woken_at if abs(time - now) < _HOUR)
