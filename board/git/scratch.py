"""A worktree of the tool's own, in which commits are merged and checked away from anyone's checkout."""

import shutil

from board.git.folders import is_linked_worktree
from board.git.history import changed_files
from board.git.run import Git, GitFailed

# A first checkout of a large repository is slow.
_SECONDS = 1800.0
# A remembered resolution would hide a conflict from the agent whose work it changes.
_MERGE_SETTINGS = ("rerere.enabled=false", "merge.autoStash=false", "merge.ff=true", "merge.verifySignatures=false")
_NOBODY = ("user.name=board", "user.email=board@localhost")


class Conflict(Exception):
    def __init__(self, files: list[str]) -> None:
        self.files = files


def merge(git: Git, commit: str, message: str, *options: str) -> str:
    """Merge a commit into what is checked out, and return the result. Raises `Conflict`, and leaves it unresolved."""
    try:
        arguments = ("merge", "--quiet", "--no-edit", "--no-verify", "--no-log", *options, "-m", message, commit)
        git.run(*arguments, config=(*_MERGE_SETTINGS, *identity_for(git)))
    except GitFailed:
        if files := changed_files(git, only="U"):
            raise Conflict(list(dict.fromkeys(files))) from None
        raise
    return git.text("rev-parse", "HEAD")


def identity_for(git: Git) -> tuple[str, ...]:
    """The settings that a commit needs where the user has given git no name."""
    return () if git.optional("var", "GIT_COMMITTER_IDENT") else _NOBODY


class Scratch:
    """Only one process may use it at a time. It has no branch, and nothing in it is anyone's work."""

    def __init__(self, repository: str, git_dir: str, path: str) -> None:
        self.path = path
        self.git = Git(path, _SECONDS)
        self._repository = Git(repository, _SECONDS)
        self._git_dir = git_dir

    def reset_to(self, commit: str) -> None:
        """Make it what a new worktree at this commit would be. Only the files that differ are written."""
        if is_linked_worktree(self.path, self._git_dir):
            try:
                self.git.run("checkout", "--quiet", "--force", "--detach", commit)
                self.git.run("clean", "--quiet", "-ffdx")
            except GitFailed:
                # A killed git has left a lock, or a check has left something that git cannot remove.
                pass
            else:
                return
        self.remove()
        self._repository.run("worktree", "add", "--quiet", "--force", "--force", "--detach", self.path, commit)

    def remove(self) -> None:
        if is_linked_worktree(self.path, self._git_dir):
            self._repository.optional("worktree", "remove", "--force", "--force", self.path)
        shutil.rmtree(self.path, ignore_errors=True)
