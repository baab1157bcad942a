"""Before a shell command: refusing what plainly harms another agent's work. What is not understood goes ahead."""

import os
import shlex
from collections.abc import Collection

from board.actions.claims.file_to_edit import FileToEdit, is_same, refuse
from board.actions.claims.guard import is_board, why_board_is_not_edited
from board.actions.claims.obstacles import obstacles_to_commit
from board.actions.shell.commands import Command, commands_in
from board.actions.shell.options import Options
from board.actions.shell.sweeps import COMMIT, Sweep, Sweeps, git_command
from board.actions.shell.writes import edits_by
from board.core.authors import authors_here, holders_here
from board.core.checkout import worktree_at
from board.core.context import Context
from board.document.text import gist
from board.hosts.event import Edit
from board.state.claims import overlap
from board.storage.git.run import GitFailed
from board.storage.locate import find_roots
from board.wording import listed, quoted

_MOST_NAMED = 8


def why_refused(context: Context, line: str, folder: str) -> str | None:
    sweeps = Sweeps()
    for command in commands_in(line, os.path.realpath(folder)):
        refusal = None if command.follows_claim else _of_others_work(context, command, sweeps, folder)
        if refusal:
            return refusal
        if _writes_board(context, command):
            return why_board_is_not_edited(context)
    return None


def _of_others_work(context: Context, command: Command, sweeps: Sweeps, folder: str) -> str | None:
    git = git_command(command)
    if git is None:
        return _of_writes(context, edits_by(command))
    if git.program in ("rm", "mv"):
        is_harmless = Options(git.arguments).has("--cached", "-n", "--dry-run")
        return None if is_harmless else _of_writes(context, edits_by(git))
    return _of_git(context, git, sweeps, folder)


def _writes_board(context: Context, command: Command) -> bool:
    place = context.place
    paths = [edit.path for edit in edits_by(command)]
    if command.program == "rm":
        # A board that goes with its folder comes back, and that may be a cleanup of something else.
        named = [os.path.realpath(path) for path in map(command.path_of, command.arguments) if path]
        return any(is_same(place, path, place.file) for path in named)
    if command.program in ("mv", "cp"):
        # A worktree's copy of a tracked board may be moved or copied with its folder.
        return any(is_same(place, path, place.file) for path in paths)
    return any(is_board(place, os.path.realpath(path)) for path in paths)


def _of_writes(context: Context, edits: list[Edit]) -> str | None:
    paths = {edit: path for edit in edits if (path := context.place.inside(edit.path))}
    if not paths:
        return None
    with context.store.read() as view:
        claims, live_holds = context.claims(view), view.leases.holds(context.now())
        files = (FileToEdit(context, edit, path, claims, live_holds) for edit, path in paths.items())
        blocked = [file for file in files if file.obstacles]
    if blocked and context.place.git_dir:
        # A cache or a build's output in a claimed folder is nobody's work.
        top = blocked[0].worktree
        ignored = worktree_at(top, top).ignored([file.edit.path for file in blocked])
        blocked = [file for file in blocked if file.edit.path not in ignored or _is_held_by_name(file)]
    if not blocked:
        return None
    shown = blocked[:_MOST_NAMED]
    with context.store.update() as view:
        whose = refuse(context, view, shown)
    return f"It would change {gist(listed([file.path for file in blocked]), 300)}; run it without that. {whose}"


def _is_held_by_name(file: FileToEdit) -> bool:
    return any(file.path in claim.paths for claim in file.obstacles)


def _of_git(context: Context, command: Command, sweeps: Sweeps, shell_folder: str) -> str | None:
    folder = os.path.realpath(command.folder or "")
    top, root, git_dir = find_roots(folder)
    if git_dir is None or root != context.place.root or not os.path.isdir(folder):
        return None
    worktree = worktree_at(top, folder)
    try:
        sweep = sweeps.of(command, worktree)
    except GitFailed as error:
        sweep, worktree.failure = None, error
    if worktree.failure and worktree.failure.is_gits_own and context.store.on_fault:
        context.store.on_fault(f"{worktree.failure}. Until it works, git commands are not guarded.")
    if sweep is None:
        return None
    authors = authors_here(context, worktree, top, sweep.files)
    if sweep.effect == COMMIT:
        authors = _without_own_lines(context, authors, sweep, top, folder)
    if authors:
        return _refusal_of_sweep(command, sweep, authors, top, shell_folder)
    named = {context.place.inside(path) or "": path for path in sweep.named}
    with context.store.read() as view:
        held = holders_here(context, view, top, named)
    return _of_writes(context, [Edit(named[path], is_whole=True) for path in held])


def _without_own_lines(
    context: Context, authors: dict[str, str], sweep: Sweep, top: str, folder: str
) -> dict[str, str]:
    """In a file that several hold by lines, a change within the caller's own is the caller's."""
    with context.store.read() as view:
        mine = [each for each in context.claims(view) if context.caller.owns_claim_of(each.holder)]
    claimed = [path for claim in mine for path in claim.paths]
    return {
        path: name
        for path, name in authors.items()
        if not overlap(claimed, [path], context.place.folds_case)
        or obstacles_to_commit(context, worktree_at(top, folder), [path], is_staged=path in sweep.staged)
    }


def _refusal_of_sweep(command: Command, sweep: Sweep, authors: dict[str, str], top: str, shell_folder: str) -> str:
    by_name: dict[str, list[str]] = {}
    for path, name in sorted(authors.items()):
        by_name.setdefault(name, []).append(path)
    whose = "; ".join(f"{name}'s changes to {gist(listed(paths), 300)}" for name, paths in list(by_name.items())[:3])
    others = [path for path in sweep.files if path not in authors and not path.startswith(".agent/")]
    narrower = f"{sweep.narrower} -- {_as_arguments(others, top, shell_folder)}"
    ask = f"board post question TEXT --to {quoted(next(iter(by_name)))}"
    return f"`git {command.program}` would {sweep.effect} {whose}. Name only your own files: {narrower} | or ask: {ask}"


def _as_arguments(paths: Collection[str], top: str, folder: str) -> str:
    if not 0 < len(paths) <= _MOST_NAMED:
        return "YOUR_FILES"
    start = os.path.realpath(folder)
    return shlex.join(os.path.relpath(os.path.join(top, path), start).replace(os.sep, "/") for path in sorted(paths))
