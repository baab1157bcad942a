"""Works out the order that a plan's layout implies, beside the one that it states."""

import heapq
import re
from itertools import groupby, pairwise

from board.importing.plans.outline import CAPTION, Node, groups_of
from board.importing.plans.sections import TESTS, gives_order, is_one_change, lists_files, priority_of
from board.importing.plans.statements import Stated
from board.importing.plans.waves import Wave

# Two runs of parallel tasks need an edge for each pair. Beyond this many, one task closes the first run.
_MOST_PAIRS = 2500
# Unlike a step or a phase, such an item says nothing of when.
_PIECE = re.compile(r"(?i)[\W\dx]*(?:part|chunk|track|group|batch|feature|fix|change)\b")


def implied_order(
    tasks: list[Node], said: list[Stated], sequence: list[int], order: str | None, waves: list[Wave]
) -> tuple[list[list[int]], str]:
    """What each task follows beyond what is stated, and why. `order` is what the user asked for, if anything."""
    stated = [each.earlier for each in said]
    if order:
        return _chained(tasks, sequence if order == "listed" else [], said), "you asked for it"
    if waves:
        return _by_waves(waves, stated), "it spells out its order"
    # A closing section of tests says nothing of the layout, and comes after all the rest.
    ends_in_tests = tasks[-1].level > 0 and tasks[-1].label == TESTS and sequence[-1] == len(tasks) - 1
    is_ordered, why = _ordered_by_layout(tasks[: len(tasks) - ends_in_tests], has_statements=any(stated))
    sequence = [place for place in sequence if place < len(is_ordered) and is_ordered[place]]
    # The first task has nothing to follow, so it often goes without the field.
    fields = sum(each.has_field for each in said[1:])
    if fields and (fields >= 0.8 * (len(tasks) - 1) or _is_front_matter(tasks)):
        implied = _by_fields(tasks, sequence, said)
        why = why if any(implied) else "its tasks say what they follow"
    else:
        implied = _chained(tasks, sequence, said)
    if ends_in_tests:
        implied[-1] = sorted(set(range(len(tasks) - 1)).difference(*implied, *stated))
    return implied, why


def _is_front_matter(tasks: list[Node]) -> bool:
    return tasks[0].kind == "row" and tasks[0].block < 0


def _ordered_by_layout(tasks: list[Node], has_statements: bool) -> tuple[list[bool], str]:
    """For each task whether the layout puts it in order, and why."""
    stages = [_stage_of(task) for task in tasks]
    kinds = {stage.title.kind if stage.kind == "heading" else "item" for stage in stages if stage}
    every = [True] * len(tasks)
    if kinds:
        why = "it has phases" if "stage" in kinds else "it has nested numbers" if "item" in kinds else ""
        # Unnumbered items under "Later" are in no phase.
        inside = [bool(stage or task.title.kind or task.number) for stage, task in zip(stages, tasks, strict=True)]
        return inside, why or "it has numbered sections"
    if tasks[0].kind == "heading":
        # Headings without numbers are a list like any other, unless they are the parts of one change.
        if tasks[0].title.kind or any(is_one_change(n) or lists_files(n) for n in tasks[0].ancestors()):
            return every, "its tasks are headings"
        return [], "it is a flat list"
    root = [tasks[0], *tasks[0].ancestors()][-1].parent or tasks[0]
    # A legend for the mark shows that tasks without it run in order.
    if any(node.title.is_parallel or "`[P]`" in node.written for node in root.descendants()):
        return every, "it marks some tasks [P]"
    if _is_front_matter(tasks):
        return every, "it lists its tasks in its front matter"
    with_steps = {task for task in tasks if task.title.kind == "task" and any(n.title.has_box for n in task.children)}
    if sum("." in task.label or task in with_steps for task in tasks) > len(tasks) / 2:
        return every, "it has nested numbers"
    if all(task.title.kind in ("stage", "step") and not _PIECE.match(task.written) for task in tasks):
        return every, "it lists steps"
    heading = tasks[0].parent
    if heading and heading is tasks[-1].parent:
        if gives_order(heading) or (heading.level > CAPTION and gives_order(heading.parent or heading)):
            return every, "its heading says so"
        if not has_statements and _are_steps(tasks, heading):
            return every, "it lists steps"
    if tasks[0].kind == "row":
        return [], "it is a table"
    changes = set(filter(is_one_change, groups_of(tasks)))
    numbered = [task for task in tasks if task.label]
    if not has_statements and sum(not changes.isdisjoint(task.ancestors()) for task in numbered) > len(tasks) / 3:
        return every, "it lists steps"
    return [], "it is a flat list"


def _are_steps(tasks: list[Node], heading: Node) -> bool:
    """Whether items are the steps of one change: they sum up its sections, are called so, or are small sections."""
    if heading.level > 1 and re.fullmatch(r"(?i)(?:implementation )?to-?dos", heading.written):
        root = [heading, *heading.ancestors()][-1].parent or heading
        return sum(node.kind == "heading" and bool(node.label) for node in root.descendants()) > 1
    is_document = any(node.has_prose for above in heading.ancestors() for node in (above, *above.children))
    if not all(task.label for task in tasks) or priority_of(heading) is not None:
        return False
    if heading.level < CAPTION and re.search(r"(?i)(?<!next )\bsteps\b", heading.written):
        return True
    has_bullets = sum(bool(task.children) for task in tasks) > len(tasks) / 2
    return has_bullets and (is_document or all(task.title.has_box and task.title.kind for task in tasks))


