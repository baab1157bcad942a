"""Finds the work in a plan of one change, which mixes it with lists of files and with what to leave alone."""

import re
from collections import Counter

from board.importing.plans.intent import CHANGES
from board.importing.plans.outline import CAPTION, Node, innermost
from board.importing.plans.sections import is_one_change, lists_files

_LEAVES_ALONE = re.compile(
    r"(?i)no (?:[\w/`.-]+ ){0,4}(?:changes?|migrations?|needed|required)\b|nothing\b|what (?:stays|does not|doesn't)"
    r"|.{0,80}(?:[—–:(-][ *]*no (?:\w+ )?(?:change|migration)s?(?: needed| required)?|\(unchanged)\W*$"
)
_FILE = r"`[^`\s]+\.[a-z]{1,5}`"
_RESTRAINS = re.compile(r"(?i)(?:keep|preserve|leave|do not|don't|never|avoid|no) ")


def is_restraint(task: Node) -> bool:
    """Whether it only says what to leave as it is. A box or a task's label shows that it is work all the same."""
    if task.kind == "row" or task.title.has_box or task.title.kind in ("task", "code"):
        return False
    says_so = _LEAVES_ALONE.match(task.title.text) or (not task.label and _RESTRAINS.match(task.title.text))
    return bool(says_so) and (task.level > 0 or any(is_one_change(n) or lists_files(n, True) for n in task.ancestors()))


def further_changes(items: list[Node]) -> set[Node | None]:
    """The headings, whatever their words, most of whose bullets say to change a file."""
    every = Counter(item.parent for item in items)
    changes = Counter(item.parent for item in items if re.match(f"(?i)(?:{CHANGES}) .*{_FILE}", item.written))
    return {heading for heading, count in changes.items() if count >= every[heading] / 2}


def beside_files(tasks: list[Node]) -> list[Node]:
    """The bullets of one change whose lists name files. The others say what users will see."""
    lists = {task.parent for task in tasks if re.search(_FILE, task.written)}
    lists = {heading for heading in lists if heading and is_one_change(heading)}
    return [task for task in tasks if task.parent in lists]


def files_to_change(nodes: list[Node], or_to_read: bool = False) -> list[Node]:
    """The headings, or else the items, under "Files to change", which is all that some plans list."""
    tasks: list[Node] = []
    for section in innermost([n for n in nodes if n.kind == "heading" and lists_files(n, or_to_read)]):
        headings = [node for node in section.children if 0 < node.level <= CAPTION]
        # A table of files is one piece of work.
        tasks += headings or [node for node in section.children if node.kind == "item"] or [section]
    return tasks
