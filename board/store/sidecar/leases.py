"""Who has what on this machine without a post: automatic holds, who worked on each file, and who waits."""

import json
import time
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from board.document.names import name_key
from board.state.claims import Claim
from board.store.locks import is_held
from board.store.sidecar.db import Db

_EDITS_KEPT_SECONDS = 7 * 24 * 3600
# A live waiter beats several times within this many seconds.
_LONGEST_SILENCE = 6.0
_WAITERS_KEPT_SECONDS = 3600.0


class Hold(NamedTuple):
    """A file that an agent is editing without having claimed it."""

    path: str
    worktree: str
    holder: str
    expires: float

    def as_claim(self) -> Claim:
        """The hold as a claim, which has no post and so no id."""
        return Claim(
            id="",
            holder=self.holder,
            paths=[self.path],
            reason="editing it now",
            expires=self.expires,
            utc_offset=0.0,
            lease=0.0,
            depth=0,
            sealed=True,
            position=0,
        )


class LastEdit(NamedTuple):
    """When an agent last worked on a file, and what was checked out then. Git does not know whose a change is."""

    path: str
    worktree: str
    name: str
    branch: str
    head: str
    time: float


class Waiter(NamedTuple):
    """An agent who waits for paths, for a post to close, or for anything new. A lower ticket came earlier."""

    ticket: int
    name: str
    paths: Sequence[str]
    post: str | None
    lock: str | None


