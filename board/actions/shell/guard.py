"""Guarding a shell command: refuse it if it plainly harms another agent's work, and else notice if it did."""

import os
import shlex
from collections.abc import Collection, Sequence

from board.actions.claims.authors import authors_here, note_authors
from board.actions.claims.check import obstacles_to_commit
from board.actions.claims.guard import (
    CONFIG_IS_NOT_EDITED,
    FileToEdit,
    is_board,
    is_git_config,
    is_same_path,
    refuse_edits,
    why_board_is_not_edited,
)
from board.actions.claims.holders import held_by_others, holders_here
from board.actions.claims.overwriting import changes_by, why_not_overwritten
from board.actions.claims.worktrees import files_within, worktree_at
from board.actions.context import Context
from board.actions.shell.commands import Command, Options, commands_in
from board.actions.shell.git_commands import COMMIT, GitImpact, GitImpacts, git_command
from board.actions.shell.git_config import why_config_refused
from board.actions.shell.job_branches import why_branch_refused
from board.actions.shell.shared_git import SharedGit
from board.actions.shell.writes import edits_by, only_appends
from board.actions.team.presence import GONE, agents
from board.document.names import name_key
from board.document.text import gist
from board.git.run import GitFailed
from board.hosts.event import Edit
from board.hosts.shell_words import what_it_may_make
from board.state.claims import overlap
from board.state.paths import RESOURCE, is_glob, split_range
from board.store.place import find_roots
from board.store.store import View
from board.wording import listed, quoted

_MOST_NAMED = 8
# Each watched file is looked at twice for every command.
_MOST_WATCHED = 1000
# How long a new file in a claimed folder, or an agent who has come, can go unnoticed.
_CACHE_SECONDS = 60.0


def why_refused(context: Context, line: str, folder: str) -> str | None:
    """Why the agent may not run this command line. None if it may."""
    with context.store.sidecar.update() as records:
        records.hook_cache.drop_open_run(context.caller.session or "")
    impacts, shared = GitImpacts(), SharedGit(context)
    for command in commands_in(line, os.path.realpath(folder)):
        if refusal := why_config_refused(context, command) or why_branch_refused(context, command):
            return refusal
        git = git_command(command)
        if git and git.program not in ("rm", "mv"):
            refusal = _why_git_refused(context, git, impacts, shared, folder)
        else:
            refusal = _why_program_refused(context, git or command, is_git=git is not None)
            shared.may_have_new_changes = True
        if refusal:
            return refusal
        written = [edit.path for edit in edits_by(command)]
        if _writes_board(context, command, written):
            return why_board_is_not_edited(context)
        if is_git_config(context.place, *written):
            return CONFIG_IS_NOT_EDITED
    return None


def _why_program_refused(context: Context, command: Command, is_git: bool) -> str | None:
    if command.follows_claim or (is_git and Options(command.arguments).has("--cached", "-n", "--dry-run")):
        return None
    edits = edits_by(command)
    refusal = _why_writes_refused(context, edits)
    if refusal or not only_appends(command):
        return refusal or why_not_overwritten(context, edits)
    if context.place.git_dir and (paths := [path for edit in edits if (path := context.place.inside(edit.path))]):
        note_authors(context, context.place.worktree, paths)
    return None


def _writes_board(context: Context, command: Command, paths: Sequence[str]) -> bool:
    place = context.place
    if command.program == "rm":
        # A board that goes with its folder comes back, and that may be a cleanup of something else.
        named = [os.path.realpath(path) for path in map(command.path_of, command.arguments) if path]
        return any(is_same_path(place, path, place.file) for path in named)
    if command.program in ("mv", "cp"):
        # A worktree's copy of a tracked board may be moved or copied with its folder.
        return any(is_same_path(place, path, place.file) for path in paths)
    return any(is_board(place, os.path.realpath(path)) for path in paths)


def _why_writes_refused(context: Context, edits: list[Edit]) -> str | None:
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
        whose = refuse_edits(context, view, shown)
    return f"It would change {gist(listed([file.path for file in blocked]), 300)}; run it without that. {whose}"


def _is_held_by_name(file: FileToEdit) -> bool:
    return any(file.path in claim.paths for claim in file.obstacles)


def _why_git_refused(
    context: Context, command: Command, impacts: GitImpacts, shared: SharedGit, shell_folder: str
) -> str | None:
    folder = os.path.realpath(command.folder or "")
    top, root, git_dir = find_roots(folder)
    if git_dir is None or root != context.place.root or not os.path.isdir(folder):
        return None
    worktree = worktree_at(top, folder)
    try:
        impact = impacts.of(command, worktree)
        refusal = shared.why_refused(command, worktree, top, impact)
    except GitFailed as error:
        impact, refusal, worktree.failure = None, None, error
    if worktree.failure and worktree.failure.is_gits_own and context.store.on_fault:
        context.store.on_fault(f"{worktree.failure}. Until it works, git commands are not guarded.")
    if refusal or impact is None or command.follows_claim:
        return refusal
    authors = authors_here(context, top, impact.files, only_last=impact.effect == COMMIT)
    if impact.effect == COMMIT:
        authors = _without_own_lines(context, authors, impact, top, folder)
    if authors:
        return _refusal_of_git(command, impact, authors, top, shell_folder)
    named = {context.place.inside(path) or "": path for path in impact.named}
    with context.store.read() as view:
        held = holders_here(context, view, top, named)
    return _why_writes_refused(context, [Edit(named[path], is_whole=True) for path in held])


