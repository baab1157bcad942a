import sys
from typing import Annotated

import typer

from board.cli.opening import opened
from board.cli.options import As, BoardPath, Json
from board.errors import InvalidInput

# How many open posts of each group one screen loads.
_ONCE_LIMIT = 10
_EXEC_HELP = "Run this shell command whenever something new needs you, with the event as JSON on standard input."


def watch(
    once: Annotated[bool, typer.Option("--once", help="Print one screen and exit, as in a pipe.")] = False,
    command: Annotated[str | None, typer.Option("--exec", metavar="CMD", help=_EXEC_HELP)] = None,
    name: As = None,
    board_path: BoardPath = None,
    as_json: Json = False,
) -> None:
    """Follow the board live, and answer what needs you (or human). It rings when something new does. The keys are
    shown on screen, and q or Ctrl-C ends it.

    \b
    Example:
      board watch --as Manager
      board watch --exec ./tell-my-phone.sh
    """
    from board.cli.alerting import run_without_terminal
    from board.cli.screen import still_screen
    from board.display.watch import screen_of

    if command is not None and (once or as_json or not command.strip()):
        raise InvalidInput("bad-usage", "--exec takes a command and keeps running, so leave out --once and --json.")
    if not (once or as_json) and _has_terminal():
        from board.cli.live.app import run

        raise typer.Exit(run(board_path, name, command))
    if command:
        with opened(board_path, name, as_json=False, is_live=True) as (board, output):
            run_without_terminal(board, command, output.notify)
        return
    with opened(board_path, name, as_json) as (board, output):
        seen = board.glance(limit=None if as_json else _ONCE_LIMIT)
        output.show(seen.to_json, lambda: still_screen(screen_of(seen)))


def _has_terminal() -> bool:
    """Textual reads standard input, and draws on standard error."""
    from rich.console import Console

    return (
        all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr))
        and not Console().is_dumb_terminal
    )
