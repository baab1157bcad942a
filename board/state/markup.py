"""Users' text as part of a line of markdown that the tool writes."""

import re
from functools import lru_cache

from board.document.secrets import masked
from board.document.text import code_spans, gist, has_address_before_backtick, printable

# A backslash, and what opens HTML, a code span, an image or an entity such as `&amp;`.
_MARKUP = r"[\\<`]|(?<=!)\[|&(?=#?\w+;)"
# What a renderer could take for emphasis. Within a word, an underscore is none.
_EMPHASIS = r"\*|(?<![^\W_])_|_(?![^\W_])|~"
_NOT_IN_HEADER = str.maketrans({"`": "", "“": '"', "”": '"', "·": "-", "<": "‹"})
_TITLE_WIDTH = 60


@lru_cache(maxsize=256)
def escaped(text: str) -> str:
    """The text on one line, with its code spans as they are and any other markup escaped."""
    pieces = []
    done = 0
    for start, end, _ in () if has_address_before_backtick(text) else code_spans(text):
        pieces.append(_escape_markup(text[done:start]))
        pieces.append(text[start:end])
        done = end
    pieces.append(_escape_markup(text[done:]))
    return " ".join(printable("".join(pieces)).split())


def title_for_header(title: str) -> str:
    """A task's title as plain words, short, and without the signs that give a header its shape."""
    plain = gist(masked(title).translate(_NOT_IN_HEADER), _TITLE_WIDTH)
    return re.sub(r"\[", with_backslash, escaped(plain))


def with_backslash(markup: re.Match[str]) -> str:
    return "\\" + markup[0]


def _escape_markup(text: str) -> str:
    return re.sub(f"{_MARKUP}|{_EMPHASIS}", with_backslash, text)
