"""Who is here."""

import sqlite3
from datetime import UTC, datetime
from typing import Any, NamedTuple

from board.actions.session import Session
from board.document.names import TOOL, name_key
from board.storage import holds, local
from board.storage.view import View

ACTIVE_WITHIN = 10 * 60
IDLE_WITHIN = 60 * 60


class Agent(NamedTuple):
    """`state` is `active`, `idle` or `gone`."""

    name: str
    state: str
    task: str
    seen: datetime | None

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | {"seen": self.seen.isoformat(timespec="seconds") if self.seen else None}


def agents(session: Session, view: View) -> list[Agent]:
    """Everyone who has posted or been heard from, the most present first."""
    now, beats, found = session.now(), local.last_seen(view.db), []
    for key in dict.fromkeys([*view.state.members, *(key for key in beats if key != name_key(session.name or ""))]):
        member = view.state.members.get(key)
        name, beat = beats.get(key, ("", 0.0))
        # A time from the future was invented, or comes from a wrong clock.
        seen = max(beat, member.posted if member and member.posted <= now + 60 else 0.0)
        state = "active" if now - seen <= ACTIVE_WITHIN else "idle" if now - seen <= IDLE_WITHIN else "gone"
        if key != TOOL:
            state = "gone" if member and member.left else state
            last = datetime.fromtimestamp(seen, UTC) if seen else None
            found.append(Agent(member.name if member else name, state, member.task if member else "", last))
    return sorted(found, key=lambda agent: ("active", "idle", "gone").index(agent.state))


def presence_of(session: Session, view: View, name: str) -> str:
    return next((agent.state for agent in agents(session, view) if name_key(agent.name) == name_key(name)), "gone")


def own_names(session: Session, view: View) -> list[str]:
    """All the names of the host's session in which this command runs."""
    bound = holds.binding(view.db, session.host_session) if session.host_session else None
    return [bound.name, *bound.aliases] if bound else []


def bind_name(session: Session) -> None:
    """The first name used in a host's session becomes its name. Later ones, of subagents, are its aliases."""
    host_session, name = session.host_session, session.me
    if host_session is None:
        return

    def bind(db: sqlite3.Connection) -> None:
        bound = holds.binding(db, host_session) or holds.Binding(name, False, [])
        if name_key(name) not in map(name_key, (bound.name, *bound.aliases)):
            if bound.generated:
                holds.rename(db, bound.name, name)
                bound = holds.Binding(name, False, [*bound.aliases, bound.name])
            else:
                bound.aliases.append(name)
        holds.bind(db, host_session, bound)

    session.store.sidecar.run(bind, write=True)
