"""Gives points to each way of reading a plan, by the signs that what it takes for tasks is the plan's work.

The points were set by judgment, and adjusted until they picked the right reading of most of some 700 public plans.
"""

import re
from collections.abc import Callable
from itertools import accumulate

from board.importing.plans.layouts import Layout
from board.importing.plans.outline import CAPTION, Node, Outline
from board.importing.plans.sections import NAMES_FILE, lists_files, role_of
from board.importing.plans.titles import read_field

_POINTS_OF_LAYOUT = {
    "task headings": 19,
    "boxes": 18,
    "step headings": 12,
    "code headings": 11,
    "tracked rows": 8,
    "phases": 3,
    "numbered items": 2,
    "number headings": 1,
    "files to change": -1,
    "rows": -2,
    "file headings": -3,
    "bullets": -5,
    "plain headings": -7,
    "cited files": -10,
    "checks": -20,
}
# So many of a layout's tasks, and of their lines and parts, tell what the rest are like.
_SAMPLE = 30
_FIELDS = ("file", "files", "goal", "status", "why", "priority", "fix", "problem", "effort", "location")


def likeliest(layouts: list[Layout], outline: Outline, roles: dict[Node, str]) -> Layout:
    before = [0, *accumulate(min(len(line.strip()), 200) for line in outline.prose)]
    sizes = [sum(before[task.end] - before[task.start] for task in layout.tasks) for layout in layouts]
    most = max(*sizes, 1)
    # The more of the document that its tasks take in, the likelier a layout is.
    points = [10 * size / most + _points(layout, outline, roles) for layout, size in zip(layouts, sizes, strict=True)]
    return layouts[points.index(max(points))]


def _points(layout: Layout, outline: Outline, roles: dict[Node, str]) -> float:
    first, sample = layout.tasks[0], layout.tasks[:: len(layout.tasks) // _SAMPLE + 1]
    labels = [task.label for task in layout.tasks if task.label]

    def share(test: Callable[[Node], object]) -> float:
        return sum(bool(test(task)) for task in sample) / len(sample)

    return (
        _POINTS_OF_LAYOUT[layout.name]
        # Where the tasks stand.
        + 16 * share(lambda task: roles[task] == "work")
        + 13 * share(lambda task: _is_under(task, "stage"))
        - 14 * share(lambda task: _is_under(task, "task", "step"))
        - 8 * share(lambda task: roles[task] in ("doubtful", "checks"))
        - 6 * share(lambda task: task.parent and not task.parent.is_title and NAMES_FILE.search(task.parent.written))
        - 10 * share(lambda task: any(map(_has_own_files, task.ancestors())))
        - 8 * _is_chapter(first)
        # What they say.
        + 8 * share(lambda task: task.title.asks_for_change)
        + 7 * share(lambda task: any(map(NAMES_FILE.search, outline.prose[task.start : task.end][:_SAMPLE])))
        + 7 * share(_is_described)
        - 8 * share(_is_only_a_name)
        - 16 * share(_holds_labelled_work)
        - 12 * share(lambda task: task.title.kind in ("", "number") and any(n.title.has_box for n in _parts(task)))
        # How they are marked.
        + (9 if first.title.kind or first.title.has_box else 2) * layout.is_whole
        + 4 * share(lambda task: not task.level and (task.title.kind in ("code", "task") or "." in task.label))
        - 5 * (len(layout.tasks) == 1)
        - 5 * (len(set(labels)) < len(labels) and not _is_under(first, "stage"))
        - 7 * share(lambda task: task.level >= CAPTION)
        # Ticks drawn as pictures also decorate lists of features.
        - 13 * share(lambda task: layout.name == "boxes" and "[" not in task.written[:4])
    )


def _is_under(task: Node, *kinds: str) -> bool:
    return any(above.level and above.title.kind in kinds and not above.is_title for above in task.ancestors())


def _is_chapter(task: Node) -> bool:
    """Whether its number is the document's own, which notes such as "1. Background" have too."""
    beside = task.parent.children[:_SAMPLE] if task.parent and task.level and task.title.kind == "number" else []
    return any(node.level == task.level < 3 and node.label and role_of(node) == "note" for node in beside)


def _has_own_files(heading: Node) -> bool:
    """Whether a phase lists its files as a task does. What else it lists are then its steps."""
    is_phase = heading.title.kind == "stage" and not heading.is_title
    return is_phase and any(node.level > CAPTION and lists_files(node) for node in heading.children[:3])


def _is_described(task: Node) -> bool:
    """Whether a heading has prose, code or fields, and not only a list that could be the tasks."""
    return bool(task.level) and (
        task.has_prose
        or any((n.level >= CAPTION and n.has_prose) or read_field(n.written)[0] in _FIELDS for n in _parts(task))
    )


def _is_only_a_name(task: Node) -> bool:
    """Whether a heading, such as "2. Backend", only names the topic of its list."""
    return bool(task.level and not task.has_prose and re.fullmatch(r"[\w&-]+(?: [\w&-]+)?", task.title.text))


def _holds_labelled_work(task: Node) -> bool:
    """Whether a heading groups what calls itself a task or a phase, or items such as 2.1 that are not its steps."""
    return any(
        part.title.kind in ("code", "task", "stage")
        or (part.kind == "row" and part.label and task.title.kind == "number")
        or (not part.level and "." in part.label and task.title.kind != "task")
        for part in _parts(task)
    )


def _parts(task: Node) -> list[Node]:
    return [node for child in task.children[:_SAMPLE] for node in (child, *child.children[:10])] if task.level else []
