"""Who is here, and whether a post would wake those who are idle."""

import os
from datetime import UTC, datetime
from typing import Any, NamedTuple

from board.actions import naming
from board.actions.claims.worktrees import shown_worktree
from board.actions.context import Context
from board.document.names import TOOL, is_person, name_key
from board.git.folders import branch_in, worktree_with_id
from board.hosts.event import USAGE_LIMIT
from board.hosts.registry import NAMES, host_named
from board.state.model import Member
from board.store.clone import clone_id, run_lock
from board.store.index import names_with_work
from board.store.locks import is_held, is_locked
from board.store.processes import is_running
from board.store.settings import Settings
from board.store.sidecar.records import Records
from board.store.sidecar.sessions import AgentRecord, Session
from board.store.store import View
from board.wording import counted

ACTIVE = "active"
IDLE = "idle"
GONE = "gone"
WORKING = "working"
WAITING = "waiting"

_NO_SESSION = "it has no session on this machine"

# All in seconds.
_ACTIVE_WITHIN = 10 * 60
_IDLE_WITHIN = 60 * 60
_CLOCK_DRIFT = 60
_HOUR = 3600.0
# A command keeps its session's leases for so long after the last sign of life.
_LONGEST_COMMAND = 12 * _HOUR
# A waker starts beside the hook that reports the stop, and is given this many seconds to report in.
_WAKER_STARTS_WITHIN = 3.0
# A waker ends when it has woken its session. The slowest host begins the turn within this many seconds.
_TURN_BEGINS_WITHIN = 20.0


class Agent(NamedTuple):
    """An agent, and how present it is.

    `state` goes by when the agent was last heard from, and is `active`, `idle` or `gone`.
    `activity` also goes by its session: `working`, `waiting` in a command, `idle` between turns, or `gone`.
    """

    name: str
    state: str
    task: str
    seen: datetime | None
    activity: str = WORKING
    # For an idle agent, why a post will not wake it. None if one will.
    why_not_woken: str | None = None
    # For an agent on this machine. The worktree is given from the main one, which is `.`.
    branch: str | None = None
    worktree: str | None = None
    # For an idle agent whose turn was cut short: `usage limit` or `error`.
    stopped_by: str | None = None

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | {"seen": self.seen.isoformat(timespec="seconds") if self.seen else None}


def agents(context: Context, view: View) -> list[Agent]:
    """Everyone who has posted or been heard from, the most present first."""
    now, members, known = context.now(), view.state.members, view.sessions.agents()
    beats = [key for key, record in known.items() if record.seen]
    # Merely asking who is here does not put the caller on the list.
    heard_from = [key for key in beats if not context.caller.is_named(key)]
    # A name that a session has given up is nobody, unless someone has used it since.
    nobody = {TOOL, *map(name_key, view.sessions.all_former_names())}.difference(key for key in beats if key != TOOL)
    keys = [key for key in dict.fromkeys([*members, *heard_from]) if key not in nobody]
    only_carried = _only_carried(view, [key for key in keys if key not in known or not known[key].seen])
    keys = [key for key in keys if key not in only_carried]
    # An agent of a run is there only for its task.
    keys = [key for key in keys if not view.state.is_run(key) or view.state.takings.owned_by(key)]
    blocked = {name_key(waiter.name) for waiter in view.leases.waiters()}
    sessions_by_name = view.sessions.by_own_name()
    busy = _names_in_commands(view, now)
    found = []
    for key in keys:
        member, record = members.get(key), known.get(key, AgentRecord(""))
        agent = _agent(member, record, now)
        if key in blocked:
            agent = agent._replace(activity=WAITING)
        if member and member.is_run:
            agent = _as_its_run_shows(context, view, agent)
        elif key in sessions_by_name and not (member and member.left):
            if key in busy and key not in blocked:
                agent = agent._replace(activity=WORKING)
            agent = _as_its_session_shows(context, view, agent, sessions_by_name[key])
        elif agent.activity == IDLE:
            agent = agent._replace(why_not_woken=_NO_SESSION)
        if (worktree := record.worktree) and context.place.git_dir:
            branch = record.branch if agent.activity == GONE else branch_in(worktree)
            agent = agent._replace(branch=branch or None, worktree=shown_worktree(context.place, worktree))
        found.append(agent)
    return sorted(found, key=lambda agent: (agent.activity == GONE, (ACTIVE, IDLE, GONE).index(agent.state)))


