"""Recognising a host's session at each of its steps. The edit guard comes through here, so this writes no post."""

import json
import os
from binascii import crc32

from board.core import identity, naming
from board.core.clones import is_in_other_clone
from board.core.identity import Caller
from board.core.processes import is_running, process_name
from board.document.names import passes_for_person
from board.hosts.event import AFTER_TOOL, BEFORE_TOOL, CLEAR, COMPACT, COMPACTION, PROMPT, START, STOP, Event
from board.hosts.host import Host
from board.storage.boardfile.store import Store
from board.storage.boardfile.view import View
from board.storage.sidecar import holds, meta, passes, rests, sessions, touches
from board.storage.sidecar.connection import Db, is_shared
from board.storage.sidecar.sessions import Details, Visit

# Hooks that report one and the same step run within this many seconds of each other.
_SAME_STEP_SECONDS = 10.0


class Arrival:
    """Who takes a step, and what they have been through."""

    # Whether another installed hook has acted on this very event.
    is_repeat = False
    # Whether it is a subagent that the hooks cannot follow, and that therefore counts as its parent.
    is_hidden_subagent = False
    # Whether this step shows that the session's subagents are over.
    has_ended_subagents = False
    shell_knows_name = True

    def __init__(self, caller: Caller, visit: Visit, has_sidecar: bool) -> None:
        self.caller = caller
        self.is_briefed = visit.is_briefed
        # Whether the session had ended, and has been resumed.
        self.is_back = visit.has_ended
        # Without the sidecar, nothing is remembered from one step to the next.
        self.has_sidecar = has_sidecar


def arrive(store: Store, host: Host, event: Event) -> Arrival:
    def work(view: View) -> Arrival:
        return _Step(store, view, host, event).arrival()

    arrival = store.read_and_note(work)
    if not arrival.has_sidecar:
        event.faults.append(f"{store.sidecar.path} cannot be used, so only claims guard files. See: board doctor")
    return arrival


