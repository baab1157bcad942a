"""One start of an agent: its process, its environment, its log, and what its output says."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import threading
import time
from collections import deque
from contextlib import suppress

from board.document.secrets import masked
from board.document.text import printable
from board.errors import Unavailable
from board.git.run import own_environment
from board.hosts.headless import CommandLine, Launch, Outcome
from board.hosts.host import RUN_VARIABLE, SESSION_VARIABLE, Host
from board.hosts.registry import all_hosts
from board.runner.process_tree import end_marked
from board.store import files
from board.store.permissions import make_folders
from board.wording import without_colour

# Runs the rest of its arguments, and makes the file `$0` if they succeed.
_NOTING_THE_END = '"$@" && : >"$0"'
_LINES_KEPT = 60
_LONGEST_LINE = 8 * 1024 * 1024
_LINE_WIDTH = 2000
_LAST_WORDS = 600


class AgentProcess:
    """It writes to its log itself, so that no pipe can fill up or break."""

    def __init__(self, host: Host | None, launch: Launch, log: str, outcome: Outcome) -> None:
        self.outcome = outcome
        self.began = self.last_output = time.monotonic()
        self.first_output: float | None = None
        self.logged = 0
        self._host, self._launch, self._log = host, launch, log
        self._has_ended = threading.Event()
        # The lines that are no host's events: all of a command's, and a host's errors.
        self._lines: deque[str] = deque(maxlen=_LINES_KEPT)

    def start(self, line: CommandLine, prompt: str, variables: dict[str, str], end_marker: str) -> None:
        for path, text in line.files.items():
            make_folders(os.path.dirname(path))
            files.replace(path, text.encode())
        self._mark = variables[RUN_VARIABLE]
        environment = _environment() | variables | {"PWD": self._launch.worktree} | line.env
        argv = [shutil.which(line.argv[0]) or line.argv[0], *line.argv[1:]]
        if sys.platform != "win32":
            argv = ["sh", "-c", _NOTING_THE_END, end_marker, *argv]
        with tempfile.TemporaryFile() as given, open(self._log, "ab") as log:
            given.write(prompt.encode(errors="replace"))
            given.seek(0)
            self._output = open(self._log, "rb")  # noqa: SIM115
            self._output.seek(log.tell())
            try:
                self._process = subprocess.Popen(
                    argv,
                    cwd=self._launch.worktree,
                    env=environment,
                    stdin=given,
                    stdout=log,
                    stderr=log,
                    start_new_session=True,
                )
            except OSError as error:
                self._output.close()
                raise Unavailable("no-start", f"{line.argv[0]} cannot be started: {error.strerror}.") from None
        threading.Thread(target=self._await_end, daemon=True).start()

    def has_ended_within(self, seconds: float) -> bool:
        """Wait so long for its end, and take in its output so far."""
        has_ended = self._has_ended.wait(seconds)
        self._read(to_end=False)
        return has_ended

    def end(self) -> int:
        """End all of its processes that are left, and return its exit code."""
        was_running = not self._has_ended.is_set()
        end_marked(self._mark, session=self._process.pid)
        self._has_ended.wait()
        with self._output:
            self._read(to_end=True)
        code = self._process.returncode
        if self._host:
            self._host.read_end(0 if was_running else code, "\n".join(self._lines), self._launch, self.outcome)
        else:
            self.outcome.last_words = re.split(r"\n\s*\n", "\n".join(self._lines).strip())[-1]
        return code

    @property
    def last_words(self) -> str:
        """The end of what it said last, fit to be posted."""
        words = printable(masked(without_colour(self.outcome.last_words))).strip()
        if len(words) <= _LAST_WORDS:
            return words
        # A model sums up first, and a program last.
        return f"{words[:_LAST_WORDS]}…" if self._host else f"…{words[-_LAST_WORDS:]}"

    def _await_end(self) -> None:
        self._process.wait()
        self._has_ended.set()

    def _read(self, to_end: bool) -> None:
        output, size = self._output, os.fstat(self._output.fileno()).st_size
        if size <= output.tell():
            return
        self.logged += size - output.tell()
        self.last_output = time.monotonic()
        self.first_output = self.first_output or self.last_output
        if self._host is None:
            # Only the end of a command's output is of use.
            output.seek(max(output.tell(), size - _LINES_KEPT * _LINE_WIDTH))
        while output.tell() < size and (line := output.readline(_LONGEST_LINE)):
            if not (line.endswith(b"\n") or to_end or len(line) == _LONGEST_LINE):
                self.logged -= len(line)
                output.seek(-len(line), os.SEEK_CUR)
                return
            self._take_in(line.decode(errors="replace").rstrip())

    def _take_in(self, line: str) -> None:
        if self._host and line.startswith("{"):
            with suppress(ValueError, RecursionError):
                self._host.read_output(json.loads(line), self.outcome)
                return
        self._lines.append(line.rpartition("\r")[2][:_LINE_WIDTH])


def _environment() -> dict[str, str]:
    """The runner's own, without what would pass the agent off as a session from which the runner was started."""
    of_sessions = {SESSION_VARIABLE, "BOARD_FILE"}
    for host in all_hosts():
        of_sessions.update(host.session_variables, host.agent_variables, filter(None, [host.shell_variable]))
    kept = {name: value for name, value in own_environment().items() if name not in of_sessions}
    if not shutil.which("board"):
        kept["PATH"] = os.pathsep.join([kept.get("PATH", os.defpath), sysconfig.get_path("scripts")])
    return kept
