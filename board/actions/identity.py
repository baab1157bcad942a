"""Who is calling, and which names are theirs. Only this module makes a `Caller`."""

import os
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from board.actions import naming
from board.document.names import HUMAN, check_name, is_person, name_key, passes_for_person
from board.errors import retried
from board.hosts.host import RUN_VARIABLE, SESSION_VARIABLE, Host
from board.hosts.registry import all_hosts
from board.store.sidecar.records import Records
from board.store.sidecar.sessions import Session
from board.store.store import Store


class Caller(NamedTuple):
    """Someone who runs a command, or a session whose hook is running. Without a name, they can only look."""

    name: str | None = None
    # What the caller was called before. Posts to these names still arrive.
    former_names: tuple[str, ...] = ()
    # The other names whose claims are the caller's own, the former ones among them.
    other_names: tuple[str, ...] = ()
    session: str | None = None
    # Every name that has been used in that session, its own first.
    session_names: tuple[str, ...] = ()
    # For a subagent, the names of its parent, its own first. It may edit what the parent holds.
    parent_names: tuple[str, ...] = ()
    # Whether `name` is that of another live session.
    is_name_taken: bool = False
    # Whether the sidecar, which would know the session's name, is out of reach.
    is_cut_off: bool = False
    # For a person, the other names under which people read the board.
    also_read_as: tuple[str, ...] = ()
    # Whether the caller is known to be an agent. If so, `name` is never a person's.
    is_agent: bool = False
    # The person's name that an agent gave, and may not use.
    refused_name: str | None = None

    def is_named(self, name: str) -> bool:
        return _is_among(name, (self.name or "",))

    def owns_claim_of(self, holder: str) -> bool:
        return self.is_named(holder) or _is_among(holder, self.other_names)

    def owns_hold_of(self, holder: str) -> bool:
        """Whether this holder's automatic holds are the caller's own.

        A hook cannot tell which of a session's names is editing, so a hold belongs to all of them.
        """
        return self.is_named(holder) or _is_among(holder, self.session_names) or self.is_subagent_of(holder)

    def is_subagent_of(self, name: str) -> bool:
        return _is_among(name, self.parent_names)

    def addressed_as(self, addressees: Sequence[str]) -> str | None:
        """Which of the caller's present and former names is among these, if any is."""
        names = (self.name, *self.former_names, *self.also_read_as)
        return next((name for name in names if name and _is_among(name, addressees)), None)


NOBODY = Caller()


class Clues(NamedTuple):
    """What a process knows of who is calling, before it asks the sidecar."""

    given_name: str | None
    inherited_name: str | None
    session_ids: list[str]
    is_agent: bool
    is_server: bool


def gather_clues(name: str | None, session: str | None, is_server: bool) -> Clues:
    return Clues(
        given_name=None if name is None else check_name(name),
        inherited_name=name_from_environment() if name is None else None,
        session_ids=[*filter(None, [session]), *_sessions_from_environment()],
        is_agent=is_server or _is_in_agents_shell(),
        is_server=is_server,
    )


@retried
def who_is_calling(store: Store, clues: Clues) -> Caller:
    """Work out the caller from the clues. It is done for each command, since a session's names may change."""
    caller = Caller(clues.given_name or clues.inherited_name)
    if clues.session_ids:
        with store.sidecar.read() as records:
            session = _innermost(records, clues.session_ids)
            # A server keeps the id that it was started with, even after its host has begun another session.
            if not (clues.is_server and session.has_ended):
                caller = _in_session(records, session, clues, store.now())
    humans = store.settings.humans
    return as_agent(caller, humans) if clues.is_agent else _among_people(caller, humans)


def name_from_environment() -> str | None:
    name = os.environ.get("BOARD_AGENT")
    return check_name(name) if name else None


def _sessions_from_environment() -> list[str]:
    """The ids of the sessions in whose shell this process runs. There are several if one host runs inside another."""
    variables = [SESSION_VARIABLE, *(variable for host in all_hosts() for variable in host.session_variables)]
    return [os.environ[variable] for variable in variables if os.environ.get(variable)]


def hosts_from_environment() -> list[Host]:
    """The hosts in whose shell this process runs."""
    return [
        host
        for host in all_hosts()
        if any(os.environ.get(variable) for variable in (*host.session_variables, host.shell_variable) if variable)
    ]


