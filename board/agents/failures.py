"""The trace that a failed hook leaves for `board doctor`."""

from __future__ import annotations

import os
import traceback
from contextlib import suppress
from datetime import datetime

from board.document.text import gist
from board.errors import BoardError
from board.storage.locate import Place
from board.storage.sidecar import ignore_in_git

_MOST_BYTES = 64 * 1024


def log_path(place: Place) -> str:
    return place.beside("hook-failures.log")


def record(place: Place | None, during: str, error: BaseException) -> None:
    """One line a failure. Never raises, and makes no folder."""
    with suppress(Exception):
        place = place or Place()
        path, cause = log_path(place), str(error)
        if not isinstance(error, BoardError):
            frames = traceback.extract_tb(error.__traceback__)
            where = f" ({os.path.basename(frames[-1].filename)}:{frames[-1].lineno})" if frames else ""
            cause = f"{type(error).__name__}: {cause[:300]}{where}"
        is_full = os.path.exists(path) and os.path.getsize(path) > _MOST_BYTES
        with open(path, "w" if is_full else "a", encoding="utf-8", errors="backslashreplace") as file:
            file.write(f"{datetime.now().astimezone():%Y-%m-%d %H:%M:%S %z} {gist(f'{during}: {cause}', 600)}\n")
        ignore_in_git(place)


def recorded(place: Place) -> list[str]:
    try:
        with open(log_path(place), encoding="utf-8", errors="replace") as file:
            return file.read().splitlines()
    except OSError:
        return []
