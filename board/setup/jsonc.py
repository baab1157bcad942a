"""Editing JSON with comments in place: every byte outside the edit stays as it is.

`json` does the parsing, of the "bare" text: a copy with spaces for the comments, in which every offset is the same.
"""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from board.setup.steps import LeftAlone

# The way to a value: a key for each object and an index for each list.
Keys = Sequence[str | int]
# Strings are matched too, so that the `//` of a URL is not taken for a comment.
_STRING_OR_COMMENT = re.compile(r'(?P<string>"(?:[^"\\\n]|\\.)*")|//[^\n]*|/\*.*?\*/', re.DOTALL)
_SEPARATORS = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


class _Entry(NamedTuple):
    """A member of an object or an element of a list. `start` is where its key starts, if it has one."""

    key: str | int
    start: int
    value_start: int
    end: int


class _Container(NamedTuple):
    """An object or a list. `start` and `close` are the offsets of its two brackets."""

    start: int
    close: int
    entries: list[_Entry]

    def find(self, key: str | int) -> _Entry | None:
        """The entry with this key. Of two members with one key the last counts, as in the hosts."""
        for entry in reversed(self.entries):
            if entry.key == key:
                return entry
        return None


def load(text: str) -> dict[str, Any]:
    """The object that the text holds, or an empty one for an empty text. Anything else raises `LeftAlone`."""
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
    """The object or list at these keys, or an empty one if they are missing. `kind` is `dict` or `list`."""
    value: Any = load(text)
    for depth, key in enumerate(keys, start=1):
        expected = kind if depth == len(keys) else dict
        value = value.get(key, expected())
        if not isinstance(value, expected):
            place = ".".join(keys[:depth])
            wanted = "a list" if expected is list else "an object"
            raise LeftAlone(f"{place} is not {wanted}; correct it")
    return value


def add(text: str, keys: Sequence[str], value: Any, key: str | None = None) -> str:
    """Put `value` last in the list at `keys`, or under `key` in the object there. Makes what is missing on the way."""
    if not _bare(text).strip():
        text = (text.rstrip() + "\n{}\n").lstrip()
    bare = _bare(text)
    container = _root(bare)
    for depth, step in enumerate(keys):
        entry = container.find(step)
        if entry is None:
            innermost = [value] if key is None else {key: value}
            return _append(text, container, _nested(keys[depth + 1 :], innermost), key=step)
        container = _container_at(bare, entry.value_start)
    return _append(text, container, value, key=key)


def delete(text: str, keys: Keys) -> str:
    """Remove the entry, and the lists and objects that this empties. A file with nothing left becomes empty."""
    *parent_keys, key = keys
    bare = _bare(text)
    container = _root(bare)
    for step in parent_keys:
        parent = container.find(step)
        assert parent
        container = _container_at(bare, parent.value_start)
    entry = container.find(key)
    assert entry

    has_comments = text[container.start : container.close] != bare[container.start : container.close]
    if len(container.entries) > 1 or has_comments:
        return _without_entry(text, container, entry)
    if parent_keys:
        return delete(text, parent_keys)
    before = text[: container.start]
    after = text[container.close + 1 :]
    if before.strip() or after.strip():
        # Comments around the outermost object stay.
        return before + "{}" + after
    return ""


def _append(text: str, container: _Container, value: Any, *, key: str | None) -> str:
    """Add a last entry, laid out like those that are there."""
    label = "" if key is None else f"{json.dumps(key)}: "
    is_on_one_line = "\n" not in text[container.start : container.close]
    if container.entries and is_on_one_line:
        return _inserted(text, container.entries[-1].end, f", {label}{json.dumps(value)}")

    indent = _indent_of(text)
    margin = _margin_at(text, container.start)
    addition = f"\n{label}{json.dumps(value, indent=indent)}".replace("\n", f"\n{margin}{indent}")
    # After any comment that follows the last entry, so that the comment stays with it.
    offset = len(text[: container.close].rstrip())
    if "\n" not in text[offset : container.close]:
        # The closing bracket gets a line of its own.
        addition += f"\n{margin}"
    text = _inserted(text, offset, addition)
    if container.entries:
        text = _inserted(text, container.entries[-1].end, ",")
    return text


def _without_entry(text: str, container: _Container, entry: _Entry) -> str:
    """Cut out the entry, the space before it and one comma."""
    cuts = [(_start_of_cut(text, entry), entry.end)]
    if len(container.entries) > 1:
        # The last entry has no comma after it, so the one before it goes.
        before_comma = container.entries[-2] if entry == container.entries[-1] else entry
        comma = _bare(text).index(",", before_comma.end)
        cuts.append((comma, comma + 1))
    # The later cut first, so that the offsets of the other still hold.
    for start, end in sorted(cuts, reverse=True):
        text = text[:start] + _comments_in(text[start:end]) + text[end:]
    return text


def _start_of_cut(text: str, entry: _Entry) -> int:
    """Where the cut that removes an entry starts.

    The space before the entry goes with it, unless what follows would then end up in a `//` comment.
    """
    before = text[: entry.start].rstrip()
    last_line = before.rpartition("\n")[2]
    follows_comment = any(match[0].startswith("//") for match in _STRING_OR_COMMENT.finditer(last_line))
    ends_its_line = re.match(r",?\r?\n", text[entry.end :])
    if follows_comment and not ends_its_line:
        return entry.start
    return len(before)


def _comments_in(text: str) -> str:
    """Only the comments, each on a line of its own."""
    comments = [match[0] for match in _STRING_OR_COMMENT.finditer(text) if not match["string"]]
    return "".join(f"\n{comment}\n" for comment in comments)


def _bare(text: str) -> str:
    """The text with spaces in place of its comments, so that offsets and line numbers hold."""

    def blanked(match: re.Match[str]) -> str:
        return match["string"] or re.sub(r"[^\n]", " ", match[0])

    return _STRING_OR_COMMENT.sub(blanked, text)


def _root(bare: str) -> _Container:
    leading_space = len(bare) - len(bare.lstrip())
    return _container_at(bare, leading_space)


def _container_at(bare: str, start: int) -> _Container:
    """The list or object that opens at `start`."""
    is_object = bare[start] == "{"
    entries: list[_Entry] = []
    offset = _after_separators(bare, start + 1)
    while bare[offset] not in "]}":
        if is_object:
            key, key_end = _DECODER.raw_decode(bare, offset)
            value_start = _after_separators(bare, key_end)
        else:
            key = len(entries)
            value_start = offset
        _, end = _DECODER.raw_decode(bare, value_start)
        entries.append(_Entry(key=key, start=offset, value_start=value_start, end=end))
        offset = _after_separators(bare, end)
    return _Container(start=start, close=offset, entries=entries)


def _after_separators(bare: str, offset: int) -> int:
    separators = _SEPARATORS.match(bare, offset)
    return separators.end() if separators else offset


def _indent_of(text: str) -> str:
    """One level of the file's indentation: that of its first indented key, or two spaces."""
    indent = re.search(r'(?m)^[ \t]+(?=")', _bare(text))
    return indent[0] if indent else "  "


def _margin_at(text: str, offset: int) -> str:
    """The space that starts the line in which `offset` lies."""
    line = text[:offset].rpartition("\n")[2]
    return line.removesuffix(line.lstrip(" \t"))


def _nested(keys: Sequence[str], value: Any) -> Any:
    """The value inside an object for each key: `["a", "b"]` and 1 give `{"a": {"b": 1}}`."""
    for key in reversed(keys):
        value = {key: value}
    return value


def _inserted(text: str, offset: int, addition: str) -> str:
    return text[:offset] + addition + text[offset:]