def _is_in_agents_shell() -> bool:
    variables = [RUN_VARIABLE, *(variable for host in all_hosts() for variable in host.agent_variables)]
    return bool(_sessions_from_environment() or hosts_from_environment()) or any(map(os.environ.get, variables))


def _in_session(records: Records, session: Session, clues: Clues, now: float) -> Caller:
    """The caller of a command that runs in this session.

    Whoever gives a name is that one agent. Whoever gives none speaks for the session, with all of its names.
    The name that is inherited from the environment counts as given, unless the whole session began with it.
    """
    given, inherited = clues.given_name, clues.inherited_name
    if given is None and not (session.name and session.host and session.inherited_name == inherited):
        given = inherited
    if session.name is None:
        is_taken = given is not None and naming.is_taken(records, given, session.id, now)
        return Caller(given, session=session.id, is_name_taken=is_taken, is_cut_off=not records.is_shared)

    whole = identify_session(records, session.id)
    if given is None:
        return whole
    if whole.is_named(given) or _is_among(given, session.former_names):
        return whole._replace(other_names=session.former_names)
    return giving_name(whole, given)._replace(is_name_taken=naming.is_taken(records, given, session.id, now))


def identify_session(records: Records, session_id: str) -> Caller:
    """The caller of a hook, which sees the session but not which of its names is acting."""
    session = records.sessions.get(session_id)
    if session.name is None:
        return Caller(session=session_id)
    return Caller(
        session.name,
        former_names=session.former_names,
        other_names=session.aliases,
        session=session_id,
        is_agent=True,
        session_names=session.names,
        parent_names=records.sessions.get(session.parent).names if session.parent else (),
    )


def as_agent(caller: Caller, humans: Sequence[str]) -> Caller:
    """Mark the caller as an agent. One that gave a person's name is left without a name, and so can only look."""
    if caller.name and passes_for_person(caller.name, humans):
        return caller._replace(name=None, is_agent=True, refused_name=caller.name, is_name_taken=False)
    return caller._replace(is_agent=True)


def under_session_name(caller: Caller) -> Caller:
    """The caller under its session's name, for an agent whose given name was refused."""
    return caller._replace(name=caller.session_names[0], refused_name=None)


def _among_people(caller: Caller, humans: Sequence[str]) -> Caller:
    """Give a person the other people's names too: `human` and the `humans` are one reader."""
    if not humans or not is_person(caller.name or "", humans):
        return caller
    return caller._replace(also_read_as=tuple(name for name in (HUMAN, *humans) if not caller.is_named(name)))


def giving_name(caller: Caller, name: str) -> Caller:
    """A hook's caller, as if it had given this name."""
    return caller if caller.is_named(name) else caller._replace(name=check_name(name), former_names=(), other_names=())


def renamed(records: Records, caller: Caller) -> Caller:
    """The same caller, once `naming.use_name` may have made its name the session's."""
    whole = identify_session(records, caller.session or "")
    if not whole.is_named(caller.name or "") or whole.former_names == caller.former_names:
        return caller
    return whole._replace(other_names=whole.former_names)


def with_whole_family(records: Records, caller: Caller) -> Caller:
    """The caller as owner of all that its session, parent and subagents hold. Git cannot tell which one commits."""
    names = [*caller.session_names, *caller.parent_names]
    for subagent in records.sessions.subagents_of(caller.session or ""):
        names += subagent.names
    return caller._replace(other_names=tuple(names), session_names=tuple(names))


def _innermost(records: Records, session_ids: Sequence[str]) -> Session:
    """Of the sessions that hooks have seen, the one that began last, or else the first one given."""
    given = [records.sessions.get(session_id) for session_id in session_ids]
    newest = max((session for session in given if session.host), key=lambda session: session.began, default=given[0])
    # A server keeps the id that it was started with, even after `/clear`.
    visited = {newest.id}
    while newest.successor and newest.successor not in visited:
        visited.add(newest.successor)
        newest = records.sessions.get(newest.successor)
    return newest


def _is_among(name: str, names: Iterable[str]) -> bool:
    return any(other and name_key(other) == name_key(name) for other in names)
