"""Writing to streams that may be closed or full. It is loaded before any command, so it needs little of the library."""

import errno
import json
import os
import re
import sys
from collections.abc import Sequence
from typing import Any, TextIO

from board.document.secrets import masked
from board.document.text import printable
from board.errors import BoardError


def is_closed_pipe(error: OSError) -> bool:
    """Whether the error is from a write to a closed pipe. Windows calls that an invalid argument."""
    if sys.platform == "win32" and error.errno == errno.EINVAL and error.filename is None:
        return True
    return isinstance(error, BrokenPipeError)


def discard_output(stream: TextIO | None = None) -> None:
    """Send the stream to the null device, or Python would report the closed pipe or full disk again as it exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), (stream or sys.stdout).fileno())


def fail(error: BoardError, as_json: bool) -> None:
    """Print an error and its notices. If nothing can be written it still returns, so that the exit code gets out."""
    try:
        if as_json:
            told = {"code": error.code, "message": masked(error.message)}
            print(json.dumps({"error": told, **under_warnings(error.warnings)}))
        sys.stdout.flush()
    except OSError:
        discard_output()
    say(error.message, error.has_lines)
    for notice in getattr(error, "__notes__", ()):
        say(notice)


def under_warnings(warnings: Sequence[str]) -> dict[str, Any]:
    """The `warnings` member of a JSON result, or no member if there are none."""
    return {"warnings": list(warnings)} if warnings else {}


def say(text: str, has_lines: bool = False) -> None:
    """Print on standard error, with any secret masked. Later lines are indented, so that none passes for a notice."""
    try:
        shown = printable(masked(text))
        print(
            "board:",
            re.sub(r"\n+", "\n  ", shown) if has_lines else shown.replace("\n", "\\n"),
            file=sys.stderr,
            flush=True,
        )
    except OSError:
        discard_output(sys.stderr)
