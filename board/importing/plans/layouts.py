"""Lists the ways in which a document could be read as tasks: by its headings, its boxes, its rows or its items."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from board.importing.plans.items import NOT_WORK, boxed_tasks, is_remark, is_restraint, opened
from board.importing.plans.outline import CAPTION, Node, groups_of, innermost
from board.importing.plans.sections import NAMES_FILE, is_one_change, lists_files, priority_of, role_of, speaks_of_work
from board.importing.plans.titles import read_field

_CLEAR = ("", "work")
_FIELDS = frozenset(("file", "files", "status", "priority"))


class Layout(NamedTuple):
    """One way to read a plan. It `is_whole` unless it keeps to some of the plan's sections."""

    name: str
    tasks: list[Node]
    is_whole: bool = True


def layouts(nodes: list[Node], roles: dict[Node, str], tables: dict[Node, int]) -> list[Layout]:
    """`tables` says of each row how surely its table lists work."""
    nodes = [node for node in nodes if not NOT_WORK.match(node.title.label)]
    headings = [node for node in nodes if node.kind == "heading" and not _is_only_title(node)]
    phases = [node for node in headings if node.title.kind == "stage" and roles[node] != "note"]
    only_lists = _has_only_lists(roles)
    found = [
        *_by_labelled_headings(headings, phases, roles),
        *_by_scope("phases", innermost(phases), roles),
        *_by_other_headings(headings, roles),
        *_by_rows([node for node in nodes if tables.get(node) and node.title.text], headings, roles, tables),
        *_by_items(nodes, phases, roles, only_lists),
        Layout("files to change", _files(headings, or_to_read=False)),
        Layout("cited files", _files(headings, or_to_read=True)),
    ]
    restraints = set(filter(is_restraint, {task for layout in found for task in layout.tasks}))
    found = [layout._replace(tasks=[task for task in layout.tasks if task not in restraints]) for layout in found]
    return [layout for layout in found if layout.tasks and not (only_lists and _only_groups(layout))]


def _only_groups(layout: Layout) -> bool:
    """Whether its tasks are headings of a kind that, above bare lists, only groups the work."""
    is_plain = layout.name in ("phases", "number headings", "plain headings", "file headings")
    return is_plain and layout.tasks[0].level < CAPTION


def _has_only_lists(roles: dict[Node, str]) -> bool:
    """Whether the document is lists under headings, with at most a line to bring each in."""
    items = [node for node in roles if node.kind == "item" and roles[node] not in ("note", "checks")]
    fields = (read_field(item.written)[0] for item in items if item.parent and item.parent.level)
    # A plan of one change tells its work from the rest by a heading such as Steps.
    if not items or not _FIELDS.isdisjoint(fields) or any(is_one_change(node) for node in roles if node.level):
        return False
    return not any(node.kind == "row" or (node.has_prose and not _opens_list(node)) for node in roles)


def _opens_list(heading: Node) -> bool:
    first = heading.children[0] if heading.children else None
    return first is not None and first.start - heading.start <= 4 and (first.kind == "item" or heading.level < 2)


def _is_only_title(heading: Node) -> bool:
    """Whether it is the title of a plan with parts. "# Task 7: Payments" may head the plan for that one task."""
    return heading.is_title and (
        not heading.title.kind or any(n.kind == "item" or n.label for n in heading.descendants())
    )


def _by_scope(name: str, alike: list[Node], roles: dict[Node, str]) -> Iterator[Layout]:
    """All of these that are no notes, those in no doubt, those under headings of work, and those of each section."""
    usable = [node for node in alike if roles[node] != "note" and (roles[node] != "checks" or node.title.kind)]
    yield Layout(name, usable)
    clear = [node for node in usable if roles[node] in _CLEAR]
    sections: dict[Node | None, list[Node]] = {}
    for node in clear:
        above = [each for each in node.ancestors() if each.level and not each.is_title]
        # The phases of a plan belong together.
        is_staged = any(each.title.kind == "stage" for each in above)
        sections.setdefault(None if is_staged or not above else above[-1], []).append(node)
    # A list that says to change files is work, under whatever heading.
    changing = {node.parent for node in clear if not roles[node] and _says_to_change_a_file(node)}
    work = [node for node in clear if roles[node] == "work"]
    further = [node for node in clear if roles[node] == "work" or node.parent in changing] if changing else []
    for part in (clear, work, further, *sections.values()):
        if len(part) < len(usable):
            yield Layout(name, part, is_whole=False)


def _says_to_change_a_file(node: Node) -> bool:
    return (
        not node.level and node.title.asks_for_change and "`" in node.written and bool(NAMES_FILE.search(node.written))
    )


def _by_labelled_headings(headings: list[Node], phases: list[Node], roles: dict[Node, str]) -> Iterator[Layout]:
    """The headings of each kind of label. Lines of bold text count apart from real headings."""
    kinds: dict[tuple[str, bool], list[Node]] = {}
    for node in headings:
        kind = node.title.kind or ("task" if node.title.has_box else "")
        if (
            kind not in ("", "stage")
            and roles[node] != "note"
            and not (kind == "code" and priority_of(node) is not None)
        ):
            kinds.setdefault((kind, node.level < CAPTION), []).append(node)
    for (kind, _), alike in kinds.items():
        for layout in _by_scope(f"{kind} headings", innermost(alike), roles):
            yield _with_bare_phases(layout, phases, roles)


