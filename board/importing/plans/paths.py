"""Finds the paths that a task's words say it will change."""

import re
from collections.abc import Callable

from board.importing.plans.intent import CHANGED, LISTED, MENTIONED, READ, intents, lines_of_work
from board.importing.plans.spelling import USUAL_FOLDER, is_file, mentions_in

MAX_PATHS = 1000
# A project has these at its root, whatever others of the name lie further down.
_AT_ROOT = re.compile(r"(?:README|package|tsconfig|Cargo|pyproject|CMakeLists|AGENTS|CLAUDE)\.\w+|\..*|\w+file")


def paths_in(lines: list[str], exists: Callable[[str], bool]) -> list[str]:
    """The paths that a title and the lines under it, which hold no fenced code, say are to change."""
    found: dict[str, int] = {}
    work = lines_of_work(lines)
    has_list = any(is_listed and re.search(r"\w/\w|\w\.[a-z]", line) for line, is_listed in work)
    for place, (line, is_listed) in enumerate(work):
        line, mentions = mentions_in(line, exists, is_listed)
        if not mentions:
            continue
        # The first file of a title, and the start of an entry in a list of files, need no verb.
        leads = line.count(" ", 0, mentions[0][0]) < 7 if is_listed else not place and is_file(mentions[0][2])
        meant = intents(line, mentions, leads, needs_verb=has_list and not is_listed)
        for (_, _, path), intent in zip(mentions, meant, strict=True):
            is_entry = is_listed and (intent == CHANGED or ("/" in path and is_file(path)))
            if intent != READ:
                found[path] = max(found.get(path, READ), LISTED if is_entry else intent)
        if len(found) > 2 * MAX_PATHS:
            break
    if len(found) < 2:
        return list(found)
    # `page.py` beside `passes/page.py` is that file again.
    endings = {ending: path for path in found for ending in _endings(path)}
    for ending in endings.keys() & found.keys():
        found[endings[ending]] = max(found[endings[ending]], min(found[ending], CHANGED))
    is_sure = max(found.values()) > MENTIONED
    kept = [path for path, intent in found.items() if intent > MENTIONED or not is_sure]
    # A folder would claim far more than the files that the task names in it.
    folders = {path[: cut.end()] for path in kept for cut in re.finditer("/(?=.)", path)}

    def is_covered(path: str) -> bool:
        is_again = path in endings and not (_AT_ROOT.fullmatch(path) or exists(path))
        return is_again or path.removesuffix("/") + "/" in folders

    return [path for path in kept if found[path] == LISTED or not is_covered(path)][:MAX_PATHS]


def in_full(paths: list[list[str]], plan: list[str], exists: Callable[[str], bool]) -> list[list[str]]:
    """The tasks' paths, with its folders put before each short name that the plan elsewhere places in just one."""
    short = {path for each in paths for path in each if not (USUAL_FOLDER.match(path) or _AT_ROOT.fullmatch(path))}
    short = {path for path in short if not exists(path)}
    places: dict[str, set[str]] = {}
    for line in plan if short else ():
        # Most lines hold no longer form of any, which is quick to see.
        if not short.isdisjoint(re.findall(r"/(?=([\w./+-]{0,200}[\w/]))", line)):
            for path in (path for _, _, path in mentions_in(line, exists, True)[1] if "*" not in path):
                for ending in short.intersection(_endings(path)):
                    places.setdefault(ending, set()).add(path)
    longest = {name: max(found, key=len) for name, found in places.items()}
    full = {name: path for name, path in longest.items() if places[name] <= {path, *_endings(path)}}
    return [list(dict.fromkeys(full.get(path, path) for path in each)) for each in paths]


def _endings(path: str) -> list[str]:
    return [path.split("/", cut)[-1] for cut in range(1, min(path.rstrip("/").count("/"), 8) + 1)]
