"""`watch` on a terminal: taking over the screen, redrawing it when it changes, and giving it back."""

from __future__ import annotations

import os
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from rich.console import Console
from rich.control import Control
from rich.text import Text

from board.actions.watching import Glance
from board.api import Board
from board.cli.frame import frame
from board.display.watch import MOST_ROWS, Screen, screen_of
from board.document.text import gist
from board.errors import Unavailable

_STILL_HEIGHT = 50
_NOTICE_SECONDS = 30
_CLEAR_LINE = "\x1b[K"
_CLEAR_BELOW = "\x1b[J"


def is_possible() -> bool:
    return sys.stdout.isatty() and not Console().is_dumb_terminal


def still_frame(glance: Glance) -> str:
    console = Console()
    return "\n".join(_rendered(console, frame(console, screen_of(glance), _STILL_HEIGHT)))


def run(path: str | None, name: str | None) -> None:
    """Until Ctrl-C or SIGTERM."""
    notices: list[tuple[float, str]] = []
    board = Board(path, agent=name, notify=lambda notice: notices.append((time.monotonic(), notice)))
    console, is_suspending = Console(), False

    def suspend(*_: object) -> None:
        nonlocal is_suspending
        is_suspending = True

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if sys.platform != "win32":
        signal.signal(signal.SIGTSTP, suspend)
    screens = _screens(board, notices)
    with suppress(KeyboardInterrupt):
        while True:
            with _whole_screen(console):
                drawn = None
                while not is_suspending:
                    if (shown := (next(screens), _window_size())) != drawn:
                        drawn = shown
                        screen, console.size = shown
                        _draw(console, screen)
            # Ctrl-Z, now that the shell has its screen back.
            if sys.platform != "win32":
                os.kill(os.getpid(), signal.SIGSTOP)
            is_suspending = False


def _screens(board: Board, notices: list[tuple[float, str]]) -> Iterator[Screen]:
    last, screen = None, Screen("", "", [], [])
    for seen in board._watch(limit=MOST_ROWS):
        if seen is not last:
            last = seen
            if isinstance(seen, Unavailable):
                screen = Screen("", "waiting for the board", [], [], gist(seen.message, 1000))
            else:
                screen = screen_of(seen)
        del notices[:-1]
        recent = [gist(text, 300) for since, text in notices if time.monotonic() - since < _NOTICE_SECONDS]
        yield screen._replace(clock=f"{screen.clock} · Ctrl-C ends", warnings=[*recent, *screen.warnings])


def _window_size() -> tuple[int, int]:
    """Asked of the terminal itself: an inherited COLUMNS does not follow a resize."""
    columns, lines = os.get_terminal_size(sys.stdout.fileno())
    return columns or 80, lines or 24


def _draw(console: Console, screen: Screen) -> None:
    """Line over line in one write, so that nothing flickers."""
    lines = _rendered(console, frame(console, screen, console.height))
    console.file.write(str(Control.home()) + f"{_CLEAR_LINE}\n".join(lines) + _CLEAR_BELOW)
    console.file.flush()


def _rendered(console: Console, lines: list[Text]) -> list[str]:
    with console.capture() as captured:
        console.print(Text("\n").join(lines), soft_wrap=True, end="")
    return captured.get().split("\n")


@contextmanager
def _whole_screen(console: Console) -> Iterator[None]:
    with console.screen(), _without_echo():
        try:
            yield
        finally:
            # After a resize, tmux would reflow what is left here into the shell's screen.
            console.clear()


@contextmanager
def _without_echo() -> Iterator[None]:
    """Keys would write into the frame. What was typed is dropped, so that the shell does not run it."""
    if sys.platform == "win32":
        yield
        return
    import termios

    terminal = sys.stdout.fileno()
    before, quiet = termios.tcgetattr(terminal), termios.tcgetattr(terminal)
    quiet[3] &= ~termios.ECHO
    termios.tcsetattr(terminal, termios.TCSANOW, quiet)
    try:
        yield
    finally:
        with suppress(termios.error):
            termios.tcsetattr(terminal, termios.TCSAFLUSH, before)
