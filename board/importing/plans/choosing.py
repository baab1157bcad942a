"""Finds the level at which a plan lists its work, and so which of its headings, items or rows are tasks."""

import re
from itertools import groupby

from board.importing.plans.changes import beside_files, files_to_change, further_changes, is_restraint
from board.importing.plans.items import NOT_WORK, boxed_tasks, is_remark, opened
from board.importing.plans.labels import doubt_labels
from board.importing.plans.outline import CAPTION, Node, Outline, innermost
from board.importing.plans.records import read_front_matter, read_table
from board.importing.plans.sections import priority_of, role_of, roles_of
from board.importing.plans.titles import read_field


def choose(outline: Outline) -> tuple[list[Node], dict[Node, str]]:
    """The tasks, and for each node the role of the section that it stands in."""
    nodes = list(outline.root.descendants())
    doubt_labels(nodes)
    roles = roles_of(outline.root, nodes)
    tables = [list(rows) for _, rows in groupby((n for n in nodes if n.kind == "row"), lambda row: row.block)]
    sureness = {row: sure for rows in tables for sure in [read_table(rows)] for row in rows}
    usable = [node for node in nodes if not NOT_WORK.match(node.title.label)]

    def among(doubted: str) -> list[Node]:
        return _tasks_among([node for node in usable if roles[node] in ("", "work", doubted)], usable, roles, sureness)

    tasks = read_front_matter(outline) or among("")
    if _are_stray(tasks, roles):
        tracked = [node for node in usable if sureness.get(node) == 2 and node.title.text]
        tasks = tracked or files_to_change(usable) or beside_files(tasks) or tasks
    elif tasks and tasks[0].number and tasks[0].parent and tasks[0].parent.written.lower().endswith("order"):
        # A closing "Implementation order" only sums up the numbered sections under "Files to change".
        tasks = [node for node in files_to_change(usable) if node.level and node.label] or tasks
    # What is in doubt counts only where the plan has no other work.
    tasks = tasks or among("doubtful") or among("finished") or _last_resort(usable, roles)
    tasks = [task for task in tasks if not is_restraint(task)] or tasks
    return _with_what_follows(tasks, outline), roles


def _are_stray(tasks: list[Node], roles: dict[Node, str]) -> bool:
    """Whether little shows them to be the plan's work: a lone item or phase, or bullets under any heading."""
    if any(task.title.has_box or task.kind == "row" or roles[task] == "work" for task in tasks):
        return False
    if len(tasks) == 1:
        return tasks[0].kind == "item" or tasks[0].title.kind == "stage"
    return not any(task.label for task in tasks)


def _last_resort(nodes: list[Node], roles: dict[Node, str]) -> list[Node]:
    """Work under headings of notes or checks, such as numbered "Files to change", in a plan that has no other."""
    tops = [node for node in nodes if node.kind == "item" and node.parent and node.parent.kind == "heading"]
    return (
        [node for node in tops if node.title.has_box]
        or files_to_change(nodes, or_to_read=True)
        or [node for node in tops if roles[node] == "checks"]
    )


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


def _tasks_among(
    nodes: list[Node], everything: list[Node], roles: dict[Node, str], sure: dict[Node, int]
) -> list[Node]:
    """The tasks at the most telling level that `nodes` have. They are then gathered from doubtful sections too."""
    headings = [node for node in nodes if node.kind == "heading" and (node.title.label or node.title.kind == "task")]
    headings += [node for node in nodes if node.kind == "heading" and node.title.has_box and not node.title.kind]
    boxes = [node for node in nodes if node.kind == "item" and node.title.has_box]
    rows = [node for node in nodes if sure.get(node) == 2 and node.title.text]
    if tasks := _task_headings(headings, boxes, rows):
        # Headings of the same kind count in a section of finished work or of checks too.
        kinds, labels = {(task.title.kind, task.level) for task in tasks}, {"", *(task.label for task in tasks)}
        alike = [n for n in everything if (n.title.kind, n.level) in kinds and n.label not in labels]
        return _with_bare_phases(
            innermost([*tasks, *(n for n in alike if roles[n] not in ("", "work", "note"))]), nodes
        )
    # Ticks drawn as pictures also decorate lists of features, so a few of them decide nothing.
    is_praise = all(box.title.is_done for box in boxes) and any(n.number and not n.title.has_box for n in nodes)
    is_boxed = any("[" in box.written[:4] for box in boxes) or (len(boxes) > 2 * len(headings) and not is_praise)
    if boxes and is_boxed and len(boxes) >= len(rows):
        return boxed_tasks(everything, roles)
    if rows:
        rows = [node for node in everything if sure.get(node) == 2 and roles[node] != "note" and node.title.text]
        # A later table may say more of the same tasks.
        tables = {row.label: row.block for row in reversed(rows) if row.title.kind == "code"}
        return [row for row in rows if tables.get(row.label, row.block) == row.block]
    work = [node for node in nodes if roles[node] == "work"]
    has_prose = bool(sure) or any(node.has_prose for node in roles if node.kind == "heading")
    staged = [n for n in nodes if any(m.title.kind == "stage" and not m.is_title for m in (n, *n.ancestors()))]
    for scope in (staged, work, nodes) if has_prose else (nodes,):
        if not (tasks := _unboxed(scope, has_prose, sure, is_work=scope is work)):
            continue
        is_plain = not any(task.label for task in tasks) and scope is not staged
        if tasks[0].kind != "item" or (has_prose and not is_plain):
            return tasks
        # A plain list is all work, under whatever headings, but for its notes.
        is_narrow = has_prose and scope is work and not any(priority_of(n) is not None for n in work if n.level)
        more = ("finished",) if is_narrow else ("", "work", "finished", "doubtful")
        tops = [n for n in everything if n.kind == "item" and n.parent and n.parent.kind != "item"]
        further = further_changes([top for top in tops if not roles[top] and top.start > tasks[-1].start])
        tops = [top for top in tops if roles[top] in more or top.parent in further]
        found = {*tasks, *(task for top in tops if not is_remark(top) for task in opened(top, by_boxes=False))}
        return sorted(found, key=lambda node: node.start)
    return _plain_headings(work)


