"""Results to standard output, and notices to standard error."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable
from typing import Any

from board.document.text import printable
from board.errors import BoardError


class Output:
    """Holds notices back until the result is out, so that they end the command. Those of a long wait come at once."""

    def __init__(self, as_json: bool, is_live: bool = False) -> None:
        self.as_json = as_json
        self._is_live = is_live
        self._notices: list[str] = []
        self._said: set[str] = set()

    @property
    def is_terminal(self) -> bool:
        return not self.as_json and sys.stdout.isatty()

    def show(self, data: Callable[[], dict[str, Any]], text: Callable[[], str]) -> bool:
        """False if the reader has closed the pipe, which changes no exit code."""
        try:
            if shown := json.dumps(data()) if self.as_json else text():
                print(shown, flush=True)
        except BrokenPipeError:
            discard_output()
            return False
        return True

    def deliver(self, data: Callable[[], dict[str, Any]], text: Callable[[], str]) -> None:
        """Like `show`, but ends the command before posts that nobody saw are marked as read."""
        if not self.show(data, text):
            sys.exit(0)

    def notify(self, notice: str) -> None:
        self._notices += [notice] * (notice not in self._said)
        self._said.add(notice)
        if self._is_live:
            self.flush()

    def flush(self, after: BoardError | None = None) -> None:
        notices, self._notices = self._notices, []
        for notice in notices:
            after.add_note(notice) if after else _say(notice)


def discard_output() -> None:
    """Python would otherwise report the closed pipe again as it shuts down."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def fail(error: BoardError, as_json: bool) -> None:
    if as_json:
        print(json.dumps({"error": {"code": error.code, "message": error.message}}))
    _say(error.message)
    for notice in getattr(error, "__notes__", ()):
        _say(notice)


def _say(line: str) -> None:
    print("board:", printable(line).replace("\n", "\\n"), file=sys.stderr, flush=True)
