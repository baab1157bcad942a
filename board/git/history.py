"""What git says of commits and branches: which has which, and where a branch is checked out."""

import os
import re
from collections.abc import Iterable, Sequence

from board.git.folders import git_folders, read_start
from board.git.run import Git

# A post is data, and what it gives for a commit must never pass for an option or a name.
_COMMIT = r"[0-9a-f]{7,64}"
_NAMES = ("--name-only", "-z", "--no-renames", "--no-ext-diff", "--no-relative")


def tip_of(git: Git, branch: str) -> str | None:
    return git.commit_of(f"refs/heads/{branch}") if branch else None


def present(git: Git, commits: Iterable[str]) -> dict[str, str]:
    """The whole id of each of these commits that the clone has, by the id that was given."""
    asked = [commit for commit in dict.fromkeys(commits) if re.fullmatch(_COMMIT, commit)]
    lines = "".join(f"{commit}\n" for commit in asked).encode()
    # A partial clone would fetch each one that it lacks.
    said = git.text("cat-file", "--batch-check", stdin=lines, env={"GIT_NO_LAZY_FETCH": "1"}) if asked else ""
    answers = (line.split() for line in said.splitlines())
    return {commit: words[0] for commit, words in zip(asked, answers, strict=False) if words[1] == "commit"}


def has_commit(git: Git, branch_or_commit: str, commit: str) -> bool:
    """Whether the commit is in the history of the other, or is the same."""
    return (
        branch_or_commit == commit or git.optional("merge-base", "--is-ancestor", commit, branch_or_commit) is not None
    )


def commits_beyond(git: Git, tips: Sequence[str], bases: Sequence[str]) -> list[str]:
    """The commits in the history of `tips` that are in none of `bases`, newest first."""
    lines = "".join(f"{each}\n" for each in (*tips, *(f"^{base}" for base in bases)))
    return git.text("rev-list", "--topo-order", "--stdin", stdin=lines.encode()).split() if tips else []


def changed_files(git: Git, *revisions: str, only: str = "") -> list[str]:
    """The files that `git diff` names for these revisions. `only` is its filter, such as `MD`."""
    output = git.run("diff", *_NAMES, *([f"--diff-filter={only}"] if only else []), *revisions, "--")
    return [os.fsdecode(name) for name in output.split(b"\0") if name]


def lines_removed(git: Git, old: str, new: str) -> dict[str, bool]:
    """For each file that was there and has changed or gone, whether it has lost a line. A binary one may have."""
    output = git.run("diff", "--numstat", *_NAMES[1:], "--no-textconv", "--diff-filter=MD", old, new, "--")
    entries = (os.fsdecode(entry).split("\t", 2) for entry in output.split(b"\0") if entry)
    return {file: removed != "0" for _, removed, file in entries}


def is_merged(git: Git, commit: str, into: str) -> bool:
    """Whether merging the commit would change nothing, as also after a squash or a rebase."""
    if has_commit(git, into, commit):
        return True
    if git.optional("merge-base", into, commit) is None:
        return False
    if set(changed_files(git, f"{into}...{commit}")).isdisjoint(changed_files(git, into, commit)):
        return True
    # This needs git 2.38. With an older one, a squash counts only until its files change again.
    merged = git.optional("merge-tree", "--write-tree", into, commit)
    return merged is not None and merged == git.optional("rev-parse", f"{into}^{{tree}}")


def checked_out_in(git: Git, branch: str) -> tuple[str, bool] | None:
    """The worktree that has this branch, if any, and whether it is in the middle of a rebase or a bisection of it."""
    for entry in git.text("worktree", "list", "--porcelain").split("\n\n"):
        first, *lines = entry.split("\n")
        top = first.removeprefix("worktree ")
        if f"branch refs/heads/{branch}" in lines:
            return top, False
        own, _ = git_folders(top) or ("", "")
        signs = ("rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START") if own else ()
        if any(read_start(os.path.join(own, sign)).strip().removeprefix("refs/heads/") == branch for sign in signs):
            return top, True
    return None


def clashing_branch(git: Git, branch: str) -> str | None:
    """A branch that has this name, or leaves no room for it. Git keeps `a/b` as a file in the folder `a`."""
    wanted = branch.lower()
    for name in git.text("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads").splitlines():
        if f"{wanted}/".startswith(f"{name.lower()}/") or name.lower().startswith(f"{wanted}/"):
            return name
    return None
