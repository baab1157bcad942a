"""The uncommitted changes that a line's git commands would discard, hide or commit."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from board.actions.shell.commands import Command, Options, Word
from board.store.place import Place, find_roots

if TYPE_CHECKING:
    from board.git.worktree import Worktree

DISCARD, HIDE, COMMIT = "discard", "hide", "commit"
_RESTORE = "git restore --staged --worktree"
# With one of these, git only shows or asks, or takes its files from somewhere that we do not read.
_NOT_PLAIN = ("-p", "--patch", "--dry-run", "--interactive", "--pathspec-from-file", "-h", "--help")
_VALUED = {
    "checkout": "-b -B --orphan",
    "switch": "-c -C --create --force-create --orphan",
    "rebase": "-s -X -x --onto --exec --strategy --strategy-option",
    "merge": "-m -F -s -X --file --strategy --strategy-option",
    "pull": "-s -X --strategy --strategy-option --depth",
    "restore": "-s --source",
    "stash": "-m --message",
    "clean": "-e --exclude",
    "commit": "-m -F -C -c -t --message --file --author --date --fixup --squash --trailer --template --reuse-message",
}


class GitImpact(NamedTuple):
    """The changed `files` that a git command would discard, hide or commit.

    `narrower` is a command that does the same to only the files named after it, if there is one. `staged` are committed
    as the index has them.
    """

    effect: str
    files: set[str]
    narrower: str
    staged: frozenset[str] = frozenset()
    # Files that are named outright, and so are overwritten even if they have no changes.
    named: tuple[str, ...] = ()


def git_options(command: Command) -> Options:
    """Git's own options. The operands are its command and that one's arguments: none if the program is not git."""
    arguments = command.arguments if command.program == "git" else ()
    return Options(arguments, "-C -c --git-dir --work-tree --namespace --config-env", ends_at_operand=True)


def is_in_other_repository(command: Command, place: Place) -> bool:
    """Whether this call of git is known to act on another repository than the project's."""
    options = git_options(command)
    for folder in (*options.values("-C"), *options.values("--git-dir")[-1:]):
        command = command._replace(folder=command.path_of(folder))
    if command.folder is None:
        return False
    folder = os.path.realpath(command.folder)
    if place.git_dir and (folder + os.sep).startswith(place.git_dir + os.sep):
        return False
    # A folder that is not there yet may be about to become a worktree.
    return os.path.isdir(folder) and find_roots(folder)[2] != place.git_dir


def git_command(command: Command) -> Command | None:
    """`git reset …` as the command `reset …`, in the folder in which it runs. None if it is not git, or unclear."""
    if command.program != "git":
        return None
    options = git_options(command)
    if options.has("--git-dir", "--work-tree", "--bare", "--help", "-h", "--version", "-v"):
        return None
    for folder in options.values("-C"):
        command = command._replace(folder=command.path_of(folder))
    name, *arguments = options.operands or [None]
    if not (name and command.folder):
        return None
    return command._replace(program=name, arguments=arguments, settings=known(options.values("-c")))


def options_of(command: Command) -> Options | None:
    """The options of a git command. None if they make it only show or ask."""
    options = Options(command.arguments, _VALUED.get(command.program, ""))
    return None if options.has(*_NOT_PLAIN) else options


def paths_to_check_out(command: Command, options: Options, worktree: Worktree) -> list[Word]:
    """The operands of `git checkout` that are paths. Without any, it changes the branch."""
    if options.after_dashes is not None:
        return options.after_dashes
    first = next(iter(options.operands), None)
    is_path = first and os.path.lexists(command.path_of(first) or "") and not worktree.is_commit(first)
    return options.operands if is_path else options.operands[1:]