def agents_to_list(context: Context, view: View) -> list[Agent]:
    """The agents, less any person who only leads: who has not joined, and holds no file or task."""

    def only_leads(name: str) -> bool:
        member = view.state.members.get(name_key(name))
        is_working = (member and member.has_joined) or view.state.claims_of(name) or view.state.takings.owned_by(name)
        return not is_working

    humans = context.settings.humans
    return [each for each in agents(context, view) if not (is_person(each.name, humans) and only_leads(each.name))]


def is_active(context: Context, view: View, name: str) -> bool:
    """Whether taking this agent's work needs force: it is here, and was just heard from or has cause to be quiet."""
    agent = next((each for each in agents(context, view) if name_key(each.name) == name_key(name)), None)
    if agent is None or agent.activity == GONE:
        return False
    return agent.state == ACTIVE or agent.activity != IDLE or view.state.asks.is_waiting(name, context.now())


def needs_post_on_behalf(context: Context, view: View, ending: str | None = None) -> bool:
    """Whether `post_on_behalf` has anything to do."""
    return bool(
        dead_sessions(view)
        or overdue_in_commands(context, view, ending)
        or moved_worktrees(context, view)
        or lost_too_often(context, view)
        or awaits_lander(context, view)
    )


def lost_too_often(context: Context, view: View) -> list[str]:
    """The ids of the tasks that are to be set aside as failed."""
    lost = [task_id for task_id, work in view.state.takings.work.items() if work.is_lost_too_often(context.now())]
    return [task_id for task_id in lost if view.submissions.of(task_id) is None]


def awaits_lander(context: Context, view: View) -> bool:
    """Whether work was submitted that nobody is landing: its lander was killed, or was in a sandbox."""
    if not (view.state.takings.work and view.submissions.all()):
        return False
    from board.actions.landing.queue import needs_lander

    return needs_lander(context, view)


def dead_sessions(records: Records) -> list[Session]:
    """The sessions whose host has ended without a word."""
    return [session for session in records.sessions.with_process() if has_died(session)]


def has_died(session: Session) -> bool:
    return session.process is not None and is_running(session.process) is False


def overdue_in_commands(context: Context, view: View, ending: str | None) -> dict[str, float]:
    """The agents inside a command whose leases need renewing, each with the time of its last sign of life.

    The command of the session `ending` counts as running. A lease that ended before that sign stays ended.
    """
    state, now = view.state, context.now()
    if not (state.claims or state.takings.work):
        return {}
    found = {}
    for session, seen in _in_commands(view, now, ending):
        for name in session.names:
            # The caller renews its own when it is done, unless that is too late.
            is_own = context.caller.is_named(name)
            is_due = any((each.end if is_own else each.half_over) <= now for each in state.leases_of(name, seen))
            if is_due and not naming.is_in_other_clone(context.store, state, name):
                found[name] = seen
    return found


def moved_worktrees(context: Context, records: Records) -> dict[str, str | None]:
    """By its old path, where each agent's worktree has gone. None for one that was removed."""
    git_dir, linked = context.place.git_dir, records.sessions.linked_worktrees()
    missing = {old: name for old, name in linked.items() if not os.path.exists(os.path.join(old, ".git"))}
    return {old: worktree_with_id(git_dir, name) for old, name in missing.items()} if git_dir else {}


