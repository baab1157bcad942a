"""What is settled before anything is spent: the job, its check, its agents, and that its first commit is sound."""

import os
import shutil
import tempfile
from typing import NamedTuple

from board.actions.context import Context
from board.actions.landing.check import run_command, telling_end
from board.actions.landing.checkout import SHORT, checkout_of
from board.actions.landing.config import Config, config_for, git_of
from board.actions.landing.job_branch import JobBranch, begun_here
from board.actions.landing.worktrees import worktrees_folder
from board.actions.tasks.lookup import find_job, list_tasks
from board.actions.tasks.plan_file import PlanSource, read_plan_file
from board.actions.tasks.plans import add_plan
from board.actions.waiting import stop_if_cancelled
from board.document.secrets import masked
from board.errors import InvalidInput, Refused
from board.git.history import has_commit
from board.git.scratch import Scratch
from board.hosts.host import Host
from board.hosts.registry import all_hosts, host_named
from board.runner.job import Say
from board.runner.options import Options
from board.runner.workers import Worker
from board.setup.suggested_check import RISK, suggest
from board.state.jobs import Job
from board.state.takings import CANCELLED, DONE
from board.state.task import Task
from board.store.place import without_link
from board.store.store import Store
from board.wording import alternatives, listed, quoted


class Survey(NamedTuple):
    """The job as it would be with its plan added, and the settings as they would be with the options kept."""

    job: Job
    source: PlanSource | None
    tasks: list[Task]
    config: Config

    @property
    def has_work(self) -> bool:
        return any(task.state not in (DONE, CANCELLED) for task in self.tasks)


def survey(context: Context, options: Options) -> Survey:
    """Find out what a run would work on. This changes nothing."""
    options.refuse_if_unsound()
    if not checkout_of(context.place).commit:
        advice = "Run it in the project, after: git init && git add -A && git commit -m 'Begin'"
        raise InvalidInput("no-repository", f"`board run` needs a git repository with a commit. {advice}")
    if not context.settings.land:
        advice = "Take `land = false` out of .agent/board.toml, or start the agents by hand."
        raise InvalidInput("bad-settings", f"`board run` lands each task on its job's branch. {advice}")
    # Adding the plan in earnest will say it all.
    quiet = Context(Store(context.place), context.caller)
    source = _source(context, options)
    planned = add_plan(quiet, source, options.job, None, is_dry=True) if source else None
    name = planned.job or "" if planned else _job_to_go_on_with(context, options.job)
    job, tasks = None, {task.id: task for task in planned.tasks} if planned else {}
    if context.store.has_board():
        with context.store.read() as view:
            job = view.state.jobs.get(name)
    if job:
        tasks = {task.id: task for task in list_tasks(quiet, name)} | tasks
    found = Survey(job or Job(name), source, list(tasks.values()), config_for(context.place, name))
    if not found.has_work:
        return found
    return found._replace(job=job or begun_here(context, found.job), config=_as_asked(context, options, found.config))


def bases_of(context: Context, found: Survey) -> list[str]:
    """The commit that tasks would start from, and a later one to which the job's branch may move if that is unsound."""
    job, head = found.job, checkout_of(context.place)
    branch = JobBranch(context, job, found.config)
    tip = branch.local_tip() or branch.first_commit()
    is_untouched = found.config.has_own_branch and not job.landed and head.is_start_of(job)
    may_move = is_untouched and tip != head.commit and has_commit(git_of(context.place), head.commit, tip)
    return [tip, head.commit] if may_move else [tip]


def workers_for(context: Context, options: Options, base: str) -> list[Worker]:
    """The agents that were named, or else each host that is installed and set up. Refuses one that cannot work."""
    hosts = [host_named(name) for name in dict.fromkeys(options.hosts)]
    if not hosts and options.command is None:
        installed = [host for host in all_hosts() if shutil.which(host.program)]
        if not installed:
            programs = alternatives([host.program for host in all_hosts()])
            raise InvalidInput("no-host", f"None of {programs} is on the PATH. Install one, or give --command CMD.")
        hosts = [host for host in installed if _is_set_up(context, host, base)] or installed[:1]
    for host in hosts:
        if not shutil.which(host.program):
            raise InvalidInput("no-host", f"`{host.program}` is not on the PATH. Install it, or name another --host.")
        if not _is_set_up(context, host, base):
            lacks = f"{listed(host.setup_files)} with our hooks: not in {base[:SHORT]}, from which the job starts."
            step = f"Run `board setup {host.name}`, commit what it writes, and run again."
            raise InvalidInput("not-set-up", f"{host.title or host.name} needs {lacks} {step}")
    return [*map(Worker, hosts), *([Worker(command=options.command)] if options.command else [])]


