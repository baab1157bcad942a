"""The one place that runs git."""

import io
import os
import re
import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress

from board.document.text import gist
from board.errors import InvalidInput, Unavailable

# Git sets these inside its hooks, where they would point our commands at the user's index or another worktree.
_INHERITED = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_PREFIX",
    "GIT_NAMESPACE",
    "GIT_CONFIG",
)
_NO_PROMPTS = {"GIT_TERMINAL_PROMPT": "0", "GCM_INTERACTIVE": "never"}
# The hooks that our commands could set off. Those defined in git's config do not go by `core.hooksPath`.
_HOOK_EVENTS = ("reference-transaction", "pre-push", "post-index-change", "pre-auto-gc", "post-checkout", "post-merge")
_NO_HOOKS = (f"core.hooksPath={os.devnull}", *(f"hook.{event}.enabled=false" for event in _HOOK_EVENTS))
# A repository can bring along a folder that looks like a bare one, with settings that run a program.
_NO_EMBEDDED_REPOSITORY = "safe.bareRepository=explicit"
_OLDEST_GIT = (2, 29)
_BAD_USAGE = 129
_REGULAR_FILE = b"100"
_MAX_BLOB = 128 * 1024 * 1024


class GitFailed(Unavailable):
    def __init__(self, said: str, output: str = "") -> None:
        super().__init__("git", f"git: {gist(said, 300)}")
        self.output = output + said

    @property
    def is_gits_own(self) -> bool:
        """Whether the fault is git's: it is missing, slow, old or distrustful, and did not just reject the request."""
        return re.search("cannot be started|no answer|is too old|dubious ownership", self.output) is not None


class GitTooOld(GitFailed):
    pass