def _in_commands(records: Records, now: float, ending: str | None = None) -> list[tuple[Session, float]]:
    """The live sessions that wait for a shell command or a subagent, each with its last sign of life."""

    def last_seen(session: Session) -> float:
        return max((records.sessions.agent(name).seen for name in session.names), default=0.0)

    ids = records.hook_cache.sessions_in_commands() | ({ending} if ending else set())
    for subagent in records.sessions.running_subagents():
        if subagent.parent and (subagent.id in ids or now - last_seen(subagent) <= _ACTIVE_WITHIN):
            ids.add(subagent.parent)
    # A command that the user has refused reports no end, but its turn does.
    in_turn = (session for session in map(records.sessions.get, sorted(ids)) if session.idle_since is None)
    live = (session for session in in_turn if session.id == ending or naming.is_live(records, session, now))
    return [(session, seen) for session in live if now - (seen := last_seen(session)) < _LONGEST_COMMAND]


def _names_in_commands(records: Records, now: float) -> set[str]:
    return {name_key(name) for session, _ in _in_commands(records, now) for name in session.names}


def _only_carried(view: View, keys: list[str]) -> set[str]:
    """Those of these members who are on the board only through carried posts, and have no work left on it."""
    carried = {key for key in keys if view.state.members[key].is_carried}
    return carried - names_with_work(view.state) if carried else carried


def _agent(member: Member | None, record: AgentRecord, now: float) -> Agent:
    seen = record.seen
    # A time from the future was invented, or comes from a wrong clock.
    if member and member.posted <= now + _CLOCK_DRIFT:
        seen = max(seen, member.posted)
    if (member and member.left) or now - seen > _IDLE_WITHIN:
        state = GONE
    elif now - seen > _ACTIVE_WITHIN:
        state = IDLE
    else:
        state = ACTIVE
    return Agent(
        name=member.name if member else record.name,
        state=state,
        task=member.task if member else "",
        seen=datetime.fromtimestamp(seen, UTC) if seen else None,
        activity=WORKING if state == ACTIVE else state,
    )


def _as_its_run_shows(context: Context, view: View, agent: Agent) -> Agent:
    """An agent of `board run` is here for as long as its run goes on, which only its own clone can see."""
    for task_id, work in view.state.takings.owned_by(agent.name).items():
        lock = run_lock(context.place, view.state.items[task_id].job)
        if work.clone in ("", clone_id(context.place)) and os.path.exists(lock) and not is_locked(lock):
            return agent._replace(activity=GONE)
    return agent._replace(activity=WAITING) if view.state.asks.is_waiting(agent.name, context.now()) else agent


def _as_its_session_shows(context: Context, records: Records, agent: Agent, oldest_first: list[Session]) -> Agent:
    """Correct an agent's activity by what the hooks have reported of its session.

    They know more than the clock: that a turn has ended a moment ago, or that a session still runs after hours.
    """
    session = next((each for each in reversed(oldest_first) if not each.has_ended), None)
    if session is None:
        return _after_its_session(agent, oldest_first[-1].idle_since)
    runs = is_running(session.process) if session.process else None
    if runs is False:
        return agent._replace(activity=GONE)
    if agent.activity == GONE and not runs and not has_waker(session):
        return agent
    if agent.activity in (WORKING, WAITING) and session.idle_since is None:
        return agent
    why_not = why_not_woken(records, context.settings, session, context.now())
    return agent._replace(activity=IDLE, why_not_woken=why_not, stopped_by=session.stopped_by)


def _after_its_session(agent: Agent, last_turn_ended: float | None) -> Agent:
    """An agent whose session has ended. It is gone, unless someone has used the name since, outside any host."""
    if agent.seen and last_turn_ended and agent.seen <= datetime.fromtimestamp(last_turn_ended, UTC):
        return agent._replace(activity=GONE)
    return agent._replace(why_not_woken=_NO_SESSION) if agent.activity == IDLE else agent


def why_not_woken(records: Records, settings: Settings, session: Session, now: float) -> str | None:
    """Why a post that needs the session's agent would not wake it, as a short clause. None if it would."""
    if session.stopped_by:
        # Another turn would most likely fail too, and use up the post's one wake.
        return f"its turn ended on {'a usage limit' if session.stopped_by == USAGE_LIMIT else 'an error'}"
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
    """Whether the session has been woken since its last turn, and the next is about to begin."""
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
