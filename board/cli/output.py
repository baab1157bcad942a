"""Opening the board for a command, whose results go to standard output and whose notices to standard error."""

import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Self

from board.actions.context import Caution, CautionInResult
from board.api import Board, FrontEnd
from board.cli.options import ALLOWS_SECRETS
from board.cli.streams import discard_output, is_closed_pipe, say, under_warnings
from board.document.text import printable
from board.errors import BoardError
from board.records import Post, unwrap
from board.views.posts import BOARD_OPTION, receipt
from board.wording import quoted


class Output:
    """Prints a command's result and its notices.

    Notices are held back until the result is out, so that they end the command. Those of a long wait come at once.
    """

    def __init__(self, as_json: bool, is_live: bool = False, name: str | None = None, path: str | None = None) -> None:
        """`name` and `path` are what the command was given as `--as` and `--board`."""
        self.as_json = as_json
        self._name = name
        BOARD_OPTION.set(f" --board {quoted(os.path.abspath(os.path.expanduser(path)))}" if path else "")
        self._is_live = is_live
        self._held_back: list[str] = []
        self._seen: set[str] = set()
        self._warnings: list[str] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, BoardError):
            error.warnings = tuple(self._warnings)
            # One whose name was refused cannot use it for the next step either.
            error.message = self.completed(error.message, is_signed="name" not in error.code)
        for notice in self._held_back:
            if isinstance(error, BoardError):
                # `fail` prints these after the error's own message.
                error.add_note(notice)
            elif error is None:
                say(notice)

    @property
    def is_terminal(self) -> bool:
        return not self.as_json and sys.stdout.isatty()

    def completed(self, message: str, is_signed: bool = True) -> str:
        """A message of the tool's own, with the caller's `--as` and `--board` in each command that it suggests."""
        if "board " not in message or not (self._name or BOARD_OPTION.get()):
            return message
        from board.cli.suggestions import completed

        return completed(message, self._name if is_signed else None, BOARD_OPTION.get())

    def has_warned(self, kind: type[Caution]) -> bool:
        return any(isinstance(warning, kind) for warning in self._warnings)

    def show(self, data: Callable[[], dict[str, Any]], text: Callable[[], str]) -> bool:
        """Print the result as JSON or as text. False if the reader has closed the pipe, which changes no exit code."""
        shown = json.dumps(data() | under_warnings(self._warnings)) if self.as_json else text()
        try:
            if shown:
                print(shown, flush=True)
        except OSError as error:
            if not is_closed_pipe(error):
                raise
            discard_output()
            return False
        return True

    def show_post(self, post: Post) -> None:
        self.show(lambda: {"post": post.to_json(), "warnings": []}, lambda: receipt(unwrap(post)))

    def deliver(self, data: Callable[[], dict[str, Any]], text: Callable[[], str]) -> None:
        """Like `show`, but ends the command before posts that nobody saw are marked as read."""
        if not self.show(data, text):
            sys.exit(0)

    def notify(self, notice: str) -> None:
        """Print a notice, at once or after the result. One that comes twice is said once."""
        if notice in self._seen:
            return
        self._seen.add(notice)
        if isinstance(notice, Caution):
            self._warnings.append(notice)
        if isinstance(notice, CautionInResult) and not self.as_json:
            return
        if self._is_live:
            say(self.completed(notice))
        else:
            self._held_back.append(self.completed(notice))


def shown_path(path: str | os.PathLike[str]) -> str:
    return printable(os.fspath(path).removeprefix(os.getcwd() + os.sep))


@contextmanager
def opened(
    path: str | None, name: str | None, as_json: bool, is_live: bool = False, is_guard: bool = False
) -> Iterator[tuple[Board, Output]]:
    """The board and the output for one command. A guard goes on past broken settings or an unreadable board."""
    with Output(as_json, is_live, name, path) as output:
        front_end = FrontEnd(on_fault=output.notify if is_guard else None)
        yield (
            Board(path, agent=name, notify=output.notify, allow_secrets=ALLOWS_SECRETS.get(), _front_end=front_end),
            output,
        )
