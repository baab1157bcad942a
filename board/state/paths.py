"""What a claimed path or glob stands for, and when two of them collide. No file is looked at."""

from __future__ import annotations

import posixpath
import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import pairwise

RESOURCE = "resource:"
MAX_PATH = 1024
# Anything longer after a colon is part of the name, and not a range of lines.
_MAX_RANGE_LENGTH = 19
# The segments that stand for every file under a folder.
_ALL_BELOW = ("**", "*")
# With its braces spelled out, a glob is at most so many patterns, of so many characters in all.
MAX_ALTERNATIVES = 64
MAX_SPELLED_OUT = 4096
# An innermost `{a,b}`. Braces without a comma are part of a name.
_BRACES = r"\{([^{},]*,[^{}]*)\}"

# A path or pattern split at its slashes.
_Segments = tuple[str, ...]
# Whether two segments, or two letters, could stand for the same.
_Agree = Callable[[str, str], bool]


class Target:
    """A file, a folder, a glob, a range of lines or a named resource."""

    __slots__ = ("is_file", "is_folder", "is_resource", "lines", "patterns", "root", "segments")

    # The first and last line, if the path ends in a range.
    lines: tuple[int, int] | None
    segments: _Segments
    # Whether a glob takes it for a single file.
    is_file: bool
    # For a glob, one pattern for each choice in its braces. Otherwise None.
    patterns: list[_Segments] | None
    # What everything in the target starts with: `("src",)` for `src/*.py`, and all the segments of a plain path.
    root: _Segments

    def __init__(self, path: str, fold_case: bool) -> None:
        path, self.lines = split_range(unicodedata.normalize("NFC", path))
        self.is_resource = path.startswith(RESOURCE)
        self.is_folder = False
        self.patterns = None
        if self.is_resource:
            # No file's path starts with an empty segment, so a resource never collides with a file.
            self.segments = ("", path.casefold())
        else:
            if fold_case:
                path = unicodedata.normalize("NFC", path.casefold())
            path = tidy(path)
            self.is_folder = path.endswith("/")
            self.segments = tuple(path.rstrip("/").split("/"))
            if is_glob(path):
                self.patterns = _patterns_of(path)
        self.is_file = not (self.is_resource or self.is_folder or self.patterns) and len(path) <= MAX_PATH
        self.root = self.segments if self.patterns is None else _shared_folder(self.patterns)

    def overlaps(self, other: Target) -> bool:
        """Whether some file, or line of one, could be in both."""
        if self.lines and other.lines and not _ranges_overlap(self.lines, other.lines):
            return False
        if self.patterns is None and other.patterns is None:
            # A plain path may be a folder even without its slash, so `src` overlaps `src/a.py`.
            shared = min(len(self.segments), len(other.segments))
            return self.segments[:shared] == other.segments[:shared]
        if self.is_resource or other.is_resource:
            return False
        return any(_patterns_intersect(mine, theirs) for mine in self.as_patterns() for theirs in other.as_patterns())

    def covers(self, other: Target) -> bool:
        """Whether all of `other` certainly lies within this."""
        if self.lines and not (other.lines and _range_covers(self.lines, other.lines)):
            return False
        if self.patterns is None:
            return other._lies_under(self.segments)
        if other.is_file:
            return self.overlaps(other)
        # Of a glob against a glob or a folder, only the two plain cases are recognised.
        is_whole_folder = self.patterns == [self.root + _ALL_BELOW]
        return (is_whole_folder and other._lies_under(self.root)) or self.patterns == other.patterns

    def _lies_under(self, folder: _Segments) -> bool:
        return self.root[: len(folder)] == folder

    def as_patterns(self) -> list[_Segments]:
        """The target as patterns, for comparing it with a glob."""
        if self.patterns:
            return self.patterns
        if self.is_file:
            return [self.segments]
        folder = "/".join(self.segments)
        if len(folder) <= MAX_PATH:
            return [self.segments + _ALL_BELOW]
        # The tool refuses a path this long, so it is handwritten. It counts as the last folder within the limit.
        *within_limit, _ = folder[:MAX_PATH].split("/")
        return [(*within_limit, *_ALL_BELOW)]


@lru_cache(maxsize=8192)
def target(path: str, fold_case: bool = False) -> Target:
    return Target(path, fold_case)


def split_range(path: str) -> tuple[str, tuple[int, int] | None]:
    """Split a path from its range of lines.

    `a.py:1-80` gives `("a.py", (1, 80))`, `a.py:5` gives `("a.py", (5, 5))` and `a.py` gives `("a.py", None)`.
    """
    name, _, lines = path.rpartition(":")
    if not name or len(lines) > _MAX_RANGE_LENGTH or path.startswith(RESOURCE):
        return path, None
    first, dash, last = lines.partition("-")
    if not dash:
        last = first
    if not (first.isdecimal() and last.isdecimal()):
        return path, None
    low, high = sorted([int(first), int(last)])
    return name, (low, high)


@lru_cache(maxsize=8192)
def tidy(path: str) -> str:
    """One spelling for a path: `./a//b/../c` gives `a/c`. A closing slash stays, since it means a folder."""
    path = path.replace("\\", "/")
    # In early releases of Python 3.11, normpath cuts a path off at a NUL. No backslash is left, so one can stand in.
    tidied = posixpath.normpath(path.replace("\0", "\\")).replace("\\", "\0").lstrip("/")
    if tidied in ("", "."):
        # The project's root stands for every file.
        return "**"
    if tidied.startswith(RESOURCE):
        # A file that happens to be named like a resource must not become one.
        tidied = "./" + tidied
    if path.endswith("/"):
        tidied += "/"
    return tidied


