"""The edit guard's automatic holds, and the names that hosts' sessions go by. Both are local to a machine."""

import json
import os
import sqlite3
from typing import NamedTuple

from board.document.names import name_key
from board.state.claims import Claim
from board.storage import passes
from board.storage.sidecar import get_meta, set_meta

SESSION_VARIABLES = ("CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID", "GEMINI_SESSION_ID")


class Hold(NamedTuple):
    """A file that an agent is editing without having claimed it."""

    path: str
    worktree: str
    holder: str
    expires: float


class Binding(NamedTuple):
    """A session's name, whether the tool made it up, and the names of its subagents."""

    name: str
    generated: bool
    aliases: list[str]

    @property
    def names(self) -> list[str]:
        return [self.name, *self.aliases]


class Visit(NamedTuple):
    """What the hooks remember of a session. Posts numbered above `since` arrived after it began."""

    since: int
    is_briefed: bool
    has_ended: bool


def live_holds(db: sqlite3.Connection, now: float) -> list[Hold]:
    rows = db.execute("SELECT path, worktree, name, expires FROM holds WHERE expires > ?", (now,))
    return list(map(Hold._make, rows))


def as_claim(hold: Hold) -> Claim:
    """A hold stands in the way like a claim, but has no post and so no id."""
    return Claim("", hold.holder, [hold.path], "editing it now", hold.expires, 0.0, 0.0, 0, True, 0)


def take_hold(db: sqlite3.Connection, hold: Hold, now: float) -> None:
    db.execute("DELETE FROM holds WHERE expires <= ?", (now,))
    row = (hold.path, hold.worktree, name_key(hold.holder), hold.holder, hold.expires)
    db.execute("INSERT OR REPLACE INTO holds VALUES (?, ?, ?, ?, ?)", row)


def drop_holds(db: sqlite3.Connection, name: str, path: str | None = None) -> None:
    db.execute("DELETE FROM holds WHERE agent = ? AND path = coalesce(?, path)", (name_key(name), path))


def session_from_environment() -> str | None:
    return next((os.environ[name] for name in SESSION_VARIABLES if os.environ.get(name)), None)


def binding(db: sqlite3.Connection, session: str) -> Binding | None:
    row = db.execute("SELECT name, generated, aliases FROM sessions WHERE id = ?", (session,)).fetchone()
    return Binding(row[0], bool(row[1]), json.loads(row[2])) if row else None


def bind(db: sqlite3.Connection, session: str, bound: Binding) -> None:
    row = (session, bound.name, bound.generated, json.dumps(bound.aliases))
    db.execute("INSERT OR REPLACE INTO sessions VALUES (?, ?, ?, ?)", row)
    passes.withdraw(db, session)


def is_bound(db: sqlite3.Connection, name: str) -> bool:
    query = "SELECT 1 FROM sessions WHERE name = ? OR instr(aliases, ?)"
    return db.execute(query, (name, json.dumps(name))).fetchone() is not None


def visit(db: sqlite3.Connection, session: str) -> Visit | None:
    saved = get_meta(db, f"visit {session}")
    return Visit(*json.loads(saved)) if saved else None


def save_visit(db: sqlite3.Connection, session: str, new: Visit) -> None:
    set_meta(db, f"visit {session}", json.dumps(new))
    passes.withdraw(db, session)


def posts_since(db: sqlite3.Connection, number: int) -> set[str]:
    return {post_id for (post_id,) in db.execute("SELECT id FROM posts WHERE seq > ?", (number,))}


def is_first_time(db: sqlite3.Connection, name: str, about: str) -> bool:
    """True once for each agent and subject. It is kept as a notice that has been told already."""
    return db.execute("INSERT OR IGNORE INTO notices VALUES (?, ?, NULL)", (name_key(name), about)).rowcount > 0


def forget_agent(db: sqlite3.Connection, name: str) -> None:
    db.execute("DELETE FROM agents WHERE agent = ?", (name_key(name),))


def are_shared(db: sqlite3.Connection) -> bool:
    """False for the stand-in in memory, whose holds no other process sees."""
    return bool(db.execute("PRAGMA database_list").fetchone()[2])


def rename(db: sqlite3.Connection, old: str, new: str) -> None:
    """A session that took a name keeps its holds, and is no longer listed under the old one."""
    db.execute("UPDATE OR REPLACE holds SET agent = ?, name = ? WHERE agent = ?", (name_key(new), new, name_key(old)))
    db.execute("UPDATE OR IGNORE notices SET agent = ? WHERE agent = ?", (name_key(new), name_key(old)))
    forget_agent(db, old)
