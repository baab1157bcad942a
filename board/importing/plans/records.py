"""Reads tasks that are written as records: the rows of a table, and the to-do list of a front matter."""

import re

from board.importing.plans.outline import Node, Outline
from board.importing.plans.sections import priority_of
from board.importing.plans.titles import CODE, Title, read_title, says_finished

STATUS = re.compile(
    r"status|state|done\??|completed?|progress|[✅✓✔]|状态|狀態|状態|ステータス|상태|estado|statut|статус"
)
_ID = re.compile(r"(?:task |ticket |story )?(?:id|#|no\.?|nr\.?|number)|key|order|编号|序号|番号|")
# In the order in which they are preferred.
_TITLES = (
    r"title|task(?: name| title| description)?|todo|任务|任務|タスク|작업|tarea|tarefa|tâche|aufgabe|задача",
    r"(?:work |action )?item|story|step|ticket|feature|name|action|work|issue|deliverable|milestone",
    r"description|summary|what|change|scope|goal|描述|内容",
)
_DEPENDS = re.compile(r"dep(?:s|end.*)|blocked by|after|needs|requires|prereq.*|依赖|依存")
_LABEL = re.compile(rf"(?i:task |step )?#?({CODE}|\d{{1,6}}[a-z]?(?:\.\d{{1,4}}[a-z]?){{0,5}})\.?")
_LINK = re.compile(r"\[([^\[\]]*)\]\([^()\s]*\)")


def read_table(rows: list[Node]) -> int:
    """Gives each row its title, and leaves its other cells as its details. Says how sure it is that they are tasks.

    That is 2 for a table that tracks work, 1 for one that may list it, and 0 for any other.
    """
    names = {column: column.strip("*_` ").lower() for column in rows[0].cells}
    labels = next((column for column in list(names)[:2] if _holds_labels(rows, column, names[column])), None)
    status = next((column for column in names if STATUS.fullmatch(names[column])), None)
    others = [column for column in names if column not in (labels, status)]
    named = next((column for words in _TITLES for column in others if re.fullmatch(words, names[column])), None)
    is_tracked = status is not None or any(_DEPENDS.fullmatch(name) for name in names.values())
    # A table of before and after compares, and orders nothing.
    is_tracked = is_tracked and "before" not in names.values()
    title = named if named is not None else next(iter(others), None)
    heading = rows[0].parent
    is_ranked = heading is not None and heading.level > 1 and priority_of(heading) is not None
    if title is None or (named is None and labels is None and not is_ranked):
        return 0
    for row in rows:
        cells = row.cells
        # A dash holds the place of a row in an empty table.
        first = read_title(cells.pop(title, "").strip("-—– "))
        written = cells.pop(labels, "") if labels is not None else ""
        label = _label_in(written) or first.label
        is_done = first.is_done or bool(re.search("~~|✅", written))
        is_done |= status is not None and says_finished(cells.pop(status, ""))
        kind = "" if not label else "number" if label[0].isdigit() else "code"
        row.title = first._replace(text=_LINK.sub(r"\1", first.text), label=label, kind=kind, is_done=is_done)
        if _DEPENDS.fullmatch(names[title]):
            cells[title] = first.text
        elif _LINK.search(first.text):
            cells["See"] = ", ".join(found[0] for found in _LINK.finditer(first.text))
    says_task = any(re.fullmatch(_TITLES[0], name) and name != "title" for name in names.values())
    is_coded = all(row.title.kind == "code" for row in rows)
    # Numbered rows with a status may also be a survey of what there is.
    is_named = says_task or (labels is not None and (named is not None or is_coded or status is None))
    if (is_tracked and is_named) or (says_task and is_coded):
        return 2
    is_numbered = labels is not None and (named is not None or "file" in names[title])
    return int(is_ranked or is_tracked or says_task or is_numbered)


def _label_in(cell: str) -> str:
    found = _LABEL.fullmatch(_LINK.sub(r"\1", cell).strip("*_`~[]✅ "))
    return found[1] if found else ""


def _holds_labels(rows: list[Node], column: str, name: str) -> bool:
    if name.startswith("pri") or _DEPENDS.fullmatch(name):
        return False
    count = sum(bool(_label_in(row.cells.get(column, ""))) for row in rows)
    return count > 0 and count >= len(rows) * (0.5 if _ID.fullmatch(name) else 0.8)


def read_front_matter(outline: Outline) -> list[Node]:
    """The entries under `todos:` or `tasks:`, each with an id, a content and a status, as rows."""
    entries: list[tuple[int, dict[str, str]]] = []
    is_inside, key, indent = False, "", -1
    for place, line in enumerate(outline.lines[1 : max(outline.front_matter - 1, 0)], 1):
        found = re.match(r"( *)(- +)?(?:(\w+):(?: +|$))?", line)
        if found is None or not line.strip():
            continue
        value = line[found.end() :].strip()
        if not found[1] and not found[2]:
            is_inside = found[3] in ("todos", "tasks")
        elif is_inside:
            if found[2] and found[3] and (not entries or len(found[1]) == indent):
                entries.append((place, {}))
                indent = len(found[1])
            if entries and found[3] and len(found[1] + (found[2] or "")) <= indent + 2:
                key = found[3]
                entries[-1][1][key] = "" if value in ("|", ">", "|-", ">-") else value
            elif entries and len(entries[-1][1][key]) < 4000:
                entries[-1][1][key] += " " + (value if found[2] else line.strip())
    return [row for place, fields in entries if (row := _row(outline.root, place, fields)).title.text]


def _row(root: Node, place: int, written: dict[str, str]) -> Node:
    fields = {key: re.sub(r"""^(["'])(.*)\1$""", r"\2", value.strip()[:4000]) for key, value in written.items()}
    text = next((fields.pop(key) for key in ("content", "title", "name", "description") if key in fields), "")
    label, is_done = fields.pop("id", ""), says_finished(fields.pop("status", ""))
    title = Title(text.replace('\\"', '"'), label, "task", is_done=is_done)
    return Node("row", place, place + 1, text, title, root, cells=fields)
