"""Work that nobody should wait for, done by `python -m board.sync`."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

from board.store.place import Place

if TYPE_CHECKING:
    from subprocess import Popen

EXCHANGE = "exchange"
PACK = "pack"


def start_in_background(place: Place, job: str) -> Popen[bytes] | None:
    """Start a job in a process that outlives a hook's short one. None if it cannot be started."""
    import subprocess

    nowhere = subprocess.DEVNULL
    # -P, or a project's own package named `board` would be run instead.
    command = [sys.executable, "-P", "-m", "board.sync", place.board, job]
    try:
        return subprocess.Popen(
            command, cwd=place.cwd, stdin=nowhere, stdout=nowhere, stderr=nowhere, start_new_session=True
        )
    except OSError:
        return None
