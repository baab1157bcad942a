"""`board run` from its start to its report."""

import os
import signal
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress

from board.actions.context import Context
from board.actions.identity import gather_clues, giving_name, who_is_calling
from board.actions.landing.checkout import SHORT, checkout_of
from board.actions.landing.config import git_of
from board.actions.landing.job_branch import JobBranch
from board.actions.landing.needed_code import fetch_landed
from board.actions.landing.queue import lock_of
from board.actions.landing.worktrees import scratch_of
from board.actions.tasks.plans import add_plan
from board.actions.team.watch import run_ended
from board.document.names import HUMAN, TOOL
from board.document.secrets import masked
from board.errors import Refused, Unavailable
from board.git.history import changed_files
from board.hosts.registry import all_hosts
from board.runner import standing
from board.runner.job import RunningJob, mark_of
from board.runner.options import Options
from board.runner.preflight import Survey, end_waiver, keep_for_job, sound_base, survey
from board.runner.process_tree import end_marked, watchdog
from board.runner.report import RunReport, report_on
from board.runner.scheduler import INTERRUPTED, Display, Scheduler
from board.runner.workers import Worker
from board.runner.workspace import BRANCHES, Workspace
from board.store.clone import run_lock
from board.store.locks import locked
from board.store.permissions import make_folders
from board.store.place import Place
from board.store.store import Store
from board.sync.syncer import syncer_for
from board.wording import counted, listed

_LANDER_ENDS_WITHIN = 2.0


def context_for(board: str | None, name: str | None, notify: Callable[[str], None], allows_secrets: bool) -> Context:
    """The context of whoever starts a run. One who gives no name is `human`, unless they are an agent."""
    store = Store(Place(board), notify=notify)
    store.allows_secrets = allows_secrets
    caller = who_is_calling(store, gather_clues(name, session=None, is_server=False))
    if caller.name is None and caller.refused_name is None:
        caller = giving_name(caller, TOOL if caller.is_agent else HUMAN)
    return Context(store, caller, syncer_for(store))


def run_job(context: Context, options: Options, display: Display) -> RunReport:
    if context.syncer:
        context.syncer.fetch_if_due()
    began, found = time.monotonic(), survey(context, options)
    name = found.job.name
    with _only_runner(context, name):
        _clear_up_after_last_run(context, name)
        if found.has_work:
            report = _work(context, options, found, display)
        elif found.job.posts:
            report = _close(_begin(context, options, found, "", display), given_up={})
        else:
            return RunReport(name, found.config.target)
    if found.has_work and report.stopped != INTERRUPTED:
        display.ring([run_ended(context, name, report.is_complete)])
    return report._replace(seconds=time.monotonic() - began)


def _work(context: Context, options: Options, found: Survey, display: Display) -> RunReport:
    base, workers = sound_base(context, options, found, display.say)
    try:
        keep_for_job(context, options, found.job.name)
        job = _begin(context, options, found, base, display)
        scheduler = Scheduler(job, workers, display)
        _say_what_runs(job, workers)
        with watchdog(job.mark), _interruptible(job):
            stopped = scheduler.run()
        return _close(job, scheduler.given_up)._replace(stopped=stopped, spent=scheduler.spent)
    finally:
        end_waiver(context, found.job.name)


def _close(job: RunningJob, given_up: Mapping[str, str]) -> RunReport:
    # Another clone may have landed the last task.
    fetch_landed(job.context, job.name)
    _tidy(job)
    return report_on(job, given_up)


@contextmanager
def _only_runner(context: Context, job: str) -> Iterator[None]:
    lock = run_lock(context.place, job)
    make_folders(os.path.dirname(lock))
    with ExitStack() as stack:
        try:
            # Whoever looks whether the job is being run takes it for a moment.
            stack.enter_context(locked(lock, timeout=0.5))
        except Unavailable as error:
            if error.code != "locked":
                raise
            raise Refused("running", f"The job {job} is being run already. To follow it: board watch") from None
        yield


def _clear_up_after_last_run(context: Context, job: str) -> None:
    end_marked(mark_of(context.place, job))
    for host in all_hosts():
        host.clean_up(context.place.project.git_dir or "", worktree=None)


def _begin(context: Context, options: Options, found: Survey, base: str, display: Display) -> RunningJob:
    """Add the plan, and see that the job's branch is at its base."""
    if found.source:
        added = add_plan(context, found.source, found.job.name, None, is_dry=False)
        counts = [f"{len(ids)} {word}" for word, ids in (("added", added.added), ("amended", added.amended)) if ids]
        if counts:
            display.say("", f"Job {added.job}: {', '.join(counts)}.")
    with context.store.read() as view:
        job = view.state.jobs[found.job.name]
    branch = JobBranch(context, job, found.config)
    if base and base != branch.tips()[0] and branch.move(base):
        display.say("", f"{branch.name} now starts at {base[:SHORT]}.")
    if base == checkout_of(context.place).commit:
        changed = [file for file in changed_files(git_of(context.place), "HEAD") if file != job.plan]
        if changed := [file for file in changed if not file.startswith(".agent/")]:
            display.say("", f"The agents will not have your uncommitted changes to {listed(changed)}.")
    return RunningJob(context, job, options, found.config, display.say)


def _say_what_runs(job: RunningJob, workers: Sequence[Worker]) -> None:
    checked = f"if it passes: {masked(job.config.check)}" if job.config.check else "unchecked."
    job.say("", f"Up to {counted(job.options.agents, 'agent')} at a time. Work lands on {job.config.target}, {checked}")
    for worker in workers:
        confines = worker.host.confines if worker.host else ""
        where = f"runs in its sandbox: {confines}." if confines else "runs in no sandbox."
        job.say(worker.name if worker.host else "Your command", where)
    if job.options.max_tokens and not all(worker.host for worker in workers):
        job.say("Your command", "reports no tokens, so --max-tokens does not count it.")


@contextmanager
def _interruptible(job: RunningJob) -> Iterator[None]:
    """Let a first signal end the run in good order, and a second at once. One that nohup ignores stays so."""
    numbers = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
    before = {number: signal.getsignal(number) for number in numbers if signal.getsignal(number) != signal.SIG_IGN}

    def interrupt(number: int, frame: object) -> None:
        if job.is_interrupted.is_set() and number == signal.SIGINT:
            os._exit(130)
        job.is_interrupted.set()

    for number in before:
        signal.signal(number, interrupt)
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _tidy(job: RunningJob) -> None:
    """Put away the worktrees of tasks that have ended while no turn of theirs was under way, and the lander's."""
    context, branches = job.context, f"refs/heads/{BRANCHES}{job.name}/"
    refs = git_of(context.place).text("for-each-ref", "--format=%(refname)", branches).split()
    labels = {ref.removeprefix(branches) for ref in refs}
    with context.store.read() as view:
        tasks = [task for task in view.state.tasks(job.name) if task.label in labels]
        over = [task for task in tasks if not standing.is_ours(context, view, task)]
    for task in over:
        Workspace(context, task.job, task.label).put_away(task.gist, job.config.target)
    with suppress(Unavailable), locked(lock_of(context), _LANDER_ENDS_WITHIN):
        scratch_of(context.place, create=False).remove()
