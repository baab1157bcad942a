"""Ending all that an agent has started. Hosts put commands in groups of their own, so each process carries a mark.

Run as a program, this is the watchdog: it ends a run's processes once the runner has gone, however that went.
"""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil

from board.hosts.host import RUN_VARIABLE

_SECONDS_TO_END = 3.0
_LOOK_EVERY = 0.05


def end_marked(mark: str, session: int | None = None) -> None:
    """End the processes whose mark begins so, those of their sessions and of this `session`, and their children."""
    if not (found := _marked(mark, session)):
        return
    for each in found:
        with suppress(psutil.Error):
            each.terminate()
    deadline = time.monotonic() + _SECONDS_TO_END
    while any(map(_is_alive, found)) and time.monotonic() < deadline:
        time.sleep(_LOOK_EVERY)
    for each in (*found, *_marked(mark, session)):
        with suppress(psutil.Error):
            each.kill()


@contextmanager
def watchdog(mark: str) -> Iterator[None]:
    """Have the marked processes ended even if this one is killed."""
    nowhere = subprocess.DEVNULL
    # -P, or a project's own package named `board` would be run instead.
    command = [sys.executable, "-P", "-m", __name__, mark]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=nowhere, stderr=nowhere, start_new_session=True):
        yield


def _marked(mark: str, session: int | None) -> list[psutil.Process]:
    """The processes, oldest first, so that no parent takes a child's end for a finished turn."""
    sessions: dict[psutil.Process, int] = {}
    found = set()
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            sessions[process] = os.getsid(pid) if sys.platform != "win32" else pid
            if pid != os.getpid() and process.environ().get(RUN_VARIABLE, "").startswith(mark):
                found.add(process)
    # Only a session that a marked process began is all the agent's.
    led = {session, *(each.pid for each in found)}
    found.update(process for process, leader in sessions.items() if leader in led)
    for each in list(found):
        with suppress(psutil.Error):
            if each.parent() not in found:
                found.update(each.children(recursive=True))
    return sorted(filter(_is_alive, found), key=lambda each: (each.create_time(), each.pid))


def _is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


if __name__ == "__main__":
    sys.stdin.read()
    end_marked(sys.argv[1])