class GitImpacts:
    """Works out the impact of each git command of one line, in which an `add` decides what a later `commit` takes."""

    def __init__(self) -> None:
        self._added: set[str] = set()
        self._is_index_known = True

    def of(self, command: Command, worktree: Worktree) -> GitImpact | None:
        options = options_of(command)
        if options is None:
            return None
        readers: dict[str, Callable[[Command, Options, Worktree], GitImpact | None]] = {
            "add": self._add,
            "commit": self._commit,
            "reset": self._reset,
            "restore": self._restore,
            "checkout": _checkout,
            "switch": _switch,
            "clean": _clean,
            "stash": _stash,
            "rebase": _rebase,
        }
        return readers[command.program](command, options, worktree) if command.program in readers else None

    def _add(self, command: Command, options: Options, worktree: Worktree) -> None:
        is_all = options.has("-A", "--all", "-u", "--update") and not options.operands
        if (is_all or known(options.operands)) and not options.has("-n"):
            untracked = "no" if options.has("-u", "--update") else "all"
            self._added.update(worktree.uncommitted(known(options.operands), untracked))

    def _commit(self, command: Command, options: Options, worktree: Worktree) -> GitImpact | None:
        files: set[str] = set()
        if named := known(options.operands):
            files = {path for path, how in worktree.uncommitted(named).items() if how != "??" or path in self._added}
        elif options.has("-a", "--all"):
            files = {path for path, how in worktree.uncommitted(untracked="no").items() if how[1] != " "}
        staged: set[str] = set()
        if options.has("-i", "--include") or not (options.operands or options.has("-o", "--only")):
            staged = worktree.staged() if self._is_index_known else set()
            files |= self._added
        return GitImpact(COMMIT, files | staged, "git commit -m MESSAGE", frozenset(staged - files))

    def _reset(self, command: Command, options: Options, worktree: Worktree) -> GitImpact | None:
        self._forget_index()
        if options.has("--hard"):
            return _all_tracked(worktree)
        if options.has("--soft", "--keep", "--merge") or None in options.operands:
            return None
        paths = known(options.operands)
        has_commit = paths and options.operands != options.after_dashes and worktree.is_commit(paths[0])
        return _unstaged(paths[1:] if has_commit else paths, worktree)

    def _restore(self, command: Command, options: Options, worktree: Worktree) -> GitImpact | None:
        is_staged = options.has("-S", "--staged")
        if is_staged:
            self._forget_index()
        if is_staged and not options.has("-W", "--worktree"):
            return _unstaged(known(options.operands), worktree) if known(options.operands) else None
        return _restored(
            command, options.operands, worktree, is_from_index=not (is_staged or options.has("-s", "--source"))
        )

    def _forget_index(self) -> None:
        self._added, self._is_index_known = set(), False


def _checkout(command: Command, options: Options, worktree: Worktree) -> GitImpact | None:
    paths = paths_to_check_out(command, options, worktree)
    if not paths:
        return _switch(command, options, worktree)
    return _restored(command, paths, worktree, is_from_index=len(paths) == len(options.operands))


def _switch(command: Command, options: Options, worktree: Worktree) -> GitImpact | None:
    return _all_tracked(worktree) if options.has("-f", "--force", "--discard-changes") else None


def _clean(command: Command, options: Options, worktree: Worktree) -> GitImpact | None:
    is_unclear = options.has("-n", "-i", "-X", "-e", "--exclude") or None in options.operands
    if is_unclear or not options.has("-f", "--force"):
        return None
    # Unless told to, git leaves a folder of new files alone.
    untracked = "all" if options.has("-d") or options.operands else "normal"
    found = worktree.uncommitted(known(options.operands) or ["."], untracked)
    return GitImpact(DISCARD, {path for path, how in found.items() if how == "??" and path[-1] != "/"}, "git clean -f")


def _stash(command: Command, options: Options, worktree: Worktree) -> GitImpact | None:
    has_action = bool(options.operands) and options.operands != options.after_dashes
    action = options.operands[0] if has_action else "push"
    paths = [] if action == "save" else options.operands[has_action:]
    if action not in ("push", "save") or None in paths:
        return None
    with_new = options.has("-u", "-a", "--include-untracked", "--all")
    found = worktree.uncommitted(known(paths), "all" if with_new else "no")
    files = {path for path, how in found.items() if how[0] != " " or not options.has("-S", "--staged")}
    return GitImpact(HIDE, files, "git stash push -u" if with_new else "git stash push")


def _unstaged(paths: list[str], worktree: Worktree) -> GitImpact:
    """What taking files out of the index loses: a staged version that the folder no longer has."""
    found = worktree.uncommitted(paths, untracked="no")
    return GitImpact(DISCARD, {path for path, how in found.items() if how in ("MM", "AM", "MD", "AD")}, "git reset")


def _rebase(command: Command, options: Options, worktree: Worktree) -> GitImpact | None:
    if not (options.has("--abort", "--skip") and worktree.is_rebasing()):
        return None
    # What is staged or in conflict is the rebase's own.
    files = {path for path, how in worktree.uncommitted(untracked="no").items() if how[0] == " "}
    return GitImpact(DISCARD, files, "")


def _all_tracked(worktree: Worktree) -> GitImpact:
    return GitImpact(DISCARD, set(worktree.uncommitted(untracked="no")), _RESTORE)


def _restored(command: Command, words: list[Word], worktree: Worktree, is_from_index: bool) -> GitImpact | None:
    if not known(words):
        return None
    found = worktree.uncommitted(known(words), untracked="no")
    files = {path for path, how in found.items() if how[1] != " " or not is_from_index}
    named = tuple(path for path in map(command.path_of, words) if path and os.path.isfile(path))
    return GitImpact(DISCARD, files, "git restore" if is_from_index else _RESTORE, named=named)


def known(words: list[Word]) -> list[str]:
    return [word for word in words if word and "\0" not in word]
