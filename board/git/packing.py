"""Keeping the sync branch's objects in one pack of their own, where each version of the board is a small difference.

This is not `git gc`: it takes none of git's locks, and reads none of the project's history. A file is removed only
once the new pack holds every object in it, so no object is ever lost, reachable or not.
"""

import os
import stat
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from board.git.run import Git

_PREFIX = "board"
_PACK_OBJECTS = ("pack-objects", "--quiet", "--local", "--non-empty", "--delta-base-offset", "--depth=250")
_MODESTLY = ("pack.threads=1", "pack.windowMemory=256m", "pack.packSizeLimit=0")
# In a partial clone, `allow-any` keeps git from fetching what it lacks.
_LIST_OBJECTS = ("rev-list", "--objects", "--no-object-names", "--missing=allow-any", "--ignore-missing", "--stdin")
# A pack with one of these beside it means more to git than its objects.
_SPECIAL = (".keep", ".promisor", ".bitmap", ".mtimes")
# Git itself takes an older lock for one that a killed process left.
_LOCK_LASTS = 12 * 3600
# A multi-pack index names its packs within so many bytes of its start.
_NAMES_WITHIN = 1024 * 1024


def pack(git: Git, git_dir: str, commits: Sequence[str], base: str | None) -> bool:
    """Pack the objects that these commits have and `base` has not. False if the repository is best left alone."""
    objects = Path(git_dir, "objects")
    if _is_being_maintained(objects) or git.optional("config", "--bool", "extensions.preciousObjects") == "true":
        return False
    folder = objects / "pack"
    revisions = [*commits, f"^{base}"] if base else commits
    new = git.text(*_LIST_OBJECTS, stdin=_lines(revisions)).split()
    old = [found for index in folder.glob(f"{_PREFIX}-*.idx") for found in _objects_in(git, index)]
    name = git.run(*_PACK_OBJECTS, str(folder / _PREFIX), stdin=_lines([*new, *old]), config=_MODESTLY).decode().strip()
    if not name:
        return True

    index = folder / f"{_PREFIX}-{name}.idx"
    packed = _objects_in(git, index)
    if _is_being_maintained(objects):
        return False
    for loose in packed.intersection(new):
        _remove(objects / loose[:2] / loose[2:])
    for other in _removable_packs(folder, beside=index):
        if _objects_in(git, other) <= packed:
            for suffix in (".pack", ".rev", ".idx"):
                _remove(other.with_suffix(suffix))
    return True


def _is_being_maintained(objects: Path) -> bool:
    for lock in (objects.parent / "gc.pid", objects / "maintenance.lock"):
        with suppress(OSError):
            if time.time() - lock.stat().st_mtime < _LOCK_LASTS:
                return True
    return False


def _objects_in(git: Git, index: Path) -> set[str]:
    """The ids of the objects that a pack's index lists. Git prints `OFFSET ID (CHECKSUM)` for each."""
    id_length = len(index.stem.rpartition("-")[2])
    # Git before 2.29 has no such option, and no ids but SHA-1.
    options = ["--object-format=sha256"] if id_length == 64 else []
    return {line.split()[1] for line in git.text("show-index", *options, stdin=index.read_bytes()).splitlines()}


def _removable_packs(folder: Path, beside: Path) -> list[Path]:
    """The indexes of the packs that are small enough to lie within this one, and that no other file refers to."""
    referred_to = b""
    for many in (*folder.glob("multi-pack-index"), *folder.glob("multi-pack-index.d/*")):
        with many.open("rb") as file:
            referred_to += file.read(_NAMES_WITHIN)
    return [
        index
        for index in folder.glob("*.idx")
        if index.name.startswith(("pack-", f"{_PREFIX}-")) and index != beside
        if index.stat().st_size <= beside.stat().st_size and os.fsencode(index.name) not in referred_to
        if not any(index.with_suffix(suffix).exists() for suffix in _SPECIAL)
    ]


def _remove(path: Path) -> None:
    with suppress(FileNotFoundError):
        if os.name == "nt":
            # Git makes its objects read-only, and Windows does not delete such a file.
            path.chmod(stat.S_IWRITE)
        path.unlink()


def _lines(words: Sequence[str]) -> bytes:
    return "".join(f"{word}\n" for word in words).encode()
