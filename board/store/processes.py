"""Telling whether a host's process still runs. A killed host reports no end of its session."""

import os
from collections.abc import Callable
from contextlib import suppress


def process_name(process_id: int | None) -> str | None:
    """A process's id with its machine and namespace. In another container or sandbox, that id is another process."""
    # On Windows, asking after a process would end it. An id of 1 is that of a shell that has no parent.
    if process_id is None or process_id <= 1 or os.name == "nt":
        return None
    return f"{process_id} {_numbering()}"


def is_running(process: str) -> bool | None:
    """Whether the process of this `process_name` still runs. None if that cannot be seen from here."""
    process_id, _, numbering = process.partition(" ")
    if numbering != _numbering():
        return None
    try:
        os.kill(int(process_id), 0)
    except ProcessLookupError:
        return False
    except OSError:
        return None
    return not _is_zombie(process_id)


class Ancestors:
    """The processes that led to this one. Only on Windows, where a hook is not told which is its host's."""

    def __init__(self) -> None:
        self._checks: list[Callable[[], bool]] = []
        if os.name == "nt":
            import psutil

            with suppress(psutil.Error):
                self._checks = [process.is_running for process in psutil.Process().parents()]

    def are_running(self) -> bool:
        return all(check() for check in self._checks)


def _is_zombie(process_id: str) -> bool:
    """Whether the process has ended, and is listed only because its parent has not asked how. Only Linux says."""
    with suppress(OSError), open(f"/proc/{process_id}/stat", "rb") as file:
        return file.read().rpartition(b") ")[2].startswith(b"Z")
    return False


def _numbering() -> str:
    """The machine and namespace within which process ids are counted here."""
    if os.name == "nt":
        return "Windows"
    with suppress(OSError):
        return f"{os.uname().nodename} {os.readlink('/proc/self/ns/pid')}"
    return os.uname().nodename
