"""The `.gitignore` beside the board. It hides itself, the private files, and the board unless that is tracked."""

import os
from collections.abc import Callable

from board.store.permissions import let_group_write, make_folders
from board.store.place import Place, without_link


def ignore_private_files(place: Place) -> None:
    _edit(place, lambda lines: lines)


def ignore_board(place: Place) -> bool:
    """Have git ignore the board. Returns whether that changed the `.gitignore`."""
    return _edit(place, lambda lines: _with_line(lines, _board_pattern(place)))


def make_folder(place: Place) -> None:
    """Make the board's folder if it is missing. Git then ignores a board in `.agent/`, as it does a new one."""
    folder = os.path.dirname(place.file)
    if not os.path.isdir(folder):
        make_folders(folder)
        if place.is_in_agent_folder:
            ignore_board(place)


def stop_ignoring_board(place: Place) -> None:
    _edit(place, lambda lines: [line for line in lines if line != _board_pattern(place)])


def _edit(place: Place, change: Callable[[list[str]], list[str]]) -> bool:
    """Apply `change` to the file's lines, which always hide the private files. Returns whether the file changed."""
    path = without_link(os.path.join(os.path.dirname(place.file), ".gitignore"))
    old = None
    if os.path.exists(path):
        with open(path, encoding="utf-8", errors="surrogateescape") as file:
            old = file.read().splitlines()
    start = ["/.gitignore"] if old is None else old
    new = change(_with_line(start, f"{_board_pattern(place)}.*"))
    if new != old:
        with open(path, "w", encoding="utf-8", errors="surrogateescape", newline="\n") as file:
            file.write("\n".join(new) + "\n")
        let_group_write(path)
    return new != old


def _with_line(lines: list[str], line: str) -> list[str]:
    return lines if line in lines else [*lines, line]


def _board_pattern(place: Place) -> str:
    name = os.path.basename(place.file)
    return "/" + "".join(f"\\{char}" if char in "[]*?\\" else char for char in name)
