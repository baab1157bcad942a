"""One run of `board setup`: which steps it takes, and what is left for the user."""

import shutil
from collections.abc import Iterable, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from board.actions.check_in import around_command
from board.actions.context import Context
from board.actions.upkeep.archive import init
from board.errors import InvalidInput
from board.hosts.allowed import COMMANDS
from board.hosts.host import Host
from board.hosts.registry import NAMES, all_hosts
from board.setup import formatters, git_guard, suggested_check
from board.setup.entries import ALLOWED
from board.setup.hosts import (
    ProjectFiles,
    has_user_hooks,
    home_workspace,
    in_use,
    installed,
    instructions_step,
    sandbox_advice,
    steps_for,
    steps_for_subfolders,
)
from board.setup.steps import Outcome, Step, Workspace
from board.store.clone import note_setup, note_user_hooks
from board.store.place import Place
from board.wording import suggestion

GIT = "git"
INSTALL_MCP = "install agent-board[mcp], as with `pip install '.[mcp]'` in its clone"
PUT_ON_PATH = "Install it where your agents find it, as with `uv tool install '.[mcp]'` in its clone"
_WHY_USER_HOOKS = (
    "The hooks in your home folder guard sessions that start in a subfolder, where the host reads none of the "
    "project's settings. They allow nothing, and act only in projects that have a board. To leave them out, add "
    "--no-user."
)
_USER_HOOKS_STAY = (
    "The hooks in your home folder stay, since other projects use them. They act wherever there is a board, here too."
)


class SetupOptions(NamedTuple):
    """The options of the command."""

    dry_run: bool
    remove: bool
    for_user: bool
    no_user: bool
    no_allow: bool


class SetupReport(NamedTuple):
    """What one run did or would do, and what is left for the user."""

    targets: list[str]
    outcomes: list[Outcome]
    to_do: list[str]
    is_dry: bool
    # What agents may now run with no prompt.
    allowed: Sequence[str] = ()
    # What the user should know, and need not act on.
    notes: Sequence[str] = ()

    @property
    def is_complete(self) -> bool:
        return not any(outcome.problem for outcome in self.outcomes)

    def to_json(self) -> dict[str, Any]:
        return {
            "hosts": self.targets,
            "changes": [outcome._asdict() for outcome in self.outcomes],
            "to_do": self.to_do,
            "dry_run": self.is_dry,
            "allowed": list(self.allowed),
            "notes": list(self.notes),
        }


def set_up(context: Context, named: Sequence[str], options: SetupOptions) -> SetupReport:
    """Install or remove the `named` targets, in the project or in the user's own settings, as the options say."""
    is_dry, allow = options.dry_run, not options.no_allow
    if options.for_user and options.no_user:
        raise InvalidInput("bad-usage", "Give --user or --no-user, not both.")
    if options.for_user and options.remove:
        return _remove_for_user(context.place, named, is_dry)
    if options.for_user:
        return _install_for_user(context.place, named, is_dry, allow)
    if options.remove:
        return remove(context, named, is_dry)
    return install(context, named, is_dry, allow, user_hooks=not options.no_user)


