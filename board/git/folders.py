"""Git's folders and what is checked out, read from its files. Hooks ask at every step, and starting git is slow."""

import os

_BRANCH = "ref: refs/heads/"
# Where refs are kept in a reftable, HEAD always names this branch.
_UNKNOWN = ".invalid"


def branch_in(worktree: str) -> str:
    """The branch that is checked out. Empty if there is none, or it cannot be told."""
    folders = git_folders(worktree)
    head = read_start(os.path.join(folders[0], "HEAD")).strip() if folders else ""
    branch = head.removeprefix(_BRANCH) if head.startswith(_BRANCH) else ""
    return "" if branch == _UNKNOWN else branch.encode(errors="replace").decode()


def commit_in(worktree: str) -> str:
    """The commit that is checked out. Empty if there is none, or it cannot be told."""
    folders, branch = git_folders(worktree), branch_in(worktree)
    if folders is None:
        return ""
    own, common = folders
    return _commit_of(common, f"refs/heads/{branch}") if branch else _commit_in_file(os.path.join(own, "HEAD"))


def commit_of_branch(git_dir: str, branch: str) -> str:
    """The commit of a branch. Empty if there is none, or it cannot be told."""
    return "" if ".." in branch else _commit_of(git_dir, f"refs/heads/{branch}")


def stash_in(worktree: str) -> str:
    """The newest entry of the stash, which all worktrees share. Empty if there is none, or it cannot be told."""
    folders = git_folders(worktree)
    return _commit_of(folders[1], "refs/stash") if folders else ""


def _commit_of(common: str, ref: str) -> str:
    if commit := _commit_in_file(os.path.join(common, ref)):
        return commit
    try:
        with open(os.path.join(common, "packed-refs"), "rb") as file:
            before, found, _ = file.read().partition(os.fsencode(f" {ref}\n"))
    except OSError:
        return ""
    return before[before.rfind(b"\n") + 1 :].decode(errors="replace") if found else ""


def _commit_in_file(path: str) -> str:
    text = read_start(path).strip()
    return "" if text.strip("0123456789abcdef") else text


def repository_around(start: str) -> str | None:
    """The root of the nearest worktree, which may be a submodule's."""
    return next((folder for folder in folders_upwards(start) if git_folders(folder)), None)


def git_folders(worktree: str) -> tuple[str, str] | None:
    """A worktree's own git folder, and the one that it shares with other worktrees. None if it is no worktree."""
    dot_git = os.path.join(worktree, ".git")
    if os.path.isdir(dot_git):
        return dot_git, dot_git
    pointer = read_start(dot_git)
    if not pointer.startswith("gitdir:"):
        return None
    own = os.path.realpath(os.path.join(worktree, pointer.removeprefix("gitdir:").strip()))
    return own, os.path.realpath(os.path.join(own, read_start(os.path.join(own, "commondir")).strip()))


def is_linked_worktree(folder: str, git_dir: str) -> bool:
    """Whether the folder is a linked worktree of this clone. In any other, git would act on the one around it."""
    own, common = git_folders(folder) or ("", "")
    return own != common and os.path.realpath(common) == os.path.realpath(git_dir)


def config_files(git_dir: str | None) -> list[str]:
    """The usual files of git's config for a clone: the system's, the user's and its own. Each also as it really is."""
    home, given = os.path.expanduser("~"), os.environ.get
    files = [
        given("GIT_CONFIG_SYSTEM") or "/etc/gitconfig",
        given("GIT_CONFIG_GLOBAL") or os.path.join(home, ".gitconfig"),
        os.path.join(given("XDG_CONFIG_HOME") or os.path.join(home, ".config"), "git", "config"),
        *([os.path.join(git_dir, "config")] if git_dir else []),
    ]
    return list({*files, *map(os.path.realpath, files)})


def worktree_id(worktree: str) -> str | None:
    """Git's name for a linked worktree. None for any other folder."""
    folders = git_folders(worktree)
    return os.path.basename(folders[0]) if folders and folders[0] != folders[1] else None


def worktree_with_id(git_dir: str, name: str) -> str | None:
    """Where the linked worktree of this name is now, if it is still there."""
    own = os.path.join(git_dir, "worktrees", name)
    pointer = read_start(os.path.join(own, "gitdir")).strip()
    dot_git = os.path.realpath(os.path.join(own, pointer))
    return os.path.dirname(dot_git) if pointer and os.path.isfile(dot_git) else None


def folders_upwards(start: str) -> list[str]:
    folders = [start]
    while (parent := os.path.dirname(folders[-1])) != folders[-1]:
        folders.append(parent)
    return folders


def read_start(path: str) -> str:
    """The first 64 KiB of a file, as text. Empty if it cannot be read."""
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.read(65536))
    except OSError:
        return ""
