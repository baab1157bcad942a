"""Work that nobody should wait for, done by a process of its own."""

from __future__ import annotations

import os
import sys
from typing import TYPE_CHECKING

from board.hosts.host import RUN_VARIABLE
from board.store.place import Place

if TYPE_CHECKING:
    from subprocess import Popen

SYNC = "board.sync"
EXCHANGE = "exchange"
PACK = "pack"


def start_in_background(place: Place, module: str, *arguments: str) -> Popen[bytes] | None:
    """Run a module on the board, in a process that outlives a hook's short one. None if it cannot be started."""
    import subprocess

    nowhere = subprocess.DEVNULL
    # -P, or a project's own package named `board` would be run instead.
    command = [sys.executable, "-P", "-m", module, place.board, *arguments]
    # It works for everyone, and so has to outlast the agent of a run who started it, and that agent's worktree.
    folder = place.cwd if place.root == place.git_dir else place.root
    environment = {name: value for name, value in os.environ.items() if name != RUN_VARIABLE}
    try:
        return subprocess.Popen(
            command, cwd=folder, env=environment, stdin=nowhere, stdout=nowhere, stderr=nowhere, start_new_session=True
        )
    except OSError:
        return None
