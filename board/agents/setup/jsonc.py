"""Editing JSON with comments in place: every byte outside the edit stays as it is. `json` does the parsing."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from board.agents.setup.steps import LeftAlone

Keys = Sequence[str | int]
_STRING_OR_COMMENT = re.compile(r'("(?:[^"\\\n]|\\.)*")|//[^\n]*|/\*.*?\*/', re.DOTALL)
_BETWEEN = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


class _Entry(NamedTuple):
    """A member or an element. `start` is where its key starts, if it has one."""

    key: str | int
    start: int
    value_start: int
    end: int


def load(text: str) -> dict[str, Any]:
    bare = _bare(text)
    try:
        value = json.loads(bare) if bare.strip() else {}
    except json.JSONDecodeError as error:
        raise LeftAlone(f"line {error.lineno} is not JSON ({error.msg}); correct it") from None
    except (RecursionError, ValueError):
        raise LeftAlone("it is nested too deeply or has too long a number; correct it") from None
    if not isinstance(value, dict):
        raise LeftAlone("it holds no JSON object; correct it")
    return value


def get(text: str, keys: Sequence[str], kind: type) -> Any:
    """The object or list at these keys, or an empty one if they are missing."""
    value: Any = load(text)
    for depth, key in enumerate(keys, 1):
        expected = kind if depth == len(keys) else dict
        value = value.get(key, expected())
        if not isinstance(value, expected):
            raise LeftAlone(
                f"{'.'.join(keys[:depth])} is not {'a list' if expected is list else 'an object'}; correct it"
            )
    return value


def add(text: str, keys: Sequence[str], value: Any, key: str | None = None) -> str:
    """Put `value` last in the list at `keys`, or under `key` in the object there. Makes what is missing on the way."""
    if not _bare(text).strip():
        text = (text.rstrip() + "\n{}\n").lstrip()
    bare = _bare(text)
    start = _root(bare)
    for depth, step in enumerate(keys):
        entry = _find(bare, start, step)
        if entry is None:
            return add(text, keys[:depth], _nested(keys[depth + 1 :], [value] if key is None else {key: value}), step)
        start = entry.value_start
    entries, close = _entries(bare, start)
    indent = re.search(r'(?m)^[ \t]+(?=")', bare)
    unit, margin = indent[0] if indent else "  ", _margin(text, start)
    label = "" if key is None else f"{json.dumps(key)}: "
    if entries and "\n" not in text[start:close]:
        return _spliced(text, entries[-1].end, f", {label}{json.dumps(value)}")
    new = f"\n{label}{json.dumps(value, indent=unit)}".replace("\n", f"\n{margin}{unit}")
    # After any comment that follows the last entry, so that the comment stays with it.
    at = len(text[:close].rstrip())
    text = _spliced(text, at, new + ("" if "\n" in text[at:close] else f"\n{margin}"))
    return _spliced(text, entries[-1].end, ",") if entries else text


def delete(text: str, keys: Keys) -> str:
    """Remove the entry, and the lists and objects that this empties. A file with nothing left becomes empty."""
    bare = _bare(text)
    start = _root(bare)
    for key in keys[:-1]:
        parent = _find(bare, start, key)
        assert parent
        start = parent.value_start
    entries, close = _entries(bare, start)
    at = max(number for number, entry in enumerate(entries) if entry.key == keys[-1])
    entry = entries[at]
    if len(entries) == 1 and text[start:close] == bare[start:close]:
        if keys[:-1]:
            return delete(text, keys[:-1])
        return text[:start] + "{}" + text[close + 1 :] if (text[:start] + text[close + 1 :]).strip() else ""
    cuts = [(len(text[: entry.start].rstrip()), entry.end)]
    if "//" in text[: cuts[0][0]].rpartition("\n")[2] and not re.match(r",?\r?\n", text[entry.end :]):
        # The line break before the entry is all that ends a comment.
        cuts = [(entry.start, entry.end)]
    if len(entries) > 1:
        comma = bare.index(",", entries[at - 1 if at == len(entries) - 1 else at].end)
        cuts.append((comma, comma + 1))
    for first, last in sorted(cuts, reverse=True):
        comments = [each[0] for each in _STRING_OR_COMMENT.finditer(text[first:last]) if not each[1]]
        text = text[:first] + "".join(f"\n{comment}\n" for comment in comments) + text[last:]
    return text


def _bare(text: str) -> str:
    """Comments become spaces, so that offsets and line numbers hold."""
    return _STRING_OR_COMMENT.sub(lambda match: match[1] or re.sub(r"[^\n]", " ", match[0]), text)


def _root(bare: str) -> int:
    return len(bare) - len(bare.lstrip())


def _entries(bare: str, start: int) -> tuple[list[_Entry], int]:
    """The entries of the list or object that opens at `start`, and where it closes."""
    entries: list[_Entry] = []
    at = _skip(bare, start + 1)
    while bare[at] not in "]}":
        key, value_start = len(entries), at
        if bare[start] == "{":
            key, key_end = _DECODER.raw_decode(bare, at)
            value_start = _skip(bare, key_end)
        entries.append(_Entry(key, at, value_start, _DECODER.raw_decode(bare, value_start)[1]))
        at = _skip(bare, entries[-1].end)
    return entries, at


def _find(bare: str, start: int, key: str | int) -> _Entry | None:
    """Of two members with one key the last counts, as in the hosts."""
    return next((entry for entry in reversed(_entries(bare, start)[0]) if entry.key == key), None)


def _skip(bare: str, at: int) -> int:
    between = _BETWEEN.match(bare, at)
    return between.end() if between else at


def _margin(text: str, at: int) -> str:
    line = text[:at].rpartition("\n")[2]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _nested(keys: Sequence[str], value: Any) -> Any:
    return {keys[0]: _nested(keys[1:], value)} if keys else value


def _spliced(text: str, at: int, new: str) -> str:
    return text[:at] + new + text[at:]