def install(
    context: Context, named: Sequence[str], is_dry: bool, allow: bool = True, user_hooks: bool = True
) -> SetupReport:
    """Set up the project. With `user_hooks`, hosts that need it for subfolders get the hooks in the home folder too."""
    place, project = context.place, ProjectFiles(context.place)
    targets = _checked_targets(place, named) or [host.name for host in in_use(project)]
    hosts, workspace = _hosts_among(targets), Workspace(project.root, is_dry)

    is_new = not context.store.exists()
    if not is_dry:
        with around_command(context):
            is_new = init(context, project=None, track=False)
        note_setup(place)
    outcomes = [Outcome(workspace.shown(Path(place.board)), "the board", "added" if is_new else "unchanged")]

    steps = _steps(project, hosts) if targets else [instructions_step(project.root / "AGENTS.md")]
    outcomes += _install_steps(workspace, [*steps, *formatters.steps(project.root)], allow)
    if GIT in targets:
        outcomes += git_guard.apply(workspace, remove=False)

    to_do, notes = _to_do(place, project, targets), []
    if needy := [host for host in hosts if not host.finds_hooks_from_subfolder]:
        if not is_dry:
            note_user_hooks(place, is_declined=not user_hooks)
        steps = [step for host in needy for step in steps_for_subfolders(project, host)]
        at_home = _install_steps(home_workspace(is_dry), steps, allow) if user_hooks else []
        outcomes += at_home
        if any(outcome.action == "added" for outcome in at_home):
            notes.append(_WHY_USER_HOOKS)
        if any(outcome.problem for outcome in at_home):
            to_do.append("Sessions that start in a subfolder are not guarded. To do without that, add --no-user.")
        elif not user_hooks and (names := [host.name for host in needy if not has_user_hooks(project, host)]):
            to_do.append(f"To guard sessions that start in a subfolder too: board setup {' '.join(names)}")
    return SetupReport(targets, outcomes, to_do, is_dry, _allowed(hosts, allow), notes)


def remove(context: Context, named: Sequence[str], is_dry: bool) -> SetupReport:
    """Remove the setup of these targets, or of all. The board stays, and so do files that a remaining host reads."""
    place, project = context.place, ProjectFiles(context.place)
    git_fault = git_guard.why_git_fails(project.root) if place.git_dir else None
    has_git = place.git_dir and not git_fault
    targets = _checked_targets(place, named) or ([*NAMES, GIT] if has_git else [*NAMES])
    staying = [host for host in installed(project) if host.name not in targets]
    needed = {(step.path.resolve(), step.what) for step in _steps(project, staying)}
    steps = [step for step in _steps(project, _hosts_among(targets)) if (step.path.resolve(), step.what) not in needed]
    keeps_git = GIT not in targets and has_git and git_guard.is_in_use(project.root)
    if not staying and not keeps_git:
        steps += formatters.steps(project.root)

    workspace = Workspace(project.root, is_dry)
    outcomes = _remove_steps(workspace, steps)
    if GIT in targets:
        outcomes += git_guard.apply(workspace, remove=True)
    to_do = [f"The git guard was not looked for. {git_fault}"] if git_fault and not named else []
    notes = []
    if names := [host.name for host in _hosts_among(targets) if has_user_hooks(project, host)]:
        notes.append(f"{_USER_HOOKS_STAY} To take them out: board setup {' '.join(names)} --user --remove")
    return SetupReport(targets, outcomes, to_do, is_dry, notes=notes)


def missing_programs() -> list[str]:
    return [program for program in ("board", "board-hook") if not shutil.which(program)]


def has_mcp() -> bool:
    return find_spec("mcp") is not None


def one_for_each(outcomes: Sequence[Outcome]) -> list[Outcome]:
    """The outcomes without repeats: for each file and purpose the first that is news, and each file's problem once."""
    found: dict[tuple[str, str], Outcome] = {}
    for outcome in outcomes:
        key = (outcome.path, outcome.problem or outcome.what)
        if key not in found or found[key].action == "unchanged":
            found[key] = outcome
    return list(found.values())


def _install_for_user(place: Place, named: Sequence[str], is_dry: bool, allow: bool = True) -> SetupReport:
    """Install hooks in the user's own settings. They act in every project that has a board, and make none."""
    project = ProjectFiles(place)
    targets = _checked_targets_for_user(place, named) or [host.name for host in in_use(project)]
    hosts = _hosts_among(targets)
    outcomes = _install_steps(home_workspace(is_dry), _steps(project, hosts, for_user=True), allow)
    to_do = _before_first_session(targets)
    return SetupReport(targets, outcomes, to_do, is_dry, _allowed(hosts, allow))


