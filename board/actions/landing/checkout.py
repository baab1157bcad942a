"""Where a caller works, and whether that is where a job started."""

from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import quote, unquote

from board.git.folders import branch_in, commit_in, worktree_id, worktree_with_id
from board.git.run import Git
from board.state.jobs import Job
from board.store.clone import clone_id
from board.store.place import Place

SHORT = 12


class Checkout(NamedTuple):
    """A worktree as it is now. Its `key` is the clone's id and git's name for the worktree, as `3fa9c1:parser`."""

    key: str = ""
    branch: str = ""
    commit: str = ""

    @property
    def fields(self) -> dict[str, str]:
        """The checkout in the form that a post's header can hold."""
        fields = {"branch": in_header(self.branch), "commit": self.commit[:SHORT], "checkout": self.key.rstrip(":")}
        return {name: value for name, value in fields.items() if value}

    def is_where(self, fields_key: str) -> bool:
        """Whether a post's field `checkout` names this one. A sandbox may have kept its clone from getting an id."""
        clone, _, worktree = fields_key.partition(":")
        own_clone, _, own_worktree = self.key.partition(":")
        return worktree == own_worktree and clone in ("", own_clone)

    def is_at(self, fields: Mapping[str, str]) -> bool:
        """Whether a post with these fields was made here, and on this branch."""
        return self.is_where(fields.get("checkout", "")) and in_header(self.branch) == fields.get("branch", "")

    def is_start_of(self, job: Job) -> bool:
        """Whether the job was added here, on this branch. That of a job from before the first commit may be renamed."""
        return self.is_where(job.checkout) and (in_header(self.branch) == job.branch or not job.commit)


def checkout_of(place: Place) -> Checkout:
    """The caller's checkout. Empty outside git, and for a caller in another repository than the board's."""
    if place.git_dir is None or place.git_dir != place.project.git_dir:
        return Checkout()
    top = place.worktree
    branch, commit = branch_in(top), commit_in(top)
    if not commit:
        # Git may keep its refs in a form that only it can read.
        branch = branch or Git(top).optional("symbolic-ref", "--quiet", "--short", "HEAD") or ""
        commit = Git(top).commit_of("HEAD") or ""
    return Checkout(f"{clone_id(place)}:{worktree_id(top) or ''}", branch, commit)


def folder_of(place: Place, key: str) -> str | None:
    """Where the checkout with this key is, if it is of this clone and still there."""
    clone, _, name = key.partition(":")
    git_dir = place.project.git_dir
    if git_dir is None or clone not in ("", clone_id(place)) or "/" in name:
        return None
    return worktree_with_id(git_dir, name) if name else place.project.root


def in_header(branch: str) -> str:
    return quote(branch, safe="/+@#", errors="replace")


def from_header(branch: str) -> str:
    return unquote(branch)
