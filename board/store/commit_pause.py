"""Pausing writes while a tracked board is committed. pre-commit fails any hook during which a tracked file changes."""

import os
import time
from contextlib import suppress

from board.git.folders import read_start
from board.store.processes import is_running, process_name
from board.store.store import Store

_LOOK_EVERY = 0.05


def is_run_by_pre_commit() -> bool:
    return os.environ.get("PRE_COMMIT") == "1"


def announce_commit(store: Store) -> None:
    """From a git hook, tell writers to wait for as long as the process that runs the hook lives."""
    place, runner = store.place, process_name(os.getppid())
    if runner and place.worktree == place.root and _is_in_hook():
        from board.git.run import Git

        if Git(place.root).optional("ls-files", "--", place.file):
            with suppress(OSError), open(place.beside("commit"), "w", encoding="utf-8") as file:
                file.write(runner)


def wait_for_commit(store: Store) -> None:
    """Wait until an announced commit is over, but at most `lock_timeout`: a late post is better than none."""
    path = store.place.beside("commit")
    runner = read_start(path)
    if not runner or _is_in_hook():
        return
    deadline = time.monotonic() + store.settings.lock_timeout
    while is_running(runner) and time.monotonic() < deadline:
        time.sleep(_LOOK_EVERY)
    with suppress(OSError):
        os.unlink(path)


def _is_in_hook() -> bool:
    return is_run_by_pre_commit() or "GIT_INDEX_FILE" in os.environ
