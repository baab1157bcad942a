"""Whether some path could match two patterns, decided without looking at any file."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

MAX_ALTERNATIVES = 64
_BRACES = r"\{([^{},]*,[^{}]*)\}"


def is_glob(path: str) -> bool:
    return "*" in path or "?" in path or ("{" in path and re.search(_BRACES, path) is not None)


def alternatives(pattern: str) -> list[str] | None:
    """The pattern with its `{a,b}` spelled out, or None if that makes too many."""
    done: list[str] = []
    pending = [pattern]
    while pending:
        current = pending.pop()
        if braces := re.search(_BRACES, current):
            start, end = braces.span()
            pending += [current[:start] + choice + current[end:] for choice in braces[1].split(",")]
        else:
            done.append(current)
        if len(done) + len(pending) > MAX_ALTERNATIVES:
            return None
    return done


def segments(pattern: str) -> tuple[str, ...]:
    """The parts of a pattern without braces. `**` stands for any number of folders."""
    parts: list[str] = []
    for part in (pattern + "**" if pattern.endswith("/") else pattern).split("/"):
        if part.startswith("**") and part.strip("*"):
            parts += ["**", "*" + part.lstrip("*")]
        elif part not in ("", "."):
            parts.append("**" if part.startswith("**") else part)
    # A glob matches files, so `src/**` is what lies under `src`, and not `src` itself.
    return (*parts, "*") if parts[-1:] == ["**"] else tuple(parts)


def intersect(first: Sequence[str], second: Sequence[str]) -> bool:
    return _meet(first, second, "**", _names_meet)


def _names_meet(first: str, second: str) -> bool:
    if first == second or not (is_glob(first) or is_glob(second)):
        return first == second
    if "*" in first and "*" in second:
        # Whatever stands between one's stars fits into a star of the other, so only the ends can clash.
        heads = map(_letters_meet, first.partition("*")[0], second.partition("*")[0])
        tails = map(_letters_meet, reversed(first.rpartition("*")[2]), reversed(second.rpartition("*")[2]))
        return all(heads) and all(tails)
    return _meet(first, second, "*", _letters_meet)


def _letters_meet(first: str, second: str) -> bool:
    return first == second or "?" in (first, second)


def _meet(first: Sequence[str], second: Sequence[str], star: str, same: Callable[[str, str], bool]) -> bool:
    """Walk both patterns in step. A star may end, or swallow the other pattern's next item."""
    pending, seen = [(0, 0)], set()
    while pending:
        i, j = here = pending.pop()
        if here in seen:
            continue
        seen.add(here)
        more_first, more_second = i < len(first), j < len(second)
        if not more_first and not more_second:
            return True
        if (more_first and first[i] == star) or (more_second and second[j] == star):
            pending += [(i + 1, j)] * more_first + [(i, j + 1)] * more_second
        elif more_first and more_second and same(first[i], second[j]):
            pending.append((i + 1, j + 1))
    return False