def _stage_of(task: Node) -> Node | None:
    """The outermost phase, or else numbered section or item, that a task stands in. P1 is a priority and no phase."""
    groups = [
        node
        for node in task.ancestors()
        if (node.title.kind or node.number) and (node.level or task.label or node.label) and not node.is_title
        if not (node.title.kind == "code" and re.fullmatch(r"P.", node.label))
    ]
    return ([group for group in groups if group.title.kind == "stage"] or groups)[-1] if groups else None


def sorted_by_statements(stated: list[list[int]]) -> list[int]:
    """The places as listed, each put off until after those it follows. What a circle holds up is left out."""
    waiting = [len(each) for each in stated]
    followers: list[list[int]] = [[] for _ in stated]
    for place, earlier in enumerate(stated):
        for each in earlier:
            followers[each].append(place)
    ready = [place for place, count in enumerate(waiting) if not count]
    result = []
    while ready:
        result.append(heapq.heappop(ready))
        for follower in followers[result[-1]]:
            waiting[follower] -= 1
            if not waiting[follower]:
                heapq.heappush(ready, follower)
    return result


def circles(stated: list[list[int]], sequence: list[int]) -> list[list[int]]:
    """The circles among the tasks that `sorted_by_statements` has left out of its `sequence`."""
    held_up = set(range(len(stated))) - set(sequence)
    found, seen = [], set()
    for place in sorted(held_up):
        walk = []
        while place not in seen:
            seen.add(place)
            walk.append(place)
            place = next(each for each in stated[place] if each in held_up)
        if place in walk:
            found.append(walk[walk.index(place) :])
    return found


def _chained(tasks: list[Node], sequence: list[int], said: list[Stated]) -> list[list[int]]:
    """What each task follows if those in `sequence` run one by one, and each run of [P] tasks side by side."""

    # Each group that is said to run side by side is known by its first task.
    groups: dict[int, int] = {}
    for place, each in enumerate(said):
        members = [place, *each.beside] if each.beside else []
        groups.update(dict.fromkeys(members, min((groups.get(member, member) for member in members), default=0)))

    runs = [_marked_run(task) for task in tasks]
    # A group joins a run of marked tasks if all of those are in the group.
    mixed = {run for place, run in enumerate(runs) if run and place not in groups}
    joined = {groups[place]: run for place, run in enumerate(runs) if run and run not in mixed}

    def run_of(place: int) -> object:
        return runs[place] or joined.get(groups.get(place, -1)) or groups.get(place, place)

    return _linked([list(run) for _, run in groupby(sequence, run_of)], [each.earlier for each in said])


def _by_fields(tasks: list[Node], sequence: list[int], said: list[Stated]) -> list[list[int]]:
    """What each task follows if the phases run in order, and what is stated orders the tasks in each."""
    stages = {place: stage for place in sequence if (stage := _stage_of(tasks[place]))}
    implied = _linked([list(run) for _, run in groupby(stages, stages.get)], [each.earlier for each in said])
    if _is_front_matter(tasks):
        return implied
    in_chain = _chained(tasks, sequence, said)
    last: set[int] = set()
    for place in sequence:
        # One that is silent on what it follows comes after all above it, but for those marked to run beside it.
        if not (said[place].has_field or said[place].earlier):
            implied[place] = sorted({*implied[place], *(in_chain[place] if tasks[place].title.is_parallel else last)})
        last -= {*implied[place], *said[place].earlier}
        last.add(place)
    return implied


def _by_waves(waves: list[Wave], stated: list[list[int]]) -> list[list[int]]:
    """What each task follows if the waves run in order, and the parts of a group that a wave names do too."""
    implied = _linked([[place for chain in wave for place in chain] for wave in waves], stated)
    for chain in (chain for wave in waves for chain in wave):
        if all(earlier < place for place in chain for earlier in stated[place]):
            for earlier, later in pairwise(chain):
                implied[later] = [earlier]
    return implied


def _marked_run(task: Node) -> object:
    """What a task that is marked [P] has in common with those that run beside it. None for any other."""
    marked = next((node for node in (task, *task.ancestors()) if node.title.is_parallel), None)
    if marked is None or marked.parent is None:
        return None
    # A heading ends a run, since code follows its tests, but one kind of test does not wait for another.
    is_tests = not marked.parent.label and re.search(r"(?i)\btests\b", marked.parent.written) is not None
    return is_tests, marked.parent.parent if is_tests else marked.parent


def _linked(runs: list[list[int]], stated: list[list[int]]) -> list[list[int]]:
    implied: list[list[int]] = [[] for _ in stated]
    for earlier, later in pairwise(runs):
        followed, inside = {each for place in earlier for each in stated[place]}, set(later)
        last = [place for place in earlier if place not in followed]
        first = [place for place in later if inside.isdisjoint(stated[place])]
        if len(last) * len(first) > _MOST_PAIRS and min(len(last), len(first)) > 1:
            implied[last[-1]] += last[:-1]
            last = last[-1:]
        for place in first:
            implied[place] += last
    return implied
