"""Who is on this machine: one row for each of the hosts' sessions, and one for each name that an agent has used."""

import json
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from board.document.names import name_key
from board.store.sidecar.db import Db
from board.store.sidecar.hook_cache import HookCache
from board.store.sidecar.schema import JSON_COLUMNS

# A change to one of these makes the hook's cached verdicts void.
_GROUNDS_OF_VERDICTS = {"name", "aliases", "former_names", "is_briefed", "has_ended", "printed"}
_PATHS = ("waker", "worktree")


class Session(NamedTuple):
    """One conversation in a host. A subagent is a session with a `parent`."""

    id: str
    name: str | None = None
    is_name_made_up: bool = False
    # The other names that have been used in it, and those of them that were once its own.
    aliases: tuple[str, ...] = ()
    former_names: tuple[str, ...] = ()
    # The `BOARD_AGENT` with which the host was started. Its shells have it too, whatever the session is called now.
    inherited_name: str | None = None

    # None until a hook has seen it.
    host: str | None = None
    began: float = 0.0
    # The host's process, until that is known to be over.
    process: str | None = None
    parent: str | None = None
    has_ended: bool = False
    was_cleared: bool = False
    # The session that took its place and its name.
    successor: str | None = None

    # Posts with a higher number than this arrived after it began.
    news_since: int = 0
    is_briefed: bool = False
    # The posts that a wait has printed in its shell, until a hook knows that the model has them.
    printed: tuple[str, ...] = ()

    # When its turn ended. None while it is in one.
    idle_since: float | None = None
    # Whether a stop has been held since it was last idle.
    was_stop_held: bool = False
    # The lock that its waker holds for as long as that runs.
    waker: str | None = None
    # For a host that does not say who is acting, how many calls of its `subagent_tool` have not returned.
    running_subagents: int = 0
    # The last event that a hook acted on, by which a second installed hook knows to leave it alone.
    last_step: str | None = None
    # What cut its last turn short, if the host has said: `USAGE_LIMIT` or `ERROR`.
    stopped_by: str | None = None

    @property
    def names(self) -> tuple[str, ...]:
        """All the names that it has used, its own first."""
        return (self.name, *self.aliases) if self.name else ()

    def has_name(self, name: str) -> bool:
        return name_key(name) in map(name_key, self.names)


class AgentRecord(NamedTuple):
    """What this machine knows of the agent of one name."""

    name: str
    # When it was last heard from. 0 if it is not to be listed.
    seen: float = 0.0
    # Where that was.
    worktree: str | None = None
    branch: str = ""
    # Whether its last `task next` found nothing, and which ready tasks it has been told of.
    wants_work: bool = False
    offered: tuple[str, ...] = ()
    # The times of its latest posts and wakes, which have limits.
    posted_at: tuple[float, ...] = ()
    woken_at: tuple[float, ...] = ()
    # Git's name for the `worktree`, if that is a linked one. It stays when the worktree is moved.
    worktree_id: str | None = None


