"""Checking what `board setup` installs, and the board's own files. Each fault comes with its fix."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from board.actions.context import Context
from board.actions.team.unguarded import why_unguarded
from board.document.text import gist
from board.errors import BoardError, retried
from board.hosts.host import Host
from board.hosts.registry import NAMES, all_hosts
from board.setup import entries, formatters, git_guard, run, suggested_check
from board.setup.hosts import (
    ProjectFiles,
    has_user_hooks,
    home_workspace,
    in_project,
    in_use,
    installed,
    sandbox_advice,
    steps_for,
    steps_for_subfolders,
)
from board.setup.steps import Outcome, Workspace
from board.store import locks
from board.store.clone import declined_user_hooks
from board.store.hook_log import failures_path, logged_failures
from board.store.mounts import doubtful_type
from board.store.place import Place
from board.store.settings import load_settings
from board.store.shared_folder import ADVICE, risk_on
from board.store.store import Store
from board.wording import quoted

OK = "ok"
NOTE = "note"
FAULT = "fault"
_LOCK_SECONDS = 3.0


class Check(NamedTuple):
    """One result of `doctor`. `state` is `ok`, `note` or `fault`, and only a fault fails the command."""

    name: str
    state: str
    message: str
    fix: str | None = None


def examine(context: Context) -> list[Check]:
    """Run every check."""
    place = context.place
    project = ProjectFiles(place)
    return [
        *_own_files(place),
        *_programs(),
        *_hosts(place, project),
        *_session(context),
        *_formatters(project),
        *_git(place, project),
        *_landing(place),
        _hook_failures(place),
    ]


def _own_files(place: Place) -> Iterator[Check]:
    """Check the settings, the board, its folder, its lock and the sidecar. Each needs the one before it to pass."""
    store = Store(place)
    try:
        store.settings = load_settings(place.agent_folder)
    except BoardError as error:
        yield Check("settings", FAULT, "Until this is mended, commands fail.", error.message)
        return
    if store.settings.remote and not store.has_board():
        yield Check("board", OK, f"It is not here yet. The first command fetches it from {store.settings.remote}.")
        return
    yield _board(store)
    if not os.path.isfile(place.file):
        return
    if fault := _unwritable_folder(place):
        yield fault
        return
    if file_system := doubtful_type(os.path.dirname(place.file)):
        yield Check("file system", NOTE, risk_on(file_system), ADVICE)
    lock = _lock(store)
    yield lock
    if lock.state == OK:
        yield _sidecar(store)


def _board(store: Store) -> Check:
    try:
        _read_board(store)
    except BoardError as error:
        return Check("board", FAULT, "The board cannot be read.", error.message)
    return Check("board", OK, store.place.shown(store.place.board))


@retried
def _read_board(store: Store) -> None:
    with store.read():
        pass


def _unwritable_folder(place: Place) -> Check | None:
    folder = os.path.dirname(place.file)
    try:
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        fix = " ".join(["Allow it.", *sandbox_advice(place, all_hosts())])
        return Check("folder", FAULT, f"Cannot write in {folder}: {error.strerror}.", fix)
    return None


def _lock(store: Store) -> Check:
    try:
        with locks.locked(store.place.beside("lock"), min(store.settings.lock_timeout, _LOCK_SECONDS)):
            return Check("lock", OK, "It can be taken.")
    except BoardError as error:
        return Check("lock", FAULT, "The lock cannot be taken, so nobody can post.", error.message)


@retried
def _sidecar(store: Store) -> Check:
    path = store.sidecar.path
    with store.sidecar.update() as records:
        if records.is_shared:
            return Check("sidecar", OK, store.place.shown(path))
    lost = "It cannot be used, so there are no automatic holds, session names or read marks."
    return Check("sidecar", FAULT, lost, f"Make {path} writable, or delete it: no post is lost.")


def _programs() -> Iterator[Check]:
    missing = run.missing_programs()
    for program in missing:
        yield Check("programs", FAULT, f"{program} is not on the PATH.", run.PUT_ON_PATH)
    if not missing:
        yield Check("programs", OK, "board and board-hook are on the PATH.")
    if not run.has_mcp():
        yield Check("mcp", NOTE, "The MCP server cannot start without its extra.", run.INSTALL_MCP)


def _hosts(place: Place, project: ProjectFiles) -> Iterator[Check]:
    """Check the setup of each host that has some of it, or else of each that the project seems to use."""
    outcomes = {host: _dry_run(project, host) for host in all_hosts()}
    with_hooks = installed(project)
    shared = {outcome.path for host in with_hooks for outcome in outcomes[host]}
    begun = []
    for host in all_hosts():
        if host in with_hooks or _has_own_entry(outcomes[host], shared):
            begun.append(host)
            shared.update(outcome.path for outcome in outcomes[host])
    expected = begun or in_project(project)

    has_linked_worktrees = place.git_dir and os.path.isdir(os.path.join(place.git_dir, "worktrees"))
    for host in expected:
        yield from _setup_of(host, outcomes[host])
        yield from _subfolders(place, project, host)
        if has_linked_worktrees:
            for advice in sandbox_advice(place, [host]):
                yield Check(host.name, NOTE, "This repository has linked worktrees.", advice)
    for host in in_use(project):
        if host not in expected and not has_user_hooks(project, host):
            yield Check(host.name, NOTE, "It seems to be in use, and is not set up.", f"board setup {host.name}")
    uses_only_git = place.git_dir and "merge=board" in project.text_of(".gitattributes")
    if not expected and not uses_only_git and not any(has_user_hooks(project, host) for host in all_hosts()):
        yield Check("hooks", FAULT, "No coding agent is set up here.", f"board setup {'|'.join(NAMES)}")
    for host in expected:
        for state, name, message, fix in host.faults(project):
            yield Check(name, state, message, fix)


def _dry_run(project: ProjectFiles, host: Host) -> list[Outcome]:
    """What setup would do for this host, to the files as they are and not as another host's steps would leave them."""
    workspace = Workspace(project.root, is_dry=True)
    return run.one_for_each([workspace.apply(step) for step in steps_for(project, host)])


