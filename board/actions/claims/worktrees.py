"""What git says of a worktree."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from board.git.folders import branch_in, commit_in, repository_around
from board.state.path_index import PathIndex
from board.state.paths import RESOURCE, split_range
from board.store.place import Place
from board.store.sidecar.leases import LastEdit

if TYPE_CHECKING:
    from board.git.worktree import Worktree

# From the segment with the first wildcard on.
_GLOB_PART = r"[^/]*[*?{].*"


def worktree_at(top: str, folder: str) -> Worktree:
    from board.git.worktree import Worktree

    return Worktree(top, folder)


def checkout_fields(folder: str) -> dict[str, str]:
    """The `branch` and `commit`, as far as there are any, in a form that a post's header can hold."""
    from urllib.parse import quote

    git = worktree_at(folder, folder).git
    found = {
        "branch": git.optional("symbolic-ref", "--quiet", "--short", "HEAD"),
        "commit": git.optional("rev-parse", "--quiet", "--verify", "--short=12", "HEAD"),
    }
    return {name: quote(value, safe="/+@#", errors="replace") for name, value in found.items() if value}


def edits_of(top: str, files: Iterable[str], name: str, now: float) -> Iterator[LastEdit]:
    """The records of an agent's work on these files, each with what is checked out now."""
    heads: dict[str, str] = {}
    branch = branch_in(top)
    for path in files:
        repository = repository_around(os.path.dirname(os.path.join(top, path))) or top
        if repository not in heads:
            heads[repository] = commit_in(repository)
        yield LastEdit(path, top, name, branch, heads[repository], now)


def root_of(file: str, path_from_root: str) -> str:
    """The root of a file's worktree."""
    for _ in path_from_root.split("/"):
        file = os.path.dirname(file)
    return file


def shown_worktree(place: Place, top: str) -> str:
    """A worktree's path from the main worktree, which is `.`."""
    try:
        return os.path.relpath(top, place.root).replace(os.sep, "/")
    except ValueError:
        # It is on another drive.
        return os.path.basename(top)


def worktrees_for(top: str, claimed: Iterable[str]) -> Iterator[tuple[Worktree, list[str]]]:
    """The repository and each submodule that these paths lie in, with plain paths that take them all in."""
    by_repository: dict[str, list[str]] = {}
    for path in claimed:
        if not path.startswith(RESOURCE):
            plain = re.sub(_GLOB_PART, "", split_range(path)[0])
            repository = repository_around(os.path.join(top, plain).rstrip("/"))
            if repository and repository.startswith(top):
                by_repository.setdefault(repository, []).append(plain)
    for repository, paths in by_repository.items():
        yield worktree_at(top, repository), paths


def changes_within(place: Place, top: str, claimed: Sequence[str]) -> list[str]:
    """The uncommitted files in these claimed paths."""
    found = worktrees_for(top, claimed)
    files = [file for worktree, paths in found for file in worktree.uncommitted(worktree.pathspecs(paths))]
    return _within(place, claimed, files)


def changed_among(top: str, files: Collection[str]) -> set[str] | None:
    """Those of these files that have uncommitted changes. None if git does not say."""
    changed: set[str] = set()
    for worktree, paths in worktrees_for(top, files):
        changed.update(worktree.uncommitted(worktree.pathspecs(paths)))
        if worktree.failure:
            return None
    return changed.intersection(files)


def files_within(place: Place, claimed: Sequence[str]) -> list[str]:
    """The files in these claimed paths that git does not ignore."""
    found = worktrees_for(place.worktree, claimed)
    return _within(
        place, claimed, [file for worktree, paths in found for file in worktree.files(worktree.pathspecs(paths))]
    )


def _within(place: Place, claimed: Sequence[str], files: Sequence[str]) -> list[str]:
    index = PathIndex(claimed, asked=files, fold_case=place.folds_case)
    return sorted(file for file in files if index.overlaps_any(file) and not file.startswith(".agent/"))
