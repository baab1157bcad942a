"""Git commands that act on what agents share: a checkout's branch and HEAD, the stash, and the worktrees."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from board.actions.claims.authors import authors_here, makers_of_commits, makers_of_stashes, others_here, work_in
from board.actions.claims.holders import is_own
from board.actions.claims.overwriting import changes_by
from board.actions.claims.worktrees import shown_worktree, worktree_at
from board.actions.context import Context
from board.actions.shell.commands import Command, Options
from board.actions.shell.git_commands import GitImpact, known, options_of, paths_to_check_out
from board.document.names import name_key
from board.document.text import gist
from board.git.folders import branch_in
from board.wording import quoted

if TYPE_CHECKING:
    from board.git.worktree import Worktree

_NEW_BRANCH = ("-b", "-B", "-c", "-C", "--create", "--force-create", "--orphan")
_IN_PROGRESS = ("--continue", "--abort", "--skip", "--quit", "--edit-todo", "--show-current-patch")
_ALWAYS_REWRITING = ("-i", "--interactive", "--onto", "-f", "--force-rebase", "--no-ff", "--autosquash", "--signoff")


class _Harm(NamedTuple):
    """What a command would do to the work of the agent `name`, and the safe `way`, if there is one."""

    name: str
    what: str
    way: str = ""


class _Call(NamedTuple):
    """One git command, with the worktree in which it runs and that one's root."""

    command: Command
    options: Options
    worktree: Worktree
    top: str