def is_glob(path: str) -> bool:
    if "*" in path or "?" in path:
        return True
    return "{" in path and re.search(_BRACES, path) is not None


def alternatives(pattern: str) -> list[str] | None:
    """The pattern with its `{a,b}` spelled out, or None if that is too complex to compare."""
    spelled_out: list[str] = []
    pending = [pattern]
    while pending:
        current = pending.pop()
        braces = re.search(_BRACES, current)
        if braces:
            start, end = braces.span()
            pending += [current[:start] + choice + current[end:] for choice in braces[1].split(",")]
        else:
            spelled_out.append(current)
        if len(spelled_out) + len(pending) > MAX_ALTERNATIVES:
            return None
    return spelled_out if sum(map(len, spelled_out)) <= MAX_SPELLED_OUT else None


def segments(pattern: str) -> tuple[str, ...]:
    """A pattern without braces, split at its slashes. `**` stands for any number of folders.

    `src/**.py` gives `("src", "**", "*.py")`, and both `src/` and `src/**` give `("src", "**", "*")`.
    """
    if pattern.endswith("/"):
        pattern += "**"
    parts: list[str] = []
    for part in pattern.split("/"):
        if part.startswith("**"):
            parts.append("**")
            after_stars = part.lstrip("*")
            if after_stars:
                parts.append("*" + after_stars)
        elif part not in ("", "."):
            parts.append(part)
    if parts and parts[-1] == "**":
        # A glob matches files, so `src/**` is what lies under `src`, and not `src` itself.
        parts.append("*")
    return tuple(parts)


def _patterns_of(glob: str) -> list[_Segments]:
    spelled_out = alternatives(glob) if len(glob) <= MAX_PATH else None
    if not spelled_out:
        # The tool refuses a glob this large, so it is handwritten. It holds the folder above its first wildcard.
        before_wildcard = re.split(r"[*?{]", glob, maxsplit=1)[0]
        folder = before_wildcard.rpartition("/")[0]
        spelled_out = [folder + "/**"]
    return [segments(tidy(pattern)) for pattern in spelled_out]


def _shared_folder(patterns: list[_Segments]) -> _Segments:
    """The deepest folder without a wildcard that all the patterns start with."""
    folders = [pattern[:-1] for pattern in patterns]
    shared = []
    for names in zip(*folders, strict=False):
        if len(set(names)) > 1 or is_glob(names[0]):
            break
        shared.append(names[0])
    return tuple(shared)


def _ranges_overlap(one: tuple[int, int], other: tuple[int, int]) -> bool:
    first, last = one
    other_first, other_last = other
    return first <= other_last and other_first <= last


def _range_covers(outer: tuple[int, int], inner: tuple[int, int]) -> bool:
    first, last = outer
    inner_first, inner_last = inner
    return first <= inner_first and inner_last <= last


def _patterns_intersect(first: tuple[str, ...], second: tuple[str, ...]) -> bool:
    """Whether some path matches both patterns, each given as its `segments`."""
    return _sequences_intersect(first, second, star="**", agree=_names_intersect)


def _names_intersect(first: str, second: str) -> bool:
    """Whether some name of a file or folder matches both, as `ab` matches `a*` and `?b`."""
    return first == second or _sequences_intersect(first, second, star="*", agree=_letters_intersect)


def _letters_intersect(first: str, second: str) -> bool:
    return first == second or first == "?" or second == "?"


def _sequences_intersect(first: Sequence[str], second: Sequence[str], *, star: str, agree: _Agree) -> bool:
    """Whether some sequence matches both patterns.

    The items are the segments of a path, or the letters of a name. `star` matches any number of them.
    """
    if star not in first:
        first, second = second, first
    if star not in first:
        return len(first) == len(second) and all(map(agree, first, second))

    start, *middle, end = _between_stars(first, star)
    if star in second:
        # A star can take in the other's whole middle, so only the ends can clash.
        other_start, *_, other_end = _between_stars(second, star)
        return all(map(agree, start, other_start)) and all(map(agree, reversed(end), reversed(other_end)))
    if len(start) + len(end) > len(second):
        return False
    ends_agree = all(map(agree, start, second)) and all(map(agree, reversed(end), reversed(second)))
    return ends_agree and _occur_in_order(middle, second[len(start) : len(second) - len(end)], agree)


@lru_cache(maxsize=4096)
def _between_stars(items: Sequence[str], star: str) -> list[Sequence[str]]:
    """Split the items at each star: like `str.split`, for segments as well as letters."""
    stars = [index for index, item in enumerate(items) if item == star]
    return [items[before + 1 : after] for before, after in pairwise([-1, *stars, len(items)])]


def _occur_in_order(pieces: Sequence[Sequence[str]], items: Sequence[str], agree: _Agree) -> bool:
    """Whether the pieces all occur in `items`, one after another.

    Each piece takes the first place where it fits, which leaves the most room for the rest.
    """
    position = 0
    for piece in pieces:
        for start in range(position, len(items) - len(piece) + 1):
            if all(map(agree, piece, items[start : start + len(piece)])):
                position = start + len(piece)
                break
        else:
            return False
    return True
