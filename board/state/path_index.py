"""Finding the paths that may overlap one, without comparing every pair.

`_Tree`, `_files_by_glob` and `_Patterns` only rule pairs out. `Target.overlaps` decides on those that are left.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain

from board.state.paths import Target, target

# With no more paths than this on one side, comparing every pair costs less than indexing.
_FEW = 2
# Segments and letters are told apart this far from either end, which bounds the cost of a very long path.
_REACH = 32
# A glob whose braces spell more patterns than this is filed by what they all have in common.
_MOST_FILED_APART = 8

_Targets = Mapping[str, Target]
# Which segment of a path, and which letter of that. Negative numbers count from the end.
_Position = tuple[int, int]


class PathIndex:
    """The `filed` paths, ready to be asked about any of those in `asked`."""

    def __init__(self, filed: Collection[str], *, asked: Collection[str], fold_case: bool) -> None:
        self._filed = {path: target(path, fold_case) for path in filed}
        self._asked = {path: target(path, fold_case) for path in asked} if filed else {}
        self._targets = self._filed | self._asked
        self._is_small = min(len(self._filed), len(self._asked)) <= _FEW
        if self._is_small:
            return
        has_globs = any(each.patterns for each in self._targets.values())
        self._tree = _Tree(self._filed)
        self._patterns = _Patterns(self._filed if has_globs else {})
        self._files_by_glob = _files_by_glob(globs=self._asked, files=self._filed)
        self._globs_by_file: dict[str, list[str]] = defaultdict(list)
        for glob, files in _files_by_glob(globs=self._filed, files=self._asked).items():
            for file in files:
                self._globs_by_file[file].append(glob)

    def near(self, path: str) -> Iterator[str]:
        """Every filed path that overlaps this one, and a few that do not. One may come twice."""
        if self._is_small:
            yield from self._filed
            return
        wanted = self._asked[path]
        if wanted.patterns:
            yield from self._files_by_glob[path]
        else:
            yield from self._tree.above_and_below(wanted)
        if wanted.is_file:
            yield from self._globs_by_file.get(path, ())
        elif not wanted.is_resource:
            yield from self._patterns.not_clashing(wanted)

    def overlap(self, first: str, second: str) -> bool:
        return self._targets[first].overlaps(self._targets[second])

    def overlaps_any(self, path: str) -> bool:
        return any(self.overlap(path, other) for other in self.near(path))


class _Tree:
    """Finds plain paths near a plain path: two overlap only if one starts with the other."""

    def __init__(self, targets: _Targets) -> None:
        self._at: dict[tuple[str, ...], list[str]] = defaultdict(list)
        self._below: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for path, filed in targets.items():
            if filed.patterns is None:
                segments = filed.segments[:_REACH]
                self._at[segments].append(path)
                for length in range(1, len(segments)):
                    self._below[segments[:length]].append(path)

    def above_and_below(self, wanted: Target) -> Iterator[str]:
        segments = wanted.segments[:_REACH]
        for length in range(1, len(segments) + 1):
            yield from self._at.get(segments[:length], ())
        yield from self._below.get(segments, ())


def _files_by_glob(*, globs: _Targets, files: _Targets) -> dict[str, list[str]]:
    """For each glob, the files that may match it: those that have all the text between its wildcards."""
    patterns_by_glob = {path: glob.patterns for path, glob in globs.items() if glob.patterns}
    if not patterns_by_glob:
        return {}
    spelled = [(_between_slashes(file.segments), path) for path, file in files.items() if file.is_file]
    return {
        glob: [path for pattern in patterns for path in _having_text_of(pattern, spelled)]
        for glob, patterns in patterns_by_glob.items()
    }


def _having_text_of(pattern: Sequence[str], spelled: list[tuple[str, str]]) -> list[str]:
    pieces = set(re.split(r"[*?]+", _between_slashes(pattern)))
    # The longest is likely to rule out the most.
    for piece in sorted(pieces, key=len, reverse=True):
        spelled = [entry for entry in spelled if piece in entry[0]]
    return [path for _, path in spelled]


def _between_slashes(segments: Sequence[str]) -> str:
    return f"/{'/'.join(segments)}/"


class _Patterns:
    """Finds the globs and folders near a glob or folder: two clash if their letters differ at one position."""

    def __init__(self, targets: _Targets) -> None:
        # Each pattern has a number. A path with braces has several patterns.
        self._paths: list[str] = []
        self._with_letter: dict[tuple[_Position, str], set[int]] = defaultdict(set)
        with_any_letter: dict[_Position, set[int]] = defaultdict(set)
        for path, filed in targets.items():
            if filed.is_file or filed.is_resource:
                continue
            for outline in _outlines(filed):
                for position, letter in _fixed_letters(outline):
                    self._with_letter[position, letter].add(len(self._paths))
                    with_any_letter[position].add(len(self._paths))
                self._paths.append(path)
        self._all = set(range(len(self._paths)))
        self._with_no_letter = {position: self._all - numbers for position, numbers in with_any_letter.items()}

    def not_clashing(self, wanted: Target) -> Iterator[str]:
        found: set[int] = set()
        for outline in _outlines(wanted):
            # For each letter, the patterns that have it too, and those that leave its position open.
            fitting = [
                (self._with_letter[position, letter], self._with_no_letter[position])
                for position, letter in _fixed_letters(outline)
                if position in self._with_no_letter
            ]
            left = self._all
            # The rarest letter comes first, which leaves little for the others to do.
            for same, open_ in sorted(fitting, key=lambda sets: len(sets[0]) + len(sets[1])):
                left = (left & same) | (left & open_)
            found |= left
        return (self._paths[number] for number in sorted(found))


def _outlines(glob: Target) -> list[list[tuple[int, str]]]:
    """For each of the glob's patterns, the names at fixed positions."""
    outlines = [_fixed(pattern, star="**") for pattern in glob.as_patterns()]
    if len(outlines) <= _MOST_FILED_APART:
        return outlines
    names: dict[int, list[str]] = defaultdict(list)
    for position, name in chain.from_iterable(outlines):
        names[position].append(name)
    return [[(position, _shared_ends(found)) for position, found in names.items() if len(found) == len(outlines)]]


def _shared_ends(names: Sequence[str]) -> str:
    """A pattern of the start and end that all the names share: `cart.js` and `card.ts` give `car*s`."""
    backwards = [name[::-1] for name in names]
    return f"{_shared_start(names)}*{_shared_start(backwards)[::-1]}"


def _shared_start(names: Sequence[str]) -> str:
    first, last = min(names), max(names)
    length = next((index for index, letter in enumerate(first) if letter != last[index]), len(first))
    return first[:length]


def _fixed_letters(outline: list[tuple[int, str]]) -> Iterator[tuple[_Position, str]]:
    for segment, name in outline:
        # The slashes mark where the name ends, which tells `ab` from `abc`.
        for index, letter in _fixed(f"/{name}/", star="*"):
            if letter != "?":
                yield (segment, index), letter


def _fixed(items: Sequence[str], star: str) -> list[tuple[int, str]]:
    """The segments or letters that no star can move: from 0 up at the start, and from -1 down at the end."""
    start, end = items[:_REACH], items[::-1][:_REACH]
    if star in start:
        start = start[: start.index(star)]
    if star in end:
        end = end[: end.index(star)]
    return [*enumerate(start), *zip(range(-1, -_REACH - 1, -1), end, strict=False)]
