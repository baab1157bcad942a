"""Agents' names: which are allowed, and when two are the same."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from board.errors import InvalidInput

HUMAN = "human"
# The author of the few notes that the tool writes when nobody named is at the keyboard.
TOOL = "board"
MAX_NAME = 64
_EVERYONE = frozenset({"all", "everyone", "everybody", "anyone", "team"})


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """Equal for names that differ only in case, or in space, `-` and `_`."""
    folded = unicodedata.normalize("NFC", name).casefold()
    return " ".join(folded.replace("-", " ").replace("_", " ").split())


def check_name(name: str) -> str:
    """The name without outer spaces, unless it could break a header or a list."""
    name = name.strip(" ")
    breaking = re.search(r"[,:→—·*`<>\\]|\{\{|^@", name)
    if breaking or not name.isprintable():
        what = repr(breaking[0]) if breaking else "a line break or control character"
        raise InvalidInput("bad-name", f'The name "{name}" holds {what}. Use a name like "API Dev".')
    if not name_key(name) or len(name) > MAX_NAME:
        raise InvalidInput("bad-name", f'A name has 1 to {MAX_NAME} characters. Use a name like "API Dev".')
    return name


def check_label(what: str, value: str) -> str:
    """A topic, a resource or an error code, which stands in a header."""
    if not re.fullmatch(r"\w[\w./-]{0,63}", value):
        raise InvalidInput("bad-usage", f'"{value[:80]}" cannot be a {what}. Use up to 64 letters, digits and _./-')
    return value


def is_name(name: str) -> bool:
    """Whether the tool could write this name, which a typed one need not be."""
    try:
        return check_name(name) == name
    except InvalidInput:
        return False


def addressees(names: Iterable[str]) -> tuple[str, ...]:
    """Each name once. Words such as `all` name nobody in particular, so they are dropped."""
    unique: dict[str, str] = {}
    for name in names:
        if name_key(name) and name_key(name) not in _EVERYONE:
            unique.setdefault(name_key(name), name)
    return tuple(unique.values())


def may_answer(name: str, asker: str, to: Iterable[str]) -> bool:
    """Whether an answer by `name` closes a question from `asker` to `to`."""
    key, asked = name_key(name), [name_key(addressee) for addressee in to]
    return key in asked or ((not asked or HUMAN in asked) and key != name_key(asker))
