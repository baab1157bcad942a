"""Recognising a host's session at each of its steps. The edit guard comes through here, so this writes no post."""

import json
from binascii import crc32
from typing import NamedTuple

from board.actions import identity, naming
from board.actions.context import Context
from board.actions.identity import Caller
from board.actions.naming import is_in_other_clone
from board.actions.team.presence import has_died, needs_post_on_behalf
from board.document.names import passes_for_person
from board.hosts.event import AFTER_TOOL, BEFORE_TOOL, CLEAR, COMPACT, COMPACTION, FAILURE, PROMPT, START, STOP, Event
from board.hosts.host import Host
from board.store.processes import process_name
from board.store.sidecar.sessions import Session
from board.store.store import Store, View

# Hooks that report one and the same step run within this many seconds of each other.
_SAME_STEP_SECONDS = 10.0


class Arrival(NamedTuple):
    """Who takes a step, and what they have been through."""

    caller: Caller
    is_briefed: bool
    # Whether the session had ended, and has been resumed.
    is_back: bool
    # Whether another installed hook has acted on this very event.
    is_repeat: bool
    # Whether this step shows that the session's subagents are over.
    has_ended_subagents: bool
    # Without the sidecar, nothing is remembered from one step to the next.
    has_sidecar: bool
    # Whether leases have to be renewed or ended before this step is judged.
    needs_post_on_behalf: bool


def arrive(store: Store, host: Host, event: Event) -> Arrival:
    """Find or make the record of the session that takes this step, and see that it has a name."""
    with store.update() as view:
        arrival = _Step(store, view, host, event).arrival()
    if not arrival.has_sidecar:
        event.faults.append(f"{store.sidecar.path} cannot be used, so only claims guard files. See: board doctor")
    return arrival


