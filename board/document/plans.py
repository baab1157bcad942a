"""Reads tasks as people write them: in a markdown list, or on the first line of a handwritten post."""

import re
from collections.abc import Callable
from typing import NamedTuple

from board.document.seal import ID
from board.document.text import code_spans, gist
from board.errors import InvalidInput

MAX_TASKS = 10_000
MAX_PRIORITY = 10**6
# `3.`, `3)`, `-`, `*` or `+`, then maybe a checkbox; or a checkbox alone.
_ITEM = re.compile(
    r"(?P<indent> *)(?=\S)"
    r"(?:(?:[-*+•]|(?P<number>\d{1,9})[.)])(?:\s+|$))?"
    r"(?:\[(?P<box>[ xX]?)\](?:\s+|$))?"
    # A number may also follow the bullet, as in `- [ ] 3. Wire it up`.
    r"(?:(?P<inner_number>\d{1,9})[.)]\s+)?"
)
_NO_TASK = r"#{1,6}(?:\s.*)?|([-*_=] *){3,}|<!--.*-->|.*:\**"
_AFTER = r"(?:after|depends on|needs|blocked by):?\s+"
_CLAUSE = rf"(?i)\s*[(\[](?:{_AFTER}(?P<after>[^()\[\]]*)|priority:?\s+(?P<priority>[^()]*)|@(?P<to>[^()]+))[)\]]"
# `after 2` at the end of a line or a clause, but not `after 3 seconds`.
_AFTER_IN_PROSE = rf"(?i)\b{_AFTER}(?:tasks? |steps? )?#?\d+\s*(?:$|[,;.()]|and\b)"
_BETWEEN_REFERENCES = r"(?i)[\s,&+;`#]+|\b(?:and|tasks?|steps?)\b"
# A path has a slash, a wildcard or an extension, and none of the signs of a command or a call.
_PATH = r"(?![-~])(?=.*(?:[/\\*]|\.[A-Za-z]))(?!.*://)[^\s()=<>|\"']+"


class Planned(NamedTuple):
    """One task of a plan. `after` has the places of earlier tasks, from 0, and `after_ids` has posts on the board."""

    line: int
    text: str
    after: list[int]
    after_ids: list[str]
    paths: list[str]
    to: list[str]
    priority: int
    is_done: bool


class _Entry(NamedTuple):
    line: int
    number: int | None
    is_done: bool
    lines: list[str]


def read_plan(text: str, exists: Callable[[str], bool]) -> list[Planned]:
    """The tasks in a markdown list. `exists` tells a file such as `Makefile` from a word in backticks."""
    entries = _entries(text)
    if not entries:
        raise InvalidInput("bad-plan", "The plan has no tasks. Write a list, as: 1. Write the parser `src/parse.py`")
    if len(entries) > MAX_TASKS:
        raise InvalidInput("too-large", f"A plan has at most {MAX_TASKS} tasks. Split it.")
    # Markdown lets every item of a list have the same number.
    counts_by_place = len({entry.number for entry in entries}) == 1 and len(entries) > 1
    places: dict[int, list[int]] = {}
    for place, entry in enumerate(entries):
        places.setdefault(place + 1 if counts_by_place or entry.number is None else entry.number, []).append(place)
    return [_planned(entry, place, places, exists) for place, entry in enumerate(entries)]


def read_task_line(line: str) -> tuple[dict[str, str], tuple[str, ...]]:
    """The fields and paths of a handwritten task. What cannot be read as an id is kept, so that the task waits."""
    fields = {}
    for clause in re.finditer(_CLAUSE, line):
        if clause["after"] and (references := _references(clause["after"])):
            fields["after"] = ",".join(references)
        elif re.fullmatch(r"-?\d{1,6}", clause["priority"] or ""):
            fields["priority"] = clause["priority"]
    return fields, tuple(_paths_in(line, exists=lambda _: False))


