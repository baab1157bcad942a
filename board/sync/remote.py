"""The `agent-board` branch of a git remote, reached with plumbing only, and the branches that `sync --from` reads."""

import os
import re
from collections.abc import Mapping
from fnmatch import fnmatchcase
from typing import NamedTuple

from board.document.text import gist
from board.errors import InvalidInput, Unavailable
from board.git.run import Git, GitFailed, GitTooOld
from board.store.place import Place

_BRANCH = "agent-board"
_FETCH = ("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc")
_PUSH = ("push", "--porcelain", "--no-signed", "--no-follow-tags", "--recurse-submodules=no")
# What git says when another push came first, as opposed to a remote that will never take ours.
_LOST_RACE = r"\[rejected\]|cannot lock ref|failed to (?:update|lock)|incorrect old value|already exists|\.lock"
# Git keeps refs as files, so a branch `agent-board/x` leaves no room for ours.
_IN_THE_WAY = rf"'refs/heads/({_BRANCH}[^'/]*/[^']*)' exists"
# How forges ask for fewer requests, and for how long.
_SLOW_DOWN = r"(?i)(?:error|HTTP):? 429\b|too many (?:requests|pushes)|rate[ -]?limit|slow down|abuse detection"
_RETRY_AFTER = r"(?i)(?:retry[ -]after|(?:again|retry) in|wait(?: for)?):? (\d{1,6})\s?(m(?:in|\b))?"
_QUIET_SECONDS = 30
_LONGEST_QUIET = 3600
_WILDCARD = r"[*?\[]"

# Compressing a long board would be a third of a post's time, and `packing` soon does it better.
_UNCOMPRESSED = ["core.looseCompression=0"]
# `fast-import` builds each commit on a ref. This one is reset before the end, and so is never written.
_SCRATCH_REF = "refs/board/outgoing"
# Many small packs would slow git down, and bring on its own maintenance.
_NO_PACK = ["fastimport.unpackLimit=100"]


class Outrun(Exception):
    """Another push came first. If it `has_landed`, the branch has moved, and is not merely locked."""

    def __init__(self, has_landed: bool) -> None:
        self.has_landed = has_landed


class SlowDown(Unavailable):
    """The remote has asked to be left alone for so many `seconds`."""

    def __init__(self, name: str, output: str) -> None:
        asked = re.search(_RETRY_AFTER, output)
        seconds = int(asked[1]) * (60 if asked[2] else 1) if asked else _QUIET_SECONDS
        self.seconds = min(max(seconds, 1), _LONGEST_QUIET)
        super().__init__(
            "remote-busy", f"{name} is busy, and has asked for fewer requests. Try again in {self.seconds}s."
        )


class Fetched(NamedTuple):
    """The branch's commit, and whether the one that was known before is in its history."""

    commit: str
    follows_known: bool


class Remote:
    def __init__(self, git: Git, name: str, branch: str) -> None:
        self.git = git
        self.name = name
        self.branch = branch
        # As of the last fetch. Another address may be another way to the same repository, or a fork.
        self.has_other_push_url = False
        self._tracking = f"refs/remotes/{name}/{branch}"

    def fetch(self, known: str | None) -> Fetched | None:
        """Fetch the branch, and compare it with the `known` commit. None if the remote has no such branch yet."""
        self._check_name()
        try:
            self.git.run(*_FETCH, self.name, f"+refs/heads/{self.branch}:{self._tracking}")
        except GitFailed as error:
            if "couldn't find remote ref" in error.output:
                return None
            if "cannot lock ref" in error.output:
                return self._compared(self._fetch_without_tracking(), known)
            raise _unreachable(self.name, error) from None
        return self._compared(self._tracking, known)

    def push(self, commit: str) -> None:
        """Push a commit to the branch, never by force. Raises `Outrun` if another push came first."""
        try:
            hooks = () if self.git.runs_hooks else ("--no-verify",)
            self.git.run(*_PUSH, *hooks, self.name, f"{commit}:refs/heads/{self.branch}")
        except GitFailed as error:
            if re.search(_SLOW_DOWN, _said_by_remote(error)):
                raise SlowDown(self.name, error.output) from None
            if other := re.search(_IN_THE_WAY, error.output):
                why = f"{self.name} has a branch {gist(other[1], 100)}, so git cannot make one called {self.branch}"
                raise Unavailable("push-refused", f"{why}. Rename that branch.") from None
            if re.search(_LOST_RACE, error.output):
                raise Outrun(has_landed="[rejected]" in error.output) from None
            if "[remote rejected]" in error.output and "secret" in error.output.lower():
                advice = "Find it with `board lint`, or by the remote's words, and run: board redact ID -m WHY"
                raise Unavailable("push-refused", f"{self.name} has found a secret ({error}). {advice}") from None
            if "[remote rejected]" in error.output:
                advice = "If you may push only your own branch, commit the board there for a hub to gather."
                raise Unavailable(
                    "push-refused", f"{self.name} refuses pushes to {self.branch} ({error}). {advice}"
                ) from None
            raise _unreachable(self.name, error) from None

    def share(self, commit: str, ref: str) -> None:
        """Push a commit to a ref that is no branch, for other clones to fetch. Without a commit, delete the ref."""
        self._check_name()
        try:
            self.git.run(*_PUSH, self.name, f"+{commit}:{ref}")
        except GitFailed as error:
            raise _unreachable(self.name, error) from None

    def fetch_shared(self, ref: str) -> None:
        self._check_name()
        try:
            self.git.run(*_FETCH, self.name, ref)
        except GitFailed as error:
            raise _unreachable(self.name, error) from None

    def _compared(self, revision: str, known: str | None) -> Fetched | None:
        # For `A...B`, git prints B, A, and then each of their last common ancestors after a `^`.
        if known and (printed := self.git.optional("rev-parse", f"{known}...{revision}", "--")):
            commit, *others = printed.split()
            return Fetched(commit, follows_known=f"^{known}" in others)
        found = self.git.commit_of(revision)
        return Fetched(found, follows_known=False) if found else None

    def _fetch_without_tracking(self) -> str:
        """Fetch without the tracking ref, which a killed git can leave locked, and return the commit."""
        try:
            commit = self.git.text("ls-remote", self.name, f"refs/heads/{self.branch}").partition("\t")[0]
            self.git.run(*_FETCH, "--refmap=", self.name, f"refs/heads/{self.branch}")
        except GitFailed as error:
            raise _unreachable(self.name, error) from None
        return commit

    def _check_name(self) -> None:
        # Only a remote that this clone has set up: a settings file from elsewhere must not choose a URL.
        listing = self.git.optional("remote", "--verbose") or ""
        urls = set(re.findall(rf"(?m)^{re.escape(self.name)}\t(.+) \((?:fetch|push)\)", listing))
        self.has_other_push_url = len(urls) > 1
        if self.name.startswith("-") or not urls:
            self._check_repository()
            advice = f"Add it with `git remote add {self.name} URL`, or correct `remote` in .agent/board.toml."
            raise Unavailable("no-remote", f"This folder has no git remote named {self.name}. {advice}")

    def _check_repository(self) -> None:
        """Raise git's complaint if it will not trust the repository. `git remote` then finds nothing, and is silent."""
        try:
            self.git.run("rev-parse", "--git-dir")
        except GitFailed as error:
            if "not a git repository" not in error.output:
                raise


