"""The small logs that hooks keep beside the board. They are not in the sidecar, which may be what is at fault."""

import os
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

from board.document.text import gist
from board.store.gitignore import ignore_private_files
from board.store.links import check_place
from board.store.permissions import let_group_write
from board.store.place import Place

_FAILURES = "hook-failures.log"
_MOST_BYTES = 64 * 1024


def log_failures(place: Place | None, during: str, faults: Sequence[str]) -> None:
    """Log one line for each fault. Never raises, and makes no folder."""
    time = f"{datetime.now().astimezone():%Y-%m-%d %H:%M:%S %z}"
    with suppress(Exception):
        place = place or Place()
        check_place(place)
        append_lines(place, _FAILURES, [f"{time} {gist(f'{during}: {fault}', 600)}" for fault in faults])


def failures_path(place: Place) -> str:
    return place.beside(_FAILURES)


def logged_failures(place: Place) -> list[str]:
    return read_lines(place, _FAILURES)


def read_lines(place: Place | None, suffix: str) -> list[str]:
    if place:
        with suppress(OSError), open(place.beside(suffix), encoding="utf-8", errors="replace") as file:
            return file.read().splitlines()
    return []


def append_lines(place: Place | None, suffix: str, lines: Sequence[str]) -> bool:
    """Add lines to one of the board's private files, which starts afresh when it is full. False if that fails."""
    if place is None or not lines:
        return False
    try:
        path = place.beside(suffix)
        is_full = os.path.exists(path) and os.path.getsize(path) > _MOST_BYTES
        with open(path, "w" if is_full else "a", encoding="utf-8", errors="backslashreplace") as file:
            file.writelines(f"{line}\n" for line in lines)
        let_group_write(path)
        ignore_private_files(place)
    except OSError:
        return False
    return True
