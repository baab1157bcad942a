"""Reads a markdown plan as tasks, with their order and their paths."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from board.document.text import gist
from board.errors import InvalidInput
from board.importing.plans.choosing import choose
from board.importing.plans.echoes import by_label, by_words
from board.importing.plans.labels import unique_labels, written_labels
from board.importing.plans.order import circles, implied_order, sorted_by_statements
from board.importing.plans.outline import Node, Outline, groups_of, read_outline
from board.importing.plans.paths import MAX_PATHS, in_full, paths_in
from board.importing.plans.references import Names
from board.importing.plans.renumbering import unnumbered
from board.importing.plans.sections import priority_of
from board.importing.plans.spelling import is_file, root_of
from board.importing.plans.statements import Stated, read_relations, read_side_by_side, read_statements
from board.importing.plans.texts import details_of, is_finished, text_of
from board.importing.plans.waves import waves_of

__all__ = ["MAX_TASKS", "Planned", "Reading", "Skipped", "read_plan", "unnumbered"]

MAX_TASKS = 10_000
_MOST_PROBLEMS = 20


class Planned(NamedTuple):
    """One task of a plan. `stated`, `implied` and a number in `reviews` are places among the plan's tasks, from 0."""

    line: int
    label: str
    has_own_label: bool
    text: str
    stated: list[int]
    implied: list[int]
    after_ids: list[str]
    reviews: int | str | None
    paths: list[str]
    to: list[str]
    priority: int
    is_done: bool


class Skipped(NamedTuple):
    """Something that was passed over."""

    line: int
    text: str
    why: str


class Reading(NamedTuple):
    """A plan's tasks, the finished ones too. `order` is "listed" if the layout gave any order, and else "free"."""

    tasks: list[Planned]
    skipped: list[Skipped]
    order: str
    why_order: str


def read_plan(
    text: str, exists: Callable[[str], bool], order: str | None = None, is_post: Callable[[str], bool] = lambda _: False
) -> Reading:
    """The tasks of a plan. `order` overrides what its layout implies.

    `exists` tells a file such as `Makefile` from a word, and `is_post` an id without digits from a word.
    """
    outline = read_outline(text)
    nodes, roles = choose(outline)
    if not nodes:
        raise InvalidInput("bad-plan", "The plan has no tasks. Write a list, as: 1. Write the parser `src/parse.py`")
    if len(nodes) > MAX_TASKS:
        raise InvalidInput("too-large", f"A plan has at most {MAX_TASKS} tasks. Split it.")
    written = written_labels(nodes)
    labels = unique_labels(nodes, written)
    names = Names(nodes, [label or str(place + 1) for place, label in enumerate(written)], labels, is_post)
    details = [details_of(node, outline) for node in nodes]
    echoes = by_label(outline, nodes, written)
    parts = by_words(outline, nodes, roles)
    said = _statements(outline, nodes, details, echoes, names)
    done = [
        is_finished(node, lines, roles.get(node, "")) or any(echo.title.is_done for echo in echoed)
        for node, lines, echoed in zip(nodes, details, echoes, strict=True)
    ]
    stated = [each.earlier for each in said]
    sequence = sorted_by_statements(stated)
    _refuse_problems(nodes, labels, said, circles(stated, sequence))
    waves = [] if order else waves_of(outline, nodes, names, stated)
    implied, why_order = implied_order(nodes, said, sequence, order, waves)
    priority = cache(priority_of)
    texts = [[each.title, *lines] for each, lines in zip(said, details, strict=True)]
    paths = _paths(outline, nodes, texts, [first + second for first, second in zip(echoes, parts, strict=True)], exists)
    tasks = []
    for place, (node, each) in enumerate(zip(nodes, said, strict=True)):
        ranks = (each.priority, *(priority(above) for above in node.ancestors() if above.kind == "heading"))
        tasks.append(
            Planned(
                line=node.start + 1,
                label=labels[place],
                has_own_label=bool(written[place]),
                text=text_of(node, each.title or re.sub(r"^\[.\] | [(\[].*", "", node.written), outline, parts[place]),
                stated=each.after,
                implied=implied[place],
                after_ids=list(dict.fromkeys(each.posts)),
                reviews=each.reviews,
                paths=paths[place],
                to=each.to,
                priority=next((rank for rank in ranks if rank is not None), 0),
                is_done=done[place],
            )
        )
    skipped = sorted(_skipped(outline, nodes, tasks, said, [part for each in parts for part in each]))
    return Reading(tasks, skipped, order or ("listed" if any(implied) else "free"), why_order)


