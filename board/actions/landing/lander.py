"""The lander: it takes the submissions in turn, merges and checks each, moves the branch, and posts the verdict.

It holds a lock of its own and none of the board's. Each step can be made again, so a kill at any point loses nothing.
"""

import os
import re
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from typing import Any

from board.actions.context import Context
from board.actions.landing.check import run_command, telling_end
from board.actions.landing.checkout import SHORT, folder_of, in_header
from board.actions.landing.config import config_for, git_of
from board.actions.landing.job_branch import Blocked, JobBranch
from board.actions.landing.queue import SANDBOX, is_to_be_posted, lock_of, pending, post_submission
from board.actions.landing.verdicts import CHECK_FAILED, CONFLICT, WORK_GONE, Rejected, accept, reject
from board.actions.landing.worktrees import log_of, scratch_of, start_log
from board.document.model import Item
from board.document.text import code_span, gist
from board.errors import BoardError, Unavailable, retried
from board.git.history import commits_beyond, has_commit, lines_removed, present
from board.git.scratch import Conflict, merge
from board.state.claims import overlap
from board.state.jobs import Job
from board.state.task import PASSED, UNCHECKED
from board.store.clone import landed_jobs, may_write_to_git, note_landed_jobs
from board.store.locks import locked
from board.store.sidecar.submissions import CHECK_COMMIT, CHECK_IN_PLACE, Submission
from board.store.store import View
from board.store.transaction import Transaction
from board.wording import listed, quoted

# Others look whether the lock is held by taking it for a moment.
_LOCK_SECONDS = 0.5
# How often a landing begins again because the branch has moved.
_TRIES = 20
_TEST = r"(?i)(?:^|/)(?:tests?|specs?|__tests__)/|(?:^|/)(?:test_[^/]*|conftest\.py)$|[._-](?:test|spec)s?\.\w+$"


class _Withdrawn(Exception):
    """The submission no longer counts: its task was given up or cancelled, or a later commit was handed in."""


def land_all(context: Context) -> None:
    """Give a verdict on each submission, or say why it has to wait. Does nothing if another lander is at work."""
    tried: set[tuple[str, float]] = set()
    # One may have come between the last look and letting go of the lock.
    while _untried(context, tried):
        with ExitStack() as stack:
            try:
                stack.enter_context(locked(lock_of(context), _LOCK_SECONDS))
            except Unavailable:
                return
            while found := _untried(context, tried):
                submission, item, job = found
                tried.add((submission.task, submission.since))
                _Landing(context, submission, item, job).run()
            _tidy(context)


def shared_ref(submission: Submission) -> str:
    """Where a submitted commit is kept on the remote, so that any clone can land it."""
    return f"refs/board/submitted/{submission.task}"


@retried
def _untried(context: Context, tried: set[tuple[str, float]]) -> tuple[Submission, Item, Job] | None:
    with context.store.read() as view:
        for each in pending(view):
            if (each.task, each.since) not in tried:
                item = view.state.items[each.task]
                return each, item, view.state.jobs.get(item.job, Job(item.job))
    return None


@retried
def _tidy(context: Context) -> None:
    """Forget the submissions that no longer count, and remove the scratch worktree once no task is left."""
    with context.store.update() as view:
        counting = pending(view)
        for each in view.submissions.all():
            if each not in counting:
                view.submissions.remove(each.task)
        has_work = view.state.has_work
    if not has_work and may_write_to_git(context.place):
        scratch_of(context.place, create=False).remove()


