"""Finding the project and its board without starting git. Paths are strings: pathlib is slow to import."""

from __future__ import annotations

import os
import re
import unicodedata
from binascii import crc32
from contextlib import suppress
from functools import cached_property

from board.git.folders import folders_upwards, git_folders, read_start, repository_around

DEFAULT_BOARD = os.path.join(".agent", "temp", "board.md")
# How the sidecar's name ends, and how it did up to release 0.2.0. They differ so that such a release cannot harm it.
SIDECAR = "sqlite"
EARLIER_SIDECAR = "db"

# The folder under `.agent/` that has the tool's worktrees.
WORKTREES = "worktrees"

# The version under which a board is indexed while its file is missing.
NO_FILE = "no file"


class Place:
    """Where a command runs, and where its board is."""

    def __init__(self, board: str | None = None, cwd: str | None = None) -> None:
        self.cwd = os.path.realpath(cwd or os.getcwd())
        self.worktree, self.root, self.git_dir = find_roots(self.cwd)
        named = board or os.environ.get("BOARD_FILE")
        if named:
            self.board = os.path.normpath(os.path.join(self.cwd, os.path.expanduser(named)))
        else:
            self.board = os.path.join(self.root, DEFAULT_BOARD)
        # A symlinked board is written where it really is, so that all its links share one lock.
        self.file = os.path.realpath(self.board)
        above, found, _ = self.board.rpartition(f"{os.sep}.agent{os.sep}")
        self.is_in_agent_folder = bool(found)
        self.agent_folder = os.path.join(above if found else self.root, ".agent")
        self.archive_folder = os.path.join(self.agent_folder, "archive")
        self._folds_case: bool | None = None

    def beside(self, suffix: str) -> str:
        """The path of one of the board's private files. A link in its place is removed, since none is followed."""
        return without_link(f"{self.file}.{suffix}")

    @cached_property
    def project(self) -> Place:
        """The same board as its own project sees it. A command may name the board of another."""
        if self.agent_folder == os.path.join(self.root, ".agent"):
            return self
        return Place(self.board, cwd=os.path.dirname(self.agent_folder))

    @cached_property
    def is_main_board(self) -> bool:
        """Whether it is the board that commands in its project find by themselves."""
        return self.file == os.path.realpath(os.path.join(self.project.root, DEFAULT_BOARD))

    @cached_property
    def board_name(self) -> str:
        """A name for the board that is the same in every clone, and unlike another's. The main one is `board`."""
        if self.is_main_board:
            return "board"
        root = self.project.root + os.sep
        path = self.board.removeprefix(root) if self.board.startswith(root) else os.path.basename(self.board)
        stem = re.sub(r"\W", "_", os.path.splitext(os.path.basename(path))[0], flags=re.ASCII)[:40]
        return f"{stem}_{crc32(os.fsencode(path.replace(os.sep, '/'))):08x}"

    @cached_property
    def spare(self) -> str | None:
        """The path of the board's spare, in the git folder of the repository that the board lies in."""
        _, root, git_dir = find_roots(os.path.dirname(self.file))
        if git_dir is None:
            return None
        from_root = self.file.removeprefix(root + os.sep)
        # A formatter that runs over `**/*.md` would rewrite the board through a link whose name ended so.
        return os.path.join(git_dir, "board-spare", re.sub(r"[\\/:]", "%", from_root) + ".spare")

    def has_spare(self) -> bool:
        return self.spare is not None and os.path.exists(self.spare)

    def has_trace_of_board(self) -> bool:
        """Whether anything is left from which a missing board could be restored."""
        return _has_sidecar(self.file) or self.has_spare()

    def shown(self, path: str) -> str:
        """A path as the user would type it from here."""
        if path.startswith(self.cwd + os.sep):
            return path.removeprefix(self.cwd + os.sep).replace(os.sep, "/")
        return path

    @property
    def folds_case(self) -> bool:
        """Whether the project's file system takes `A` and `a` for the same name."""
        if self._folds_case is None:
            probes = (os.path.join(self.worktree, ".git"), self.agent_folder, self.file, self.worktree)
            probe = next((path for path in probes if os.path.exists(path)), self.worktree)
            folder, name = os.path.split(probe)
            other = os.path.join(folder, name.swapcase())
            self._folds_case = other != probe and os.path.exists(other) and os.path.samefile(other, probe)
        return self._folds_case

    def inside(self, path: str) -> str | None:
        """A file's path from the root of its worktree, or None if it is outside the project."""
        real = os.path.realpath(os.path.join(self.cwd, path))
        worktree, root, _ = find_roots(real if os.path.isdir(real) else os.path.dirname(real))
        is_in_same_repository = root == self.root and self.git_dir is not None
        for top in (worktree if is_in_same_repository else self.worktree, self.root):
            if (real + os.sep).startswith(top.rstrip(os.sep) + os.sep):
                return unicodedata.normalize("NFC", os.path.relpath(real, top).replace(os.sep, "/"))
        return None


def without_link(path: str) -> str:
    """Remove a symbolic link at this path, if there is one, and return the path."""
    if os.path.islink(path):
        with suppress(FileNotFoundError):
            os.unlink(path)
    return path


def find_roots(start: str) -> tuple[str, str, str | None]:
    """The root of the worktree around `start`, that of the main worktree, and the shared git folder.

    A submodule counts as part of its superproject, unless it has a board of its own.
    """
    folder = repository_around(start)
    folders = git_folders(folder) if folder else None
    if folder is None or folders is None:
        root = next((each for each in folders_upwards(start) if os.path.isdir(os.path.join(each, ".agent"))), start)
        return root, root, None
    own, common = folders
    if own != common:
        return folder, _main_worktree(common), common
    if _shares_board_of_superproject(folder):
        return find_roots(os.path.dirname(folder))
    return folder, folder, common


def version_of(stat: os.stat_result) -> str:
    """A file's version: its inode, size and times, which change whenever it does."""
    return f"{stat.st_ino} {stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}"


def is_same_content(version: str, other: str) -> bool:
    """Whether two versions differ by no more than a new link to the file."""
    return version.split()[:-1] == other.split()[:-1]


def _has_sidecar(board: str) -> bool:
    return any(os.path.exists(f"{board}.{ending}") for ending in (SIDECAR, EARLIER_SIDECAR))


def _shares_board_of_superproject(folder: str) -> bool:
    board, parent = os.path.join(folder, DEFAULT_BOARD), os.path.dirname(folder)
    if os.path.exists(board) or _has_sidecar(board) or parent == folder:
        return False
    outer = repository_around(parent)
    modules = read_start(os.path.join(outer, ".gitmodules")) if outer else ""
    if not modules:
        return False
    return os.path.relpath(folder, outer).replace(os.sep, "/") in re.findall(
        r'(?m)^\s*path\s*=\s*"?(.+?)"?\s*$', modules
    )


def _main_worktree(common: str) -> str:
    """The root of the main worktree. Where git records none, the git folder, which all worktrees know."""
    config = read_start(os.path.join(common, "config")) + "\n" + read_start(os.path.join(common, "config.worktree"))
    if re.search(r"(?im)^\s*bare\s*=\s*true", config):
        return common
    if worktree := re.search(r'(?im)^\s*worktree\s*=\s*"?(.+?)"?\s*$', config):
        return os.path.realpath(os.path.join(common, worktree[1]))
    return os.path.dirname(common) if os.path.basename(common) == ".git" else common