class _Step:
    def __init__(self, store: Store, view: View, host: Host, event: Event) -> None:
        self._store = store
        self._state = view.state
        self._place = store.place
        self._now = store.clock().timestamp()
        self._db = view.db
        self._host = host
        self._event = event

    def arrival(self) -> Arrival:
        db, event = self._db, self._event
        if event.moment == START:
            _end_sessions_of_dead_hosts(db, self._now)
        is_repeat = self._is_repeat()
        details, visit = self._recognise(event.session, parent=None, may_start=not is_repeat)
        self._give_up_barred_names(details)
        details = details._replace(last_step=None if is_repeat else self._step_to_note())
        had_subagents = details.running_subagents > 0
        if self._host.subagent_tool and not is_repeat:
            details = self._count_subagents(details)
        sessions.save_details(db, details)
        if event.subagent is None and not is_repeat:
            self._note_turn()

        has_ended_subagents = had_subagents and not details.running_subagents
        # A shell that has no session's id knows its name only if the hooks sign its commands.
        lacks_id = self._host.shell_variable is not None and details.has_old_hooks
        subagent = event.subagent or self._enclosed_subagent(details)
        is_hidden = subagent is not None and details.has_old_hooks
        if subagent and not is_hidden:
            details, visit = self._recognise(subagent, parent=details, may_start=False)
        arrival = Arrival(identity.identify_session(db, details.session), visit, is_shared(db))
        arrival.is_repeat = is_repeat
        arrival.is_hidden_subagent = is_hidden
        arrival.has_ended_subagents = has_ended_subagents
        arrival.shell_knows_name = self._host.shell_knows_session and not lacks_id
        return arrival

    def _note_turn(self) -> None:
        """A compaction comes both in a turn and between two, and a stop may yet be held, so those say nothing."""
        event = self._event
        if event.moment in (COMPACTION, STOP) or event.cause == COMPACT:
            return
        if event.moment == START and self._host.starts_idle:
            rests.begin(self._db, event.session, self._now)
        else:
            rests.end(self._db, event.session)

    def _recognise(self, session: str, parent: Details | None, may_start: bool) -> tuple[Details, Visit]:
        """The session's details, and its visit as it stood until now. Afterwards it has a name, and has not ended."""
        db = self._db
        known, visit = sessions.details(db, session), sessions.visit(db, session)
        is_starting = may_start and self._is_start(known, visit)
        if known and visit and not visit.has_ended and not is_starting:
            return known, visit

        details = self._fresh_details(session, parent)
        sessions.save_details(db, details)
        predecessor = self._predecessor(is_new=visit is None) if is_starting else None
        if predecessor:
            visit = self._succeed(predecessor, session)
        else:
            visit = visit or self._first_visit(session, parent)
            # Live again, so that nobody else is given its name.
            sessions.save_visit(db, session, visit._replace(has_ended=False))
            self._see_to_name(details, known, was_ended=visit.has_ended)
        # An agent that comes back may have forgotten everything, and may have lost its claims.
        visit = visit._replace(is_briefed=visit.is_briefed and not visit.has_ended and not is_starting)
        sessions.save_visit(db, session, visit._replace(has_ended=False))
        return details, visit

    def _is_start(self, known: Details | None, visit: Visit | None) -> bool:
        moment = self._event.moment
        if not self._host.reports_start_after_prompt:
            return moment == START
        if moment == PROMPT:
            return visit is None
        return moment == START and not (known and self._now - known.began < _SAME_STEP_SECONDS)

    def _fresh_details(self, session: str, parent: Details | None) -> Details:
        if parent:
            return Details(session, parent.host, self._now, parent.process, parent.session, parent.inherited_name)
        return Details(
            session=session,
            host=self._host.name,
            began=self._now,
            process=process_name(self._event.process_id),
            inherited_name=identity.name_from_environment(),
            has_old_hooks=self._has_old_hooks(),
        )

    def _has_old_hooks(self) -> bool:
        """Today's commands give the process's id. One that the user has adjusted may not, so the file is asked too."""
        if self._event.process_id is not None:
            return False
        try:
            with open(
                os.path.join(self._place.worktree, self._host.hooks_file), encoding="utf-8", errors="replace"
            ) as file:
                text = file.read()
        except OSError:
            # Such a host has come through the hooks of another.
            return self._event.installation.partition(" ")[0] != self._host.name
        return "board-hook" in text and self._host.are_old_hooks(text)

    def _first_visit(self, session: str, parent: Details | None) -> Visit:
        if parent is None and sessions.binding(self._db, session):
            # It has a name before any hook saw it, so it has joined, and was briefed then.
            return Visit(since=0, is_briefed=True, has_ended=False)
        return Visit(since=meta.newest_seq(self._db), is_briefed=False, has_ended=False)

    def _see_to_name(self, details: Details, known: Details | None, was_ended: bool) -> None:
        db, session = self._db, details.session
        bound = sessions.binding(db, session)
        wanted = None if details.parent else details.inherited_name
        if bound is None or (wanted and known and wanted != known.inherited_name):
            naming.name_session(db, details, self._now, wanted)
        elif known and known.successor and self._event.moment != START:
            # It was taken for cleared, and was only quiet. So the name is its own, and the other needs a new one.
            if mistaken := sessions.details(db, known.successor):
                naming.name_session(db, mistaken, self._now, bound.name)
                sessions.update_visit(db, mistaken.session, is_briefed=False)
        elif was_ended and naming.is_taken(db, bound.name, session, self._now):
            naming.name_session(db, details, self._now, bound.name)

    def _give_up_barred_names(self, details: Details) -> None:
        """A session may have inherited a person's name, or have one that an agent in another clone turns out to use."""
        db, bound = self._db, sessions.binding(self._db, details.session)
        if bound is None:
            return
        for alias in filter(self._is_barred, bound.aliases):
            bound = naming.without_alias(bound, alias)
            sessions.bind(db, details.session, bound)
        if self._is_barred(bound.name):
            is_persons = passes_for_person(bound.name, self._store.settings.humans)
            naming.name_session(db, details, self._now, None if is_persons else bound.name, self._is_barred)
            new_name = identity.identify_session(db, details.session).name or ""
            holds.rename(db, bound.name, new_name)
            touches.rename(db, bound.name, new_name)

    def _is_barred(self, name: str) -> bool:
        return passes_for_person(name, self._store.settings.humans) or is_in_other_clone(self._store, self._state, name)

    def _predecessor(self, is_new: bool) -> Details | None:
        """The session that the user had in this terminal before `/clear`, if that can be told."""
        db, event = self._db, self._event
        if event.follows:
            return sessions.details(db, event.follows)
        process = process_name(event.process_id)
        if not is_new or (event.cause != CLEAR and not (process and self._host.has_process_per_terminal)):
            return None
        earlier = [
            each for each in sessions.without_successor(db, self._host.name, process) if each.session != event.session
        ]
        cleared = [each for each in earlier if each.was_cleared]
        if cleared:
            return cleared[-1]
        # Some hosts report the end late. Among several sessions of one process, nothing says which was cleared.
        is_only_one = len(earlier) == 1 and process is not None
        return (
            earlier[0] if is_only_one and (event.cause == CLEAR or sessions.has_ended(db, earlier[0].session)) else None
        )

    def _succeed(self, predecessor: Details, session: str) -> Visit:
        """Take over its name, and with the name whatever it still holds."""
        db = self._db
        bound, visit = sessions.binding(db, predecessor.session), sessions.visit(db, predecessor.session)
        sessions.update_visit(db, predecessor.session, has_ended=True)
        sessions.save_details(db, predecessor._replace(successor=session))
        if bound and not naming.is_taken(db, bound.name, session, self._now):
            sessions.bind(db, session, bound)
        else:
            naming.name_session(db, sessions.details(db, session) or predecessor, self._now)
        return visit or Visit(since=meta.newest_seq(db), is_briefed=False, has_ended=False)

    def _is_repeat(self) -> bool:
        """Whether another installed hook has just had the same event."""
        known = sessions.details(self._db, self._event.session)
        if known is None or known.last_step is None:
            return False
        digest, installation, time = json.loads(known.last_step)
        is_same = digest == self._digest() and 0 <= self._now - time < _SAME_STEP_SECONDS
        return bool(is_same and installation != self._event.installation)

    def _step_to_note(self) -> str:
        return json.dumps([self._digest(), self._event.installation, self._now])

    def _digest(self) -> int:
        event = self._event
        return crc32(repr((event.name, event.actor, event.tool, event.tool_input)).encode(errors="replace"))

    def _count_subagents(self, details: Details) -> Details:
        event, running = self._event, details.running_subagents
        if event.tool == self._host.subagent_tool and event.moment == BEFORE_TOOL:
            running += 1
            # From now on, steps that look like the session's own are the subagent's.
            passes.withdraw(self._db, details.session)
        elif event.tool == self._host.subagent_tool and event.moment == AFTER_TOOL:
            running = max(0, running - 1)
        elif event.moment in (PROMPT, STOP):
            # A call that the user cancelled never returns.
            running = 0
        return details._replace(running_subagents=running)

    def _enclosed_subagent(self, details: Details) -> str | None:
        """Subagents that run at the same time cannot be told from each other, so they count as one."""
        if not details.running_subagents or self._event.tool == self._host.subagent_tool:
            return None
        earlier = sessions.subagents_of(self._db, details.session)
        running = [each.session for each in earlier if not sessions.has_ended(self._db, each.session)]
        return running[0] if running else f"{details.session}/{len(earlier) + 1}"


def _end_sessions_of_dead_hosts(db: Db, now: float) -> None:
    """This frees their names also for commands in a sandbox, which cannot see processes. Their claims run out."""
    for details in sessions.with_process(db):
        if is_running(details.process or "") is False:
            sessions.save_details(db, details._replace(process=None, was_cleared=False))
            sessions.update_visit(db, details.session, has_ended=True)
            rests.begin(db, details.session, now)