def sound_base(context: Context, options: Options, found: Survey, say: Say) -> tuple[str, list[Worker]]:
    """The first of the bases that has the hosts' setup and passes the check, with the workers for it."""
    *earlier, last = bases_of(context, found)
    for base in earlier:
        try:
            return base, _tried(context, options, found, base, say)
        except (InvalidInput, Refused):
            say("", f"{found.config.target} is unsound at {base[:SHORT]}, and nothing has landed on it yet.")
    return last, _tried(context, options, found, last, say)


def keep_for_job(context: Context, options: Options, job: str) -> None:
    """Put the check and the preparation into git's config, where they bind every landing of the job."""
    git, kept = git_of(context.place), config_for(context.place, job)
    given = {"check": "" if options.no_check and kept.check else options.check, "prepare": options.prepare}
    for name, command in given.items():
        if command is not None:
            git.run("config", "--local", "--replace-all", "--", f"board.{job}.{name}", command)


def end_waiver(context: Context, job: str) -> None:
    """Let `--no-check` end with its run, or it would waive the clone's check for any later job of this name."""
    git_of(context.place).optional("config", "--local", "--unset-all", f"board.{job}.check", "^$")


def _source(context: Context, options: Options) -> PlanSource | None:
    source = read_plan_file(context.place, options.plan, must_be_inside=False) if options.plan else None
    if source and source.file is None:
        steps = "board task add --plan - --job NAME, and then: board run --job NAME"
        raise InvalidInput(
            "bad-usage", f"A piped plan would be added again by each run. Save it in a file, or: {steps}"
        )
    return source


def _job_to_go_on_with(context: Context, given: str | None) -> str:
    if context.store.has_board():
        with context.store.read() as view:
            if given is not None:
                return find_job(view, given)
            jobs = [job for job in view.state.jobs if not view.state.is_finished(job)] or list(view.state.jobs)[-1:]
        if len(jobs) > 1:
            raise InvalidInput("bad-usage", f"Several jobs are open: {listed(jobs, 10)}. Say which: --job {jobs[0]}")
        if jobs:
            return jobs[0]
    raise InvalidInput("unknown-job", "There is no job to go on with. Give a plan: board run PLAN.md")


def _as_asked(context: Context, options: Options, config: Config) -> Config:
    check = "" if options.no_check else (options.check or config.check).strip()
    prepare = config.prepare if options.prepare is None else options.prepare.strip()
    if not check and not options.no_check:
        suggestion = suggest(context.place.root)
        example = f"--check {quoted(suggestion.check) if suggestion else 'CMD'}"
        example += f" --prepare {quoted(suggestion.prepare)}" if suggestion and suggestion.prepare else ""
        ways = f"Add {example}, or --no-check to land work unchecked."
        raise InvalidInput("no-check", f"Only a check can say that a task is done. {ways} {RISK}")
    if context.caller.is_agent and config.check and (check, prepare) != (config.check, config.prepare):
        advice = "Leave out --check, --no-check and --prepare, or ask a person to run it."
        raise Refused("not-yours", f"The job has a check, which only the owner of this clone may change. {advice}")
    return config._replace(check=check, prepare=prepare)


def _is_set_up(context: Context, host: Host, base: str) -> bool:
    found = git_of(context.place).files(base, host.setup_files)
    return len(found) == len(host.setup_files) and b"board-hook" in found[host.setup_files[0]]


def _tried(context: Context, options: Options, found: Survey, base: str, say: Say) -> list[Worker]:
    workers, place, config = workers_for(context, options, base), context.place, found.config
    steps = {name: command for name, command in (("preparation", config.prepare), ("check", config.check)) if command}
    if not steps:
        return workers
    folder = without_link(os.path.join(worktrees_folder(place), f"_{place.board_name}-base-{found.job.name}"))
    scratch = Scratch(git_of(place).folder, place.project.git_dir or "", folder)
    try:
        scratch.reset_to(base)
        for step, command in steps.items():
            say("", f"Trying the {step} on {base[:SHORT]}: {masked(command)}")
            with tempfile.TemporaryDirectory() as temporary:
                log = os.path.join(temporary, "log")
                if failure := run_command(command, folder, log, config.check_timeout, stop_if_cancelled):
                    fails = f"The {step} fails before any agent has worked, on {base[:SHORT]}, with {failure}."
                    step = "It runs in a new worktree, which has only committed files and what --prepare CMD makes."
                    raise Refused("check-failed", f"{fails} {step}\n{telling_end(log, folder)}", has_lines=True)
    finally:
        scratch.remove()
    return workers
