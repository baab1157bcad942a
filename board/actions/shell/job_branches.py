"""Keeping agents from moving a job's branch by hand, and from checking it out. Only a landing moves it."""

from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from board.actions.context import Context
from board.actions.shell.commands import Command, Options, Word
from board.actions.shell.git_commands import git_options, is_in_other_repository, known
from board.wording import as_option, quoted

_HEADS = "refs/heads/"
_NEW_BRANCH = ("-b", "-B", "-c", "-C", "--create", "--force-create", "--orphan")
# With one of these, `git branch` moves no branch of this clone.
_NOT_MOVING = (
    *("-l", "--list", "-a", "--all", "-r", "--remotes", "--contains", "--no-contains", "--merged", "--no-merged"),
    *("--points-at", "-u", "--set-upstream-to", "--unset-upstream", "--edit-description"),
)
_FETCHING = "-j -o --jobs --depth --deepen --upload-pack --server-option"
_VALUED = {
    "branch": "-u --set-upstream-to --sort --format",
    "checkout": "-b -B --orphan --conflict",
    "switch": "-c -C --create --force-create --orphan --conflict",
    "worktree": "-b -B --reason",
    "rebase": "-s -X -x --onto --exec --strategy --strategy-option",
    "update-ref": "-m",
    "symbolic-ref": "-m",
    "push": "-o --push-option --receive-pack --exec",
    "fetch": _FETCHING,
    "pull": f"{_FETCHING} -s -X --strategy --strategy-option",
}


class _Touched(NamedTuple):
    """The branches that a command would make, move or delete, which may be patterns, and those it would check out."""

    moved: Sequence[Word] = ()
    checked_out: Sequence[Word] = ()


def why_branch_refused(context: Context, command: Command) -> str | None:
    """Why the command may not run, if it is one of git's that moves or checks out the branch of a job on the board."""
    name, *arguments = git_options(command).operands or [None]
    if name not in _READERS or is_in_other_repository(command, context.place):
        return None
    options = Options(arguments, _VALUED[name])
    if options.has("-h", "--help", "--dry-run"):
        return None
    touched = _READERS[name](options)
    if branch := _jobs_branch_among(context, [each.removeprefix(_HEADS) for each in known([*touched.moved])]):
        land = f"Commit on a branch of your own, then: board task done TASK{as_option(context.me)}"
        return f"`git {name}` would change {branch}, a job's branch, which moves only when a task lands. {land}"
    if branch := _jobs_branch_among(context, known([*touched.checked_out])):
        own = "git worktree add DIR -b NAME" if name == "worktree" else "git switch -c NAME"
        ways = f"Start a branch of your own: {own} {quoted(branch)} | or get its code: git merge {quoted(branch)}"
        return f"`git {name}` would check out {branch}, a job's branch, where commits would skip the check. {ways}"
    return None


def _jobs_branch_among(context: Context, patterns: Sequence[str]) -> str | None:
    folded = [pattern.lower() if context.place.folds_case else pattern for pattern in patterns]
    if not (likely := [pattern for pattern in folded if pattern.startswith("board/") or pattern.count("*") == 1]):
        return None
    with context.store.read() as view:
        branches = [f"board/{job}" for job in view.state.jobs]
    return next((branch for branch in branches if any(fnmatchcase(branch, each) for each in likely)), None)


def _branch(options: Options) -> _Touched:
    if options.has(*_NOT_MOVING):
        return _Touched()
    if options.has("-d", "-D", "--delete", "-m", "-M", "--move"):
        return _Touched(options.operands)
    return _Touched(options.operands[-1:] if options.has("-c", "-C", "--copy") else options.operands[:1])


def _switch(options: Options) -> _Touched:
    if options.has(*_NEW_BRANCH):
        return _Touched(options.values(*_NEW_BRANCH))
    # With paths, only those are taken from the branch.
    if len(options.operands) != 1 or options.has("-d", "--detach", "-p", "--patch", "--pathspec-from-file"):
        return _Touched()
    if options.has("-t", "--track"):
        # The new branch has the name of the remote's.
        return _Touched(checked_out=[each.partition("/")[2] for each in known(options.operands)])
    return _Touched(checked_out=options.operands)


def _checkout(options: Options) -> _Touched:
    return _Touched() if options.after_dashes else _switch(options)


def _worktree(options: Options) -> _Touched:
    if options.operands[:1] != ["add"] or options.has("-d", "--detach"):
        return _Touched()
    return _Touched(options.values("-b", "-B")) if options.has("-b", "-B") else _Touched((), options.operands[2:3])


def _rebase(options: Options) -> _Touched:
    return _Touched(options.operands[:1] if options.has("--root") else options.operands[1:2])


def _update_ref(options: Options) -> _Touched:
    return _Touched(options.operands[:1])


def _symbolic_ref(options: Options) -> _Touched:
    if len(options.operands) < 2:
        return _Touched()
    return _Touched(options.operands[:1], [each.removeprefix(_HEADS) for each in known(options.operands[1:])])


def _fetch(options: Options) -> _Touched:
    return _Touched([_destination(refspec.partition(":")[2]) for refspec in known(options.operands[1:])])


def _push(options: Options) -> _Touched:
    """To publish the branch as it is changes nothing that has landed, unless that is forced."""
    if options.has("-n"):
        return _Touched()
    is_forced = options.has("-d", "--delete", "-f", "--force", "--force-with-lease")
    moved = []
    for refspec in known(options.operands[1:]):
        source, colon, target = refspec.removeprefix("+").partition(":")
        target = _destination(target if colon else source)
        if is_forced or refspec.startswith("+") or _destination(source) != target:
            moved.append(target)
    return _Touched(moved)


def _destination(ref: str) -> str:
    """The branch that one side of a refspec names."""
    return "*" if ref == "refs/*" else ref.removeprefix(_HEADS).removeprefix("heads/")


_READERS: dict[str, Callable[[Options], _Touched]] = {
    "branch": _branch,
    "checkout": _checkout,
    "switch": _switch,
    "worktree": _worktree,
    "rebase": _rebase,
    "update-ref": _update_ref,
    "symbolic-ref": _symbolic_ref,
    "push": _push,
    "fetch": _fetch,
    "pull": _fetch,
}
