"""What the owner of a clone has chosen to let run and move. It is in git's config, which no repository can bring."""

import os
from typing import NamedTuple

from board.document.times import read_duration
from board.errors import InvalidInput
from board.git.run import Git
from board.store.place import Place

# Not a worktree's own config or the environment's, which an agent has for itself.
_OWNERS_SCOPES = ("system", "global", "local")
_BRANCHES = "board/"


class Config(NamedTuple):
    """The settings for one job. `target` is the branch on which its work lands."""

    check: str
    prepare: str
    check_timeout: float
    target: str
    push: bool

    @property
    def has_own_branch(self) -> bool:
        return self.target.startswith(_BRANCHES)


def branch_of(job: str) -> str:
    return _BRANCHES + job


def config_for(place: Place, job: str) -> Config:
    """The clone's settings. A job may have a check and a preparation of its own."""
    values = owners_values(git_of(place)) if place.project.git_dir else {}

    def of_job(name: str) -> str:
        return values.get(f"board.{job}.{name}", values.get(f"board.{name}", "")).strip()

    try:
        timeout = read_duration(values.get("board.checktimeout", "30m"))
    except InvalidInput as error:
        raise InvalidInput("bad-settings", f"git config board.checkTimeout: {error}") from None
    target = values.get("board.land", "").strip().removeprefix("refs/heads/")
    if target and (
        target.startswith("-") or git_of(place).optional("check-ref-format", f"refs/heads/{target}") is None
    ):
        raise InvalidInput("bad-settings", "git config board.land is no name of a branch. Set it as in: main")
    push = values.get("board.push", "false").lower()
    if push not in ("true", "yes", "on", "1", "false", "no", "off", "0", ""):
        raise InvalidInput("bad-settings", "git config board.push is neither true nor false. Set it to one of them.")
    is_pushed = push in ("true", "yes", "on", "1")
    return Config(of_job("check"), of_job("prepare"), timeout, target or branch_of(job), is_pushed)


def git_of(place: Place, timeout: float = 60.0, runs_hooks: bool = False) -> Git:
    """Git for the board's repository as a whole. A bare one has no main worktree, so any other stands in."""
    project = place.project
    return Git(project.worktree if project.root == project.git_dir else project.root, timeout, runs_hooks)


def owners_values(git: Git) -> dict[str, str]:
    """The `board.*` keys of git's config, with their values."""
    words = os.fsdecode(git.run("config", "--list", "--show-scope", "-z")).split("\0")
    values = {}
    for scope, entry in zip(words[::2], words[1::2], strict=False):
        name, has_value, value = entry.partition("\n")
        if scope in _OWNERS_SCOPES and name.startswith("board."):
            values[name] = value if has_value else "true"
    return values