class Sessions:
    def __init__(self, db: Db) -> None:
        self._db = db

    def get(self, session_id: str | None) -> Session:
        """The session. One that is not known has only its id."""
        found = self._where("id = ?", session_id)
        return found[0] if found else Session(session_id or "")

    def update(self, session_id: str, **changes: Any) -> Session:
        """Change these fields, and return the session as it is then."""
        self._db.note("INSERT OR IGNORE INTO sessions (id) VALUES (?)", session_id)
        self._set("sessions", "id", session_id, changes)
        if not _GROUNDS_OF_VERDICTS.isdisjoint(changes):
            HookCache(self._db).forget(session_id)
        return self.get(session_id)

    def with_name(self, name: str) -> list[Session]:
        """The sessions that have this name or alias, ended ones too."""
        key = name_key(name)
        rows = self._db.execute("SELECT id, name, aliases FROM sessions WHERE name IS NOT NULL").fetchall()
        return [
            self.get(session_id)
            for session_id, own, aliases in rows
            if name_key(own) == key or (aliases != "[]" and key in map(name_key, json.loads(aliases)))
        ]

    def by_own_name(self) -> dict[str, list[Session]]:
        """The sessions that hooks have seen, oldest first, by the key of their name. Ended ones too."""
        found: dict[str, list[Session]] = {}
        for session in self._where("host IS NOT NULL AND name IS NOT NULL ORDER BY began"):
            found.setdefault(name_key(session.name or ""), []).append(session)
        return found

    def all_former_names(self) -> list[str]:
        rows = self._db.execute("SELECT former_names FROM sessions WHERE former_names != '[]'")
        return [name for (names,) in rows for name in json.loads(names)]

    def subagents_of(self, session_id: str | None) -> list[Session]:
        """The session's subagents, oldest first, ended ones too."""
        return self._where("parent = ? ORDER BY began", session_id)

    def with_process(self) -> list[Session]:
        """The sessions whose process is known, and which have not left. One that was cleared has not."""
        return self._where("process IS NOT NULL AND (NOT has_ended OR (was_cleared AND successor IS NULL))")

    def running_subagents(self) -> list[Session]:
        return self._where("parent IS NOT NULL AND NOT has_ended")

    def without_successor(self, host: str, process: str | None) -> list[Session]:
        """The sessions of that host's process that none has followed, oldest first. Subagents are left out."""
        return self._where(
            "host = ? AND process IS ? AND parent IS NULL AND successor IS NULL ORDER BY began", host, process
        )

    def of_host(self, host: str) -> list[Session]:
        return self._where("host = ?", host)

    def agent(self, name: str) -> AgentRecord:
        """The agent's record. One that is not known has only its name."""
        rows = self._select("agents", AgentRecord._fields, "agent = ?", name_key(name))
        return AgentRecord._make(rows[0]) if rows else AgentRecord(name)

    def agents(self) -> dict[str, AgentRecord]:
        """Every agent's record, by the key of its name."""
        found = map(AgentRecord._make, self._select("agents", AgentRecord._fields, "1"))
        return {name_key(agent.name): agent for agent in found}

    def update_agent(self, name: str, **changes: Any) -> None:
        self._db.note("INSERT OR IGNORE INTO agents (agent, name) VALUES (?, ?)", name_key(name), name)
        self._set("agents", "agent", name_key(name), changes)

    def linked_worktrees(self) -> dict[str, str]:
        """By path, git's name for each linked worktree in which an agent was last heard from."""
        # A name that its session has given up has no worktree.
        query = "SELECT here(worktree), worktree_id FROM agents WHERE worktree_id IS NOT NULL AND worktree IS NOT NULL"
        return dict(self._db.execute(query))

    def move_worktree(self, old: str, new: str | None) -> None:
        """Put a worktree's new path into every record. With none it is gone, and git may use its name again."""
        if new is None:
            self._db.note("UPDATE agents SET worktree_id = NULL WHERE worktree = stored(?)", old)
            return
        for table in ("agents", "holds", "last_edits"):
            self._db.note(f"UPDATE OR REPLACE {table} SET worktree = stored(?) WHERE worktree = stored(?)", new, old)

    def _where(self, condition: str, *values: str | None) -> list[Session]:
        return list(map(Session._make, self._select("sessions", Session._fields, condition, *values)))

    def _select(self, table: str, fields: Sequence[str], condition: str, *values: str | None) -> list[Iterable[Any]]:
        columns = ", ".join(f"here({name})" if name in _PATHS else name for name in fields)
        lists = [fields.index(name) for name in JSON_COLUMNS[table]]
        rows: list[Iterable[Any]] = []
        for found in self._db.execute(f"SELECT {columns} FROM {table} WHERE {condition}", values):
            row = list(found)
            for index in lists:
                row[index] = () if row[index] == "[]" else tuple(json.loads(row[index]))
            rows.append(row)
        return rows

    def _set(self, table: str, key_column: str, key: str, changes: dict[str, Any]) -> None:
        columns = ", ".join(f"{name} = stored(?)" if name in _PATHS else f"{name} = ?" for name in changes)
        values = [_storable(value, name in JSON_COLUMNS[table]) for name, value in changes.items()]
        self._db.note(f"UPDATE {table} SET {columns} WHERE {key_column} = ?", *values, key)


def _storable(value: Any, is_list: bool) -> object:
    if is_list:
        return json.dumps(list(value))
    # A folder's name need not be UTF-8, and SQLite takes nothing else.
    return value.encode(errors="replace").decode() if isinstance(value, str) else value
