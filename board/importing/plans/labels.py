"""Tells labels from words, and gives each task of a plan a label that no other has."""

import re
from collections import Counter

from board.importing.plans.outline import Node
from board.importing.plans.titles import family_of, read_title

_LONGEST = 24


def doubt_labels(nodes: list[Node]) -> None:
    """Gives back to its title what only looks like a label: "S3 upload" or "Fix 404 Page" alone among its kind."""
    for node in nodes:
        # A plan, or each of several in a file, may have the title "# Task: Loans".
        is_top = node.level == 1 or (node is nodes[0] and node.parent is not None and len(node.parent.children) == 1)
        if is_top and node.title.kind == "task" and not node.label and any(n.level for n in node.children):
            node.title = node.title._replace(kind="")
    labelled = [node for node in nodes if node.title.label]
    families = Counter(map(family_of, {node.title.label for node in labelled}))
    items = sum(node.kind == "item" and node.parent is not None and node.parent.kind != "item" for node in nodes)
    in_list = Counter(node.block for node in nodes)
    alike = Counter((node.block, node.title.kind) for node in labelled)
    for node in labelled:
        label, kind = node.title.label, node.title.kind
        is_worded = kind not in ("code", "number")
        is_odd = node.kind == "item" and alike[node.block, kind] <= in_list[node.block] / 2
        is_rank = node.kind == "item" and re.fullmatch(r"P\d", label) and families["P"] < max(len(labelled), items / 2)
        is_alone = not is_worded and families[family_of(label)] == 1 and not _is_set_off(node)
        starts_small = node.title.text.partition(" ")[0].islower()
        is_version = kind == "number" and "." in label and not node.title.has_box and starts_small
        is_stray = is_odd and (node.number or kind == "step") and not (kind == "stage" and node.children)
        if is_alone or is_rank or is_version or is_stray:
            whole = read_title(node.written.replace(label, "\0" + label, 1), node.kind == "heading")
            node.title = whole._replace(text=whole.text.replace("\0", ""))


def _is_set_off(node: Node) -> bool:
    """Whether its punctuation, or the number above it, shows a label to be one."""
    label = node.title.label
    if label.isdigit() and len(label) > 2:
        return False
    if node.parent and node.parent.label and label.startswith(node.parent.label.removesuffix(".0") + "."):
        return True
    after = node.written.partition(label)[2]
    return bool(re.match(r"[.:)\]]|\*\*| [—–-] ", after) or re.match(r"T\d", label))


def written_labels(tasks: list[Node]) -> list[str]:
    """Each task's number as the plan shows it, or nothing."""
    labels = [task.label for task in tasks]
    # Markdown lets every item of a list have the same number, and counts them itself.
    return [""] * len(tasks) if len(tasks) > 1 and len(set(labels)) == 1 else labels


def unique_labels(tasks: list[Node], written: list[str]) -> list[str]:
    """The plan's own labels, qualified by their section where numbers restart, and places from 1 for the rest."""
    own = [re.sub(r"[^A-Za-z0-9._-]+", "-", label)[:_LONGEST].strip("-._") for label in written]
    counts = Counter(label.lower() for label in own)
    restarts = any(count > 1 and label.isdigit() for label, count in counts.items())
    if restarts and len({task.parent for task in tasks}) > 1:
        own = _qualified(tasks, own)
    reserved = {label.lower() for label in own}
    given: set[str] = set()
    repeats: Counter[str] = Counter()
    labels = []
    for place, first_choice in enumerate(own):
        base = label = first_choice or str(place + 1)
        while label.lower() in given or (label != first_choice and label.lower() in reserved):
            stem = base[: _LONGEST - 6]
            repeats[stem.lower()] += 1
            label = f"{stem}-{repeats[stem.lower()] + 1}"
        given.add(label.lower())
        labels.append(label)
    return labels


def _qualified(tasks: list[Node], own: list[str]) -> list[str]:
    sections = list(dict.fromkeys(task.parent for task in tasks))
    names = [next((n.label for n in (each, *each.ancestors()) if n.label), "") if each else "" for each in sections]
    if len(set(names)) < len(names) or not all(re.fullmatch(r"[A-Za-z0-9.-]{1,12}", name) for name in names):
        names = [str(count) for count in range(1, len(sections) + 1)]
    name_of = dict(zip(sections, names, strict=True))
    return [
        f"{name_of[task.parent]}.{label}" if label.isdigit() else label for task, label in zip(tasks, own, strict=True)
    ]
