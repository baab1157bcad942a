"""Finds the level at which a plan lists its work, and so which of its headings, items or rows are tasks."""

import re
from itertools import groupby

from board.importing.plans.labels import doubt_labels
from board.importing.plans.layouts import layouts
from board.importing.plans.outline import CAPTION, Node, Outline
from board.importing.plans.records import read_front_matter, read_table
from board.importing.plans.sections import TESTS, heads_tests, roles_of
from board.importing.plans.signs import likeliest

_NEW_TEST = re.compile(r"(?i)^[\W\d]*(?:add|create|write|extend|new)\b.{0,80}(?:test|spec\b)")


def choose(outline: Outline) -> tuple[list[Node], dict[Node, str]]:
    """The tasks, and for each node the role of the section that it stands in."""
    nodes = list(outline.root.descendants())
    doubt_labels(nodes)
    roles = roles_of(outline.root, nodes)
    if tasks := read_front_matter(outline):
        return tasks, roles
    tables = [list(rows) for _, rows in groupby((n for n in nodes if n.kind == "row"), lambda row: row.block)]
    sureness = {row: sure for rows in tables for sure in [read_table(rows)] for row in rows}
    found = layouts(nodes, roles, sureness)
    if not found:
        return [], roles
    name, tasks, _ = likeliest(found, outline, roles)
    for task in tasks:
        # A phase among other tasks must not take the number of one of them.
        if name != "phases" and task.level and task.title.kind == "stage":
            task.title = task.title._replace(label=f"phase-{task.label}".rstrip("-"))
    if name not in ("boxes", "tracked rows", "checks"):
        tasks = tasks + _tests_to_write(nodes, tasks, outline)
    return _with_what_follows(tasks, outline), roles


def _tests_to_write(nodes: list[Node], tasks: list[Node], outline: Outline) -> list[Node]:
    """The section of tests after the tasks, if it asks for new ones that no task is for. Else nobody writes them."""
    if any(re.search(r"(?i)(?<![a-z])(?:test|spec\b)", task.title.text) for task in tasks):
        return []
    for node in nodes:
        is_tests = node.start >= tasks[-1].end and 0 < node.level < CAPTION and heads_tests(node)
        if is_tests and any(map(_NEW_TEST.search, outline.prose[node.start + 1 : node.end])):
            node.title = node.title._replace(label=TESTS)
            return [node]
    return []


def _with_what_follows(tasks: list[Node], outline: Outline) -> list[Node]:
    """Stretches items over the text after them, in a plan that does not indent what belongs to its items."""
    if len(tasks) < 2 or tasks[0].kind != "item":
        return tasks
    stops = {node.start for task in tasks for node in (task, *task.ancestors())}
    stops |= {node.start for node in outline.root.descendants() if 0 < node.level <= CAPTION}
    ends = [next((n for n in range(task.end, len(outline.lines)) if n in stops), len(outline.lines)) for task in tasks]
    followed = sum(
        any(line.strip(" -") and not line.startswith("**Checkpoint") for line in outline.lines[task.end : end])
        for task, end in zip(tasks, ends, strict=True)
    )
    if followed >= 0.75 * len(tasks):
        for task, end in zip(tasks, ends, strict=True):
            task.end = end
    return tasks