def _entries(text: str) -> list[_Entry]:
    entries: list[_Entry] = []
    top: int | None = None
    is_in_fence = False
    for number, line in enumerate(re.split(r"\r\n?|\n", text.expandtabs(4).replace("\xa0", " ")), 1):
        item = _ITEM.match(line)
        if item is None:
            continue
        indent, has_sign = len(item["indent"]), item.end() > item.end("indent")
        is_nested = top is not None and indent >= top + 2
        if is_nested:
            if (item["number"] or item["box"] is not None) and not is_in_fence:
                raise _unclear(number, line, "is a task inside another. Unindent it, or make it a plain bullet")
            is_in_fence ^= line.lstrip().startswith("```")
            entries[-1].lines.append(line.rstrip()[(top or 0) + 2 :])
        elif has_sign and not re.fullmatch(r"([-*] *){3,}", line.strip()):
            top = indent
            written = item["number"] or item["inner_number"]
            is_done = item["box"] in ("x", "X")
            entries.append(_Entry(number, int(written) if written else None, is_done, [line[item.end() :].strip()]))
        elif not re.fullmatch(_NO_TASK, line.strip()):
            raise _unclear(number, line, "is no item of the list. Start it with a number or -, indent it, or delete it")
    return entries


def _planned(entry: _Entry, place: int, places: dict[int, list[int]], exists: Callable[[str], bool]) -> Planned:
    first, *details = entry.lines
    planned = Planned(entry.line, "", [], [], _paths_in(first, exists), [], 0, entry.is_done)
    title = first
    for clause in reversed(list(re.finditer(_CLAUSE, _code_masked(first)))):
        title = title[: clause.start()] + title[clause.end() :]
        if clause["to"]:
            planned.to.append(clause["to"].strip())
        elif clause["priority"] is None:
            _add_dependencies(planned, first[clause.start("after") : clause.end("after")], first, place, places)
        elif re.fullmatch(r"-?\d{1,6}", clause["priority"].strip()):
            planned = planned._replace(priority=int(clause["priority"]))
        else:
            raise _unclear(entry.line, first, "has a priority that is no number. Write it as (priority 2)")
    if not title.strip():
        raise _unclear(entry.line, first, "has no title")
    if any(re.search(_AFTER_IN_PROSE, _code_masked(line)) for line in (title, *details)):
        raise _unclear(entry.line, first, "seems to name a task that it follows. Put (after 1, 2) on its first line")
    return planned._replace(text="\n".join([title.strip(), *details]))


def _add_dependencies(planned: Planned, named: str, line: str, place: int, places: dict[int, list[int]]) -> None:
    for reference in _references(named) or [""]:
        if re.fullmatch(ID, reference):
            planned.after_ids.append(reference)
            continue
        span = re.fullmatch(r"(\d{1,5})(?:[-–](\d{1,5}))?", reference)
        if span is None or int(span[2] or span[1]) < int(span[1]):
            raise _unclear(planned.line, line, "follows something that is no number or id. Write it as (after 1, 2)")
        for number in range(int(span[1]), int(span[2] or span[1]) + 1):
            found = places.get(number, [])
            if len(found) != 1:
                which = "several tasks have" if found else "no task has"
                raise _unclear(planned.line, line, f"follows {number}, and {which} that number")
            if found[0] >= place:
                raise _unclear(planned.line, line, f"follows {number}, which is not above it. Reorder the list")
            planned.after.append(found[0])


def _references(text: str) -> list[str]:
    return [word.lower() for word in re.split(_BETWEEN_REFERENCES, text) if word]


def _paths_in(line: str, exists: Callable[[str], bool]) -> list[str]:
    spans = dict.fromkeys(span for _, _, span in code_spans(line))
    return [span for span in spans if span and (re.fullmatch(_PATH, span) or exists(span))]


def _code_masked(line: str) -> str:
    """The line with its code spans overwritten by backticks, so that it keeps its length."""
    for start, end, _ in code_spans(line):
        line = line[:start] + "`" * (end - start) + line[end:]
    return line


def _unclear(number: int, line: str, problem: str) -> InvalidInput:
    return InvalidInput("bad-plan", f'Line {number} of the plan, "{gist(line, 60)}", {problem}. Nothing was added.')