class Git:
    """Runs git in one folder. It never prompts, and gives up after `timeout` seconds.

    It `runs_hooks` only where the user's own code is committed, moved or pushed.
    """

    def __init__(self, folder: str, timeout: float = 60.0, runs_hooks: bool = False) -> None:
        self.runs_hooks = runs_hooks
        self.folder = folder
        self.timeout = timeout

    def run(
        self, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None, config: Sequence[str] = ()
    ) -> bytes:
        """Run a command and return its output. Each entry of `config` is a `name=value` for this one command."""
        # These two run no hook, and may be asking where the hooks are.
        hooks = () if self.runs_hooks or arguments[0] in ("rev-parse", "config") else _NO_HOOKS
        settings = [word for entry in (_NO_EMBEDDED_REPOSITORY, *hooks, *config) for word in ("-c", entry)]
        try:
            process = subprocess.Popen(
                ["git", *settings, *arguments],
                cwd=self.folder,
                env={**_environment(), **(env or {})},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                # Without a terminal ssh cannot ask for a password, and a hang can be ended with all its children.
                start_new_session=True,
            )
        except OSError as error:
            raise GitFailed(f"cannot be started ({error.strerror}); install it") from None
        try:
            out, err = process.communicate(stdin, self.timeout)
        except BaseException as error:
            _end(process)
            if isinstance(error, subprocess.TimeoutExpired):
                raise GitFailed(f"no answer to `{arguments[0]}` within {self.timeout:.0f}s") from None
            raise
        if process.returncode == _BAD_USAGE and arguments[0] != "version":
            self._check_version()
        if process.returncode:
            raise GitFailed(err.decode(errors="replace") or f"`{arguments[0]}` failed", out.decode(errors="replace"))
        return out

    def text(self, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> str:
        return os.fsdecode(self.run(*arguments, stdin=stdin, env=env)).strip()

    def optional(self, *arguments: str) -> str | None:
        """Like `text`, but None if the command fails."""
        try:
            return self.text(*arguments)
        except GitFailed:
            return None

    def commit_of(self, revision: str) -> str | None:
        return self.optional("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")

    def resolve(self, revision: str) -> str:
        """The commit that a revision names. If this clone lacks it, the error says why."""
        if commit := self.commit_of(revision):
            return commit
        try:
            shallow = self.text("rev-parse", "--is-shallow-repository")
        except GitFailed as error:
            advice = "Run this inside one that git can read."
            raise InvalidInput("no-repository", f"{revision} needs a repository ({error}). {advice}") from None
        if shallow == "true":
            advice = "Run `git fetch --unshallow`, or set `fetch-depth: 0` on actions/checkout."
            raise InvalidInput("unknown-revision", f"This shallow clone lacks {revision}. {advice}")
        raise InvalidInput("unknown-revision", f"git knows no revision {revision}. Check it, or run `git fetch`.")

    def staged_files(self) -> list[str]:
        """The paths of the staged files. A renamed file is listed under both of its names."""
        names = self.run(
            "diff", "--cached", "--name-only", "--no-renames", "--no-relative", "-z", env=self.index_of_hook()
        )
        return [os.fsdecode(name) for name in names.split(b"\0") if name]

    def index_of_hook(self) -> dict[str, str]:
        """The environment that selects a git hook's index, since `git commit -a` stages into one of its own."""
        index = os.environ.get("GIT_INDEX_FILE")
        return {"GIT_INDEX_FILE": os.path.abspath(index)} if index else {}

    def files(self, commit: str, paths: Sequence[str]) -> dict[str, bytes]:
        """The contents of what `blobs` lists, by path."""
        blobs = self.blobs(commit, paths)
        contents = self.contents(list(blobs.values()))
        return {path: contents[blob] for path, blob in blobs.items() if blob in contents}

    def blobs(self, commit: str, paths: Sequence[str]) -> dict[str, str]:
        """The ids of the regular files at these paths, or directly in those that end in `/`. Links are left out."""
        listing = self.run(
            "ls-tree", "-z", "-l", "--full-tree", commit, "--", *paths, env={"GIT_LITERAL_PATHSPECS": "1"}
        )
        blobs = {}
        for entry in filter(None, listing.split(b"\0")):
            about, _, path = entry.partition(b"\t")
            mode, _, blob, size = about.split()
            if not mode.startswith(_REGULAR_FILE):
                continue
            if int(size) > _MAX_BLOB:
                raise Unavailable("board-too-large", f"{os.fsdecode(path)} in {commit[:8]} is over 128 MiB.")
            blobs[os.fsdecode(path)] = blob.decode()
        return blobs

    def contents(self, blobs: Sequence[str]) -> dict[str, bytes]:
        """The bytes of each of these blobs that git has, by the name under which it was asked for."""
        if not blobs:
            return {}
        output = io.BytesIO(self.run("cat-file", "--batch", stdin="".join(f"{blob}\n" for blob in blobs).encode()))
        contents = {}
        for blob in blobs:
            # Git prints `NAME missing`, or else `ID TYPE SIZE`, that many bytes and a newline.
            _, kind, *size = output.readline().split()
            if size:
                data = output.read(int(size[0]))
                output.readline()
                if kind == b"blob":
                    contents[blob] = data
        return contents

    def _check_version(self) -> None:
        found = re.search(r"(\d+)\.(\d+)", self.optional("version") or "")
        if found and (int(found[1]), int(found[2])) < _OLDEST_GIT:
            oldest = ".".join(map(str, _OLDEST_GIT))
            raise GitTooOld(f"version {found[0]} is too old. Install {oldest} or later")


def own_environment() -> dict[str, str]:
    """This process's environment, less what would point git at another worktree."""
    return {name: value for name, value in os.environ.items() if name not in _INHERITED}


def _environment() -> dict[str, str]:
    """The environment for git. A credential program that the user has named stays, and one that opens a dialog goes."""
    environment = own_environment()
    if environment.get("SSH_ASKPASS_REQUIRE") != "force":
        # Desktops set this for everyone, and git falls back on it too.
        environment.pop("SSH_ASKPASS", None)
        environment["SSH_ASKPASS_REQUIRE"] = "never"
    return environment | _NO_PROMPTS | {"LC_ALL": "C"}


def _end(process: subprocess.Popen[bytes]) -> None:
    with suppress(OSError):
        if hasattr(os, "killpg"):
            os.killpg(process.pid, signal.SIGTERM)
        process.terminate()
    with suppress(subprocess.TimeoutExpired):
        process.communicate(timeout=1)
    process.kill()
