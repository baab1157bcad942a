"""A worktree of the tool's own, in which commits are merged and checked away from anyone's checkout."""

import os
import shutil

from board.git.folders import git_folders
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


class Scratch:
    """Only one process may use it at a time. It has no branch, and nothing in it is anyone's work."""

    def __init__(self, repository: str, git_dir: str, path: str) -> None:
        self.path = path
        self.git = Git(path, _SECONDS)
        self._repository = Git(repository, _SECONDS)
        self._git_dir = git_dir

    def reset_to(self, commit: str) -> None:
        """Make it what a new worktree at this commit would be. Only the files that differ are written."""
        if self._is_ours():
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

    def merge(self, commit: str, message: str) -> str:
        """Merge a commit into what is checked out, and return the result. Raises `Conflict`."""
        identity = () if self.git.optional("var", "GIT_COMMITTER_IDENT") else _NOBODY
        try:
            arguments = ("merge", "--quiet", "--no-edit", "--no-verify", "--no-log", "-m", message, commit)
            self.git.run(*arguments, config=(*_MERGE_SETTINGS, *identity))
        except GitFailed:
            if files := changed_files(self.git, only="U"):
                raise Conflict(list(dict.fromkeys(files))) from None
            raise
        return self.git.text("rev-parse", "HEAD")

    def remove(self) -> None:
        if self._is_ours():
            self._repository.optional("worktree", "remove", "--force", "--force", self.path)
        shutil.rmtree(self.path, ignore_errors=True)

    def _is_ours(self) -> bool:
        """Whether the folder is a linked worktree of this clone. In any other, git would act on the one around it."""
        own, common = git_folders(self.path) or ("", "")
        return own != common and os.path.realpath(common) == os.path.realpath(self._git_dir)
