"""What a claimed path stands for, and when two of them collide."""

from __future__ import annotations

import posixpath
import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import takewhile

from board.state import globs

RESOURCE = "resource:"
MAX_PATH = 1024


class Target:
    """A file, a folder, a glob, a range of lines or a named resource."""

    __slots__ = ("folder", "lines", "name", "patterns", "root")

    def __init__(self, path: str, fold_case: bool) -> None:
        path, self.lines = split_range(unicodedata.normalize("NFC", path))
        self.patterns: list[tuple[str, ...]] | None = None
        if path.startswith(RESOURCE):
            # No path is empty or starts with an empty name, so resources live apart from files.
            self.name: tuple[str, ...] = ("", path.casefold())
            self.root: tuple[str, ...] = self.name
            self.folder = False
            return
        path = tidy(unicodedata.normalize("NFC", path.casefold()) if fold_case else path)
        self.folder = path.endswith("/")
        self.name = self.root = tuple(path.rstrip("/").split("/"))
        if globs.is_glob(path):
            # Only a typed claim can be this large. It holds all that it might mean.
            spelled = globs.alternatives(path) if len(path) <= MAX_PATH else None
            widest = re.split(r"[*?{]", path, maxsplit=1)[0].rpartition("/")[0] + "/**"
            self.patterns = [globs.segments(tidy(pattern)) for pattern in spelled or [widest]]
            self.root = _shared_folder(self.patterns)

    def overlaps(self, other: Target) -> bool:
        if self.lines and other.lines and (self.lines[1] < other.lines[0] or other.lines[1] < self.lines[0]):
            return False
        if self.patterns is None and other.patterns is None:
            shared = min(len(self.name), len(other.name))
            return self.name[:shared] == other.name[:shared]
        if self.name[0] == "" or other.name[0] == "":
            return False
        return any(globs.intersect(mine, theirs) for mine in self._files() for theirs in other._files())

    def covers(self, other: Target) -> bool:
        """Whether all of `other` certainly lies within this."""
        if self.lines and not (other.lines and self.lines[0] <= other.lines[0] <= other.lines[1] <= self.lines[1]):
            return False
        if self.patterns is None:
            return other.root[: len(self.name)] == self.name
        if other.patterns is None and not other.folder:
            return self.overlaps(other)
        under_root = self.patterns == [(*self.root, "**", "*")] and other.root[: len(self.root)] == self.root
        return under_root or self.patterns == other.patterns

    def _files(self) -> list[tuple[str, ...]]:
        return self.patterns or [(*self.name, "**", "*") if self.folder else self.name]


def _shared_folder(patterns: list[tuple[str, ...]]) -> tuple[str, ...]:
    levels = zip(*(pattern[:-1] for pattern in patterns), strict=False)
    fixed = takewhile(lambda names: len(set(names)) == 1 and not globs.is_glob(names[0]), levels)
    return tuple(names[0] for names in fixed)


@lru_cache(maxsize=8192)
def target(path: str, fold_case: bool = False) -> Target:
    return Target(path, fold_case)


def split_range(path: str) -> tuple[str, tuple[int, int] | None]:
    """`a.py:1-80` as its path and its lines."""
    name, colon, lines = path.rpartition(":")
    first, dash, last = lines.partition("-")
    last = last if dash else first
    is_range = colon and name and first.isdecimal() and last.isdecimal() and len(lines) < 20
    if is_range and not path.startswith(RESOURCE):
        return name, (min(int(first), int(last)), max(int(first), int(last)))
    return path, None


@lru_cache(maxsize=8192)
def tidy(path: str) -> str:
    """One spelling for `./a//b/../c`. A closing slash stays, since it says that this is a folder."""
    path = path.replace("\\", "/")
    plain = posixpath.normpath(path).lstrip("/")
    if plain in ("", "."):
        return "**"
    return ("./" if plain.startswith(RESOURCE) else "") + plain + ("/" if path.endswith("/") else "")


class PathIndex:
    """Numbered targets, found by overlap without comparing every pair."""

    def __init__(self) -> None:
        self._at: dict[tuple[str, ...], list[tuple[Target, int]]] = {}
        self._below: dict[tuple[str, ...], list[tuple[Target, int]]] = {}

    def add(self, new: Target, number: int) -> None:
        root = new.root[:32]
        self._at.setdefault(root, []).append((new, number))
        for length in range(len(root)):
            self._below.setdefault(root[:length], []).append((new, number))

    def overlapping(self, wanted: Target) -> Iterator[int]:
        root = wanted.root[:32]
        nearby = [self._at.get(root[:length], ()) for length in range(len(root) + 1)]
        for entries in (*nearby, self._below.get(root, ())):
            yield from (number for held, number in entries if held.overlaps(wanted))
