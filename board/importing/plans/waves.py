"""Finds an order for all its tasks that a plan spells out: waves in JSON, or a list under "Implementation order"."""

import json
import re
from contextlib import suppress

from board.importing.plans.outline import Node, Outline, groups_of
from board.importing.plans.references import Names
from board.importing.plans.sections import gives_order

# The places of the tasks for each name in a wave, which are several where it names a group.
Wave = list[list[int]]
_WAVE = re.compile(r'"tasks":\s*(\[[^\[\]]*\])')


def waves_of(outline: Outline, tasks: list[Node], names: Names, stated: list[list[int]]) -> list[Wave]:
    """All tasks, wave by wave. None unless most are named, in an order that nothing contradicts."""
    wave_of: dict[int, float] = {}
    chain_of: dict[int, int] = {}
    for number, references in enumerate(_in_json(outline, tasks) or _in_list(outline, tasks)):
        for places in (names.read(reference).places for reference in references):
            for place in places:
                wave_of.setdefault(place, number)
                chain_of.setdefault(place, places[0])
    if len(wave_of) < 2 or len(wave_of) <= len(tasks) / 2:
        return []
    # One that is left out, such as a checkpoint, comes after all above it.
    latest = -1.0
    for place in range(len(tasks)):
        latest = max(latest, wave_of.setdefault(place, latest + 1 / (len(tasks) + 1)))
    if any(wave_of[earlier] > wave_of[place] for place, each in enumerate(stated) for earlier in each):
        return []
    waves: dict[float, dict[int, list[int]]] = {}
    for place in sorted(wave_of, key=wave_of.__getitem__):
        waves.setdefault(wave_of[place], {}).setdefault(chain_of.get(place, place), []).append(place)
    return [list(chains.values()) for chains in waves.values()]


def _in_json(outline: Outline, tasks: list[Node]) -> list[list[str]]:
    after_tasks = "\n".join(outline.lines[tasks[-1].end :])
    for text in (after_tasks, "\n".join(outline.lines[: tasks[0].start])):
        with suppress(ValueError):
            if waves := _WAVE.findall(text.partition('"waves"')[2]):
                return [list(map(str, json.loads(wave))) for wave in waves]
    return []


def _in_list(outline: Outline, tasks: list[Node]) -> list[list[str]]:
    groups = groups_of(tasks)
    sections = (node for node in outline.root.descendants() if node.level and node not in groups)
    items = next((section.children for section in sections if gives_order(section)), [])
    # A bare number there may count the steps of that list.
    return [
        [item.written.replace("**", "")]
        for item in items
        if item.number and item.title.kind in ("task", "step", "code")
    ]
