"""A board and its archives as a git commit holds them."""

import hashlib
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple, TypeVar

from board.git.run import Git
from board.store.place import Place

T = TypeVar("T")
# The layout of the sync branch.
BOARD = "board.md"
ARCHIVES = "archive/"
# Only such a name is ever taken from a commit, so nothing in one can point outside the archive folder.
_ARCHIVE_NAME = re.compile(r"\w[\w.-]{0,100}\.md", re.ASCII)
_SHA1_LENGTH = 40


class Stored(NamedTuple):
    """The raw bytes of a commit's board and archives, and where in the commit they stand."""

    board: bytes | None
    archives: dict[str, bytes]
    board_path: str = BOARD
    archive_folder: str = ARCHIVES


class Listing(NamedTuple):
    """The blob ids of a commit's board, and of its archives by name."""

    board: str | None
    archives: dict[str, str]


def list_branch(git: Git, commit: str) -> Listing:
    found = git.blobs(commit, [BOARD, ARCHIVES])
    return Listing(found.get(BOARD), _by_archive_name(found, ARCHIVES))


def read_commit(git: Git, place: Place, commit: str) -> Stored:
    """The board and archives in a commit of the project, or else in one of the sync branch."""
    board, archives = (in_repository(place, path) for path in (place.board, place.archive_folder))
    if board and archives:
        stored = _read_stored(git, commit, board, archives + "/")
        if stored.board is not None or stored.archives:
            return stored
    stored = _read_stored(git, commit)
    return stored if stored.board is not None else Stored(None, {})


def blob_id(data: bytes, like: str) -> str:
    """The id that git gives these bytes, in a repository whose ids are as long as `like`."""
    digest = hashlib.new("sha1" if len(like) == _SHA1_LENGTH else "sha256", usedforsecurity=False)
    digest.update(b"blob %d\0" % len(data))
    digest.update(data)
    return digest.hexdigest()


def in_repository(place: Place, path: str) -> str | None:
    """A path as git names it, from the root of the worktree. None if it is outside the project."""
    folder, name = os.path.split(path)
    inside = place.inside(folder)
    return None if inside is None else f"{inside}/{name}".removeprefix("./")


def let_git_overwrite(place: Place, paths: list[str]) -> None:
    """Have git ignore these archives, so that a pull may overwrite them.

    `git pull` stops at an untracked file in its way, and whoever made the archives may commit them.
    """
    inside = [path for path in (in_repository(place, path) for path in paths) if path]
    if inside and place.git_dir:
        with suppress(OSError):
            os.makedirs(os.path.join(place.git_dir, "info"), exist_ok=True)
            with open(os.path.join(place.git_dir, "info", "exclude"), "a", encoding="utf-8", newline="\n") as file:
                file.write("".join(f"\n/{path}" for path in inside) + "\n")


def _read_stored(git: Git, commit: str, board: str = BOARD, archives: str = ARCHIVES) -> Stored:
    found = git.files(commit, [board, archives])
    return Stored(found.get(board), _by_archive_name(found, archives), board, archives)


def _by_archive_name(by_path: Mapping[str, T], folder: str) -> dict[str, T]:
    named = {path.removeprefix(folder): value for path, value in by_path.items() if path.startswith(folder)}
    return {name: value for name, value in named.items() if _ARCHIVE_NAME.fullmatch(name)}