class _Landing:
    def __init__(self, context: Context, submission: Submission, item: Item, job: Job) -> None:
        self._context, self._place = context, context.place
        self._submission, self._item, self._job = submission, item, job
        self._git = git_of(context.place)
        self._log = log_of(context, item.id)
        self._branch: JobBranch | None = None
        # Whether the remote may have a copy of the submitted commit.
        self._is_shared = submission.tried > 0

    def run(self) -> None:
        try:
            try:
                fields, remark = self._judge()
            except Rejected as rejected:
                self._write(partial(reject, self._context, self._submission, rejected))
            else:
                self._write(partial(accept, self._context, self._submission, fields, remark))
                with suppress(OSError):
                    os.unlink(self._log)
            self._share("")
        except _Withdrawn:
            return
        except BoardError as error:
            self._leave_waiting(error.code, error.message)
        except Exception as error:
            # Nobody sees this process's output, so whoever waits for the verdict has to be told.
            self._leave_waiting("bug", f"Landing has failed on an error of board's own: {error!r}")

    def _judge(self) -> tuple[dict[str, str], str]:
        """The fields of the result, and a remark to add to it. Raises `Rejected`."""
        submission = self._submission
        self._config = config_for(self._place, self._job.name)
        checked = {"check": PASSED if self._config.check else UNCHECKED}
        if submission.way == CHECK_IN_PLACE:
            folder = folder_of(self._place, submission.where.get("checkout", ""))
            if folder is None:
                raise Rejected(WORK_GONE, "Its checkout has gone, so its work cannot be checked.")
            self._check(folder, "in the checkout", is_new=False)
            return submission.where | checked, ""
        if not may_write_to_git(self._place):
            outside = "A hook or a command outside it does that, such as: board task land"
            raise Unavailable(SANDBOX, f"This sandbox cannot write to git, and so cannot land it. {outside}")
        self._branch = branch = JobBranch(self._context, self._job, self._config)
        commit = self._commit(branch)
        if submission.way != CHECK_COMMIT:
            landed, remark = self._land(branch, commit)
            merged = {} if landed == commit else {"from": commit[:SHORT]}
            checked = {"check": PASSED if self._submission.passed else UNCHECKED}
            return checked | {"landed": in_header(branch.name), "commit": landed[:SHORT]} | merged, remark
        scratch = scratch_of(self._place)
        scratch.reset_to(commit)
        self._check(scratch.path, f"on {commit[:SHORT]}", is_new=True)
        return submission.where | checked, ""

    def _commit(self, branch: JobBranch) -> str:
        given, remote = self._submission.commit, branch.remote
        if remote and not present(self._git, [given]):
            remote.fetch_shared(shared_ref(self._submission))
            self._is_shared = True
        if not (found := present(self._git, [given])):
            raise Rejected(WORK_GONE, f"Its commit {given[:SHORT]} is no longer in this clone.")
        return found[given]

    def _land(self, branch: JobBranch, commit: str) -> tuple[str, str]:
        """Merge the commit with the branch, check that, and move the branch. Returns where it is, and a remark."""
        for _ in range(_TRIES):
            tip, other_tip = branch.tips()
            candidate = self._submission.candidate
            if candidate and has_commit(self._git, tip, candidate):
                # The last try was cut short after the branch had moved.
                return candidate, ""
            branch.check_movable()
            is_ready = candidate and other_tip is None and self._submission.passed == self._config.check
            if not (is_ready and has_commit(self._git, candidate, tip)):
                candidate = self._merged_and_checked(
                    branch.name, tip, [*filter(None, [other_tip, branch.early_work(tip)]), commit]
                )
            self._update(candidate=candidate, passed=self._config.check)
            if self._config.has_own_branch:
                note_landed_jobs(self._place, landed_jobs(self._place) | {self._job.name: self._job.branch})
            if branch.move(candidate):
                return candidate, self._changed_tests(tip, candidate)
            self._update(candidate="")
        raise Blocked(f"{branch.name} keeps moving.")

    def _merged_and_checked(self, name: str, tip: str, commits: list[str]) -> str:
        commits = [each for each in commits[:-1] if not has_commit(self._git, commits[-1], each)] + commits[-1:]
        item, merged = self._item, commits[0]
        has_tip = len(commits) == 1 and has_commit(self._git, merged, tip)
        if has_tip and not self._config.check:
            return merged
        # Of several commits only the last is checked, so the others stay off the branch's line of first parents.
        is_forward = has_tip and len(commits_beyond(self._git, [merged], [tip])) <= 1
        # Its owner has to merge all that it was merged with, to see what the check saw.
        to_merge = " ".join([quoted(name), *(each[:SHORT] for each in commits[:-1])])
        scratch = scratch_of(self._place)
        scratch.reset_to(merged if is_forward else tip)
        for commit in () if is_forward else commits:
            try:
                merged = merge(scratch.git, commit, f"Merge {item.name}: {item.gist}", "--no-ff")
            except Conflict as conflict:
                raise Rejected(
                    CONFLICT, f"It conflicts with {name} in {listed(conflict.files, 20)}.", merge=to_merge
                ) from None
        self._check(scratch.path, f"on its merge with {name}", is_new=True, merge=None if has_tip else to_merge)
        return merged

    def _check(self, folder: str, where: str, *, is_new: bool, merge: str | None = None) -> None:
        """Run the check, in a new worktree after the preparation. Raises `Rejected` if either fails."""
        config = self._config
        steps = {"preparation": config.prepare if is_new else "", "check": config.check} if config.check else {}
        for step, command in steps.items():
            if not command:
                continue
            start_log(self._place, self._log)
            if failure := run_command(command, folder, self._log, config.check_timeout, self._on_beat):
                said = f"The {step} failed {where}, with {failure}: {code_span(gist(command, 200))}"
                raise Rejected(CHECK_FAILED, said, telling_end(self._log, folder), merge)

    def _changed_tests(self, tip: str, landed: str) -> str:
        """A remark on the tests that were there before and that the task changed unasked. The check rests on them."""
        paths, folds_case = self._item.paths, self._place.folds_case
        removed = lines_removed(self._git, tip, landed)
        tests = [file for file in removed if re.search(_TEST, file) and not file.endswith(".md")]
        others = [file for file in tests if not overlap([file], paths, folds_case)]
        # An added line can switch a test off, too.
        groups = {"changed or deleted": True, "added to": False}
        named = {did: [code_span(file) for file in others if removed[file] == lost] for did, lost in groups.items()}
        return " ".join(
            f"It {did} tests outside its paths: {listed(files, 10)}." for did, files in named.items() if files
        )

    def _on_beat(self) -> None:
        with self._context.store.read() as view:
            self._check_counts(view)
            due = [each for each in pending(view) if is_to_be_posted(self._context, view, each)]
        if due:
            self._post(due)

    def _post(self, submissions: list[Submission]) -> None:
        def decide(tx: Transaction) -> None:
            for each in pending(tx):
                if each.task in (other.task for other in submissions):
                    post_submission(self._context, tx, each)

        if any(each.task == self._item.id for each in submissions):
            self._is_shared = True
            self._share(self._submission.commit)
        self._context.write(decide)

    def _share(self, commit: str) -> None:
        """Put the submitted commit on the remote for other clones, or without one take it away again."""
        remote = self._branch.remote if self._branch and self._is_shared else None
        if remote:
            with suppress(Unavailable):
                remote.share(commit, shared_ref(self._submission))

    def _check_counts(self, view: View) -> None:
        same = (self._submission.task, self._submission.since)
        if not any((each.task, each.since) == same for each in pending(view)):
            raise _Withdrawn

    @retried
    def _update(self, **changes: Any) -> None:
        with self._context.store.update() as view:
            self._check_counts(view)
            self._submission = self._submission._replace(**changes)
            view.submissions.put(self._submission)

    def _write(self, verdict: Callable[[Transaction], None]) -> None:
        def decide(tx: Transaction) -> None:
            self._check_counts(tx)
            verdict(tx)
            tx.submissions.remove(self._item.id)

        self._context.write(decide, exclusive=True)

    def _leave_waiting(self, code: str, why: str) -> None:
        with suppress(_Withdrawn, BoardError):
            self._update(tried=time.time(), code=code, why=why)
            self._on_beat()
