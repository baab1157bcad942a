"""Finds the work in a plan of one change, which mixes it with lists of files and with what to leave alone."""

import re

from board.importing.plans.outline import CAPTION, Node, Outline, innermost
from board.importing.plans.sections import is_one_change, lists_files

_LEAVES_ALONE = re.compile(
    r"(?i)no (?:[\w/`.-]+ ){0,4}(?:changes?|migrations?|needed|required)\b|nothing\b|what (?:stays|does not|doesn't)"
    r"|.{0,80}(?:[—–:(-] ?no (?:\w+ )?changes?(?: needed| required)?|\(unchanged)\W*$"
)
_RESTRAINS = re.compile(r"(?i)(?:keep|preserve|leave|do not|don't|never|avoid|no) ")


def is_restraint(task: Node) -> bool:
    """Whether it only says what to leave as it is. A box or a task's label shows that it is work all the same."""
    if task.kind == "row" or task.title.has_box or task.title.kind in ("task", "code"):
        return False
    says_so = _LEAVES_ALONE.match(task.title.text) or (not task.label and _RESTRAINS.match(task.title.text))
    return bool(says_so) and (task.kind == "heading" or any(map(is_one_change, task.ancestors())))


def with_described_files(tasks: list[Node], nodes: list[Node], outline: Outline) -> list[Node]:
    """Adds the sections under "Files to change", where the steps beside them leave most of those files out."""
    taken = {node for task in tasks for node in (task, *task.ancestors(), *task.descendants())}
    sections = [n for n in files_to_change(nodes) if n.kind == "heading" and not lists_files(n) and n not in taken]
    if not sections or not all(task.number and not task.title.has_box for task in tasks):
        return tasks
    steps = {word for task in tasks for word in re.findall(r"\w+", " ".join(outline.prose[task.start : task.end]))}
    names = [re.search(r"(\w+)\.[a-z]", " ".join(outline.prose[each.start : each.end])[:300]) for each in sections]
    if sum(bool(name and name[1] in steps) for name in names) >= len(sections) / 2:
        return tasks
    return sorted([*tasks, *sections], key=lambda node: node.start)


def beside_files(tasks: list[Node]) -> list[Node]:
    """The bullets of one change whose lists name files. The others say what users will see."""
    lists = {task.parent for task in tasks if re.search(r"`[^`\s]+\.[a-z]{1,5}`", task.written)}
    lists = {heading for heading in lists if heading and is_one_change(heading)}
    return [task for task in tasks if task.parent in lists]


def files_to_change(nodes: list[Node]) -> list[Node]:
    """The headings, or else the items, under "Files to change", which is all that some plans list."""
    tasks: list[Node] = []
    for section in innermost([n for n in nodes if n.kind == "heading" and lists_files(n)]):
        headings = [node for node in section.children if 0 < node.level <= CAPTION]
        # A table of files is one piece of work.
        tasks += headings or [node for node in section.children if node.kind == "item"] or [section]
    return tasks
