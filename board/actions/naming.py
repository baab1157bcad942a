"""Giving sessions their names. A name means one agent: among the live sessions here, and among clones."""

from collections.abc import Callable, Iterator
from itertools import count

from board.document.names import MAX_NAME, is_person, name_key
from board.errors import Refused
from board.state.model import State
from board.store.clone import clone_id
from board.store.processes import is_running
from board.store.sidecar.records import Records
from board.store.sidecar.sessions import Session
from board.store.store import Store
from board.wording import quoted

# Where the host's process cannot be seen, a session counts as live for this long after its last sign of life.
_LIVE_WITH_HOOKS = 60 * 60
# Without hooks nothing ever reports its end, so it is given up sooner.
_LIVE_WITHOUT_HOOKS = 10 * 60


def is_live(records: Records, session: Session, now: float) -> bool:
    if session.has_ended:
        return False
    runs = is_running(session.process) if session.process else None
    if runs is not None:
        return runs
    last_seen = max([session.began, *(records.sessions.agent(name).seen for name in session.names)])
    return now - last_seen <= (_LIVE_WITH_HOOKS if session.host else _LIVE_WITHOUT_HOOKS)


def is_taken(records: Records, name: str, session_id: str, now: float) -> bool:
    """Whether a live session other than this one has the name."""
    return any(other.id != session_id and is_live(records, other, now) for other in records.sessions.with_name(name))


def name_taken(name: str, own_name: str | None) -> Refused:
    if own_name:
        advice = f"You are {own_name}: leave out --as, or choose a name of your own."
    else:
        advice = f"Choose another, such as --as {quoted(f'{name[: MAX_NAME - 2]}-2')}"
    return Refused("name-taken", f"{name} is the name of another agent whose session is still running. {advice}")


def name_session(
    records: Records,
    session: Session,
    now: float,
    wanted: str | None = None,
    is_barred: Callable[[str], bool] = lambda _: False,
) -> str:
    """Give a session the name that is `wanted` or one like it, or else one that is made up. Returns that name."""
    if wanted:
        free = (name for name in _numbered(wanted) if not is_taken(records, name, session.id, now))
    else:
        candidates = _made_up(records, session)
        free = (name for name in candidates if {other.id for other in records.sessions.with_name(name)} <= {session.id})
    name = next(name for name in free if not is_barred(name))
    take_from_dead_sessions(records, name, session.id, now)
    records.sessions.update(session.id, name=name, is_name_made_up=not wanted, aliases=(), former_names=())
    if wanted and name != wanted:
        told = f"Another session is called {wanted}, so you are {name}. What {wanted} holds is not yours."
        records.inbox.leave_notice(name, f"instead of {wanted} in {session.id}", told)
    return name


def use_name(records: Records, session_id: str, name: str, now: float, *, is_joining: bool) -> None:
    """Note that a session acts under this name. Raises `Refused` if the name is another's.

    The first chosen name replaces one that was made up, and joining under a new name is a rename too. Any other
    name is an alias, such as a script in the session's shell may use.
    """
    session = records.sessions.get(session_id)
    if session.name and name_key(name) == name_key(session.name):
        return
    if is_taken(records, name, session_id, now):
        raise name_taken(name, session.name)
    take_from_dead_sessions(records, name, session_id, now)

    # Without hooks, it may be a subagent that joins.
    is_surely_itself = session.host is not None
    if session.name is None:
        records.sessions.update(session_id, name=name)
    elif (is_joining and is_surely_itself) or (session.is_name_made_up and not session.has_name(name)):
        _rename(records, session_id, session.name, name, now)
    elif not session.has_name(name):
        records.sessions.update(session_id, aliases=(*session.aliases, name))


def take_from_dead_sessions(records: Records, name: str, session_id: str, now: float) -> None:
    """Take the name from each dead session that has it. One that comes back after all then gets another."""
    for other in records.sessions.with_name(name):
        if other.id == session_id or is_live(records, other, now):
            continue
        if name_key(other.name or "") != name_key(name):
            drop_alias(records, other.id, name)
        elif other.host or other.has_ended:
            records.sessions.update(other.id, has_ended=True)
        else:
            records.sessions.update(other.id, name=None, aliases=(), former_names=())


def drop_alias(records: Records, session_id: str, name: str) -> Session:
    """Take this name off the session's other names. Returns the session as it is then."""
    session, key = records.sessions.get(session_id), name_key(name)
    aliases = [each for each in session.aliases if name_key(each) != key]
    former_names = [each for each in session.former_names if name_key(each) != key]
    return records.sessions.update(session_id, aliases=aliases, former_names=former_names)


def _rename(records: Records, session_id: str, old: str, new: str, now: float) -> None:
    """The session keeps its holds, notices and read marks, and is no longer listed under the old name."""
    records.leases.rename(old, new)
    records.sessions.update_agent(new, seen=now)
    records.inbox.rename(old, new)
    records.sessions.update_agent(old, seen=0.0, worktree=None)
    kept = drop_alias(records, session_id, new)
    other_names = {"aliases": (*kept.aliases, old), "former_names": (*kept.former_names, old)}
    records.sessions.update(session_id, name=new, is_name_made_up=False, **other_names)


def _numbered(name: str) -> Iterator[str]:
    yield name
    for number in count(2):
        yield f"{name[: MAX_NAME - 5]}-{number}"


def _made_up(records: Records, session: Session) -> Iterator[str]:
    if parent := records.sessions.get(session.parent).name:
        return (f"{parent[: MAX_NAME - 10]}-sub{number}" for number in count(1))
    from hashlib import sha256

    # From a hash, because some hosts' ids start with the time. The same id gets the same name again.
    digest = sha256(session.id.encode(errors="replace")).hexdigest()
    return (f"{session.host}-{digest[:length]}" for length in range(4, 40))


def is_in_other_clone(store: Store, state: State, name: str) -> bool:
    """Whether an agent of this name holds a claim or a task in another clone, and none in this one."""
    now = store.now()
    clones = {claim.clone for claim in state.claims_of(name) if claim.is_live(now)}
    clones |= {work.clone for work in state.takings.owned_by(name).values() if work.is_live(now)}
    clones.discard("")
    # A person is the same on every machine.
    return bool(clones) and clone_id(store.place) not in clones and not is_person(name, store.settings.humans)


def name_in_other_clone(name: str) -> Refused:
    other = quoted(f"{name[: MAX_NAME - 2]}-2")
    takeover = f"board takeover {quoted(name)} --force --as {other}"
    advice = f"Choose another, such as --as {other}. If that agent was you: {takeover}"
    return Refused("name-taken", f"{name} is the name of an agent that is at work in another clone. {advice}")
