"""The commands that say who is here and show the whole board."""

import sys
from typing import Annotated

import typer

from board.api import Board
from board.cli.options import All, As, BoardPath, Json, text_from
from board.cli.output import opened, shown_path
from board.errors import InvalidInput
from board.records import Briefing, Page, unwrap
from board.views.briefing import briefing_text
from board.views.status import SHORT_LIMIT, status_text

# How many open posts of each group one screen loads.
_WATCH_ONCE_LIMIT = 10
_WATCH_EXEC_HELP = "Run this shell command whenever something new needs you, with the event as JSON on standard input."


def join(
    task: Annotated[str | None, typer.Argument(metavar="TASK", help="What you are working on.")] = None,
    topic: Annotated[list[str] | None, typer.Option(metavar="T", help="Receive this topic's posts.")] = None,
    name: As = None,
    board_path: BoardPath = None,
    as_json: Json = False,
) -> None:
    """Say that you are here, and get a briefing: what you hold and owe, where you left off, who is here, and decisions.

    \b
    Example:
      board join 'booking form' --as 'Web Dev'
    """
    with opened(board_path, name, as_json) as (board, output):

        def show(briefing: Briefing) -> Page | None:
            text, shown = briefing_text(unwrap(briefing), shell_knows_name=Board(board_path).agent == briefing.name)
            output.deliver(briefing.to_json, lambda: text)
            return None if as_json else Page(shown)

        board.join(text_from(task, None), topics=topic or (), show=show)


def leave(
    changed: Annotated[
        list[str] | None,
        typer.Argument(metavar="PATH...", help="The files you changed. Default: those that the board knows of."),
    ] = None,
    note: Annotated[str, typer.Option("-m", "--message", metavar="TEXT", help="A last word.")] = "",
    name: As = None,
    board_path: BoardPath = None,
    as_json: Json = False,
) -> None:
    """Release everything, and tell everyone which files you changed.

    \b
    Example:
      board leave src/cart.py tests/test_cart.py --as 'Web Dev'
    """
    with opened(board_path, name, as_json) as (board, output):
        output.show_post(board.leave(changed or (), note))


def status(everything: All = False, name: As = None, board_path: BoardPath = None, as_json: Json = False) -> None:
    """Show open blockers and questions, claims, queues, deadlocks, your requests, and who is here.

    \b
    Example:
      board status
    """
    with opened(board_path, name, as_json) as (board, output):
        found = board.status(limit=None if everything or as_json else SHORT_LIMIT)
        if output.is_terminal:
            from board.views.terminal import print_status

            print_status(unwrap(found), everything)
        else:
            output.show(found.to_json, lambda: status_text(unwrap(found), everything))


def watch(
    once: Annotated[bool, typer.Option("--once", help="Print one screen and exit, as in a pipe.")] = False,
    command: Annotated[str | None, typer.Option("--exec", metavar="CMD", help=_WATCH_EXEC_HELP)] = None,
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
    from board.views.live.alerts import run_without_terminal
    from board.views.live.panels import screen_of
    from board.views.live.screen import still_screen

    if command is not None and (once or as_json or not command.strip()):
        raise InvalidInput("bad-usage", "--exec takes a command and keeps running, so leave out --once and --json.")
    if not (once or as_json) and _has_terminal_for_watch():
        from board.views.live.app import run

        raise typer.Exit(run(board_path, name, command))
    if command:
        with opened(board_path, name, as_json=False, is_live=True) as (board, output):
            run_without_terminal(board, command, output.notify)
        return
    with opened(board_path, name, as_json) as (board, output):
        seen = board.glance(limit=None if as_json else _WATCH_ONCE_LIMIT)
        output.show(seen.to_json, lambda: still_screen(screen_of(seen)))


def report(
    file: Annotated[str | None, typer.Argument(metavar="FILE", help="An archive. Default: the board.")] = None,
    destination: Annotated[
        str | None,
        typer.Option(
            "-o",
            "--output",
            metavar="PATH",
            help="Where to write, or - for standard output. Default: beside the board; for FILE, in this folder.",
        ),
    ] = None,
    name: As = None,
    board_path: BoardPath = None,
    as_json: Json = False,
) -> None:
    """Write the board or an archive as one HTML page that needs no network: open items, a timeline, decisions and
    threads.

    \b
    Example:
      board report --output report.html
    """
    from board.views.report.page import report_page

    if destination == "-" and as_json:
        raise InvalidInput("bad-usage", "--json prints the page's path, so it does not go with --output -.")
    with opened(board_path, name, as_json) as (board, output):
        found = board.report(file)
        page = report_page(found)
        if destination == "-":
            sys.stdout.buffer.write(page.encode(errors="replace"))
            return
        path = board.save_report(found, page, destination)
        output.show(lambda: {"path": path}, lambda: f"Wrote {shown_path(path)}")


def _has_terminal_for_watch() -> bool:
    """Whether the live screen can run. Textual reads standard input, and draws on standard error."""
    from rich.console import Console

    return (
        all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr))
        and not Console().is_dumb_terminal
    )