def _has_own_entry(outcomes: list[Outcome], shared: set[str]) -> bool:
    """Whether the host's hooks or server are installed in a file that is not `shared`.

    A file that a host with hooks also reads may be there for that host's sake.
    """
    return any(
        outcome.what in (entries.HOOKS, entries.SERVER) and outcome.action == "unchanged"
        for outcome in outcomes
        if outcome.path not in shared
    )


def _setup_of(host: Host, outcomes: list[Outcome]) -> Iterator[Check]:
    """Check one host's files, given the outcomes of a dry run."""
    command = f"board setup {host.name}"
    # With --no-allow, the user may have left it out on purpose.
    optional = [each for each in outcomes if each.what == entries.ALLOWED and not each.problem]
    yield from _checks_from(host.name, [each for each in outcomes if each not in optional], command)
    if any(each.action != "unchanged" for each in optional):
        yield Check(host.name, NOTE, "Everyday commands may ask for permission, and fail when headless.", command)


def _subfolders(place: Place, project: ProjectFiles, host: Host) -> Iterator[Check]:
    """Check that a session which starts in a subfolder is guarded."""
    if host.finds_hooks_from_subfolder:
        return
    command, is_declined = f"board setup {host.name}", declined_user_hooks(place)
    if not has_user_hooks(project, host):
        state = NOTE if is_declined else FAULT
        yield Check(host.name, state, "A session that starts in a subfolder is not guarded.", command)
    elif not is_declined:
        workspace = home_workspace(is_dry=True)
        yield from _checks_from(
            host.name, [workspace.apply(step) for step in steps_for_subfolders(project, host)], command
        )


def _session(context: Context) -> Iterator[Check]:
    """Check that the session is guarded, if `doctor` runs in a host's shell."""
    with suppress(BoardError):
        if found := why_unguarded(context):
            yield Check("session", FAULT, found.problem, found.remedy)


def _formatters(project: ProjectFiles) -> Iterator[Check]:
    workspace = Workspace(project.root, is_dry=True)
    outcomes = [workspace.apply(step) for step in formatters.steps(project.root)]
    if outcomes:
        command = " ".join(["board setup", *(host.name for host in installed(project))])
        yield from _checks_from("formatters", outcomes, command)
    for advice in formatters.advice(project.root):
        yield Check("formatters", NOTE, "A formatter may rewrite posts.", advice)


def _git(place: Place, project: ProjectFiles) -> Iterator[Check]:
    if not place.git_dir:
        return
    try:
        if git_guard.is_in_use(project.root):
            outcomes = git_guard.apply(Workspace(project.root, is_dry=True), remove=False)
            yield from _checks_from("git", outcomes, "board setup git")
        else:
            yield Check("git", NOTE, "Edits made through a shell are not checked at commit.", "board setup git")
    except BoardError as error:
        yield Check("git", FAULT, error.message, "Make `git status` work in this folder.")


def _landing(place: Place) -> Iterator[Check]:
    """Show what runs before work lands, or suggest something. To have no check is no fault."""
    if not place.git_dir or git_guard.why_git_fails(Path(place.worktree)):
        return
    for key, command in suggested_check.configured(place.worktree).items():
        yield Check("check", OK, f"{gist(key, 100)} is: {gist(command, 500)}")
    if advice := suggested_check.advice(place.worktree):
        yield Check("check", NOTE, f"{advice.text}.", advice.command)
    else:
        yield Check("check", OK, suggested_check.RISK)


def _checks_from(name: str, outcomes: list[Outcome], command: str) -> Iterator[Check]:
    """Turn the outcomes of a dry run into checks. Whatever setup would change is a fault."""
    for outcome in outcomes:
        if outcome.problem:
            yield Check(name, FAULT, f"{outcome.path}: {outcome.problem}.", f"Mend the file, then run: {command}")
        elif outcome.action != "unchanged":
            yield Check(name, FAULT, f"{outcome.path}: missing or out of date: {outcome.what}.", command)
    if all(outcome.action == "unchanged" for outcome in outcomes):
        yield Check(name, OK, ", ".join(dict.fromkeys(outcome.path for outcome in outcomes)))


def _hook_failures(place: Place) -> Check:
    lines = logged_failures(place)
    if not lines:
        return Check("hook failures", OK, "None recorded.")
    fix = f"Mend the cause, then delete {quoted(place.shown(failures_path(place)))}"
    return Check("hook failures", FAULT, f"{len(lines)} recorded; the agent carried on. The last: {lines[-1]}", fix)
