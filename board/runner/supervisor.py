"""Watching over an agent while it runs: its limits, its host's troubles, and whether our hook is heard."""

import json
import os
import time
from typing import NamedTuple

from board.actions.landing.config import Config
from board.actions.landing.worktrees import logs_folder, start_log
from board.actions.team.session import end_session
from board.document.model import Item
from board.document.times import write_duration
from board.errors import retried
from board.hosts.headless import ERROR, LIMIT, LOGIN, UNTRUSTED, Launch, Outcome
from board.hosts.host import RUN_VARIABLE, Host
from board.runner import standing
from board.runner.job import RunningJob
from board.runner.options import Options
from board.runner.process import AgentProcess
from board.runner.prompt import Brief, Setting, prompt_for
from board.runner.workers import Worker
from board.runner.workspace import Workspace
from board.store.place import Place, without_link

# All in seconds.
_LOOK_EVERY = 0.5
# A host prints each step, so one that is silent for so long hangs. A command may print nothing until its end.
_LONGEST_SILENCE = 15 * 60.0
_HOOK_HEARD_WITHIN = 30.0
# An agent that has ended its task itself may finish its sentence. One that has lost it is ended sooner.
_AFTER_OWN_END = 60.0
_AFTER_LOSS = 3.0
_LARGEST_LOG = 256 * 1024 * 1024
# The shell's codes for a command that cannot be run, and the first of those for one that a signal has ended.
_NOT_RUNNABLE = (126, 127)
_SIGNALLED = range(129, 160)


class Ending(NamedTuple):
    """How an agent's turn has ended."""

    last_words: str = ""
    # Why its work cannot be taken as finished.
    cut_short: str = ""
    # A sentence on a command's exit code, which proves nothing either way.
    complaint: str = ""


class Resumable(NamedTuple):
    """A host's session that can go on."""

    worker: Worker
    outcome: Outcome
    # What its model is known to have read.
    told: Brief | None


def launch_in(place: Place, workspace: Workspace, config: Config, options: Options) -> Launch:
    return Launch(
        worktree=workspace.path,
        root=place.project.root,
        git_dir=place.project.git_dir or "",
        board_folder=os.path.dirname(place.file),
        scratch=workspace.scratch,
        commands=[*filter(None, [config.check]), *options.allow],
        resume=None,
    )


