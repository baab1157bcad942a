"""Tells which items of a list are tasks, and which are groups, steps or remarks."""

import re

from board.importing.plans.outline import CAPTION, Node
from board.importing.plans.sections import is_one_change, lists_files, priority_of, role_of
from board.importing.plans.titles import family_of, read_field

# The labels of requirements, criteria, risks and the like.
NOT_WORK = re.compile(r"(?:AC|FR|NFR|REQ|SC|CON|RISK|ASSUMPTION|ALT|DEP|FILE|GUD|PAT|ADR|CHK|Q)[-_]?\d")
_REMARK = re.compile(
    r"notes?|goal|objective|purpose|status|owner|estimate|effort|duration|deliverables?|outcome|depends on|requirements"
    r"|checkpoint.*|acceptance|verification|done when|(?:\w+ )criteria"
)
_LEAVES_ALONE = re.compile(
    r"(?i)no (?:[\w/`.-]+ ){0,4}(?:changes?|migrations?|needed|required)\b|nothing\b|what (?:stays|does not|doesn't)"
    r"|.{0,80}(?:[—–:(-][ *]*no (?:\w+ )?(?:change|migration)s?(?: needed| required)?|\(unchanged)\W*$"
)
_RESTRAINS = re.compile(r"(?i)(?:keep|preserve|leave|do not|don't|never|avoid|no) (?!.*(?:, but|;) )")


def boxed_tasks(tops: list[Node], roles: dict[Node, str]) -> list[Node]:
    """The tasks of a plan of checkboxes, given the items that stand in no other."""
    items = [task for top in tops for task in opened(top, by_boxes=True)]
    boxed = [node for node in items if node.title.has_box]
    clear = [node for node in boxed if roles[node] not in ("note", "checks")]
    labelled = [node for node in clear if node.title.kind]
    if len(labelled) < 2 or len(labelled) < len(clear) * (0.3 if labelled[0].title.kind == "code" else 0.5):
        lists = {node.block for node in clear}
        is_ranked = any(parent and priority_of(parent) is not None for parent in {node.parent for node in clear})
        items = [node for node in items if roles[node] not in ("note", "checks")]
        return [node for node in items if node.title.has_box or _is_plain_task(node, lists, is_ranked)]
    # Where tasks are labelled, the label tells a task from a criterion better than the heading does.
    forms = {_form(node) for node in labelled}
    seen = {node.label for node in labelled}
    lists = {node.block for node in labelled}
    staged = {node.parent for node in labelled}
    phases = {above.label for node in labelled for above in node.ancestors() if above.title.kind == "stage"} - {""}
    tasks = []
    for node in items:
        if roles[node] in ("note", "checks"):
            is_task = node.title.has_box and bool(node.title.label) and _form(node) in forms and node.label not in seen
        elif not node.title.has_box:
            is_task = node.block in lists and node.title.kind == "code" and _form(node) in forms
            is_task = is_task and node.label not in seen
        else:
            is_beside = node.block in lists or (node.parent not in staged and _is_in_work(node, phases))
            is_task = bool(node.title.kind) or is_beside
        if is_task:
            tasks.append(node)
    # A list of the phases, to tick them off, repeats the plan.
    return [node for node in tasks if node.title.kind != "stage"] or tasks


def _form(node: Node) -> tuple[str, str, bool]:
    return node.title.kind, family_of(node.label), "." in node.label


def _is_in_work(node: Node, phases: set[str]) -> bool:
    """Whether its heading is one of work. A second heading for one of the `phases` only says how to check it."""
    parent = node.parent
    if parent is None or parent.level >= CAPTION:
        return False
    if parent.title.kind == "stage":
        return parent.label not in phases
    return parent.title.kind == "number" or role_of(parent) in ("work", "finished") or priority_of(parent) is not None


def _is_plain_task(node: Node, lists: set[int], is_ranked: bool) -> bool:
    """Whether an item without a box is a task among those with one: it is in their list, or under a priority."""
    if is_remark(node) or (read_field(node.written)[0] and node.written.startswith(("*", "_"))):
        return False
    return node.block in lists or (is_ranked and node.parent is not None and priority_of(node.parent) is not None)


def opened(item: Node, by_boxes: bool) -> list[Node]:
    """The item, or the tasks in it if it only groups them. Other items under it are its steps."""
    parts = [child for child in item.children if _is_part(item, child, by_boxes)]
    if not parts:
        return [item]
    tasks = [task for part in parts for task in opened(part, by_boxes)]
    # An item with details of its own, whose parts only test it, is the work itself.
    has_details = any(child.start < parts[0].start and not is_remark(child) for child in item.children)
    are_tests = all(re.search(r"(?i)^\[.\]\\?\*|\btests?\b", part.written) for part in parts)
    if item.title.has_box and has_details and (are_tests or len(parts) == 1):
        item.end = parts[0].start
        return [item, *tasks]
    return tasks


def is_remark(item: Node) -> bool:
    """Whether a plain bullet is a field, such as "Acceptance: it builds", that describes the work around it."""
    return not (item.label or item.title.has_box) and _REMARK.fullmatch(read_field(item.written)[0]) is not None


def is_restraint(task: Node) -> bool:
    """Whether it only says what to leave as it is. A box or a task's label shows that it is work all the same."""
    if task.kind == "row" or task.title.has_box or task.title.kind in ("task", "code"):
        return False
    says_so = _LEAVES_ALONE.match(task.title.text) or (not task.label and _RESTRAINS.match(task.title.text))
    return bool(says_so) and (task.level > 0 or any(is_one_change(n) or lists_files(n, True) for n in task.ancestors()))


def _is_part(item: Node, child: Node, by_boxes: bool) -> bool:
    if NOT_WORK.match(child.title.label):
        return False
    if by_boxes and not item.title.has_box and item.title.kind not in ("code", "task"):
        has_boxes = child.title.has_box or any(below.title.has_box for below in child.descendants())
        return has_boxes and role_of(item) != "note"
    if item.title.has_box and not child.title.has_box:
        return False
    if item.title.kind == "stage":
        return not item.number or bool(child.label or child.title.has_box)
    if child.title.kind == "step" or (item.title.kind == "task" and child.title.kind != "task"):
        return False
    if child.title.kind == "code":
        return child.title.has_box or (bool(item.label) and child.label.startswith(item.label))
    if not child.title.has_box:
        return bool(item.label) and child.title.label.startswith(item.label.removesuffix(".0") + ".")
    return "." in child.title.label