def _by_other_headings(headings: list[Node], roles: dict[Node, str]) -> Iterator[Layout]:
    """The headings of each level that have no role, and those that name a file, with their neighbours."""
    plain = [node for node in headings if roles[node] != "note" and _may_be_task(node, roles)]
    real = [node for node in plain if node.level < CAPTION]
    for level in sorted({node.level for node in real}):
        alike = [node for node in real if node.level == level]
        # The headings of a document of prose are no tasks.
        if any(node.title.asks_for_change or any(map(speaks_of_work, node.ancestors())) for node in alike):
            yield from _by_scope("plain headings", alike, roles)
    for alike in (real, [node for node in plain if node.level >= CAPTION]):
        files = innermost([node for node in alike if NAMES_FILE.search(node.written)])
        taken = {*files, *groups_of(files)}
        parents = {file.parent for file in files if file.parent and not file.parent.is_title} - set(files)
        beside = [node for node in real if node.parent in parents and node not in taken]
        if len(files) >= len(beside) / 2:
            yield from _by_scope("file headings", sorted([*files, *beside], key=lambda node: node.start), roles)


def _may_be_task(heading: Node, roles: dict[Node, str]) -> bool:
    """Whether a heading without a number may name one piece of work, as "[P1] Rotate the keys" and "Tests" may."""
    if heading.written.startswith("[") and priority_of(heading) is not None:
        return True
    if heading.title.kind or not heading.title.text:
        return False
    is_part = heading.parent is not None and roles[heading.parent] == "work" and role_of(heading) == "doubtful"
    return not role_of(heading) or is_part or NAMES_FILE.search(heading.written) is not None


def _by_rows(
    rows: list[Node], headings: list[Node], roles: dict[Node, str], tables: dict[Node, int]
) -> Iterator[Layout]:
    described = {node.label for node in headings if node.title.kind in ("task", "code")}
    if sum(row.label in described for row in rows) > len(rows) * 0.9:
        # The table is an overview of the headings.
        return
    tracked = [row for row in rows if tables[row] == 2]
    # A later table may say more of the same tasks.
    first = {row.label: row.block for row in reversed(tracked) if row.title.kind == "code"}
    tracked = [row for row in tracked if first.get(row.label, row.block) == row.block]
    tracked = [row for row in tracked if roles[row] != "note"] or tracked
    further = [row for row in rows if tables[row] == 1 and roles[row] == "work" and row.label not in first]
    yield Layout("tracked rows", sorted([*tracked, *further], key=lambda row: row.start) if tracked else [])
    yield from _by_scope("rows", [row for row in rows if tables[row] == 1], roles)


def _by_items(nodes: list[Node], phases: list[Node], roles: dict[Node, str], only_lists: bool) -> Iterator[Layout]:
    tops = [node for node in nodes if node.kind == "item" and node.parent and node.parent.kind == "heading"]
    if any(node.kind == "item" and node.title.has_box and roles[node] in (*_CLEAR, "doubtful") for node in nodes):
        yield Layout("boxes", boxed_tasks(tops, roles))
    items = [task for top in tops if not is_remark(top) for task in opened(top, by_boxes=False)]
    if only_lists:
        # In a document of nothing but lists, all of them are work.
        yield Layout("bullets", [item for item in items if roles[item] not in ("note", "checks")])
    else:
        labelled = Counter(item.block for item in items if item.label)
        lists = {block for block, count in Counter(item.block for item in items).items() if labelled[block] > count / 2}
        numbered = [item for item in items if item.block in lists]
        for layout in _by_scope("numbered items", numbered, roles):
            yield _with_bare_phases(layout, phases, roles)
        if len(numbered) < len(items):
            yield from _by_scope("bullets", items, roles)
    # A plan may have all its work under a heading such as Overview or Verification.
    boxes = [task for top in tops if top.title.has_box for task in opened(top, by_boxes=True)]
    yield Layout("checks", boxes or [top for top in tops if roles[top] == "checks"])


def _with_bare_phases(layout: Layout, phases: list[Node], roles: dict[Node, str]) -> Layout:
    """With the phases beside those of its tasks that were not broken into tasks. Each of those is one task."""
    taken = {*layout.tasks, *groups_of(layout.tasks)} if phases else set()
    beside = {(node.parent, node.level) for node in taken if node.level and node.title.kind == "stage"}
    if not beside:
        return layout
    bare = [n for n in phases if (n.parent, n.level) in beside and n not in taken and roles[n] in _CLEAR]
    bare = [n for n in bare if (n.children or n.has_prose) and n.title.text]
    return layout._replace(tasks=sorted([*layout.tasks, *bare], key=lambda node: node.start))


def _files(headings: list[Node], or_to_read: bool) -> list[Node]:
    """The headings, or else the items, under "Files to change", which is all that some plans list."""
    tasks: list[Node] = []
    for section in innermost([node for node in headings if lists_files(node, or_to_read)]):
        parts = [node for node in section.children if 0 < node.level <= CAPTION]
        # A table of files is one piece of work.
        tasks += parts or [node for node in section.children if node.kind == "item"] or [section]
    return tasks