class Supervisor:
    """One start of a task's agent. Its `outcome` has what it has spent so far."""

    def __init__(
        self, job: RunningJob, item: Item, worker: Worker, workspace: Workspace, earlier: Resumable | None
    ) -> None:
        self._job, self._item, self._worker, self._workspace = job, item, worker, workspace
        self._agent = standing.as_agent_of(job.quiet_context, item)
        self._earlier = earlier.outcome if earlier and earlier.worker is worker else None
        self._told = earlier.told if earlier and self._earlier else None
        self.outcome = Outcome(self._earlier)
        self.has_started = False
        # The session with which the next turn can go on.
        self.resumable = earlier
        self._is_heard = worker.host is None
        self._began = 0.0
        self._end_by: float | None = None

    @property
    def is_winding_up(self) -> bool:
        return self._end_by is not None

    @property
    def _has_worked(self) -> bool:
        return bool(self.outcome.tokens or self.outcome.last_words)

    def wind_up(self, ended_by: str) -> None:
        """Have the agent ended soon, since its task is no longer its own."""
        self._end_by = time.monotonic() + (_AFTER_OWN_END if self._agent.caller.is_named(ended_by) else _AFTER_LOSS)

    def start_log(self, heading: str) -> str:
        """Add a heading to the agent's log, and return the log's path."""
        place = self._job.context.place
        log = without_link(os.path.join(logs_folder(place), f"{self._agent.me}.log"))
        if not os.path.exists(log):
            start_log(place, log)
        with open(log, "a", encoding="utf-8") as file:
            file.write(f"\n--- {time.strftime('%Y-%m-%d %H:%M:%S')} {heading}\n")
        return log

    def run(self, brief: Brief, setting: Setting) -> Ending | None:
        """Run the agent to its end. None if that says nothing of its work, and so costs no attempt."""
        job, worker, place = self._job, self._worker, self._job.context.place
        launch = launch_in(place, self._workspace, job.config, job.options)
        launch = launch._replace(resume=self._earlier.session if self._earlier else None)
        variables = {"BOARD_AGENT": self._agent.me, "BOARD_TASK": self._item.name}
        variables[RUN_VARIABLE] = f"{job.mark}{self._agent.me}/"
        if not place.is_main_board:
            variables["BOARD_FILE"] = place.board
        prompt = prompt_for(self._agent.me, brief, setting, self._told)
        log = self.start_log(f"attempt {setting.attempt}, {worker.name}")
        process = AgentProcess(worker.host, launch, log, self.outcome)
        self._end_sessions()
        self._began = self._agent.now()
        process.start(worker.command_line(launch), prompt, variables, self._workspace.end_marker)
        self.has_started, cut_short = True, None
        try:
            while cut_short is None and not process.has_ended_within(_LOOK_EVERY):
                cut_short = self._why_to_end(process)
        finally:
            code = process.end()
        self._is_heard = self._is_heard or self._hook_was_heard()
        self._end_sessions()
        is_sound = self.outcome.session and self.outcome.trouble != ERROR and self._is_heard
        told = brief if self._has_worked else self._told
        self.resumable = Resumable(worker, self.outcome, told) if is_sound else None
        return self._ending(process, code, cut_short)

    def _why_to_end(self, process: AgentProcess) -> str | None:
        """None while it may go on. Otherwise what that means for its attempt, which is "" if nothing."""
        job, now = self._job, time.monotonic()
        if job.is_interrupted.is_set() or job.is_out_of_tokens.is_set() or self.outcome.trouble not in ("", ERROR):
            return ""
        if self._end_by and now >= self._end_by:
            return ""
        self._is_heard = self._is_heard or self._hook_was_heard()
        if not self._is_heard and now - (process.first_output or now) > _HOOK_HEARD_WITHIN:
            self._stop(self._unheard())
            return ""
        if now - process.began > job.options.task_timeout:
            return f"The attempt had no end within {write_duration(job.options.task_timeout)}."
        if self._worker.host and now - process.last_output > _LONGEST_SILENCE:
            return f"Its agent was silent for {write_duration(_LONGEST_SILENCE)}, and was ended."
        return "Its agent printed more than 256 MiB, and was ended." if process.logged > _LARGEST_LOG else None

    def _ending(self, process: AgentProcess, code: int, cut_short: str | None) -> Ending | None:
        outcome, worker = self.outcome, self._worker
        if self._job.is_interrupted.is_set():
            return None
        if outcome.trouble == LIMIT or (outcome.trouble == ERROR and not self._has_worked and not cut_short):
            self._rest()
        elif why := self._why_to_stop(process, code, cut_short):
            self._stop(why)
        elif cut_short != "":
            worker.note_success()
            if not cut_short and outcome.trouble:
                cut_short = f"Its host failed: {outcome.why}"
            elif not cut_short and (code < 0 or code in _SIGNALLED):
                cut_short = "Its agent was ended by a signal."
            return Ending(process.last_words, cut_short or "", f"Its agent exited with code {code}." if code else "")
        return None

    def _why_to_stop(self, process: AgentProcess, code: int, cut_short: str | None) -> str:
        """Why no other agent of this kind should be started, with the step that mends it."""
        host, outcome = self._worker.host, self.outcome
        if host is None:
            if code not in _NOT_RUNNABLE or self._workspace.has_changed_in_attempt():
                return ""
            return f"It cannot be run: {process.last_words}. It starts in a worktree, which has only committed files."
        if outcome.trouble == LOGIN:
            return f"Its login has failed: {_as_sentence(outcome.why)} Start `{host.program}`, log in, and run again."
        if outcome.trouble == UNTRUSTED:
            return f"It does not trust this project. {_how_to_trust(host)}"
        return "" if self._is_heard or cut_short is not None else self._unheard()

    def _unheard(self) -> str:
        assert self._worker.host is not None
        return f"Our hook was not heard, so nothing guards others' files. {_how_to_trust(self._worker.host)}"

    def _rest(self) -> None:
        worker, why = self._worker, self.outcome.why
        if self.outcome.trouble != LIMIT and worker.has_failed_too_often():
            self._stop(f"It keeps failing before it gets to work: {_as_sentence(why)} See to that, and run again.")
        elif seconds := worker.rest():
            self._job.say(worker.name, f"rests for {write_duration(seconds)}, which costs no attempt: {why}")

    def _stop(self, why: str) -> None:
        if not self._worker.stopped:
            self._worker.stopped = why
            self._job.say(self._worker.name, f"is stopped. {why}")

    @retried
    def _hook_was_heard(self) -> bool:
        with self._agent.store.sidecar.read() as records:
            steps = [session.last_step for session in records.sessions.with_name(self._agent.me) if session.host]
        return any(json.loads(step)[-1] >= self._began for step in steps if step)

    @retried
    def _end_sessions(self) -> None:
        """A host that was ended reports no end, and its session would keep the next one from the agent's name."""
        with self._agent.store.sidecar.read() as records:
            sessions = [each for each in records.sessions.with_name(self._agent.me) if not each.has_ended]
        for session in sessions:
            end_session(self._agent.store, None, session.id)


def _how_to_trust(host: Host) -> str:
    if host.needs_trust_in:
        return f"Start `{host.program}` in this project, trust {host.needs_trust_in}, and run again."
    return "To see why: board doctor"


def _as_sentence(words: str) -> str:
    return words if words.endswith((".", "!", "?", "…")) else f"{words}."
