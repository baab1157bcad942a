"""The lines at the top of a board that name its project and its first day."""

import re
from typing import NamedTuple

from board.document.model import Span
from board.document.parse import Document

_PROJECT = "**Project:**"
_STARTED = "**Started:**"
# The project's name stands within this many lines of the top.
_TITLE_LINES = 50


class Title(NamedTuple):
    span: Span
    # One for the project, and one for the day if that is given.
    lines: list[str]


def unwrapped_title(document: Document) -> Title | None:
    """The title with its wrapping undone, or None if the board has none.

    A formatter may break it anywhere. With no blank line between them, it takes the two lines for one paragraph.
    """
    top = document.lines[: min(document.sections[0].last_line, _TITLE_LINES)]
    start = next((index for index, line in enumerate(top) if line.startswith(_PROJECT)), None)
    if start is None:
        return None
    text = "\n".join(top[start:])
    # The name, which may run on over lines that open nothing else, and the day.
    both = re.match(rf"(.*?(?:\n[^\s*#<].*?)*?)[ \n]({re.escape(_STARTED)}(?:\n(?=\d))?.*)", text)
    if both is None:
        name = re.match(r".*(?:\n[^\s*#<].*)*(?=\n\n\*\*Started)|.*", text)
        assert name is not None
        return Title(Span(start + 1, start + 1 + name[0].count("\n")), [name[0].replace("\n", " ")])
    span = Span(start + 1, start + 1 + both[0].count("\n"))
    return Title(span, [part.replace("\n", " ") for part in both.groups()])


def project_of(document: Document) -> str:
    """The name that the board was given when it was started."""
    title = unwrapped_title(document)
    name = title.lines[0].removeprefix(_PROJECT).strip() if title else ""
    return re.sub(r"\\(.)", r"\1", name) or "unnamed"
