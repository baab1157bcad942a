"""Finds where a plan speaks of a task a second time: in an overview, a section of details, or a list of files."""

import re
from collections import Counter

from board.importing.plans.outline import CAPTION, Node, Outline, groups_of
from board.importing.plans.sections import lists_files, role_of

_WORD = re.compile(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}(?![a-z])|[^\W\d_a-zA-Z]{3,}")
_FOLDER = re.compile(r"(?:[\w.-]+/)+(?=[\w-]+\.\w)")
_FILE = re.compile(r"(?<![\w.-])[\w-]+(?:\.[a-z]+)+(?![\w/])")
_NAME = re.compile(r"(?<=`)[A-Z]\w+|\b[A-Za-z][a-z]+[A-Z]\w+")
_ONLY_READ = re.compile(r"(?i)\b(?:reference|reuse[ds]?|pattern|read[- ]only|unchanged|no changes?)\b")
_EMPTY = re.compile(
    r"add|and|the|for|with|from|into|new|all|use|that|this|when|src|lib|tsx?|file|step|make|ensur|updat|creat|imple"
    r"|chang|modif|exist"
)


def by_label(outline: Outline, tasks: list[Node], labels: list[str]) -> list[list[Node]]:
    """For each task, the rows and boxes of an overview that repeat its label. They may tick it, or order it."""
    echoes: list[list[Node]] = [[] for _ in tasks]
    places = {label: place for place, label in enumerate(labels) if label}
    if len(places) < len(tasks):
        return echoes
    chosen = set(tasks)
    for node in outline.root.descendants():
        if node in chosen or node.title.label not in places or node.kind == tasks[0].kind:
            continue
        task = tasks[places[node.title.label]]
        is_alike = node.title.kind in ("code", "task") or _stems(node.title.text) & _stems(task.title.text)
        if (node.kind == "row" or node.title.has_box) and is_alike and chosen.isdisjoint(node.ancestors()):
            echoes[places[node.title.label]].append(node)
    # Bare numbers may be those of anything, unless most tasks have theirs there.
    is_chance = labels[0].isdigit() and sum(map(bool, echoes)) <= len(tasks) / 2
    return [[] for _ in tasks] if is_chance else echoes


def by_words(outline: Outline, tasks: list[Node], roles: dict[Node, str]) -> list[list[Node]]:
    """For each task, the listed files that it names, and the files and sections that share most words with it."""
    found: list[list[Node]] = [[] for _ in tasks]
    parts = _parts(outline, tasks, roles)
    owners: dict[str, list[int]] = {}
    naming: dict[str, list[int]] = {}
    for place, task in enumerate(tasks if parts else ()):
        for stem in _stems(f"{task.title.label} {task.title.text}"):
            owners.setdefault(stem, []).append(place)
        text = " ".join([task.written, *outline.prose[task.start + 1 : task.end]])
        for name in {name.lower() for names in (_FILE, _NAME) for name in names.findall(text)}:
            naming.setdefault(name, []).append(place)
    for part in parts:
        file = _FILE.search(part.written) if part.kind != "heading" else None
        # `FareTable` stands for fare_table.py too. Several tasks that spell a file out say themselves who changes it.
        spelled = naming.get(file[0].lower(), []) if file else []
        named = spelled or (naming.get(re.sub(r"[_-]|\.\w+$", "", file[0].lower()), []) if file else [])
        stems = _stems(part.written)
        # A word that many tasks have tells nothing.
        shared = Counter(place for stem in stems if len(owners.get(stem, ())) < 4 for place in owners.get(stem, ()))
        (place, most), (_, second) = [*shared.most_common(2), (0, 0), (0, 0)][:2]
        # A task that spells out its files takes no others for the words that they share.
        is_open = place in named or not (spelled or (file and _FILE.search(tasks[place].written)))
        # Nor is a file that only matters to the plan given away on a guess.
        is_open = is_open and (place in named or part.kind == "heading" or lists_files(part.parent or part))
        if len(named) == 1:
            found[named[0]].append(part)
        elif most > second and most >= min(1 if place in named else 2, len(stems)) and is_open:
            found[place].append(part)
    return found


def _parts(outline: Outline, tasks: list[Node], roles: dict[Node, str]) -> list[Node]:
    """The entries of the lists of files, and the sections of a plan whose tasks are one-line to-dos."""
    chosen = set(tasks)
    groups = groups_of(tasks)
    are_todos = tasks[0].kind != "heading" and len({task.parent for task in tasks}) == 1
    are_todos = are_todos and not any(task.children for task in tasks)
    parts: list[Node] = []

    def gather(section: Node) -> None:
        has_files = lists_files(section, or_to_read=True)
        phases = sum(bool(node.level and node.label) for node in section.children)
        for node in section.children:
            if node in chosen or (has_files and _ONLY_READ.search(node.written)):
                continue
            has_sections = any(0 < child.level <= CAPTION for child in node.children)
            is_detail = are_todos and 1 < node.level <= CAPTION and roles[node] in ("", "work") and not role_of(node)
            # Where to-dos far outnumber the phases, they sum up the steps in those.
            is_whole = node.label and (len(tasks) <= phases + 1 or not any(n.level and n.label for n in node.children))
            if node not in groups and (has_files or (is_detail and (is_whole or not has_sections))):
                parts.append(node)
            elif node.kind == "heading":
                gather(node)

    gather(outline.root)
    return parts


def _stems(text: str) -> set[str]:
    """The starts of its telling words. A name such as `FareTable` counts whole and by its parts."""
    stems = {word.lower().removesuffix("s")[:5] for word in _WORD.findall(_FOLDER.sub("", text[:400]))}
    names = re.findall(r"`(?:[^`\s]*/)?([^`\s/]+)`", text[:400])
    return {stem for stem in stems if not _EMPTY.fullmatch(stem)} | {f"`{name}" for name in names}