def _without_own_lines(
    context: Context, authors: dict[str, str], impact: GitImpact, top: str, folder: str
) -> dict[str, str]:
    """The `authors` less the files that several hold by lines, and whose changes lie within the caller's own."""
    with context.store.read() as view:
        mine = [each for each in context.claims(view) if context.caller.owns_claim_of(each.holder)]
    claimed = [path for claim in mine for path in claim.paths]
    return {
        path: name
        for path, name in authors.items()
        if not overlap(claimed, [path], context.place.folds_case)
        or obstacles_to_commit(context, worktree_at(top, folder), [path], is_staged=path in impact.staged)
    }


def _refusal_of_git(command: Command, impact: GitImpact, authors: dict[str, str], top: str, shell_folder: str) -> str:
    others = [path for path in impact.files if path not in authors and not path.startswith(".agent/")]
    narrower = f"Name only your own files: {impact.narrower} -- {_as_arguments(others, top, shell_folder)} | or ask"
    ask = f"board post question TEXT --to {quoted(authors[min(authors)])}"
    way = narrower if impact.narrower else "Ask them to save those first"
    return f"`git {command.program}` would {impact.effect} {changes_by(authors)}. {way}: {ask}"


def _as_arguments(paths: Collection[str], top: str, folder: str) -> str:
    if not 0 < len(paths) <= _MOST_NAMED:
        return "YOUR_FILES"
    start = os.path.realpath(folder)
    return shlex.join(os.path.relpath(os.path.join(top, path), start).replace(os.sep, "/") for path in sorted(paths))


def watch_held_files(context: Context, actor: str, line: str) -> None:
    """Note the files that others hold before a command runs, so that a change to them is noticed.

    The verdict is cached, so the hook can do this by itself for as long as others hold the same.
    """
    top, now = context.place.worktree, context.now()
    with context.store.read() as view:
        held, claim_ids = _held_paths_and_claims(context, view)
    wide = [path for path in held if is_glob(path) or os.path.isdir(os.path.join(top, path))]
    files = [*(path for path in held if path not in wide), *files_within(context.place, wide)]
    watched = [os.path.join(top, *path.split("/")) for path in files[:_MOST_WATCHED]]
    with context.store.update() as view:
        view.hook_cache.begin_command(actor, watched)
        words, commits, stashes = what_it_may_make(line)
        view.hook_cache.begin_run(actor, top, words, commits=commits, stashes=stashes)
        version = view.last_seen.version()
        if not version or actor != context.caller.session or _held_paths_and_claims(context, view) != (held, claim_ids):
            return
        own = [name_key(name) for name in (*context.caller.session_names, *context.caller.parent_names)]
        others = [
            agent for agent in agents(context, view) if agent.activity != GONE and name_key(agent.name) not in own
        ]
        ends = [claim.expires for claim in view.state.claims.values() if claim.expires and claim.expires > now]
        grounds = {"worktree": top, "own": own, "held": held, "watched": watched, "has_company": bool(others or held)}
        view.hook_cache.allow_commands(actor, version, grounds, now=now, until=min([now + _CACHE_SECONDS, *ends]))


def _held_paths_and_claims(context: Context, view: View) -> tuple[list[str], list[str]]:
    """What others hold in this worktree, and the ids of their claims."""
    theirs = held_by_others(context, view, context.place.worktree)
    paths = {split_range(path)[0] for claim in theirs for path in claim.paths if not path.startswith(RESOURCE)}
    return sorted(paths), [claim.id for claim in theirs]


def tell_of_changes(context: Context, files: Sequence[str], since: float) -> None:
    """Leave notices, for the caller and each holder, of held files that changed while the caller's command ran."""
    paths = {path: file for file in files if (path := context.place.inside(file))}
    with context.store.update() as view:
        changed: dict[str, list[str]] = {}
        for path, holder in holders_here(context, view, context.place.worktree, paths).items():
            if not any(
                view.hook_cache.may_have_changed(each, paths[path], since) for each in _sessions_of(view, holder)
            ):
                changed.setdefault(holder, []).append(path)
        for holder, theirs in changed.items():
            what, about = gist(listed(theirs, 3), 120), f"changed {since} {name_key(holder)}"
            mine = f"{what}, which {holder} holds, changed while your command ran. If that was its doing, tell them"
            view.inbox.leave_notice(context.me, about, f"{mine}: board post TEXT --to {quoted(holder)}")
            unseen = f"while a command of {context.me} ran, and no edit of yours was seen"
            view.inbox.leave_notice(holder, about, f"{what}, which you hold, changed {unseen}. Read it again first.")


def _sessions_of(view: View, name: str) -> list[str]:
    """The sessions whose edits may be this agent's: its own, its subagents' and its parent's.

    Its subagents may edit what it holds, and some hosts report a subagent's steps as its parent's.
    """
    own = view.sessions.with_name(name)
    subagents = [each for session in own for each in view.sessions.subagents_of(session.id)]
    return [*(session.id for session in (*own, *subagents)), *(session.parent for session in own if session.parent)]
