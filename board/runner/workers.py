"""The kinds of agent that a run can start: hosts, and the person's own command. One may rest, or be stopped."""

import sys
import time
from collections.abc import Iterable, Sequence

from board.hosts.headless import CommandLine, Launch
from board.hosts.host import Host

# In seconds. Each rest in a row is twice as long as the last.
_FIRST_REST = 30.0
_LONGEST_REST = 30 * 60.0
_MOST_FALSE_STARTS = 4


class Worker:
    """A `host`, or without one the shell `command`."""

    def __init__(self, host: Host | None = None, command: str = "") -> None:
        self.host = host
        self.name = host.name if host else "command"
        # For a line that says where a task runs.
        self.on = f" on {host.name}" if host else ""
        # Why it is not started again, with the step that mends that.
        self.stopped = ""
        self._command = command
        self._rest = self._rests_until = 0.0
        self._false_starts = 0

    @property
    def is_available(self) -> bool:
        return not self.stopped and time.monotonic() >= self._rests_until

    def command_line(self, launch: Launch) -> CommandLine:
        if self.host:
            return self.host.command_line(launch)
        shell = ["cmd", "/c"] if sys.platform == "win32" else ["sh", "-c"]
        return CommandLine([*shell, self._command], {}, {})

    def rest(self) -> float:
        """Start none for a while. Returns for how many seconds, or 0 if it rests already or is stopped."""
        if not self.is_available:
            return 0.0
        self._rest = min(2 * self._rest or _FIRST_REST, _LONGEST_REST)
        self._rests_until = time.monotonic() + self._rest
        return self._rest

    def has_failed_too_often(self) -> bool:
        """Count a start that failed before the model said a word. Those that fail together count once."""
        self._false_starts += self.is_available
        return self._false_starts >= _MOST_FALSE_STARTS

    def note_success(self) -> None:
        self._rest, self._false_starts = 0.0, 0


def choose(workers: Sequence[Worker], busy: Iterable[Worker], last: Worker | None) -> Worker | None:
    """The task's `last` worker, whose session can go on, or else the one with the fewest agents at work."""
    if last and last.is_available:
        return last
    at_work = list(busy)
    return min((each for each in workers if each.is_available), key=at_work.count, default=None)
