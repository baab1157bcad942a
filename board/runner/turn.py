"""One turn of a task's agent, in a thread of its own: from its worktree to the verdict on its work."""

import math
import os
import textwrap
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from board.actions.claims.own_claims import apart_from_takings, append_release
from board.actions.landing.check import run_command, telling
from board.actions.landing.done import hand_in, wait_for_verdict
from board.actions.landing.handing_in import Work
from board.actions.landing.needed_code import commits_needed, work_before
from board.actions.landing.verdicts import WORK_GONE, Rejected, reject
from board.actions.landing.worktrees import final_word, forget_final_word
from board.actions.posts.mailbox import mark_shown
from board.actions.tasks.lookup import task_now
from board.actions.waiting import cancellable
from board.document.model import ATTEMPT, Item, Post
from board.document.names import HUMAN, TOOL, addressees, is_name
from board.document.text import code_span, gist
from board.errors import BoardError, Refused, Unavailable, retried
from board.runner import standing
from board.runner.job import RunningJob
from board.runner.prompt import CUT_SHORT, NO_CHANGE, Setting, brief_for
from board.runner.supervisor import Ending, Resumable, Supervisor
from board.runner.workers import Worker
from board.runner.workspace import UNCOMMITTED, Workspace
from board.state.takings import DONE, FAILED
from board.store.sidecar.submissions import LAND, Submission
from board.store.transaction import Transaction
from board.wording import counted, listed


class Interrupted(Exception):
    """The run is ending. What is left of the turn is done by the next run."""


