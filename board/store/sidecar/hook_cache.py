"""The hook's cached verdicts, and when each session edited which file or ran a command.

A hook runs at every step of an agent, and loading the library is most of its time. So the library notes what it
decided and on what grounds, and this module, which decides nothing and imports little, checks those grounds.
"""

from __future__ import annotations

import json
import os
import time
from binascii import crc32
from contextlib import contextmanager

from board.git.folders import commit_in, repository_around, stash_in
from board.store.sidecar.db import Database

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Iterator, Sequence
    from typing import Any

    from board.hosts.event import Edit
    from board.store.place import Place
    from board.store.sidecar.db import Db

    # The path, worktree and agent's key of an automatic hold, and the seconds for which an edit renews it.
    Renewal = tuple[str, str, str, float]

# What a cached verdict allows.
_TO_EDIT = "edit"
_TO_SAY_NOTHING = "quiet"
_TO_RUN = "commands"
_MOST_FILES = 200

# The path under which a step that is a shell command is stored.
_SHELL = ""
_KEPT_SECONDS = 3600
# A command whose end is never reported, as when the user refuses it, counts for so long.
_LONGEST_COMMAND = 600
# A file's time comes from a coarser clock.
SLACK = 0.02
_RUNS_KEPT_SECONDS = 7 * 24 * 3600
_MOST_WORDS = 200


@contextmanager
def hook_cache(place: Place) -> Iterator[HookCache]:
    """The cache alone, in a transaction of its own, for a hook that may need nothing else."""
    with Database(place).transaction(is_writing=True, create=False) as db:
        yield HookCache(db)