class Leases:
    def __init__(self, db: Db) -> None:
        self._db = db

    def holds(self, now: float) -> list[Hold]:
        """The automatic holds that have not run out."""
        rows = self._db.execute("SELECT path, here(worktree), name, expires FROM holds WHERE expires > ?", (now,))
        return list(map(Hold._make, rows))

    def add_hold(self, hold: Hold, now: float) -> None:
        self._db.note("DELETE FROM holds WHERE expires <= ?", now)
        row = (hold.path, hold.worktree, name_key(hold.holder), hold.holder, hold.expires)
        self._db.note("INSERT OR REPLACE INTO holds VALUES (?, stored(?), ?, ?, ?)", *row)

    def drop_hold(self, name: str, path: str) -> None:
        self._db.note("DELETE FROM holds WHERE agent = ? AND path = ?", name_key(name), path)

    def drop_holds(self, name: str) -> None:
        self._db.note("DELETE FROM holds WHERE agent = ?", name_key(name))

    def last_edits(self) -> list[LastEdit]:
        """Each agent's last edit of each file within the last week, oldest first."""
        query = "SELECT path, here(worktree), name, branch, head, time FROM last_edits ORDER BY time, rowid"
        return list(map(LastEdit._make, self._db.execute(query)))

    def note_edits(self, edits: Iterable[LastEdit], now: float) -> None:
        self._db.note("DELETE FROM last_edits WHERE time < ?", now - _EDITS_KEPT_SECONDS)
        insert = "INSERT OR REPLACE INTO last_edits VALUES (?, ?, stored(?), ?, ?, ?, ?)"
        for edit in edits:
            # A file's name need not be UTF-8, and SQLite takes nothing else.
            if (edit.path + edit.worktree).isprintable():
                self._db.note(insert, name_key(edit.name), *edit)

    def forget_edits(self, worktree: str, paths: Iterable[str], but_name: str) -> None:
        """Forget who else worked on these files, since nothing of that work is left uncommitted."""
        delete = "DELETE FROM last_edits WHERE path = ? AND worktree = stored(?) AND agent != ?"
        for path in paths:
            if (path + worktree).isprintable():
                self._db.note(delete, path, worktree, name_key(but_name))

    def note_claimed(self, name: str, worktree: str, paths: Iterable[str], now: float) -> None:
        """Note who has claimed these paths. The board forgets a claim that has lapsed or was freed by another."""
        self._db.note("DELETE FROM unreleased WHERE time < ?", now - _EDITS_KEPT_SECONDS)
        # Claiming again keeps the first time.
        insert = (
            "INSERT INTO unreleased VALUES (?, ?, stored(?), ?, ?) ON CONFLICT (path, worktree) DO UPDATE "
            "SET agent = excluded.agent, name = excluded.name, time = excluded.time WHERE agent != excluded.agent"
        )
        for path in paths:
            if (path + worktree).isprintable():
                self._db.note(insert, name_key(name), path, worktree, name, now)

    def note_released(self, name: str, worktree: str, paths: Iterable[str]) -> None:
        delete = "DELETE FROM unreleased WHERE agent = ? AND path = ? AND worktree = stored(?)"
        for path in paths:
            if (path + worktree).isprintable():
                self._db.note(delete, name_key(name), path, worktree)

    def unreleased(self) -> list[tuple[str, str, str, float]]:
        """The name, worktree, path and time of each claimed path that its holder has not given up, oldest first."""
        return self._db.execute("SELECT name, here(worktree), path, time FROM unreleased ORDER BY time").fetchall()

    def note_branch(self, name: str, branch: str, paths: Iterable[str], now: float) -> None:
        """Note that an agent has worked on these paths on a branch. The empty path stands for any."""
        self._db.note("DELETE FROM branches WHERE time < ?", now - _EDITS_KEPT_SECONDS)
        insert = "INSERT OR REPLACE INTO branches VALUES (?, ?, ?, ?, ?)"
        for path in paths:
            if branch and path.isprintable():
                self._db.note(insert, name_key(name), name, branch, path, now)

    def branches(self) -> list[tuple[str, str, str]]:
        """The name, branch and path of all that `note_branch` has noted within the last week, oldest first."""
        return self._db.execute("SELECT name, branch, path FROM branches ORDER BY time, rowid").fetchall()

    def runs_between(self, earliest: float, latest: float) -> list[Any]:
        """The rows of the shell commands that ran at some moment between these times."""
        columns = "session, here(worktree), began, ended, words, head_before, head_after, stash_before, stash_after"
        query = f"SELECT {columns} FROM runs WHERE ended >= ? AND began <= ?"
        return self._db.execute(query, (earliest, latest)).fetchall()

    def worktrees_with_runs(self, but_session: str) -> list[str]:
        """The worktrees in which any other session has run a shell command."""
        query = "SELECT here(worktree) FROM (SELECT DISTINCT worktree FROM runs WHERE session != ?)"
        return [worktree for (worktree,) in self._db.execute(query, (but_session,))]

    def is_last_editor(self, name: str, path: str, worktree: str) -> bool:
        """Whether the agent has worked on this copy of the file, and nobody on any copy since."""
        query = "SELECT agent, here(worktree) FROM last_edits WHERE path = ? ORDER BY time DESC LIMIT 1"
        return path.isprintable() and self._db.execute(query, (path,)).fetchone() == (name_key(name), worktree)

    def rename(self, old: str, new: str) -> None:
        """Pass an agent's holds and edits to its new name."""
        for table in ("holds", "last_edits", "unreleased", "branches"):
            update = f"UPDATE OR REPLACE {table} SET agent = ?, name = ? WHERE agent = ?"
            self._db.note(update, name_key(new), new, name_key(old))

    def waiters(self, for_paths: bool = False) -> list[Waiter]:
        """Those who wait now, or only those who wait `for_paths`, in the order in which they came.

        Each holds a lock, which frees if it is killed, and notes the time again and again, which stops if it hangs.
        """
        query = "SELECT ticket, name, paths, post, here(lock), beat FROM waiters WHERE paths != ? ORDER BY ticket"
        found = []
        for ticket, name, paths, post, lock, last_beat in self._db.execute(
            query, ("[]" if for_paths else "",)
        ).fetchall():
            is_running = lock is None or is_held(lock)
            # A beat in the future was noted before the clock went back.
            if is_running and abs(time.time() - last_beat) < _LONGEST_SILENCE:
                found.append(Waiter(ticket, name, json.loads(paths), post, lock))
        return found

    def add_waiter(self, name: str, *, paths: Sequence[str], post: str | None, lock: str | None) -> Waiter:
        self._db.note("DELETE FROM waiters WHERE beat < ?", time.time() - _WAITERS_KEPT_SECONDS)
        ticket = self._db.execute("INSERT INTO waiters VALUES (NULL, ?, '[]', NULL, NULL, 0)", (name,)).lastrowid
        assert ticket is not None
        waiter = Waiter(ticket, name, paths, post, lock)
        self.keep_waiter(waiter)
        return waiter

    def keep_waiter(self, waiter: Waiter) -> None:
        """Note that the waiter is still alive."""
        row = (waiter.ticket, waiter.name, json.dumps(list(waiter.paths)), waiter.post, waiter.lock, time.time())
        self._db.note("INSERT OR REPLACE INTO waiters VALUES (?, ?, ?, ?, stored(?), ?)", *row)

    def remove_waiter(self, waiter: Waiter) -> None:
        self._db.note("DELETE FROM waiters WHERE ticket = ?", waiter.ticket)