class SharedGit:
    """Judges the git commands of one line, in order, since one changes what the next acts on."""

    def __init__(self, context: Context) -> None:
        self._context = context
        # Whether an earlier command of the line may have changed files.
        self.may_have_new_changes = False
        # How many commits and entries of the stash the line has made so far.
        self._commits = 0
        self._stashes = 0
        # After a change of branch, HEAD is no longer what git now says.
        self._is_head_known = True
        self._others: set[str] | None = None

    def why_refused(self, command: Command, worktree: Worktree, top: str, impact: GitImpact | None) -> str | None:
        """Why the command may not run. `impact` is what it does to uncommitted files."""
        judges: dict[str, Callable[[_Call], _Harm | None]] = {
            "checkout": self._checkout,
            "switch": self._switch,
            "bisect": self._bisect,
            "commit": self._commit,
            "reset": self._reset,
            "rebase": self._rebase,
            "pull": self._autostash,
            "merge": self._autostash,
            "stash": self._stash,
            "worktree": self._worktree,
            "clean": self._clean,
        }
        options = options_of(command)
        if options is None or command.program not in judges or not self._others_here():
            return None
        if command.program == "stash" and impact and (impact.files or self.may_have_new_changes):
            self._stashes += 1
        harm = judges[command.program](_Call(command, options, worktree, top))
        if harm is None:
            return None
        ask = f"board post question TEXT --to {quoted(harm.name)}"
        return f"`git {command.program}` would {harm.what}. " + (
            f"{harm.way} | or ask: {ask}" if harm.way else f"Ask them: {ask}"
        )

    def _others_here(self) -> set[str]:
        if self._others is None:
            with self._context.store.read() as view:
                self._others = others_here(self._context, view)
        return self._others

    def _authors(self, call: _Call, untracked: str) -> dict[str, str]:
        return authors_here(self._context, call.top, call.worktree.uncommitted(untracked=untracked))

    # The branch

    def _checkout(self, call: _Call) -> _Harm | None:
        return None if paths_to_check_out(call.command, call.options, call.worktree) else self._switch(call)

    def _switch(self, call: _Call) -> _Harm | None:
        options, worktree = call.options, call.worktree
        current, new = branch_in(worktree.repository), options.value(*_NEW_BRANCH)
        if None in options.operands:
            # It may be a path, or the branch that is checked out.
            self._is_head_known = False
            return None
        start = next(iter(known(options.operands)), "HEAD")
        start = "@{-1}" if start == "-" else start
        if new == current:
            return self._rewriting(call, "drop", [f"{start}..HEAD"])
        stays = start in ("HEAD", "@", current) and not options.has(*_NEW_BRANCH, "--detach", "-d")
        if stays or not (worktree.is_commit(start) or worktree.is_branch_of_remote(start)):
            return None
        target = ["-b", new or "BRANCH", start] if options.has(*_NEW_BRANCH) else [start]
        if options.has("--detach", "-d"):
            target.insert(0, "--detach")
        return self._leaving_branch(call, start, target)

    def _bisect(self, call: _Call) -> _Harm | None:
        is_start = call.options.operands[:1] == ["start"] and not call.options.has("--no-checkout")
        return self._leaving_branch(call, "HEAD", ["--detach"]) if is_start else None

    def _leaving_branch(self, call: _Call, start: str, target: Sequence[str]) -> _Harm | None:
        """The harm of checking out another branch. `target` are the arguments that give that a worktree instead."""
        name = re.sub(r"[^\w.-]+", "-", f"{os.path.basename(call.top)} {self._context.me}").lower()
        folder = os.path.relpath(os.path.join(os.path.dirname(call.top), name), self._context.place.cwd)
        way = f"Use a worktree of your own: {shlex.join(['git', 'worktree', 'add', folder, *target])}"
        if authors := self._authors(call, untracked="all"):
            return _Harm(authors[min(authors)], f"move {changes_by(authors)} to another branch", way)
        harm = self._rewriting(call, "hide", [f"{start}..HEAD"], way) if call.worktree.is_commit(start) else None
        self._is_head_known = self._is_head_known and start == "HEAD"
        if harm is None:
            return None
        with self._context.store.read() as view:
            # The commits stay on their branch, so this matters only to an agent who goes on working here.
            return harm if view.sessions.agent(harm.name).worktree == call.top else None

    # HEAD

    def _commit(self, call: _Call) -> _Harm | None:
        if not call.options.has("--amend"):
            self._commits += 1
            return None
        way = "Make a new commit: git commit -m MESSAGE"
        return None if self._commits else self._rewriting(call, "rewrite", ["HEAD^!"], way)

    def _reset(self, call: _Call) -> _Harm | None:
        operands = call.options.operands
        if len(operands) != 1 or call.options.after_dashes or not operands[0] or self._commits:
            return None
        if not call.worktree.is_commit(operands[0]):
            return None
        way = "Undo a commit of your own with a new one: git revert COMMIT"
        return self._rewriting(call, "drop", [f"{operands[0]}..HEAD"], way)

    def _rebase(self, call: _Call) -> _Harm | None:
        options, worktree = call.options, call.worktree
        if options.has(*_IN_PROGRESS) or None in options.operands:
            return None
        if harm := self._autostash(call):
            return harm
        upstream, *branch = known(options.operands) or ["@{upstream}"]
        if branch and branch[0] not in ("HEAD", branch_in(worktree.repository)) and not options.has("--root"):
            return self._leaving_branch(call, branch[0], branch[:1])
        if options.has("--root"):
            return self._rewriting(call, "rewrite", ["HEAD"])
        if not worktree.is_commit(upstream) or (self._commits and upstream.startswith(("HEAD", "@~"))):
            return None
        is_behind = bool(worktree.commits(f"HEAD..{upstream}"))
        if not (is_behind or options.has(*_ALWAYS_REWRITING)):
            return None
        way = f"Merge instead: {shlex.join(['git', 'merge', upstream])}" if is_behind else ""
        return self._rewriting(call, "rewrite", [f"{upstream}..HEAD"], way)

    def _rewriting(self, call: _Call, verb: str, revisions: list[str], way: str = "") -> _Harm | None:
        """The harm of doing that to these commits, if another agent who is here made one of them."""
        commits = call.worktree.commits(*revisions) if self._is_head_known else []
        makers = makers_of_commits(self._context, call.worktree, commits)
        for commit in commits:
            if name_key(name := makers.get(commit.id, "")) in self._others_here():
                return _Harm(name, f"{verb} {name}'s commit {commit.id[:8]}", way)
        return None

    # The stash

    def _autostash(self, call: _Call) -> _Harm | None:
        command, options = call.command, call.options
        if options.has("--no-autostash", *_IN_PROGRESS):
            return None
        if not options.has("--autostash"):
            rebases = command.program == "rebase" or (command.program == "pull" and _pulls_by_rebase(call))
            if not call.worktree.is_set("rebase.autostash" if rebases else "merge.autostash", command.settings):
                return None
        authors = self._authors(call, untracked="no")
        if not authors:
            return None
        merge = ["pull", "--no-rebase"] if command.program == "pull" else ["merge"]
        safe = shlex.join(["git", *merge, "--no-autostash", *known(options.operands)])
        return _Harm(authors[min(authors)], f"stash {changes_by(authors)}", f"Merge without a stash: {safe}")

    def _stash(self, call: _Call) -> _Harm | None:
        action, *operands = call.options.operands or [None]
        if action not in ("pop", "apply", "drop", "branch", "clear") or None in operands:
            return None
        named = known(operands[1:] if action == "branch" else operands)
        number = re.fullmatch(r"(?:stash@\{)?(\d+)\}?", named[0] if named else "0")
        # To apply an entry by its name is to copy it, on purpose.
        if number is None or (action == "apply" and named):
            return None
        index = int(number[1]) - self._stashes
        if action != "apply":
            self._stashes -= 1
        if index < 0 and action != "clear":
            return None
        entries = call.worktree.stashes()
        makers = makers_of_stashes(self._context, entries)
        names = [makers.get(entry.id, "") for entry in entries]
        own = next((place for place, name in enumerate(names) if name and is_own(self._context, name)), None)
        for place, name in enumerate(names):
            if (action == "clear" or place == index) and name_key(name) in self._others_here():
                verb = "discard" if action in ("drop", "clear") else "take"
                again = "drop" if verb == "discard" else "apply" if action == "apply" else "pop"
                way = "" if own is None else f"Name your own: git stash {again} 'stash@{{{own}}}'"
                return _Harm(name, f"{verb} {name}'s stash@{{{place}}}, since all worktrees share one stash", way)
        return None

    # The worktrees

    def _worktree(self, call: _Call) -> _Harm | None:
        action, given, *_ = [*call.options.operands, None, None]
        # Unless it is forced, git removes only a worktree that has no changes.
        if not given or not (action == "move" or (action == "remove" and call.options.has("-f", "--force"))):
            return None
        tops = call.worktree.all_worktrees()
        path = os.path.realpath(call.command.path_of(given) or "")
        # Git also takes the end of a worktree's path, if only one ends so.
        by_end = [top for top in tops if top.endswith(os.sep + os.path.normpath(given))]
        path = by_end[0] if len(by_end) == 1 else path
        if path not in tops or path == self._context.place.root:
            return None
        return self._losing_worktrees("move" if action == "move" else "discard", [path], tops)

    def _clean(self, call: _Call) -> _Harm | None:
        options = call.options
        # Only a second `-f` makes git remove a folder that is a worktree.
        if len(options.values("-f", "--force")) < 2 or options.has("-n", "-i") or None in options.operands:
            return None
        flags = [flag for flag in ("-d", "-x", "-X") if options.has(flag)]
        kept = [f"--exclude={pattern}" for pattern in known(options.values("-e", "--exclude"))]
        paths = ["--", *known(options.operands)] if options.operands else []
        removed = call.worktree.cleaned(["-ff", *flags, *kept, *paths])
        harm = self._losing_worktrees("discard", removed, call.worktree.all_worktrees())
        safe = shlex.join(["git", "clean", "-f", *flags, *kept, *paths])
        return harm._replace(way=f"One -f spares worktrees: {safe}") if harm else None

    def _losing_worktrees(self, verb: str, folders: Sequence[str], tops: Sequence[str]) -> _Harm | None:
        """The harm of doing that to the worktrees in these folders."""
        context, starts = self._context, tuple(folder + os.sep for folder in folders)
        for top in tops:
            if not ((top + os.sep).startswith(starts) and os.path.isdir(top)):
                continue
            changed = [path for path in worktree_at(top, top).uncommitted() if not path.startswith(".agent/")]
            authors = authors_here(context, top, changed) or self._residents_work(top, changed)
            if authors:
                where = gist(shown_worktree(context.place, top), 200)
                return _Harm(authors[min(authors)], f"{verb} {changes_by(authors)} in the worktree {where}")
        return None

    def _residents_work(self, top: str, changed: Sequence[str]) -> dict[str, str]:
        """The changes that nobody was seen to make, as those of another agent who works in that worktree."""
        with self._context.store.read() as view:
            there = [agent.name for agent in view.sessions.agents().values() if agent.worktree == top]
        names = [name for name in there if name_key(name) in self._others_here()]
        explained = {edit.path for edit in work_in(self._context, top, changed)}
        return {path: names[0] for path in changed if names and path not in explained}


def _pulls_by_rebase(call: _Call) -> bool:
    if call.options.has("--no-rebase", "--rebase", "-r"):
        return not call.options.has("--no-rebase") and call.options.value("--rebase") != "false"
    return call.worktree.is_set("pull.rebase", call.command.settings)
