"""Running the owner's commands on agents' work: within a time limit, with nothing left behind, and with a log."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress

from board.document.secrets import masked
from board.document.text import printable
from board.document.times import write_duration
from board.git.run import own_environment
from board.wording import without_colour

# Runs the command beside a watcher, which ends their group once our end of the pipe closes, even if we are killed.
_WATCHED = 'exec 3<&0 </dev/null; (read _ <&3; kill -KILL 0) >/dev/null 2>&1 & exec 3<&-; exec sh -c "$1"'
_BEAT_SECONDS = 1.0
_END_BYTES = 64 * 1024
_END_LINES = 30
_END_CHARACTERS = 1800
_LINE_WIDTH = 240
# The first line that says what went wrong may stand far above the last.
_TELLING = r"(?i)\b(?:error|fail(?:ed|ure|ing)?|panic(?:ked)?|assert(?:ion)?\w*|not ok)\b"


def run_command(command: str, folder: str, log: str, timeout: float, on_beat: Callable[[], None]) -> str | None:
    """Run a shell command, adding its output to the log. Returns how it failed, or None if it passed."""
    environment = {name: value for name, value in own_environment().items() if not name.startswith("BOARD_")}
    is_windows = sys.platform == "win32"
    with open(log, "ab") as output:
        process = subprocess.Popen(
            command if is_windows else ["sh", "-c", _WATCHED, "sh", command],
            shell=is_windows,
            cwd=folder,
            env=environment | {"NO_COLOR": "1", "PWD": folder},
            stdin=subprocess.DEVNULL if is_windows else subprocess.PIPE,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    deadline = time.monotonic() + timeout
    try:
        while (left := deadline - time.monotonic()) > 0:
            with suppress(subprocess.TimeoutExpired):
                code = process.wait(min(left, _BEAT_SECONDS))
                return f"exit code {code}" if code else None
            on_beat()
        return f"no end within {write_duration(timeout)}"
    finally:
        _end(process)


def telling_end(log: str, folder: str) -> str:
    with open(log, "rb") as file:
        file.seek(max(0, os.path.getsize(log) - _END_BYTES))
        return telling(file.read().decode(errors="replace"), folder)


def telling(output: str, folder: str) -> str:
    """The end of a command's output, after its first complaint if that is further up. It is fit to be posted."""
    text = masked(without_colour(output))
    text = text.replace(folder + os.sep, "").replace(folder, ".")
    lines = [line.rstrip().rpartition("\r")[2][:_LINE_WIDTH] for line in text.split("\n") if line.strip()]
    start = max(0, len(lines) - _END_LINES)
    while len("\n".join(lines[start:])) > _END_CHARACTERS:
        start += 1
    complaint = next(([line, "…"] for line in lines[:start] if re.search(_TELLING, line)), [])
    return printable("\n".join([*complaint, *lines[start:]]))


def _end(process: subprocess.Popen[bytes]) -> None:
    if process.poll() is None:
        import psutil

        with suppress(psutil.Error):
            for each in psutil.Process(process.pid).children(recursive=True):
                with suppress(psutil.Error):
                    each.kill()
        process.kill()
    if process.stdin:
        process.stdin.close()
    process.wait()