class _Step:
    """One event of a session, and what it changes in the session's record."""

    def __init__(self, store: Store, view: View, host: Host, event: Event) -> None:
        self._store = store
        self._now = store.now()
        self._view = view
        self._sessions = view.sessions
        self._host = host
        self._event = event

    def arrival(self) -> Arrival:
        event = self._event
        is_repeat = self._is_repeat()
        session, is_back = self._recognise(event.session, parent=None, may_start=not is_repeat)
        self._give_up_barred_names(session)

        had_subagents = session.running_subagents > 0
        session = self._sessions.update(
            session.id,
            last_step=None if is_repeat else json.dumps([self._digest(), event.installation, self._now]),
            running_subagents=session.running_subagents if is_repeat else self._count_subagents(session),
        )
        has_ended_subagents = had_subagents and not session.running_subagents
        if event.subagent is None and not is_repeat:
            self._note_turn()

        if subagent := event.subagent or self._enclosed_subagent(session):
            session, is_back = self._recognise(subagent, parent=session, may_start=False)
        caller = identity.identify_session(self._view, session.id)
        return Arrival(
            caller,
            is_briefed=session.is_briefed,
            is_back=is_back,
            is_repeat=is_repeat,
            has_ended_subagents=has_ended_subagents,
            has_sidecar=self._view.is_shared,
            needs_post_on_behalf=needs_post_on_behalf(
                Context(self._store, caller), self._view, event.ending_command_of
            ),
        )

    def _note_turn(self) -> None:
        """Note whether the session is idle. A compaction comes at any time, and a stop may yet be held."""
        event = self._event
        if event.moment in (COMPACTION, STOP, FAILURE) or event.cause == COMPACT:
            return
        if event.moment == START and self._host.starts_idle:
            self._sessions.update(event.session, idle_since=self._now, was_stop_held=False, stopped_by=None)
        else:
            self._sessions.update(event.session, idle_since=None, stopped_by=None)

    def _recognise(self, session_id: str, parent: Session | None, may_start: bool) -> tuple[Session, bool]:
        """Find, start or resume a session's record, and see that it has a name. Also returns whether it had ended."""
        known = self._sessions.get(session_id)
        if has_died(known):
            # It has been resumed in another process, before anyone noticed.
            known = known._replace(has_ended=True)
        is_starting = may_start and self._is_start(known)
        if known.host and not known.has_ended and not is_starting:
            return known, False

        session = self._sessions.update(
            session_id,
            host=parent.host if parent else self._host.name,
            began=self._now,
            process=parent.process if parent else process_name(self._event.process_id),
            parent=parent.id if parent else None,
            inherited_name=parent.inherited_name if parent else identity.name_from_environment(),
            # Live again, so that nobody else is given its name.
            has_ended=False,
            was_cleared=False,
            successor=None,
            running_subagents=0,
        )
        predecessor = self._predecessor(is_new=known.host is None) if is_starting else None
        if predecessor:
            self._succeed(predecessor, session)
            before = predecessor
        else:
            self._see_to_name(session, known)
            before = known

        if before.host or before.has_ended:
            # An agent that comes back may have forgotten everything, and may have lost its claims.
            news_since, is_briefed = before.news_since, before.is_briefed and not before.has_ended
        elif before.name and parent is None:
            # It had a name before any hook saw it, so it has joined, and was briefed then.
            news_since, is_briefed = 0, True
        else:
            news_since, is_briefed = self._view.copies.newest_seq(), False
        session = self._sessions.update(session_id, news_since=news_since, is_briefed=is_briefed and not is_starting)
        return session, before.has_ended

    def _is_start(self, known: Session) -> bool:
        moment = self._event.moment
        if not self._host.reports_start_after_prompt:
            return moment == START
        if moment == PROMPT:
            return known.host is None
        return moment == START and not (known.host and self._now - known.began < _SAME_STEP_SECONDS)

    def _see_to_name(self, session: Session, known: Session) -> None:
        """Name a session that begins or comes back. `known` is its record as it was before this step."""
        view, now = self._view, self._now
        wanted = None if session.parent else session.inherited_name
        if session.name is None or (wanted and known.host and wanted != known.inherited_name):
            naming.name_session(view, session, now, wanted)
        elif known.successor and self._event.moment != START:
            # It was thought to be cleared, but was only quiet. It keeps its name, and its successor needs a new one.
            naming.name_session(view, self._sessions.get(known.successor), now, session.name)
            self._sessions.update(known.successor, is_briefed=False)
        elif known.has_ended and naming.is_taken(view, session.name, session.id, now):
            naming.name_session(view, session, now, session.name)

    def _give_up_barred_names(self, session: Session) -> None:
        """Rename a session that has inherited a person's name, or has one that an agent in another clone uses."""
        for alias in filter(self._is_barred, session.aliases):
            naming.drop_alias(self._view, session.id, alias)
        if session.name and self._is_barred(session.name):
            wanted = None if passes_for_person(session.name, self._store.settings.humans) else session.name
            new_name = naming.name_session(self._view, session, self._now, wanted, self._is_barred)
            self._view.leases.rename(session.name, new_name)

    def _is_barred(self, name: str) -> bool:
        """Whether the name is a person's, or in use in another clone."""
        store = self._store
        return passes_for_person(name, store.settings.humans) or is_in_other_clone(store, self._view.state, name)

    def _predecessor(self, is_new: bool) -> Session | None:
        """The session that the user had in this terminal before `/clear`, if that can be told."""
        event = self._event
        if event.follows:
            named = self._sessions.get(event.follows)
            return named if named.host else None
        process = process_name(event.process_id)
        if not is_new or (event.cause != CLEAR and not (process and self._host.has_process_per_terminal)):
            return None
        earlier = [
            each for each in self._sessions.without_successor(self._host.name, process) if each.id != event.session
        ]
        if cleared := [each for each in earlier if each.was_cleared]:
            return cleared[-1]
        # Some hosts report the end late. Among several sessions of one process, nothing says which was cleared.
        is_only_one = len(earlier) == 1 and process is not None
        return earlier[0] if is_only_one and (event.cause == CLEAR or earlier[0].has_ended) else None

    def _succeed(self, predecessor: Session, session: Session) -> None:
        """Give the session its predecessor's name, and with the name whatever that still holds."""
        self._sessions.update(predecessor.id, has_ended=True, successor=session.id)
        if predecessor.name and not naming.is_taken(self._view, predecessor.name, session.id, self._now):
            names = ("name", "is_name_made_up", "aliases", "former_names")
            self._sessions.update(session.id, **{field: getattr(predecessor, field) for field in names})
        else:
            naming.name_session(self._view, session, self._now)

    def _is_repeat(self) -> bool:
        """Whether another installed hook has just had the same event."""
        last_step = self._sessions.get(self._event.session).last_step
        if last_step is None:
            return False
        digest, installation, time = json.loads(last_step)
        is_same = digest == self._digest() and 0 <= self._now - time < _SAME_STEP_SECONDS
        return bool(is_same and installation != self._event.installation)

    def _digest(self) -> int:
        event = self._event
        return crc32(repr((event.name, event.actor, event.tool, event.tool_input)).encode(errors="replace"))

    def _count_subagents(self, session: Session) -> int:
        """How many subagents run after this step, in a host whose hooks do not say who is acting."""
        event, running = self._event, session.running_subagents
        if event.tool == self._host.subagent_tool and event.moment == BEFORE_TOOL:
            # From now on, steps that look like the session's own are the subagent's.
            self._view.hook_cache.forget(session.id)
            return running + 1
        if event.tool == self._host.subagent_tool and event.moment == AFTER_TOOL:
            return max(0, running - 1)
        # A call that the user cancelled never returns.
        return 0 if event.moment in (PROMPT, STOP) else running

    def _enclosed_subagent(self, session: Session) -> str | None:
        """The id of the subagent whose step this is. Those that run at the same time count as one."""
        if not session.running_subagents or self._event.tool == self._host.subagent_tool:
            return None
        earlier = self._sessions.subagents_of(session.id)
        return next((each.id for each in earlier if not each.has_ended), f"{session.id}/{len(earlier) + 1}")
