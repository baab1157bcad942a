"""The work that has been handed in on this machine, and awaits its verdict."""

import json
from typing import NamedTuple

from board.store.sidecar.db import Db

# How a submission is judged: merged and checked, checked as a commit, or checked in its checkout as that is.
LAND = "land"
CHECK_COMMIT = "commit"
CHECK_IN_PLACE = "in place"


class Submission(NamedTuple):
    """One `task done` that is under way. It counts only while `taking` is its task's. Times are the machine's."""

    task: str
    taking: str
    text: str
    way: str
    commit: str
    # The fields that say where the work is, for the posts about it.
    where: dict[str, str]
    since: float
    # The merged commit that is ready to land and the check that it has passed, for a landing that is cut short.
    candidate: str = ""
    passed: str = ""
    # When it was last left waiting, with the code and the words for why.
    tried: float = 0.0
    code: str = ""
    why: str = ""


class Submissions:
    def __init__(self, db: Db) -> None:
        self._db = db

    def all(self) -> list[Submission]:
        """The submissions, oldest first."""
        rows = self._db.execute("SELECT submission FROM submissions").fetchall()
        return sorted((Submission(*json.loads(row)) for (row,) in rows), key=lambda each: each.since)

    def of(self, task_id: str) -> Submission | None:
        return next((each for each in self.all() if each.task == task_id), None)

    def put(self, submission: Submission) -> None:
        self._db.note("INSERT OR REPLACE INTO submissions VALUES (?, ?)", submission.task, json.dumps(submission))

    def remove(self, task_id: str) -> None:
        self._db.note("DELETE FROM submissions WHERE task = ?", task_id)