def _statements(
    outline: Outline, tasks: list[Node], details: list[list[str]], echoes: list[list[Node]], names: Names
) -> list[Stated]:
    """What is said of each task: under it, in an overview, of its group, and in the lines outside all tasks."""
    said = []
    groups: dict[Node, Stated] = {}
    for place, task in enumerate(tasks):
        cells = [line for echo in echoes[place] if echo.kind == "row" for line in details_of(echo, outline)]
        each = read_statements(task.title.text, details[place] + cells, place, names)
        for group in (above for above in task.ancestors() if above.kind == "item" or above.label):
            if group not in groups:
                own_lines = outline.prose[group.start + 1 : group.children[0].start]
                groups[group] = read_statements(group.title.text, own_lines, place, names)
                groups[group].after = [earlier for earlier in groups[group].after if earlier < place]
            # The order of phases already holds what their headings say of it.
            each.after += groups[group].after if group.kind == "item" else []
            each.posts += groups[group].posts
            each.to = each.to or list(groups[group].to)
        said.append(each)
        names.count(len(each.after))
    starts = [task.start for task in tasks] + [len(outline.prose)]
    for end, start in zip([0, *(task.end for task in tasks)], starts, strict=True):
        for line in outline.prose[end:start]:
            for together in read_side_by_side(line, names):
                for place in together:
                    said[place].beside.append(together[0])
            for earlier, later in read_relations(line, names):
                names.count(len(earlier) * len(later))
                for place in later:
                    said[place].after += [each for each in earlier if each < place]
    for each in said:
        each.after = [place for place in dict.fromkeys(each.after) if place != each.reviews]
    return said


def _paths(
    outline: Outline, tasks: list[Node], texts: list[list[str]], echoes: list[list[Node]], exists: Callable[[str], bool]
) -> list[list[str]]:
    """The paths that each task and its echoes name, or else its group's files, as in "Changes in `page.py`"."""
    exists, root = cache(exists), root_of(outline.prose)

    def paths_of(lines: list[str]) -> list[str]:
        return paths_in([line.replace(root, "") for line in lines] if root else lines, exists)

    @cache
    def files_of(group: Node | None) -> list[str]:
        return list(filter(is_file, paths_of([group.title.text]))) if group and group.level != 1 else []

    paths = []
    for task, text, echoed in zip(tasks, texts, echoes, strict=True):
        more = [path for echo in echoed for path in paths_of([echo.written, *details_of(echo, outline)])]
        own = paths_of(text)
        # The task's own spelling of a file stands.
        known = {path.rpartition("/")[2] for path in own if "/" in path}
        more = [path for path in more if path.rpartition("/")[2] not in known]
        paths.append((own + more)[:MAX_PATHS] or files_of(task.parent))
    return in_full(paths, outline.prose, exists)


def _refuse_problems(tasks: list[Node], labels: list[str], said: list[Stated], found: list[list[int]]) -> None:
    problems = [(place, problem) for place, each in enumerate(said) for problem in each.problems]
    problems += [(n, "has no title") for n, task in enumerate(tasks) if not said[n].title and not task.title.label]
    for circle in found:
        for place, earlier in zip(circle, [*circle[1:], circle[0]], strict=True):
            problems += [(place, f"follows {labels[earlier]}, which in turn waits for it")] if place != earlier else []
    if not problems:
        return
    lines = [
        f'Line {tasks[place].start + 1} of the plan, "{gist(tasks[place].written, 60)}", {gist(problem, 100)}.'
        for place, problem in sorted(problems)[:_MOST_PROBLEMS]
    ]
    more = f"There are {len(problems) - len(lines)} more. " if len(problems) > len(lines) else ""
    raise InvalidInput("bad-plan", "\n".join([*lines, f"{more}Nothing was added. Mend the plan, and add it again."]))


def _skipped(
    outline: Outline, nodes: list[Node], tasks: list[Planned], said: list[Stated], parts: list[Node]
) -> Iterator[Skipped]:
    for task, each in zip(tasks, said, strict=True):
        if task.is_done:
            yield Skipped(task.line, gist(task.text.partition("\n")[0], 60), "finished")
        elif each.unknown:
            yield Skipped(task.line, gist(", ".join(each.unknown), 60), "a dependency that names no one task")
    chosen = set(nodes)
    groups = groups_of(nodes)
    covered = {line for task in (*nodes, *parts) for line in range(task.start, task.end)}
    tables = set()
    for node in outline.root.descendants():
        if node in chosen or node.start in covered:
            continue
        covered.update(range(node.start, node.end if node.kind != "heading" and node not in groups else node.start + 1))
        if node.kind == "row" and node.block not in tables:
            tables.add(node.block)
            covered.update((node.block, node.block + 1))
            if node.block != nodes[0].block:
                yield Skipped(node.block + 1, gist(outline.prose[node.block], 60), "table")
        elif node.kind == "item":
            why = "group" if node in groups else "finished" if node.title.is_done else "note"
            yield Skipped(node.start + 1, gist(node.title.text, 60), why)
    is_new = True
    for number, line in enumerate(outline.prose):
        is_prose = number not in covered and any(sign.isalnum() for sign in line) and not line.startswith(("|", "<"))
        if is_prose and is_new:
            yield Skipped(number + 1, gist(line, 60), "prose")
        is_new = not is_prose
