"""What becomes of a name that a session chooses for itself: its new name, or an alias."""

from board.core.naming import is_taken, name_taken, take_from_dead_sessions, without_alias
from board.document.names import name_key
from board.storage.sidecar import heartbeats, holds, mail, notices, sessions, touches, workers
from board.storage.sidecar.connection import Db
from board.storage.sidecar.sessions import Binding


def use_name(db: Db, session: str, name: str, now: float, *, is_joining: bool) -> None:
    """Note that a session acts under this name. Raises `Refused` if the name is another's.

    The first chosen name replaces one that was made up, and joining under a new name is a rename too. Any other
    name is an alias, such as a script in the session's shell may use.
    """
    bound, details = sessions.binding(db, session), sessions.details(db, session)
    if bound and name_key(name) == name_key(bound.name):
        return
    if is_taken(db, name, session, now):
        raise name_taken(name, bound.name if bound else None)
    take_from_dead_sessions(db, name, session, now)
    # Without today's hooks, it may be a subagent that joins.
    is_surely_itself = details is not None and not details.has_old_hooks
    if bound is None:
        sessions.bind(db, session, Binding(name))
    elif (is_joining and is_surely_itself) or (bound.is_generated and not _has(bound, name)):
        _rename(db, session, bound, name, now)
    elif not _has(bound, name):
        sessions.bind(db, session, bound._replace(aliases=(*bound.aliases, name)))


def _has(bound: Binding, name: str) -> bool:
    return name_key(name) in map(name_key, bound.names)


def _rename(db: Db, session: str, old: Binding, name: str, now: float) -> None:
    """The session keeps its holds, notices and read marks, and is no longer listed under the old name."""
    holds.rename(db, old.name, name)
    touches.rename(db, old.name, name)
    workers.forget_checkout(db, old.name)
    notices.rename(db, old.name, name)
    heartbeats.beat(db, name, now)
    mail.carry_read_marks(db, old.name, name)
    heartbeats.forget(db, old.name)
    kept = without_alias(old, name)
    new = Binding(name, aliases=(*kept.aliases, old.name), former_names=(*kept.former_names, old.name))
    sessions.bind(db, session, new)
