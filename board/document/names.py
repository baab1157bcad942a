"""Agents' names: which are allowed, and when two are the same."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from board.errors import InvalidInput

HUMAN = "human"
# The author of the few notes that the tool writes when nobody named is at the keyboard.
TOOL = "board"
# Stands for the author of a post that has none.
NO_NAME = "(no name)"
MAX_NAME = 64
MAX_ADDRESSEES = 32
# A handwritten post's id depends on which of its addressees are among these, so this set cannot grow.
_EVERYONE = frozenset({"all", "everyone", "everybody", "anyone", "team"})
_ALSO_EVERYONE = frozenset({"*", "anybody", "all agents", "agents", "others", "broadcast", "here", "channel"})
# What would break a header or a list of names, or read as a `{{PLACEHOLDER}}` or an `@mention`.
_NOT_IN_A_NAME = r"[,:→—·*`<>\\]|\{\{|^@"
# Such as `fares`, `db/staging` or `E_SOLD_OUT`.
_LABEL = r"\w[\w./-]{0,63}"


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """The form in which names are compared. It ignores case, and the difference between space, `-` and `_`."""
    folded = unicodedata.normalize("NFC", name).casefold()
    return " ".join(folded.replace("-", " ").replace("_", " ").split())


def check_name(name: str) -> str:
    """The name without outer spaces. Raises `InvalidInput` if it could break a header or a list."""
    name = name.strip(" ")
    breaking = re.search(_NOT_IN_A_NAME, name)
    if breaking or not name.isprintable():
        what = repr(breaking[0]) if breaking else "a line break or control character"
        raise InvalidInput("bad-name", f'The name "{name}" holds {what}. Use a name like "API Dev".')
    if not name_key(name) or len(name) > MAX_NAME:
        raise InvalidInput("bad-name", f'A name has 1 to {MAX_NAME} characters. Use a name like "API Dev".')
    return name


def check_label(what: str, value: str) -> str:
    """Raises `InvalidInput` unless the value can stand in a header as a topic, a resource or an error code."""
    if not re.fullmatch(_LABEL, value):
        raise InvalidInput("bad-usage", f'"{value[:80]}" cannot be a {what}. Use up to 64 letters, digits and _./-')
    return value


def is_name(name: str) -> bool:
    """Whether the tool could write this name, which is not so for every name in a handwritten post."""
    try:
        return check_name(name) == name
    except InvalidInput:
        return False


def addressees(names: Iterable[str]) -> tuple[str, ...]:
    """The names as addressees, each once. Words such as `all` name nobody in particular, so they are dropped."""
    unique: dict[str, str] = {}
    for name in names:
        key = name_key(name)
        if key and key not in _EVERYONE:
            unique.setdefault(key, name)
    return tuple(unique.values())


def means_everyone(name: str) -> bool:
    return name_key(name) in _EVERYONE or name_key(name) in _ALSO_EVERYONE


def is_person(name: str, humans: Iterable[str]) -> bool:
    """Whether the name is `human`, or is in the setting `humans`."""
    return name_key(name) in (HUMAN, *map(name_key, humans))


def passes_for_person(name: str, humans: Iterable[str]) -> bool:
    """Whether a reader would take this name for a person's, as with `Human.` or `ｈｕｍａｎ`."""
    return _letters(name) in map(_letters, (HUMAN, *humans))


def _letters(name: str) -> str:
    folded = unicodedata.normalize("NFKD", name).casefold()
    return "".join(filter(str.isalnum, folded)) or folded


def may_answer(name: str, asker: str, to: Iterable[str]) -> bool:
    """Whether an answer by `name` closes a question from `asker` to `to`."""
    key = name_key(name)
    asked = [name_key(addressee) for addressee in to]
    if key in asked:
        return True
    is_open_to_all = not asked or HUMAN in asked
    return is_open_to_all and key != name_key(asker)
