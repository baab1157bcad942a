"""Reads a run of references, such as "Tasks 1-3 and T007", and finds the tasks that they name."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from board.document.seal import ID
from board.errors import InvalidInput
from board.importing.plans.outline import Node
from board.importing.plans.titles import STAGE_WORDS, STEP_WORDS, TASK_WORDS, family_of

MAX_DEPENDENCIES = 1_000_000
_WORD = rf"(?:(?P<stage>{STAGE_WORDS})|(?P<task>{TASK_WORDS}|{STEP_WORDS}|storie))s?"
_REFERENCE = re.compile(
    rf"(?i)(?:{_WORD}(?: |-?(?=[\d#])))?(?P<hash>#)?(?P<name>[a-z\d](?:[a-z\d_./-]{{0,80}}[a-z\d])?)"
)
_BETWEEN = re.compile(r"(?i)(?:[\s,&+;`*_\[\]\"'、，/]|\b(?:and|y|et|und|both|all of|completion of)\b|\([^()]*\))*")
_RANGE = re.compile(
    r"(?i)[`*]* ?(?:[-–—~]|\.{2,3}|through|thru|to|a(?= \d)) ?[`*]*(?:(?:task|step) )?#?([a-z\d][\w.-]{0,30}(?<![.-]))"
)
_ZEROS = re.compile(r"^([a-z]*)[-_]?0*(?=\d)")
_ISSUE = re.compile(r"(?i)[^(#]{0,40}\b(?:issue|bug|ticket) (#\d+)")
_ON_A_BOARD = re.compile(rf"{ID}|[\w.-]+/[A-Za-z_-]*\d[\w-]*(?:\.\d\w*)*")


@dataclass
class Named:
    """What a run of references names. `rest` is the text after it."""

    places: list[int] = field(default_factory=list)
    posts: list[str] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)
    ambiguous: list[str] = field(default_factory=list)
    is_by_number: bool = False  # it starts with a bare number, which prose may also do
    rest: str = ""


class Names:
    """The labels of a plan's tasks, and of the groups that they stand in."""

    def __init__(
        self, tasks: list[Node], written: list[str], labels: list[str], is_post: Callable[[str], bool]
    ) -> None:
        self._tasks = tasks
        self._is_post = is_post
        self._count = 0
        self._titles = {task.title.text.lower(): place for place, task in enumerate(tasks)}
        self._places: dict[str, list[int]] = {}
        self._in_section: dict[tuple[str, Node | None], int] = {}
        self._groups: dict[str, list[int]] = {}
        self._stages: dict[str, list[int]] = {}
        for place, task in enumerate(tasks):
            self._places.setdefault(key := _key(written[place]), []).append(place)
            self._in_section[key, task.parent] = place
            for above in task.ancestors():
                if above.label:
                    groups = self._stages if above.title.kind == "stage" else self._groups
                    groups.setdefault(_key(above.label.removesuffix(".0")), []).append(place)
        for place, label in enumerate(labels):
            self._places.setdefault(_key(label), [place])
        for place, task in enumerate(tasks):
            self._places.setdefault(_key(task.number or labels[place]), [place])
            # Where titles cite issues, "#2" is the task of that issue and not the second one.
            if not task.label and (issue := _ISSUE.match(task.title.text)):
                self._places[issue[1]] = [place]
        self._families = {family_of(key) for key in self._places} | {""}

    def read(self, text: str, place: int | None = None) -> Named:
        """The references with which the text starts. With `place`, a recurring number is that of its section."""
        named, position, word = Named(), 0, ""
        while found := _REFERENCE.match(text, gap.end() if (gap := _BETWEEN.match(text, position)) else position):
            word = "stage" if found["stage"] else "task" if found["task"] else word
            name, end, last = found["name"], found.end(), ""
            name = f"#{name}" if found["hash"] and f"#{name}" in self._places else name
            if not self._find(name, word):
                if self._is_on_board(name):
                    named.posts.append(name if "/" in name else name.lower())
                    position = end
                    continue
                if halves := re.fullmatch(r"(.*?\d[a-z]?)(?:-|\.\.+)(.+)", name):
                    name, last = halves[1], halves[2]
                elif "/" in name:
                    name = name.partition("/")[0]
                    end = found.start("name") + len(name)
            if not last and (span := _RANGE.match(text, end)) and self._find(self._like(name, span[1]), word):
                last, end = span[1], span.end()
            if not self._find(name, word) and not self._may_be_label(name):
                break
            if position == 0:
                named.is_by_number = not word and name[0].isdigit() and "." not in name
            # `#123` is often an issue, and a phase may be of another plan.
            self._add(named, name, self._like(name, last), word, place, is_sure=not found["hash"] and word != "stage")
            position = end
        named.rest = text[position:]
        return named

    def titled(self, title: str) -> list[int]:
        """The task that has just this title, if any."""
        place = self._titles.get(title.strip(" .*_\"'").lower())
        return [] if place is None else [place]

    def count(self, dependencies: int) -> None:
        """Keeps count of what the plan states, since a few ranges can stand for millions of dependencies."""
        self._count += dependencies
        if self._count > MAX_DEPENDENCIES:
            raise InvalidInput("too-large", "The plan states too many dependencies. Put its tasks in phases instead.")

    def _add(self, named: Named, name: str, last: str, word: str, place: int | None, is_sure: bool) -> None:
        ends = []
        for each in (name, last) if last else (name,):
            found = self._find(each, word)
            if len(found) > 1 and found is self._places.get(_key(each)):
                near = self._in_section.get((_key(each), self._tasks[place].parent)) if place is not None else None
                if near is None:
                    named.ambiguous.append(each)
                    return
                found = [near]
            if not found:
                named.unknown += [each] if is_sure else []
                return
            ends.append(found)
        if last and ends[0][0] > ends[1][-1]:
            named.unknown.append(f"{name}-{last}")
        places = range(ends[0][0], ends[1][-1] + 1) if last else ends[0]
        self.count(len(places))
        named.places += places

    def _find(self, name: str, word: str) -> list[int]:
        key = _key(name)
        if word == "stage":
            return self._stages.get(key) or self._groups.get(key, [])
        found = self._places.get(key) or self._groups.get(key.removesuffix(".0"))
        if not found and len(self._families) <= 2:
            # "Task 2" may be written for T002, and T2 for "Task 2".
            other = max(self._families) + key if key[:1].isdigit() else key[1:] if re.match(r"t\d", key) else ""
            found = self._places.get(other)
        return found or []

    def _like(self, first: str, last: str) -> str:
        """The end of a range in full: T004 for the `T001-004`."""
        return re.split(r"\d", first, maxsplit=1)[0] + last if last[:1].isdigit() else last

    def _may_be_label(self, name: str) -> bool:
        return re.fullmatch(r"[A-Za-z_-]*\d[\d.]*[a-z]?", name) is not None and family_of(_key(name)) in self._families

    def _is_on_board(self, name: str) -> bool:
        name = name.lower()
        if not _ON_A_BOARD.fullmatch(name):
            return False
        if "/" in name:
            return not self._find(name.partition("/")[0], "") and not name.startswith(("http/", "tls/"))
        # Words such as "payments" are spelled like ids.
        is_word = name.isalpha() and not re.search(r"[^aey]{4}|q", name)
        return not is_word or self._is_post(name)


def _key(label: str) -> str:
    """A label without what people vary: its case, and the dash and zeros before its number."""
    if label.isdigit():
        return label.lstrip("0") or "0"
    return _ZEROS.sub(lambda found: found[1], label.lower())