def _plain_headings(nodes: list[Node]) -> list[Node]:
    return innermost([n for n in nodes if n.kind == "heading" and n.level < CAPTION and not role_of(n)])


def _task_headings(headings: list[Node], boxes: list[Node], rows: list[Node]) -> list[Node]:
    """The headings that call themselves tasks or steps, unless they only group items that are labelled as tasks."""
    # "# Task 7: Payments" may be the title of a plan for that one task.
    headings = [n for n in headings if not (n.is_title and any(m.kind == "item" or m.label for m in n.descendants()))]
    named = [node for node in headings if node.title.kind == "task" or (node.title.has_box and not node.title.kind)]
    named = named or [node for node in headings if node.title.kind == "code" and priority_of(node) is None]
    is_task = bool(named) and named[0].title.kind != "code"
    named = named or [node for node in headings if node.title.kind == "step"]
    if not named:
        return []
    named = [node for node in named if node.level < CAPTION] or named
    inside = {below for node in named for below in node.descendants()}
    held = sum(box in inside for box in boxes)
    # "M1" above checkboxes is a milestone.
    if named[0].title.kind == "code" and not named[0].label.startswith("T") and held > len(named):
        return []
    own = {node.label for node in named}
    others = [node for node in (*boxes, *rows) if node.label not in own]
    nested = [] if is_task else [n for n in others if n.title.kind == "number" and n.kind == "item" and "." in n.label]
    labelled = nested + [node for node in others if node.title.kind in ("code", "task")]
    if len(labelled) >= len(named):
        return []
    if named[0].level >= CAPTION and len(boxes) > len(named) and held < len(boxes) / 2:
        return []
    return sorted(innermost(named), key=lambda node: node.start)


def _with_bare_phases(tasks: list[Node], nodes: list[Node]) -> list[Node]:
    """Task headings, with the phases beside theirs that were not broken into tasks. Each of those is one task."""
    taken = {node for task in tasks for node in (task, *task.ancestors())}
    phases = [node for node in nodes if node.kind == "heading" and node.title.kind == "stage"]
    beside = {(phase.parent, phase.level) for phase in phases if phase in taken}
    bare = [n for n in phases if (n.parent, n.level) in beside and n not in taken and n.children and n.title.text]
    for phase in bare:
        phase.title = phase.title._replace(label=f"phase-{phase.label}".rstrip("-"))
    return sorted([*tasks, *bare], key=lambda node: node.start)


def _unboxed(nodes: list[Node], has_prose: bool, sure: dict[Node, int], is_work: bool) -> list[Node]:
    """The tasks of a plan without checkboxes: numbered headings, else numbered items, rows, bullets or phases."""
    tops = [node for node in nodes if node.kind == "item" and node.parent and node.parent.kind == "heading"]
    headings = [node for node in nodes if node.kind == "heading" and node.title.kind in ("number", "stage")]
    sections = innermost([node for node in headings if not node.is_title])
    rows = [node for node in nodes if sure.get(node) and node.title.text]
    if sections and not _only_group(sections, set(tops), set(rows)):
        return sections
    if is_work and not sections and (plain := _plain_headings(nodes)):
        # Under "Changes", a heading that names a file or has its own prose or code is one change.
        described = sum(node.has_prose or bool(re.search(r"`|\w\.[a-z]", node.written)) for node in plain)
        if len(plain) > 1 and described > len(plain) / 2:
            return plain
    items = [task for top in tops if not is_remark(top) for task in opened(top, by_boxes=False)]
    numbered = [node for node in items if node.label]
    if has_prose and numbered:
        with_numbers = {above for node in numbered for above in node.ancestors()}
        bare = set(sections) - with_numbers
        return [node for node in items if node.label or node.parent in bare]
    return rows if len(rows) > len(items) else items


def _only_group(sections: list[Node], items: set[Node], rows: set[Node]) -> bool:
    """Whether numbered sections name groups of items, as "Phase 1" and "2. Backend" do, and are no tasks themselves."""
    groups = 0
    for section in sections:
        listed = [node for node in section.descendants() if node in items or node in rows]
        # Bullets may only describe their section, as fields or as the details of some prose or code.
        has_fields = any(read_field(node.written)[0] in ("file", "files", "goal", "status", "why") for node in listed)
        is_list = bool(listed) and not has_fields and not any(n.has_prose for n in section.children if n.level)
        if any(node.kind == "row" or node.title.kind in ("code", "task", "number") for node in listed):
            groups += 1
        elif section.title.kind == "stage":
            groups += any(node.number for node in listed) or is_list
        else:
            is_name = re.fullmatch(r"[\w&-]+(?: [\w&-]+)?", section.title.text) is not None
            groups += is_list and is_name and not section.has_prose
    return groups > len(sections) / 2