class HookCache:
    """Cached verdicts and the times of sessions' steps. A `version` argument is always that of the board's file."""

    def __init__(self, db: Db) -> None:
        self._db = db

    def allow_edit(self, session: str, version: str, edit: Edit, *, until: float, renewal: Renewal | None) -> None:
        """Let this edit be repeated until then, while claims and HEAD stay as they are and the hold, if any, lives."""
        allowed = self._allowed_edits(session, version)
        # After a commit, an edit is new uncommitted work, which the guard has to note.
        repository = repository_around(os.path.dirname(edit.path))
        head = [repository, commit_in(repository)] if repository else None
        allowed[_key_of_edit(edit)] = {"until": until, "renewal": renewal, "head": head}
        latest = dict(list(allowed.items())[-_MOST_FILES:])
        self._save(session, _TO_EDIT, {"claims": self._claims_digest(version), "edits": latest})

    def may_edit_again(self, session: str, version: str, edits: Sequence[Edit], now: float) -> bool:
        """Whether every one of these edits was allowed, on grounds that still hold. Renews their holds."""
        allowed = self._allowed_edits(session, version)
        for edit in edits:
            verdict = allowed.get(_key_of_edit(edit))
            if verdict is None or now >= verdict["until"]:
                return False
            if (head := verdict.get("head")) and commit_in(head[0]) != head[1]:
                return False
            if verdict["renewal"] and not self._renew(verdict["renewal"], now):
                return False
        return True

    def allow_quiet(self, session: str, version: str, *, agent_key: str, now: float, until: float) -> None:
        """Cache that there is nothing to tell this agent until then, unless the board changes or a notice is left."""
        self._save(session, _TO_SAY_NOTHING, {"version": version, "agent": agent_key, "since": now, "until": until})

    def is_still_quiet(self, session: str, version: str, now: float) -> bool:
        """Whether there is still nothing to tell. If so, notes the agent's heartbeat."""
        grounds = self._load(session, _TO_SAY_NOTHING)
        # If the clock has gone back, the verdict would put off the next fetch for as long.
        if not grounds or not grounds.get("since", 0) <= now < grounds["until"] or version != grounds["version"]:
            return False
        if self._db.execute(
            "SELECT 1 FROM notices WHERE agent = ? AND text IS NOT NULL", (grounds["agent"],)
        ).fetchone():
            return False
        return self._db.execute("UPDATE agents SET seen = ? WHERE agent = ?", (now, grounds["agent"])).rowcount > 0

    def allow_commands(self, session: str, version: str, grounds: dict[str, Any], *, now: float, until: float) -> None:
        """Cache the grounds on which the session's shell commands are judged.

        They say what others hold, as `held`, in the `worktree`. `own` has the keys of the session's names.
        """
        self._save(session, _TO_RUN, grounds | {"claims": self._claims_digest(version), "since": now, "until": until})

    def grounds_for_commands(self, session: str, version: str, worktree: str, now: float) -> Any:
        """The grounds that `allow_commands` cached. None unless others still hold no more than they did."""
        grounds, digest = self._load(session, _TO_RUN), self._claims_digest(version)
        if not grounds or digest is None or (grounds["claims"], grounds["worktree"]) != (digest, worktree):
            return None
        live = self._db.execute(
            "SELECT agent, path FROM holds WHERE worktree = stored(?) AND expires > ?", (worktree, now)
        )
        is_same = all(agent in grounds["own"] or path in grounds["held"] for agent, path in live)
        if not grounds["has_company"]:
            come = self._db.execute("SELECT agent FROM agents WHERE seen >= ?", (grounds["since"],)).fetchall()
            is_same = is_same and all(agent in grounds["own"] for (agent,) in come)
        return grounds if is_same and grounds["since"] <= now < grounds["until"] else None

    def may_be_others_work(self, session: str, own: Collection[str], file: str) -> bool:
        """Whether another session may have worked on this file, or on any in this folder. `own` are agents' keys."""
        if not os.path.lexists(file):
            return False
        is_plain_file = file.isascii() and file.isprintable() and not os.path.isdir(file)
        if not is_plain_file or self.was_changed_in_others_run(session, file):
            return True
        edited = "SELECT agent FROM last_edits WHERE substr(?, -length(path)) = path COLLATE NOCASE"
        editors = self._db.execute(edited, (os.path.realpath(file).replace(os.sep, "/"),)).fetchall()
        return any(agent not in own for (agent,) in editors)

    def forget(self, session: str) -> None:
        """Drop the session's cached verdicts."""
        self._db.note("DELETE FROM verdicts WHERE session = ?", session)

    def _allowed_edits(self, session: str, version: str) -> dict[str, Any]:
        grounds, digest = self._load(session, _TO_EDIT), self._claims_digest(version)
        if grounds and digest is not None and grounds["claims"] == digest:
            return dict(grounds["edits"])
        return {}

    def _claims_digest(self, version: str) -> int | None:
        """A checksum of the claims in the snapshot. None unless that describes this version of the file."""
        indexed = "SELECT value FROM snapshot WHERE part = 'version'"
        claims = self._db.value(f"SELECT value FROM snapshot WHERE part = 'claims' AND ({indexed}) = ?", version)
        return None if claims is None else crc32(claims.encode())

    def _renew(self, renewal: Renewal, now: float) -> bool:
        path, worktree, agent, seconds = renewal
        query = "UPDATE holds SET expires = ? WHERE path = ? AND worktree = stored(?) AND agent = ? AND expires > ?"
        return self._db.execute(query, (now + seconds, path, worktree, agent, now)).rowcount > 0

    def _load(self, session: str, purpose: str) -> Any:
        row = self._db.execute(
            "SELECT grounds FROM verdicts WHERE session = ? AND purpose = ?", (session, purpose)
        ).fetchone()
        return json.loads(row[0]) if row else None

    def _save(self, session: str, purpose: str, grounds: dict[str, Any]) -> None:
        self._db.execute("INSERT OR REPLACE INTO verdicts VALUES (?, ?, ?)", (session, purpose, json.dumps(grounds)))

    # Steps: edits and shell commands. Their times are the system's, since they are compared with those of files.

    def begin_edits(self, session: str, files: Iterable[str]) -> None:
        rows = [(session, file, time.time()) for file in files if file.isprintable()]
        self._db.executemany("INSERT INTO steps VALUES (?, stored(?), ?, NULL, NULL)", rows)

    def begin_command(self, session: str, watched: Iterable[str]) -> None:
        """Note that a shell command begins, and the versions of the `watched` files."""
        self._db.execute("DELETE FROM steps WHERE session = ? AND path = ? AND ended IS NULL", (session, _SHELL))
        versions = json.dumps({file: _time_and_size(file) for file in watched})
        self._db.execute("INSERT INTO steps VALUES (?, ?, ?, NULL, ?)", (session, _SHELL, time.time(), versions))

    def end_step(self, session: str, was_command: bool) -> tuple[list[str], float]:
        """Note the end of an edit or a command. Returns the watched files that changed during it, and when it began."""
        running, values = "session = ? AND ended IS NULL AND (path = ?) = ?", (session, _SHELL, was_command)
        row = self._db.execute(f"SELECT began, versions FROM steps WHERE {running}", values).fetchone()
        began, versions = row or (0.0, None)
        self._db.execute(f"UPDATE steps SET ended = ?, versions = NULL WHERE {running}", (time.time(), *values))
        # A command that still runs keeps its session's leases, and so stays.
        old = "DELETE FROM steps WHERE began < ? AND (ended IS NOT NULL OR path != ?)"
        self._db.execute(old, (time.time() - _KEPT_SECONDS, _SHELL))
        return [
            file for file, version in json.loads(versions or "{}").items() if _time_and_size(file) != version
        ], began

    def sessions_in_commands(self) -> set[str]:
        """The sessions that have begun a shell command whose end has not been reported."""
        rows = self._db.execute("SELECT session FROM steps WHERE path = ? AND ended IS NULL", (_SHELL,))
        return {session for (session,) in rows}

    def may_have_changed(self, session: str, file: str, since: float) -> bool:
        """Whether the session has edited the file since then, or was running a command when it changed."""
        edited = "SELECT 1 FROM steps WHERE session = ? AND path = stored(?) AND coalesce(ended, began) >= ?"
        if file.isprintable() and self._db.execute(edited, (session, file, since)).fetchone():
            return True
        earliest, latest = (os.stat(file).st_mtime,) * 2 if os.path.exists(file) else (since, time.time())
        ran = "SELECT 1 FROM steps WHERE session = ? AND path = ? AND began <= ? AND coalesce(ended, began + ?) >= ?"
        return bool(
            self._db.execute(ran, (session, _SHELL, latest + SLACK, _LONGEST_COMMAND, max(earliest, since))).fetchone()
        )

    # Runs: shell commands again, kept for a week, to tell who made a change, a commit or an entry of the stash.

    def begin_run(
        self, session: str, worktree: str, words: Collection[str] | None, *, commits: bool, stashes: bool
    ) -> None:
        """Note that a command begins, unless `words` is None. They may name files, and are kept as checksums."""
        self.drop_open_run(session)
        if words is None or not worktree.isprintable():
            return
        now, sums = time.time(), " ".join(map(word_sum, list(words)[:_MOST_WORDS]))
        head, stash = commit_in(worktree) if commits else None, stash_in(worktree) if stashes else None
        row = (session, worktree, now, now + _LONGEST_COMMAND, sums, head, stash)
        self._db.execute("INSERT INTO runs VALUES (?, stored(?), ?, ?, 1, ?, ?, NULL, ?, NULL)", row)

    def end_run(self, session: str) -> None:
        query = "SELECT rowid, here(worktree), head_before, stash_before FROM runs WHERE session = ? AND is_open"
        update = "UPDATE runs SET is_open = 0, ended = ?, head_after = ?, stash_after = ? WHERE rowid = ?"
        for number, worktree, head, stash in self._db.execute(query, (session,)).fetchall():
            after = (None if head is None else commit_in(worktree), None if stash is None else stash_in(worktree))
            self._db.execute(update, (time.time(), *after, number))
        self._db.execute("DELETE FROM runs WHERE ended < ?", (time.time() - _RUNS_KEPT_SECONDS,))

    def was_changed_in_others_run(self, session: str, file: str) -> bool:
        """Whether another session was running a command when the file last changed."""
        changed = change_time(file)
        ran = "SELECT 1 FROM runs WHERE ended >= ? AND began <= ? AND session != ?"
        return changed is not None and bool(self._db.execute(ran, (changed, changed, session)).fetchone())

    def drop_open_run(self, session: str) -> None:
        """Forget a command whose end was not reported before its session went on, as when the user has refused it."""
        self._db.execute("DELETE FROM runs WHERE session = ? AND is_open", (session,))


def word_sum(word: str) -> str:
    """What is kept of a word of a command line, which may be a secret."""
    return f"{crc32(word.casefold().encode(errors='replace')):x}"


def change_time(file: str) -> float | None:
    """When the file was last written or moved. None if there is none."""
    try:
        status = os.lstat(file)
    except (OSError, ValueError):
        return None
    return status.st_mtime if os.name == "nt" else status.st_ctime


def _key_of_edit(edit: Edit) -> str:
    return f"{'all' if edit.is_whole else 'part'} of {edit.path}"


def _time_and_size(file: str) -> list[int] | None:
    try:
        status = os.stat(file)
    except OSError:
        return None
    return [status.st_mtime_ns, status.st_size]