class Turn(threading.Thread):
    """The scheduler reads `doing`, `attempt` and `supervisor` while it runs, and `fault` once it has ended."""

    def __init__(self, job: RunningJob, item: Item, worker: Worker, earlier: Resumable | None) -> None:
        super().__init__(daemon=True)
        self.item, self.worker = item, worker
        self.doing, self.attempt, self.began = "starting", 0, time.monotonic()
        self.fault: Exception | None = None
        # Whether the task has ended, or is no longer its agent's.
        self.is_over = False
        self._job = job
        self._agent = standing.as_agent_of(job.quiet_context, item)
        self._workspace = Workspace(job.context, item.job, item.label)
        self._say: Callable[[str], None] = partial(job.say, item.name)
        self.supervisor = Supervisor(job, item, worker, self._workspace, earlier)

    def run(self) -> None:
        try:
            with cancellable(self._stop_if_interrupted):
                self._take_turn()
            self._settle()
        except Interrupted:
            pass
        except Exception as error:
            self.fault = error

    def _take_turn(self) -> None:
        before = self._look()
        self.attempt = len(before.failed) + 1
        if not before.is_ours or (self.attempt > self._job.options.attempts and not before.is_submitted):
            return
        ending: Ending | None = Ending()
        self._wait_for_verdict()
        if before.is_submitted and not self._workspace.is_prepared and not self._look().is_submitted:
            return
        if not (before.is_submitted and self._workspace.is_prepared):
            self._make_ready(before)
            if not os.path.exists(self._workspace.end_marker):
                ending = self._run_agent()
        if ending:
            self._conclude(ending)
        self._workspace.forget_end()

    def _make_ready(self, before: "_Standing") -> None:
        """See that the worktree is there and prepared, and has the work that this attempt builds on."""
        workspace, config, tip = self._workspace, self._job.config, self._job.tip()
        with self._agent.store.read() as view:
            earlier = work_before(view, view.state.items.get(self.item.id, self.item))
        needed = commits_needed(self._agent, earlier, tip)
        if not workspace.is_prepared:
            self.doing = "preparing"
            workspace.make(tip)
            log = self.supervisor.start_log(f"preparing: {config.prepare}") if config.prepare else ""
            run = partial(run_command, config.prepare, workspace.path, log, config.check_timeout)
            if config.prepare and (failure := run(self._stop_if_interrupted)):
                raise Unavailable("prepare-failed", f"The preparation failed, with {failure}. See: {log}")
            workspace.note_prepared()
        workspace.recover(config.target)
        tip = self._job.tip()
        workspace.begin_attempt(before.failed[-1].id if before.failed else "first", [tip, *needed])

    def _run_agent(self) -> Ending | None:
        """Start the agent, and wait for its end. None if that has nothing to do with its work."""
        job, workspace, tip = self._job, self._workspace, self._job.tip()
        with self._agent.store.read() as view:
            brief, news = brief_for(self._agent, view, self.item), standing.news(self._agent, view, self.item)
        setting = Setting(
            attempt=self.attempt,
            attempts=job.options.attempts,
            check=job.config.check,
            allowed=job.options.allow if self.worker.host else None,
            conflicts=workspace.unmerged() or workspace.conflicts(tip),
            has_work=workspace.has_changed_in_attempt() or workspace.differs_from(tip),
            plan=self._plan(brief.task.plan),
        )
        self._stop_if_interrupted()
        if job.is_out_of_tokens.is_set():
            return None
        forget_final_word(self._agent, self.item.id)
        mark_shown(self._agent, [*brief.posts, *news])
        again = f", attempt {self.attempt} of {job.options.attempts}" if self.attempt > 1 else ""
        self._say(f"started{self.worker.on}{again}: {self.item.gist}")
        self.doing = "working"
        ending = self.supervisor.run(brief, setting)
        self._stop_if_interrupted()
        return ending

    def _plan(self, of_job: str | None) -> str | None:
        """Where the agent can read the plan. A post could name any file, so it has to be markdown in the project."""
        place, given = self._job.context.place, self._job.options.plan
        source = os.path.join(place.cwd, os.path.expanduser(given)) if given else os.path.join(place.root, of_job or "")
        inside = place.inside(source)
        if given or (inside and inside.lower().endswith((".md", ".markdown"))):
            with suppress(BoardError, OSError):
                return self._workspace.plan_at(source, inside)
        return None

    def _conclude(self, ending: Ending) -> None:
        """Hand in what the agent has left, unless it waits for a person or the task is no longer its own."""
        self.doing = "landing"
        self._wait_for_verdict()
        now, word = self._look(), final_word(self._agent, self.item.id)
        if not now.is_ours or len(now.failed) >= self.attempt or now.has_news or (now.is_waiting and word is None):
            return
        try:
            work = self._committed(ending, is_said_done=word is not None)
        except Rejected as rejected:
            self._agent.write(partial(self._reject, rejected), exclusive=True)
            return
        try:
            hand_in(self._agent, self.item, self._result(word or ending.last_words), work, math.inf)
        except Refused:
            # A rejection is on the board by now. Any other refusal costs no attempt, and so must not start the agent.
            if (now := self._look()).is_ours and len(now.failed) < self.attempt:
                raise

    def _result(self, said: str) -> str:
        ignored = [code_span(path) for path in self._workspace.ignored_among(self.item.paths)]
        remark = f"Git ignores {listed(ignored)}, which has not landed." if ignored else ""
        return "\n\n".join(filter(None, (said, remark)))

    def _committed(self, ending: Ending, is_said_done: bool) -> Work:
        """Commit the attempt's work. Raises `Rejected` if there is none that could count."""
        workspace, job = self._workspace, self._job
        if not workspace.is_prepared:
            raise Rejected(WORK_GONE, "Its worktree has gone.")
        workspace.recover(job.config.target)
        if workspace.has_stash():
            raise Rejected(UNCOMMITTED, "Work was left in a stash. Pop it, or drop it: git stash list")
        tip = job.tip()
        output = telling(ending.last_words, workspace.path)
        # Without a check, nothing would speak for the work of an agent that has failed.
        cut_short = ending.cut_short or ("" if self._job.config.check else ending.complaint)
        if cut_short and not is_said_done:
            raise Rejected(CUT_SHORT, cut_short, output)
        nothing = Rejected(NO_CHANGE, f"The attempt changed nothing. {ending.complaint}".strip(), output)
        if not (is_said_done or workspace.has_changed_in_attempt()):
            raise nothing
        workspace.commit(_commit_message(self.item), tip, job.mark, job.options.task_timeout)
        if workspace.differs_from(tip):
            here = workspace.checkout_at(workspace.head)
            return Work(LAND, here.commit, here.fields | {ATTEMPT: str(self.attempt)})
        if not is_said_done:
            raise nothing
        return Work("", "", {"unchanged": ""})

    def _reject(self, rejected: Rejected, tx: Transaction) -> None:
        if standing.is_ours(self._agent, tx, self.item):
            taking, where = tx.state.takings.of(self.item.id).taking, {ATTEMPT: str(self.attempt)}
            reject(self._agent, Submission(self.item.id, taking, "", "", "", where, 0.0), rejected, tx)

    def _wait_for_verdict(self) -> None:
        if self._look().is_submitted:
            self.doing = "landing"
            wait_for_verdict(self._agent, self.item)

    def _settle(self) -> None:
        """Say how the turn has ended, fail a task that has no attempt left, and tidy up after one that is over."""
        now, job = self._look(), self._job
        if now.is_ours and len(now.failed) >= self.attempt:
            self._say(f"attempt {self.attempt} failed: {_reason(now.failed[-1])}")
        elif now.is_waiting:
            self._say("has asked, and goes on once it has the reply.")
        if now.is_ours and len(now.failed) < job.options.attempts:
            return
        self.doing, self.is_over = "tidying", True
        forget_final_word(self._agent, self.item.id)
        kept = self._workspace.put_away(self.item.gist, job.config.target)
        if now.is_ours or now.has_claims:
            self._agent.write(partial(self._close, kept), exclusive=now.is_ours)
        self._say(self._fate() + (f" What has not landed is {self._workspace.where}." if kept else ""))

    @retried
    def _fate(self) -> str:
        with self._agent.store.read() as view:
            task = task_now(self._agent, view, self.item.id) if view.posts.get(self.item.id) else None
        if task and task.state == DONE:
            checked = "checked" if task.checked else "unchecked"
            return f"has landed at {task.commit}, {checked}." if task.landed else "is done, with nothing to land."
        return "has failed." if task and task.state == FAILED else f"is {task.state if task else 'archived'} now."

    def _close(self, kept: str | None, tx: Transaction) -> None:
        agent, item = self._agent, self.item
        if standing.is_ours(agent, tx, item) and (failed := standing.failed_attempts(tx, item)):
            where = self._workspace.checkout_at(kept).fields if kept else {}
            where.pop("checkout", None)
            agent.append(
                tx,
                "failure",
                author=TOOL,
                re=item.id,
                to=addressees(filter(is_name, (HUMAN, item.author))),
                body=f"{counted(len(failed), 'attempt')} failed. The last: {_reason(failed[-1])}",
                fields={"of": tx.state.takings.of(item.id).taking} | where,
            )
        if claims := apart_from_takings(tx, tx.state.claims_of(agent.me)):
            append_release(agent, tx, claims)

    @retried
    def _look(self) -> "_Standing":
        agent, item = self._agent, self.item
        with agent.store.read() as view:
            if not standing.is_ours(agent, view, item):
                return _Standing(has_claims=bool(view.state.claims_of(agent.me)))
            return _Standing(
                is_ours=True,
                failed=standing.failed_attempts(view, item),
                is_submitted=standing.is_submitted(view, item),
                is_waiting=bool(standing.awaited(agent, view)),
                has_news=bool(standing.news(agent, view, item)),
            )

    def _stop_if_interrupted(self) -> None:
        if self._job.is_interrupted.is_set():
            raise Interrupted


class _Standing(NamedTuple):
    is_ours: bool = False
    failed: Sequence[Post] = ()
    is_submitted: bool = False
    # Whether its agent waits for a person, and whether it has missed something that may change its work.
    is_waiting: bool = False
    has_news: bool = False
    has_claims: bool = False


def _reason(failed: Post) -> str:
    """Why an attempt has failed, in a sentence."""
    said = gist(failed.body.partition("\n")[0], 300)
    return {"redo": f"{failed.author} sent it back: {said}", "drop": f"Its agent gave it back. {said}"}.get(
        failed.kind, said
    )


def _commit_message(item: Item) -> str:
    title = item.gist.replace("`", "")
    return f"{textwrap.shorten(title, 72, placeholder=' …').lstrip(' …') or gist(title, 72)}\n\nTask: {item.name}\n"
