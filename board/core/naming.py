"""Giving sessions their names. A name means one agent, so two live sessions never have the same."""

from collections.abc import Callable, Iterator
from itertools import count

from board.core.processes import is_running
from board.document.names import MAX_NAME, name_key
from board.errors import Refused
from board.storage.sidecar import heartbeats, notices, sessions
from board.storage.sidecar.connection import Db
from board.storage.sidecar.sessions import Binding, Details
from board.wording import quoted

# Where the host's process cannot be seen, a session counts as live for this long after its last sign of life.
_LIVE_WITH_HOOKS = 60 * 60
# Without hooks nothing ever reports its end, so it is given up sooner.
_LIVE_WITHOUT_HOOKS = 10 * 60


def is_live(db: Db, session: str, now: float) -> bool:
    visit, details = sessions.visit(db, session), sessions.details(db, session)
    if visit and visit.has_ended:
        return False
    runs = is_running(details.process) if details and details.process else None
    if runs is not None:
        return runs
    bound, beats = sessions.binding(db, session), heartbeats.latest(db)
    times = [beat.time for key, beat in beats.items() if bound and key in map(name_key, bound.names)]
    last_seen = max([details.began if details else 0.0, *times])
    return now - last_seen <= (_LIVE_WITH_HOOKS if visit else _LIVE_WITHOUT_HOOKS)


def is_taken(db: Db, name: str, session: str, now: float) -> bool:
    """Whether a live session other than this one has the name."""
    return any(other != session and is_live(db, other, now) for other in sessions.with_name(db, name))


def name_taken(name: str, own_name: str | None) -> Refused:
    if own_name:
        advice = f"You are {own_name}: leave out --as, or choose a name of your own."
    else:
        advice = f"Choose another, such as --as {quoted(f'{name[: MAX_NAME - 2]}-2')}"
    return Refused("name-taken", f"{name} is the name of another agent whose session is still running. {advice}")


def name_session(
    db: Db, details: Details, now: float, wanted: str | None = None, is_barred: Callable[[str], bool] = lambda _: False
) -> None:
    """Give a session the name that is `wanted` or one like it, or else one that is made up."""
    if wanted:
        free = (name for name in _numbered(wanted) if not is_taken(db, name, details.session, now))
        name = next(name for name in free if not is_barred(name))
        take_from_dead_sessions(db, name, details.session, now)
        sessions.bind(db, details.session, Binding(name))
        if name != wanted:
            told = f"Another session is called {wanted}, so you are {name}. What {wanted} holds is not yours."
            notices.leave(db, name, f"instead of {wanted} in {details.session}", told)
        return
    unused = (name for name in _made_up(db, details) if sessions.with_name(db, name) in ([], [details.session]))
    name = next(name for name in unused if not is_barred(name))
    sessions.bind(db, details.session, Binding(name, is_generated=True))


def take_from_dead_sessions(db: Db, name: str, session: str, now: float) -> None:
    """One that comes back after all then finds its name in use, and gets another."""
    for other in sessions.with_name(db, name):
        bound = sessions.binding(db, other)
        if other == session or bound is None or is_live(db, other, now):
            continue
        if name_key(bound.name) != name_key(name):
            sessions.bind(db, other, without_alias(bound, name))
        elif sessions.visit(db, other):
            sessions.update_visit(db, other, has_ended=True)
        else:
            sessions.unbind(db, other)


def without_alias(bound: Binding, name: str) -> Binding:
    def others(names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(each for each in names if name_key(each) != name_key(name))

    return bound._replace(aliases=others(bound.aliases), former_names=others(bound.former_names))


def _numbered(name: str) -> Iterator[str]:
    yield name
    for number in count(2):
        yield f"{name[: MAX_NAME - 5]}-{number}"


def _made_up(db: Db, details: Details) -> Iterator[str]:
    parent = sessions.binding(db, details.parent) if details.parent else None
    if parent:
        return (f"{parent.name[: MAX_NAME - 10]}-sub{number}" for number in count(1))
    from hashlib import sha256

    # From a hash, because some hosts' ids start with the time. The same id gets the same name again.
    digest = sha256(details.session.encode(errors="replace")).hexdigest()
    return (f"{details.host}-{digest[:length]}" for length in range(4, 40))