def _remove_for_user(place: Place, named: Sequence[str], is_dry: bool) -> SetupReport:
    targets = _checked_targets_for_user(place, named) or [*NAMES]
    steps = _steps(ProjectFiles(place), _hosts_among(targets), for_user=True)
    return SetupReport(targets, _remove_steps(home_workspace(is_dry), steps), to_do=[], is_dry=is_dry)


def _checked_targets(place: Place, named: Sequence[str]) -> list[str]:
    """The targets that these words name, each once and under its own name. Raises for an unknown one."""
    own_names = {word: host.name for host in all_hosts() for word in host.also_called}
    targets = list(dict.fromkeys(own_names.get(name.lower(), name.lower()) for name in named))
    known = [*NAMES, GIT]
    for target in targets:
        if target not in known:
            hint = suggestion(target, known) or f" Name any of: {', '.join(known)}."
            raise InvalidInput("unknown-host", f'There is no setup for "{target[:40]}".{hint}')
    if GIT in targets and not place.git_dir:
        raise InvalidInput("no-repository", "`board setup git` needs a repository. Run `git init` first.")
    return targets


def _checked_targets_for_user(place: Place, named: Sequence[str]) -> list[str]:
    if GIT in map(str.lower, named):
        raise InvalidInput("bad-usage", "The git guard belongs to one clone. Run `board setup git` without --user.")
    return _checked_targets(place, named)


def _hosts_among(targets: Sequence[str]) -> list[Host]:
    by_name = {host.name: host for host in all_hosts()}
    return [by_name[target] for target in targets if target != GIT]


def _steps(project: ProjectFiles, hosts: Iterable[Host], for_user: bool = False) -> list[Step]:
    """The steps of all these hosts. Two may have the same step, and the second then finds nothing to do."""
    return [step for host in hosts for step in steps_for(project, host, for_user)]


def _install_steps(workspace: Workspace, steps: Sequence[Step], allow: bool) -> list[Outcome]:
    """Apply the steps. Without `allow`, what an earlier run allowed is taken back."""
    return one_for_each([workspace.apply(step, remove=step.what == ALLOWED and not allow) for step in steps])


def _remove_steps(workspace: Workspace, steps: Sequence[Step]) -> list[Outcome]:
    # What is allowed goes first, since it may stand inside the server's entry.
    in_order = sorted(steps, key=lambda step: step.what != ALLOWED)
    return one_for_each([workspace.apply(step, remove=True) for step in in_order])


def _allowed(hosts: Sequence[Host], allow: bool) -> list[str]:
    return [*(f"board {command}" for command in COMMANDS), "the board's MCP tools"] if hosts and allow else []


def _before_first_session(targets: list[str]) -> list[str]:
    to_do = [f"{program} is not on the PATH. {PUT_ON_PATH}" for program in missing_programs()]
    if not targets:
        to_do.append(f"No coding agent was found, so no hooks are installed. Name yours: board setup {'|'.join(NAMES)}")
    return to_do + [host.to_trust for host in _hosts_among(targets)]


def _to_do(place: Place, project: ProjectFiles, targets: list[str]) -> list[str]:
    hosts, to_do = _hosts_among(targets), _before_first_session(targets)
    if hosts and not has_mcp():
        to_do.append(f"The MCP server needs its extra: {INSTALL_MCP}")
    to_do += formatters.advice(project.root)
    if not place.git_dir:
        return to_do

    to_do += sandbox_advice(place, hosts)
    for host in hosts:
        to_do += host.left_to_do(project)
    if hosts:
        to_do.append("Commit these files, so that every clone and worktree has them.")
    if GIT in targets:
        to_do += git_guard.advice(project.root)
    elif git_fault := git_guard.why_git_fails(project.root):
        to_do.append(f"Until git works here, changes made through a shell are not noticed. {git_fault}")
    elif not git_guard.is_in_use(project.root):
        to_do.append("To catch edits made through a shell when they are committed: board setup git")
    if not git_guard.why_git_fails(project.root) and (advice := suggested_check.advice(place.worktree)):
        to_do.append(f"{advice.text}: {advice.command}")
    return to_do
