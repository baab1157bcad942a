"""Cuts a task's text out of its plan, and tells whether the plan shows the task as finished."""

import re
from textwrap import dedent

from board.importing.plans.outline import MOST_READ, Node, Outline
from board.importing.plans.records import STATUS
from board.importing.plans.titles import read_field, says_finished

MAX_TEXT_BYTES = 64 * 1024
_CUT = "\n\n(Cut here. The plan has the rest.)"
_TICKED = re.compile(r"^(\s*(?:(?:[-*+]|\d+[.)]) +)?)\[[xXvV√*+o~/-]\]")


def details_of(task: Node, outline: Outline) -> list[str]:
    """The lines under a task's title, without code and comments. A row has a line for each further cell."""
    if task.kind == "row":
        return [f"{name.strip('*_ ')}: {value}" for name, value in task.cells.items()]
    return outline.prose[task.start + 1 : task.end]


def text_of(task: Node, title: str, outline: Outline, parts: list[Node]) -> str:
    """The title, all under it, and its `parts` elsewhere. Boxes are emptied, so that a tick changes no task."""
    if task.kind == "row":
        lines = [line for line in details_of(task, outline) if not re.search(r": [-—–]?$", line)]
    else:
        title += outline.lines[task.start][MOST_READ:]
        lines = _lines(outline, task.start + 1, task.end)
    for part in parts:
        lines += ["", *_lines(outline, part.start, part.end)]
    text = "\n".join([title, *lines])
    encoded = text.encode(errors="replace")
    if len(encoded) <= MAX_TEXT_BYTES:
        return text
    # Room is left for a line that names the plan's file.
    return encoded[: MAX_TEXT_BYTES - 1024].decode(errors="ignore").rstrip() + _CUT


def _lines(outline: Outline, start: int, end: int) -> list[str]:
    lines = [
        _TICKED.sub(r"\1[ ]", outline.lines[n]) if outline.prose[n] else outline.lines[n] for n in range(start, end)
    ]
    lines = dedent("\n".join(line.rstrip() for line in lines)).split("\n")
    while lines and re.fullmatch(r"|[-*_=]{3,}|</?details>", lines[-1]):
        lines.pop()
    return lines


def is_finished(task: Node, details: list[str], role: str) -> bool:
    """Whether the task is ticked, or else its status, its steps or its section say that it is finished."""
    if task.title.is_done:
        return True
    for line in details:
        for part in re.split(r" [|·] ", line):
            name, value = read_field(part)
            if name in ("status", "state") or (not name.isascii() and STATUS.fullmatch(name)):
                return says_finished(value)
    if task.title.has_box:
        return False
    steps = [node.title.is_done for node in task.descendants() if node.title.has_box and node.written.startswith("[")]
    if steps:
        return all(steps)
    # The only heading of a document says nothing of its tasks, as in "Loans (merged)".
    groups = [
        above for above in task.ancestors() if above.parent and (above.parent.parent or above.parent.children[1:])
    ]
    return role == "finished" or any(above.title.is_done for above in groups)
