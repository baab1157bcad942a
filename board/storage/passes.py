"""Answers that a hook may reuse while nothing that they rest on has changed.

A hook runs at every step of an agent, and loading the library is most of its time. So the library notes what it
decided and on what grounds, and this module, which decides nothing and imports little, checks those grounds.
"""

from __future__ import annotations

import json
import os
import sqlite3
from binascii import crc32

from board.storage.locate import Place
from board.storage.sidecar import Sidecar, get_meta, set_meta, stamp_of

# A file's real path, and whether the edit replaces or removes all of it.
Edit = tuple[str, bool]
# The key of an automatic hold (path, worktree, agent), and the seconds for which an edit renews it.
Renewal = tuple[str, str, str, float]
_MOST_FILES = 200


def grant_edit(db: sqlite3.Connection, session: str, edit: Edit, until: float, renewal: Renewal | None) -> None:
    """Let this edit be repeated until then, as long as the claims stay as they are and the hold, if any, lives."""
    granted = _granted(db, session)
    granted[repr(edit)] = (until, renewal)
    set_meta(db, f"pass {session}", json.dumps([_claims_digest(db), dict([*granted.items()][-_MOST_FILES:])]))


def grant_quiet(db: sqlite3.Connection, session: str, agent: str, until: float) -> None:
    """There is nothing to tell this agent until then, unless the board changes or a notice is left."""
    set_meta(db, f"quiet {session}", json.dumps([get_meta(db, "stamp"), agent, until]))


def withdraw(db: sqlite3.Connection, session: str) -> None:
    db.execute("DELETE FROM meta WHERE name IN (?, ?)", (f"pass {session}", f"quiet {session}"))


def may_edit_again(place: Place, session: str, edits: list[Edit], now: float) -> bool:
    """Whether every one of these edits has a pass. Renews their holds."""

    def work(db: sqlite3.Connection) -> bool:
        granted = _granted(db, session) if get_meta(db, "stamp") == stamp_of(os.stat(place.file)) else {}
        found = [granted.get(repr(edit), (0.0, None)) for edit in edits]
        return all(now < until for until, _ in found) and all(_renew(db, hold, now) for _, hold in found if hold)

    return Sidecar(place).run(work, write=True, create=False)


def is_still_quiet(place: Place, session: str, now: float) -> bool:
    """Whether there is still nothing to tell. If so, notes the agent's heartbeat."""

    def work(db: sqlite3.Connection) -> bool:
        stamp, agent, until = json.loads(get_meta(db, f"quiet {session}") or "[null, null, 0]")
        if now >= until or stamp != stamp_of(os.stat(place.file)):
            return False
        if db.execute("SELECT 1 FROM notices WHERE agent = ? AND text IS NOT NULL", (agent,)).fetchone():
            return False
        return db.execute("UPDATE agents SET seen = ? WHERE agent = ?", (now, agent)).rowcount > 0

    return Sidecar(place).run(work, write=True, create=False)


def _granted(db: sqlite3.Connection, session: str) -> dict[str, tuple[float, Renewal | None]]:
    digest, granted = json.loads(get_meta(db, f"pass {session}") or "[null, {}]")
    return granted if digest == _claims_digest(db) else {}


def _claims_digest(db: sqlite3.Connection) -> int:
    return crc32((get_meta(db, "claims") or "").encode())


def _renew(db: sqlite3.Connection, renewal: Renewal, now: float) -> bool:
    path, worktree, agent, seconds = renewal
    query = "UPDATE holds SET expires = ? WHERE path = ? AND worktree = ? AND agent = ? AND expires > ?"
    return db.execute(query, (now + seconds, path, worktree, agent, now)).rowcount > 0
