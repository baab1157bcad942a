"""Who is here."""

from datetime import UTC, datetime
from typing import Any, NamedTuple

from board.core.checkout import shown_worktree
from board.core.context import Context
from board.core.processes import is_running
from board.core.wakeable import has_waker, why_not_woken
from board.document.names import TOOL, name_key
from board.state.model import Member
from board.storage.boardfile.view import View
from board.storage.git.head import branch_in
from board.storage.sidecar.records import Records
from board.storage.sidecar.sessions import AgentRecord, Session

ACTIVE = "active"
IDLE = "idle"
GONE = "gone"
WORKING = "working"
WAITING = "waiting"

_ACTIVE_WITHIN = 10 * 60
_IDLE_WITHIN = 60 * 60
_CLOCK_DRIFT = 60
_NO_SESSION = "it has no session on this machine"


class Agent(NamedTuple):
    """`state` goes by when the agent was last heard from, and is `active`, `idle` or `gone`.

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
    blocked = {name_key(waiter.name) for waiter in view.leases.waiters()}
    sessions_by_name = view.sessions.by_own_name()
    found = []
    for key in keys:
        member, record = members.get(key), known.get(key, AgentRecord(""))
        agent = _agent(member, record, now)
        if key in blocked:
            agent = agent._replace(activity=WAITING)
        if key in sessions_by_name and not (member and member.left):
            agent = _as_its_session_shows(context, view, agent, sessions_by_name[key])
        elif agent.activity == IDLE:
            agent = agent._replace(why_not_woken=_NO_SESSION)
        if (worktree := record.worktree) and context.place.git_dir:
            branch = record.branch if agent.activity == GONE else branch_in(worktree)
            agent = agent._replace(branch=branch or None, worktree=shown_worktree(context.place, worktree))
        found.append(agent)
    return sorted(found, key=lambda agent: (agent.activity == GONE, (ACTIVE, IDLE, GONE).index(agent.state)))


def is_active(context: Context, view: View, name: str) -> bool:
    return any(agent.state == ACTIVE and name_key(agent.name) == name_key(name) for agent in agents(context, view))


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


def _as_its_session_shows(context: Context, records: Records, agent: Agent, oldest_first: list[Session]) -> Agent:
    """The hooks know more than the clock: that a turn has ended a moment ago, or that a session runs after hours."""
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
    return agent._replace(activity=IDLE, why_not_woken=why_not_woken(records, context.settings, session, context.now()))


def _after_its_session(agent: Agent, last_turn_ended: float | None) -> Agent:
    """It is gone, unless someone has used the name since, outside any host."""
    if agent.seen and last_turn_ended and agent.seen <= datetime.fromtimestamp(last_turn_ended, UTC):
        return agent._replace(activity=GONE)
    return agent._replace(why_not_woken=_NO_SESSION) if agent.activity == IDLE else agent