def branch_for(place: Place) -> str:
    """The name of the board's sync branch. Each board of a project has its own."""
    return _BRANCH if place.is_main_board else f"{_BRANCH}-{place.board_name}"


def branches(git: Git, pattern: str) -> dict[str, str]:
    """The commit of each branch that matches, as `origin/claude/*` or `spoke`. A remote's are fetched first."""
    remote, _, on_remote = pattern.partition("/")
    if on_remote and remote in git.text("remote").split():
        _fetch_matching(git, remote, on_remote)
    listing = git.text("for-each-ref", "--format=%(objectname) %(refname:lstrip=2)", "refs/heads", "refs/remotes")
    refs = (line.split(" ", 1) for line in listing.splitlines())
    found = {branch: commit for commit, branch in refs if fnmatchcase(branch, pattern)}
    if not found and not re.search(_WILDCARD, pattern):
        raise InvalidInput("unknown-revision", f"There is no branch {pattern}. Try --from 'origin/claude/*'.")
    return found


def make_commit(git: Git, parent: str | None, files: Mapping[str, bytes], message: str) -> str:
    """Commit the parent's files with these added or replaced, by path, and return the id. `message` is one line."""
    lines = [f"commit {_SCRATCH_REF}", "mark :1", "committer board <board> now", "data <<END", message, "END"]
    if parent:
        lines.append(f"from {parent}")
    lines += [f"M 100644 {_store_blob(git, data)} {_quoted(path)}" for path, data in files.items()]
    lines += ["", "get-mark :1", f"reset {_SCRATCH_REF}", "", "done", ""]
    script = os.fsencode("\n".join(lines))
    printed = git.run("fast-import", "--quiet", "--done", "--date-format=now", stdin=script, config=_NO_PACK)
    return printed.decode().strip()


def _fetch_matching(git: Git, remote: str, pattern: str) -> None:
    # A refspec takes a single `*`, so it stands for all from the first wildcard on.
    wanted = re.sub(f"{_WILDCARD}.*", "*", pattern)
    try:
        git.run(*_FETCH, "--end-of-options", remote, f"+refs/heads/{wanted}:refs/remotes/{remote}/{wanted}")
    except GitFailed as error:
        if "couldn't find remote ref" not in error.output:
            raise _unreachable(remote, error) from None


def _unreachable(name: str, error: GitFailed) -> Unavailable:
    if isinstance(error, GitTooOld):
        return error
    if re.search(_SLOW_DOWN, _said_by_remote(error)):
        return SlowDown(name, error.output)
    code = "remote-timeout" if "no answer" in error.output else "remote-unreachable"
    return Unavailable(code, f"Cannot reach {name} ({error}). Check the network and your git access.")


def _said_by_remote(error: GitFailed) -> str:
    """Git's output without addresses and refs. A project or a job may well be called `rate-limit`."""
    return re.sub(r"\S*/\S*", "", error.output)


def _store_blob(git: Git, data: bytes) -> str:
    return git.run("hash-object", "-w", "--no-filters", "--stdin", stdin=data, config=_UNCOMPRESSED).decode().strip()


def _quoted(path: str) -> str:
    escaped = path.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    return f'"{escaped}"'
