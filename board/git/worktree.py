"""What git knows of the files in one worktree. Where git fails, nothing is known, and `failure` says why."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from board.git.folders import git_folders, repository_around
from board.git.run import Git, GitFailed

UNTRACKED = "??"
_SECONDS = 5.0
# With more paths than a command line should carry, git is asked about all files.
_MOST_PATHSPECS = 100
_MOST_COMMITS = 200
_HUNK = r"(?m)^@@ -(\d+)(?:,(\d+))? "
_PLAIN_DIFF = ("--no-renames", "--no-ext-diff", "--no-textconv", "--no-color", "--no-relative")


class Commit(NamedTuple):
    """A commit and when it was made. Its `origin`, the author's time and the subject, outlasts a rebase."""

    id: str
    time: int
    origin: str


def _unquoted(name: str) -> str:
    """A path as git prints it, without the quotes and escapes that it gives an unusual one."""
    if not name.startswith('"'):
        return name
    return os.fsdecode(os.fsencode(name[1:-1]).decode("unicode_escape").encode("latin-1"))


class Worktree:
    """Asks git about a worktree's files.

    Commands run in `folder`, and pathspecs start there. Other paths are from `top`, even within a submodule.
    """

    def __init__(self, top: str, folder: str) -> None:
        self.git = Git(folder, timeout=_SECONDS)
        self.repository = repository_around(folder) or folder
        self.failure: GitFailed | None = None
        self._prefix = (
            "" if self.repository == top else os.path.relpath(self.repository, top).replace(os.sep, "/") + "/"
        )

    def pathspecs(self, paths: Collection[str]) -> list[str]:
        if len(paths) > _MOST_PATHSPECS:
            return [":(top)"]
        return [f":(top,literal){path.removeprefix(self._prefix)}" for path in paths]

    def uncommitted(self, pathspecs: Sequence[str] = (), untracked: str = "all") -> dict[str, str]:
        """For each changed file, git's two letters: how it stands in the index, and in the folder."""
        options = ("--porcelain", "-z", "--no-renames", "--ignore-submodules", f"--untracked-files={untracked}")
        return {self._path(entry[3:]): entry[:2] for entry in self._entries("status", *options, "--", *pathspecs)}

    def files(self, pathspecs: Sequence[str]) -> list[str]:
        """The files that match, tracked or not, except those that are ignored."""
        options = ("-z", "--full-name", "--cached", "--others", "--exclude-standard")
        return list(map(self._path, self._entries("ls-files", *options, "--", *pathspecs)))

    def ignored(self, files: Sequence[str]) -> set[str]:
        """Those of these absolute paths that git ignores."""
        return set(self._entries("check-ignore", "-z", "--stdin", stdin=b"\0".join(map(os.fsencode, files))))

    def is_commit(self, word: str) -> bool:
        return self.git.commit_of(word) is not None

    def is_branch_of_remote(self, name: str) -> bool:
        return bool(self._entries("for-each-ref", "--count=1", f"refs/remotes/*/{name}"))

    def is_rebasing(self) -> bool:
        own, _ = git_folders(self.repository) or ("", "")
        return any(os.path.isdir(os.path.join(own, name)) for name in ("rebase-merge", "rebase-apply"))

    def unfinished(self) -> str | None:
        """The git command that has stopped half way here, if one has."""
        own, _ = git_folders(self.repository) or ("", "")
        signs = {"MERGE_HEAD": "merge", "CHERRY_PICK_HEAD": "cherry-pick", "REVERT_HEAD": "revert"}
        found = (command for sign, command in signs.items() if os.path.exists(os.path.join(own, sign)))
        return "rebase" if self.is_rebasing() else next(found, None)

    def is_set(self, name: str, settings: Sequence[str]) -> bool:
        """Whether a setting of git's is there and not false. `settings` are those of `git -c`."""
        given = [each.partition("=")[2] or "true" for each in settings if each.partition("=")[0].lower() == name]
        value = given[-1] if given else self.git.optional("config", "--get", name)
        return value is not None and value.lower() not in ("false", "no", "off", "0")

    def commits(self, *revisions: str) -> list[Commit]:
        """The newest of the commits that `git log` lists for these revisions."""
        return self._commits("--ignore-missing", "--end-of-options", *revisions)

    def stashes(self) -> list[Commit]:
        """The entries of the stash, newest first."""
        return self._commits("--walk-reflogs", "refs/stash") if self.is_commit("refs/stash") else []

    def _commits(self, *arguments: str) -> list[Commit]:
        options = ("-z", f"-{_MOST_COMMITS}", "--no-show-signature", "--format=%H %ct %at %s")
        entries = (entry.split(" ", 2) for entry in self._entries("log", *options, *arguments, "--"))
        return [Commit(commit, int(time), origin) for commit, time, origin in entries]

    def all_worktrees(self) -> list[str]:
        lines = "".join(self._entries("worktree", "list", "--porcelain")).split("\n")
        return [os.path.realpath(line.removeprefix("worktree ")) for line in lines if line.startswith("worktree ")]

    def cleaned(self, arguments: Sequence[str]) -> list[str]:
        """The absolute paths that `git clean` would remove, given these arguments."""
        lines = "".join(self._entries("clean", "--dry-run", *arguments)).split("\n")
        names = [_unquoted(line.removeprefix("Would remove ")) for line in lines if line.startswith("Would remove ")]
        return [os.path.normpath(os.path.join(self.git.folder, name)) for name in names]

    def differing(self, *revisions: str, pathspecs: Sequence[str] = ()) -> set[str]:
        """The files that `git diff` names for these arguments."""
        return set(
            map(self._path, self._entries("diff", "--name-only", "-z", *_PLAIN_DIFF, *revisions, "--", *pathspecs))
        )

    def changed_on(self, branches: Collection[str], pathspecs: Sequence[str]) -> dict[str, set[str]]:
        """By branch, the files in those of its commits that HEAD lacks."""
        refs = [f"refs/heads/{branch}" for branch in branches]
        options = ("--ignore-missing", "--source", "--format=%x01%S", "--name-only", "-z", "--no-show-signature")
        found: dict[str, set[str]] = {}
        files: set[str] = set()
        for entry in self._entries("log", *options, *_PLAIN_DIFF, *refs, "--not", "HEAD", "--", *pathspecs):
            if entry.startswith("\x01"):
                files = found.setdefault(entry.removeprefix("\x01refs/heads/"), set())
            else:
                files.add(self._path(entry.removeprefix("\n")))
        return found

    def with_changes_missing(self, branch: str, files: Collection[str]) -> set[str]:
        """Those files in which the branch adds or removes a line that HEAD's own commits have not.

        So a change counts as here after a squash or a rebase, even if it has been changed again since.
        """
        ref, paths = f"refs/heads/{branch}", ("--", *self.pathspecs(files))
        theirs = self._lines_changed("diff", f"HEAD...{ref}", *paths)
        if self.failure:
            # As when the two have no commit in common.
            return set(files)
        ours = self._lines_changed(
            "log", f"-{_MOST_COMMITS}", "--format=", "--no-show-signature", f"{ref}..HEAD", *paths
        )
        return {path for path, _ in theirs - ours}

    def _lines_changed(self, command: str, *arguments: str) -> Counter[tuple[str, str]]:
        """How often the patches have each change, by path. That is a line, a mode, or a binary file's new version."""
        patches = "".join(self._entries(command, "-U0", "--no-prefix", "--full-index", *_PLAIN_DIFF, *arguments))
        changes: Counter[tuple[str, str]] = Counter()
        path = version = ""
        for line in patches.split("\n"):
            if line.startswith("diff --git "):
                # The path comes twice.
                twice = line.removeprefix("diff --git ")
                path = self._path(_unquoted(twice[: len(twice) // 2]))
            elif line.startswith("index "):
                version = line.partition("..")[2].partition(" ")[0]
            elif line.startswith(("+", "-", "new ", "deleted ", "Binary ")):
                changes[path, version if line.startswith("Binary ") else line] += 1
        return changes

    def staged(self) -> set[str]:
        """The staged files that the committer changed, without what only arrives in a merge, rebase or cherry-pick."""
        staged = set(map(self._path, self.git.staged_files()))
        arriving = self._arriving()
        if arriving is None:
            return staged
        if self.git.optional("rev-parse", "--quiet", "--verify", "AUTO_MERGE"):
            staged &= self.differing("--cached", "AUTO_MERGE")
        elif arriving:
            # An older git keeps no record of what it has merged by itself.
            staged -= self.differing(f"HEAD...{arriving}" if arriving == "MERGE_HEAD" else f"{arriving}^!")
        return staged & self.differing("--cached", arriving) if arriving else staged

    def changed_lines(self, path: str, is_staged: bool) -> list[str]:
        """The changed ranges, as `a.py:5-7`, numbered as in HEAD. The bare path if the change is not one of lines."""
        against = ("--cached",) if is_staged else ("HEAD",)
        diff = "".join(
            self._entries(
                "diff", "-U0", "--inter-hunk-context=0", *_PLAIN_DIFF, *against, "--", *self.pathspecs([path])
            )
        )
        hunks = [(max(1, int(first)), max(1, int(count or 1))) for first, count in re.findall(_HUNK, diff)]
        return [f"{path}:{first}-{first + count - 1}" for first, count in hunks] or [path]

    def _arriving(self) -> str | None:
        """The commit that is being brought in. Empty for a squash, which git does not name."""
        own, _ = git_folders(self.repository) or ("", "")
        signs = {
            "MERGE_HEAD": "MERGE_HEAD",
            "CHERRY_PICK_HEAD": "CHERRY_PICK_HEAD",
            "rebase-merge/stopped-sha": "REBASE_HEAD",
            "rebase-apply/original-commit": "REBASE_HEAD",
            "SQUASH_MSG": "",
        }
        return next((name for file, name in signs.items() if os.path.exists(os.path.join(own, file))), None)

    def _entries(self, *arguments: str, stdin: bytes = b"") -> list[str]:
        # Without optional locks, a look never makes an agent's own git command fail.
        environment = {"GIT_OPTIONAL_LOCKS": "0", **(self.git.index_of_hook() if "--cached" in arguments else {})}
        try:
            output = self.git.run(*arguments, stdin=stdin, env=environment)
        except GitFailed as error:
            self.failure = error
            return []
        return [os.fsdecode(entry) for entry in output.split(b"\0") if entry]

    def _path(self, name: str) -> str:
        return self._prefix + unicodedata.normalize("NFC", name)
